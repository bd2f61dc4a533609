//! Tests of the analysis, from WGSL to facts.

mod arithmetic;
mod cases;
mod coordinates;
mod coverage;
mod effects;
mod limits;

use std::sync::Arc;

use super::{Analysis, Footprint, TextureReads};
use crate::shader::{Entries, Program, Shader, Source, Variable};

/// Declarations that every snippet may use.
const PRELUDE: &str = "
    struct Params { amount: f32, count: i32, size: vec2f, transform: mat4x4f }
    @group(0) @binding(0) var src: texture_2d<f32>;
    @group(0) @binding(1) var other: texture_2d<f32>;
    @group(0) @binding(2) var samp: sampler;
    @group(0) @binding(3) var<uniform> u: Params;
    override knob: f32 = 0.0;
";

fn parse(text: &str) -> Shader {
    Shader::parse(Source::new("test.wgsl", text)).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn program(text: &str, entries: Entries<'_>) -> Program {
    Program::new(Arc::new(parse(text)), entries).unwrap()
}

/// A fragment entry with `body`, after the prelude and `items`.
fn fragment(items: &str, body: &str) -> Program {
    let text = format!(
        "{items}{PRELUDE}
        @fragment fn fs(@builtin(position) pos: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {{
            let p = vec2i(pos.xy);
            let dims = vec2i(textureDimensions(src));
            let size = vec2f(dims);
            {body}
        }}"
    );
    program(&text, Entries::default())
}

fn variable(shader: &Shader, name: &str) -> Variable {
    let mut variables = shader.module.global_variables.iter();
    variables.find(|&(handle, _)| shader.name(handle) == name).unwrap().0
}

fn reads<'a>(program: &'a Program, name: &str) -> &'a TextureReads {
    let reads = program.analysis.reads(variable(&program.shader, name));
    reads.unwrap_or_else(|| panic!("`{name}` is not read in\n{}", program.shader.source.text))
}

/// A footprint in a few words: `pixel`, `neighborhood:2!` or `arbitrary`. `!` marks a disproved one.
fn describe(reads: &TextureReads) -> String {
    let class = match reads.footprint {
        Footprint::Pixel => "pixel".to_owned(),
        Footprint::Neighborhood { radius: None } => "neighborhood:any".to_owned(),
        Footprint::Neighborhood { radius: Some(r) } => format!("neighborhood:{r}"),
        Footprint::Arbitrary => "arbitrary".to_owned(),
    };
    class + if reads.disproved { "!" } else { "" }
}

/// Checks each row's expectation against what `outcome` makes of its input, and lists all misses.
fn check(rows: &[(&str, &str)], outcome: impl Fn(&str) -> String) {
    let misses = rows.iter().filter_map(|&(input, expected)| {
        let found = outcome(input);
        (found != expected).then(|| format!("{input}\n    expected {expected}, found {found}"))
    });
    let misses: Vec<_> = misses.collect();
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
}

/// The facts about a compute entry.
fn compute(text: &str) -> (Shader, Analysis) {
    let shader = parse(text);
    let analysis = super::analyze(&shader, Some(0), super::VertexStage::BuiltIn);
    (shader, analysis)
}
