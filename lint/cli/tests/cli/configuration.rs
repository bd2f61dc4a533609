//! Levels, settings and the choice of packages.

use crate::project::{Project, WASTEFUL, manifest};

fn configured(table: &str, source: &str) -> Project {
    let rest = format!("[package.metadata.tilewise.lints]\n{table}");
    Project::new(&[("Cargo.toml", &manifest("game", &rest)), ("lib.rs", source)])
}

#[test]
fn the_site_outranks_the_flags_and_they_the_manifest() {
    let project = configured("waste = 'warn'", WASTEFUL);
    project.says("", 0, &["0 errors, 1 warning"]);
    project.says("-D warnings", 1, &["1 error"]);
    project.says("-- -D tilewise::unread_store", 1, &["1 error"]);
    project.says("-D waste -A unread_store", 0, &["0 errors, 0 warnings"]);
    project.says("-A unread_store -D waste", 1, &["1 error"]);
    project.says("-A unread_stor", 2, &["did you mean `unread_store`?"]);
    let expected = WASTEFUL.replace("#[render_graph]", "#[render_graph(expect(unread_store))]");
    configured("", &expected).says("-D waste -D warnings", 0, &["0 errors, 0 warnings"]);
}

#[test]
fn settings_change_the_figures_however_the_manifest_is_saved() {
    let table = "# réglages\nsize = '1000x1000'\nfps = 120\nbudgt = 3";
    let clean = configured(table, WASTEFUL);
    let figures = "4.0 MB a frame, 0.48 GB/s at 1000x1000 and 120 fps";
    let said = clean.says("", 1, &[figures, "Cargo.toml:10:1", "did you mean `budget`?"]);
    clean.says("--fps 30", 1, &["0.12 GB/s at 1000x1000"]);

    let saved = |file| format!("\u{feff}{}", clean.read(file).replace('\n', "\r\n"));
    let windows =
        Project::new(&[("Cargo.toml", &saved("Cargo.toml")), ("lib.rs", &saved("lib.rs"))]);
    assert_eq!(windows.says("", 1, &[]), said);
}

#[test]
fn a_stated_budget_fails_the_run() {
    let clean = WASTEFUL.replace(", store = Store", "");
    configured("budget = 1", &clean).says("", 0, &["0 warnings"]);
    configured("budget = 1", &clean).says("--budget 0.5", 1, &["its budget is 0.5"]);
    configured("budget = 0.9\nstructure = 'warn'", &clean).says("", 1, &["takes 1.0 trips"]);
}

#[test]
fn packages_are_chosen_as_cargo_does() {
    let root = "[workspace]\nmembers = ['engine', 'game']\n[workspace.metadata.tilewise.lints]\nwaste = 'warn'";
    let game = "
        use engine::reexported::*;
        #[render_graph]
        fn frame(g: &Graph<'_>, s: &wgpu::Texture) {
            g.add(Scene { color: g.target(Format::R8Unorm), depth: g.target(Format::Depth32Float) });
        }";
    let engine = "#[path = \"else where.rs\"] mod passes; pub mod reexported { pub use crate::passes::Scene; }";
    let rest = "[dependencies]\nengine.path = '../engine'\n[package.metadata.tilewise.lints]\ndead_pass = 'deny'";
    let project = Project::new(&[
        ("Cargo.toml", root),
        ("engine/Cargo.toml", &manifest("engine", "[dependencies]\ntilewise = '0.1'")),
        ("engine/lib.rs", engine),
        ("engine/else where.rs", &WASTEFUL.replace("struct Scene", "pub struct Scene")),
        ("game/Cargo.toml", &manifest("game", rest)),
        ("game/lib.rs", game),
        ("game/examples/demo.rs", WASTEFUL),
    ]);
    project.says("", 1, &["3 of 3 graphs", "error: nothing uses what `Scene` writes"]);
    project.says("-p engine", 0, &["1 of 1 graph", "engine/else where.rs:9:35", "1 warning"]);
    project.says("--workspace --exclude engine", 1, &["2 of 2 graphs"]);
    project.says("--manifest-path game/Cargo.toml --examples", 0, &["game/examples/demo.rs"]);
    project.says("--example dema", 2, &["did you mean `demo`?"]);
    project.says("-p gane", 2, &["did you mean `game`?"]);
}
