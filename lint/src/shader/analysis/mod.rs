//! Footprints and coverage, by abstract interpretation of naga IR.

mod facts;

pub use facts::{Analysis, Coverage, Draw, Footprint, Plane, Screen, TextureReads, Varying};

use super::Shader;

/// What feeds the analysed entry point.
#[derive(Clone, Copy, Debug)]
pub enum VertexStage<'a> {
    /// [`FULLSCREEN_WGSL`](super::FULLSCREEN_WGSL), drawn with three vertices.
    BuiltIn,
    /// An entry that is meant to cover the target.
    Fullscreen {
        /// The module that holds it, which need not be the fragment stage's.
        shader: &'a Shader,
        /// An index into its entry points.
        entry: usize,
        /// How many vertices are drawn. If `None`, the analysis finds a draw that covers the target.
        vertices: Option<u32>,
    },
    /// An entry that runs on whatever vertices and instances the user draws.
    Mesh {
        /// The module that holds it.
        shader: &'a Shader,
        /// An index into its entry points.
        entry: usize,
    },
}

/// Analyses the entry point of `shader` at index `entry`, if any, together with its vertex stage.
pub fn analyze(_shader: &Shader, _entry: Option<usize>, _vertex: VertexStage<'_>) -> Analysis {
    todo!()
}
