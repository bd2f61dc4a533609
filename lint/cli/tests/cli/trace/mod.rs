//! `cargo tilewise trace`.

pub mod script;

use serde_json::Value;

use self::script::{CLEAR, SURFACE, Script, color, depth, draw, fresh, pass};
use crate::project::Project;

/// Three frames from wgpu 31, with a resolve, read-only depth, a dispatch, a copy, a mip of a
/// layer, a bundle and a mapped readback. Its addresses are renumbered.
const MIXED: &str = include_str!("../../traces/mixed/trace.ron");

fn project(trace: &str) -> Project {
    let shader = include_str!("../../traces/mixed/data1.wgsl");
    Project::new(&[("t/trace.ron", trace), ("t/data1.wgsl", shader)])
}

fn json(project: &Project, reason: &str) -> Vec<Value> {
    let output = String::from_utf8(project.output("trace t --message-format json").stdout).unwrap();
    let lines = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line["reason"] == reason).collect()
}

fn lints(project: &Project) -> Vec<String> {
    let code =
        |line: Value| line["message"]["code"]["code"].as_str().unwrap().replace("tilewise::", "");
    json(project, "compiler-message").into_iter().map(code).collect()
}

fn scene(load: &str, store: &str) -> String {
    pass("scene", &[fresh(SURFACE), depth(3, load, store)], "")
}

fn wasteful() -> [String; 1] {
    [scene("clear(1.0)", "store")]
}

#[test]
fn a_recorded_trace_has_its_bytes_and_its_findings_on_the_ops() {
    let unix = MIXED.replace("\r\n", "\n");
    for text in [unix.replace('\n', "\r\n"), unix] {
        let project = project(&text);
        assert_eq!(
            lints(&project),
            ["traffic_budget", "split_pass", "msaa_store", "needless_load"]
        );
        let [frame] = &json(&project, "frame")[..] else { panic!("one distinct frame") };
        // As counted from the Vulkan commands of the run that was recorded.
        assert_eq!((&frame["bytes"], &frame["count"]), (&7_274_496.into(), &3.into()));
        assert!(frame["planned_bytes"].as_u64().unwrap() < 3_000_000);
        assert_eq!(json(&project, "coverage")[0]["missing_submissions"], 0);

        let span = &json(&project, "compiler-message")[3]["message"]["spans"][0];
        let at = |key: &str| span[key].as_u64().unwrap() as usize;
        assert_eq!(text.lines().nth(at("line_start") - 1).unwrap().trim(), "load_op: load,");
        assert_eq!(&text[at("byte_start")..at("byte_end")], "load");
    }
}

#[test]
fn repeated_frames_give_one_finding_and_flags_set_its_level() {
    let project = Script::new().frames(5, &wasteful()).project();
    project.says(
        "trace t",
        1,
        &["the depth in `z` is stored", "in 5 of 5 frames", "1 error, 0 warnings"],
    );
    project.says("trace t -W waste --fps 120", 0, &["120 fps", "1 warning"]);
    project.says("trace t -A unread_store", 0, &["0 errors, 0 warnings"]);
    project.says("trace t -A unread_store --budget 1", 1, &["its budget is 1"]);
    project.says("trace t --message-format sarif", 1, &["unread_store"]);
    project.says("trace t --size 9x9", 2, &["leave out `--size`"]);
}

#[test]
fn what_a_later_frame_reads_is_no_unread_store() {
    assert!(lints(&Script::new().frames(3, &[scene("load", "store")]).project()).is_empty());
    let history = [pass("show", &[fresh(SURFACE)], &draw(1, 1)), pass("next", &[fresh(1)], "")];
    assert!(lints(&Script::new().frames(3, &history).project()).is_empty());

    let reader = [pass("inspect", &[fresh(SURFACE)], &draw(2, 3))];
    let project = Script::new().frames(3, &wasteful()).frames(1, &reader).project();
    project.says("trace t", 0, &["0 errors, 0 warnings", "1 shader is not analysed"]);
}

#[test]
fn the_end_of_a_trace_proves_nothing() {
    let mut script = Script::new().frames(1, &wasteful());
    script.add("DropTexture(PointerId(3))");
    script.project().says("trace t", 0, &["with one frame", "0 errors, 0 warnings"]);
}

#[test]
fn a_discard_is_a_fault_only_if_something_reads_it() {
    assert!(
        lints(&Script::new().frames(3, &[scene("clear(1.0)", "discard")]).project()).is_empty()
    );
    let project = Script::new().frames(3, &[scene("load", "discard")]).project();
    project.says("trace t", 1, &["`z` is discarded, but a later frame reads it"]);
    // A shader that is not analysed may never read what is bound.
    for (pipeline, status) in [(1, 1), (2, 0)] {
        let lost = pass("lost", &[color(1, CLEAR, "discard")], "");
        let show = pass("show", &[fresh(SURFACE)], &draw(pipeline, 1));
        Script::new().frames(3, &[lost, show]).project().says(
            "trace t",
            status,
            &["read_after_discard"],
        );
    }
}

#[test]
fn a_reused_address_is_a_new_texture() {
    let mut script = Script::new();
    for _ in 0..4 {
        script.texture(3, "z", "depth32float");
        script = script.frames(1, &wasteful());
        script.add("DropTexture(PointerId(3))");
    }
    script.texture(3, "other", "rgba8unorm");
    let project = script.frames(1, &[pass("show", &[fresh(SURFACE)], &draw(1, 3))]).project();
    assert_eq!(lints(&project), ["per_frame_texture", "unread_store"]);
}

#[test]
fn a_missing_submission_may_read_anything() {
    let mut script = Script::new().frames(2, &wasteful());
    script.index += 1;
    let project = script.frames(1, &wasteful()).project();
    project.says("trace t", 0, &["1 submission is missing", "DontCare", "0 errors"]);
}

#[test]
fn a_load_is_needless_only_under_a_proven_overwrite() {
    let with = |commands: &str| {
        let over = pass("over", &[color(2, "load", "store")], commands);
        let show = pass("show", &[fresh(SURFACE)], &draw(2, 2));
        lints(&Script::new().frames(3, &[over, show]).project())
    };
    assert_eq!(with(&draw(1, 1)), ["needless_load"]);
    assert!(with(&draw(2, 1)).is_empty());
    assert!(with(&format!("SetScissor((x: 0, y: 0, w: 9, h: 500)), {}", draw(1, 1))).is_empty());
    assert!(with(&draw(1, 1).replace("first_vertex: 0", "first_vertex: 1")).is_empty());
}

#[test]
fn structure_is_advised_in_the_words_of_wgpu() {
    let passes = [
        pass("scene", &[fresh(1)], ""),
        pass("grade", &[fresh(2)], &draw(1, 1)),
        pass("show", &[fresh(SURFACE)], &draw(1, 2)),
    ];
    let project = Script::new().frames(3, &passes).project();
    project.says(
        "trace t",
        0,
        &["fusable_passes", "write them as one shader", "would save 2.0 MB"],
    );
    let unused = [pass("unused", &[fresh(1)], ""), pass("show", &[fresh(SURFACE)], "")];
    assert_eq!(lints(&Script::new().frames(3, &unused).project()), ["dead_pass", "unread_store"]);
}

#[test]
fn without_a_window_frames_repeat_and_their_picture_is_kept() {
    let mut script = Script::new();
    for _ in 0..3 {
        script.submit(&[pass("layer", &[color(1, CLEAR, "store")], "")]);
        script.submit(&[pass("picture", &[fresh(2)], &draw(2, 1))]);
        script.submit(&[pass("tidy", &[color(1, "load", "store")], "")]);
    }
    let text = script.project().says("trace t", 0, &["checked 3 of 3 frames (1 distinct)"]);
    assert!(!text.contains("dead_pass"), "{text}");
}

#[test]
fn a_trace_that_is_cut_off_is_read_as_far_as_it_goes() {
    let third = MIXED.rfind("Submit(").unwrap();
    for end in [third, third + 4, third + 70, third + 900] {
        project(&MIXED[..end]).says("trace t", 1, &["cut off", "checked 2 of 2 frames"]);
    }
}

#[test]
fn bad_input_is_an_error_with_its_place() {
    let deep = format!("[\nSubmit({}", "(".repeat(99));
    for (text, words) in [
        ("", "trace.ron:1:1"),
        ("[\n]", "no render pass"),
        ("[\nSubmit(1, [\n    Sing(),\n]),\n]", "trace.ron:3:"),
        ("[\nInit(label: \"open),\n]", "trace.ron:2:"),
        ("[\n12,\n]", "expected the name of an action"),
        (&deep, "more than 64 deep"),
    ] {
        project(text).says("trace t", 2, &[words]);
    }
    project("").says("trace elsewhere", 2, &["cannot read"]);
    for (from, to) in [
        ("width: 256", "width: 0"),
        ("baseMipLevel: 1", "baseMipLevel: 4294967295"),
        ("z: 1", "z: 7"),
    ] {
        let text = crate::project::text(&project(&MIXED.replace(from, to)).output("trace t"));
        assert!(text.contains("not followed") && !text.contains("panicked"), "{text}");
    }
}

#[test]
fn labels_stay_text() {
    let mut script = Script::new();
    script.texture(3, "<img src=x>\u{1b}[2J),]", "depth32float");
    let project = script.frames(3, &wasteful()).project();
    let text = project.says("trace t --html page.html --color always", 1, &["<img src=x> [2J),]"]);
    let page = project.read("page.html");
    assert!(!text.contains("\u{1b}[2J") && !page.contains("<img"));
    assert!(page.contains("Submitted") && page.contains("&lt;img"));
}
