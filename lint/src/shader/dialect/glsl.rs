//! GLSL, through naga's front end.

use naga::front::glsl::{Frontend, Options};

use super::Context;
use crate::shader::{Shader, ShaderError, Source};

pub(super) fn load(
    source: Source,
    stage: naga::ShaderStage,
    context: &Context,
) -> Result<Shader, ShaderError> {
    let defines = context
        .defs
        .iter()
        .map(|(name, value)| (name.clone(), value.clone().unwrap_or_else(|| "1".to_owned())));
    let module = Frontend::default()
        .parse(&Options { stage, defines: defines.collect() }, &source.text)
        .map_err(|failure| {
            let mut error = ShaderError::new(
                failure.errors.first().map(|first| first.kind.to_string()).unwrap_or_default(),
            );
            error.excerpts.extend(
                failure.errors.first().and_then(|first| source.excerpt(first.meta, "here")),
            );
            if source.text.contains("uniform sampler2D") {
                error.message +=
                    "; naga has no `uniform sampler2D`, so declare a `texture2D` and a `sampler`";
            }
            if error.message.contains("UnknownDirective") && source.text.contains("#include") {
                error.message = "naga has no `#include`; paste the file in".to_owned();
            }
            error
        })?;
    Ok(Shader { is_foreign: true, ..Shader::validate(source, module)? })
}
