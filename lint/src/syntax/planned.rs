//! The plan that is shown for a graph function, with the switches that it depends on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::interpret::{Path, Question};
use crate::plan::{Options, Summary, SwitchSummary};
use crate::rules;

/// Plans the first of `paths`, and compares it with those that differ in one switch. Each path
/// comes with the bytes that it moves, if it has a plan.
pub(super) fn summary(paths: &[(&Path<'_>, Option<u64>)], options: &Options) -> Option<Summary> {
    let (&(first, _), others) = paths.split_first()?;
    // A pass is the same on two paths if the same code adds it, for the same time.
    let identities = |path: &Path<'_>| {
        let mut counts = FxHashMap::default();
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
    let (own_flips, mut neighbours) = (flips(first), FxHashMap::default());
    for &(other, bytes) in others {
        let mut theirs = flips(other);
        theirs.retain(|key| !own_flips.contains(key));
        if let [key] = theirs[..] {
            neighbours.entry(key).or_insert((other, bytes));
        }
    }
    let ours = identities(first);
    let in_ours = FxHashSet::from_iter(&ours);
    let switches = first.switches.iter().filter_map(|switch| {
        let (other, bytes) = neighbours.get(&switch.key).copied().unzip();
        let theirs = other.map(identities).unwrap_or_default();
        let in_theirs = FxHashSet::from_iter(&theirs);
        let lost = first.frame.passes.ids().filter(|id| !in_theirs.contains(&ours[id.index()]));
        let gained = other.iter().flat_map(|other| other.frame.passes.iter().zip(&theirs));
        let gained = gained.filter(|(_, identity)| !in_ours.contains(identity));
        Some(SwitchSummary {
            condition: switch.describe()?,
            is_loop: matches!(switch.question, Question::Continues(..)),
            passes: lost.filter(|_| other.is_some()).collect(),
            passes_otherwise: gained.map(|(pass, _)| pass.ty.decl.name.clone()).collect(),
            bytes_otherwise: bytes.flatten(),
        })
    });
    Some(Summary {
        switches: switches.collect(),
        ..rules::check(&first.frame, options).plan?.summary_with_shaders(&first.frame)
    })
}
