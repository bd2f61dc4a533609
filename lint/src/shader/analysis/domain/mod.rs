//! What the interpreter knows about a value, and arithmetic on that knowledge.
//!
//! A [`Number`] is a sum of terms. Each is an [`Interval`] times a [`Monomial`] in the pixel's index
//! and the target's size: `uv.x` is `x / width + 0.5 / width`. Its own operators are those of the
//! reals; [`Kind`] adds what a GPU's types do to them. A [`Value`] holds numbers in a type's shape.

mod bounds;
mod edges;
mod interval;
mod kind;
mod monomial;
mod nonlinear;
mod number;
mod value;

pub use edges::Edges;
pub use interval::Interval;
pub use kind::{Kind, ULP};
pub use monomial::{Axis, Factor, MAX_SIZE, Monomial};
pub use nonlinear::Rounding;
pub use number::{Merge, Number, Term};
pub use value::{Pointer, Scalar, Sizes, Step, Texels, Value};
