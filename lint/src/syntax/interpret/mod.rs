//! Follows one path through a graph function, and builds the frame that it would record.
//!
//! The body is interpreted, not run. Each condition that the source does not decide is a
//! *switch*, and the caller chooses its side. Code that cannot be followed makes the resources
//! that it can reach [`Lifetime::Unknown`], and nothing else.

mod calls;
mod control;
mod expressions;
mod graph;
mod macros;
mod opaque;
mod patterns;
mod shapes;
mod value;

#[cfg(feature = "plain")]
pub(super) use self::{
    macros::{DIVERGING, HARMLESS},
    shapes::format_named,
};

use std::hash::Hash;

use quote::ToTokens;
use rustc_hash::{FxHashMap, FxHashSet};
use syn::spanned::Spanned;

#[cfg(feature = "fixes")]
pub(super) use self::opaque::Mentions;
use self::value::{Symbol, Value, hash};
use super::Config;
use super::field::type_name;
use super::items::{Crate, Function};
use super::modules::{Scope, address};
use super::names::{Def, Namespace};
use super::pass::graph_position;
use crate::frame::{Block, Frame, Lifetime, Pass, Resource};
use crate::{Id, Site, Table, cost};

/// The most expressions that one path may evaluate.
const FUEL: u32 = 200_000;

/// How one path is to be followed.
#[derive(Clone, Copy)]
pub(super) struct Route<'r> {
    /// The switches that take their second side.
    pub flipped: &'r [u64],
    /// Branches are not followed but taken as unknown, so that one path stands for them all.
    pub joins_branches: bool,
    /// Another graph calls this one, and may have drawn to its outputs already.
    pub is_nested: bool,
    /// That graph calls `g.optimize()`.
    pub is_optimized: bool,
    /// The frame size to assume, and the settings.
    pub config: &'r Config,
}

/// One path, followed to its end.
pub(super) struct Path<'a> {
    pub frame: Frame,
    /// For each pass, the place in the graph function itself that leads to it.
    pub entries: Table<Pass, Site>,
    /// The switches on the way, in order.
    pub switches: Vec<Switch<'a>>,
    /// The places where the graph went to code that was not followed.
    pub unfollowed: Vec<Site>,
    /// The bodies of the functions that were followed.
    pub called: Vec<usize>,
    pub ending: Ending,
    /// Something on it may leave the function in a way that no switch stands for.
    pub is_inexact: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Returns,
    /// It panics or loops for ever, so it renders nothing.
    Diverges,
    /// It is too long to follow.
    Exhausted,
}

#[derive(Clone, Copy)]
pub(super) struct Switch<'a> {
    pub key: u64,
    pub is_flipped: bool,
    pub question: Question<'a>,
    pub answer: bool,
}

/// What a switch decides.
#[derive(Clone, Copy)]
pub(super) enum Question<'a> {
    Holds(&'a syn::Expr),
    Matches(&'a syn::Expr, &'a syn::Pat),
    /// Whether a loop over this has another iteration, after so many.
    Continues(&'a syn::Expr, u32),
    Configured(&'a syn::Attribute),
    /// Whether code that was not followed does the usual thing. The other side only stands for
    /// what might happen, so it can refute a finding but raise none.
    Usual,
}

impl Switch<'_> {
    /// The condition, as a clause.
    pub fn describe(&self) -> Option<String> {
        fn text(node: &(impl ToTokens + Spanned)) -> String {
            let source =
                node.span().source_text().unwrap_or_else(|| node.to_token_stream().to_string());
            source.split_whitespace().collect::<Vec<_>>().join(" ")
        }
        Some(match (self.question, self.answer) {
            (Question::Holds(condition), answer) => format!("`{}` is {answer}", text(condition)),
            (Question::Matches(value, pattern), true) => {
                format!("`{}` is `{}`", text(value), text(pattern))
            }
            (Question::Matches(value, pattern), false) => {
                format!("`{}` is not `{}`", text(value), text(pattern))
            }
            (Question::Continues(over, 0), true) => format!("the loop over `{}` runs", text(over)),
            (Question::Continues(over, 0), false) => {
                format!("the loop over `{}` does not run", text(over))
            }
            (Question::Continues(over, _), true) => {
                format!("the loop over `{}` runs more than once", text(over))
            }
            (Question::Continues(over, _), false) => {
                format!("the loop over `{}` runs once", text(over))
            }
            (Question::Configured(attribute), answer) => {
                format!("`{}` is {answer}", text(&attribute.meta))
            }
            (Question::Usual, _) => return None,
        })
    }
}

/// Why evaluation leaves an expression early.
enum Jump<'a> {
    Break(Option<&'a syn::Lifetime>, Value<'a>),
    Continue(Option<&'a syn::Lifetime>),
    Return(Value<'a>),
    End(Ending),
}

type Outcome<'a, T = Value<'a>> = Result<T, Jump<'a>>;

struct Variable<'a> {
    name: String,
    value: Value<'a>,
    is_mutable: bool,
    /// Something that is not followed can change it at any time.
    is_volatile: bool,
}

struct Interpreter<'a, 'r> {
    krate: &'r Crate<'a>,
    route: Route<'r>,
    path: Path<'a>,
    fuel: u32,
    /// The functions being followed, the graph function first.
    stack: Vec<Function<'a>>,
    scope: &'a Scope<'a>,
    variables: Vec<Variable<'a>>,
    /// Where the innermost function's variables begin.
    first_variable: usize,
    /// Names that may not mean what the modules say: generic parameters, and what a macro in a
    /// block around here may declare.
    obscured: Vec<String>,
    /// Tells apart the calls and iterations that lead to the same expression.
    context: u64,
    /// The call in the graph function that is being followed.
    entry: Option<Site>,
    block: Option<Id<Block>>,
    /// The keys of the `g.scope` blocks around here.
    namespace: u64,
    /// Resources that have an identity beyond their handle, such as imports.
    known: FxHashMap<u64, Id<Resource>>,
    /// The textures that this path makes, by their identity.
    created: FxHashMap<u64, Site>,
    /// The roots of unknown values whose parts may have been changed.
    thawed: FxHashSet<u64>,
    /// How many times a switch was consulted.
    asked: usize,
    has_graph_escaped: bool,
}

/// Follows `graph` along `route`.
pub(super) fn follow<'a>(krate: &Crate<'a>, graph: Function<'a>, route: Route<'_>) -> Path<'a> {
    let mut interpreter = Interpreter {
        krate,
        route,
        path: Path {
            frame: Frame {
                size: route.config.size.unwrap_or(cost::ASSUMED_SIZE),
                settings: route.config.settings(),
                size_is_assumed: true,
                is_optimized: route.is_optimized,
                ..Frame::default()
            },
            entries: Table::default(),
            switches: Vec::new(),
            unfollowed: Vec::new(),
            called: Vec::new(),
            ending: Ending::Returns,
            is_inexact: false,
        },
        fuel: FUEL,
        stack: Vec::new(),
        scope: graph.scope,
        variables: Vec::new(),
        first_variable: 0,
        obscured: Vec::new(),
        context: 0,
        entry: None,
        block: None,
        namespace: 0,
        known: FxHashMap::default(),
        created: FxHashMap::default(),
        thawed: FxHashSet::default(),
        asked: 0,
        has_graph_escaped: false,
    };
    let mut arguments: Vec<_> = graph.signature.inputs.iter().enumerate().map(parameter).collect();
    if let Some(index) = graph_position(graph.signature) {
        arguments[index] = Value::Graph;
    }
    match interpreter.enter(graph, arguments) {
        Ok(result) => interpreter.escape(&result),
        Err(Jump::End(ending)) => interpreter.path.ending = ending,
        Err(_) => interpreter.path.is_inexact = true,
    }
    if interpreter.has_graph_escaped || route.is_nested {
        // Other code can name these too, by their texture or their key.
        for resource in interpreter.path.frame.resources.iter_mut() {
            if matches!(
                resource.lifetime,
                Lifetime::Output | Lifetime::History | Lifetime::Persistent
            ) {
                resource.lifetime = Lifetime::Unknown;
            }
        }
    }
    interpreter.path
}

/// What the type of the graph function's parameter says about its value.
fn parameter<'a>((index, input): (usize, &syn::FnArg)) -> Value<'a> {
    let (name, is_frozen) = match input {
        syn::FnArg::Receiver(receiver) => {
            (None, matches!(receiver.kind, syn::ReceiverKind::Reference(_, _, None)))
        }
        syn::FnArg::Typed(typed) => (
            type_name(&typed.ty),
            matches!(&*typed.ty, syn::Type::Reference(r) if r.mutability.is_none()),
        ),
    };
    match name.as_deref() {
        Some("Format" | "TextureFormat") => Value::Shape(crate::frame::Shape::new(None)),
        name => Value::Unknown(Symbol {
            is_frozen,
            is_texture: name == Some("Texture"),
            ..Symbol::new(("parameter", index))
        }),
    }
}

impl<'a> Interpreter<'a, '_> {
    /// A symbol for this one evaluation of `node`.
    fn fresh<T>(&self, node: &T) -> Symbol {
        Symbol::new((self.context, address(node), std::any::type_name::<T>()))
    }

    fn unknown<T>(&self, node: &T) -> Value<'a> {
        Value::Unknown(self.fresh(node))
    }

    /// A part of the unknown `whole`, as `node` reads it now.
    fn part<T>(&self, whole: Symbol, key: impl Hash, node: &T) -> Symbol {
        let part = whole.part(key);
        if self.thawed.contains(&whole.root) { part.part(self.fresh(node).id) } else { part }
    }

    /// Whether the boolean `symbol` is true on this path.
    fn decide(&mut self, symbol: Symbol, question: Question<'a>) -> bool {
        self.asked += 1;
        let key = symbol.id;
        if let Some(switch) = self.path.switches.iter().find(|switch| switch.key == key) {
            return switch.is_flipped == symbol.is_negated;
        }
        let is_flipped = self.route.flipped.contains(&key);
        let answer = is_flipped == symbol.is_negated;
        self.path.switches.push(Switch { key, is_flipped, question, answer });
        answer
    }

    /// Runs `inside` as another call or iteration.
    fn within<T>(&mut self, step: impl Hash, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context;
        self.context = hash((outer, step));
        let result = inside(self);
        self.context = outer;
        result
    }

    /// Runs `inside`, and forgets the variables that it declares.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (count, obscured, scope) = (self.variables.len(), self.obscured.len(), self.scope);
        let result = inside(self);
        self.obscured.truncate(obscured);
        self.variables.truncate(count);
        self.scope = scope;
        result
    }

    /// What `path` names here.
    fn resolve(&self, path: &[String], namespace: Namespace) -> Def<'a> {
        let is_obscured = path.first().is_some_and(|name| self.obscured.contains(name));
        let def = self.krate.modules.resolve_names(self.scope, path, namespace);
        def.filter(|def| !is_obscured || matches!(def, Def::Foreign(_))).unwrap_or(Def::Unknown)
    }

    /// The index of the variable that `name` means here.
    fn variable(&self, name: &str) -> Option<usize> {
        let found = self.variables[self.first_variable..]
            .iter()
            .rposition(|variable| variable.name == name);
        found.map(|index| index + self.first_variable)
    }
}
