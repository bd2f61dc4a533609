//! Decides for each written `Store` whether anything can read what it stores.
//!
//! One op may serve many passes and textures. It is waste only if it is in all of them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::calls::Activation;
use super::code::Op;
use super::judge::Judge;
use super::scene::Scene;
use super::timeline::{Attachment, Direction, Event, Pass, Step, Timeline};
use super::value::{Atom, Value};
use crate::Id;
use crate::frame::Lifetime;
use crate::rules::{Finding, Fix, Lint};

/// How many calls away the passes that follow a store are looked for.
pub(super) const MAX_CALLERS: usize = 3;

/// What is known about the uses of one `Store`.
#[derive(Clone, Default)]
pub(super) struct Verdict {
    /// Its finding, if some use is waste.
    finding: Option<Finding>,
    /// It may be needed where it resolves, or where it does not.
    is_needed: [bool; 2],
    /// Some use has a texture that comes from, or goes to, code out of sight.
    pub is_open: bool,
    /// Changing the op alone could add a hidden pass for the stencil.
    has_silent_stencil: bool,
}

impl Verdict {
    fn and(mut self, other: Self) -> Self {
        let is_about_samples = |finding: &Finding| finding.lint == Lint::MsaaStore;
        if !self.finding.as_ref().is_some_and(is_about_samples) {
            self.finding = other.finding.or(self.finding);
        }
        self.is_needed = [0, 1].map(|index| self.is_needed[index] || other.is_needed[index]);
        self.is_open |= other.is_open;
        self.has_silent_stencil |= other.has_silent_stencil;
        self
    }

    fn is_waste(&self) -> bool {
        self.finding.is_some() && self.is_needed == [false; 2]
    }

    pub fn into_finding(self, op: Op) -> Option<Finding> {
        let finding = self.finding?;
        match self.is_needed {
            [false, false] if self.has_silent_stencil => {
                Some(finding.note("if the format has stencil, give `stencil_ops` a clear and a discard too, or wgpu adds a hidden pass"))
            }
            [false, false] => {
                let finding = match op.discard {
Some("false") => finding.help("write `store: false`"),
Some(_) => finding,
None => finding.help("write the ops out, with `store: StoreOp::Discard`"),
};
                Some(finding.fix(op.discard.map(|text| Fix::Replace(op.site, text))))
            }
            [false, true] if finding.lint == Lint::MsaaStore => Some(
                finding
                    .doubtful_if(true)
                    .note("without a resolve target, the store is needed")
                    .help("discard if `resolve_target` is `Some`, and store otherwise"),
            ),
            _ => None,
        }
    }
}

type Verdicts = FxHashMap<Id<Op>, Verdict>;

impl Judge<'_, '_> {
    /// The verdict on each `Store` that a pass has.
    pub fn stores(&self) -> BTreeMap<Id<Op>, Verdict> {
        let own: BTreeMap<_, _> =
            self.timelines.iter().map(|(&id, timeline)| (id, self.stores_in(timeline))).collect();
        let mut all = BTreeMap::<_, Verdict>::new();
        for (&id, verdicts) in own.iter().filter(|(id, _)| self.machine.calls.outcomes[**id].draws)
        {
            let direct = self.timelines[&id].passes().filter(|(_, pass)| pass.is_direct);
            let ops = direct
                .flat_map(|(_, pass)| &pass.attachments)
                .flat_map(Attachment::ops)
                .flat_map(|ops| &ops.stores);
            for op in ops.filter(|op| verdicts.contains_key(op)) {
                let mut verdict = self.with_callers(&own, id, *op, MAX_CALLERS);
                if self.machine.heap.escaped_ops.contains(op) {
                    verdict = Verdict { is_open: true, ..Verdict::default() };
                }
                let so_far = all.remove(op).unwrap_or_default();
                all.insert(*op, so_far.and(verdict));
            }
        }
        all
    }

    /// The verdict on `op` in `id`, or in all that call it if they show that it is waste.
    fn with_callers(
        &self,
        all: &BTreeMap<Id<Activation>, Verdicts>,
        id: Id<Activation>,
        op: Id<Op>,
        reach: usize,
    ) -> Verdict {
        let unsure = Verdict { is_needed: [true; 2], ..Verdict::default() };
        let is_trusted = |_: &&Verdict| reach == MAX_CALLERS || !self.timelines[&id].has_gaps;
        let own = all
            .get(&id)
            .and_then(|verdicts| verdicts.get(&op))
            .filter(is_trusted)
            .cloned()
            .unwrap_or(unsure);
        let outcome = &self.machine.calls.outcomes[id];
        if own.is_waste() || outcome.is_root || reach == 0 {
            return own;
        }
        let callers =
            outcome.callers.iter().map(|&caller| self.with_callers(all, caller, op, reach - 1));
        callers.reduce(Verdict::and).filter(Verdict::is_waste).unwrap_or(own)
    }

    fn stores_in(&self, timeline: &Timeline) -> Verdicts {
        let mut verdicts = Verdicts::default();
        for (at, pass) in timeline.passes() {
            for attachment in &pass.attachments {
                let may_have_samples = |atom| match atom {
                    Atom::Texture(id) => {
                        self.machine.heap.textures[id].samples.only() != Some(Atom::Number(1))
                    }
                    atom => atom != Atom::Surface,
                };
                let resolve = &attachment.resolve;
                let resolving = Attachment {
                    view: attachment.view.clone().keeping(may_have_samples),
                    ..attachment.clone()
                };
                let plain = Attachment { resolve: Value::default(), ..attachment.clone() };
                let occurs = [
                    resolve.things().any(|atom| !matches!(atom, Atom::Default(_))),
                    resolve.has(Atom::Nothing)
                        || resolve.is_unknown()
                        || resolve.things().next().is_none(),
                ];
                for (index, case) in [resolving, plain]
                    .iter()
                    .enumerate()
                    .filter(|(index, case)| occurs[*index] && case.view.things().next().is_some())
                {
                    let findings = self.unread(timeline, at, pass, case);
                    for (ops, &op) in
                        case.ops().flat_map(|ops| ops.stores.iter().map(move |op| (ops, op)))
                    {
                        let site = self.machine.code.ops[op].site;
                        let is_open = |atom| match atom {
                            Atom::Texture(id) => self.machine.heap.textures[id].has_escaped,
                            atom => atom != Atom::Surface,
                        };
                        let mut verdict = Verdict {
                            finding: findings
                                .iter()
                                .flatten()
                                .find(|finding| finding.site == site)
                                .cloned(),
                            is_open: case.view.things().any(is_open),
                            has_silent_stencil: case.is_depth
                                && case.stencil.is_none()
                                && self
                                    .machine
                                    .format(&case.view)
                                    .is_none_or(|format| format.has_stencil_aspect()),
                            ..Verdict::default()
                        };
                        // An op that is one of several may be meant for just the cases that need it.
                        verdict.is_needed[index] = findings.is_none();
                        verdict.is_needed[0] |= findings.is_none() && ops.store.is_none();
                        let so_far = verdicts.remove(&op).unwrap_or_default();
                        verdicts.insert(op, so_far.and(verdict));
                    }
                }
            }
        }
        verdicts
    }

    /// The findings on `attachment`, unless something may read what it stores.
    fn unread(
        &self,
        timeline: &Timeline,
        at: Id<Event>,
        pass: &Pass,
        attachment: &Attachment,
    ) -> Option<Vec<Finding>> {
        let attachments = std::slice::from_ref(attachment);
        let mut scene = Scene::new(self.machine, self.config, attachments, Lifetime::Frame)
            .with(pass, attachments);
        let textures = || attachment.view.textures().map(|id| &self.machine.heap.textures[id]);
        let is_private = self.is_private(&attachment.view);
        if !is_private || textures().any(|texture| texture.loaders().next().is_some()) {
            let ends_with_the_function = is_private && self.is_confined(timeline, attachment);
            let last = timeline.events.ids().next_back();
            let stops = timeline.walk(at, Direction::Later, |next| {
                match self.meets(timeline, next, pass, attachment) {
                    _ if Some(next) == last && ends_with_the_function => Step::Stop,
                    (Step::Stop, Some(later))
                        if self.may_load(later)
                            || (attachment.stencil.is_some() && later.stencil.is_none()) =>
                    {
                        Step::Fail
                    }
                    (step, _) => step,
                }
            })?;
            stops.first()?;
            let successor = |&next: &Id<Event>| {
                Some((timeline.pass(next)?, self.meets(timeline, next, pass, attachment).1?))
            };
            if let Some((next, later)) = stops.iter().find_map(successor) {
                scene = scene.with(next, std::slice::from_ref(later));
            }
        }
        Some(scene.findings(&[Lint::UnreadStore, Lint::MsaaStore]))
    }

    /// Whether every pass that loads the textures in `attachment` finds what this timeline drew.
    fn is_confined(&self, timeline: &Timeline, attachment: &Attachment) -> bool {
        let mut loaders =
            attachment.view.textures().flat_map(|id| self.machine.heap.textures[id].loaders());
        let is_preceded = |(at, pass): (Id<Event>, &Pass)| {
            let mut loading = pass
                .attachments
                .iter()
                .filter(|other| self.may_load(other) && other.may_share_texture(&attachment.view));
            loading.all(|other| {
                timeline
                    .walk(at, Direction::Earlier, |before| {
                        self.meets(timeline, before, pass, other).0
                    })
                    .is_some()
            })
        };
        !timeline.has_gaps
            && timeline.root.is_some_and(|root| {
                loaders.all(|loader| self.is_only_within(loader, root, 2 * MAX_CALLERS))
            })
            && timeline.passes().all(is_preceded)
    }

    fn is_only_within(&self, id: Id<Activation>, root: Id<Activation>, reach: usize) -> bool {
        let outcome = &self.machine.calls.outcomes[id];
        id == root
            || (!outcome.is_root
                && reach > 0
                && outcome
                    .callers
                    .iter()
                    .all(|&caller| self.is_only_within(caller, root, reach - 1)))
    }
}
