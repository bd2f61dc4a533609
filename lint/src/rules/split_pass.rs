//! `split_pass`.

use std::collections::BTreeMap;

use super::{About, Finding, Lint, Subject};
use crate::frame::{Origin, PassKind};
use crate::plan::{Access, Node, Plan, Step, UseId, is_within};
use crate::{Id, words};

pub(super) const ABOUT: About = About {
    summary: "Passes on one target could be one render pass, but for something that you can \
        change.",
    why: "The target is stored at the end of the first and loaded again by the second. The \
        finding names what is in the way: a pass on another target, a compute pass, a \
        readback, a clear, or other attachments.",
    example: r#"
  let map = g.persistent("map", COLOR.size(256, 256));
+ g.add(Sky { dst: map });
  g.add(Sky { dst: screen });
- g.add(Sky { dst: map });
  g.add(Fade { src: map, dst: screen });"#,
};

/// How far apart two render passes may be for moving what lies between to be good advice.
const MAX_STEPS_BETWEEN: usize = 32;

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    for (index, step) in
        plan.steps.iter().enumerate().filter(|(_, step)| step.is_raster(&plan.work))
    {
        // The attachments that this step loads, by the step that stored them.
        let mut sources = BTreeMap::<usize, Vec<UseId>>::new();
        for attachment in step.attachments.iter().filter(|attachment| attachment.loads()) {
            let writer = plan.flow.found(attachment.first).find_map(|version| version.writer);
            if let Some(source) = writer.and_then(|by| plan.step_of(by.node)) {
                sources.entry(source).or_default().push(attachment.first);
            }
        }
        if let Some((source, loads)) = sources.pop_last() {
            findings.extend(check_pair(subject, plan, source, index, &loads));
        }
    }
}

fn check_pair(
    subject: &Subject<'_>,
    plan: &Plan,
    from: usize,
    to: usize,
    loads: &[UseId],
) -> Option<Finding> {
    let (work, flow) = (&plan.work, &plan.flow);
    let (first, between, second) = (&plan.steps[from], &plan.steps[from + 1..to], &plan.steps[to]);
    // A clear that the planner adds moves with the pass that it serves.
    let is_out_of_reach = |node: Id<Node>| match work.nodes[node].kind() {
        PassKind::Clear if node > first.last() && node < second.first() => false,
        kind => work.nodes[node].is_added || kind == PassKind::Unknown,
    };
    if !first.is_raster(work)
        || between.len() > MAX_STEPS_BETWEEN
        || plan.steps[from..=to].iter().flat_map(Step::nodes).any(is_out_of_reach)
        || first.needed_resolves(work, flow).next().is_some()
        || depends(plan, first, second, false)
        || (!between.is_empty() && loads.iter().any(|&by| subject.is_unknown(by)))
    {
        return None;
    }
    // What depends on the first must stay after it, and then the second must not depend on that.
    let mut after_first = vec![first];
    for step in between {
        if after_first.iter().any(|earlier| depends(plan, earlier, step, true)) {
            after_first.push(step);
        }
    }
    let pinned = after_first[1..].iter().find(|step| depends(plan, step, second, true));
    let (earlier, later) = (subject.name(first.last()), subject.name(second.first()));
    let [ours, theirs] = [first, second].map(|step| step.groups[0].attachment_keys(work));
    let (blocker, label, help) = if let Some(step) = pinned {
        if work.nodes[step.first()].kind() != PassKind::Readback || after_first.len() > 2 {
            return None;
        }
        (
            step.first(),
            "a readback stands between them".to_owned(),
            format!("if it can take the finished picture, move it after `{later}`"),
        )
    } else if !is_within(&ours, &theirs) && !is_within(&theirs, &ours) {
        return None;
    } else if let Some(step) = between.first() {
        let mut names: Vec<_> =
            between.iter().flat_map(Step::nodes).map(|node| subject.name(node)).collect();
        names.dedup();
        let names = words::list(names, "and");
        let help = match after_first.len() - 1 {
            0 => format!("move {names} up, before the first of the two"),
            all if all == between.len() => {
                format!("move {names} down, after the second of the two")
            }
            _ => format!("move {names} before or after the two"),
        };
        let help = if ours == theirs {
            help
        } else {
            format!("{help}, and give the two the same attachments")
        };
        (step.first(), format!("`{}` stands between them", subject.name(step.first())), help)
    } else if ours != theirs {
        let (blocker, lacking) = if ours.len() < theirs.len() {
            (first.last(), earlier)
        } else {
            (second.first(), later)
        };
        let how = match work.origin {
            Origin::Graph => "`#[depth(read_only)]` leaves depth as it is",
            Origin::Wgpu => "its pipelines need them too, with no depth test or write",
        };
        let help = format!("give `{lacking}` the attachments that the other has; {how}");
        (blocker, "their attachments differ".to_owned(), help)
    } else if work.origin == Origin::Wgpu && second.groups[0].clear(work, flow, &ours).is_none() {
        let help = "record both in one render pass; a function can take the `&mut RenderPass` in place of the encoder";
        (first.last(), "each begins its own".to_owned(), help.to_owned())
    } else {
        let clear = second.groups[0].clear(work, flow, &ours)?;
        let help = "clear it in the first pass only; to draw on top regardless, give the draws a depth range of their own";
        (clear.node, format!("`{later}` clears `{}` midway", subject.noun(clear)), help.to_owned())
    };
    let bytes = 2 * loads.iter().map(|&by| subject.attachment_bytes(by)).sum::<u64>();
    let message = match earlier == later {
        true => format!("two passes of `{later}` could be one render pass, but {label}"),
        false => format!("`{earlier}` and `{later}` could be one render pass, but {label}"),
    };
    let mut finding = subject
        .at_use(Lint::SplitPass, loads[0], message)
        .label(subject.site(first.last()), format!("`{}` is stored here", subject.noun(loads[0])))
        .cost(subject.cost(bytes))
        .help(help);
    if blocker != first.last() {
        finding = finding.label(subject.site(blocker), "this keeps them apart");
    }
    finding.passes.extend([first.last(), blocker].map(|node| work.nodes[node].pass));
    Some(finding)
}

/// Whether `later` must run after `earlier`. Drawing to the same attachment counts only `with_attachments`.
fn depends<'a>(plan: &'a Plan, earlier: &'a Step, later: &'a Step, with_attachments: bool) -> bool {
    let work = &plan.work;
    let uses = |step: &'a Step| {
        let mut uses =
            Vec::from_iter(step.real_uses(work).map(|(by, used)| (&work.nodes[by.node], used)));
        uses.sort_by_key(|(_, used)| (used.view.resource, used.field));
        uses.dedup_by_key(|(_, used)| (used.view, used.writes(), used.attach().is_some()));
        uses
    };
    let later = uses(later);
    uses(earlier).into_iter().any(|a| {
        let start = later.partition_point(|b| b.1.view.resource < a.1.view.resource);
        later[start..].iter().take_while(|b| b.1.view.resource == a.1.view.resource).any(|&b| {
            let are_attached = matches!(
                (a.1.access, b.1.access),
                (Access::Attach(_), Access::Attach(_)) | (Access::Resolve(_), Access::Resolve(_))
            );
            (a.1.writes() || b.1.writes())
                && (with_attachments || !are_attached)
                && work.overlap(a, b)
        })
    })
}
