//! Feeds mutants of the test cases to each reader. A panic, an abort or a long wait is a failure.

mod mutate;
mod shaders;
mod source;
mod tokens;
mod traces;

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use fastrand::Rng;
use tilewise_lint::page::{Graph, Page};
use tilewise_lint::plan::Summary;
use tilewise_lint::report::{self, Style, Texts, json};
use tilewise_lint::rules::Finding;

use crate::package::{workspace, write};

/// What `with_deep_stack` makes of a panic.
const PANICKED: &str = "please report it";

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect(name))
}

/// Writes what `make` gives for each seed into `folder`, and calls `check` on that. `check` says
/// whether the input got past the parser, and at least `percent` must.
fn fuzz(
    folder: &Path,
    (seeds, percent): (u64, u64),
    make: impl Fn(&mut Rng) -> Vec<(&'static str, String)>,
    check: fn(&Path) -> bool,
) {
    let name = std::thread::current().name().unwrap_or("fuzz").replace("::", "-");
    let (first, seconds) =
        (setting("TILEWISE_FIRST_SEED").unwrap_or(0), setting("TILEWISE_FUZZ_SECONDS"));
    // A busy CI machine must not fail a test.
    let patience = Duration::from_secs(if seconds.is_some() { 5 } else { 120 });
    // An abort prints nothing, but leaves this behind.
    let last = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.txt"));
    let (start, mut tried, mut valid) = (Instant::now(), 0, 0);
    while seconds.map_or(tried < seeds, |seconds| tried == 0 || start.elapsed().as_secs() < seconds)
    {
        let mut input = format!("seed {}", first + tried);
        for (file, text) in make(&mut Rng::with_seed(first + tried)) {
            write(&folder.join(file), &text);
            input += &format!("\n--- {file}\n{text}");
        }
        write(&last, &input);
        let ((sender, receiver), folder) = (mpsc::channel(), folder.to_owned());
        std::thread::spawn(move || sender.send(tilewise_lint::with_deep_stack(|| check(&folder))));
        match receiver.recv_timeout(patience) {
            Ok(Ok(is_valid)) => valid += u64::from(is_valid),
            Err(RecvTimeoutError::Timeout) => {
                panic!("{input}\nseed {} takes over {patience:?}", first + tried)
            }
            _ => panic!("{input}\nseed {} panics", first + tried),
        }
        tried += 1;
    }
    println!("{name}: tried {tried} inputs from seed {first}, of which {valid} were valid");
    assert!(
        tried < seeds || valid * 100 >= tried * percent,
        "under {percent}% of the inputs are valid"
    );
}

/// The texts of the files under `folder` of the workspace whose names end in `ending`.
fn seeds(folder: &str, ending: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(workspace().join(folder)).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| path.to_string_lossy().ends_with(ending));
    wanted.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// Writes the results in each form that a user can ask for.
fn show<'a>(
    findings: Vec<&'a Finding>,
    plans: impl Iterator<Item = &'a Summary>,
    mut texts: Texts,
) {
    for finding in &findings {
        assert!(!report::render(finding, &mut texts, Style::Plain).contains(PANICKED));
        report::for_rustc(finding, finding.site);
        json::diagnostic(finding, None, &mut texts);
    }
    let graphs = plans.map(|plan| Graph {
        name: "frame",
        site: None,
        plan: Some(plan),
        notes: vec![plan.to_string()],
    });
    _ = Page { graphs: graphs.collect(), findings }.to_string();
}
