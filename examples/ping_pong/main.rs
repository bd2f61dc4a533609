//! Ten blurs as passes, as a `--chain` or as one `--raw` pass. `--many` makes it a hundred.

mod frame;

fn main() -> std::process::ExitCode {
    tilewise_examples::run("ping_pong", &["--chain", "--raw", "--many"], |example, renderer| {
        let tilewise_examples::Example { gpu, surface, scene, .. } = example;
        let blurs = if example.has("--many") { 100 } else { 10 };
        if example.has("--raw") {
            let pipeline = frame::BlurPipeline::new(&gpu.device);
            return gpu.render(renderer, |g| frame::raw(g, surface, scene, blurs, &pipeline));
        }
        let frame = if example.has("--chain") { frame::chain } else { frame::passes };
        gpu.render(renderer, |g| frame(g, surface, scene, blurs))
    })
}
