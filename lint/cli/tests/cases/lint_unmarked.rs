//! Fields that lack their attribute.

use tilewise::prelude::*;

#[raster_pass]
pub struct Forgetful {
    #[color]
    pub color: Target,
    pub depth: Target, //~ warning unmarked_target at depth
}

impl Draw for Forgetful {
    fn draw(&mut self, _: &mut DrawPass<'_>) {}
}

#[raster_pass(wgsl = "
    @group(0) @binding(0) var<uniform> level: f32;
    @fragment fn main() -> @location(0) vec4f { return vec4f(level); }")]
pub struct Grey {
    #[color]
    pub color: Target,
    pub level: f32, //~ error binding_mismatch at level
}

fn main() {}
