//! WESL's `import` and `@if`, through the `wesl` crate.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use wesl::Resolver;
use wesl::error::{Diagnostic, ResolveError, UsageError};
use wesl::pass::{self, CompilerDriver, Features, Module, UsedItems};
use wesl::syntax::{GlobalDeclaration, Ident, ModulePath, PathOrigin, TranslationUnit, Visibility};

use super::{Context, DEFS_FILE, mention, package_folder, read_module, walk};
use crate::shader::tokens::tokens;
use crate::shader::{Excerpt, Origins, Renamed, Shader, ShaderError, Source};

/// The package that holds the values of the shader defs, as it does in Bevy.
const CONSTANTS: &str = "constants";

/// The crate follows imports that lead back to themselves for ever.
const MAX_REEXPORTS: usize = 10_000;

/// Engines that are on an earlier WESL mark nothing `public`.
const IGNORE_VISIBILITY: bool = true;

pub(super) fn load(path: &Path, source: Source, context: &Context) -> Result<Shader, ShaderError> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let root = package_root(&path, &source.text);
    let inside = path.strip_prefix(&root).unwrap_or(&path).with_extension("");
    let own = ModulePath::new(
        PathOrigin::Absolute,
        inside.iter().map(|part| part.to_string_lossy().into_owned()).collect(),
    );
    let name = source.name.clone();
    let mut modules = Modules {
        context,
        own: &own,
        root,
        folders: OnceCell::new(),
        opened: RefCell::new(vec![(path, own.clone())]),
        origins: RefCell::new(Origins { files: vec![source], names: Vec::new() }),
        reexports: Cell::new(0),
    };
    let unit = modules.compile().map_err(|error| modules.describe(error.into()))?.syntax;
    Shader::parse(Source::composed(&name, &unit.to_string(), modules.origins.take()))
}

fn features(context: &Context) -> Features {
    let is_off = |value: &str| value == "0" || value.eq_ignore_ascii_case("false");
    let flags = context
        .defs
        .iter()
        .map(|(name, value)| (name.clone(), (!value.as_deref().is_some_and(is_off)).into()));
    Features { flags: flags.collect(), ..Features::default() }
}

fn declared(unit: &TranslationUnit) -> impl Iterator<Item = Ident> {
    unit.global_declarations.iter().filter_map(|item| match item.node() {
        GlobalDeclaration::Declaration(value) => Some(value.ident.clone()),
        GlobalDeclaration::TypeAlias(alias) => Some(alias.ident.clone()),
        GlobalDeclaration::Struct(ty) => Some(ty.ident.clone()),
        GlobalDeclaration::Function(function) => Some(function.ident.clone()),
        _ => None,
    })
}

fn is_constants(module: &ModulePath) -> bool {
    matches!(&module.origin, PathOrigin::Package(name) if name.rsplit('/').next() == Some(CONSTANTS))
}

/// The file for the module `components` under `root`.
fn module_file(root: &Path, components: &[String]) -> Option<PathBuf> {
    let stem = if components.is_empty() {
        root.join("lib")
    } else {
        root.join(PathBuf::from_iter(components))
    };
    ["wesl", "wgsl"]
        .into_iter()
        .map(|extension| stem.with_added_extension(extension))
        .find(|path| path.is_file())
}

/// What `package::` means: the nearest folder above the shader that holds what it imports so.
fn package_root(path: &Path, text: &str) -> PathBuf {
    let words: Vec<_> = tokens(text)
        .into_iter()
        .map(|token| token.text)
        .filter(|&word| !matches!(word, ":" | "{"))
        .collect();
    let first = words.windows(2).find(|pair| pair[0] == "package").map(|pair| pair[1].to_owned());
    let holds = |folder: &&Path| {
        first.as_ref().is_some_and(|name| {
            folder.join(name).is_dir() || module_file(folder, std::slice::from_ref(name)).is_some()
        })
    };
    let package = package_folder(path);
    let mut above = path
        .ancestors()
        .skip(1)
        .take_while(|folder| package.is_none_or(|package| folder.starts_with(package)));
    // Otherwise `package::` can only come from a module that `super::` reaches.
    let under_package =
        path.ancestors().skip(1).find(|folder| package.is_some() && folder.parent() == package);
    above.find(holds).or(under_package).or(package).or(path.parent()).unwrap_or(path).to_owned()
}

/// Finds modules on disk, and links them.
struct Modules<'a> {
    context: &'a Context,
    own: &'a ModulePath,
    root: PathBuf,
    /// The folders in the include trees.
    folders: OnceCell<Vec<PathBuf>>,
    /// For each of the files in `origins`, its path and the module that first led to it.
    opened: RefCell<Vec<(PathBuf, ModulePath)>>,
    origins: RefCell<Origins>,
    reexports: Cell<usize>,
}

impl Modules<'_> {
    fn find(&self, module: &ModulePath) -> Option<PathBuf> {
        let folders = self.folders.get_or_init(|| {
            walk(&self.context.includes)
                .filter(|entry| entry.file_type().is_dir())
                .filter_map(|entry| entry.path().canonicalize().ok())
                .collect()
        });
        let PathOrigin::Package(package) = &module.origin else {
            let mut roots = self
                .root
                .ancestors()
                .take(if package_folder(&self.root).is_some() { 2 } else { 1 })
                .chain(self.context.includes.iter().map(PathBuf::as_path));
            return roots.find_map(|root| module_file(root, &module.components));
        };
        // A package's folder has its name, perhaps with a version after it.
        let package = package.rsplit('/').next()?;
        let is_named = |folder: &&Path| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy().replace('-', "_");
            name.strip_prefix(package).is_some_and(|rest| {
                rest.is_empty()
                    || rest
                        .strip_prefix('_')
                        .is_some_and(|version| version.starts_with(char::is_numeric))
            })
        };
        let homes = self
            .root
            .ancestors()
            .take(2)
            .chain(folders.iter().rev().map(PathBuf::as_path))
            .filter(is_named);
        let roots = homes
            .flat_map(|home| ["", "src", "shaders", "src/shaders"].map(|inside| home.join(inside)));
        let files: Vec<_> =
            roots.filter_map(|root| module_file(&root, &module.components)).collect();
        files
            .iter()
            .find(|file| file.extension().is_some_and(|extension| extension == "wesl"))
            .or(files.first())
            .cloned()
    }

    /// The index of the file behind `module`, which is read if it is new.
    fn open(&self, module: &ModulePath) -> Result<usize, ResolveError> {
        if module == self.own {
            return Ok(0);
        }
        let missing = |why: String| ResolveError::ModuleNotFound(module.clone(), why);
        let path = match self.find(module) {
            Some(path) => path.canonicalize().unwrap_or(path),
            None if is_constants(module) => PathBuf::from(CONSTANTS),
            None if module.origin.is_package() => {
                return Err(missing("give its package's folder with `--include`".to_owned()));
            }
            None => {
                return Err(missing(format!(
                    "there is no such file under `{}`",
                    self.root.display()
                )));
            }
        };
        if let Some(index) = self.opened.borrow().iter().position(|(known, _)| *known == path) {
            return Ok(index);
        }
        let source = if path == Path::new(CONSTANTS) {
            let defs = BTreeMap::from_iter(self.context.defs.iter().cloned());
            let lines = defs.iter().map(|(name, value)| {
                format!("const {name} = {};\n", value.as_deref().unwrap_or("true"))
            });
            Source::new(DEFS_FILE, &String::from_iter(lines))
        } else {
            read_module(&path).map_err(|error| missing(error.to_string()))?
        };
        self.origins.borrow_mut().files.push(source);
        self.opened.borrow_mut().push((path, module.clone()));
        Ok(self.opened.borrow().len() - 1)
    }

    fn describe(&self, diagnostic: Diagnostic<wesl::Error>) -> ShaderError {
        let file =
            diagnostic.detail.module_path.as_ref().map_or(Some(0), |module| self.open(module).ok());
        let source = file.map(|file| self.origins.borrow().files[file].clone());
        let place = source.zip(diagnostic.detail.span).map(|(source, span)| Excerpt {
            // The end of the file lies just past it.
            range: span.range().start.min(source.text.len())
                ..span.range().end.min(source.text.len()),
            source,
            label: "here".to_owned(),
        });
        let mut message = diagnostic.error.to_string();
        // The crate has no place for these.
        let missing = match &*diagnostic.error {
            wesl::Error::ResolveError(ResolveError::ModuleNotFound(module, _)) => {
                module.components.last()
            }
            wesl::Error::UsageError(UsageError::NotFound(module, name)) => {
                if is_constants(module) {
                    message = format!(
                        "the def `{name}` has no value; give it with `defs({name} = …)` or `--def {name}=…`"
                    );
                }
                Some(name)
            }
            _ => None,
        };
        let mentioned =
            |word: &String| self.origins.borrow().files.iter().find_map(|file| mention(file, word));
        let excerpts = place
            .or_else(|| missing.and_then(mentioned))
            .filter(|excerpt| excerpt.source.text.get(excerpt.range.clone()).is_some())
            .into_iter()
            .collect();
        ShaderError { message, excerpts }
    }
}

impl Resolver for Modules<'_> {
    fn resolve_source<'a>(&'a self, module: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let file = self.open(module)?;
        Ok(self.origins.borrow().files[file].text.to_string().into())
    }

    /// A file that two packages import is one module.
    fn canonical_path(&self, module: &ModulePath) -> ModulePath {
        let first = |file: usize| self.opened.borrow()[file].1.clone();
        self.open(module).map_or_else(|_| module.clone(), first)
    }
}

impl CompilerDriver for Modules<'_> {
    fn main_path(&self) -> &ModulePath {
        self.own
    }

    fn canonical_path(&self, module: &ModulePath) -> ModulePath {
        Resolver::canonical_path(self, module)
    }

    /// All of the shader's own declarations are kept, for fields to bind to.
    fn main_entry_points(&self, unit: &TranslationUnit) -> Result<HashSet<Ident>, wesl::Error> {
        Ok(declared(unit).collect())
    }

    fn module_usage_analysis(
        &self,
        module: &Module,
        used: &mut UsedItems,
        next: &mut UsedItems,
    ) -> Result<(), wesl::Error> {
        Ok(pass::module_usage_analysis(module, used, next, IGNORE_VISIBILITY)?)
    }

    fn usage_analysis(
        &self,
        module: &Module,
        name: &str,
        visibility: Visibility,
        used: &mut UsedItems,
        next: &mut UsedItems,
    ) -> Result<(), wesl::Error> {
        if module.imports.keys().any(|import| *import.name() == name) {
            self.reexports.update(|count| count + 1);
            if self.reexports.get() > MAX_REEXPORTS {
                return Err(UsageError::NotFound(module.path.clone(), name.to_owned()).into());
            }
        }
        Ok(pass::usage_analysis(module, name, visibility, used, next, IGNORE_VISIBILITY)?)
    }

    fn load_module(&mut self, module: &ModulePath) -> Result<TranslationUnit, wesl::Error> {
        let mut unit = pass::load_module(module, self)?;
        pass::condcomp(&mut unit, &features(self.context))
            .map_err(|error| Diagnostic::from(error).with_module_path(module.clone(), None))?;
        pass::retarget_idents(&mut unit);
        Ok(unit)
    }

    fn link(
        &self,
        modules: &mut Vec<Module>,
        used: &UsedItems,
    ) -> Result<TranslationUnit, wesl::Error> {
        pass::retarget_modules(modules, used, self);
        let file_of = |module: &Module| self.open(&module.path).unwrap_or_default();
        // They are loaded in the order of a hash map, and a build should be repeatable.
        modules[1..].sort_by_cached_key(|module| {
            let file = file_of(module);
            self.opened.borrow()[file].0.clone()
        });
        for (rank, module) in modules.iter().enumerate().skip(1) {
            let file = file_of(module);
            for mut name in declared(&module.syntax) {
                let original = name.to_string();
                let generated = format!("{original}_from{rank}x");
                name.rename(generated.clone());
                self.origins.borrow_mut().names.push(Renamed { generated, original, file });
            }
        }
        Ok(pass::link(modules, Some(used)))
    }
}
