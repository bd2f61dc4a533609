//! The formats of the random targets: their steps, and what their bytes mean.

use tilewise::Format;

/// What a value of 1 is stored as in an integer format.
pub const INTEGER_ONE: f32 = 200.0;

/// Shaders keep their values below this in magnitude, which bounds a float's step.
pub const RANGE: f32 = 1.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Unorm,
    Srgb,
    Float,
    Uint,
    Sint,
}

#[derive(Clone, Copy, Debug)]
pub struct Texels {
    pub format: Format,
    pub number: Number,
    /// The width of each channel, from the lowest bit.
    bits: &'static [u32],
}

const fn texels(format: Format, number: Number, bits: &'static [u32]) -> Texels {
    Texels { format, number, bits }
}

pub const COLORS: &[Texels] = &[
    texels(Format::Rgba8Unorm, Number::Unorm, &[8; 4]),
    texels(Format::Bgra8Unorm, Number::Unorm, &[8; 4]),
    texels(Format::R8Unorm, Number::Unorm, &[8]),
    texels(Format::Rg8Unorm, Number::Unorm, &[8; 2]),
    texels(Format::Rgb10a2Unorm, Number::Unorm, &[10, 10, 10, 2]),
    texels(Format::Rgba8UnormSrgb, Number::Srgb, &[8; 4]),
    texels(Format::R16Float, Number::Float, &[16]),
    texels(Format::Rg16Float, Number::Float, &[16; 2]),
    texels(Format::Rgba16Float, Number::Float, &[16; 4]),
    texels(Format::R32Float, Number::Float, &[32]),
    texels(Format::Rgba32Float, Number::Float, &[32; 4]),
    texels(Format::Rg11b10Ufloat, Number::Float, &[11, 11, 10]),
    texels(Format::Rgba8Uint, Number::Uint, &[8; 4]),
    texels(Format::Rg16Uint, Number::Uint, &[16; 2]),
    texels(Format::Rgba8Sint, Number::Sint, &[8; 4]),
    texels(Format::R32Sint, Number::Sint, &[32]),
];

pub const DEPTHS: &[Texels] = &[
    texels(Format::Depth16Unorm, Number::Unorm, &[16]),
    texels(Format::Depth32Float, Number::Float, &[32]),
];

impl Texels {
    /// The WGSL type of a channel.
    pub fn scalar(self) -> &'static str {
        match self.number {
            Number::Uint => "u32",
            Number::Sint => "i32",
            _ => "f32",
        }
    }

    /// Whether every device filters and blends it.
    pub fn is_filterable(self) -> bool {
        self.scalar() == "f32" && self.bits[0] < 32 && !self.format.has_depth_aspect()
    }

    /// Whether GPUs agree on the nearest value. They need not for sRGB and small floats.
    pub fn rounds_alike(self) -> bool {
        !matches!((self.number, self.bits[0]), (Number::Srgb, _) | (Number::Float, ..32))
    }

    /// The widest gap between two neighbouring values within [`RANGE`], of colour and of alpha.
    pub fn steps(self) -> [f32; 2] {
        let step = |channel: usize| match (self.number, self.bits[channel]) {
            (Number::Srgb, _) if channel < 3 => 1.0 - from_srgb(254.0 / 255.0),
            (Number::Unorm | Number::Srgb, bits) => 1.0 / ((1 << bits) - 1) as f32,
            (Number::Float, 32) => f32::EPSILON,
            (Number::Float, bits) => 1.0 / (1 << mantissa(bits)) as f32,
            (Number::Uint | Number::Sint, _) => 1.0 / INTEGER_ONE,
        };
        let channels = self.bits.len();
        [step(channels.min(3) - 1), if channels == 4 { step(3) } else { 0.0 }]
    }

    /// Each channel of each texel, with its index in the texel.
    pub fn decode(self, bytes: &[u8]) -> Vec<(usize, f32)> {
        let mut values = Vec::new();
        for texel in bytes.chunks(self.bits.iter().sum::<u32>() as usize / 8) {
            let mut rest = texel.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte));
            for (channel, &bits) in self.bits.iter().enumerate() {
                values.push((channel, self.value(channel, (rest & ((1 << bits) - 1)) as u32)));
                rest >>= bits;
            }
        }
        values
    }

    fn value(self, channel: usize, raw: u32) -> f32 {
        match (self.number, self.bits[channel]) {
            (Number::Srgb, _) if channel < 3 => from_srgb(raw as f32 / 255.0),
            (Number::Unorm | Number::Srgb, bits) => raw as f32 / ((1 << bits) - 1) as f32,
            (Number::Float, 32) => f32::from_bits(raw),
            (Number::Float, bits) => {
                let one = 1 << mantissa(bits);
                let (fraction, exponent) = ((raw % one) as f32 / one as f32, raw / one % 32);
                let magnitude =
                    (fraction + f32::from(exponent > 0)) * 2f32.powi(exponent.max(1) as i32 - 15);
                if raw / one < 32 { magnitude } else { -magnitude }
            }
            (Number::Uint, _) => raw as f32 / INTEGER_ONE,
            (Number::Sint, bits) => {
                ((raw << (32 - bits)).cast_signed() >> (32 - bits)) as f32 / INTEGER_ONE
            }
        }
    }
}

/// Small floats have five bits of exponent, and only halves have a sign.
fn mantissa(bits: u32) -> u32 {
    bits - 5 - u32::from(bits == 16)
}

fn from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
