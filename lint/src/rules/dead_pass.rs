//! `dead_pass`.

use super::{About, Finding, Lint, Subject};
use crate::frame::PassKind;
use crate::plan::Plan;

pub(super) const ABOUT: About = About {
    summary: "Nothing uses what a pass writes.",
    why: "The planner culls it, unless you record its commands yourself: those may have effects \
        that nothing declares. Often the real fault is that a later pass reads the wrong \
        target.",
    example: r"
  let soft = g.target(COLOR.div(2));
  g.add(Scene { color, depth });
  g.add(Blur { src: color, dst: soft });
- g.add(Fade { src: color, dst: screen });
+ g.add(Fade { src: soft, dst: screen });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    // After a target is mixed up with another, the passes that drew it look dead too.
    if findings.iter().any(|finding| finding.lint == Lint::ReadBeforeWrite) {
        return;
    }
    let mut is_useful = subject.frame.passes.map(|_| false);
    for (id, node) in plan.work.nodes.entries() {
        // A draw with a shader that was not found may write anything.
        let is_opaque = node.ty.decl.shader.is_some() && node.ty.program.is_none();
        is_useful[node.pass] |= !node.is_added && (plan.flow.is_useful[id] || is_opaque);
    }
    for (id, node) in
        plan.work.nodes.entries().filter(|(_, node)| !node.is_added && !is_useful[node.pass])
    {
        let name = subject.name(id);
        let finding =
            subject.at_node(Lint::DeadPass, id, format!("nothing uses what `{name}` writes"));
        let finding = match (plan.step_of(id), node.kind()) {
            (None, _) => finding.note("it is culled, so it moves no bytes"),
            (Some(step), kind) => {
                let bytes = plan.steps[step].traffic.bytes();
                let finding = if bytes > 0 { finding.cost(subject.cost(bytes)) } else { finding };
                finding.note(match kind {
                    PassKind::Draw | PassKind::Raw => {
                        "it still runs, as its commands may have effects that it does not declare"
                    }
                    _ => "it still runs, for a pass that is itself unused",
                })
            }
        };
        findings.push(
            finding.help("remove the pass, or give its result to a pass that reaches the output"),
        );
    }
}
