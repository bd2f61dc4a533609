//! `offscreen_layer`.

use wgpu_types::ColorWrites;

use super::{About, Finding, Lint, Subject};
use crate::frame::Lifetime;
use crate::plan::{Plan, UseId};
use crate::shader::analysis::Footprint;

pub(super) const ABOUT: About = About {
    summary: "Draws go to a target of the frame's size, only to be composited per pixel.",
    why: "The layer is stored and read back in full, however little of it is covered. Drawn in \
        place, with the fade in their own alpha, the same draws merge with the pass before. \
        Where they overlap, they then show through each other during the fade.",
    example: r"
  g.add(Sky { dst: screen });
- let layer = g.target(COLOR);
- g.add(Hud { color: layer });
- g.add(Fade { src: layer, dst: screen });
+ g.add(Hud { color: screen });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let work = &plan.work;
    for id in work.nodes.ids().filter(|&id| plan.flow.is_live[id]) {
        // Of two such inputs, the one that is drawn later lies on top.
        let layers =
            work.uses_of(id).filter_map(|(by, _)| Some((first_draw(subject, plan, by)?, by)));
        let Some((drawn, by)) = layers.max().filter(|&(_, by)| subject.composites(plan, by)) else {
            continue;
        };
        let (noun, pass) = (subject.noun(by), subject.name(id));
        let mut finding = subject
            .at_use(Lint::OffscreenLayer, drawn, format!("`{noun}` is drawn offscreen, only for `{pass}` to lay it over the picture"))
            .label(subject.site(id), "it is composited here")
            .cost(subject.cost(2 * subject.attachment_bytes(by)))
            .help("draw straight onto the picture with blending, and put any fade in the draws' alpha");
        finding.passes.push(work.nodes[id].pass);
        findings.push(finding);
    }
}

/// The first draw to what `by` reads, if that is a layer of flat draws which nothing else uses.
fn first_draw(subject: &Subject<'_>, plan: &Plan, by: UseId) -> Option<UseId> {
    let (work, view) = (&plan.work, plan.work.used(by).view);
    let reads = work.reads(by)?;
    let is_flat_draw = |&other: &UseId| {
        let node = &work.nodes[other.node];
        other.node < by.node
            && node.kind().is_drawn_by_user()
            && node.attachments().all(|(used, _)| used.view.resource == view.resource)
            && work.used(other).attach().is_some()
    };
    let uses = &subject.uses[view.resource];
    let is_layer = reads.footprint == Footprint::Pixel
        && reads.channels == ColorWrites::ALL
        && work.lifetime(view) == Lifetime::Frame
        && subject.is_frame_sized(view)
        && uses.iter().filter(|&&other| other != by).all(is_flat_draw)
        && !plan.is_fused_away(by);
    uses.first().copied().filter(|&first| is_layer && first != by)
}
