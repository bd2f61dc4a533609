//! `g.optimize()` reorders, merges and fuses where that is safe and pays.

use tilewise::prelude::*;
use tilewise::{Lint, Profile};

use crate::harness::*;
use crate::passes::*;

fn targets<const N: usize>(g: &Graph<'_>) -> [Target; N] {
    [(); N].map(|()| g.target(Format::Rgba8Unorm))
}

fn optimized<'a>(frame: impl Fn(&Graph<'a>, Target)) -> Rendered {
    exact(&gpu(), |g, screen| {
        g.optimize();
        frame(g, screen);
    })
}

fn glass(g: &Graph<'_>, color: Target) {
    g.add(Next { color, depth: None, resolved: None, quad: Quad::left([0, 0, 255, 128], 0.5) });
}

#[test]
fn what_stands_between_two_passes_on_one_target_is_moved_out() {
    let frame = |g: &Graph<'_>, screen| {
        let ([map, scattered], quad) = (targets(g), Quad::left(RED, 0.5));
        g.add(First { color: screen, depth: None, quad });
        g.add(First { color: map, depth: None, quad });
        g.add(Scatter { src: map, dst: scattered });
        g.add(RotateOver { src: scattered, dst: screen });
    };
    assert_eq!(exact(&gpu(), frame).lints(), [Lint::SplitPass]);
    let rendered = optimized(frame);
    assert_eq!(rendered.steps(), ["First", "clear", "Scatter", "First, RotateOver"]);
    assert_eq!(rendered.lints(), []);
}

#[test]
fn a_pass_never_overtakes_a_reader_or_a_writer_of_its_target() {
    let rendered = optimized(|g, screen| {
        let [shared, copy] = targets(g);
        glass(g, shared);
        g.copy(shared, copy);
        glass(g, shared);
        g.add(Lighten { src: shared, other: Some(copy), dst: screen });
    });
    assert_eq!(rendered.steps(), ["Next", "copy", "Next", "Lighten"]);
}

#[test]
fn nothing_moves_across_effects_that_are_not_declared() {
    let own = optimized(|g, screen| {
        let [map] = targets(g);
        custom(g, screen, None, |_| {});
        custom(g, map, None, |_| {});
        custom(g, screen, Some(map), |_| {});
    });
    assert_eq!(own.steps().len(), 3);
    let raw = optimized(|g, screen| {
        let [src, corner] = targets(g);
        glass(g, src);
        glass(g, screen);
        g.add(CopyCorner { src, dst: corner });
        g.add(RotateOver { src: corner, dst: screen });
    });
    assert_eq!(raw.steps().last().unwrap(), "RotateOver");
}

#[test]
fn producers_are_brought_to_their_consumers_and_siblings_share_a_read() {
    let rendered = optimized(|g, screen| {
        let [src, a, b, mesh, lit] = targets(g);
        glass(g, src);
        g.add(Rotate { src, dst: a });
        glass(g, mesh);
        g.add(Rotate { src: a, dst: b });
        g.add(Lighten { src: mesh, other: Some(b), dst: lit });
        g.blit(lit, screen);
    });
    assert_eq!(rendered.steps(), ["Next", "Next", "Rotate + Rotate + Lighten + blit"]);

    let rendered = optimized(|g, screen| {
        let [src] = targets(g);
        glass(g, src);
        g.add(Shift { src, dst: g.persistent("kept", Format::Rgba8Unorm) });
        g.add(Rotate { src, dst: screen });
    });
    assert_eq!(rendered.steps(), ["Next", "Shift + Rotate"]);
}

#[test]
fn the_graphs_own_pipelines_share_a_render_pass_that_has_more_attachments() {
    let rendered = optimized(|g, screen| {
        let (depth, kept) =
            (g.target(Format::Depth32Float), g.persistent("kept", Format::Rgba8Unorm));
        fill(g, screen, GREEN);
        g.add(Weapon { color: screen, depth, quad: Quad::left(RED, 0.5) });
        g.add(Over { dst: screen, paint: [0.0, 0.0, 1.0, 0.5] });
        g.add(Fork { src: screen, first: Some(screen), second: kept });
        glass(g, screen);
    });
    assert_eq!(rendered.steps(), ["Fill, Weapon, Over", "Fork, Next"]);
    let own = optimized(|g, screen| {
        g.add(Weapon {
            color: screen,
            depth: g.target(Format::Depth32Float),
            quad: Quad::left(RED, 0.5),
        });
        custom(g, screen, None, |pass| assert_eq!(pass.depth_format(), None));
    });
    assert_eq!(own.steps().len(), 2);
}

#[test]
fn the_profile_decides_whether_taps_pay() {
    let wgsl = "
        @group(0) @binding(0) var src: texture_2d<f32>;
        @fragment fn blur(@builtin(position) at: vec4f) -> @location(0) vec4f {
            var sum = vec4f();
            for (var tap = -2; tap < 2; tap++) {
                sum += textureLoad(src, clamp(vec2i(at.xy) + tap, vec2i(), vec2i(textureDimensions(src)) - 1), 0);
            }
            return sum / 4.0;
        }";
    let (gpu, blur) = (gpu(), DynamicPass::new("Blur", wgsl).unwrap());
    let surface = gpu.surface(SIZE);
    let steps = [Profile::Desktop, Profile::Adreno].map(|profile| {
        let mut renderer = renderer(&gpu, Schedule::Planned);
        assert!(renderer.report().plan.steps.is_empty());
        renderer.set_profile(profile);
        let frame = |g: &Graph<'_>| {
            g.optimize();
            let screen = g.output(&surface);
            glass(g, screen);
            (0..2).for_each(|_| g.add(blur.fields().read("src", screen).color(screen)));
        };
        gpu.render(&mut renderer, frame).unwrap();
        (renderer.report().plan.steps.len(), renderer.report().to_string().contains("cost more"))
    });
    assert_eq!(steps, [(3, true), (2, false)]);
}

#[test]
fn an_effect_that_is_off_leaves_no_code_and_a_new_variant_can_wait() {
    let gpu = gpu();
    let (surface, mut renderer) = (gpu.surface(SIZE), renderer(&gpu, Schedule::Planned));
    renderer.set_background_fusion(true);
    let frame = |g: &Graph<'_>, rotates| {
        g.optimize();
        let screen = g.output(&surface);
        fill(g, screen, RED);
        g.add(Lighten { src: screen, other: None, dst: screen });
        if rotates {
            g.add(Rotate { src: screen, dst: screen });
        }
    };
    let mut render = |rotates| {
        gpu.render(&mut renderer, |g| frame(g, rotates)).unwrap();
        assert_eq!(Picture::of(&gpu, &surface).only(), if rotates { GREEN } else { RED });
        assert_eq!(renderer.report().findings, []);
        renderer.report().plan.steps[0].shaders.first().cloned()
    };
    assert_eq!(render(true), None);
    let wait = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        render(true)
    };
    assert!((0..3_000).find_map(wait).unwrap().contains("fn Rotate("));

    renderer.prepare(|g| frame(g, false)).unwrap();
    gpu.render(&mut renderer, |g| frame(g, false)).unwrap();
    assert!(!renderer.report().plan.steps[0].shaders[0].contains("Rotate"));
}
