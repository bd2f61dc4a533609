//! What is left of a renderer after a panic or a lost device.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use tilewise::Error;
use tilewise::prelude::*;
use tilewise_examples::Gpu;

use crate::harness::*;
use crate::passes::*;

#[raster_pass]
struct Faulty {
    #[color]
    dst: Target,
    panics: bool,
    _held: Rc<()>,
}

impl Draw for Faulty {
    fn draw(&mut self, _: &mut DrawPass<'_>) {
        assert!(!self.panics, "as the test asks");
    }
}

#[test]
fn a_panic_in_a_draw_or_a_graph_leaves_the_renderer_as_it_was() {
    let gpu = gpu();
    let (surface, mut renderer) = (gpu.surface(SIZE), renderer(&gpu, Schedule::Planned));
    let held = Rc::new(());
    let mut render = |in_draw: bool, in_graph: bool| {
        let frame = |g: &Graph<'_>| {
            let (screen, trail) = (g.output(&surface), g.history("trail", Format::Rgba8Unorm));
            if g.is_fresh(trail.previous) {
                g.clear(trail.previous, color(RED));
            }
            g.add(Rotate { src: trail.previous, dst: trail.current });
            g.blit(trail.current, screen);
            g.add(Faulty { dst: screen, panics: in_draw, _held: held.clone() });
            assert!(!in_graph, "as the test asks");
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| gpu.render(&mut renderer, frame).unwrap()));
        assert_eq!(Rc::strong_count(&held), 1, "the passes are dropped");
        outcome.ok().map(|()| Picture::of(&gpu, &surface).only())
    };
    let texels = [(true, false), (false, false), (true, false), (false, true), (false, false)]
        .map(|(a, b)| render(a, b));
    assert_eq!(texels, [None, Some(GREEN), None, None, Some(BLUE)]);
}

#[test]
fn a_lost_device_is_reported() {
    for (has_uniforms, is_plan_new) in [(false, false), (true, false), (true, true)] {
        // A device of its own, while no other test has one.
        let (_turn, gpu) = (gpu(), Gpu::new().unwrap());
        let (surface, mut renderer) = (gpu.surface(SIZE), renderer(&gpu, Schedule::Planned));
        let mut render = |has_effect| {
            gpu.render(&mut renderer, |g| {
                let screen = g.output(&surface);
                match has_uniforms {
                    true => g.add(Noise { dst: screen, seed: 1 }),
                    false => g.clear(screen, color(RED)),
                }
                if has_effect {
                    g.add(Rotate { src: screen, dst: screen });
                }
            })
        };
        render(false).unwrap();
        gpu.device.destroy();
        for _ in 0..2 {
            let outcome = render(is_plan_new);
            assert!(matches!(outcome, Err(Error::DeviceLost)), "{outcome:?}");
        }
    }
}

#[test]
fn a_renderer_can_move_to_another_thread() {
    let renderer = renderer(&gpu(), Schedule::Planned);
    assert_eq!(std::thread::spawn(move || renderer.held().plans).join().unwrap(), 0);
}
