//! `#[render_graph]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse_quote;
use tilewise_lint::syntax;

use crate::analysis::File;
use crate::diagnostics::Item;
use crate::pass::levels;

pub fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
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
    let (set_levels, findings) =
        syntax::read_graph_attribute(file.name, &parse_quote!(render_graph(#arguments)));
    let mut prologue = Item::new(&file, quote!(#arguments #item), name).report(&findings);
    // The renderer runs the same rules, so it needs the same levels.
    if let Some(graph) = syntax::graph_parameter(&function.sig).filter(|_| !set_levels.0.is_empty())
    {
        let set_levels = levels(&set_levels);
        prologue.extend(quote! {
            let __tilewise_levels = {
                use ::tilewise::__private as __tilewise;
                static LEVELS: ::std::sync::LazyLock<__tilewise::Levels> = ::std::sync::LazyLock::new(|| #set_levels);
                __tilewise::set_levels(#graph, &LEVELS)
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
