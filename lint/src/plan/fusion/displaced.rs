//! What it takes to run a pass outside its own draw: again for each tap, or in a mesh's triangles.

use wgpu_types::{AddressMode, ColorWrites, DepthBiasState};

use super::{Fuser, Group, Link, Obstacle, require};
use crate::Id;
use crate::frame::state::SamplerState;
use crate::frame::{Arg, Gap, PassKind, Role, Slot, Supply};
use crate::plan::{Contents, Node, UseId};
use crate::shader::analysis::Footprint;
use crate::shader::{Variable, fuse};

/// The most reads of one texture that count as a few taps.
const MAX_TAPS: u32 = 25;

impl Fuser<'_> {
    /// Makes taps of `links`, which all lead from `producer` into `group`, if any has to be one.
    pub(super) fn tap_if_needed(
        &self,
        producer: Id<Node>,
        links: &mut [Link],
        group: &Group,
    ) -> Result<(), Obstacle> {
        let is_moved = |link: &&Link| {
            self.work.reads(link.consumer).is_some_and(|reads| reads.footprint != Footprint::Pixel)
        };
        let is_tapped = |link: &&Link| group.taps_of(link.consumer.node).is_some();
        let obstacle = |read: Option<&Link>, why| match read {
            Some(link) => Obstacle::Footprint(link.consumer, why),
            None => {
                Obstacle::Unsupported(producer, "cannot run again for each tap of a later pass")
            }
        };
        // A read that is known to be out of place says the most.
        let is_disproved =
            |link: &&Link| self.work.reads(link.consumer).is_some_and(|r| r.disproved);
        let moved = links.iter().filter(is_moved).max_by_key(is_disproved).copied();
        if moved.is_none() && !links.iter().any(|link| is_tapped(&link)) {
            return Ok(());
        }
        for link in &mut *links {
            let address = self
                .address(link.consumer)
                .map_err(|why| obstacle(moved.as_ref().or(Some(link)), why))?;
            link.tap = Some(address);
        }
        self.check_tapped(producer, group).map_err(|why| obstacle(moved.as_ref(), why))
    }

    /// What the read `by` finds beyond the edges, if it takes a few whole texels.
    fn address(&self, by: UseId) -> Result<AddressMode, &'static str> {
        let Some(reads) = self.work.reads(by).filter(|reads| reads.footprint != Footprint::Pixel)
        else {
            return Ok(AddressMode::ClampToEdge);
        };
        if !reads.is_whole {
            return Err("it is not proven to take whole texels within the texture");
        }
        if reads.count > MAX_TAPS {
            return Err("it takes too many texels");
        }
        let mut modes = self.samplers(by.node, reads.texture).map(|state| state.map(|s| s.address));
        let first = modes.next().unwrap_or(Some(AddressMode::ClampToEdge));
        first
            .filter(|&mode| mode != AddressMode::ClampToBorder && modes.all(|other| other == first))
            .ok_or("what its samplers find beyond the edges is not known")
    }

    /// The samplers that the pass `id` samples `texture` with; `None` for one of the user's own.
    fn samplers(
        &self,
        id: Id<Node>,
        texture: Variable,
    ) -> impl Iterator<Item = Option<SamplerState>> {
        let node = &self.work.nodes[id];
        let pairs = node.ty.program.iter().flat_map(|program| program.samplings());
        pairs.filter(move |&(sampled, _)| sampled == texture).map(|(_, sampler)| {
            match node.ty.interface.supply(sampler)? {
                &Supply::Sampler(Some(field)) => match node.ty.decl.fields[field].role {
                    Role::Sampler(state) if self.frame.args[node.arg(field)] != Arg::OwnSampler => {
                        Some(state)
                    }
                    _ => None,
                },
                _ => Some(SamplerState::default()),
            }
        })
    }

    fn check_tapped(&self, id: Id<Node>, group: &Group) -> Result<(), &'static str> {
        let node = &self.work.nodes[id];
        let is_needed = |(by, _)| self.flow.is_needed_after(by, group.last());
        match () {
            () if node.kind() != PassKind::Fullscreen => Err("the pass before draws geometry"),
            () if self.work.uses_of(id).any(is_needed) => Err("a later pass needs that target too"),
            () if self.needs_neighbours(id) => Err("the pass before takes derivatives"),
            () if !self.work.is_repeatable(id) => {
                Err("the pass before may amplify the last bits of an interpolated value")
            }
            () => Ok(()),
        }
    }

    /// Whether the pass takes derivatives that show. Choosing a level does not where there is only
    /// one, and the sampler treats magnified and minified alike.
    fn needs_neighbours(&self, id: Id<Node>) -> bool {
        let (work, node) = (self.work, &self.work.nodes[id]);
        let Some(program) = &node.ty.program else { return true };
        let level_shows = |(by, used): (UseId, _)| {
            let Some(reads) = work.reads(by) else { return false };
            let mut samplers = self.samplers(id, reads.texture).peekable();
            let is_sampled = samplers.peek().is_some();
            let is_plain = samplers.all(|state| state.is_some_and(|state| state.anisotropy == 1));
            let is_level_zero = reads.is_whole && work.is_read_at_size(by);
            is_sampled && !is_level_zero && (work.ranges(node, used).0.len() > 1 || !is_plain)
        };
        fuse::differentiates(program)
            || (program.analysis.derivatives && work.uses_of(id).any(level_shows))
    }

    /// Whether `group` can run in the triangles of the mesh pass `id`, so that the last fragment
    /// to reach a pixel decides it alone.
    pub(super) fn check_geometry(&self, id: Id<Node>, group: &Group) -> Result<(), Obstacle> {
        let (work, node) = (self.work, &self.work.nodes[id]);
        let (state, unsupported) =
            (&node.ty.decl.state, |phrase| Obstacle::Unsupported(id, phrase));
        let program =
            node.ty.program.as_ref().filter(|_| !state.partly_unknown).ok_or(Obstacle::Unknown)?;
        for (by, used) in work.uses_of(id) {
            match &node.field(used).role {
                Role::Color(color) if color.blends() => return Err(Obstacle::Gap(id, Gap::Blend)),
                Role::Color(color) if color.write_mask != ColorWrites::ALL => {
                    return Err(Obstacle::Gap(id, Gap::Mask));
                }
                Role::Color(_) => {
                    require(self.starts_cleared(by), unsupported("draws over earlier contents"))?;
                }
                Role::Resolve { .. } => return Err(Obstacle::Shape),
                _ => {}
            }
        }
        let masks = program.analysis.writes_sample_mask || state.alpha_to_coverage;
        require(!masks, Obstacle::Gap(id, Gap::Mask))?;
        require(node.rect().is_none(), unsupported("draws to a rectangle"))?;
        let reaches_targets = node.ty.has_own_groups()
            && group
                .attachments(work)
                .any(|(_, by)| work.lifetime(work.used(by).view).is_reachable_unseen());
        require(
            !node.ty.has_unseen_effects() && !reaches_targets,
            unsupported("has a bind group of its own that may reach what the block uses"),
        )?;
        node.ty.fusion_obstacle().map(unsupported).map_or(Ok(()), Err)?;
        for &later in &group.nodes {
            self.check_producer(later)?;
            require(
                !self.needs_neighbours(later),
                Obstacle::Unsupported(later, "takes derivatives"),
            )?;
        }
        Ok(())
    }

    /// Whether each pixel of the mesh's attachment `by` holds its last fragment's depth, or the clear value.
    pub(super) fn check_depth_link(&self, by: UseId) -> Result<(), Obstacle> {
        let state = &self.work.nodes[by.node].ty.decl.state;
        let is_depth = self.work.used(by).attach().is_some_and(|attach| attach.slot == Slot::Depth);
        let phrase = match () {
            () if !is_depth => "has its stencil read",
            () if !state.depth_write => "has its depth read, but has `depth_write = false`",
            () if state.depth_bias != DepthBiasState::default() => {
                "has its depth read, but has a `depth_bias`"
            }
            () if state.unclipped_depth => "has its depth read, but has `unclipped_depth`",
            () if !self.starts_cleared(by) => "has its depth read, but does not clear it",
            () => return Ok(()),
        };
        Err(Obstacle::Unsupported(by.node, phrase))
    }

    fn starts_cleared(&self, by: UseId) -> bool {
        self.work.used(by).attach().is_some_and(|attach| attach.starts_afresh())
            || self.flow.found(by).all(|version| version.contents != Contents::Valid)
    }
}
