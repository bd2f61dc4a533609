//! Users can hold their own frames against the reference schedule.

use tilewise::Comparison;
use tilewise::prelude::*;

use crate::harness::*;
use crate::passes::*;

#[test]
fn a_sound_frame_agrees_and_changes_its_imports_once() {
    let gpu = gpu();
    let (surface, import) = (gpu.surface(SIZE), filled(&gpu, SIZE, RED));
    let mut comparison = Comparison::new(&gpu.device, &gpu.queue);
    for expected in [GREEN, BLUE] {
        let difference = comparison.frame(0.0, |g| {
            g.optimize();
            let (screen, import) = (g.output(&surface), g.import(&import));
            let History { previous, current } = g.history("trail", Format::Rgba16Float.mips(2));
            g.add(Rotate { src: import, dst: import });
            g.add(Weapon {
                color: current,
                depth: g.target(Format::Depth32Float),
                quad: Quad::left(RED, 0.5),
            });
            g.generate_mips(current);
            g.add(Lighten { src: import, other: Some(previous.mip(0)), dst: screen });
            g.add(Rotate { src: screen, dst: screen });
        });
        assert_eq!(difference.unwrap(), None);
        assert_eq!(Picture::of(&gpu, &import).only(), expected);
    }
    assert!(comparison.planned().report().to_string().contains("Lighten + Rotate"));
}

#[test]
fn the_first_pass_that_differs_is_named() {
    let gpu = gpu();
    let surface = gpu.surface(SIZE);
    let runs = std::cell::Cell::new(0);
    let frame = |g: &Graph<'_>| {
        runs.set(runs.get() + 1);
        let (screen, src) = (g.output(&surface), solid(g, RED));
        let shifted = g.target(Format::Rgba8Unorm);
        g.add(Shift { src, dst: shifted });
        let alpha = if runs.get() % 2 == 0 { 0.1 } else { 0.0 };
        g.add(Over { dst: shifted.rect(3, 2, 1, 2), paint: [0.0, 0.0, 0.0, alpha] });
        g.add(Rotate { src: shifted, dst: screen });
    };
    let mut comparison = Comparison::new(&gpu.device, &gpu.queue);
    let found = comparison.frame(2.0 / 255.0, frame).unwrap().unwrap();
    assert_eq!((&*found.pass, &*found.field, &*found.step), ("Over", "dst", "Shift, Over"));
    assert_eq!((found.pixels, found.at[0], found.reference), (2, 3, color(RED)));
    assert_eq!(comparison.frame(0.2, frame).unwrap(), None);
}

#[test]
fn integer_and_depth_results_are_compared_as_numbers() {
    let gpu = gpu();
    let mut comparison = Comparison::new(&gpu.device, &gpu.queue);
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    for (format, values) in [
        (Format::R8Uint, [7.0, 9.0]),
        (Format::R8Sint, [-7.0, 9.0]),
        (Format::Depth32Float, [0.25, 0.5]),
    ] {
        let (import, runs) = (gpu.texture(format, SIZE, usage), std::cell::Cell::new(0));
        let frame = |g: &Graph<'_>| g.clear(g.import(&import), f64::from(values[runs.replace(1)]));
        let found = comparison.frame(0.0, frame).unwrap().unwrap();
        assert_eq!([found.reference[0], found.planned[0]], values, "{format:?}");
    }
}
