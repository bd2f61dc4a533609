//! `#[render_graph]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse_quote;
use tilewise_lint::rules::Settings;
use tilewise_lint::syntax::{self, GraphAttribute};

use crate::analysis::{self, File};
use crate::diagnostics::Item;
use crate::pass::{levels, option, variant};

pub fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    if !syntax::fits_rustc_stack(&item) {
        return Ok(item);
    }
    // Half-typed code is rustc's to report, and an editor still needs the tokens.
    let Ok(mut function) = syn::parse2::<syn::ItemFn>(item.clone()) else {
        return match syn::parse2::<syn::Item>(item.clone()) {
            Ok(other) => {
                let error = syn::Error::new(
                    proc_macro2::Span::call_site(),
                    "`#[render_graph]` goes on a function that takes the `Graph`",
                );
                Ok([other.into_token_stream(), error.into_compile_error()].into_iter().collect())
            }
            Err(_) => Ok(item),
        };
    };
    let name = function.sig.ident.span();
    let file = File::of(name);
    let GraphAttribute { levels: own, budget, findings } =
        syntax::read_graph_attribute(file.name, &parse_quote!(render_graph(#arguments)));
    let mut prologue = Item::new(&file, quote!(#arguments #item), name).report(&findings);
    // The renderer runs the same rules, so it needs the same settings.
    let settings = analysis::config().settings();
    let has_settings = !own.0.is_empty() || budget.is_some() || settings != Settings::default();
    if let Some(graph) = syntax::graph_parameter(&function.sig).filter(|_| has_settings) {
        let (own, budget, settings) = (levels(&own), option(budget), quote_settings(&settings));
        prologue.extend(quote! {
            let __tilewise_graph = {
                use ::tilewise::__private as __tilewise;
                static ATTRIBUTE: ::std::sync::LazyLock<(__tilewise::Levels, __tilewise::Settings)> =
                    ::std::sync::LazyLock::new(|| (#own, #settings));
                __tilewise::enter_graph(#graph, &ATTRIBUTE, #budget)
            };
        });
    }
    if prologue.is_empty() {
        return Ok(item);
    }
    let prologue: syn::Block = parse_quote!({ #prologue });
    function.block.stmts.splice(..0, prologue.stmts);
    Ok(function.into_token_stream())
}

fn quote_settings(Settings { levels: configured, fps, gpu, budget }: &Settings) -> TokenStream {
    let gpu = option(gpu.map(variant).map(|name| quote!(::tilewise::Profile::#name)));
    let (levels, budget) = (levels(configured), option(*budget));
    quote!(__tilewise::Settings { levels: #levels, fps: #fps, gpu: #gpu, budget: #budget })
}
