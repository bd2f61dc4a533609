//! What a developer waits for: `cargo check` and `cargo tilewise` after an edit, and a first build.
//! The crates are generated in the target folder.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

const ROUNDS: usize = 5;
const PASSES: usize = 25;
const LINES_IN_A_MODULE: usize = 500;

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A generated package.
struct Package {
    root: PathBuf,
    target: PathBuf,
}

impl Package {
    fn new(name: &str, dependency: &str, target: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let package = Self { root: folder.join(name), target: folder.join(target) };
        _ = fs::remove_dir_all(&package.root);
        fs::create_dir_all(package.root.join("src")).unwrap();
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[dependencies]\n{dependency}"
        );
        fs::write(package.root.join("Cargo.toml"), manifest).unwrap();
        fs::copy(workspace().join("Cargo.lock"), package.root.join("Cargo.lock")).unwrap();
        package
    }

    fn on_tilewise(name: &str, target: &str) -> Self {
        Self::new(name, &format!("tilewise.path = {:?}", workspace().join("runtime")), target)
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.root.join("src").join(file), text).unwrap();
    }

    fn run(&self, command: &mut Command) {
        let command = command.current_dir(&self.root).env("CARGO_TARGET_DIR", &self.target);
        let output = command.stdout(Stdio::null()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn cargo(&self, action: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([action, "--offline"]);
        cargo
    }

    /// A game with [`PASSES`] passes, each with a shader of its own, and about `lines` of other code.
    fn game(name: &str, lines: usize) -> Self {
        let package = Self::on_tilewise(name, "checking");
        let shaders = [("blur", "across"), ("tonemap", "tonemap"), ("bright", "bright")];
        let (mut passes, mut body) = (String::new(), String::new());
        for index in 0..PASSES - 1 {
            let (file, entry) = shaders[index % shaders.len()];
            let text =
                fs::read_to_string(workspace().join(format!("examples/post_chain/{file}.wgsl")))
                    .unwrap();
            package.write(&format!("{index}.wgsl"), &format!("{text}\nconst VARIANT = {index};"));
            let uniform = [None, Some("exposure"), Some("threshold")][index % shaders.len()];
            let field =
                uniform.map(|name| format!("#[uniform] pub {name}: f32")).unwrap_or_default();
            let value = uniform.map(|name| format!("{name}: 0.5")).unwrap_or_default();
            _ = writeln!(
                passes,
                "#[raster_pass(shader = \"{index}.wgsl\", entry = \"{entry}\")]\npub struct Pass{index} {{ #[read] pub src: Target, #[color] pub dst: Target, {field} }}"
            );
            let add = format!("g.add(Pass{index} {{ src: color, dst: color, {value} }});");
            _ = if index % 8 == 1 {
                writeln!(body, "if on[{index}] {{ {add} }}")
            } else {
                writeln!(body, "{add}")
            };
        }
        package.write("passes.rs", &format!("use tilewise::prelude::*;\n{passes}\n#[raster_pass] pub struct Scene {{ #[color] pub color: Target }}\nimpl Draw for Scene {{ fn draw(&mut self, _: &mut DrawPass<'_>) {{}} }}"));
        package.write("frame.rs", &format!("use tilewise::prelude::*;\nuse crate::passes::*;\n#[render_graph(allow(structure))]\npub fn frame(g: &Graph<'_>, surface: &wgpu::Texture, on: [bool; {PASSES}]) {{\ng.optimize();\nlet color = g.output(surface);\ng.add(Scene {{ color }});\n{body}}}"));
        let mut root = "pub mod frame;\npub mod passes;\npub mod edited;\n".to_owned();
        for index in 0..lines / LINES_IN_A_MODULE {
            _ = writeln!(root, "pub mod logic{index};");
            package.write(&format!("logic{index}.rs"), &logic(index));
        }
        package.write("lib.rs", &root);
        package.edit("edited.rs");
        package
    }

    fn with_optimised_macros(self) -> Self {
        let manifest = self.root.join("Cargo.toml");
        let text = fs::read_to_string(&manifest).unwrap();
        fs::write(manifest, text + "\n[profile.dev.build-override]\nopt-level = 3").unwrap();
        self
    }

    /// Changes the code in `file`.
    fn edit(&self, file: &str) {
        let text = fs::read_to_string(self.root.join("src").join(file)).unwrap_or_default();
        let kept = text.split("\npub fn edited").next().unwrap();
        self.write(file, &format!("{kept}\npub fn edited() -> u32 {{ {} }}", fastrand::u32(..)));
    }
}

/// A module of ordinary code.
fn logic(module: usize) -> String {
    let item = |index| {
        format!(
            "/// Something in the world.
#[derive(Clone, Debug, Default)]
pub struct Thing{index} {{
    pub name: String,
    pub parts: Vec<(u32, f32)>,
}}

impl Thing{index} {{
    pub fn update(&mut self, step: f32) -> Option<u32> {{
        let mut best = None;
        for (id, health) in &mut self.parts {{
            *health = (*health - step * {module}.5).max(0.0);
            if *health > 1.0 && self.name.len() > {index} {{
                best = Some(*id);
            }}
        }}
        best.map(|id| id + self.parts.len() as u32)
    }}
}}

"
        )
    };
    (0..LINES_IN_A_MODULE / 20).map(item).collect()
}

fn seconds(time: Duration) -> String {
    format!("{:.2} s", time.as_secs_f64())
}

pub fn run(_: &[String]) {
    let games = [
        ("25 passes", Package::game("small", 0)),
        ("25 passes in 100,000 lines", Package::game("large", 100_000)),
        ("25 passes, with optimised macros", Package::game("optimised", 0).with_optimised_macros()),
    ];
    println!(
        "| `cargo check` | After an edit of | Without the analysis | With it |\n|---|---|---|---|"
    );
    for (name, game) in &games {
        game.run(&mut game.cargo("check"));
        for (what, file) in [("other code", "edited.rs"), ("the graph", "frame.rs")] {
            let [mut off, mut on] = [true, false].map(|is_off| {
                move || {
                    game.edit(file);
                    game.run(
                        game.cargo("check").envs(is_off.then_some(("TILEWISE_NO_ANALYSIS", "1"))),
                    );
                }
            });
            let [off, on] = crate::race(ROUNDS, [&mut off, &mut on]);
            println!("| {name} | {what} | {} | {:.2}× |", seconds(off), on.div_duration_f64(off));
        }
    }

    let (game, command) = (&games[1].1, release_command());
    let mut parse = || parse(&game.root);
    let mut clippy = || {
        game.edit("edited.rs");
        game.run(&mut game.cargo("clippy"));
    };
    clippy();
    let [ours, parse, clippy] = crate::race(
        ROUNDS,
        [&mut || game.run(&mut Command::new(&command)), &mut parse, &mut clippy],
    );
    let [of_parse, of_clippy] = [parse, clippy].map(|other| ours.div_duration_f64(other));
    println!(
        "\n`cargo tilewise` on the 100,000 lines: {}, {of_parse:.2}× parsing them and {of_clippy:.3}× `cargo clippy`",
        seconds(ours)
    );
}

fn release_command() -> PathBuf {
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--release", "--workspace"]).current_dir(workspace());
    assert!(build.status().unwrap().success());
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release/cargo-tilewise")
}

fn sources(folder: &Path) -> impl Iterator<Item = String> {
    let paths = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .map(|path| fs::read_to_string(path).unwrap())
}

fn parse(folder: &Path) {
    sources(folder).for_each(|text| _ = syn::parse_file(&text));
    proc_macro2::extra::invalidate_current_thread_spans();
}

/// `cargo tilewise` on each of the given crates, beside parsing its files.
pub fn other_crates(folders: &[String]) {
    let command = release_command();
    println!("| Crate | Lines | `cargo tilewise` | Of parsing |\n|---|---|---|---|");
    for folder in folders.iter().map(Path::new) {
        let mut lint = || {
            let output = Command::new(&command).arg("check").arg(folder).output().unwrap();
            assert!(output.status.code() < Some(2), "{}", String::from_utf8_lossy(&output.stderr));
        };
        let [ours, parse] = crate::race(ROUNDS, [&mut lint, &mut || parse(folder)]);
        let lines: usize = sources(folder).map(|text| text.lines().count()).sum();
        let (name, ratio) = (folder.file_name().unwrap().display(), ours.div_duration_f64(parse));
        println!("| {name} | {lines} | {} | {ratio:.1}× |", seconds(ours));
    }
}

/// A first debug build of one pass, beside that of a program with wgpu alone.
pub fn cold_build(_: &[String]) {
    let (plain, ours) =
        (Package::new("plain", "wgpu = '31'", "cold"), Package::on_tilewise("ours", "cold"));
    plain.write("main.rs", "fn main() { wgpu::Instance::default(); }");
    ours.write(
        "main.rs",
        "use tilewise::prelude::*;
        #[raster_pass(wgsl = \"@fragment fn main() -> @location(0) vec4f { return vec4f(1.0); }\")]
        struct Fill { #[color] dst: Target }
        #[render_graph]
        pub fn frame(g: &Graph<'_>, surface: &wgpu::Texture) { g.add(Fill { dst: g.output(surface) }); }
        fn main() { wgpu::Instance::default(); }",
    );
    let [plain, ours] = [plain, ours].map(|package| {
        _ = fs::remove_dir_all(&package.target);
        let start = Instant::now();
        package.run(package.cargo("build").arg("--timings"));
        start.elapsed()
    });
    println!(
        "wgpu alone takes {}, and with tilewise {:.2}× that",
        seconds(plain),
        ours.div_duration_f64(plain)
    );
}
