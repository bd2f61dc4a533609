//! Random effects in random formats are optimised to nearly the reference schedule's picture.
//!
//! `TILEWISE_EFFECTS` sets how many graphs are tried, and `TILEWISE_FIRST_EFFECT` the first seed.

mod bounds;
mod extremes;
mod formats;
mod graphs;
mod mesh;
mod shaders;

use std::sync::mpsc;

use tilewise::Profile;
use tilewise::prelude::*;
use tilewise_examples::Gpu;
use wgpu::TextureUsages;

use self::graphs::Recipe;
use crate::harness::{gpu, is_gl, renderer};

/// Fewer graphs than this say nothing about shares.
const DEFAULT_GRAPHS: u64 = 40;

#[derive(Debug, Default)]
struct Tally {
    pixel: u64,
    tap: u64,
    geometry: u64,
    /// Graphs that `g.optimize()` made cheaper.
    cheaper: u64,
    /// Channels after fusion whose rounding can be emulated exactly, and those that still moved.
    channels: u64,
    moved: u64,
    /// The largest share of its bound that a difference took.
    worst: f32,
}

/// A device that draws to `Rg11b10Ufloat`, which the shared one does not.
fn with_packed_floats() -> Option<Gpu> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).ok()?;
    let descriptor = wgpu::DeviceDescriptor {
        required_features: wgpu::Features::RG11B10UFLOAT_RENDERABLE,
        ..Default::default()
    };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).ok()?;
    Some(Gpu { device, queue })
}

fn can_draw_to(gpu: &Gpu, format: Format) -> bool {
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    gpu.texture(format, [1, 1], TextureUsages::RENDER_ATTACHMENT);
    pollster::block_on(scope.pop()).is_none()
}

/// The bytes of each of the recipe's pictures.
fn render(
    gpu: &Gpu,
    renderer: &mut Renderer,
    recipe: &Recipe,
    optimizes: bool,
) -> Result<Vec<Vec<u8>>, String> {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    let surface = gpu.texture(recipe.targets[0].format, recipe.size, usage);
    let (mut encoder, mut pictures) =
        (gpu.device.create_command_encoder(&Default::default()), Vec::new());
    let result = renderer.render(&mut encoder, |g| {
        if optimizes {
            g.optimize();
        }
        let targets = recipe.add_to(g, &surface);
        for &target in &recipe.pictures {
            let (sender, receiver) = mpsc::channel();
            g.readback(targets[target], move |result| _ = sender.send(result));
            pictures.push(receiver);
        }
    });
    result.map_err(|error| error.to_string())?;
    // The plain plan is wanted only for its report, and drawing it would compile its shaders.
    if !optimizes {
        return Ok(Vec::new());
    }
    gpu.queue.submit([encoder.finish()]);
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    Ok(pictures.iter().map(|picture| picture.recv().unwrap().unwrap().bytes).collect())
}

fn check(
    gpu: &Gpu,
    [reference, planned]: &mut [Renderer; 2],
    recipe: &Recipe,
    tally: &mut Tally,
) -> Result<(), String> {
    let expected = render(gpu, reference, recipe, true)?;
    render(gpu, planned, recipe, false)?;
    let plain = planned.report().bytes();
    let actual = render(gpu, planned, recipe, true)?;
    let report = planned.report();
    if report.bytes() > plain {
        return Err(format!("it moves {} bytes, and the plain plan {plain}", report.bytes()));
    }
    if !report.fallbacks.is_empty() {
        return Err(format!("it falls back: {:?}", report.fallbacks));
    }
    let (drifts, fusions) = bounds::trace(recipe, report);
    tally.pixel += u64::from(fusions.pixel);
    tally.tap += u64::from(fusions.tap);
    tally.geometry += u64::from(fusions.geometry);
    tally.cheaper += u64::from(report.bytes() < plain);
    for ((&target, expected), actual) in recipe.pictures.iter().zip(expected).zip(actual) {
        let texels = recipe.targets[target];
        let pairs = texels.decode(&expected).into_iter().zip(texels.decode(&actual));
        for (index, ((channel, expected), (_, actual))) in pairs.enumerate() {
            let (distance, bound) =
                ((expected - actual).abs(), drifts[target].bound(channel, texels.steps()));
            if distance.is_nan() || distance > bound {
                return Err(format!(
                    "value {index} of target {target} is {actual}, and not within {bound} of {expected}"
                ));
            }
            if bound > 0.0 {
                tally.worst = tally.worst.max(distance / bound);
            }
            if bound > 0.0 && !drifts[target].is_loose {
                tally.channels += 1;
                tally.moved += u64::from(distance > bounds::NOISE);
            }
        }
    }
    Ok(())
}

#[test]
fn optimised_pictures_are_within_a_step_for_each_removed_texture() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = number("TILEWISE_FIRST_EFFECT", 0);
    let count = number("TILEWISE_EFFECTS", DEFAULT_GRAPHS);
    let shared = gpu();
    let own = if is_gl(&shared) { None } else { with_packed_floats() };
    let gpu = own.as_ref().unwrap_or(&shared);
    let mut formats = formats::COLORS.to_vec();
    formats.retain(|texels| can_draw_to(gpu, texels.format));

    let mut renderers = [Schedule::Reference, Schedule::Planned].map(|way| renderer(gpu, way));
    let (mut tally, mut failed) = (Tally::default(), Vec::new());
    for seed in first..first + count {
        let recipe = Recipe::new(seed, &formats);
        let profiles = [Profile::Desktop, Profile::Adreno, Profile::PowerVr];
        renderers[1].set_profile(profiles[seed as usize % profiles.len()]);
        if let Err(fault) = check(gpu, &mut renderers, &recipe, &mut tally) {
            println!("seed {seed}: {fault}");
            if failed.is_empty() {
                println!("{recipe}\n{}", renderers[1].report());
            }
            failed.push(seed);
        }
    }
    println!("{count} graphs: {tally:?}");
    assert_eq!(failed, [0; 0], "these seeds fail");
    if count >= DEFAULT_GRAPHS {
        let Tally { pixel, tap, geometry, cheaper, channels, moved, .. } = tally;
        assert!([pixel, tap, geometry, cheaper].iter().all(|&graphs| graphs >= count / 10));
        // Not rounding at all would stay within the bound, but move far more.
        assert!(moved * 50 < channels);
    }
}
