//! `not_per_pixel`.

use super::{About, Finding, Lint, Subject, unfusable_block};
use crate::frame::{PassType, Role};
use crate::plan::{Obstacle, Plan, Plane};
use crate::shader::Program;
use crate::shader::analysis::{Footprint, TextureReads};

pub(super) const ABOUT: About = About {
    summary: "A read disproves a `#[read(pixel)]` claim, or keeps a `g.uber` block from being \
        fused.",
    why: "Only the fragment's own texel can stay on chip, or a few whole texels of a pass that \
        runs again for each. A read is disproved if it is known to be offset, scaled or \
        flipped. One that is only not proven, as with a size from a uniform, gives a warning: \
        it may well be in place.",
    example: r#"
  #[raster_pass(shader = "blur.wgsl")]
  struct Soften {
-     #[read(pixel)]
+     #[read]
      src: Target,
      #[color]
      dst: Target,
  }

  g.add(Scene { color, depth });
  g.add(Soften { src: color, dst: screen });"#,
};

const HOW_TO_PROVE: &str = "read it at `uv`, or with `textureLoad` at `position.xy`; take sizes from `textureDimensions` of the same texture";

pub(super) fn check_claims(ty: &PassType, program: &Program, findings: &mut Vec<Finding>) {
    for (index, field) in ty.decl.fields.iter().enumerate() {
        let Role::Read { pixel: Some(site) } = field.role else {
            continue;
        };
        let reads =
            ty.interface.variable_of(index).and_then(|variable| program.analysis.reads(variable));
        let Some(reads) = reads.filter(|reads| reads.footprint != Footprint::Pixel) else {
            continue;
        };
        let (message, help) = match reads.disproved {
            true => (
                "is read away from the fragment's own pixel",
                "write `#[read]`, or read it only in place",
            ),
            false => ("is not proven to be read per pixel", HOW_TO_PROVE),
        };
        let finding = Finding::on_field(
            Lint::NotPerPixel,
            &ty.decl,
            index,
            format!("`{}` {message}", field.variable()),
        );
        findings.push(with_evidence(finding.at(site), program, reads).help(help));
    }
}

pub(super) fn check_blocks(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let work = &plan.work;
    for (producer, _, obstacle) in unfusable_block::splits(plan) {
        let (Obstacle::Footprint(by, _) | Obstacle::ReadSize(by)) = obstacle else {
            continue;
        };
        let (pass, earlier) = (subject.name(by.node), subject.name(producer));
        let message =
            format!("this `g.uber` block cannot be fused: {}", obstacle.describe(work, producer));
        let move_out =
            format!("keep `{earlier}` and `{pass}` in different blocks, or leave `{earlier}` out");
        let finding = subject
            .at_use(Lint::NotPerPixel, by, message)
            .label(subject.site(producer), format!("`{}` is drawn here", subject.noun(by)))
            .cost(subject.cost(2 * work.bytes(work.used(by).view, Plane::Main)));
        findings.push(match (obstacle, &work.nodes[by.node].ty.program, work.reads(by)) {
            (Obstacle::Footprint(_, why), Some(program), Some(reads)) => {
                let help = if reads.disproved {
                    move_out
                } else {
                    format!("{HOW_TO_PROVE}; or {move_out}")
                };
                let note = format!("`{earlier}` cannot run again for each read either, as {why}");
                with_evidence(finding, program, reads).note(note).help(help)
            }
            _ => finding.help(move_out),
        });
    }
}

fn with_evidence(mut finding: Finding, program: &Program, reads: &TextureReads) -> Finding {
    finding.excerpts = program.shader.evidence(reads);
    finding.doubtful_if(!reads.disproved)
}
