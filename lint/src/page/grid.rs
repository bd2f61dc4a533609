//! The grid: steps across and resources down.

use std::fmt::{self, Formatter};
use std::ops::Range;

use super::overview::stack;
use super::text::Text;
use super::{View, cells};
use crate::cost::{Bytes, Traffic};
use crate::frame::Lifetime;
use crate::plan::{Fold, ResourceSummary, Run, StepSummary, letter};
use crate::rules::Level;

/// The headings are sticky, so they must stay low. The details have the rest.
const MAX_NAMES: usize = 6;
/// The same for switches, which would widen them.
const MAX_SWITCHES: usize = 4;
/// A fold hides the rows that only it uses, if there are more than this.
const MAX_INNER_ROWS: usize = 4;

/// A step, or a fold that stands for several.
pub(super) struct Column<'a> {
    /// Pairs it with its details.
    pub key: String,
    pub range: Range<usize>,
    pub steps: &'a [StepSummary],
    /// The run that it stands for, if it is a fold.
    pub fold: Option<&'a Run>,
    /// The key of the fold that hides it.
    pub inside: Option<String>,
}

impl Column<'_> {
    pub fn traffic(&self) -> Traffic {
        self.steps.iter().map(|step| step.traffic).sum()
    }

    pub fn numbers(&self) -> String {
        self.fold.map_or(self.range.end.to_string(), Run::numbers)
    }

    pub fn kind(&self) -> &'static str {
        match self.fold.and_then(|run| run.fold) {
            Some(Fold::Chain) => "chain",
            Some(Fold::Repeat { .. }) => "loop",
            None => self.steps[0].kind,
        }
    }
}

impl View<'_> {
    pub(super) fn columns(&self) -> Vec<Column<'_>> {
        let mut columns = Vec::new();
        for run in &self.runs {
            let mut add = |key, range: Range<usize>, fold, inside| {
                columns.push(Column {
                    key,
                    steps: &self.plan.steps[range.clone()],
                    range,
                    fold,
                    inside,
                });
            };
            let fold = run.fold.map(|_| format!("r{}", run.steps.start));
            if let Some(key) = &fold {
                add(key.clone(), run.steps.clone(), Some(run), None);
            }
            for index in run.steps.clone() {
                add(format!("s{index}"), index..index + 1, None, fold.clone());
            }
        }
        columns
    }

    pub(super) fn grid(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let columns = self.columns();
        let most = columns.iter().map(|column| column.traffic().bytes()).fold(0, u64::max);
        f.write_str(
            "<div class='card grid'><table><thead><tr><th scope=col class=corner>Resources",
        )?;
        for column in &columns {
            self.heading(f, column, most)?;
        }
        f.write_str("</thead><tbody>")?;
        let mut lives: Vec<Option<Range<usize>>> = vec![None; self.plan.resources.len()];
        for (index, step) in self.plan.steps.iter().enumerate() {
            for resource in step.resources() {
                lives[resource].get_or_insert(index..index).end = index + 1;
            }
        }
        let fold_around = |index: usize| {
            let life =
                lives[index].as_ref().filter(|_| !self.plan.resources[index].lifetime.is_kept())?;
            let holds = |c: &&Column<'_>| c.range.start <= life.start && life.end <= c.range.end;
            Some(&columns.iter().filter(|column| column.fold.is_some()).find(holds)?.key)
        };
        let folds = Vec::from_iter((0..lives.len()).map(fold_around));
        for (index, resource) in self.plan.resources.iter().enumerate() {
            let is_crowded =
                folds.iter().filter(|&&fold| fold == folds[index]).count() > MAX_INNER_ROWS;
            match folds[index].filter(|_| is_crowded) {
                Some(key) => write!(f, "\n<tr data-inside={key} hidden>")?,
                None => f.write_str("\n<tr>")?,
            }
            row_heading(f, resource)?;
            // What outlives the frame is drawn as running out of the grid.
            let life = lives[index].clone().unwrap_or_default();
            for column in &columns {
                let Range { start, end } = column.range;
                let comes = (resource.lifetime.is_valid_on_entry() || life.start < start)
                    && (resource.lifetime.is_kept() || life.end > start);
                let goes = (resource.lifetime.is_valid_on_entry() || life.start < end)
                    && (resource.lifetime.is_kept() || life.end > end);
                f.write_str(match (comes, goes) {
                    _ if resource.is_fused_away => "<td",
                    (true, true) => "<td class='in out'",
                    (true, false) => "<td class=in",
                    (false, true) => "<td class=out",
                    (false, false) => "<td",
                })?;
                f.write_str(if column.inside.is_some() { " hidden>" } else { ">" })?;
                cells::write(f, column, index)?;
            }
        }
        f.write_str("</tbody></table></div>")
    }

    fn heading(&self, f: &mut Formatter<'_>, column: &Column<'_>, most: u64) -> fmt::Result {
        f.write_str("\n<th scope=col")?;
        if let Some(fold) = &column.inside {
            write!(f, " data-inside={fold} hidden")?;
        }
        let expanded = if column.fold.is_some() { " aria-expanded=false" } else { "" };
        write!(
            f,
            "><button data-pick={}{expanded}><span class=top>{}",
            column.key,
            column.numbers()
        )?;
        if column.kind() != "render pass" && column.kind() != column.steps[0].label() {
            write!(f, " {}", column.kind())?;
        }
        // The innermost switches say the most, and the details list them all.
        let switches = self.plan.switches_of(column.steps);
        for &index in &switches[switches.len().saturating_sub(MAX_SWITCHES)..] {
            let condition = Text(&self.plan.switches[index].condition);
            write!(f, "<span class=switch title='{condition}'>{}</span>", letter(index))?;
        }
        let found = self.findings_on(column.steps);
        let worst = found.iter().find(|(_, finding)| finding.level() == Level::Deny);
        if let Some((_, finding)) = worst.or(found.first()) {
            let (level, message) = (finding.severity(), Text(&finding.message));
            write!(f, "<span class='flag {level}' title='{message}'>!</span>")?;
        }
        f.write_str("</span>")?;
        match column.fold {
            Some(run) => {
                write!(f, "<span class='draws fold'><span>{}</span></span>", Text(&run.label))?
            }
            None => draws(f, &column.steps[0], MAX_NAMES)?,
        }
        write!(f, "<span class=bytes>{}</span>", Bytes(column.traffic().bytes()))?;
        stack(f, column.traffic(), most)?;
        f.write_str("</button>")
    }
}

/// The first `limit` passes of `step`, in boxes that show what is merged and what is fused.
pub(super) fn draws(f: &mut Formatter<'_>, step: &StepSummary, mut limit: usize) -> fmt::Result {
    let merged = if step.draws.len() > 1 { " merged" } else { "" };
    write!(f, "<span class='draws{merged}'>")?;
    let mut left_out = 0;
    for run in step.draws.chunk_by(|a, b| a == b) {
        let names = crate::plan::counted(run[0].iter().cloned());
        let shown = names.len().min(limit);
        (limit, left_out) = (limit - shown, left_out + names.len() - shown);
        if shown == 0 {
            continue;
        }
        f.write_str(if run[0].len() > 1 { "<span class=fusion>" } else { "<span>" })?;
        for (index, name) in names[..shown].iter().enumerate() {
            write!(f, "{}{}", if index > 0 { "<br>+ " } else { "" }, Text(name))?;
        }
        if run.len() > 1 {
            write!(f, " ×{}", run.len())?;
        }
        f.write_str("</span>")?;
    }
    if left_out > 0 {
        write!(f, "<small>and {left_out} more</small>")?;
    }
    f.write_str("</span>")
}

fn row_heading(f: &mut Formatter<'_>, resource: &ResourceSummary) -> fmt::Result {
    let tag = match resource.lifetime {
        _ if resource.is_fused_away => "<em class=fused>fused away</em>",
        _ if resource.is_memoryless => "<em class=free>memoryless</em>",
        Lifetime::Frame => "",
        Lifetime::Output => "<em>output</em>",
        Lifetime::Imported => "<em>imported</em>",
        Lifetime::Persistent | Lifetime::History => "<em>persistent</em>",
        Lifetime::Unknown => "<em>escapes</em>",
    };
    let (name, shape) = (Text(&resource.name), Text(&resource.shape));
    write!(
        f,
        "<th scope=row title='{name}: {shape}'><div><b>{name}</b>{tag}</div><small>{shape}</small>"
    )
}
