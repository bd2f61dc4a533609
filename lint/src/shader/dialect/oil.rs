//! naga_oil's `#import` and `#ifdef`, through that crate. It is on an older naga, so its module
//! comes over as WGSL.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use naga_oil::compose::{
    ComposableModuleDescriptor, Composer, ComposerError, NagaModuleDescriptor, ShaderDefValue,
    get_preprocessor_data,
};
use oil_naga::valid::{Capabilities, ValidationFlags, Validator};

use super::{Context, package_folder, read_module, walk, written};
use crate::shader::tokens::tokens;
use crate::shader::{Origins, Renamed, Shader, ShaderError, Source};
use crate::words;

type Defs = HashMap<String, ShaderDefValue>;

pub(super) fn load(path: &Path, source: Source, context: &Context) -> Result<Shader, ShaderError> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let home = package_folder(&path).or(path.parent()).map(Path::to_owned);
    let trees = Vec::from_iter(home.into_iter().chain(context.includes.iter().cloned()));
    let files = walk(&trees)
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "wgsl"));
    let mut modules = Modules {
        library: files.filter_map(|entry| read_module(entry.path()).ok()).collect(),
        composer: Composer::non_validating().with_capabilities(Capabilities::all()),
        files: vec![(String::new(), source.clone())],
        seen: BTreeSet::new(),
        missing: Vec::new(),
    };
    modules.add_imports_of(&source)?;
    let defs: Defs = context
        .defs
        .iter()
        .map(|(name, value)| Ok((name.clone(), def_value(name, value.as_deref())?)))
        .collect::<Result<_, _>>()?;
    let text = modules.compose_whatever_is_unset(&defs)?;
    let mut names = Vec::new();
    for (generated, before) in written::names(&text) {
        let imported = modules.files.iter().enumerate().skip(1).find_map(|(file, (module, _))| {
            Some((file, before.strip_suffix(&Composer::decorated_name(Some(module), ""))?))
        });
        let (file, original) = imported.unwrap_or((0, &before));
        if generated != original {
            names.push(Renamed { generated, original: original.to_owned(), file });
        }
    }
    let files = modules.files.into_iter().map(|(_, file)| file).collect();
    Shader::parse(Source::composed(&source.name, &text, Origins { files, names }))
}

fn def_value(name: &str, value: Option<&str>) -> Result<ShaderDefValue, ShaderError> {
    let value = value.unwrap_or("true");
    let parsed = value
        .parse()
        .map(ShaderDefValue::Bool)
        .ok()
        .or(value.parse().map(ShaderDefValue::UInt).ok())
        .or(value.parse().map(ShaderDefValue::Int).ok());
    parsed.ok_or_else(|| {
        ShaderError::new(format!(
            "the def `{name}` is `{value}`, and naga_oil takes whole numbers, `true` and `false`"
        ))
    })
}

/// The defs that `text` needs a number for: in `#{NAME}` and in `#if NAME > 3`.
fn numeric_defs(text: &str) -> Vec<String> {
    let words: Vec<_> = tokens(text).into_iter().map(|token| token.text).collect();
    let name = |words: &[&str]| match *words {
        ["#", "{", name, "}", ..] => Some(name.to_owned()),
        ["#" | "else", "if", name, "<" | ">" | "=" | "!", ..]
            if !matches!(words[4..], ["=", "true" | "false"]) && name == name.to_uppercase() =>
        {
            Some(name.to_owned())
        }
        _ => None,
    };
    words.windows(6).filter_map(name).collect()
}

/// The numbers that a def may be compared with in `text`: those on the lines that mention it, or a
/// name that is declared on such a line.
fn numbers_near(def: &str, text: &str) -> Vec<u32> {
    let (mut names, mut numbers) = (vec![def], Vec::new());
    for line in text.lines() {
        let words: Vec<_> = tokens(line).into_iter().map(|token| token.text).collect();
        if words.iter().any(|word| names.contains(word)) {
            let number = |word: &&str| word.trim_end_matches(['u', 'i']).parse::<u32>().ok();
            numbers.extend(words.iter().filter_map(number));
            names.extend(words.windows(2).filter(|pair| pair[0] == "const").map(|pair| pair[1]));
        }
    }
    numbers
}

struct Modules {
    /// Every shader in the include trees.
    library: Vec<Source>,
    composer: Composer,
    /// The root and each module that is in use, by its import path.
    files: Vec<(String, Source)>,
    seen: BTreeSet<String>,
    missing: Vec<String>,
}

impl Modules {
    /// Gives the composer what `source` imports, each module after those that it imports itself.
    fn add_imports_of(&mut self, source: &Source) -> Result<(), ShaderError> {
        let (_, imports, _) = get_preprocessor_data(&source.text);
        for name in imports.into_iter().map(|import| import.import) {
            if !self.seen.insert(name.clone()) {
                if self.files.iter().all(|(added, _)| *added != name) {
                    let file = &source.name;
                    return Err(ShaderError::new(format!(
                        "`{file}` imports `{name}`, which imports it in turn"
                    )));
                }
                continue;
            }
            let declares = |line: &str| {
                line.trim()
                    .strip_prefix("#define_import_path")
                    .is_some_and(|path| path.trim() == name)
            };
            let is_it = |file: &&Source| match name.strip_prefix('"') {
                Some(path) => Path::new(&*file.name).ends_with(path.trim_end_matches('"')),
                None => file.text.lines().any(declares),
            };
            // The composer wants every module that is named, even under a condition that is off.
            let module = self.library.iter().find(is_it).cloned().unwrap_or_else(|| {
                self.missing.push(name.clone());
                Source::new(&name, "")
            });
            self.add_imports_of(&module)?;
            let descriptor = ComposableModuleDescriptor {
                source: &module.text,
                file_path: &module.name,
                as_name: Some(name.clone()),
                ..Default::default()
            };
            if let Err(error) = self.composer.add_composable_module(descriptor).map(drop) {
                return Err(self.describe(&error));
            }
            self.files.push((name, module));
        }
        Ok(())
    }

    /// An engine gives its modules numbers, such as how many lights there are. One that is missing
    /// does no harm if the shader comes out the same on both sides of all that it is compared with.
    fn compose_whatever_is_unset(&mut self, defs: &Defs) -> Result<String, ShaderError> {
        let texts = || self.files.iter().map(|(_, file)| &*file.text);
        let unset: BTreeSet<_> =
            texts().flat_map(numeric_defs).filter(|name| !defs.contains_key(name)).collect();
        let near = unset.iter().flat_map(|def| texts().flat_map(|text| numbers_near(def, text)));
        let near = BTreeSet::from_iter(near);
        let mut assuming = |first: u32, step: u32| {
            let values = (0..).map(|index: u32| first.saturating_add(index * step));
            let assumed = unset.iter().cloned().zip(values.map(ShaderDefValue::UInt));
            self.compose(defs.clone().into_iter().chain(assumed).collect())
        };
        let text = assuming(1, 0)?;
        let beyond = near.last().map_or(0, |most| most.saturating_add(1)).max(64);
        // No array has the length 0, so failing with that says nothing.
        let mut is_same = |(first, step)| assuming(first, step).map_or(first == 0, |t| t == text);
        let mut probes = near.iter().map(|&first| (first, 0)).chain([(0, 0), (beyond, 1)]);
        if unset.is_empty() || probes.all(&mut is_same) {
            return Ok(text);
        }
        Err(ShaderError::new(format!(
            "the shader depends on the value of {}; give it with `--def NAME=VALUE`",
            words::list(&unset, "or")
        )))
    }

    fn compose(&mut self, shader_defs: Defs) -> Result<String, ShaderError> {
        let root = &self.files[0].1;
        let descriptor = || NagaModuleDescriptor {
            source: &root.text,
            file_path: &root.name,
            shader_defs: shader_defs.clone(),
            ..Default::default()
        };
        let mut module =
            self.composer.make_naga_module(descriptor()).map_err(|error| self.describe(&error))?;
        let validator = || {
            Validator::new(ValidationFlags::all() - ValidationFlags::BINDINGS, Capabilities::all())
        };
        if validator().validate(&module).is_err() {
            // Only the composer's own validation can show the line.
            self.composer.validate = true;
            let again = self.composer.make_naga_module(descriptor());
            self.composer.validate = false;
            again.map_err(|error| self.describe(&error))?;
        }
        let invalid = |error: &dyn std::error::Error| {
            ShaderError::new(format!(
                "`{}` is invalid: {}",
                root.name,
                self.restore(&words::causes(error))
            ))
        };
        let validate = |module: &_| validator().validate(module).map_err(|error| invalid(&error));
        validate(&module)?;
        oil_naga::compact::compact(&mut module, oil_naga::compact::KeepUnused::No);
        oil_naga::back::wgsl::write_string(
            &module,
            &validate(&module)?,
            oil_naga::back::wgsl::WriterFlags::empty(),
        )
        .map_err(|error| invalid(&error))
    }

    /// `message` without the suffixes of imported names.
    fn restore(&self, message: &str) -> String {
        self.files.iter().skip(1).fold(message.to_owned(), |message, (module, _)| {
            message.replace(&Composer::decorated_name(Some(module), ""), "")
        })
    }

    fn describe(&self, error: &ComposerError) -> ShaderError {
        // Only the crate can map its spans, and it renders them itself.
        let rendered =
            anstream::adapter::strip_str(&error.emit_to_string(&self.composer)).to_string();
        let mut message = rendered.trim().trim_start_matches("error: ").to_owned();
        let named: Vec<_> = self.missing.iter().filter(|name| message.contains(*name)).collect();
        if !named.is_empty() {
            message += &format!(
                "\n{} was not found; give its folder with `--include`",
                words::list(named, "or")
            );
        }
        ShaderError::new(message)
    }
}
