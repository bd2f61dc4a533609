//! Parses and validates WGSL.

use std::error::Error;
use std::ops::Range;
use std::sync::Arc;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::Variable;

/// A shader's text, and the name that diagnostics give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// A path, or a description of where inline text stands.
    pub name: Arc<str>,
    /// The text, without a byte order mark.
    pub text: Arc<str>,
}

impl Source {
    /// Names some shader text.
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.trim_start_matches('\u{feff}').into() }
    }

    /// Points at `span`, unless naga has no place for it.
    pub fn excerpt(&self, span: naga::Span, label: impl Into<String>) -> Option<Excerpt> {
        Some(Excerpt { source: self.clone(), range: span.to_range()?, label: label.into() })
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

/// A valid naga module, with the text that it came from.
#[derive(Debug)]
pub struct Shader {
    /// The text that the module's spans point into.
    pub source: Source,
    /// The IR.
    pub module: naga::Module,
    /// What validation learned.
    pub info: ModuleInfo,
}

impl Shader {
    /// Parses WGSL. Every capability is allowed: only the renderer knows the device.
    pub fn parse(source: Source) -> Result<Self, ShaderError> {
        let module = naga::front::wgsl::parse_str(&source.text).map_err(|error| ShaderError {
            message: error.message().to_owned(),
            excerpts: error
                .labels()
                .filter_map(|(span, label)| source.excerpt(span, label))
                .collect(),
        })?;
        Self::validate(source, module)
    }

    /// Validates a module whose spans point into `source`.
    pub fn validate(source: Source, module: naga::Module) -> Result<Self, ShaderError> {
        match Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module) {
            Ok(info) => Ok(Self { source, module, info }),
            Err(error) => {
                let outer: &dyn Error = error.as_inner();
                let causes = std::iter::successors(Some(outer), |&cause| cause.source());
                let mut excerpts: Vec<_> = error
                    .spans()
                    .filter_map(|(span, label)| source.excerpt(*span, label))
                    .collect();
                excerpts.sort_by_key(|excerpt| excerpt.range.len());
                Err(ShaderError {
                    message: causes.map(|c| c.to_string()).collect::<Vec<_>>().join(": "),
                    excerpts,
                })
            }
        }
    }

    /// The name of a module-scope variable.
    pub fn name(&self, variable: Variable) -> &str {
        let name = &self.module.global_variables[variable].name;
        name.as_deref().unwrap_or("_")
    }
}
