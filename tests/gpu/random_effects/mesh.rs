//! The mesh pass that some graphs begin with.

use tilewise::prelude::*;

/// Two overlapping quads with holes, whose colours leave 0 to 1.
#[raster_pass(
    mesh,
    wgsl = "
    @group(0) @binding(0) var<uniform> shift: f32;
    struct Corner { @builtin(position) at: vec4f, @location(0) place: vec2f }
    struct Surface { @location(0) first: vec4f, @location(1) second: vec4f }

    @vertex fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) id: u32) -> Corner {
        let place = vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u));
        let z = 0.4 + 0.3 * place.x - 0.2 * f32(id) * sign(shift - 0.4);
        return Corner(vec4f(place * 1.2 - 0.9 + shift * f32(id), z, 1.0), place);
    }
    @fragment fn surface(corner: Corner) -> Surface {
        if u32(corner.at.x) % 5u == 2u { discard; }
        let color = vec4f(corner.place * 1.6 - 0.3, shift, corner.place.y);
        return Surface(color, 1.0 - color.gbra);
    }"
)]
pub struct Quads {
    #[color(load = Clear(self.sky))]
    pub first: Target,
    #[color]
    pub second: Target,
    #[depth(load = Clear(0.8))]
    pub depth: Target,
    #[uniform]
    pub shift: f32,
    pub sky: [f32; 4],
}

impl Draw for Quads {
    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        pass.draw(0..6, 0..2);
    }
}
