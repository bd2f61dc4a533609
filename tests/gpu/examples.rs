//! The example frames take the trips that they promise, and draw what the reference schedule does.

use tilewise::prelude::*;
use tilewise_examples::{Gpu, Scene, teal_and_orange};

use crate::harness::{Picture, Rendered, compare, gpu, render, renderer};

#[path = "../../examples/deferred/frame.rs"]
mod deferred;
#[path = "../../examples/grade_chain/frame.rs"]
mod grade_chain;
#[path = "../../examples/minimap/frame.rs"]
mod minimap;
#[path = "../../examples/msaa/frame.rs"]
mod msaa;
#[path = "../../examples/outline/frame.rs"]
mod outline;
#[path = "../../examples/ping_pong/frame.rs"]
mod ping_pong;
#[path = "../../examples/post_chain/frame.rs"]
mod post_chain;
#[path = "../../examples/scope/frame.rs"]
mod scope;
#[path = "../../examples/shooter/frame/mod.rs"]
pub mod shooter;
#[path = "../../examples/shooter/srgb.rs"]
mod srgb;
#[path = "../../examples/taa/frame.rs"]
mod taa;

const SIZE: [u32; 2] = [321, 181];

/// Checks the trips, that no lint is left, and that there is a picture to compare.
#[track_caller]
fn assert_takes(rendered: &Rendered, trips: f64) {
    assert!((rendered.report.trips() - trips).abs() < 0.05, "{}", rendered.report);
    assert_eq!(rendered.lints(), []);
    let colors: std::collections::HashSet<_> = rendered.picture.bytes.chunks(4).collect();
    assert!(colors.len() > 200, "only {} colours", colors.len());
}

/// Renders frames `indices` in turn to `surface`, with one renderer.
fn play<'a>(
    gpu: &Gpu,
    schedule: Schedule,
    surface: &wgpu::Texture,
    indices: std::ops::Range<u32>,
    frame: impl Fn(&Graph<'a>, u32),
) -> Vec<Rendered> {
    let mut renderer = renderer(gpu, schedule);
    let step = |index| {
        gpu.render(&mut renderer, |g| frame(g, index)).unwrap();
        assert_eq!(renderer.report().fallbacks, [""; 0]);
        Rendered { picture: Picture::of(gpu, surface), report: renderer.report().clone() }
    };
    indices.map(step).collect()
}

/// Checks each frame against the reference schedule's, and returns the planned ones.
#[track_caller]
fn compare_each(tolerance: u8, frames: impl Fn(Schedule) -> Vec<Rendered>) -> Vec<Rendered> {
    let planned = frames(Schedule::Planned);
    for (planned, reference) in planned.iter().zip(frames(Schedule::Reference)) {
        let distance = planned.picture.distance(&reference.picture);
        assert!(distance <= tolerance, "{distance}/255 from the reference:\n{}", planned.report);
    }
    planned
}

/// The mean difference of a channel, for pictures that should only look alike.
fn mean_distance(a: &Rendered, b: &Rendered) -> f64 {
    let (a, b) = (&a.picture.bytes, &b.picture.bytes);
    a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

#[test]
fn post_chain_takes_14_trips_planned_8_in_a_block_and_6_optimised() {
    let gpu = gpu();
    let scene = Scene::new(&gpu);
    assert_takes(
        &compare(&gpu, SIZE, 0, |g, surface| post_chain::separate(g, surface, &scene)),
        14.0,
    );
    let fused = compare(&gpu, SIZE, 2, |g, surface| post_chain::uber(g, surface, &scene));
    assert_takes(&fused, 8.0);
    assert_eq!(fused.steps()[3], "BlurDown + AddGlow + Tonemap + Vignette");
    let optimised = compare(&gpu, SIZE, 2, |g, surface| post_chain::frame(g, surface, &scene));
    assert_takes(&optimised, 6.0);
    assert_eq!(optimised.steps()[1], "Bright + BlurAcross");
    let quarter = compare(&gpu, SIZE, 2, |g, surface| post_chain::quarter(g, surface, &scene));
    assert!(quarter.report.trips() <= 4.4, "{}", quarter.report);

    let surface = gpu.surface(SIZE);
    for profile in tilewise::Profile::ALL {
        let mut renderer = renderer(&gpu, Schedule::Planned);
        renderer.set_profile(profile);
        gpu.render(&mut renderer, |g| post_chain::frame(g, &surface, &scene)).unwrap();
        assert_eq!(renderer.report().trips(), 6.0, "{profile:?}");
    }
}

#[test]
fn msaa_takes_one_trip_and_no_memory() {
    let gpu = gpu();
    let scene = Scene::new(&gpu);
    let [single, multi] = [1, 4].map(|samples| {
        compare(&gpu, SIZE, 0, |g, surface| msaa::frame(g, surface, &scene, samples))
    });
    for rendered in [&single, &multi] {
        assert_takes(rendered, 1.0);
        assert_eq!(rendered.report.plan.memory, 0);
    }
    assert!(multi.picture.distance(&single.picture) > 30, "edges are smoothed");
    let reference =
        render(&gpu, Schedule::Reference, SIZE, &|g, surface| msaa::frame(g, surface, &scene, 4));
    assert_eq!(reference.report.plan.render_passes(), 2);
    assert!(reference.report.trips() > 20.0);
}

#[test]
fn grade_chain_takes_11_trips_planned_and_3_fused_whatever_is_on() {
    let gpu = gpu();
    let (scene, table) = (Scene::new(&gpu), teal_and_orange(&gpu));
    let look = |bits: u32| {
        let [exposure, tonemap, lut, vignette, grain] = [1, 2, 4, 8, 16].map(|bit| bits & bit != 0);
        grade_chain::Look { exposure, tonemap, lut, vignette, grain }
    };
    let separate = compare(&gpu, SIZE, 0, |g, surface| {
        grade_chain::separate(g, surface, &scene, &table, look(31))
    });
    assert_takes(&separate, 11.0);
    // All, all but one, only one, and none.
    for bits in [31, 30, 29, 27, 23, 15, 4, 0] {
        let fused = compare(&gpu, SIZE, 2, |g, surface| {
            grade_chain::frame(g, surface, &scene, &table, look(bits))
        });
        assert_takes(&fused, if bits == 0 { 1.0 } else { 3.0 });
        assert_eq!(fused.picture.distance(&separate.picture) > 2, bits != 31, "{bits:05b}");
    }
}

#[test]
fn deferred_takes_one_trip() {
    let gpu = gpu();
    let scene = Scene::new(&gpu);
    let rendered = compare(&gpu, SIZE, 2, |g, surface| deferred::frame(g, surface, &scene));
    assert_takes(&rendered, 1.0);
    let [red, _, blue, _] = rendered.picture.at(SIZE[0] / 2, 0);
    assert!(blue > red, "uncovered pixels show the sky");
}

#[test]
fn outline_takes_7_trips_by_mask_and_one_by_stencil() {
    let gpu = gpu();
    let scene = Scene::new(&gpu);
    let masked = compare(&gpu, SIZE, 0, |g, surface| outline::masked(g, surface, &scene));
    let stencilled = compare(&gpu, SIZE, 0, |g, surface| outline::frame(g, surface, &scene));
    assert_takes(&masked, 7.0);
    assert_takes(&stencilled, 1.0);
    assert_eq!(stencilled.steps(), ["Opaque, Mark, Rim"]);
    for rendered in [&masked, &stencilled] {
        let painted = rendered
            .picture
            .bytes
            .chunks(4)
            .filter(|texel| texel[0] < 120 && texel[1] > 230)
            .count();
        assert!((60..300).contains(&painted), "{painted} pixels are outlined");
    }
    assert!(mean_distance(&masked, &stencilled) < 0.2);
}

#[test]
fn scope_costs_nothing_until_it_is_raised() {
    let gpu = gpu();
    let scene = Scene::new(&gpu);
    let [lowered, raised] = [false, true].map(|is_aiming| {
        compare(&gpu, SIZE, 0, |g, surface| scope::frame(g, surface, &scene, is_aiming))
    });
    assert_takes(&lowered, 1.0);
    assert_eq!(lowered.report.plan.memory, 0);
    assert_eq!(raised.steps(), ["View", "View, Eyepiece, Reticle"]);
    assert_eq!(raised.report.bytes() - lowered.report.bytes(), 2 * 512 * 512 * 4);
    assert_eq!(raised.picture.at(SIZE[0] / 2, SIZE[1] / 2), [255, 0, 0, 255]);
}

#[test]
fn minimap_is_drawn_only_when_fresh_or_due() {
    let gpu = gpu();
    let (scene, surface) = (Scene::new(&gpu), gpu.surface(SIZE));
    let faded = |schedule, indices, opacity| {
        play(&gpu, schedule, &surface, indices, |g, index| {
            minimap::frame(g, &surface, &scene, index, opacity)
        })
    };
    let frames = compare_each(0, |schedule| faded(schedule, 4..13, 1.0));
    let passes = Vec::from_iter(frames.iter().map(|frame| frame.report.plan.render_passes()));
    assert_eq!(passes, [2, 1, 2, 1, 1, 1, 1, 1, 2]);
    for (pair, passes) in frames.windows(2).zip(&passes[1..]) {
        assert_eq!(pair[0].picture == pair[1].picture, *passes == 1);
        assert_eq!(pair[1].lints(), []);
    }
    let half = &faded(Schedule::Planned, 4..5, 0.5)[0];
    assert_eq!(half.report.bytes(), frames[0].report.bytes());
    assert!(half.picture.distance(&frames[0].picture) > 30, "the UI fades");
}

#[test]
fn ping_pong_draws_one_picture_in_three_ways() {
    let gpu = gpu();
    let (scene, pipeline) = (Scene::new(&gpu), ping_pong::BlurPipeline::new(&gpu.device));
    for blurs in [0, 5, 10] {
        let passes =
            compare(&gpu, SIZE, 0, |g, surface| ping_pong::passes(g, surface, &scene, blurs));
        let chain =
            compare(&gpu, SIZE, 0, |g, surface| ping_pong::chain(g, surface, &scene, blurs));
        let raw = compare(&gpu, SIZE, 0, |g, surface| {
            ping_pong::raw(g, surface, &scene, blurs, &pipeline)
        });
        assert!(passes.picture == chain.picture && passes.picture == raw.picture, "{blurs} blurs");
        assert_eq!(passes.report.plan.render_passes(), blurs as usize + 2);
        assert_eq!(passes.report.bytes(), chain.report.bytes());
        assert!(passes.report.plan.memory <= 2 * 256 * 256 * 4);
        assert_eq!(raw.steps(), ["Opaque", "Blurs", "blit"]);
    }
}

#[test]
fn taa_takes_5_trips_and_smooths_edges() {
    let gpu = gpu();
    let (scene, surface) = (Scene::new(&gpu), gpu.surface(SIZE));
    let frames = compare_each(2, |schedule| {
        play(&gpu, schedule, &surface, 0..16, |g, index| taa::frame(g, &surface, &scene, index))
    });
    frames.iter().for_each(|frame| assert_takes(frame, 5.0));
    let (first, last) = (&frames[0], &frames[15]);
    assert!(mean_distance(first, last) < 2.0, "the first frame is not blended with black");
    let roughness = |frame: &Rendered| -> u64 {
        let bytes = &frame.picture.bytes;
        bytes.iter().zip(&bytes[4..]).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum()
    };
    assert!(roughness(last) * 10 < roughness(first) * 9);
}

/// The shooter's first two frames. The sparks start anew.
fn shoot(
    gpu: &Gpu,
    schedule: Schedule,
    surface: &wgpu::Texture,
    is_careless: bool,
    look: shooter::Look,
) -> Vec<Rendered> {
    let world = shooter::World::new(gpu);
    let frame = if is_careless { shooter::careless } else { shooter::improved };
    play(gpu, schedule, surface, 0..2, |g, index| frame(g, surface, &world, look, index))
}

#[test]
fn shooter_draws_what_the_reference_does_with_each_switch() {
    let gpu = gpu();
    let (surface, usual) = (gpu.surface(SIZE), shooter::Look::default());
    let looks = [
        usual,
        shooter::Look { shadows: false, ..usual },
        shooter::Look { sparks: false, ..usual },
        shooter::Look { outline: false, ..usual },
        shooter::Look { scope: true, ..usual },
        shooter::Look { bloom: false, ..usual },
        shooter::Look { grade: false, ..usual },
        shooter::Look { hud: false, ..usual },
        shooter::Look { msaa: false, ..usual },
        shooter::Look { taa: true, ..usual },
    ];
    let mut pictures = Vec::new();
    for look in looks {
        let [careless, improved] = [(true, 0), (false, 2)].map(|(is_careless, tolerance)| {
            compare_each(tolerance, |schedule| shoot(&gpu, schedule, &surface, is_careless, look))
                .remove(1)
        });
        assert_eq!(improved.lints(), [], "{look:?}\n{}", improved.report);
        let distance = mean_distance(&careless, &improved);
        assert!(distance < 3.0, "the two differ by {distance} with {look:?}");
        assert!(!pictures.contains(&improved.picture), "{look:?} changes nothing");
        pictures.push(improved.picture);
    }
}

#[test]
fn shooter_improved_takes_5_trips_and_a_tenth_of_the_careless_bytes() {
    let gpu = gpu();
    // At a smaller size, the shadow map would outweigh the rest.
    let surface = gpu.surface([1920, 1080]);
    let [careless, improved] = [true, false].map(|is_careless| {
        shoot(&gpu, Schedule::Planned, &surface, is_careless, Default::default()).remove(1).report
    });
    assert!(improved.trips() < 5.0, "{improved}");
    assert!(improved.bytes() * 10 < careless.bytes(), "{careless}");
}

#[test]
fn shooter_looks_the_same_on_bgra_and_srgb_surfaces() {
    let gpu = gpu();
    let plain = gpu.surface(SIZE);
    let [bgra, srgb] = [Format::Bgra8Unorm, Format::Rgba8UnormSrgb]
        .map(|format| gpu.texture(format, SIZE, plain.usage()));
    let [expected, mut swapped] = [&plain, &bgra].map(|surface| {
        shoot(&gpu, Schedule::Planned, surface, false, Default::default()).remove(1).picture
    });
    swapped.bytes.chunks_mut(4).for_each(|texel| texel.swap(0, 2));
    assert!(swapped.distance(&expected) <= 1);

    let mut canvas = srgb::Canvas::new(&gpu, SIZE);
    let mut renderer = renderer(&gpu, Schedule::Planned);
    let world = shooter::World::new(&gpu);
    for index in 0..2 {
        gpu.render(&mut renderer, |g| {
            shooter::improved(g, &canvas.texture, &world, Default::default(), index)
        })
        .unwrap();
    }
    canvas.show(&gpu, &srgb).unwrap();
    assert!(Picture::of(&gpu, &srgb).distance(&expected) <= 1);
}
