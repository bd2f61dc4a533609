//! Branches and loops.
//!
//! Each of these returns whether control can reach the next statement. If it cannot, the state is
//! left meaningless.

use std::mem::{replace, take};

use naga::{Block, Expression, Handle, Statement, SwitchCase, SwitchValue};

use super::memory::State;
use super::narrow::Trail;
use super::{Followed, Frame, Interpreter};
use crate::shader::analysis::domain::{Merge, Value};

/// The steps that a nest of loops may spend on single iterations before it is summed up.
const UNROLL_STEPS: usize = 512;

/// The states in which control has jumped out of the code being run.
#[derive(Default)]
pub struct Exits {
    broken: Option<State>,
    continued: Option<State>,
    returned: Option<State>,
    result: Option<Value>,
    taken: Jumps,
}

/// How many jumps have been taken. What follows a jump depends on the condition that guarded it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Jumps {
    breaks: usize,
    continues: usize,
    returns: usize,
}

impl Jumps {
    fn leaving_loop(self) -> usize {
        self.breaks + self.returns
    }
}

impl Exits {
    /// Takes a `break`.
    pub fn break_out(&mut self, state: State) {
        self.taken.breaks += 1;
        state.flow_into(&mut self.broken);
    }

    /// Takes a `continue`.
    pub fn skip_ahead(&mut self, state: State) {
        self.taken.continues += 1;
        state.flow_into(&mut self.continued);
    }

    /// The state and the result after all the returns.
    pub fn into_return(self) -> (Option<State>, Option<Value>) {
        (self.returned, self.result)
    }
}

impl Frame<'_> {
    /// Takes a `return`.
    pub(super) fn leave(&mut self, value: Option<Handle<Expression>>, state: &mut State) {
        let value = value.map_or(Value::ZERO, |value| self[value].affected_by(state.control));
        let exits = &mut self.exits;
        exits.taken.returns += 1;
        exits.result = Some(match &exits.result {
            Some(earlier) => earlier.merge(&value, Merge::Join),
            None => value,
        });
        state.slots.truncate(self.first_local);
        take(state).flow_into(&mut exits.returned);
    }
}

/// Continues in `reached`, if anything reaches there.
fn resume(state: &mut State, reached: Option<State>) -> bool {
    reached.map(|reached| *state = reached).is_some()
}

impl<'a> Interpreter<'a> {
    /// An `if`, which comes after the statements `earlier` of its block.
    pub(super) fn branch(
        &mut self,
        frame: &mut Frame<'a>,
        earlier: &[Statement],
        condition: Handle<Expression>,
        [accept, reject]: [&Block; 2],
        state: &mut State,
    ) -> Followed<bool> {
        // A condition that rests on a texture's size decides nothing: what is reachable must hold
        // at any size.
        if let Some(holds) = frame[condition].scalar().certain() {
            return self.block(frame, if holds != 0.0 { accept } else { reject }, state);
        }
        self.spend(state.slots.len() / 4)?;
        let (control, jumps) = (state.control, frame.exits.taken);
        state.control |= frame[condition].texels();
        let at_same_size = frame[condition].scalar().number.value();
        let mut reached = None;
        for (holds, block, mut side) in
            [(true, accept, state.clone()), (false, reject, take(state))]
        {
            side.off_size |= at_same_size.is_some_and(|value| (value != 0.0) != holds);
            if self.loops > 0 {
                self.narrow(frame, Trail::new(earlier), condition, holds, &mut side);
            }
            if self.block(frame, block, &mut side)? {
                side.flow_into(&mut reached);
            }
        }
        let goes_on = resume(state, reached);
        if jumps == frame.exits.taken {
            state.control = control;
        }
        Ok(goes_on)
    }

    /// A `switch`.
    pub(super) fn switch(
        &mut self,
        frame: &mut Frame<'a>,
        selector: Handle<Expression>,
        cases: &[SwitchCase],
        state: &mut State,
    ) -> Followed<bool> {
        let chosen = frame[selector].scalar().certain().and_then(|selector| {
            let matching = cases.iter().position(|case| match case.value {
                SwitchValue::I32(value) => f64::from(value) == selector,
                SwitchValue::U32(value) => f64::from(value) == selector,
                SwitchValue::Default => false,
            });
            matching.or_else(|| cases.iter().position(|c| c.value == SwitchValue::Default))
        });
        let (control, jumps) = (state.control, frame.exits.taken);
        state.control |= frame[selector].texels();
        let outer = frame.exits.broken.take();
        let mut entering = None;
        for (index, case) in cases.iter().enumerate() {
            if chosen.is_none_or(|chosen| chosen == index) {
                self.spend(1 + state.slots.len() / 4)?;
                state.clone().flow_into(&mut entering);
            }
            if let Some(mut inside) = entering.take()
                && self.block(frame, &case.body, &mut inside)?
            {
                match case.fall_through {
                    true => entering = Some(inside),
                    false => frame.exits.break_out(inside),
                }
            }
        }
        let goes_on = resume(state, replace(&mut frame.exits.broken, outer));
        frame.exits.taken.breaks = jumps.breaks;
        if jumps == frame.exits.taken {
            state.control = control;
        }
        Ok(goes_on)
    }

    /// A loop. Iterations that certainly happen are run one by one, which gives each tap its own
    /// offset. The rest are run together, widening the state until it holds them all.
    pub(super) fn repeat(
        &mut self,
        frame: &mut Frame<'a>,
        blocks: [&Block; 2],
        break_if: Option<Handle<Expression>>,
        state: &mut State,
    ) -> Followed<bool> {
        if self.loops == 0 {
            self.unroll_until = self.steps_left.saturating_sub(UNROLL_STEPS);
        }
        self.loops += 1;
        let (control, jumps) = (state.control, frame.exits.taken);
        let outer = (frame.exits.broken.take(), frame.exits.continued.take());
        let mut how = Merge::WidenPlain;
        loop {
            self.spend(1 + state.slots.len() / 4)?;
            let (mut next, effort) = (state.clone(), self.findings.effort);
            if !self.iterate(frame, blocks, break_if, &mut next)? {
                break;
            }
            let certain = frame.exits.taken.leaving_loop() == jumps.leaving_loop();
            if certain && self.steps_left > self.unroll_until {
                *state = next;
                continue;
            }
            let iteration = self.findings.effort.since(&effort);
            self.findings.effort.add_many(&iteration);
            if !state.absorb(&next, replace(&mut how, Merge::Widen)) {
                break;
            }
        }
        self.loops -= 1;
        let exits = &mut frame.exits;
        let goes_on = resume(state, replace(&mut exits.broken, outer.0));
        exits.continued = outer.1;
        (exits.taken.breaks, exits.taken.continues) = (jumps.breaks, jumps.continues);
        if jumps == exits.taken {
            state.control = control;
        }
        Ok(goes_on)
    }

    /// One iteration. Returns whether another can follow.
    fn iterate(
        &mut self,
        frame: &mut Frame<'a>,
        [body, continuing]: [&Block; 2],
        break_if: Option<Handle<Expression>>,
        state: &mut State,
    ) -> Followed<bool> {
        let (control, jumps) = (state.control, frame.exits.taken);
        if self.block(frame, body, state)? {
            take(state).flow_into(&mut frame.exits.continued);
        }
        if !resume(state, frame.exits.continued.take()) {
            return Ok(false);
        }
        if frame.exits.taken.leaving_loop() == jumps.leaving_loop() {
            state.control = control;
        }
        if !self.block(frame, continuing, state)? {
            return Ok(false);
        }
        let Some(condition) = break_if else {
            return Ok(true);
        };
        let stops = frame[condition].scalar().certain();
        state.control |= frame[condition].texels();
        if stops != Some(0.0) {
            frame.exits.break_out(state.clone());
        }
        Ok(stops.is_none_or(|stops| stops == 0.0))
    }
}
