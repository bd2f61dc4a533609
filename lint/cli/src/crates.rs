//! Finds the crates that a path stands for.

use std::path::{Path, PathBuf};

use cargo_metadata::MetadataCommand;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::Failure;

const MANIFEST: &str = "Cargo.toml";

/// A root file, and what cargo knows about it.
pub struct Crate {
    pub root: PathBuf,
    pub package: Option<Package>,
    /// The target as cargo's messages describe it.
    pub target: Value,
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
        Self { root, package: None, target }
    }
}

pub fn select(path: Option<&Path>) -> Result<Selection, Failure> {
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
    if let Some(home) = &home {
        selection.base = Some(selection.add_workspace(home, home)?);
    }
    if home.as_ref() != Some(&selection.within) {
        selection.add_folder()?;
    }
    Ok(selection)
}

impl Selection {
    /// Adds the package in `home` and its workspace's members in `self.within`, and returns the workspace's root.
    fn add_workspace(&mut self, directory: &Path, home: &Path) -> Result<PathBuf, Failure> {
        let metadata =
            MetadataCommand::new().manifest_path(directory.join(MANIFEST)).no_deps().exec()?;
        for package in metadata.packages {
            let folder = package.manifest_path.as_std_path().with_file_name("");
            if folder != home && !folder.starts_with(&self.within) {
                continue;
            }
            for target in package.targets {
                let root = target.src_path.clone().into_std_path_buf();
                if self.crates.iter().all(|known| known.root != root) {
                    let package = Package {
                        id: package.id.repr.clone(),
                        manifest: package.manifest_path.to_string(),
                    };
                    self.crates.push(Crate { root, package: Some(package), target: json!(target) });
                }
            }
        }
        Ok(metadata.workspace_root.into())
    }

    /// Adds the packages and the Rust files in a folder that is not itself a package.
    fn add_folder(&mut self) -> Result<(), Failure> {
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
                self.add_workspace(&path, &path)?;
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
