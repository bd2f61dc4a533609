//! Does to a value what storing it in a texture and reading it back would.
//!
//! The WGSL needs no extension or capability. It finds NaN and infinity by their bits, because
//! shader compilers may assume that comparisons and `clamp` never see them.

use naga::Scalar;
use wgpu_types::TextureFormat;

use super::port::Shape;
use super::write::Names;

/// How a colour format holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    number: Number,
    /// The width of each channel. Those that the format lacks repeat red's.
    bits: [u32; 4],
    channels: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Number {
    Unorm,
    Srgb,
    Snorm,
    Half,
    /// The unsigned floats of `Rg11b10Ufloat`.
    Packed,
    Float,
    Uint,
    Sint,
}

impl Encoding {
    /// The encoding of `format`, if an attachment can have it. Of depth and stencil, it is depth's.
    pub fn of(format: TextureFormat) -> Option<Self> {
        use TextureFormat as F;
        let (number, bits) = match format {
            F::R8Unorm | F::Rg8Unorm | F::Rgba8Unorm | F::Bgra8Unorm => (Number::Unorm, [8; 4]),
            F::R16Unorm | F::Rg16Unorm | F::Rgba16Unorm => (Number::Unorm, [16; 4]),
            F::Rgb10a2Unorm => (Number::Unorm, [10, 10, 10, 2]),
            F::Rgba8UnormSrgb | F::Bgra8UnormSrgb => (Number::Srgb, [8; 4]),
            F::R8Snorm | F::Rg8Snorm | F::Rgba8Snorm => (Number::Snorm, [8; 4]),
            F::R16Snorm | F::Rg16Snorm | F::Rgba16Snorm => (Number::Snorm, [16; 4]),
            F::R16Float | F::Rg16Float | F::Rgba16Float => (Number::Half, [16; 4]),
            F::Rg11b10Ufloat => (Number::Packed, [11, 11, 10, 11]),
            F::R32Float | F::Rg32Float | F::Rgba32Float => (Number::Float, [32; 4]),
            F::R8Uint | F::Rg8Uint | F::Rgba8Uint => (Number::Uint, [8; 4]),
            F::R16Uint | F::Rg16Uint | F::Rgba16Uint => (Number::Uint, [16; 4]),
            F::R32Uint | F::Rg32Uint | F::Rgba32Uint => (Number::Uint, [32; 4]),
            F::Rgb10a2Uint => (Number::Uint, [10, 10, 10, 2]),
            F::R8Sint | F::Rg8Sint | F::Rgba8Sint => (Number::Sint, [8; 4]),
            F::R16Sint | F::Rg16Sint | F::Rgba16Sint => (Number::Sint, [16; 4]),
            F::R32Sint | F::Rg32Sint | F::Rgba32Sint => (Number::Sint, [32; 4]),
            F::Depth16Unorm => (Number::Unorm, [16; 4]),
            // A float is within a step of whichever 24 bits a GPU keeps.
            _ if format.has_depth_aspect() => (Number::Float, [32; 4]),
            _ => return None,
        };
        let channels = if format.has_depth_aspect() { 1 } else { format.components() };
        Some(Self { number, bits, channels })
    }

    /// The type of each channel, as a shader reads it.
    pub fn scalar(self) -> Scalar {
        match self.number {
            Number::Uint => Scalar::U32,
            Number::Sint => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// The name and the body of a function that rounds all four channels of `value`, if any change.
    fn rounding(self) -> Option<(String, String)> {
        let [red, _, _, alpha] = self.bits;
        let largest = |sign_bits: u32| {
            let [r, g, b, a] = self.bits.map(|bits| (1u64 << (bits - sign_bits)) - 1);
            let ty = Shape { scalar: self.scalar(), components: 4 };
            format!("let largest = {ty}({r}, {g}, {b}, {a});")
        };
        let (label, lines) = match self.number {
            Number::Float => return None,
            Number::Uint | Number::Sint if red == 32 => return None,
            Number::Unorm => ("unorm", [&largest(0), UNORM].join("\n")),
            Number::Srgb => ("srgb", [NAN_TO_ZERO, SRGB].join("\n")),
            Number::Snorm => ("snorm", [&largest(1), NAN_TO_ZERO, SNORM].join("\n")),
            Number::Half => ("float", HALF.to_owned()),
            Number::Packed => ("ufloat", PACKED.to_owned()),
            Number::Uint => ("uint", [&largest(0), UINT].join("\n")),
            Number::Sint => ("sint", [&largest(1), SINT].join("\n")),
        };
        let alpha = if alpha == red { String::new() } else { format!("a{alpha}") };
        Some((format!("as_{red}{alpha}_bit_{label}"), lines))
    }
}

const NAN_TO_ZERO: &str = "\
let is_nan = (bitcast<vec4u>(value) & vec4(0x7fffffffu)) > vec4(0x7f800000u);
let number = select(value, vec4(0.0), is_nan);";

// The shift wraps the bits of every NaN to below those of zero, so one integer clamp also saturates.
// At each width, `largest` times its reciprocal is exactly 1.
const UNORM: &str = "\
let bits = clamp(bitcast<vec4i>(value) + 0x7fffff, vec4(0x7fffff), vec4(0x3fffffff)) - 0x7fffff;
return round(bitcast<vec4f>(bits) * largest) * (1.0 / largest);";

// Through an integer, which has no negative zero.
const SNORM: &str = "\
return vec4f(vec4i(round(clamp(number, vec4(-1.0), vec4(1.0)) * largest))) / largest;";

const SRGB: &str = "\
let light = saturate(number);
let curve = 1.055 * pow(max(light.rgb, vec3(0.0031308)), vec3(1.0 / 2.4)) - 0.055;
let encoded = select(curve, light.rgb * 12.92, light.rgb <= vec3(0.0031308));
let stored = round(vec4(encoded, light.a) * 255.0) / 255.0;
let decoded = select(pow((stored.rgb + 0.055) / 1.055, vec3(2.4)), vec3(1.0), stored.rgb > vec3(0.999));
return vec4(select(decoded, stored.rgb / 12.92, stored.rgb <= vec3(0.04045)), stored.a);";

// `quantizeToF16` is undefined past the largest half, and may flush the subnormals that a texture keeps.
const HALF: &str = "\
let bounded = clamp(value, vec4(-65504.0), vec4(65504.0));
let subnormal = round(bounded * 0x1p24f) * 0x1p-24f;
let stored = select(quantizeToF16(bounded), subnormal, abs(bounded) < vec4(0x1p-14f));
return select(stored, value, (bitcast<vec4u>(value) & vec4(0x7f800000u)) == vec4(0x7f800000u));";

// Five bits of exponent, and six or five of mantissa. `spacing` holds the bits of a power of two.
// GPUs may round either way. Truncating matches lavapipe, and these steps are large enough to see.
const PACKED: &str = "\
let bounded = clamp(value, vec4(0.0), vec4(65024.0, 65024.0, 64512.0, 1.0));
let exponent = max(bitcast<vec4u>(bounded) & vec4(0x7f800000u), vec4(113u << 23u));
let spacing = exponent - (vec4(6u, 6u, 5u, 6u) << vec4(23u));
let stored = trunc(bounded * bitcast<vec4f>(vec4(254u << 23u) - spacing)) * bitcast<vec4f>(spacing);
let bits = bitcast<vec4u>(value);
let is_nan = (bits & vec4(0x7fffffffu)) > vec4(0x7f800000u);
return select(select(stored, value, bits == vec4(0x7f800000u)), value, is_nan);";

const UINT: &str = "return min(value, largest);";

const SINT: &str = "return clamp(value, -largest - 1, largest);";

/// Writes round trips, and collects the functions that they call.
#[derive(Default)]
pub struct Emulator {
    functions: Vec<Rounding>,
}

struct Rounding {
    name: String,
    ty: Shape,
    body: String,
}

impl Emulator {
    /// WGSL for the four channels that a shader reads after `value` was stored in `encoding`.
    pub fn round_trip(
        &mut self,
        value: String,
        shape: Shape,
        encoding: Encoding,
        names: &mut Names,
    ) -> String {
        let texel = Shape { scalar: encoding.scalar(), components: 4 };
        // Channels that the format lacks read as 0, 0 and 1, all of which every encoding keeps.
        let kept = usize::from(shape.components.min(encoding.channels));
        let mut value = shape.convert(value, texel.scalar);
        if kept < shape.components.into() {
            value = format!("{value}.{}", &"rgba"[..kept]);
        }
        if kept < 4 {
            value = format!("{texel}({value}, {})", ["0", "0", "0", "1"][kept..].join(", "));
        }
        let Some((label, body)) = encoding.rounding() else {
            return value;
        };
        let known = self.functions.iter().position(|function| function.body == body);
        let index = known.unwrap_or_else(|| {
            self.functions.push(Rounding { name: names.fresh(&label), ty: texel, body });
            self.functions.len() - 1
        });
        format!("{}({value})", self.functions[index].name)
    }

    /// The functions that the round trips call.
    pub fn write(&self) -> String {
        let functions = self.functions.iter().map(|Rounding { name, ty, body }| {
            let body = body.replace('\n', "\n    ");
            format!("fn {name}(value: {ty}) -> {ty} {{\n    {body}\n}}\n\n")
        });
        functions.collect()
    }
}
