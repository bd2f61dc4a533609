//! Finds a crate's passes and graph functions.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use syn::{Attribute, ImplItem, Item, ItemImpl, ItemStruct, Meta};

use super::arguments::{is_configured, last_name};
use super::field::{FIELD_ATTRIBUTES, is_field_attribute};
use super::modules::{Modules, Scope, address};
use super::pass::{self, PASS_ATTRIBUTES, PassSyntax};
use crate::frame::PassType;

/// A free function or a method.
#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    pub scope: &'a Scope<'a>,
    pub owner: Option<&'a ItemImpl>,
    pub attributes: &'a [Attribute],
    pub signature: &'a syn::Signature,
    pub body: &'a syn::Block,
}

impl<'a> Function<'a> {
    pub fn free(scope: &'a Scope<'a>, item: &'a syn::ItemFn) -> Self {
        Self {
            scope,
            owner: None,
            attributes: &item.attrs,
            signature: &item.sig,
            body: &item.block,
        }
    }

    pub fn methods(scope: &'a Scope<'a>, owner: &'a ItemImpl) -> impl Iterator<Item = Self> {
        owner.items.iter().filter_map(move |item| match item {
            ImplItem::Fn(method) => Some(Self {
                scope,
                owner: Some(owner),
                attributes: &method.attrs,
                signature: &method.sig,
                body: &method.block,
            }),
            _ => None,
        })
    }

    /// The type and const parameters of it and of its `impl` block.
    pub fn generic_names(&self) -> impl Iterator<Item = String> {
        let lists = [Some(&self.signature.generics), self.owner.map(|owner| &owner.generics)];
        lists.into_iter().flatten().flat_map(|generics| {
            let types = generics.type_params().map(|parameter| &parameter.ident);
            types.chain(generics.const_params().map(|c| &c.ident)).map(ToString::to_string)
        })
    }

    pub fn graph_attribute(&self) -> Option<&'a Meta> {
        find_attribute(self.attributes, &["render_graph"])
    }

    /// Whether it may be compiled out.
    pub fn is_configured(&self) -> bool {
        let is_test = find_attribute(self.attributes, &["test"]).is_some();
        is_test
            || self.scope.is_configured
            || is_configured(self.attributes)
            || self.owner.is_some_and(|owner| is_configured(&owner.attrs))
    }
}

fn find_attribute<'a>(attributes: &'a [Attribute], names: &[&str]) -> Option<&'a Meta> {
    let mut metas = attributes.iter().map(|attribute| &attribute.meta);
    metas.find(|meta| names.contains(&last_name(meta.path()).as_str()))
}

/// A crate's modules, and the passes that have been read from them.
pub(super) struct Crate<'a> {
    pub modules: Modules<'a>,
    passes: RefCell<FxHashMap<usize, Option<Arc<PassType>>>>,
}

/// What a walk through the crate has found.
#[derive(Default)]
pub(super) struct Found<'a> {
    pub passes: Vec<(&'a Scope<'a>, &'a ItemStruct)>,
    pub graphs: Vec<Function<'a>>,
    /// The names of the functions that may add only a part of a frame.
    pub parts: FxHashSet<String>,
    /// Something calls `optimize()`, which may hold for those parts too.
    pub optimizes: bool,
}

impl<'a> Crate<'a> {
    pub fn new(modules: Modules<'a>) -> Self {
        Self { modules, passes: RefCell::default() }
    }

    /// The pass that `item` declares, unless it is none, or its fields depend on the configuration.
    pub fn pass(&self, scope: &Scope<'a>, item: &ItemStruct) -> Option<Arc<PassType>> {
        let read = || {
            let attribute = find_attribute(&item.attrs, &PASS_ATTRIBUTES)?;
            let may_add_role = |a: &Attribute| matches!(&a.meta, Meta::List(list) if list.path.is_ident("cfg_attr") && FIELD_ATTRIBUTES.iter().any(|name| list.tokens.to_string().contains(name)));
            let varies = |field: &syn::Field| {
                field.attrs.iter().any(may_add_role)
                    || (is_configured(&field.attrs) && field.attrs.iter().any(is_field_attribute))
            };
            if item.fields.iter().any(varies) {
                return None;
            }
            let mut item = item.clone();
            let slips = pass::correct_spelling(scope.file, &mut item);
            let mut ty = PassSyntax::read(scope.file, attribute, &item.ident, &item.fields)
                .check(&scope.path, &self.modules.request.shaders);
            ty.findings.splice(..0, slips);
            Some(Arc::new(ty))
        };
        self.passes.borrow_mut().entry(address(item)).or_insert_with(read).clone()
    }

    /// Walks `scope` and the modules in it. A file is parsed only if it declares modules or has
    /// one of the `wanted` words.
    pub fn walk(&self, scope: &'a Scope<'a>, wanted: &[&str], found: &mut Found<'a>) {
        for &item in &scope.items {
            match item {
                Item::Struct(item) if find_attribute(&item.attrs, &PASS_ATTRIBUTES).is_some() => {
                    found.passes.push((scope, item))
                }
                Item::Fn(item) => self.walk_function(Function::free(scope, item), wanted, found),
                Item::Impl(owner) => Function::methods(scope, owner)
                    .for_each(|method| self.walk_function(method, wanted, found)),
                Item::Mod(module) => {
                    if let Some((path, _)) = self.modules.file_of(scope, module)
                        && self
                            .modules
                            .read(&path)
                            .is_ok_and(|text| !is_worth_parsing(&text, wanted))
                    {
                        self.modules.files.borrow_mut().push(super::file_name(&path));
                    } else if let Some(child) = self.modules.child(scope, module) {
                        self.walk(child, wanted, found);
                    }
                }
                _ => {}
            }
        }
    }

    fn walk_function(&self, function: Function<'a>, wanted: &[&str], found: &mut Found<'a>) {
        if function.graph_attribute().is_some() {
            found.graphs.push(function);
        }
        super::callers::add_parts(function, found);
        let body = self.modules.block(function.scope, function.body, function.is_configured());
        if !std::ptr::eq(body, function.scope) {
            self.walk(body, wanted, found);
        }
    }
}

fn is_worth_parsing(text: &str, wanted: &[&str]) -> bool {
    wanted.iter().any(|word| text.contains(word)) || declares_module(text)
}

/// Whether `text` may have a `mod name;`.
pub(super) fn declares_module(text: &str) -> bool {
    text.match_indices("mod ").any(|(at, word)| {
        let is_in_name = |c: char| c.is_alphanumeric() || " _#".contains(c);
        text[at + word.len()..].trim_start_matches(is_in_name).starts_with(';')
    })
}
