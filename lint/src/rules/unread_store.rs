//! `unread_store`.

use super::{About, Finding, Fix, Lint, Subject};
use crate::frame::{Slot, Store};
use crate::plan::{Access, Plan, UseId};

pub(super) const ABOUT: About = About {
    summary: "Colour, depth or stencil is stored, and nothing reads it before it is replaced or \
        the frame ends.",
    why: "A tile-based GPU keeps an attachment on chip until the render pass ends. Discarding it \
        then is free, and lets it do without memory. `--fix` leaves the op out, so that it is \
        inferred for each use of the pass.",
    example: r"
  #[raster_pass]
  struct Opaque {
      #[color]
      color: Target,
-     #[depth(load = Clear(1.0), store = Store)]
+     #[depth(load = Clear(1.0), store = Discard)]
      depth: Target,
  }

  g.add(Opaque { color: screen, depth });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    for by in unread_stores(subject, plan).filter(|&by| !super::msaa_store::applies(plan, by)) {
        let message = format!("{} is stored, but nothing reads it", what(subject, by));
        findings.push(finding(subject, plan, Lint::UnreadStore, by, message));
    }
}

/// The attachments with a written `Store` that serves nobody.
pub(super) fn unread_stores<'a>(
    subject: &'a Subject<'_>,
    plan: &'a Plan,
) -> impl Iterator<Item = UseId> + 'a {
    let is_unread = |by: UseId| {
        plan.flow.made(by).all(|v| v.readers.is_empty() && v.unseen_reader.is_none() && !v.is_kept)
    };
    plan.work.uses().filter_map(move |(by, used)| {
        let attach = used.attach().filter(|attach| attach.store == Some(Store::Store))?;
        // Depth and stencil are stored together, so either is enough to need it.
        let mut aspects = plan.work.uses_of(by.node).filter(|(_, other)| {
            matches!(other.access, Access::Attach(other) if !other.slot.is_color() && !attach.slot.is_color())
        });
        (is_unread(by) && aspects.all(|(other, _)| is_unread(other)) && !subject.is_unknown(by)).then_some(by)
    })
}

/// Names what the attachment `by` holds.
pub(super) fn what(subject: &Subject<'_>, by: UseId) -> String {
    match subject.work.used(by).attach().map(|attach| attach.slot) {
        Some(slot @ (Slot::Depth | Slot::Stencil)) => slot.noun().to_owned(),
        _ => format!("`{}`", subject.noun(by)),
    }
}

pub(super) fn finding(
    subject: &Subject<'_>,
    plan: &Plan,
    lint: Lint,
    by: UseId,
    message: String,
) -> Finding {
    let (work, node) = (&plan.work, &plan.work.nodes[by.node]);
    let is_aspect = work.used(by).attach().is_some_and(|attach| !attach.slot.is_color());
    let mut aspects = work.uses_of(by.node).filter(|&(other, used)| {
        other != by && is_aspect && used.attach().is_some_and(|a| !a.slot.is_color())
    });
    let other = aspects.next().map(|(other, used)| (other, used.attach().copied()));
    // An aspect without a `Store` of its own is stored only because this one is.
    let dragged_along =
        other.filter(|(_, attach)| attach.is_some_and(|a| a.store != Some(Store::Store)));
    let bytes = subject.attachment_bytes(by)
        + dragged_along.map_or(0, |(other, _)| subject.attachment_bytes(other));
    let mut finding =
        subject.at_use(lint, by, message).at(subject.store_site(by)).cost(subject.cost(bytes));
    if other.is_some() && dragged_along.is_none() {
        finding = finding.note("depth and stencil share one store op, so change both");
    }
    if let Some(next) = plan.flow.made(by).find_map(|version| version.successor) {
        finding = finding.label(
            subject.site(next.node),
            format!("`{}` replaces it unread", subject.name(next.node)),
        );
    }
    match node.is_raster() {
        true => finding
            .help("write `store = Discard`, or leave `store` out")
            .fix(Fix::InferOp(subject.store_site(by))),
        false => finding.help("write `store = Discard`, here and in the render pass itself"),
    }
}
