//! Renders the careless shooter before and after `--fix`.

#[path = "fixed/shooter/frame/mod.rs"]
mod after;
#[path = "shooter/frame/mod.rs"]
mod before;

use tilewise::prelude::*;
use tilewise_examples::Gpu;

fn main() {
    let gpu = Gpu::new().unwrap();
    let surface = gpu.surface([320, 180]);
    let shoot = |frame: &dyn Fn(&mut Renderer)| {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
        frame(&mut renderer);
        (gpu.read(&surface).unwrap(), renderer.report().bytes())
    };
    let (old, old_bytes) = shoot(&|renderer| {
        let world = before::World::new(&gpu);
        gpu.render(renderer, |g| before::careless(g, &surface, &world, Default::default(), 0)).unwrap();
    });
    let (new, new_bytes) = shoot(&|renderer| {
        let world = after::World::new(&gpu);
        gpu.render(renderer, |g| after::careless(g, &surface, &world, Default::default(), 0)).unwrap();
    });
    let distance = old.iter().zip(&new).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    println!("{old_bytes} bytes became {new_bytes}, and the pictures differ by {distance}");
    assert!(distance <= 2 && new_bytes < old_bytes, "{distance}, {old_bytes}, {new_bytes}");
}
