//! The attributes of tilewise. Use them through the `tilewise` crate, which documents them.

mod analysis;
mod diagnostics;
mod graph;
mod pass;
mod source;
mod uniform;

use proc_macro::TokenStream;

/// Declares a render pass.
#[proc_macro_attribute]
pub fn raster_pass(arguments: TokenStream, item: TokenStream) -> TokenStream {
    analysis::exclusively(|| pass::forward("raster_pass", arguments.into(), item.into()))
}

/// Declares a compute pass.
#[proc_macro_attribute]
pub fn compute_pass(arguments: TokenStream, item: TokenStream) -> TokenStream {
    analysis::exclusively(|| pass::forward("compute_pass", arguments.into(), item.into()))
}

/// Declares a pass that gets the command encoder.
#[proc_macro_attribute]
pub fn raw_pass(arguments: TokenStream, item: TokenStream) -> TokenStream {
    analysis::exclusively(|| pass::forward("raw_pass", arguments.into(), item.into()))
}

/// Has a graph function checked at compile time.
#[proc_macro_attribute]
pub fn render_graph(arguments: TokenStream, item: TokenStream) -> TokenStream {
    analysis::exclusively(|| graph::expand(arguments.into(), item.into()))
}

/// Lets a struct be the value of a `#[uniform]` field. Its fields match the shader's members by name.
#[proc_macro_derive(Uniform)]
pub fn derive_uniform(item: TokenStream) -> TokenStream {
    analysis::exclusively(|| uniform::expand(item.into()))
}

/// What the pass attributes leave behind. Unlike them, a derive sees the fields with `#[cfg]` resolved.
#[doc(hidden)]
#[proc_macro_derive(
    Pass,
    attributes(
        tilewise, color, depth, stencil, resolve, read, write, uniform, constant, sampler, bind,
        dispatch
    )
)]
pub fn derive_pass(item: TokenStream) -> TokenStream {
    analysis::exclusively(|| pass::expand(item.into()))
}
