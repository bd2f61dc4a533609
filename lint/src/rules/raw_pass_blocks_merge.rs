//! `raw_pass_blocks_merge`.

use super::{About, Finding, Lint, Subject};
use crate::frame::PassKind;
use crate::plan::{Plan, Step};

pub(super) const ABOUT: About = About {
    summary: "A raw pass stands where a raster pass would merge or be fused.",
    why: "A raw pass begins its own render passes, so what it shares with its neighbours goes \
        through memory. `#[raster_pass]` with `Draw` keeps your pipelines, and shares the \
        render pass.",
    example: r"
- #[raw_pass]
+ #[raster_pass]
  struct Overlay {
      #[color(load = Load, store = Store)]
      color: Target,
  }

  g.add(Sky { dst: screen });
  g.add(Overlay { color: screen });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let work = &plan.work;
    let keys = |step: &Step| step.groups[0].attachment_keys(work);
    for (index, step) in plan.steps.iter().enumerate() {
        let id = step.first();
        let Some(first) =
            step.attachments.first().filter(|_| work.nodes[id].kind() == PassKind::Raw)
        else {
            continue;
        };
        let loads = |step: &Step| step.attachments.iter().all(|attachment| attachment.loads());
        let shares = |other: &&Step| other.is_raster(work) && keys(other) == keys(step);
        let before = index.checked_sub(1).map(|before| &plan.steps[before]).filter(|_| loads(step));
        let after = plan.steps.get(index + 1);
        let merged = before.filter(shares).or(after.filter(|next| loads(next)).filter(shares));
        let reads_it = |next: &&Step| {
            subject
                .readers_of(plan, id)
                .any(|by| by.node == next.first() && subject.is_per_pixel(by))
        };
        let is_effect =
            step.attachments.len() == 1 && work.nodes[id].uses.iter().any(|used| !used.writes());
        let (other, how, cure) = match (merged, after.filter(reads_it)) {
            (Some(other), _) => {
                (other, "share a render pass", "make it a `#[raster_pass]` with `Draw`")
            }
            (_, Some(other)) if is_effect => (
                other,
                "be fused",
                "if it is one fullscreen draw, make it a `#[raster_pass(shader = …)]`",
            ),
            _ => continue,
        };
        let message = format!(
            "`{}` is raw, or it could {how} with `{}`",
            subject.name(id),
            subject.name(other.first())
        );
        let cost = subject.cost(2 * subject.attachment_bytes(first.first));
        findings.push(subject.at_node(Lint::RawPassBlocksMerge, id, message).cost(cost).help(cure));
    }
}
