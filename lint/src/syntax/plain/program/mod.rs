//! Gathers a crate's items, and works out which of them other crates can reach.

mod types;

use quote::ToTokens;
use rustc_hash::{FxHashMap, FxHashSet};
use syn::{ImplItem, Item, TraitItem, Visibility};

use super::code::Name;
use super::declarations::{Declarations, Declared, Field, Function, Type};
use super::names::{member_name, name, words, words_of};
use crate::syntax::items::declares_module;
use crate::syntax::modules::{Modules, Scope, address};
use crate::syntax::names::{Def, Namespace};
use crate::{Id, Table};

/// The values whose makers must be told apart by who calls them.
const FOLLOWED: [&str; 3] = ["Texture", "TextureView", "CommandEncoder"];

pub(super) enum Definition<'a> {
    Function(&'a syn::Signature, &'a syn::Block),
    Constant(&'a syn::Expr),
}

/// The [`Declarations`], with the syntax behind them.
#[derive(Default)]
pub(super) struct Program<'a> {
    pub declarations: Declarations,
    pub definitions: Table<Function, (&'a Scope<'a>, Definition<'a>)>,
    pub functions_by_address: FxHashMap<usize, Id<Function>>,
    types_by_name: FxHashMap<Name, Vec<Id<Type>>>,
    types_by_address: FxHashMap<usize, Id<Type>>,
    /// The words in the macros that stand among the items.
    pub unseen_words: FxHashSet<Name>,
    pub own_macros: FxHashSet<Name>,
    is_library: bool,
}

fn is_borrowed(ty: &syn::Type) -> bool {
    let text = ty.to_token_stream().to_string();
    ["&", "'", "Ref <", "RefMut <", "Guard <"].iter().any(|mark| text.contains(mark))
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// An item, and whether the modules around it are public.
type Placed<'a> = (&'a Scope<'a>, &'a Item, bool);

impl<'a> Program<'a> {
    pub fn of(modules: &Modules<'a>, root: &'a Scope<'a>) -> Self {
        let has_main =
            root.items.iter().any(|item| matches!(item, Item::Fn(f) if f.sig.ident == "main"));
        let mut program = Self { is_library: !has_main, ..Self::default() };
        let (mut items, mut reexported) = (Vec::new(), FxHashSet::default());
        program.gather(modules, root, true, &mut items, &mut reexported);
        let (holders, recorders) =
            (holders(&items, &FOLLOWED), holders(&items, &["CommandEncoder"]));
        for &(_, item, _) in &items {
            program.add_type(item, &holders, &recorders);
        }
        for &placed in &items {
            program.add_members(modules, placed, &holders, &reexported);
        }
        program
    }

    fn gather(
        &mut self,
        modules: &Modules<'a>,
        scope: &'a Scope<'a>,
        is_open: bool,
        items: &mut Vec<Placed<'a>>,
        reexported: &mut FxHashSet<Name>,
    ) {
        for &item in &scope.items {
            if let Item::Use(import) = item
                && is_public(&import.vis)
            {
                reexported.extend(words_of(&import.tree));
            }
        }
        for &item in &scope.items {
            items.push((scope, item, is_open));
            let mut bodies = Vec::new();
            match item {
                Item::Mod(module) => match modules.child(scope, module) {
                    Some(child) => {
                        let is_open = (is_open && is_public(&module.vis))
                            || has_public_glob(scope, &module.ident);
                        self.gather(modules, child, is_open, items, reexported)
                    }
                    None => {
                        let is_moved = module.attrs.iter().any(|a| a.path().is_ident("cfg_attr"));
                        self.declarations.is_partial |=
                            is_moved || modules.file_of(scope, module).is_some();
                    }
                },
                Item::Macro(invocation) => {
                    self.add_unseen(modules, scope, &invocation.mac);
                    self.own_macros.extend(invocation.ident.as_ref().map(name));
                }
                Item::Fn(function) => bodies.push(&*function.block),
                Item::Impl(owner) => {
                    bodies.extend(owner.items.iter().filter_map(|item| match item {
                        ImplItem::Fn(method) => Some(&method.block),
                        _ => None,
                    }))
                }
                _ => {}
            }
            for inner in bodies.into_iter().map(|body| modules.block(scope, body, false)) {
                if !std::ptr::eq(inner, scope) {
                    self.gather(modules, inner, false, items, reexported);
                }
            }
        }
    }

    /// Takes the words of a macro among the items, and those of the modules that it declares.
    fn add_unseen(&mut self, modules: &Modules<'a>, scope: &'a Scope<'a>, invocation: &syn::Macro) {
        let found = words_of(invocation);
        self.declarations.is_partial |= found.contains(&"include") && !found.contains(&"env");
        for pair in found.windows(2).filter(|pair| pair[0] == "mod") {
            let module = syn::parse_str(&format!("mod r#{};", pair[1])).ok();
            let file = module.and_then(|module| modules.file_of(scope, &module));
            let Ok(text) = file.map_or(Ok(String::new()), |(path, _)| modules.read(&path)) else {
                self.declarations.is_partial = true;
                continue;
            };
            self.declarations.is_partial |= declares_module(&text);
            let tokens = crate::syntax::parse::tokens(&text, &mut 0);
            self.declarations.is_partial |= tokens.is_err();
            words(tokens.unwrap_or_default(), &mut self.unseen_words);
        }
        self.unseen_words.extend(found);
    }

    fn add_type(&mut self, item: &Item, holders: &FxHashSet<Name>, recorders: &FxHashSet<Name>) {
        let (ident, attributes, variants) = match item {
            Item::Struct(item) => (&item.ident, &item.attrs, Vec::new()),
            Item::Enum(item) => {
                (&item.ident, &item.attrs, item.variants.iter().map(|v| name(&v.ident)).collect())
            }
            _ => return,
        };
        let derives = Vec::from_iter(
            attributes.iter().filter(|a| !a.path().is_ident("doc")).flat_map(words_of),
        );
        let name = name(ident);
        let id = self.declarations.types.add(Type {
            name,
            fields: Vec::new(),
            variants,
            functions: Vec::new(),
            derives_default: derives.contains(&"Default"),
            derives_access: [
                "Deref",
                "AsRef",
                "Borrow",
                "Into",
                "IntoIterator",
                "Index",
                "Getters",
            ]
            .iter()
            .any(|name| derives.contains(name)),
            is_holder: holders.contains(name),
            holds_encoder: recorders.contains(name),
        });
        self.types_by_name.entry(name).or_default().push(id);
        self.types_by_address.insert(address(item), id);
    }

    fn add_members(
        &mut self,
        modules: &Modules<'a>,
        (scope, item, is_open): Placed<'a>,
        holders: &FxHashSet<Name>,
        reexported: &FxHashSet<Name>,
    ) {
        let owners = match item {
            Item::Impl(owner) => self.types_in(modules, scope, &owner.self_ty, &[]),
            _ => Vec::from_iter(self.types_by_address.get(&address(item)).copied()),
        };
        let is_of_trait =
            matches!(item, Item::Trait(_) | Item::Impl(syn::ItemImpl { trait_: Some(_), .. }));
        let is_foreign_trait = matches!(item, Item::Impl(syn::ItemImpl { trait_: Some((path, _)), .. }) if !matches!(modules.resolve(scope, path, Namespace::Type), Def::Item(..)));
        let add = |program: &mut Self, ident, visibility: Option<&Visibility>, definition| {
            let (signature, name) = match definition {
                Definition::Function(signature, _) => (Some(signature), name(ident)),
                Definition::Constant(_) => (None, name(ident)),
            };
            let result = signature.and_then(|signature| match &signature.output {
                syn::ReturnType::Type(_, ty) => Some(&**ty),
                syn::ReturnType::Default => None,
            });
            let is_held = |word: Name| {
                holders.contains(word)
                    || (word == "Self"
                        && owners.iter().any(|&ty| program.declarations.types[ty].is_holder))
            };
            let has_receiver = signature.is_some_and(|signature| signature.receiver().is_some());
            let is_public = is_foreign_trait
                || (program.is_library && (is_of_trait || visibility.is_some_and(is_public)));
            let is_reexported = reexported
                .contains(owners.first().map_or(name, |&ty| program.declarations.types[ty].name));
            let is_called =
                is_of_trait || name == "main" || (is_public && (is_open || is_reexported));
            let function = Function {
                name,
                owners: owners.clone(),
                has_receiver,
                is_of_trait,
                is_public,
                is_entry: is_called && (!has_receiver || owners.is_empty()),
                result: result
                    .map(|ty| program.declared(modules, scope, ty, &owners))
                    .unwrap_or_default(),
                is_factory: result
                    .is_some_and(|ty| words_of(ty).into_iter().any(is_held) && !is_borrowed(ty)),
            };
            let id = program.declarations.add_function(function);
            program.definitions.add((scope, definition));
            program.functions_by_address.insert(address(item), id);
        };
        let mut fields = Vec::new();
        match item {
            Item::Fn(f) => {
                add(self, &f.sig.ident, Some(&f.vis), Definition::Function(&f.sig, &f.block))
            }
            Item::Const(c) => add(self, &c.ident, Some(&c.vis), Definition::Constant(&c.expr)),
            Item::Impl(owner) => {
                for member in &owner.items {
                    match member {
                        ImplItem::Fn(f) => add(
                            self,
                            &f.sig.ident,
                            Some(&f.vis),
                            Definition::Function(&f.sig, &f.block),
                        ),
                        ImplItem::Const(c) => {
                            add(self, &c.ident, Some(&c.vis), Definition::Constant(&c.expr))
                        }
                        other => self.unseen_words.extend(words_of(other)),
                    }
                }
            }
            Item::Trait(owner) => {
                for member in &owner.items {
                    if let TraitItem::Fn(syn::TraitItemFn { sig, default: Some(block), .. }) =
                        member
                    {
                        add(self, &sig.ident, None, Definition::Function(sig, block));
                    }
                }
            }
            Item::Struct(item) => fields.push((&item.fields, false)),
            Item::Enum(item) => fields.extend(item.variants.iter().map(|v| (&v.fields, true))),
            _ => {}
        }
        for (fields, are_public) in fields {
            for (member, field) in fields.members().zip(fields) {
                let ty = self.declared(modules, scope, &field.ty, &owners);
                let is_public = (self.is_library && (are_public || is_public(&field.vis)))
                    || self.declarations.types[owners[0]].derives_access;
                let (name, known) =
                    (member_name(&member), &mut self.declarations.types[owners[0]].fields);
                // Variants and `cfg` twins can give one name several types.
                match known.iter_mut().find(|other| other.name == name) {
                    Some(other) => {
                        (other.ty, other.is_public) = (
                            Declared { is_writable: true, ..Declared::default() },
                            other.is_public || is_public,
                        )
                    }
                    None => {
                        known.push(Field { name, ty, is_public });
                    }
                }
            }
        }
    }
}

fn has_public_glob(scope: &Scope<'_>, module: &syn::Ident) -> bool {
    scope.items.iter().any(|item| {
        matches!(item, Item::Use(import) if is_public(&import.vis) && {
            let text = import.tree.to_token_stream().to_string();
            text.contains('*') && text.contains(&module.to_string())
        })
    })
}

/// The names of the types that can hold one of `held`.
fn holders(items: &[Placed<'_>], held: &[Name]) -> FxHashSet<Name> {
    let mut users = FxHashMap::<Name, Vec<Name>>::default();
    let mut open = held.to_vec();
    for (_, item, _) in items {
        let (ident, types): (_, Vec<_>) = match item {
            Item::Struct(i) => (&i.ident, i.fields.iter().map(|f| &f.ty).collect()),
            Item::Enum(i) => {
                (&i.ident, i.variants.iter().flat_map(|v| &v.fields).map(|f| &f.ty).collect())
            }
            Item::Type(i) => (&i.ident, vec![&*i.ty]),
            Item::Use(import) => {
                for rename in words_of(&import.tree).windows(3).filter(|words| words[1] == "as") {
                    users.entry(rename[0]).or_default().push(rename[2]);
                }
                continue;
            }
            _ => continue,
        };
        for word in types.into_iter().flat_map(words_of) {
            users.entry(word).or_default().push(name(ident));
        }
    }
    let mut holders = FxHashSet::default();
    while let Some(name) = open.pop() {
        holders.insert(name);
        open.extend(users.remove(name).unwrap_or_default());
    }
    holders
}
