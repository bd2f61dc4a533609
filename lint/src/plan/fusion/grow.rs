//! Whether a pass can go in front of a group.

use naga::ImageClass;
use wgpu_types::{PolygonMode, TextureViewDimension};

use super::{Fuser, Group, Link, Obstacle, require};
use crate::Id;
use crate::frame::{Gap, PassKind, Slot, Supply};
use crate::plan::{Access, Node, Use, UseId};
use crate::shader::analysis::{Coverage, Footprint};
use crate::shader::{Variable, fuse};

impl Fuser<'_> {
    /// `group` with `producer` in front.
    pub(super) fn prepend(&self, producer: Id<Node>, group: &Group) -> Result<Group, Obstacle> {
        let work = self.work;
        let is_mesh = work.nodes[producer].kind() == PassKind::Mesh;
        if !is_mesh {
            self.check_stage(producer)?;
        }
        self.check_stage(group.first())?;
        if is_mesh { self.check_geometry(producer, group) } else { self.check_producer(producer) }?;
        let mut grown = group.clone();
        grown.nodes.insert(0, producer);
        for (output, used) in work.uses_of(producer) {
            let Some(attach) = used.attach() else { continue };
            let readers = self.flow.made(output).flat_map(|version| &version.readers);
            for &consumer in readers.filter(|by| group.nodes.contains(&by.node)) {
                require(work.used(consumer).access == Access::Read, Obstacle::Overdraw(consumer))?;
                if !attach.slot.is_color() {
                    self.check_depth_link(output)?;
                }
                let reads = work.reads(consumer).map_or(0, |reads| reads.count);
                let count = reads.saturating_mul(group.taps_of(consumer.node).unwrap_or(1));
                grown.links.push(Link { producer: output, consumer, tap: None, count });
            }
            if !attach.slot.is_color() {
                grown.kept.push((attach.slot, output));
            } else if self.flow.is_needed_after(output, group.last()) {
                grown.kept.push((self.spare_slot(&grown, output)?, output));
            }
        }
        let links = &mut grown.links[group.links.len()..];
        require(!is_mesh || !links.is_empty(), Obstacle::Kind(producer))?;
        self.check_links(links, producer, group)?;
        self.check_feedback(&grown)?;
        let keeps_its_varyings = is_mesh
            || grown.taps_of(producer).is_some()
            || work.share_vertices(producer, grown.screen(work))
            || work.is_repeatable(producer);
        let phrase = "may amplify the last bits of `uv`, and a later pass needs other vertices";
        require(keeps_its_varyings, Obstacle::Unsupported(producer, phrase))?;
        self.check_limits(&grown)?;
        Ok(grown)
    }

    /// The location for an `output` that is needed after `group`.
    fn spare_slot(&self, group: &Group, output: UseId) -> Result<Slot, Obstacle> {
        let last = &self.work.nodes[group.last()];
        let lets_all_through = last
            .attachments()
            .all(|(used, attach)| attach.slot.is_color() && last.gap(used).is_none());
        require(lets_all_through, Obstacle::KeptOutput(output))?;
        let kept = group.kept.iter().filter(|(slot, _)| slot.is_color());
        Ok(Slot::Color((last.ty.decl.colors().count() + kept.count()) as u32))
    }

    /// What every pass of a fused shader must be.
    fn check_stage(&self, id: Id<Node>) -> Result<(), Obstacle> {
        let node = &self.work.nodes[id];
        let (state, unsupported) =
            (&node.ty.decl.state, |phrase| Obstacle::Unsupported(id, phrase));
        require(Some(node.kind() != PassKind::Unknown).filter(|&known| known), Obstacle::Unknown)?;
        require(node.kind() == PassKind::Fullscreen, Obstacle::Kind(id))?;
        let program =
            node.ty.program.as_ref().filter(|_| !state.partly_unknown).ok_or(Obstacle::Unknown)?;
        match &program.analysis.coverage {
            Coverage::Full(screen)
                if node.ty.draw() == Some(screen.draw)
                    && state.cull.is_none()
                    && state.polygon_mode == PolygonMode::Fill => {}
            Coverage::Partial(_) => return Err(Obstacle::Gap(id, Gap::Partial)),
            _ => return Err(Obstacle::Gap(id, Gap::Unproven)),
        }
        require(node.rect().is_none(), unsupported("draws to a rectangle"))?;
        require(!node.ty.has_own_groups(), unsupported("has a bind group of its own"))?;
        node.ty.fusion_obstacle().map(unsupported).map_or(Ok(()), Err)
    }

    /// What a pass must be for its result to be a function of the pixel alone.
    pub(super) fn check_producer(&self, id: Id<Node>) -> Result<(), Obstacle> {
        let node = &self.work.nodes[id];
        for (used, attach) in node.attachments() {
            if let Some(gap) = node.gap(used) {
                return Err(Obstacle::Gap(id, gap));
            }
            require(attach.slot.is_color(), Obstacle::Unsupported(id, "has a depth attachment"))?;
        }
        let has_effects = node.uses.iter().any(|used| used.writes() && used.attach().is_none());
        require(!has_effects, Obstacle::Unsupported(id, "writes more than its colour attachments"))
    }

    /// Fusion delays every read to the time of the last pass's draw.
    fn check_feedback(&self, group: &Group) -> Result<(), Obstacle> {
        let work = self.work;
        let uses: Vec<_> =
            group.real_uses(work).map(|(id, used)| (id, (&work.nodes[id.node], used))).collect();
        for (position, &(a_id, a)) in uses.iter().enumerate() {
            let clashes = |&(b_id, b): &(UseId, (&Node, &Use))| {
                a_id.node != b_id.node && (a.1.writes() || b.1.writes()) && work.overlap(a, b)
            };
            require(!uses[position + 1..].iter().any(clashes), Obstacle::Feedback(a_id))?;
        }
        Ok(())
    }

    fn check_links(
        &self,
        links: &mut [Link],
        producer: Id<Node>,
        group: &Group,
    ) -> Result<(), Obstacle> {
        let work = self.work;
        let target = |node: Id<Node>| {
            let mut attachments = work.nodes[node].attachments();
            attachments.next().map(|(used, _)| used.view).ok_or(Obstacle::Unknown)
        };
        let (from, to) = (target(producer)?, target(group.last())?);
        let mut verdicts = vec![self.tap_if_needed(producer, links, group)];
        verdicts.extend(links.iter().map(|&link| self.check_link(link)));
        let other_size = links.iter().find(|link| !work.is_read_at_size(link.consumer));
        let other_size =
            other_size.map_or(Obstacle::Shape, |link| Obstacle::ReadSize(link.consumer));
        verdicts.push(require(work.extent(from).equals(work.extent(to)), other_size));
        let is_single = |view| require(work.shape(view).samples.map(|n| n == 1), Obstacle::Shape);
        verdicts.extend([from, to].map(is_single));
        // What is certain says more than what is only not proven, or not known.
        let certainty = |obstacle: &Obstacle| match *obstacle {
            Obstacle::Footprint(read, _)
                if work.reads(read).is_some_and(|reads| reads.disproved) =>
            {
                0
            }
            Obstacle::ReadSize(_) | Obstacle::Shape => 1,
            Obstacle::Unknown => 3,
            _ => 2,
        };
        verdicts.into_iter().filter_map(Result::err).min_by_key(certainty).map_or(Ok(()), Err)
    }

    fn check_link(&self, Link { producer, consumer, .. }: Link) -> Result<(), Obstacle> {
        let work = self.work;
        let (node, written, read) =
            (&work.nodes[consumer.node], work.used(producer), work.used(consumer));
        let unsupported = |phrase| Obstacle::Unsupported(consumer.node, phrase);
        let view_of = |variable: Variable| match node.ty.interface.supply(variable)? {
            &Supply::Resource(field) => node.uses.iter().find(|used| used.field == field),
            _ => None,
        };
        if let Some(reads) =
            work.reads(consumer).filter(|reads| reads.footprint != Footprint::Arbitrary)
        {
            let other_size =
                Obstacle::Footprint(consumer, "it goes by the size of another texture");
            for &other in &reads.same_size {
                let other = view_of(other).ok_or(other_size)?;
                require(work.extent(other.view).equals(work.extent(read.view)), other_size)?;
            }
            let has_mips = |&other: &Variable| {
                view_of(other).is_some_and(|used| work.ranges(node, used).0.len() > 1)
            };
            let is_differentiated =
                reads.differentiated || reads.chooses_level_of.iter().any(has_mips);
            require(!is_differentiated, Obstacle::Derivative(consumer))?;
        }
        let is_plain = node.texture_type(read).is_none_or(|ty| {
            ty.dimension == TextureViewDimension::D2
                && matches!(
                    ty.class,
                    ImageClass::Sampled { multi: false, .. } | ImageClass::Depth { multi: false }
                )
        });
        let image = (written.view.mip.unwrap_or(0), written.view.layer.unwrap_or(0));
        require(
            is_plain && work.parts(node, read).all(|part| (part.mip, part.layer) == image),
            unsupported("reads more than one plain 2D image of the target"),
        )?;
        let compares =
            node.ty.program.as_ref().zip(work.reads(consumer)).is_some_and(|(program, reads)| {
                let mut pairs =
                    program.samplings().filter(|&(texture, _)| texture == reads.texture);
                pairs.any(|(_, sampler)| {
                    *program.shader.type_of(sampler)
                        == naga::TypeInner::Sampler { comparison: true }
                })
            });
        require(!compares, unsupported("samples the depth with a comparison"))?;
        require(
            work.format(read.view) == work.format(written.view),
            unsupported("reads the target in another format"),
        )?;
        let inexact = work.format(written.view).filter(|&format| !fuse::emulates(format));
        inexact.map(Obstacle::Format).map_or(Ok(()), Err)
    }
}
