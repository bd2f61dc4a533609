//! `unused_read`.

use super::{About, Finding, Lint, Subject};
use crate::frame::Holds;
use crate::plan::{Access, Plan, Version};

pub(super) const ABOUT: About = About {
    summary: "A declared read that the shader never makes keeps a target stored.",
    why: "The graph goes by the fields, so the target goes to memory for a reader that does not \
        look at it. Once the field is gone, the pass that draws the target may be dead too.",
    example: r#"
  #[raster_pass(shader = "fog.wgsl", entry = "without_depth")]
  struct Haze {
      #[read]
      src: Target,
-     #[read]
-     depth: Target,
      #[color]
      dst: Target,
  }

  g.add(Scene { color, depth });
- g.add(Haze { src: color, depth, dst: screen });
+ g.add(Haze { src: color, dst: screen });"#,
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let (work, flow) = (&plan.work, &plan.flow);
    let is_unmade = |by| {
        let (used, node) = (work.used(by), &work.nodes[by.node]);
        used.access == Access::Read && node.leaves_unbound(used) && !node.ty.has_own_groups()
    };
    for (by, used) in work.uses().filter(|&(by, _)| flow.is_live[by.node] && is_unmade(by)) {
        let is_kept_for_it = |version: &&Version| {
            let mut readers = version.readers.iter().filter(|reader| flow.is_live[reader.node]);
            version.writer.is_some()
                && !version.is_kept
                && version.unseen_reader.is_none()
                && readers.all(|&reader| is_unmade(reader))
        };
        let stored: Vec<_> = flow.consumed(by).filter(is_kept_for_it).collect();
        if stored.is_empty() || work.resources[used.view.resource].holds() == Holds::Buffer {
            continue;
        }
        let node = &work.nodes[by.node];
        let (pass, field) = (node.name(), node.field(used));
        let message =
            format!("`{}` is stored for `{pass}`, whose shader never reads it", subject.noun(by));
        let bytes =
            stored.iter().map(|version| work.bytes(version.part.view(), version.part.plane));
        findings.push(
            subject
                .at_use(Lint::UnusedRead, by, message)
                .label(field.site, "it is declared here")
                .cost(subject.cost(bytes.sum()))
                .help(format!("remove the field `{}`", field.name)),
        );
    }
}
