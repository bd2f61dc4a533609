//! Expressions that compute a value, and assignments.

use syn::ext::IdentExt;
use syn::{BinOp, Expr, Item, Lit, Member, RangeLimits, UnOp};

use super::value::{Struct, Symbol, Value};
use super::{Ending, Interpreter, Jump, Outcome, shapes};
use crate::syntax::arguments::is_configured;
use crate::syntax::files::intern;
use crate::syntax::modules::address;
use crate::syntax::names::{Def, Namespace, segments};

/// The longest range or array that is spelled out.
pub(super) const MAX_ITEMS: i64 = 4096;

/// The most parts that one value may have, and how many cost as much fuel as an expression.
const MAX_PARTS: u32 = 100_000;
const PARTS_PER_STEP: u32 = 16;

pub(super) fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

pub(super) fn literal<'a>(literal: &Lit) -> Option<Value<'a>> {
    match literal {
        Lit::Bool(value) => Some(Value::Bool(value.value)),
        Lit::Int(value) if value.suffix().starts_with('f') => {
            value.base10_parse().ok().map(Value::Float)
        }
        Lit::Int(value) => value.base10_parse().ok().map(Value::Int),
        Lit::Float(value) => value.base10_parse().ok().map(Value::Float),
        Lit::Str(text) if text.value().len() <= 64 => Some(Value::Text(intern(&text.value()))),
        _ => None,
    }
}

impl<'a> Interpreter<'a, '_> {
    pub fn eval(&mut self, expr: &'a Expr) -> Outcome<'a> {
        let fuel = self.fuel.checked_sub(1).filter(|_| !crate::stack::is_low());
        self.fuel = fuel.ok_or(Jump::End(Ending::Exhausted))?;
        let value = self.value_of(expr)?;
        self.pay_for(value.size())?;
        Ok(value)
    }

    /// Values are copied, so a few lines can make one that fills the memory.
    fn pay_for(&mut self, size: u32) -> Outcome<'a, ()> {
        let fuel = self.fuel.checked_sub(size / PARTS_PER_STEP).filter(|_| size <= MAX_PARTS);
        self.fuel = fuel.ok_or(Jump::End(Ending::Exhausted))?;
        Ok(())
    }

    fn value_of(&mut self, expr: &'a Expr) -> Outcome<'a> {
        Ok(match expr {
            Expr::Paren(inner) => self.eval(&inner.expr)?,
            Expr::Group(inner) => self.eval(&inner.expr)?,
            Expr::Lit(value) => literal(&value.lit).unwrap_or_else(|| self.unknown(expr)),
            Expr::Path(path) if path.qself.is_none() => self.eval_path(expr, &path.path)?,
            Expr::Reference(borrow) if borrow.mutability.is_none() => self.eval(&borrow.expr)?,
            Expr::Reference(borrow) => self.borrow_mutably(expr, &borrow.expr)?,
            Expr::Tuple(tuple) => self.eval_list(expr, &tuple.elems)?,
            Expr::Array(array) => self.eval_list(expr, &array.elems)?,
            Expr::Repeat(repeat) => match (self.eval(&repeat.expr)?, self.eval(&repeat.len)?) {
                (item, Value::Int(length @ 0..=64)) => {
                    self.pay_for(item.size() * length as u32)?;
                    Value::List(vec![item; length as usize])
                }
                (item, _) => self.lose(expr, &item),
            },
            Expr::Struct(literal)
                if !literal.fields.iter().any(|field| is_configured(&field.attrs)) =>
            {
                self.eval_struct(expr, literal)?
            }
            Expr::Field(field) => {
                let base = self.eval(&field.base)?;
                self.select(expr, base, &member_name(&field.member))
            }
            Expr::Index(index) => match (self.eval(&index.expr)?, self.eval(&index.index)?) {
                (base @ (Value::List(_) | Value::Unknown(_)), Value::Int(at)) => {
                    self.select(expr, base, &at.to_string())
                }
                (base, index) => self.lose(expr, &Value::List(vec![base, index])),
            },
            Expr::Range(range) => {
                let (Some(start), Some(end)) = (&range.start, &range.end) else {
                    return Ok(self.opaque(expr));
                };
                let is_closed = matches!(range.limits, RangeLimits::Closed(_));
                match (self.eval(start)?, self.eval(end)?) {
                    (Value::Int(start), Value::Int(end))
                        if end.saturating_sub(start) < MAX_ITEMS =>
                    {
                        Value::List(
                            (start..end.saturating_add(is_closed.into())).map(Value::Int).collect(),
                        )
                    }
                    (start, end) => Value::Unknown(Symbol::new((
                        "range",
                        start.identity(),
                        end.identity(),
                        is_closed,
                    ))),
                }
            }
            Expr::Cast(cast) => {
                match (self.eval(&cast.expr)?, crate::syntax::field::type_name(&cast.ty)) {
                    (Value::Int(value @ 0..=65_535), Some(ty))
                        if ["u32", "i32", "u64", "i64", "usize"].contains(&ty.as_str()) =>
                    {
                        Value::Int(value)
                    }
                    (Value::Unknown(symbol), Some(ty)) => Value::Unknown(symbol.part(ty)),
                    (value, _) => self.lose(expr, &value),
                }
            }
            Expr::Unary(unary) => match (unary.op, self.eval(&unary.expr)?) {
                (UnOp::Deref(_), Value::Unknown(symbol)) if self.thawed.contains(&symbol.root) => {
                    Value::Unknown(self.part(symbol, "*", expr))
                }
                (UnOp::Deref(_), value) if !matches!(value, Value::Struct(_)) => value,
                (UnOp::Not(_), Value::Bool(value)) => Value::Bool(!value),
                (UnOp::Not(_), Value::Unknown(symbol)) => Value::Unknown(symbol.negated()),
                (UnOp::Neg(_), Value::Int(value)) => Value::Int(value.saturating_neg()),
                (UnOp::Neg(_), Value::Float(value)) => Value::Float(-value),
                (_, value) => self.lose(expr, &value),
            },
            Expr::Binary(binary) => self.eval_binary(expr, binary)?,
            Expr::Assign(assign) => {
                let value = self.eval(&assign.right)?;
                self.assign(&assign.left, value)?;
                Value::UNIT
            }
            Expr::Call(call) => self.eval_call(expr, call)?,
            Expr::MethodCall(call) => self.eval_method_call(expr, call)?,
            Expr::Macro(invocation) => self.eval_macro(&invocation.mac)?,
            _ => self.eval_control(expr)?,
        })
    }

    /// The unknown result of `expr`, which took `value` in.
    pub fn lose(&mut self, expr: &'a Expr, value: &Value<'a>) -> Value<'a> {
        if value.is_tracked() {
            let scope = self.scope;
            self.hand_over(std::slice::from_ref(value), || scope.site(expr));
        }
        self.unknown(expr)
    }

    pub fn eval_all(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Outcome<'a, Vec<Value<'a>>> {
        exprs.into_iter().map(|expr| self.eval(expr)).collect()
    }

    fn eval_list(
        &mut self,
        whole: &'a Expr,
        items: impl IntoIterator<Item = &'a Expr> + Copy,
    ) -> Outcome<'a> {
        if items.into_iter().any(|item| super::control::cfg_of(item).is_some()) {
            return Ok(self.opaque(whole));
        }
        self.eval_all(items).map(Value::List)
    }

    fn eval_path(&mut self, expr: &'a Expr, path: &'a syn::Path) -> Outcome<'a> {
        if let Some(index) = path.get_ident().and_then(|name| self.variable(&name.to_string())) {
            let variable = &self.variables[index];
            return Ok(if variable.is_volatile {
                self.unknown(expr)
            } else {
                variable.value.clone()
            });
        }
        let names = segments(path);
        let is_generic = |f: &super::Function<'_>| f.generic_names().any(|name| name == names[0]);
        // What depends on a generic parameter or on `Self` is the same only within one call.
        if names[0] == "Self" || self.stack.last().is_some_and(is_generic) {
            return Ok(Value::Unknown(Symbol::new((
                self.entry,
                self.stack.len(),
                address(self.stack[self.stack.len() - 1].body),
                names,
            ))));
        }
        Ok(match self.resolve(&names, Namespace::Value) {
            Def::Item(scope, Item::Const(item)) if self.stack.len() < super::calls::MAX_DEPTH => {
                let outer = (self.first_variable, self.context, self.scope);
                (self.first_variable, self.context, self.scope) = (self.variables.len(), 0, scope);
                self.stack.push(self.stack[0]);
                let value = self.eval(&item.expr);
                self.stack.pop();
                (self.first_variable, self.context, self.scope) = outer;
                value?
            }
            Def::Item(..) => self.unknown(expr),
            Def::Foreign(full)
                if full.last().is_some_and(|name| name == "None") && full.len() == 1 =>
            {
                Value::Option(None)
            }
            Def::Foreign(full) if let Some(shape) = shapes::format_named(&full) => {
                Value::Shape(shape)
            }
            // By convention these are variants and associated constants, which do not change.
            _ if names.len() > 1 => Value::Unknown(Symbol::new((address(self.scope), names))),
            _ => self.unknown(expr),
        })
    }

    fn eval_struct(&mut self, expr: &'a Expr, literal: &'a syn::ExprStruct) -> Outcome<'a> {
        let mut fields = Vec::new();
        for field in &literal.fields {
            fields.push((member_name(&field.member), self.eval(&field.expr)?));
        }
        let rest = literal.rest.as_deref().map(|rest| self.eval(rest)).transpose()?;
        let Some((scope, item)) =
            self.struct_named(&segments(&literal.path)).filter(|_| literal.qself.is_none())
        else {
            let values = fields.into_iter().map(|(_, value)| value).chain(rest).collect();
            return Ok(self.lose(expr, &Value::List(values)));
        };
        if let Some(rest) = rest {
            for name in item
                .fields
                .iter()
                .filter_map(|field| Some(field.ident.as_ref()?.unraw().to_string()))
            {
                if fields.iter().all(|(given, _)| *given != name) {
                    let value = self.select(expr, rest.clone(), &name);
                    fields.push((name, value));
                }
            }
        }
        let value = Value::Struct(Box::new(Struct {
            item: Some((scope, item)),
            pass: self.krate.pass(scope, item),
            site: self.scope.site(&literal.path),
            fields,
        }));
        // Its destructor runs where no expression shows it.
        Ok(if self.implements_drop((scope, item)) { self.lose(expr, &value) } else { value })
    }

    /// The field or element `name` of `base`.
    pub fn select(&mut self, expr: &'a Expr, mut base: Value<'a>, name: &str) -> Value<'a> {
        if let Value::Unknown(whole) = base {
            return Value::Unknown(self.part(whole, name, expr));
        }
        base.member(name).cloned().unwrap_or_else(|| self.lose(expr, &base))
    }

    fn eval_binary(&mut self, expr: &'a Expr, binary: &'a syn::ExprBinary) -> Outcome<'a> {
        use BinOp::*;
        let left = self.eval(&binary.left)?;
        if let And(_) | Or(_) = binary.op {
            let stops_at = matches!(binary.op, Or(_));
            return Ok(match left {
                Value::Bool(value) if value == stops_at => left,
                Value::Bool(_) => self.eval(&binary.right)?,
                _ if is_plain(&binary.right) => Value::Unknown(Symbol::new((
                    stops_at,
                    left.identity(),
                    self.eval(&binary.right)?.identity(),
                ))),
                _ => self.opaque(&binary.right),
            });
        }
        let right = self.eval(&binary.right)?;
        let result = match (&left, &right, binary.op) {
            (&Value::Int(a), &Value::Int(b), op) => arithmetic(op, a, b),
            (Value::Bool(_) | Value::Text(_), Value::Bool(_) | Value::Text(_), Eq(_) | Ne(_)) => {
                Some(Value::Bool(
                    (left.identity() == right.identity()) == matches!(binary.op, Eq(_)),
                ))
            }
            _ => None,
        };
        let may_change = |value: &Value<'_>| matches!(value, Value::Unknown(symbol) if self.thawed.contains(&symbol.root));
        let is_vague = |value: &Value<'_>| {
            !matches!(
                value,
                Value::Unknown(_)
                    | Value::Int(_)
                    | Value::Float(_)
                    | Value::Bool(_)
                    | Value::Text(_)
            )
        };
        let result = result.unwrap_or_else(|| match binary.op {
            _ if [&left, &right].into_iter().any(|side| may_change(side) || is_vague(side)) => {
                self.unknown(expr)
            }
            Eq(_) | Ne(_) => {
                let equal = Symbol::new(("==", left.identity(), right.identity()));
                Value::Unknown(if let Eq(_) = binary.op { equal } else { equal.negated() })
            }
            op => Value::Unknown(Symbol::new((
                std::mem::discriminant(&op),
                left.identity(),
                right.identity(),
            ))),
        });
        if !matches!(binary.op, Eq(_) | Ne(_)) {
            self.lose(expr, &Value::List(vec![left, right]));
        }
        if matches!(
            binary.op,
            AddAssign(_)
                | SubAssign(_)
                | MulAssign(_)
                | DivAssign(_)
                | RemAssign(_)
                | BitXorAssign(_)
                | BitAndAssign(_)
                | BitOrAssign(_)
                | ShlAssign(_)
                | ShrAssign(_)
        ) {
            self.assign(&binary.left, result)?;
            return Ok(Value::UNIT);
        }
        Ok(result)
    }

    /// The variable that the place `expr` is a part of.
    pub fn root_of(&self, expr: &Expr) -> Option<usize> {
        match expr {
            Expr::Path(path) => self.variable(&path.path.get_ident()?.to_string()),
            Expr::Field(field) => self.root_of(&field.base),
            Expr::Index(index) => self.root_of(&index.expr),
            Expr::Paren(inner) => self.root_of(&inner.expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.root_of(&unary.expr),
            _ => None,
        }
    }

    /// `&mut place`, whose holder may write to the place at any later time.
    fn borrow_mutably(&mut self, expr: &'a Expr, place: &'a Expr) -> Outcome<'a> {
        let value = self.eval(place)?;
        if let Some(index) = self.root_of(place) {
            self.release(index);
        }
        self.escape(&value);
        let borrowed = self.lose(expr, &value);
        self.escape(&borrowed);
        Ok(borrowed)
    }

    pub fn assign(&mut self, place: &'a Expr, value: Value<'a>) -> Outcome<'a, ()> {
        let parts = match place {
            Expr::Infer(_) => return Ok(()),
            Expr::Tuple(tuple) => Some(&tuple.elems),
            Expr::Array(array) => Some(&array.elems),
            _ => None,
        };
        if let (Some(parts), Value::List(items)) = (parts, &value)
            && parts.len() == items.len()
        {
            return parts
                .iter()
                .zip(items.clone())
                .try_for_each(|(part, item)| self.assign(part, item));
        }
        if let Some((index, steps)) = self.locate(place)?
            && !self.variables[index].is_volatile
            && let Some(slot) = steps
                .iter()
                .try_fold(&mut self.variables[index].value, |whole, step| whole.member(step))
        {
            *slot = value;
        } else {
            self.opaque(place);
            self.escape(&value);
        }
        Ok(())
    }

    /// The variable and the members that lead to `place`, if they are known.
    fn locate(&mut self, place: &'a Expr) -> Outcome<'a, Option<(usize, Vec<String>)>> {
        let (base, step) = match place {
            Expr::Path(_) => return Ok(self.root_of(place).map(|index| (index, Vec::new()))),
            Expr::Field(field) => (&field.base, member_name(&field.member)),
            Expr::Index(index)
                if is_plain(&index.index)
                    && let Value::Int(at) = self.eval(&index.index)? =>
            {
                (&index.expr, at.to_string())
            }
            _ => return Ok(None),
        };
        Ok(self.locate(base)?.map(|(index, steps)| (index, [steps, vec![step]].concat())))
    }
}

/// Whether evaluating `expr` can change nothing.
fn is_plain(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => is_plain(&field.base),
        Expr::Paren(inner) => is_plain(&inner.expr),
        Expr::Unary(unary) => is_plain(&unary.expr),
        Expr::Binary(binary) => is_plain(&binary.left) && is_plain(&binary.right),
        _ => false,
    }
}

/// Integer arithmetic, where the result is the same in every integer type that can hold the operands.
fn arithmetic<'a>(op: BinOp, a: i64, b: i64) -> Option<Value<'a>> {
    use BinOp::*;
    let number = match op {
        Eq(_) => return Some(Value::Bool(a == b)),
        Ne(_) => return Some(Value::Bool(a != b)),
        Lt(_) => return Some(Value::Bool(a < b)),
        Le(_) => return Some(Value::Bool(a <= b)),
        Gt(_) => return Some(Value::Bool(a > b)),
        Ge(_) => return Some(Value::Bool(a >= b)),
        Add(_) | AddAssign(_) => a.checked_add(b),
        Sub(_) | SubAssign(_) => a.checked_sub(b),
        Mul(_) | MulAssign(_) => a.checked_mul(b),
        Div(_) | DivAssign(_) => a.checked_div(b),
        Rem(_) | RemAssign(_) => a.checked_rem(b),
        BitAnd(_) | BitAndAssign(_) => Some(a & b),
        BitOr(_) | BitOrAssign(_) => Some(a | b),
        BitXor(_) | BitXorAssign(_) => Some(a ^ b),
        Shr(_) | ShrAssign(_) => a.checked_shr(b.try_into().ok()?),
        Shl(_) | ShlAssign(_) if (0..=16).contains(&a) && (0..16).contains(&b) => Some(a << b),
        _ => None,
    };
    number.map(Value::Int)
}
