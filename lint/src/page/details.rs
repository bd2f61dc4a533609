//! The panel beside the grid, with the reasons behind the chosen column.

use std::fmt::{self, Formatter};

use super::grid::{self, Column};
use super::text::{Prose, Text};
use super::{View, cells, overview, percent};
use crate::cost::Bytes;
use crate::plan::{StepSummary, counted, letter};
use crate::words;

impl View<'_> {
    pub(super) fn details(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("<aside class=card tabindex=0 aria-label='The chosen step' aria-live=polite>")?;
        for column in self.columns() {
            write!(f, "\n<div data-details={} hidden>", column.key)?;
            self.column(f, &column)?;
            f.write_str("</div>")?;
        }
        f.write_str("</aside>")
    }

    fn column(&self, f: &mut Formatter<'_>, column: &Column<'_>) -> fmt::Result {
        let (plan, first) = (self.plan, &column.steps[0]);
        let label = column.fold.map_or_else(|| first.label(), |run| run.label.clone());
        let cost = plan.cost_of(column.traffic().bytes());
        write!(
            f,
            "<h3><small>{} · {}</small>{}</h3><p><b>{}</b> · {:.2} GB/s · {:.1} trips · {:.0}%<br><small>",
            column.numbers(),
            column.kind(),
            Text(label),
            Bytes(cost.bytes),
            cost.gigabytes_per_second(),
            cost.trips(),
            percent(cost.bytes, plan.traffic.bytes()),
        )?;
        let kinds = overview::kinds(column.traffic())
            .map(|(name, _, bytes)| format!("{} {name}", Bytes(bytes)));
        write!(f, "{}</small></p>", Vec::from_iter(kinds).join(", "))?;
        if column.fold.is_some() {
            let labels = Text(counted(column.steps.iter().map(StepSummary::label)).join(", "));
            write!(f, "<h4>{}</h4><p>{labels}</p>", words::count(column.steps.len(), "step"))?;
            f.write_str("<p><small>Click the heading, or press Enter on it, to fold and unfold them.</small></p>")?;
        } else {
            step(f, first)?;
        }
        for (place, index) in plan.switches_of(column.steps).into_iter().enumerate() {
            let heading = if place == 0 { "<h4>Depends on</h4>" } else { "" };
            let condition = Prose(&plan.switches[index].condition);
            write!(f, "{heading}<p><span class=switch>{}</span> {condition}</p>", letter(index))?;
        }
        for (place, (index, finding)) in self.findings_on(column.steps).into_iter().enumerate() {
            let heading = if place == 0 { "<h4>Findings on these passes</h4>" } else { "" };
            let (level, message) = (finding.severity(), Prose(&finding.message));
            write!(
                f,
                "{heading}<p><span class='flag {level}'>!</span> <a href=#f{index}>{message}</a></p>"
            )?;
        }
        let passes = column.steps.iter().flat_map(|step| &step.passes);
        let sites = passes.map(|&pass| plan.passes[pass].site).filter(|site| !site.file.is_empty());
        for (place, site) in std::collections::BTreeSet::from_iter(sites).into_iter().enumerate() {
            let heading = if place == 0 { "<h4>Added at</h4>" } else { "" };
            write!(f, "{heading}<small class=site>{}</small>", Text(site))?;
        }
        Ok(())
    }
}

fn step(f: &mut Formatter<'_>, step: &StepSummary) -> fmt::Result {
    let is_fused = step.draws.iter().any(|draw| draw.len() > 1);
    if let Some(heading) = match (step.draws.len() > 1, is_fused) {
        (true, true) => Some("Merged and fused"),
        (true, false) => Some("Merged into one render pass"),
        (false, true) => Some("Fused into one shader"),
        (false, false) => None,
    } {
        write!(f, "<h4>{heading}</h4>")?;
        grid::draws(f, step, usize::MAX)?;
    }
    for (verb, reason) in [("merged", &step.not_merged), ("fused", &step.not_fused)] {
        if let Some(reason) = reason {
            write!(f, "<h4>Not {verb} with the step before</h4><p>{}</p>", Prose(reason))?;
        }
    }
    for a in &step.attachments {
        write!(
            f,
            "<h4>{} <code>{}</code> {}</h4><dl><dt class=ops><i class={}>{:?}</i><dd>{}\
             <dt class=ops><i class={}>{}</i><dd>{}</dl>",
            a.slot.noun(),
            Text(&a.target),
            if a.is_memoryless { "memoryless".to_owned() } else { Bytes(a.bytes).to_string() },
            cells::load_class(a),
            a.load,
            Text(&a.load_reason),
            cells::store_class(a),
            a.store_name(),
            Text(&a.store_reason),
        )?;
    }
    if !step.touches.is_empty() {
        f.write_str("<h4>Other resources</h4><dl>")?;
        let of_kind = |kind| step.touches.iter().filter(move |touch| touch.kind == kind);
        for touch in cells::TOUCHES.into_iter().flat_map(of_kind) {
            let ((class, word), name) = (cells::touch(touch.kind), Text(&touch.name));
            write!(f, "<dt class=ops><i class={class}>{word}</i><dd><code>{name}</code>")?;
        }
        f.write_str("</dl>")?;
    }
    Ok(())
}
