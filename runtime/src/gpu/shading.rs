//! Makes the pipeline and the bind groups of one draw or dispatch.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use tilewise_lint::Id;
use tilewise_lint::frame::state::ColorState;
use tilewise_lint::frame::{Arg, Lifetime, PassKind, Resource, Role, Slot};
use tilewise_lint::plan::{Group, Node};
use tilewise_lint::shader::fuse::Pixels;

use super::Formats;
use super::bind_groups::{BindSet, Entry};
use super::build::Builder;
use super::pipelines::{GroupLayout, PipelineKey};
use super::replay::{Bind, Order, Shading};
use crate::Error;

impl Builder<'_> {
    /// The pipeline and the bind groups for one of the draws of `group`.
    pub fn shading(
        &mut self,
        group: &Group,
        (pixels, drawn, order): (Pixels, Id<Node>, Order),
        formats: Formats,
    ) -> Result<Shading, Error> {
        let (work, key) = (&self.plan.work, self.key);
        let drawn = &work.nodes[drawn];
        let in_pass = |cause| Error::in_pass(&key.frame.passes[drawn.pass], cause);
        let code = self.gpu.code(work, group, pixels).map_err(in_pass)?;
        self.fused.extend(code.fused.clone().filter(|_| order != Order::Behind));
        let mut entries =
            BTreeMap::<u32, (Vec<wgpu::BindGroupLayoutEntry>, Vec<(u32, Entry)>)>::new();
        for variable in &code.variables {
            let (ty, entry) = self.binding(group, variable).map_err(in_pass)?;
            let (binding, visibility) = (variable.binding, variable.visibility);
            let (layout, contents) = entries.entry(variable.group).or_default();
            layout.push(wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
            contents.push((binding, entry));
        }
        let mut layouts: BTreeMap<_, _> = entries
            .iter()
            .map(|(&index, (layout, _))| (index, GroupLayout::Graphs(layout.clone())))
            .collect();
        let mut binds = SmallVec::new();
        for (field, declared) in drawn.ty.decl.fields.iter().enumerate() {
            if let Role::Bind { group } = declared.role
                && let Some((arg, layout)) =
                    key.layouts.iter().find(|(arg, _)| *arg == drawn.arg(field))
            {
                layouts.insert(group, GroupLayout::Users(layout.clone()));
                binds.push((group, Bind::Users(*arg)));
            }
        }
        let groups = layouts.keys().next_back().map_or(0, |last| last.saturating_add(1));
        if groups > self.gpu.limits.max_bind_groups {
            return Err(in_pass(format!(
                "it uses `@group({})`, and this device has {} groups",
                groups - 1,
                self.gpu.limits.max_bind_groups
            )));
        }
        let constant = |(stage, handle, name): &(usize, _, String)| {
            let node = &work.nodes[group.nodes[*stage]];
            let (field, _) =
                node.ty.interface.constants.iter().find(|(_, other)| other == handle)?;
            match key.frame.args[node.arg(*field)] {
                Arg::Constant(bits) => Some((name.clone(), bits)),
                _ => None,
            }
        };
        let vertex_buffers = key
            .vertex_buffers
            .iter()
            .find(|(pass, _)| *pass == drawn.pass && drawn.kind() == PassKind::Mesh);
        let pipeline_key = PipelineKey {
            code: code.key.clone(),
            has_depth: drawn.declares(Slot::Depth),
            has_stencil: drawn.declares(Slot::Stencil),
            is_behind: order == Order::Behind,
            colors: (0..).zip(&formats.colors).map(|(at, _)| self.color(group, at)).collect(),
            formats,
            groups: (0..groups).map(|index| layouts.remove(&index)).collect(),
            constants: [&code.vertex, &code.main].map(|entry| {
                entry.iter().flat_map(|entry| &entry.overrides).filter_map(constant).collect()
            }),
            vertex_buffers: vertex_buffers.map_or(&[], |&(_, buffers)| buffers),
        };
        let pipeline = self.gpu.pipeline(&code, &drawn.ty, pipeline_key).map_err(in_pass)?;
        for (index, (_, contents)) in entries {
            let Some(layout) = pipeline.layouts[index as usize].clone() else { continue };
            let is_external =
                |resource: Id<Resource>| work.resources[resource].lifetime != Lifetime::Frame;
            let can_change = |entry: &Entry| match *entry {
                Entry::View(slot) => is_external(self.views[slot].resource),
                Entry::Buffer(resource) => is_external(resource),
                Entry::Uniform { .. } | Entry::OwnSampler(_) => true,
                Entry::Sampler(_) | Entry::BlankView(_) | Entry::BlankBuffer(_) => false,
            };
            let slot = *self.set_slots.entry((layout, contents)).or_insert_with_key(
                |(layout, contents)| {
                    self.sets.push(BindSet::new(
                        drawn.pass,
                        layout.clone(),
                        contents.clone(),
                        can_change,
                    ));
                    self.sets.len() - 1
                },
            );
            binds.push((index, Bind::Graphs(slot)));
        }
        Ok(Shading {
            pipeline: pipeline.handle,
            binds,
            vertices: code.draw.map_or(0, |draw| draw.vertices),
        })
    }

    /// How the draws of `group` reach the colour attachment at `location`.
    fn color(&self, group: &Group, location: u32) -> ColorState {
        let work = &self.plan.work;
        let own = group.attachments(work).find(|&(slot, _)| slot == Slot::Color(location));
        match own.map(|(_, by)| &work.nodes[by.node].field(work.used(by)).role) {
            Some(&Role::Color(color)) => color,
            _ => ColorState { write_mask: wgpu::ColorWrites::empty(), ..ColorState::default() },
        }
    }
}
