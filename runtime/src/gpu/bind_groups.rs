//! The bind groups of the pipelines that the graph builds.

use tilewise_lint::Id;
use tilewise_lint::frame::{Arg, Pass, Resource};

use super::{Bound, Gpu, checked};
use crate::recording::{Recording, Value};

/// The most variants of one bind group that are kept: one for each frame in flight and each
/// import that takes a turn.
const MAX_VARIANTS: usize = 32;

/// What one binding holds.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    View(usize),
    Buffer(Id<Resource>),
    Uniform {
        offset: u64,
        size: u64,
    },
    Sampler(wgpu::Sampler),
    OwnSampler(Id<Arg>),
    /// In place of a target that is `None`.
    BlankView(wgpu::TextureView),
    /// In place of a buffer that is `None`.
    BlankBuffer(wgpu::Buffer),
}

/// Something that a binding holds in one frame, and perhaps not in the next.
#[derive(PartialEq)]
enum Changing {
    View(wgpu::TextureView),
    Buffer(wgpu::Buffer),
    Sampler(wgpu::Sampler),
}

/// One bind group of a plan, in each of the variants that recent frames have needed.
pub(super) struct BindSet {
    /// The first pass that uses it.
    pub pass: Id<Pass>,
    pub layout: wgpu::BindGroupLayout,
    pub entries: Vec<(u32, Entry)>,
    /// The indices of the entries that can differ from frame to frame.
    pub changing: Vec<usize>,
    /// The variant in use comes first.
    variants: Vec<Variant>,
}

struct Variant {
    holds: Vec<Changing>,
    group: wgpu::BindGroup,
    last_used: u64,
}

/// What bindings are filled from in one frame.
pub(super) struct Sources<'f> {
    pub bound: &'f Bound,
    pub recording: &'f Recording,
    pub uniforms: Option<&'f wgpu::Buffer>,
}

impl Sources<'_> {
    fn resource<'e>(&'e self, entry: &'e Entry) -> wgpu::BindingResource<'e> {
        use wgpu::BindingResource as R;
        match entry {
            Entry::View(slot) => R::TextureView(self.bound.expect_view(*slot)),
            Entry::Buffer(resource) => self.bound.buffer(*resource).as_entire_binding(),
            &Entry::Uniform { offset, size } => R::Buffer(wgpu::BufferBinding {
                buffer: self.uniforms.expect("a plan with uniforms has space for them"),
                offset,
                size: wgpu::BufferSize::new(size),
            }),
            Entry::Sampler(sampler) => R::Sampler(sampler),
            Entry::OwnSampler(arg) => match &self.recording.values[*arg] {
                Value::Sampler(sampler) => R::Sampler(sampler),
                _ => unreachable!("the plan's key says which fields hold samplers"),
            },
            Entry::BlankView(view) => R::TextureView(view),
            Entry::BlankBuffer(buffer) => buffer.as_entire_binding(),
        }
    }

    fn changing(&self, entry: &Entry) -> Option<Changing> {
        Some(match self.resource(entry) {
            wgpu::BindingResource::TextureView(view) => Changing::View(view.clone()),
            wgpu::BindingResource::Buffer(range) => Changing::Buffer(range.buffer.clone()),
            wgpu::BindingResource::Sampler(sampler) => Changing::Sampler(sampler.clone()),
            _ => return None,
        })
    }
}

impl BindSet {
    pub fn new(
        pass: Id<Pass>,
        layout: wgpu::BindGroupLayout,
        entries: Vec<(u32, Entry)>,
        can_change: impl Fn(&Entry) -> bool,
    ) -> Self {
        let changing = (0..entries.len()).filter(|&index| can_change(&entries[index].1)).collect();
        Self { pass, layout, entries, changing, variants: Vec::new() }
    }

    /// Makes the variant for this frame the one in use.
    pub fn select(&mut self, gpu: &Gpu, sources: &Sources<'_>) -> Result<(), String> {
        let holds =
            || self.changing.iter().filter_map(|&index| sources.changing(&self.entries[index].1));
        let is_same = |(&index, then): (&usize, &Changing)| match (
            sources.resource(&self.entries[index].1),
            then,
        ) {
            (wgpu::BindingResource::TextureView(now), Changing::View(then)) => now == then,
            (wgpu::BindingResource::Buffer(now), Changing::Buffer(then)) => now.buffer == then,
            (wgpu::BindingResource::Sampler(now), Changing::Sampler(then)) => now == then,
            _ => false,
        };
        let found = self
            .variants
            .iter()
            .position(|variant| self.changing.iter().zip(&variant.holds).all(is_same));
        if let Some(index) = found {
            self.variants[..=index].rotate_right(1);
            self.variants[0].last_used = gpu.now;
            return Ok(());
        }
        let descriptor = wgpu::BindGroupDescriptor {
            label: Some(&sources.recording.key.frame.passes[self.pass].ty.decl.name),
            layout: &self.layout,
            entries: &Vec::from_iter(self.entries.iter().map(|(binding, entry)| {
                wgpu::BindGroupEntry { binding: *binding, resource: sources.resource(entry) }
            })),
        };
        let group = checked(&gpu.device, || gpu.device.create_bind_group(&descriptor))?;
        let variant = Variant { holds: holds().collect(), group, last_used: gpu.now };
        self.variants.truncate(MAX_VARIANTS - 1);
        self.variants.insert(0, variant);
        Ok(())
    }

    pub fn group(&self) -> &wgpu::BindGroup {
        &self.variants[0].group
    }

    /// Lets go of the variants that were last used before `time`, and of the imports that they hold.
    pub fn forget_before(&mut self, time: u64) {
        self.variants.retain(|variant| variant.holds.is_empty() || variant.last_used >= time);
    }

    pub fn len(&self) -> usize {
        self.variants.len()
    }
}
