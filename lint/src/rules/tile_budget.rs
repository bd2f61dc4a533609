//! `tile_budget`.

use super::{About, Finding, Lint, Subject};
use crate::cost::Profile;
use crate::plan::{Options, Plan, Plane};

pub(super) const ABOUT: About = About {
    summary: "A render pass has more bits of colour a pixel than the GPU profile's tile memory \
        holds.",
    why: "The GPU then draws smaller tiles, and so more of them, each of which goes through its \
        triangles again. Samples count. `gpu` in Cargo.toml chooses the profile.",
    example: r"
- let normals = g.target(HDR.samples(4));
+ let normals = g.target(Format::Rg8Unorm.samples(4));
  g.add(SceneWithNormals { color: g.target(COLOR.samples(4)), normals, resolved: screen });",
};

pub(super) fn check(
    subject: &Subject<'_>,
    plan: &Plan,
    options: &Options,
    findings: &mut Vec<Finding>,
) {
    // On a desktop, the question is how the frame would do on a phone.
    let adapters = Some(options.profile).filter(|profile| profile.tile_bits().is_some());
    let profile = subject.frame.settings.gpu.or(adapters).unwrap_or(Profile::Mali);
    let (work, Some(budget)) = (&plan.work, profile.tile_bits()) else { return };
    for step in &plan.steps {
        let colors = || step.attachments.iter().filter(|attachment| attachment.slot.is_color());
        let bits_of = |view| 8 * work.bytes(view, Plane::Main) / work.extent(view).pixels().max(1);
        let bits: u64 = colors().map(|attachment| bits_of(attachment.view)).sum();
        if bits <= budget {
            continue;
        }
        let (pass, gpu) = (subject.name(step.first()), profile.name());
        let message = format!(
            "`{pass}` has {bits} bits of colour a pixel, and a tile of the `{gpu}` profile holds {budget}"
        );
        let shares =
            colors().map(|a| format!("`{}` takes {}", subject.noun(a.first), bits_of(a.view)));
        let mut finding = subject
            .at_node(Lint::TileBudget, step.first(), message)
            .note(Vec::from_iter(shares).join(", "));
        if colors().any(|attachment| work.shape(attachment.view).samples.is_none()) {
            finding = finding.note("this assumes 4 samples where their number is a setting");
        }
        findings.push(finding.help("use smaller formats, such as `Rgb10a2Unorm` or `Rg11b10Ufloat`, or fewer attachments or samples"));
    }
}
