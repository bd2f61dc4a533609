//! The pass attributes: a description for the planner, and code that hands over the fields.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, ItemStruct, parse_quote};
use tilewise_lint::Site;
use tilewise_lint::frame::{Field, PassKind, Role};
use tilewise_lint::rules::{Level, Levels, Lint, Selector};
use tilewise_lint::syntax::{self, FieldSyntax, PassSyntax, Setting, ShaderSyntax};

use crate::analysis::{self, File};
use crate::diagnostics::Item;
use crate::source;

/// Hands the struct on to the derive.
pub fn forward(
    attribute: &str,
    arguments: TokenStream,
    tokens: TokenStream,
) -> syn::Result<TokenStream> {
    let Ok(mut item) = syn::parse2::<ItemStruct>(tokens.clone()) else {
        let error =
            syn::Error::new(Span::call_site(), format!("`#[{attribute}]` goes on a struct"));
        return Ok([tokens, error.into_compile_error()].into_iter().collect());
    };
    let file = File::of(item.ident.span());
    let slips = syntax::correct_spelling(file.name, &mut item);
    let errors = Item::new(&file, tokens, item.ident.span()).report_own(&slips);
    let attribute = Ident::new(attribute, Span::call_site());
    Ok(quote! {
        #[derive(::tilewise::__private::Pass)]
        #[tilewise(#attribute(#arguments))]
        #item
        const _: () = { #errors };
    })
}

pub fn expand(tokens: TokenStream) -> syn::Result<TokenStream> {
    let item: ItemStruct = syn::parse2(tokens.clone())?;
    let Some(attribute) = item.attrs.iter().find(|attribute| attribute.path().is_ident("tilewise"))
    else {
        return Err(syn::Error::new(item.ident.span(), "use `#[raster_pass]`, not this derive"));
    };
    let file = File::of(item.ident.span());
    let pass = PassSyntax::read(file.name, &attribute.parse_args()?, &item.ident, &item.fields);
    // As with `include_str!`, a path is relative to the file that holds the literal.
    let shader_home = match &pass.shader {
        Some(ShaderSyntax::File(path)) => File::of(path.span()).path,
        _ => Some(file.path.clone().unwrap_or_default()),
    };
    // Loading a shader is also how a dialect becomes WGSL.
    let has_dialects = cfg!(any(feature = "wesl", feature = "glsl", feature = "spirv"));
    let checked = shader_home
        .as_ref()
        .filter(|_| analysis::is_on() || has_dialects)
        .map(|home| pass.check(home, &analysis::shaders()));
    let (text, on_disk) =
        (source::embed(&pass, checked.as_ref())?, option(source::file(&pass, shader_home)));
    let source = quote!(source: ::core::option::Option::Some(#text), file: #on_disk);
    let findings = checked.map_or_else(|| pass.findings.clone(), |ty| ty.findings);
    let diagnostics = Item::new(&file, tokens, item.ident.span()).report(&findings);
    // With nothing sound to describe, an empty implementation keeps further errors away.
    let is_broken = findings
        .iter()
        .any(|finding| matches!(finding.lint, Lint::InvalidAttribute | Lint::InvalidShader));
    let body = if is_broken { keep_fields_used(&pass) } else { add_to(&pass, &item, &source) };

    let mut generics = item.generics.clone();
    generics.params.insert(0, parse_quote!('__graph));
    let recorder = match pass.decl.kind {
        PassKind::Draw | PassKind::Mesh => Some(quote!(::tilewise::Draw)),
        PassKind::Raw => Some(quote!(::tilewise::Record)),
        _ => None,
    };
    let name = &item.ident;
    let (_, arguments, _) = item.generics.split_for_impl();
    if let Some(recorder) = recorder.filter(|_| !is_broken) {
        // Left out of the bounds, a missing implementation is reported at the struct, in its own words.
        let is_generic = item.generics.lifetimes().count() < item.generics.params.len();
        let recorder = is_generic.then(|| quote!(#recorder +));
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(#name #arguments: #recorder '__graph));
    }
    let (parameters, _, conditions) = generics.split_for_impl();
    Ok(quote! {
        const _: () = {
            use ::tilewise::__private as __tilewise;
            #diagnostics
            #[automatically_derived]
            impl #parameters ::tilewise::Pass<'__graph> for #name #arguments #conditions {
                fn add_to(self, fields: __tilewise::Fields<'_, '__graph>) {
                    #body
                }
            }
        };
    })
}

fn keep_fields_used(pass: &PassSyntax) -> TokenStream {
    let fields = pass.fields.iter().map(|field| &field.ident);
    quote!(let _ = (fields, #(&self.#fields),*);)
}

fn add_to(pass: &PassSyntax, item: &ItemStruct, source: &TokenStream) -> TokenStream {
    let ty = pass_type(declaration(pass, source), &item.generics);
    let [this, warn] = ["Self", "warn_if_drawn"].map(|name| Ident::new(name, item.ident.span()));
    let unused_draw = (pass.decl.kind == PassKind::Fullscreen).then(|| {
        quote! {
            #[allow(unused_imports)]
            use __tilewise::NotDrawn as _;
            __tilewise::DrawProbe::<Self>(::core::marker::PhantomData).#warn();
        }
    });
    let values =
        pass.decl.fields.iter().zip(&pass.fields).map(|(field, syntax)| value(field, syntax));
    let finish = match pass.decl.kind {
        PassKind::Draw | PassKind::Mesh => quote!(finish_drawn::<#this>(__tilewise_type, self)),
        PassKind::Raw => quote!(finish_raw::<#this>(__tilewise_type, self)),
        _ => quote!(finish(__tilewise_type)),
    };
    quote! {
        #unused_draw
        let __tilewise_type = #ty;
        #(#values)*
        fields.#finish;
    }
}

/// A reference to the analysed pass, which is made once.
fn pass_type(declaration: TokenStream, generics: &syn::Generics) -> TokenStream {
    let types = generics.type_params().map(|parameter| &parameter.ident);
    let mut parameters = types.chain(generics.const_params().map(|parameter| &parameter.ident));
    if !mentions(&declaration, "Self")
        && !parameters.any(|name| mentions(&declaration, &name.to_string()))
    {
        return quote!({
            static __TILEWISE_TYPE: __tilewise::Declared =
                __tilewise::Declared::new(|| __tilewise::load({ #declaration }));
            &__TILEWISE_TYPE
        });
    }
    // A static cannot name the struct's parameters, and all its instances share one.
    quote!(&{
        static __TILEWISE_TYPES: __tilewise::Instances = __tilewise::Instances::new();
        __TILEWISE_TYPES.of::<Self>(|| { #declaration })
    })
}

fn mentions(tokens: &TokenStream, name: &str) -> bool {
    tokens.clone().into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => mentions(&group.stream(), name),
        _ => false,
    })
}

/// Hands one field's value to the graph.
fn value(
    field: &Field,
    FieldSyntax { ident, ty, clear, reference, .. }: &FieldSyntax,
) -> TokenStream {
    let this = quote!(self);
    let value = quote_spanned!(ty.span()=> &#this.#ident);
    let clear = match (&field.role, clear.as_slice()) {
        (_, []) => quote!(__tilewise::ClearValue::DEFAULT),
        (Role::Stencil, [value]) => quote!(__tilewise::ClearValue::from((1.0, #value))),
        (_, [value]) => quote!(__tilewise::ClearValue::from(#value)),
        (_, channels) => {
            quote!(__tilewise::ClearValue::from([#(::core::convert::Into::<f64>::into(#channels)),*]))
        }
    };
    let reference = reference.as_ref().map_or(quote!(0), ToTokens::to_token_stream);
    let method = format_ident!("{}", field.role.attribute());
    match field.role {
        Role::Color(_) | Role::Depth { .. } | Role::Stencil | Role::Resolve { .. } => {
            quote!(fields.attachment(#value, #clear, #reference);)
        }
        Role::Read { .. } | Role::Write => quote!(fields.resource(#value);),
        _ => quote!(fields.#method(#value);),
    }
}

/// Statements that end in the pass's `PassDecl`.
fn declaration(pass: &PassSyntax, source: &TokenStream) -> TokenStream {
    let decl = &pass.decl;
    let (name, kind, at, levels) =
        (&decl.name, variant(decl.kind), site(decl.site), levels(&decl.levels));
    let shader = option(decl.shader.as_ref().map(|shader| {
        let [entry, vertex] = [&shader.entry, &shader.vertex]
            .map(|name| option(name.as_ref().map(|name| quote!(#name.into()))));
        let (at, vertices) = (site(shader.site), option(shader.vertices));
        quote! {
            __tilewise::ShaderDecl {
                #source,
                site: #at,
                entry: #entry,
                vertex: #vertex,
                vertices: #vertices,
            }
        }
    }));
    let state = state(quote!(PipelineState), &pass.settings);
    let fields = decl
        .fields
        .iter()
        .zip(&pass.fields)
        .map(|(field, syntax)| field_declaration(field, syntax));
    quote! {
        __tilewise::PassDecl {
            name: #name.into(),
            site: #at,
            kind: __tilewise::PassKind::#kind,
            shader: #shader,
            state: #state,
            fields: ::std::vec![#(#fields),*],
            own_data: ::std::vec::Vec::new(),
            levels: #levels,
        }
    }
}

fn field_declaration(field: &Field, syntax: &FieldSyntax) -> TokenStream {
    let ty = without_lifetimes(syntax.ty.to_token_stream());
    let mut holds = option(None::<u32>);
    if matches!(field.role, Role::Read { .. } | Role::Write) {
        holds = option(Some(
            quote_spanned!(syntax.ty.span()=> <#ty as ::tilewise::__private::ResourceField>::HOLDS),
        ));
    }
    let role = match &field.role {
        Role::Color(_) => {
            let color = state(quote!(ColorState), &syntax.settings);
            quote!(Color(#color))
        }
        Role::Sampler(_) => {
            let sampler = state(quote!(SamplerState), &syntax.settings);
            quote!(Sampler(#sampler))
        }
        Role::Depth { read_only } => quote!(Depth { read_only: #read_only }),
        Role::Resolve { color } => quote!(Resolve { color: #color }),
        Role::Bind { group } => quote!(Bind { group: #group }),
        Role::Read { pixel } => {
            let pixel = option(pixel.map(site));
            quote!(Read { pixel: #pixel })
        }
        Role::Uniform(_) => {
            quote!(Uniform(::core::option::Option::Some(<#ty as ::tilewise::Uniform>::uniform_type())))
        }
        Role::Constant(_) => {
            quote!(Constant(::core::option::Option::Some(<#ty as __tilewise::ConstantField>::SCALAR)))
        }
        role @ (Role::Stencil | Role::Write | Role::Dispatch) => variant(role).into_token_stream(),
    };
    let op = |ty: TokenStream, op: Ident, at: Site| {
        let at = site(at);
        quote!((__tilewise::#ty::#op, #at))
    };
    let load = option(field.load.map(|(load, at)| op(quote!(Load), variant(load), at)));
    let store = option(field.store.map(|(store, at)| op(quote!(Store), variant(store), at)));
    let is_optional = field.is_optional;
    let rename = option(field.rename.as_ref().map(|name| quote!(#name.into())));
    let (name, at, levels) = (&field.name, site(field.site), levels(&field.levels));
    quote! {
        __tilewise::Field {
            name: #name.into(),
            rename: #rename,
            site: #at,
            role: __tilewise::Role::#role,
            holds: #holds,
            is_optional: #is_optional,
            is_read_only: false,
            load: #load,
            store: #store,
            levels: #levels,
        }
    }
}

/// The default of `ty` with `settings` applied. Each value sees its option's short names.
fn state(ty: TokenStream, settings: &[Setting]) -> TokenStream {
    let assignments = settings.iter().map(|Setting { name, value }| {
        quote!(state.#name = { use __tilewise::names::#name::*; #value };)
    });
    quote! {{
        #[allow(unused_mut)]
        let mut state = __tilewise::#ty::default();
        #(#[allow(unused_imports)] { #assignments })*
        state
    }}
}

pub fn levels(levels: &Levels) -> TokenStream {
    let entries = levels.0.iter().map(|&(selector, level)| {
        let (kind, name) = match selector {
            Selector::Lint(lint) => (quote!(Lint), variant(lint)),
            Selector::Group(group) => (quote!(Group), variant(group)),
        };
        let level = variant(if let Level::Expect(_) = level { Level::Allow } else { level });
        quote!((__tilewise::Selector::#kind(__tilewise::#kind::#name), __tilewise::Level::#level))
    });
    quote!(__tilewise::Levels([#(#entries),*].into()))
}

fn site(site: Site) -> TokenStream {
    let (line, column) = (site.start.line, site.start.column);
    quote!(__tilewise::Site::point(::core::file!(), #line, #column))
}

/// The name of a variant without fields.
pub fn variant(value: impl std::fmt::Debug) -> Ident {
    format_ident!("{}", format!("{value:?}"))
}

pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

/// A type with every lifetime made `'static`, for use outside the struct's generics.
fn without_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut follows_tick = false;
    let replace = |token: TokenTree| {
        let is_lifetime = std::mem::replace(
            &mut follows_tick,
            matches!(&token, TokenTree::Punct(tick) if tick.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(name) if is_lifetime => Ident::new("static", name.span()).into(),
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), without_lifetimes(group.stream())).into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}
