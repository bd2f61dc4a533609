//! Pipelines, cached by all that they depend on. No size is among that.

use tilewise_lint::frame::Role;
use tilewise_lint::shader::FULLSCREEN_WGSL;

use super::code::{Code, CodeKey};
use super::{Gpu, checked};
use crate::Format;
use crate::recording::VertexBuffers;

/// What a render pass's attachments ask of a pipeline.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Formats {
    pub colors: Vec<Option<Format>>,
    pub depth_stencil: Option<Format>,
    pub samples: u32,
}

/// One `@group` of a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum GroupLayout {
    Graphs(Vec<wgpu::BindGroupLayoutEntry>),
    Users(wgpu::BindGroupLayout),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub code: CodeKey,
    pub formats: Formats,
    /// Whether the pass's own fields attach depth and stencil. It leaves the other aspect alone.
    pub has_depth: bool,
    pub has_stencil: bool,
    pub groups: Vec<Option<GroupLayout>>,
    /// The keys of overrides, and the bits of their values.
    pub constants: Vec<(String, u64)>,
    pub vertex_buffers: VertexBuffers,
}

#[derive(Clone)]
pub(super) struct Pipeline {
    pub handle: PipelineHandle,
    pub layouts: Vec<Option<wgpu::BindGroupLayout>>,
}

#[derive(Clone)]
pub(super) enum PipelineHandle {
    Render(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

impl Gpu {
    pub(super) fn pipeline(&mut self, code: &Code, key: PipelineKey) -> Result<Pipeline, String> {
        let device = &self.device;
        let fullscreen = self.fullscreen.get_or_insert_with(|| {
            let source = wgpu::ShaderSource::Wgsl(FULLSCREEN_WGSL.into());
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("fullscreen"),
                source,
            })
        });
        self.pipelines
            .get(key, self.now, |key| checked(device, || create(device, fullscreen, code, key)))
            .cloned()
    }
}

fn create(
    device: &wgpu::Device,
    fullscreen: &wgpu::ShaderModule,
    code: &Code,
    key: &PipelineKey,
) -> Pipeline {
    let label = Some(code.label.as_str());
    let group_layout = |group: &GroupLayout| match group {
        GroupLayout::Graphs(entries) => {
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries })
        }
        GroupLayout::Users(layout) => layout.clone(),
    };
    let layouts: Vec<_> = key.groups.iter().map(|group| group.as_ref().map(group_layout)).collect();
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &Vec::from_iter(layouts.iter().map(Option::as_ref)),
        immediate_size: 0,
    });
    let constants: Vec<_> =
        key.constants.iter().map(|(name, bits)| (name.as_str(), f64::from_bits(*bits))).collect();
    let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
    if code.compute.is_some() {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&layout),
            module: &code.module,
            entry_point: code.entry_name(code.compute),
            compilation_options: options,
            cache: None,
        });
        return Pipeline { handle: PipelineHandle::Compute(pipeline), layouts };
    }

    // A fused draw has the state of its last pass. The outputs that it keeps for earlier ones follow that pass's own.
    let (last, ..) = &key.code.0[key.code.0.len() - 1];
    let (decl, state) = (&last.0.decl, &last.0.decl.state);
    let mut colors = decl.fields.iter().filter_map(|field| match field.role {
        Role::Color(color) => Some(color),
        _ => None,
    });
    let target = |format: &Option<Format>| {
        let color = colors.next().unwrap_or_default();
        format.map(|format| wgpu::ColorTargetState {
            format,
            blend: color.blends().then_some(color.blend),
            write_mask: color.write_mask,
        })
    };
    let targets: Vec<_> = key.formats.colors.iter().map(target).collect();
    let depth_stencil = key.formats.depth_stencil.map(|format| {
        let writes = key.has_depth && last.0.has(|role| *role == Role::Depth { read_only: false });
        wgpu::DepthStencilState {
            format,
            depth_write_enabled: format.has_depth_aspect().then_some(writes && state.depth_write),
            depth_compare: format.has_depth_aspect().then_some(if key.has_depth {
                state.depth_compare
            } else {
                wgpu::CompareFunction::Always
            }),
            stencil: if key.has_stencil { state.stencil.clone() } else { Default::default() },
            bias: state.depth_bias,
        }
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: if code.vertex.is_some() { &code.module } else { fullscreen },
            entry_point: code.entry_name(code.vertex),
            compilation_options: if code.vertex.is_some() {
                options.clone()
            } else {
                Default::default()
            },
            buffers: &Vec::from_iter(key.vertex_buffers.iter().cloned().map(Some)),
        },
        primitive: wgpu::PrimitiveState {
            topology: code.draw.map_or(state.topology, |draw| draw.topology),
            strip_index_format: state.strip_index_format,
            front_face: state.front_face,
            cull_mode: state.cull,
            unclipped_depth: state.unclipped_depth,
            polygon_mode: state.polygon_mode,
            conservative: state.conservative,
        },
        depth_stencil,
        multisample: wgpu::MultisampleState {
            count: key.formats.samples,
            mask: !0,
            alpha_to_coverage_enabled: state.alpha_to_coverage,
        },
        fragment: code.entry_name(code.fragment).map(|entry| wgpu::FragmentState {
            module: &code.module,
            entry_point: Some(entry),
            compilation_options: options,
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    });
    Pipeline { handle: PipelineHandle::Render(pipeline), layouts }
}
