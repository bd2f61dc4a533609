//! Passes that are made at run time, and shaders that change while the program runs.

use std::time::Duration;

use tilewise::prelude::*;
use tilewise::{Holds, Lint, ParameterKind, Scalar, UniformType};

use crate::harness::*;
use crate::passes::{Rotate, solid};

const TINT: &str = "
    struct Look { gain: f32, _pad: f32, lift: vec4f }
    @group(0) @binding(0) var src: texture_2d<f32>;
    @group(0) @binding(1) var repeating: sampler;
    @group(1) @binding(0) var<uniform> look: Look;
    override swaps = false;

    @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        let texel = textureSample(src, repeating, uv) * look.gain + look.lift;
        return select(texel, texel.bgra, swaps);
    }";

#[test]
fn a_dynamic_pass_lists_its_parameters() {
    let tint = DynamicPass::new("Tint", TINT).unwrap();
    let listed: Vec<_> = tint.parameters().iter().map(|p| (&*p.name, p.kind.clone())).collect();
    let float = UniformType::Scalar(Scalar::F32);
    assert_eq!(
        listed,
        [
            ("src", ParameterKind::Read(Holds::Target)),
            ("repeating", ParameterKind::Sampler),
            ("gain", ParameterKind::Uniform(Some(float.clone()))),
            ("lift", ParameterKind::Uniform(Some(UniformType::Array(float.into(), 4)))),
            ("swaps", ParameterKind::Constant(Some(Scalar::Bool))),
        ]
    );
}

#[test]
fn a_dynamic_pass_fuses_with_declared_ones_and_keeps_its_plan() {
    let (gpu, tint) = (gpu(), DynamicPass::new("Tint", TINT).unwrap());
    let frame = |g: &Graph<'_>, screen, gain: f32| {
        let src = solid(g, [10, 20, 30, 40]);
        g.uber(|| {
            let fields = tint.fields().read("src", src).color(screen).uniform("gain", 9.0);
            let fields = fields.uniform("gain", gain).uniform("lift", color([1, 0, 0, 0]));
            g.add(fields.constant("swaps", true));
            g.add(Rotate { src: screen, dst: screen });
        });
    };
    let rendered = exact(&gpu, |g, screen| frame(g, screen, 2.0));
    assert_eq!(rendered.steps(), ["Fill", "Tint + Rotate"]);
    assert_eq!(rendered.picture.only(), [21, 60, 40, 80]);

    let (surface, mut renderer) = (gpu.surface(SIZE), renderer(&gpu, Schedule::Planned));
    for gain in [1.0, 2.0, 3.0] {
        gpu.render(&mut renderer, |g| frame(g, g.output(&surface), gain)).unwrap();
    }
    assert_eq!(renderer.held().plans, 1);
}

#[test]
fn a_dynamic_pass_can_compute() {
    let wgsl = "
        @group(0) @binding(0) var dst: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(8, 8) fn red(@builtin(global_invocation_id) at: vec3u) {
            textureStore(dst, at.xy, vec4f(1, 0, 0, 1));
        }
        @compute @workgroup_size(8, 8) fn blue(@builtin(global_invocation_id) at: vec3u) {
            textureStore(dst, at.xy, vec4f(0, 0, 1, 1));
        }";
    let paint = DynamicPass::new("Paint", wgsl).unwrap();
    for (entry, expected) in [("red", RED), ("blue", BLUE)] {
        let rendered = exact(&gpu(), |g, screen| {
            let dst = g.target(Format::Rgba8Unorm);
            g.add(paint.fields().entry(entry).write("dst", dst));
            g.blit(dst, screen);
        });
        assert_eq!(rendered.picture.only(), expected);
    }
}

#[test]
fn mistakes_in_a_dynamic_pass_are_errors() {
    let error = DynamicPass::new("Typo", "\nfn f() { retrun; }").unwrap_err().to_string();
    assert!(error.contains("Typo:2:") && error.contains("retrun"), "{error}");
    assert!(DynamicPass::load("no such.wgsl").unwrap_err().to_string().contains("no such.wgsl"));

    let (gpu, tint) = (gpu(), DynamicPass::new("Tint", TINT).unwrap());
    let filled_in = |g: &Graph<'_>| tint.fields().read("src", solid(g, RED)).uniform("gain", 1.0);
    assert_refused(&gpu, Lint::BindingMismatch, "Tint", |g, screen| {
        g.add(filled_in(g).color(screen))
    });
    assert_refused(&gpu, Lint::BindingMismatch, "Tint", |g, screen| {
        g.add(filled_in(g).uniform("lift", 1u32).color(screen));
    });
    let error = refusal(&gpu, |g, _| g.add(filled_in(g)));
    assert!(error.to_string().contains("nothing to draw to"), "{error}");
}

#[test]
fn an_edit_is_taken_up_and_a_broken_one_keeps_the_last_good_shader() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("l'été paint.wgsl");
    let save = |ty: &str, value: &str| {
        let wgsl = format!("@fragment fn main() -> @location(0) {ty} {{\r\n return {value}; }}");
        std::fs::write(&path, wgsl).unwrap();
    };
    save("vec4f", "vec4f(1, 0, 0, 1)");
    let (gpu, paint) = (gpu(), DynamicPass::load(&path).unwrap());
    let (surface, mut renderer) = (gpu.surface(SIZE), renderer(&gpu, Schedule::Planned));
    let mut look = || {
        std::thread::sleep(Duration::from_millis(210));
        gpu.render(&mut renderer, |g| g.add(paint.fields().color(g.output(&surface)))).unwrap();
        let errors = String::from_iter(renderer.reload_errors().map(ToString::to_string));
        (Picture::of(&gpu, &surface).only(), errors)
    };
    assert_eq!(look(), (RED, String::new()));
    save("vec4f", "vec4f(0, 1, 0, 1)");
    assert_eq!(look(), (GREEN, String::new()));

    save("vec4f", "missing");
    let (texel, errors) = look();
    assert!(texel == GREEN && errors.contains("paint.wgsl:2:9"), "{errors}");
    save("vec4u", "vec4u(1)");
    let (texel, errors) = look();
    assert!(texel == GREEN && errors.contains("attachment_mismatch"), "{errors}");
    std::fs::remove_file(&path).unwrap();
    assert_eq!(look().0, GREEN);

    save("vec4f", "vec4f(0, 0, 1, 1)");
    assert_eq!(look(), (BLUE, String::new()));
}
