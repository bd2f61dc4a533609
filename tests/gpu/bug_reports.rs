//! Frames from other projects' public bug reports, each with the right verdict.

use tilewise::prelude::*;
use tilewise::{Lint, Load, Store};

use crate::harness::*;
use crate::passes::*;

fn multisampled(g: &Graph<'_>) -> (Target, Target) {
    (g.target(Format::Rgba8Unorm.samples(4)), g.target(Format::Depth32Float.samples(4)))
}

/// bevyengine/bevy#22515: opaque and transparent passes each store 4× colour and depth.
#[test]
fn stored_samples_are_merged_resolved_once_and_reported() {
    let gpu = gpu();
    let (opaque, glass) = (Quad::left(RED, 0.5), Quad::all([0, 0, 255, 102], 0.25));
    let careless = exact(&gpu, |g, screen| {
        let (color, depth) = multisampled(g);
        g.add(Storing { color, depth, quad: opaque });
        g.add(StoringMore { color, depth, resolved: screen, quad: glass });
    });
    assert_eq!(careless.steps(), ["Storing, StoringMore"]);
    assert_eq!(careless.lints(), [Lint::MsaaStore, Lint::MsaaStore, Lint::TrafficBudget]);
    let inferred = exact(&gpu, |g, screen| {
        let (color, depth) = multisampled(g);
        g.add(First { color, depth: Some(depth), quad: opaque });
        g.add(Next { color, depth: Some(depth), resolved: Some(screen), quad: glass });
    });
    assert_eq!(inferred.report.trips(), 1.0);
    assert!(inferred.picture == careless.picture);
    assert_eq!(inferred.picture.at(2, 2), [153, 0, 102, 255]);
}

/// not-fl3/miniquad#641: one pass per draw on the same 4× target.
#[test]
fn a_pass_for_each_draw_is_one_render_pass() {
    let rendered = exact(&gpu(), |g, screen| {
        let (color, _) = multisampled(g);
        for index in 0..20u8 {
            let quad = Quad {
                area: [f32::from(index) / 20.0, 0.0, 1.1, 1.0],
                ..Quad::all([index, 0, 0, 255], 0.0)
            };
            g.add(Next { color, depth: None, resolved: Some(screen), quad });
        }
    });
    assert_eq!(rendered.steps(), ["Next ×20"]);
    assert_eq!(rendered.report.trips(), 1.0);
    assert_eq!(rendered.picture.at(32, 8), [19, 0, 0, 255]);
}

/// gfx-rs/gfx#3382: a pass that only clears, then one that loads.
#[test]
fn a_clear_and_a_load_are_one_pass_with_a_clear() {
    let rendered = exact(&gpu(), |g, screen| {
        let depth = g.target(Format::Depth32Float);
        g.clear(screen, color(BLUE));
        g.clear(depth, 1.0);
        g.add(Next {
            color: screen,
            depth: Some(depth),
            resolved: None,
            quad: Quad::left(RED, 0.5),
        });
    });
    assert_eq!(rendered.steps(), ["Next"]);
    assert_eq!(rendered.report.plan.steps[0].attachments[0].load, Load::Clear);
    assert_eq!([rendered.picture.at(2, 2), rendered.picture.at(30, 2)], [RED, BLUE]);
}

/// mrdoob/three.js#23604: depth is discarded, then sampled.
#[test]
fn discarded_depth_cannot_be_sampled() {
    assert_refused(&gpu(), Lint::ReadAfterDiscard, "DroppingDepth", |g, screen| {
        let depth = g.target(Format::Depth32Float);
        g.add(DroppingDepth {
            color: g.target(Format::Rgba8Unorm),
            depth,
            quad: Quad::left(RED, 0.5),
        });
        g.add(ShowDepth { z: depth, dst: screen });
    });
}

/// google/filament#7680: 4× colour is discarded, and a later pass blends onto it.
#[test]
fn samples_that_a_later_pass_blends_onto_are_kept() {
    let gpu = gpu();
    let finish = |g: &Graph<'_>, color, screen| {
        let elsewhere = solid(g, GREEN);
        g.add(Next {
            color,
            depth: None,
            resolved: Some(screen),
            quad: Quad::all([0, 0, 255, 102], 0.0),
        });
        g.readback(elsewhere, |_| {});
    };
    assert_refused(&gpu, Lint::ReadAfterDiscard, "Discarding", |g, screen| {
        let (color, _) = multisampled(g);
        g.add(Discarding { color, depth: None, quad: Quad::left(RED, 0.5) });
        finish(g, color, screen);
    });
    let inferred = exact(&gpu, |g, screen| {
        let (color, _) = multisampled(g);
        g.add(First { color, depth: None, quad: Quad::left(RED, 0.5) });
        finish(g, color, screen);
    });
    assert_eq!(inferred.picture.at(2, 2), [153, 0, 102, 255]);
    assert_eq!(inferred.lints(), [Lint::MsaaStore, Lint::SplitPass, Lint::TrafficBudget]);
}

/// google/filament#4288: grading is hoisted before blended draws.
#[test]
fn grading_stays_after_blended_draws() {
    let rendered = exact(&gpu(), |g, screen| {
        let (scene, graded) = (solid(g, RED), g.target(Format::Rgba8Unorm));
        g.add(Next {
            color: scene,
            depth: None,
            resolved: None,
            quad: Quad::left([0, 0, 255, 102], 0.0),
        });
        g.uber(|| {
            g.add(Rotate { src: scene, dst: graded });
            g.add(Lighten { src: graded, other: None, dst: screen });
        });
    });
    assert_eq!(rendered.steps(), ["Fill, Next", "Rotate + Lighten"]);
    assert_eq!(rendered.picture.at(2, 2), [102, 153, 0, 255]);
}

/// pmndrs/postprocessing#243: a blur with filtered taps, which nobody marked, is merged with its input.
#[test]
fn a_blur_is_found_and_left_apart() {
    #[raster_pass(wgsl = "
        @group(0) @binding(0) var src: texture_2d<f32>;
        @group(0) @binding(1) var linear: sampler;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            let half = 0.5 / vec2f(textureDimensions(src));
            return (textureSample(src, linear, uv + half) + textureSample(src, linear, uv - half)) * 0.5;
        }")]
    struct Soften {
        #[read]
        src: Target,
        #[color]
        dst: Target,
    }
    let rendered = exact(&gpu(), |g, screen| {
        let noise = g.target(Format::Rgba8Unorm);
        g.uber(|| {
            g.add(Noise { dst: noise, seed: 1 });
            g.add(Soften { src: noise, dst: screen });
        });
    });
    assert_eq!(rendered.steps(), ["Noise", "Soften"]);
    assert_eq!(rendered.lints(), [Lint::NotPerPixel]);
}

/// godotengine/godot#118396: inferred ops break scenes whose readers the graph cannot see.
#[test]
fn an_import_is_kept_for_readers_that_the_graph_cannot_see() {
    let gpu = gpu();
    let (texture, pipeline) = (filled(&gpu, SIZE, NOTHING), own_pipeline(&gpu.device));
    let (view, layout) =
        (texture.create_view(&Default::default()), pipeline.get_bind_group_layout(0));
    let rendered = exact(&gpu, |g, screen| {
        let import = g.import(&texture);
        fill(g, import, RED);
        custom(g, screen, None, |pass| draw_own(pass, &pipeline, &layout, &view));
        fill(g, import, BLUE);
    });
    assert_eq!(rendered.picture.only(), RED);
    assert_eq!(Picture::of(&gpu, &texture).only(), BLUE);
    assert!(
        rendered
            .report
            .plan
            .steps
            .iter()
            .all(|step| step.attachments[0].store == Some(Store::Store))
    );
}
