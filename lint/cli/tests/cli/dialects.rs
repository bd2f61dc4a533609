//! `cargo tilewise shader` reads each dialect, and speaks of the user's own files and names.

use std::process::{Command, Output};

use serde_json::Value;

fn run(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_cargo-tilewise"))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shaders"))
        .args(["shader", "--message-format=json"])
        .args(arguments.split(' '))
        .output()
        .unwrap()
}

/// The one texture that the shader reads, with its footprint and the places that decide it.
#[track_caller]
fn footprint(arguments: &str) -> String {
    let output = run(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let line: Value = serde_json::from_slice(&output.stdout).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let place = |key| Some(format!(" {}:{}", line[key]["file"].as_str()?, line[key]["line"]));
    let places = String::from_iter(["read", "moved_by"].into_iter().filter_map(place));
    format!(
        "{} {}: {}{places}",
        text(&line["entry"]),
        text(&line["texture"]),
        text(&line["footprint"])
    )
}

#[track_caller]
fn assert_fails(arguments: &str, words: &[&str]) {
    let output = run(arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
    assert!(!message.contains("_from") && !message.contains("X_naga_oil"), "{message}");
}

#[test]
fn wesl_imports_and_conditions() {
    assert_eq!(
        footprint("game/post/soften.wesl --include ."),
        "soften scene: pixel game/taps.wesl:2"
    );
    assert_eq!(
        footprint("game/post/soften.wesl --include . --def WIDE --def REACH=2"),
        "soften scene: neighborhood game/taps.wesl:2 game/post/soften.wesl:14"
    );
    assert_fails("game/post/soften.wesl", &["engine::color", "--include"]);
    assert_fails("game/post/broken.wesl --include .", &["`strength`", "broken.wesl:5:17"]);
}

#[test]
fn naga_oil_imports_and_conditions() {
    assert_eq!(
        footprint("oil/fog.wgsl --include . --entry fog2"),
        "fog2 depth0: pixel engine-1.2/src/view.wgsl:7"
    );
    assert_eq!(
        footprint("oil/fog.wgsl --include . --def SHIFTED --def SHIFT=3"),
        "fog2 depth0: neighborhood engine-1.2/src/view.wgsl:7 oil/fog.wgsl:10"
    );
    assert_fails("oil/fog.wgsl --include . --def SHIFTED", &["`SHIFT`", "--def"]);
}

#[test]
fn glsl_and_spirv() {
    assert_eq!(footprint("tint.frag"), "main layer0: pixel tint.frag:14");
    assert!(
        footprint("tint.frag --def SHIFTED").starts_with("main layer0: neighborhood tint.frag:12")
    );
    assert!(footprint("tint.spv").starts_with("main layer0: pixel tint.spv (as WGSL):"));
}

/// Saves a shader that reads `src` at `q`, after `statements`.
fn save(folder: &tempfile::TempDir, name: &str, head: &str, statements: &str) -> String {
    let path = folder.path().join(name);
    let text = format!(
        "{head}
        @group(0) @binding(0) var src: texture_2d<f32>;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            var q = vec2i(at.xy);
            {statements}
            return textureLoad(src, q, 0);
        }}"
    );
    std::fs::write(&path, text).unwrap();
    path.to_string_lossy().into_owned()
}

#[test]
fn a_missing_number_that_matters_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    for (head, statements) in [
        ("", "\n#if MODE == 4\n q += 1;\n#endif"),
        ("", "if #{MODE} == 0 { q += 1; }"),
        ("const CHOSEN = #{MODE};", "if CHOSEN > 100 { q += 1; }"),
    ] {
        assert_fails(&save(&folder, "mode.wgsl", head, statements), &["`MODE`", "--def"]);
    }
    let steps = save(&folder, "steps.wesl", "", "q += constants::STEPS;");
    assert_fails(&steps, &["defs(STEPS = …)", "steps.wesl:5"]);
    let lost = save(&folder, "lost.wesl", "import super::nope::f;", "q = f();");
    assert_fails(&lost, &["lost.wesl:1"]);
}

#[test]
fn a_def_of_zero_is_off_and_the_last_one_counts() {
    let folder = tempfile::tempdir().unwrap();
    let shader = save(&folder, "blur.wesl", "", "@if(BLUR) { q += 1; }");
    assert!(footprint(&format!("{shader} --def BLUR")).contains("neighborhood"));
    assert!(footprint(&format!("{shader} --def BLUR --def BLUR=0")).contains("pixel"));
    let slip = run(&format!("{shader} --def BLURR")).stderr;
    assert!(String::from_utf8_lossy(&slip).contains("never mentions the def `BLURR`"));
}

#[test]
fn wesl_blocks_of_declarations_are_switched() {
    let folder = tempfile::tempdir().unwrap();
    let head = "@if(WIDE) { const REACH = 1; } @else { const REACH = 0; }";
    let shader = save(&folder, "blocks.wesl", head, "q += REACH;");
    assert!(footprint(&shader).contains("pixel"));
    assert!(footprint(&format!("{shader} --def WIDE")).contains("neighborhood"));
}

#[test]
fn wesl_imports_that_lead_back_to_themselves_are_an_error() {
    let folder = tempfile::tempdir().unwrap();
    for (name, other) in [("ping", "pong"), ("pong", "ping")] {
        let path = folder.path().join(format!("{name}.wesl"));
        std::fs::write(path, format!("public import super::{other}::REACH;")).unwrap();
    }
    let shader = save(&folder, "cycle.wesl", "import super::ping::REACH;", "q += REACH;");
    assert_fails(&shader, &["no declaration `REACH`", "cycle.wesl:1"]);
}

#[test]
fn deep_nesting_ends_with_an_answer() {
    let folder = tempfile::tempdir().unwrap();
    let chain = |length| "if at.z > 2.0 { q += 1; } else ".repeat(length) + "{}";
    assert!(footprint(&save(&folder, "deep.wgsl", "", &chain(1_000))).contains("arbitrary"));
    assert_fails(&save(&folder, "deeper.wgsl", "", &chain(6_000)), &["line 5", "5000 deep"]);
}
