//! Imports, parts, buffers, built-ins, and what outlives a frame.

use std::sync::mpsc;

use tilewise::prelude::*;
use tilewise_examples::Gpu;
use wgpu::TextureUsages;

use crate::harness::*;
use crate::passes::*;

#[test]
fn an_unwritten_pixel_does_not_show_the_pools_last_tenant() {
    let gpu = gpu();
    let after_a_tenant = |write: fn(&Graph<'_>, Target, Target)| {
        let rendered = exact(&gpu, |g, screen| {
            let (src, fresh) = (solid(g, RED), g.target(Format::Rgba8Unorm));
            write(g, src, fresh);
            g.add(Rotate { src: fresh, dst: screen });
            // In the next frame, the texture holds this.
            g.add(Over { dst: fresh, paint: color(GREEN) });
            g.readback(fresh, |_| {});
        });
        [rendered.picture.at(0, 0), rendered.picture.at(1, 0)]
    };
    assert_eq!(after_a_tenant(|g, src, dst| g.add(Stripes { src, dst })), [BLUE, NOTHING]);
    assert_eq!(after_a_tenant(|g, src, dst| g.add(Scatter { src, dst })), [BLUE, NOTHING]);
    assert_eq!(after_a_tenant(|g, src, dst| g.add(CopyCorner { src, dst })), [GREEN, NOTHING]);
    assert_eq!(
        after_a_tenant(|g, src, dst| g.copy(src.rect(3, 3, 1, 1), dst.rect(0, 0, 1, 1))),
        [GREEN, NOTHING]
    );
}

#[test]
fn a_write_that_promises_every_texel_needs_no_clear() {
    #[compute_pass(wgsl = "
        @group(0) @binding(0) var dst: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            textureStore(dst, id.xy, vec4f(1.0, 0.0, 0.0, 1.0));
        }")]
    struct Redden {
        #[write(load = DontCare)]
        dst: Target,
    }
    let rendered = exact(&gpu(), |g, screen| {
        let red = g.target(Format::Rgba8Unorm);
        g.add(Redden { dst: red });
        g.add(Rotate { src: red, dst: screen });
    });
    assert_eq!((rendered.picture.only(), rendered.report.trips()), (GREEN, 3.0));
}

#[test]
fn a_pass_that_partly_overwrites_what_it_reads_keeps_the_rest() {
    let gpu = gpu();
    let rendered = exact(&gpu, |g, screen| {
        fill(g, screen, RED);
        g.add(Stripes { src: screen, dst: screen });
    });
    assert_eq!([rendered.picture.at(0, 0), rendered.picture.at(1, 0)], [GREEN, RED]);
    let texture = filled(&gpu, SIZE, RED);
    gpu.render(&mut renderer(&gpu, Schedule::Planned), |g| {
        g.add(Stripes { src: g.import(&texture), dst: g.import(&texture) })
    })
    .unwrap();
    assert!(Picture::of(&gpu, &texture) == rendered.picture);
}

#[test]
fn a_texture_that_is_imported_twice_is_one_target() {
    let gpu = gpu();
    let texture = filled(&gpu, SIZE, NOTHING);
    let rendered = exact(&gpu, |g, screen| {
        fill(g, g.import(&texture), RED);
        g.add(Rotate { src: g.import(&texture), dst: screen });
        fill(g, g.import(&texture), BLUE);
    });
    assert_eq!(rendered.picture.only(), GREEN);
}

#[test]
fn an_output_that_can_only_be_drawn_to_can_still_be_read_and_copied_to() {
    let gpu = gpu();
    let copied = exact(&gpu, |g, screen| g.copy(solid(g, RED), screen));
    assert_eq!((copied.picture.only(), copied.report.trips()), (RED, 3.0));
    let thumbnail = filled(&gpu, [4, 4], NOTHING);
    let read = exact(&gpu, |g, screen| {
        fill(g, screen, BLUE);
        g.blit(screen, g.import(&thumbnail));
    });
    assert_eq!([read.picture.only(), Picture::of(&gpu, &thumbnail).only()], [BLUE; 2]);
}

#[test]
fn writing_one_mip_or_layer_keeps_the_others() {
    let gpu = gpu();
    let show = |part: fn(Target) -> Target| {
        let rendered = exact(&gpu, |g, screen| {
            let parts = g.target(Format::Rgba8Unorm.mips(3));
            fill(g, parts, RED);
            fill(g, parts.mip(2), BLUE);
            g.add(Rotate { src: parts.mip(0), dst: parts.mip(1) });
            g.blit(part(parts), screen);
        });
        rendered.picture.only()
    };
    assert_eq!([show(|t| t.mip(0)), show(|t| t.mip(1)), show(|t| t.mip(2))], [RED, GREEN, BLUE]);

    #[raster_pass(wgsl = "
        @group(0) @binding(0) var layers: texture_2d_array<f32>;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return textureLoad(layers, vec2u(0u), u32(at.x) % 3u, 0);
        }")]
    struct ShowLayers {
        #[read]
        layers: Target,
        #[color]
        dst: Target,
    }
    let rendered = exact(&gpu, |g, screen| {
        let layers = g.target(Format::Rgba8Unorm.size(4, 4).layers(3));
        fill(g, layers.layer(0), RED);
        fill(g, layers.layer(2), BLUE);
        g.add(ShowLayers { layers, dst: screen });
        fill(g, layers.layer(1), GREEN);
        g.readback(layers, |_| {});
    });
    assert_eq!([0, 1, 2].map(|x| rendered.picture.at(x, 0)), [RED, NOTHING, BLUE]);
}

#[test]
fn generated_mips_average_the_first() {
    let rendered = exact(&gpu(), |g, screen| {
        let pyramid = g.target(Format::Rgba8Unorm.size(8, 8).mips(99));
        fill(g, pyramid.rect(0, 0, 4, 8), [200, 0, 0, 200]);
        g.generate_mips(pyramid);
        g.blit(pyramid.mip(3), screen);
    });
    assert_eq!(rendered.picture.only(), [100, 0, 0, 100]);
}

#[test]
fn clearing_a_rectangle_keeps_the_rest() {
    let rendered = exact(&gpu(), |g, screen| {
        let depth = g.target(Format::Depth32Float);
        g.add(First { color: screen, depth: Some(depth), quad: Quad::all(RED, 0.25) });
        g.clear(screen.rect(0, 0, 4, 4), color(GREEN));
        g.add(First {
            color: screen.rect(10, 0, 8, 8),
            depth: Some(depth.rect(10, 0, 8, 8)),
            quad: Quad::left(BLUE, 0.5),
        });
    });
    assert_eq!(
        [3, 4, 11, 17, 18].map(|x| rendered.picture.at(x, 3)),
        [GREEN, RED, BLUE, NOTHING, RED]
    );
}

#[test]
fn a_view_can_add_srgb() {
    let gpu = gpu();
    // GL has no views in another format.
    if is_gl(&gpu) {
        return;
    }
    let rendered = exact(&gpu, |g, screen| {
        let linear = g.target(Format::Rgba8Unorm);
        g.uber(|| {
            fill(g, linear.view_as(Format::Rgba8UnormSrgb), [55, 55, 55, 55]);
            g.add(Rotate { src: linear, dst: screen });
        });
    });
    assert_eq!(rendered.picture.only(), [128, 128, 128, 55]);
}

#[test]
fn with_one_sample_a_resolve_whose_source_is_drawn_on_again_is_a_copy() {
    let rendered = exact(&gpu(), |g, screen| {
        let (color, resolved) = (g.target(Format::Rgba8Unorm), g.target(Format::Rgba8Unorm));
        g.add(Next { color, depth: None, resolved: Some(resolved), quad: Quad::all(RED, 0.0) });
        g.add(Next { color, depth: None, resolved: None, quad: Quad::all(BLUE, 0.0) });
        g.add(Lighten { src: color, other: Some(resolved), dst: screen });
    });
    assert_eq!(rendered.picture.only(), [255, 0, 255, 255]);
}

#[test]
fn a_buffer_starts_as_zeros_in_every_frame() {
    let rendered = exact(&gpu(), |g, screen| {
        let (counts, copy) = (g.buffer(16), g.buffer(32));
        g.add(Count { counts, amount: [1, 2, 3, 4], workgroups: 1 });
        g.add(Count { counts, amount: [10; 4], workgroups: 1 });
        g.copy(counts, copy);
        g.add(ShowCounts { counts: copy, dst: screen });
    });
    assert_eq!(rendered.picture.only(), [11, 12, 13, 14]);
}

#[test]
fn a_compute_pass_can_decide_a_dispatch_and_a_draw() {
    #[compute_pass(wgsl = "
        @group(0) @binding(0) var<storage, read_write> arguments: array<atomic<u32>, 4>;
        @compute @workgroup_size(1) fn main() {
            atomicAdd(&arguments[0], 1u);
            atomicStore(&arguments[1], 1u);
        }")]
    struct CountVertices {
        #[write]
        arguments: Buffer,
        #[dispatch]
        workgroups: Buffer,
    }
    #[raster_pass(shader = "quad.wgsl", mesh)]
    struct Indirect {
        #[color]
        color: Target,
        #[read]
        arguments: Buffer,
        #[uniform]
        quad: Quad,
    }
    impl Draw for Indirect {
        fn draw(&mut self, pass: &mut DrawPass<'_>) {
            let arguments = pass.buffer(self.arguments);
            pass.draw_indirect(arguments, 0);
        }
    }
    let rendered = exact(&gpu(), |g, screen| {
        let (workgroups, arguments) = (g.buffer(16), g.buffer(16));
        g.add(Count { counts: workgroups, amount: [3, 1, 1, 0], workgroups: 1 });
        g.add(CountVertices { arguments, workgroups });
        g.add(Indirect { color: screen, arguments, quad: Quad::all(RED, 0.0) });
    });
    assert_eq!([rendered.picture.at(1, 1), rendered.picture.at(31, 15)], [RED, NOTHING]);
}

#[test]
fn a_readback_delivers_unpadded_data_from_its_place_in_the_frame() {
    let gpu = gpu();
    let (sender, receiver) = mpsc::channel();
    let deliver = || {
        let sender = sender.clone();
        move |result: Result<tilewise::Readback, _>| {
            sender.send(result.map(|data| (data.size, data.bytes)).ok()).unwrap()
        }
    };
    let frame = |g: &Graph<'_>| {
        let (target, counts) = (g.target(Format::Rg8Unorm.size(3, 2)), g.buffer(16));
        fill(g, target, [1, 2, 3, 4]);
        g.readback(target, deliver());
        fill(g, target.rect(2, 1, 1, 1), [9; 4]);
        g.readback(target.rect(1, 1, 2, 1), deliver());
        g.add(Count { counts, amount: [7, 0, 0, 0], workgroups: 1 });
        g.readback(counts, deliver());
    };
    let mut renderer = renderer(&gpu, Schedule::Planned);
    gpu.render(&mut renderer, frame).unwrap();
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let mut delivered: Vec<_> = receiver.try_iter().flatten().collect();
    delivered.sort();
    let words = [7u32, 0, 0, 0].map(u32::to_ne_bytes).concat();
    assert_eq!(
        delivered,
        [([0, 0], words), ([2, 1], vec![1, 2, 9, 9]), ([3, 2], [1, 2].repeat(6))]
    );

    let mut dropped = gpu.device.create_command_encoder(&Default::default());
    renderer.render(&mut dropped, frame).unwrap();
    drop(dropped);
    assert_eq!(Vec::from_iter(receiver.try_iter()), [None, None, None]);
}

/// Renders `frames` frames under both schedules, and returns the one colour of each.
fn colors(gpu: &Gpu, frames: &[[u32; 2]], frame: impl Fn(&Graph<'_>, usize, Target)) -> Vec<Texel> {
    let [reference, planned] = [Schedule::Reference, Schedule::Planned].map(|schedule| {
        let mut renderer = renderer(gpu, schedule);
        let render = |(index, &size): (usize, &[u32; 2])| {
            let surface = gpu.surface(size);
            gpu.render(&mut renderer, |g| frame(g, index, g.output(&surface))).unwrap();
            Picture::of(gpu, &surface).only()
        };
        Vec::from_iter(frames.iter().enumerate().map(render))
    });
    assert_eq!(reference, planned);
    planned
}

#[test]
fn a_persistent_target_is_fresh_until_it_is_written_and_after_a_resize() {
    let colors = colors(&gpu(), &[SIZE, SIZE, SIZE, [8, 8], [8, 8]], |g, index, screen| {
        let kept = g.persistent("kept", Format::Rgba8Unorm);
        assert_eq!(g.is_fresh(kept), index != 2);
        if index == 1 {
            fill(g, kept, RED);
        }
        g.blit(kept, screen);
    });
    assert_eq!(colors, [NOTHING, RED, RED, NOTHING, NOTHING]);
}

#[test]
fn a_persistent_target_keeps_its_contents_when_it_is_put_to_a_new_use() {
    let colors = colors(&gpu(), &[[2, 1]; 2], |g, index, screen| {
        let kept = g.persistent("kept", Format::Rgba8Unorm);
        match index {
            0 => fill(g, kept, GREEN),
            _ => g.add(Scatter { src: solid(g, RED), dst: kept }),
        }
        g.blit(kept, screen);
    });
    assert_eq!(colors, [GREEN; 2]);
}

#[test]
fn histories_take_turns_and_scopes_keep_them_apart() {
    let colors = colors(&gpu(), &[SIZE; 4], |g, index, screen| {
        let [first, _] = [(1, RED), (2, BLUE)].map(|(camera, start)| {
            g.scope(camera, || {
                let History { previous, current } = g.history("trail", Format::Rgba8Unorm);
                assert_eq!(g.is_fresh(previous), index == 0);
                match index {
                    0 => fill(g, current, start),
                    // A frame that draws nothing leaves the halves where they are.
                    2 => return previous,
                    _ => g.add(Rotate { src: previous, dst: current }),
                }
                current
            })
        });
        g.blit(first, screen);
    });
    assert_eq!(colors, [RED, GREEN, GREEN, BLUE]);
}

#[test]
fn persistent_targets_can_be_freed() {
    let gpu = gpu();
    let mut renderer = renderer(&gpu, Schedule::Planned);
    let keep =
        |g: &Graph<'_>, name| fill(g, g.persistent(name, Format::Rgba8Unorm.size(2, 2)), RED);
    gpu.render(&mut renderer, |g| {
        keep(g, "map");
        g.scope("left", || g.scope(1, || keep(g, "trail")));
        g.scope("right", || keep(g, "trail"));
    })
    .unwrap();
    let mut held = vec![renderer.held().persistent];
    renderer.free_scope("left");
    held.push(renderer.held().persistent);
    renderer.free("map");
    held.push(renderer.held().persistent);
    assert_eq!(held, [3, 2, 1]);
}

#[test]
fn a_zero_sized_frame_does_nothing() {
    let gpu = gpu();
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    let minimised = gpu.texture(Format::Rgba8Unorm, [0, 0], TextureUsages::RENDER_ATTACHMENT);
    drop(scope);
    let mut renderer = renderer(&gpu, Schedule::Planned);
    gpu.render(&mut renderer, |g| custom(g, g.output(&minimised), None, |_| panic!("it is drawn")))
        .unwrap();
    assert_eq!(renderer.held().plans, 0);
}

#[test]
fn a_frame_that_is_never_submitted_leaves_persistent_targets_as_they_were() {
    let gpu = gpu();
    let (surface, mut renderer) = (gpu.surface(SIZE), renderer(&gpu, Schedule::Planned));
    let frame = |g: &Graph<'_>, paint| {
        let screen = g.output(&surface);
        let baked = g.persistent("baked", Format::Rgba8Unorm);
        let History { previous, current } = g.history("trail", Format::Rgba8Unorm);
        if g.is_fresh(baked) {
            fill(g, baked, GREEN);
        }
        fill(g, current, paint);
        g.add(Lighten { src: baked, other: Some(previous), dst: screen });
    };
    for (paint, expected) in [(RED, GREEN), (BLUE, [255, 255, 0, 255]), (RED, [0, 255, 255, 255])] {
        let mut dropped = gpu.device.create_command_encoder(&Default::default());
        renderer.render(&mut dropped, |g| frame(g, NOTHING)).unwrap();
        drop(dropped);
        gpu.render(&mut renderer, |g| frame(g, paint)).unwrap();
        assert_eq!(Picture::of(&gpu, &surface).only(), expected);
    }
}

#[test]
fn a_rectangle_of_a_rectangle_stays_inside_it() {
    let gpu = gpu();
    let rendered = exact(&gpu, |g, screen| fill(g, screen.rect(10, 5, 4, 4).rect(1, 1, 1, 1), RED));
    assert_eq!([rendered.picture.at(11, 6), rendered.picture.at(1, 1)], [RED, NOTHING]);
    assert_refused(&gpu, tilewise::Lint::AttachmentMismatch, "Fill", |g, screen| {
        fill(g, screen.rect(10, 5, 4, 4).rect(2, 2, 3, 1), RED);
    });
}

#[test]
fn a_rectangle_of_depth_can_be_read_back() {
    let gpu = gpu();
    // GL cannot copy depth.
    if is_gl(&gpu) {
        return;
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    exact(&gpu, |g, screen| {
        let (depth, sender) = (g.target(Format::Depth32Float), sender.clone());
        let quad = Quad { area: [-0.1, 0.0, 10.0 / SIZE[0] as f32, 1.0], ..Quad::left(RED, 0.25) };
        g.add(Weapon { color: screen, depth, quad });
        g.readback(depth.rect(8, 3, 4, 1), move |result| {
            sender.send(result.unwrap().bytes).unwrap()
        });
    });
    assert_eq!(receiver.recv().unwrap(), [0.25, 0.25, 1.0, 1.0].map(f32::to_ne_bytes).concat());
}

#[test]
fn a_target_of_absurd_size_is_refused_and_a_small_one_says_how_many_mips_it_has() {
    assert_refused(&gpu(), tilewise::Lint::AttachmentMismatch, "Fill", |g, _| {
        assert_eq!(g.mips_of(g.target(Format::Rgba8Unorm.size(8, 8).mips(6))), 4);
        fill(g, g.target(Format::Rgba8Unorm.size(u32::MAX, u32::MAX)), RED);
    });
}
