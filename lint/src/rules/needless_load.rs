//! `needless_load`.

use super::{About, Finding, Fix, Lint, Subject};
use crate::frame::{Load, PassKind, Slot};
use crate::plan::{Contents, Plan};

pub(super) const ABOUT: About = About {
    summary: "`Load` comes before a full overwrite, or finds no contents.",
    why: "A clear happens on chip and is free. A load that is meant to save one reads the whole \
        target from memory.",
    example: r#"
  #[raster_pass(shader = "sky.wgsl")]
  struct Backdrop {
-     #[color(load = Load)]
+     #[color]
      dst: Target,
  }

  g.add(Backdrop { dst: screen });"#,
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let work = &plan.work;
    for (by, used) in work.uses() {
        let Some(attach) = used.attach().filter(|attach| attach.load == Some(Load::Load)) else {
            continue;
        };
        let node = &work.nodes[by.node];
        // Empty depth is `read_before_write`. In an unknown format, a clear may have reached stencil.
        let may_be_empty = attach.slot.is_color()
            || (attach.slot == Slot::Stencil && work.format(used.view).is_some());
        let is_zeroed = |writer: crate::plan::UseId| {
            work.nodes[writer.node].is_added && work.nodes[writer.node].kind() == PassKind::Clear
        };
        let is_empty = plan
            .flow
            .found(by)
            .all(|v| v.contents == Contents::Empty || v.writer.is_some_and(is_zeroed));
        let why = match node.gap(used) {
            _ if may_be_empty && is_empty => "it has no contents yet".to_owned(),
            // A handle from code that was not followed may be a rectangle, which keeps the rest.
            None if !subject.is_unknown(by) => format!("`{}` overwrites every pixel", node.name()),
            _ => continue,
        };
        let finding = subject.at_use(
            Lint::NeedlessLoad,
            by,
            format!("`{}` is loaded, but {why}", subject.noun(by)),
        );
        findings.push(
            finding
                .at(subject.load_site(by))
                .cost(subject.cost(subject.attachment_bytes(by)))
                .fix(node.is_raster().then(|| Fix::InferOp(subject.load_site(by))))
                .help(match node.is_raster() {
                    true => "write `load = Clear`, which is free on chip, or leave `load` out",
                    false => "write `load = Clear`, here and in the render pass itself",
                }),
        );
    }
}
