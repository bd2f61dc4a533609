//! Takes up edits to shader files while the program runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tilewise_lint::frame::{PassType, ShaderFile};
use tilewise_lint::shader::dialect::{self, Context, Dialect};
use tilewise_lint::shader::{Shader, ShaderError, Source};

use crate::Error;
use crate::recording::Recording;

/// How often a file is read. Comparing contents works with every editor and file system.
const INTERVAL: Duration = Duration::from_millis(200);
/// How long a pass that is not drawn stays watched.
const PATIENCE: Duration = Duration::from_secs(600);

/// The latest good version of each pass type, by the address of the version that the program holds.
#[derive(Default)]
pub(crate) struct Reloader(FxHashMap<usize, Watched>);

struct Watched {
    /// Keeps the address taken.
    _original: Arc<PassType>,
    good: Arc<PassType>,
    /// The shader and its imports, as they were last loaded. Empty if that is to be tried again.
    files: Vec<(PathBuf, Option<Vec<u8>>)>,
    due: Instant,
    error: Option<Error>,
}

impl Reloader {
    /// Gives each pass its latest good shader. An edit is good if `plan` accepts the frame with it.
    pub fn update(
        &mut self,
        recording: &mut Recording,
        mut plan: impl FnMut(&Recording) -> Result<(), Error>,
    ) {
        let (now, mut edits) = (Instant::now(), Vec::new());
        for pass in recording.key.frame.passes.iter_mut() {
            let Some(file) = pass.ty.decl.shader.as_ref().and_then(|s| s.file.as_ref()) else {
                continue;
            };
            let original = Arc::as_ptr(&pass.ty).addr();
            let watched = self.0.entry(original).or_insert_with(|| Watched {
                _original: pass.ty.clone(),
                good: pass.ty.clone(),
                files: Vec::new(),
                due: now,
                error: None,
            });
            if now >= watched.due {
                watched.due = now + INTERVAL;
                edits.extend(watched.edit(file).map(|edit| (original, edit)));
            }
            if !Arc::ptr_eq(&pass.ty, &watched.good) {
                pass.ty = watched.good.clone();
            }
        }
        for (original, edit) in edits {
            let Some(watched) = self.0.get_mut(&original) else { continue };
            replace(recording, &watched.good, &edit);
            let Err(error) = plan(recording) else {
                (watched.good, watched.error) = (edit, None);
                continue;
            };
            replace(recording, &edit, &watched.good);
            match plan(recording) {
                Ok(()) => watched.refuse(error),
                // The frame is at fault, so the edit has not had its trial.
                Err(_) => watched.files.clear(),
            }
        }
        self.0.retain(|_, watched| now < watched.due + PATIENCE);
    }

    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        // A pass that is no longer drawn is no longer checked, and may have been mended.
        let latest = self.0.values().map(|watched| watched.due).max();
        let drawn =
            self.0.values().filter(move |watched| Some(watched.due + 2 * INTERVAL) >= latest);
        drawn.filter_map(|watched| watched.error.as_ref())
    }
}

impl Watched {
    /// The pass with the shader that is on disk, if that is a new one.
    fn edit(&mut self, file: &ShaderFile) -> Option<Arc<PassType>> {
        let read = |path: &PathBuf| std::fs::read(path).ok();
        if !self.files.is_empty() && self.files.iter().all(|(path, seen)| read(path) == *seen) {
            return None;
        }
        // It is missing for a moment while some editors save, and for good on another machine.
        let contents = read(&file.path)?;
        let old = self.good.decl.shader.as_ref()?.source.as_ref()?;
        self.files = vec![(file.path.clone(), Some(contents.clone()))];
        let is_plain =
            Dialect::of(&file.path, &String::from_utf8_lossy(&contents)) == Dialect::Wgsl;
        if old.origins.is_some() && !is_plain && !cfg!(feature = "hot-reload-dialects") {
            return None;
        }
        let loaded = load(file, old);
        match &loaded {
            Ok(shader) => {
                let imports = shader.source.origins.iter().flat_map(|all| all.files.iter().skip(1));
                let paths = imports.map(|import| PathBuf::from(&*import.name));
                self.files.extend(paths.map(|path| (path.clone(), read(&path))));
                if self
                    .good
                    .program
                    .as_ref()
                    .is_some_and(|p| p.shader.source.text == shader.source.text)
                {
                    self.error = None;
                    return None;
                }
            }
            // The fault may lie in an import that is not known yet.
            Err(_) => self.files.clear(),
        }
        Some(Arc::new(PassType::with_shader(self.good.decl.clone(), Some(loaded.map(Arc::new)))))
    }

    fn refuse(&mut self, error: Error) {
        if self.error.as_ref().is_none_or(|shown| shown.to_string() != error.to_string()) {
            eprintln!(
                "error: {error}\n   = note: `{}` keeps its last good shader",
                self.good.decl.name
            );
        }
        self.error = Some(error);
    }
}

fn load(file: &ShaderFile, old: &Source) -> Result<Shader, ShaderError> {
    let context = Context { defs: file.defs.clone(), includes: Vec::new() };
    let shader = dialect::load(&file.path, &old.name, &context)?;
    if shader.is_foreign { Shader::parse(shader.to_wgsl()?) } else { Ok(shader) }
}

fn replace(recording: &mut Recording, old: &Arc<PassType>, new: &Arc<PassType>) {
    let passes = recording.key.frame.passes.iter_mut();
    passes.filter(|pass| Arc::ptr_eq(&pass.ty, old)).for_each(|pass| pass.ty = new.clone());
}
