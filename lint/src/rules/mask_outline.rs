//! `mask_outline`.

use super::{About, Finding, Lint, Subject};
use crate::frame::Lifetime;
use crate::plan::{Plan, UseId};
use crate::shader::analysis::Footprint;

pub(super) const ABOUT: About = About {
    summary: "A mask of the frame's size is drawn, edge-detected and composited.",
    why: "That takes several trips for a few pixels. Mark the object in the stencil of the main \
        pass, and draw it again, a little larger, where it is not marked. If the edges must \
        come from a filter, a half-size `R8Unorm` mask moves a sixteenth of the bytes.",
    example: r"
- let mask = g.target(COLOR);
+ let mask = g.target(Format::R8Unorm.div(2));
  g.add(Hud { color: mask });
  g.add(Sky { dst: screen });
  g.add(FindEdges { src: mask, dst: screen });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let work = &plan.work;
    for (by, used) in work.uses().filter(|&(by, _)| plan.flow.is_live[by.node]) {
        let Some(drawn) = mask_behind(subject, plan, by) else { continue };
        let results = || subject.readers_of(plan, by.node);
        if !subject.composites(plan, by) && !results().any(|next| subject.composites(plan, next)) {
            continue;
        }
        let mut targets = vec![used.view.resource];
        if !subject.composites(plan, by) {
            targets.extend(results().map(|next| work.used(next).view.resource));
        }
        let (noun, pass) = (subject.noun(by), subject.name(by.node));
        let mut finding = subject
            .at_use(Lint::MaskOutline, drawn, format!("`{noun}` is a mask of the frame's size, drawn only for `{pass}` to find its edges"))
            .label(subject.site(by.node), "its neighbours are read here")
            .cost(subject.cost(subject.bytes_of(plan, targets)))
            .help("outline with stencil in the main pass, or make the mask `Format::R8Unorm.div(2)`");
        finding.passes.push(work.nodes[by.node].pass);
        findings.push(finding);
    }
}

/// The draw of the mask whose neighbours `by` reads. A mask is geometry of which one channel is used.
fn mask_behind(subject: &Subject<'_>, plan: &Plan, by: UseId) -> Option<UseId> {
    let (work, view) = (&plan.work, plan.work.used(by).view);
    let reads = work.reads(by)?;
    let looks_around = matches!(reads.footprint, Footprint::Neighborhood { .. }) && reads.count > 1;
    let fits = |&other: &UseId| match work.used(other).attach() {
        Some(attach) => attach.slot.is_color() && work.nodes[other.node].kind().is_drawn_by_user(),
        None => work.reads(other).is_some_and(|reads| reads.channels.bits().count_ones() == 1),
    };
    let uses = &subject.uses[view.resource];
    let is_mask = looks_around
        && work.lifetime(view) == Lifetime::Frame
        && subject.is_frame_sized(view)
        && uses.iter().all(fits);
    uses.first().copied().filter(|&first| is_mask && work.used(first).writes())
}
