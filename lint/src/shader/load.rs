//! Parses and validates WGSL.

use std::ops::Range;
use std::sync::Arc;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::{Origins, Variable, limits};
use crate::words;

/// A shader's text, and the name that diagnostics give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// A path, or a description of where inline text stands.
    pub name: Arc<str>,
    /// The text, without a byte order mark.
    pub text: Arc<str>,
    /// Where the text comes from, if it was generated.
    pub origins: Option<Arc<Origins>>,
}

impl Source {
    /// Names some shader text.
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.trim_start_matches('\u{feff}').into(), origins: None }
    }

    /// Names WGSL that was generated from the user's files.
    pub fn composed(name: &str, text: &str, origins: Origins) -> Self {
        Self { origins: Some(Arc::new(origins)), ..Self::new(name, text) }
    }

    /// The user's name for the declaration that the text calls `name`.
    pub(crate) fn original_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.origins
            .as_ref()
            .and_then(|origins| origins.find(name))
            .map_or(name, |renamed| &renamed.original)
    }

    fn restore_names(&self, message: &str) -> String {
        self.origins
            .as_ref()
            .map_or_else(|| message.to_owned(), |origins| origins.restore_names(message))
    }

    /// Points at `span` in the user's own file, unless naga has no place for it.
    pub(crate) fn excerpt(&self, span: naga::Span, label: impl Into<String>) -> Option<Excerpt> {
        let range = span.to_range().filter(|range| self.text.get(range.clone()).is_some())?;
        let label = self.restore_names(&label.into());
        #[cfg(feature = "composed")]
        if let Some((file, range)) =
            self.origins.as_ref().and_then(|origins| origins.locate(&self.text, &range))
        {
            return Some(Excerpt { source: file.clone(), range, label });
        }
        Some(Excerpt { source: self.clone(), range, label })
    }
}

/// A labelled piece of a shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The shader.
    pub source: Source,
    /// Bytes of [`Source::text`].
    pub range: Range<usize>,
    /// What to say about them.
    pub label: String,
}

impl Excerpt {
    /// The line and column where the excerpt starts, counted from 1.
    pub fn position(&self) -> (u32, u32) {
        let before = &self.source.text[..self.range.start];
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() as u32 + 1, line.chars().count() as u32 + 1)
    }
}

/// Why a shader does not parse or validate.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct ShaderError {
    /// The cause.
    pub message: String,
    /// The places, the most telling first.
    pub excerpts: Vec<Excerpt>,
}

impl ShaderError {
    /// An error that has no place to show.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), excerpts: Vec::new() }
    }
}

/// A valid naga module, with the text that it came from.
#[derive(Debug)]
pub struct Shader {
    /// The text that the module's spans point into.
    pub source: Source,
    /// The IR.
    pub module: naga::Module,
    /// What validation learned.
    pub info: ModuleInfo,
    /// The text is not WGSL.
    pub is_foreign: bool,
}

impl Shader {
    /// Parses WGSL. Every capability is allowed: only the renderer knows the device.
    pub fn parse(source: Source) -> Result<Self, ShaderError> {
        limits::check(&source)?;
        let module = naga::front::wgsl::parse_str(&source.text).map_err(|error| ShaderError {
            message: source.restore_names(error.message()),
            excerpts: error
                .labels()
                .filter_map(|(span, label)| source.excerpt(span, label))
                .collect(),
        })?;
        Self::validate(source, module)
    }

    /// Validates a module whose spans point into `source`.
    pub(crate) fn validate(source: Source, module: naga::Module) -> Result<Self, ShaderError> {
        limits::check_locations(&source, &module)?;
        match Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module) {
            Ok(info) => Ok(Self { source, module, info, is_foreign: false }),
            Err(error) => {
                let mut excerpts: Vec<_> = error
                    .spans()
                    .filter_map(|(span, label)| source.excerpt(*span, label))
                    .collect();
                excerpts.sort_by_key(|excerpt| excerpt.range.len());
                Err(ShaderError {
                    message: source.restore_names(&words::causes(error.as_inner())),
                    excerpts,
                })
            }
        }
    }

    /// The user's name for a module-scope variable.
    pub fn name(&self, variable: Variable) -> &str {
        self.source
            .original_name(self.module.global_variables[variable].name.as_deref().unwrap_or("_"))
    }

    /// The user's name for the entry point at `index`.
    pub fn entry_name(&self, index: usize) -> &str {
        self.source.original_name(&self.module.entry_points[index].name)
    }
}
