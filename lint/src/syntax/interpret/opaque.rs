//! What happens to values when code cannot be followed.

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Expr, Lifetime as Label};

use super::Interpreter;
use super::value::Value;
use crate::Site;
use crate::frame::{Lifetime, builtin};

/// The names in a piece of code, and whether it can jump out of itself.
#[derive(Default)]
pub(in crate::syntax) struct Mentions {
    pub names: Vec<String>,
    pub jumps: bool,
    /// It has a `?`, or a macro that may hide a `return`.
    pub may_return: bool,
    loop_depth: u32,
}

impl Mentions {
    pub fn of(expr: &Expr) -> Self {
        let mut mentions = Self::default();
        mentions.visit_expr(expr);
        mentions
    }

    #[cfg(feature = "fixes")]
    pub fn of_statements(statements: &[syn::Stmt]) -> Self {
        let mut mentions = Self::default();
        statements.iter().for_each(|statement| mentions.visit_stmt(statement));
        mentions
    }

    pub fn of_tokens(tokens: &TokenStream) -> Self {
        let mut mentions = Self::default();
        mentions.add_tokens(tokens.clone());
        mentions
    }

    fn add_tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => self.names.push(name.to_string()),
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                // A format string can name variables too.
                TokenTree::Literal(text) => {
                    let text = text.to_string();
                    let names =
                        text.split('{').skip(1).filter_map(|rest| rest.split(['}', ':']).next());
                    self.names.extend(names.map(str::to_owned));
                }
                TokenTree::Punct(_) => {}
            }
        }
    }

    fn jump(&mut self, label: Option<&Label>) {
        self.jumps |= label.is_some() || self.loop_depth == 0;
    }
}

impl Visit<'_> for Mentions {
    fn visit_expr(&mut self, expr: &Expr) {
        let before = (self.jumps, self.may_return);
        let is_loop = matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_));
        match expr {
            Expr::Path(path) => self.names.extend(path.path.get_ident().map(ToString::to_string)),
            Expr::Return(_) => self.jumps = true,
            Expr::Try(_) => self.may_return = true,
            Expr::Break(jump) => self.jump(jump.label.as_ref()),
            Expr::Continue(jump) => self.jump(jump.label.as_ref()),
            _ => {}
        }
        self.loop_depth += u32::from(is_loop);
        visit::visit_expr(self, expr);
        self.loop_depth -= u32::from(is_loop);
        if matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
            (self.jumps, self.may_return) = before;
        }
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        self.may_return |= super::macros::is_unfamiliar(invocation);
        self.add_tokens(invocation.tokens.clone());
    }
}

impl<'a> Interpreter<'a, '_> {
    /// Hands `value` to code that is not followed.
    pub fn escape(&mut self, value: &Value<'a>) {
        value.leaves(&mut |leaf| match *leaf {
            Value::Resource(view) => {
                self.path.frame.resources[view.resource].lifetime = Lifetime::Unknown
            }
            Value::Graph => self.has_graph_escaped = true,
            Value::Unknown(symbol) if !symbol.is_frozen => _ = self.thawed.insert(symbol.root),
            _ => {}
        });
    }

    /// Hands `values` to code at `site`. If the graph is among them, that code may add passes.
    pub fn hand_over(&mut self, values: &[Value<'a>], site: impl FnOnce() -> Site) {
        let mut has_graph = false;
        for value in values {
            value.leaves(&mut |leaf| has_graph |= matches!(leaf, Value::Graph));
            self.escape(value);
        }
        if has_graph {
            self.add_unknown_pass(site());
        }
    }

    pub fn add_unknown_pass(&mut self, site: Site) {
        self.path.unfollowed.push(site);
        self.add_pass(&builtin::UNKNOWN, Vec::new(), site);
    }

    /// Gives up on what the variable at `index` holds, now and later, and returns what it held.
    pub fn release(&mut self, index: usize) -> Value<'a> {
        let variable = &mut self.variables[index];
        variable.is_volatile |= variable.is_mutable;
        let value = variable.value.clone();
        self.escape(&value);
        value
    }

    /// Whether code with these `mentions` can touch the graph or a resource.
    pub fn can_reach_graph(&self, mentions: &Mentions) -> bool {
        let mut variables = mentions.names.iter().filter_map(|name| self.variable(name));
        variables.any(|index| self.variables[index].value.is_tracked())
    }

    /// Passes over code with these `mentions`, which may do anything to the variables that it names.
    pub fn pass_over(&mut self, mentions: &Mentions, site: impl FnOnce() -> Site) {
        let indices: Vec<_> =
            mentions.names.iter().filter_map(|name| self.variable(name)).collect();
        let values: Vec<_> = indices.into_iter().map(|index| self.release(index)).collect();
        self.hand_over(&values, site);
        self.path.is_inexact |= mentions.jumps;
    }

    /// Passes over `expr`.
    pub fn opaque(&mut self, expr: &'a Expr) -> Value<'a> {
        let scope = self.scope;
        self.pass_over(&Mentions::of(expr), || scope.site(expr));
        self.unknown(expr)
    }
}
