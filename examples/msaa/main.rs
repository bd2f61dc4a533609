//! 4× MSAA for one trip. `--no-msaa` draws with one sample.

mod frame;

fn main() -> std::process::ExitCode {
    tilewise_examples::run("msaa", &["--no-msaa"], |example, renderer| {
        let samples = if example.has("--no-msaa") { 1 } else { 4 };
        example.gpu.render(renderer, |g| frame::frame(g, &example.surface, &example.scene, samples))
    })
}
