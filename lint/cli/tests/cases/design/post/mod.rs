use tilewise::prelude::*;

#[raster_pass(shader = "tonemap.wgsl")]
pub struct Tonemap { #[read] pub src: Target, #[color] pub dst: Target, #[uniform] pub exposure: f32 }

#[raster_pass(shader = "../../common/copy.wgsl")]
pub struct Vignette { #[read] pub src: Target, #[color] pub dst: Target }

#[raster_pass(shader = "../../common/blur.wgsl")]
struct Shrink { #[read] src: Target, #[color] dst: Target }

#[raster_pass(shader = "../../common/blur.wgsl", blend = Add)]
struct Glow { #[read] src: Target, #[color] dst: Target }

pub fn bloom(g: &Graph<'_>, hdr: Target) {
    let small = g.target(Format::Rgba16Float.div(4));
    g.add(Shrink { src: hdr, dst: small });
    g.add(Glow { src: small, dst: hdr });
}
