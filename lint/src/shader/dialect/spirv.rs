//! SPIR-V, through naga's front end. Its spans are offsets into the binary, so it is turned into
//! WGSL, where messages have lines to show.

use naga::front::spv::{Options, parse_u8_slice};

use super::written;
use crate::shader::{Shader, ShaderError, Source};

pub(super) fn load(name: &str, bytes: &[u8]) -> Result<Shader, ShaderError> {
    // As wgpu reads it.
    let options = Options {
        adjust_coordinate_space: false,
        strict_capabilities: true,
        block_ctx_dump_prefix: None,
    };
    let module = parse_u8_slice(bytes, &options).map_err(|error| {
        ShaderError::new(format!("`{name}` is not SPIR-V that naga reads: {error}"))
    })?;
    let binary = Shader::validate(Source::new(name, ""), module)?;
    Shader::parse(written::write(name, &binary.module, &binary.info)?)
}
