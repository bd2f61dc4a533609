//! The analysis of every entry point, beside naga's parsing and validation of the same file.
//! It takes WGSL files, or else uses the project's own cases.

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tilewise_lint::shader::{Entries, Program, Shader, ShaderStage, Source};

pub fn run(files: &[String]) {
    let own = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../lint/tests/footprints"))
        .unwrap();
    let paths: Vec<_> = match files {
        [] => own.map(|entry| entry.unwrap().path()).collect(),
        _ => files.iter().map(PathBuf::from).collect(),
    };
    let (mut totals, mut worst) = ([Duration::ZERO; 2], (0.0, &paths[0]));
    for path in &paths {
        let source = Source::new("", &std::fs::read_to_string(path).unwrap());
        let shader = Arc::new(Shader::parse(source.clone()).unwrap());
        let of_stage = |stage| {
            shader
                .module
                .entry_points
                .iter()
                .filter(move |entry| entry.stage == stage)
                .map(|entry| entry.name.as_str())
        };
        let mut analyse = || {
            for entry in of_stage(ShaderStage::Fragment) {
                let entries = Entries {
                    entry: Some(entry),
                    vertex: of_stage(ShaderStage::Vertex).next(),
                    ..Entries::default()
                };
                black_box(Program::new(shader.clone(), entries).unwrap());
            }
        };
        let times =
            crate::race(51, [&mut || _ = black_box(Shader::parse(source.clone())), &mut analyse]);
        totals = [totals[0] + times[0], totals[1] + times[1]];
        let ratio = times[1].div_duration_f64(times[0]);
        if ratio > worst.0 {
            worst = (ratio, path);
        }
    }
    let [naga, analysis] = totals;
    println!(
        "{} shaders: naga {naga:.2?}, analysis {analysis:.2?}, ratio {:.2}",
        paths.len(),
        analysis.div_duration_f64(naga)
    );
    println!("worst ratio {:.2}, in {}", worst.0, worst.1.display());
}
