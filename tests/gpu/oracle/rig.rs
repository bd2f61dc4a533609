//! Runs one case with plain wgpu, so that nothing but the analysis is under test.

use tilewise_examples::Gpu;
use tilewise_lint::shader::analysis::Draw;
use tilewise_lint::shader::{FULLSCREEN_WGSL, Form, Program};
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, BufferUsages, ShaderStages, TextureUsages};

use super::case::Case;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A mesh's vertices: triangles of no special shape, partly off the target.
pub const MESH: [[f32; 2]; 6] =
    [[-1.3, -0.9], [0.83, -1.1], [-0.71, 0.77], [0.9, -0.62], [-0.4, 1.2], [1.7, 0.93]];

/// A texture's bytes: level 0, then level 1 if there is one.
pub type Texels = Vec<u8>;

/// What stays the same between the pictures that are compared.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub size: [u32; 2],
    pub input_size: [u32; 2],
    pub levels: u32,
    pub filter: wgpu::FilterMode,
    /// The uniforms hold what would leave a coordinate in place.
    pub is_tame: bool,
}

impl Setting {
    /// The length of an input's [`Texels`].
    pub fn bytes(&self) -> usize {
        let area =
            |level: u32| self.input_size.map(|side| (side >> level).max(1)).iter().product::<u32>();
        4 * (0..self.levels).map(area).sum::<u32>() as usize
    }

    fn uniforms(&self) -> Vec<u8> {
        let [width, height] = self.size.map(|side| side as f32);
        let (floats, count) = match self.is_tame {
            true => ([width, height, width, height, 0.0, 1.0], 0_i32),
            false => ([width, height, width + 5.0, height * 0.5, 0.6, 0.8], 5),
        };
        let integers = [count, self.levels as i32 - 1].map(i32::to_le_bytes);
        [floats.map(f32::to_le_bytes).as_flattened(), integers.as_flattened()].concat()
    }
}

enum Pipeline {
    Render(wgpu::RenderPipeline, u32),
    Compute(wgpu::ComputePipeline, [u32; 2]),
}

pub struct Rig<'a> {
    gpu: &'a Gpu,
    layout: wgpu::BindGroupLayout,
    pipeline: Pipeline,
}

fn bind_group_layout(device: &wgpu::Device, is_compute: bool) -> wgpu::BindGroupLayout {
    let view_dimension = wgpu::TextureViewDimension::D2;
    let sample_type = wgpu::TextureSampleType::Float { filterable: true };
    let mut types =
        vec![BindingType::Texture { sample_type, view_dimension, multisampled: false }; 4];
    types.push(BindingType::Sampler(wgpu::SamplerBindingType::Filtering));
    let ty = wgpu::BufferBindingType::Uniform;
    types.push(BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None });
    let access = wgpu::StorageTextureAccess::WriteOnly;
    types.extend(is_compute.then_some(BindingType::StorageTexture {
        access,
        format: FORMAT,
        view_dimension,
    }));
    let visibility = if is_compute { ShaderStages::COMPUTE } else { ShaderStages::VERTEX_FRAGMENT };
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

impl<'a> Rig<'a> {
    pub fn new(gpu: &'a Gpu, case: &Case, program: &Program, draw: Draw) -> Self {
        let device = &gpu.device;
        let is_built_in = case.form == Form::Fullscreen && program.vertex.is_none();
        let text = case.text.clone() + if is_built_in { FULLSCREEN_WGSL } else { "" };
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = bind_group_layout(device, case.form == Form::Compute);
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let constants = &[("knob", case.knob)];
        let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        if case.form == Form::Compute {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&pipeline_layout),
                module,
                entry_point: None,
                compilation_options: options,
                cache: None,
            });
            return Self { gpu, layout, pipeline: Pipeline::Compute(pipeline, case.workgroup) };
        }
        let corners = [Some(wgpu::VertexBufferLayout {
            array_stride: 8,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2],
        })];
        // Adding makes the alpha channel count the writes.
        let add = wgpu::BlendComponent {
            dst_factor: wgpu::BlendFactor::One,
            ..wgpu::BlendComponent::REPLACE
        };
        let blend = Some(wgpu::BlendState { color: add, alpha: add });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&pipeline_layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: options.clone(),
                buffers: if case.form == Form::Mesh { &corners } else { &[] },
            },
            primitive: wgpu::PrimitiveState { topology: draw.topology, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: options,
                targets: &[Some(wgpu::ColorTargetState { blend, ..FORMAT.into() })],
            }),
            multiview_mask: None,
            cache: None,
        });
        Self { gpu, layout, pipeline: Pipeline::Render(pipeline, draw.vertices) }
    }

    /// One picture for each set of inputs.
    pub fn render(&self, setting: Setting, inputs: &[[Texels; 4]]) -> Vec<Vec<u8>> {
        let Gpu { device, queue } = self.gpu;
        let [width, height] = setting.size;
        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let uniforms = buffer(&setting.uniforms(), BufferUsages::UNIFORM);
        let corners: Vec<_> = MESH.as_flattened().iter().flat_map(|c| c.to_le_bytes()).collect();
        let corners = buffer(&corners, BufferUsages::VERTEX);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: setting.filter,
            min_filter: setting.filter,
            ..Default::default()
        });
        let usage = TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::STORAGE_BINDING
            | TextureUsages::COPY_SRC;
        let target = self.gpu.texture(FORMAT, setting.size, usage);
        let view = target.create_view(&Default::default());
        let row = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let stride = (row * height) as usize;
        let pictures = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (stride * inputs.len()) as u64,
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        for (index, textures) in inputs.iter().enumerate() {
            let views = textures.each_ref().map(|texels| self.upload(setting, texels));
            let mut resources = Vec::from(views.each_ref().map(BindingResource::TextureView));
            resources.extend([BindingResource::Sampler(&sampler), uniforms.as_entire_binding()]);
            if let Pipeline::Compute(..) = self.pipeline {
                resources.push(BindingResource::TextureView(&view));
            }
            let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.layout,
                entries: &Vec::from_iter((0..).zip(resources).map(entry)),
            });
            self.record(&mut encoder, &group, &corners, &view, setting.size);
            let offset = (index * stride) as u64;
            let layout = wgpu::TexelCopyBufferLayout {
                offset,
                bytes_per_row: Some(row),
                rows_per_image: None,
            };
            let to = wgpu::TexelCopyBufferInfo { buffer: &pictures, layout };
            encoder.copy_texture_to_buffer(target.as_image_copy(), to, target.size());
        }
        queue.submit([encoder.finish()]);
        pictures.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let unpad = |picture: &[u8]| {
            Vec::from_iter(picture.chunks(row as usize).map(|row| &row[..4 * width as usize]))
                .concat()
        };
        pictures.get_mapped_range(..).unwrap().chunks(stride).map(unpad).collect()
    }

    fn upload(&self, setting: Setting, texels: &[u8]) -> wgpu::TextureView {
        let [width, height] = setting.input_size;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: setting.levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let Gpu { device, queue } = self.gpu;
        let texture =
            device.create_texture_with_data(queue, &descriptor, Default::default(), texels);
        texture.create_view(&Default::default())
    }

    fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        group: &wgpu::BindGroup,
        corners: &wgpu::Buffer,
        view: &wgpu::TextureView,
        [width, height]: [u32; 2],
    ) {
        match &self.pipeline {
            Pipeline::Compute(pipeline, [x, y]) => {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                pass.dispatch_workgroups(width.div_ceil(*x), height.div_ceil(*y), 1);
            }
            Pipeline::Render(pipeline, vertices) => {
                let load = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                        view,
                        depth_slice: None,
                        resolve_target: None,
                        ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
                    })],
                    ..Default::default()
                });
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                pass.set_vertex_buffer(0, corners.slice(..));
                pass.draw(0..*vertices, 0..1);
            }
        }
    }
}
