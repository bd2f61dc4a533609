//! `#[derive(Uniform)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

pub fn expand(tokens: TokenStream) -> syn::Result<TokenStream> {
    let item: syn::DeriveInput = syn::parse2(tokens)?;
    let syn::Data::Struct(syn::DataStruct { fields: syn::Fields::Named(fields), .. }) = &item.data
    else {
        return Err(syn::Error::new(
            item.ident.span(),
            "a uniform struct needs named fields, which match the shader's members",
        ));
    };
    let idents: Vec<_> = fields.named.iter().filter_map(|field| field.ident.as_ref()).collect();
    let names = idents.iter().map(|ident| ident.unraw().to_string());
    let types = fields.named.iter().map(|field| &field.ty);
    let (ident, name) = (&item.ident, item.ident.to_string());
    let (parameters, arguments, conditions) = item.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::tilewise::Uniform for #ident #arguments #conditions {
            fn uniform_type() -> ::tilewise::UniformType {
                ::tilewise::UniformType::Struct(#name, ::std::vec![#((#names, <#types as ::tilewise::Uniform>::uniform_type())),*])
            }

            fn write_words(&self, words: &mut ::std::vec::Vec<u32>) {
                #(::tilewise::Uniform::write_words(&self.#idents, words);)*
            }
        }
    })
}
