//! A pipeline with its bind group.

use tilewise_examples::{Gpu, Layer, Scene};
use wgpu::util::DeviceExt;

use super::{COLOR, Target};

/// On the far plane, so that a depth test keeps it behind the scene.
const TRIANGLE: &str = "
    struct FarCorner { @builtin(position) position: vec4f, @location(0) uv: vec2f }
    @vertex fn triangle(@builtin(vertex_index) index: u32) -> FarCorner {
        let uv = vec2f(f32((index << 1u) & 2u), f32(index & 2u));
        return FarCorner(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 1.0, 1.0), uv);
    }";

/// What a binding holds.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Drawn(&'a Target),
    Table(&'a wgpu::TextureView),
    Linear,
    Uniform(&'a [f32]),
}

#[derive(Clone, Default)]
pub struct Pipeline<'a> {
    pub wgsl: &'a str,
    pub entry: &'a str,
    /// The meshes that it draws, or none for a fullscreen triangle.
    pub layers: &'static [Layer],
    pub swell: Option<f64>,
    /// One opaque target, if there is none.
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub has_samples: bool,
}

#[derive(Clone)]
pub struct Draw {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    layers: &'static [Layer],
    has_stencil: bool,
    /// How many targets it samples.
    pub reads: u32,
}

impl Pipeline<'_> {
    /// Builds it, and binds each of `sources` at its number in group 0.
    pub fn build(self, gpu: &Gpu, sources: &[(u32, Source<'_>)]) -> Draw {
        let is_mesh = !self.layers.is_empty();
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(self.entry),
            source: wgpu::ShaderSource::Wgsl([self.wgsl, TRIANGLE].concat().into()),
        });
        let buffers = Scene::VERTEX_BUFFERS.iter().filter(|_| is_mesh).cloned().map(Some);
        let constants = &Vec::from_iter(self.swell.map(|swell| ("swell", swell)));
        let has_stencil = self.depth.as_ref().is_some_and(|depth| depth.stencil.is_enabled());
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.entry),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(if is_mesh { "place" } else { "triangle" }),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    ..Default::default()
                },
                buffers: &Vec::from_iter(buffers),
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: is_mesh.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: self.depth,
            multisample: wgpu::MultisampleState {
                count: if self.has_samples { 4 } else { 1 },
                ..Default::default()
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(self.entry),
                compilation_options: Default::default(),
                targets: &if self.targets.is_empty() {
                    vec![Some(COLOR.into())]
                } else {
                    self.targets
                },
            }),
            multiview_mask: None,
            cache: None,
        });
        let reads = sources.iter().filter(|(_, source)| matches!(source, Source::Drawn(_))).count();
        Draw {
            group: bind(gpu, &pipeline, sources),
            pipeline,
            layers: self.layers,
            has_stencil,
            reads: reads as u32,
        }
    }
}

fn bind(
    gpu: &Gpu,
    pipeline: &wgpu::RenderPipeline,
    sources: &[(u32, Source<'_>)],
) -> wgpu::BindGroup {
    let linear = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    });
    let buffers = Vec::from_iter(sources.iter().map(|(_, source)| {
        let values = if let Source::Uniform(values) = source { *values } else { &[] };
        gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &Vec::from_iter(values.iter().flat_map(|value| value.to_ne_bytes())),
            usage: wgpu::BufferUsages::UNIFORM,
        })
    }));
    let entries = sources.iter().zip(&buffers).map(|(&(binding, source), buffer)| {
        let resource = match source {
            Source::Drawn(Target(view)) | Source::Table(view) => {
                wgpu::BindingResource::TextureView(view)
            }
            Source::Linear => wgpu::BindingResource::Sampler(&linear),
            Source::Uniform(_) => buffer.as_entire_binding(),
        };
        wgpu::BindGroupEntry { binding, resource }
    });
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &Vec::from_iter(entries),
    })
}

impl Draw {
    /// The same pipeline, with other bindings.
    pub fn rebound(&self, gpu: &Gpu, sources: &[(u32, Source<'_>)]) -> Self {
        Self { group: bind(gpu, &self.pipeline, sources), ..self.clone() }
    }

    pub(super) fn record(&self, pass: &mut wgpu::RenderPass<'_>, scene: &Scene) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        if self.has_stencil {
            pass.set_stencil_reference(1);
        }
        match self.layers {
            [] => pass.draw(0..3, 0..1),
            layers => scene.draw(pass, layers),
        }
    }
}
