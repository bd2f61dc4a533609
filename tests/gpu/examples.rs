//! The example frames take the trips that they promise, and draw what the reference schedule does.

use tilewise::prelude::*;
use tilewise_examples::Scene;

use crate::harness::{Rendered, compare, gpu, render};

#[path = "../../examples/msaa/frame.rs"]
mod msaa;
#[path = "../../examples/post_chain/frame.rs"]
mod post_chain;

const SIZE: [u32; 2] = [321, 181];

/// Checks the trips, that no lint is left, and that there is a picture to compare.
#[track_caller]
fn assert_takes(rendered: &Rendered, trips: f64) {
    assert!((rendered.report.trips() - trips).abs() < 0.05, "{}", rendered.report);
    assert_eq!(rendered.lints(), []);
    let colors: std::collections::HashSet<_> = rendered.picture.bytes.chunks(4).collect();
    assert!(colors.len() > 200, "only {} colours", colors.len());
}

#[test]
fn post_chain_takes_14_trips_planned_and_8_fused() {
    let gpu = gpu();
    let scene = Scene::new(&gpu);
    assert_takes(
        &compare(&gpu, SIZE, 0, |g, surface| post_chain::separate(g, surface, &scene)),
        14.0,
    );
    let fused = compare(&gpu, SIZE, 2, |g, surface| post_chain::frame(g, surface, &scene));
    assert_takes(&fused, 8.0);
    assert_eq!(fused.steps()[3], "BlurDown + AddGlow + Tonemap + Vignette");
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
