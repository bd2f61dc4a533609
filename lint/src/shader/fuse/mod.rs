//! Pixel fusion: several fullscreen passes become one shader.

use wgpu_types::TextureFormat;

use super::analysis::Draw;
use super::{Program, Shader, Variable};

/// One pass of a fused shader. Stages run in order.
#[derive(Clone, Debug)]
pub struct Stage<'a> {
    /// The pass's name, which the fused shader uses for the stage's function.
    pub name: &'a str,
    /// What the pass draws with.
    pub program: &'a Program,
    /// Its textures that earlier stages produce. Each has the `pixel` footprint, or is never read.
    pub inputs: Vec<Input>,
    /// Its colour outputs, by location.
    pub outputs: Vec<Output>,
}

/// A texture variable that fusion replaces with an earlier stage's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// The variable, in the consuming stage's module.
    pub texture: Variable,
    /// The producing stage.
    pub stage: usize,
    /// The producer's output location.
    pub location: u32,
}

/// A stage's colour output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    /// The format of the target that it stands for.
    pub format: TextureFormat,
    /// The fused shader's output location, if the value also goes to an attachment.
    pub attachment: Option<u32>,
}

/// The result of [`fuse`].
#[derive(Debug)]
pub struct Fused {
    /// Parsed from the generated WGSL. It has one vertex entry and one fragment entry.
    pub shader: Shader,
    /// The draw that covers the target.
    pub draw: Draw,
    /// Each bound variable of `shader`, and what it stands for. All are in group 0.
    pub bindings: Vec<(Variable, Origin)>,
}

/// What a variable of a fused shader stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A variable of one stage's own module.
    Stage(usize, Variable),
    /// A `vec2<u32>` uniform with the target's size, for stages that ask a removed texture for its own.
    TargetSize,
}

/// Why stages could not be fused.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct FuseError(String);

/// What keeps `program` out of any fused shader, as a phrase that follows the pass's name.
pub fn obstacle(_program: &Program) -> Option<&'static str> {
    todo!()
}

/// Whether a fused shader can do to a value what storing it in `format` and reading it back does.
pub fn emulates(_format: TextureFormat) -> bool {
    todo!()
}

/// Joins `stages` into one shader.
pub fn fuse(_stages: &[Stage<'_>]) -> Result<Fused, FuseError> {
    todo!()
}
