//! WESL's `import` and `@if`, through the `wesl` crate.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use wesl::syntax::{BinaryOperator, Expression, LiteralExpression, PathOrigin, UnaryOperator};
use wesl::{CompileOptions, Diagnostic, ImportError, Mangler, ModulePath, ResolveError, Resolver};

use super::{Context, DEFS_FILE, mention, package_folder, read_module, walk};
use crate::shader::origins::locate::declarations;
use crate::shader::tokens::{Token, tokens};
use crate::shader::{Excerpt, Origins, Renamed, Shader, ShaderError, Source};

/// The package that holds the values of the shader defs, as it does in Bevy.
const CONSTANTS: &str = "constants";

pub(super) fn load(path: &Path, source: Source, context: &Context) -> Result<Shader, ShaderError> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let root = package_root(&path, &source.text);
    let inside = path.strip_prefix(&root).unwrap_or(&path).with_extension("");
    let own = ModulePath::new(
        PathOrigin::Absolute,
        inside.iter().map(|part| part.to_string_lossy().into_owned()).collect(),
    );
    let mut options =
        CompileOptions { validate: false, keep_root: true, ..CompileOptions::default() };
    options
        .features
        .flags
        .extend(context.defs.iter().map(|(name, _)| (name.clone(), is_on(context, name).into())));
    let name = source.name.clone();
    let modules = Modules {
        context,
        own: &own,
        root,
        folders: OnceCell::new(),
        paths: RefCell::new(vec![path]),
        origins: RefCell::new(Origins { files: vec![source], names: Vec::new() }),
    };
    let mut unit = wesl::compile(&own, &modules, &modules, &options)
        .map_err(|error| modules.describe(error.into()))?
        .syntax;
    // A module that two packages import is linked twice, under the same names.
    let mut seen = FxHashSet::default();
    unit.global_declarations.retain(|declaration| {
        let text = declaration.to_string();
        let name = declarations(&tokens(&text), false).first().map(|(name, _)| (*name).to_owned());
        name.is_none_or(|name| modules.origins.borrow().find(&name).is_none() || seen.insert(name))
    });
    Shader::parse(Source::composed(&name, &unit.to_string(), modules.origins.take()))
}

fn is_on(context: &Context, flag: &str) -> bool {
    let is_off = |value: &str| value == "0" || value.eq_ignore_ascii_case("false");
    let def = context.defs.iter().rfind(|(name, _)| name == flag);
    def.is_some_and(|(_, value)| !value.as_deref().is_some_and(is_off))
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

/// Finds modules on disk, and names their declarations.
struct Modules<'a> {
    context: &'a Context,
    own: &'a ModulePath,
    root: PathBuf,
    /// The folders in the include trees.
    folders: OnceCell<Vec<PathBuf>>,
    /// The path of each of the files in `origins`.
    paths: RefCell<Vec<PathBuf>>,
    origins: RefCell<Origins>,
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
        if let Some(index) = self.paths.borrow().iter().position(|known| *known == path) {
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
        self.paths.borrow_mut().push(path);
        Ok(self.paths.borrow().len() - 1)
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
            wesl::Error::ResolveError(ResolveError::ModuleNotFound(module, _))
            | wesl::Error::ImportError(ImportError::ResolveError(ResolveError::ModuleNotFound(
                module,
                _,
            ))) => module.components.last(),
            wesl::Error::ImportError(ImportError::MissingDecl(module, name)) => {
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
        Ok(flatten_blocks(&self.origins.borrow().files[file].text, self.context).into())
    }
}

impl Mangler for Modules<'_> {
    fn mangle(&self, module: &ModulePath, item: &str) -> String {
        let file = self.open(module).unwrap_or_default();
        let renamed =
            Renamed { generated: format!("{item}_from{file}x"), original: item.to_owned(), file };
        self.origins.borrow_mut().names.push(renamed.clone());
        renamed.generated
    }
}

/// Settles `@if(…) { declarations } @else { … }` outside functions, which this version of the crate
/// cannot parse. What is off becomes spaces, so that every offset stays as it is.
fn flatten_blocks(text: &str, context: &Context) -> String {
    let (tokens, mut flat) = (tokens(text), text.to_owned());
    let mut blank = |from: &Token<'_>, to: &Token<'_>| {
        flat.replace_range(from.start..to.range().end, &" ".repeat(to.range().end - from.start))
    };
    let closing = |open: usize, pair: [&str; 2]| {
        let mut depth = 0;
        (open..tokens.len()).find(|&index| {
            depth +=
                i32::from(tokens[index].text == pair[0]) - i32::from(tokens[index].text == pair[1]);
            depth == 0
        })
    };
    let word = |index: usize| tokens.get(index).map_or("", |token| token.text);
    // For each block that is on and not yet closed, its closing brace.
    let (mut index, mut is_settled, mut open) = (0, false, Vec::new());
    while index < tokens.len() {
        let brace = match (word(index), word(index + 1)) {
            ("@", "if" | "elif") => closing(index + 2, ["(", ")"]).map(|close| close + 1),
            ("@", "else") => Some(index + 2),
            _ => None,
        };
        if let Some(brace) = brace.filter(|&brace| word(brace) == "{")
            && let Some(close) = closing(brace, ["{", "}"])
        {
            is_settled &= word(index + 1) != "if";
            let condition = text[tokens[index + 1].range().end..tokens[brace].start].trim();
            if !is_settled
                && (condition.is_empty()
                    || condition.parse().is_ok_and(|condition| holds(&condition, context)))
            {
                blank(&tokens[index], &tokens[brace]);
                blank(&tokens[close], &tokens[close]);
                open.push(close);
                index = brace;
            } else {
                blank(&tokens[index], &tokens[close]);
                index = close;
            }
        } else if open.pop_if(|close| *close == index).is_some() {
            is_settled = true;
        } else if word(index) == "{" {
            index = closing(index, ["{", "}"]).unwrap_or(tokens.len());
        }
        index += 1;
    }
    flat
}

fn holds(condition: &Expression, context: &Context) -> bool {
    match condition {
        Expression::Literal(literal) => *literal == LiteralExpression::Bool(true),
        Expression::Parenthesized(inner) => holds(&inner.expression, context),
        Expression::Unary(unary) if unary.operator == UnaryOperator::LogicalNegation => {
            !holds(&unary.operand, context)
        }
        Expression::Binary(both) if both.operator == BinaryOperator::ShortCircuitAnd => {
            holds(&both.left, context) && holds(&both.right, context)
        }
        Expression::Binary(either) => holds(&either.left, context) || holds(&either.right, context),
        flag => is_on(context, &flag.to_string()),
    }
}
