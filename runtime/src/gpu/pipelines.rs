//! Pipelines, cached by all that they depend on. No size is among that.

use tilewise_lint::frame::state::ColorState;
use tilewise_lint::frame::{PassKind, PassType, Role};
use tilewise_lint::shader::FULLSCREEN_WGSL;

use super::code::{Code, CodeKey};
use super::{Aging, Gpu, checked};
use crate::Format;
use crate::recording::VertexBuffers;

/// What is slow to make.
#[derive(Default)]
pub(super) struct Compiled {
    pub code: Aging<CodeKey, std::sync::Arc<Code>>,
    pub pipelines: Aging<PipelineKey, Pipeline>,
}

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
    /// It draws only where depth is still its own.
    pub is_behind: bool,
    pub groups: Vec<Option<GroupLayout>>,
    /// How the draw reaches each colour attachment. It leaves those of its neighbours alone.
    pub colors: Vec<ColorState>,
    /// For the vertex and the main entry, the keys of overrides and the bits of their values.
    pub constants: [Vec<(String, u64)>; 2],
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
    /// The pipeline for `code`, with the state of the pass `drawn`.
    pub(super) fn pipeline(
        &mut self,
        code: &Code,
        drawn: &PassType,
        key: PipelineKey,
    ) -> Result<Pipeline, String> {
        let device = &self.device;
        let fullscreen = self.fullscreen.get_or_insert_with(|| {
            let source = wgpu::ShaderSource::Wgsl(FULLSCREEN_WGSL.into());
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("fullscreen"),
                source,
            })
        });
        self.compiled
            .pipelines
            .get(key, self.now, |key| {
                checked(device, || create(device, fullscreen, code, drawn, key))
            })
            .cloned()
    }
}

fn create(
    device: &wgpu::Device,
    fullscreen: &wgpu::ShaderModule,
    code: &Code,
    drawn: &PassType,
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
    let constants = key.constants.each_ref().map(|constants| {
        Vec::from_iter(constants.iter().map(|(name, bits)| (name.as_str(), f64::from_bits(*bits))))
    });
    let [vertex_options, options] = constants
        .each_ref()
        .map(|constants| wgpu::PipelineCompilationOptions { constants, ..Default::default() });
    if let (PassKind::Compute, Some(entry)) = (drawn.decl.kind, &code.main) {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&layout),
            module: &entry.module,
            entry_point: Some(&entry.name),
            compilation_options: options,
            cache: None,
        });
        return Pipeline { handle: PipelineHandle::Compute(pipeline), layouts };
    }

    let state = &drawn.decl.state;
    let target = |(format, color): (&Option<Format>, &ColorState)| {
        format.map(|format| wgpu::ColorTargetState {
            format,
            blend: color.blends().then_some(color.blend),
            write_mask: color.write_mask,
        })
    };
    let targets: Vec<_> = key.formats.colors.iter().zip(&key.colors).map(target).collect();
    let depth_stencil = key.formats.depth_stencil.map(|format| {
        let writes = key.has_depth && drawn.has(|role| *role == Role::Depth { read_only: false });
        wgpu::DepthStencilState {
            format,
            depth_write_enabled: format.has_depth_aspect().then_some(writes && state.depth_write),
            depth_compare: format.has_depth_aspect().then_some(if key.has_depth {
                state.depth_compare
            } else if key.is_behind {
                wgpu::CompareFunction::Equal
            } else {
                wgpu::CompareFunction::Always
            }),
            stencil: if key.has_stencil { state.stencil.clone() } else { Default::default() },
            bias: if key.is_behind { Default::default() } else { state.depth_bias },
        }
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: code.vertex.as_ref().map_or(fullscreen, |entry| &entry.module),
            entry_point: code.vertex.as_ref().map(|entry| entry.name.as_str()),
            compilation_options: vertex_options,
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
        fragment: code.main.as_ref().map(|entry| wgpu::FragmentState {
            module: &entry.module,
            entry_point: Some(&entry.name),
            compilation_options: options,
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    });
    Pipeline { handle: PipelineHandle::Render(pipeline), layouts }
}
