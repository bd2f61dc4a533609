//! A second camera that costs nothing until it is used. `--no-aim` lowers the scope.

mod frame;

fn main() -> std::process::ExitCode {
    tilewise_examples::run("scope", &["--no-aim"], |example, renderer| {
        let is_aiming = !example.has("--no-aim");
        example
            .gpu
            .render(renderer, |g| frame::frame(g, &example.surface, &example.scene, is_aiming))
    })
}
