//! The analysis of the whole crate, which every macro in one compilation shares.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use proc_macro2::{Span, TokenStream};
use tilewise_lint::Site;
use tilewise_lint::rules::Finding;
use tilewise_lint::syntax::{self, Config, Request, Shaders};

/// Runs one macro at a time. The analysis switches proc-macro2 to its own lexer, which gives
/// tokens from disk their real lines, and that switch is shared by every thread.
pub fn exclusively(expand: impl FnOnce() -> syn::Result<TokenStream>) -> proc_macro::TokenStream {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    expand().unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The Rust file that a token stands in.
pub struct File {
    /// Its path. An editor may not say, and doc tests are not on disk.
    pub path: Option<PathBuf>,
    /// Its name in findings.
    pub name: &'static str,
}

impl File {
    pub fn of(span: Span) -> Self {
        let path = span.local_file().filter(|path| path.is_file());
        Self { name: path.as_deref().map_or("<source>", syntax::file_name), path }
    }
}

/// The configuration of the package that is being compiled.
pub fn config() -> Arc<Config> {
    static CONFIG: OnceLock<Arc<Config>> = OnceLock::new();
    let read = || {
        let folder = std::env::var_os("CARGO_MANIFEST_DIR");
        Arc::new(folder.map(|folder| Config::of_package(Path::new(&folder))).unwrap_or_default())
    };
    if crate_root().is_some() { CONFIG.get_or_init(read).clone() } else { read() }
}

/// The shaders that this compilation has loaded. A pass's macro and the graphs' both want each.
pub fn shaders() -> Shaders {
    static SHADERS: LazyLock<Shaders> = LazyLock::new(Shaders::default);
    if crate_root().is_some() { SHADERS.clone() } else { Shaders::default() }
}

/// Whether shaders and graphs are checked while compiling. The renderer checks them in any case.
pub fn is_on() -> bool {
    std::env::var_os("TILEWISE_NO_ANALYSIS").is_none()
}

/// Whether this is the first time that a macro asks in this compilation.
pub fn is_first_item() -> bool {
    static IS_FIRST: AtomicBool = AtomicBool::new(true);
    crate_root().is_some() && IS_FIRST.swap(false, Ordering::Relaxed)
}

/// The findings on the crate's graphs, each with the place to show it.
pub fn graph_findings() -> &'static [(Finding, Site)] {
    static FINDINGS: OnceLock<Vec<(Finding, Site)>> = OnceLock::new();
    FINDINGS.get_or_init(|| {
        let Some(root) = crate_root().filter(|_| is_on()) else {
            return Vec::new();
        };
        let request = Request {
            config: Config::clone(&config()),
            dependencies: dependencies().collect(),
            shaders: shaders(),
            ..Request::default()
        };
        proc_macro2::fallback::force();
        let report = syntax::check_crate(root, &request);
        proc_macro2::fallback::unforce();
        report.graph_findings
    })
}

/// The file that rustc was asked to compile. An editor's macro server has none. It outlives edits,
/// so it must not cache findings, and gets them from `cargo check` instead.
fn crate_root() -> Option<&'static Path> {
    static ROOT: OnceLock<Option<PathBuf>> = OnceLock::new();
    let is_source =
        |path: &Path| path.extension().is_some_and(|extension| extension == "rs") && path.is_file();
    ROOT.get_or_init(|| std::env::args_os().skip(1).map(PathBuf::from).find(|path| is_source(path)))
        .as_deref()
}

/// The libraries on rustc's command line, with their root files. Beside each lies the list of its
/// sources that rustc wrote for cargo, and the root comes first there.
fn dependencies() -> impl Iterator<Item = (String, PathBuf)> {
    let arguments: Vec<_> = std::env::args_os().collect();
    let libraries = arguments.windows(2).filter(|pair| pair[0] == "--extern").filter_map(|pair| {
        let (name, library) = pair[1].to_str()?.split_once('=')?;
        let stem = Path::new(library).file_stem()?.to_str()?.strip_prefix("lib")?;
        let list =
            std::fs::read_to_string(Path::new(library).with_file_name(format!("{stem}.d"))).ok()?;
        let (_, sources) = list.lines().next()?.split_once(".d: ")?;
        let root = sources.replace("\\ ", "\0").split(' ').next()?.replace('\0', " ");
        Some((name.to_owned(), PathBuf::from(root)))
    });
    Vec::from_iter(libraries).into_iter()
}
