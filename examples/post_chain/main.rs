//! A scene with bloom, tone mapping and a vignette. `--separate` leaves the uber block out.

mod frame;

fn main() -> std::process::ExitCode {
    tilewise_examples::run("post_chain", &["--separate"], |example, renderer| {
        let frame = if example.has("--separate") { frame::separate } else { frame::frame };
        example.gpu.render(renderer, |g| frame(g, &example.surface, &example.scene))
    })
}
