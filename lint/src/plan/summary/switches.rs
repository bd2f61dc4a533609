//! What each switch adds and costs, in words.

use super::{StepSummary, Summary, SwitchSummary, counted};
use crate::cost::Bytes;

/// The name of the switch at `index`: A to Z, then A2 and so on.
pub(crate) fn letter(index: usize) -> String {
    let letter = char::from(b'A' + (index % 26) as u8);
    match index / 26 {
        0 => letter.to_string(),
        round => format!("{letter}{}", round + 1),
    }
}

impl SwitchSummary {
    /// Whether it adds one of the passes of `step`.
    pub fn governs(&self, step: &StepSummary) -> bool {
        step.passes.iter().any(|pass| self.passes.contains(pass))
    }
}

impl Summary {
    /// The indices of the switches that add a pass to one of `steps`.
    pub(crate) fn switches_of(&self, steps: &[StepSummary]) -> Vec<usize> {
        let governs = |&index: &usize| steps.iter().any(|step| self.switches[index].governs(step));
        (0..self.switches.len()).filter(governs).collect()
    }

    /// What `switch` does to the passes, as in "adds Bright, Blur ×2 in place of Copy".
    pub(crate) fn effect_of(&self, switch: &SwitchSummary) -> Option<String> {
        let added = counted(switch.passes.iter().map(|&pass| self.passes[pass].name.clone()));
        let lost = counted(switch.passes_otherwise.iter().cloned()).join(", ");
        match (added.is_empty(), lost.is_empty()) {
            (true, true) => None,
            (true, false) => Some(format!("leaves out {lost}")),
            (false, true) => Some(format!("adds {}", added.join(", "))),
            (false, false) => Some(format!("adds {} in place of {lost}", added.join(", "))),
        }
    }

    /// What `switch` does to the bytes, as in "costs 8.3 MB a frame, 0.50 GB/s, 1.0 trips".
    pub(crate) fn price_of(&self, switch: &SwitchSummary) -> String {
        let (ours, Some(theirs)) = (self.traffic.bytes(), switch.bytes_otherwise) else {
            return "the other side has no plan".to_owned();
        };
        if ours == theirs {
            return "costs nothing".to_owned();
        }
        let cost = self.cost_of(ours.abs_diff(theirs));
        format!(
            "{} {} a frame, {:.2} GB/s, {:.1} trips",
            if ours > theirs { "costs" } else { "saves" },
            Bytes(cost.bytes),
            cost.gigabytes_per_second(),
            cost.trips()
        )
    }
}
