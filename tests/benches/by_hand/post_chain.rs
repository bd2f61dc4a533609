//! The frame of `examples/post_chain`, in three styles.

use tilewise_examples::{Gpu, Scene};
use wgpu::BindingResource::{Sampler, TextureView as View};
use wgpu::{LoadOp, StoreOp, TextureView};

use super::effect::Effect;
use super::opaque::Opaque;
use super::{COLOR, target, uniform};

const THRESHOLD: f32 = 0.7;
const STRENGTH: f32 = 0.7;
const EXPOSURE: f32 = 1.4;
const DARKNESS: f32 = 0.55;
const GRAIN: f32 = 0.03;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// A render pass for each effect, which loads and stores everything: 21 trips.
    Careless,
    /// The same passes, with no needless load or store: 14 trips.
    IdealOps,
    /// The effects rewritten as two shaders: 6 trips.
    Fused,
}

pub struct PostChain {
    style: Style,
    opaque: Opaque,
    effects: Vec<Effect>,
}

impl PostChain {
    pub fn new(gpu: &Gpu, style: Style, surface: &wgpu::Texture) -> Self {
        let size = [surface.width(), surface.height()];
        let (opaque, screen) = (Opaque::new(gpu, size), surface.create_view(&Default::default()));
        let effects = match style {
            Style::Fused => fused(gpu, size, &opaque.color, &screen),
            Style::Careless | Style::IdealOps => separate(gpu, size, &opaque.color, &screen),
        };
        Self { style, opaque, effects }
    }

    /// Records one frame and submits it.
    pub fn render(&self, gpu: &Gpu, scene: &Scene) {
        let (load, depth) = match self.style {
            Style::Careless => (LoadOp::Load, StoreOp::Store),
            _ => (LoadOp::Clear(wgpu::Color::TRANSPARENT), StoreOp::Discard),
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.opaque.record(&mut encoder, scene, depth);
        self.effects.iter().for_each(|effect| effect.record(&mut encoder, load));
        gpu.queue.submit([encoder.finish()]);
    }
}

macro_rules! example_shader {
    ($file:literal, $entry:literal) => {
        (include_str!(concat!("../../../examples/post_chain/", $file)), $entry)
    };
}

fn separate(gpu: &Gpu, size: [u32; 2], color: &TextureView, screen: &TextureView) -> Vec<Effect> {
    // Two textures take turns, as they would in a pool.
    let [a, b] = &[(); 2].map(|()| target(gpu, COLOR, size));
    let linear = &gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    });
    let buffers = [&[THRESHOLD][..], &[STRENGTH], &[EXPOSURE], &[DARKNESS, GRAIN]]
        .map(|values| uniform(gpu, values));
    let [threshold, strength, exposure, look] =
        buffers.each_ref().map(wgpu::Buffer::as_entire_binding);
    let passes: [(_, &[_], _); _] = [
        (example_shader!("bright.wgsl", "bright"), &[View(color), threshold], a),
        (example_shader!("blur.wgsl", "across"), &[View(a)], b),
        (example_shader!("blur.wgsl", "down"), &[View(b)], a),
        (
            example_shader!("add_glow.wgsl", "add_glow"),
            &[View(color), View(a), Sampler(linear), strength],
            b,
        ),
        (example_shader!("tonemap.wgsl", "tonemap"), &[View(b), Sampler(linear), exposure], a),
        (example_shader!("vignette.wgsl", "vignette"), &[View(a), Sampler(linear), look], screen),
    ];
    passes.map(|(shader, resources, dst)| Effect::new(gpu, shader, resources, dst)).into()
}

fn fused(gpu: &Gpu, size: [u32; 2], color: &TextureView, screen: &TextureView) -> Vec<Effect> {
    let (wgsl, blurred) = (include_str!("post_chain.wgsl"), &target(gpu, COLOR, size));
    let look = uniform(gpu, &[THRESHOLD, STRENGTH, EXPOSURE, DARKNESS, GRAIN]);
    let resources = [look.as_entire_binding(), View(color), View(blurred)];
    vec![
        Effect::new(gpu, (wgsl, "start_glow"), &resources[..2], blurred),
        Effect::new(gpu, (wgsl, "finish"), &resources, screen),
    ]
}
