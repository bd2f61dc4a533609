//! `full_res_blur`.

use super::{About, Finding, Lint, Subject};
use crate::frame::PassKind;
use crate::plan::{Node, Plan, UseId};
use crate::shader::analysis::Footprint;
use crate::{Id, words};

pub(super) const ABOUT: About = About {
    summary: "A blur or a bloom chain runs at the frame's size.",
    why: "A blurred picture has no detail to lose. At a quarter of the width and height it moves \
        a sixteenth of the bytes, and the same taps reach four times as far.",
    example: r"
- let [across, down] = [g.target(COLOR), g.target(COLOR)];
+ let [across, down] = [g.target(COLOR.div(4)), g.target(COLOR.div(4))];
  g.add(Scene { color, depth });
  g.add(Blur { src: color, dst: across });
  g.add(Blur { src: across, dst: down });
  g.add(AddGlow { src: color, glow: down, dst: screen });",
};

/// With fewer taps than this, one pass alone is more likely to sharpen or find edges.
const TAPS_OF_A_LONE_BLUR: u32 = 9;

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let work = &plan.work;
    let mut is_seen = work.nodes.map(|_| false);
    for id in work.nodes.ids().filter(|&id| plan.flow.is_live[id]) {
        let Some(first) = blurred(subject, id).filter(|_| !is_seen[id]) else { continue };
        let next = |by: &UseId| {
            subject
                .readers_of(plan, by.node)
                .find(|&read| blurred(subject, read.node) == Some(read))
        };
        let chain: Vec<_> = std::iter::successors(Some(first), next).collect();
        chain.iter().for_each(|by| is_seen[by.node] = true);
        let text =
            |by: &UseId| work.nodes[by.node].ty.program.as_ref().map(|p| &p.shader.source.text);
        let repeats = chain.windows(2).any(|pair| text(&pair[0]) == text(&pair[1]));
        let is_wide = chain.len() > 1
            || work.reads(first).is_some_and(|reads| {
                reads.count >= TAPS_OF_A_LONE_BLUR
                    && reads.footprint != Footprint::Neighborhood { radius: Some(1) }
            });
        let mut results = subject.readers_of(plan, chain[chain.len() - 1].node);
        let is_glow = is_wide && results.any(|by| subject.composites(plan, by));
        if !repeats && !is_glow {
            continue;
        }
        let written = chain.iter().flat_map(|by| subject.readers_of(plan, by.node));
        let targets = written.map(|by| work.used(by).view.resource);
        let mut names: Vec<_> = chain.iter().map(|by| subject.name(by.node)).collect();
        names.dedup();
        let mut finding = subject
            .at_node(
                Lint::FullResBlur,
                id,
                format!("the blur in {} runs at the frame's size", words::list(names, "and")),
            )
            .cost(subject.cost(subject.bytes_of(plan, targets) / 16 * 15))
            .help("give its targets `.div(4)`, and read the result with a linear sampler");
        finding.passes.extend(chain.iter().map(|by| work.nodes[by.node].pass));
        findings.push(finding);
    }
}

/// The read by which the pass `id` averages the neighbours in a picture, both of the frame's size.
fn blurred(subject: &Subject<'_>, id: Id<Node>) -> Option<UseId> {
    let (work, node) = (subject.work, &subject.work.nodes[id]);
    let is_full = node.attachments().all(|(used, _)| subject.is_frame_sized(used.view));
    let averages = |&by: &UseId| {
        work.reads(by).is_some_and(|reads| {
            matches!(reads.footprint, Footprint::Neighborhood { .. })
                && reads.count > 1
                && reads.channels.bits().count_ones() > 1
                && subject.is_frame_sized(work.used(by).view)
        })
    };
    work.uses_of(id)
        .map(|(by, _)| by)
        .find(averages)
        .filter(|_| is_full && node.kind() == PassKind::Fullscreen)
}
