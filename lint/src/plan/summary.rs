//! A plan in words and figures, for people and for reports.

use std::fmt;
use std::sync::Arc;

use super::{Allocation, Attachment, LoadReason, Need, Obstacle, Plan, Step, StoreReason};
use crate::cost::{Bytes, Cost, Traffic};
use crate::frame::{Frame, Lifetime, Load, PassKind, Resource, Slot, Store, View};
use crate::shader::fuse;
use crate::{Id, Table, words};

/// What a frame does, and what that costs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The frame's size.
    pub size: [u32; 2],
    /// The frame rate that bandwidth figures assume.
    pub fps: u32,
    /// The render passes, dispatches and copies, in order.
    pub steps: Vec<StepSummary>,
    /// The passes that do not run, because nothing uses their results.
    pub culled: Vec<String>,
    /// The bytes that the frame moves.
    pub traffic: Traffic,
    /// How many textures the frame's own targets take turns in.
    pub textures: usize,
    /// The size of those, and of the frame's buffers, less what is memoryless.
    pub memory: u64,
}

/// One render pass, dispatch or copy.
#[derive(Clone, Debug, PartialEq)]
pub struct StepSummary {
    /// Its draws, each with the names of the passes that it is fused from.
    pub draws: Vec<Vec<String>>,
    /// The `g.chain` that it is in.
    pub chain: Option<&'static str>,
    /// Whether the graph begins a render pass for it.
    pub is_render_pass: bool,
    /// Its attachments.
    pub attachments: Vec<AttachmentSummary>,
    /// The resources that it reads in other ways.
    pub reads: Vec<String>,
    /// The resources that it writes in other ways.
    pub writes: Vec<String>,
    /// Why it is not merged with the step before.
    pub not_merged: Option<String>,
    /// Why it is not fused with the pass before, where that was tried.
    pub not_fused: Option<String>,
    /// The WGSL of each of its fused draws, where that was asked for or has been compiled.
    pub shaders: Vec<Arc<str>>,
    /// The bytes that it moves.
    pub traffic: Traffic,
}

/// One attachment of a render pass.
#[derive(Clone, Debug, PartialEq)]
pub struct AttachmentSummary {
    /// The target's name.
    pub target: String,
    /// Where it is attached.
    pub slot: Slot,
    /// Its load op.
    pub load: Load,
    /// Why.
    pub load_reason: String,
    /// Its store op; `None` if it is read-only.
    pub store: Option<Store>,
    /// Why.
    pub store_reason: String,
    /// The target that it is resolved to.
    pub resolve: Option<String>,
    /// Whether it lives in tile memory alone.
    pub is_memoryless: bool,
}

impl Summary {
    /// The bytes that the frame moves, at its size.
    pub fn cost(&self) -> Cost {
        Cost { bytes: self.traffic.bytes(), size: self.size, fps: self.fps }
    }

    /// How many render passes the graph begins.
    pub fn render_passes(&self) -> usize {
        self.steps.iter().filter(|step| step.is_render_pass).count()
    }
}

impl StepSummary {
    /// Its passes, with fused ones joined by `+`.
    pub fn label(&self) -> String {
        let draws = self.draws.chunk_by(|a, b| a == b).map(|run| match run.len() {
            1 => run[0].join(" + "),
            times => format!("{} ×{times}", run[0].join(" + ")),
        });
        draws.collect::<Vec<_>>().join(", ")
    }
}

impl Plan {
    /// The plan in words and figures.
    pub fn summary(&self, frame: &Frame) -> Summary {
        let describer = Describer { plan: self, frame, names: self.resource_names() };
        let culled = self
            .work
            .nodes
            .entries()
            .filter(|&(id, node)| !self.flow.is_live[id] && !node.is_added);
        Summary {
            size: frame.size,
            fps: frame.settings.fps,
            steps: self.steps.iter().map(|step| describer.step(step)).collect(),
            culled: culled.map(|(_, node)| node.name().to_owned()).collect(),
            traffic: self.traffic(),
            textures: self
                .memory
                .pool
                .iter()
                .filter(|a| matches!(a, Allocation::Texture(_)))
                .count(),
            memory: self.memory.bytes,
        }
    }

    /// The same, with the fused shaders written out.
    pub fn summary_with_shaders(&self, frame: &Frame) -> Summary {
        let mut summary = self.summary(frame);
        for (step, described) in self.steps.iter().zip(&mut summary.steps) {
            for group in step.groups.iter().filter(|group| group.is_fused()) {
                let stages = group.stages(&self.work).unwrap_or_default();
                let shaders =
                    group.draws(&self.work).map(|(pixels, _)| match fuse::fuse(&stages, pixels) {
                        Ok(fused) => fused.shader.source.text,
                        Err(error) => format!("// {error}").into(),
                    });
                described.shaders.extend(shaders);
            }
        }
        summary
    }

    /// A name for each resource. A running program cannot see its variables' names, so a target
    /// without one is called after the first field that holds it.
    pub fn resource_names(&self) -> Table<Resource, String> {
        let mut names = self.work.resources.map(|resource| match resource.lifetime {
            Lifetime::Output => resource.name.unwrap_or("output").to_owned(),
            _ => resource.name.unwrap_or_default().to_owned(),
        });
        let (declared, added): (Vec<_>, Vec<_>) =
            self.work.uses().partition(|(by, _)| !self.work.nodes[by.node].is_added);
        for (by, used) in declared.into_iter().chain(added) {
            let (node, name) = (&self.work.nodes[by.node], &mut names[used.view.resource]);
            if name.is_empty() {
                *name = format!("{}.{}", node.name(), node.field(used).name);
            }
        }
        names
    }
}

struct Describer<'a> {
    plan: &'a Plan,
    frame: &'a Frame,
    names: Table<Resource, String>,
}

impl Describer<'_> {
    fn name(&self, view: View) -> String {
        let whole = self.plan.work.shape(view);
        let mut name = self.names[view.resource].clone();
        for (part, index, count) in
            [("mip", view.mip, whole.mips), ("layer", view.layer, whole.layers)]
        {
            if let Some(index) = index.filter(|_| count > 1) {
                name += &format!(".{part}({index})");
            }
        }
        name
    }

    fn step(&self, step: &Step) -> StepSummary {
        let work = &self.plan.work;
        let pass_name = |&node: &Id<_>| work.nodes[node].name().to_owned();
        let touched = |writes: bool| {
            let mut names = Vec::new();
            for (_, used) in step.groups.iter().flat_map(|group| group.real_uses(work)) {
                let name = self.name(used.view);
                if !used.is_drawn_to() && used.writes() == writes && !names.contains(&name) {
                    names.push(name);
                }
            }
            names
        };
        let is_unknown = work.nodes[step.first()].kind() == PassKind::Unknown;
        StepSummary {
            draws: step
                .groups
                .iter()
                .map(|group| group.nodes.iter().map(pass_name).collect())
                .collect(),
            chain: self.frame.chain(work.nodes[step.first()].pass).map(|(_, name)| name),
            is_render_pass: step.is_raster(work),
            attachments: step
                .attachments
                .iter()
                .map(|attachment| self.attachment(attachment))
                .collect(),
            reads: touched(false),
            writes: touched(true),
            not_merged: step.apart.describe(work).filter(|_| !is_unknown),
            not_fused: (step.groups[0].apart)
                .or(step.groups[0].declined.filter(|(_, why)| !matches!(why, Obstacle::Kind(_))))
                .map(|(producer, obstacle)| obstacle.describe(work, producer)),
            shaders: Vec::new(),
            traffic: step.traffic,
        }
    }

    fn attachment(&self, attachment: &Attachment) -> AttachmentSummary {
        let work = &self.plan.work;
        let load_reason = match attachment.load {
            LoadReason::Written(_)
                if work.used(attachment.first).attach().is_some_and(|a| a.is_implicit) =>
            {
                "as the other aspect"
            }
            LoadReason::Written(_) if work.nodes[attachment.first.node].is_added => {
                "the next pass may leave some of it unwritten"
            }
            LoadReason::Written(_) => "as written",
            LoadReason::Shows => "earlier contents can show",
            LoadReason::Empty => "no contents yet",
            LoadReason::Covered => "every pixel is drawn",
            LoadReason::SaferThanDontCare => "in place of DontCare",
        };
        let store_reason = match attachment.store {
            StoreReason::Written(_) => "as written".to_owned(),
            StoreReason::Needed(Need::Reader(node)) => {
                let reads = work.nodes[node]
                    .uses
                    .iter()
                    .any(|used| used.view.resource == attachment.view.resource && !used.writes());
                format!(
                    "{} {} it",
                    work.nodes[node].name(),
                    if reads { "reads" } else { "builds on" }
                )
            }
            StoreReason::Needed(Need::UnseenReader(node)) => {
                format!("{} may read it", work.nodes[node].name())
            }
            StoreReason::Needed(Need::Kept) => match work.lifetime(attachment.view) {
                Lifetime::Output => "it is the output",
                Lifetime::Unknown => "it escapes the graph",
                _ => "it outlives the frame",
            }
            .to_owned(),
            StoreReason::OtherAspect => "as the other aspect".to_owned(),
            StoreReason::Reference => "reference schedule".to_owned(),
            StoreReason::Unread => "nothing reads it".to_owned(),
            StoreReason::ReadOnly => "memory still holds it".to_owned(),
        };
        AttachmentSummary {
            target: self.name(attachment.view),
            slot: attachment.slot,
            load: attachment.load.op(),
            load_reason: load_reason.to_owned(),
            store: attachment.store.op(),
            store_reason,
            resolve: attachment.resolve.map(|view| self.name(view)),
            is_memoryless: self.plan.memory.is_memoryless(attachment.view.resource),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading =
            |f: &mut fmt::Formatter<'_>, number: usize, label: String, traffic: Traffic| {
                let cost = Cost { bytes: traffic.bytes(), size: self.size, fps: self.fps };
                writeln!(
                    f,
                    "{number:>3}  {label:<56} {:>9} {:>5.1} trips",
                    Bytes(cost.bytes),
                    cost.trips()
                )
            };
        let mut number = 1;
        for run in self.steps.chunk_by(|a, b| a.chain.is_some() && a.chain == b.chain) {
            if let Some(chain) = run[0].chain {
                let label = format!("{chain} (a chain of {})", words::count(run.len(), "step"));
                heading(f, number, label, run.iter().map(|step| step.traffic).sum())?;
            } else {
                heading(f, number, run[0].label(), run[0].traffic)?;
                run[0].fmt(f)?;
            }
            number += run.len();
        }
        if !self.culled.is_empty() {
            writeln!(f, "     culled, as nothing uses them: {}", self.culled.join(", "))?;
        }
        let (cost, passes) = (self.cost(), words::count(self.render_passes(), "render pass"));
        writeln!(f, "{passes}, {:.1} trips: {cost}", cost.trips())?;
        write!(f, "{} in the pool, {}", words::count(self.textures, "texture"), Bytes(self.memory))
    }
}

/// The lines under a step's heading.
impl fmt::Display for StepSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |key: &str, text: &str| writeln!(f, "       {key:<8}{text}");
        for attachment in &self.attachments {
            let AttachmentSummary { target, load, load_reason, store_reason, .. } = attachment;
            let store = attachment.store.map_or("read-only".to_owned(), |op| format!("{op:?}"));
            let memoryless = if attachment.is_memoryless { ", memoryless" } else { "" };
            line(
                attachment.slot.noun(),
                &format!(
                    "{target}: {load:?} ({load_reason}), {store} ({store_reason}){memoryless}"
                ),
            )?;
            if let Some(resolve) = &attachment.resolve {
                line("resolve", resolve)?;
            }
        }
        for (key, names) in [("reads", &self.reads), ("writes", &self.writes)] {
            if !names.is_empty() {
                line(key, &names.join(", "))?;
            }
        }
        match (&self.not_fused, &self.not_merged) {
            (Some(reason), _) => line("apart", &format!("not fused: {reason}")),
            (_, Some(reason)) => line("apart", reason),
            _ => Ok(()),
        }
    }
}
