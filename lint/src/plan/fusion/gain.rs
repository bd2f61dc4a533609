//! Weighs the bytes that a fusion saves against the work that it adds.

use super::{Fuser, Group, Obstacle, require};
use crate::Id;
use crate::plan::{Access, Plane, Step, ops, traffic};

/// A texture read, in scalar operations.
const FETCH: f64 = 16.0;
/// Rounding a texel as its format would.
const ROUNDING: f64 = 12.0;

impl Fuser<'_> {
    /// Whether `both` is better than its two `parts`.
    pub(super) fn check_gain(&self, both: &Group, parts: [&Group; 2]) -> Result<(), Obstacle> {
        let (work, profile) = (self.work, self.options.profile);
        let saved = self.bytes(parts[0]) + self.bytes(parts[1]) - self.bytes(both);
        require(saved > 0.0, Obstacle::Unrelated)?;
        let mut attached = both.attachments(work).map(|(_, by)| work.used(by).view);
        let pixels = attached.next().map_or(1, |view| work.extent(view).pixels()) as f64;
        let added = self.operations(both) - self.operations(parts[0]) - self.operations(parts[1]);
        require(added * pixels <= saved * profile.operations_per_byte(), Obstacle::Costly)?;
        if both.kept.len() > parts[1].kept.len() {
            let colors = both.attachments(work).filter(|(slot, _)| slot.is_color());
            let bytes: u64 =
                colors.map(|(_, by)| work.bytes(work.used(by).view, Plane::Main)).sum();
            let fits = profile.tile_bits().is_none_or(|bits| 8 * bytes <= bits * pixels as u64);
            require(fits, Obstacle::Limit("bits for a tile"))?;
            require(!self.is_continued(both), Obstacle::Unrelated)?;
        }
        Ok(())
    }

    /// Whether the next pass draws on in the same render pass, with pipelines that an extra
    /// attachment would not fit.
    fn is_continued(&self, group: &Group) -> bool {
        let work = self.work;
        let mut later = (group.last().index() + 1..work.nodes.len()).map(Id::new);
        let next = later.find(|&node| self.flow.is_live[node]);
        let results = work.uses_of(group.last()).flat_map(|(by, _)| self.flow.made(by));
        results.flat_map(|version| &version.readers).any(|&by| {
            Some(by.node) == next
                && matches!(work.used(by).access, Access::Attach(_))
                && work.nodes[by.node].ty.program.is_none()
        })
    }

    /// What `group` moves as a render pass of its own.
    fn bytes(&self, group: &Group) -> f64 {
        let mut step = Step::of(group.clone());
        step.attachments = ops::choose(self.work, self.flow, &step, self.options);
        traffic::of_step(self.work, self.flow, &step).bytes() as f64
    }

    /// The scalar operations for one of its fragments.
    fn operations(&self, group: &Group) -> f64 {
        let of_pass = |&node: &_| {
            let analysis = &self.work.nodes[node].ty.program.as_ref()?.analysis;
            let fetches: f64 = analysis.textures.iter().map(|reads| f64::from(reads.count)).sum();
            let once = f64::from(analysis.operations) + fetches * FETCH;
            Some(group.taps_of(node).map_or(once, |runs| f64::from(runs) * (once + ROUNDING)))
        };
        let removed: f64 = group.links.iter().map(|link| f64::from(link.count) * FETCH).sum();
        group.nodes.iter().filter_map(of_pass).sum::<f64>() - removed
    }
}
