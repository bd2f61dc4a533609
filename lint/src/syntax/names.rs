//! Resolves paths to items, along `mod` and `use`.
//!
//! A wrong answer could become a false compile error, and no answer only costs a lint. So whatever
//! a `cfg`, a macro or another crate's glob could change is [`Def::Unknown`].

use std::cell::{Cell, RefCell};
use std::ptr;

use rustc_hash::FxHashMap;
use syn::ext::IdentExt;
use syn::{Attribute, Item, UseTree, Visibility};

use super::modules::{Modules, Scope};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Namespace {
    Type,
    Value,
}

/// What a path names.
#[derive(Clone)]
pub(super) enum Def<'a> {
    Module(&'a Scope<'a>),
    Item(&'a Scope<'a>, &'a Item),
    /// Something in another crate or in a prelude, by its full path as far as that is written.
    Foreign(Vec<String>),
    Unknown,
}

/// A definition, and the module within which the name for it can be seen. `None` is everywhere.
#[derive(Clone)]
struct Found<'a> {
    def: Def<'a>,
    reach: Option<&'a Scope<'a>>,
    is_configured: bool,
}

/// Something that a scope declares or imports.
struct Entry<'a> {
    source: Source<'a>,
    visibility: &'a Visibility,
    is_configured: bool,
}

enum Source<'a> {
    Item(&'a Item, Namespace),
    Import(Vec<String>),
}

/// The names that one scope declares.
#[derive(Default)]
pub(super) struct Names<'a> {
    explicit: FxHashMap<String, Vec<Entry<'a>>>,
    globs: Vec<Entry<'a>>,
    /// A macro here may declare anything.
    has_macros: bool,
    /// Whether it imports names that cannot be listed. While that is found out, it does not.
    has_foreign_glob: Cell<Option<bool>>,
    /// Answers so far. One that is being looked for reads as `None`, which ends cycles.
    answers: RefCell<FxHashMap<(String, Namespace), Option<Found<'a>>>>,
}

/// Marks a path that starts with `::`.
const EXTERNAL: &str = "::";

fn has_cfg(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident("cfg"))
}

impl<'a> Names<'a> {
    fn of(scope: &Scope<'a>) -> Self {
        use Namespace::*;
        let mut names = Self::default();
        for &item in &scope.items {
            let (ident, namespace, visibility, attributes) = match item {
                Item::Const(i) => (&i.ident, Value, &i.vis, &i.attrs),
                Item::Static(i) => (&i.ident, Value, &i.vis, &i.attrs),
                Item::Fn(i) => (&i.sig.ident, Value, &i.vis, &i.attrs),
                Item::Enum(i) => (&i.ident, Type, &i.vis, &i.attrs),
                Item::Mod(i) => (&i.ident, Type, &i.vis, &i.attrs),
                Item::Struct(i) => (&i.ident, Type, &i.vis, &i.attrs),
                Item::Trait(i) => (&i.ident, Type, &i.vis, &i.attrs),
                Item::Type(i) => (&i.ident, Type, &i.vis, &i.attrs),
                Item::Union(i) => (&i.ident, Type, &i.vis, &i.attrs),
                Item::Use(import) => {
                    let prefix = Vec::from_iter(import.leading_colon.map(|_| EXTERNAL.to_owned()));
                    names.add_imports(import, &import.tree, prefix);
                    continue;
                }
                Item::Macro(invocation) => {
                    names.has_macros |= invocation.ident.is_none();
                    continue;
                }
                _ => continue,
            };
            names.explicit.entry(ident.unraw().to_string()).or_default().push(Entry {
                source: Source::Item(item, namespace),
                visibility,
                is_configured: has_cfg(attributes),
            });
        }
        names
    }

    fn add_imports(&mut self, import: &'a syn::ItemUse, tree: &UseTree, mut path: Vec<String>) {
        let entry = |path| Entry {
            source: Source::Import(path),
            visibility: &import.vis,
            is_configured: has_cfg(&import.attrs),
        };
        let (ident, rename) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.unraw().to_string());
                return self.add_imports(import, &step.tree, path);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_imports(import, tree, path.clone()));
            }
            UseTree::Glob(_) => return self.globs.push(entry(path)),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.unraw().to_string())),
        };
        if ident != "self" {
            path.push(ident.unraw().to_string());
        }
        if let Some(name) = rename.or(path.last().cloned()) {
            self.explicit.entry(name).or_default().push(entry(path));
        }
    }
}

impl<'a> Modules<'a> {
    /// What `path` names when it is written in `scope`.
    pub fn resolve(&self, scope: &'a Scope<'a>, path: &syn::Path, namespace: Namespace) -> Def<'a> {
        self.resolve_names(scope, &segments(path), namespace).unwrap_or(Def::Unknown)
    }

    /// `None` if it is certain that there is no such name.
    pub fn resolve_names(
        &self,
        scope: &'a Scope<'a>,
        path: &[String],
        namespace: Namespace,
    ) -> Option<Def<'a>> {
        let mut def = Def::Unknown;
        for (index, name) in path.iter().enumerate() {
            let namespace = if index + 1 == path.len() { namespace } else { Namespace::Type };
            def = match (name.as_str(), def) {
                (EXTERNAL, _) => Def::Foreign(Vec::new()),
                ("crate", _) => Def::Module(scope.ancestors().last()?),
                ("self", _) => Def::Module(scope.module()),
                ("super", Def::Module(module)) => Def::Module(module.parent?.module()),
                ("super", _) if index == 0 => Def::Module(scope.module().parent?.module()),
                ("Self", _) => Def::Unknown,
                _ if index == 0 => match self.lookup_around(scope, name, namespace) {
                    Def::Foreign(full)
                        if full == [name.as_str()] && namespace == Namespace::Type =>
                    {
                        self.dependency(scope, name).map_or(Def::Foreign(full), Def::Module)
                    }
                    def => def,
                },
                (_, Def::Foreign(prefix))
                    if prefix.is_empty()
                        && let Some(root) = self.dependency(scope, name) =>
                {
                    Def::Module(root)
                }
                (_, Def::Module(module)) => self.lookup(module, name, namespace)?.def,
                (_, Def::Foreign(prefix)) => Def::Foreign([prefix, vec![name.clone()]].concat()),
                _ => Def::Unknown,
            };
        }
        Some(def)
    }

    /// Looks in `scope` and the blocks around it, up to its module.
    fn lookup_around(&self, scope: &'a Scope<'a>, name: &str, namespace: Namespace) -> Def<'a> {
        for scope in scope.ancestors() {
            match self.lookup(scope, name, namespace) {
                Some(found) if found.is_configured && scope.is_block => return Def::Unknown,
                Some(found) => return found.def,
                None if !scope.is_block => break,
                None if self.has_foreign_glob(scope) => return Def::Unknown,
                None => {}
            }
        }
        Def::Foreign(vec![name.to_owned()])
    }

    fn lookup(&self, scope: &'a Scope<'a>, name: &str, namespace: Namespace) -> Option<Found<'a>> {
        let names = scope.names.get_or_init(|| Names::of(scope));
        let key = (name.to_owned(), namespace);
        if let Some(answer) = names.answers.borrow().get(&key) {
            return answer.clone();
        }
        if crate::stack::is_low() {
            return Some(Found { def: Def::Unknown, reach: None, is_configured: false });
        }
        names.answers.borrow_mut().insert(key.clone(), None);
        let answer = self.search(scope, names, name, namespace);
        names.answers.borrow_mut().insert(key, answer.clone());
        answer
    }

    fn search(
        &self,
        scope: &'a Scope<'a>,
        names: &Names<'a>,
        name: &str,
        namespace: Namespace,
    ) -> Option<Found<'a>> {
        let entries = names.explicit.get(name).map_or(&[][..], Vec::as_slice);
        let follow = |entry: &Entry<'a>| {
            let def = match entry.source {
                Source::Item(_, other) if other != namespace => return None,
                Source::Item(Item::Mod(module), _) => {
                    self.child(scope, module).map_or(Def::Unknown, Def::Module)
                }
                Source::Item(item, _) => Def::Item(scope, item),
                Source::Import(ref path) => self.resolve_names(scope, path, namespace)?,
            };
            Some(Found {
                def,
                reach: reach(scope, entry.visibility),
                is_configured: entry.is_configured,
            })
        };
        // In a crate that compiles, nothing can compete with an item that is always there.
        let mut declared = entries
            .iter()
            .filter(|entry| matches!(entry.source, Source::Item(..)) && !entry.is_configured);
        if let Some(found) = declared.find_map(follow) {
            return Some(found);
        }
        let mut candidates: Vec<_> = entries.iter().filter_map(follow).collect();
        if let [found] = candidates.as_slice()
            && !found.is_configured
        {
            return candidates.pop();
        }
        for glob in &names.globs {
            if let Source::Import(path) = &glob.source
                && let Some(Def::Module(module)) = self.resolve_names(scope, path, Namespace::Type)
                && let Some(found) = self.lookup(module, name, namespace)
                && found
                    .reach
                    .is_none_or(|reach| scope.ancestors().any(|scope| ptr::eq(scope, reach)))
            {
                let narrowest = [reach(scope, glob.visibility), found.reach].into_iter().flatten();
                candidates.push(Found {
                    reach: narrowest.max_by_key(|scope| scope.ancestors().count()),
                    is_configured: found.is_configured || glob.is_configured,
                    def: found.def,
                });
            }
        }
        let mut found = candidates.pop()?;
        let is_contested = candidates.iter().any(|other| !other.def.is(&found.def));
        if is_contested || names.has_macros || (found.is_configured && self.has_foreign_glob(scope))
        {
            found.def = Def::Unknown;
        }
        Some(found)
    }

    /// Whether `scope` imports names that cannot be listed, other than tilewise's.
    fn has_foreign_glob(&self, scope: &'a Scope<'a>) -> bool {
        let names = scope.names.get_or_init(|| Names::of(scope));
        if let Some(known) = names.has_foreign_glob.get() {
            return known;
        }
        names.has_foreign_glob.set(Some(false));
        let has_one = names.has_macros
            || names.globs.iter().any(|glob| {
                let Source::Import(path) = &glob.source else { return false };
                match self.resolve_names(scope, path, Namespace::Type) {
                    Some(Def::Module(_) | Def::Item(..)) => false,
                    Some(Def::Foreign(path)) => path.first().is_none_or(|name| name != "tilewise"),
                    _ => true,
                }
            });
        names.has_foreign_glob.set(Some(has_one));
        has_one
    }
}

impl Def<'_> {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Def::Module(a), Def::Module(b)) => ptr::eq(*a, *b),
            (Def::Item(_, a), Def::Item(_, b)) => ptr::eq(*a, *b),
            (Def::Foreign(a), Def::Foreign(b)) => a.last() == b.last(),
            _ => false,
        }
    }
}

/// The names in `path`.
pub(super) fn segments(path: &syn::Path) -> Vec<String> {
    let names = path.segments.iter().map(|segment| segment.ident.unraw().to_string());
    path.leading_colon.map(|_| EXTERNAL.to_owned()).into_iter().chain(names).collect()
}

fn reach<'a>(scope: &'a Scope<'a>, visibility: &Visibility) -> Option<&'a Scope<'a>> {
    match visibility {
        Visibility::Public(_) => None,
        Visibility::Restricted(to) if to.path.is_ident("crate") => scope.ancestors().last(),
        Visibility::Restricted(to) if to.path.is_ident("super") => {
            scope.module().parent.map(Scope::module)
        }
        _ => Some(scope.module()),
    }
}
