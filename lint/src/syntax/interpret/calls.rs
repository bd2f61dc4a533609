//! Calls of functions and methods.

use syn::{Expr, FnArg, Item, ItemStruct, ReceiverKind};

use super::control::cfg_of;
use super::value::Value;
use super::{Function, Interpreter, Jump, Outcome, Variable};
use crate::frame::BlockKind;
use crate::syntax::arguments::{is_configured, last_name};
use crate::syntax::modules::{Scope, address};
use crate::syntax::names::{Def, Namespace, segments};
use crate::syntax::pass::{GraphAttribute, read_graph_attribute};

/// How deep calls are followed.
pub(super) const MAX_DEPTH: usize = 32;

impl<'a> Interpreter<'a, '_> {
    /// Follows the body of `function`.
    pub fn enter(&mut self, function: Function<'a>, arguments: Vec<Value<'a>>) -> Outcome<'a> {
        let outer = (self.first_variable, self.block);
        self.first_variable = self.variables.len();
        self.stack.push(function);
        let obscured = std::mem::replace(&mut self.obscured, function.generic_names().collect());
        if let Some(attribute) = function.graph_attribute() {
            let GraphAttribute { levels, budget, .. } =
                read_graph_attribute(function.scope.file, attribute);
            self.open_block(
                BlockKind::Graph { levels, budget },
                function.scope.site(attribute.path()),
            );
        }
        let outcome = self.scoped(|this| {
            this.scope = function.scope;
            for (input, value) in function.signature.inputs.iter().zip(arguments) {
                match input {
                    FnArg::Typed(typed) => _ = this.matches(&typed.pat, value, None)?,
                    FnArg::Receiver(receiver) => this.variables.push(Variable {
                        name: "self".to_owned(),
                        value,
                        is_mutable: receiver.mutability.is_some(),
                        is_volatile: false,
                    }),
                }
            }
            this.eval_block(function.body)
        });
        self.stack.pop();
        self.obscured = obscured;
        (self.first_variable, self.block) = outer;
        returned(outcome)
    }

    /// Follows a call if it can touch the graph and its body is known.
    fn call(
        &mut self,
        expr: &'a Expr,
        name: impl quote::ToTokens,
        function: Option<Function<'a>>,
        arguments: Vec<Value<'a>>,
    ) -> Outcome<'a> {
        let can_follow = |function: &Function<'a>| {
            let is_plain = |input: &FnArg| !matches!(input, FnArg::Typed(typed) if is_configured(&typed.attrs));
            function.signature.asyncness.is_none()
                && function.signature.inputs.len() == arguments.len()
                && function.signature.inputs.iter().all(is_plain)
                && self.stack.len() < MAX_DEPTH
                && !self.stack.iter().any(|active| std::ptr::eq(active.body, function.body))
        };
        let scope = self.scope;
        let Some(function) =
            function.filter(|f| arguments.iter().any(Value::is_tracked) && can_follow(f))
        else {
            self.hand_over(&arguments, || scope.site(name));
            return Ok(self.unknown(expr));
        };
        self.path.called.push(address(function.body));
        let outer = self.entry;
        self.entry = outer.or_else(|| Some(scope.site(name)));
        let result = self.within(address(expr), |this| this.enter(function, arguments));
        self.entry = outer;
        result
    }

    pub fn eval_call(&mut self, expr: &'a Expr, call: &'a syn::ExprCall) -> Outcome<'a> {
        let path = match &*call.func {
            Expr::Path(path)
                if path.qself.is_none()
                    && self.root_of(&call.func).is_none()
                    && call.args.iter().all(|a| cfg_of(a).is_none()) =>
            {
                &path.path
            }
            _ => return Ok(self.opaque(expr)),
        };
        let def = self.resolve(&segments(path), Namespace::Value);
        let foreign = match &def {
            Def::Foreign(full) => Vec::from_iter(full.iter().map(String::as_str)),
            _ => Vec::new(),
        };
        if let ([.., "mem", "swap"], [Expr::Reference(a), Expr::Reference(b)]) =
            (foreign.as_slice(), Vec::from_iter(&call.args).as_slice())
        {
            let (first, second) = (self.eval(&a.expr)?, self.eval(&b.expr)?);
            self.assign(&a.expr, second)?;
            self.assign(&b.expr, first)?;
            return Ok(Value::UNIT);
        }
        let mut arguments = self.eval_all(&call.args)?;
        let function = match (&def, foreign.as_slice(), arguments.len()) {
            (_, ["Some"], 1) => return Ok(Value::Option(arguments.pop().map(Box::new))),
            (_, ["Vec", "new" | "with_capacity"], _) => return Ok(Value::List(Vec::new())),
            (&Def::Item(scope, Item::Fn(item)), ..) => Some(Function::free(scope, item)),
            _ => match segments(path).as_slice() {
                [owner @ .., name] if !owner.is_empty() => {
                    self.struct_named(owner).and_then(|owner| self.inherent(owner, name))
                }
                _ => None,
            },
        };
        self.call(expr, path, function, arguments)
    }

    pub fn eval_method_call(
        &mut self,
        expr: &'a Expr,
        call: &'a syn::ExprMethodCall,
    ) -> Outcome<'a> {
        if call.args.iter().any(|argument| cfg_of(argument).is_some()) {
            return Ok(self.opaque(expr));
        }
        let (mut receiver, name) = (self.eval(&call.receiver)?, call.method.to_string());
        if let Value::Graph = receiver
            && let Some(result) = self.eval_graph_block(call, &name)
        {
            return result;
        }
        let mut arguments = self.eval_all(&call.args)?;
        let known = match receiver {
            Value::Graph => self.graph_method(call, &name, &arguments),
            _ => self.shape_method(expr, &receiver, &name, &arguments),
        };
        if let Some(result) =
            known.or_else(|| self.standard_method(&call.receiver, &receiver, &name, &arguments))
        {
            return Ok(result);
        }
        if name == "create_texture" {
            self.created.insert(self.unknown(expr).identity(), self.scope.site(&call.method));
        }
        if let (Value::List(items), "push", 1) = (&mut receiver, name.as_str(), arguments.len()) {
            items.append(&mut arguments);
            self.assign(&call.receiver, receiver)?;
            return Ok(Value::UNIT);
        }
        let owner = match (&receiver, &*call.receiver) {
            (Value::Struct(value), _) => value.item,
            (_, Expr::Path(path)) if path.path.is_ident("self") => {
                self.struct_named(&["Self".to_owned()])
            }
            _ => None,
        };
        let method = owner.and_then(|owner| self.inherent(owner, &name));
        let takes_copy = |method: Function<'_>| {
            matches!(
                method.signature.receiver().map(|r| &r.kind),
                Some(ReceiverKind::Value | ReceiverKind::Reference(_, _, None))
            )
        };
        // Any other method may borrow its receiver mutably.
        if !method.is_some_and(takes_copy) && !matches!(receiver, Value::Graph) {
            if let Some(index) =
                self.root_of(&call.receiver).filter(|&index| self.variables[index].is_mutable)
            {
                self.release(index);
            }
            if method.is_some() {
                self.escape(&receiver);
                receiver = self.lose(&call.receiver, &receiver);
                self.escape(&receiver);
            }
        }
        arguments.insert(0, receiver);
        self.call(expr, &call.method, method, arguments)
    }

    /// The methods of `Option`, `Vec` and iterators that graphs tend to use.
    fn standard_method(
        &mut self,
        receiver_expr: &'a Expr,
        receiver: &Value<'a>,
        name: &str,
        arguments: &[Value<'a>],
    ) -> Option<Value<'a>> {
        Some(match (receiver, name, arguments) {
            (Value::List(_), "iter" | "into_iter" | "copied" | "cloned" | "to_vec", []) => {
                receiver.clone()
            }
            (
                Value::List(_) | Value::Option(_) | Value::Resource(_) | Value::Shape(_),
                "clone",
                [],
            ) => receiver.clone(),
            (Value::List(items), "len", []) => Value::Int(items.len() as i64),
            (Value::List(items), "rev", []) => Value::List(items.iter().rev().cloned().collect()),
            (Value::List(items), "enumerate", []) => Value::List(
                (0..)
                    .zip(items)
                    .map(|(i, item)| Value::List(vec![Value::Int(i), item.clone()]))
                    .collect(),
            ),
            (Value::List(items), "windows", &[Value::Int(size @ 1..=4)]) => {
                Value::List(items.windows(size as usize).map(|w| Value::List(w.to_vec())).collect())
            }
            (Value::Option(inner), "is_some", []) => Value::Bool(inner.is_some()),
            (Value::Option(inner), "is_none", []) => Value::Bool(inner.is_none()),
            (Value::Option(Some(inner)), "unwrap" | "expect" | "unwrap_or", _) => (**inner).clone(),
            (Value::Option(None), "unwrap_or", [other]) => other.clone(),
            (Value::Bool(_) | Value::Unknown(_), "then_some", [value])
                if value.is_tracked() && !self.route.joins_branches =>
            {
                Value::Option(
                    self.is_true(receiver_expr, receiver).then(|| Box::new(value.clone())),
                )
            }
            (&Value::Unknown(symbol), "is_some" | "is_none", []) => {
                let is_some = self.part(symbol, "is some", receiver_expr);
                Value::Unknown(if name == "is_some" { is_some } else { is_some.negated() })
            }
            _ => return None,
        })
    }

    /// The struct of this crate that `path` names here.
    pub fn struct_named(&self, path: &[String]) -> Option<(&'a Scope<'a>, &'a ItemStruct)> {
        match path {
            [name] if name == "Self" => {
                let function = self.stack.last()?;
                self.implemented(function.scope, function.owner?)
            }
            _ => as_struct(self.resolve(path, Namespace::Type)),
        }
    }

    fn implemented(
        &self,
        scope: &'a Scope<'a>,
        block: &syn::ItemImpl,
    ) -> Option<(&'a Scope<'a>, &'a ItemStruct)> {
        match &*block.self_ty {
            syn::Type::Path(ty) if ty.qself.is_none() => {
                as_struct(self.krate.modules.resolve(scope, &ty.path, Namespace::Type))
            }
            _ => None,
        }
    }

    /// The `impl` blocks in `home` and in the caller's module.
    fn impls_near(
        &self,
        home: &'a Scope<'a>,
    ) -> impl Iterator<Item = (&'a Scope<'a>, &'a syn::ItemImpl)> {
        [home, self.scope.module()].into_iter().flat_map(|scope| {
            scope.items.iter().filter_map(move |&item| match item {
                Item::Impl(block) => Some((scope, block)),
                _ => None,
            })
        })
    }

    pub fn implements_drop(&self, (home, owner): (&'a Scope<'a>, &'a ItemStruct)) -> bool {
        self.impls_near(home).any(|(scope, block)| {
            block.trait_.as_ref().is_some_and(|(path, ..)| last_name(path) == "Drop")
                && self.implemented(scope, block).is_some_and(|(_, item)| std::ptr::eq(item, owner))
        })
    }

    /// The inherent method `name` of a struct, if it stands beside the struct or the caller.
    fn inherent(
        &self,
        (home, owner): (&'a Scope<'a>, &'a ItemStruct),
        name: &str,
    ) -> Option<Function<'a>> {
        // Each instance of a generic struct can have a method of that name.
        let has_twins =
            owner.generics.type_params().count() + owner.generics.const_params().count() > 0;
        let blocks = self.impls_near(home).filter(|(_, block)| block.trait_.is_none());
        let methods = blocks.flat_map(|(scope, block)| Function::methods(scope, block));
        let mut found = methods.filter(|method| method.signature.ident == name);
        let is_owners = |method: &Function<'a>| {
            method
                .owner
                .and_then(|block| self.implemented(method.scope, block))
                .is_some_and(|(_, item)| std::ptr::eq(item, owner))
        };
        let varies = |method: &Function<'a>| {
            is_configured(method.attributes)
                || method.owner.is_some_and(|block| is_configured(&block.attrs))
        };
        found.find(is_owners).filter(|method| !has_twins && !varies(method))
    }
}

fn as_struct<'a>(def: Def<'a>) -> Option<(&'a Scope<'a>, &'a ItemStruct)> {
    match def {
        Def::Item(scope, Item::Struct(item)) => Some((scope, item)),
        _ => None,
    }
}

/// The value of a function or a closure, however it ends.
pub(super) fn returned(outcome: Outcome<'_>) -> Outcome<'_> {
    match outcome {
        Err(Jump::Return(value)) => Ok(value),
        outcome => outcome,
    }
}
