//! The values that random effects never reach.

use tilewise::prelude::*;

use crate::harness::*;

#[test]
fn a_removed_unorm_target_saturates_infinities_and_makes_zero_of_nan() {
    let paint = "@group(0) @binding(0) var<uniform> bits: vec4u;
        @fragment fn main() -> @location(0) vec4f { return bitcast<vec4f>(bits); }";
    let show = "@group(0) @binding(0) var src: texture_2d<f32>;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let bits = bitcast<vec4u>(textureLoad(src, vec2i(at.xy), 0));
            return select(vec4f(0.2) * vec4f(bits == vec4(0u)), vec4f(1.0), bits == vec4(0x3f800000u));
        }";
    let [paint, show] = [paint, show].map(|wgsl| DynamicPass::new("Pass", wgsl).unwrap());
    let (gpu, zero, one) = (gpu(), 51, 255);
    let cases = [
        ([0x7f80_0001, 0x7fff_ffff, 0xff80_0001, 0xffff_ffff], [zero; 4]),
        ([f32::INFINITY, f32::MAX, 1.0, 1.5].map(f32::to_bits), [one; 4]),
        ([f32::NEG_INFINITY, -1.0, -0.0, 1e-40].map(f32::to_bits), [zero; 4]),
    ];
    for format in [Format::Rgba8Unorm, Format::Rgb10a2Unorm] {
        for (bits, expected) in cases {
            let rendered = render(&gpu, Schedule::Planned, SIZE, &|g, surface| {
                let between = g.target(format);
                g.uber(|| {
                    g.add(paint.fields().uniform("bits", bits).color(between));
                    g.add(show.fields().read("src", between).color(g.output(surface)));
                });
            });
            assert_eq!(rendered.steps(), ["Pass + Pass"]);
            assert_eq!(rendered.picture.only(), expected, "{bits:x?} in {format:?}");
        }
    }
}
