//! What the examples share: a small 3D scene, and a way to render it to a PNG.

mod camera;
mod gpu;
mod lut;
mod meshes;
mod run;
mod scene;

pub use camera::Camera;
pub use gpu::{Gpu, NO_ADAPTER};
pub use lut::teal_and_orange;
pub use run::{Example, run};
pub use scene::{Layer, SKY, Scene};

/// Compiles the manual's code.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/tutorial.md")]
#[doc = include_str!("../../docs/passes.md")]
#[doc = include_str!("../../docs/graphs.md")]
#[doc = include_str!("../../docs/optimizing.md")]
#[doc = include_str!("../../docs/plain-wgpu.md")]
#[doc = include_str!("../../docs/lints.md")]
struct Manual;
