//! `fusable_passes`.

use rustc_hash::FxHashSet;

use super::{About, Finding, Fix, Lint, Subject};
use crate::plan::{Access, Group, Options, Plan, Plane, UseId};
use crate::words;

pub(super) const ABOUT: About = About {
    summary: "Passes read each other per pixel, and can be one pass.",
    why: "Each target between them is stored and read back for nothing. `--fix` wraps them in \
        `g.uber`, unless they begin with a mesh. `g.optimize()` fuses them too.",
    example: r"
  g.add(Scene { color, depth });
- g.add(Tonemap { src: color, dst: color });
- g.add(Vignette { src: color, dst: screen });
+ g.uber(|| {
+     g.add(Tonemap { src: color, dst: color });
+     g.add(Vignette { src: color, dst: screen });
+ });",
};

pub(super) fn check(
    subject: &Subject<'_>,
    plan: &Plan,
    options: &Options,
    findings: &mut Vec<Finding>,
) {
    let work = &plan.work;
    for group in plan.fusable_groups(subject.frame, options).iter().filter(|group| group.is_fused())
    {
        // The optimiser has weighed everything but a mesh.
        if subject.frame.is_optimized && group.mesh(work).is_none() {
            continue;
        }
        let block = |&node: &_| subject.frame.uber(work.nodes[node].pass);
        let is_one_block = group
            .nodes
            .iter()
            .all(|node| block(node).is_some() && block(node) == block(&group.nodes[0]));
        // An extra attachment would keep the next pass from merging, and cost more than it saves.
        let ends_its_step =
            plan.step_of(group.last()).is_some_and(|step| plan.steps[step].last() == group.last());
        let saving = saving(plan, group);
        if is_one_block || saving == 0 || (!group.kept.is_empty() && !ends_its_step) {
            continue;
        }
        let mut names = Vec::from_iter(group.nodes.iter().map(|&node| subject.name(node)));
        names.dedup();
        let names = match names[..] {
            [name] => format!("{} uses of `{name}`", group.nodes.len()),
            _ => words::list(names, "and"),
        };
        let mut finding = subject
            .at_node(
                Lint::FusablePasses,
                group.nodes[0],
                format!("{names} pass their results on per pixel, and can be one pass"),
            )
            .cost(subject.cost(saving))
            .help(match group.nodes.iter().any(|node| block(node).is_some()) {
                true => "put them all in one `g.uber` block",
                false => "wrap them in `g.uber(|| { … })`",
            });
        if let Some(mesh) = group.mesh(work) {
            let name = subject.name(mesh);
            finding = finding.note(format!(
                "they then run for the hidden fragments of `{name}` too, so draw it front to back"
            ));
        } else {
            finding = finding
                .fix(Fix::Fuse(group.nodes.iter().map(|&node| [subject.site(node); 2]).collect()));
        }
        for &node in &group.nodes[1..] {
            let linked = group.links.iter().filter(|link| link.consumer.node == node);
            let nouns: Vec<_> = linked.map(|link| subject.noun(link.consumer)).collect();
            if !nouns.is_empty() {
                finding = finding.label(
                    subject.site(node),
                    format!("reads {} per pixel", words::list(nouns, "and")),
                );
            }
            finding.passes.push(work.nodes[node].pass);
        }
        findings.push(finding);
    }
}

/// The bytes that the plan moves now, and would not if `group` were fused.
fn saving(plan: &Plan, group: &Group) -> u64 {
    let work = &plan.work;
    let bytes = |by: UseId| work.bytes(work.used(by).view, Plane::Main);
    let mut steps: Vec<_> = group.nodes.iter().filter_map(|&node| plan.step_of(node)).collect();
    steps.dedup();
    let mut saved = 0;
    let mut sampled_anyway = FxHashSet::default();
    for step in steps.into_iter().map(|index| &plan.steps[index]) {
        let is_removed = |by: UseId| {
            let is_attached = group.attachments(work).any(|(_, kept)| kept == by);
            group.nodes.contains(&by.node)
                && !(is_attached && plan.flow.is_needed_after(by, group.last()))
        };
        let stored = step
            .attachments
            .iter()
            .filter(|attachment| attachment.stores())
            .filter_map(|a| a.writer);
        saved += stored.filter(|&by| is_removed(by)).map(bytes).sum::<u64>();
        let mut sampled = FxHashSet::default();
        let draws = step.groups_across(group.first(), group.last());
        for (by, used) in draws.flat_map(|drawn| drawn.real_uses(work)) {
            if used.access == Access::Read
                && group.nodes.contains(&by.node)
                && plan.counts_as_sampled(by)
                && sampled.insert(used.view)
            {
                let is_linked = group.links.iter().any(|link| link.consumer == by);
                saved += bytes(by) * u64::from(is_linked || !sampled_anyway.insert(used.view));
            }
        }
    }
    saved
}
