//! `per_frame_texture`.

use super::{About, Finding, Lint, Subject};
use crate::plan::Plan;

pub(super) const ABOUT: About = About {
    summary: "A render target is created anew each frame.",
    why: "Each new texture is allocated, and needs new views and bind groups. The graph's own \
        targets are pooled, and memoryless where they can be. The renderer notices it once an \
        import has been another texture for 20 frames.",
    example: r"
- let color = g.import(&device.create_texture(descriptor));
+ let color = g.target(COLOR);
  g.add(Hud { color });
  g.add(Tonemap { src: color, dst: screen });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    for (id, resource) in plan.work.resources.entries() {
        let mut uses = subject.uses[id].iter();
        let (Some(created), Some(&by)) =
            (resource.created, uses.find(|&&by| plan.work.used(by).writes()))
        else {
            continue;
        };
        let message = format!("`{}` is a new texture each frame", subject.noun(by));
        findings.push(
            subject
                .at_use(Lint::PerFrameTexture, by, message)
                .at_its_use(created)
                .label(subject.site(by.node), "it is drawn to here")
                .help("use `g.target` or `g.persistent`, or keep the texture; a window's goes to `g.output`"),
        );
    }
}
