//! Passes in WESL, GLSL and SPIR-V bind by their own names, render and fuse.
//!
//! `tint.spv` is `tint.frag`, compiled with `glslangValidator -V`.

use tilewise::prelude::*;

use crate::harness::{exact, gpu};
use crate::passes::solid;

#[raster_pass(shader = "scale.wesl", defs(SCALED, FACTOR = 2.0))]
struct Wesl {
    #[read(pixel)]
    src: Target,
    #[color]
    dst: Target,
    #[constant]
    swaps: bool,
}

macro_rules! tint {
    ($name:ident, $shader:literal) => {
        #[raster_pass(shader = $shader)]
        struct $name {
            #[read(pixel)]
            layer0: Target,
            #[color]
            dst: Target,
            #[uniform]
            tint: [f32; 4],
        }
    };
}

tint!(Glsl, "tint.frag");
tint!(SpirV, "tint.spv");

#[test]
fn each_dialect_renders_and_fuses() {
    let rendered = exact(&gpu(), |g, screen| {
        let src = solid(g, [10, 20, 30, 40]);
        g.uber(|| {
            g.add(Wesl { src, dst: screen, swaps: true });
            g.add(Glsl { layer0: screen, dst: screen, tint: [1.0, 2.0, 1.0, 1.0] });
            g.add(SpirV { layer0: screen, dst: screen, tint: [1.0, 1.0, 3.0, 1.0] });
        });
    });
    assert_eq!(rendered.steps(), ["Fill", "Wesl + Glsl + SpirV"]);
    assert_eq!(rendered.picture.only(), [60, 80, 60, 80]);
}
