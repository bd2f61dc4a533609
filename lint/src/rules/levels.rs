//! How much findings matter, and the settings that say so.

use std::sync::Arc;

use super::{Group, Lint};
use crate::{Site, words};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// It is not shown.
    Allow,
    /// It is not shown, and the attribute at this place is warned about if there is none.
    Expect(Site),
    /// It is a warning.
    Warn,
    /// It is an error.
    Deny,
}

/// What a level is set for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    /// One lint.
    Lint(Lint),
    /// A family.
    Group(Group),
}

impl Selector {
    /// The lint or group called `name`, which may have clippy's `tool::` prefix or dashes.
    ///
    /// # Errors
    ///
    /// If there is none. The error suggests one.
    pub fn named(name: &str) -> Result<Self, String> {
        let all = || Lint::ALL.iter().copied().map(Self::Lint).chain(Group::ALL.map(Self::Group));
        let name = name.trim_start_matches("tilewise::").replace('-', "_");
        all().find(|selector| selector.name() == name).ok_or_else(|| {
            match words::closest(&name, all().map(Self::name)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "`cargo tilewise explain` lists them".to_owned(),
            }
        })
    }

    /// The lint's or group's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lint(lint) => lint.name(),
            Self::Group(group) => group.name(),
        }
    }
}

/// The levels that one attribute, table or flag sets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Levels(pub Arc<[(Selector, Level)]>);

impl Levels {
    /// The level set for `lint`. Its own name outranks its group's, and then the later wins.
    pub fn get(&self, lint: Lint) -> Option<Level> {
        let set_for = |wanted| self.0.iter().rfind(|(selector, _)| *selector == wanted);
        // Writing out its group's default must not keep a stated budget from failing.
        let of_group = set_for(Selector::Group(lint.group()))
            .filter(|(_, level)| (lint, *level) != (Lint::TrafficBudget, Level::Warn));
        let (_, level) = set_for(Selector::Lint(lint)).or(of_group)?;
        Some(*level)
    }

    /// These levels, and those of `weaker` where these set none.
    pub fn over(&self, weaker: &Self) -> Self {
        let level =
            |&lint: &Lint| Some((Selector::Lint(lint), self.get(lint).or(weaker.get(lint))?));
        Self(Lint::ALL.iter().filter_map(level).collect())
    }

    /// What is expected, and where that is said.
    pub fn expectations(&self) -> impl Iterator<Item = (Selector, Site)> {
        self.0.iter().filter_map(|&(selector, level)| match level {
            Level::Expect(site) => Some((selector, site)),
            _ => None,
        })
    }
}
