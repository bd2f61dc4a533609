//! What a rule reports.

use std::fmt;

use super::{Level, Lint, Settings};
use crate::cost::Cost;
use crate::frame::{Pass, PassDecl};
use crate::shader::Excerpt;
use crate::{Id, Site};

/// A fault or a waste: the place, the cause, the bytes and the cure.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// Which rule found it.
    pub lint: Lint,
    /// The cause, in lower case and without a full stop.
    pub message: String,
    /// The offending token.
    pub site: Site,
    /// Other places that have a part in it.
    pub labels: Vec<(Site, String)>,
    /// The lines of shaders that have a part in it.
    pub excerpts: Vec<Excerpt>,
    /// What it costs.
    pub cost: Option<Cost>,
    /// Further facts.
    pub notes: Vec<String>,
    /// The change that ends it.
    pub help: Option<String>,
    /// That change, where a tool can make it without changing the picture.
    pub fix: Option<Fix>,
    /// The name of the pass that it is about.
    pub pass: Option<String>,
    /// Where that pass was added, unless the finding holds for every use of it.
    pub use_site: Option<Site>,
    /// The level that an attribute sets.
    pub set_level: Option<Level>,
    /// Its level where none is set.
    pub(crate) usual_level: Level,
    /// It is not certain enough to be an error by default.
    pub is_doubtful: bool,
    /// The passes whose attributes may set its level, the one that it is about first.
    pub(crate) passes: Vec<Id<Pass>>,
    /// The field of the first of them that it is about.
    pub(crate) field: Option<usize>,
}

/// A change to the source.
#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    /// Removes the attribute argument whose value stands here, so that the op is inferred.
    InferOp(Site),
    /// Puts this text in place of the tokens.
    Replace(Site, &'static str),
    /// Wraps these passes in `g.uber`. Each comes with the place in the graph function that leads to it.
    Fuse(Vec<[Site; 2]>),
}

impl Finding {
    /// A finding about the token at `site`.
    pub fn new(lint: Lint, site: Site, message: impl Into<String>) -> Self {
        Self {
            lint,
            message: message.into(),
            site,
            labels: Vec::new(),
            excerpts: Vec::new(),
            cost: None,
            notes: Vec::new(),
            help: None,
            fix: None,
            usual_level: lint.group().default_level(),
            pass: None,
            use_site: None,
            set_level: None,
            is_doubtful: false,
            passes: Vec::new(),
            field: None,
        }
    }

    pub(crate) fn on_pass(lint: Lint, decl: &PassDecl, message: impl Into<String>) -> Self {
        Self {
            pass: Some(decl.name.clone()),
            set_level: decl.levels.get(lint),
            ..Self::new(lint, decl.site, message)
        }
    }

    pub(crate) fn on_field(
        lint: Lint,
        decl: &PassDecl,
        index: usize,
        message: impl Into<String>,
    ) -> Self {
        let (field, finding) = (&decl.fields[index], Self::on_pass(lint, decl, message));
        Self {
            site: field.site,
            field: Some(index),
            set_level: field.levels.get(lint).or(finding.set_level),
            ..finding
        }
    }

    /// Moves the caret, if `site` is in the user's code.
    pub(crate) fn at(mut self, site: Site) -> Self {
        self.site = site.or(self.site);
        self
    }

    /// Moves the caret to another place in the graph function, if `site` is in the user's code.
    pub(crate) fn at_its_use(mut self, site: Site) -> Self {
        self.site = site.or(self.site);
        self.use_site = Some(self.site);
        self
    }

    pub(crate) fn fix(mut self, fix: impl Into<Option<Fix>>) -> Self {
        self.fix = fix.into();
        self
    }

    /// Takes its level from `settings`, unless an attribute has set it.
    pub fn configure(&mut self, settings: &Settings) {
        self.set_level = self.set_level.or(settings.levels.get(self.lint));
    }

    pub(crate) fn label(mut self, site: Site, label: impl Into<String>) -> Self {
        if !site.file.is_empty() && site != self.site {
            self.labels.push((site, label.into()));
        }
        self
    }

    pub(crate) fn excerpt(mut self, excerpt: Option<Excerpt>) -> Self {
        self.excerpts.extend(excerpt);
        self
    }

    pub(crate) fn cost(mut self, cost: Cost) -> Self {
        self.cost = Some(cost);
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Adds the change that ends it.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn doubtful_if(mut self, is_doubtful: bool) -> Self {
        self.is_doubtful |= is_doubtful;
        self
    }

    /// Whether it is an error, a warning or allowed.
    pub fn level(&self) -> Level {
        match self.set_level {
            _ if self.lint.is_unconditional() => Level::Deny,
            Some(Level::Expect(_)) => Level::Allow,
            Some(level) => level,
            None if self.is_doubtful => self.usual_level.min(Level::Warn),
            None => self.usual_level,
        }
    }

    /// `"error"` or `"warning"`.
    pub fn severity(&self) -> &'static str {
        if self.level() == Level::Deny { "error" } else { "warning" }
    }

    /// The message, and a line for each footer.
    pub fn body(&self) -> String {
        self.footers()
            .fold(self.message.clone(), |body, (kind, text)| format!("{body}\n{kind}: {text}"))
    }

    /// The message with the lint's name.
    pub fn headline(&self) -> String {
        format!("{} [{}]", self.message, self.lint.path())
    }

    /// The cost, the other facts and the cure, each with the word that introduces it.
    pub fn footers(&self) -> impl Iterator<Item = (&'static str, String)> {
        let notes = self.cost.iter().map(Cost::to_string).chain(self.notes.iter().cloned());
        notes.map(|note| ("note", note)).chain(self.help.clone().map(|help| ("help", help)))
    }
}

/// The finding without source excerpts, which a running program cannot load.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  --> {}", self.headline(), self.site)?;
        if let Some(pass) = &self.pass {
            write!(f, ", in pass `{pass}`")?;
        }
        if let Some(site) = self.use_site.filter(|&site| site != self.site) {
            write!(f, "\n  --> {site}: the pass is added here")?;
        }
        for (site, label) in &self.labels {
            write!(f, "\n  --> {site}: {label}")?;
        }
        for excerpt in &self.excerpts {
            let (line, column) = excerpt.position();
            let text = excerpt.source.text.lines().nth(line as usize - 1).unwrap_or_default();
            let (name, label) = (&excerpt.source.name, &excerpt.label);
            write!(f, "\n  --> {name}:{line}:{column}: {label}\n   | {}", text.trim())?;
        }
        self.footers().try_for_each(|(kind, text)| write!(f, "\n   = {kind}: {text}"))
    }
}
