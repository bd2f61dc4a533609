//! The textures, buffers and views that a plan's commands name.

use std::ops::Range;

use tilewise_lint::frame::{Rect, Resource};
use tilewise_lint::{Id, Table};

use super::{Object, validated};
use crate::Format;

/// Some mips and layers of a texture, or a rectangle of them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Region {
    pub mips: Range<u32>,
    pub layers: Range<u32>,
    pub rect: Option<Rect>,
}

impl Region {
    pub fn corner<'t>(
        &self,
        texture: &'t wgpu::Texture,
        mip_level: u32,
    ) -> wgpu::TexelCopyTextureInfo<'t> {
        let [x, y] = self.rect.map_or([0, 0], |rect| rect.origin);
        let origin = wgpu::Origin3d { x, y, z: self.layers.start };
        wgpu::TexelCopyTextureInfo { texture, mip_level, origin, aspect: wgpu::TextureAspect::All }
    }

    pub fn extent(&self, texture: &wgpu::Texture, mip: u32) -> wgpu::Extent3d {
        let mut extent =
            texture.size().mip_level_size(mip, texture.dimension()).physical_size(texture.format());
        if let Some(rect) = self.rect {
            [extent.width, extent.height] = rect.size;
        }
        if texture.dimension() != wgpu::TextureDimension::D3 {
            extent.depth_or_array_layers = self.layers.len() as u32;
        }
        extent
    }
}

pub(super) fn copy_texture(
    encoder: &mut wgpu::CommandEncoder,
    from: (&wgpu::Texture, &Region),
    to: (&wgpu::Texture, &Region),
) {
    for (source, destination) in from.1.mips.clone().zip(to.1.mips.clone()) {
        encoder.copy_texture_to_texture(
            from.1.corner(from.0, source),
            to.1.corner(to.0, destination),
            from.1.extent(from.0, source),
        );
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ViewSpec {
    pub mips: Range<u32>,
    pub layers: Range<u32>,
    pub dimension: wgpu::TextureViewDimension,
    pub aspect: wgpu::TextureAspect,
    /// Another format than the texture's, and the one usage that the view then has.
    pub reinterpreted: Option<(Format, wgpu::TextureUsages)>,
}

impl ViewSpec {
    pub fn create(
        &self,
        device: &wgpu::Device,
        texture: &wgpu::Texture,
    ) -> Result<wgpu::TextureView, String> {
        let descriptor = wgpu::TextureViewDescriptor {
            format: self.reinterpreted.map(|(format, _)| format),
            usage: self.reinterpreted.map(|(_, usage)| usage),
            dimension: Some(self.dimension),
            aspect: self.aspect,
            base_mip_level: self.mips.start,
            mip_level_count: Some(self.mips.len() as u32),
            base_array_layer: self.layers.start,
            array_layer_count: Some(self.layers.len() as u32),
            ..Default::default()
        };
        validated(device, || texture.create_view(&descriptor))
    }
}

/// What stands behind each resource and view of a plan. What outlives the frame is here only
/// while a frame is recorded.
#[derive(Default)]
pub(crate) struct Bound {
    pub objects: Table<Resource, Option<Object>>,
    pub(super) views: Vec<Option<wgpu::TextureView>>,
}

impl Bound {
    pub fn view(&self, slot: usize) -> Option<&wgpu::TextureView> {
        self.views[slot].as_ref()
    }

    pub(super) fn expect_view(&self, slot: usize) -> &wgpu::TextureView {
        self.view(slot).expect("every view is bound before it is used")
    }

    pub(super) fn object(&self, resource: Id<Resource>) -> &Object {
        self.objects[resource].as_ref().expect("every resource is bound before it is used")
    }

    pub(super) fn buffer(&self, resource: Id<Resource>) -> &wgpu::Buffer {
        match self.object(resource) {
            Object::Buffer(buffer) => buffer,
            Object::Texture(_) => unreachable!("the field's type makes it a buffer"),
        }
    }
}
