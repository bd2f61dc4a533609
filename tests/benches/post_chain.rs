//! The `post_chain` example beside the same frame in plain wgpu. It takes the number of rounds.

use tilewise::prelude::*;
use tilewise_examples::{Gpu, Scene};

use crate::by_hand::{PostChain, Style};

#[expect(dead_code, reason = "only one of the example's frames is measured")]
#[path = "../../examples/post_chain/frame.rs"]
mod example;

const SIZE: [u32; 2] = [1920, 1080];

/// One for each texture that fusion removes.
const MOST_STEPS_APART: u8 = 4;

pub fn run(arguments: &[String]) {
    let rounds = arguments.first().map_or(101, |rounds| rounds.parse().expect("a count of rounds"));
    let gpu = Gpu::new().unwrap_or_else(|error| panic!("{error}"));
    let (scene, surface) = (Scene::new(&gpu), gpu.surface(SIZE));
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
    let wait = || _ = gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();

    let frames = [Style::Careless, Style::IdealOps, Style::Fused]
        .map(|style| PostChain::new(&gpu, style, &surface));
    let [mut careless, mut ideal, mut fused] = frames.each_ref().map(|frame| {
        || {
            frame.render(&gpu, &scene);
            wait();
        }
    });
    let mut tilewise = || {
        gpu.render(&mut renderer, |g| example::frame(g, &surface, &scene)).unwrap();
        wait();
    };
    let mut contenders: [&mut dyn FnMut(); _] =
        [&mut careless, &mut ideal, &mut fused, &mut tilewise];

    // This also has the driver compile each shader before the race.
    let pictures = contenders.each_mut().map(|render| {
        render();
        gpu.read(&surface).unwrap()
    });
    let distances = pictures.each_ref().map(|picture| {
        picture.iter().zip(&pictures[0]).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0)
    });
    assert!(distances.iter().all(|&steps| steps <= MOST_STEPS_APART), "{distances:?} steps apart");

    let times = crate::race(rounds, contenders);
    println!("{}, median of {rounds} frames\n", gpu.device.adapter_info().name);
    println!("| Frame | Time | Of ideal ops | Of fused by hand | From the careless picture |");
    println!("|---|---|---|---|---|");
    let names = ["careless", "ideal ops", "fused by hand", "tilewise"];
    for ((name, time), distance) in names.iter().zip(times).zip(distances) {
        let [of_ideal, of_fused] = [times[1], times[2]].map(|other| time.div_duration_f64(other));
        println!("| {name} | {time:.1?} | {of_ideal:.2} | {of_fused:.2} | {distance}/255 |");
    }
}
