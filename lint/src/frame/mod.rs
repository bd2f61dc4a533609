//! The IR: one frame's resources and passes, as the user declared them.
//!
//! A [`Frame`] has no branches, and none of the values that change from frame to frame, such as
//! uniforms and clear colours. Two equal frames have the same plan, so it is also the key of the
//! renderer's cache. A frame read from source may leave facts unknown; a recorded one never does.

pub mod builtin;
mod decl;
mod interface;
mod pairing;
mod parameter;
mod pass_type;
mod resource;
pub mod state;
mod uniform;

use std::sync::Arc;

pub use decl::{Field, Load, PassDecl, PassKind, Role, ShaderDecl, ShaderFile, Slot, Store};
pub use interface::{Binding, Interface, Member, Supply};
pub use parameter::{Parameter, ParameterKind};
pub use pass_type::{Gap, PassType};
pub use resource::{
    Base, Extent, Holds, Lifetime, Rect, Resource, ResourceKind, Shape, Size, Usage, View,
};
pub use uniform::{Scalar, UniformType};

use crate::rules::{Levels, Settings};
use crate::{Id, Site, Table};

/// One frame, in the order that it was written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// Who begins its render passes.
    pub origin: Origin,
    /// The size of the first output.
    pub size: [u32; 2],
    /// `size` is a stand-in, because the frame was read from source.
    pub size_is_assumed: bool,
    /// `g.optimize()` was called.
    pub is_optimized: bool,
    /// How it is linted.
    pub settings: Settings,
    /// Targets and buffers.
    pub resources: Table<Resource>,
    /// The passes.
    pub passes: Table<Pass>,
    /// What each pass's fields hold, one after another.
    pub args: Table<Arg>,
    /// The blocks that passes were added in.
    pub blocks: Table<Block>,
}

/// Who begins a frame's render passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The renderer, as the planner decides.
    #[default]
    Graph,
    /// A program in plain wgpu. Each pass runs by itself, with the ops that it states.
    Wgpu,
}

/// One use of a pass type.
#[derive(Clone, Debug)]
pub struct Pass {
    /// Its declaration and shader.
    pub ty: Arc<PassType>,
    /// What its first field holds. The others follow.
    pub first_arg: Id<Arg>,
    /// The innermost block around it.
    pub block: Option<Id<Block>>,
    /// Where it was added.
    pub site: Site,
}

impl Pass {
    /// The argument for the field at `index`.
    pub fn arg(&self, index: usize) -> Id<Arg> {
        Id::new(self.first_arg.index() + index)
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.ty, &other.ty) && self.block == other.block && self.site == other.site
    }
}

/// What one field of a pass holds, as far as the plan depends on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arg {
    /// A value that the plan does not depend on, or `None` in place of a resource.
    Other,
    /// A target or a buffer.
    View(View),
    /// The bits of a pipeline constant's `f64`.
    Constant(u64),
    /// A sampler of the user's own, whose state cannot be seen.
    OwnSampler,
}

/// A stretch of the graph function.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The block around it.
    pub parent: Option<Id<Block>>,
    /// What it asks for.
    pub kind: BlockKind,
    /// Where it opens.
    pub site: Site,
}

/// What a [`Block`] asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum BlockKind {
    /// `g.uber`: fuse these passes.
    Uber,
    /// `g.chain`: show, label and time these passes as one.
    Chain(&'static str),
    /// A `#[render_graph]` function.
    Graph {
        /// The lint levels that it sets.
        levels: Levels,
        /// The most trips that its passes may take.
        budget: Option<f64>,
    },
}

impl Frame {
    /// Empties the frame and keeps its memory.
    pub fn clear(&mut self) {
        (self.size, self.is_optimized) = ([0, 0], false);
        self.settings = Settings::default();
        self.resources.clear();
        self.passes.clear();
        self.args.clear();
        self.blocks.clear();
    }

    /// Adds a pass with one argument for each of its type's fields.
    pub fn add_pass(
        &mut self,
        ty: &Arc<PassType>,
        args: impl IntoIterator<Item = Arg>,
        block: Option<Id<Block>>,
        site: Site,
    ) -> Id<Pass> {
        let first_arg = Id::new(self.args.len());
        self.args.extend(args);
        self.passes.add(Pass { ty: ty.clone(), first_arg, block, site })
    }

    /// The blocks around `pass`, innermost first.
    pub(crate) fn blocks_around(&self, pass: Id<Pass>) -> impl Iterator<Item = Id<Block>> {
        std::iter::successors(self.passes[pass].block, |&id| self.blocks[id].parent)
    }

    /// The outermost `g.uber` block around `pass`.
    pub fn uber(&self, pass: Id<Pass>) -> Option<Id<Block>> {
        let is_uber = |&id: &Id<Block>| self.blocks[id].kind == BlockKind::Uber;
        self.blocks_around(pass).filter(is_uber).last()
    }

    /// The outermost `g.chain` block around `pass`, and its name.
    pub fn chain(&self, pass: Id<Pass>) -> Option<(Id<Block>, &'static str)> {
        let named = |id| match self.blocks[id].kind {
            BlockKind::Chain(name) => Some((id, name)),
            _ => None,
        };
        self.blocks_around(pass).filter_map(named).last()
    }

    /// The size of a target's first mip. A buffer has the size 1×1.
    pub fn extent(&self, resource: Id<Resource>) -> Extent {
        self.extent_given(resource, |earlier| self.extent(earlier))
    }

    /// The same for all resources. It follows a chain of `like` once, and not again for each link.
    pub(crate) fn extents(&self) -> Table<Resource, Extent> {
        let mut extents = Table::default();
        for id in self.resources.ids() {
            extents.add(self.extent_given(id, |earlier| extents[earlier]));
        }
        extents
    }

    fn extent_given(
        &self,
        resource: Id<Resource>,
        of_earlier: impl Fn(Id<Resource>) -> Extent,
    ) -> Extent {
        let ResourceKind::Target(shape) = &self.resources[resource].kind else {
            return Extent::fixed([1, 1]);
        };
        let base = match shape.size.base {
            Base::Fixed(size) => Extent::fixed(size),
            Base::Like(view) => view.extent(of_earlier(view.resource)),
            basis @ (Base::Frame | Base::Unknown(_)) if self.size_is_assumed => {
                Extent { size: self.size, basis: Some(basis) }
            }
            Base::Frame | Base::Unknown(_) => Extent::fixed(self.size),
        };
        shape.size.apply(base)
    }
}
