//! Loads the shaders of passes, each once.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::files;
use crate::shader::dialect::{self, Context, Dialect};
use crate::shader::{Shader, ShaderError, Source};

/// The shaders that have been loaded, while their files do not change. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Shaders(Arc<Mutex<FxHashMap<Wanted, Loaded>>>);

type Loaded = Result<Arc<Shader>, ShaderError>;

/// The shader at `path`, or else the `inline` one as if it stood there.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Wanted {
    pub path: PathBuf,
    /// Its name and its text.
    pub inline: Option<(String, String)>,
    pub defs: Vec<(String, Option<String>)>,
}

impl Shaders {
    pub(super) fn get(&self, wanted: Wanted) -> Loaded {
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.entry(wanted).or_insert_with_key(|wanted| wanted.load().map(Arc::new)).clone()
    }
}

impl Wanted {
    fn load(&self) -> Result<Shader, ShaderError> {
        let path = &self.path;
        let context = &Context { defs: self.defs.clone(), includes: Vec::new() };
        let text = self.inline.as_ref().map(|(_, text)| text.clone());
        let text = text.or_else(|| files::read(path).ok()).unwrap_or_default();
        match &self.inline {
            // The command line can read it, but must agree with the compiler.
            _ if Dialect::of(path, &text) == Dialect::NagaOil => {
                Err(ShaderError::new(dialect::NOT_IN_PASSES))
            }
            Some((name, _)) => dialect::load_source(path, Source::new(name, &text), context),
            None if matches!(path.try_exists(), Ok(false)) => Err(ShaderError::new(format!(
                "there is no file `{}`; the path is relative to this Rust file, as with `include_str!`",
                path.display()
            ))),
            None => dialect::load(path, files::file_name(path), context),
        }
    }
}
