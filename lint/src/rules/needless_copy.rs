//! `needless_copy`.

use wgpu_types::{TextureFormat, TextureUsages};

use super::{About, Finding, Lint, Subject};
use crate::Id;
use crate::frame::{Lifetime, Load, PassKind, View};
use crate::plan::{Access, Node, Plan, UseId, Work};

pub(super) const ABOUT: About = About {
    summary: "A blit, a copy or a clear does what the pass next to it could have done.",
    why: "The source is stored, read back and written again, although its passes could have \
        drawn to the destination. A clear folds into the next load op by itself, except before \
        a raw pass.",
    example: r"
- g.add(Scene { color, depth });
- g.blit(color, screen);
+ g.add(Scene { color: screen, depth });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    for group in plan.steps.iter().flat_map(|step| &step.groups).filter(|group| !group.is_fused()) {
        let (id, node) = (group.last(), &plan.work.nodes[group.last()]);
        findings.extend(match subject.frame.passes[node.pass].ty.decl.kind {
            _ if node.is_added => None,
            PassKind::Blit | PassKind::Copy => check_copy(subject, plan, id),
            PassKind::Clear => check_clear(subject, plan, id),
            _ => None,
        });
    }
}

fn check_copy(subject: &Subject<'_>, plan: &Plan, id: Id<Node>) -> Option<Finding> {
    let work = &plan.work;
    let [read, written] = [0, 1].map(|index| UseId { node: id, index });
    let [from, to] = [read, written].map(|by| work.used(by).view);
    if !is_exact(work, from, to) {
        return None;
    }
    let uses = &subject.uses[from.resource];
    let is_drawn = |&by: &UseId| by == read || (by.node < id && work.used(by).is_drawn_to());
    let first = uses.first().filter(|_| uses.iter().all(is_drawn))?.node;
    let before = |node| subject.uses[to.resource].partition_point(|by| by.node < node);
    let is_busy = before(first) < before(id);
    let producer = plan.flow.found(read).find_map(|version| version.writer).filter(|_| !is_busy)?;
    let (source, destination) = (subject.noun(read), subject.noun(written));
    let message = format!("`{source}` is drawn only to be copied to `{destination}`");
    let finding = subject
        .at_node(Lint::NeedlessCopy, id, message)
        .label(subject.site(producer.node), format!("`{source}` is drawn here"))
        .cost(subject.cost(2 * subject.attachment_bytes(read)))
        .help(format!("draw to `{destination}` instead, and remove the {}", subject.name(id)));
    Some(finding)
}

/// Whether `to` could stand in for `from`, so that nothing is scaled or converted on the way.
fn is_exact(work: &Work, from: View, to: View) -> bool {
    let shape = work.shape(from);
    let is_same_format = match (shape.format, work.format(to)) {
        (Some(from), Some(to)) => from == to,
        // A window's format is not known from source, but has eight bits a channel.
        (Some(from), None) => {
            matches!(
                from.remove_srgb_suffix(),
                TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm
            )
        }
        (None, _) => {
            work.lifetime(to) == Lifetime::Output && work.resources[from.resource].shape().is_some()
        }
    };
    is_same_format
        && work.lifetime(from) == Lifetime::Frame
        && (shape.mips, shape.layers, from.rect, to.rect) == (1, 1, None, None)
        && work.extent(from).equals(work.extent(to)) == Some(true)
        && !work.resources[to.resource].lacks(TextureUsages::RENDER_ATTACHMENT)
}

fn check_clear(subject: &Subject<'_>, plan: &Plan, id: Id<Node>) -> Option<Finding> {
    let (work, by) = (&plan.work, UseId { node: id, index: 0 });
    let &next = plan.flow.made(by).next()?.readers.first()?;
    let loads =
        matches!(work.used(next).access, Access::Attach(attach) if attach.load == Some(Load::Load));
    (loads && work.nodes[next.node].kind() == PassKind::Raw).then(|| {
        let (noun, raw) = (subject.noun(by), subject.name(next.node));
        subject
            .at_node(
                Lint::NeedlessCopy,
                id,
                format!("`{noun}` is cleared in a render pass of its own"),
            )
            .label(subject.load_site(next), format!("`{raw}` loads it"))
            .cost(subject.cost(2 * subject.attachment_bytes(by)))
            .help(format!("remove the clear, and give `{raw}` `load = Clear`"))
    })
}
