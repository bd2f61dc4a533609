//! `cargo tilewise plan`.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;
use tilewise_lint::page::{Graph, Page};
use tilewise_lint::plan::Summary;
use tilewise_lint::report::json;
use tilewise_lint::syntax::{GraphReport, Request};
use tilewise_lint::words;

use crate::args::{MessageFormat, Plan};
use crate::output::Output;
use crate::{Failure, Status, check};

pub fn run(args: &Plan, output: &mut Output) -> Result<Status, Failure> {
    // Gathering changes the working directory.
    let html = args
        .html
        .as_deref()
        .map(|path| std::path::absolute(path).map_err(|error| unwritable(path, &error)))
        .transpose()?;
    let request = Request { plans: true, graph: args.graph.clone(), ..Request::default() };
    let results = check::gather(&args.sources, &request, output)?;
    let graphs = || results.graphs.values();
    let chosen: Vec<_> = graphs()
        .filter(|graph| args.graph.as_ref().is_none_or(|name| *name == graph.name))
        .collect();
    if let Some(name) =
        args.graph.as_ref().filter(|_| chosen.is_empty() && !results.graphs.is_empty())
    {
        let names = Vec::from_iter(BTreeSet::from_iter(graphs().map(|graph| graph.name.as_str())));
        return Err(Failure::Other(format!(
            "there is no graph named `{name}`; {}",
            words::suggest(name, &names)
        )));
    }
    let shown = || chosen.iter().map(|&graph| (graph, graph.plan.as_ref()));
    for (graph, plan) in shown() {
        match output.format {
            MessageFormat::Sarif => {}
            MessageFormat::Human | MessageFormat::Short | MessageFormat::Github => {
                print(graph, plan, args.print_wgsl, output)
            }
            MessageFormat::Json => output.result(json!({
                "reason": "plan",
                "graph": graph.name,
                "file": graph.site.file,
                "line": graph.site.start.line,
                "conditions": graph.plan.as_ref().map(conditions),
                "complete": graph.unfollowed.is_empty(),
                "plan": plan.map(json::plan),
            })),
        }
    }
    let status = results.report(output);
    if let Some(path) = html {
        let graphs = shown().map(|(graph, plan)| Graph {
            name: &graph.name,
            site: Some(graph.site),
            plan,
            notes: Vec::from_iter(caveat(graph).map(str::to_owned)),
        });
        let findings = results.findings.iter().map(|(finding, _)| finding).collect();
        let page = Page { graphs: graphs.collect(), findings };
        std::fs::write(&path, page.to_string()).map_err(|error| unwritable(&path, &error))?;
        output.remark(format_args!("wrote {}", path.display()));
    }
    Ok(match status {
        Status::Clean if chosen.is_empty() => Status::Incomplete,
        status => status,
    })
}

pub fn unwritable(path: &Path, error: &std::io::Error) -> Failure {
    Failure::Other(format!("cannot write `{}`: {error}", path.display()))
}

fn caveat(graph: &GraphReport) -> Option<&'static str> {
    if graph.plan.is_none() {
        return Some(
            "no plan: the graph adds no pass that could be followed, or its passes do not fit together",
        );
    }
    (!graph.unfollowed.is_empty())
        .then_some("these figures leave out the code that could not be followed")
}

fn print(graph: &GraphReport, plan: Option<&Summary>, with_wgsl: bool, output: &mut Output) {
    let bold = clap::builder::styling::Style::new().bold();
    output.result(format_args!("{bold}{}{bold:#} at {}", graph.name, graph.site));
    if let Some(plan) = plan {
        output.result(plan);
    }
    if let Some(caveat) = caveat(graph) {
        output.result(caveat);
    }
    for (number, step) in (1..).zip(plan.iter().flat_map(|plan| &plan.steps)).filter(|_| with_wgsl)
    {
        for wgsl in &step.shaders {
            output.result(format_args!(
                "\n{bold}// {number}: {}{bold:#}\n{}",
                step.label(),
                wgsl.trim_end()
            ));
        }
    }
    output.result("");
}

fn conditions(plan: &Summary) -> Vec<&str> {
    plan.switches.iter().map(|switch| switch.condition.as_str()).collect()
}
