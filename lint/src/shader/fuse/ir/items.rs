//! Copies types, constants, overrides and variables, each when it is first needed.

use naga::diagnostic_filter::DiagnosticFilter;
use naga::proc::NameKey;
use naga::{
    AddressSpace, Arena, ArraySize, Constant, Expression, Function, FunctionResult, GlobalVariable,
    Handle, MemoryDecorations, Module, Override, ResourceBinding, Scalar, Span, Statement, Type,
    TypeInner, VectorSize,
};
use rustc_hash::FxHashMap;

use super::function::Builder;
use super::live::{Live, Variant};
use super::operands;
use crate::shader::Variable;
use crate::shader::fuse::{Obstacle, Origin, Produced};

/// The stages' functions in one module, which has no entry points.
#[derive(Default)]
pub struct Linked {
    /// The IR.
    pub module: Module,
    /// What each binding of group 0 stands for.
    pub origins: Vec<Origin>,
    /// A stage, one of its overrides, and the copy.
    pub overrides: Vec<(usize, Handle<Override>, Handle<Override>)>,
    /// The private variable that stands in for each removed texture.
    pub texels: FxHashMap<Produced, Variable>,
    /// The `diagnostic` filters that were in force in each function.
    pub filters: Vec<(Handle<Function>, DiagnosticFilter)>,
    /// Overrides and variables whose initial value is computed from overrides. naga's writer panics
    /// on those, so each is left without, and has a function that only returns the value.
    pub computed: Vec<(NameKey, Handle<Function>)>,
    target_size: Option<Variable>,
}

impl Linked {
    /// Copies an entry point as a plain function, without the arguments that it does not need.
    pub fn add_stage(
        &mut self,
        stage: usize,
        name: &str,
        entry: &Live<'_>,
    ) -> Result<Handle<Function>, Obstacle> {
        let source = &entry.shader.module;
        // Built-in functions return these without naming them.
        for predeclared in source.special_types.predeclared_types.keys() {
            self.module.generate_predeclared_type(predeclared.clone());
        }
        if source.special_types.external_texture_params.is_some() {
            self.module.generate_external_texture_types();
        }
        let mut importer = Importer {
            linked: self,
            functions: FxHashMap::default(),
            stage,
            source,
            types: FxHashMap::default(),
            constants: FxHashMap::default(),
            overrides: FxHashMap::default(),
            variables: FxHashMap::default(),
        };
        let function = importer.function(entry)?;
        self.module.functions[function].name = Some(name.to_owned());
        Ok(function)
    }

    /// Declares the variable that later stages read in place of a removed texture.
    pub fn add_texel(&mut self, produced: Produced, name: String, scalar: Scalar) {
        let ty = TypeInner::Vector { size: VectorSize::Quad, scalar };
        let variable = self.add_variable(name, AddressSpace::Private, ty, None);
        self.texels.insert(produced, variable);
    }

    /// The uniform for [`Origin::TargetSize`].
    pub(super) fn target_size(&mut self) -> Variable {
        if let Some(variable) = self.target_size {
            return variable;
        }
        let ty = TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::U32 };
        let binding = Some(self.bind(Origin::TargetSize));
        let variable =
            self.add_variable("target_size".to_owned(), AddressSpace::Uniform, ty, binding);
        *self.target_size.insert(variable)
    }

    fn add_variable(
        &mut self,
        name: String,
        space: AddressSpace,
        ty: TypeInner,
        binding: Option<ResourceBinding>,
    ) -> Variable {
        let variable = GlobalVariable {
            name: Some(name),
            space,
            binding,
            ty: self.add_type(None, ty),
            init: None,
            memory_decorations: MemoryDecorations::empty(),
        };
        self.module.global_variables.append(variable, Span::UNDEFINED)
    }

    fn add_type(&mut self, name: Option<String>, inner: TypeInner) -> Handle<Type> {
        self.module.types.insert(Type { name, inner }, Span::UNDEFINED)
    }

    fn bind(&mut self, origin: Origin) -> ResourceBinding {
        let binding = self.origins.len() as u32;
        self.origins.push(origin);
        ResourceBinding { group: 0, binding }
    }
}

/// Copies from one stage's module. Two stages with one module share nothing but types.
pub(super) struct Importer<'a> {
    pub linked: &'a mut Linked,
    pub functions: FxHashMap<Variant, Handle<Function>>,
    pub source: &'a Module,
    stage: usize,
    types: FxHashMap<Handle<Type>, Handle<Type>>,
    constants: FxHashMap<Handle<Constant>, Handle<Constant>>,
    overrides: FxHashMap<Handle<Override>, Handle<Override>>,
    variables: FxHashMap<Variable, Variable>,
}

/// How an initial value was copied.
#[derive(Default)]
struct Initial {
    plain: Option<Handle<Expression>>,
    computed: Option<Handle<Function>>,
}

impl Importer<'_> {
    pub fn ty(&mut self, handle: Handle<Type>) -> Result<Handle<Type>, Obstacle> {
        if let Some(&copy) = self.types.get(&handle) {
            return Ok(copy);
        }
        let Type { name, mut inner } = self.source.types[handle].clone();
        match &mut inner {
            TypeInner::Scalar(_)
            | TypeInner::Vector { size: _, scalar: _ }
            | TypeInner::Matrix { columns: _, rows: _, scalar: _ }
            | TypeInner::CooperativeMatrix { columns: _, rows: _, scalar: _, role: _ }
            | TypeInner::Atomic(_)
            | TypeInner::ValuePointer { size: _, scalar: _, space: _ }
            | TypeInner::Image { dim: _, arrayed: _, class: _ }
            | TypeInner::Sampler { comparison: _ }
            | TypeInner::AccelerationStructure { vertex_return: _ }
            | TypeInner::RayQuery { vertex_return: _ }
            | TypeInner::HitObject => {}
            TypeInner::Pointer { base, space: _ } => *base = self.ty(*base)?,
            TypeInner::Array { base, size, stride: _ } | TypeInner::BindingArray { base, size } => {
                *base = self.ty(*base)?;
                match size {
                    ArraySize::Pending(length) => *length = self.override_(*length)?,
                    ArraySize::Constant(_) | ArraySize::Dynamic => {}
                }
            }
            TypeInner::Struct { members, span: _ } => {
                for member in members {
                    member.ty = self.ty(member.ty)?;
                    member.binding = None;
                }
            }
        }
        let copy = self.linked.add_type(name, inner);
        self.types.insert(handle, copy);
        Ok(copy)
    }

    /// Redirects what `expression` refers to at module scope, other than functions.
    pub fn import_items(&mut self, expression: &mut Expression) -> Result<(), Obstacle> {
        use Expression as E;
        match expression {
            E::Constant(constant) => *constant = self.constant(*constant)?,
            E::Override(override_) => *override_ = self.override_(*override_)?,
            E::GlobalVariable(variable) => *variable = self.variable(*variable)?,
            E::ZeroValue(ty)
            | E::Compose { ty, .. }
            | E::Bitcast { ty, .. }
            | E::AtomicResult { ty, .. }
            | E::WorkGroupUniformLoadResult { ty }
            | E::SubgroupOperationResult { ty } => *ty = self.ty(*ty)?,
            // The writer enables extensions such as `f16` only for the types in the arena.
            E::Literal(literal) => {
                self.linked.add_type(None, TypeInner::Scalar(literal.scalar()));
            }
            E::As { target, .. } => {
                self.linked.add_type(None, TypeInner::Scalar(*target));
            }
            E::Access { .. }
            | E::AccessIndex { .. }
            | E::Splat { .. }
            | E::Swizzle { .. }
            | E::FunctionArgument(_)
            | E::LocalVariable(_)
            | E::Load { .. }
            | E::ImageSample { .. }
            | E::ImageLoad { .. }
            | E::ImageQuery { .. }
            | E::Unary { .. }
            | E::Binary { .. }
            | E::Select { .. }
            | E::Derivative { .. }
            | E::Relational { .. }
            | E::Math { .. }
            | E::CallResult(_)
            | E::ArrayLength(_)
            | E::RayQueryVertexPositions { .. }
            | E::RayQueryProceedResult
            | E::RayQueryGetIntersection { .. }
            | E::HitObjectQuery { .. }
            | E::SubgroupBallotResult
            | E::CooperativeLoad { .. }
            | E::CooperativeMultiplyAdd { .. } => {}
        }
        Ok(())
    }

    /// Copies a constant or override expression into a function, or else into the module.
    /// The copy shares nothing, so it is written in one piece, where WGSL allows no `let`.
    pub fn tree(
        &mut self,
        source: &Arena<Expression>,
        root: Handle<Expression>,
        mut function: Option<&mut Builder>,
    ) -> Result<Handle<Expression>, Obstacle> {
        let mut expression = source[root].clone();
        for operand in operands::of_expression(&mut expression)? {
            *operand = self.tree(source, *operand, function.as_deref_mut())?;
        }
        self.import_items(&mut expression)?;
        Ok(match function {
            Some(function) => function.add(expression),
            None => self.linked.module.global_expressions.append(expression, Span::UNDEFINED),
        })
    }

    fn constant(&mut self, handle: Handle<Constant>) -> Result<Handle<Constant>, Obstacle> {
        if let Some(&copy) = self.constants.get(&handle) {
            return Ok(copy);
        }
        let Constant { name, ty, init } = self.source.constants[handle].clone();
        let ty = self.ty(ty)?;
        let init = self.tree(&self.source.global_expressions, init, None)?;
        let copy =
            self.linked.module.constants.append(Constant { name, ty, init }, Span::UNDEFINED);
        self.constants.insert(handle, copy);
        Ok(copy)
    }

    fn override_(&mut self, handle: Handle<Override>) -> Result<Handle<Override>, Obstacle> {
        if let Some(&copy) = self.overrides.get(&handle) {
            return Ok(copy);
        }
        let Override { name, id: _, ty, init } = self.source.overrides[handle].clone();
        let ty = self.ty(ty)?;
        let initial = self.initial(init, ty)?;
        // Two stages may use one id; the writer makes names unique.
        let copy = Override { name, id: None, ty, init: initial.plain };
        let copy = self.linked.module.overrides.append(copy, Span::UNDEFINED);
        let computed = initial.computed.map(|value| (NameKey::Override(copy), value));
        self.linked.computed.extend(computed);
        self.linked.overrides.push((self.stage, handle, copy));
        self.overrides.insert(handle, copy);
        Ok(copy)
    }

    fn variable(&mut self, handle: Variable) -> Result<Variable, Obstacle> {
        if let Some(&copy) = self.variables.get(&handle) {
            return Ok(copy);
        }
        let GlobalVariable { name, space, binding, ty, init, memory_decorations } =
            self.source.global_variables[handle].clone();
        let ty = self.ty(ty)?;
        let initial = self.initial(init, ty)?;
        let binding = binding.map(|_| self.linked.bind(Origin::Stage(self.stage, handle)));
        let copy =
            GlobalVariable { name, space, binding, ty, init: initial.plain, memory_decorations };
        let copy = self.linked.module.global_variables.append(copy, Span::UNDEFINED);
        let computed = initial.computed.map(|value| (NameKey::GlobalVariable(copy), value));
        self.linked.computed.extend(computed);
        self.variables.insert(handle, copy);
        Ok(copy)
    }

    fn initial(
        &mut self,
        value: Option<Handle<Expression>>,
        ty: Handle<Type>,
    ) -> Result<Initial, Obstacle> {
        let source = &self.source.global_expressions;
        let mut initial = Initial::default();
        match value {
            None => {}
            Some(value) if is_plain(source, value) => {
                initial.plain = Some(self.tree(source, value, None)?)
            }
            Some(value) => {
                let mut builder = Builder::default();
                builder.function.result = Some(FunctionResult { ty, binding: None });
                let value = Some(self.tree(source, value, Some(&mut builder))?);
                builder.push(Statement::Return { value });
                let functions = &mut self.linked.module.functions;
                initial.computed = Some(functions.append(builder.function, Span::UNDEFINED));
            }
        }
        Ok(initial)
    }
}

/// Whether naga's writer accepts `root` at module scope.
fn is_plain(arena: &Arena<Expression>, root: Handle<Expression>) -> bool {
    match &arena[root] {
        Expression::Compose { components, .. } => components.iter().all(|&c| is_plain(arena, c)),
        Expression::Splat { value, .. } => is_plain(arena, *value),
        other => other.needs_pre_emit(),
    }
}
