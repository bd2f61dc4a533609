//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

/// Lints and plans tilewise render graphs, without compiling them.
///
/// Exits with 0 if there are at most warnings, 1 if there are errors, and 2 if it could not do its job.
#[derive(Parser)]
#[command(name = "cargo-tilewise", bin_name = "cargo tilewise", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: Sources,
    /// How to print the results
    #[arg(long, global = true, value_enum, default_value_t, value_name = "FORMAT")]
    pub message_format: MessageFormat,
}

#[derive(Subcommand)]
pub enum Command {
    /// Lint a package, a workspace, a folder or a file (the default)
    Check(Sources),
    /// Lint, and show each graph's render passes, ops and bytes
    Plan(Plan),
    /// Show which texels a shader reads
    Shader(Shader),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    /// Text with source excerpts
    #[default]
    Human,
    /// One JSON object a line
    Json,
}

#[derive(clap::Args)]
pub struct Sources {
    /// A package, a workspace, a folder or a Rust file [default: the current package]
    pub path: Option<PathBuf>,
    /// The frame size that byte figures assume
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    pub size: [u32; 2],
}

#[derive(clap::Args)]
pub struct Plan {
    #[command(flatten)]
    pub sources: Sources,
    /// Show only the graph function of this name
    #[arg(long, value_name = "NAME")]
    pub graph: Option<String>,
    /// Also write the plans and findings as one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Also print the WGSL of the fused shaders
    #[arg(long)]
    pub print_wgsl: bool,
}

#[derive(clap::Args)]
pub struct Shader {
    /// The shader: WGSL, WESL, naga_oil, GLSL or SPIR-V
    pub file: PathBuf,
    /// Show only this fragment or compute entry
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// The vertex entry that feeds it [default: the file's own, or the built-in triangle]
    #[arg(long, value_name = "FILE:ENTRY", value_parser = parse_vertex)]
    pub vertex: Option<(PathBuf, String)>,
    /// Set a shader def, for `@if`, `#ifdef` or GLSL's preprocessor
    #[arg(long = "def", value_name = "NAME[=VALUE]")]
    pub defs: Vec<String>,
    /// Search this folder tree for the modules that the shader imports
    #[arg(long = "include", value_name = "DIR")]
    pub includes: Vec<PathBuf>,
    /// Print the WGSL that the shader becomes, instead of its footprints
    #[arg(long)]
    pub print_wgsl: bool,
}

/// Larger than any texture that a GPU can make.
const MAX_SIDE: u32 = 65_536;

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!("expected a width and a height from 1 to {MAX_SIDE}, as in 2400x1080"))
}

fn parse_vertex(text: &str) -> Result<(PathBuf, String), String> {
    let (file, entry) = text
        .rsplit_once(':')
        .ok_or("expected a file and an entry, as in fullscreen.wgsl:vs_main")?;
    Ok((file.into(), entry.to_owned()))
}
