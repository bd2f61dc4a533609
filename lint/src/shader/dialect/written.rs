//! WGSL from naga's writer, which changes some names.

use crate::shader::origins::locate::declarations;
use crate::shader::tokens::tokens;
#[cfg(any(feature = "glsl", feature = "spirv"))]
use crate::shader::{Origins, Renamed, ShaderError, Source};

/// The name that each declaration of `text` had before it was written. The writer puts `_` after
/// keywords and digits, and numbers a name that it meets twice.
pub(super) fn names(text: &str) -> Vec<(String, String)> {
    let before = |name: &str| {
        let numbered = name
            .rsplit_once('_')
            .filter(|(_, number)| number.bytes().all(|byte| byte.is_ascii_digit()));
        numbered.map_or(name, |(stem, _)| stem).to_owned()
    };
    declarations(&tokens(text), false)
        .into_iter()
        .map(|(name, _)| (name.to_owned(), before(name)))
        .collect()
}

#[cfg(any(feature = "glsl", feature = "spirv"))]
pub(super) fn write(
    name: &str,
    module: &naga::Module,
    info: &naga::valid::ModuleInfo,
) -> Result<Source, ShaderError> {
    // The writer panics on these.
    if module.types.iter().any(|(_, ty)| matches!(ty.inner, naga::TypeInner::RayQuery { .. })) {
        return Err(ShaderError::new("a shader with ray queries cannot be turned into WGSL"));
    }
    let text = naga::back::wgsl::write_string(module, info, naga::back::wgsl::WriterFlags::empty());
    let text = text.map_err(|error| {
        ShaderError::new(format!("`{name}` cannot be turned into WGSL: {error}"))
    })?;
    let renamed = names(&text).into_iter().filter(|(generated, original)| generated != original);
    let names =
        renamed.map(|(generated, original)| Renamed { generated, original, file: 0 }).collect();
    Ok(Source::composed(&format!("{name} (as WGSL)"), &text, Origins { files: Vec::new(), names }))
}
