//! Macro invocations, which are never expanded.

use syn::Stmt;

use super::opaque::Mentions;
use super::value::{Symbol, Value};
use super::{Ending, Interpreter, Jump, Outcome};
use crate::syntax::arguments::last_name;
use crate::syntax::modules::address;

pub(in crate::syntax) const DIVERGING: [&str; 4] =
    ["panic", "unreachable", "todo", "unimplemented"];

/// These neither return early, nor declare anything, nor keep their arguments.
#[rustfmt::skip]
pub(in crate::syntax) const HARMLESS: [&str; 19] = [
    "print", "println", "eprint", "eprintln", "format", "matches", "cfg", "concat",
    "assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne",
    "trace", "debug", "info", "warn", "error",
];

/// Whether `invocation` may expand to anything.
pub(super) fn is_unfamiliar(invocation: &syn::Macro) -> bool {
    let name = last_name(&invocation.path);
    name != "vec" && !HARMLESS.iter().chain(&DIVERGING).any(|known| *known == name)
}

impl<'a> Interpreter<'a, '_> {
    pub fn eval_macro(&mut self, invocation: &'a syn::Macro) -> Outcome<'a> {
        let name = last_name(&invocation.path);
        if DIVERGING.contains(&name.as_str()) {
            return Err(Jump::End(Ending::Diverges));
        }
        if name == "cfg" {
            let predicate = invocation.tokens.to_string().replace(' ', "");
            return Ok(Value::Unknown(Symbol::new(("cfg", predicate.as_str()))));
        }
        let is_unfamiliar = is_unfamiliar(invocation);
        if !is_unfamiliar && let Some(arguments) = self.krate.modules.arguments_of(invocation) {
            let values = self.within(address(invocation), |this| this.eval_all(arguments))?;
            return Ok(if name == "vec" { Value::List(values) } else { self.unknown(invocation) });
        }
        let scope = self.scope;
        self.pass_over(&Mentions::of_tokens(&invocation.tokens), || scope.site(&invocation.path));
        if is_unfamiliar {
            self.may_return(invocation)?;
        }
        Ok(self.unknown(invocation))
    }

    /// A macro in statement position can also declare anew each variable that it is given.
    pub fn eval_macro_statement(&mut self, invocation: &'a syn::Macro) -> Outcome<'a> {
        let result = self.eval_macro(invocation)?;
        for name in declarable(invocation) {
            if let Some(index) = self.variable(&name) {
                let variable = &mut self.variables[index];
                variable.is_volatile |= !matches!(variable.value, Value::Graph);
            }
        }
        Ok(result)
    }

    /// Stops trusting the names of the items that the macros in `block` may declare.
    pub fn obscure_names(&mut self, block: &syn::Block) {
        for statement in &block.stmts {
            if let Stmt::Macro(invocation) = statement {
                self.obscured.extend(declarable(&invocation.mac));
            }
        }
    }
}

fn declarable(invocation: &syn::Macro) -> Vec<String> {
    match is_unfamiliar(invocation) {
        true => Mentions::of_tokens(&invocation.tokens).names,
        false => Vec::new(),
    }
}
