//! What the analysis proves about a pair of stages.

use naga::Span;
use wgpu_types::{ColorWrites, PrimitiveTopology};

use crate::shader::Variable;

/// Footprints, coverage and effects of one pipeline's stages.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Each texture whose texels a stage can read, in the order of declaration.
    pub textures: Vec<TextureReads>,
    /// What the vertex stage draws.
    pub coverage: Coverage,
    /// A `discard` that may be reached.
    pub discard: Option<Span>,
    /// That `discard` is only mentioned in code too large to follow, so constants may rule it out.
    pub discard_is_assumed: bool,
    /// The fragment stage outputs `frag_depth`.
    pub writes_depth: bool,
    /// The fragment stage outputs `sample_mask`.
    pub writes_sample_mask: bool,
    /// The fragment stage takes a derivative, if only to choose a mip level.
    pub derivatives: bool,
    /// A stage writes a storage buffer or texture.
    pub side_effects: bool,
    /// Roughly how many scalar operations one fragment takes.
    pub operations: u32,
}

impl Analysis {
    /// How `texture` is read, or `None` if its texels never are.
    pub fn reads(&self, texture: Variable) -> Option<&TextureReads> {
        self.textures.iter().find(|reads| reads.texture == texture)
    }
}

/// All reads of one texture, taken together.
#[derive(Clone, Debug)]
pub struct TextureReads {
    /// The texture.
    pub texture: Variable,
    /// The widest footprint of any read.
    pub footprint: Footprint,
    /// How many reads one fragment makes at most. A loop that was not unrolled counts as very many.
    pub count: u32,
    /// Each read takes one whole texel near the fragment: it is a load that stays within the
    /// texture, or a sample at a texel's centre.
    pub is_whole: bool,
    /// A disproved read if there is one, or else the read that decides the footprint.
    pub read: Span,
    /// For anything but [`Footprint::Pixel`], the expression that moved that read's coordinate.
    pub moved_by: Option<Span>,
    /// That read's coordinate is known to be offset, scaled by a constant or flipped,
    /// rather than merely not proven to be in place.
    pub disproved: bool,
    /// Other textures whose size the footprint takes to be the target's, as it does this one's.
    pub same_size: Vec<Variable>,
    /// The channels that can affect the stage's results.
    pub channels: ColorWrites,
    /// A value read may reach other invocations: through `dpdx`, `dpdy` or `fwidth`, a subgroup or
    /// quad operation, or workgroup memory. Deciding whether one of those runs counts too.
    pub differentiated: bool,
    /// The textures sampled with an implicit level where a value read may affect the coordinate, or
    /// whether the sample runs. That differentiates the value, but shows only if they have mips.
    pub chooses_level_of: Vec<Variable>,
}

/// Which texels of a texture one fragment can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footprint {
    /// Only the texel under the fragment, at level 0.
    Pixel,
    /// That position plus offsets, or a gather.
    Neighborhood {
        /// The furthest texel along either axis, where that is constant.
        radius: Option<u32>,
    },
    /// Anything else, or not proven.
    Arbitrary,
}

/// Which pixels of the target the vertex stage's primitives reach.
#[derive(Clone, Debug)]
pub enum Coverage {
    /// Each pixel exactly once, with z in range.
    Full(Screen),
    /// Some pixel is provably left out by the draw.
    Partial(Draw),
    /// Not proven either way. Holds the draw, where the vertex stage implies one.
    Unknown(Option<Draw>),
}

/// The draw call of a fullscreen pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Draw {
    /// How many vertices.
    pub vertices: u32,
    /// A triangle list or strip.
    pub topology: PrimitiveTopology,
}

/// Constant geometry that covers the target.
#[derive(Clone, Debug)]
pub struct Screen {
    /// The draw that covers it.
    pub draw: Draw,
    /// Each vertex's clip position. All have the same positive `w`.
    pub positions: Vec<[f32; 4]>,
    /// The vertex outputs that are floats, and one affine function of position over the whole target.
    pub varyings: Vec<Varying>,
}

/// A vertex output as a function of screen position.
#[derive(Clone, Debug)]
pub struct Varying {
    /// Its `@location`.
    pub location: u32,
    /// One for each component.
    pub planes: Vec<Plane>,
}

/// `at_origin + per_x * x + per_y * y`, for normalised device coordinates `x` and `y`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// The value at the centre of the target.
    pub at_origin: f64,
    /// The slope along x.
    pub per_x: f64,
    /// The slope along y, which points up.
    pub per_y: f64,
}
