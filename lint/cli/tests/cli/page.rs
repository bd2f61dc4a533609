//! `cargo tilewise plan --html`, as headless Chromium shows it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::package::tilewise;
use crate::project::Project;
use crate::reported::json_lines;

const PASSES: &str = r#"use tilewise::prelude::*;
const COLOR: Format = Format::Rgba8Unorm;
#[raster_pass] struct Paint { #[color] dst: Target }
#[raster_pass] struct Show { #[read] src: Target, #[color] dst: Target }
#[raster_pass] struct Scene { #[color] dst: Target, #[depth(load = Clear)] depth: Target }
"#;

/// A folder with `graphs` in its `lib.rs`.
fn project(graphs: &str) -> Project {
    Project::new(&[("lib.rs", &format!("{PASSES}{graphs}"))])
}

/// Writes the page for `folder`, runs the function body `probe` in it, and returns its result.
fn in_browser(folder: &Path, probe: &str) -> Value {
    let planned = tilewise(folder, &["plan", "--html", "plan.html"]);
    let path = folder.join("plan.html");
    let page = fs::read_to_string(&path).unwrap_or_else(|_| panic!("{planned:?}"));
    let script = format!(
        "<script>
        const $ = (selector) => [...document.querySelectorAll(selector)];
        const shown = (selector) => $(selector).filter((element) => element.checkVisibility());
        const texts = (selector) => shown(selector).map((element) => element.textContent);
        const press = (key) => document.activeElement.dispatchEvent(
            new KeyboardEvent('keydown', {{ key, bubbles: true }}));
        let result;
        try {{ result = (() => {{ {probe} }})(); }} catch (error) {{ result = error.stack; }}
        document.documentElement.textContent = '@@' + JSON.stringify(result)
            .replace(/[<>&@]/g, (c) => '\\\\u00' + c.charCodeAt().toString(16)) + '@@';
        </script>"
    );
    fs::write(&path, page + &script).unwrap();
    let named = std::env::var("CHROMIUM").ok();
    let usual = ["chromium", "chromium-browser", "google-chrome"];
    let mut runs = named.as_deref().into_iter().chain(usual).map(|name| {
        let mut browser = Command::new(name);
        browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
        browser.args(["--disable-background-networking", "--disable-component-update"]);
        browser.args(["--disable-sync", "--window-size=1280,800", "--dump-dom"]);
        // Chromium refuses to run as root with its sandbox.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&path.metadata().unwrap()) == 0 {
            browser.arg("--no-sandbox");
        }
        let profile = format!("--user-data-dir={}", folder.join("profile").display());
        browser.arg(profile).arg(&path).output()
    });
    let output = runs.find_map(Result::ok).expect("install Chromium, or name it in `CHROMIUM`");
    let dom = String::from_utf8_lossy(&output.stdout);
    serde_json::from_str(dom.split("@@").nth(1).unwrap_or_else(|| panic!("{output:?}"))).unwrap()
}

#[test]
fn the_users_text_stays_text() {
    const MARKUP: &str = "'></pre></title><script>window.ran=1</script><img src=x>&amp;";
    // Windows allows no angle brackets in a path.
    let file = if cfg!(windows) { "'&amp;.rs" } else { "'><script>&amp;.rs" };
    let source = format!(
        r#"{PASSES}
        #[raster_pass(shader = "shift.wgsl")]
        struct Shift {{ /* é {MARKUP} */ #[read(pixel)] src: Target, #[color] dst: Target }}
        #[render_graph]
        fn frame(g: &Graph<'_>, s: &wgpu::Texture, mode: &str) {{
            let (src, dst) = (g.persistent("{MARKUP}", COLOR), g.output(s));
            g.add(Paint {{ dst: src }});
            g.chain("{MARKUP}", || g.add(Shift {{ src, dst }}));
            if mode == "{MARKUP}" {{ g.add(Paint {{ dst }}); }}
        }}"#
    );
    let shader = format!(
        "@group(0) @binding(0) var src: texture_2d<f32>;
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            return textureLoad(src, vec2i(at.xy) + 1, 0); // {MARKUP}
        }}"
    );
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [(file, source), ("shift.wgsl", shader)] {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        fs::write(folder.path().join(name), saved).unwrap();
    }
    let seen = in_browser(
        folder.path(),
        "return { ran: window.ran ?? 0, elements: $('script, img').length, chain: texts('.fold'),
            fetched: performance.getEntriesByType('resource').length, file: texts('h1 small'),
            lines: texts('.lines'), marks: texts('mark'), switches: texts('.switches th') }",
    );
    // The page's own script, and the probe.
    assert_eq!([&seen["ran"], &seen["elements"], &seen["fetched"]], [0, 2, 0], "{seen}");
    assert_eq!(seen["chain"], json!([MARKUP]));
    assert_eq!(seen["marks"][0], "pixel", "{seen}");
    for (text, expected) in [
        (&seen["file"][0], file),
        (&seen["switches"][0], MARKUP),
        (&seen["lines"][0], &format!("/* é {MARKUP} */")),
        (&seen["lines"][1], &format!("// {MARKUP}\n")),
    ] {
        assert!(text.as_str().is_some_and(|text| text.contains(expected)), "{expected} in {seen}");
    }
}

#[test]
fn two_hundred_passes_fold_unfold_and_follow_the_keys() {
    let step = "let dst = g.target(COLOR); g.add(Show { src, dst }); let src = dst;\n";
    let folder = project(&format!(
        "#[render_graph] fn frame(g: &Graph<'_>, s: &wgpu::Texture) {{
            let src = g.target(COLOR);
            g.add(Paint {{ dst: src }});
            {}
            g.blit(src, g.output(s));
        }}",
        step.repeat(198)
    ));
    let seen = in_browser(
        folder.path(),
        "const size = () => [shown('.grid button').length, shown('.grid tbody tr').length];
        const folded = size(), label = texts('.fold'), grid = $('.grid')[0];
        $('[aria-expanded]')[0].click();
        const unfolded = size();
        press('End');
        press('ArrowLeft');
        const box = (element) => element.getBoundingClientRect(), at = box(document.activeElement);
        const name = box($('.grid tbody th').at(-1)), frame = box(grid);
        return { folded, label, unfolded, chosen: texts('aside h3 small'),
            stops: $('.grid button').filter((button) => button.tabIndex === 0).length,
            scrolled: grid.scrollLeft > 0 && grid.scrollTop > 0,
            sticky: Math.abs(at.top - frame.top) < 3 && Math.abs(name.left - frame.left) < 3,
            inView: at.left >= name.right && at.right <= frame.right,
            fits: document.documentElement.scrollWidth <= innerWidth }",
    );
    let expected = json!({
        "folded": [3, 3], "label": ["Show ×198"], "unfolded": [201, 200], "stops": 1,
        "chosen": ["199 · render pass"], "scrolled": true, "sticky": true, "inView": true, "fits": true,
    });
    assert_eq!(seen, expected);
    let table = String::from_utf8(tilewise(folder.path(), &["plan"]).stdout).unwrap();
    assert!(table.contains("2–199  Show ×198") && table.lines().count() < 30, "{table}");
}

const TWO_GRAPHS: &str = "
    #[render_graph] fn plain(g: &Graph<'_>, s: &wgpu::Texture) { g.add(Paint { dst: g.output(s) }); }
    #[render_graph] fn mirrored(g: &Graph<'_>, s: &wgpu::Texture) {
        let (mirror, dst) = (g.target(COLOR), g.output(s));
        let depth = g.target(Format::Depth32Float);
        g.add(Scene { dst: mirror, depth });
        let depth = g.target(Format::Depth32Float);
        g.add(Scene { dst, depth });
        g.add(Show { src: mirror, dst });
    }";

#[test]
fn each_graph_has_a_tab() {
    let seen = in_browser(
        project(TWO_GRAPHS).path(),
        "const first = texts('tbody b');
        $('nav a')[1].click();
        dispatchEvent(new Event('hashchange'));
        return [first, texts('tbody b'), texts('tbody em.free').length]",
    );
    assert_eq!(seen, json!([["output"], ["mirror", "depth", "dst", "depth#2"], 2]));
}

#[test]
fn namesakes_are_numbered_in_json_too() {
    let arguments = ["plan", "--graph", "mirrored", "--message-format", "json"];
    let lines = json_lines(&tilewise(project(TWO_GRAPHS).path(), &arguments));
    assert_eq!(lines[0]["plan"]["steps"][1]["attachments"][1]["target"], "depth#2");
}

#[test]
fn the_page_is_written_from_where_the_command_was_typed() {
    let (folder, manifest) =
        (project(TWO_GRAPHS), "[package]\nname = 'a'\n[lib]\npath = 'lib.rs'\n[workspace]");
    let inner = folder.path().join("inner");
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    fs::create_dir(&inner).unwrap();
    let output = tilewise(&inner, &["plan", "--html", "plan.html"]);
    assert!(inner.join("plan.html").exists(), "{output:?}");

    let output = tilewise(&inner, &["plan", "--html", "absent/plan.html"]);
    let text = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && text.contains("cannot write `"), "{text}");
}
