//! Passes that many cases use. No finding may land here.
#![allow(unused_imports, unused_macros)]

pub use tilewise::prelude::*;
pub use wgpu::Texture;

pub const COLOR: Format = Format::Rgba8Unorm;
pub const DEPTH: Format = Format::Depth32Float;

/// Implements `Draw` for passes whose draws do not matter. Cases call it inside a `const` block:
/// at a module's top level, a macro makes the names from its glob imports unknown.
macro_rules! draws {
    ($($pass:ty),*) => {$(
        impl Draw for $pass {
            fn draw(&mut self, _: &mut DrawPass<'_>) {}
        }
    )*};
}

#[raster_pass]
pub struct Paint { #[color] pub dst: Target }

/// An error wherever nothing reads `dst`.
#[raster_pass]
pub struct Keep { #[color(load = Clear, store = Store)] pub dst: Target }

/// An error wherever nothing wrote `src`.
#[raster_pass]
pub struct Show { #[read] pub src: Target, #[color] pub dst: Target }

#[raster_pass]
pub struct Scene { #[color] pub dst: Target, #[depth(load = Clear)] pub depth: Target }

#[raster_pass(shader = "fill.wgsl")]
pub struct Fill { #[color] pub dst: Target }

#[raster_pass(shader = "copy.wgsl")]
pub struct Dim { #[read(pixel)] pub src: Target, #[color] pub dst: Target }

#[raster_pass(shader = "blur.wgsl")]
pub struct Blur { #[read] pub src: Target, #[color] pub dst: Target }

draws!(Paint, Keep, Show, Scene);
