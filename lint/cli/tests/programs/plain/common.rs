//! What the cases share. They are read and never compiled, so descriptors are cut short.

pub use wgpu::{CommandEncoder as Encoder, LoadOp::*, StoreOp, TextureView as View, *};

pub fn target(device: &Device, format: TextureFormat, sample_count: u32) -> TextureView {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    device.create_texture(&TextureDescriptor { format, sample_count, usage }).create_view(&Default::default())
}

pub fn depth(device: &Device) -> TextureView {
    target(device, TextureFormat::Depth32Float, 1)
}

pub fn depth_pass(encoder: &mut Encoder, view: &View, load: LoadOp<f32>, store: StoreOp) {
    let depth_ops = Some(Operations { load, store });
    let depth_stencil_attachment = Some(RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
    encoder.begin_render_pass(&RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
}

pub fn color_pass<'e>(encoder: &'e mut Encoder, view: &View, resolve_target: Option<&View>, load: LoadOp<Color>, store: StoreOp) -> RenderPass<'e> {
    let color_attachments = &[Some(RenderPassColorAttachment { view, resolve_target, ops: Operations { load, store } })];
    encoder.begin_render_pass(&RenderPassDescriptor { color_attachments, ..Default::default() })
}

pub fn bind(device: &Device, view: &View) -> BindGroup {
    let entries = &[BindGroupEntry { binding: 0, resource: BindingResource::TextureView(view) }];
    device.create_bind_group(&BindGroupDescriptor { entries })
}
