//! Holds the shader analysis against a GPU, on random shaders.
//!
//! `TILEWISE_SHADERS` sets how many are tried, and `TILEWISE_FIRST_SHADER` the first seed.

mod case;
mod checks;
mod grammar;
mod rig;

use std::sync::Arc;

use fastrand::Rng;
use tilewise_examples::Gpu;
use tilewise_lint::shader::analysis::{Coverage, Draw, Footprint, Primitives};
use tilewise_lint::shader::{Entries, Form, Program, Shader, Source};

use self::case::{Case, TEXTURES};
use self::rig::{MESH, Rig};
use crate::harness::gpu;

const SHADERS: u64 = 24;

/// How many claims of each kind were put to the test.
#[derive(Debug, Default)]
struct Tally {
    textures: usize,
    pixel: usize,
    with_radius: usize,
    with_unused_channels: usize,
    disproved: usize,
    full: usize,
    partial: usize,
}

fn analyse(case: &Case) -> Result<Program, String> {
    let shader =
        Shader::parse(Source::new("random.wgsl", &case.text)).map_err(|e| e.to_string())?;
    let primitives = Primitives::of(case.topology, wgpu::PolygonMode::Fill);
    let entries =
        Entries { form: case.form, vertices: case.vertices, primitives, ..Entries::default() };
    Program::new(Arc::new(shader), entries).map_err(|error| error.to_string())
}

fn check(
    gpu: &Gpu,
    rng: &mut Rng,
    case: &Case,
    program: &Program,
    tally: &mut Tally,
) -> Result<(), String> {
    let analysis = &program.analysis;
    let draw = match analysis.coverage {
        Coverage::Full(ref screen) => screen.draw,
        Coverage::Partial(draw) | Coverage::Unknown(Some(draw)) => draw,
        Coverage::Unknown(None) => Draw { vertices: MESH.len() as u32, topology: case.topology },
    };
    let rig = Rig::new(gpu, case, program, draw);
    checks::nothing_else_matters(rng, &rig, program)?;
    for reads in analysis.textures.iter().filter(|reads| !reads.differentiated) {
        tally.textures += 1;
        tally.pixel += usize::from(reads.footprint == Footprint::Pixel);
        tally.with_radius +=
            usize::from(matches!(reads.footprint, Footprint::Neighborhood { radius: Some(_) }));
        tally.with_unused_channels += usize::from(!reads.channels.is_all());
    }
    let is_full = matches!(analysis.coverage, Coverage::Full(_));
    tally.full += usize::from(is_full);
    // A discard would hide the evidence for either of the other claims.
    if analysis.discard.is_some() {
        return Ok(());
    }
    if let Coverage::Partial(_) = analysis.coverage {
        tally.partial += 1;
        checks::leaves_a_gap(&rig)?;
    }
    let is_disproved = checks::reads(program, TEXTURES[0]).is_some_and(|reads| reads.disproved);
    if is_disproved && (is_full || case.form == Form::Compute) {
        tally.disproved += 1;
        checks::is_out_of_place(rng, &rig)?;
    }
    Ok(())
}

fn claims(program: &Program) -> String {
    let lines = program.analysis.textures.iter().map(|reads| {
        let name = program.shader.name(reads.texture);
        format!("\n{name}: {:?}, {:?}", reads.footprint, reads.channels)
    });
    lines.collect()
}

#[test]
fn no_picture_refutes_the_analysis() {
    let gpu = gpu();
    let number = |name, default| std::env::var(name).map_or(default, |n| n.parse().unwrap());
    let (first, count) = (number("TILEWISE_FIRST_SHADER", 0), number("TILEWISE_SHADERS", SHADERS));
    let (mut tally, mut refuted) = (Tally::default(), Vec::new());
    for seed in first..first + count {
        let mut rng = Rng::with_seed(seed);
        let case = Case::new(&mut rng);
        let outcome = analyse(&case).and_then(|program| {
            check(&gpu, &mut rng, &case, &program, &mut tally)
                .map_err(|fault| fault + &claims(&program))
        });
        if let Err(fault) = outcome {
            println!("seed {seed}: {fault}\n{}\n", case.text);
            refuted.push(seed);
        }
    }
    println!("{tally:?}");
    assert!(refuted.is_empty(), "these seeds fail: {refuted:?}");
    // An analysis that proved nothing would pass the rest. A few seeds are too few to tell.
    if count >= SHADERS {
        assert!(tally.pixel * 5 >= tally.textures && tally.with_radius * 8 >= tally.textures);
        assert!(tally.full as u64 * 4 >= count);
        assert!(tally.partial > 0 && tally.disproved > 0 && tally.with_unused_channels > 0);
    }
}
