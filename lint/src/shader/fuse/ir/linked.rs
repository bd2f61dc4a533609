//! The module that the stages are copied into, and what fusion itself declares there.

use naga::diagnostic_filter::DiagnosticFilter;
use naga::proc::NameKey;
use naga::{
    AddressSpace, Expression, Function, FunctionArgument, FunctionResult, GlobalVariable, Handle,
    MemoryDecorations, Module, Override, ResourceBinding, Scalar, Span, Statement, Type, TypeInner,
    VectorSize,
};
use rustc_hash::FxHashMap;
use wgpu_types::AddressMode;

use super::function::Builder;
use super::items::Importer;
use crate::shader::Variable;
use crate::shader::fuse::trim::Trimmed;
use crate::shader::fuse::{Obstacle, Origin, Produced, Stage};

/// The stages' functions in one module, which has no entry points.
#[derive(Default)]
pub struct Linked {
    /// The IR.
    pub module: Module,
    /// What each binding stands for.
    pub origins: FxHashMap<ResourceBinding, Origin>,
    /// A stage, one of its overrides, and the copy.
    pub overrides: Vec<(usize, Handle<Override>, Handle<Override>)>,
    /// Each private variable, after its stage.
    pub privates: Vec<(usize, Variable)>,
    /// The private variable that stands in for a removed texture.
    pub texels: FxHashMap<Produced, Variable>,
    /// The function that stands in for one that is tapped.
    pub taps: FxHashMap<Produced, Handle<Function>>,
    /// The functions that turn a sample's coordinate and offset into a pixel.
    pub addressings: Vec<(AddressMode, Handle<Function>)>,
    /// The uniform for each [`Origin::Clear`].
    pub clears: FxHashMap<Produced, Variable>,
    /// The uniform for [`Origin::TargetSize`], if it is needed.
    pub target_size: Option<Variable>,
    /// The `diagnostic` filters that were in force in each function.
    pub filters: Vec<(Handle<Function>, DiagnosticFilter)>,
    /// Overrides and variables whose initial value is computed from overrides. naga's writer panics
    /// on those, so each is left without, and has a function that only returns the value.
    pub computed: Vec<(NameKey, Handle<Function>)>,
    /// The group and the number of the next new binding.
    next_binding: (u32, u32),
}

impl Linked {
    /// An empty module, whose new bindings keep clear of those of `mesh`.
    pub fn beside(mesh: &Stage<'_>) -> Self {
        let variables = mesh.program.shader.module.global_variables.iter();
        let taken = variables.filter_map(|(_, variable)| variable.binding);
        let in_group = taken.filter(|at| at.group == mesh.free_group);
        let next = in_group.map(|at| at.binding.saturating_add(1)).max().unwrap_or(0);
        Self { next_binding: (mesh.free_group, next), ..Self::default() }
    }

    /// Copies a stage's entry point as a plain function, without the arguments that it does not need.
    pub fn add_stage(&mut self, stage: &Trimmed<'_>) -> Result<Handle<Function>, Obstacle> {
        let source = &stage.live.shader.module;
        // Built-in functions return these without naming them.
        for predeclared in source.special_types.predeclared_types.keys() {
            self.module.generate_predeclared_type(predeclared.clone());
        }
        if source.special_types.external_texture_params.is_some() {
            self.module.generate_external_texture_types();
        }
        let function = Importer::new(self, stage).function(&stage.live)?;
        self.module.functions[function].name = Some(stage.stage.name.to_owned());
        Ok(function)
    }

    /// Declares the variable that later stages read in place of a removed texture.
    pub fn add_texel(&mut self, produced: Produced, name: String, scalar: Scalar) {
        let ty = self.quad(scalar);
        let variable = self.add_variable(name, ty, None);
        self.texels.insert(produced, variable);
    }

    /// Declares the function that they call for a tap.
    pub fn add_tap(&mut self, produced: Produced, name: String, scalar: Scalar) {
        let (pixel, texel) = (self.pair(Scalar::I32), self.quad(scalar));
        let function = self.add_stub(name, &[pixel], texel);
        self.taps.insert(produced, function);
    }

    /// Declares the uniform that holds the clear value of a removed texture.
    pub fn add_clear(&mut self, produced: Produced, name: String, scalar: Scalar) {
        let ty = self.quad(scalar);
        let variable = self.add_variable(name, ty, Some(Origin::Clear(produced.location)));
        self.clears.insert(produced, variable);
    }

    /// The uniform for [`Origin::TargetSize`].
    pub fn target_size(&mut self) -> Variable {
        let variable = self.target_size.unwrap_or_else(|| {
            let ty = self.pair(Scalar::U32);
            self.add_variable("target_size".to_owned(), ty, Some(Origin::TargetSize))
        });
        *self.target_size.insert(variable)
    }

    /// The function of `addressings` for `address`.
    pub(super) fn addressing(&mut self, address: AddressMode) -> Handle<Function> {
        if let Some(&(_, function)) = self.addressings.iter().find(|(known, _)| *known == address) {
            return function;
        }
        self.target_size();
        let (uv, pixel) = (self.pair(Scalar::F32), self.pair(Scalar::I32));
        let name = match address {
            AddressMode::Repeat => "repeated_pixel",
            AddressMode::MirrorRepeat => "mirrored_pixel",
            _ => "clamped_pixel",
        };
        let function = self.add_stub(name.to_owned(), &[uv, pixel], pixel);
        self.addressings.push((address, function));
        function
    }

    /// The functions that are only declared here. Their bodies are written as text.
    pub fn stubs(&self) -> impl Iterator<Item = Handle<Function>> {
        self.taps.values().copied().chain(self.addressings.iter().map(|&(_, function)| function))
    }

    fn add_stub(
        &mut self,
        name: String,
        arguments: &[Handle<Type>],
        ty: Handle<Type>,
    ) -> Handle<Function> {
        let mut builder = Builder::default();
        let value = Some(builder.add(Expression::ZeroValue(ty)));
        builder.push(Statement::Return { value });
        let argument = |&ty| FunctionArgument { name: None, ty, binding: None };
        let function = Function {
            name: Some(name),
            arguments: arguments.iter().map(argument).collect(),
            result: Some(FunctionResult { ty, binding: None }),
            ..builder.function
        };
        self.module.functions.append(function, Span::UNDEFINED)
    }

    /// Adds a uniform that stands for `origin`, or else a private variable.
    fn add_variable(&mut self, name: String, ty: Handle<Type>, origin: Option<Origin>) -> Variable {
        let variable = GlobalVariable {
            name: Some(name),
            space: origin.map_or(AddressSpace::Private, |_| AddressSpace::Uniform),
            binding: origin.map(|origin| self.bind(origin, None)),
            ty,
            init: None,
            memory_decorations: MemoryDecorations::empty(),
        };
        self.module.global_variables.append(variable, Span::UNDEFINED)
    }

    pub(super) fn pair(&mut self, scalar: Scalar) -> Handle<Type> {
        self.add_type(None, TypeInner::Vector { size: VectorSize::Bi, scalar })
    }

    fn quad(&mut self, scalar: Scalar) -> Handle<Type> {
        self.add_type(None, TypeInner::Vector { size: VectorSize::Quad, scalar })
    }

    pub(super) fn add_type(&mut self, name: Option<String>, inner: TypeInner) -> Handle<Type> {
        self.module.types.insert(Type { name, inner }, Span::UNDEFINED)
    }

    /// Binds `origin` at the place that is `kept`, or else at a new one.
    pub(super) fn bind(
        &mut self,
        origin: Origin,
        kept: Option<ResourceBinding>,
    ) -> ResourceBinding {
        let at = kept.unwrap_or_else(|| {
            let (group, binding) = self.next_binding;
            self.next_binding.1 = binding.saturating_add(1);
            ResourceBinding { group, binding }
        });
        self.origins.insert(at, origin);
        at
    }
}
