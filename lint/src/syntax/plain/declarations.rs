//! A crate's types and functions, as running it needs them.

use rustc_hash::FxHashMap;

use super::code::Name;
use crate::{Id, Table};

/// Types that stand for what they hold.
#[rustfmt::skip]
pub(super) const CONTAINERS: [&str; 20] = [
    "Option", "Result", "Box", "Rc", "Arc", "Cell", "RefCell", "Mutex", "RwLock", "OnceCell",
    "OnceLock", "ManuallyDrop", "Vec", "VecDeque", "SmallVec", "ArrayVec", "HashMap", "BTreeMap",
    "FxHashMap", "IndexMap",
];

/// A struct or an enum.
pub(super) struct Type {
    pub name: Name,
    pub fields: Vec<Field>,
    pub variants: Vec<Name>,
    pub functions: Vec<Id<Function>>,
    pub derives_default: bool,
    /// A derive hands out its fields.
    pub derives_access: bool,
    /// It can hold something that is followed, so its values are told apart.
    pub is_holder: bool,
    pub holds_encoder: bool,
}

pub(super) struct Field {
    pub name: Name,
    pub ty: Declared,
    pub is_public: bool,
}

/// What a written type says about a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Declared {
    pub core: Core,
    /// It is in a container, which starts empty.
    pub is_contained: bool,
    /// The place that it comes from can be written through it.
    pub is_writable: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Core {
    Primitive,
    Encoder,
    /// A texture or a view.
    Texture,
    Own(Id<Type>),
    #[default]
    Other,
}

/// A function, a method or a constant.
pub(super) struct Function {
    pub name: Name,
    pub owners: Vec<Id<Type>>,
    pub has_receiver: bool,
    /// It implements a trait, or is provided by one.
    pub is_of_trait: bool,
    /// Another crate that has its receiver can call it.
    pub is_public: bool,
    /// Something outside the crate calls it without needing a value of the crate's.
    pub is_entry: bool,
    pub result: Declared,
    /// It returns something that is followed, and not a reference to it.
    pub is_factory: bool,
}

/// What running the crate needs to know about its items.
#[derive(Default)]
pub(super) struct Declarations {
    pub types: Table<Type>,
    pub functions: Table<Function>,
    functions_by_name: FxHashMap<Name, Vec<Id<Function>>>,
    /// Some of its modules cannot be seen, and they may read any field.
    pub is_partial: bool,
}

impl Declarations {
    pub fn add_function(&mut self, function: Function) -> Id<Function> {
        let id = self.functions.add(function);
        let Function { name, owners, .. } = &self.functions[id];
        self.functions_by_name.entry(name).or_default().push(id);
        owners.iter().for_each(|&ty| self.types[ty].functions.push(id));
        id
    }

    /// The functions of `ty` that are called `name`.
    pub fn members(&self, ty: Id<Type>, name: Name) -> impl Iterator<Item = Id<Function>> {
        self.types[ty].functions.iter().copied().filter(move |&id| self.functions[id].name == name)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = (Id<Function>, &Function)> {
        let all = self.functions_by_name.get(name).into_iter().flatten();
        all.map(|&id| (id, &self.functions[id]))
    }
}

impl Type {
    pub fn field(&self, name: Name) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}
