//! Input that is too large, too deep or without end. Each run has a cap on memory and processor time.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use crate::package::Package;
use crate::project::{Project, text};

const MANY: usize = 100_000;
const TOO_DEEP: &str = "it nests more than 4000 deep";
const NOT_FOLLOWED: &str = "this could not be followed";
const FOLLOWED: &str = "followed 1 of 1 graph in full";

/// Runs the command, which must exit with `status` and say all of `words`.
#[track_caller]
fn says(project: &Project, arguments: &str, status: i32, words: &[&str]) {
    if !cfg!(target_os = "linux") {
        return drop(project.says(arguments, status, words));
    }
    let script = format!("ulimit -v 1500000; ulimit -t 100; exec \"$0\" {arguments}");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_cargo-tilewise")]).env("NO_COLOR", "1");
    let output = command.current_dir(project.path()).output().unwrap();
    let (code, text) = (output.status.code(), text(&output));
    let is_said = words.iter().all(|words| text.contains(words));
    assert!(code == Some(status) && is_said, "`{arguments}` gave {code:?}:\n{text:.2000}");
}

fn each(count: usize, text: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| text(index, index + 1)).collect()
}

/// A crate with `items`, and a graph that begins with `body`.
fn graph(items: &str, body: &str) -> String {
    format!(
        "use tilewise::prelude::*;\n#[raster_pass] struct Paint {{ #[color] dst: Target }}\n{items}
        #[render_graph] fn frame(g: &Graph<'_>, s: &wgpu::Texture, o: &Options) {{
            let dst = g.output(s); {body} g.add(Paint {{ dst }});
        }}"
    )
}

#[track_caller]
fn crate_says(items: &str, body: &str, status: i32, words: &[&str]) {
    says(&Project::new(&[("lib.rs", &graph(items, body))]), "lib.rs", status, words);
}

/// Statements that nest about `depth` deep, each in its own way.
fn nests(depth: usize) -> [String; 11] {
    let around = |open: &str, core: &str, close: &str| {
        format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    let steps = "+1".repeat(depth.isqrt());
    [
        around("(", "1", ")") + ";",
        around("{", "", "}"),
        around("mod a {", "", "}"),
        around("", "1", "+1") + ";",
        around("", "o", ".a()") + ";",
        around("!", "o", "") + ";",
        around("|a, b| ", "1", "") + ";",
        around("if o {} else ", "{}", ""),
        around("vec![", "", "]") + ";",
        format!("let x: {};", around("A<B, ", "C", ">")),
        // No bracket and no chain is long here, but each chain stands on the one before.
        format!("{}1{};", "(".repeat(depth.isqrt()), format!("{steps})").repeat(depth.isqrt())),
    ]
}

#[test]
fn deep_rust_is_refused() {
    for body in nests(MANY) {
        crate_says("", &body, 2, &[TOO_DEEP, "lib.rs:5:"]);
    }
}

#[test]
fn rust_within_the_limit_is_checked() {
    for body in nests(1_000) {
        crate_says("// RenderPassColorAttachment", &body, 0, &[FOLLOWED]);
    }
}

#[test]
fn long_lists_are_not_deep() {
    let items = [
        "/// A line.\n".repeat(5_000) + "const A: u8 = 0;",
        format!("const B: [u8; 1] = [{}];", "1 << 2 | 3, f::<u8>(|a, b| a || b), ".repeat(2_100)),
        format!("fn f() {{ match a {{ {} }} }}", "(a, b) if a < b => {} ".repeat(5_000)),
        "#[inline] fn f() -> Vec<u8> {} ".repeat(2_100),
    ];
    crate_says(&items.concat(), "", 0, &[FOLLOWED]);
}

#[test]
fn long_graphs_end() {
    let add = "g.add(Paint { dst });";
    crate_says("", &format!("for _ in 0..1000000 {{ {add} }}"), 0, &[FOLLOWED]);
    let nested = format!("for _ in 0..1000 {{ for _ in 0..1000 {{ {add} }} }}");
    crate_says("", &nested, 0, &[NOT_FOLLOWED]);
    crate_says("", &each(10_000, |n, _| format!("if o.a{n} {{}}")), 0, &[FOLLOWED]);
}

#[test]
fn values_that_multiply_are_not_followed() {
    crate_says("", &"let dst = (dst, dst);".repeat(60), 0, &[NOT_FOLLOWED]);
    crate_says("", "let a = [[[[[[dst; 64]; 64]; 64]; 64]; 64]; 64];", 0, &[NOT_FOLLOWED]);
}

#[test]
fn recursion_ends() {
    crate_says("", "frame(g, s, o); frame(g, s, o);", 0, &[NOT_FOLLOWED]);
    crate_says("const A: u32 = A + A;", "let a = A;", 0, &[NOT_FOLLOWED]);
    let imports = "use self::A as B; use self::B as A; use m::*; mod m { pub use super::*; }";
    crate_says(imports, "g.add(A { dst }); g.add(C { dst });", 0, &[NOT_FOLLOWED]);
    // Each function is within the limit, but they call each other from their depths.
    let (open, close) = ("(".repeat(3_900), ")".repeat(3_900));
    let helpers = each(30, |n, next| format!("fn f{n}(g: &Graph) {{ {open} f{next}(g) {close} }}"));
    crate_says(&helpers, "f0(g);", 0, &[NOT_FOLLOWED]);
}

#[test]
fn modules_that_name_themselves_or_multiply_end() {
    let root = graph("mod a; #[path = \"lib.rs\"] mod again;", "");
    let back = "#[path = \"./lib.rs\"] mod root; #[path = \"a.rs\"] mod same;";
    says(&Project::new(&[("lib.rs", &root), ("a.rs", back)]), "lib.rs", 0, &[FOLLOWED]);

    let project = Project::new(&[("lib.rs", &graph("mod m0;", ""))]);
    for (n, next) in (0..40).zip(1..) {
        let twice = format!("#[path = \"m{next}.rs\"] mod a; #[path = \"m{next}.rs\"] mod b;");
        std::fs::write(project.path().join(format!("m{n}.rs")), twice).unwrap();
    }
    says(&project, "lib.rs", 2, &["it is more than 256 modules of one crate", "m39.rs"]);
}

/// Has `make` put something in the place of a module, of a pass's shader and of a trace.
fn is_refused(make: impl Fn(&Path), cause: &str) -> Project {
    let items = "mod bad; #[raster_pass(shader = \"bad.wgsl\")] struct A { #[color] dst: Target }";
    let project = Project::new(&[("lib.rs", &graph(items, ""))]);
    for name in ["bad.rs", "bad.wgsl", "trace.ron"] {
        make(&project.path().join(name));
    }
    let of_module = format!("this file was not checked: {cause}\n  --> bad.rs");
    let of_shader = format!("bad.wgsl`: {cause}");
    says(&project, "lib.rs", 1, &[&of_module, &of_shader]);
    says(&project, "shader bad.wgsl", 2, &[&of_shader]);
    project
}

#[test]
fn files_that_are_huge_or_not_text_are_refused() {
    let huge = |path: &Path| File::create(path).unwrap().set_len(1 << 30).unwrap();
    says(&is_refused(huge, "it is larger than 8 MiB"), "trace .", 2, &["trace.ron:1:1"]);
    let latin = |path: &Path| std::fs::write(path, b"//\n// \xe9t\xe9").unwrap();
    says(&is_refused(latin, "its line 2 is not UTF-8"), "trace .", 2, &["trace.ron:"]);
    let project = is_refused(|path| std::fs::create_dir(path).unwrap(), "it is a folder");
    says(&project, "trace .", 2, &["trace.ron`: it is a folder"]);
}

#[cfg(unix)]
#[test]
fn pipes_are_refused_and_links_that_loop_end() {
    let pipe = |path: &Path| assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
    let project = is_refused(pipe, "it is not a regular file");
    says(&project, "trace trace.ron", 2, &["trace.ron`: it is not a regular file"]);

    let project = Project::new(&[("lib.rs", &graph("mod a; mod b;", "")), ("mod.rs", "mod a;")]);
    for (link, to) in [("a", "."), ("b.rs", "b.rs")] {
        std::os::unix::fs::symlink(to, project.path().join(link)).unwrap();
    }
    says(&project, ".", 0, &[FOLLOWED]);
}

#[test]
fn deep_or_long_shaders_are_refused() {
    let deep = "nests more than 5000 deep";
    let stacked = format!("{}p{}", "(".repeat(100), format!("{})", "+p".repeat(1_000)).repeat(100));
    let values = [".yxzw", "[0]", "==p", "<p", "+p"].map(|link| format!("p{}", link.repeat(MANY)));
    let values = values.into_iter().chain([stacked, "(".repeat(MANY)]);
    let cases = values.map(|value| (String::new(), format!("let a = {value};"), deep)).chain([
        (
            each(MANY / 5, |n, _| format!("fn f{n}() {{}}")),
            String::new(),
            "comes after 10000 declarations",
        ),
        (
            String::new(),
            each(MANY / 2, |n, _| format!("let a{n} = p;")),
            "is in a function of more than 200000 tokens",
        ),
    ]);
    for (items, body, cause) in cases {
        let shader = format!("{items} @fragment fn main(@builtin(position) p: vec4f) {{ {body} }}");
        let words = format!("line 1 of `a.wgsl` {cause}");
        says(&Project::new(&[("a.wgsl", &shader)]), "shader a.wgsl", 2, &[&words]);
    }
}

#[test]
fn a_huge_location_is_refused() {
    for shader in [
        "@fragment fn main(@location(4294967295) a: f32) {}",
        "@fragment fn main() -> @location(4294967295) f32 { return 0.0; }",
        "struct In { @location(4294967295) a: f32 } @fragment fn main(given: In) {}",
    ] {
        let project = Project::new(&[("a.wgsl", shader)]);
        says(&project, "shader a.wgsl", 2, &["`a.wgsl` has `@location(4294967295)`"]);
    }
}

#[test]
fn a_built_in_pass_that_is_given_none_is_left_to_rustc() {
    for call in ["clear(None, 0.0)", "blit(dst, None)", "copy(None, dst)", "generate_mips(None)"] {
        crate_says("", &format!("g.{call};"), 0, &["0 errors"]);
    }
}

#[test]
fn a_target_that_escapes_with_too_many_layers_ends_quickly() {
    let body = "let t = g.target(Format::R8Unorm.layers(2147483647)); unseen(t); g.clear(t, 0.0);";
    crate_says("", body, 0, &["0 errors"]);
}

/// rustc never opens a module that is compiled out, but the macro does. And rustc takes deeper
/// brackets than syn can on its stack.
#[test]
fn the_macro_passes_over_what_it_refuses() {
    let items = "#[cfg(any())] mod deep; #[cfg(any())] mod chain; #[cfg(any())] mod huge;
        struct Options; fn main() {} impl Draw for Paint { fn draw(&mut self, _: &mut DrawPass<'_>) {} }";
    let [deep, _, _, chain, ..] = nests(MANY).map(|body| graph("", &body));
    let files = [
        ("main.rs", graph(items, &nests(1_000)[0])),
        ("deep.rs", deep),
        ("chain.rs", chain),
        ("huge.rs", "Graph ".repeat(2 << 20)),
    ];
    let files = files.map(|(name, text)| (name.to_owned(), text));
    let output = Package::program("limits", "main.rs", files.into(), "").cargo(&["build"]);
    assert!(output.status.success(), "{:.2000}", text(&output));
}
