//! The objects that a trace has made, by address.
//!
//! An entry stays until its address is reused. wgpu 29 records a drop when the program lets go of
//! a handle, which can be before the commands that use it are submitted.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::formats;
use super::passes::Drawn;
use super::records::Place;
use super::schema::{self, Address, Bound, word};
use super::shaders::{Module, Pipeline};
use super::work::{Object, Piece, Span, Texture};

/// Beyond any device's limits, and small enough that no count of bytes overflows.
const MAX_SIDE: u32 = 1 << 16;
const MAX_LAYERS: u32 = 1 << 12;

#[derive(Default)]
pub(super) struct Objects {
    made: u64,
    pub surfaces: FxHashMap<Address, Texture>,
    pub textures: FxHashMap<Address, Rc<Object>>,
    pub buffers: FxHashMap<Address, Buffer>,
    /// `None` for a view of nothing that the trace made.
    pub views: FxHashMap<Address, Option<Piece>>,
    pub externals: FxHashMap<Address, Vec<Option<Piece>>>,
    pub groups: FxHashMap<Address, Rc<Group>>,
    pub modules: FxHashMap<Address, Rc<Module>>,
    pub pipelines: FxHashMap<Address, Rc<Pipeline>>,
    pub bundles: FxHashMap<Address, Drawn>,
}

pub(super) struct Buffer {
    pub object: Rc<Object>,
    pub is_storage: bool,
    pub is_mappable: bool,
}

#[derive(Default)]
pub(super) struct Group {
    pub entries: Vec<Entry>,
    /// It holds a texture that the trace did not make.
    pub is_unknown: bool,
}

pub(super) struct Entry {
    pub binding: u32,
    pub piece: Piece,
    /// Its usage allows a shader to write it.
    pub is_storage: bool,
}

impl Objects {
    pub fn make(
        &mut self,
        label: Option<String>,
        texture: Option<Texture>,
        place: Place,
    ) -> Rc<Object> {
        self.made += 1;
        Rc::new(Object { serial: self.made, label, texture, place, past: Default::default() })
    }

    /// Makes a texture. One that no device would make is unknown, as is all that uses it.
    pub fn add_texture(
        &mut self,
        id: Address,
        label: Option<String>,
        texture: Option<Texture>,
        place: Place,
    ) {
        let is_possible = |texture: &Texture| {
            let longest = texture.size[0].max(texture.size[1]);
            texture.size.iter().all(|side| (1..=MAX_SIDE).contains(side))
                && (1..=MAX_LAYERS).contains(&texture.layers)
                && (1..=longest.ilog2() + 1).contains(&texture.mips)
                && (1..=16).contains(&texture.samples)
        };
        self.textures.remove(&id);
        if let Some(texture) = texture.filter(is_possible) {
            let object = self.make(label, Some(texture), place);
            self.textures.insert(id, object);
        }
    }

    pub fn add_buffer(&mut self, id: Address, desc: &schema::Buffer<'_>, place: Place) {
        let object = self.make(schema::label(desc.label), None, place);
        let [is_storage, is_mappable] = ["STORAGE", "MAP_"].map(|flag| desc.usage.contains(flag));
        self.buffers.insert(id, Buffer { object, is_storage, is_mappable });
    }

    pub fn view(&self, parent: Address, desc: &schema::View<'_>) -> Option<Piece> {
        let object = self.textures.get(&parent)?;
        let flat_layers = desc.dimension.and_then(|dimension| match word(dimension) {
            "1d" | "2d" => Some(1),
            "cube" => Some(6),
            _ => None,
        });
        let mut piece = Self::range(object, &desc.range, flat_layers)?;
        let format = desc.format.as_deref().and_then(formats::format);
        let own = object.texture?.format;
        piece.span.format = format.filter(|&seen| Some(seen) != own && seen.has_color_aspect());
        piece.span.is_vague |= desc.swizzle != schema::Swizzle::default();
        Some(piece)
    }

    /// The mips and layers in `range`. The IR names one or all, so other ranges are widened.
    pub fn range(
        object: &Rc<Object>,
        range: &schema::Range<'_>,
        layers: Option<u32>,
    ) -> Option<Piece> {
        let texture = object.texture?;
        let mut is_vague = word(range.aspect) == "stencil-only" && texture.planes().len() > 1;
        let mut pick = |first: u32, count: Option<u32>, all: u32| {
            let count = count.unwrap_or(all.checked_sub(first)?);
            first.checked_add(count).filter(|&end| end <= all && count > 0)?;
            is_vague |= count != 1 && count != all;
            Some((count == 1 && all > 1).then_some(first))
        };
        let mip = pick(range.base_mip_level, range.mip_level_count, texture.mips)?;
        let layer =
            pick(range.base_array_layer, range.array_layer_count.or(layers), texture.layers)?;
        Some(Piece {
            object: object.clone(),
            span: Span { mip, layer, is_vague, ..Span::default() },
        })
    }

    pub fn viewed(&self, view: &Address) -> Option<Piece> {
        self.views.get(view)?.clone()
    }

    pub fn group(&self, desc: &schema::BindGroup) -> Group {
        let mut group = Group::default();
        for &schema::Entry { binding, ref resource } in &desc.entries {
            let (buffers, views) = match resource {
                Bound::Buffer(one) => (std::slice::from_ref(one), Vec::new()),
                Bound::BufferArray(all) => (&all[..], Vec::new()),
                Bound::TextureView(view) => (&[][..], vec![self.viewed(view)]),
                Bound::TextureViewArray(all) => {
                    (&[][..], all.iter().map(|view| self.viewed(view)).collect())
                }
                Bound::ExternalTexture(id) => {
                    (&[][..], self.externals.get(id).cloned().unwrap_or(vec![None]))
                }
                Bound::Sampler(_) => continue,
            };
            for buffer in buffers.iter().filter_map(|bound| self.buffers.get(&bound.buffer)) {
                let (piece, is_storage) = (Piece::whole(&buffer.object), buffer.is_storage);
                group.entries.push(Entry { binding, piece, is_storage });
            }
            group.is_unknown |= views.iter().any(Option::is_none);
            for piece in views.into_iter().flatten() {
                let storage = wgpu_types::TextureUsages::STORAGE_BINDING;
                let is_storage = piece.object.texture.is_some_and(|t| t.usage.contains(storage));
                group.entries.push(Entry { binding, piece, is_storage });
            }
        }
        group
    }
}
