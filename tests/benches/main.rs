//! Benchmarks, each as a ratio within one run: `cargo bench --bench ratios -- [NAME [ARGUMENT]...]`.

mod allocations;
mod analysis;
mod by_hand;
mod checking;
mod examples;
mod frames;
mod planning;
mod recording;

use std::time::{Duration, Instant};

type Benchmark = fn(&[String]);

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("recording", recording::run),
    ("frames", frames::run),
    ("planning", planning::run),
    ("analysis", analysis::run),
    ("checking", checking::run),
    ("crates", checking::other_crates),
    ("building", checking::cold_build),
];

fn main() {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    for (name, run) in
        BENCHMARKS.iter().filter(|(name, _)| arguments.first().is_none_or(|chosen| chosen == name))
    {
        println!("\n## {name}\n");
        run(arguments.get(1..).unwrap_or_default());
    }
}

/// The median time of each contender. They take turns, so that a busy machine slows all alike.
fn race<const N: usize>(rounds: usize, mut contenders: [&mut dyn FnMut(); N]) -> [Duration; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            let start = Instant::now();
            contender();
            times.push(start.elapsed());
        }
    }
    times.map(|mut times| *times.select_nth_unstable(rounds / 2).1)
}
