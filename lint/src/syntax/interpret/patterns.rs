//! Matching values against patterns.

use quote::ToTokens;
use syn::visit::Visit;
use syn::{Expr, Pat};

use super::expressions::{literal, member_name};
use super::value::{Symbol, Value};
use super::{Interpreter, Outcome, Question, Variable};
use crate::syntax::arguments::last_name;
use crate::syntax::files::intern;
use crate::syntax::modules::address;

/// The variables that a pattern declares.
#[derive(Default)]
struct Bindings<'a>(Vec<&'a syn::PatIdent>);

impl<'a> Bindings<'a> {
    fn of(pattern: &'a Pat) -> Vec<&'a syn::PatIdent> {
        let mut bindings = Self::default();
        bindings.visit_pat(pattern);
        bindings.0
    }
}

impl<'a> Visit<'a> for Bindings<'a> {
    fn visit_pat_ident(&mut self, binding: &'a syn::PatIdent) {
        if !is_constant(binding) {
            self.0.push(binding);
        }
        syn::visit::visit_pat_ident(self, binding);
    }

    fn visit_expr(&mut self, _guard: &'a Expr) {}
}

/// By convention, a capital names a variant or a constant.
fn is_constant(binding: &syn::PatIdent) -> bool {
    binding.ident.to_string().starts_with(char::is_uppercase)
}

impl<'a> Interpreter<'a, '_> {
    /// Evaluates what `patterns` are matched against. A `ref mut` in one borrows it mutably.
    pub fn eval_scrutinee(
        &mut self,
        expr: &'a Expr,
        patterns: impl IntoIterator<Item = &'a Pat>,
    ) -> Outcome<'a> {
        let mut bindings = patterns.into_iter().flat_map(Bindings::of);
        if bindings.any(|binding| binding.by_ref.is_some() && binding.mutability.is_some()) {
            let value = self.opaque(expr);
            self.escape(&value);
            return Ok(value);
        }
        self.eval(expr)
    }

    fn declare(&mut self, binding: &syn::PatIdent, value: Value<'a>) {
        let name = binding.ident.to_string();
        if let Value::Resource(view) = value {
            self.path.frame.resources[view.resource].name.get_or_insert_with(|| intern(&name));
        }
        self.variables.push(Variable {
            name,
            value,
            is_mutable: binding.mutability.is_some(),
            is_volatile: false,
        });
    }

    /// Declares the variables of a `let` that assigns them later.
    pub fn declare_unset(&mut self, pattern: &'a Pat) {
        for binding in Bindings::of(pattern) {
            self.declare(binding, self.unknown(binding));
            self.variables.last_mut().into_iter().for_each(|variable| variable.is_mutable = true);
        }
    }

    /// Whether `value` matches `pattern` on this path, declaring what it binds. `asked_of` is the
    /// expression that gave the value, or `None` where the pattern cannot fail.
    pub fn matches(
        &mut self,
        pattern: &'a Pat,
        mut value: Value<'a>,
        asked_of: Option<&'a Expr>,
    ) -> Outcome<'a, bool> {
        let is_none = |pattern: &Pat| matches!(pattern, Pat::Ident(name) if name.ident == "None");
        let is_some = |path: &syn::Path| path.is_ident("Some");
        let has_rest = |parts: &syn::punctuated::Punctuated<Pat, _>| {
            parts.iter().any(|part| {
                matches!(part, Pat::Rest(_))
                    || matches!(part, Pat::Ident(rest) if rest.subpat.is_some())
            })
        };
        Ok(match (pattern, &mut value) {
            (Pat::Wild(_) | Pat::Rest(_), _) => true,
            (Pat::Paren(inner), _) => self.matches(&inner.pat, value, asked_of)?,
            (Pat::Type(typed), _) => self.matches(&typed.pat, value, asked_of)?,
            (Pat::Reference(inner), _) => self.matches(&inner.pat, value, asked_of)?,
            (Pat::Guard(guarded), _) => {
                self.matches(&guarded.pat, value, asked_of)? && self.holds(&guarded.guard)?
            }
            (Pat::Ident(binding), _) if !is_constant(binding) => {
                self.declare(binding, value.clone());
                match &binding.subpat {
                    Some((_, inner)) => self.matches(inner, value, asked_of)?,
                    None => true,
                }
            }
            (Pat::Or(options), _) => {
                for (index, option) in options.cases.iter().enumerate() {
                    let is_last = index + 1 == options.cases.len();
                    match asked_of {
                        None if !is_last => return Ok(self.guess(pattern, value, None)),
                        _ if self.matches(option, value.clone(), asked_of)? => return Ok(true),
                        _ => {}
                    }
                }
                false
            }
            (_, Value::Option(inner)) if is_none(pattern) => inner.is_none(),
            (_, &mut Value::Unknown(symbol)) if is_none(pattern) => {
                self.ask(self.part(symbol, "is some", pattern).negated(), pattern, asked_of)
            }
            (Pat::TupleStruct(some), Value::Option(inner))
                if is_some(&some.path) && some.elems.len() == 1 =>
            {
                match inner.take() {
                    Some(inner) => self.matches(&some.elems[0], *inner, asked_of)?,
                    None => false,
                }
            }
            (Pat::TupleStruct(some), &mut Value::Unknown(symbol))
                if is_some(&some.path) && some.elems.len() == 1 =>
            {
                let inner = Value::Unknown(self.part(symbol, "some", pattern));
                self.ask(self.part(symbol, "is some", pattern), pattern, asked_of)
                    && self.matches(&some.elems[0], inner, asked_of)?
            }
            (Pat::Lit(wanted), _) => match (literal(&wanted.lit), &value) {
                (Some(wanted), Value::Bool(_) | Value::Int(_) | Value::Text(_)) => {
                    wanted.identity() == value.identity()
                }
                (Some(Value::Bool(wanted)), &Value::Unknown(symbol))
                    if !self.thawed.contains(&symbol.root) =>
                {
                    self.ask(if wanted { symbol } else { symbol.negated() }, pattern, asked_of)
                }
                _ => self.guess(pattern, value, asked_of),
            },
            (
                Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::Slice(syn::PatSlice { elems, .. }),
                Value::List(items),
            ) if !has_rest(elems) => {
                elems.len() == items.len()
                    && self.all_match(elems.iter().zip(std::mem::take(items)), asked_of)?
            }
            (Pat::Tuple(tuple), &mut Value::Unknown(whole)) if !has_rest(&tuple.elems) => {
                let parts = tuple.elems.iter().enumerate().map(|(index, part)| {
                    (part, Value::Unknown(self.part(whole, index.to_string().as_str(), part)))
                });
                self.all_match(Vec::from_iter(parts), asked_of)?
            }
            (Pat::Struct(fields), Value::Struct(_)) => {
                let parts = fields.fields.iter().map(|field| {
                    Some((&*field.pat, value.member(&member_name(&field.member))?.clone()))
                });
                match parts.collect::<Option<Vec<_>>>() {
                    Some(parts) => self.all_match(parts, asked_of)?,
                    None => self.guess(pattern, value, asked_of),
                }
            }
            (Pat::Struct(fields), &mut Value::Unknown(whole))
                if asked_of.is_none() && last_name(&fields.path) != "Self" =>
            {
                let parts = fields.fields.iter().map(|field| {
                    (
                        &*field.pat,
                        Value::Unknown(self.part(
                            whole,
                            member_name(&field.member).as_str(),
                            field,
                        )),
                    )
                });
                self.all_match(Vec::from_iter(parts), None)?
            }
            _ => self.guess(pattern, value, asked_of),
        })
    }

    fn all_match(
        &mut self,
        parts: impl IntoIterator<Item = (&'a Pat, Value<'a>)>,
        asked_of: Option<&'a Expr>,
    ) -> Outcome<'a, bool> {
        for (pattern, value) in parts {
            if !self.matches(pattern, value, asked_of)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn ask(&mut self, symbol: Symbol, pattern: &'a Pat, asked_of: Option<&'a Expr>) -> bool {
        asked_of.is_none_or(|expr| self.decide(symbol, Question::Matches(expr, pattern)))
    }

    /// Matches by a switch, and binds unknown values.
    fn guess(&mut self, pattern: &'a Pat, value: Value<'a>, asked_of: Option<&'a Expr>) -> bool {
        let symbol = match value {
            Value::Unknown(symbol) => self.part(
                symbol,
                (address(self.scope), pattern.to_token_stream().to_string()),
                pattern,
            ),
            _ => {
                self.escape(&value);
                self.fresh(pattern)
            }
        };
        for binding in Bindings::of(pattern) {
            self.declare(binding, Value::Unknown(symbol.part(binding.ident.to_string())));
        }
        self.ask(symbol, pattern, asked_of)
    }
}
