//! Blocks, branches and loops.

use syn::{Attribute, BinOp, Expr, Pat, Stmt, UnOp};

use super::expressions::MAX_ITEMS;
use super::opaque::Mentions;
use super::value::{Symbol, Value};
use super::{Ending, Interpreter, Jump, Outcome, Question};
use crate::syntax::modules::address;

/// How many iterations stand for a loop whose length is unknown.
const SAMPLED_ITERATIONS: u32 = 2;

fn find_cfg(attributes: &[Attribute]) -> Option<&Attribute> {
    attributes.iter().find(|attribute| attribute.path().is_ident("cfg"))
}

/// The `#[cfg]` on an expression.
pub(super) fn cfg_of(expr: &Expr) -> Option<&Attribute> {
    macro_rules! attributes {
        ($($kind:ident)*) => {
            match expr {
                $(Expr::$kind(inner) => find_cfg(&inner.attrs),)*
                _ => None,
            }
        };
    }
    let own = attributes!(Array Assign Binary Block Break Call Cast Closure Continue Field ForLoop If Index Lit Loop Macro Match MethodCall Paren Path Reference Return Struct Try Tuple Unary Unsafe While);
    // syn hangs a statement's attributes on its leftmost operand.
    own.or_else(|| match expr {
        Expr::Assign(assign) => cfg_of(&assign.left),
        Expr::Binary(binary) => cfg_of(&binary.left),
        _ => None,
    })
}

fn has_label(label: &Option<syn::Label>, wanted: Option<&syn::Lifetime>) -> bool {
    wanted.is_none_or(|wanted| label.as_ref().is_some_and(|label| label.name.ident == wanted.ident))
}

/// How one iteration of a loop ends.
enum Iteration<'a> {
    Again,
    Done(Value<'a>),
}

impl<'a> Interpreter<'a, '_> {
    pub fn eval_control(&mut self, expr: &'a Expr) -> Outcome<'a> {
        if matches!(
            expr,
            Expr::If(_) | Expr::Match(_) | Expr::While(_) | Expr::Loop(_) | Expr::ForLoop(_)
        ) {
            let mentions = Mentions::of(expr);
            let is_joined = self.route.joins_branches && !matches!(expr, Expr::ForLoop(_));
            if !mentions.jumps && (is_joined || !self.can_reach_graph(&mentions)) {
                return self.skip(expr, &mentions);
            }
        }
        let value_of = |this: &mut Self, value: &'a Option<Box<Expr>>| {
            value.as_ref().map_or(Ok(Value::UNIT), |value| this.eval(value))
        };
        match expr {
            Expr::Block(block) => match self.eval_block(&block.block) {
                Err(Jump::Break(label @ Some(_), value)) if has_label(&block.label, label) => {
                    Ok(value)
                }
                outcome => outcome,
            },
            Expr::Unsafe(block) => self.eval_block(&block.block),
            Expr::If(branch) => {
                let taken = self.scoped(|this| {
                    this.holds(&branch.cond)?
                        .then(|| this.eval_block(&branch.then_branch))
                        .transpose()
                })?;
                match (taken, &branch.else_branch) {
                    (Some(value), _) => Ok(value),
                    (None, Some((_, otherwise))) => self.eval(otherwise),
                    (None, None) => Ok(Value::UNIT),
                }
            }
            Expr::Match(choice) => self.eval_match(choice),
            Expr::ForLoop(repeat) => self.eval_for(expr, repeat),
            Expr::While(repeat) => self.repeat(expr, |this, _| {
                let asked = this.asked;
                let goes_on = this.holds(&repeat.cond)?;
                let is_guess = this.asked > asked;
                Ok((
                    if goes_on {
                        this.iterate(&repeat.label, &repeat.body)?
                    } else {
                        Iteration::Done(Value::UNIT)
                    },
                    is_guess,
                ))
            }),
            Expr::Loop(repeat) => self.repeat(expr, |this, _| {
                let asked = this.asked;
                Ok((this.iterate(&repeat.label, &repeat.body)?, this.asked > asked))
            }),
            Expr::Break(jump) => Err(Jump::Break(jump.label.as_ref(), value_of(self, &jump.expr)?)),
            Expr::Continue(jump) => Err(Jump::Continue(jump.label.as_ref())),
            Expr::Return(jump) => Err(Jump::Return(value_of(self, &jump.expr)?)),
            Expr::Try(attempt) => match self.eval(&attempt.expr)? {
                Value::Option(Some(value)) => Ok(*value),
                Value::Option(None) => Err(Jump::Return(Value::Option(None))),
                value => {
                    self.may_return(attempt)?;
                    Ok(self.lose(expr, &value))
                }
            },
            _ => Ok(self.opaque(expr)),
        }
    }

    /// Passes over a branch or a loop that has no plain jump out of it.
    fn skip(&mut self, expr: &'a Expr, mentions: &Mentions) -> Outcome<'a> {
        let value = self.opaque(expr);
        if mentions.may_return {
            self.may_return(expr)?;
        }
        Ok(value)
    }

    /// Allows for code at `node` that may leave a helper early. A graph function that fails
    /// renders nothing, so there it is of no account.
    pub fn may_return<T>(&mut self, node: &T) -> Outcome<'a, ()> {
        if self.stack.len() == 1 || self.decide(self.fresh(node).part("return"), Question::Usual) {
            return Ok(());
        }
        Err(Jump::Return(self.unknown(node)))
    }

    pub fn eval_block(&mut self, block: &'a syn::Block) -> Outcome<'a> {
        self.scoped(|this| {
            this.scope = this.krate.modules.block(this.scope, block, false);
            this.obscure_names(block);
            let mut result = Value::UNIT;
            for statement in &block.stmts {
                let cfg = match statement {
                    Stmt::Local(local) => find_cfg(&local.attrs),
                    Stmt::Expr(expr, _) => cfg_of(expr),
                    Stmt::Macro(invocation) => find_cfg(&invocation.attrs),
                    Stmt::Item(_) => None,
                };
                if cfg.is_none_or(|cfg| this.is_compiled(cfg)) {
                    result = this.eval_statement(statement)?;
                }
            }
            Ok(result)
        })
    }

    fn is_compiled(&mut self, cfg: &'a Attribute) -> bool {
        let predicate = cfg
            .meta
            .require_list()
            .map(|list| list.tokens.to_string().replace(' ', ""))
            .unwrap_or_default();
        let symbol = match predicate.strip_prefix("not(").and_then(|rest| rest.strip_suffix(')')) {
            Some(inner) => Symbol::new(("cfg", inner)).negated(),
            None => Symbol::new(("cfg", predicate.as_str())),
        };
        self.decide(symbol, Question::Configured(cfg))
    }

    fn eval_statement(&mut self, statement: &'a Stmt) -> Outcome<'a> {
        match statement {
            Stmt::Expr(expr, None) => return self.eval(expr),
            Stmt::Expr(expr, Some(_)) => _ = self.eval(expr)?,
            Stmt::Macro(invocation) if invocation.semi_token.is_none() => {
                return self.eval_macro_statement(&invocation.mac);
            }
            Stmt::Macro(invocation) => _ = self.eval_macro_statement(&invocation.mac)?,
            // A local macro can use the variables before it, wherever it is invoked.
            Stmt::Item(syn::Item::Macro(definition)) => {
                let scope = self.scope;
                self.pass_over(&Mentions::of_tokens(&definition.mac.tokens), || {
                    scope.site(&definition.mac.path)
                });
            }
            Stmt::Item(_) => {}
            Stmt::Local(local) => match &local.init {
                None => self.declare_unset(&local.pat),
                Some(init) => {
                    let (value, count) =
                        (self.eval_scrutinee(&init.expr, [&local.pat])?, self.variables.len());
                    let question = init.diverge.is_some().then_some(&*init.expr);
                    if let (false, Some((_, otherwise))) =
                        (self.matches(&local.pat, value, question)?, &init.diverge)
                    {
                        self.variables.truncate(count);
                        self.eval(otherwise)?;
                        return Err(Jump::End(Ending::Diverges));
                    }
                }
            },
        }
        Ok(Value::UNIT)
    }

    /// Whether `condition` is true on this path. It declares what its `let`s bind.
    pub fn holds(&mut self, condition: &'a Expr) -> Outcome<'a, bool> {
        Ok(match condition {
            Expr::Paren(inner) => self.holds(&inner.expr)?,
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => !self.holds(&unary.expr)?,
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                self.holds(&both.left)? && self.holds(&both.right)?
            }
            Expr::Binary(either) if matches!(either.op, BinOp::Or(_)) => {
                self.holds(&either.left)? || self.holds(&either.right)?
            }
            Expr::Let(test) => {
                let value = self.eval_scrutinee(&test.expr, [&*test.pat])?;
                self.matches(&test.pat, value, Some(&test.expr))?
            }
            _ => {
                let value = self.eval(condition)?;
                self.is_true(condition, &value)
            }
        })
    }

    pub fn is_true(&mut self, condition: &'a Expr, value: &Value<'a>) -> bool {
        match *value {
            Value::Bool(value) => value,
            Value::Unknown(symbol) => self.decide(symbol, Question::Holds(condition)),
            _ => self.decide(self.fresh(condition), Question::Holds(condition)),
        }
    }

    fn eval_match(&mut self, choice: &'a syn::ExprMatch) -> Outcome<'a> {
        let value = self.eval_scrutinee(&choice.expr, choice.arms.iter().map(|arm| &arm.pat))?;
        for (index, arm) in choice.arms.iter().enumerate() {
            if find_cfg(&arm.attrs).is_some_and(|cfg| !self.is_compiled(cfg)) {
                continue;
            }
            // A `match` is exhaustive, so its last arm needs no switch.
            let question = (index + 1 < choice.arms.len()).then_some(&*choice.expr);
            let taken = self.scoped(|this| {
                this.matches(&arm.pat, value.clone(), question)?
                    .then(|| this.eval(&arm.body))
                    .transpose()
            })?;
            if let Some(result) = taken {
                return Ok(result);
            }
        }
        Err(Jump::End(Ending::Diverges))
    }

    fn iterate(
        &mut self,
        label: &Option<syn::Label>,
        body: &'a syn::Block,
    ) -> Outcome<'a, Iteration<'a>> {
        match self.eval_block(body) {
            Err(Jump::Break(wanted, value)) if has_label(label, wanted) => {
                Ok(Iteration::Done(value))
            }
            Err(Jump::Continue(wanted)) if has_label(label, wanted) => Ok(Iteration::Again),
            outcome => outcome.map(|_| Iteration::Again),
        }
    }

    fn eval_for(&mut self, expr: &'a Expr, repeat: &'a syn::ExprForLoop) -> Outcome<'a> {
        let over = self.eval(&repeat.expr)?;
        let items = match over {
            Value::List(items) => Ok(items),
            Value::Option(item) => Ok(Vec::from_iter(item.map(|item| *item))),
            Value::Unknown(symbol) => Err(self.part(symbol, "items", expr)),
            other => {
                self.lose(expr, &other);
                Err(self.fresh(expr))
            }
        };
        if items.is_err()
            && self.route.joins_branches
            && let mentions @ Mentions { jumps: false, .. } = Mentions::of(expr)
        {
            return self.skip(expr, &mentions);
        }
        // Knowing which iteration is the first keeps `if i == 0` from looking like a free choice.
        let is_enumerated =
            matches!(&*repeat.expr, Expr::MethodCall(call) if call.method == "enumerate");
        let is_counted = matches!(&*repeat.expr, Expr::Range(range) if matches!(range.start.as_deref(), Some(Expr::Lit(start)) if matches!(super::expressions::literal(&start.lit), Some(Value::Int(0)))));
        let counts =
            items.is_err() && (is_enumerated || is_counted) && !matches!(*repeat.pat, Pat::Wild(_));
        let result = self.repeat(expr, |this, index| {
            let item = match &items {
                Ok(items) => items.get(index as usize).cloned(),
                Err(all) => this
                    .decide(all.part(("more", index)), Question::Continues(&repeat.expr, index))
                    .then(|| {
                        let (count, item) =
                            (Value::Int(index.into()), Value::Unknown(all.part(index)));
                        match (is_counted, is_enumerated) {
                            (true, _) => count,
                            (_, true) => Value::List(vec![count, item]),
                            _ => item,
                        }
                    }),
            };
            let Some(item) = item else {
                return Ok((Iteration::Done(Value::UNIT), false));
            };
            this.matches(&repeat.pat, item, None)?;
            let iteration = this.iterate(&repeat.label, &repeat.body)?;
            if counts && index + 1 == SAMPLED_ITERATIONS {
                this.allow_for_more(expr);
            }
            Ok((iteration, items.is_err()))
        });
        result.map(|_| Value::UNIT)
    }

    /// Runs a loop. `step` runs one iteration, and says whether it was a guess that there was one.
    fn repeat(
        &mut self,
        expr: &'a Expr,
        mut step: impl FnMut(&mut Self, u32) -> Outcome<'a, (Iteration<'a>, bool)>,
    ) -> Outcome<'a> {
        let state = |this: &Self| {
            Vec::from_iter(
                this.variables[this.first_variable..]
                    .iter()
                    .filter(|v| v.is_mutable)
                    .map(|v| v.value.identity()),
            )
        };
        let mut guesses = 0;
        for index in 0..=MAX_ITEMS as u32 {
            let before = (guesses + 1 == SAMPLED_ITERATIONS).then(|| state(self));
            let (iteration, is_guess) =
                self.within((address(expr), index), |this| this.scoped(|this| step(this, index)))?;
            if let Iteration::Done(value) = iteration {
                return Ok(value);
            }
            guesses += u32::from(is_guess);
            if guesses == SAMPLED_ITERATIONS {
                // If the last iteration changed no variable, the next ones are only more of the same.
                if before != Some(state(self)) {
                    self.allow_for_more(expr);
                }
                return Ok(self.unknown(expr));
            }
        }
        Err(Jump::End(Ending::Exhausted))
    }

    /// Adds the path on which the loop `expr` goes on to do something new.
    fn allow_for_more(&mut self, expr: &'a Expr) {
        if !self.decide(self.fresh(expr).part("longer"), Question::Usual) {
            self.opaque(expr);
        }
    }
}
