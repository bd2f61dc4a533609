//! `unchecked`.

use super::{About, Finding, Lint, Subject};
use crate::frame::PassKind;
use crate::plan::Plan;

pub(super) const ABOUT: About = About {
    summary: "A part of a graph could not be followed at compile time.",
    why: "The targets that reach it are checked only when the frame is rendered. Functions, \
        inherent methods, loops and branches are followed. Closures, trait methods and macros \
        are not. Under this name, `cargo tilewise` also lists the stores in plain wgpu whose \
        readers it cannot see, and tells other programs of a file that it cannot read.",
    example: r"
- (0..2).for_each(|_| g.add(Hud { color: screen }));
+ for _ in 0..2 {
+     g.add(Hud { color: screen });
+ }",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    for (id, _) in plan.work.nodes.entries().filter(|(_, node)| node.kind() == PassKind::Unknown) {
        let finding = subject.at_node(
            Lint::Unchecked,
            id,
            "this could not be followed, so only the renderer checks it",
        );
        findings.push(finding.help(
            "add passes in plain functions, loops and branches, with their structs written out",
        ));
    }
}
