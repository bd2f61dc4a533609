//! What the user's own recording code is given.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use tilewise_lint::Id;
use tilewise_lint::frame::{Pass, Resource, View};

use crate::gpu::{Bound, Formats, Object, UserGroups};
use crate::recording::Recording;
use crate::{Buffer, Error, Format, Handle, Target};

/// Records the draws of a `#[raster_pass]` that has no shader, or has `mesh`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say what it draws",
    note = "implement `Draw` for it; only a fullscreen pass, which has a shader and no `mesh`, needs none"
)]
pub trait Draw {
    /// The vertex buffers of a `mesh` pass's pipeline.
    const VERTEX_BUFFERS: &'static [wgpu::VertexBufferLayout<'static>] = &[];

    /// Records the draws. The render pass may be shared with neighbouring passes.
    fn draw(&mut self, pass: &mut DrawPass<'_>);
}

/// Records the commands of a `#[raw_pass]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say what it records",
    note = "implement `Record` for it"
)]
pub trait Record {
    /// Records the commands.
    fn record(&mut self, pass: &mut RawPass<'_>);
}

/// A render pass in progress. It derefs to [`wgpu::RenderPass`].
pub struct DrawPass<'r> {
    pub(crate) pass: &'r mut wgpu::RenderPass<'static>,
    pub(crate) resources: Resources<'r>,
    pub(crate) formats: &'r Formats,
    pub(crate) size: [u32; 2],
    pub(crate) is_fused: bool,
}

/// The command encoder, between render passes. It derefs to [`wgpu::CommandEncoder`].
pub struct RawPass<'r> {
    pub(crate) encoder: &'r mut wgpu::CommandEncoder,
    pub(crate) resources: Resources<'r>,
}

/// The resources that one pass declares. It borrows nothing from the pass, so that what it gives
/// out can be used while commands are recorded.
///
/// Asking for anything undeclared gives a blank stand-in, and makes `render` return an error.
#[derive(Clone, Copy)]
pub struct Resources<'r> {
    pub(crate) device: &'r wgpu::Device,
    pub(crate) recording: &'r Recording,
    pub(crate) pass: &'r Pass,
    pub(crate) bound: &'r Bound,
    pub(crate) declared: &'r [Reachable],
    pub(crate) groups: &'r RefCell<UserGroups>,
    pub(crate) misuse: &'r Misuse,
}

/// What one field of a pass gives its code access to.
pub(crate) struct Reachable {
    /// What the field holds.
    pub declared: View,
    /// Where the plan has put that.
    pub resource: Id<Resource>,
    /// The slot of its view, if it is a target.
    pub view: Option<usize>,
}

/// The first undeclared resource that a pass asked for, and what it was given instead.
#[derive(Default)]
pub(crate) struct Misuse {
    pub error: std::cell::OnceCell<Error>,
    stand_ins: std::cell::OnceCell<(wgpu::Texture, wgpu::TextureView, wgpu::Buffer)>,
}

impl<'r> Resources<'r> {
    /// The device that the renderer runs on.
    pub fn device(&self) -> &'r wgpu::Device {
        self.device
    }

    /// The view of a target in one of the pass's fields. Of depth and stencil, a `#[read]` sees depth.
    pub fn view(&self, target: Target) -> &'r wgpu::TextureView {
        let wanted = self.recording.view(target.0);
        let mut slots = self.declared.iter().filter(|field| Some(field.declared) == wanted);
        let view = slots.find_map(|field| self.bound.view(field.view?));
        view.unwrap_or_else(|| &self.undeclared(target.0).1)
    }

    /// The whole texture behind a target in one of the pass's fields. Only the declared part holds
    /// what the graph says it does.
    pub fn texture(&self, target: Target) -> &'r wgpu::Texture {
        match self.object(target.0) {
            Some(Object::Texture(texture)) => texture,
            _ => &self.undeclared(target.0).0,
        }
    }

    /// A buffer in one of the pass's fields.
    pub fn buffer(&self, buffer: Buffer) -> &'r wgpu::Buffer {
        match self.object(buffer.0) {
            Some(Object::Buffer(buffer)) => buffer,
            _ => &self.undeclared(buffer.0).2,
        }
    }

    /// A bind group that is made once and kept for as long as it is asked for.
    pub fn bind_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        entries: &[wgpu::BindGroupEntry<'_>],
    ) -> wgpu::BindGroup {
        self.groups.borrow_mut().get(self.device, &self.pass.ty.decl.name, layout, entries)
    }

    fn object(&self, handle: Handle) -> Option<&'r Object> {
        let wanted = self.recording.view(handle)?.resource;
        let field = self.declared.iter().find(|field| field.declared.resource == wanted)?;
        self.bound.objects[field.resource].as_ref()
    }

    fn undeclared(&self, handle: Handle) -> &'r (wgpu::Texture, wgpu::TextureView, wgpu::Buffer) {
        let resource = self
            .recording
            .view(handle)
            .map(|view| &self.recording.key.frame.resources[view.resource]);
        self.misuse.error.get_or_init(|| {
            let which = resource.map_or("a handle from another frame".to_owned(), |r| format!("the resource from {}", r.site));
            Error::in_pass(self.pass, format!("it uses {which}, which it does not declare; hold exactly that in a field marked `#[read]` or `#[write]`"))
        });
        self.misuse
            .stand_ins
            .get_or_init(|| crate::gpu::stand_ins(self.device, self.recording, handle))
    }
}

impl<'r> DrawPass<'r> {
    /// The views, buffers and bind groups that the pass can use.
    pub fn resources(&self) -> Resources<'r> {
        self.resources
    }

    /// Short for [`Resources::view`].
    pub fn view(&self, target: Target) -> &'r wgpu::TextureView {
        self.resources.view(target)
    }

    /// Short for [`Resources::buffer`].
    pub fn buffer(&self, buffer: Buffer) -> &'r wgpu::Buffer {
        self.resources.buffer(buffer)
    }

    /// Short for [`Resources::bind_group`].
    pub fn bind_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        entries: &[wgpu::BindGroupEntry<'_>],
    ) -> wgpu::BindGroup {
        self.resources.bind_group(layout, entries)
    }

    /// As [`wgpu::RenderPass::set_pipeline`]. A mesh pass that is fused must keep the graph's
    /// pipeline, which holds the passes after it, so there this makes `render` fail.
    pub fn set_pipeline(&mut self, pipeline: &wgpu::RenderPipeline) {
        if !self.is_fused {
            return self.pass.set_pipeline(pipeline);
        }
        let cause = "it sets a pipeline of its own, and so cannot be fused; add it above the `g.uber` block";
        self.resources.misuse.error.get_or_init(|| Error::in_pass(self.resources.pass, cause));
    }

    /// The width and height of the attachments, or of the rectangle that is drawn to.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The format at each colour location, for building a pipeline that fits.
    pub fn color_formats(&self) -> &'r [Option<Format>] {
        &self.formats.colors
    }

    /// The format of the depth and stencil attachment.
    pub fn depth_format(&self) -> Option<Format> {
        self.formats.depth_stencil
    }

    /// The attachments' samples per pixel.
    pub fn samples(&self) -> u32 {
        self.formats.samples
    }
}

impl<'r> RawPass<'r> {
    /// The textures, views, buffers and bind groups that the pass can use.
    pub fn resources(&self) -> Resources<'r> {
        self.resources
    }

    /// Short for [`Resources::view`].
    pub fn view(&self, target: Target) -> &'r wgpu::TextureView {
        self.resources.view(target)
    }

    /// Short for [`Resources::texture`].
    pub fn texture(&self, target: Target) -> &'r wgpu::Texture {
        self.resources.texture(target)
    }

    /// Short for [`Resources::buffer`].
    pub fn buffer(&self, buffer: Buffer) -> &'r wgpu::Buffer {
        self.resources.buffer(buffer)
    }
}

impl Deref for DrawPass<'_> {
    type Target = wgpu::RenderPass<'static>;

    fn deref(&self) -> &Self::Target {
        self.pass
    }
}

impl DerefMut for DrawPass<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.pass
    }
}

impl Deref for RawPass<'_> {
    type Target = wgpu::CommandEncoder;

    fn deref(&self) -> &Self::Target {
        self.encoder
    }
}

impl DerefMut for RawPass<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.encoder
    }
}
