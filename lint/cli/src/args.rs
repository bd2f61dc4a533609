//! The command line.

use std::path::PathBuf;

use clap::{ArgMatches, ColorChoice, Parser, Subcommand, ValueEnum};
use tilewise_lint::cost::Profile;
use tilewise_lint::rules::{Level, Levels, Selector};
use tilewise_lint::syntax::Config;

/// Lints and plans tilewise render graphs, without compiling them.
///
/// Exits with 0 if there are at most warnings, 1 if there are errors, and 2 if it could not do its job.
#[derive(Parser)]
#[command(name = "cargo-tilewise", bin_name = "cargo tilewise", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: Check,
    /// How to print the results
    #[arg(long, global = true, value_enum, default_value_t, value_name = "FORMAT")]
    pub message_format: MessageFormat,
    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        env = "CARGO_TERM_COLOR"
    )]
    pub color: ColorChoice,
    /// Print only findings and errors
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Lint a package, a workspace, a folder or a file (the default)
    Check(Check),
    /// Say why a lint matters, or list them all
    Explain(Explain),
    /// Lint, and show each graph's render passes, ops and bytes
    Plan(Plan),
    /// Show which texels a shader reads
    Shader(Shader),
    /// Lint the API trace of a program on wgpu 29, 30 or 31
    Trace(Trace),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    /// Text with source excerpts
    #[default]
    Human,
    /// One line for each finding
    Short,
    /// cargo's messages, one JSON object a line
    Json,
    /// One SARIF 2.1.0 log
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(clap::Args)]
pub struct Sources {
    /// A package, a workspace, a folder or a Rust file [default: the current package]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    pub packages: Packages,
    #[command(flatten)]
    pub lints: Lints,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Package selection")]
pub struct Packages {
    /// Check this package of the workspace
    #[arg(short, long = "package", value_name = "NAME")]
    pub packages: Vec<String>,
    /// Check every package of the workspace
    #[arg(long, alias = "all")]
    pub workspace: bool,
    /// Leave this package out
    #[arg(long, value_name = "NAME")]
    pub exclude: Vec<String>,
    /// The package's or the workspace's Cargo.toml
    #[arg(long, value_name = "PATH", conflicts_with = "path")]
    pub manifest_path: Option<PathBuf>,
    /// Check only libraries [default: all targets]
    #[arg(long)]
    pub lib: bool,
    /// Check only binaries
    #[arg(long)]
    pub bins: bool,
    /// Check only examples
    #[arg(long)]
    pub examples: bool,
    /// Check only tests
    #[arg(long)]
    pub tests: bool,
    /// Check only this binary
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// Check only this example
    #[arg(long, value_name = "NAME")]
    pub example: Vec<String>,
    // What these ask for is always so.
    #[arg(long, hide = true, aliases = ["all-features", "offline", "locked", "keep-going"], action = clap::ArgAction::Count)]
    all_targets: u8,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Lints")]
pub struct Lints {
    /// Allow a lint, a group or `warnings`
    #[arg(short = 'A', long, value_name = "LINT", value_parser = parse_lint)]
    allow: Vec<Named>,
    /// Warn about one
    #[arg(short = 'W', long, value_name = "LINT", value_parser = parse_lint)]
    warn: Vec<Named>,
    /// Make one an error
    #[arg(short = 'D', long, value_name = "LINT", value_parser = parse_lint)]
    deny: Vec<Named>,
    /// The frame size that byte figures assume [default: 1920x1080]
    #[arg(long, value_name = "WxH", value_parser = Config::parse_size)]
    size: Option<[u32; 2]>,
    /// The frame rate that they assume [default: 60]
    #[arg(long, value_parser = Config::parse_fps)]
    fps: Option<u32>,
    /// The GPUs to lint for: mali (the default), adreno, apple, powervr or desktop
    #[arg(long, value_parser = Config::parse_gpu)]
    gpu: Option<Profile>,
    /// Fail if a frame takes more trips than this
    #[arg(long, value_name = "TRIPS", value_parser = Config::parse_budget)]
    budget: Option<f64>,
}

#[derive(Clone, Copy)]
enum Named {
    Warnings,
    Lints(Selector),
}

impl Lints {
    /// What the flags configure, and the level that they give warnings. A later flag outranks an earlier.
    pub fn resolve(&self, matches: &ArgMatches) -> (Config, Level) {
        let kinds = [
            ("allow", &self.allow, Level::Allow),
            ("warn", &self.warn, Level::Warn),
            ("deny", &self.deny, Level::Deny),
        ];
        let mut flags = Vec::new();
        for (id, names, level) in kinds {
            flags.extend(
                matches
                    .indices_of(id)
                    .into_iter()
                    .flatten()
                    .zip(names)
                    .map(|(at, &name)| (at, name, level)),
            );
        }
        flags.sort_by_key(|&(at, ..)| at);
        let (mut levels, mut warnings) = (Levels::default(), Level::Warn);
        for (_, name, level) in flags {
            match name {
                Named::Warnings => warnings = level,
                Named::Lints(selector) => levels = Levels([(selector, level)].into()).over(&levels),
            }
        }
        let Self { size, fps, gpu, budget, .. } = *self;
        (Config { levels, size, fps, gpu, budget, ..Config::default() }, warnings)
    }
}

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    pub sources: Sources,
    /// Apply the fixes that keep the picture, to within rounding
    #[arg(long, help_heading = "Fixes")]
    pub fix: bool,
    /// Print those fixes as a patch, and change nothing
    #[arg(long, help_heading = "Fixes")]
    pub diff: bool,
    /// Fix even if files have changes that are not committed
    #[arg(long, help_heading = "Fixes")]
    pub allow_dirty: bool,
    /// Fix even if files have staged changes
    #[arg(long, help_heading = "Fixes")]
    pub allow_staged: bool,
    /// Fix even outside a git repository
    #[arg(long, help_heading = "Fixes")]
    pub allow_no_vcs: bool,
}

#[derive(clap::Args)]
pub struct Explain {
    /// The lint
    pub lint: Option<String>,
    /// Print the whole reference as Markdown
    #[arg(long, conflicts_with = "lint")]
    pub markdown: bool,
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

#[derive(clap::Args)]
// A trace has its own sizes.
#[command(mut_arg("size", |size| size.hide(true)))]
pub struct Trace {
    /// The folder that holds trace.ron
    pub dir: PathBuf,
    /// Also write the frames and findings as one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub lints: Lints,
}

fn parse_lint(name: &str) -> Result<Named, String> {
    match name {
        "warnings" => Ok(Named::Warnings),
        _ => Selector::named(name)
            .map(Named::Lints)
            .map_err(|help| format!("there is no such lint; {help}")),
    }
}

fn parse_vertex(text: &str) -> Result<(PathBuf, String), String> {
    let (file, entry) = text
        .rsplit_once(':')
        .ok_or("expected a file and an entry, as in fullscreen.wgsl:vs_main")?;
    Ok((file.into(), entry.to_owned()))
}
