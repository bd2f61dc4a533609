//! The shader module of one pass, or of several that are fused.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use tilewise_lint::frame::PassType;
use tilewise_lint::plan::{Group, Work};
use tilewise_lint::shader::analysis::Draw;
use tilewise_lint::shader::fuse::{self, Input, Origin, Output};
use tilewise_lint::shader::{Override, Shader, Variable};

use super::{Gpu, checked};

/// A pass type, by identity.
#[derive(Clone)]
pub(crate) struct TypeKey(pub Arc<PassType>);

impl PartialEq for TypeKey {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for TypeKey {}

impl Hash for TypeKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// Each stage's type and, where they are fused, its wiring.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct CodeKey(pub Vec<(TypeKey, Vec<Input>, Vec<Output>)>);

pub(super) struct Code {
    pub key: CodeKey,
    pub label: String,
    pub module: wgpu::ShaderModule,
    pub shader: Arc<Shader>,
    pub vertex: Option<usize>,
    pub fragment: Option<usize>,
    pub compute: Option<usize>,
    /// The draw that covers the target.
    pub draw: Option<Draw>,
    /// Each bound variable, what it stands for, and the stages that use it.
    pub variables: Vec<(Variable, Origin, wgpu::ShaderStages)>,
    /// Each stage's overrides, with their keys in this module.
    pub overrides: Vec<(usize, Override, String)>,
}

impl Code {
    pub fn entry_name(&self, entry: Option<usize>) -> Option<&str> {
        entry.map(|entry| self.shader.module.entry_points[entry].name.as_str())
    }
}

impl Gpu {
    pub(super) fn code(&mut self, work: &Work, group: &Group) -> Result<Arc<Code>, String> {
        let stages = group.stages(work).filter(|_| group.is_fused());
        let stage_key = |(index, &node): (usize, _)| {
            let (inputs, outputs) = stages
                .as_ref()
                .map(|stages| (stages[index].inputs.clone(), stages[index].outputs.clone()))
                .unwrap_or_default();
            (TypeKey(work.nodes[node].ty.clone()), inputs, outputs)
        };
        let key = CodeKey(group.nodes.iter().enumerate().map(stage_key).collect());
        let device = &self.device;
        let make = |key: &CodeKey| {
            let label =
                Vec::from_iter(group.nodes.iter().map(|&node| work.nodes[node].name())).join(" + ");
            let compile = |shader: &Shader| {
                let source = wgpu::ShaderSource::Wgsl((*shader.source.text).into());
                checked(device, || {
                    device.create_shader_module(wgpu::ShaderModuleDescriptor {
                        label: Some(&label),
                        source,
                    })
                })
            };
            let ty = &work.nodes[group.last()].ty;
            let code = if let Some(stages) = &stages {
                let fused = fuse::fuse(stages).map_err(|error| error.to_string())?;
                let entry = |stage| {
                    fused.shader.module.entry_points.iter().position(|entry| entry.stage == stage)
                };
                Code {
                    key: key.clone(),
                    module: compile(&fused.shader)?,
                    vertex: entry(tilewise_lint::shader::ShaderStage::Vertex),
                    fragment: entry(tilewise_lint::shader::ShaderStage::Fragment),
                    compute: None,
                    draw: Some(fused.draw),
                    variables: fused
                        .bindings
                        .iter()
                        .map(|&(variable, origin)| (variable, origin, wgpu::ShaderStages::FRAGMENT))
                        .collect(),
                    overrides: fused.overrides,
                    shader: Arc::new(fused.shader),
                    label,
                }
            } else {
                let program = ty.program.as_ref().ok_or("it has no shader")?;
                let variables = ty.interface.bindings.iter().map(|binding| binding.variable);
                Code {
                    key: key.clone(),
                    module: compile(&program.shader)?,
                    vertex: program.vertex,
                    fragment: program.fragment,
                    compute: program.compute,
                    draw: ty.draw(),
                    variables: variables
                        .map(|variable| {
                            (variable, Origin::Stage(0, variable), program.stages_using(variable))
                        })
                        .collect(),
                    overrides: ty
                        .interface
                        .constants
                        .iter()
                        .map(|&(_, handle)| (0, handle, program.shader.override_key(handle)))
                        .collect(),
                    shader: program.shader.clone(),
                    label,
                }
            };
            Ok(Arc::new(code))
        };
        self.code.get(key, self.now, make).cloned()
    }
}
