//! `read_after_discard`.

use super::{About, Finding, Lint, Subject};
use crate::frame::{Gap, Lifetime};
use crate::plan::{Access, Contents, Plan, UseId};

pub(super) const ABOUT: About = About {
    summary: "Discarded contents are later loaded, sampled or presented.",
    why: "wgpu would clear them to zero in a hidden render pass, and the picture would be wrong. \
        An op that is left out is inferred, and is always right.",
    example: r"
  #[raster_pass]
  struct Opaque {
-     #[color(store = Discard)]
+     #[color]
      color: Target,
  }

  g.add(Opaque { color });
  g.add(Tonemap { src: color, dst: screen });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let work = &plan.work;
    // A load before a pass that covers everything cannot show; that is `needless_load`.
    let can_show = |by: &&UseId| {
        let (node, used) = (&work.nodes[by.node], work.used(**by));
        used.attach().is_none() || !matches!(node.gap(used), None | Some(Gap::Unknown))
    };
    for version in plan.flow.versions.iter().filter(|v| v.contents == Contents::Discarded) {
        let Some(writer) = version.writer.filter(|&by| !subject.is_unknown(by)) else {
            continue;
        };
        let noun = subject.noun(writer);
        let at_discard = |rest: &str| {
            let finding = subject.at_use(
                Lint::ReadAfterDiscard,
                writer,
                format!("`{noun}` is discarded, but {rest}"),
            );
            finding.at(subject.store_site(writer))
        };
        let cure = "leave `store` out, and it is stored only where that is needed";
        findings.push(match version.readers.iter().find(can_show) {
            Some(&reader) => {
                let (pass, is_read) =
                    (subject.name(reader.node), work.used(reader).access == Access::Read);
                let verb = if is_read { "reads" } else { "draws onto" };
                let mut finding = at_discard(&format!("`{pass}` {verb} it later"))
                    .label(subject.site(reader.node), format!("`{pass}` would find zeros"));
                finding.passes.push(work.nodes[reader.node].pass);
                if is_read {
                    finding.help(cure)
                } else {
                    finding
                        .help(format!("{cure}; or, to start afresh, give `{pass}` `load = Clear`"))
                }
            }
            None if !version.is_kept => continue,
            None if work.lifetime(version.part.view()) == Lifetime::Output => {
                at_discard("it is the frame's output").help(cure)
            }
            None => at_discard("it must outlive the frame")
                .help(format!("{cure}; what lives within one frame is a `g.target`")),
        });
    }
}
