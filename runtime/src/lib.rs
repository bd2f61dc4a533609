//! A render graph for wgpu that checks loads and stores at compile time, and moves as few bytes
//! as it can.
//!
//! Declare passes with [`raster_pass`], [`compute_pass`] or [`raw_pass`], add them to a [`Graph`]
//! in a function marked [`render_graph`], and hand that function to a [`Renderer`] each frame.
//!
//! ```
//! use tilewise::prelude::*;
//!
//! #[raster_pass(wgsl = "
//!     @fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
//!         return vec4f(uv, 0.0, 1.0);
//!     }")]
//! struct Gradient {
//!     #[color]
//!     dst: Target,
//! }
//!
//! #[render_graph]
//! fn frame(g: &Graph<'_>, surface: &wgpu::Texture) {
//!     g.add(Gradient { dst: g.output(surface) });
//! }
//!
//! fn draw(
//!     renderer: &mut Renderer,
//!     encoder: &mut wgpu::CommandEncoder,
//!     surface: &wgpu::Texture,
//! ) -> Result<(), tilewise::Error> {
//!     renderer.render(encoder, |g| frame(g, surface))
//! }
//! ```
//!
//! Load and store ops that you leave out are inferred. [`Graph::uber`] fuses passes into one
//! shader, [`Graph::optimize`] lets the planner choose which, and [`Renderer::report`] shows the
//! result.
//!
//! The manual is in the repository: start with `docs/tutorial.md`. `docs/passes.md` lists the
//! attributes and the cargo features.

mod callbacks;
mod clear;
mod compare;
mod draw;
mod dynamic;
mod error;
mod fields;
mod gpu;
mod graph;
mod handles;
mod readback;
mod recording;
#[cfg(feature = "hot-reload")]
mod reload;
mod renderer;
mod report;
mod shape;
mod uniform;

pub use clear::ClearValue;
pub use compare::{Comparison, Difference};
pub use draw::{Draw, DrawPass, RawPass, Record, Resources};
pub use dynamic::{DynamicFields, DynamicPass};
pub use error::Error;
pub use fields::{Pass, Sampler};
pub use graph::Graph;
pub use handles::{Buffer, Handle, History, Target};
pub use readback::Readback;
pub use renderer::Renderer;
pub use report::{Held, Report, Timing};
pub use shape::{Shape, Shaped};
pub use tilewise_lint::Site;
pub use tilewise_lint::cost::{Cost, Profile, Traffic};
pub use tilewise_lint::frame::{
    Holds, Load, Parameter, ParameterKind, Scalar, Slot, Store, UniformType,
};
pub use tilewise_lint::plan::{
    AttachmentSummary, PassSummary, ResourceSummary, Schedule, StepSummary, Summary, SwitchSummary,
    Touch, TouchKind,
};
pub use tilewise_lint::rules::{Finding, Level, Lint};
pub use tilewise_macros::{Uniform, compute_pass, raster_pass, raw_pass, render_graph};
pub use uniform::Uniform;
pub use wgpu;

/// The format of a target.
pub type Format = wgpu::TextureFormat;

/// What a file of passes or graphs needs.
pub mod prelude {
    pub use crate::{
        Buffer, Draw, DrawPass, DynamicPass, Format, Graph, History, RawPass, Record, Renderer,
        Sampler, Schedule, Shaped, Target, Uniform, compute_pass, raster_pass, raw_pass,
        render_graph, wgpu,
    };
}

/// What generated code uses. It changes without notice.
#[doc(hidden)]
pub mod __private {
    use std::collections::BTreeMap;
    use std::sync::{Arc, LazyLock, Mutex, PoisonError};

    pub use tilewise_lint::Site;
    pub use tilewise_lint::frame::state::{ColorState, PipelineState, SamplerState};
    pub use tilewise_lint::frame::{
        Field, Load, PassDecl, PassKind, PassType, Role, ShaderDecl, ShaderFile, Store,
    };
    pub use tilewise_lint::rules::{Group, Level, Levels, Lint, Selector, Settings};
    pub use tilewise_lint::shader::{Origins, Renamed, Source};
    pub use tilewise_macros::Pass;

    pub use crate::ClearValue;
    pub use crate::fields::{ConstantField, DrawProbe, Fields, NotDrawn, ResourceField, names};
    pub use crate::graph::enter_graph;

    /// A pass type, which is analysed when it is first used.
    pub type Declared = LazyLock<Arc<PassType>>;

    /// The instances of a generic pass, each analysed when it is first used.
    #[derive(Default)]
    pub struct Instances(Mutex<BTreeMap<&'static str, Arc<PassType>>>);

    impl Instances {
        /// None yet.
        pub const fn new() -> Self {
            Self(Mutex::new(BTreeMap::new()))
        }

        /// The instance `P`. A pass may borrow, so it has a name but no `TypeId`.
        pub fn of<P>(&self, declare: impl FnOnce() -> PassDecl) -> Arc<PassType> {
            let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            known.entry(std::any::type_name::<P>()).or_insert_with(|| load(declare())).clone()
        }
    }

    /// Analyses a pass.
    pub fn load(decl: PassDecl) -> Arc<PassType> {
        Arc::new(PassType::new(decl))
    }
}
