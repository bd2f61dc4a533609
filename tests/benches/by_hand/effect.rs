//! A fullscreen render pass.

use tilewise_examples::Gpu;

use super::{COLOR, begin, bind};

const TRIANGLE: &str = "
    struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }
    @vertex fn triangle(@builtin(vertex_index) index: u32) -> Corner {
        let uv = vec2f(f32((index << 1u) & 2u), f32(index & 2u));
        return Corner(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
    }";

pub struct Effect {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    dst: wgpu::TextureView,
}

impl Effect {
    pub fn new(
        gpu: &Gpu,
        (wgsl, entry): (&str, &str),
        resources: &[wgpu::BindingResource<'_>],
        dst: &wgpu::TextureView,
    ) -> Self {
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(entry),
            source: wgpu::ShaderSource::Wgsl([wgsl, TRIANGLE].concat().into()),
        });
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &[Some(COLOR.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        Self { group: bind(gpu, &pipeline, resources), pipeline, dst: dst.clone() }
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, load: wgpu::LoadOp<wgpu::Color>) {
        let mut pass = begin(encoder, &self.dst, load, None);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
    }
}
