//! One frame as the graph function leaves it: the shape that plans are cached by, and the values
//! that change from frame to frame.

use std::sync::atomic::{AtomicU32, Ordering};

use tilewise_lint::frame::{Arg, Base, Block, Frame, Pass, Resource, View};
use tilewise_lint::{Id, Site, Table};

use crate::gpu::{Object, PersistentKey};
use crate::{ClearValue, Error, Handle};

/// A mesh pass's vertex layouts.
pub(crate) type VertexBuffers = &'static [wgpu::VertexBufferLayout<'static>];

/// Everything that a plan and its pipelines depend on.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Key {
    pub frame: Frame,
    /// The layouts of the `#[bind]` fields.
    pub layouts: Vec<(Id<Arg>, wgpu::BindGroupLayout)>,
    pub vertex_buffers: Vec<(Id<Pass>, VertexBuffers)>,
}

/// What a field holds in this frame.
pub(crate) enum Value {
    None,
    Attachment {
        clear: ClearValue,
        reference: u32,
    },
    /// Where a uniform's words begin.
    Words(usize),
    Sampler(wgpu::Sampler),
    Group(wgpu::BindGroup),
    Workgroups([u32; 3]),
}

/// Where a resource that outlives the frame comes from.
pub(crate) enum External {
    /// It may be a window's, which must not be held on to.
    Output(wgpu::Texture),
    Import(Object),
    Persistent(PersistentKey),
}

#[derive(Default)]
pub(crate) struct Recording {
    pub key: Key,
    pub values: Table<Arg, Value>,
    pub words: Vec<u32>,
    pub externals: Vec<(Id<Resource>, External)>,
    /// The innermost open block.
    pub block: Option<Id<Block>>,
    /// The keys of the open `g.scope` blocks.
    pub scopes: Vec<u64>,
    pub has_output: bool,
    /// The first thing that the graph function did wrong.
    pub fault: Option<Error>,
    serial: u32,
}

impl Recording {
    /// Lets go of the frame, and keeps its memory for the next.
    pub fn reset(&mut self) {
        static FRAMES: AtomicU32 = AtomicU32::new(1);
        self.key.frame.clear();
        self.key.layouts.clear();
        self.key.vertex_buffers.clear();
        self.values.clear();
        self.words.clear();
        self.externals.clear();
        self.scopes.clear();
        (self.block, self.has_output, self.fault) = (None, false, None);
        self.serial = FRAMES.fetch_add(1, Ordering::Relaxed);
    }

    pub fn handle(&self, resource: Id<Resource>) -> Handle {
        Handle { view: View::whole(resource), frame: self.serial }
    }

    /// The view behind `handle`, if that belongs to this frame.
    #[inline]
    pub fn view(&self, handle: Handle) -> Option<View> {
        (handle.frame == self.serial).then_some(handle.view)
    }

    /// The same, with a fault at `site` if it does not.
    #[inline]
    pub fn expect_view(&mut self, handle: Handle, site: Site) -> Option<View> {
        let view = self.view(handle);
        if view.is_none() {
            self.fail(
                site,
                "this handle is from another frame; `g.persistent` keeps a target across frames",
            );
        }
        view
    }

    #[cold]
    pub fn fail(&mut self, site: Site, cause: &str) {
        self.fault.get_or_insert_with(|| Error::Graph { site, cause: cause.to_owned() });
    }

    #[inline]
    pub fn push(&mut self, arg: Arg, value: Value) -> Id<Arg> {
        self.values.push(value);
        self.key.frame.args.add(arg)
    }

    pub fn clear_value(&self, arg: Option<Id<Arg>>) -> ClearValue {
        match arg.map(|arg| &self.values[arg]) {
            Some(&Value::Attachment { clear, .. }) => clear,
            _ => ClearValue::DEFAULT,
        }
    }

    /// What is wrong with the frame that no plan would show.
    pub fn check(&mut self) -> Result<(), Error> {
        let mut resources = self.key.frame.resources.iter();
        let needs_size = |resource: &&Resource| {
            resource.shape().is_some_and(|shape| shape.size.base == Base::Frame)
        };
        if let Some(site) = resources
            .find(|resource| !self.has_output && needs_size(resource))
            .map(|resource| resource.site)
        {
            self.fail(site, "this target takes its size from the frame's output, but there is none; call `g.output`, or give it `.size(…)` or `.like(…)`");
        }
        self.fault.take().map_or(Ok(()), Err)
    }
}
