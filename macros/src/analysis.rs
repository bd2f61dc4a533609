//! The analysis of the whole crate, which every macro in one compilation shares.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use proc_macro2::{Span, TokenStream};
use tilewise_lint::Site;
use tilewise_lint::rules::Finding;
use tilewise_lint::syntax::{self, Request};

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

/// The findings on the crate's graphs, each with the place to show it.
pub fn graph_findings() -> &'static [(Finding, Site)] {
    static FINDINGS: OnceLock<Vec<(Finding, Site)>> = OnceLock::new();
    FINDINGS.get_or_init(|| {
        let Some(root) = crate_root() else {
            return Vec::new();
        };
        proc_macro2::fallback::force();
        let report = syntax::check_crate(&root, Request::default());
        proc_macro2::fallback::unforce();
        report.graph_findings
    })
}

/// The file that rustc was asked to compile. An editor's macro server has none. It outlives edits,
/// so it must not cache findings, and gets them from `cargo check` instead.
fn crate_root() -> Option<PathBuf> {
    let is_source =
        |path: &Path| path.extension().is_some_and(|extension| extension == "rs") && path.is_file();
    std::env::args_os().skip(1).map(PathBuf::from).find(|path| is_source(path))
}
