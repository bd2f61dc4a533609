//! An outline for no extra trip. `--mask` draws it with a mask and an edge filter instead.

mod frame;

fn main() -> std::process::ExitCode {
    tilewise_examples::run("outline", &["--mask"], |example, renderer| {
        let frame = if example.has("--mask") { frame::masked } else { frame::frame };
        example.gpu.render(renderer, |g| frame(g, &example.surface, &example.scene))
    })
}
