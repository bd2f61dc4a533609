//! The textures and buffers behind the frame's own resources.
//!
//! Plans own them, and the pool only lets plans find each other's. So a texture goes with the last
//! plan that uses it. It is dropped, never destroyed: commands that use it may not be submitted yet.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;
use tilewise_lint::frame::{Extent, ResourceKind, Shape};
use tilewise_lint::plan::{Allocation, TextureSpec};
use wgpu::{BufferUsages, TextureUsages};

use super::checked;
use crate::recording::Recording;
use crate::{Format, Handle};

#[derive(Clone, PartialEq)]
pub(crate) enum Object {
    Texture(wgpu::Texture),
    Buffer(wgpu::Buffer),
}

/// A graph's buffer may be put to any of these uses.
const BUFFER_USAGE: BufferUsages = BufferUsages::STORAGE
    .union(BufferUsages::UNIFORM)
    .union(BufferUsages::VERTEX)
    .union(BufferUsages::INDEX)
    .union(BufferUsages::INDIRECT)
    .union(BufferUsages::COPY_SRC)
    .union(BufferUsages::COPY_DST);

#[derive(Default)]
pub(super) struct Pool(FxHashMap<(Allocation, usize), Weak<Object>>);

impl Pool {
    /// The `ordinal`th object that fits `allocation`.
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        allocation: Allocation,
        ordinal: usize,
        label: &str,
    ) -> Result<Arc<Object>, String> {
        if let Some(object) = self.0.get(&(allocation, ordinal)).and_then(Weak::upgrade) {
            return Ok(object);
        }
        let object = Arc::new(checked(device, || match allocation {
            Allocation::Texture(spec) => Object::Texture(create_texture(device, spec, label)),
            Allocation::Buffer(size) => Object::Buffer(create_buffer(device, size, label)),
        })?);
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, object| object.strong_count() > 0);
        }
        self.0.insert((allocation, ordinal), Arc::downgrade(&object));
        Ok(object)
    }

    /// The objects that some plan holds.
    pub fn held(&self) -> impl Iterator<Item = Allocation> {
        self.0
            .iter()
            .filter(|(_, object)| object.strong_count() > 0)
            .map(|(&(allocation, _), _)| allocation)
    }
}

pub(super) fn create_texture(
    device: &wgpu::Device,
    spec: TextureSpec,
    label: &str,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d {
            width: spec.size[0],
            height: spec.size[1],
            depth_or_array_layers: spec.layers,
        },
        mip_level_count: spec.mips,
        sample_count: spec.samples,
        dimension: wgpu::TextureDimension::D2,
        format: spec.format.unwrap_or(Format::Rgba8Unorm),
        usage: spec.usage,
        view_formats: spec.view_format.as_slice(),
        texture_binding_view_dimension: None,
    })
}

pub(super) fn create_buffer(device: &wgpu::Device, size: u64, label: &str) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage: BUFFER_USAGE,
        mapped_at_creation: false,
    })
}

/// Blank objects, shaped as the resource in `handle` is, so that commands on them stay valid.
pub(crate) fn stand_ins(
    device: &wgpu::Device,
    recording: &Recording,
    handle: Handle,
) -> (wgpu::Texture, wgpu::TextureView, wgpu::Buffer) {
    let frame = &recording.key.frame;
    let resource = recording.view(handle).map(|view| view.resource);
    let (mut spec, mut bytes) =
        (TextureSpec::of(Shape::new(Some(Format::Rgba8Unorm)), Extent::fixed([1, 1])), 256);
    match resource.map(|id| (id, frame.resources[id].kind)) {
        Some((id, ResourceKind::Target(shape))) => spec = TextureSpec::of(shape, frame.extent(id)),
        Some((_, ResourceKind::Buffer { bytes: Some(size) })) => bytes = size,
        _ => {}
    }
    spec.usage = spec.general_usage(true) | TextureUsages::TEXTURE_BINDING;
    let texture = create_texture(device, spec, "undeclared");
    let view = texture.create_view(&wgpu::TextureViewDescriptor::default());
    (texture, view, create_buffer(device, bytes, "undeclared"))
}
