//! `unchained_passes`.

use super::{About, Finding, Lint, Subject};
use crate::frame::PassKind;
use crate::plan::{Plan, Step};

pub(super) const ABOUT: About = About {
    summary: "A long run of passes that cannot merge is not in a `g.chain`.",
    why: "A chain saves no bytes. It makes the run one line in plans, one label in a GPU capture \
        and one timing.",
    example: r#"
  let small = g.target(COLOR.div(8));
  g.add(Hud { color: small });
- for _ in 0..8 {
-     g.add(Blur { src: small, dst: small });
- }
+ g.chain("diffuse", || {
+     for _ in 0..8 {
+         g.add(Blur { src: small, dst: small });
+     }
+ });
  g.blit(small, screen);"#,
};

/// How many render passes make a run long.
const LONG: usize = 5;

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let is_loose = |step: &Step| {
        let node = &plan.work.nodes[step.first()];
        let kind = subject.frame.passes[node.pass].ty.decl.kind;
        step.groups.len() == 1
            && matches!(kind, PassKind::Fullscreen | PassKind::Compute | PassKind::Blit)
            && subject.frame.chain(node.pass).is_none()
    };
    let feeds = |a: &Step, b: &Step| {
        let mut readers = subject.readers_of(plan, a.last());
        is_loose(a)
            && is_loose(b)
            && readers.any(|by| by.node == b.first() && !subject.is_per_pixel(by))
    };
    for run in plan.steps.chunk_by(feeds).filter(|run| run.len() >= LONG) {
        let message = format!("{} passes each read the one before, and cannot merge", run.len());
        let finding = subject.at_node(Lint::UnchainedPasses, run[0].first(), message);
        findings.push(finding.help("wrap them in `g.chain(\"name\", || { … })`"));
    }
}
