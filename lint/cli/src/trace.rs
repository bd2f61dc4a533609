//! `cargo tilewise trace`.

use std::path::Path;

use serde_json::json;
use tilewise_lint::cost::Bytes;
use tilewise_lint::page::{Graph, Page};
use tilewise_lint::plan::Summary;
use tilewise_lint::report::json;
use tilewise_lint::rules::Level;
use tilewise_lint::trace::{self, Coverage, DistinctFrame, MAX_DISTINCT_FRAMES, Trace};
use tilewise_lint::{syntax, words};

use crate::args::{self, MessageFormat};
use crate::crates::Crate;
use crate::output::Output;
use crate::{Failure, Status, plan};

/// How many frames are printed in full. The others get a line each.
const TABLES: usize = 3;

pub fn run(args: &args::Trace, output: &mut Output) -> Result<Status, Failure> {
    let (config, warnings) = args.lints.resolve(&output.matches);
    if config.size.is_some() {
        return Err(Failure::Other("a trace has its own sizes, so leave out `--size`".to_owned()));
    }
    let path = if args.dir.exists() && !args.dir.is_dir() {
        args.dir.clone()
    } else {
        args.dir.join("trace.ron")
    };
    let mut trace = trace::read(&path, syntax::file_name(&path), &config.settings())
        .map_err(|error| Failure::Other(error.to_string()))?;
    for finding in trace.findings.iter_mut().filter(|finding| finding.level() == Level::Warn) {
        finding.set_level = Some(warnings);
    }
    trace.findings.retain(|finding| finding.level() != Level::Allow);

    print_frames(&trace.frames, output);
    output.quote(trace.quotes.clone());
    let krate = Crate::loose(path);
    trace.findings.iter().for_each(|finding| output.finding(finding, &krate, || None));
    if let Some(path) = &args.html {
        write_page(&trace, path)?;
        output.remark(format_args!("wrote {}", path.display()));
    }
    let status = conclude(&trace, output);
    output.finish(status);
    Ok(status)
}

fn title(frame: &DistinctFrame) -> String {
    match frame.count - 1 {
        0 => format!("frame {}", frame.first),
        more => format!("frame {} and {more} like it", frame.first),
    }
}

fn bytes(summary: &Option<Summary>) -> Option<u64> {
    summary.as_ref().map(|summary| summary.traffic.bytes())
}

/// The frame's bytes, and what the planner would save.
fn verdict(frame: &DistinctFrame) -> String {
    let submitted = bytes(&frame.submitted).unwrap_or(0);
    let saving = match bytes(&frame.planned).map(|planned| submitted.saturating_sub(planned)) {
        None => "the planner cannot run it".to_owned(),
        Some(0) => "the planner would save nothing".to_owned(),
        Some(saved) => {
            let share = 100.0 * saved as f64 / submitted as f64;
            format!("the planner would save {} ({share:.0}%)", Bytes(saved))
        }
    };
    let rest =
        if frame.is_complete { "" } else { ", without the commands that are not in the trace" };
    format!("{} as submitted{rest}; {saving}", Bytes(submitted))
}

fn print_frames(frames: &[DistinctFrame], output: &mut Output) {
    let mut usual = Vec::from_iter(frames);
    usual.sort_by_key(|frame| std::cmp::Reverse(frame.count));
    usual.truncate(TABLES);
    let bold = clap::builder::styling::Style::new().bold();
    for frame in frames {
        match output.format {
            MessageFormat::Sarif => {}
            MessageFormat::Json => output.result(json!({
                "reason": "frame",
                "frame": frame.first,
                "count": frame.count,
                "file": frame.site.file,
                "line": frame.site.start.line,
                "complete": frame.is_complete,
                "bytes": bytes(&frame.submitted),
                "planned_bytes": bytes(&frame.planned),
                "plan": frame.submitted.as_ref().map(json::plan),
                "planned": frame.planned.as_ref().map(json::plan),
            })),
            format => {
                let (title, site) = (title(frame), frame.site);
                output.result(format_args!("{bold}{title}{bold:#} at {site}: {}", verdict(frame)));
                let is_shown =
                    format == MessageFormat::Human && usual.iter().any(|f| f.first == frame.first);
                if let Some(table) = frame.submitted.as_ref().filter(|_| is_shown) {
                    output.result(table);
                }
            }
        }
    }
}

fn write_page(trace: &Trace, path: &Path) -> Result<(), Failure> {
    let titles = Vec::from_iter(
        trace.frames.iter().map(|frame| [title(frame), format!("frame {}, planned", frame.first)]),
    );
    let mut graphs = Vec::new();
    for (frame, [name, planned]) in trace.frames.iter().zip(&titles) {
        let (site, notes) =
            (Some(frame.site), [verdict(frame)].into_iter().chain(caveats(&trace.coverage)));
        graphs.push(Graph { name, site, plan: frame.submitted.as_ref(), notes: notes.collect() });
        if let Some(plan) =
            frame.planned.as_ref().filter(|_| bytes(&frame.planned) < bytes(&frame.submitted))
        {
            graphs.push(Graph { name: planned, site, plan: Some(plan), notes: Vec::new() });
        }
    }
    let page = Page { graphs, findings: trace.findings.iter().collect() };
    std::fs::write(path, page.quoting(&trace.quotes).to_string())
        .map_err(|error| plan::unwritable(path, &error))
}

/// What the findings do not cover.
fn caveats(coverage: &Coverage) -> Vec<String> {
    let tallies = [
        (
            coverage.missing,
            "submission",
            "missing from the trace, by the gaps in its indices; wgpu leaves out one that is empty or has a `LoadOp::DontCare`, so every texture counts as read there",
        ),
        (
            coverage.unfollowed,
            "command",
            "refused by wgpu or not followed, and counted as reading every texture",
        ),
        (
            coverage.unanalysed_shaders,
            "shader",
            "not analysed, for want of a WGSL file that naga 31 accepts; the bytes are still counted",
        ),
    ];
    let mut notes = Vec::from_iter(tallies.into_iter().filter_map(|(tally, noun, what)| {
        let (count, verb) =
            (words::count(tally.count as usize, noun), if tally.count == 1 { "is" } else { "are" });
        Some(format!("{}: {count} {verb} {what}", tally.first?))
    }));
    if coverage.skipped_frames > 0 {
        let frames = words::count(coverage.skipped_frames, "frame");
        notes.push(format!(
            "{frames} went unchecked, as at most {MAX_DISTINCT_FRAMES} distinct ones are kept"
        ));
    }
    if coverage.is_cut_off {
        notes.push("the trace is cut off, and was read up to its last whole record".to_owned());
    }
    if coverage.frames == 1 {
        notes.push(
            "with one frame, nothing shows whether its last stores are read; record three or more"
                .to_owned(),
        );
    } else if coverage.frames > 1 && coverage.presents == 0 {
        notes.push("nothing is presented, so a frame ends where its submissions repeat".to_owned());
    }
    notes
}

/// Says what was covered.
fn conclude(Trace { frames, findings, coverage, .. }: &Trace, output: &mut Output) -> Status {
    if output.format == MessageFormat::Json {
        output.result(json!({
            "reason": "coverage",
            "frames": coverage.frames,
            "distinct_frames": frames.len(),
            "skipped_frames": coverage.skipped_frames,
            "render_passes": coverage.render_passes,
            "submissions": coverage.submissions,
            "missing_submissions": coverage.missing.count,
            "unfollowed_commands": coverage.unfollowed.count,
            "unanalysed_shaders": coverage.unanalysed_shaders.count,
            "cut_off": coverage.is_cut_off,
        }));
    }
    caveats(coverage).iter().for_each(|note| output.aside(format_args!("note: {note}")));
    let errors = findings.iter().filter(|finding| finding.level() == Level::Deny).count();
    if coverage.render_passes == 0 {
        output.error("the trace has no render pass, so nothing was checked");
        return Status::Incomplete;
    }
    output.aside(format_args!(
        "checked {} of {} ({} distinct), with {} in {}: {}, {}",
        coverage.frames - coverage.skipped_frames,
        words::count(coverage.frames, "frame"),
        frames.len(),
        words::count(coverage.render_passes, "render pass"),
        words::count(coverage.submissions as usize, "submission"),
        words::count(errors, "error"),
        words::count(findings.len() - errors, "warning"),
    ));
    match errors {
        0 if coverage.skipped_frames > 0 => Status::Incomplete,
        0 => Status::Clean,
        _ => Status::Errors,
    }
}
