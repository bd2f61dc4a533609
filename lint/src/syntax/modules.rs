//! A crate's modules, read from disk as they are needed.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Item, ItemMod, Lit, Meta, Stmt};
use typed_arena::Arena;

use super::arguments::{is_configured, literal};
use super::names::Names;
use super::{Request, files, parse};
use crate::{Site, input, stack};

/// How many modules one file may be. Files that each name the next twice would be billions.
const MAX_COPIES: usize = 256;

/// A file that could not be read or parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    /// Where the trouble is.
    pub site: Site,
    /// What it is.
    pub message: String,
}

/// A module, or a block that declares items.
pub(super) struct Scope<'a> {
    pub parent: Option<&'a Scope<'a>>,
    /// A block sees the names around it; a module does not.
    pub is_block: bool,
    /// It may be compiled out.
    pub is_configured: bool,
    /// The file that it stands in, as rustc reaches it and as findings name it.
    pub path: PathBuf,
    pub file: &'static str,
    pub items: Vec<&'a Item>,
    pub names: OnceCell<Names<'a>>,
    /// Where the files of its `mod` items are.
    directory: PathBuf,
    /// What their `#[path]` attributes are relative to.
    path_base: PathBuf,
}

impl<'a> Scope<'a> {
    pub fn ancestors(&'a self) -> impl Iterator<Item = &'a Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    /// The module that this is, or stands in.
    pub fn module(&'a self) -> &'a Scope<'a> {
        self.ancestors().find(|scope| !scope.is_block).unwrap_or(self)
    }

    pub fn site(&self, tokens: impl quote::ToTokens) -> Site {
        files::site(self.file, tokens)
    }
}

/// Owns what [`Modules`] hands out.
#[derive(Default)]
pub(super) struct Storage<'a> {
    files: Arena<syn::File>,
    scopes: Arena<Scope<'a>>,
    expressions: Arena<syn::Expr>,
}

pub(super) struct Modules<'a> {
    storage: &'a Storage<'a>,
    pub request: &'a Request,
    /// The roots of the dependencies that have been asked for, by their names.
    dependencies: RefCell<FxHashMap<String, Option<&'a Scope<'a>>>>,
    /// The files of those dependencies.
    pub foreign: RefCell<FxHashSet<&'static str>>,
    /// Scopes by the address of the `mod` item or block that opens them.
    opened: RefCell<FxHashMap<usize, Option<&'a Scope<'a>>>>,
    /// The arguments of macro invocations, by the invocation's address.
    arguments: RefCell<FxHashMap<usize, Option<&'a [syn::Expr]>>>,
    /// How often each file has been loaded.
    copies: RefCell<FxHashMap<&'static str, usize>>,
    /// How many tokens have been parsed.
    tokens: RefCell<usize>,
    pub unreadable: RefCell<Vec<Unreadable>>,
    /// Every file that belongs to the crate, whether or not it was parsed.
    pub files: RefCell<Vec<&'static str>>,
}

pub(super) fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

impl<'a> Modules<'a> {
    pub fn new(storage: &'a Storage<'a>, request: &'a Request) -> Self {
        Self {
            storage,
            request,
            dependencies: RefCell::default(),
            foreign: RefCell::default(),
            opened: RefCell::default(),
            arguments: RefCell::default(),
            copies: RefCell::default(),
            tokens: RefCell::default(),
            unreadable: RefCell::default(),
            files: RefCell::default(),
        }
    }

    pub fn root(&self, path: &Path) -> Option<&'a Scope<'a>> {
        self.load(None, path, path.with_file_name(""), false)
    }

    /// The root of the dependency that `scope` knows as `name`, if it can hold passes.
    pub fn dependency(&self, scope: &Scope<'a>, name: &str) -> Option<&'a Scope<'a>> {
        // A dependency's own dependencies may have other names.
        let root = self.request.dependencies.get(name).filter(|_| !self.is_foreign(scope.file))?;
        *self.dependencies.borrow_mut().entry(name.to_owned()).or_insert_with(|| {
            let manifest =
                root.ancestors().find_map(|folder| files::read(&folder.join("Cargo.toml")).ok());
            let is_ours = ["tilewise", "tilewise_lint", "tilewise_macros"].contains(&name);
            manifest.filter(|text| !is_ours && text.contains("tilewise"))?;
            self.foreign.borrow_mut().insert(files::file_name(root));
            self.root(root)
        })
    }

    pub fn is_foreign(&self, file: &str) -> bool {
        self.foreign.borrow().contains(file)
    }

    /// The text of a Rust file, with any edits that have not been saved.
    pub fn read(&self, path: &Path) -> std::io::Result<String> {
        let edited = self.request.edited.get(files::file_name(path));
        edited.cloned().map_or_else(|| input::read_text(path), Ok)
    }

    fn load(
        &self,
        parent: Option<&'a Scope<'a>>,
        path: &Path,
        directory: PathBuf,
        is_configured_out: bool,
    ) -> Option<&'a Scope<'a>> {
        let file = files::file_name(path);
        let is_foreign = self.is_foreign(parent.map_or(file, |parent| parent.file));
        match is_foreign {
            true => _ = self.foreign.borrow_mut().insert(file),
            false => self.files.borrow_mut().push(file),
        }
        let parsed = self.parse(path, file);
        let report = |(site, message)| {
            self.unreadable
                .borrow_mut()
                .extend((!is_foreign).then_some(Unreadable { site, message }))
        };
        let parsed = &*self.storage.files.alloc(parsed.map_err(report).ok()?);
        Some(self.storage.scopes.alloc(Scope {
            parent,
            is_block: false,
            is_configured: is_configured_out
                || parsed.attrs.iter().any(|a| a.path().is_ident("cfg")),
            path: path.to_owned(),
            file,
            items: parsed.items.iter().collect(),
            names: OnceCell::new(),
            directory,
            path_base: path.with_file_name(""),
        }))
    }

    fn parse(&self, path: &Path, file: &'static str) -> Result<syn::File, (Site, String)> {
        let whole = |message| (Site::point(file, 1, 1), message);
        let copies = *self.copies.borrow_mut().entry(file).and_modify(|n| *n += 1).or_insert(1);
        if copies > MAX_COPIES {
            return Err(whole(format!("it is more than {MAX_COPIES} modules of one crate")));
        }
        if stack::is_low() {
            return Err(whole("too long a chain of modules or imports leads to it".to_owned()));
        }
        let text = self.read(path).map_err(|error| whole(error.to_string()))?;
        parse::file(&text, &mut self.tokens.borrow_mut()).map_err(|error| {
            (files::site(file, proc_macro2::Ident::new("_", error.span())), error.to_string())
        })
    }

    /// The file of `mod name;`, and the directory of that module's own children.
    pub fn file_of(&self, parent: &'a Scope<'a>, item: &ItemMod) -> Option<(PathBuf, PathBuf)> {
        let may_move = |meta: &Meta| matches!(meta, Meta::List(list) if list.path.is_ident("cfg_attr") && list.tokens.to_string().contains("path"));
        if item.content.is_some() || item.attrs.iter().any(|attribute| may_move(&attribute.meta)) {
            return None;
        }
        let (path, directory) = match path_attribute(item) {
            Some(path) => {
                let path = parent.path_base.join(path);
                (path.clone(), path.with_file_name(""))
            }
            None => {
                let name = item.ident.unraw().to_string();
                let (flat, directory) =
                    (parent.directory.join(format!("{name}.rs")), parent.directory.join(name));
                (if flat.exists() { flat } else { directory.join("mod.rs") }, directory)
            }
        };
        let file = files::file_name(&path);
        let is_cycle = parent.ancestors().any(|scope| scope.file == file);
        // rustc reports a missing file, unless the module is compiled out.
        (path.exists() && !is_cycle).then_some((path, directory))
    }

    pub fn child(&self, parent: &'a Scope<'a>, item: &'a ItemMod) -> Option<&'a Scope<'a>> {
        self.open(address(item), || {
            let is_configured = parent.is_configured || is_configured(&item.attrs);
            let Some((_, items)) = &item.content else {
                let (path, directory) = self.file_of(parent, item)?;
                return self.load(Some(parent), &path, directory, is_configured);
            };
            let directory = match path_attribute(item) {
                Some(path) => parent.path_base.join(path),
                None => parent.directory.join(item.ident.unraw().to_string()),
            };
            Some(self.storage.scopes.alloc(Scope {
                is_block: false,
                is_configured,
                path_base: directory.clone(),
                directory,
                ..nested(parent, items.iter().collect())
            }))
        })
    }

    /// The scope inside `block`, which is `parent` unless the block declares items.
    pub fn block(
        &self,
        parent: &'a Scope<'a>,
        block: &'a syn::Block,
        may_be_configured_out: bool,
    ) -> &'a Scope<'a> {
        let items = || {
            block.stmts.iter().filter_map(|statement| match statement {
                Stmt::Item(item) => Some(item),
                _ => None,
            })
        };
        if items().next().is_none() {
            return parent;
        }
        let open = || {
            let mut scope = nested(parent, items().collect());
            scope.is_configured |= may_be_configured_out;
            Some(&*self.storage.scopes.alloc(scope))
        };
        self.open(address(&block.stmts[0]), open).unwrap_or(parent)
    }

    /// The arguments of `invocation`, if they are expressions. They keep their addresses, which
    /// is how the interpreter knows them again on another path.
    pub fn arguments_of(&self, invocation: &syn::Macro) -> Option<&'a [syn::Expr]> {
        *self.arguments.borrow_mut().entry(address(invocation)).or_insert_with(|| {
            let parsed = invocation
                .parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
            Some(&*self.storage.expressions.alloc_extend(parsed.ok()?))
        })
    }

    fn open(
        &self,
        key: usize,
        open: impl FnOnce() -> Option<&'a Scope<'a>>,
    ) -> Option<&'a Scope<'a>> {
        if let Some(&scope) = self.opened.borrow().get(&key) {
            return scope;
        }
        let scope = open();
        self.opened.borrow_mut().insert(key, scope);
        scope
    }
}

fn nested<'a>(parent: &'a Scope<'a>, items: Vec<&'a Item>) -> Scope<'a> {
    Scope {
        parent: Some(parent),
        is_block: true,
        is_configured: parent.is_configured,
        path: parent.path.clone(),
        file: parent.file,
        items,
        names: OnceCell::new(),
        directory: parent.directory.clone(),
        path_base: parent.path_base.clone(),
    }
}

fn path_attribute(item: &ItemMod) -> Option<String> {
    item.attrs.iter().find_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => match literal(&pair.value)? {
            Lit::Str(path) => Some(path.value()),
            _ => None,
        },
        _ => None,
    })
}
