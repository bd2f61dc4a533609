//! Lists indexed by typed handles.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// The place of a `T` in a [`Table`]. Handles order as their items do.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    /// The handle of the item at `index`.
    pub const fn new(index: usize) -> Self {
        Self(index as u32, PhantomData)
    }

    /// The item's position.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

// Derives would ask the same of `T`.
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Id<T> {}
impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> Eq for Id<T> {}
impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}
impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// A list of `T`, indexed by the handles of `K`. Where they differ, it holds a fact about each `K`.
#[derive(Debug)]
pub struct Table<K, T = K>(Vec<T>, PhantomData<fn() -> K>);

impl<K, T> Table<K, T> {
    /// Appends an item.
    pub fn add(&mut self, item: T) -> Id<K> {
        self.0.push(item);
        Id::new(self.0.len() - 1)
    }

    /// The handles, in order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id<K>> + use<K, T> {
        (0..self.0.len()).map(Id::new)
    }

    /// The items with their handles.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (Id<K>, &T)> {
        self.ids().map(|id| (id, &self[id]))
    }

    /// A table with a fact about each item.
    pub fn map<U>(&self, fact: impl FnMut(&T) -> U) -> Table<K, U> {
        self.0.iter().map(fact).collect()
    }
}

impl<K, T> Default for Table<K, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<K, T: Clone> Clone for Table<K, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<K, T: PartialEq> PartialEq for Table<K, T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K, T> FromIterator<T> for Table<K, T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect(), PhantomData)
    }
}

impl<K, T> Deref for Table<K, T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<K, T> DerefMut for Table<K, T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<K, T> Index<Id<K>> for Table<K, T> {
    type Output = T;

    fn index(&self, id: Id<K>) -> &T {
        &self.0[id.index()]
    }
}

impl<K, T> IndexMut<Id<K>> for Table<K, T> {
    fn index_mut(&mut self, id: Id<K>) -> &mut T {
        &mut self.0[id.index()]
    }
}
