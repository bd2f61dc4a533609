//! What one column of the grid does to one resource.

use std::fmt::{self, Formatter};

use super::grid::Column;
use super::text::Text;
use crate::frame::{Load, Store};
use crate::plan::{AttachmentSummary, TouchKind};

const TOUCHES: [TouchKind; 4] =
    [TouchKind::Read, TouchKind::Fused, TouchKind::Write, TouchKind::Resolve];

pub(super) fn write(f: &mut Formatter<'_>, column: &Column<'_>, resource: usize) -> fmt::Result {
    let attachments = column.steps.iter().flat_map(|step| &step.attachments);
    let attachments = Vec::from_iter(attachments.filter(|a| a.resource == resource));
    for kind in TOUCHES {
        let touches = column.steps.iter().flat_map(|step| &step.touches);
        let touches = Vec::from_iter(touches.filter(|t| t.resource == resource && t.kind == kind));
        if let Some(first) = touches.first() {
            let ((class, word), name) = (touch(kind), Text(&first.name));
            write!(f, "<span class=ops title='{name}'><i class={class}>{word}</i>")?;
            times(f, touches.len())?;
        }
    }
    let mut shown = Vec::new();
    for a in &attachments {
        if shown.contains(&(a.load, a.store)) {
            continue;
        }
        shown.push((a.load, a.store));
        write!(
            f,
            "<span class=ops><i class={} title='{name}: {}'>{:?}</i><i class={} title='{name}: {}'>{}</i>",
            load_class(a),
            Text(&a.load_reason),
            a.load,
            store_class(a),
            Text(&a.store_reason),
            a.store_name(),
            name = Text(&a.target),
        )?;
        // Depth and stencil with the same ops count once.
        let same =
            attachments.iter().filter(|b| (b.slot, b.load, b.store) == (a.slot, a.load, a.store));
        times(f, same.count())?;
    }
    Ok(())
}

/// Ends a group of ops that a fold has `count` of.
fn times(f: &mut Formatter<'_>, count: usize) -> fmt::Result {
    if count > 1 {
        write!(f, "<i>×{count}</i>")?;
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
