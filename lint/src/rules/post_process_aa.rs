//! `post_process_aa`.

use super::{About, Finding, Lint, Subject};
use crate::frame::{PassKind, Slot};
use crate::plan::{Plan, UseId};
use crate::shader::analysis::Footprint;

pub(super) const ABOUT: About = About {
    summary: "A full-size neighbourhood pass follows geometry with one sample.",
    why: "If that pass smooths edges, as FXAA does, it costs two trips. 4× MSAA that is resolved \
        on chip costs none.",
    example: r"
- g.add(Scene { color, depth });
- g.add(Blur { src: color, dst: screen });
+ let [color, depth] = [g.target(COLOR.samples(4)), g.target(DEPTH.samples(4))];
+ g.add(ResolvedScene { color, depth, resolved: screen });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let work = &plan.work;
    for (by, used) in work.uses().filter(|&(by, _)| plan.flow.is_live[by.node]) {
        let node = &work.nodes[by.node];
        let looks_around = work
            .reads(by)
            .is_some_and(|reads| reads.footprint != Footprint::Pixel && reads.count > 1);
        let is_full = node.attachments().all(|(target, _)| subject.is_frame_sized(target.view));
        let is_result = !subject
            .readers_of(plan, by.node)
            .any(|next| !subject.is_per_pixel(next) || subject.composites(plan, next));
        if !(looks_around
            && is_full
            && is_result
            && node.kind() == PassKind::Fullscreen
            && subject.is_frame_sized(used.view))
        {
            continue;
        }
        let Some(geometry) = geometry_behind(subject, plan, by) else { continue };
        let message = format!(
            "`{}` filters the whole picture of `{}`, which has one sample",
            node.name(),
            subject.name(geometry.node)
        );
        findings.push(
            subject
                .at_use(Lint::PostProcessAa, by, message)
                .cost(subject.cost(2 * subject.attachment_bytes(by)))
                .help(
                    "if it smooths edges, draw with `.samples(4)` and a `#[resolve]` field instead",
                ),
        );
    }
}

/// The 3D pass whose colour reaches `read`, through per-pixel passes alone.
fn geometry_behind(subject: &Subject<'_>, plan: &Plan, mut read: UseId) -> Option<UseId> {
    let work = &plan.work;
    loop {
        let writer = plan.flow.consumed(read).find_map(|version| version.writer)?;
        let (node, used) = (&work.nodes[writer.node], work.used(writer));
        used.attach().filter(|attach| attach.slot.is_color())?;
        if node.kind().is_drawn_by_user() && node.declares(Slot::Depth) {
            return (work.shape(used.view).samples == Some(1)).then_some(writer);
        }
        let mut inputs = work.uses_of(writer.node).map(|(by, _)| by);
        read = inputs.find(|&by| subject.is_per_pixel(by)).unwrap_or(writer);
    }
}
