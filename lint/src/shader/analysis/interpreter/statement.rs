//! Blocks, and the statements that do not branch.

use std::mem::take;

use naga::{AtomicFunction, Block, Expression, GatherMode, Handle, RayQueryFunction, Statement};

use super::memory::State;
use super::{Followed, Frame, GaveUp, Interpreter, MAX_DEPTH};
use crate::shader::analysis::domain::Value;

impl<'a> Interpreter<'a> {
    /// Runs `block`, and returns whether control can reach its end.
    pub(super) fn block(
        &mut self,
        frame: &mut Frame<'a>,
        block: &Block,
        state: &mut State,
    ) -> Followed<bool> {
        if self.depth == MAX_DEPTH {
            return Err(GaveUp);
        }
        self.depth += 1;
        let mut goes_on = true;
        for (index, (statement, &span)) in block.span_iter().enumerate() {
            self.spend(1)?;
            goes_on = match statement {
                Statement::Emit(range) => self.emit(frame, range.clone(), state).map(|()| true),
                Statement::Block(inner) => self.block(frame, inner, state),
                Statement::If { condition, accept, reject } => {
                    self.branch(frame, &block[..index], *condition, [accept, reject], state)
                }
                Statement::Switch { selector, cases } => {
                    self.switch(frame, *selector, cases, state)
                }
                Statement::Loop { body, continuing, break_if } => {
                    self.repeat(frame, [body, continuing], *break_if, state)
                }
                Statement::Call { function, arguments, result } => {
                    self.call(frame, *function, arguments, state).map(|value| {
                        let returns = value.is_some();
                        if let (Some(result), Some(value)) = (result, value) {
                            frame.values[result.index()] = value;
                        }
                        returns
                    })
                }
                _ => self.simple(frame, statement, span, state),
            }?;
            if !goes_on {
                break;
            }
        }
        self.depth -= 1;
        Ok(goes_on)
    }

    /// A statement that holds no other. Apart from [`Self::block`], to keep that one's frame small.
    fn simple(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &Statement,
        span: naga::Span,
        state: &mut State,
    ) -> Followed<bool> {
        match *statement {
            Statement::Break => frame.exits.break_out(take(state)),
            Statement::Continue => frame.exits.skip_ahead(take(state)),
            Statement::Return { value } => frame.leave(value, state),
            // The invocation goes on as a helper, and still feeds its neighbours' derivatives.
            Statement::Kill => {
                self.findings.discard.get_or_insert(span);
                self.findings.used |= state.control;
            }
            Statement::Store { pointer, value } => match &frame[pointer] {
                Value::Pointer(target) => state.store(target, &frame[value]),
                _ => self.write_shared(frame, pointer, state.control | frame[value].texels()),
            },
            _ => self.effect(frame, statement, span, state)?,
        }
        let jumps =
            matches!(statement, Statement::Break | Statement::Continue | Statement::Return { .. });
        Ok(!jumps)
    }

    /// A statement that reaches outside the invocation. Any result keeps its unknown value.
    fn effect(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &Statement,
        span: naga::Span,
        state: &State,
    ) -> Followed<()> {
        match *statement {
            Statement::Atomic { pointer, fun, value, .. } => {
                let texels = frame.texels([Some(value), compared(fun)]);
                self.write_shared(frame, pointer, state.control | texels);
            }
            Statement::ImageStore { coordinate, array_index, value, .. } => {
                let texels = frame.texels([Some(coordinate), array_index, Some(value)]);
                self.findings.escaped |= state.control | texels;
                self.findings.side_effects = true;
            }
            Statement::ImageAtomic { image, coordinate, array_index, fun, value } => {
                let operands = [Some(coordinate), array_index, Some(value), compared(fun)];
                self.findings.escaped |= state.control | frame.texels(operands);
                self.update_image(frame, image, span)?;
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.share(frame, [Some(pointer), None], result, state);
            }
            Statement::SubgroupBallot { result, predicate } => {
                self.share(frame, [predicate, None], result, state);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                self.share(frame, [Some(argument), lane(mode)], result, state)
            }
            Statement::SubgroupCollectiveOperation { argument, result, .. }
            | Statement::SubgroupBallotFindBit { argument, result, .. } => {
                self.share(frame, [Some(argument), None], result, state)
            }
            Statement::RayQuery { ref fun, .. } => {
                let operand = match *fun {
                    RayQueryFunction::Initialize { descriptor, .. } => Some(descriptor),
                    RayQueryFunction::GenerateIntersection { hit_t } => Some(hit_t),
                    _ => None,
                };
                self.findings.escaped |= state.control | frame.texels([operand]);
            }
            Statement::ControlBarrier(_)
            | Statement::MemoryBarrier(_)
            | Statement::DebugPrintf { .. } => {}
            _ => return Err(GaveUp),
        }
        Ok(())
    }

    /// An operation whose result depends on other invocations' operands.
    fn share(
        &mut self,
        frame: &mut Frame<'a>,
        operands: [Option<Handle<Expression>>; 2],
        result: Handle<Expression>,
        state: &State,
    ) {
        let texels = state.control | frame.texels(operands);
        self.findings.share(texels);
        frame.values[result.index()] = Value::UNKNOWN.affected_by(texels);
    }
}

fn compared(function: AtomicFunction) -> Option<Handle<Expression>> {
    match function {
        AtomicFunction::Exchange { compare } => compare,
        _ => None,
    }
}

fn lane(mode: GatherMode) -> Option<Handle<Expression>> {
    match mode {
        GatherMode::BroadcastFirst | GatherMode::QuadSwap(_) => None,
        GatherMode::Broadcast(lane)
        | GatherMode::Shuffle(lane)
        | GatherMode::ShuffleDown(lane)
        | GatherMode::ShuffleUp(lane)
        | GatherMode::ShuffleXor(lane)
        | GatherMode::QuadBroadcast(lane) => Some(lane),
    }
}
