//! Copies the needed parts of a function, and replaces its reads of removed textures.

use naga::{
    Block, Expression, Function, FunctionArgument, FunctionResult, Handle, ImageQuery, Literal,
    LocalVariable, Range, SampleLevel, Scalar, Span, Statement, SwitchCase, TypeInner,
};
use rustc_hash::FxHashMap;

use super::items::Importer;
use super::live::Live;
use super::operands;
use crate::shader::Variable;
use crate::shader::fuse::{Fetch, Obstacle, Produced};

/// A function under construction. Its `body` is the block that is being filled.
#[derive(Default)]
pub(super) struct Builder {
    pub function: Function,
}

impl Builder {
    /// Adds an expression that is evaluated here.
    pub fn add(&mut self, expression: Expression) -> Handle<Expression> {
        let is_emitted = !expression.needs_pre_emit();
        let handle = self.declare(expression);
        if is_emitted {
            self.push(Statement::Emit(Range::new_from_bounds(handle, handle)));
        }
        handle
    }

    pub fn push(&mut self, statement: Statement) {
        self.function.body.push(statement, Span::UNDEFINED);
    }

    /// Adds an expression that needs no evaluation, or that a statement evaluates.
    fn declare(&mut self, expression: Expression) -> Handle<Expression> {
        self.function.expressions.append(expression, Span::UNDEFINED)
    }

    fn load(&mut self, variable: Variable) -> Handle<Expression> {
        let pointer = self.add(Expression::GlobalVariable(variable));
        self.add(Expression::Load { pointer })
    }

    fn call(
        &mut self,
        function: Handle<Function>,
        arguments: Vec<Handle<Expression>>,
    ) -> Handle<Expression> {
        let result = self.declare(Expression::CallResult(function));
        self.push(Statement::Call { function, arguments, result: Some(result) });
        result
    }

    /// Binds a literal with `let`. The writer would put a bare one in place of its uses, where
    /// arithmetic that is fine at run time, such as a division by zero, fails to compile.
    fn bind(&mut self, name: &str, literal: Literal) -> Handle<Expression> {
        let expr = self.add(Expression::Literal(literal));
        let bound = self.add(Expression::As { expr, target: literal.scalar() });
        self.function.named_expressions.insert(bound, name.to_owned());
        bound
    }
}

impl Importer<'_> {
    /// Copies a function, after the ones that it calls.
    pub fn function(&mut self, live: &Live<'_>) -> Result<Handle<Function>, Obstacle> {
        let copier = Copier {
            importer: self,
            live,
            builder: Builder::default(),
            expressions: FxHashMap::default(),
            locals: FxHashMap::default(),
        };
        let function = copier.finish()?;
        let copy = self.linked.module.functions.append(function, Span::UNDEFINED);

        // Filters run from the function's own out to the module's, and the innermost one wins.
        let nodes = &self.source.diagnostic_filters;
        let leaf = live.function.diagnostic_filter_leaf;
        let mut rules = Vec::new();
        for node in std::iter::successors(leaf, |&node| nodes[node].parent) {
            let filter = &nodes[node].inner;
            if !rules.contains(&&filter.triggering_rule) {
                rules.push(&filter.triggering_rule);
                self.linked.filters.push((copy, filter.clone()));
            }
        }
        Ok(copy)
    }
}

struct Copier<'a, 'm> {
    importer: &'a mut Importer<'m>,
    live: &'a Live<'a>,
    builder: Builder,
    expressions: FxHashMap<Handle<Expression>, Handle<Expression>>,
    locals: FxHashMap<Handle<LocalVariable>, Handle<LocalVariable>>,
}

impl Copier<'_, '_> {
    fn finish(mut self) -> Result<Function, Obstacle> {
        let Function {
            name,
            arguments,
            result,
            local_variables: _,
            expressions,
            named_expressions,
            body,
            diagnostic_filter_leaf: _,
        } = self.live.function;
        self.builder.function.name = name.clone();
        for (argument, parts) in arguments.iter().zip(&self.live.arguments) {
            if parts.any() {
                self.builder.function.arguments.push(FunctionArgument {
                    name: argument.name.clone(),
                    ty: self.importer.ty(argument.ty)?,
                    binding: None,
                });
            }
        }
        if let Some(result) = result
            && self.live.result.any()
        {
            let ty = self.importer.ty(result.ty)?;
            self.builder.function.result = Some(FunctionResult { ty, binding: None });
        }
        for (&handle, name) in named_expressions {
            if let Expression::Literal(literal) = expressions[handle]
                && self.live.parts(handle).any()
            {
                self.importer.import_items(&mut Expression::Literal(literal))?;
                self.expressions.insert(handle, self.builder.bind(name, literal));
            }
        }
        body.iter().try_for_each(|statement| self.statement(statement))?;
        Ok(self.builder.function)
    }

    fn block(&mut self, block: &Block) -> Result<Block, Obstacle> {
        let outer = std::mem::take(&mut self.builder.function.body);
        block.iter().try_for_each(|statement| self.statement(statement))?;
        Ok(std::mem::replace(&mut self.builder.function.body, outer))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Obstacle> {
        use Statement as S;
        let mut copy = match *statement {
            S::Emit(ref range) => {
                let live = self.live;
                let mut needed = range.clone().filter(|&handle| live.parts(handle).any());
                return needed.try_for_each(|handle| self.emit(handle));
            }
            S::Call { function, ref arguments, result } => {
                return self.call(function, arguments, result);
            }
            S::Block(ref block) => S::Block(self.block(block)?),
            S::If { condition, ref accept, ref reject } => {
                S::If { condition, accept: self.block(accept)?, reject: self.block(reject)? }
            }
            S::Switch { selector, ref cases } => {
                let cases = cases.iter().map(|case| {
                    let body = self.block(&case.body)?;
                    Ok(SwitchCase { body, ..*case })
                });
                S::Switch { selector, cases: cases.collect::<Result<_, Obstacle>>()? }
            }
            S::Loop { ref body, ref continuing, break_if } => {
                S::Loop { body: self.block(body)?, continuing: self.block(continuing)?, break_if }
            }
            S::Return { value } => S::Return { value: value.filter(|_| self.live.result.any()) },
            S::Store { pointer, .. } if !self.live.stored(pointer).any() => return Ok(()),
            S::Store { .. }
            | S::Break
            | S::Continue
            | S::Kill
            | S::ControlBarrier(_)
            | S::MemoryBarrier(_)
            | S::ImageStore { .. }
            | S::Atomic { .. }
            | S::ImageAtomic { .. }
            | S::WorkGroupUniformLoad { .. }
            | S::RayQuery { .. }
            | S::RayPipelineFunction(_)
            | S::HitObject { .. }
            | S::SubgroupBallot { .. }
            | S::SubgroupGather { .. }
            | S::SubgroupCollectiveOperation { .. }
            | S::SubgroupBallotFindBit { .. }
            | S::CooperativeStore { .. }
            | S::DebugPrintf { .. } => statement.clone(),
        };
        if !is_hollow(&copy) {
            for operand in operands::of_statement(&mut copy)? {
                *operand = self.operand(*operand)?;
            }
            self.builder.push(copy);
        }
        Ok(())
    }

    fn call(
        &mut self,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
    ) -> Result<(), Obstacle> {
        let variant = self.live.variant(function, arguments);
        let Some(callee) = self.live.callee(&variant, result) else {
            return Ok(());
        };
        let function = match self.importer.functions.get(&variant) {
            Some(&copy) => copy,
            None => self.importer.function(&callee)?,
        };
        self.importer.functions.insert(variant, function);
        let needed = arguments.iter().zip(&callee.arguments).filter(|(_, parts)| parts.any());
        let arguments =
            needed.map(|(&argument, _)| self.operand(argument)).collect::<Result<_, _>>()?;
        let result = result.map(|result| {
            let copy = self.builder.declare(Expression::CallResult(function));
            self.expressions.insert(result, copy);
            copy
        });
        self.builder.push(Statement::Call { function, arguments, result });
        Ok(())
    }

    /// Copies an expression at the place where it is evaluated.
    fn emit(&mut self, handle: Handle<Expression>) -> Result<(), Obstacle> {
        let expression = &self.live.function.expressions[handle];
        let copy = match self.replace(handle)? {
            Some(replacement) => replacement,
            None => {
                let copy = self.with_copied_operands(expression)?;
                self.builder.add(copy)
            }
        };
        if let Some(name) = self.live.function.named_expressions.get(&handle) {
            self.builder.function.named_expressions.insert(copy, name.clone());
        }
        self.expressions.insert(handle, copy);
        Ok(())
    }

    /// Evaluates what stands in for an expression, if it uses a removed texture.
    fn replace(
        &mut self,
        handle: Handle<Expression>,
    ) -> Result<Option<Handle<Expression>>, Obstacle> {
        Ok(match self.live.function.expressions[handle] {
            Expression::ImageSample { image, .. } | Expression::ImageLoad { image, .. }
                if let Some((produced, fetch)) = self.live.removed(image) =>
            {
                let base = self.texel(handle, produced, fetch)?;
                let first = || self.builder.add(Expression::AccessIndex { base, index: 0 });
                Some(self.live.is_scalar(handle).then(first).unwrap_or(base))
            }
            Expression::ImageQuery { image, query } if self.live.removed(image).is_some() => {
                Some(match query {
                    ImageQuery::Size { level: _ } => {
                        self.builder.load(self.importer.linked.target_size())
                    }
                    ImageQuery::NumLevels | ImageQuery::NumLayers | ImageQuery::NumSamples => {
                        self.builder.bind("count", Literal::U32(1))
                    }
                })
            }
            _ => None,
        })
    }

    /// The four channels that `read` finds.
    fn texel(
        &mut self,
        read: Handle<Expression>,
        produced: Produced,
        fetch: Fetch,
    ) -> Result<Handle<Expression>, Obstacle> {
        const UNWRITTEN: Obstacle = "reads what no earlier pass writes";
        let pixel = match (&self.live.function.expressions[read], fetch) {
            (&Expression::ImageLoad { coordinate, .. }, Fetch::Tap(_)) => {
                let expr = self.operand(coordinate)?;
                self.builder.add(Expression::As { expr, target: Scalar::I32 })
            }
            (
                &Expression::ImageSample { coordinate, offset, clamp_to_edge, .. },
                Fetch::Tap(address),
            ) => {
                let offset = match offset {
                    Some(offset) => self.constant(offset)?,
                    None => self
                        .builder
                        .add(Expression::ZeroValue(self.importer.linked.pair(Scalar::I32))),
                };
                let address =
                    if clamp_to_edge { wgpu_types::AddressMode::ClampToEdge } else { address };
                let arguments = vec![self.operand(coordinate)?, offset];
                self.builder.call(self.importer.linked.addressing(address), arguments)
            }
            _ => {
                return Ok(self
                    .builder
                    .load(*self.importer.linked.texels.get(&produced).ok_or(UNWRITTEN)?));
            }
        };
        Ok(self
            .builder
            .call(*self.importer.linked.taps.get(&produced).ok_or(UNWRITTEN)?, vec![pixel]))
    }

    fn with_copied_operands(&mut self, expression: &Expression) -> Result<Expression, Obstacle> {
        let mut copy = expression.clone();
        match &mut copy {
            Expression::Compose { ty, components }
                if let TypeInner::Struct { members, .. } =
                    &self.importer.source.types[*ty].inner =>
            {
                for (component, member) in components.iter_mut().zip(members) {
                    *component = if self.live.parts(*component).any() {
                        self.operand(*component)?
                    } else {
                        let zero = Expression::ZeroValue(self.importer.ty(member.ty)?);
                        self.builder.add(zero)
                    };
                }
            }
            other => {
                for operand in operands::of_expression(other)? {
                    *operand = self.operand(*operand)?;
                }
            }
        }
        if let Expression::ImageSample { offset: Some(original), .. } = *expression
            && let Expression::ImageSample { offset, .. } = &mut copy
        {
            *offset = Some(self.constant(original)?);
        }
        if let Expression::ImageSample { level, .. } = &mut copy
            && self.importer.is_displaced
            && level.implicit_derivatives()
        {
            *level = SampleLevel::Zero;
        }
        self.importer.import_items(&mut copy)?;
        Ok(copy)
    }

    /// The copy of an expression that was emitted earlier, or that is never emitted.
    fn operand(&mut self, handle: Handle<Expression>) -> Result<Handle<Expression>, Obstacle> {
        if let Some(&copy) = self.expressions.get(&handle) {
            return Ok(copy);
        }
        let copy = match self.live.function.expressions[handle] {
            Expression::FunctionArgument(index) => {
                let earlier = self.live.arguments[..index as usize].iter();
                Expression::FunctionArgument(earlier.filter(|parts| parts.any()).count() as u32)
            }
            Expression::LocalVariable(local) => Expression::LocalVariable(self.local(local)?),
            ref other => self.with_copied_operands(other)?,
        };
        let copy = self.builder.declare(copy);
        self.expressions.insert(handle, copy);
        Ok(copy)
    }

    fn local(&mut self, handle: Handle<LocalVariable>) -> Result<Handle<LocalVariable>, Obstacle> {
        if let Some(&copy) = self.locals.get(&handle) {
            return Ok(copy);
        }
        let LocalVariable { name, ty, init } = self.live.function.local_variables[handle].clone();
        let ty = self.importer.ty(ty)?;
        let init = init.map(|init| self.constant(init)).transpose()?;
        let locals = &mut self.builder.function.local_variables;
        let copy = locals.append(LocalVariable { name, ty, init }, Span::UNDEFINED);
        self.locals.insert(handle, copy);
        Ok(copy)
    }

    fn constant(&mut self, root: Handle<Expression>) -> Result<Handle<Expression>, Obstacle> {
        let source = &self.live.function.expressions;
        self.importer.tree(source, root, Some(&mut self.builder))
    }
}

/// Whether `statement` only chooses between blocks that are empty.
fn is_hollow(statement: &Statement) -> bool {
    match statement {
        Statement::Block(block) => block.is_empty(),
        Statement::If { accept, reject, .. } => accept.is_empty() && reject.is_empty(),
        Statement::Switch { cases, .. } => cases.iter().all(|case| case.body.is_empty()),
        _ => false,
    }
}
