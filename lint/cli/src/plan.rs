//! `cargo tilewise plan`.

use std::collections::BTreeSet;

use serde_json::json;
use tilewise_lint::report::json;
use tilewise_lint::syntax::{GraphReport, Planned};
use tilewise_lint::words;

use crate::args::{MessageFormat, Plan};
use crate::output::Output;
use crate::{Failure, Status, check};

pub fn run(args: &Plan, output: &mut Output) -> Result<Status, Failure> {
    let results = check::gather(&args.sources, true, output)?;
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
    for graph in &chosen {
        match output.format {
            MessageFormat::Sarif => {}
            MessageFormat::Human | MessageFormat::Short | MessageFormat::Github => {
                print(graph, args.print_wgsl, output)
            }
            MessageFormat::Json => output.result(json!({
                "reason": "plan",
                "graph": graph.name,
                "file": graph.site.file,
                "line": graph.site.start.line,
                "conditions": graph.plan.as_ref().map(conditions),
                "complete": graph.unfollowed.is_empty(),
                "plan": graph.plan.as_ref().map(|planned| json::plan(&planned.summary)),
            })),
        }
    }
    Ok(match results.report(output) {
        Status::Clean if chosen.is_empty() => Status::Incomplete,
        status => status,
    })
}

fn print(graph: &GraphReport, with_wgsl: bool, output: &mut Output) {
    let bold = clap::builder::styling::Style::new().bold();
    output.result(format_args!("{bold}{}{bold:#} at {}", graph.name, graph.site));
    let Some(planned) = &graph.plan else {
        return output.result("no plan: the graph adds no pass that could be followed, or its passes do not fit together\n");
    };
    let (plan, conditions) = (&planned.summary, conditions(planned));
    if !conditions.is_empty() {
        output.result(format_args!("when {}", conditions.join(", and ")));
    }
    output.result(plan);
    if !graph.unfollowed.is_empty() {
        output.result("these figures leave out the code that could not be followed");
    }
    for (number, step) in (1..).zip(&plan.steps).filter(|_| with_wgsl) {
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

fn conditions(planned: &Planned) -> Vec<&str> {
    planned.switches.iter().map(|switch| switch.condition.as_str()).collect()
}
