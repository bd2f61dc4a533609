//! The `main` of every example.

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;
use std::process::ExitCode;

use tilewise::prelude::*;

use crate::{Gpu, Scene};

/// What an example's frames are drawn with.
pub struct Example {
    /// The device.
    pub gpu: Gpu,
    /// The texture that is saved in the end.
    pub surface: wgpu::Texture,
    /// The scene.
    pub scene: Scene,
    flags: Vec<String>,
}

impl Example {
    /// Whether `flag` is on the command line.
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|given| given == flag)
    }
}

/// Lets `draw` render, saves the picture as `name`.png, and prints the last frame's report.
///
/// Beside the example's own `flags`, it takes `--reference`, `--size=WxH`, and `--html`, which
/// also saves the report as `name`.html.
pub fn run(
    name: &str,
    flags: &[&str],
    draw: impl FnOnce(&Example, &mut Renderer) -> Result<(), tilewise::Error>,
) -> ExitCode {
    match try_run(name, flags, draw) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn try_run(
    name: &str,
    known: &[&str],
    draw: impl FnOnce(&Example, &mut Renderer) -> Result<(), tilewise::Error>,
) -> Result<(), Box<dyn Error>> {
    let (flags, mut size): (Vec<_>, _) = (std::env::args().skip(1).collect(), [1920, 1080]);
    let known = [&["--reference", "--html"], known].concat();
    for flag in flags.iter().filter(|flag| !known.contains(&flag.as_str())) {
        let sides = flag.strip_prefix("--size=").and_then(|size| size.split_once('x'));
        let side = |text: &str| text.parse().ok().filter(|side| (1..=8192).contains(side));
        size = sides
            .and_then(|(width, height)| Some([side(width)?, side(height)?]))
            .ok_or_else(|| format!("`{flag}` is not one of: --size=WxH {}", known.join(" ")))?;
    }
    let gpu = Gpu::new()?;
    let example = Example { surface: gpu.surface(size), scene: Scene::new(&gpu), gpu, flags };
    let mut renderer = Renderer::new(&example.gpu.device, &example.gpu.queue);
    if example.has("--reference") {
        renderer.set_schedule(Schedule::Reference);
    }
    draw(&example, &mut renderer)?;

    let path = format!("{name}.png");
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(&path)?), size[0], size[1]);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let texels = example.gpu.read(&example.surface)?;
    let colors: Vec<_> = texels.chunks(4).flat_map(|texel| &texel[..3]).copied().collect();
    encoder.write_header()?.write_image_data(&colors)?;
    println!("{}\n\nwrote {path}", renderer.report());
    if example.has("--html") {
        let path = format!("{name}.html");
        std::fs::write(&path, renderer.report().html())?;
        println!("wrote {path}");
    }
    Ok(())
}
