//! Shaders that are too big to follow end as `arbitrary`, within a small stack.

use std::thread;

use super::{describe, fragment, variable};
use crate::Site;
use crate::frame::state::ColorState;
use crate::frame::{Field, Gap, PassDecl, PassKind, PassType, Role, ShaderDecl};
use crate::shader::analysis::{Analysis, VertexStage, analyze};

fn on_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    let builder = thread::Builder::new().stack_size(bytes);
    thread::scope(|scope| builder.spawn_scoped(scope, work).unwrap().join().unwrap())
}

/// The footprint of `src`, and the other facts, from an analysis on half of a thread's usual stack.
fn analysed(items: &str, body: &str) -> (String, Analysis) {
    // naga's parser needs far more stack for these than the analysis may.
    let shader = on_stack(256 << 20, || fragment(items, body).shader);
    let analysis = on_stack(1 << 20, || analyze(&shader, Some(0), VertexStage::BuiltIn));
    (describe(analysis.reads(variable(&shader, "src")).unwrap()), analysis)
}

/// Functions `link0` to `link{depth}`. Each has `body`, where `inner` is the one before.
fn chain(depth: usize, body: &str) -> String {
    let link = |n: usize| {
        let body = body.replace("inner", &format!("link{}", n - 1));
        format!("fn link{n}(p: vec2i) -> vec2i {{ {body} }}\n")
    };
    (1..=depth).map(link).collect::<String>() + "fn link0(p: vec2i) -> vec2i { return p; }"
}

#[test]
fn repeated_calls_are_followed_once() {
    let items = chain(60, "return inner(inner(p));");
    assert_eq!(analysed(&items, "return textureLoad(src, link60(p), 0);").0, "pixel");
}

#[test]
fn a_call_tree_that_never_repeats_is_given_up_with_every_effect_assumed() {
    let items = chain(60, "return inner(inner(p + 1));");
    let body = "let c = textureLoad(src, link60(p), 0); if c.a < 0.5 { discard; } return dpdx(c);";
    let (footprint, analysis) = analysed(&items, body);
    assert_eq!(footprint, "arbitrary");
    assert!(analysis.discard.is_some() && analysis.derivatives && !analysis.side_effects);
    assert!(analysis.textures[0].differentiated && analysis.textures[0].channels.is_all());
    assert_eq!(analysis.textures.len(), 1);
}

#[test]
fn deep_calls_are_given_up() {
    for body in ["return inner(p);", "loop { if u.count > 0 { return inner(p); } } return p;"] {
        let (footprint, _) =
            analysed(&chain(1000, body), "return textureLoad(src, link1000(p), 0);");
        assert_eq!(footprint, "arbitrary");
    }
}

#[test]
fn a_long_expression_is_followed() {
    let step = |n| format!("let a{} = a{n} + 1 - 1;", n + 1);
    let steps: String = (0..500).map(step).collect();
    let body = format!("let a0 = p; {steps} return textureLoad(src, a500, 0);");
    assert_eq!(analysed("", &body).0, "pixel");
}

#[test]
fn long_loops_are_summed_up() {
    let open = "for (var i = 0; i < 1000000; i++) {".repeat(4);
    let body = format!("var c = vec4f(); {open} c += textureLoad(src, p, 0); }}}}}}}} return c;");
    assert_eq!(analysed("", &body).0, "pixel");
}

#[test]
fn deeply_nested_loops_are_given_up() {
    let (open, close) = ("for (var i = 0; i < u.count; i++) {".repeat(40), "}".repeat(40));
    let body = format!("var c = vec4f(); {open} c += textureLoad(src, p, 0); {close} return c;");
    assert_eq!(analysed("", &body).0, "arbitrary");
}

#[test]
fn huge_and_deep_types_are_summed_up() {
    let nest = |n| format!("struct S{} {{ a: S{n} }}", n + 1);
    let wrap = |n| format!("let s{} = S{}(s{n});", n + 1, n + 1);
    let items = (0..200).map(nest).collect::<String>() + "struct S0 { a: vec2i }";
    let body = format!(
        "let s0 = S0(p); {} var deep = s200;
        var grid: array<array<vec2i, 1000>, 1000>;
        grid[u.count][3] = p;
        return textureLoad(src, grid[1][3] + deep{}, 0);",
        (0..200).map(wrap).collect::<String>(),
        ".a".repeat(201),
    );
    assert_eq!(analysed(&items, &body).0, "arbitrary");
}

#[test]
fn many_textures_keep_their_own_footprints() {
    let declare = |n| format!("@group(1) @binding({n}) var t{n}: texture_2d<f32>;");
    let read = |n| format!("c += textureLoad(t{n}, p + 1, 0);");
    let items: String = (0..70).map(declare).collect();
    let taps: String = (0..70).map(read).collect();
    let body = format!("var c = vec4f(); {taps} return c + textureLoad(src, p, 0);");
    let (footprint, analysis) = analysed(&items, &body);
    assert_eq!((footprint.as_str(), analysis.textures.len()), ("pixel", 71));
}

#[test]
fn a_discard_that_was_never_reached_is_only_assumed() {
    let items = chain(60, "return inner(inner(p + 1));") + "const CUT = false;";
    let read = "let c = textureLoad(src, link60(p), 0);";
    let gap = |body: String| {
        let mut decl = PassDecl::new("Huge", PassKind::Fullscreen, Site::default());
        let source = Some(fragment(&items, &body).shader.source.clone());
        decl.shader = Some(ShaderDecl { source, ..ShaderDecl::default() });
        decl.fields = vec![Field::new("out", Role::Color(ColorState::default()), Site::default())];
        PassType::new(decl).gap(0, |_| true)
    };
    assert_eq!(gap(format!("{read} return c;")), None);
    assert_eq!(gap(format!("{read} if CUT {{ discard; }} return c;")), Some(Gap::Unproven));
    let reached = gap(format!("if p.x > 3 {{ discard; }} {read} return c;"));
    assert!(matches!(reached, Some(Gap::Discard(_))));
}
