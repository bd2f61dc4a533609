//! Copies types, constants, overrides and variables, each when it is first needed.

use naga::proc::NameKey;
use naga::{
    AddressSpace, Arena, ArraySize, Constant, Expression, Function, FunctionResult, GlobalVariable,
    Handle, Module, Override, Span, Statement, Type, TypeInner,
};
use rustc_hash::FxHashMap;

use super::function::Builder;
use super::linked::Linked;
use super::live::Variant;
use super::operands;
use crate::shader::Variable;
use crate::shader::fuse::trim::{Run, Trimmed};
use crate::shader::fuse::{Obstacle, Origin};

/// Copies from one stage's module. Two stages with one module share nothing but types.
pub(super) struct Importer<'a> {
    pub linked: &'a mut Linked,
    pub functions: FxHashMap<Variant, Handle<Function>>,
    pub source: &'a Module,
    /// The stage does not run in place, so no derivative may choose a level. Its textures have only one.
    pub is_displaced: bool,
    /// The stage is a mesh, whose vertex entry and bind groups stay in use.
    keeps_bindings: bool,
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

impl<'a> Importer<'a> {
    pub fn new(linked: &'a mut Linked, stage: &Trimmed<'a>) -> Self {
        Self {
            linked,
            functions: FxHashMap::default(),
            source: &stage.live.shader.module,
            is_displaced: stage.run != Run::InPlace,
            keeps_bindings: stage.screen.is_none(),
            stage: stage.index,
            types: FxHashMap::default(),
            constants: FxHashMap::default(),
            overrides: FxHashMap::default(),
            variables: FxHashMap::default(),
        }
    }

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
        let origin = Origin::Stage(self.stage, handle);
        let binding =
            binding.map(|own| self.linked.bind(origin, self.keeps_bindings.then_some(own)));
        let copy =
            GlobalVariable { name, space, binding, ty, init: initial.plain, memory_decorations };
        let copy = self.linked.module.global_variables.append(copy, Span::UNDEFINED);
        let computed = initial.computed.map(|value| (NameKey::GlobalVariable(copy), value));
        self.linked.computed.extend(computed);
        self.linked.privates.extend((space == AddressSpace::Private).then_some((self.stage, copy)));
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
