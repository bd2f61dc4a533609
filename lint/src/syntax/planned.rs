//! The plan that is shown for a graph function, with the switches that it depends on.

use super::interpret::{Path, Question};
use crate::plan::{Options, Summary, SwitchSummary};
use crate::rules;

/// Plans the first of `paths`, and compares it with those that differ in one switch.
pub(super) fn summary(paths: &[&Path<'_>], options: &Options) -> Option<Summary> {
    let plan = |path: &Path<'_>| rules::check(&path.frame, options).plan;
    let (&first, others) = paths.split_first()?;
    // A pass is the same on two paths if the same code adds it, for the same time.
    let identities = |path: &Path<'_>| {
        let mut counts = rustc_hash::FxHashMap::default();
        let places = path.frame.passes.iter().zip(path.entries.iter());
        let numbered = places.map(|(pass, &entry)| {
            let count = counts.entry((pass.site, entry)).and_modify(|n| *n += 1).or_insert(0);
            (pass.site, entry, *count)
        });
        Vec::from_iter(numbered)
    };
    let flips = |path: &Path<'_>| {
        Vec::from_iter(path.switches.iter().filter(|s| s.is_flipped).map(|s| s.key))
    };
    let ours = identities(first);
    let switches = first.switches.iter().filter_map(|switch| {
        let is_neighbour = |other: &&&Path<'_>| {
            let (mut theirs, own) = (flips(other), flips(first));
            theirs.retain(|key| !own.contains(key));
            theirs == [switch.key]
        };
        let other = others.iter().find(is_neighbour);
        let theirs = other.map(|other| identities(other)).unwrap_or_default();
        let lost = first.frame.passes.ids().filter(|id| !theirs.contains(&ours[id.index()]));
        let gained = other.iter().flat_map(|other| other.frame.passes.iter().zip(&theirs));
        let gained = gained.filter(|(_, identity)| !ours.contains(identity));
        Some(SwitchSummary {
            condition: switch.describe()?,
            is_loop: matches!(switch.question, Question::Continues(..)),
            passes: lost.filter(|_| other.is_some()).collect(),
            passes_otherwise: gained.map(|(pass, _)| pass.ty.decl.name.clone()).collect(),
            bytes_otherwise: other.and_then(|other| Some(plan(other)?.traffic().bytes())),
        })
    });
    Some(Summary {
        switches: switches.collect(),
        ..plan(first)?.summary_with_shaders(&first.frame)
    })
}
