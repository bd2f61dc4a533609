//! The CPU time of a cached frame, from a new encoder to its submission, on wgpu's noop back end.
//! It takes counts of passes.

use std::hint::black_box;

use tilewise::prelude::*;
use tilewise_examples::{Camera, Gpu, Scene};

use crate::by_hand::{self, frames::Builder};
use crate::examples::ping_pong;

const SIZE: [u32; 2] = [256, 256];

/// About how many passes are timed together.
const BATCH: u32 = 2000;
const ROUNDS: usize = 101;

pub fn run(arguments: &[String]) {
    let given =
        Vec::from_iter(arguments.iter().map(|count| count.parse().expect("a count of passes")));
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let gpu = &Gpu { device, queue };
    let (scene, surface) = (&Scene::new(gpu), &gpu.surface(SIZE));
    let pipeline = &ping_pong::BlurPipeline::new(&gpu.device);
    let camera = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 80,
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::UNIFORM,
        mapped_at_creation: false,
    });
    println!(
        "| Passes | By hand | As passes | As a chain | As one raw pass |\n|---|---|---|---|---|"
    );
    for passes in if given.is_empty() { vec![5, 10, 20, 50, 100, 1000] } else { given } {
        // The scene and the blit to the screen are passes too.
        let (blurs, frames) = (passes - 2, BATCH / passes);
        let ready = Builder::new(gpu, surface).ping_pong(blurs as usize);
        // Like a game, it makes a view of the window's texture and works out its camera each frame.
        let mut plain = || {
            for _ in 0..frames {
                let _view = surface.create_view(&Default::default());
                let matrix = Camera::main(black_box(SIZE)).view_projection.to_cols_array();
                gpu.queue.write_buffer(&camera, 0, matrix.map(f32::to_ne_bytes).as_flattened());
                by_hand::render(gpu, &ready, scene);
            }
        };
        let [mut apart, mut chain, mut raw] = [0, 1, 2].map(|form| {
            let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
            move || {
                for _ in 0..frames {
                    let rendered = gpu.render(&mut renderer, |g| match form {
                        0 => ping_pong::passes(g, surface, scene, blurs),
                        1 => ping_pong::chain(g, surface, scene, blurs),
                        _ => ping_pong::raw(g, surface, scene, blurs, pipeline),
                    });
                    rendered.unwrap();
                }
            }
        });
        let [plain, times @ ..] =
            crate::race(ROUNDS, [&mut plain, &mut apart, &mut chain, &mut raw]);
        let ratios = times.map(|time| format!("{:.2}", time.div_duration_f64(plain))).join(" | ");
        println!("| {passes} | {:.0?} | {ratios} |", plain / frames);
    }
}
