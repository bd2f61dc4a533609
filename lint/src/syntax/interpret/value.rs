//! What the interpreter knows about a Rust value.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::Site;
use crate::frame::{PassType, Shape, View};
use crate::syntax::modules::Scope;

#[derive(Clone)]
pub(super) enum Value<'a> {
    Graph,
    Resource(View),
    Shape(Shape),
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(&'static str),
    /// A tuple, an array, a `Vec`, or an iterator over one.
    List(Vec<Value<'a>>),
    Option(Option<Box<Value<'a>>>),
    Struct(Box<Struct<'a>>),
    /// Anything else. Every resource that it could hold has escaped.
    Unknown(Symbol),
}

#[derive(Clone)]
pub(super) struct Struct<'a> {
    /// Its declaration, if that is in this crate.
    pub item: Option<(&'a Scope<'a>, &'a syn::ItemStruct)>,
    pub pass: Option<Arc<PassType>>,
    /// The name in its literal.
    pub site: Site,
    pub fields: Vec<(String, Value<'a>)>,
}

/// Stands for an unknown value. Equal symbols stand for equal values, on every path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Symbol {
    pub id: u64,
    /// The value that this is a part of.
    pub root: u64,
    /// It is the opposite of the boolean `id`.
    pub is_negated: bool,
    /// It is reached through a shared reference, so it cannot change.
    pub is_frozen: bool,
    /// It is a `wgpu::Texture`.
    pub is_texture: bool,
}

pub(super) fn hash(key: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}

impl Symbol {
    pub fn new(key: impl Hash) -> Self {
        let id = hash(key);
        Self { id, root: id, is_negated: false, is_frozen: false, is_texture: false }
    }

    /// A part of this value, or something that follows from it alone.
    pub fn part(self, key: impl Hash) -> Self {
        Self {
            id: hash((self.id, self.is_negated, key)),
            is_negated: false,
            is_texture: false,
            ..self
        }
    }

    pub fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

impl<'a> Value<'a> {
    pub const UNIT: Self = Self::List(Vec::new());

    /// Calls `visit` with each value inside this one that holds no others.
    pub fn leaves(&self, visit: &mut impl FnMut(&Value<'a>)) {
        match self {
            Self::List(items) => items.iter().for_each(|item| item.leaves(visit)),
            Self::Option(Some(inner)) => inner.leaves(visit),
            Self::Struct(value) => value.fields.iter().for_each(|(_, field)| field.leaves(visit)),
            leaf => visit(leaf),
        }
    }

    /// How many values it is made of, with itself.
    pub fn size(&self) -> u32 {
        1 + match self {
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Option(Some(inner)) => inner.size(),
            Self::Struct(value) => value.fields.iter().map(|(_, field)| field.size()).sum(),
            _ => 0,
        }
    }

    /// Whether it holds the graph or one of its resources.
    pub fn is_tracked(&self) -> bool {
        let mut is_tracked = false;
        self.leaves(&mut |leaf| is_tracked |= matches!(leaf, Self::Graph | Self::Resource(_)));
        is_tracked
    }

    /// A number that is the same for two values only if they are equal.
    pub fn identity(&self) -> u64 {
        match self {
            Self::Graph => 0,
            Self::Resource(view) => hash(view),
            Self::Shape(shape) => hash(format!("{shape:?}")),
            Self::Bool(value) => hash(("bool", value)),
            Self::Int(value) => hash(("int", value)),
            Self::Float(value) => hash(("float", value.to_bits())),
            Self::Text(text) => hash(text),
            Self::List(items) => hash(Vec::from_iter(items.iter().map(Self::identity))),
            Self::Option(inner) => hash(inner.as_deref().map(Self::identity)),
            Self::Struct(value) => hash(Vec::from_iter(
                value.fields.iter().map(|(name, field)| (name, field.identity())),
            )),
            Self::Unknown(symbol) => hash((symbol.id, symbol.is_negated)),
        }
    }

    pub fn as_u32(&self) -> Option<u32> {
        match *self {
            Self::Int(value) => value.try_into().ok(),
            _ => None,
        }
    }

    /// The field or element called `name`.
    pub fn member(&mut self, name: &str) -> Option<&mut Self> {
        match self {
            Self::List(items) => items.get_mut(name.parse::<usize>().ok()?),
            Self::Struct(value) => {
                value.fields.iter_mut().find(|(field, _)| field == name).map(|(_, value)| value)
            }
            _ => None,
        }
    }
}
