//! Moves passes next to those that they can be merged or fused with, across whatever neither needs.
//!
//! Passes that have been brought together form a cluster, and move as one from then on.

use super::{Access, Flow, Group, Node, UseId, Work, is_within};
use crate::frame::{Frame, Holds, Lifetime, PassKind, Resource};
use crate::{Id, Table};

/// How many clusters a pass is moved across at most, which keeps the time linear.
const REACH: usize = 64;

/// What draws passes together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pull {
    /// Drawing to the same target.
    Merging,
    /// That, and reading a result in a way that could be fused.
    MergingAndFusing,
}

/// The nodes in their new order.
pub(super) fn order(frame: &Frame, work: &Work, flow: &Flow, pull: Pull) -> Vec<Id<Node>> {
    let mut clusters = Clusters {
        needs: dependencies(work),
        members: work.nodes.map(|_| Vec::new()),
        of: work.nodes.ids().collect(),
        order: Vec::new(),
    };
    let blocks = |node: Id<Node>| {
        let pass = work.nodes[node].pass;
        frame.chain(pass).map(|(chain, _)| chain).or(frame.uber(pass))
    };
    let ids: Vec<_> = work.nodes.ids().collect();
    for unit in ids.chunk_by(|&a, &b| blocks(a).is_some() && blocks(a) == blocks(b)) {
        clusters.add(unit);
        let uses = || unit.iter().filter(|&&n| flow.is_live[n]).flat_map(|&n| work.uses_of(n));
        let fused = uses().filter_map(|(by, _)| fusable_source(work, flow, by));
        let mut sources: Vec<_> = fused.filter(|_| pull == Pull::MergingAndFusing).collect();
        sources.sort_by_key(|&source| std::cmp::Reverse(source));
        sources.extend(uses().filter_map(|(by, _)| merging_source(work, flow, by)));
        for source in sources {
            clusters.join(source, unit[0]);
        }
    }
    clusters.order.iter().flat_map(|&cluster| clusters.members[cluster].iter().copied()).collect()
}

fn writer(flow: &Flow, by: UseId) -> Option<UseId> {
    flow.consumed(by).find_map(|version| version.writer)
}

/// The pass whose render pass the attachment `by` could continue.
fn merging_source(work: &Work, flow: &Flow, by: UseId) -> Option<Id<Node>> {
    work.used(by).attach()?;
    let source = writer(flow, by)?.node;
    let [ours, theirs] = [by.node, source].map(|node| Group::single(node).attachment_keys(work));
    let are_raster = work.nodes[by.node].is_raster() && work.nodes[source].is_raster();
    (are_raster && (is_within(&ours, &theirs) || is_within(&theirs, &ours))).then_some(source)
}

/// The pass that the read `by` might be fused with.
fn fusable_source(work: &Work, flow: &Flow, by: UseId) -> Option<Id<Node>> {
    let (source, is_whole) = (writer(flow, by)?, work.reads(by)?.is_whole);
    let is_fullscreen = |by: UseId| work.nodes[by.node].kind() == PassKind::Fullscreen;
    let covers = work.nodes[source.node].gap(work.used(source)).is_none();
    (is_whole && is_fullscreen(by) && is_fullscreen(source) && covers).then_some(source.node)
}

/// Who last changed something, and who has read it since.
#[derive(Clone, Default)]
struct History {
    writer: Option<Id<Node>>,
    readers: Vec<Id<Node>>,
}

impl History {
    fn touch(&mut self, node: Id<Node>, writes: bool, needs: &mut Vec<Id<Node>>) {
        needs.extend(self.writer);
        if writes {
            needs.append(&mut self.readers);
            self.writer = Some(node);
        } else {
            self.readers.push(node);
        }
    }
}

/// For each pass, those that must run before it.
fn dependencies(work: &Work) -> Table<Node, Vec<Id<Node>>> {
    let mut histories: Table<Resource, _> = work.resources.map(|_| History::default());
    // The application's objects that the graph has never seen, and the order of the encoder itself.
    let (mut unseen, mut encoder) = (History::default(), History::default());
    let is_applications = |(_, resource): &(_, &Resource)| {
        resource.lifetime.is_reachable_unseen() || resource.lifetime == Lifetime::Output
    };
    let applications: Vec<_> = work.resources.entries().filter(is_applications).collect();
    let needs = work.nodes.entries().map(|(id, node)| {
        let mut needs = Vec::new();
        encoder.touch(id, matches!(node.kind(), PassKind::Raw | PassKind::Unknown), &mut needs);
        for used in &node.uses {
            let discards = matches!(used.access, Access::Attach(attach) if attach.store.is_some());
            histories[used.view.resource].touch(id, used.writes() || discards, &mut needs);
        }
        if node.ty.has_unseen_reads() {
            let writes = node.ty.has_unseen_effects();
            unseen.touch(id, writes, &mut needs);
            // Without bind groups of its own, a mesh reaches only the buffers that feed its draws.
            let reads = |resource: &Resource| {
                resource.holds() == Holds::Buffer
                    || (node.ty.has_own_groups() && resource.lifetime.is_reachable_unseen())
            };
            for &(reached, _) in
                applications.iter().filter(|(_, resource)| writes || reads(resource))
            {
                histories[reached].touch(id, writes, &mut needs);
            }
        }
        needs
    });
    needs.collect()
}

/// A cluster is named after its first node.
struct Clusters {
    needs: Table<Node, Vec<Id<Node>>>,
    members: Table<Node, Vec<Id<Node>>>,
    of: Table<Node, Id<Node>>,
    order: Vec<Id<Node>>,
}

impl Clusters {
    fn add(&mut self, nodes: &[Id<Node>]) {
        nodes.iter().for_each(|&node| self.of[node] = nodes[0]);
        self.members[nodes[0]] = nodes.to_vec();
        self.order.push(nodes[0]);
    }

    fn needed_by(&self, cluster: Id<Node>) -> impl Iterator<Item = Id<Node>> {
        self.members[cluster].iter().flat_map(|&node| &self.needs[node]).map(|&node| self.of[node])
    }

    /// Puts the cluster of `later` right after that of `earlier`, if nothing has to stand between.
    fn join(&mut self, earlier: Id<Node>, later: Id<Node>) -> Option<()> {
        let (earlier, later) = (self.of[earlier], self.of[later]);
        let start = self.order.len().saturating_sub(REACH);
        let place = |cluster| Some(start + self.order[start..].iter().position(|&c| c == cluster)?);
        let (from, to) = (place(earlier)?, place(later)?);
        let between = self.order.get(from + 1..to)?;
        // What `later` needs goes before the two, and the rest after them.
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let mut needed = rustc_hash::FxHashSet::from_iter(self.needed_by(later));
        for &cluster in between.iter().rev() {
            if !needed.contains(&cluster) {
                after.push(cluster);
            } else if self.needed_by(cluster).any(|other| other == earlier) {
                return None;
            } else {
                needed.extend(self.needed_by(cluster));
                before.push(cluster);
            }
        }
        let placed = before.into_iter().rev().chain([earlier]).chain(after.into_iter().rev());
        self.order.splice(from..=to, placed);
        let moved = std::mem::take(&mut self.members[later]);
        moved.iter().for_each(|&node| self.of[node] = earlier);
        self.members[earlier].extend(moved);
        Some(())
    }
}
