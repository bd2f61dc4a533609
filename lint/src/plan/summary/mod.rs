//! A plan in words and figures, for people and for reports.

mod describe;
mod runs;
mod switches;
mod table;

use std::sync::Arc;

pub(crate) use self::runs::{Fold, Run};
pub(crate) use self::switches::letter;
use crate::cost::{Cost, Traffic};
use crate::frame::{Lifetime, Load, Origin, Pass, Slot, Store};
use crate::{Id, Site, Table};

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
    /// The bytes that it would move under the reference schedule.
    pub reference: Traffic,
    /// Who begins the render passes.
    pub origin: Origin,
    /// What the planner would make of a frame in plain wgpu, where that is known.
    pub replanned: Option<Traffic>,
    /// The passes as they were added.
    pub passes: Table<Pass, PassSummary>,
    /// The targets and buffers that the steps use, in the order of their first use.
    pub resources: Vec<ResourceSummary>,
    /// The conditions that the plan assumes. Only a plan from source has any.
    pub switches: Vec<SwitchSummary>,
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
    /// The passes that it runs or serves.
    pub passes: Vec<Id<Pass>>,
    /// What kind of step it is, as in "render pass" or "dispatch".
    pub kind: &'static str,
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
    /// All that it does to resources beside attaching them.
    pub touches: Vec<Touch>,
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
    /// Its index in [`Summary::resources`].
    pub resource: usize,
    /// What one load or one store of it moves.
    pub bytes: u64,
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

/// One pass, as it was added.
#[derive(Clone, Debug, PartialEq)]
pub struct PassSummary {
    /// Its name.
    pub name: String,
    /// Where it was added.
    pub site: Site,
    /// Where its type is declared.
    pub declared: Site,
}

/// One target or buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct ResourceSummary {
    /// A name that no other resource of the frame has.
    pub name: String,
    /// Its format and size, as far as they are known.
    pub shape: String,
    /// When it has contents.
    pub lifetime: Lifetime,
    /// Whether it lives in tile memory alone.
    pub is_memoryless: bool,
    /// Whether fusion left no texture for it.
    pub is_fused_away: bool,
}

/// A use of a resource other than as an attachment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Touch {
    /// Its index in [`Summary::resources`].
    pub resource: usize,
    /// Its name, with the mip or layer.
    pub name: String,
    /// What is done.
    pub kind: TouchKind,
}

/// What a [`Touch`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TouchKind {
    /// It is sampled, copied from or otherwise read.
    Read,
    /// It is written as storage, or copied to.
    Write,
    /// It receives a resolve.
    Resolve,
    /// A result passes through it inside a fused shader, and never reaches memory.
    Fused,
}

/// A branch or a loop that the source does not decide.
#[derive(Clone, Debug, PartialEq)]
pub struct SwitchSummary {
    /// What the plan takes it to be, as a clause.
    pub condition: String,
    /// It decides whether a loop goes on.
    pub is_loop: bool,
    /// The passes that are not added if this alone goes the other way.
    pub passes: Vec<Id<Pass>>,
    /// The names of the passes that are added only then.
    pub passes_otherwise: Vec<String>,
    /// The bytes that the frame moves then, if that is known.
    pub bytes_otherwise: Option<u64>,
}

impl Summary {
    /// The bytes that the frame moves, at its size.
    pub fn cost(&self) -> Cost {
        self.cost_of(self.traffic.bytes())
    }

    /// `bytes` a frame, at the frame's size and rate.
    pub fn cost_of(&self, bytes: u64) -> Cost {
        Cost { bytes, size: self.size, fps: self.fps }
    }

    /// How many render passes the graph begins.
    pub fn render_passes(&self) -> usize {
        self.steps.iter().filter(|step| step.is_render_pass).count()
    }
}

impl StepSummary {
    /// Its passes, with fused ones joined by `+`.
    pub fn label(&self) -> String {
        counted(self.draws.iter().map(|draw| draw.join(" + "))).join(", ")
    }

    /// The indices in [`Summary::resources`] of all that it uses, some perhaps twice.
    pub(crate) fn resources(&self) -> impl Iterator<Item = usize> {
        let attached = self.attachments.iter().map(|attachment| attachment.resource);
        self.touches.iter().map(|touch| touch.resource).chain(attached)
    }
}

impl AttachmentSummary {
    /// Its store op in a word.
    pub(crate) fn store_name(&self) -> String {
        self.store.map_or("read-only".to_owned(), |op| format!("{op:?}"))
    }
}

/// `names`, with each run of one name as in "Blur ×20".
pub(crate) fn counted(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let names = Vec::from_iter(names);
    let runs = names.chunk_by(|a, b| a == b).map(|run| match run.len() {
        1 => run[0].clone(),
        times => format!("{} ×{times}", run[0]),
    });
    runs.collect()
}
