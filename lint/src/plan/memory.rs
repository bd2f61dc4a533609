//! Decides which resources share a texture or a buffer, and which need no memory at all.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use wgpu_types::{Features, TextureFormat, TextureUsages};

use super::{Options, Plane, Schedule, Step, Work};
use crate::frame::{Extent, Lifetime, PassKind, Resource, ResourceKind, Shape, View};
use crate::{Id, Table, cost};

/// A texture that the renderer makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureSpec {
    /// Its format, if that is known.
    pub format: Option<TextureFormat>,
    /// Another format that it is seen in.
    pub view_format: Option<TextureFormat>,
    /// Its width and height.
    pub size: [u32; 2],
    /// Samples per pixel.
    pub samples: u32,
    /// Mip levels.
    pub mips: u32,
    /// Array layers.
    pub layers: u32,
    /// What it is used for.
    pub usage: TextureUsages,
}

impl TextureSpec {
    /// A texture of `shape` and `extent`, with no usage yet.
    pub fn of(shape: Shape, extent: Extent) -> Self {
        Self {
            format: shape.format,
            view_format: None,
            size: extent.size,
            samples: shape.samples.unwrap_or(1),
            mips: shape.mips.min(extent.max_mips()),
            layers: shape.layers,
            usage: TextureUsages::empty(),
        }
    }

    /// Whether the two could hold the same contents.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        *self == Self { usage: self.usage, view_format: self.view_format, ..*other }
    }

    /// All that unknown commands could want of it. Storage costs compression, so it is asked for apart.
    pub fn general_usage(&self, with_storage: bool) -> TextureUsages {
        let mut usage = TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC
            | TextureUsages::COPY_DST;
        usage.set(TextureUsages::STORAGE_BINDING, with_storage && self.samples == 1);
        self.format.map_or(usage, |format| {
            usage & format.guaranteed_format_features(Features::empty()).allowed_usages
        })
    }

    /// Whether it lives in tile memory alone, where the GPU can do that.
    pub fn is_memoryless(&self) -> bool {
        self.usage.contains(TextureUsages::TRANSIENT_ATTACHMENT)
    }
}

/// A texture or a buffer that the renderer makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Allocation {
    /// A texture.
    Texture(TextureSpec),
    /// A buffer of this many bytes.
    Buffer(u64),
}

impl Allocation {
    /// Its size, as if it were not memoryless.
    pub fn bytes(&self) -> u64 {
        let spec = match self {
            Self::Texture(spec) => spec,
            Self::Buffer(bytes) => return *bytes,
        };
        let stencil = spec.format.is_some_and(|format| format.has_stencil_aspect());
        let sample = cost::sample_bytes(spec.format, Plane::Main) + u64::from(stencil);
        let pixels = (0..spec.mips)
            .map(|mip| Extent::fixed(spec.size.map(|side| (side >> mip).max(1))).pixels());
        let factors = [sample, spec.samples.into(), spec.layers.into()];
        factors.into_iter().fold(pixels.fold(0, u64::saturating_add), u64::saturating_mul)
    }
}

/// What the frame's resources need, and what they get.
#[derive(Debug, Default)]
pub struct Memory {
    /// What each resource needs, if any step touches it.
    pub needs: Table<Resource, Option<Allocation>>,
    /// The textures and buffers that the frame's own resources take turns in.
    pub pool: Table<Allocation>,
    /// Each of those resources' place in the pool.
    pub places: Table<Resource, Option<Id<Allocation>>>,
    /// The size of the pool, less what is memoryless.
    pub bytes: u64,
}

/// What the steps do with one resource.
#[derive(Clone, Copy)]
struct Demand {
    first: usize,
    last: usize,
    usage: TextureUsages,
    view_format: Option<TextureFormat>,
    reaches_memory: bool,
}

/// The places in the pool of one kind of allocation.
#[derive(Default)]
struct Shelf {
    /// Each comes after the last step that needs it.
    taken: BTreeSet<(usize, Id<Allocation>)>,
    free: BTreeSet<Id<Allocation>>,
}

impl Shelf {
    /// The first place that nothing needs from `step` on. Steps must be asked for in order.
    fn take_free(&mut self, step: usize) -> Option<Id<Allocation>> {
        while self.taken.first().is_some_and(|&(until, _)| until < step) {
            self.free.extend(self.taken.pop_first().map(|(_, place)| place));
        }
        self.free.pop_first()
    }
}

impl Memory {
    pub(super) fn assign(work: &Work, steps: &[Step], options: &Options) -> Self {
        let is_reference = options.schedule == Schedule::Reference;
        let demands = demands(work, steps);
        let need = |(id, demand): (_, &Option<Demand>)| {
            let mut demand = (*demand)?;
            if options.is_inspected && demand.reaches_memory {
                demand.usage |= TextureUsages::TEXTURE_BINDING;
            }
            Some(need(work, id, &demand, options.memoryless && !is_reference))
        };
        let mut memory = Self {
            needs: demands.entries().map(need).collect(),
            places: work.resources.map(|_| None),
            ..Self::default()
        };
        let mut tenants: Vec<_> = demands
            .entries()
            .filter_map(|(id, demand)| Some((id, (*demand)?, memory.needs[id]?)))
            .collect();
        tenants.retain(|&(id, ..)| work.resources[id].lifetime == Lifetime::Frame);
        tenants.sort_by_key(|(_, demand, _)| demand.first);
        let mut shelves = FxHashMap::<Allocation, Shelf>::default();
        for (id, demand, need) in tenants {
            let shelf = shelves.entry(need).or_default();
            let place = shelf.take_free(demand.first).unwrap_or_else(|| {
                if !memory.is_memoryless(id) {
                    memory.bytes = memory.bytes.saturating_add(need.bytes());
                }
                memory.pool.add(need)
            });
            if !is_reference {
                shelf.taken.insert((demand.last, place));
            }
            memory.places[id] = Some(place);
        }
        memory
    }

    /// Whether `resource` lives in tile memory alone.
    pub fn is_memoryless(&self, resource: Id<Resource>) -> bool {
        matches!(self.needs[resource], Some(Allocation::Texture(spec)) if spec.is_memoryless())
    }
}

fn demands(work: &Work, steps: &[Step]) -> Table<Resource, Option<Demand>> {
    let mut demands = work.resources.map(|_| None);
    for (index, step) in steps.iter().enumerate() {
        let mut add = |view: View, usage, reaches_memory| {
            let demand: &mut Demand = demands[view.resource].get_or_insert(Demand {
                first: index,
                last: index,
                usage,
                view_format: None,
                reaches_memory,
            });
            let own_format = work.format(View::whole(view.resource));
            demand.last = index;
            demand.usage |= usage;
            demand.view_format =
                demand.view_format.or(view.format.filter(|&f| Some(f) != own_format));
            demand.reaches_memory |= reaches_memory;
        };
        for attachment in &step.attachments {
            add(
                attachment.view,
                TextureUsages::RENDER_ATTACHMENT,
                attachment.loads() || attachment.stores(),
            );
            if let Some(view) = attachment.resolve {
                add(view, TextureUsages::RENDER_ATTACHMENT, true);
            }
        }
        for (by, used) in step.real_uses(work) {
            let node = &work.nodes[by.node];
            if node.kind() == PassKind::Raw {
                let spec = TextureSpec::of(work.shape(used.view), work.extent(used.view));
                add(used.view, spec.general_usage(used.writes() && !used.is_drawn_to()), true);
            } else if !used.is_drawn_to() {
                add(used.view, work.texture_usage(node, used), true);
            }
        }
    }
    demands
}

fn need(work: &Work, id: Id<Resource>, demand: &Demand, memoryless: bool) -> Allocation {
    if let ResourceKind::Buffer { bytes } = work.resources[id].kind {
        return Allocation::Buffer(bytes.unwrap_or(0));
    }
    let view = View::whole(id);
    let shape = work.shape(view);
    let is_plain = (shape.mips, shape.layers, demand.view_format) == (1, 1, None);
    let mut usage = demand.usage;
    if memoryless && is_plain && !demand.reaches_memory && work.lifetime(view) == Lifetime::Frame {
        usage |= TextureUsages::TRANSIENT_ATTACHMENT;
    }
    Allocation::Texture(TextureSpec {
        view_format: demand.view_format,
        usage,
        ..TextureSpec::of(shape, work.extents[id])
    })
}
