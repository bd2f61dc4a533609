//! The render pass that draws the examples' scene.

use tilewise_examples::{Camera, Gpu, Layer, SKY, Scene};
use wgpu::{LoadOp, StoreOp, TextureFormat};

use super::{COLOR, begin, bind, target, uniform};

const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Opaque {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    depth: wgpu::TextureView,
    pub color: wgpu::TextureView,
}

impl Opaque {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let source = wgpu::include_wgsl!("../../../examples/src/scene.wgsl");
        let module = &gpu.device.create_shader_module(source);
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("scene"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("place"),
                compilation_options: Default::default(),
                buffers: &Vec::from_iter(Scene::VERTEX_BUFFERS.iter().cloned().map(Some)),
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("lit"),
                compilation_options: Default::default(),
                targets: &[Some(COLOR.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let Camera { view_projection, eye } = Camera::main(size);
        let camera = [&view_projection.to_cols_array()[..], &eye.extend(0.0).to_array()].concat();
        Self {
            group: bind(gpu, &pipeline, &[uniform(gpu, &camera).as_entire_binding()]),
            pipeline,
            depth: target(gpu, DEPTH, size),
            color: target(gpu, COLOR, size),
        }
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, scene: &Scene, depth: StoreOp) {
        let [r, g, b, a] = SKY.map(f64::from);
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: &self.depth,
            depth_ops: Some(wgpu::Operations { load: LoadOp::Clear(1.0), store: depth }),
            stencil_ops: None,
        };
        let sky = LoadOp::Clear(wgpu::Color { r, g, b, a });
        let mut pass = begin(encoder, &self.color, sky, Some(depth));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        scene.draw(&mut pass, &[Layer::World, Layer::Hero]);
    }
}
