//! `msaa_store`.

use super::{About, Finding, Lint, Subject, unread_store};
use crate::plan::{Access, Need, Plan, StoreReason, UseId};

pub(super) const ABOUT: About = About {
    summary: "Multisampled data is stored although only its resolve is used. It is a warning where \
        a later pass needs the samples.",
    why: "Samples that stay on chip cost almost nothing, and the resolve is written whatever the \
        store op. Stored, they cost as many trips as there are samples.",
    example: r"
  #[raster_pass]
  struct Smooth {
-     #[color(store = Store)]
+     #[color(store = Discard)]
      color: Target,
      #[resolve(color)]
      resolved: Target,
  }

  g.add(Smooth { color: g.target(COLOR.samples(4)), resolved: screen });",
};

/// Whether an unread store of `by` is this lint's to report.
pub(super) fn applies(plan: &Plan, by: UseId) -> bool {
    match plan.work.shape(plan.work.used(by).view).samples {
        Some(samples) => samples > 1,
        None => is_resolved(plan, by),
    }
}

fn is_resolved(plan: &Plan, by: UseId) -> bool {
    let slot = plan.work.used(by).attach().map(|attach| attach.slot);
    let mut uses = plan.work.nodes[by.node].uses.iter();
    uses.any(|used| matches!(used.access, Access::Resolve(at) if slot == Some(crate::frame::Slot::Color(at))))
}

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    for by in unread_store::unread_stores(subject, plan).filter(|&by| applies(plan, by)) {
        let why =
            if is_resolved(plan, by) { "only its resolve is used" } else { "nothing reads it" };
        let message =
            format!("every sample of {} is stored, but {why}", unread_store::what(subject, by));
        // With one sample, which a setting may choose, the resolve is the attachment itself.
        let may_be_single = plan.work.shape(plan.work.used(by).view).samples.is_none();
        findings.push(
            unread_store::finding(subject, plan, Lint::MsaaStore, by, message)
                .doubtful_if(may_be_single),
        );
    }
    for attachment in plan.steps.iter().flat_map(|step| &step.attachments) {
        let (StoreReason::Needed(Need::Reader(reader)), Some(by)) =
            (attachment.store, attachment.writer)
        else {
            continue;
        };
        let is_declared = plan.work.used(by).attach().is_some_and(|attach| !attach.is_implicit);
        if !is_declared
            || plan.work.shape(attachment.view).samples.is_none_or(|samples| samples == 1)
        {
            continue;
        }
        let (what, pass) = (unread_store::what(subject, by), subject.name(reader));
        let mut finding = subject
            .at_use(Lint::MsaaStore, by, format!("every sample of {what} is stored, because `{pass}` needs them"))
            .label(subject.site(reader), "they are read back here")
            .cost(subject.cost(2 * subject.attachment_bytes(by)))
            .help("keep the multisampled passes together on the same attachments, and resolve in the last of them")
            .doubtful_if(true);
        finding.passes.push(plan.work.nodes[reader].pass);
        findings.push(finding);
    }
}
