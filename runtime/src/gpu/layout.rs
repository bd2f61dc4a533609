//! Works out what each variable of a shader is bound to, and its place in the pipeline's layout.

use tilewise_lint::Id;
use tilewise_lint::frame::builtin::Texel;
use tilewise_lint::frame::state::SamplerState;
use tilewise_lint::frame::{Arg, Role, Supply};
use tilewise_lint::plan::{Attach, Group, Node, Use, UseId};
use tilewise_lint::shader::Variable;
use tilewise_lint::shader::analysis::Footprint;
use tilewise_lint::shader::fuse::Origin;
use wgpu::{BindingType, SamplerBindingType, TextureSampleType};

use super::bind_groups::Entry;
use super::build::Builder;
use super::code::Bindable;
use super::uniforms::{Placement, Uniforms};
use super::{checked, pool};
use crate::Format;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SamplerSpec {
    state: SamplerState,
    compares: bool,
}

impl Builder<'_> {
    /// The type and the contents of the binding for `variable`.
    pub fn binding(
        &mut self,
        group: &Group,
        variable: &Bindable,
    ) -> Result<(BindingType, Entry), String> {
        let work = &self.plan.work;
        let mut ty =
            variable.ty.ok_or("the graph cannot bind this kind of variable; use `#[bind]`")?;
        let size = variable.size.next_multiple_of(16);
        let reserve = |this: &mut Self| {
            this.uniforms.reserve(size, this.gpu.limits.min_uniform_buffer_offset_alignment)
        };
        let uniform = |offset: u32| Entry::Uniform { offset: offset.into(), size: size.into() };
        let (id, original) = match variable.origin {
            Origin::Stage(stage, original) => (group.nodes[stage], original),
            Origin::Clear(output) => {
                let offset = reserve(self);
                let cleared =
                    group.outputs(work, group.first())[output as usize].map(|by| work.used(by));
                let texel = Texel::of(cleared.and_then(|used| work.format(used.view)));
                let words = (0..4).map(|channel| Some(offset + 4 * channel)).collect();
                let arg = cleared.and_then(Use::attach).and_then(Attach::stated_clear);
                self.uniforms.placements.push(Placement { arg, words, texel });
                return Ok((ty, uniform(offset)));
            }
            Origin::TargetSize => {
                let offset = reserve(self);
                for (at, side) in [offset, offset + 4].into_iter().zip(self.size(group.last())) {
                    Uniforms::write(&mut self.uniforms.bytes, at, side);
                }
                return Ok((ty, uniform(offset)));
            }
        };
        let node = &work.nodes[id];
        let entry =
            match (node.ty.interface.supply(original).ok_or("a variable has no field")?, &mut ty) {
                (Supply::Uniform(members), _) => {
                    let offset = reserve(self);
                    let texel = Texel::of(
                        node.attachments().next().and_then(|(used, _)| work.format(used.view)),
                    );
                    self.uniforms.placements.extend(
                        members.iter().map(|member| Placement {
                            arg: Some(node.arg(member.field)),
                            words: member
                                .words
                                .iter()
                                .map(|word| word.map(|word| word + offset))
                                .collect(),
                            texel,
                        }),
                    );
                    uniform(offset)
                }
                (&Supply::Sampler(field), BindingType::Sampler(kind)) => {
                    let spec = self.sampler(group, id, original)?;
                    if !spec.compares && spec.state.filter == wgpu::FilterMode::Nearest {
                        *kind = SamplerBindingType::NonFiltering;
                    }
                    match field
                        .map(|field| node.arg(field))
                        .filter(|arg| self.key.frame.args[*arg] == Arg::OwnSampler)
                    {
                        Some(arg) => Entry::OwnSampler(arg),
                        None => Entry::Sampler(self.create_sampler(spec)?),
                    }
                }
                (&Supply::Resource(field), ty) => {
                    if let BindingType::Texture {
                        sample_type: TextureSampleType::Float { filterable },
                        ..
                    } = ty
                    {
                        let samplers = node
                            .ty
                            .program
                            .iter()
                            .flat_map(|program| program.samplings())
                            .filter(|&(texture, _)| texture == original);
                        let specs: Result<Vec<_>, _> =
                            samplers.map(|(_, sampler)| self.sampler(group, id, sampler)).collect();
                        *filterable =
                            specs?.iter().any(|spec| spec.state.filter == wgpu::FilterMode::Linear);
                    }
                    match (work.uses_of(id).find(|(_, used)| used.field == field), *ty) {
                        (Some((_, used)), BindingType::Buffer { .. }) => {
                            Entry::Buffer(used.view.resource)
                        }
                        (Some((by, _)), _) => Entry::View(self.view(by)),
                        (None, BindingType::Buffer { .. })
                            if node.ty.decl.fields[field].role != Role::Write =>
                        {
                            Entry::BlankBuffer(pool::create_buffer(
                                &self.gpu.device,
                                size.into(),
                                "none",
                            ))
                        }
                        (
                            None,
                            BindingType::Texture { sample_type, view_dimension, multisampled },
                        ) => self.blank_view(sample_type, view_dimension, multisampled)?,
                        (None, _) => {
                            return Err(format!(
                                "`{}` is `None`, but the shader has to write to it",
                                node.ty.decl.fields[field].name
                            ));
                        }
                    }
                }
                (Supply::Sampler(_), _) => unreachable!("only a sampler is supplied with one"),
            };
        Ok((ty, entry))
    }

    /// The sampler for `variable` of the pass `id`. Where it cannot filter, it takes the nearest
    /// texel if that is known to be the same.
    fn sampler(
        &self,
        group: &Group,
        id: Id<Node>,
        variable: Variable,
    ) -> Result<SamplerSpec, String> {
        let (work, node) = (&self.plan.work, &self.plan.work.nodes[id]);
        let program = node.ty.program.as_ref().ok_or("it has no shader")?;
        let field = match node.ty.interface.supply(variable) {
            Some(&Supply::Sampler(field)) => field,
            // It is in one of the user's own bind groups.
            _ => None,
        };
        let mut spec = SamplerSpec {
            state: match field.map(|field| &node.ty.decl.fields[field].role) {
                Some(&Role::Sampler(state)) => state,
                _ => SamplerState::default(),
            },
            compares: program.shader.binding_type(variable)
                == Some(BindingType::Sampler(SamplerBindingType::Comparison)),
        };
        let is_sampled = |by: &UseId| {
            node.ty
                .interface
                .variable_of(work.used(*by).field)
                .is_some_and(|texture| program.samplings().any(|pair| pair == (texture, variable)))
        };
        let sampled: Vec<_> = work.uses_of(id).map(|(by, _)| by).filter(is_sampled).collect();
        let is_in_place = |&by: &UseId| {
            work.reads(by).is_none_or(|reads| reads.footprint == Footprint::Pixel)
                && work.extent(work.used(by).view).size == self.size(id)
        };
        // A fused shader takes whole texels of the removed targets, and so it may of the others.
        let is_bounded = |&by: &UseId| {
            work.format(work.used(by).view)
                .is_some_and(|f| f.block_copy_size(None) == Some(f.components().into()))
        };
        if group.is_fused()
            && field.is_none()
            && sampled.iter().all(|by| is_in_place(by) && is_bounded(by))
        {
            spec.state.filter = wgpu::FilterMode::Nearest;
        }
        let filters = |format: Format| {
            format.sample_type(None, Some(self.gpu.device.features()))
                == Some(TextureSampleType::Float { filterable: true })
        };
        let unfilterable = sampled
            .iter()
            .map(|&by| work.used(by))
            .find(|used| !work.format(used.view).is_some_and(filters));
        let Some(used) = unfilterable
            .filter(|_| !spec.compares && spec.state.filter == wgpu::FilterMode::Linear)
        else {
            return Ok(spec);
        };
        let is_builtin = node.ty.decl.site.file.is_empty();
        if field.is_some() || !(is_builtin || sampled.iter().all(is_in_place)) {
            let (texture, sampler) = (node.field(used).variable(), program.shader.name(variable));
            let format = work.format(used.view).unwrap_or(Format::Rgba32Float);
            return Err(format!(
                "`{texture}` is {format:?}, which this device cannot filter; add the field `#[sampler(filter = Nearest)] {sampler}: Sampler`, or use `textureLoad`"
            ));
        }
        spec.state.filter = wgpu::FilterMode::Nearest;
        Ok(spec)
    }

    fn create_sampler(&mut self, spec: SamplerSpec) -> Result<wgpu::Sampler, String> {
        if let Some(sampler) = self.gpu.samplers.get(&spec) {
            return Ok(sampler.clone());
        }
        let SamplerState { filter, address, compare, anisotropy } = spec.state;
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u: address,
            address_mode_v: address,
            address_mode_w: address,
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter: match filter {
                wgpu::FilterMode::Nearest => wgpu::MipmapFilterMode::Nearest,
                wgpu::FilterMode::Linear => wgpu::MipmapFilterMode::Linear,
            },
            compare: spec.compares.then_some(compare),
            anisotropy_clamp: anisotropy,
            ..Default::default()
        };
        let sampler = checked(&self.gpu.device, || self.gpu.device.create_sampler(&descriptor))?;
        Ok(self.gpu.samplers.entry(spec).or_insert(sampler).clone())
    }

    /// One texel of zeros, in place of a target that is `None`.
    fn blank_view(
        &self,
        sample_type: TextureSampleType,
        dimension: wgpu::TextureViewDimension,
        multisampled: bool,
    ) -> Result<Entry, String> {
        use wgpu::TextureViewDimension::{Cube, CubeArray};
        let format = match sample_type {
            TextureSampleType::Float { .. } => Format::Rgba8Unorm,
            TextureSampleType::Depth => Format::Depth16Unorm,
            TextureSampleType::Sint => Format::Rgba8Sint,
            TextureSampleType::Uint => Format::Rgba8Uint,
        };
        let mut usage = wgpu::TextureUsages::TEXTURE_BINDING;
        usage.set(wgpu::TextureUsages::RENDER_ATTACHMENT, multisampled);
        let descriptor = wgpu::TextureDescriptor {
            label: Some("none"),
            size: wgpu::Extent3d {
                width: 1,
                height: 1,
                depth_or_array_layers: if matches!(dimension, Cube | CubeArray) { 6 } else { 1 },
            },
            mip_level_count: 1,
            sample_count: if multisampled { 4 } else { 1 },
            dimension: dimension.compatible_texture_dimension(),
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: Some(dimension),
        };
        let view = wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() };
        let device = &self.gpu.device;
        checked(device, || Entry::BlankView(device.create_texture(&descriptor).create_view(&view)))
    }
}
