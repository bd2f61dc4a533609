//! A cached plan never outlives its facts, and the caches stay bounded.

use tilewise::prelude::*;

use crate::harness::*;
use crate::passes::*;

#[test]
fn a_cached_plan_takes_this_frames_imports_clear_values_and_wiring() {
    let gpu = gpu();
    let (surface, mut renderer) = (gpu.surface(SIZE), renderer(&gpu, Schedule::Planned));
    let [red, green] = [RED, GREEN].map(|texel| filled(&gpu, SIZE, texel));
    let frames = [(&red, &green, 0), (&green, &red, 9), (&red, &red, 0), (&red, &green, 7)];
    let texels = frames.map(|(a, b, blue)| {
        let frame = |g: &Graph<'_>| {
            let (screen, lit) = (g.output(&surface), g.target(Format::Rgba8Unorm));
            g.add(Rotate { src: g.import(a), dst: lit });
            g.add(Lighten { src: lit, other: Some(g.import(b)), dst: lit });
            g.clear(screen, color([blue, 0, 0, 0]));
            g.add(RotateOver { src: lit, dst: screen });
        };
        gpu.render(&mut renderer, frame).unwrap();
        Picture::of(&gpu, &surface).only()
    });
    assert_eq!(texels, [BLUE, [255, 255, 0, 255], [0, 255, 255, 255], [7, 0, 255, 255]]);
    assert_eq!(renderer.held().plans, 2);
}

#[test]
fn resizing_builds_no_pipeline_and_preparing_builds_them_all() {
    let gpu = gpu();
    let frame = |g: &Graph<'_>, surface: &wgpu::Texture| {
        let (screen, scaled) = (g.output(surface), g.target(Format::Rgba8Unorm.scale(0.7)));
        g.add(Noise { dst: scaled, seed: 1 });
        g.uber(|| {
            g.blit(scaled, screen);
            g.add(Lighten { src: screen, other: None, dst: screen });
        });
    };
    let mut renderer = renderer(&gpu, Schedule::Planned);
    renderer.prepare(|g| frame(g, &gpu.surface(SIZE))).unwrap();
    let prepared = renderer.held().pipelines;
    for width in 20..40 {
        gpu.render(&mut renderer, |g| frame(g, &gpu.surface([width, 9]))).unwrap();
    }
    assert_eq!([prepared, renderer.held().pipelines], [2, 2]);
}

#[test]
fn ten_thousand_frames_of_resizes_and_switches_stay_bounded() {
    #[raster_pass(wgsl = "
        override level: f32;
        @fragment fn main() -> @location(0) vec4f { return vec4f(level); }")]
    struct Animated {
        #[color]
        dst: Target,
        #[constant]
        level: f32,
    }
    // The noop back end validates and allocates as any other, and draws nothing.
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let gpu = tilewise_examples::Gpu { device, queue };
    let (mut rng, mut renderer) = (fastrand::Rng::with_seed(1), renderer(&gpu, Schedule::Planned));
    let (mut surface, mut video, mut switches) =
        (gpu.surface([64, 64]), filled(&gpu, [4, 4], RED), [false; 8]);
    for index in 0..10_000u16 {
        match rng.u32(..20) {
            0 => surface = gpu.surface([rng.u32(32..=64), rng.u32(32..=64)]),
            1 => switches[rng.usize(..8)] ^= true,
            2..=5 => video = filled(&gpu, [4, 4], RED),
            _ => {}
        }
        let frame = |g: &Graph<'_>| {
            let (screen, trail) = (g.output(&surface), g.history("trail", Format::Rgba8Unorm));
            g.add(Animated { dst: screen, level: f32::from(index / 12) });
            g.add(Lighten { src: screen, other: Some(g.import(&video)), dst: screen });
            g.uber(|| {
                switches
                    .iter()
                    .filter(|&&is_on| is_on)
                    .for_each(|_| g.add(Rotate { src: screen, dst: screen }))
            });
            g.add(Lighten { src: trail.previous, other: Some(screen), dst: trail.current });
        };
        gpu.render(&mut renderer, frame).unwrap();
        let held = renderer.held();
        let most_bytes = 3 * 4 * (4 * 64 * 64);
        assert!(
            held.plans <= 64
                && held.pipelines <= 520
                && held.bind_groups <= 600
                && held.pooled_bytes <= most_bytes
                && held.persistent == 2,
            "{held:?}"
        );
    }
}
