//! The examples beside the same frames in plain wgpu, on a real adapter. It takes the number of rounds.

use tilewise::prelude::*;
use tilewise_examples::{Gpu, Scene, teal_and_orange};

use crate::by_hand::frames::{Builder, Styles};
use crate::by_hand::{self, Pass};
use crate::examples::{deferred, grade_chain, msaa, outline, post_chain, shooter};

const SIZE: [u32; 2] = [1920, 1080];

/// One for each texture that fusion removes.
const MOST_STEPS_APART: u8 = 5;

struct Bench {
    gpu: Gpu,
    scene: Scene,
    surface: wgpu::Texture,
    rounds: usize,
}

pub fn run(arguments: &[String]) {
    let rounds = arguments.first().map_or(41, |rounds| rounds.parse().expect("a count of rounds"));
    let gpu = Gpu::new().unwrap_or_else(|error| panic!("{error}"));
    let bench = &Bench { scene: Scene::new(&gpu), surface: gpu.surface(SIZE), gpu, rounds };
    let Bench { gpu, scene, surface, .. } = bench;
    let (builder, table) = (Builder::new(gpu, surface), &teal_and_orange(gpu));
    let look =
        grade_chain::Look { exposure: true, tonemap: true, lut: true, vignette: true, grain: true };

    println!("{}, median of {rounds} frames\n", gpu.device.adapter_info().name);
    println!(
        "| Frame | Trips: careless, ideal ops, fused by hand | tilewise | Time, of careless | Of ideal ops | Of fused by hand | Pictures apart |"
    );
    println!("|---|---|---|---|---|---|---|");
    bench.compare("post_chain", builder.post_chain(), |g| post_chain::frame(g, surface, scene));
    bench.compare("grade_chain", builder.grade_chain(table), |g| {
        grade_chain::frame(g, surface, scene, table, look)
    });
    for (name, entry) in [("deferred", "fused"), ("deferred, rewritten", "forward")] {
        bench.compare(name, builder.deferred(entry), |g| deferred::frame(g, surface, scene));
    }
    bench.compare("msaa", builder.msaa(), |g| msaa::frame(g, surface, scene, 4));
    bench.compare("outline", builder.outline(), |g| outline::frame(g, surface, scene));
    bench.shooter();
}

impl Bench {
    fn wait(&self) {
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    fn compare<'a>(&self, name: &str, styles: Styles, frame: impl Fn(&Graph<'a>)) {
        let Self { gpu, scene, surface, rounds } = self;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
        let [mut careless, mut ideal, mut fused] = styles.each_ref().map(|passes| {
            move || {
                by_hand::render(gpu, passes, scene);
                self.wait();
            }
        });
        let mut tilewise = || {
            gpu.render(&mut renderer, &frame).unwrap();
            self.wait();
        };
        let mut contenders: [&mut dyn FnMut(); _] =
            [&mut careless, &mut ideal, &mut fused, &mut tilewise];
        // This also has the driver compile each shader before the race.
        let [.., theirs, ours] = contenders.each_mut().map(|render| {
            render();
            gpu.read(surface).unwrap()
        });
        let apart = ours.iter().zip(&theirs).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0);
        assert!(
            apart <= MOST_STEPS_APART,
            "{name} is {apart} steps from the frame that is fused by hand"
        );

        let [times @ .., time] = crate::race(*rounds, contenders);
        let [careless, ideal, fused] =
            styles.map(|passes| passes.iter().map(Pass::trips).sum::<u32>());
        let ratios = times.map(|other| format!("{:.2}", time.div_duration_f64(other))).join(" | ");
        println!(
            "| `{name}` | {careless}, {ideal}, {fused} | {:.1} | {ratios} | {apart}/255 |",
            renderer.report().trips()
        );
    }

    /// Both of its frames are graphs.
    fn shooter(&self) {
        let (gpu, world) = (&self.gpu, &shooter::World::new(&self.gpu));
        let mut renderers = [(); 2].map(|()| Renderer::new(&gpu.device, &gpu.queue));
        let mut frames = [shooter::careless, shooter::improved].into_iter();
        let [mut careless, mut improved] = renderers.each_mut().map(|renderer| {
            let frame = frames.next().unwrap();
            move || {
                gpu.render(renderer, |g| frame(g, &self.surface, world, Default::default(), 1))
                    .unwrap();
                self.wait();
            }
        });
        let [before, after] = crate::race(self.rounds, [&mut careless, &mut improved]);
        let [careless, improved] = renderers.map(|renderer| renderer.report().trips());
        println!(
            "| `shooter` | {careless:.1} | {improved:.1} | {:.2} | | | |",
            after.div_duration_f64(before)
        );
    }
}
