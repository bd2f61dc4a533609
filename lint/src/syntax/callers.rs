//! Finds the graph functions that may be only a part of a frame.
//!
//! Such a function may find its output drawn to already, whether or not the call can be followed.

use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Expr, Pat};

use super::arguments::last_name;
use super::items::{Found, Function};
use super::pass::graph_parameter;

/// Adds the names of what `function` calls with a graph that it may use for more than that call.
pub(super) fn add_parts(function: Function<'_>, found: &mut Found<'_>) {
    let mut calls = Calls::default();
    calls.visit_block(function.body);
    found.optimizes |= calls.all.iter().any(|call| call.name == "optimize");
    let parts = &mut found.parts;
    if let Some(graph) = graph_parameter(function.signature) {
        let others = calls.all.iter().filter(|call| call.arguments.contains(&graph));
        parts.extend(others.map(|call| call.name.clone()));
    }
    // As in `renderer.render(encoder, |g| { scene(g); overlay(g) })`.
    for closure in calls.closures {
        let graph = match closure.inputs.first() {
            Some(Pat::Type(typed)) => Some(&*typed.pat),
            pattern => pattern,
        };
        let Some(Pat::Ident(graph)) = graph else { continue };
        let mut inner = Calls::default();
        inner.visit_expr(&closure.body);
        let is_graph = |name: &&&syn::Ident| ***name == graph.ident;
        if inner.variables.iter().filter(is_graph).count() > 1 {
            let calls = inner.all.into_iter().filter(|call| call.arguments.contains(&&graph.ident));
            parts.extend(calls.map(|call| call.name));
        }
    }
}

struct Call<'a> {
    name: String,
    /// Those that are variables, or references to them.
    arguments: Vec<&'a syn::Ident>,
}

#[derive(Default)]
struct Calls<'a> {
    all: Vec<Call<'a>>,
    closures: Vec<&'a syn::ExprClosure>,
    variables: Vec<&'a syn::Ident>,
}

fn variable(expr: &Expr) -> Option<&syn::Ident> {
    match expr {
        Expr::Path(path) => path.path.get_ident(),
        Expr::Reference(borrow) => variable(&borrow.expr),
        _ => None,
    }
}

impl<'a> Visit<'a> for Calls<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let mut add = |name, arguments: &'a syn::punctuated::Punctuated<Expr, _>| {
            self.all.push(Call { name, arguments: arguments.iter().filter_map(variable).collect() })
        };
        match expr {
            Expr::Call(call) if let Expr::Path(path) = &*call.func => {
                add(last_name(&path.path), &call.args)
            }
            Expr::MethodCall(call) => add(call.method.unraw().to_string(), &call.args),
            Expr::Closure(closure) => self.closures.push(closure),
            Expr::Path(path) => self.variables.extend(path.path.get_ident()),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
