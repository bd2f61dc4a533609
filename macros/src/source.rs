//! Embeds a pass's shader.

use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use tilewise_lint::frame::PassType;
use tilewise_lint::shader::Renamed;
use tilewise_lint::syntax::{PassSyntax, ShaderSyntax};

use crate::pass::option;

/// An expression for the `Source` of `pass`. Any dialect becomes WGSL here, so that the program needs
/// no compiler for it. Where an editor has not said which file this is, `checked` is `None`; that code never runs.
pub fn embed(pass: &PassSyntax, checked: Option<&PassType>) -> syn::Result<TokenStream> {
    let name = pass.shader_name();
    let (literal, plain, tracked) = match &pass.shader {
        Some(ShaderSyntax::Inline(text)) => (text, quote!(#text), None),
        Some(ShaderSyntax::File(path)) => (
            path,
            quote_spanned!(path.span()=> ::core::include_str!(#path)),
            Some(quote_spanned!(path.span()=> ::core::include_bytes!(#path))),
        ),
        None => return Ok(TokenStream::new()),
    };
    let wgsl = checked
        .and_then(|ty| ty.program.as_ref())
        .map(|program| program.shader.to_wgsl())
        .transpose();
    let wgsl = wgsl.map_err(|error| syn::Error::new(literal.span(), error))?;
    let Some((text, origins)) =
        wgsl.as_ref().and_then(|wgsl| Some((&*wgsl.text, wgsl.origins.as_ref()?)))
    else {
        let is_text = !name.ends_with(".spv");
        return Ok(if is_text {
            quote!(__tilewise::Source::new(#name, #plain))
        } else {
            quote!(__tilewise::Source::new(#name, ""))
        });
    };
    // Including the imported files is also what makes cargo watch them.
    let files = origins.files.iter().enumerate().map(|(index, file)| {
        let on_disk = Path::new(&*file.name)
            .canonicalize()
            .ok()
            .filter(|_| index > 0)
            .map(|path| path.to_string_lossy().into_owned());
        let (name, text) =
            (Path::new(&*file.name).file_name().unwrap_or_default().to_string_lossy(), &*file.text);
        let text = on_disk.map_or(quote!(#text), |path| quote!(::core::include_str!(#path)));
        quote!(__tilewise::Source::new(#name, #text))
    });
    let names = origins.names.iter().map(|Renamed { generated, original, file }| {
        quote!(__tilewise::Renamed { generated: #generated.into(), original: #original.into(), file: #file })
    });
    let tracked = tracked.iter();
    Ok(quote!({
        #(const _: &[u8] = #tracked;)*
        let origins = __tilewise::Origins { files: ::std::vec![#(#files),*], names: ::std::vec![#(#names),*] };
        __tilewise::Source::composed(#name, #text, origins)
    }))
}

/// An expression for the `ShaderFile` of a pass that is declared in the file `home`. Only a program
/// that reloads shaders holds paths of the machine that built it.
pub fn file(pass: &PassSyntax, home: Option<PathBuf>) -> Option<TokenStream> {
    let (true, Some(ShaderSyntax::File(name))) = (cfg!(feature = "hot-reload"), &pass.shader)
    else {
        return None;
    };
    let path = std::path::absolute(home?.with_file_name(name.value())).ok()?;
    let path = path.to_str()?;
    let defs = pass.defs.iter().map(|(name, value)| {
        let value = option(value.as_ref().map(|value| quote!(#value.into())));
        quote!((#name.into(), #value))
    });
    Some(quote!(__tilewise::ShaderFile { path: #path.into(), defs: ::std::vec![#(#defs),*] }))
}
