//! Function bodies, with their names resolved and all that cannot move a texture left out.

use super::declarations::{Declared, Function, Type};
use super::value::Atom;
use crate::frame::{Load, Store};
use crate::shader::Source;
use crate::{Id, Site, Table};

pub(super) type Name = &'static str;

/// Tells one call, allocation or variable in the source from all others.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) struct Place(pub u32);

pub(super) enum Expr {
    Atom(Atom),
    Variable(Id<Variable>),
    /// Something that holds nothing of interest, once these have run.
    Plain(Vec<Expr>),
    /// Any of these. A container stands for its elements.
    Any(Vec<Expr>),
    List(Vec<Expr>),
    /// `Some(…)`.
    Present(Box<Expr>),
    /// `Rc::new(…)`, whose clones see each other's writes.
    Shared(Place, Box<Expr>),
    /// A tuple, or a struct of another crate. `..` names its base.
    Record(Name, Vec<(Name, Expr)>),
    /// A struct or an enum of this crate.
    Object(Place, Vec<Id<Type>>, Vec<(Name, Expr)>),
    DefaultObject(Place, Vec<Id<Type>>),
    Closure(Id<Closure>),
    Field(Box<Expr>, Name),
    /// An element of the first, chosen by the second.
    Index(Box<Expr>, Box<Expr>),
    Call(Place, Box<Expr>, Vec<Expr>),
    /// A call of another crate's function, or a macro that is given these.
    Foreign(Call),
    /// Its receiver is its first argument.
    Method(Call),
    /// Binds in the scope of what follows. The last runs if the pattern does not match.
    Let(Pattern, Box<Expr>, Option<Box<Expr>>),
    /// The first also has the value of the second, which a `cfg` may keep it from shadowing.
    Unshadow(Id<Variable>, Id<Variable>),
    Assign(Box<Expr>, Box<Expr>),
    /// `*target = value`.
    AssignThrough(Box<Expr>, Box<Expr>),
    /// It has the value of its last expression.
    Block(Vec<Expr>),
    If(Box<[Expr; 3]>),
    OneOf(Vec<Expr>),
    Loop {
        body: Box<Expr>,
        may_skip: bool,
    },
    /// `break` or `continue`. With a label, it may mean any loop around it.
    Leave {
        value: Box<Expr>,
        goes_on: bool,
        has_label: bool,
    },
    Return(Box<Expr>),
    /// `?`.
    Try(Box<Expr>),
    Panic,
}

pub(super) struct Call {
    pub place: Place,
    pub name: Name,
    /// Where the name stands, if a finding may point at it.
    pub site: Site,
    pub arguments: Vec<Expr>,
}

pub(super) enum Pattern {
    Bind(Id<Variable>),
    /// Each of these matches the whole.
    All(Vec<Pattern>),
    Present(Box<Pattern>),
    Fields(Vec<(Name, Pattern)>),
    Elements(Vec<Pattern>),
    Typed(Box<Pattern>, Declared),
    /// It takes the value apart in a way that is not followed.
    Opaque(Vec<Pattern>),
}

#[derive(Default)]
pub(super) struct Variable {
    pub place: Place,
    pub is_mutable: bool,
    pub is_assigned: bool,
    /// A field of it is assigned, or it is lent mutably.
    pub is_changed: bool,
}

#[derive(Default)]
pub(super) struct Body {
    pub parameters: Vec<Pattern>,
    pub statements: Vec<Expr>,
}

pub(super) struct Closure {
    pub function: Id<Function>,
    pub captured: Vec<Id<Variable>>,
    pub body: Body,
}

/// A load or store op, as it is written.
#[derive(Clone, Copy)]
pub(super) struct Op {
    pub kind: OpKind,
    pub site: Site,
    /// What would make it a `Discard`.
    pub discard: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OpKind {
    Load(Load),
    Store(Store),
}

/// A function's code.
#[derive(Default)]
pub(super) struct Routine {
    pub body: Body,
    /// Its own, and those of its closures.
    pub variables: Table<Variable>,
    /// How many expressions it has.
    pub size: usize,
}

/// The code of a whole crate.
#[derive(Default)]
pub(super) struct Code {
    pub routines: Table<Function, Routine>,
    pub closures: Table<Closure>,
    pub ops: Table<Op>,
    pub shaders: Table<Source>,
    /// Whether the code that can be seen makes a value of each type.
    pub is_made: Table<Type, bool>,
    /// Whether the code that can be seen names each function.
    pub is_named: Table<Function, bool>,
    /// The fields and functions that macros and generic code may use.
    pub unseen_words: rustc_hash::FxHashSet<Name>,
    /// The methods that the code calls.
    pub method_names: rustc_hash::FxHashSet<Name>,
    pub places: u32,
}

impl Expr {
    pub const UNKNOWN: Self = Self::Atom(Atom::Unknown);
    pub const UNIT: Self = Self::Any(Vec::new());

    /// What is computed from `parts`, of which only those with effects need to run.
    pub fn plain(parts: Vec<Self>) -> Self {
        let effects = parts.into_iter().flat_map(|part| match part {
            Self::Plain(inner) => inner,
            part => vec![part],
        });
        match Vec::from_iter(effects.filter(Self::has_effects)) {
            effects if effects.is_empty() => Self::UNKNOWN,
            effects => Self::Plain(effects),
        }
    }

    fn has_effects(&self) -> bool {
        match self {
            Self::Atom(_) | Self::Variable(_) => false,
            Self::Field(base, _) => base.has_effects(),
            Self::Index(base, key) => base.has_effects() || key.has_effects(),
            Self::Any(parts) | Self::List(parts) | Self::OneOf(parts) => {
                parts.iter().any(Self::has_effects)
            }
            _ => true,
        }
    }
}
