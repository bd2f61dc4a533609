//! Clear values.

/// What a target is cleared to. It converts from a [`wgpu::Color`], four channels, one number for
/// depth or every channel, or a `(depth, stencil)` pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClearValue {
    pub(crate) color: wgpu::Color,
    pub(crate) depth: f32,
    pub(crate) stencil: u32,
}

impl ClearValue {
    /// Transparent black, depth 1 and stencil 0.
    pub const DEFAULT: Self = Self { color: wgpu::Color::TRANSPARENT, depth: 1.0, stencil: 0 };
}

impl From<wgpu::Color> for ClearValue {
    fn from(color: wgpu::Color) -> Self {
        Self { color, ..Self::DEFAULT }
    }
}

impl<T: Into<f64>> From<[T; 4]> for ClearValue {
    fn from(channels: [T; 4]) -> Self {
        let [r, g, b, a] = channels.map(Into::into);
        wgpu::Color { r, g, b, a }.into()
    }
}

impl From<(f32, u32)> for ClearValue {
    fn from((depth, stencil): (f32, u32)) -> Self {
        Self { depth, stencil, ..Self::DEFAULT }
    }
}

impl From<f64> for ClearValue {
    fn from(value: f64) -> Self {
        Self { depth: value as f32, ..[value; 4].into() }
    }
}

impl From<f32> for ClearValue {
    fn from(value: f32) -> Self {
        f64::from(value).into()
    }
}
