//! Uses `counter < limit` and the like to bound a local, which keeps the radius of a long loop.

use naga::{
    Arena, BinaryOperator, Expression, Handle, Literal, LocalVariable, Statement, UnaryOperator,
};

use super::memory::State;
use super::{Frame, Interpreter};
use crate::shader::analysis::domain::{Interval, Number, Sizes, Value};

/// How many statements back, and how many operators deep, a condition is followed.
const LOOK_BACK: usize = 16;
const MAX_NESTING: usize = 6;

type Local = Handle<LocalVariable>;

/// The statements that led to a branch.
#[derive(Clone, Copy)]
pub struct Trail<'t> {
    /// Those in which the condition was computed.
    earlier: &'t [Statement],
    /// Those of the branch's own block, from the `if` that holds `earlier` onwards.
    since: &'t [Statement],
    nesting: usize,
}

impl<'t> Trail<'t> {
    /// For a branch that comes after `earlier` in its block.
    pub fn new(earlier: &'t [Statement]) -> Self {
        let earlier = &earlier[earlier.len().saturating_sub(LOOK_BACK)..];
        Self { earlier, since: &[], nesting: 0 }
    }

    /// The local that `load` reads, and the index of the statement that does so.
    fn find(
        &self,
        expressions: &Arena<Expression>,
        load: Handle<Expression>,
    ) -> Option<(Local, usize)> {
        let Expression::Load { pointer } = expressions[load] else {
            return None;
        };
        let Expression::LocalVariable(local) = expressions[pointer] else {
            return None;
        };
        let index = load.index() as u32;
        let at = self.earlier.iter().rposition(|statement| match statement {
            Statement::Emit(range) => range.index_range().contains(&index),
            _ => false,
        })?;
        Some((local, at))
    }
}

/// Whether `statements` may change `local`, looking into `depth` levels of `if`.
fn may_write(
    expressions: &Arena<Expression>,
    statements: &[Statement],
    local: Local,
    depth: usize,
) -> bool {
    statements.len() > LOOK_BACK
        || statements.iter().any(|statement| match statement {
            Statement::Emit(_) => false,
            Statement::Store { pointer, .. } => {
                !matches!(expressions[*pointer], Expression::LocalVariable(other) if other != local)
            }
            // A callee needs a pointer, and one to a scalar is the variable itself.
            Statement::Call { arguments, .. } => {
                arguments.iter().any(|&a| expressions[a] == Expression::LocalVariable(local))
            }
            Statement::If { accept, reject, .. } if depth > 0 => {
                [accept, reject].iter().any(|arm| may_write(expressions, arm, local, depth - 1))
            }
            _ => true,
        })
}

impl<'a> Interpreter<'a> {
    /// Bounds the locals in `state`, given whether `condition` holds.
    pub(super) fn narrow(
        &self,
        frame: &Frame<'a>,
        trail: Trail<'_>,
        condition: Handle<Expression>,
        holds: bool,
        state: &mut State,
    ) -> Option<()> {
        if trail.nesting == MAX_NESTING {
            return None;
        }
        let trail = Trail { nesting: trail.nesting + 1, ..trail };
        match frame.function.expressions[condition] {
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => {
                self.narrow(frame, trail, expr, !holds, state)
            }
            Expression::Binary { op, left, right } => match (op, holds) {
                (BinaryOperator::And | BinaryOperator::LogicalAnd, true)
                | (BinaryOperator::InclusiveOr | BinaryOperator::LogicalOr, false) => {
                    self.narrow(frame, trail, left, holds, state);
                    self.narrow(frame, trail, right, holds, state)
                }
                _ => self.narrow_counter(frame, trail, op, [left, right], holds, state),
            },
            _ => self.narrow_short_circuit(frame, trail, condition, holds, state),
        }
    }

    /// naga writes `a && b` as `if a { t = b; } else { t = false; }`, and `a || b` likewise.
    /// Where `t` is not that constant, the first arm ran.
    fn narrow_short_circuit(
        &self,
        frame: &Frame<'a>,
        trail: Trail<'_>,
        result: Handle<Expression>,
        holds: bool,
        state: &mut State,
    ) -> Option<()> {
        let expressions = &frame.function.expressions;
        let (local, loaded) = trail.find(expressions, result)?;
        let at = trail.earlier[..loaded].iter().rposition(|s| !matches!(s, Statement::Emit(_)))?;
        let Statement::If { condition, accept, reject } = &trail.earlier[at] else {
            return None;
        };
        let last_stored = |arm: &[Statement]| match *arm.last()? {
            Statement::Store { pointer, value } => {
                (expressions[pointer] == Expression::LocalVariable(local)).then_some(value)
            }
            _ => None,
        };
        let (second, otherwise) = (last_stored(accept)?, last_stored(reject)?);
        if expressions[otherwise] != Expression::Literal(Literal::Bool(!holds)) {
            return None;
        }
        self.narrow(frame, trail, *condition, true, state);
        let since = if trail.since.is_empty() { &trail.earlier[at..] } else { trail.since };
        self.narrow(frame, Trail { earlier: accept, since, ..trail }, second, holds, state)
    }

    fn narrow_counter(
        &self,
        frame: &Frame<'a>,
        trail: Trail<'_>,
        op: BinaryOperator,
        [left, right]: [Handle<Expression>; 2],
        holds: bool,
        state: &mut State,
    ) -> Option<()> {
        let expressions = &frame.function.expressions;
        let (local, loaded) = trail.find(expressions, left)?;
        // The comparison says nothing about a value that was stored after it.
        let later = [&trail.earlier[loaded..], trail.since];
        if later.iter().any(|later| may_write(expressions, later, local, MAX_NESTING)) {
            return None;
        }
        let (kind, limit) = (self.kind_of(frame, left), frame[right].scalar());
        let Value::All(counter) = &mut state.slots[frame.first_local + local.index()] else {
            return None;
        };
        // A comparison of floats also fails for a NaN.
        let informative = holds || kind.is_integer();
        if !informative || !counter.number.is_plain() || limit.sizes != Sizes::NONE {
            return None;
        }
        let (below, strict) = match op {
            BinaryOperator::Less => (holds, holds),
            BinaryOperator::LessEqual => (holds, !holds),
            BinaryOperator::Greater => (!holds, holds),
            BinaryOperator::GreaterEqual => (!holds, !holds),
            _ => return None,
        };
        let limit = kind.read(&limit.number).bounds();
        let Interval { lo, hi, nominal } = kind.read(&counter.number).bounds();
        let (lo, hi) = match (below, strict && kind.is_integer()) {
            (true, true) => (lo, hi.min(limit.hi.ceil() - 1.0)),
            (true, false) => (lo, hi.min(limit.hi)),
            (false, true) => (lo.max(limit.lo.floor() + 1.0), hi),
            (false, false) => (lo.max(limit.lo), hi),
        };
        if lo <= hi {
            let bounds = Interval::between(lo, hi).meaning(nominal);
            counter.number = Number::plain(bounds, counter.number.varies);
        }
        Some(())
    }
}
