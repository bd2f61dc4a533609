//! Shapes other than the frame's.

use tilewise_lint::frame::{self, Base};

use crate::{Format, Target};

/// A format with a size, samples, mips and layers. [`Shaped`] builds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub(crate) shape: frame::Shape,
    /// The target whose size it takes.
    pub(crate) like: Option<Target>,
}

impl From<Format> for Shape {
    fn from(format: Format) -> Self {
        Self { shape: frame::Shape::new(Some(format)), like: None }
    }
}

/// Shapes a [`Format`], as in `Format::R8Unorm.div(2)`. Sizes round down, to at least 1.
pub trait Shaped: Into<Shape> {
    /// Divides the width and the height.
    fn div(self, divisor: u32) -> Shape {
        change(self, |shape| shape.size.divisor = shape.size.divisor.saturating_mul(divisor))
    }

    /// Multiplies the width and the height.
    fn scale(self, factor: f32) -> Shape {
        change(self, |shape| shape.size.scale *= factor)
    }

    /// Starts from the size of `target`, not from the frame's.
    fn like(self, target: Target) -> Shape {
        Shape { like: Some(target), ..self.into() }
    }

    /// Starts from a size in pixels, not from the frame's.
    fn size(self, width: u32, height: u32) -> Shape {
        Shape { like: None, ..change(self, |shape| shape.size.base = Base::Fixed([width, height])) }
    }

    /// Sets the samples per pixel.
    fn samples(self, samples: u32) -> Shape {
        change(self, |shape| shape.samples = Some(samples))
    }

    /// Sets the number of mip levels. A target gets no more than its size allows.
    fn mips(self, mips: u32) -> Shape {
        change(self, |shape| shape.mips = mips)
    }

    /// Sets the number of array layers.
    fn layers(self, layers: u32) -> Shape {
        change(self, |shape| shape.layers = layers)
    }
}

impl Shaped for Format {}
impl Shaped for Shape {}

fn change(shape: impl Into<Shape>, change: impl FnOnce(&mut frame::Shape)) -> Shape {
    let mut shape = shape.into();
    change(&mut shape.shape);
    shape
}
