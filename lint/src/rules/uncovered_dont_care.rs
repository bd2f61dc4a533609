//! `uncovered_dont_care`.

use super::{About, Finding, Fix, Lint};
use crate::frame::{Gap, Load, PassType};
use crate::shader::Program;

pub(super) const ABOUT: About = About {
    summary: "`DontCare` is on a pass that discards fragments, blends, masks, tests depth or \
        stencil, or provably misses pixels.",
    why: "On a tile-based GPU the pixels that it misses would hold whatever the last tile left \
        there. A clear happens on chip, and moves no bytes either.",
    example: r#"
  #[raster_pass(shader = "sky.wgsl", blend = Alpha)]
  struct Haze {
-     #[color(load = DontCare)]
+     #[color(load = Clear)]
      dst: Target,
  }

  g.add(Haze { dst: screen });"#,
};

pub(super) fn check(ty: &PassType, program: &Program, findings: &mut Vec<Finding>) {
    let is_always_given = |index: usize| !ty.decl.fields[index].is_optional;
    for (index, field) in
        ty.decl.fields.iter().enumerate().filter(|&(index, _)| ty.decl.slot(index).is_some())
    {
        let (Some((Load::DontCare, site)), Some(gap)) =
            (field.load, ty.gap(index, is_always_given))
        else {
            continue;
        };
        let excerpt = match gap {
            Gap::Unproven | Gap::Unknown => continue,
            Gap::Discard(span) => {
                program.shader.source.excerpt(span, "these fragments are never written")
            }
            _ => None,
        };
        let message = format!(
            "`{}` starts with undefined contents, but `{}` {}",
            field.name,
            ty.decl.name,
            gap.phrase()
        );
        let finding = Finding::on_field(Lint::UncoveredDontCare, &ty.decl, index, message);
        findings.push(
            finding
                .at(site)
                .excerpt(excerpt)
                .fix(Fix::Replace(site, "Clear"))
                .help("write `load = Clear`, which moves no bytes either, or leave `load` out"),
        );
    }
}
