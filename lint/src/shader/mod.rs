//! Shaders: loading, reflection, footprint analysis and fusion, all on naga IR.

pub mod analysis;
pub mod fuse;
mod load;
mod program;

pub use load::{Excerpt, Shader, ShaderError, Source};
pub use program::{Entries, FULLSCREEN_WGSL, Program, ProgramError};

/// A module-scope variable of a shader.
pub type Variable = naga::Handle<naga::GlobalVariable>;
