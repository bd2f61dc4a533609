//! A G-buffer and its lighting.

mod frame;

fn main() -> std::process::ExitCode {
    tilewise_examples::run("deferred", &[], |example, renderer| {
        example.gpu.render(renderer, |g| frame::frame(g, &example.surface, &example.scene))
    })
}
