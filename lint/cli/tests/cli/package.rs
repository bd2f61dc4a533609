//! The scratch packages that rustc compiles, and the tools that run on them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use walkdir::WalkDir;

use crate::annotations::code_of;

/// A package in the target folder, which outlives the tests so that cargo can reuse its work.
pub struct Package {
    pub root: PathBuf,
    /// Its files as the tests keep them, by their paths from `root`.
    pub sources: BTreeMap<String, String>,
}

/// Each case is a binary, and `dependency.rs` is a library that they depend on.
pub static PACKAGE: LazyLock<Package> = LazyLock::new(Package::cases);

/// The library's root file.
pub const DEPENDENCY: &str = "dependency/lib.rs";

/// The workspace's profile, so that its build of wgpu serves here too.
const PROFILE: &str =
    "[profile.dev]\ndebug = 'line-tables-only'\n[profile.dev.package.'*']\ndebug = false\n";

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn manifest(name: &str, rest: &str) -> String {
    let runtime = workspace().join("runtime");
    format!(
        "[package]\nname = '{name}'\nedition = '2024'\n\
         [dependencies]\ntilewise = {{ path = {runtime:?}, features = ['glam'] }}\n{rest}"
    )
}

impl Package {
    fn cases() -> Self {
        let (mut sources, mut files) = (BTreeMap::new(), BTreeMap::new());
        for (file, text) in read_folder(&workspace().join("lint/cli/tests/cases")) {
            // Made here, as git and editors tend to undo both.
            let (mark, end) =
                if file.starts_with("windows/") { ("\u{feff}", "\r\n") } else { ("", "\n") };
            // Messages quote the source, so an annotation left in it would match itself.
            let lines = text.lines().flat_map(|line| [code_of(line).trim_end(), end]);
            let path =
                if file == "dependency.rs" { DEPENDENCY.into() } else { format!("src/bin/{file}") };
            files.insert(path.clone(), String::from_iter(std::iter::once(mark).chain(lines)));
            sources.insert(path, text);
        }
        let rest = "dependency.path = 'dependency'\n\
            bytemuck = { version = '1', features = ['derive'] }\n\
            [lints.rust]\ndead_code = 'allow'\n\
            [workspace]\nexclude = ['dependency']\n";
        files.insert("Cargo.toml".into(), manifest("cases", rest) + PROFILE);
        let library = manifest("dependency", "[lib]\npath = 'lib.rs'\n[workspace]");
        files.insert("dependency/Cargo.toml".into(), library);
        // Every case so runs in a path with a space and an accent.
        Self { sources, ..Self::write("cases é", files) }
    }

    /// A program that can use the examples' library. `rest` ends its manifest.
    pub fn program(
        name: &str,
        main: &str,
        mut files: BTreeMap<String, String>,
        rest: &str,
    ) -> Self {
        let examples = workspace().join("examples");
        let rest = format!(
            "tilewise-examples.path = {examples:?}\nglam = '*'\n[[bin]]\nname = '{name}'\npath = '{main}'\n\
             [lints.rust]\nunused = 'allow'\n[workspace]\n{PROFILE}{rest}"
        );
        files.insert("Cargo.toml".into(), manifest(name, &rest));
        Self::write(name, files)
    }

    /// Writes only what differs, so that cargo checks only what has changed.
    fn write(folder: &str, sources: BTreeMap<String, String>) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
        fs::create_dir_all(&root).unwrap();
        let old = read_folder(&root);
        for file in old.keys().filter(|file| !sources.contains_key(*file)) {
            fs::remove_file(root.join(file)).unwrap();
        }
        for (file, text) in sources.iter().filter(|&(file, text)| old.get(file) != Some(text)) {
            write(&root.join(file), text);
        }
        fs::copy(workspace().join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
        Self { root, sources }
    }

    /// Runs a program that has been built, and returns what it prints.
    pub fn run(&self) -> String {
        let program = target().join("debug").join(self.root.file_name().unwrap());
        let output = Command::new(program).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs cargo in the workspace's target folder. `cargo test` holds no lock on it while tests run.
    pub fn cargo(&self, arguments: &[&str]) -> Output {
        Command::new(env!("CARGO"))
            .args(arguments)
            .args(["--offline", "--message-format", "json", "--target-dir"])
            .arg(target())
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

fn target() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

/// The texts of the files under `folder`, by their paths from it.
pub fn read_folder(folder: &Path) -> BTreeMap<String, String> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| {
        let name = entry.path().strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
        (name, fs::read_to_string(entry.path()).unwrap())
    });
    files.collect()
}

pub fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
