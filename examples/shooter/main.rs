//! A game's whole frame, written with and without care. `--careless` draws the second, and `--window`
//! shows both live.

mod frame;
mod srgb;
mod switches;
mod window;

use std::process::ExitCode;

use frame::{Look, World};
use switches::SWITCHES;

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    if arguments.iter().any(|argument| argument == "--window") {
        let result = match arguments.len() {
            1 => window::run(),
            _ => Err("`--window` takes no other flag: it has keys instead".into()),
        };
        return result
            .inspect_err(|error| eprintln!("error: {error}"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let mut flags = vec!["--window", "--careless"];
    flags.extend(SWITCHES.map(|switch| switch.flag));
    tilewise_examples::run("shooter", &flags, |example, renderer| {
        let (world, mut look) = (World::new(&example.gpu), Look::default());
        for switch in SWITCHES.iter().filter(|switch| example.has(switch.flag)) {
            switch.flip(&mut look);
        }
        let frame = if example.has("--careless") { frame::careless } else { frame::improved };
        // The last is a usual frame: it does not redraw the map, and its history has settled.
        let frames = if look.taa { 16 } else { 2 };
        (0..frames).try_for_each(|index| {
            example.gpu.render(renderer, |g| frame(g, &example.surface, &world, look, index))
        })
    })
}
