//! What a written type says about a value.

use super::Program;
use crate::Id;
use crate::syntax::arguments::last_name;
use crate::syntax::modules::{Modules, Scope, address};
use crate::syntax::names::{Def, Namespace, segments};
use crate::syntax::plain::declarations::{CONTAINERS, Core, Declared, Type};
use crate::syntax::plain::names::words_of;

#[rustfmt::skip]
const PRIMITIVES: [&str; 14] = [
    "bool", "char", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64",
];

/// Words that end the names of the types through which a value can be written.
const WRITABLE: [&str; 9] = ["mut", "Mut", "Cell", "Mutex", "Lock", "Guard", "Rc", "Arc", "Entry"];

impl<'a> Program<'a> {
    /// The crate's types that `path` may name.
    pub fn types_named(
        &self,
        modules: &Modules<'a>,
        scope: &'a Scope<'a>,
        path: &[String],
        own: &[Id<Type>],
    ) -> Vec<Id<Type>> {
        match modules.resolve_names(scope, path, Namespace::Type) {
            _ if path == ["Self"] => own.to_vec(),
            Some(Def::Item(scope, syn::Item::Type(alias))) => match &*alias.ty {
                syn::Type::Path(ty) => self
                    .by_name(&last_name(&ty.path))
                    .into_iter()
                    .filter(|_| {
                        !matches!(
                            modules.resolve(scope, &ty.path, Namespace::Type),
                            Def::Foreign(_)
                        )
                    })
                    .collect(),
                _ => Vec::new(),
            },
            Some(Def::Item(_, item)) => {
                Vec::from_iter(self.types_by_address.get(&address(item)).copied())
            }
            Some(Def::Unknown) | None => {
                path.last().map(|name| self.by_name(name)).unwrap_or_default()
            }
            Some(Def::Module(_) | Def::Foreign(_)) => Vec::new(),
        }
    }

    fn by_name(&self, name: &str) -> Vec<Id<Type>> {
        self.types_by_name.get(name).cloned().unwrap_or_default()
    }

    pub(super) fn types_in(
        &self,
        modules: &Modules<'a>,
        scope: &'a Scope<'a>,
        ty: &syn::Type,
        own: &[Id<Type>],
    ) -> Vec<Id<Type>> {
        match ty {
            syn::Type::Path(ty) => self.types_named(modules, scope, &segments(&ty.path), own),
            syn::Type::Reference(ty) => self.types_in(modules, scope, &ty.elem, own),
            _ => Vec::new(),
        }
    }

    pub fn declared(
        &self,
        modules: &Modules<'a>,
        scope: &'a Scope<'a>,
        ty: &syn::Type,
        own: &[Id<Type>],
    ) -> Declared {
        let is_writable =
            words_of(ty).iter().any(|word| WRITABLE.iter().any(|end| word.ends_with(end)));
        Declared { is_writable, ..self.held_in(modules, scope, ty, own) }
    }

    fn held_in(
        &self,
        modules: &Modules<'a>,
        scope: &'a Scope<'a>,
        ty: &syn::Type,
        own: &[Id<Type>],
    ) -> Declared {
        let inside = |ty| self.held_in(modules, scope, ty, own);
        let (path, last) = match ty {
            syn::Type::Reference(ty) => return inside(&ty.elem),
            syn::Type::Slice(syn::TypeSlice { elem, .. })
            | syn::Type::Array(syn::TypeArray { elem, .. }) => return inside(elem),
            syn::Type::Path(ty) if let Some(last) = ty.path.segments.last() => (&ty.path, last),
            _ => return Declared::default(),
        };
        let name = match modules.resolve(scope, path, Namespace::Type) {
            Def::Foreign(mut full) => full.pop().unwrap_or_default(),
            _ => last.ident.to_string(),
        };
        let core = match self.types_in(modules, scope, ty, own)[..] {
            [ty] => Core::Own(ty),
            _ if PRIMITIVES.contains(&name.as_str()) => Core::Primitive,
            _ if name == "CommandEncoder" => Core::Encoder,
            [] if name == "Texture" || name == "TextureView" => Core::Texture,
            [] if let syn::PathArguments::AngleBracketed(generics) = &last.arguments => {
                let mut types = generics.args.iter().filter_map(|argument| match argument {
                    syn::GenericArgument::Type(ty) => Some(ty),
                    _ => None,
                });
                let held = types
                    .next()
                    .filter(|_| CONTAINERS.contains(&name.as_str()) && !name.ends_with("Map"));
                let is_contained = CONTAINERS.contains(&name.as_str()) || name.ends_with("Map");
                let held = held.map(inside).unwrap_or_default();
                // These are there from the start.
                let is_filled =
                    ["Box", "Rc", "Arc", "RefCell", "Mutex", "RwLock"].contains(&name.as_str());
                return Declared {
                    is_contained: if is_filled { held.is_contained } else { is_contained },
                    ..held
                };
            }
            _ => Core::Other,
        };
        Declared { core, ..Declared::default() }
    }
}
