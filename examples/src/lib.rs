//! What the examples share: a small 3D scene, and a way to render it to a PNG.

mod gpu;
mod meshes;
mod run;
mod scene;

pub use gpu::{Gpu, NO_ADAPTER};
pub use run::{Example, run};
pub use scene::{Camera, Layer, SKY, Scene};

/// Compiles the manual's code.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/passes.md")]
#[doc = include_str!("../../docs/graphs.md")]
struct Manual;
