//! The planner: from a declared frame to render passes with the fewest trips to memory.
//!
//! Every decision keeps its reason, which the rules and the reports read.

mod flow;
mod fusion;
mod lower;
mod memory;
mod merge;
mod node;
mod ops;
mod reorder;
mod summary;
mod traffic;
mod work;

pub use flow::{Contents, Flow, Need, Version};
pub use fusion::{Group, Link, Obstacle};
pub use memory::{Allocation, Memory, TextureSpec};
pub(crate) use merge::is_within;
pub use merge::{Split, Step};
pub use node::{Access, Attach, Node, Part, Plane, Use, UseId};
pub use ops::{Attachment, LoadReason, StoreReason};
pub use summary::{
    AttachmentSummary, PassSummary, ResourceSummary, StepSummary, Summary, SwitchSummary, Touch,
    TouchKind,
};
#[cfg(feature = "page")]
pub(crate) use summary::{Fold, Run, counted, letter};
pub use work::Work;

use self::fusion::Fuser;
use self::reorder::Pull;
use crate::Id;
use crate::cost::{Profile, Traffic};
use crate::frame::{Frame, Origin};

/// How much the planner may change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Schedule {
    /// One render pass per declared pass, one texture per target, everything stored.
    /// For comparison and debugging.
    Reference,
    /// The written order, with ops inferred, dead passes culled, neighbours on the same
    /// attachments merged and `g.uber` blocks fused. After `g.optimize()`, passes are also
    /// reordered and fused wherever that is safe and pays.
    #[default]
    Planned,
}

/// What a plan is made for.
#[derive(Clone, Debug)]
pub struct Options {
    /// How much may change.
    pub schedule: Schedule,
    /// Whether passes are fused.
    pub fuse: bool,
    /// Whether `g.optimize()` is obeyed.
    pub optimize: bool,
    /// The GPUs whose costs decide what pays.
    pub profile: Profile,
    /// Whether every result that reaches memory must be fit to be sampled, for a comparison.
    pub is_inspected: bool,
    /// Whether attachments that never reach memory are made without any.
    pub memoryless: bool,
    /// Whether the back end gains from `DontCare`.
    pub dont_care: bool,
    /// The device's limits, which only the renderer knows.
    pub limits: Option<wgpu_types::Limits>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            schedule: Schedule::Planned,
            fuse: true,
            optimize: true,
            profile: Profile::default(),
            is_inspected: false,
            memoryless: true,
            dont_care: true,
            limits: None,
        }
    }
}

/// What runs, in which order, with which ops, on which memory.
#[derive(Debug)]
pub struct Plan {
    /// The passes and resources.
    pub work: Work,
    /// Who writes and who reads each version of each resource.
    pub flow: Flow,
    /// The render passes, dispatches and copies.
    pub steps: Vec<Step>,
    /// The textures and buffers behind the frame's own resources.
    pub memory: Memory,
}

impl Plan {
    /// Plans `declared`, whose attachments must fit each other.
    pub(crate) fn new(frame: &Frame, declared: Work, options: &Options) -> Self {
        if frame.origin == Origin::Wgpu {
            let options = &Options { schedule: Schedule::Reference, ..options.clone() };
            let mut plan = Self::of(frame, declared, options, false);
            plan.memory = Memory::assign(&plan.work, &plan.steps, options);
            return plan;
        }
        let work = lower::lower(declared, options.schedule);
        let mut plan = Self::of(frame, work, options, false);
        if frame.is_optimized && options.optimize && options.schedule == Schedule::Planned {
            plan = plan.optimized(frame, options);
        }
        plan.memory = Memory::assign(&plan.work, &plan.steps, options);
        plan
    }

    /// Plans `work` in the order that it has.
    fn of(frame: &Frame, work: Work, options: &Options, is_optimized: bool) -> Self {
        let flow = Flow::trace(&work, options.schedule);
        let fuser = Fuser { frame, work: &work, flow: &flow, options };
        let mut groups = fuser.fuse_blocks();
        if is_optimized && options.fuse {
            groups = fuser.fuse_where_it_pays(groups);
        }
        let merging = match options.schedule {
            Schedule::Reference => merge::Merging::Never,
            Schedule::Planned if is_optimized => merge::Merging::Nested,
            Schedule::Planned => merge::Merging::Equal,
        };
        let mut steps = merge::merge_neighbours(&work, &flow, groups, merging);
        for step in &mut steps {
            step.attachments = ops::choose(&work, &flow, step, options);
            step.traffic = traffic::of_step(&work, &flow, step);
        }
        Self { work, flow, steps, memory: Memory::default() }
    }

    /// Each choice is made greedily, so a few orders are tried. The plain plan is among the rivals.
    fn optimized(self, frame: &Frame, options: &Options) -> Self {
        let pulled = |pull| reorder::order(frame, &self.work, &self.flow, pull);
        let mut orders = vec![
            self.work.nodes.ids().collect(),
            pulled(Pull::Merging),
            pulled(Pull::MergingAndFusing),
        ];
        orders.dedup();
        let plans =
            orders.iter().map(|order| Self::of(frame, self.work.in_order(order), options, true));
        let best = plans.min_by_key(|plan| plan.traffic().bytes());
        best.filter(|best| best.traffic().bytes() <= self.traffic().bytes()).unwrap_or(self)
    }

    /// The bytes that the whole frame moves.
    pub fn traffic(&self) -> Traffic {
        self.steps.iter().map(|step| step.traffic).sum()
    }

    /// The index of the step that runs `node`, unless it is culled.
    pub(crate) fn step_of(&self, node: Id<Node>) -> Option<usize> {
        let index = self.steps.partition_point(|step| step.last() < node);
        self.flow.is_live[node].then_some(index)
    }

    /// The groups that `g.uber` would make if it were around the whole frame, and in which each
    /// pass feeds a later one.
    pub(crate) fn fusable_groups(&self, frame: &Frame, options: &Options) -> Vec<Group> {
        Fuser { frame, work: &self.work, flow: &self.flow, options }.find_chains()
    }

    /// The single-sampled images that `step` leaves in memory for the user's passes.
    pub fn results<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = UseId> + 'a {
        let work = &self.work;
        let results = step.real_uses(work).filter(move |&(by, used)| {
            let is_image = work.resources[used.view.resource].shape().is_some_and(|shape| {
                shape.samples == Some(1) && shape.dimension == wgpu_types::TextureDimension::D2
            });
            let is_stored = step.attachments.iter().any(|a| a.writer == Some(by) && a.stores());
            is_image
                && !work.nodes[by.node].is_added
                && work.planes_used(&work.nodes[by.node], used)[0] == Plane::Main
                && (is_stored || self.flow.is_needed_after(by, step.last()))
        });
        results.map(|(by, _)| by)
    }
}
