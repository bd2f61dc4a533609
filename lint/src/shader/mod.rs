//! Shaders: loading, reflection, footprint analysis and fusion, all on naga IR.

pub mod analysis;
pub mod dialect;
mod evidence;
pub mod fuse;
mod limits;
mod load;
mod origins;
mod program;
pub mod reflect;
mod tokens;

pub use load::{Excerpt, Shader, ShaderError, Source};
pub use origins::{Origins, Renamed};
pub use program::{Entries, FULLSCREEN_WGSL, Form, Program, ProgramError};

pub use naga::ShaderStage;

/// A pipeline constant of a shader.
pub type Override = naga::Handle<naga::Override>;

/// A module-scope variable of a shader.
pub type Variable = naga::Handle<naga::GlobalVariable>;
