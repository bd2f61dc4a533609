//! Footprints and coverage, by abstract interpretation of naga IR.
//!
//! `vertex` runs the vertex stage to learn what it covers, and what each varying is as a function of
//! the pixel. The `interpreter` then runs the fragment stage on those `inputs`, with the values of
//! `domain`. `footprint` judges each read that it meets, and `findings` collects the verdicts.
//!
//! What is not proven is [`Footprint::Arbitrary`] or [`Coverage::Unknown`]. `docs/shaders.md` lists
//! what the proofs assume.

mod domain;
mod effort;
mod facts;
mod findings;
mod footprint;
mod inputs;
mod interpreter;
#[cfg(test)]
mod tests;
mod vertex;

pub use facts::{Analysis, Coverage, Draw, Footprint, Plane, Screen, TextureReads, Varying};

use naga::{BuiltIn, ShaderStage};
use wgpu_types::{PolygonMode, PrimitiveTopology};

use self::findings::Findings;
use self::inputs::Inputs;
use self::interpreter::{Interpreter, Mode};
use self::vertex::Drawn;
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

/// What the rasteriser makes of the vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Primitives {
    /// Filled triangles, whose varyings are interpolated at the pixel.
    #[default]
    Triangles,
    /// Points or lines, whose varyings are those of a place beside the pixel's centre.
    PointsOrLines,
}

impl Primitives {
    /// What a pipeline with this state draws.
    pub fn of(topology: PrimitiveTopology, polygon_mode: PolygonMode) -> Self {
        use PrimitiveTopology::{TriangleList, TriangleStrip};
        match (topology, polygon_mode) {
            (TriangleList | TriangleStrip, PolygonMode::Fill) => Self::Triangles,
            _ => Self::PointsOrLines,
        }
    }
}

/// Analyses the entry point of `shader` at index `entry`, if any, together with its vertex stage.
///
/// A compute entry has no vertex stage: `vertex` is ignored, and the coverage is unknown.
pub fn analyze(shader: &Shader, entry: Option<usize>, vertex: VertexStage<'_>) -> Analysis {
    analyze_as(shader, entry, vertex, Primitives::Triangles)
}

/// Like [`analyze`], for a draw that need not be of triangles.
pub(crate) fn analyze_as(
    shader: &Shader,
    entry: Option<usize>,
    vertex: VertexStage<'_>,
    primitives: Primitives,
) -> Analysis {
    let module = &shader.module;
    let entry_point = entry.map(|entry| &module.entry_points[entry]);
    let mut findings = Findings::default();
    let drawn = match entry_point {
        Some(entry_point) if entry_point.stage != ShaderStage::Fragment => Drawn::unknown(None),
        _ => Drawn::by(vertex, shader, &mut findings).made_into(primitives),
    };
    if let (Some(entry), Some(entry_point)) = (entry, entry_point) {
        findings.effort = Default::default();
        let inputs = Inputs::new(module, entry_point, &drawn.varyings, findings.used);
        Interpreter::new(shader, entry, Mode::Shared, &mut findings)
            .run(&|binding, ty| inputs.value(binding, ty));
    }
    let writes = |built_in| {
        let mut outputs = entry_point.iter().flat_map(|e| inputs::outputs(module, &e.function));
        outputs.any(|port| port.binding.to_built_in() == Some(built_in))
    };
    Analysis {
        textures: findings.textures(),
        coverage: drawn.coverage,
        discard: findings.discard.or(findings.assumed_discard),
        discard_is_assumed: findings.discard.is_none() && findings.assumed_discard.is_some(),
        writes_depth: writes(BuiltIn::FragDepth),
        writes_sample_mask: writes(BuiltIn::SampleMask),
        derivatives: findings.derivatives,
        side_effects: findings.side_effects,
        operations: findings.effort.operations,
    }
}
