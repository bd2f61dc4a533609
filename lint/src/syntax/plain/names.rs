//! The interned names of identifiers, fields and the words in tokens.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;

use super::code::Name;
use crate::syntax::files::intern;

pub(super) fn name(ident: &syn::Ident) -> Name {
    intern(&ident.unraw().to_string())
}

pub(super) fn words(tokens: TokenStream, found: &mut impl Extend<Name>) {
    for token in tokens {
        match token {
            TokenTree::Ident(ident) => found.extend([name(&ident)]),
            TokenTree::Group(group) => words(group.stream(), found),
            _ => {}
        }
    }
}

pub(super) fn words_of(node: impl ToTokens) -> Vec<Name> {
    let mut found = Vec::new();
    words(node.to_token_stream(), &mut found);
    found
}

pub(super) fn member_name(member: &syn::Member) -> Name {
    match member {
        syn::Member::Named(ident) => name(ident),
        syn::Member::Unnamed(index) => index_name(index.index as usize),
    }
}

pub(super) fn index_name(index: usize) -> Name {
    ["0", "1", "2", "3"].get(index).copied().unwrap_or_else(|| intern(&index.to_string()))
}
