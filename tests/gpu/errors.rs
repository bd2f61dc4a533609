//! An incorrect frame gives an error that names the pass, and never a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tilewise::Lint;
use tilewise::prelude::*;
use wgpu::TextureUsages;

use crate::harness::*;
use crate::passes::*;

#[test]
fn correctness_lints_refuse_the_frame() {
    let (gpu, quad) = (gpu(), Quad::all(RED, 0.5));
    assert_refused(&gpu, Lint::ReadBeforeWrite, "Rotate", |g, dst| {
        g.add(Rotate { src: g.target(Format::Rgba8Unorm), dst })
    });
    assert_refused(&gpu, Lint::ReadBeforeWrite, "Glass", |g, color| {
        g.add(Glass { color, depth: g.target(Format::Depth32Float), quad })
    });
    assert_refused(&gpu, Lint::ReadAfterDiscard, "Discarding", |g, color| {
        g.add(Discarding { color, depth: None, quad })
    });
    assert_refused(&gpu, Lint::BindingMismatch, "Rotate", |g, dst| {
        g.add(Rotate { src: g.target(Format::R32Uint), dst })
    });
    for depth in [
        Format::Depth32Float.div(2),
        Format::Depth32Float.samples(4),
        Format::R32Float.into(),
        Format::Depth32Float.div(0),
    ] {
        assert_refused(&gpu, Lint::AttachmentMismatch, "Weapon", |g, color| {
            g.add(Weapon { color, depth: g.target(depth), quad })
        });
    }
    assert_refused(&gpu, Lint::AttachmentMismatch, "Fill", |g, screen| fill(g, screen.mip(1), RED));
    assert_refused(&gpu, Lint::AttachmentMismatch, "Fill", |g, screen| {
        fill(g, screen.rect(30, 0, 4, 4), RED)
    });
    let unsampled = gpu.texture(Format::Rgba8Unorm, SIZE, TextureUsages::RENDER_ATTACHMENT);
    assert_refused(&gpu, Lint::AttachmentMismatch, "Rotate", |g, dst| {
        g.add(Rotate { src: g.import(&unsampled), dst })
    });
}

#[track_caller]
fn assert_says(error: &tilewise::Error, words: &[&str]) {
    let text = error.to_string();
    assert!(words.iter().chain(&["gpu/"]).all(|word| text.contains(word)), "{text}");
}

#[test]
fn what_the_device_refuses_names_the_pass() {
    let gpu = gpu();
    let through = |shape: tilewise::Shape| {
        refusal(&gpu, |g, screen| {
            let color = g.target(shape);
            g.add(Next { color, depth: None, resolved: None, quad: Quad::all(RED, 0.0) });
            custom(g, screen, Some(color), |_| {});
        })
    };
    for shape in [
        Format::Rgba8Unorm.size(1 << 20, 1),
        Format::Rgba8Unorm.samples(16),
        Format::Rgba32Float.into(),
        Format::Rgb9e5Ufloat.into(),
    ] {
        assert_says(&through(shape), &["in pass `Next`"]);
    }
    assert_says(
        &refusal(&gpu, |g, _| {
            g.add(Count {
                counts: g.import_buffer(&storage(&gpu)),
                amount: [0; 4],
                workgroups: u32::MAX,
            })
        }),
        &["`Count`", "workgroups"],
    );
    let too_deep = refusal(&gpu, |g, color| {
        let depth = g.target(Format::Depth32Float);
        g.clear(depth, 2.0);
        g.add(Next { color, depth: Some(depth), resolved: None, quad: Quad::all(RED, 0.0) });
    });
    assert_says(&too_deep, &["`Next`", "between 0 and 1"]);
}

fn storage(gpu: &tilewise_examples::Gpu) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 16,
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: false,
    })
}

#[test]
fn a_handle_from_another_frame_is_refused() {
    let (gpu, kept) = (gpu(), std::cell::Cell::new(None));
    exact(&gpu, |g, screen| {
        kept.set(Some(screen));
        fill(g, screen, RED);
    });
    assert_says(&refusal(&gpu, |g, _| fill(g, kept.get().unwrap(), RED)), &["another frame"]);
}

#[test]
fn a_target_cannot_follow_an_output_that_is_not_there() {
    let gpu = gpu();
    let error =
        gpu.render(&mut renderer(&gpu, Schedule::Planned), |g| _ = solid(g, RED)).unwrap_err();
    assert_says(&error, &["g.output"]);
}

#[test]
fn touching_an_undeclared_target_names_the_missing_attribute() {
    #[raw_pass(allow(unmarked_target))]
    struct Sneak {
        #[write]
        dst: Target,
        src: Target,
    }
    impl Record for Sneak {
        fn record(&mut self, pass: &mut RawPass<'_>) {
            CopyCorner { src: self.src, dst: self.dst }.record(pass);
        }
    }
    let gpu = gpu();
    let (surface, mut encoder) =
        (filled(&gpu, SIZE, RED), gpu.device.create_command_encoder(&Default::default()));
    let result = renderer(&gpu, Schedule::Planned)
        .render(&mut encoder, |g| g.add(Sneak { dst: g.output(&surface), src: solid(g, RED) }));
    assert_says(&result.unwrap_err(), &["`Sneak`", "`#[read]`"]);
    drop(encoder.finish());
}

#[test]
fn a_panic_in_the_users_code_leaves_the_renderer_usable() {
    let gpu = gpu();
    let (surface, mut renderer) = (gpu.surface(SIZE), renderer(&gpu, Schedule::Planned));
    let kept = |g: &Graph<'_>| g.persistent("kept", Format::Rgba8Unorm.size(1, 1));
    gpu.render(&mut renderer, |g| fill(g, kept(g), BLUE)).unwrap();
    assert!(
        catch_unwind(AssertUnwindSafe(|| gpu.render(&mut renderer, |_| panic!("in the graph"))))
            .is_err()
    );
    assert!(
        catch_unwind(AssertUnwindSafe(|| gpu.render(&mut renderer, |g| custom(
            g,
            g.output(&surface),
            None,
            |_| panic!("in a draw")
        ))))
        .is_err()
    );
    gpu.render(&mut renderer, |g| g.blit(kept(g), g.output(&surface))).unwrap();
    assert_eq!(Picture::of(&gpu, &surface).only(), BLUE);
}
