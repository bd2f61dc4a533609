//! What an expression may be.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::code::{Name, Op};
use super::declarations::Function;
use super::heap::{Capture, Cell, Object, Record, Texture};
use super::pipeline::Pipeline;
use super::timeline::Event;
use crate::Id;
use crate::shader::Source;

/// One thing that a value may be. A container is what it holds, and a view is its texture.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Atom {
    /// Anything that is not followed, and anything that has escaped.
    Unknown,
    /// `None`.
    Nothing,
    /// Where the value is kept, for a write through a reference to it.
    Cell(Id<Cell>),
    /// `Default::default()`, with the store op that it would stand for.
    Default(Id<Op>),
    Bool(bool),
    Number(u32),
    /// The range from 0 to this.
    Count(u32),
    /// A short string, or the last name of another crate's constant or variant.
    Word(Name),
    Op(Id<Op>),
    Shader(Id<Source>),
    Pipeline(Id<Pipeline>),
    Texture(Id<Texture>),
    /// A bind group that has this texture.
    Bound(Id<Texture>),
    /// A window's texture.
    Surface,
    Encoder,
    /// A render pass in progress, with its event if a timeline is being made.
    Pass(Option<Id<Event>>),
    Object(Id<Object>),
    Record(Id<Record>),
    Closure(Id<Capture>),
    Function(Id<Function>),
}

impl Atom {
    /// Whether it may be a value of any type.
    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown | Self::Default(_))
    }

    pub fn is_literal(self) -> bool {
        matches!(
            self,
            Self::Bool(_) | Self::Number(_) | Self::Count(_) | Self::Word(_) | Self::Op(_)
        )
    }
}

/// Two values with one identity are the same thing at run time, and not only alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Identity(u64);

impl Identity {
    pub fn of(parts: impl Hash) -> Self {
        Self(FxBuildHasher.hash_one(parts))
    }
}

/// All that an expression may be. With no atom, it has no value: it is an empty list, or never runs.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Value {
    /// In order.
    atoms: Vec<Atom>,
    pub identity: Option<Identity>,
}

impl From<Atom> for Value {
    fn from(atom: Atom) -> Self {
        Self { atoms: vec![atom], identity: None }
    }
}

impl FromIterator<Atom> for Value {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        let mut atoms = Vec::from_iter(atoms);
        atoms.sort_unstable();
        atoms.dedup();
        Self { atoms, identity: None }
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut values = values.into_iter();
        let mut all = values.next().unwrap_or_default();
        let count = all.atoms.len();
        for other in values {
            if all.things().next().is_none() {
                all.identity = other.identity;
            } else if other.things().next().is_some() && other.identity != all.identity {
                all.identity = None;
            }
            all.atoms.extend(other.atoms);
        }
        if all.atoms.len() > count {
            all.atoms.sort();
            all.atoms.dedup();
        }
        all
    }
}

impl Value {
    pub fn unknown() -> Self {
        Atom::Unknown.into()
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> + Clone + use<'_> {
        self.atoms.iter().copied()
    }

    /// What it may be, if it is anything.
    pub fn things(&self) -> impl Iterator<Item = Atom> + Clone + use<'_> {
        self.atoms().filter(|atom| !matches!(atom, Atom::Nothing | Atom::Cell(_)))
    }

    /// The one thing that it is, if it is anything.
    pub fn only(&self) -> Option<Atom> {
        let mut things = self.things();
        things.next().filter(|_| things.next().is_none())
    }

    pub fn has(&self, atom: Atom) -> bool {
        self.atoms.binary_search(&atom).is_ok()
    }

    pub fn is_unknown(&self) -> bool {
        self.atoms().any(Atom::is_unknown)
    }

    pub fn textures(&self) -> impl Iterator<Item = Id<Texture>> + use<'_> {
        self.atoms().filter_map(|atom| if let Atom::Texture(id) = atom { Some(id) } else { None })
    }

    pub fn objects(&self) -> impl Iterator<Item = Id<Object>> + use<'_> {
        self.atoms().filter_map(|atom| if let Atom::Object(id) = atom { Some(id) } else { None })
    }

    pub fn records(&self) -> impl Iterator<Item = Id<Record>> + use<'_> {
        self.atoms().filter_map(|atom| if let Atom::Record(id) = atom { Some(id) } else { None })
    }

    pub fn cells(&self) -> impl Iterator<Item = Id<Cell>> + use<'_> {
        self.atoms().filter_map(|atom| if let Atom::Cell(id) = atom { Some(id) } else { None })
    }

    /// Adds the atoms of `other`, and returns whether any was new.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let is_new = other.atoms().any(|atom| !self.has(atom));
        if is_new {
            self.atoms.extend(other.atoms());
            self.atoms.sort();
            self.atoms.dedup();
        }
        is_new
    }

    pub fn or(self, other: Self) -> Self {
        if self.atoms.is_empty() { other } else { [self, other].into_iter().collect() }
    }

    pub fn with(mut self, atom: Atom) -> Self {
        if let Err(at) = self.atoms.binary_search(&atom) {
            self.atoms.insert(at, atom);
        }
        self
    }

    pub fn keeping(mut self, keep: impl Fn(Atom) -> bool) -> Self {
        self.atoms.retain(|&atom| keep(atom));
        self
    }

    /// The value where it is not `None`.
    pub fn present(self) -> Self {
        self.keeping(|atom| atom != Atom::Nothing)
    }

    pub fn identified(self, identity: Option<Identity>) -> Self {
        Self { identity, ..self }
    }
}
