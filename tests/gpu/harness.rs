//! Renders frames under each schedule, and looks at the pictures.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use tilewise::prelude::*;
use tilewise::{Error, Lint, Report};
use tilewise_examples::Gpu;
use wgpu::TextureUsages;

/// Odd, so that half of it rounds.
pub const SIZE: [u32; 2] = [33, 17];

pub const RED: Texel = [255, 0, 0, 255];
pub const GREEN: Texel = [0, 255, 0, 255];
pub const BLUE: Texel = [0, 0, 255, 255];
pub const NOTHING: Texel = [0; 4];

pub type Texel = [u8; 4];

/// The device, for one test at a time: GL has one context, and a wgpu error is the test's own.
pub fn gpu() -> MutexGuard<'static, Gpu> {
    static GPU: LazyLock<Mutex<Gpu>> =
        LazyLock::new(|| Mutex::new(Gpu::new().unwrap_or_else(|error| panic!("{error}"))));
    GPU.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_gl(gpu: &Gpu) -> bool {
    gpu.device.adapter_info().backend == wgpu::Backend::Gl
}

pub fn renderer(gpu: &Gpu, schedule: Schedule) -> Renderer {
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
    renderer.set_schedule(schedule);
    renderer
}

pub fn color(texel: Texel) -> [f32; 4] {
    texel.map(|channel| f32::from(channel) / 255.0)
}

/// A texture that can be imported for anything, filled with `texel`.
pub fn filled(gpu: &Gpu, size: [u32; 2], texel: Texel) -> wgpu::Texture {
    let usage = TextureUsages::RENDER_ATTACHMENT
        | TextureUsages::TEXTURE_BINDING
        | TextureUsages::COPY_SRC
        | TextureUsages::COPY_DST;
    let texture = gpu.texture(Format::Rgba8Unorm, size, usage);
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(4 * size[0]),
        rows_per_image: None,
    };
    gpu.queue.write_texture(
        texture.as_image_copy(),
        &texel.repeat((size[0] * size[1]) as usize),
        layout,
        texture.size(),
    );
    texture
}

#[derive(PartialEq)]
pub struct Picture {
    width: u32,
    pub bytes: Vec<u8>,
}

impl Picture {
    pub fn of(gpu: &Gpu, texture: &wgpu::Texture) -> Self {
        Self { width: texture.width(), bytes: gpu.read(texture).unwrap() }
    }

    pub fn at(&self, x: u32, y: u32) -> Texel {
        self.bytes.as_chunks().0[(y * self.width + x) as usize]
    }

    /// The one texel that fills it.
    #[track_caller]
    pub fn only(&self) -> Texel {
        assert!(
            self.bytes.as_chunks().0.iter().all(|&texel| texel == self.at(0, 0)),
            "the picture is not of one colour"
        );
        self.at(0, 0)
    }

    /// The largest difference in any channel.
    pub fn distance(&self, other: &Self) -> u8 {
        self.bytes.iter().zip(&other.bytes).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
    }
}

pub struct Rendered {
    pub picture: Picture,
    pub report: Report,
}

impl Rendered {
    /// The labels of the plan's steps.
    pub fn steps(&self) -> Vec<String> {
        self.report.plan.steps.iter().map(|step| step.label()).collect()
    }

    pub fn lints(&self) -> Vec<Lint> {
        self.report.findings.iter().map(|finding| finding.lint).collect()
    }
}

/// Renders `frame` twice, so that the second time meets a used pool and a cached plan.
#[track_caller]
pub fn render<'a>(
    gpu: &Gpu,
    schedule: Schedule,
    size: [u32; 2],
    frame: &impl Fn(&Graph<'a>, &wgpu::Texture),
) -> Rendered {
    let (surface, mut renderer) = (gpu.surface(size), renderer(gpu, schedule));
    for _ in 0..2 {
        gpu.render(&mut renderer, |g| frame(g, &surface)).unwrap();
    }
    assert_eq!(renderer.report().fallbacks, [""; 0]);
    Rendered { picture: Picture::of(gpu, &surface), report: renderer.report().clone() }
}

/// Renders `frame` planned, and checks that it is within `tolerance` of the reference schedule.
#[track_caller]
pub fn compare<'a>(
    gpu: &Gpu,
    size: [u32; 2],
    tolerance: u8,
    frame: impl Fn(&Graph<'a>, &wgpu::Texture),
) -> Rendered {
    let (reference, planned) = (
        render(gpu, Schedule::Reference, size, &frame),
        render(gpu, Schedule::Planned, size, &frame),
    );
    let distance = planned.picture.distance(&reference.picture);
    assert!(distance <= tolerance, "{distance}/255 from the reference:\n{}", planned.report);
    planned
}

/// Renders a small frame to its output, exactly as the reference schedule does.
#[track_caller]
pub fn exact<'a>(gpu: &Gpu, frame: impl Fn(&Graph<'a>, Target)) -> Rendered {
    compare(gpu, SIZE, 0, |g, surface| frame(g, g.output(surface)))
}

/// The error that `frame` is refused with. Nothing may have been recorded.
#[track_caller]
pub fn refusal<'a>(gpu: &Gpu, frame: impl Fn(&Graph<'a>, Target)) -> Error {
    let surface = filled(gpu, SIZE, GREEN);
    let errors = [Schedule::Reference, Schedule::Planned].map(|schedule| {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let result = renderer(gpu, schedule).render(&mut encoder, |g| frame(g, g.output(&surface)));
        gpu.queue.submit([encoder.finish()]);
        result.expect_err("the frame is refused")
    });
    assert_eq!(Picture::of(gpu, &surface).only(), GREEN);
    let [_, planned] = errors;
    planned
}

/// Checks that `frame` is refused for `lint`, in the pass called `pass`.
#[track_caller]
pub fn assert_refused<'a>(gpu: &Gpu, lint: Lint, pass: &str, frame: impl Fn(&Graph<'a>, Target)) {
    let error = refusal(gpu, frame);
    let found: Vec<_> =
        error.findings().iter().map(|finding| (finding.lint, finding.pass.as_deref())).collect();
    assert_eq!(found, [(lint, Some(pass))], "{error}");
}
