//! Finds the crates that a path stands for.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, MetadataCommand, Target};
use serde_json::{Value, json};
use tilewise_lint::words;
use walkdir::WalkDir;

use crate::Failure;
use crate::args::{Packages, Sources};

const MANIFEST: &str = "Cargo.toml";

/// A root file, and what cargo knows about it.
pub struct Crate {
    pub root: PathBuf,
    pub package: Option<Package>,
    /// The target as cargo's messages describe it.
    pub target: Value,
    /// The root file of each library that it can name.
    pub dependencies: Vec<(String, PathBuf)>,
}

pub struct Package {
    pub id: String,
    pub manifest: String,
}

/// What to check.
pub struct Selection {
    /// Only what lies here is reported.
    pub within: PathBuf,
    /// What file names are shown relative to: as with cargo, the workspace's root.
    pub base: Option<PathBuf>,
    pub crates: Vec<Crate>,
    /// Rust files that are crates of their own, unless one of `crates` or an earlier one claims them.
    pub loose: Vec<PathBuf>,
}

impl Crate {
    pub fn loose(root: PathBuf) -> Self {
        let (name, path) =
            (root.file_stem().unwrap_or_default().to_string_lossy(), root.to_string_lossy());
        let target = json!({ "kind": ["lib"], "crate_types": ["lib"], "name": name, "src_path": path, "edition": "2024", "doc": false, "doctest": false, "test": false });
        Self { root, package: None, target, dependencies: Vec::new() }
    }
}

pub fn select(sources: &Sources) -> Result<Selection, Failure> {
    let (wanted, path) = (&sources.packages, sources.path.as_deref());
    let path = path.or(wanted.manifest_path.as_deref());
    let given = path.unwrap_or(Path::new("."));
    let mut within =
        given.canonicalize().map_err(|error| Failure::Read(given.to_owned(), error))?;
    if within.ends_with(MANIFEST) {
        within.pop();
    }
    let home =
        within.ancestors().find(|directory| directory.join(MANIFEST).is_file()).map(Path::to_owned);
    if let Some(home) = home.as_ref().filter(|_| path.is_none()) {
        within.clone_from(home);
    }
    let mut selection = Selection { within, base: None, crates: Vec::new(), loose: Vec::new() };
    let is_by_name = wanted.workspace || !wanted.packages.is_empty();
    if let Some(home) = &home {
        let metadata = read_metadata(home)?;
        wanted.check_names(&metadata)?;
        selection.base = Some(metadata.workspace_root.clone().into());
        if is_by_name {
            selection.within = metadata.workspace_root.clone().into();
        }
        selection.add_workspace(&metadata, home, wanted);
    } else if is_by_name {
        return Err(Failure::Other(format!(
            "there is no {MANIFEST} in or above `{}`",
            given.display()
        )));
    }
    if home.as_ref() != Some(&selection.within) && !is_by_name {
        selection.add_folder(wanted)?;
    }
    Ok(selection)
}

fn read_metadata(folder: &Path) -> Result<Metadata, Failure> {
    Ok(MetadataCommand::new().manifest_path(folder.join(MANIFEST)).no_deps().exec()?)
}

fn library(package: &cargo_metadata::Package) -> Option<(String, PathBuf)> {
    let target = package.targets.iter().find(|target| target.is_lib() || target.is_rlib())?;
    Some((target.name.replace('-', "_"), target.src_path.clone().into()))
}

impl Packages {
    /// Fails if a flag names something that the workspace lacks.
    fn check_names(&self, metadata: &Metadata) -> Result<(), Failure> {
        let targets = |is_kind: fn(&Target) -> bool| {
            let all = metadata.packages.iter().flat_map(|package| &package.targets);
            Vec::from_iter(all.filter(|target| is_kind(target)).map(|target| target.name.as_str()))
        };
        let packages =
            Vec::from_iter(metadata.packages.iter().map(|package| package.name.as_str()));
        for (kind, given, known) in [
            ("package", &self.packages, packages.clone()),
            ("package", &self.exclude, packages),
            ("binary", &self.bin, targets(Target::is_bin)),
            ("example", &self.example, targets(Target::is_example)),
        ] {
            if let Some(name) = given.iter().find(|name| !known.contains(&name.as_str())) {
                let help = words::suggest(name, &known);
                return Err(Failure::Other(format!(
                    "the workspace has no {kind} named `{name}`; {help}"
                )));
            }
        }
        Ok(())
    }

    fn has_target(&self, target: &Target) -> bool {
        let is_named = |names: &[String]| names.contains(&target.name);
        let are_all = !(self.lib || self.bins || self.examples || self.tests)
            && self.bin.is_empty()
            && self.example.is_empty();
        are_all
            || match () {
                () if target.is_bin() => self.bins || is_named(&self.bin),
                () if target.is_example() => self.examples || is_named(&self.example),
                () if target.is_test() || target.is_bench() => self.tests,
                () => self.lib && !target.is_custom_build(),
            }
    }
}

/// The libraries that `package` names. Those outside the workspace take a full resolution, which is
/// made only for a package that uses tilewise, and only from what cargo has fetched.
fn libraries(
    package: &cargo_metadata::Package,
    workspace: &Metadata,
    resolved: &OnceCell<Option<Metadata>>,
) -> Vec<(String, PathBuf)> {
    let uses_tilewise = package.dependencies.iter().any(|dependency| dependency.name == "tilewise");
    let resolve = || {
        let manifest = workspace.workspace_root.join(MANIFEST);
        let options =
            ["--offline", "--locked", "--filter-platform", "host-tuple"].map(String::from);
        MetadataCommand::new().manifest_path(manifest).other_options(options).exec().ok()
    };
    let others = package.dependencies.iter().filter(|dependency| dependency.name != "tilewise");
    let found = others.filter_map(|dependency| {
        let is_it = |other: &&cargo_metadata::Package| {
            *other.name == dependency.name && dependency.req.matches(&other.version)
        };
        let (name, root) = match (workspace.packages.iter().find(is_it), &dependency.path) {
            (Some(member), Some(_)) => library(member)?,
            _ if !uses_tilewise => return None,
            (_, Some(path)) => {
                library(read_metadata(path.as_std_path()).ok()?.packages.iter().find(is_it)?)?
            }
            (_, None) => {
                library(resolved.get_or_init(resolve).as_ref()?.packages.iter().find(is_it)?)?
            }
        };
        Some((dependency.rename.as_ref().map_or(name, |rename| rename.replace('-', "_")), root))
    });
    found.chain(library(package)).collect()
}

impl Selection {
    /// Adds the package in `home` and its workspace's members in `self.within`, as far as they are `wanted`.
    fn add_workspace(&mut self, metadata: &Metadata, home: &Path, wanted: &Packages) {
        let resolved = OnceCell::new();
        for package in &metadata.packages {
            let folder = package.manifest_path.as_std_path().with_file_name("");
            let is_chosen = match wanted.packages.is_empty() || wanted.workspace {
                true => wanted.workspace || folder == home || folder.starts_with(&self.within),
                false => wanted.packages.contains(&package.name),
            };
            if !is_chosen || wanted.exclude.contains(&package.name) {
                continue;
            }
            let libraries = libraries(package, metadata, &resolved);
            for target in package.targets.iter().filter(|target| wanted.has_target(target)) {
                let root = target.src_path.clone().into_std_path_buf();
                if self.crates.iter().all(|known| known.root != root) {
                    let package = Package {
                        id: package.id.repr.clone(),
                        manifest: package.manifest_path.to_string(),
                    };
                    let dependencies =
                        libraries.iter().filter(|(_, other)| *other != root).cloned().collect();
                    self.crates.push(Crate {
                        root,
                        package: Some(package),
                        target: json!(target),
                        dependencies,
                    });
                }
            }
        }
    }

    /// Adds the packages and the Rust files in a folder that is not itself a package.
    fn add_folder(&mut self, wanted: &Packages) -> Result<(), Failure> {
        let is_skipped = |entry: &walkdir::DirEntry| {
            let is_build_output = entry.path().join("CACHEDIR.TAG").is_file();
            entry.depth() > 0
                && (entry.file_name().as_encoded_bytes().starts_with(b".") || is_build_output)
        };
        let mut walk = WalkDir::new(&self.within)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| !is_skipped(entry));
        while let Some(entry) = walk.next() {
            let path = entry.map_err(|error| Failure::Other(error.to_string()))?.into_path();
            if path.join(MANIFEST).is_file() {
                self.add_workspace(&read_metadata(&path)?, &path, wanted);
                walk.skip_current_dir();
            } else if path.extension().is_some_and(|extension| extension == "rs") && path.is_file()
            {
                self.loose.push(path);
            }
        }
        // Roots come before the modules that they claim.
        let is_root =
            |path: &PathBuf| ["lib.rs", "main.rs"].iter().any(|name| path.ends_with(name));
        self.loose.sort_by_key(|path| (!is_root(path), path.components().count()));
        Ok(())
    }
}
