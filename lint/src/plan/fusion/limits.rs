//! Whether a device can run a fused shader.

use naga::{AddressSpace, TypeInner};

use super::{Fuser, Group, Link, Obstacle, require};

/// More passes than this make a shader that drivers are slow to compile.
const MAX_PASSES: usize = 32;

/// The most times that taps may run one pass for one fragment. Nested taps multiply.
const MAX_RUNS: u32 = 32;

impl Fuser<'_> {
    pub(super) fn check_limits(&self, group: &Group) -> Result<(), Obstacle> {
        let work = self.work;
        require(group.nodes.len() <= MAX_PASSES, Obstacle::Limit("passes"))?;
        require(
            group.taps_of(group.first()).is_none_or(|runs| runs <= MAX_RUNS),
            Obstacle::Limit("taps"),
        )?;
        let Some(limits) = &self.options.limits else {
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
        let mut bind_groups = 1;
        if let Some(mesh) = group.mesh(work).map(|mesh| &work.nodes[mesh].ty) {
            // The clear values take the place of the mesh's uniforms, whose own groups add to them.
            uniforms += group.outputs(work, group.first()).len() as u32;
            bind_groups += mesh.free_group();
        }
        let mut colors: Vec<_> =
            group.attachments(work).filter(|(slot, _)| slot.is_color()).collect();
        colors.sort();
        let formats = colors.iter().filter_map(|&(_, by)| work.format(work.used(by).view));
        let bytes = formats.fold(0u32, |bytes, format| {
            let alignment = format.target_component_alignment().unwrap_or(1);
            bytes.next_multiple_of(alignment) + format.target_pixel_byte_cost().unwrap_or(0)
        });
        let kept = group.kept.iter().filter(|(slot, _)| slot.is_color());
        let slots = (work.nodes[group.last()].ty.decl.colors().count() + kept.count()) as u32;
        let needs = [
            ("textures", textures, limits.max_sampled_textures_per_shader_stage),
            ("samplers", samplers, limits.max_samplers_per_shader_stage),
            ("uniform buffers", uniforms, limits.max_uniform_buffers_per_shader_stage),
            ("storage buffers", storage, limits.max_storage_buffers_per_shader_stage),
            ("bind groups", bind_groups, limits.max_bind_groups),
            ("colour attachments", slots, limits.max_color_attachments),
            ("attachment bytes", bytes, limits.max_color_attachment_bytes_per_sample),
        ];
        let exceeded = needs.iter().find(|(_, needed, limit)| needed > limit);
        exceeded.map_or(Ok(()), |(what, ..)| Err(Obstacle::Limit(what)))
    }
}
