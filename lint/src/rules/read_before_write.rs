//! `read_before_write`.

use super::{About, Finding, Lint, Subject};
use crate::frame::{Gap, Slot};
use crate::plan::{Access, Contents, Plan};

pub(super) const ABOUT: About = About {
    summary: "A pass samples a target that nothing wrote, or tests depth that nothing cleared.",
    why: "wgpu would give zeros without a word, and zero depth hides everything behind it.",
    example: r"
+ g.add(Scene { color, depth });
  g.add(Tonemap { src: color, dst: screen });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    for (by, used) in plan.work.uses() {
        let mut consumed = plan.flow.consumed(by).peekable();
        if consumed.peek().is_none() || consumed.any(|version| version.contents != Contents::Empty)
        {
            continue;
        }
        let (node, pass, noun) =
            (&plan.work.nodes[by.node], subject.name(by.node), subject.noun(by));
        let declared = plan.work.resources[used.view.resource].site;
        let finding = match used.access {
            Access::Read => subject
                .at_use(
                    Lint::ReadBeforeWrite,
                    by,
                    format!("`{pass}` reads `{noun}`, but nothing has written it"),
                )
                .help(format!("add the pass that draws `{noun}` before this one, or `g.clear` it")),
            Access::Attach(attach)
                if attach.slot == Slot::Depth && node.gap(used) != Some(Gap::Unknown) =>
            {
                let cure = if attach.read_only {
                    "draw the depth in an earlier pass"
                } else {
                    "write `load = Clear(1.0)`, or `Clear(0.0)` for reversed depth"
                };
                subject
                    .at_use(
                        Lint::ReadBeforeWrite,
                        by,
                        format!("`{pass}` tests against `{noun}`, but nothing has cleared it"),
                    )
                    .at(subject.load_site(by))
                    .help(cure)
            }
            _ => continue,
        };
        findings.push(finding.label(declared, "it starts here, without contents"));
    }
}
