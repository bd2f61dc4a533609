//! Turns syntax into [`Code`](super::code::Code): paths, literals, calls and macros.

use proc_macro2::TokenStream;
use syn::Lit;

use super::code::{Call, Expr, Name, Op, OpKind};
use super::declarations::{CONTAINERS, Function, Type};
use super::lower::Lowerer;
use super::names::{index_name, member_name, name, words};
use super::value::Atom;
use crate::frame::{Load, Store};
use crate::shader::Source;
use crate::syntax::arguments::{last_name, literal};
use crate::syntax::files::{self, intern};
use crate::syntax::interpret::{DIVERGING, HARMLESS};
use crate::syntax::modules::address;
use crate::syntax::names::{Def, Namespace, segments};
use crate::{Id, Site};

/// Longer strings are neither labels nor the names of entry points.
const MAX_WORD: usize = 80;

fn is_capital(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

impl<'a> Lowerer<'_, 'a> {
    fn types_named(&self, path: &[String]) -> Vec<Id<Type>> {
        let owners = &self.program.declarations.functions[self.function].owners;
        self.program.types_named(self.modules, self.scope, path, owners)
    }

    /// The crate's types that `path` may make, as a struct or a variant.
    pub fn constructed(&self, path: &syn::Path) -> Vec<Id<Type>> {
        let path = segments(path);
        let Some((last, before)) = path.split_last().filter(|(last, _)| is_capital(last)) else {
            return Vec::new();
        };
        let mut types = match before {
            [.., owner] if is_capital(owner) => self.types_named(before),
            _ if ["Some", "Ok", "Err"].contains(&last.as_str()) => return Vec::new(),
            _ => match self.types_named(&path) {
                // A variant may have been imported.
                types if types.is_empty() && before.is_empty() => {
                    self.program.declarations.types.ids().collect()
                }
                types => return types,
            },
        };
        types.retain(|&ty| self.program.declarations.types[ty].variants.contains(&last.as_str()));
        types
    }

    /// The crate's functions and constants that `path` may name.
    fn functions(&mut self, path: &[String]) -> Vec<Id<Function>> {
        let (program, Some((last, before))) = (self.program, path.split_last()) else {
            return Vec::new();
        };
        let found: Vec<_> = match self.modules.resolve_names(self.scope, path, Namespace::Value) {
            _ if before.last().is_some_and(|owner| is_capital(owner)) => {
                let types = self.types_named(before).into_iter();
                types.flat_map(|ty| program.declarations.members(ty, intern(last))).collect()
            }
            Some(Def::Item(_, item)) => {
                Vec::from_iter(program.functions_by_address.get(&address(item)).copied())
            }
            Some(Def::Foreign(full)) if full.len() > 1 => Vec::new(),
            _ => program
                .declarations
                .named(last)
                .filter(|(_, f)| f.owners.is_empty() && !f.is_of_trait)
                .map(|(id, _)| id)
                .collect(),
        };
        found.iter().for_each(|&id| self.code.is_named[id] = true);
        found
    }

    /// The last two names of a path into another crate, through any renaming import.
    fn foreign_names(&self, path: &[String]) -> [Name; 2] {
        let full = match self.modules.resolve_names(self.scope, path, Namespace::Type) {
            Some(Def::Foreign(full)) => full,
            _ => path.to_vec(),
        };
        let mut names = full.iter().rev().map(|name| intern(name));
        let last = names.next().unwrap_or_default();
        [names.next().unwrap_or_default(), last]
    }

    fn op(
        &mut self,
        kind: OpKind,
        token: impl quote::ToTokens,
        discard: Option<&'static str>,
    ) -> Id<Op> {
        self.code.ops.add(Op { kind, site: self.scope.site(token), discard })
    }

    /// A default value, which as `Operations` clears and stores.
    pub fn default(&mut self, token: &syn::Ident) -> Expr {
        Expr::Atom(Atom::Default(self.op(OpKind::Store(Store::Store), token, None)))
    }

    fn written_op(&mut self, path: &syn::Path, [owner, last]: [Name; 2]) -> Option<Expr> {
        let kind = match (owner, last) {
            ("LoadOp" | "", "Load") => OpKind::Load(Load::Load),
            ("LoadOp" | "", "Clear") => OpKind::Load(Load::Clear),
            ("LoadOp", "DontCare") => OpKind::Load(Load::DontCare),
            ("StoreOp" | "", "Store") => OpKind::Store(Store::Store),
            ("StoreOp" | "", "Discard") => OpKind::Store(Store::Discard),
            _ => return None,
        };
        let discard = (path.segments.len() > 1).then_some("Discard");
        Some(Expr::Atom(Atom::Op(self.op(kind, &path.segments.last()?.ident, discard))))
    }

    fn object(&mut self, types: Vec<Id<Type>>, fields: Vec<(Name, Expr)>) -> Expr {
        types.iter().for_each(|&ty| self.code.is_made[ty] = true);
        Expr::Object(self.place(), types, fields)
    }

    pub fn path(&mut self, expr: &'a syn::ExprPath) -> Expr {
        let path = segments(&expr.path);
        match &path[..] {
            [only] if let Some(id) = self.variable(only) => return Expr::Variable(id),
            [only] if only == "None" => return Expr::Atom(Atom::Nothing),
            _ => {}
        }
        let (types, functions) = (self.constructed(&expr.path), self.functions(&path));
        let is_constant = path.last().is_some_and(|last| is_capital(last));
        let named = Expr::Any(functions.iter().map(|&id| Expr::Atom(Atom::Function(id))).collect());
        match () {
            () if !functions.is_empty() && is_constant => {
                Expr::Call(self.place(), Box::new(named), Vec::new())
            }
            () if !functions.is_empty() => named,
            () if !types.is_empty() => self.object(types, Vec::new()),
            () => match self.foreign_names(&path) {
                names if let Some(op) = self.written_op(&expr.path, names) => op,
                [owner, last] if is_capital(owner) && is_constant => Expr::Atom(Atom::Word(last)),
                _ => Expr::UNKNOWN,
            },
        }
    }

    pub fn literal(&mut self, literal: &Lit) -> Expr {
        Expr::Atom(match literal {
            // wgpu's `store` was a `bool` until 0.18.
            Lit::Bool(keeps) if self.field == "store" => {
                let kind = OpKind::Store(if keeps.value { Store::Store } else { Store::Discard });
                Atom::Op(self.op(kind, literal, Some("false")))
            }
            Lit::Bool(value) => Atom::Bool(value.value),
            Lit::Int(number) => number.base10_parse().map_or(Atom::Unknown, Atom::Number),
            Lit::Str(text) => match text.value() {
                text if text.contains("@fragment") => {
                    Atom::Shader(self.code.shaders.add(Source::new(self.scope.file, &text)))
                }
                text if text.len() <= MAX_WORD => Atom::Word(intern(&text)),
                _ => Atom::Unknown,
            },
            _ => Atom::Unknown,
        })
    }

    pub fn struct_literal(&mut self, literal: &'a syn::ExprStruct) -> Expr {
        let (outer, mut fields) = (self.field, Vec::new());
        for field in &literal.fields {
            let name = member_name(&field.member);
            let is_op =
                matches!(field.expr, syn::Expr::Lit(_)) && last_name(&literal.path) == "Operations";
            self.field = if name != "store" || is_op { name } else { "" };
            fields.push((name, self.expr(&field.expr)));
        }
        self.field = outer;
        fields.extend(literal.rest.as_ref().map(|rest| ("..", self.expr(rest))));
        let mut types = self.constructed(&literal.path);
        let has = |ty: &Type, name| name == ".." || ty.field(name).is_some();
        types.retain(|&ty| {
            fields.iter().all(|(name, _)| has(&self.program.declarations.types[ty], *name))
        });
        if !types.is_empty() {
            return self.object(types, fields);
        }
        let view = literal.fields.iter().find(|field| member_name(&field.member) == "view");
        fields.extend(
            view.and_then(|view| noun(&view.expr))
                .map(|noun| ("#noun", Expr::Atom(Atom::Word(noun)))),
        );
        Expr::Record(self.foreign_names(&segments(&literal.path))[1], fields)
    }

    pub fn function_call(&mut self, call: &'a syn::ExprCall) -> Expr {
        let mut arguments = self.all(&call.args);
        let (syn::Expr::Path(callee), place) = (&*call.func, self.place()) else {
            return Expr::Call(self.place(), self.boxed(&call.func), arguments);
        };
        let (path, types) = (segments(&callee.path), self.constructed(&callee.path));
        let Some(ident) = callee.path.segments.last().map(|last| &last.ident) else {
            return Expr::UNKNOWN;
        };
        if !types.is_empty() {
            return self.object(types, (0..).map(index_name).zip(arguments).collect());
        }
        if (path.len() == 1 && self.variable(&path[0]).is_some())
            || !self.functions(&path).is_empty()
        {
            return Expr::Call(place, Box::new(self.path(callee)), arguments);
        }
        let names = self.foreign_names(&path);
        if let Some(op) = self.written_op(&callee.path, names) {
            return Expr::Block(vec![Expr::plain(arguments), op]);
        }
        let is_container = CONTAINERS.contains(&names[0]);
        match names {
            [_, "default"] => match self.types_named(&path[..path.len() - 1]) {
                types if !types.is_empty() => Expr::DefaultObject(place, types),
                _ if is_container => Expr::Atom(Atom::Nothing),
                _ => self.default(ident),
            },
            [_, "Some"] => Expr::Present(Box::new(Expr::Any(arguments))),
            [_, "Err"] => Expr::Block(vec![Expr::Foreign(self.call(ident, arguments)), Expr::UNIT]),
            ["Rc" | "Arc", "new"] => Expr::Shared(place, Box::new(Expr::Any(arguments))),
            [_, "with_capacity"] if is_container => {
                Expr::Block(vec![Expr::plain(arguments), Expr::UNIT])
            }
            [_, "new" | "from" | "clone"] if is_container => Expr::Any(arguments),
            [_, "block_on"] | ["iter", "once"] | ["slice", "from_ref"] => Expr::Any(arguments),
            [_, last] if is_capital(last) => Expr::Any(arguments),
            ["array", "from_fn"] if arguments.len() == 1 => {
                arguments.insert(0, Expr::UNKNOWN);
                Expr::Method(Call { name: "flat_map", ..self.call(ident, arguments) })
            }
            [_, "drop" | "forget"] => Expr::plain(arguments),
            ["mem" | "", "swap" | "replace" | "take"] => {
                arguments.truncate(2);
                Expr::Method(Call { name: "#exchange", ..self.call(ident, arguments) })
            }
            [owner, last] => {
                // `T::draw(&x)` may be a method of one of the crate's traits.
                self.code.unseen_words.extend(
                    (is_capital(owner)
                        && !arguments.is_empty()
                        && self.program.declarations.named(last).any(|(_, f)| f.is_of_trait))
                    .then_some(last),
                );
                Expr::Foreign(self.call(ident, arguments))
            }
        }
    }

    pub fn invocation(&mut self, invocation: &'a syn::Macro) -> Expr {
        let name = last_name(&invocation.path);
        let (name, arguments) = (name.as_str(), self.modules.arguments_of(invocation));
        match (name, arguments) {
            _ if self.program.own_macros.contains(name) => self.opaque(invocation.tokens.clone()),
            // What follows a stub will run once it is filled in.
            ("todo" | "unimplemented", _) => Expr::UNKNOWN,
            _ if DIVERGING.contains(&name) => Expr::Panic,
            ("vec" | "smallvec", Some(elements)) => Expr::List(self.all(elements)),
            ("include_str" | "include_wgsl", Some([path])) => {
                let text = Expr::Atom(self.shader_file(path).unwrap_or(Atom::Unknown));
                if name == "include_str" { text } else { Expr::Record("", vec![("source", text)]) }
            }
            _ if HARMLESS.contains(&name) => Expr::plain(self.all(arguments.unwrap_or_default())),
            _ => self.opaque(invocation.tokens.clone()),
        }
    }

    fn shader_file(&mut self, path: &syn::Expr) -> Option<Atom> {
        let Lit::Str(path) = literal(path)? else { return None };
        let path = Some(self.scope.path.with_file_name(path.value()))
            .filter(|path| path.extension().is_some_and(|end| end == "wgsl"))?;
        let source = Source::new(files::file_name(&path), &files::read(&path).ok()?);
        Some(Atom::Shader(self.code.shaders.add(source)))
    }

    /// Code that may do anything with the variables, fields and functions that it names.
    pub fn opaque(&mut self, tokens: TokenStream) -> Expr {
        let mut found = Vec::new();
        words(tokens, &mut found);
        let arguments =
            found.iter().filter_map(|word| self.variable(word)).map(Expr::Variable).collect();
        self.code.unseen_words.extend(found);
        Expr::Foreign(Call {
            place: self.place(),
            name: "#macro",
            site: Site::default(),
            arguments,
        })
    }
}

/// What to call the texture in `view`, as in `depth` for `&self.depth.view`.
fn noun(view: &syn::Expr) -> Option<Name> {
    let (own, inner) = match view {
        syn::Expr::Path(path) => {
            return path.path.get_ident().map(name).filter(|&name| name != "self");
        }
        syn::Expr::Reference(reference) => return noun(&reference.expr),
        syn::Expr::Index(index) => return noun(&index.expr),
        syn::Expr::Field(field) => (member_name(&field.member), &field.base),
        syn::Expr::MethodCall(call) => (name(&call.method), &call.receiver),
        _ => return None,
    };
    let says_little = own.len() == 1
        || ["view", "unwrap", "unwrap_or", "get", "expect", "as_ref", "create_view"].contains(&own);
    noun(inner).filter(|_| says_little).or(Some(own))
}
