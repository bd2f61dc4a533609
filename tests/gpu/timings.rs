//! GPU time for each render pass.

use tilewise::prelude::*;

use crate::harness::*;
use crate::passes::{Noise, Scatter, Shift};

#[test]
fn each_pass_and_each_chain_is_timed() {
    let gpu = gpu();
    let (surface, mut renderer) = (gpu.surface([256, 256]), renderer(&gpu, Schedule::Planned));
    let can_time = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    assert!(can_time || is_gl(&gpu));
    assert_eq!(renderer.set_timing(true), can_time);
    for blurs in [1, 20] {
        let frame = |g: &Graph<'_>| {
            let [a, b] = [(); 2].map(|()| g.target(Format::Rgba8Unorm));
            let screen = g.output(&surface);
            g.add(Noise { dst: a, seed: 1 });
            g.chain("drift", || (0..blurs).for_each(|_| g.add(Shift { src: a, dst: a })));
            g.add(Scatter { src: a, dst: b });
            g.blit(b, screen);
        };
        gpu.render(&mut renderer, frame).unwrap();
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let timings = renderer.timings();
        let labels: Vec<_> = timings.iter().map(|timing| timing.label.as_str()).collect();
        let expected =
            if can_time { &["Noise", "drift", "clear", "Scatter", "blit"][..] } else { &[] };
        assert_eq!(labels, expected);
        assert_eq!(timings.iter().any(|timing| !timing.time.is_zero()), can_time);
    }
    renderer.set_timing(false);
    assert_eq!(renderer.timings(), []);
}
