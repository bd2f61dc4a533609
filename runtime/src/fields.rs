//! How a pass hands its fields to the graph.

use std::sync::Arc;

use tilewise_lint::frame::{self, Arg, Holds, PassType, Scalar};
use tilewise_lint::{Id, Site};

use crate::recording::Value;
use crate::{Buffer, ClearValue, Draw, Graph, Handle, Record, Target, Uniform};

/// Something that [`Graph::add`] takes. The pass attributes implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pass",
    note = "mark the struct `#[raster_pass]`, `#[compute_pass]` or `#[raw_pass]`"
)]
pub trait Pass<'a> {
    #[doc(hidden)]
    fn add_to(self, fields: Fields<'_, 'a>);
}

/// The value of a `#[sampler(…)]` field whose attribute describes the sampler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampler;

/// Takes one pass's fields, in the order of their declaration.
pub struct Fields<'g, 'a> {
    graph: &'g Graph<'a>,
    first_arg: Id<Arg>,
    site: Site,
}

impl<'g, 'a> Fields<'g, 'a> {
    #[inline]
    pub(crate) fn new(graph: &'g Graph<'a>, site: Site) -> Self {
        let first_arg = Id::new(graph.recording.borrow().values.len());
        Self { graph, first_arg, site }
    }

    #[inline(always)]
    pub(crate) fn handle(&self, handle: Option<Handle>, value: Value) {
        let mut recording = self.graph.recording.borrow_mut();
        match &handle {
            Some(handle) if recording.expect_view(*handle, self.site).is_some() => {
                recording.push(Arg::View(handle.view), value)
            }
            _ => recording.push(Arg::Other, value),
        };
    }

    /// Takes a `#[color]`, `#[depth]`, `#[stencil]` or `#[resolve]` field.
    #[inline]
    pub fn attachment(&self, target: &impl AttachmentField, clear: ClearValue, reference: u32) {
        self.handle(target.handle(), Value::Attachment { clear, reference });
    }

    /// Takes a `#[read]` or `#[write]` field.
    #[inline]
    pub fn resource(&self, resource: &impl ResourceField) {
        self.handle(resource.handle(), Value::None);
    }

    /// Takes a `#[uniform]` field.
    #[inline]
    pub fn uniform(&self, value: &impl Uniform) {
        let recording = &mut *self.graph.recording.borrow_mut();
        recording.push(Arg::Other, Value::Words(recording.words.len()));
        value.write_words(&mut recording.words);
    }

    /// Takes a `#[constant]` field.
    pub fn constant(&self, value: &impl ConstantField) {
        self.graph
            .recording
            .borrow_mut()
            .push(Arg::Constant((*value).into().to_bits()), Value::None);
    }

    /// Takes a `#[sampler]` field.
    pub fn sampler(&self, sampler: &impl SamplerField) {
        let (arg, value) = match sampler.own() {
            Some(own) => (Arg::OwnSampler, Value::Sampler(own.clone())),
            None => (Arg::Other, Value::None),
        };
        self.graph.recording.borrow_mut().push(arg, value);
    }

    /// Takes a `#[bind]` field.
    pub fn bind(&self, bound: &impl BindField) {
        let (layout, group) = bound.parts();
        let mut recording = self.graph.recording.borrow_mut();
        let arg = recording.push(Arg::Other, group.cloned().map_or(Value::None, Value::Group));
        recording.key.layouts.push((arg, layout.clone()));
    }

    /// Takes a `#[dispatch]` field.
    pub fn dispatch(&self, dispatch: &impl DispatchField) {
        match dispatch.workgroups() {
            Ok(counts) => {
                _ = self.graph.recording.borrow_mut().push(Arg::Other, Value::Workgroups(counts))
            }
            Err(indirect) => self.resource(&indirect),
        }
    }

    /// Refuses the frame, in place of adding the pass.
    pub(crate) fn fail(self, cause: &str) {
        self.graph.recording.borrow_mut().fail(self.site, cause);
    }

    /// Adds a pass that the graph records by itself.
    #[inline]
    pub fn finish(self, ty: &Arc<PassType>) {
        self.add(ty);
    }

    /// Adds a pass that `Draw` records.
    pub fn finish_drawn<P: Draw + 'a>(self, ty: &Arc<PassType>, pass: P) {
        let graph = self.graph;
        let id = self.add(ty);
        graph.callbacks.borrow_mut().add_draw(id, pass);
        if !P::VERTEX_BUFFERS.is_empty() {
            graph.recording.borrow_mut().key.vertex_buffers.push((id, P::VERTEX_BUFFERS));
        }
    }

    /// Adds a pass that `Record` records.
    pub fn finish_raw<P: Record + 'a>(self, ty: &Arc<PassType>, pass: P) {
        let (graph, id) = (self.graph, self.add(ty));
        graph.callbacks.borrow_mut().add_record(id, pass);
    }

    #[inline]
    pub(crate) fn add(self, ty: &Arc<PassType>) -> Id<frame::Pass> {
        let recording = &mut *self.graph.recording.borrow_mut();
        recording.key.frame.passes.add(frame::Pass {
            ty: ty.clone(),
            first_arg: self.first_arg,
            block: recording.block,
            site: self.site,
        })
    }
}

/// Warns about a fullscreen pass that implements [`Draw`]. The inherent method is chosen where it applies.
pub struct DrawProbe<P>(pub std::marker::PhantomData<P>);

impl<P: Draw> DrawProbe<P> {
    /// Does nothing.
    #[deprecated(
        note = "this pass is fullscreen, so its `Draw` is never called; add `mesh` to its attribute, or remove the implementation"
    )]
    pub fn warn_if_drawn(&self) {}
}

/// What a [`DrawProbe`] falls back to.
pub trait NotDrawn {
    /// Does nothing.
    fn warn_if_drawn(&self) {}
}

impl<P> NotDrawn for DrawProbe<P> {}

/// The type of a `#[read]` or `#[write]` field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource of the graph",
    note = "use `Target`, `Buffer`, or an `Option` of one; `g.import` makes a `Target` of a `wgpu::Texture`"
)]
pub trait ResourceField {
    /// Which kind it is.
    const HOLDS: Holds;

    /// The resource, unless it is `None`.
    fn handle(&self) -> Option<Handle>;
}

impl ResourceField for Target {
    const HOLDS: Holds = Holds::Target;

    #[inline]
    fn handle(&self) -> Option<Handle> {
        Some(self.0)
    }
}

impl ResourceField for Buffer {
    const HOLDS: Holds = Holds::Buffer;

    #[inline]
    fn handle(&self) -> Option<Handle> {
        Some(self.0)
    }
}

impl<T: ResourceField> ResourceField for Option<T> {
    const HOLDS: Holds = T::HOLDS;

    fn handle(&self) -> Option<Handle> {
        self.as_ref()?.handle()
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an attachment",
    note = "use `Target` or `Option<Target>`"
)]
pub trait AttachmentField: ResourceField {}

impl AttachmentField for Target {}
impl AttachmentField for Option<Target> {}

/// The type of a `#[constant]` field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a pipeline constant",
    note = "use `f32`, `i32`, `u32` or `bool`"
)]
pub trait ConstantField: Copy + Into<f64> {
    /// Which it is.
    const SCALAR: Scalar;
}

impl ConstantField for f32 {
    const SCALAR: Scalar = Scalar::F32;
}

impl ConstantField for i32 {
    const SCALAR: Scalar = Scalar::I32;
}

impl ConstantField for u32 {
    const SCALAR: Scalar = Scalar::U32;
}

impl ConstantField for bool {
    const SCALAR: Scalar = Scalar::Bool;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sampler",
    note = "use `tilewise::Sampler`, or `&wgpu::Sampler` for one of your own"
)]
pub trait SamplerField {
    fn own(&self) -> Option<&wgpu::Sampler>;
}

impl SamplerField for Sampler {
    fn own(&self) -> Option<&wgpu::Sampler> {
        None
    }
}

impl SamplerField for &wgpu::Sampler {
    fn own(&self) -> Option<&wgpu::Sampler> {
        Some(self)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a `#[bind]` field",
    note = "the pipeline needs the layout, so use `(&wgpu::BindGroupLayout, &wgpu::BindGroup)`; a mesh pass whose `draw` sets the groups can give just the layout"
)]
pub trait BindField {
    fn parts(&self) -> (&wgpu::BindGroupLayout, Option<&wgpu::BindGroup>);
}

impl BindField for (&wgpu::BindGroupLayout, &wgpu::BindGroup) {
    fn parts(&self) -> (&wgpu::BindGroupLayout, Option<&wgpu::BindGroup>) {
        (self.0, Some(self.1))
    }
}

impl BindField for &wgpu::BindGroupLayout {
    fn parts(&self) -> (&wgpu::BindGroupLayout, Option<&wgpu::BindGroup>) {
        (self, None)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a `#[dispatch]` field",
    note = "use `u32` or `[u32; 3]` for workgroups, or a `Buffer` that holds them"
)]
pub trait DispatchField {
    /// The workgroup counts, or the buffer that holds them.
    fn workgroups(&self) -> Result<[u32; 3], Buffer>;
}

impl DispatchField for u32 {
    fn workgroups(&self) -> Result<[u32; 3], Buffer> {
        Ok([*self, 1, 1])
    }
}

impl DispatchField for [u32; 3] {
    fn workgroups(&self) -> Result<[u32; 3], Buffer> {
        Ok(*self)
    }
}

impl DispatchField for Buffer {
    fn workgroups(&self) -> Result<[u32; 3], Buffer> {
        Err(*self)
    }
}

/// For each option of a pass or a sampler, the short names that its value can use.
#[allow(missing_docs, non_upper_case_globals)]
pub mod names {
    pub use tilewise_lint::frame::state::{blend, stencil, write_mask};
    pub use wgpu::{
        AddressMode as address, CompareFunction as compare, CompareFunction as depth_compare,
        FilterMode as filter, FrontFace as front_face, PolygonMode as polygon_mode,
        PrimitiveTopology as topology,
    };

    pub use self::{
        none as alpha_to_coverage, none as anisotropy, none as blend_constant,
        none as conservative, none as depth_bias, none as depth_write, none as unclipped_depth,
    };

    pub mod none {}

    pub mod cull {
        pub const Front: Option<wgpu::Face> = Some(wgpu::Face::Front);
        pub const Back: Option<wgpu::Face> = Some(wgpu::Face::Back);
    }

    pub mod strip_index_format {
        pub const Uint16: Option<wgpu::IndexFormat> = Some(wgpu::IndexFormat::Uint16);
        pub const Uint32: Option<wgpu::IndexFormat> = Some(wgpu::IndexFormat::Uint32);
    }
}
