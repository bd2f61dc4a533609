//! The shader module of one pass, or of several that are fused.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use tilewise_lint::Id;
use tilewise_lint::frame::{Binding, PassType};
use tilewise_lint::plan::{Group, Node, Work};
use tilewise_lint::shader::analysis::Draw;
use tilewise_lint::shader::fuse::{self, Fused, Input, Origin, Output, Pixels};
use tilewise_lint::shader::{Override, Shader, ShaderStage, Variable};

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

/// All that a shader module depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct CodeKey {
    /// Each stage's type and, where they are fused, its wiring.
    stages: Vec<(TypeKey, Vec<Input>, Vec<Output>)>,
    /// The index of the stage whose vertices are drawn.
    screen: Option<usize>,
    pixels: Pixels,
}

impl CodeKey {
    pub fn new(work: &Work, group: &Group, pixels: Pixels) -> Self {
        let mut wiring =
            group.is_fused().then(|| group.stages(work)).flatten().into_iter().flatten();
        let stage = |&node: &Id<Node>| {
            let (inputs, outputs) =
                wiring.next().map(|s| (s.inputs, s.outputs)).unwrap_or_default();
            (TypeKey(work.nodes[node].ty.clone()), inputs, outputs)
        };
        let screen = group.screen(work);
        let screen = group.nodes.iter().position(|&node| node == screen);
        Self { stages: group.nodes.iter().map(stage).collect(), screen, pixels }
    }
}

pub(super) struct Code {
    pub key: CodeKey,
    pub label: String,
    /// The text, if it was generated.
    pub fused: Option<Arc<str>>,
    /// `None` for the built-in triangle, and in a compute pass.
    pub vertex: Option<Entry>,
    /// The fragment or compute entry.
    pub main: Option<Entry>,
    /// The draw that covers the target.
    pub draw: Option<Draw>,
    pub variables: Vec<Bindable>,
}

pub(super) struct Entry {
    pub module: wgpu::ShaderModule,
    pub name: String,
    /// Each stage's overrides, with their keys in the module.
    pub overrides: Vec<(usize, Override, String)>,
}

/// A variable that the graph binds.
pub(super) struct Bindable {
    pub group: u32,
    pub binding: u32,
    pub origin: Origin,
    pub ty: Option<wgpu::BindingType>,
    pub size: u32,
    pub visibility: wgpu::ShaderStages,
}

impl Bindable {
    fn new(
        shader: &Shader,
        variable: Variable,
        origin: Origin,
        visibility: wgpu::ShaderStages,
    ) -> Option<Self> {
        let at = shader.module.global_variables[variable].binding?;
        let (ty, size) = (shader.binding_type(variable), shader.size_of(variable));
        Some(Self { group: at.group, binding: at.binding, origin, ty, size, visibility })
    }
}

impl Gpu {
    pub(super) fn code(
        &mut self,
        work: &Work,
        group: &Group,
        pixels: Pixels,
    ) -> Result<Arc<Code>, String> {
        let device = &self.device;
        let make = |key: &CodeKey| {
            let label =
                Vec::from_iter(group.nodes.iter().map(|&node| work.nodes[node].name())).join(" + ");
            let mut code = Code {
                key: key.clone(),
                label,
                fused: None,
                vertex: None,
                main: None,
                draw: None,
                variables: Vec::new(),
            };
            let keeps_mesh = group.mesh(work).is_some() && pixels == Pixels::Drawn;
            if keeps_mesh || !group.is_fused() {
                code.use_own(device, &work.nodes[group.first()].ty)?;
            }
            if group.is_fused() {
                let stages = group.stages(work).ok_or("it has no shader")?;
                code.use_fused(
                    device,
                    fuse::fuse(&stages, pixels).map_err(|error| error.to_string())?,
                )?;
            }
            Ok(Arc::new(code))
        };
        self.compiled.code.get(CodeKey::new(work, group, pixels), self.now, make).cloned()
    }
}

impl Code {
    /// Takes the entries and the variables of a pass's own shader.
    fn use_own(&mut self, device: &wgpu::Device, ty: &PassType) -> Result<(), String> {
        let program = ty.program.as_ref().ok_or("it has no shader")?;
        let shader = &program.shader;
        let constants = ty.interface.constants.iter();
        let overrides: Vec<_> =
            constants.map(|&(_, handle)| (0, handle, shader.override_key(handle))).collect();
        let entry = self.compile(device, shader, &overrides)?;
        self.vertex = program.vertex.map(&entry);
        self.main = program.fragment.or(program.compute).map(&entry);
        self.draw = ty.draw();
        self.variables.extend(ty.interface.bindings.iter().filter_map(
            |&Binding { variable, .. }| {
                Bindable::new(
                    shader,
                    variable,
                    Origin::Stage(0, variable),
                    program.stages_using(variable),
                )
            },
        ));
        Ok(())
    }

    /// Takes those of a fused shader. A mesh keeps its vertex entry and its variables.
    fn use_fused(&mut self, device: &wgpu::Device, fused: Fused) -> Result<(), String> {
        let Fused { shader, draw, bindings, overrides, .. } = &fused;
        let entry = self.compile(device, shader, overrides)?;
        let of_stage =
            |stage| shader.module.entry_points.iter().position(|entry| entry.stage == stage);
        self.vertex = of_stage(ShaderStage::Vertex).map(&entry).or(self.vertex.take());
        self.main = of_stage(ShaderStage::Fragment).map(&entry);
        (self.draw, self.fused) = (*draw, Some(shader.source.text.clone()));
        let added = bindings
            .iter()
            .filter(|(_, origin)| draw.is_some() || !matches!(origin, Origin::Stage(0, _)));
        self.variables.extend(added.filter_map(|&(variable, origin)| {
            Bindable::new(shader, variable, origin, wgpu::ShaderStages::FRAGMENT)
        }));
        Ok(())
    }

    /// Compiles `shader`, and returns a way to get its entry at an index.
    fn compile<'s>(
        &self,
        device: &wgpu::Device,
        shader: &'s Shader,
        overrides: &'s [(usize, Override, String)],
    ) -> Result<impl Fn(usize) -> Entry + use<'s>, String> {
        let source = wgpu::ShaderSource::Wgsl((*shader.source.text).into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(&self.label), source };
        let module = checked(device, || device.create_shader_module(descriptor))?;
        Ok(move |index: usize| Entry {
            module: module.clone(),
            name: shader.module.entry_points[index].name.clone(),
            overrides: overrides.to_vec(),
        })
    }
}
