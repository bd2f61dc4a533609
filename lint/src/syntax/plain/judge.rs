//! Finds the passes that follow each other on every path, and has the rules judge them.

use std::collections::BTreeMap;
use std::slice::from_ref;

use rustc_hash::FxHashSet;

use super::calls::Activation;
use super::machine::Machine;
use super::scene::Scene;
use super::timeline::{Attachment, Direction, Drawing, Event, Ops, Pass, Step, Timeline};
use super::value::{Atom, Value};
use crate::frame::{Lifetime, Load, Store};
use crate::rules::{Finding, Lint};
use crate::syntax::Config;
use crate::{Id, Site};

pub(super) struct Judge<'m, 'p> {
    pub machine: &'m Machine<'p>,
    pub config: &'m Config,
    pub timelines: &'m BTreeMap<Id<Activation>, Timeline>,
}

fn loads(ops: &Ops) -> bool {
    matches!(ops.load, Some((Load::Load, _)))
}

fn discards(attachment: &Attachment) -> bool {
    matches!(attachment.main, Some(Ops { store: Some((Store::Discard, _)), .. }))
}

impl<'m, 'p> Judge<'m, 'p> {
    fn scene(&self, attachments: &[Attachment], lifetime: Lifetime) -> Scene<'m, 'p> {
        Scene::new(self.machine, self.config, attachments, lifetime)
    }

    /// Whether only the passes that attach `view` can see its contents.
    pub fn is_private(&self, view: &Value) -> bool {
        view.things().all(
            |atom| matches!(atom, Atom::Texture(id) if self.machine.heap.textures[id].is_private()),
        )
    }

    pub fn may_load(&self, attachment: &Attachment) -> bool {
        let has_stencil = |atom| matches!(atom, Atom::Texture(id) if self.machine.heap.textures[id].has_stencil_ops);
        attachment.may_load()
            || (attachment.is_depth
                && attachment.stencil.is_none()
                && attachment.view.things().any(has_stencil))
    }

    /// What the event `at` means to a walk that looks for the next use of `ours`, and that use.
    pub fn meets<'t>(
        &self,
        timeline: &'t Timeline,
        at: Id<Event>,
        pass: &Pass,
        ours: &Attachment,
    ) -> (Step, Option<&'t Attachment>) {
        let unrelated = if self.is_private(&ours.view) { Step::Pass } else { Step::Fail };
        let other = match &timeline.events[at] {
            Event::Edge => return (Step::Fail, None),
            Event::Command => return (unrelated, None),
            Event::Acquire(_) | Event::Create(..) => return (Step::Pass, None),
            Event::Pass(other) => other,
        };
        // Encoders can be submitted in any order.
        let is_in_order = pass.encoder.is_some() && pass.encoder == other.encoder;
        let touches = |theirs: &Attachment| {
            ours.may_share_texture(&theirs.view) || ours.may_share_texture(&theirs.resolve)
        };
        match other.attachments.iter().find(|theirs| ours.is(theirs)) {
            Some(theirs) if is_in_order => (Step::Stop, Some(theirs)),
            _ if other.attachments.iter().any(touches) => (Step::Fail, None),
            _ => (unrelated, None),
        }
    }

    /// The findings of all lints but those on stores.
    pub fn passes(&self) -> Vec<Finding> {
        let mut findings = self.overwritten();
        for timeline in self.timelines.values() {
            for (at, pass) in timeline.passes() {
                findings.extend(self.split(timeline, at, pass));

                for attachment in &pass.attachments {
                    findings.extend(self.loaded_after_discard(timeline, at, pass, attachment));
                    findings.extend(self.shown_after_discard(timeline, at, pass, attachment));
                    findings.extend(self.made_each_frame(timeline, at, pass, attachment));
                }
            }
        }
        findings
    }

    fn split(&self, timeline: &Timeline, at: Id<Event>, pass: &Pass) -> Option<Finding> {
        // What is read-only may be sampled, which takes a new render pass.
        let continues = |ours: &Attachment| ours.main.is_some() && ours.ops().all(loads);
        let is_alike = |(ours, theirs): (&Attachment, &Attachment)| {
            let resolves = |attachment: &Attachment| {
                attachment.resolve.things().next().map(|_| attachment.resolve.identity)
            };
            ours.is(theirs)
                && theirs.is(ours)
                && theirs.main.is_some()
                && !discards(theirs)
                && (resolves(theirs).is_none()
                    || (resolves(theirs) == resolves(ours) && resolves(ours) != Some(None)))
        };
        let is_twin = |other: &Pass| {
            other.is_whole
                && other.encoder == pass.encoder
                && other.attachments.len() == pass.attachments.len()
                && pass.attachments.iter().zip(&other.attachments).all(is_alike)
        };
        pass.encoder.filter(|_| {
            pass.is_whole && !pass.has_rival && pass.attachments.iter().all(continues)
        })?;
        let earlier =
            timeline.walk(at, Direction::Earlier, |before| match &timeline.events[before] {
                Event::Pass(other) if is_twin(other) => Step::Stop,
                Event::Acquire(_) | Event::Create(..) => Step::Pass,
                _ => Step::Fail,
            })?;
        let first = timeline.pass(earlier.into_iter().max()?)?;
        let scene = self
            .scene(&pass.attachments, Lifetime::Imported)
            .with(first, &first.attachments)
            .with(pass, &pass.attachments);
        let mut finding = scene.findings(&[Lint::SplitPass]).pop()?;
        let mut sites =
            pass.attachments.iter().flat_map(Attachment::ops).filter_map(|ops| Some(ops.load?.1));
        finding.site = sites.next()?;
        Some(sites.fold(finding, |finding, site| finding.label(site, "this is loaded again too")))
    }

    /// The loads that every pass which has them overwrites.
    fn overwritten(&self) -> Vec<Finding> {
        let (mut by_load, mut tried) =
            (BTreeMap::<Site, Option<Finding>>::new(), FxHashSet::default());
        // A function that returns its pass has not drawn in it yet.
        let passes = self
            .timelines
            .values()
            .flat_map(Timeline::passes)
            .filter(|(_, pass)| pass.drawing != Drawing::NotYet);
        for (_, pass) in passes {
            let ops = pass.attachments.iter().flat_map(Attachment::ops);
            let sites =
                Vec::from_iter(ops.filter(|ops| loads(ops)).filter_map(|ops| Some(ops.load?.1)));
            if sites.is_empty() || !tried.insert((sites.clone(), pass.drawing, pass.is_whole)) {
                continue;
            }
            let scene = self
                .scene(&pass.attachments, Lifetime::Imported)
                .with_shader(pass)
                .filter(|_| pass.is_whole);
            let findings =
                scene.map(|scene| scene.findings(&[Lint::NeedlessLoad])).unwrap_or_default();
            for site in sites {
                let finding = findings.iter().find(|finding| finding.site == site).cloned();
                by_load
                    .entry(site)
                    .and_modify(|known| *known = known.take().and(finding.clone()))
                    .or_insert(finding);
            }
        }
        by_load.into_values().flatten().collect()
    }

    fn loaded_after_discard(
        &self,
        timeline: &Timeline,
        at: Id<Event>,
        pass: &Pass,
        ours: &Attachment,
    ) -> Option<Finding> {
        ours.main.as_ref().is_none_or(loads).then_some(())?;
        let earlier = timeline.walk(at, Direction::Earlier, |before| {
            match self.meets(timeline, before, pass, ours) {
                (Step::Stop, Some(theirs)) if !discards(theirs) => Step::Fail,
                (step, _) => step,
            }
        })?;
        let (first, (_, theirs)) =
            (timeline.pass(*earlier.first()?)?, self.meets(timeline, earlier[0], pass, ours));
        let scene = self
            .scene(from_ref(ours), Lifetime::Frame)
            .with(first, from_ref(theirs?))
            .with(pass, from_ref(ours));
        scene.findings(&[Lint::ReadAfterDiscard]).into_iter().next()
    }

    /// A window's texture that is discarded last, or a bound one that is never stored.
    fn shown_after_discard(
        &self,
        timeline: &Timeline,
        at: Id<Event>,
        pass: &Pass,
        ours: &Attachment,
    ) -> Option<Finding> {
        let scene = |lifetime| self.scene(from_ref(ours), lifetime).with(pass, from_ref(ours));
        let is_only_read = |atom| {
            matches!(atom, Atom::Texture(id) if {
                let texture = &self.machine.heap.textures[id];
                texture.is_read && !texture.is_written && !texture.has_escaped && !texture.may_be_used_as(&["STORAGE_BINDING"])
            })
        };
        let is_last = || {
            timeline.passes().all(|(later, other)| {
                later <= at
                    || !other.attachments.iter().any(|theirs| {
                        theirs.view.has(Atom::Surface) || theirs.resolve.has(Atom::Surface)
                    })
            })
        };
        let acquires = timeline.events.iter().any(|event| matches!(event, Event::Acquire(_)));
        let scene = match ours.view.only().filter(|_| discards(ours))? {
            Atom::Surface
                if acquires
                    && !timeline.has_gaps
                    && is_last()
                    && ours.resolve.things().next().is_none() =>
            {
                scene(Lifetime::Output)
            }
            atom if is_only_read(atom) => scene(Lifetime::Frame).with_reader(),
            _ => return None,
        };
        // A shader need not read what is bound, and another crate may draw the window again.
        let mut finding = scene.findings(&[Lint::ReadAfterDiscard]).into_iter().next()?;
        if ours.view.only() != Some(Atom::Surface) {
            finding.message = format!(
                "`{}` is bound or copied, but every pass that draws it discards it",
                ours.noun
            );
        }
        Some(finding.doubtful_if(true))
    }

    fn made_each_frame(
        &self,
        timeline: &Timeline,
        at: Id<Event>,
        pass: &Pass,
        ours: &Attachment,
    ) -> Option<Finding> {
        let created = *timeline.creations.get(&ours.view.identity?)?;
        let Event::Create(site, nesting) = timeline.events[created] else { return None };
        let (acquired, around) = timeline
            .events
            .entries()
            .take_while(|&(id, _)| id < at)
            .filter_map(|(id, event)| match event {
                Event::Acquire(nesting) => Some((id, *nesting)),
                _ => None,
            })
            .last()?;
        // What is made before the window's texture is taken may be made once, for many frames.
        let root = self.machine.calls.activations[timeline.root?].function;
        let runs_once = around.loops == 0 && self.machine.program.functions[root].name == "main";
        let is_in_frame =
            created > acquired || (around.calls == 0 && around.loops == nesting.loops);
        // One that is made only now and then, as for a screenshot or after a change, is no waste.
        let draws_window = |pass: &Pass| {
            pass.attachments
                .iter()
                .any(|a| a.view.has(Atom::Surface) || a.resolve.has(Atom::Surface))
        };
        let (shown, _) = timeline.passes().filter(|(_, pass)| draws_window(pass)).last()?;
        let is_usual = timeline
            .walk(shown, Direction::Earlier, |before| match timeline.events[before] {
                _ if before == created => Step::Stop,
                _ if timeline.begins_at(before) => Step::Fail,
                _ => Step::Pass,
            })
            .is_some();
        (is_in_frame && is_usual && !runs_once).then_some(())?;
        let scene = self
            .scene(from_ref(ours), Lifetime::Imported)
            .created_at(site)
            .with(pass, from_ref(ours));
        scene.findings(&[Lint::PerFrameTexture]).pop()
    }
}
