//! Renders each example, and prints its name and the lints that the renderer reports.

mod examples;
mod passes;

use tilewise::prelude::*;
use tilewise_examples::Gpu;

type Frame = fn(&Graph<'_>, &wgpu::Texture, &wgpu::Device, &wgpu::TextureDescriptor<'_>);

fn main() {
    let gpu = Gpu::new().unwrap();
    let surface = gpu.surface([64, 32]);
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: surface.size(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: surface.format(),
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    for (name, frame) in examples::ALL {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
        // It takes some frames to tell a texture that is always new from a swap chain.
        let rendered = (0..32).try_for_each(|_| {
            gpu.render(&mut renderer, |g| frame(g, &surface, &gpu.device, &descriptor))
        });
        let findings = match &rendered {
            Ok(()) => &renderer.report().findings,
            Err(tilewise::Error::Incorrect(findings)) => findings,
            Err(error) => panic!("{name}: {error}"),
        };
        findings.iter().for_each(|finding| println!("{name} {}", finding.lint.name()));
    }
}
