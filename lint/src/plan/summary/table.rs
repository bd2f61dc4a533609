//! A summary as a table for the terminal.

use std::fmt::{self, Formatter};

use super::{Fold, ResourceSummary, Run, StepSummary, Summary, TouchKind, counted, letter};
use crate::cost::{Bytes, Traffic};
use crate::frame::Origin;
use crate::words;

/// The width of the column of labels.
const LABEL: usize = 50;
/// The length of the costliest row's bar.
const BAR: u64 = 12;
/// How many names a folded row lists.
const MAX_NAMES: usize = 8;

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let runs = self.runs();
        let margin = runs.iter().map(|run| run.numbers().chars().count()).fold(3, usize::max);
        let most = runs.iter().map(|run| run.bytes).fold(1, u64::max);
        let mut table = Table { f, plan: self, margin };
        writeln!(table.f, "{:>margin$}  {:<LABEL$} MB/frame    GB/s   trips", "#", "passes")?;
        table.rule()?;
        for run in &runs {
            table.run(run, most)?;
        }
        table.rule()?;
        let passes = words::count(self.render_passes(), "render pass");
        let ([width, height], fps) = (self.size, self.fps);
        let total = format!("{passes} at {width}x{height} and {fps} fps");
        table.row("", &total, self.traffic.bytes(), 0)?;
        if self.origin == Origin::Wgpu {
            let planned =
                |planned: Traffic| table.row("", "as the planner would run it", planned.bytes(), 0);
            return self.replanned.map_or(Ok(()), planned);
        }
        table.row("", "under the reference schedule", self.reference.bytes(), 0)?;
        table.switches()?;
        table.memory()
    }
}

struct Table<'a, 'f> {
    f: &'a mut Formatter<'f>,
    plan: &'a Summary,
    /// The width of the column of numbers.
    margin: usize,
}

impl Table<'_, '_> {
    fn rule(&mut self) -> fmt::Result {
        writeln!(self.f, "{}", "─".repeat(self.margin + LABEL + 27))
    }

    fn row(&mut self, number: &str, mut label: &str, bytes: u64, bar: u64) -> fmt::Result {
        let (margin, cost) = (self.margin, self.plan.cost_of(bytes));
        write!(self.f, "{number:>margin$}  ")?;
        // A long label gets a line of its own, so that the figures stay in their columns.
        if label.chars().count() > LABEL {
            write!(self.f, "{label}\n{:margin$}  ", "")?;
            label = "";
        }
        let (megabytes, rate) = (bytes as f64 / 1e6, cost.gigabytes_per_second());
        let (trips, bar) = (cost.trips(), "█".repeat(bar as usize));
        let line = format!("{label:<LABEL$} {megabytes:>8.1} {rate:>7.2} {trips:>7.1}  {bar}");
        writeln!(self.f, "{}", line.trim_end())
    }

    /// A line under a row, unless there is nothing to say.
    fn line(&mut self, key: &str, text: &str) -> fmt::Result {
        match text {
            "" => Ok(()),
            _ => writeln!(self.f, "{:margin$}    {key:<10}{text}", "", margin = self.margin),
        }
    }

    fn run(&mut self, run: &Run, most: u64) -> fmt::Result {
        let steps = &self.plan.steps[run.steps.clone()];
        let mut label = run.label.clone();
        if run.fold == Some(Fold::Chain) {
            label += &format!(" (a chain of {})", words::count(steps.len(), "step"));
        } else if !steps[0].is_render_pass && label != steps[0].kind {
            label += &format!(" ({})", steps[0].kind);
        }
        let switches = Vec::from_iter(self.plan.switches_of(steps).into_iter().map(letter));
        if !switches.is_empty() {
            label += &format!(" [{}]", switches.join(" "));
        }
        let bar = (run.bytes as f64 / most as f64 * BAR as f64).round() as u64;
        self.row(&run.numbers(), &label, run.bytes, bar)?;
        match run.fold {
            None => self.step(&steps[0]),
            Some(Fold::Chain) => {
                self.line("passes", &some(counted(steps.iter().map(StepSummary::label))))?;
                self.folded(steps)
            }
            Some(Fold::Repeat { period }) => {
                let between = &steps[period..steps.len() - 1];
                steps[..period].iter().try_for_each(|step| self.step(step))?;
                let more = words::count(between.len(), "more step");
                self.line("…", &format!("{more} with the same ops, and last:"))?;
                self.step(&steps[steps.len() - 1])
            }
        }
    }

    fn folded(&mut self, steps: &[StepSummary]) -> fmt::Result {
        let used = distinct(steps.iter().flat_map(StepSummary::resources));
        let names = used.into_iter().map(|index| self.plan.resources[index].name.clone());
        self.line("uses", &some(names.collect()))?;
        let reasons = distinct(steps.iter().filter_map(|step| step.not_fused.as_ref()));
        reasons.into_iter().try_for_each(|reason| self.line("unfused", reason))
    }

    fn step(&mut self, step: &StepSummary) -> fmt::Result {
        let width = step.attachments.iter().map(|a| a.target.chars().count()).fold(0, usize::max);
        for a in &step.attachments {
            let load = format!("{:?} ({})", a.load, a.load_reason);
            let store = format!("{} ({})", a.store_name(), a.store_reason);
            self.line(a.slot.noun(), &format!("{:width$}  {load} → {store}", a.target))?;
            self.line("resolve", a.resolve.as_deref().unwrap_or_default())?;
        }
        self.line("reads", &step.reads.join(", "))?;
        self.line("writes", &step.writes.join(", "))?;
        let fused = step.touches.iter().filter(|touch| touch.kind == TouchKind::Fused);
        self.line("in shader", &Vec::from_iter(fused.map(|touch| &*touch.name)).join(", "))?;
        self.line("unmerged", step.not_merged.as_deref().unwrap_or_default())?;
        self.line("unfused", step.not_fused.as_deref().unwrap_or_default())
    }

    fn switches(&mut self) -> fmt::Result {
        let (plan, margin) = (self.plan, self.margin);
        for (index, switch) in plan.switches.iter().enumerate() {
            let gap = if index == 0 { "\n" } else { "" };
            let (name, price) = (format!("[{}]", letter(index)), plan.price_of(switch));
            writeln!(self.f, "{gap}{name:>margin$}  {}: {price}", switch.condition)?;
            if let Some(effect) = plan.effect_of(switch) {
                writeln!(self.f, "{:margin$}    {effect}", "")?;
            }
        }
        Ok(())
    }

    fn memory(&mut self) -> fmt::Result {
        let plan = self.plan;
        let names = |is: fn(&&ResourceSummary) -> bool| {
            Vec::from_iter(plan.resources.iter().filter(is).map(|r| r.name.clone()))
        };
        let pool = words::count(plan.textures, "texture");
        write!(self.f, "\n{pool} in the pool, {}", Bytes(plan.memory))?;
        for (key, names) in [
            ("memoryless", names(|resource| resource.is_memoryless)),
            ("removed by fusion", names(|resource| resource.is_fused_away)),
            ("culled, as nothing uses them", counted(plan.culled.iter().cloned())),
        ] {
            if !names.is_empty() {
                write!(self.f, "\n{key}: {}", names.join(", "))?;
            }
        }
        Ok(())
    }
}

/// The first few of `names`, and how many more there are.
fn some(names: Vec<String>) -> String {
    match names.len() {
        ..=MAX_NAMES => names.join(", "),
        all => format!("{} and {} more", names[..MAX_NAMES].join(", "), all - MAX_NAMES),
    }
}

fn distinct<T: Copy + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = rustc_hash::FxHashSet::default();
    items.filter(|&item| seen.insert(item)).collect()
}
