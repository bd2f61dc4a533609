//! Versions: each write to a part of a resource makes one, and each read finds one.

use rustc_hash::FxHashMap;

use super::{Access, Node, Part, Schedule, Use, UseId, Work};
use crate::frame::{Load, PassKind, Store};
use crate::{Id, Table};

/// The contents of one part, between one write and the next.
#[derive(Clone, Debug)]
pub struct Version {
    /// Whose contents they are.
    pub part: Part,
    /// What made them, unless the frame began with them.
    pub writer: Option<UseId>,
    /// Whether they can be used.
    pub contents: Contents,
    /// What reads or loads them, in order.
    pub readers: Vec<UseId>,
    /// The last pass that could read them without declaring it.
    pub unseen_reader: Option<Id<Node>>,
    /// What ends them, unless the frame's end does.
    pub successor: Option<UseId>,
    /// They matter after the frame.
    pub is_kept: bool,
}

/// The state of a [`Version`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Nothing has written it.
    Empty,
    /// It can be read.
    Valid,
    /// Its writer says `store = Discard`.
    Discarded,
}

/// Why a version has to reach memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// This pass reads or loads it.
    Reader(Id<Node>),
    /// This pass may read it without declaring so.
    UnseenReader(Id<Node>),
    /// It outlives the frame.
    Kept,
}

/// The versions of a frame, and which passes matter.
#[derive(Debug)]
pub struct Flow {
    /// All versions, in the order that they begin.
    pub versions: Table<Version>,
    /// Whether each node runs.
    pub is_live: Table<Node, bool>,
    /// Whether something that each node declares as written is put to use. A pass that is not
    /// useful still runs if it may have other effects.
    pub is_useful: Table<Node, bool>,
    edges: Table<Node, Vec<Edges>>,
}

/// The versions that one use touches, one for each of its parts.
#[derive(Clone, Debug, Default)]
struct Edges {
    found: Vec<Id<Version>>,
    made: Vec<Id<Version>>,
}

/// Whether `used` takes in the version that it finds.
fn consumes(node: &Node, used: &Use, found: Contents) -> bool {
    match used.access {
        Access::Attach(attach) if attach.is_implicit => {
            found == Contents::Valid && !attach.starts_afresh()
        }
        Access::Attach(attach) if attach.load == Some(Load::Load) => true,
        _ => !node.replaces(used),
    }
}

impl Flow {
    pub(super) fn trace(work: &Work, schedule: Schedule) -> Self {
        let mut versions = Table::<Version>::default();
        let mut current = FxHashMap::<Part, Id<Version>>::default();
        let mut edges = work.nodes.map(|node| vec![Edges::default(); node.uses.len()]);
        let mut last_unseen = None;
        let begin = |part, writer, contents| Version {
            part,
            writer,
            contents,
            readers: Vec::new(),
            unseen_reader: None,
            successor: None,
            is_kept: false,
        };
        for (id, node) in work.nodes.entries() {
            for (by, used) in work.uses_of(id) {
                for part in work.parts(node, used) {
                    let found = *current.entry(part).or_insert_with(|| {
                        let is_valid = work.lifetime(used.view).is_valid_on_entry();
                        versions.add(begin(
                            part,
                            None,
                            if is_valid { Contents::Valid } else { Contents::Empty },
                        ))
                    });
                    if consumes(node, used, versions[found].contents) {
                        versions[found].readers.push(by);
                    }
                    edges[id][by.index].found.push(found);
                }
            }
            for (by, used) in work.uses_of(id) {
                let store = used.attach().and_then(|attach| attach.store);
                if !used.writes() && store.is_none() {
                    continue;
                }
                let contents = if store == Some(Store::Discard) {
                    Contents::Discarded
                } else {
                    Contents::Valid
                };
                let Edges { found, made } = &mut edges[id][by.index];
                for &found in &*found {
                    let ended = &mut versions[found];
                    ended.successor = Some(by);
                    if work.lifetime(used.view).is_reachable_unseen() {
                        ended.unseen_reader =
                            last_unseen.filter(|&seen| Some(seen) > ended.writer.map(|w| w.node));
                    }
                    let part = ended.part;
                    let version = versions.add(begin(part, Some(by), contents));
                    current.insert(part, version);
                    made.push(version);
                }
            }
            if node.ty.has_unseen_reads() {
                last_unseen = Some(id);
            }
        }
        for (part, version) in current {
            versions[version].is_kept = work.lifetime(part.view()).is_kept();
        }
        let mut flow =
            Self { versions, is_live: Table::default(), is_useful: Table::default(), edges };
        flow.is_live = flow
            .reach(work, |node| schedule == Schedule::Reference || node.ty.has_unseen_effects());
        flow.is_useful = flow.reach(work, |node| {
            let declares_results = node.uses.iter().any(Use::writes) && !node.ty.has_own_groups();
            node.ty.has_unseen_effects()
                && !(declares_results && matches!(node.kind(), PassKind::Draw | PassKind::Raw))
        });
        flow
    }

    /// Marks the roots, the writers of what outlives the frame, and all that they depend on.
    fn reach(&self, work: &Work, is_root: impl Fn(&Node) -> bool) -> Table<Node, bool> {
        let mut marked = work.nodes.map(is_root);
        for id in work.nodes.ids().rev() {
            let matters = |version: &Id<Version>| {
                let version = &self.versions[*version];
                version.is_kept
                    || version.unseen_reader.is_some()
                    || version.readers.iter().any(|by| marked[by.node])
            };
            let is_reached = self.edges[id].iter().flat_map(|edges| &edges.made).any(matters);
            marked[id] |= is_reached;
        }
        marked
    }

    /// The versions that are current when `by` begins.
    pub fn found(&self, by: UseId) -> impl Iterator<Item = &Version> {
        self.edges[by.node][by.index].found.iter().map(|&id| &self.versions[id])
    }

    /// The versions that `by` reads or loads.
    pub(crate) fn consumed(&self, by: UseId) -> impl Iterator<Item = &Version> {
        self.found(by).filter(move |version| version.readers.binary_search(&by).is_ok())
    }

    /// The versions that `by` makes.
    pub fn made(&self, by: UseId) -> impl Iterator<Item = &Version> {
        self.edges[by.node][by.index].made.iter().map(|&id| &self.versions[id])
    }

    /// Why `version` must still exist when `node` has run, if it must.
    pub(crate) fn need_after(&self, version: &Version, node: Id<Node>) -> Option<Need> {
        let later = &version.readers[version.readers.partition_point(|by| by.node <= node)..];
        let reader = later.iter().map(|by| by.node).find(|&reader| self.is_live[reader]);
        let unseen = version.unseen_reader.filter(|&reader| reader > node);
        (reader.map(Need::Reader))
            .or(version.is_kept.then_some(Need::Kept))
            .or(unseen.map(Need::UnseenReader))
    }

    /// Whether something that `by` makes must still exist when `node` has run.
    pub(crate) fn is_needed_after(&self, by: UseId, node: Id<Node>) -> bool {
        self.made(by).any(|version| self.need_after(version, node).is_some())
    }
}
