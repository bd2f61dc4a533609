//! Colour grading in one shader. `--separate` leaves the uber block out, and the other flags an effect each.

mod frame;

const FLAGS: &[&str] =
    &["--separate", "--no-exposure", "--no-tonemap", "--no-lut", "--no-vignette", "--no-grain"];

fn main() -> std::process::ExitCode {
    tilewise_examples::run("grade_chain", FLAGS, |example, renderer| {
        let table = tilewise_examples::teal_and_orange(&example.gpu);
        let look = frame::Look {
            exposure: !example.has("--no-exposure"),
            tonemap: !example.has("--no-tonemap"),
            lut: !example.has("--no-lut"),
            vignette: !example.has("--no-vignette"),
            grain: !example.has("--no-grain"),
        };
        let frame = if example.has("--separate") { frame::separate } else { frame::frame };
        example.gpu.render(renderer, |g| frame(g, &example.surface, &example.scene, &table, look))
    })
}
