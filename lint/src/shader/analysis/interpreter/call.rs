//! Function calls, and the reuse of their results.

use naga::valid::FunctionInfo;
use naga::{Expression, Function, Handle};

use super::control::Exits;
use super::memory::State;
use super::{Followed, Frame, Interpreter};
use crate::shader::analysis::domain::{Pointer, Texels, Value};
use crate::shader::analysis::effort::Effort;

/// How many calls of one function are remembered.
const REMEMBERED: usize = 8;

/// A call that has been followed. Its findings are already noted, so a repeat needs only this.
pub struct Outcome {
    arguments: Vec<Value>,
    control: Texels,
    off_size: bool,
    /// The variables that the callee can reach, before and after.
    before: Vec<Value>,
    after: Vec<Value>,
    /// `None` if it never returns.
    result: Option<Value>,
    overran: bool,
    effort: Effort,
}

impl<'a> Interpreter<'a> {
    /// Follows a call statement, and returns its result unless it never returns.
    pub(super) fn call(
        &mut self,
        frame: &Frame<'a>,
        callee: Handle<Function>,
        arguments: &[Handle<Expression>],
        state: &mut State,
    ) -> Followed<Option<Value>> {
        // The callee sees only the variables that it can reach, so that its result does not depend
        // on the caller's others. Pointers into one variable still alias.
        let mut lent: Vec<usize> = (0..self.privates.len()).collect();
        let mut arguments: Vec<Value> = arguments.iter().map(|&a| frame[a].clone()).collect();
        for argument in &mut arguments {
            if let Value::Pointer(Pointer { slot, .. }) = argument {
                let known = lent.iter().position(|other| other == slot);
                *slot = known.unwrap_or_else(|| {
                    lent.push(*slot);
                    lent.len() - 1
                });
            }
        }
        self.spend(lent.len() + arguments.len())?;
        let before: Vec<Value> = lent.iter().map(|&slot| state.slots[slot].clone()).collect();

        let remembered = self.calls[callee.index()].iter().position(|call| {
            (call.control, call.off_size) == (state.control, state.off_size)
                && call.arguments == arguments
                && call.before == before
        });
        let symbols = self.symbols;
        let outcome = match remembered {
            Some(index) => {
                let outcome = self.calls[callee.index()].remove(index);
                self.findings.effort.add(&outcome.effort);
                outcome
            }
            None => self.follow(callee, arguments, before, state)?,
        };
        self.overran |= outcome.overran;
        for (&slot, value) in lent.iter().zip(&outcome.after) {
            state.slots[slot] = value.clone();
        }
        let result = outcome.result.clone();
        // A symbol made in the callee stands for this call's value, not for the next one's.
        if symbols == self.symbols {
            let calls = &mut self.calls[callee.index()];
            calls.truncate(REMEMBERED - 1);
            calls.insert(0, outcome);
        }
        Ok(result)
    }

    fn follow(
        &mut self,
        callee: Handle<Function>,
        arguments: Vec<Value>,
        before: Vec<Value>,
        caller: &State,
    ) -> Followed<Outcome> {
        let shader = self.shader;
        let (function, info) = (&shader.module.functions[callee], &shader.info[callee]);
        let mut state = State { slots: before.clone(), ..*caller };
        let (overran, effort) = (std::mem::take(&mut self.overran), self.findings.effort);
        let result = self.invoke(function, info, &arguments, &mut state)?;
        Ok(Outcome {
            arguments,
            control: caller.control,
            off_size: caller.off_size,
            before,
            after: state.slots,
            result,
            effort: self.findings.effort.since(&effort),
            overran: std::mem::replace(&mut self.overran, overran),
        })
    }

    /// Runs a function's body. `state` holds the variables that outlive it.
    pub(super) fn invoke(
        &mut self,
        function: &'a Function,
        info: &'a FunctionInfo,
        arguments: &[Value],
        state: &mut State,
    ) -> Followed<Option<Value>> {
        self.spend(1 + function.expressions.len() / 4)?;
        let mut frame = self.enter(function, info, arguments, state);
        if self.block(&mut frame, &function.body, state)? {
            frame.leave(None, state);
        }
        let (returned, result) = frame.exits.into_return();
        *state = returned.unwrap_or_default();
        Ok(result)
    }

    /// Gives their values to the locals, and to the expressions that no statement emits.
    fn enter(
        &mut self,
        function: &'a Function,
        info: &'a FunctionInfo,
        arguments: &[Value],
        state: &mut State,
    ) -> Frame<'a> {
        let (expressions, first_local) = (&function.expressions, state.slots.len());
        for (_, local) in function.local_variables.iter() {
            let init = local.init.map(|init| self.constant(expressions, init));
            state.slots.push(init.unwrap_or(Value::ZERO));
        }
        let values = expressions.iter().map(|(handle, expression)| match *expression {
            Expression::FunctionArgument(index) => arguments[index as usize].clone(),
            Expression::GlobalVariable(variable) => self.global(variable),
            Expression::LocalVariable(local) => {
                Value::Pointer(Pointer { slot: first_local + local.index(), path: Vec::new() })
            }
            _ if expression.needs_pre_emit() => self.constant(expressions, handle),
            _ => Value::UNKNOWN,
        });
        Frame { function, info, values: values.collect(), first_local, exits: Exits::default() }
    }
}
