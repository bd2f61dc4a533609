//! Finds what a function still needs once some of its textures and outputs are gone.
//!
//! A replaced read no longer needs its sampler or its coordinate, and a dropped output no longer
//! needs the textures that it was computed from. Left in, they would all be bound.
//! The analysis ignores the order of statements, so it errs towards keeping things.

use std::rc::Rc;

use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, Block, Expression, Function, Handle, LocalVariable, Statement, TypeInner,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::operands;
use crate::shader::Shader;
use crate::shader::fuse::{Fetch, Input, Obstacle, Produced};

/// The members of a struct that are needed. Any other value is needed whole or not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts(u64);

impl Parts {
    /// Nothing.
    pub const NONE: Self = Self(0);
    /// The whole value.
    pub const ALL: Self = Self(u64::MAX);

    /// One member, or the whole value for `None`. Members from the 64th on stand or fall together.
    pub fn member(index: Option<u32>) -> Self {
        index.map_or(Self::ALL, |index| Self(1 << index.min(u64::BITS - 1)))
    }

    /// The parts in either.
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether a part is in both.
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether there is any part.
    pub fn any(self) -> bool {
        self != Self::NONE
    }
}

/// A helper function, with the removed texture that each argument stands for, if any.
pub type Variant = (Handle<Function>, Vec<Option<(Produced, Fetch)>>);

type Variants<'a> = FxHashMap<Variant, Rc<Live<'a>>>;

/// One variant of a function, and what is needed in it.
pub struct Live<'a> {
    /// The module that holds the function.
    pub shader: &'a Shader,
    /// The function, as written.
    pub function: &'a Function,
    /// What its callers need of its result.
    pub result: Parts,
    /// What it needs of each argument.
    pub arguments: Vec<Parts>,
    /// The removed textures whose texels it or its callees need.
    pub reads: FxHashSet<Produced>,
    info: &'a FunctionInfo,
    inputs: &'a [Input],
    removed_arguments: Vec<Option<(Produced, Fetch)>>,
    expressions: Vec<Parts>,
    locals: Vec<Parts>,
    callees: Variants<'a>,
    /// It does more than return a value.
    has_effects: bool,
    /// The current sweep found a new need.
    changed: bool,
}

impl<'a> Live<'a> {
    /// Analyses the entry point at index `entry`, of which `result` is needed, without `inputs`.
    pub fn of_entry(
        shader: &'a Shader,
        entry: usize,
        inputs: &'a [Input],
        result: Parts,
    ) -> Result<Self, Obstacle> {
        let function = &shader.module.entry_points[entry].function;
        let mut live = Self::new(shader, function, shader.info.get_entry_point(entry), inputs);
        live.result = result;
        live.solve(&mut Variants::default())
    }

    fn new(
        shader: &'a Shader,
        function: &'a Function,
        info: &'a FunctionInfo,
        inputs: &'a [Input],
    ) -> Self {
        Self {
            shader,
            function,
            result: Parts::ALL,
            arguments: vec![Parts::NONE; function.arguments.len()],
            reads: FxHashSet::default(),
            info,
            inputs,
            removed_arguments: vec![None; function.arguments.len()],
            expressions: vec![Parts::NONE; function.expressions.len()],
            locals: vec![Parts::NONE; function.local_variables.len()],
            callees: Variants::default(),
            has_effects: false,
            changed: true,
        }
    }

    /// Whether it, or a function that it may call, needs an expression that passes `test`.
    pub fn needs_any(&self, test: impl Fn(&Expression) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(live) = pending.pop() {
            let mut expressions = live.function.expressions.iter();
            if expressions.any(|(handle, expression)| live.parts(handle).any() && test(expression))
            {
                return true;
            }
            let callees = live.callees.iter().filter(|&(variant, _)| seen.insert(variant));
            pending.extend(callees.map(|(_, callee)| &**callee));
        }
        false
    }

    /// Whether an expression is a scalar, as a texel of a depth texture is.
    pub fn is_scalar(&self, expression: Handle<Expression>) -> bool {
        matches!(
            self.info[expression].ty.inner_with(&self.shader.module.types),
            TypeInner::Scalar(_)
        )
    }

    /// What is needed of an expression.
    pub fn parts(&self, expression: Handle<Expression>) -> Parts {
        self.expressions[expression.index()]
    }

    /// What stands in for the texture `image`, if it is removed.
    pub fn removed(&self, image: Handle<Expression>) -> Option<(Produced, Fetch)> {
        match self.function.expressions[image] {
            Expression::FunctionArgument(index) => self.removed_arguments[index as usize],
            Expression::GlobalVariable(variable) => {
                let input = self.inputs.iter().find(|input| input.texture == variable);
                input.map(|input| (input.produced(), input.fetch))
            }
            _ => None,
        }
    }

    /// The variant of `function` that a call with `arguments` reaches.
    pub fn variant(&self, function: Handle<Function>, arguments: &[Handle<Expression>]) -> Variant {
        (function, arguments.iter().map(|&argument| self.removed(argument)).collect())
    }

    /// The callee of one of this function's calls, if the call is needed.
    pub fn callee(
        &self,
        variant: &Variant,
        result: Option<Handle<Expression>>,
    ) -> Option<Rc<Self>> {
        let callee = self.callees.get(variant)?;
        let is_used = result.is_some_and(|result| self.parts(result).any());
        (is_used || callee.has_effects).then(|| Rc::clone(callee))
    }

    /// What is needed of a value stored through `pointer`.
    pub fn stored(&self, pointer: Handle<Expression>) -> Parts {
        match self.local_behind(pointer) {
            None => Parts::ALL,
            Some((local, None)) => self.locals[local.index()],
            Some((local, Some(part))) if self.locals[local.index()].overlaps(part) => Parts::ALL,
            Some(_) => Parts::NONE,
        }
    }

    /// The local variable that `pointer` leads into, and which part unless it is the variable itself.
    fn local_behind(
        &self,
        mut pointer: Handle<Expression>,
    ) -> Option<(Handle<LocalVariable>, Option<Parts>)> {
        let mut part = None;
        loop {
            (pointer, part) = match self.function.expressions[pointer] {
                Expression::LocalVariable(local) => return Some((local, part)),
                Expression::Access { base, .. } => (base, Some(Parts::ALL)),
                Expression::AccessIndex { base, index } => (base, Some(self.part_of(base, index))),
                _ => return None,
            };
        }
    }

    /// The part of the composite `base`, or of what it points to, that holds element `index`.
    fn part_of(&self, base: Handle<Expression>, index: u32) -> Parts {
        let types = &self.shader.module.types;
        let ty = match self.info[base].ty.inner_with(types) {
            TypeInner::Pointer { base, .. } => &types[*base].inner,
            value => value,
        };
        Parts::member(matches!(ty, TypeInner::Struct { .. }).then_some(index))
    }

    fn solve(mut self, variants: &mut Variants<'a>) -> Result<Self, Obstacle> {
        while std::mem::take(&mut self.changed) {
            self.sweep(&self.function.body, variants)?;
        }
        Ok(self)
    }

    /// Marks what the needed statements of `block` use, and tells whether there are any.
    fn sweep(&mut self, block: &Block, variants: &mut Variants<'a>) -> Result<bool, Obstacle> {
        let mut is_needed = false;
        // Needs flow backwards, so this order settles in the fewest sweeps.
        for statement in block.iter().rev() {
            is_needed |= self.statement(statement, variants)?;
        }
        Ok(is_needed)
    }

    fn statement(
        &mut self,
        statement: &Statement,
        variants: &mut Variants<'a>,
    ) -> Result<bool, Obstacle> {
        match *statement {
            Statement::Emit(_) => Ok(false),
            Statement::Break | Statement::Continue => Ok(true),
            Statement::Block(ref block) => self.sweep(block, variants),
            Statement::If { condition, ref accept, ref reject } => {
                self.branch(condition, [accept, reject], variants)
            }
            Statement::Switch { selector, ref cases } => {
                self.branch(selector, cases.iter().map(|case| &case.body), variants)
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.need(break_if, Parts::ALL)?;
                self.sweep(continuing, variants)?;
                self.sweep(body, variants)?;
                Ok(true)
            }
            Statement::Return { value } => {
                self.need(value, self.result)?;
                Ok(true)
            }
            Statement::Store { pointer, value } => {
                self.has_effects |= self.local_behind(pointer).is_none();
                let parts = self.stored(pointer);
                self.need([pointer, value], parts)?;
                Ok(parts.any())
            }
            Statement::Call { function, ref arguments, result } => {
                let variant = self.variant(function, arguments);
                self.analyze_callee(&variant, variants)?;
                let Some(callee) = self.callee(&variant, result) else {
                    return Ok(false);
                };
                self.has_effects |= callee.has_effects;
                self.reads.extend(&callee.reads);
                for (&argument, &parts) in arguments.iter().zip(&callee.arguments) {
                    self.need([argument], parts)?;
                }
                Ok(true)
            }
            _ => {
                self.has_effects = true;
                let mut statement = statement.clone();
                let operands = operands::of_statement(&mut statement)?;
                self.need(operands.into_iter().map(|operand| *operand), Parts::ALL)?;
                Ok(true)
            }
        }
    }

    fn branch<'b>(
        &mut self,
        selector: Handle<Expression>,
        arms: impl IntoIterator<Item = &'b Block>,
        variants: &mut Variants<'a>,
    ) -> Result<bool, Obstacle> {
        let mut is_needed = false;
        for arm in arms {
            is_needed |= self.sweep(arm, variants)?;
        }
        self.need(is_needed.then_some(selector), Parts::ALL)?;
        Ok(is_needed)
    }

    fn analyze_callee(
        &mut self,
        variant: &Variant,
        variants: &mut Variants<'a>,
    ) -> Result<(), Obstacle> {
        if !variants.contains_key(variant) {
            let (shader, (handle, removed_arguments)) = (self.shader, variant.clone());
            let function = &shader.module.functions[handle];
            let mut callee = Self::new(shader, function, &shader.info[handle], self.inputs);
            callee.removed_arguments = removed_arguments;
            let callee = callee.solve(variants)?;
            variants.insert(variant.clone(), Rc::new(callee));
        }
        self.callees.insert(variant.clone(), Rc::clone(&variants[variant]));
        Ok(())
    }

    /// Marks `parts` of each of `roots`, and all that they are computed from.
    fn need(
        &mut self,
        roots: impl IntoIterator<Item = Handle<Expression>>,
        parts: Parts,
    ) -> Result<(), Obstacle> {
        let mut pending: Vec<_> = roots.into_iter().map(|root| (root, parts)).collect();
        while let Some((handle, more)) = pending.pop() {
            let parts = self.parts(handle).union(more);
            if parts == self.parts(handle) {
                continue;
            }
            self.expressions[handle.index()] = parts;
            self.changed = true;
            match self.function.expressions[handle] {
                Expression::FunctionArgument(index) => {
                    let argument = &mut self.arguments[index as usize];
                    *argument = argument.union(parts);
                }
                Expression::LocalVariable(local) => {
                    let local = &mut self.locals[local.index()];
                    *local = local.union(parts);
                }
                Expression::GlobalVariable(variable) => {
                    if self.shader.module.global_variables[variable].space
                        == AddressSpace::Immediate
                    {
                        return Err("uses immediates");
                    }
                }
                Expression::Load { pointer } => pending.push((pointer, parts)),
                Expression::AccessIndex { base, index } => {
                    pending.push((base, self.part_of(base, index)));
                }
                Expression::Compose { ref components, .. } => {
                    let needed = (0..)
                        .zip(components)
                        .filter(|&(index, _)| parts.overlaps(self.part_of(handle, index)));
                    pending.extend(needed.map(|(_, &component)| (component, Parts::ALL)));
                }
                Expression::ImageSample { image, gather: Some(_), .. }
                    if self.removed(image).is_some() =>
                {
                    return Err("gathers from a texture that fusion removes");
                }
                Expression::ImageSample { image, depth_ref: Some(_), .. }
                    if self.removed(image).is_some() =>
                {
                    return Err("compares with a texture that fusion removes");
                }
                Expression::ImageSample { image, coordinate, .. }
                | Expression::ImageLoad { image, coordinate, .. }
                    if let Some((produced, fetch)) = self.removed(image) =>
                {
                    self.reads.insert(produced);
                    pending.extend((fetch != Fetch::Pixel).then_some((coordinate, Parts::ALL)));
                }
                Expression::ImageQuery { image, .. } if self.removed(image).is_some() => {}
                ref other => {
                    let mut other = other.clone();
                    let operands = operands::of_expression(&mut other)?;
                    pending.extend(operands.into_iter().map(|operand| (*operand, Parts::ALL)));
                }
            }
        }
        Ok(())
    }
}
