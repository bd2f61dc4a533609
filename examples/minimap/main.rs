//! Nine frames of a UI fading in, with a minimap that only two of them draw. `--redraw` ends on one that does.

mod frame;

fn main() -> std::process::ExitCode {
    tilewise_examples::run("minimap", &["--redraw"], |example, renderer| {
        let frames = if example.has("--redraw") { 7 } else { 9 };
        (0..frames).try_for_each(|index| {
            let opacity = (index + 1) as f32 / 10.0;
            example.gpu.render(renderer, |g| {
                frame::frame(g, &example.surface, &example.scene, index, opacity)
            })
        })
    })
}
