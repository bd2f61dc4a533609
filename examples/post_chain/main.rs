//! A scene with bloom, tone mapping and a vignette, and four ways to run it.

mod frame;

fn main() -> std::process::ExitCode {
    tilewise_examples::run(
        "post_chain",
        &["--separate", "--uber", "--quarter"],
        |example, renderer| {
            let frame = match () {
                () if example.has("--separate") => frame::separate,
                () if example.has("--uber") => frame::uber,
                () if example.has("--quarter") => frame::quarter,
                () => frame::frame,
            };
            example.gpu.render(renderer, |g| frame(g, &example.surface, &example.scene))
        },
    )
}
