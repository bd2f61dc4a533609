//! All that a crate's fields and variables may ever hold, and what becomes of each texture.
//!
//! A thing is known by the place that makes it and the calls that lead there. Facts only grow, so
//! running the crate again and again ends.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Activation;
use super::code::{Closure, Name, Op, Place};
use super::declarations::{Function, Type};
use super::pipeline::Pipeline;
use super::value::{Atom, Identity, Value};
use crate::{Id, Site, Table};

/// How many of the first calls tell apart what one place makes. The last three do too.
const OUTER_CALLS: u8 = 4;

/// The calls that lead to the code that is running.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Context {
    outer: Option<Identity>,
    depth: u8,
    inner: [Option<Identity>; 3],
}

impl Context {
    pub fn through(self, step: impl std::hash::Hash) -> Self {
        match self.depth < OUTER_CALLS {
            true => Self {
                outer: Some(Identity::of((self.outer, step))),
                depth: self.depth + 1,
                ..self
            },
            false => {
                Self { inner: [self.inner[1], self.inner[2], Some(Identity::of(step))], ..self }
            }
        }
    }

    pub fn is_deep(self) -> bool {
        self.inner[0].is_some()
    }
}

/// A field of an object, or a variable that changes.
pub(super) struct Cell;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Home {
    Field(Id<Object>, Name),
    Local(Place, Context),
    /// The objects of a type that have escaped.
    Escaped(Id<Type>),
    /// All that a function returns.
    Result(Id<Function>),
}

/// The values of one of the crate's types that one place makes.
pub(super) struct Object {
    pub ty: Id<Type>,
    pub context: Context,
    /// Code out of sight has it, and can use what is public about it.
    pub has_escaped: bool,
}

/// A tuple or another crate's struct. Unlike an object it keeps its fields together.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Record {
    pub kind: Name,
    pub fields: Vec<(Name, Value)>,
    pub depth: u8,
    /// The textures, encoders and objects in it, at any depth.
    pub contents: Value,
}

/// A variable while its function runs.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Binding {
    pub value: Value,
    /// Where its value is instead, if it changes.
    pub cell: Option<Id<Cell>>,
}

/// A closure, with what it has captured.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Capture {
    pub closure: Id<Closure>,
    pub context: Context,
    pub bindings: Vec<Binding>,
    pub depth: u8,
}

/// The textures that one call of `create_texture` makes.
#[derive(Default)]
pub(super) struct Texture {
    pub format: Value,
    pub samples: Value,
    pub usage: Value,
    pub size: [Value; 2],
    /// Code out of sight has it, and may do anything to it.
    pub has_escaped: bool,
    /// A pass binds it, or it is copied from.
    pub is_read: bool,
    /// Something stores to it, resolves to it or copies to it.
    pub is_written: bool,
    pub has_stencil_ops: bool,
    /// Those that begin a pass which may load it.
    pub loaders: FxHashSet<Id<Activation>>,
    /// Those that begin a pass which may test its stencil without stating ops.
    pub stencil_testers: FxHashSet<Id<Activation>>,
}

impl Texture {
    /// Whether only the passes that attach it can see its contents.
    pub fn is_private(&self) -> bool {
        !self.has_escaped && !self.is_read
    }

    pub fn loaders(&self) -> impl Iterator<Item = Id<Activation>> {
        self.loaders
            .iter()
            .chain(self.stencil_testers.iter().filter(|_| self.has_stencil_ops))
            .copied()
    }

    pub fn may_be_used_as(&self, usages: &[Name]) -> bool {
        self.usage
            .things()
            .any(|atom| !matches!(atom, Atom::Word(usage) if !usages.contains(&usage)))
    }
}

#[derive(Default)]
pub(super) struct Heap {
    cells: Table<Cell, Value>,
    /// The time at which each last grew.
    grown_at: Table<Cell, usize>,
    /// How often a cell has grown.
    pub time: usize,
    /// The cells that the running function has read.
    pub reads: Vec<Id<Cell>>,
    homes: FxHashMap<Home, Id<Cell>>,
    pub objects: Table<Object>,
    pub objects_of: FxHashMap<Id<Type>, Vec<Id<Object>>>,
    made_objects: FxHashMap<(Place, Context, Id<Type>), Id<Object>>,
    pub textures: Table<Texture>,
    made_textures: FxHashMap<(Site, Context, Value), Id<Texture>>,
    pub records: Table<Record>,
    made_records: FxHashMap<Record, Id<Record>>,
    pub pipelines: Table<Pipeline>,
    pub captures: Table<Capture>,
    made_captures: FxHashMap<Capture, Id<Capture>>,
    /// The ops that code out of sight may use for its own passes.
    pub escaped_ops: FxHashSet<Id<Op>>,
    /// The types of which code out of sight has been taken to make a value.
    pub made_outside: FxHashSet<Id<Type>>,
    /// The fields and methods that are used on values of unknown type.
    pub used_blindly: FxHashSet<Name>,
    /// Something has been learned since this was reset.
    pub has_grown: bool,
    /// All has been learned, and nothing more is written.
    pub is_frozen: bool,
}

impl Heap {
    pub fn cell(&mut self, home: Home) -> Id<Cell> {
        *self.homes.entry(home).or_insert_with(|| {
            self.grown_at.add(0);
            self.cells.add(Value::default())
        })
    }

    pub fn contents(&mut self, cell: Id<Cell>) -> Value {
        self.reads.extend((!self.is_frozen).then_some(cell));
        self.cells[cell].clone()
    }

    pub fn read(&mut self, cell: Id<Cell>) -> Value {
        self.contents(cell).with(Atom::Cell(cell))
    }

    pub fn is_unchanged(&self, cells: &[Id<Cell>], since: usize) -> bool {
        cells.iter().all(|&cell| self.grown_at[cell] <= since)
    }

    /// A literal does not survive, as a reference to the cell may change it out of sight.
    pub fn write(&mut self, cell: Id<Cell>, value: &Value) {
        let blur = |atom: Atom| if atom.is_literal() { Atom::Unknown } else { atom };
        if !self.is_frozen && !value.atoms().all(|atom| self.cells[cell].has(blur(atom))) {
            self.cells[cell].absorb(&value.atoms().map(blur).collect());
            self.time += 1;
            (self.grown_at[cell], self.has_grown) = (self.time, true);
        }
    }

    pub fn object(&mut self, place: Place, context: Context, ty: Id<Type>) -> Option<Id<Object>> {
        let key = (place, context, ty);
        if !self.is_frozen && !self.made_objects.contains_key(&key) {
            let id = self.objects.add(Object { ty, context, has_escaped: false });
            self.made_objects.insert(key, id);
            self.objects_of.entry(ty).or_default().push(id);
            self.has_grown = true;
        }
        self.made(place, context, ty)
    }

    pub fn made(&self, place: Place, context: Context, ty: Id<Type>) -> Option<Id<Object>> {
        self.made_objects.get(&(place, context, ty)).copied()
    }

    /// One place can make textures for several usages, which are kept apart.
    pub fn texture(&mut self, site: Site, context: Context, usage: &Value) -> Option<Id<Texture>> {
        let key = (site, context, usage.things().collect());
        match self.is_frozen {
            true => self.made_textures.get(&key).copied(),
            false => Some(
                *self
                    .made_textures
                    .entry(key)
                    .or_insert_with(|| self.textures.add(Texture::default())),
            ),
        }
    }

    /// Notes a fact about each texture that `value` may be.
    pub fn note(&mut self, value: &Value, mut fact: impl FnMut(&mut Texture)) {
        value.textures().filter(|_| !self.is_frozen).for_each(|id| fact(&mut self.textures[id]));
    }

    pub fn record(&mut self, record: Record) -> Atom {
        Atom::Record(
            *self
                .made_records
                .entry(record)
                .or_insert_with_key(|record| self.records.add(record.clone())),
        )
    }

    pub fn capture(&mut self, capture: Capture) -> Atom {
        Atom::Closure(
            *self
                .made_captures
                .entry(capture)
                .or_insert_with_key(|capture| self.captures.add(capture.clone())),
        )
    }

    /// How deeply a record or closure that holds `values` nests.
    pub fn depth_around<'v>(&self, values: impl Iterator<Item = &'v Value>) -> u8 {
        let depths = values.flat_map(Value::atoms).map(|atom| match atom {
            Atom::Record(id) => self.records[id].depth,
            Atom::Closure(id) => self.captures[id].depth,
            _ => 0,
        });
        depths.max().unwrap_or(0) + 1
    }

    /// A field of each record that `value` may be. It is unknown in all else.
    pub fn part(&self, value: &Value, name: Name) -> Value {
        let of = |atom| match atom {
            Atom::Record(id) => {
                let named =
                    |name| self.records[id].fields.iter().filter(move |(other, _)| *other == name);
                match (named(name).next(), named("..").next()) {
                    (Some(_), _) => named(name).map(|(_, value)| value.clone()).collect(),
                    (None, Some((_, base))) => self.part(base, name),
                    (None, None) => Value::unknown(),
                }
            }
            Atom::Default(_) => atom.into(),
            _ => Value::unknown(),
        };
        value.things().map(of).collect()
    }

    pub fn has_part(&self, value: &Value, name: Name) -> bool {
        value.records().flat_map(|id| &self.records[id].fields).any(|(other, _)| *other == name)
    }

    /// `value`, with its ordered lists replaced by their elements.
    pub fn unlisted(&self, value: Value) -> Value {
        let is_list = |atom| matches!(atom, Atom::Record(id) if self.records[id].kind == "[]");
        if !value.atoms().any(is_list) {
            return value;
        }
        let lists = value.records().filter(|&id| is_list(Atom::Record(id)));
        let elements: Value = lists
            .flat_map(|id| &self.records[id].fields)
            .map(|(_, element)| element.clone())
            .collect();
        value.keeping(|atom| !is_list(atom)).or(elements)
    }

    /// The textures, encoders and objects in `value` and in the records in it.
    pub fn contents_of(&self, value: &Value) -> Value {
        let inner = value.records().flat_map(|id| self.records[id].contents.atoms());
        let is_followed = |atom: &Atom| {
            matches!(atom, Atom::Texture(_) | Atom::Surface | Atom::Encoder | Atom::Object(_))
        };
        value.atoms().filter(is_followed).chain(inner).collect()
    }

    pub fn is_record_of(&self, value: &Value, kind: &str) -> bool {
        value.records().any(|id| self.records[id].kind.ends_with(kind))
    }

    pub fn escaped(&mut self, ty: Id<Type>) -> Value {
        let cell = self.cell(Home::Escaped(ty));
        self.contents(cell)
    }

    pub fn let_escape(&mut self, id: Id<Object>) {
        if !self.is_frozen && !std::mem::replace(&mut self.objects[id].has_escaped, true) {
            let cell = self.cell(Home::Escaped(self.objects[id].ty));
            self.write(cell, &Atom::Object(id).into());
        }
    }
}
