//! Decides which passes become one shader. [`crate::shader::fuse`] writes that shader.
//!
//! A group grows backwards from its last pass, because whether a pass can be a producer depends
//! only on what follows it.

use naga::{AddressSpace, TypeInner};
use wgpu_types::{Limits, PolygonMode, TextureFormat, TextureViewDimension};

use super::{Access, Flow, Node, Options, Schedule, Use, UseId, Work};
use crate::Id;
use crate::frame::{Frame, Gap, PassKind, Slot, Supply};
use crate::shader::analysis::{Coverage, Footprint};
use crate::shader::{Variable, fuse};

/// More passes than this make a shader that drivers are slow to compile.
const MAX_PASSES: usize = 32;

/// Passes that run as one draw. Most groups are one pass.
#[derive(Clone, Debug)]
pub struct Group {
    /// The passes, in order.
    pub nodes: Vec<Id<Node>>,
    /// The reads that take a result of an earlier pass in the group.
    pub links: Vec<Link>,
    /// The results of passes before the last that are needed after the group, and where they are attached.
    pub kept: Vec<(Slot, UseId)>,
    /// The pass just before, in the same `g.uber` block, and why it is not in the group.
    pub apart: Option<(Id<Node>, Obstacle)>,
}

/// A read that never reaches memory.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The colour attachment that it stands for.
    pub producer: UseId,
    /// The read.
    pub consumer: UseId,
}

/// Why a pass cannot be fused with those that follow it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// This pass is not a fullscreen pass.
    Kind(Id<Node>),
    /// This pass does not replace every pixel of its target.
    Gap(Id<Node>, Gap),
    /// This pass does something that a fused shader cannot; the phrase follows its name.
    Unsupported(Id<Node>, &'static str),
    /// This read is not proven to be per pixel.
    Footprint(UseId),
    /// This read is of a target with another size than the pass's own.
    ReadSize(UseId),
    /// The passes' targets differ in size, or have several samples.
    Shape,
    /// A value from this read reaches a derivative.
    Derivative(UseId),
    /// This attachment draws over the earlier pass's result.
    Overdraw(UseId),
    /// This read is of something that the fused pass would write.
    Feedback(UseId),
    /// The earlier pass's result is needed later, and the last pass would not let all of it through.
    KeptOutput(UseId),
    /// A fused shader cannot round as this format does.
    Format(TextureFormat),
    /// The fused shader would need more of these than the device has.
    Limit(&'static str),
    /// The source does not say; the renderer will know.
    Unknown,
    /// Nothing in the group reads the pass's results.
    Unrelated,
}

impl Group {
    fn single(node: Id<Node>) -> Self {
        Self { nodes: vec![node], links: Vec::new(), kept: Vec::new(), apart: None }
    }

    /// The pass whose attachments and state the draw has.
    pub fn last(&self) -> Id<Node> {
        self.nodes[self.nodes.len() - 1]
    }

    /// Whether it is more than one pass.
    pub fn is_fused(&self) -> bool {
        self.nodes.len() > 1
    }

    /// The attachments of its draw.
    pub fn attachments<'a>(&'a self, work: &'a Work) -> impl Iterator<Item = (Slot, UseId)> + 'a {
        let own =
            work.uses_of(self.last()).filter_map(|(id, used)| Some((used.attach()?.slot, id)));
        own.chain(self.kept.iter().copied())
    }

    /// The uses that still touch a real resource.
    pub fn real_uses<'a>(&'a self, work: &'a Work) -> impl Iterator<Item = (UseId, &'a Use)> + 'a {
        let uses = self.nodes.iter().flat_map(|&node| work.uses_of(node));
        uses.filter(|&(id, used)| match used.access {
            Access::Attach(_) => {
                id.node == self.last() || self.kept.iter().any(|&(_, kept)| kept == id)
            }
            _ => !self.links.iter().any(|link| link.consumer == id),
        })
    }

    /// The stages of its fused shader. `None` if a shader or a format is unknown.
    pub fn stages<'a>(&self, work: &'a Work) -> Option<Vec<fuse::Stage<'a>>> {
        let location = |slot| match slot {
            Slot::Color(location) => Some(location),
            _ => None,
        };
        let stage = |&id: &Id<Node>| {
            let node = &work.nodes[id];
            let input = |link: &Link| {
                Some(fuse::Input {
                    texture: node.ty.interface.variable_of(work.used(link.consumer).field)?,
                    stage: self.nodes.iter().position(|&n| n == link.producer.node)?,
                    location: location(work.used(link.producer).attach()?.slot)?,
                })
            };
            let output = |(field, _)| match work.uses_of(id).find(|(_, used)| used.field == field) {
                Some((by, used)) => Some(fuse::Output {
                    format: work.format(used.view)?,
                    attachment: self
                        .attachments(work)
                        .find(|&(_, a)| a == by)
                        .and_then(|(slot, _)| location(slot)),
                }),
                // A colour field that holds `None` goes nowhere, so its format is of no account.
                None => Some(fuse::Output { format: TextureFormat::Rgba32Float, attachment: None }),
            };
            Some(fuse::Stage {
                name: node.name(),
                program: node.ty.program.as_ref()?,
                inputs: self
                    .links
                    .iter()
                    .filter(|link| link.consumer.node == id)
                    .filter_map(input)
                    .collect(),
                outputs: node.ty.decl.colors().map(output).collect::<Option<_>>()?,
            })
        };
        self.nodes.iter().map(stage).collect()
    }
}

/// Groups the live passes, fusing within each `g.uber` block.
pub(super) fn fuse_blocks(
    frame: &Frame,
    work: &Work,
    flow: &Flow,
    options: &Options,
) -> Vec<Group> {
    let block = |node: Id<Node>| frame.uber(work.nodes[node].pass);
    let fuser = Fuser { work, flow, limits: options.limits.as_ref(), must_feed: false };
    let is_on = options.fuse && options.schedule != Schedule::Reference;
    fuser.group(|a, b| is_on && block(a).is_some() && block(a) == block(b))
}

/// Groups the live passes wherever one feeds the next ones per pixel.
pub(super) fn find_chains(work: &Work, flow: &Flow, options: &Options) -> Vec<Group> {
    let fuser = Fuser { work, flow, limits: options.limits.as_ref(), must_feed: true };
    fuser.group(|a, b| !work.nodes[a].is_added && !work.nodes[b].is_added)
}

struct Fuser<'a> {
    work: &'a Work,
    flow: &'a Flow,
    limits: Option<&'a Limits>,
    must_feed: bool,
}

/// Turns a three-valued test into an obstacle.
fn require(holds: Option<bool>, obstacle: Obstacle) -> Result<(), Obstacle> {
    match holds {
        Some(true) => Ok(()),
        Some(false) => Err(obstacle),
        None => Err(Obstacle::Unknown),
    }
}

impl Fuser<'_> {
    fn group(&self, may_join: impl Fn(Id<Node>, Id<Node>) -> bool) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for node in self.work.nodes.ids().rev().filter(|&node| self.flow.is_live[node]) {
            if let Some(group) = groups.last_mut().filter(|group| may_join(node, group.nodes[0])) {
                match self.prepend(node, group) {
                    Ok(grown) => {
                        *group = grown;
                        continue;
                    }
                    Err(obstacle) => group.apart = Some((node, obstacle)),
                }
            }
            groups.push(Group::single(node));
        }
        groups.reverse();
        groups
    }

    /// `group` with `producer` in front.
    fn prepend(&self, producer: Id<Node>, group: &Group) -> Result<Group, Obstacle> {
        let (work, last) = (self.work, group.last());
        self.check_stage(producer)?;
        self.check_stage(last)?;
        self.check_producer(producer)?;
        let mut grown = group.clone();
        grown.nodes.insert(0, producer);
        for (output, _) in work.uses_of(producer).filter(|(_, used)| used.attach().is_some()) {
            let readers = self.flow.made(output).flat_map(|version| &version.readers);
            for &consumer in readers.filter(|by| group.nodes.contains(&by.node)) {
                require(
                    Some(work.used(consumer).access == Access::Read),
                    Obstacle::Overdraw(consumer),
                )?;
                grown.links.push(Link { producer: output, consumer });
            }
            if self.flow.is_needed_after(output, last) {
                let lets_all_through = work.nodes[last].attachments().all(|(used, attach)| {
                    attach.slot.is_color() && work.nodes[last].gap(used).is_none()
                });
                require(Some(lets_all_through), Obstacle::KeptOutput(output))?;
                let location = work.nodes[last].ty.decl.colors().count() + grown.kept.len();
                grown.kept.push((Slot::Color(location as u32), output));
            }
        }
        let links = &grown.links[group.links.len()..];
        require(Some(!self.must_feed || !links.is_empty()), Obstacle::Unrelated)?;
        self.check_feedback(&grown)?;
        self.check_links(links, producer, last)?;
        self.check_limits(&grown)?;
        Ok(grown)
    }

    /// What every pass of a fused shader must be.
    fn check_stage(&self, id: Id<Node>) -> Result<(), Obstacle> {
        let node = &self.work.nodes[id];
        let (state, unsupported) =
            (&node.ty.decl.state, |phrase| Obstacle::Unsupported(id, phrase));
        require(Some(node.kind() != PassKind::Unknown).filter(|&known| known), Obstacle::Unknown)?;
        require(Some(node.kind() == PassKind::Fullscreen), Obstacle::Kind(id))?;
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
        require(Some(node.rect().is_none()), unsupported("draws to a rectangle"))?;
        require(Some(!node.ty.has_own_groups()), unsupported("has a bind group of its own"))?;
        node.ty.fusion_obstacle().map(unsupported).map_or(Ok(()), Err)
    }

    /// What a pass must be for its result to be a function of the pixel alone.
    fn check_producer(&self, id: Id<Node>) -> Result<(), Obstacle> {
        let node = &self.work.nodes[id];
        for (used, attach) in node.attachments() {
            if let Some(gap) = node.gap(used) {
                return Err(Obstacle::Gap(id, gap));
            }
            require(
                Some(attach.slot.is_color()),
                Obstacle::Unsupported(id, "has a depth attachment"),
            )?;
        }
        let has_effects = node.uses.iter().any(|used| used.writes() && used.attach().is_none());
        require(
            Some(!has_effects),
            Obstacle::Unsupported(id, "writes more than its colour attachments"),
        )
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
            require(Some(!uses[position + 1..].iter().any(clashes)), Obstacle::Feedback(a_id))?;
        }
        Ok(())
    }

    fn check_links(
        &self,
        links: &[Link],
        producer: Id<Node>,
        last: Id<Node>,
    ) -> Result<(), Obstacle> {
        let work = self.work;
        let target = |node: Id<Node>| {
            work.nodes[node]
                .attachments()
                .next()
                .map(|(used, _)| used.view)
                .ok_or(Obstacle::Unknown)
        };
        let (from, to) = (target(producer)?, target(last)?);
        let mut verdicts: Vec<_> = links.iter().map(|&link| self.check_link(link)).collect();
        let other_size =
            links.first().map_or(Obstacle::Shape, |link| Obstacle::ReadSize(link.consumer));
        verdicts.push(require(work.extent(from).equals(work.extent(to)), other_size));
        verdicts.extend(
            [from, to]
                .map(|view| require(work.shape(view).samples.map(|n| n == 1), Obstacle::Shape)),
        );
        // What is certain says more than what is only not proven, or not known.
        let certainty = |obstacle: &Obstacle| match *obstacle {
            Obstacle::Footprint(read) if work.reads(read).is_some_and(|reads| reads.disproved) => 0,
            Obstacle::ReadSize(_) | Obstacle::Shape => 1,
            Obstacle::Unknown => 3,
            _ => 2,
        };
        verdicts.into_iter().filter_map(Result::err).min_by_key(certainty).map_or(Ok(()), Err)
    }

    fn check_link(&self, Link { producer, consumer }: Link) -> Result<(), Obstacle> {
        let work = self.work;
        let (node, written, read) =
            (&work.nodes[consumer.node], work.used(producer), work.used(consumer));
        let unsupported = |phrase| Obstacle::Unsupported(consumer.node, phrase);
        let view_of = |variable: Variable| match node.ty.interface.supply(variable)? {
            &Supply::Resource(field) => node.uses.iter().find(|used| used.field == field),
            _ => None,
        };
        if let Some(reads) = work.reads(consumer) {
            require(Some(reads.footprint == Footprint::Pixel), Obstacle::Footprint(consumer))?;
            for &other in &reads.same_size {
                let other = view_of(other).ok_or(Obstacle::Footprint(consumer))?;
                require(
                    work.extent(other.view).equals(work.extent(read.view)),
                    Obstacle::Footprint(consumer),
                )?;
            }
            let has_mips = |&other: &Variable| {
                view_of(other).is_some_and(|used| work.ranges(node, used).0.len() > 1)
            };
            require(
                Some(!reads.differentiated && !reads.chooses_level_of.iter().any(has_mips)),
                Obstacle::Derivative(consumer),
            )?;
        }
        let is_plain = node.texture_type(read).is_none_or(|ty| {
            ty.dimension == TextureViewDimension::D2
                && matches!(ty.class, naga::ImageClass::Sampled { multi: false, .. })
        });
        require(
            Some(
                is_plain
                    && work.parts(node, read).all(|part| {
                        (part.mip, part.layer)
                            == (written.view.mip.unwrap_or(0), written.view.layer.unwrap_or(0))
                    }),
            ),
            unsupported("reads more than one plain 2D image of the target"),
        )?;
        require(
            Some(work.format(read.view) == work.format(written.view)),
            unsupported("reads the target in another format"),
        )?;
        let inexact = work.format(written.view).filter(|&format| !fuse::emulates(format));
        inexact.map(Obstacle::Format).map_or(Ok(()), Err)
    }

    fn check_limits(&self, group: &Group) -> Result<(), Obstacle> {
        let work = self.work;
        require(Some(group.nodes.len() <= MAX_PASSES), Obstacle::Limit("passes"))?;
        let Some(limits) = self.limits else {
            return Ok(());
        };
        // One uniform is set aside for the size of removed textures.
        let (mut textures, mut samplers, mut uniforms, mut storage) = (0, 0, 1, 0);
        for ty in group.nodes.iter().map(|&node| &work.nodes[node].ty) {
            let Some(program) = &ty.program else { continue };
            for variable in ty.interface.bindings.iter().map(|binding| binding.variable) {
                *match (
                    program.shader.module.global_variables[variable].space,
                    program.shader.type_of(variable),
                ) {
                    (AddressSpace::Uniform, _) => &mut uniforms,
                    (AddressSpace::Storage { .. }, _) => &mut storage,
                    (_, TypeInner::Sampler { .. }) => &mut samplers,
                    _ => &mut textures,
                } += 1;
            }
        }
        let is_bound =
            |link: &&Link| !work.nodes[link.consumer.node].leaves_unbound(work.used(link.consumer));
        textures -= group.links.iter().filter(is_bound).count() as u32;
        let mut colors: Vec<_> =
            group.attachments(work).filter(|(slot, _)| slot.is_color()).collect();
        colors.sort();
        let formats = colors.iter().filter_map(|&(_, by)| work.format(work.used(by).view));
        let bytes = formats.fold(0u32, |bytes, format| {
            let alignment = format.target_component_alignment().unwrap_or(1);
            bytes.next_multiple_of(alignment) + format.target_pixel_byte_cost().unwrap_or(0)
        });
        let slots = (work.nodes[group.last()].ty.decl.colors().count() + group.kept.len()) as u32;
        let needs = [
            ("textures", textures, limits.max_sampled_textures_per_shader_stage),
            ("samplers", samplers, limits.max_samplers_per_shader_stage),
            ("uniform buffers", uniforms, limits.max_uniform_buffers_per_shader_stage),
            ("storage buffers", storage, limits.max_storage_buffers_per_shader_stage),
            ("colour attachments", slots, limits.max_color_attachments),
            ("attachment bytes", bytes, limits.max_color_attachment_bytes_per_sample),
        ];
        let exceeded = needs.iter().find(|(_, needed, limit)| needed > limit);
        exceeded.map_or(Ok(()), |(what, ..)| Err(Obstacle::Limit(what)))
    }
}

impl Obstacle {
    /// Why `producer` stays apart, as a clause.
    pub fn describe(self, work: &Work, producer: Id<Node>) -> String {
        let name = |node: Id<Node>| work.nodes[node].name();
        let field = |by: UseId| work.nodes[by.node].field(work.used(by)).variable();
        let producer = name(producer);
        match self {
            Self::Kind(node) => format!("`{}` is not a fullscreen pass", name(node)),
            Self::Gap(node, gap) => format!("`{}` {}", name(node), gap.phrase()),
            Self::Unsupported(node, phrase) => format!("`{}` {phrase}", name(node)),
            Self::Footprint(by) if work.reads(by).is_some_and(|reads| reads.disproved) => {
                format!(
                    "`{}` reads `{}` away from the fragment's own pixel",
                    name(by.node),
                    field(by)
                )
            }
            Self::Footprint(by) => {
                format!("`{}` is not proven to read `{}` per pixel", name(by.node), field(by))
            }
            Self::ReadSize(by) => {
                format!(
                    "`{}` reads `{}`, which is {} and not the size that it draws",
                    name(by.node),
                    field(by),
                    work.extent(work.used(by).view)
                )
            }
            Self::Shape => {
                format!("`{producer}` and what follows it differ in size, or are multisampled")
            }
            Self::Derivative(by) => {
                format!("`{}` may take a derivative of `{}`", name(by.node), field(by))
            }
            Self::Overdraw(by) => {
                format!("`{}` draws over the result of `{producer}`", name(by.node))
            }
            Self::Feedback(by) => format!(
                "`{}` of `{}` is written by a later pass of the block",
                field(by),
                name(by.node)
            ),
            Self::KeptOutput(_) => format!(
                "the result of `{producer}` is needed later, and the block's last pass does not write every pixel"
            ),
            Self::Format(format) => format!("a shader cannot round as {format:?} does"),
            Self::Limit(what) => format!("one shader would have too many {what}"),
            Self::Unknown => "only the renderer can tell whether they fuse".to_owned(),
            Self::Unrelated => format!("nothing that follows reads `{producer}`"),
        }
    }
}
