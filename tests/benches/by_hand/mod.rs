//! Frames in plain wgpu, for tilewise's to be measured against.

mod effect;
mod opaque;
mod post_chain;

pub use post_chain::{PostChain, Style};

use tilewise_examples::Gpu;
use wgpu::{LoadOp, StoreOp, TextureFormat, TextureUsages};

const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;

fn target(gpu: &Gpu, format: TextureFormat, size: [u32; 2]) -> wgpu::TextureView {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    gpu.texture(format, size, usage).create_view(&Default::default())
}

fn uniform(gpu: &Gpu, values: &[f32]) -> wgpu::Buffer {
    use wgpu::util::DeviceExt;
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: &Vec::from_iter(values.iter().flat_map(|value| value.to_ne_bytes())),
        usage: wgpu::BufferUsages::UNIFORM,
    })
}

/// Binds `resources` in order, from binding 0 of group 0.
fn bind(
    gpu: &Gpu,
    pipeline: &wgpu::RenderPipeline,
    resources: &[wgpu::BindingResource<'_>],
) -> wgpu::BindGroup {
    let entries = (0..).zip(resources.iter().cloned());
    let entries = entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &Vec::from_iter(entries),
    })
}

fn begin<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: LoadOp<wgpu::Color>,
    depth: Option<wgpu::RenderPassDepthStencilAttachment<'_>>,
) -> wgpu::RenderPass<'e> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store: StoreOp::Store },
        })],
        depth_stencil_attachment: depth,
        ..Default::default()
    })
}
