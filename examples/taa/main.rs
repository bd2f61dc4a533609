//! Sixteen frames of temporal anti-aliasing. `--first` stops after one, with its jagged edges.

mod frame;

fn main() -> std::process::ExitCode {
    tilewise_examples::run("taa", &["--first"], |example, renderer| {
        let frames = if example.has("--first") { 1 } else { 16 };
        (0..frames).try_for_each(|index| {
            example
                .gpu
                .render(renderer, |g| frame::frame(g, &example.surface, &example.scene, index))
        })
    })
}
