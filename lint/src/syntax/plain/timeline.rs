//! The order in which one function, with all that it calls, may record its passes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Activation;
use super::code::{Name, Op};
use super::pipeline::Pipeline;
use super::value::{Atom, Identity, Value};
use crate::frame::{Load, Store};
use crate::{Id, Site, Table};

pub(super) enum Event {
    /// The function's start or end, or code that was not followed. Anything may happen there.
    Edge,
    /// Something else goes to an encoder, which may read any texture that is not private.
    Command,
    /// `get_current_texture`.
    Acquire(Nesting),
    /// `create_texture`.
    Create(Site, Nesting),
    Pass(Pass),
}

/// How deep an event is in calls, and in loops and closures.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Nesting {
    pub calls: usize,
    pub loops: usize,
}

pub(super) struct Pass {
    pub name: Name,
    pub site: Site,
    /// The timeline's own function begins it, and not one that it calls.
    pub is_direct: bool,
    pub encoder: Option<Identity>,
    pub attachments: Vec<Attachment>,
    /// `attachments` has them all, in order.
    pub is_whole: bool,
    /// The code that draws in it draws in another pass at other times, so it needs one of its own.
    pub has_rival: bool,
    pub drawing: Drawing,
    /// The timeline's `turns` when it began.
    pub turns: Turns,
}

/// What a pass does first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Drawing {
    NotYet,
    Pipeline(Id<Pipeline>),
    /// It draws this many vertices once, to the whole target.
    Vertices(Id<Pipeline>, u32),
    Other,
}

#[derive(Clone)]
pub(super) struct Attachment {
    pub noun: Name,
    pub view: Value,
    pub resolve: Value,
    pub is_depth: bool,
    /// The colour's or the depth's ops. `None` is read-only.
    pub main: Option<Ops>,
    pub stencil: Option<Ops>,
    /// The pass may run without it.
    pub is_optional: bool,
}

/// A pair of ops, as far as each is certain.
#[derive(Clone)]
pub(super) struct Ops {
    pub load: Option<(Load, Site)>,
    pub store: Option<(Store, Id<Op>)>,
    pub may_load: bool,
    /// Each `Store` that it may have.
    pub stores: Vec<Id<Op>>,
}

impl Attachment {
    pub fn ops(&self) -> impl Iterator<Item = &Ops> {
        self.main.iter().chain(&self.stencil)
    }

    /// Whether it may load colour or depth, or stencil by its stated ops.
    pub fn may_load(&self) -> bool {
        self.main.is_none() || self.ops().any(|ops| ops.may_load)
    }

    /// Whether the two are certainly one view, and are there or missing together.
    pub fn is(&self, other: &Self) -> bool {
        self.view.identity.is_some()
            && self.view.identity == other.view.identity
            && (self.is_optional || !other.is_optional)
    }

    pub fn may_share_texture(&self, view: &Value) -> bool {
        self.view.things().any(|atom| view.has(atom))
    }
}

/// Tells whether code runs whenever earlier code has.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Turns {
    pub branches: usize,
    pub jumps: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Earlier,
    Later,
}

/// What a walk does at an event.
pub(super) enum Step {
    Pass,
    Stop,
    Fail,
}

/// The events that may just have happened.
pub(super) type Frontier = Vec<Id<Event>>;

#[derive(Default)]
pub(super) struct Timeline {
    pub events: Table<Event>,
    neighbours: Table<Event, [Vec<Id<Event>>; 2]>,
    pub frontier: Frontier,
    pub nesting: Nesting,
    pub turns: Turns,
    /// The event that made the texture behind each identity.
    pub creations: FxHashMap<Identity, Id<Event>>,
    /// The identities of the fields of the structs that it builds.
    pub fields: FxHashMap<Identity, Identity>,
    /// It changes whenever a texture may have been replaced.
    pub epoch: usize,
    pub identities: usize,
    /// How many of the calls that are running record nothing.
    pub getters: usize,
    /// It has left out a call that records something.
    pub has_gaps: bool,
    pub root: Option<Id<Activation>>,
}

impl Timeline {
    pub fn add(&mut self, event: Event) -> Id<Event> {
        let id = self.events.add(event);
        let earlier = std::mem::replace(&mut self.frontier, vec![id]);
        earlier
            .iter()
            .for_each(|&before| self.neighbours[before][Direction::Later as usize].push(id));
        self.neighbours.add([earlier, Vec::new()]);
        id
    }

    pub fn join(&mut self, other: Frontier) {
        self.frontier.extend(other);
        self.frontier.sort();
        self.frontier.dedup();
    }

    /// Notes that `value` is one pass or another.
    pub fn note_rivals(&mut self, value: &Value) {
        let passes = Vec::from_iter(
            value.atoms().filter_map(|atom| if let Atom::Pass(id) = atom { id } else { None }),
        );
        let sites: FxHashSet<_> =
            passes.iter().filter_map(|&id| Some(self.pass(id)?.site)).collect();
        for &id in passes.iter().filter(|_| sites.len() > 1) {
            if let Event::Pass(pass) = &mut self.events[id] {
                pass.has_rival = true;
            }
        }
    }

    pub fn begins_at(&self, id: Id<Event>) -> bool {
        self.neighbours[id][Direction::Earlier as usize].is_empty()
    }

    pub fn pass(&self, id: Id<Event>) -> Option<&Pass> {
        if let Event::Pass(pass) = &self.events[id] { Some(pass) } else { None }
    }

    pub fn passes(&self) -> impl Iterator<Item = (Id<Event>, &Pass)> {
        self.events.ids().filter_map(|id| Some((id, self.pass(id)?)))
    }

    /// The events at which every path from `start` stops, unless one fails.
    pub fn walk(
        &self,
        start: Id<Event>,
        direction: Direction,
        step: impl Fn(Id<Event>) -> Step,
    ) -> Option<Vec<Id<Event>>> {
        let (mut open, mut seen, mut stops) = (vec![start], FxHashSet::default(), Vec::new());
        while let Some(at) = open.pop() {
            for &next in
                self.neighbours[at][direction as usize].iter().filter(|&&next| seen.insert(next))
            {
                match step(next) {
                    Step::Pass => open.push(next),
                    Step::Stop => stops.push(next),
                    Step::Fail => return None,
                }
            }
        }
        Some(stops)
    }
}
