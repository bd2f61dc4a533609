//! The analysis and fusion of valid shaders.

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;
use tilewise_lint::shader::analysis::{self, VertexStage};
use tilewise_lint::shader::{Shader, ShaderStage, Source, Variable};

use super::mutate::{Corpus, Grammar};
use super::{fuzz, seeds, source};
use crate::project::Project;

#[rustfmt::skip]
const WGSL: Grammar = Grammar {
    statements: &[
        "$ $", "{ $ }", "if flag { $ } $", "if flag { discard; } $", "for (var n = 0; n < 3; n++) { $ } $",
        "for (var n = 9u; n >= 0u; n--) { $ } $", "loop { $ continuing { break if flag; } } $",
        "while flag { $ } $", "switch count { case 1, 2: { $ } default: {} } $", "$ flag = !flag;", "$ count += 1;",
    ],
    elements: &[],
    values: &[
        "-($)", "($) * 2", "($) / 0.5", "($) + 1", "($) - ($)", "($) * ($)", "($) / ($)", "($) % 2", "($) * 3e38",
        "($) * 2147483647", "($) << 31", "($) * count", "($) * f32(count)", "abs($)", "floor($)", "fract($)", "round($)", "sqrt($)",
        "sign($)", "saturate($)", "dpdx($)", "exp2($)", "min($, $)", "clamp($, $, $)", "mix($, $, 0.5)",
        "select($, $, flag)", "($).yx", "array($, $)[count]", "vec2f(vec2i($))", "vec2i(vec2u($))", "f32(u32($))",
    ],
};

/// What the forms above name.
const GLOBALS: &str = "\nvar<private> flag: bool;\nvar<private> count: i32;\n";

const FORMATS: [&str; 5] =
    ["Rgba8Unorm", "Rgba16Float", "Rgba8UnormSrgb", "Rg11b10Ufloat", "R8Unorm"];

/// A mutant that naga validates.
fn valid(corpus: &Corpus, rng: &mut Rng) -> Shader {
    let mut tries = (0..200).map(|_| Source::new("mutant", &(corpus.mutant(rng, 3) + GLOBALS)));
    tries.find_map(|source| Shader::parse(source).ok()).expect("some mutants are valid")
}

/// A pass struct that suits `shader`, and a value of it that reads `src` and draws to `dst`.
fn pass(name: &str, shader: &Shader, is_mesh: bool, [src, dst]: [&str; 2]) -> (String, String) {
    let (mut fields, mut values) = (String::new(), String::new());
    let entries = &shader.module.entry_points;
    let is_used = |variable: Variable| {
        (0..entries.len()).any(|entry| !shader.info.get_entry_point(entry)[variable].is_empty())
    };
    for (variable, declared) in shader.module.global_variables.iter() {
        let field = shader.name(variable);
        let (role, ty, value) =
            match (shader.texture_type(variable), format!("{:?}", declared.space)) {
                _ if !is_used(variable) => continue,
                (Some(_), _) => ("read", "Target", src),
                (_, space) if space == "Uniform" => ("uniform", "Values", "values"),
                _ => continue,
            };
        write!(fields, "#[{role}] {field}: {ty}, ").unwrap();
        write!(values, "{field}: {value}, ").unwrap();
    }
    let fragment = entries.iter().rfind(|entry| entry.stage == ShaderStage::Fragment);
    let entry = fragment.map_or("main", |entry| &entry.name);
    let has_vertices = entries.iter().any(|entry| entry.stage == ShaderStage::Vertex);
    let mesh = if is_mesh && has_vertices { ", mesh" } else { "" };
    let attribute = format!("#[raster_pass(shader = \"{name}.wgsl\", entry = \"{entry}\"{mesh})]");
    (
        format!("{attribute}\nstruct {name} {{ {fields}#[color(load = Clear)] result: Target }}\n"),
        format!("{name} {{ {values}result: {dst} }}"),
    )
}

/// Whether the two passes were fused.
fn check(folder: &Path) -> bool {
    // The planner analyses only the entries that it is given, and no compute entry.
    let text = std::fs::read_to_string(folder.join("First.wgsl")).unwrap();
    let shader = Shader::parse(Source::new("first", &text)).unwrap();
    for (index, entry) in shader.module.entry_points.iter().enumerate() {
        if entry.stage != ShaderStage::Vertex {
            analysis::analyze(&shader, Some(index), VertexStage::BuiltIn);
        }
    }
    let report = source::check(folder);
    let steps = report.graphs.iter().flat_map(|graph| &graph.plan).flat_map(|plan| &plan.steps);
    let fused = Vec::from_iter(steps.flat_map(|step| &step.shaders));
    for wgsl in &fused {
        // Where fusion fails, the plan has a comment with the cause.
        let shader = Shader::parse(Source::new("fused", wgsl));
        assert!(shader.is_ok_and(|shader| !shader.module.entry_points.is_empty()), "{wgsl}");
    }
    !fused.is_empty()
}

#[test]
fn analysis_and_fusion() {
    let texts = [seeds("lint/tests/footprints", ".wgsl"), seeds("examples", ".wgsl")].concat();
    let corpus = Corpus::new(texts.iter(), |around| around.contains(&"{"), WGSL);
    // Only these can be fused with what comes before, until they are changed.
    let is_local =
        |text: &&String| ["=pixel", "=neighborhood"].iter().any(|class| text.contains(class));
    let local = Corpus::new(texts.iter().filter(is_local), |around| around.contains(&"{"), WGSL);
    let make = |rng: &mut Rng| {
        let [first, second] = [&corpus, &local].map(|corpus| valid(corpus, rng));
        let (first_type, first_value) =
            pass("First", &first, rng.u8(..4) == 0, ["photo", "between"]);
        let (second_type, second_value) = pass("Second", &second, false, ["between", "screen"]);
        let format = rng.choice(FORMATS).unwrap();
        let frame = format!(
            "use tilewise::prelude::*;\n{first_type}{second_type}#[render_graph]
fn frame(g: &Graph, photo: &Texture, screen: &Texture, values: Values) {{
    let (photo, screen) = (g.import(photo), g.output(screen));
    let between = g.target(Format::{format});
    g.uber(|| {{ g.add({first_value}); g.add({second_value}); }});
}}"
        );
        let [first, second] = [first, second].map(|shader| shader.source.text.to_string());
        vec![("First.wgsl", first), ("Second.wgsl", second), ("mutant.rs", frame)]
    };
    fuzz(Project::new(&[]).path(), (30, 10), make, check);
}
