//! `cargo tilewise --fix` and `--diff`.
//!
//! Each edit is tried in memory, and kept only if checking the crate again shows that it helped.
//! Files are written once, at the end.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use tilewise_lint::rules::{Finding, Fix, Group, Level, Levels, Lint, Selector};
use tilewise_lint::syntax::fixes::{self, Edit};
use tilewise_lint::syntax::{self, Request};
use tilewise_lint::words;

use crate::args::Check;
use crate::crates::Crate;
use crate::output::Output;
use crate::{Failure, Status, check};

/// Every fix removes an op or adds a block, so they end. This only bounds the time.
const MAX_FIXES: usize = 10_000;

/// A file that has been edited in memory.
struct Edited {
    before: String,
    after: String,
    fixes: usize,
}

pub fn run(args: &Check, output: &mut Output) -> Result<Status, Failure> {
    let started_in = std::env::current_dir().map_err(|error| Failure::Read(".".into(), error))?;
    let results = check::gather(&args.sources, &Request::default(), output)?;
    if let Some((krate, _)) = results.crates.first().filter(|_| !args.diff) {
        check_tree(args, &krate.root.with_file_name(""))?;
    }
    let mut files = BTreeMap::<&'static str, Edited>::new();
    for (index, (krate, request)) in results.crates.iter().enumerate() {
        let own =
            results.findings.iter().filter(|(finding, of)| *of == index && finding.fix.is_some());
        let wanted: HashSet<_> =
            own.map(|(finding, _)| (finding.lint, finding.site.file)).collect();
        if !wanted.is_empty() {
            fix_crate(krate, request.clone(), &wanted, &mut files);
        }
    }
    if args.diff {
        for (name, Edited { before, after, .. }) in &files {
            let diff = similar::TextDiff::from_lines(before, after);
            let patch =
                diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string();
            // Line ends must reach the reader as they are.
            _ = std::io::stdout().write_all(patch.as_bytes());
        }
        output.aside(format_args!(
            "{} would be applied",
            words::count(files.values().map(|file| file.fixes).sum(), "change")
        ));
        return Ok(if files.is_empty() { Status::Clean } else { Status::Errors });
    }
    for (name, file) in &files {
        save(Path::new(name), file)
            .map_err(|error| Failure::Other(format!("cannot write `{name}`: {error}")))?;
        output.doing("Fixed", format_args!("{name} ({})", words::count(file.fixes, "change")));
    }
    std::env::set_current_dir(&started_in).map_err(|error| Failure::Read(started_in, error))?;
    let mut left = check::gather(&args.sources, &Request::default(), output)?;
    left.is_fixed = true;
    Ok(left.report(output))
}

/// Applies the fixes for each lint in each file of `wanted`, one at a time.
fn fix_crate(
    krate: &Crate,
    mut request: Request,
    wanted: &HashSet<(Lint, &str)>,
    files: &mut BTreeMap<&'static str, Edited>,
) {
    request.edited = files.iter().map(|(&name, file)| (name, file.after.clone())).collect();
    for _ in 0..MAX_FIXES {
        let findings = check::shown(&mut syntax::check_crate(&krate.root, &request));
        let mut fixable =
            findings.iter().filter(|finding| wanted.contains(&(finding.lint, finding.site.file)));
        let Some(edit) = fixable.find_map(|finding| suggest(krate, &request, finding)) else {
            return;
        };
        let Some((before, after)) = read(&request, edit.file).zip(apply(&request, &edit)) else {
            return;
        };
        let file =
            files.entry(edit.file).or_insert(Edited { before, after: String::new(), fixes: 0 });
        (file.after, file.fixes) = (after.clone(), file.fixes + 1);
        request.edited.insert(edit.file, after);
    }
}

fn read(request: &Request, file: &'static str) -> Option<String> {
    request.edited.get(file).cloned().or_else(|| std::fs::read_to_string(file).ok())
}

fn apply(request: &Request, edit: &Edit) -> Option<String> {
    let mut text = read(request, edit.file)?;
    text.get(edit.range.clone())?;
    text.replace_range(edit.range.clone(), &edit.text);
    Some(text)
}

/// Whether there is an edit to try for `finding`.
pub fn has_edit(finding: &Finding) -> bool {
    match &finding.fix {
        Some(fix @ Fix::Fuse(_)) => {
            !fixes::edits(fix, |file| std::fs::read_to_string(file).ok()).is_empty()
        }
        other => other.is_some(),
    }
}

/// The edit that mends `finding`, if there is one that does no harm.
pub fn suggest(krate: &Crate, request: &Request, finding: &Finding) -> Option<Edit> {
    let fix = finding.fix.as_ref()?;
    let mut edits = fixes::edits(fix, |file| read(request, file)).into_iter();
    let Fix::Fuse(_) = fix else { return edits.next() };
    let [faults, bytes] = weigh(krate, request.clone());
    edits.find(|edit| {
        let mut edited = request.clone();
        edited.edited.extend(apply(request, edit).map(|text| (edit.file, text)));
        let [new_faults, new_bytes] = weigh(krate, edited);
        new_faults <= faults && new_bytes < bytes
    })
}

/// How many faults the crate has, and how many bytes fusing would still save.
fn weigh(krate: &Crate, mut request: Request) -> [u64; 2] {
    let faults = Levels([(Selector::Group(Group::Correctness), Level::Warn)].into());
    (request.config.levels, request.plans) = (faults.over(&request.config.levels), false);
    let mut report = syntax::check_crate(&krate.root, &request);
    let findings = check::shown(&mut report);
    let faults = findings.iter().filter(|finding| finding.lint.group() == Group::Correctness);
    let fusable = findings.iter().filter(|finding| finding.lint == Lint::FusablePasses);
    [
        (faults.count() + report.unreadable.len()) as u64,
        fusable.filter_map(|f| f.cost).map(|cost| cost.bytes).sum(),
    ]
}

/// Replaces the file in one step, unless something else has changed it meanwhile.
fn save(path: &Path, file: &Edited) -> std::io::Result<()> {
    let path = path.canonicalize()?;
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(std::io::Error::other("it is read-only"));
    }
    let mut new = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    new.write_all(file.after.as_bytes())?;
    new.as_file().set_permissions(permissions)?;
    new.as_file().sync_all()?;
    if std::fs::read_to_string(&path)? != file.before {
        return Err(std::io::Error::other("it has changed since it was read"));
    }
    new.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// Refuses to edit files whose present state could not be had back, as `cargo fix` does.
fn check_tree(args: &Check, folder: &Path) -> Result<(), Failure> {
    if args.allow_no_vcs {
        return Ok(());
    }
    let status = Command::new("git")
        .args(["status", "--porcelain", "-z", "--no-renames"])
        .current_dir(folder)
        .output();
    let Some(status) = status.ok().filter(|output| output.status.success()) else {
        return Err(Failure::Other("this is not in a git repository, so fixes could not be undone; pass `--allow-no-vcs` to apply them anyway".to_owned()));
    };
    let entries = String::from_utf8_lossy(&status.stdout);
    let changed: Vec<_> = entries
        .split_terminator('\0')
        .filter_map(|entry| {
            let (state, name) = entry.split_at_checked(3)?;
            let is_staged = state.ends_with("  ");
            let is_allowed = args.allow_dirty || (is_staged && args.allow_staged);
            (!is_allowed)
                .then(|| format!("\n  * {name} ({})", if is_staged { "staged" } else { "dirty" }))
        })
        .collect();
    match changed.is_empty() {
        true => Ok(()),
        false => Err(Failure::Other(format!(
            "these files have changes that are not committed; commit them, or pass `--allow-dirty` or `--allow-staged`:{}",
            changed.concat()
        ))),
    }
}
