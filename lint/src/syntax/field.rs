//! Reads the attribute on one field of a pass.

use syn::ext::IdentExt;
use syn::{Attribute, Expr, GenericArgument, Ident, Lit, Meta, PathArguments, Type};

use super::arguments::{Reader, last_name, literal};
use super::settings::{self, Setting};
use crate::frame::state::{ColorState, SamplerState};
use crate::frame::{Field, Holds, Load, Role, Scalar, Store, UniformType};

/// The attributes that fields of a pass can carry.
pub const FIELD_ATTRIBUTES: [&str; 11] = [
    "color", "depth", "stencil", "resolve", "read", "write", "uniform", "constant", "sampler",
    "bind", "dispatch",
];

/// What only generated code needs of a field.
pub struct FieldSyntax {
    /// Its name.
    pub ident: Ident,
    /// Its type.
    pub ty: Type,
    /// The arguments of `Clear(…)`.
    pub clear: Vec<Expr>,
    /// The stencil reference.
    pub reference: Option<Expr>,
    /// Its colour or sampler options.
    pub settings: Vec<Setting>,
    /// The colour field that `#[resolve]` names.
    pub(super) resolves: Option<Meta>,
    /// Its attribute's name.
    pub(super) attribute: syn::Path,
}

/// Whether `attribute` is one of [`FIELD_ATTRIBUTES`].
pub fn is_field_attribute(attribute: &Attribute) -> bool {
    FIELD_ATTRIBUTES.iter().any(|name| attribute.path().is_ident(name))
}

/// Reads `field`, unless it is the pass's own data.
pub(super) fn read(reader: &mut Reader, field: &syn::Field) -> Option<(Field, FieldSyntax)> {
    let mut ours = field.attrs.iter().filter(|attribute| is_field_attribute(attribute));
    let (attribute, ident) = (&ours.next()?.meta, field.ident.clone()?);
    if let Some(second) = ours.next() {
        let help = "give each its own field; two fields can hold the same target";
        reader.error(second.path(), format!("`{ident}` has two attributes"), help);
    }
    let (role, known): (_, &[&str]) = match last_name(attribute.path()).as_str() {
        "color" => (Role::Color(ColorState::default()), &["load", "store", "blend", "write_mask"]),
        "depth" => (Role::Depth { read_only: false }, &["load", "store", "read_only"]),
        "stencil" => (Role::Stencil, &["load", "store", "reference"]),
        "resolve" => (Role::Resolve { color: 0 }, &[]),
        "read" => (Role::Read { pixel: None }, &["pixel", "name"]),
        "write" => (Role::Write, &["name", "load"]),
        "uniform" => (Role::Uniform(uniform_type(&field.ty)), &["name"]),
        "constant" => (Role::Constant(scalar(&field.ty)), &["name"]),
        "sampler" => (
            Role::Sampler(SamplerState::default()),
            &["name", "filter", "address", "compare", "anisotropy"],
        ),
        "bind" => (Role::Bind { group: 0 }, &["group"]),
        _ => (Role::Dispatch, &[]),
    };
    let mut read = Field::new(&ident.unraw().to_string(), role, reader.site(&ident));
    read.holds = holds(&field.ty);
    read.is_optional = type_name(&field.ty).is_some_and(|name| name == "Option");
    let mut syntax = FieldSyntax {
        ident,
        ty: field.ty.clone(),
        clear: Vec::new(),
        reference: None,
        settings: Vec::new(),
        resolves: None,
        attribute: attribute.path().clone(),
    };
    let mut source = None;
    if let Role::Resolve { .. } = read.role {
        syntax.resolves =
            reader.list(attribute).into_iter().find(|meta| matches!(meta, Meta::Path(_)));
        source = syntax.resolves.as_ref().map(|meta| last_name(meta.path()));
    }
    let known: Vec<_> = known.iter().copied().chain(source.as_deref()).collect();
    let (arguments, levels) = reader.arguments(attribute, &known);
    read.levels = levels;
    if matches!(read.role, Role::Bind { .. }) && arguments.is_empty() {
        reader.error(
            attribute.path(),
            "`#[bind]` does not say which group it is",
            "write `#[bind(group = 1)]`",
        );
    }
    for (name, argument) in arguments.iter().filter(|_| source.is_none()) {
        read_argument(reader, name, argument, &mut read, &mut syntax);
    }
    if let (Role::Depth { read_only: true }, Some((Load::Clear | Load::DontCare, site))) =
        (&read.role, read.load)
    {
        reader.error(
            &syntax.ident,
            "read-only depth cannot be cleared",
            "remove `load`, or `read_only`",
        );
        reader.findings.last_mut()?.site = site;
    }
    Some((read, syntax))
}

fn read_argument(
    reader: &mut Reader,
    name: &str,
    argument: &Meta,
    field: &mut Field,
    syntax: &mut FieldSyntax,
) -> Option<()> {
    match name {
        "load" => {
            let value = reader.value(argument)?;
            let (op, clear) = match value {
                Expr::Call(call) => (&*call.func, Vec::from_iter(call.args.iter().cloned())),
                _ => (value, Vec::new()),
            };
            let load = reader.choice(
                "a load op",
                op,
                &[("Load", Load::Load), ("Clear", Load::Clear), ("DontCare", Load::DontCare)],
            )?;
            field.load = Some((load, reader.site(value)));
            match (load, &field.role, clear.len()) {
                (Load::Load | Load::Clear, Role::Write, _) => reader.error(
                    value,
                    "`#[write]` keeps what is there, unless it says `DontCare`",
                    "leave `load` out; `g.clear` clears",
                ),
                (_, _, 0) => {}
                (Load::Clear, _, 1) | (Load::Clear, Role::Color(_), 4) => syntax.clear = clear,
                (Load::Clear, Role::Color(_), _) => reader.error(
                    value,
                    "a clear colour has four channels",
                    "write `Clear(r, g, b, a)`, or `Clear(color)`",
                ),
                (Load::Clear, ..) => reader.error(
                    value,
                    "depth and stencil are cleared to one value",
                    "write, for example, `Clear(1.0)`",
                ),
                _ => reader.error(
                    value,
                    format!("`{load:?}` takes no value"),
                    format!("write just `{load:?}`"),
                ),
            }
        }
        "store" => {
            let value = reader.value(argument)?;
            let store = reader.choice(
                "a store op",
                value,
                &[("Store", Store::Store), ("Discard", Store::Discard)],
            )?;
            field.store = Some((store, reader.site(value)));
        }
        "read_only" => {
            reader.flag(argument);
            field.role = Role::Depth { read_only: true };
        }
        "pixel" => {
            reader.flag(argument);
            field.role = Role::Read { pixel: Some(reader.site(argument)) };
        }
        "name" => field.rename = Some(reader.string(argument)?.value()),
        "group" => field.role = Role::Bind { group: reader.number(argument)? },
        "reference" => syntax.reference = Some(reader.value(argument)?.clone()),
        _ => {
            debug_assert!(settings::COLOR.contains(&name) || settings::SAMPLER.contains(&name));
            syntax.settings.push(Setting::read(reader, argument)?);
        }
    }
    Some(())
}

pub(super) fn peel(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peel(&group.elem),
        Type::Paren(paren) => peel(&paren.elem),
        Type::Reference(reference) => peel(&reference.elem),
        _ => ty,
    }
}

/// The last name in a type, seen through references.
pub(super) fn type_name(ty: &Type) -> Option<String> {
    match peel(ty) {
        Type::Path(path) => Some(last_name(&path.path)),
        _ => None,
    }
}

pub(super) fn holds(ty: &Type) -> Option<Holds> {
    match (type_name(ty)?.as_str(), peel(ty)) {
        ("Target", _) => Some(Holds::Target),
        ("Buffer", _) => Some(Holds::Buffer),
        ("Option", Type::Path(path)) => match &path.path.segments.last()?.arguments {
            PathArguments::AngleBracketed(list)
                if let Some(GenericArgument::Type(inner)) = list.args.first() =>
            {
                holds(inner)
            }
            _ => None,
        },
        _ => None,
    }
}

fn scalar(ty: &Type) -> Option<Scalar> {
    let name = type_name(ty)?;
    [Scalar::F32, Scalar::I32, Scalar::U32, Scalar::Bool]
        .into_iter()
        .find(|scalar| scalar.to_string() == name)
}

/// The type, where its spelling alone gives it. The renderer checks the others.
fn uniform_type(ty: &Type) -> Option<UniformType> {
    let Type::Array(array) = peel(ty) else {
        return scalar(ty).map(UniformType::Scalar);
    };
    let Lit::Int(length) = literal(&array.len)? else {
        return None;
    };
    Some(UniformType::Array(Box::new(uniform_type(&array.elem)?), length.base10_parse().ok()?))
}
