//! Finds the stretches of steps that are shown as one: chains and the rounds of a loop.

use std::ops::Range;

use super::{StepSummary, Summary, counted};

/// The most steps that one round of a loop may have, and still be recognised.
const MAX_PERIOD: usize = 8;
/// Fewer rounds are easier to read in full.
const MIN_ROUNDS: usize = 3;

/// One step, or several that are folded.
pub(crate) struct Run {
    /// Indices into [`Summary::steps`].
    pub steps: Range<usize>,
    pub fold: Option<Fold>,
    pub label: String,
    pub bytes: u64,
}

/// Why steps are folded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fold {
    Chain,
    /// The same `period` steps come again and again.
    Repeat {
        period: usize,
    },
}

impl Run {
    /// Its steps' numbers, as in "2–21".
    pub fn numbers(&self) -> String {
        match self.steps.len() {
            1 => self.steps.end.to_string(),
            _ => format!("{}–{}", self.steps.start + 1, self.steps.end),
        }
    }
}

impl Summary {
    /// All steps, in order.
    pub(crate) fn runs(&self) -> Vec<Run> {
        let (mut runs, mut start) = (Vec::new(), 0);
        while let rest @ [first, ..] = &self.steps[start..] {
            let (length, fold, label) = if let Some(chain) = first.chain {
                let length = rest.iter().take_while(|step| step.chain == first.chain).count();
                (length, Some(Fold::Chain), chain.to_owned())
            } else if let Some((period, rounds)) = repetition(rest) {
                let round = counted(rest[..period].iter().map(StepSummary::label)).join(", ");
                let label = match round.contains(' ') {
                    true => format!("({round}) ×{rounds}"),
                    false => format!("{round} ×{rounds}"),
                };
                (period * rounds, Some(Fold::Repeat { period }), label)
            } else {
                (1, None, first.label())
            };
            let bytes = rest[..length].iter().map(|step| step.traffic.bytes()).sum();
            runs.push(Run { steps: start..start + length, fold, label, bytes });
            start += length;
        }
        runs
    }
}

/// The period and the rounds of the shortest pattern that `steps` begin by repeating.
fn repetition(steps: &[StepSummary]) -> Option<(usize, usize)> {
    (1..=MAX_PERIOD.min(steps.len())).find_map(|period| {
        let repeats = |round: &&[StepSummary]| round.iter().zip(steps).all(|(a, b)| is_alike(a, b));
        let rounds = steps.chunks_exact(period).take_while(repeats).count();
        (rounds >= MIN_ROUNDS).then_some((period, rounds))
    })
}

/// A step with other ops stays out of a fold, where a costly one could hide.
fn is_alike(a: &StepSummary, b: &StepSummary) -> bool {
    let [ours, theirs] =
        [a, b].map(|step| step.attachments.iter().map(|a| (a.slot, a.load, a.store)));
    a.chain.is_none() && a.draws == b.draws && ours.eq(theirs)
}
