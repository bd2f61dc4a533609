//! Reads `[package.metadata.tilewise]` and `[workspace.metadata.tilewise]`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::files;
use crate::cost::Profile;
use crate::rules::{Finding, Level, Levels, Lint, Selector, Settings};
use crate::{Site, words};

const MANIFEST: &str = "Cargo.toml";
const KEYS: [&str; 4] = ["size", "fps", "gpu", "budget"];

/// Larger than any texture that a GPU can make.
const MAX_SIDE: u32 = 65_536;

/// What one or more tables, or the command line, set.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// Lint levels.
    pub levels: Levels,
    /// The frame size that byte figures assume.
    pub size: Option<[u32; 2]>,
    /// The frame rate that they assume.
    pub fps: Option<u32>,
    /// The GPUs to plan and lint for.
    pub gpu: Option<Profile>,
    /// The most trips that a frame may take.
    pub budget: Option<f64>,
    /// The manifests that it was read from.
    pub manifests: Vec<PathBuf>,
    /// What is wrong in them.
    pub findings: Vec<Finding>,
}

impl Config {
    /// The configuration of the package in `folder`. Cargo reports a manifest that does not parse.
    pub fn of_package(folder: &Path) -> Self {
        let mut config = Self::default();
        for home in folder.ancestors() {
            let path = home.join(MANIFEST);
            let Ok(text) = files::read(&path) else { continue };
            let Ok(root) = DeTable::parse(&text) else { break };
            let workspace = root.get_ref().get("workspace").map(Spanned::get_ref);
            let mut excluded = workspace
                .and_then(|w| w.get("exclude")?.get_ref().as_array())
                .into_iter()
                .flatten();
            if excluded.any(|path| {
                path.get_ref().as_str().is_some_and(|path| folder.starts_with(home.join(path)))
            }) {
                break;
            }
            let package =
                root.get_ref().get("package").map(Spanned::get_ref).filter(|_| home == folder);
            for owner in package.into_iter().chain(workspace) {
                let mut reader = TableReader {
                    file: files::file_name(&path),
                    text: &text,
                    config: Self::default(),
                };
                let table =
                    owner.get("metadata").and_then(|metadata| metadata.get_ref().get("tilewise"));
                table.into_iter().for_each(|table| reader.read(table, false));
                reader.config.manifests.push(path.clone());
                config = config.over(reader.config);
            }
            if workspace.is_some() {
                break;
            }
        }
        config.manifests.dedup();
        config
    }

    /// This configuration, and `weaker` where this sets nothing.
    pub fn over(self, weaker: Self) -> Self {
        Self {
            levels: self.levels.over(&weaker.levels),
            size: self.size.or(weaker.size),
            fps: self.fps.or(weaker.fps),
            gpu: self.gpu.or(weaker.gpu),
            budget: self.budget.or(weaker.budget),
            manifests: [self.manifests, weaker.manifests].concat(),
            findings: [self.findings, weaker.findings].concat(),
        }
    }

    /// The part that the rules need.
    pub fn settings(&self) -> Settings {
        let fps = self.fps.unwrap_or(Settings::default().fps);
        Settings { levels: self.levels.clone(), fps, gpu: self.gpu, budget: self.budget }
    }

    /// Reads a size such as `2400x1080`.
    ///
    /// # Errors
    ///
    /// If it is none. The error says what is expected, as do those of the functions below.
    pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
        let side =
            |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
        let size = text
            .split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some([side(width)?, side(height)?]));
        size.ok_or(format!("expected a width and a height from 1 to {MAX_SIDE}, as in 2400x1080"))
    }

    /// Reads a frame rate.
    pub fn parse_fps(text: &str) -> Result<u32, String> {
        text.parse().ok().filter(|&fps| fps > 0).ok_or("expected a whole number above 0".to_owned())
    }

    /// Reads the name of a profile.
    pub fn parse_gpu(text: &str) -> Result<Profile, String> {
        let found =
            Profile::ALL.into_iter().find(|profile| profile.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| words::suggest(text, &Profile::ALL.map(Profile::name)))
    }

    /// Reads a number of trips.
    pub fn parse_budget(text: &str) -> Result<f64, String> {
        let trips = text.parse().ok().filter(|trips: &f64| trips.is_finite() && *trips >= 0.0);
        trips.ok_or("expected a number of trips, such as 4.0".to_owned())
    }
}

struct TableReader<'t> {
    file: &'static str,
    text: &'t str,
    config: Config,
}

impl TableReader<'_> {
    /// Reads the `tilewise` table, or the `lints` table in it. Both take the other settings.
    fn read(&mut self, table: &Spanned<DeValue<'_>>, is_lints: bool) {
        let Some(entries) = table.get_ref().as_table() else {
            return self.fault(
                table.span(),
                "this is not a table".to_owned(),
                "write `[package.metadata.tilewise.lints]`".to_owned(),
            );
        };
        let mut levels = Vec::new();
        for (key, value) in entries {
            let (name, text) = (&**key.get_ref(), self.text_of(value));
            let config = &mut self.config;
            let outcome = match name {
                "size" => Config::parse_size(&text).map(|size| config.size = Some(size)),
                "fps" => Config::parse_fps(&text).map(|fps| config.fps = Some(fps)),
                "gpu" => Config::parse_gpu(&text).map(|gpu| config.gpu = Some(gpu)),
                "budget" => Config::parse_budget(&text).map(|trips| config.budget = Some(trips)),
                "lints" if !is_lints => {
                    self.read(value, true);
                    continue;
                }
                _ => match Selector::named(name) {
                    Ok(selector) if is_lints => {
                        level(&text).map(|level| levels.push((selector, level)))
                    }
                    named => {
                        let slip = words::closest(name, KEYS.into_iter().chain(["lints"]));
                        let help = match (slip, named) {
                            (Some(meant), _) => format!("did you mean `{meant}`?"),
                            (None, Ok(_)) => {
                                "levels go in the `lints` table below this one".to_owned()
                            }
                            (None, Err(help)) => help,
                        };
                        self.fault(
                            key.span(),
                            format!("there is no lint or setting named `{name}` here"),
                            help,
                        );
                        continue;
                    }
                },
            };
            if let Err(help) = outcome {
                self.fault(value.span(), format!("`{name}` cannot be `{text}`"), help);
            }
        }
        if is_lints {
            self.config.levels = Levels(levels.into());
        }
    }

    /// A value as the command line would spell it. As in cargo, a level may stand in a table.
    fn text_of(&self, value: &Spanned<DeValue<'_>>) -> String {
        match value.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Array(items) => {
                Vec::from_iter(items.iter().map(|item| self.text_of(item))).join("x")
            }
            other if let Some(level) = other.get("level") => self.text_of(level),
            _ => self.text.get(value.span()).unwrap_or_default().to_owned(),
        }
    }

    fn fault(&mut self, span: Range<usize>, message: String, help: String) {
        let [start, end] =
            [span.start, span.end].map(|offset| files::position_at(self.text, offset));
        let finding =
            Finding::new(Lint::UnknownLint, Site { file: self.file, start, end }, message);
        self.config.findings.push(finding.help(help));
    }
}

fn level(text: &str) -> Result<Level, String> {
    match text {
        "allow" => Ok(Level::Allow),
        "warn" => Ok(Level::Warn),
        "deny" | "forbid" => Ok(Level::Deny),
        _ => Err(words::suggest(text, &["allow", "warn", "deny"])),
    }
}
