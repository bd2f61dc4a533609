//! Fixed-function state of the pipelines that the graph builds.

use wgpu_types::{
    AddressMode, BlendState, ColorWrites, CompareFunction, DepthBiasState, Face, FilterMode,
    FrontFace, PolygonMode, PrimitiveTopology, StencilState,
};

/// Depth, stencil and primitive state. Each field has the name of the option that sets it.
#[derive(Clone, Debug, PartialEq)]
pub struct PipelineState {
    /// The constant that some blend factors use.
    pub blend_constant: wgpu_types::Color,
    /// The depth test, where the pass has a depth attachment.
    pub depth_compare: CompareFunction,
    /// Whether depth is written, unless it is attached read-only.
    pub depth_write: bool,
    /// The depth bias.
    pub depth_bias: DepthBiasState,
    /// The stencil test and ops.
    pub stencil: StencilState,
    /// What a mesh pass's vertices form.
    pub topology: PrimitiveTopology,
    /// The index format of indexed strips.
    pub strip_index_format: Option<wgpu_types::IndexFormat>,
    /// Which faces are dropped.
    pub cull: Option<Face>,
    /// Which winding faces the camera.
    pub front_face: FrontFace,
    /// Whether triangles are filled.
    pub polygon_mode: PolygonMode,
    /// Whether depth is clamped instead of clipped.
    pub unclipped_depth: bool,
    /// Whether every pixel that a triangle touches is drawn.
    pub conservative: bool,
    /// Whether alpha decides how many samples are covered.
    pub alpha_to_coverage: bool,
    /// Some state, of the pass or of a colour field, is an expression that was not evaluated.
    pub partly_unknown: bool,
}

impl Default for PipelineState {
    fn default() -> Self {
        Self {
            blend_constant: wgpu_types::Color::TRANSPARENT,
            depth_compare: CompareFunction::Less,
            depth_write: true,
            depth_bias: DepthBiasState::default(),
            stencil: StencilState::default(),
            topology: PrimitiveTopology::TriangleList,
            strip_index_format: None,
            cull: None,
            front_face: FrontFace::Ccw,
            polygon_mode: PolygonMode::Fill,
            unclipped_depth: false,
            conservative: false,
            alpha_to_coverage: false,
            partly_unknown: false,
        }
    }
}

/// How fragments reach one colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColorState {
    /// How they combine with what is there.
    pub blend: BlendState,
    /// The channels that they change.
    pub write_mask: ColorWrites,
}

impl ColorState {
    /// Whether what was there can show through.
    pub fn blends(&self) -> bool {
        self.blend != BlendState::REPLACE
    }
}

impl Default for ColorState {
    fn default() -> Self {
        Self { blend: BlendState::REPLACE, write_mask: ColorWrites::ALL }
    }
}

/// What `#[sampler(…)]` says. Each field has the name of the option that sets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerState {
    /// The filter within and between mips.
    pub filter: FilterMode,
    /// What lies beyond the edges.
    pub address: AddressMode,
    /// The test of a comparison sampler.
    pub compare: CompareFunction,
    /// The most samples that anisotropic filtering takes.
    pub anisotropy: u16,
}

impl Default for SamplerState {
    fn default() -> Self {
        Self {
            filter: FilterMode::Linear,
            address: AddressMode::ClampToEdge,
            compare: CompareFunction::LessEqual,
            anisotropy: 1,
        }
    }
}

/// The short names that `blend = …` accepts.
#[allow(non_upper_case_globals)]
pub mod blend {
    use wgpu_types::{BlendComponent, BlendFactor, BlendOperation, BlendState};

    const fn both(src_factor: BlendFactor, dst_factor: BlendFactor) -> BlendState {
        let component = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
        BlendState { color: component, alpha: component }
    }

    /// No blending.
    pub const Replace: BlendState = BlendState::REPLACE;
    /// Straight alpha.
    pub const Alpha: BlendState = BlendState::ALPHA_BLENDING;
    /// Premultiplied alpha.
    pub const Premultiplied: BlendState = BlendState::PREMULTIPLIED_ALPHA_BLENDING;
    /// The sum of both.
    pub const Add: BlendState = both(BlendFactor::One, BlendFactor::One);
    /// The product of both.
    pub const Multiply: BlendState = both(BlendFactor::Dst, BlendFactor::Zero);
}

/// The short names that `write_mask = …` accepts.
pub mod write_mask {
    use wgpu_types::ColorWrites;

    /// Every channel.
    pub const ALL: ColorWrites = ColorWrites::ALL;
    /// Red, green and blue.
    pub const COLOR: ColorWrites = ColorWrites::COLOR;
    /// Alpha alone.
    pub const ALPHA: ColorWrites = ColorWrites::ALPHA;
    /// No channel.
    pub const NONE: ColorWrites = ColorWrites::empty();
}

/// The short names that `stencil = …` accepts.
#[allow(non_upper_case_globals)]
pub mod stencil {
    use wgpu_types::{CompareFunction, StencilFaceState, StencilOperation, StencilState};

    const fn both(compare: CompareFunction, pass_op: StencilOperation) -> StencilState {
        let face = StencilFaceState {
            compare,
            fail_op: StencilOperation::Keep,
            depth_fail_op: StencilOperation::Keep,
            pass_op,
        };
        StencilState { front: face, back: face, read_mask: 0xff, write_mask: 0xff }
    }

    /// Writes the reference wherever the pass draws.
    pub const Write: StencilState = both(CompareFunction::Always, StencilOperation::Replace);
    /// Draws only where the stencil equals the reference.
    pub const Equal: StencilState = both(CompareFunction::Equal, StencilOperation::Keep);
    /// Draws only where it does not.
    pub const NotEqual: StencilState = both(CompareFunction::NotEqual, StencilOperation::Keep);
}
