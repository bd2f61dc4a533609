//! Shaders as projects keep them: WESL, naga_oil, GLSL and SPIR-V, each behind a feature.

#[cfg(feature = "glsl")]
mod glsl;
#[cfg(feature = "naga-oil")]
mod oil;
#[cfg(feature = "spirv")]
mod spirv;
#[cfg(feature = "wesl")]
mod wesl;
#[cfg(any(feature = "glsl", feature = "naga-oil", feature = "spirv"))]
mod written;

use std::path::{Path, PathBuf};

use super::tokens::tokens;
use super::{Excerpt, Shader, ShaderError, Source, limits};
use crate::input;

/// What a shader needs beside its own file.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// Shader defs, with their values if they have any.
    pub defs: Vec<(String, Option<String>)>,
    /// Folder trees that hold the modules which it imports.
    pub includes: Vec<PathBuf>,
}

impl Context {
    /// The defs that no file of `shader` mentions, which are probably misspelt.
    pub fn unused_defs<'a>(&'a self, shader: &Shader) -> Vec<&'a str> {
        let source = &shader.source;
        let files = source.origins.as_ref().map_or(std::slice::from_ref(source), |all| &all.files);
        let written = || files.iter().filter(|file| &*file.name != DEFS_FILE);
        let names = self.defs.iter().map(|(name, _)| name.as_str());
        names.filter(|name| written().all(|file| mention(file, name).is_none())).collect()
    }
}

/// The name of the module that is made of the defs.
const DEFS_FILE: &str = "<shader defs>";

/// The first place where `file` has the `word`.
fn mention(file: &Source, word: &str) -> Option<Excerpt> {
    let range = tokens(&file.text).into_iter().find(|token| token.text == word)?.range();
    Some(Excerpt { source: file.clone(), range, label: "here".to_owned() })
}

/// The language that a shader is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Plain WGSL.
    Wgsl,
    /// WGSL with `import` and `@if`.
    Wesl,
    /// WGSL with `#import` and `#ifdef`.
    NagaOil,
    /// GLSL, for the stage that the file's name gives.
    Glsl(naga::ShaderStage),
    /// A SPIR-V binary.
    SpirV,
}

impl Dialect {
    /// Goes by the file's name, and in a `.wgsl` file by the directives that it has.
    pub fn of(path: &Path, text: &str) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // Macros run unoptimised, where splitting plain WGSL into words is worth avoiding.
        let may_have_directive = text.contains('#')
            || text.contains("::")
            || text.split('@').any(|attribute| attribute.trim_start().starts_with("if"));
        let words = if may_have_directive { tokens(text) } else { Vec::new() };
        let has = |first: &str, second: &dyn Fn(&str) -> bool| {
            words.windows(2).any(|pair| pair[0].text == first && second(pair[1].text))
        };
        match name.rsplit('.').find(|&extension| extension != "glsl").filter(|_| name.contains('.'))
        {
            Some("spv") => Self::SpirV,
            Some("vert") => Self::Glsl(naga::ShaderStage::Vertex),
            Some("comp") => Self::Glsl(naga::ShaderStage::Compute),
            extension if extension == Some("frag") || name.ends_with(".glsl") => {
                Self::Glsl(naga::ShaderStage::Fragment)
            }
            Some("wesl") => Self::Wesl,
            _ if has("#", &|word| {
                word == "{"
                    || ["import", "if", "define"].iter().any(|start| word.starts_with(start))
            }) =>
            {
                Self::NagaOil
            }
            _ if has("@", &|word| word == "if") || has(":", &|word| word == ":") => Self::Wesl,
            _ => Self::Wgsl,
        }
    }
}

/// Loads the shader at `path`. Messages call it `name`.
pub fn load(path: &Path, name: &str, context: &Context) -> Result<Shader, ShaderError> {
    let unreadable = |error| ShaderError::new(format!("cannot read `{}`: {error}", path.display()));
    #[cfg(feature = "spirv")]
    if Dialect::of(path, "") == Dialect::SpirV {
        return spirv::load(name, &input::read_bytes(path).map_err(unreadable)?);
    }
    let is_binary = Dialect::of(path, "") == Dialect::SpirV;
    let text =
        if is_binary { String::new() } else { input::read_text(path).map_err(unreadable)? };
    load_source(path, Source::new(name, &text), context)
}

/// Loads `source`, whose imports are looked for as if it stood at `path`.
pub fn load_source(path: &Path, source: Source, context: &Context) -> Result<Shader, ShaderError> {
    let lacks = |what: &str, feature: &str| {
        ShaderError::new(format!(
            "this shader is {what}, which needs the `{feature}` feature of tilewise"
        ))
    };
    let dialect = Dialect::of(path, &source.text);
    if dialect != Dialect::Wgsl {
        limits::check(&source)?;
    }
    match dialect {
        Dialect::Wgsl => Shader::parse(source),
        #[cfg(feature = "wesl")]
        Dialect::Wesl => wesl::load(path, source, context),
        #[cfg(feature = "naga-oil")]
        Dialect::NagaOil => oil::load(path, source, context),
        #[cfg(feature = "glsl")]
        Dialect::Glsl(stage) => glsl::load(source, stage, context),
        other => {
            let _ = context;
            Err(match other {
                Dialect::Wgsl | Dialect::Wesl => lacks("WESL", "wesl"),
                Dialect::NagaOil => ShaderError::new(NOT_IN_PASSES),
                Dialect::Glsl(_) => lacks("GLSL", "glsl"),
                Dialect::SpirV => lacks("SPIR-V", "spirv"),
            })
        }
    }
}

/// What a pass is told if it names a naga_oil shader.
pub const NOT_IN_PASSES: &str = "only `cargo tilewise shader` reads naga_oil's `#import` and `#ifdef`; a pass takes WESL's `import` and `@if`";

impl Shader {
    /// The shader as WGSL, which is all that a running program reads.
    pub fn to_wgsl(&self) -> Result<Source, ShaderError> {
        #[cfg(feature = "glsl")]
        if self.is_foreign {
            return written::write(&self.source.name, &self.module, &self.info);
        }
        Ok(self.source.clone())
    }
}

/// Reads a module that a shader imports.
#[cfg(any(feature = "wesl", feature = "naga-oil"))]
fn read_module(path: &Path) -> std::io::Result<Source> {
    let here = Path::new(".").canonicalize()?;
    let name = path.strip_prefix(here).unwrap_or(path).to_string_lossy();
    let source = Source::new(&name, &input::read_text(path)?);
    limits::check(&source).map_err(std::io::Error::other)?;
    Ok(source)
}

/// Everything in the folder trees of `roots`, but for hidden folders and cargo's output.
#[cfg(any(feature = "wesl", feature = "naga-oil"))]
fn walk(roots: &[PathBuf]) -> impl Iterator<Item = walkdir::DirEntry> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0
            || !(is_hidden
                || (entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").is_file()))
    };
    roots.iter().flat_map(move |root| {
        walkdir::WalkDir::new(root)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
            .flatten()
    })
}

/// The folder of the Cargo or WESL package around the file at `path`.
#[cfg(any(feature = "wesl", feature = "naga-oil"))]
fn package_folder(path: &Path) -> Option<&Path> {
    path.ancestors()
        .skip(1)
        .find(|folder| ["wesl.toml", "Cargo.toml"].iter().any(|name| folder.join(name).is_file()))
}
