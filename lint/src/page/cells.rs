//! What one column of the grid does to one resource.

use std::fmt::{self, Formatter};

use super::grid::Column;
use super::text::Text;
use crate::frame::{Load, Store};
use crate::plan::{AttachmentSummary, StepSummary, TouchKind};

pub(super) const TOUCHES: [TouchKind; 4] =
    [TouchKind::Read, TouchKind::Fused, TouchKind::Write, TouchKind::Resolve];

pub(super) fn write(f: &mut Formatter<'_>, column: &Column<'_>, resource: usize) -> fmt::Result {
    if column.fold.is_some() {
        return tally(f, column.steps, resource);
    }
    let step = &column.steps[0];
    for kind in TOUCHES {
        if let Some(used) = step.touches.iter().find(|t| t.resource == resource && t.kind == kind) {
            let ((class, word), name) = (touch(kind), Text(&used.name));
            write!(f, "<span class=ops title='{name}'><i class={class}>{word}</i></span>")?;
        }
    }
    let mut attachments =
        Vec::from_iter(step.attachments.iter().filter(|a| a.resource == resource));
    // Depth and stencil with the same ops are shown once.
    attachments.dedup_by_key(|a| (a.load, a.store));
    for a in attachments {
        write!(
            f,
            "<span class=ops><i class={} title='{name}: {}'>{:?}</i><i class={} title='{name}: {}'>{}</i></span>",
            load_class(a),
            Text(&a.load_reason),
            a.load,
            store_class(a),
            Text(&a.store_reason),
            a.store_name(),
            name = Text(&a.target),
        )?;
    }
    Ok(())
}

/// In how many of a fold's `steps` the resource goes to or from memory, in each way.
fn tally(f: &mut Formatter<'_>, steps: &[StepSummary], resource: usize) -> fmt::Result {
    let attached = |is: fn(&AttachmentSummary) -> bool| {
        let has =
            |step: &&StepSummary| step.attachments.iter().any(|a| a.resource == resource && is(a));
        steps.iter().filter(has).count()
    };
    let touched = |kind| {
        let has = |step: &&StepSummary| {
            step.touches.iter().any(|t| t.resource == resource && t.kind == kind)
        };
        (touch(kind), steps.iter().filter(has).count())
    };
    let mut counts = vec![
        (("load", "Load"), attached(|a| a.load == Load::Load)),
        (("store", "Store"), attached(|a| a.store == Some(Store::Store))),
        (("free", "Discard"), attached(|a| a.store == Some(Store::Discard))),
    ];
    counts.extend(TOUCHES.map(touched));
    counts.retain(|&(_, count)| count > 0);
    if counts.is_empty() {
        return Ok(());
    }
    f.write_str("<span class=ops>")?;
    for ((class, word), count) in counts {
        match count {
            1 => write!(f, "<i class={class}>{word}</i>")?,
            _ => write!(f, "<i class={class}>{word} ×{count}</i>")?,
        }
    }
    f.write_str("</span>")
}

/// The class and the word for `kind`.
pub(super) fn touch(kind: TouchKind) -> (&'static str, &'static str) {
    match kind {
        TouchKind::Read => ("read", "Read"),
        TouchKind::Write => ("store", "Write"),
        TouchKind::Resolve => ("store", "Resolve"),
        TouchKind::Fused => ("fused", "Fused"),
    }
}

pub(super) fn load_class(attachment: &AttachmentSummary) -> &'static str {
    if attachment.load == Load::Load { "load" } else { "free" }
}

pub(super) fn store_class(attachment: &AttachmentSummary) -> &'static str {
    if attachment.store == Some(Store::Store) { "store" } else { "free" }
}
