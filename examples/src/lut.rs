//! A colour lookup table.

use glam::{Vec3, uvec3, vec3};
use tilewise::prelude::*;
use wgpu::util::DeviceExt;

use crate::Gpu;

const SIDE: u32 = 16;

/// A 3D texture, indexed by colour, that cools the shadows and warms the highlights.
pub fn teal_and_orange(gpu: &Gpu) -> wgpu::Texture {
    let texel = |index: u32| {
        let color = uvec3(index % SIDE, index / SIDE % SIDE, index / SIDE / SIDE).as_vec3()
            / (SIDE - 1) as f32;
        let luma = color.dot(vec3(0.2126, 0.7152, 0.0722));
        let tint = vec3(-0.05, 0.01, 0.03).lerp(vec3(0.07, 0.0, -0.07), luma);
        let graded = (Vec3::splat(luma).lerp(color, 1.1) + tint).extend(1.0);
        graded.to_array().map(|channel| (channel * 255.0).round() as u8)
    };
    gpu.device.create_texture_with_data(
        &gpu.queue,
        &wgpu::TextureDescriptor {
            label: Some("teal and orange"),
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: SIDE },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D3,
            format: Format::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        },
        Default::default(),
        &Vec::from_iter((0..SIDE.pow(3)).flat_map(texel)),
    )
}
