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
mod summary;
mod traffic;
mod work;

pub use flow::{Contents, Flow, Need, Version};
pub use fusion::{Group, Link, Obstacle};
pub use memory::{Allocation, Memory, TextureSpec};
pub use merge::{Split, Step};
pub use node::{Access, Attach, Node, Part, Plane, Use, UseId};
pub use ops::{Attachment, LoadReason, StoreReason};
pub use summary::{AttachmentSummary, StepSummary, Summary};
pub use work::Work;

use crate::Id;
use crate::cost::Traffic;
use crate::frame::Frame;

/// How much the planner may change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Schedule {
    /// One render pass per declared pass, one texture per target, everything stored.
    /// For comparison and debugging.
    Reference,
    /// The written order, with ops inferred, dead passes culled, neighbours on the same
    /// attachments merged and `g.uber` blocks fused.
    #[default]
    Planned,
}

/// What a plan is made for.
#[derive(Clone, Debug)]
pub struct Options {
    /// How much may change.
    pub schedule: Schedule,
    /// Whether `g.uber` blocks are fused.
    pub fuse: bool,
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
        let work = lower::lower(declared, options.schedule);
        let flow = Flow::trace(&work, options.schedule);
        let groups = fusion::fuse_blocks(frame, &work, &flow, options);
        let mut steps = merge::merge_neighbours(&work, &flow, groups, options.schedule);
        for step in &mut steps {
            step.attachments = ops::choose(&work, &flow, step, options);
            step.traffic = traffic::of_step(&work, &flow, step);
        }
        let memory = Memory::assign(&work, &steps, options);
        Self { work, flow, steps, memory }
    }

    /// The bytes that the whole frame moves.
    pub fn traffic(&self) -> Traffic {
        self.steps.iter().map(|step| step.traffic).sum()
    }

    /// The index of the step that runs `node`, unless it is culled.
    pub fn step_of(&self, node: Id<Node>) -> Option<usize> {
        let index = self.steps.partition_point(|step| step.last() < node);
        self.flow.is_live[node].then_some(index)
    }

    /// The groups that `g.uber` would make if it were around the whole frame, and in which each
    /// pass feeds a later one.
    pub(crate) fn fusable_groups(&self, options: &Options) -> Vec<Group> {
        fusion::find_chains(&self.work, &self.flow, options)
    }
}
