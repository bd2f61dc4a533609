//! wgpu's types, from the names that a trace gives them.
//!
//! The `serde` feature of wgpu-types would do this for one version only, and would rebuild wgpu.

use std::fmt::Debug;

use wgpu_types::{
    BlendComponent, BlendFactor, BlendOperation, BlendState, ColorWrites, TextureFormat,
    TextureUsages,
};

use super::schema::{Mix, Target, word};
use crate::frame::state::ColorState;

/// The one of `all` whose name is `name`, apart from case and dashes.
pub(super) fn named<T: Copy + Debug>(name: &str, all: &[T]) -> Option<T> {
    let name = name.replace('-', "");
    all.iter().copied().find(|value| format!("{value:?}").eq_ignore_ascii_case(&name))
}

/// The format called `name`, unless it is compressed or planar, and so no render target.
pub(super) fn format(name: &str) -> Option<TextureFormat> {
    use TextureFormat::*;
    #[rustfmt::skip]
    const ALL: &[TextureFormat] = &[
        Rgba8Unorm, Rgba8UnormSrgb, Bgra8Unorm, Bgra8UnormSrgb, Rgba16Float,
        Stencil8, Depth16Unorm, Depth24Plus, Depth24PlusStencil8, Depth32Float, Depth32FloatStencil8,
        R8Unorm, R8Snorm, R8Uint, R8Sint, Rg8Unorm, Rg8Snorm, Rg8Uint, Rg8Sint,
        Rgba8Snorm, Rgba8Uint, Rgba8Sint, R16Uint, R16Sint, R16Unorm, R16Snorm, R16Float,
        Rg16Uint, Rg16Sint, Rg16Unorm, Rg16Snorm, Rg16Float,
        Rgba16Uint, Rgba16Sint, Rgba16Unorm, Rgba16Snorm, R32Uint, R32Sint, R32Float,
        Rg32Uint, Rg32Sint, Rg32Float, Rgba32Uint, Rgba32Sint, Rgba32Float,
        R64Uint, Rgb9e5Ufloat, Rgb10a2Uint, Rgb10a2Unorm, Rg11b10Ufloat,
    ];
    named(name, ALL)
}

pub(super) fn usages(names: &str) -> TextureUsages {
    names.split('|').filter_map(|name| TextureUsages::from_name(name.trim())).collect()
}

/// `None` for a blend with a second source, which the planner knows nothing of.
pub(super) fn color_state(target: &Target<'_>) -> Option<ColorState> {
    let blend = match &target.blend {
        Some(blend) => BlendState { color: mix(&blend.color)?, alpha: mix(&blend.alpha)? },
        None => BlendState::REPLACE,
    };
    Some(ColorState { blend, write_mask: ColorWrites::from_bits(target.write_mask)? })
}

fn mix(mix: &Mix<'_>) -> Option<BlendComponent> {
    use {BlendFactor::*, BlendOperation::*};
    #[rustfmt::skip]
    const FACTORS: &[BlendFactor] = &[
        Zero, One, Src, OneMinusSrc, SrcAlpha, OneMinusSrcAlpha, Dst, OneMinusDst, DstAlpha,
        OneMinusDstAlpha, SrcAlphaSaturated, Constant, OneMinusConstant,
    ];
    Some(BlendComponent {
        src_factor: named(word(mix.src_factor), FACTORS)?,
        dst_factor: named(word(mix.dst_factor), FACTORS)?,
        operation: named(word(mix.operation), &[Add, Subtract, ReverseSubtract, Min, Max])?,
    })
}
