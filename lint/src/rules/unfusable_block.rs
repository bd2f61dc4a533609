//! `unfusable_block`.

use super::{About, Finding, Lint, Subject};
use crate::Id;
use crate::frame::{Gap, PassKind};
use crate::plan::{Node, Obstacle, Plan};

pub(super) const ABOUT: About = About {
    summary: "Something other than a read keeps the passes of a `g.uber` block apart.",
    why: "It is an error where the passes could never be one shader, and a warning where \
        something is only not proven or not supported.",
    example: r"
+ g.add(Scene { color, depth });
  g.uber(|| {
-     g.add(Scene { color, depth });
      g.add(Tonemap { src: color, dst: color });
      g.add(Vignette { src: color, dst: screen });
  });",
};

/// Each place where a block ends a render pass midway: the passes on either side, and the obstacle.
/// Passes that stay apart within one render pass move no more bytes, and are not among them.
pub(super) fn splits(plan: &Plan) -> impl Iterator<Item = (Id<Node>, Id<Node>, Obstacle)> {
    plan.steps.iter().filter_map(|step| {
        let (producer, obstacle) = step.groups[0].apart?;
        Some((producer, step.first(), obstacle))
    })
}

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let work = &plan.work;
    for (producer, consumer, obstacle) in splits(plan) {
        let (blamed, is_certain) = match obstacle {
            Obstacle::Footprint(..)
            | Obstacle::Costly
            | Obstacle::ReadSize(_)
            | Obstacle::Unknown
            | Obstacle::Unrelated => continue,
            Obstacle::Gap(_, Gap::Unknown) => continue,
            Obstacle::Kind(node) => (
                node,
                matches!(
                    work.nodes[node].kind(),
                    PassKind::Draw | PassKind::Compute | PassKind::Raw
                ),
            ),
            // An `Option` field may hold no target to test against.
            Obstacle::Gap(node, Gap::DepthTest | Gap::StencilTest) => {
                let mut known = work.uses_of(node).filter(|&(by, _)| !subject.is_unknown(by));
                (node, known.any(|(_, used)| used.attach().is_some_and(|a| !a.slot.is_color())))
            }
            Obstacle::Gap(node, gap) => (node, gap != Gap::Unproven),
            Obstacle::Unsupported(node, _) => (node, false),
            Obstacle::Derivative(by) | Obstacle::Feedback(by) | Obstacle::Overdraw(by) => {
                (by.node, false)
            }
            Obstacle::KeptOutput(by) => (producer, !subject.is_unknown(by)),
            Obstacle::Shape => (producer, true),
            Obstacle::Format(_) | Obstacle::Limit(_) => (producer, false),
        };
        let cause = match work.nodes[blamed].is_added {
            true => format!(
                "`{}` needs a {} of its own first",
                subject.name(blamed),
                work.nodes[blamed].name()
            ),
            false => obstacle.describe(work, producer),
        };
        let excerpt = match (obstacle, &work.nodes[blamed].ty.program) {
            (Obstacle::Gap(_, Gap::Discard(span)), Some(program)) => {
                program.shader.source.excerpt(span, "these pixels have no result to pass on")
            }
            _ => None,
        };
        let (earlier, later) = (subject.name(producer), subject.name(consumer));
        let cure = match blamed == consumer {
            true => format!("end the block after `{earlier}`, and add `{later}` below it"),
            false => format!("add `{earlier}` above the block, and start the block at `{later}`"),
        };
        findings.push(
            subject
                .at_node(
                    Lint::UnfusableBlock,
                    blamed,
                    format!("this `g.uber` block cannot be fused: {cause}"),
                )
                .excerpt(excerpt)
                .help(cure)
                .doubtful_if(!is_certain || work.nodes[blamed].is_added),
        );
    }
}
