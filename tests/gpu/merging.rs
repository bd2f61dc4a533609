//! Ops, culling and merging keep the picture.

use std::cell::Cell;

use tilewise::prelude::*;
use tilewise::{Lint, Load, Store};

use crate::harness::*;
use crate::passes::*;

#[test]
fn merging_resets_viewport_scissor_and_blend_constant() {
    const BY_CONSTANT: wgpu::BlendComponent = wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::OneMinusConstant,
        dst_factor: wgpu::BlendFactor::Zero,
        operation: wgpu::BlendOperation::Add,
    };
    #[raster_pass(shader = "passes.wgsl", entry = "fill", blend = wgpu::BlendState { color: BY_CONSTANT, alpha: BY_CONSTANT })]
    struct Tinted {
        #[color]
        dst: Target,
        #[uniform]
        paint: [f32; 4],
    }
    let rendered = exact(&gpu(), |g, screen| {
        custom(g, screen, None, |pass| {
            pass.set_viewport(0.0, 0.0, 8.0, 8.0, 0.0, 1.0);
            pass.set_scissor_rect(0, 0, 4, 4);
            pass.set_blend_constant(wgpu::Color::WHITE);
        });
        g.add(Tinted { dst: screen, paint: color(GREEN) });
    });
    assert_eq!(rendered.steps(), ["Custom, Tinted"]);
    assert_eq!(rendered.picture.only(), GREEN);
}

#[test]
fn merging_resets_the_stencil_reference() {
    #[raster_pass(shader = "quad.wgsl", mesh, stencil = Equal)]
    struct WhereZero {
        #[color]
        color: Target,
        #[stencil]
        stencil: Target,
        #[uniform]
        quad: Quad,
    }
    impl Draw for WhereZero {
        fn draw(&mut self, pass: &mut DrawPass<'_>) {
            pass.draw(0..6, 0..1);
        }
    }
    let rendered = exact(&gpu(), |g, screen| {
        let stencil = g.target(Format::Depth24PlusStencil8);
        g.add(Mark { color: screen, stencil, quad: Quad::left(RED, 0.0) });
        g.add(WhereZero { color: screen, stencil, quad: Quad::all(BLUE, 0.0) });
    });
    assert_eq!(rendered.report.trips(), 1.0);
    assert_eq!([rendered.picture.at(2, 2), rendered.picture.at(30, 2)], [RED, BLUE]);
}

#[test]
fn a_clear_midway_splits_the_render_pass() {
    let rendered = exact(&gpu(), |g, screen| {
        let depth = g.target(Format::Depth32Float);
        g.add(First { color: screen, depth: Some(depth), quad: Quad::all(RED, 0.25) });
        g.add(Weapon { color: screen, depth, quad: Quad::left(BLUE, 0.75) });
    });
    assert_eq!(rendered.steps(), ["First", "Weapon"]);
    assert_eq!(rendered.lints(), [Lint::SplitPass]);
    assert_eq!([rendered.picture.at(2, 2), rendered.picture.at(30, 2)], [BLUE, RED]);
}

#[test]
fn a_resolve_that_is_needed_splits_the_render_pass() {
    let rendered = exact(&gpu(), |g, screen| {
        let (color, early, late) = (
            g.target(Format::Rgba8Unorm.samples(4)),
            g.target(Format::Rgba8Unorm),
            g.target(Format::Rgba8Unorm),
        );
        g.add(Next { color, depth: None, resolved: Some(early), quad: Quad::all(RED, 0.0) });
        g.add(Next { color, depth: None, resolved: Some(late), quad: Quad::all(BLUE, 0.0) });
        g.add(Lighten { src: early, other: Some(late), dst: screen });
    });
    assert_eq!(rendered.picture.only(), [255, 0, 255, 255]);
}

#[test]
fn sampling_the_depth_that_was_just_drawn_splits_the_render_pass() {
    let gpu = gpu();
    // GL cannot attach depth read-only.
    if is_gl(&gpu) {
        return;
    }
    let rendered = exact(&gpu, |g, screen| {
        let depth = g.target(Format::Depth32Float);
        g.add(First { color: screen, depth: Some(depth), quad: Quad::left(BLUE, 0.25) });
        g.add(Fog { z: depth, dst: screen, depth });
    });
    assert_eq!(rendered.report.plan.steps[1].attachments[1].store, None);
    assert_eq!([rendered.picture.at(2, 2), rendered.picture.at(30, 2)], [BLUE, RED]);
}

#[test]
fn a_buffer_that_one_draw_writes_and_the_next_reads_splits_the_render_pass() {
    #[raster_pass(wgsl = "
        @group(0) @binding(0) var<storage, read_write> counts: array<atomic<u32>, 4>;
        @fragment fn main() -> @location(0) vec4f {
            atomicAdd(&counts[0], 1u);
            return vec4f(0.0);
        }")]
    struct CountPixels {
        #[write]
        counts: Buffer,
        #[color]
        dst: Target,
    }
    let rendered = exact(&gpu(), |g, screen| {
        let counts = g.buffer(16);
        g.add(CountPixels { counts, dst: screen });
        g.add(ShowCounts { counts, dst: screen });
    });
    assert_eq!(rendered.picture.only(), [(SIZE[0] * SIZE[1]) as u8, 0, 0, 0]);
}

#[test]
fn depth_and_stencil_get_one_store_op() {
    let rendered = exact(&gpu(), |g, screen| {
        let (both, scratch) = (g.target(Format::Depth24PlusStencil8), g.target(Format::Rgba8Unorm));
        g.add(Mark { color: scratch, stencil: both, quad: Quad::left(RED, 0.0) });
        // This clears depth and says nothing of stencil, which must survive it.
        g.add(DroppingDepth { color: screen, depth: both, quad: Quad::all(GREEN, 0.5) });
        g.readback(screen, |_| {});
        g.add(Masked { color: screen, stencil: both, quad: Quad::all(BLUE, 0.0) });
    });
    let stores = |step: usize| {
        Vec::from_iter(rendered.report.plan.steps[step].attachments[1..].iter().map(|a| a.store))
    };
    assert_eq!([stores(1), stores(3)], [[Some(Store::Store); 2], [Some(Store::Discard); 2]]);
    assert_eq!([rendered.picture.at(2, 2), rendered.picture.at(30, 2)], [BLUE, GREEN]);
}

#[test]
fn unused_stencil_does_not_keep_depth_stored() {
    let rendered = exact(&gpu(), |g, screen| {
        let (depth, scene) = (g.target(Format::Depth24PlusStencil8), g.target(Format::Rgba8Unorm));
        g.add(First { color: scene, depth: Some(depth), quad: Quad::left(RED, 0.5) });
        g.add(Rotate { src: scene, dst: screen });
        g.add(Weapon { color: screen, depth, quad: Quad::left(BLUE, 0.75) });
    });
    let aspects = rendered.report.plan.steps.iter().flat_map(|step| &step.attachments[1..]);
    assert!(
        aspects.clone().count() == 4 && aspects.into_iter().all(|aspect| aspect.is_memoryless),
        "{}",
        rendered.report
    );
}

#[test]
fn dead_shader_passes_are_culled_but_the_users_own_draws_run() {
    let (gpu, draws) = (gpu(), Cell::new(0));
    let rendered = render(&gpu, Schedule::Planned, SIZE, &|g, surface| {
        g.add(Rotate { src: solid(g, RED), dst: g.target(Format::Rgba8Unorm) });
        custom(g, g.target(Format::Rgba8Unorm), None, |_| draws.set(draws.get() + 1));
        fill(g, g.output(surface), GREEN);
    });
    assert_eq!(rendered.report.plan.culled, ["Fill", "Rotate"]);
    assert_eq!((draws.get(), rendered.lints()), (2, vec![Lint::DeadPass; 3]));
    assert_eq!(rendered.report.trips(), 1.0);
}

#[test]
fn dont_care_reaches_the_gpu_only_where_coverage_is_proven() {
    #[raster_pass]
    struct Unproven {
        #[color(load = DontCare)]
        dst: Target,
    }
    impl Draw for Unproven {
        fn draw(&mut self, _: &mut DrawPass<'_>) {}
    }
    let gpu = gpu();
    let load = |rendered: &Rendered| rendered.report.plan.steps.last().unwrap().attachments[0].load;
    let covered = exact(&gpu, |g, screen| g.add(RotateFresh { src: solid(g, RED), dst: screen }));
    assert_eq!(
        (load(&covered), covered.picture.only()),
        (if is_gl(&gpu) { Load::Clear } else { Load::DontCare }, GREEN)
    );
    let unproven = exact(&gpu, |g, screen| {
        fill(g, screen, RED);
        g.add(Unproven { dst: screen });
    });
    assert_eq!((load(&unproven), unproven.picture.only()), (Load::Clear, NOTHING));
}

#[test]
fn a_files_own_vertex_stage_gets_the_draw_that_covers_the_target() {
    #[raster_pass(wgsl = "
        @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i & 1u) * 2.0 - 1.0, f32((i >> 1u) & 1u) * 2.0 - 1.0, 0.0, 1.0);
        }
        @fragment fn fs() -> @location(0) vec4f { return vec4f(0.0, 1.0, 0.0, 1.0); }")]
    struct Strip {
        #[color]
        dst: Target,
    }
    assert_eq!(exact(&gpu(), |g, screen| g.add(Strip { dst: screen })).picture.only(), GREEN);
}

#[test]
fn memoryless_attachments_can_be_turned_off() {
    let gpu = gpu();
    let (surface, mut renderer) = (gpu.surface(SIZE), renderer(&gpu, Schedule::Planned));
    let memory = [true, false].map(|memoryless| {
        renderer.set_memoryless(memoryless);
        let frame = |g: &Graph<'_>| {
            g.add(First {
                color: g.output(&surface),
                depth: Some(g.target(Format::Depth32Float)),
                quad: Quad::all(RED, 0.5),
            })
        };
        gpu.render(&mut renderer, frame).unwrap();
        renderer.report().plan.memory
    });
    assert_eq!(memory, [0, u64::from(4 * SIZE[0] * SIZE[1])]);
}
