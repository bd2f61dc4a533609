//! The scratch package that holds the cases, and the tools that run on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use walkdir::WalkDir;

use crate::annotations::code_of;

/// Each case is a binary, and `dependency.rs` is a library that they depend on.
pub struct Package {
    pub root: PathBuf,
    /// The cases' files, by their paths from `root`.
    pub sources: BTreeMap<String, String>,
}

pub static PACKAGE: LazyLock<Package> = LazyLock::new(Package::write);

/// The library's root file.
pub const DEPENDENCY: &str = "dependency/lib.rs";

impl Package {
    fn write() -> Self {
        let here = Path::new(env!("CARGO_MANIFEST_DIR"));
        let (cases, workspace) = (here.join("tests/cases"), here.ancestors().nth(2).unwrap());
        // Every case so runs in a path with a space and an accent.
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cases é");
        let mut sources = BTreeMap::new();
        for file in files(&cases) {
            let text = fs::read_to_string(cases.join(&file)).unwrap();
            // Made here, as git and editors tend to undo both.
            let (mark, end) =
                if file.starts_with("windows/") { ("\u{feff}", "\r\n") } else { ("", "\n") };
            // Messages quote the source, so an annotation left in it would match itself.
            let lines = text.lines().flat_map(|line| [code_of(line).trim_end(), end]);
            let code = String::from_iter(std::iter::once(mark).chain(lines));
            let path =
                if file == "dependency.rs" { DEPENDENCY.into() } else { format!("src/bin/{file}") };
            update(&root.join(&path), &code);
            sources.insert(path, text);
        }
        for file in files(&root.join("src")).map(|file| format!("src/{file}")) {
            if !sources.contains_key(&file) {
                fs::remove_file(root.join(file)).unwrap();
            }
        }
        let manifest = |name: &str, rest: &str| {
            let runtime = workspace.join("runtime");
            format!(
                "[package]\nname = '{name}'\nedition = '2024'\n\
                 [dependencies]\ntilewise = {{ path = {runtime:?}, features = ['glam'] }}\n{rest}"
            )
        };
        // The workspace's features and profile, so that its build of wgpu serves here too.
        let rest = "dependency.path = 'dependency'\n\
            bytemuck = { version = '1', features = ['derive'] }\n\
            [lints.rust]\ndead_code = 'allow'\n\
            [workspace]\nexclude = ['dependency']\n\
            [profile.dev]\ndebug = 'line-tables-only'\n\
            [profile.dev.package.'*']\ndebug = false\n";
        update(&root.join("Cargo.toml"), &manifest("cases", rest));
        update(
            &root.join("dependency/Cargo.toml"),
            &manifest("dependency", "[lib]\npath = 'lib.rs'\n[workspace]"),
        );
        fs::copy(workspace.join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
        Self { root, sources }
    }

    /// Runs cargo in the workspace's target folder. `cargo test` holds no lock on it while tests run.
    pub fn cargo(&self, arguments: &[&str]) -> Output {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
        Command::new(env!("CARGO"))
            .args(arguments)
            .args(["--offline", "--message-format", "json", "--target-dir"])
            .arg(target)
            // Set for this test by the outer cargo, it would make every dependency look primary.
            .env_remove("CARGO_PRIMARY_PACKAGE")
            .current_dir(&self.root)
            .output()
            .unwrap()
    }
}

/// Runs `cargo tilewise` in `folder`.
pub fn tilewise(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_cargo-tilewise"))
        .arg("tilewise")
        .args(arguments)
        .env("NO_COLOR", "1")
        .current_dir(folder)
        .output()
        .unwrap()
}

/// The files under `folder`, by their paths from it.
fn files(folder: &Path) -> impl Iterator<Item = String> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(move |entry| {
        entry.path().strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/")
    })
}

/// Writes a file only if it differs, so that cargo checks only the cases that changed.
fn update(path: &Path, text: &str) {
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}
