//! Calls of the crate's own functions and closures, and the rounds in which all of them run.

use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Closure, Pattern, Place};
use super::declarations::{Core, Function, Type};
use super::heap::{Capture, Cell, Context, Home, Object};
use super::machine::Machine;
use super::timeline::{Event, Timeline};
use super::value::{Atom, Value};
use crate::{Id, Table};

/// How many different calls of a function are told apart in one round. The rest run as one.
const MAX_ACTIVATIONS: usize = 40;
const MAX_RECORDER_ACTIVATIONS: usize = 200;
const MAX_FACTORY_ACTIVATIONS: usize = 2000;

/// How many expressions may run to learn the heap, and to make all timelines and any one of them.
const MAX_STEPS: usize = 50_000_000;
const MAX_TIMELINE_STEPS: usize = 100_000;

/// A timeline runs a function that records nothing, such as a getter, only if it is this small.
const MAX_GETTER_SIZE: usize = 80;
const MAX_FACTORY_SIZE: usize = 200;
const MAX_GETTER_DEPTH: usize = 3;

/// A function, with one set of arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Activation {
    pub function: Id<Function>,
    context: Context,
    arguments: Vec<Value>,
}

/// What running an [`Activation`] has shown.
#[derive(Default)]
pub(super) struct Outcome {
    result: Value,
    effects: Effects,
    /// It need not run again unless one of these has grown since `started`, or a callee's result has.
    reads: Vec<Id<Cell>>,
    started: usize,
    callees: Vec<(Id<Activation>, usize)>,
    /// How often its result has changed.
    version: usize,
    /// The latest round that has reached it.
    round: usize,
    pub callers: FxHashSet<Id<Activation>>,
    /// It may be called from anywhere.
    pub is_root: bool,
    /// It begins a pass or takes a window's texture itself.
    pub draws: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Effects {
    /// It adds to a timeline.
    pub records: bool,
    /// It may replace a texture.
    pub replaces: bool,
}

/// What holds for all calls of a function.
#[derive(Default)]
struct Overall {
    effects: Effects,
    activations: usize,
    is_running: bool,
    has_run: bool,
    /// The arguments of the calls that are not told apart.
    merged: Option<Vec<Value>>,
    /// Code out of sight has been given it.
    has_escaped: bool,
    /// Nothing is seen to call it.
    is_stray: bool,
}

#[derive(Default)]
pub(super) struct Calls {
    round: usize,
    /// Those that the running function has called, with the versions of their results.
    callees: Vec<(Id<Activation>, usize)>,
    pub activations: Table<Activation>,
    pub outcomes: Table<Activation, Outcome>,
    known: FxHashMap<Activation, Id<Activation>>,
    overall: Table<Function, Overall>,
    pub current: Option<Id<Activation>>,
    pub effects: Effects,
    closures: Vec<Id<Closure>>,
    pub dereferenced: Vec<Id<Object>>,
    /// The records and closures that the running function has let escape.
    pub escaped: FxHashSet<Atom>,
    /// The step at which running stops.
    last_step: usize,
}

impl Effects {
    fn add(&mut self, other: Self) {
        self.records |= other.records;
        self.replaces |= other.replaces;
    }
}

impl Machine<'_> {
    pub fn is_exhausted(&self) -> bool {
        self.steps > self.calls.last_step
    }

    /// Uses up the steps that are left, so that no more calls are followed.
    pub fn exhaust(&mut self) {
        self.steps = self.steps.max(self.calls.last_step + 1);
    }

    /// Runs the crate until nothing more is learned. `false` if that takes too long.
    pub fn learn(&mut self) -> bool {
        self.calls.overall = self.program.functions.map(|_| Overall::default());
        self.calls.last_step = MAX_STEPS;
        // Tests and dead code come last, and first those of them that nothing names.
        for strays in [None, Some(false), Some(true)] {
            for (id, function) in self.program.functions.entries() {
                let overall = &mut self.calls.overall[id];
                let is_named =
                    self.code.is_named[id] || self.code.method_names.contains(function.name);
                overall.is_stray |= !overall.has_run && strays.is_some_and(|all| all || !is_named);
                self.heap.has_grown |= !overall.has_run && (overall.is_stray || strays.is_none());
            }
            while take(&mut self.heap.has_grown) {
                self.round();
                if self.is_exhausted() {
                    return false;
                }
            }
        }
        self.heap.is_frozen = true;
        self.link_callers();
        true
    }

    /// Finds who calls whom in the last round, and forgets the calls that only earlier ones made.
    fn link_callers(&mut self) {
        let Calls { outcomes, round, callees, .. } = &mut self.calls;
        callees.iter().for_each(|&(id, _)| outcomes[id].is_root = true);
        for id in outcomes.ids() {
            if outcomes[id].round != *round {
                outcomes[id].draws = false;
                continue;
            }
            for (callee, _) in take(&mut outcomes[id].callees) {
                outcomes[callee].callers.insert(id);
            }
        }
        for texture in self.heap.textures.iter_mut() {
            texture.loaders.retain(|&id| outcomes[id].draws);
            texture.stencil_testers.retain(|&id| outcomes[id].draws);
        }
    }

    fn round(&mut self) {
        let (program, calls) = (self.program, &mut self.calls);
        calls.round += 1;
        calls.escaped.clear();
        calls.callees.clear();
        calls.overall.iter_mut().for_each(|overall| overall.activations = 0);
        self.heap.reads.clear();
        let used_blindly = self.heap.used_blindly.clone();
        let is_used_unseen = |name| {
            program.is_partial
                || self.code.unseen_words.contains(name)
                || used_blindly.contains(name)
        };
        for (id, function) in program.functions.entries() {
            let is_reached = function.is_public || is_used_unseen(function.name);
            let overall = &self.calls.overall[id];
            let (is_stray, merged) = (overall.is_stray, overall.merged.clone());
            if function.is_entry
                || overall.has_escaped
                || (!function.has_receiver && self.code.unseen_words.contains(function.name))
            {
                let result = self.call_as_root(id, Vec::new());
                self.escape(&result);
            } else if function.has_receiver && is_reached {
                let mut of = |ty: Id<Type>| {
                    if used_blindly.contains(function.name)
                        || (function.is_public && program.types[ty].derives_default)
                    {
                        self.outside(ty)
                    } else {
                        self.heap.escaped(ty)
                    }
                };
                let receiver: Value = function.owners.iter().map(|&ty| of(ty)).collect();
                if receiver.things().next().is_some() {
                    let result = self.call_as_root(id, vec![receiver]);
                    self.escape(&result);
                }
            }
            if is_stray {
                let all =
                    function.owners.iter().flat_map(|ty| self.heap.objects_of.get(ty)).flatten();
                let receiver = Some(Value::from_iter(all.map(|&id| Atom::Object(id))))
                    .filter(|all| function.has_receiver && all.things().next().is_some());
                self.call_as_root(id, Vec::from_iter(receiver));
            }
            if let Some(arguments) = merged {
                self.call_as_root(id, arguments);
            }
        }
        for id in self.heap.objects.ids() {
            let Object { ty, has_escaped: true, .. } = self.heap.objects[id] else { continue };
            for field in program.types[ty].fields.iter().filter(|field| {
                field.ty.core != Core::Primitive && (field.is_public || is_used_unseen(field.name))
            }) {
                let cell = self.heap.cell(Home::Field(id, field.name));
                self.heap.write(cell, &Value::unknown());
                let held = self.heap.read(cell);
                self.escape(&held);
            }
        }
    }

    fn call_as_root(&mut self, function: Id<Function>, arguments: Vec<Value>) -> Value {
        let context = self
            .context_for(Context::default(), Self::ANYWHERE, function, &arguments)
            .through(function);
        self.activate(Activation { function, context, arguments })
    }

    /// What a factory makes is told apart by who asks, and what a method makes by whose it is.
    fn context_for(
        &self,
        outer: Context,
        place: Place,
        id: Id<Function>,
        arguments: &[Value],
    ) -> Context {
        let function = &self.program.functions[id];
        match arguments
            .first()
            .filter(|_| function.has_receiver)
            .and_then(|own| own.objects().next())
        {
            _ if function.is_factory => outer.through(place),
            Some(object) => self.heap.objects[object].context.through(self.heap.objects[object].ty),
            None => Context::default(),
        }
    }

    pub fn call(&mut self, place: Place, function: Id<Function>, arguments: &[Value]) -> Value {
        let context = self.context_for(self.frame.context, place, function, arguments);
        if self.timeline.is_some() {
            return self.call_in_order(function, context, arguments);
        }
        let (declared, parameters) =
            (&self.program.functions[function], &self.code.routines[function].body.parameters);
        let arguments =
            arguments.iter().zip(parameters).map(|(value, parameter)| match parameter {
                Pattern::Typed(_, ty) => self.narrow(value.clone(), *ty),
                _ => value.clone(),
            });
        let activation = Activation { function, context, arguments: arguments.collect() };
        let overall = &mut self.calls.overall[function];
        let most = match () {
            () if declared.is_factory => MAX_FACTORY_ACTIVATIONS,
            () if overall.effects.records => MAX_RECORDER_ACTIVATIONS,
            () => MAX_ACTIVATIONS,
        };
        let is_new = !self.calls.known.contains_key(&activation);
        if overall.is_running
            || (is_new && (overall.activations >= most || self.steps > self.calls.last_step))
        {
            self.heap.has_grown |= overall.merged.is_none();
            let merged =
                overall.merged.get_or_insert_with(|| vec![Value::default(); parameters.len()]);
            merged
                .iter_mut()
                .zip(&activation.arguments)
                .for_each(|(all, one)| self.heap.has_grown |= all.absorb(one));
            self.calls.effects.add(overall.effects);
            return self.any_result(function);
        }
        self.activate(activation)
    }

    fn any_result(&mut self, function: Id<Function>) -> Value {
        let cell = self.heap.cell(Home::Result(function));
        self.heap.contents(cell)
    }

    fn activate(&mut self, activation: Activation) -> Value {
        let Calls { known, activations, outcomes, .. } = &mut self.calls;
        let id = *known.entry(activation).or_insert_with_key(|activation| {
            outcomes.add(Outcome::default());
            activations.add(activation.clone())
        });
        self.bring_up_to_date(id);
        let outcome = &self.calls.outcomes[id];
        self.calls.callees.push((id, outcome.version));
        self.calls.effects.add(outcome.effects);
        outcome.result.clone()
    }

    /// Runs `id`, unless it has run in this round or would do as it did in an earlier one.
    fn bring_up_to_date(&mut self, id: Id<Activation>) {
        let last_round = replace(&mut self.calls.outcomes[id].round, self.calls.round);
        if last_round == self.calls.round {
            return;
        }
        let function = self.calls.activations[id].function;
        self.calls.overall[function].activations += 1;
        let outcome = &self.calls.outcomes[id];
        if last_round > 0 && self.heap.is_unchanged(&outcome.reads, outcome.started) {
            let (callees, was_running) = (
                outcome.callees.clone(),
                replace(&mut self.calls.overall[function].is_running, true),
            );
            let is_same = callees.into_iter().all(|(callee, version)| {
                self.bring_up_to_date(callee);
                self.calls.outcomes[callee].version == version
            });
            self.calls.overall[function].is_running = was_running;
            if is_same {
                return;
            }
        }
        let (Activation { context, arguments, .. }, started) =
            (self.calls.activations[id].clone(), self.heap.time);
        let calls = &mut self.calls;
        let outer = (
            calls.current.replace(id),
            take(&mut calls.effects),
            take(&mut calls.callees),
            take(&mut calls.escaped),
            take(&mut calls.closures),
            take(&mut self.heap.reads),
        );
        let result = self.run_function(function, context, &arguments);
        let cell = self.heap.cell(Home::Result(function));
        self.heap.write(cell, &result);
        let (calls, outcome) = (&mut self.calls.overall[function], &mut self.calls.outcomes[id]);
        calls.effects.add(self.calls.effects);
        outcome.version +=
            usize::from(outcome.result != result || outcome.effects != self.calls.effects);
        (outcome.result, outcome.effects, outcome.started) = (result, self.calls.effects, started);
        (outcome.reads, outcome.callees) =
            (take(&mut self.heap.reads), take(&mut self.calls.callees));
        outcome.reads.sort_unstable();
        outcome.reads.dedup();
        let calls = &mut self.calls;
        (
            calls.current,
            calls.effects,
            calls.callees,
            calls.escaped,
            calls.closures,
            self.heap.reads,
        ) = outer;
    }

    fn run_function(
        &mut self,
        function: Id<Function>,
        context: Context,
        arguments: &[Value],
    ) -> Value {
        let overall = &mut self.calls.overall[function];
        let was_running = replace(&mut overall.is_running, true);
        overall.has_run = true;
        let result = self.run(
            self.frame_of(function, context),
            &self.code.routines[function].body,
            arguments,
        );
        self.calls.overall[function].is_running = was_running;
        self.narrow(result, self.program.functions[function].result)
    }

    /// Runs a call as a part of the timeline, if it can matter there.
    fn call_in_order(
        &mut self,
        function: Id<Function>,
        context: Context,
        arguments: &[Value],
    ) -> Value {
        let result = self.any_result(function);
        let overall = &self.calls.overall[function];
        let most = if self.program.functions[function].is_factory {
            MAX_FACTORY_SIZE
        } else {
            MAX_GETTER_SIZE
        };
        let is_getter = self.code.routines[function].size <= most
            && (self.may_hold_textures(&result)
                || self.heap.is_record_of(&result, "Attachment")
                || result.atoms().any(|atom| matches!(atom, Atom::Pipeline(_))))
            && self.timeline.as_ref().is_some_and(|timeline| timeline.getters < MAX_GETTER_DEPTH);
        let has_pass =
            arguments.iter().flat_map(Value::atoms).any(|atom| matches!(atom, Atom::Pass(_)));
        let effects = overall.effects;
        if (effects.records || is_getter) && !overall.is_running && !self.is_exhausted() {
            let getters = usize::from(!effects.records);
            self.timeline.iter_mut().for_each(|timeline| {
                timeline.nesting.calls += 1;
                timeline.getters += getters;
            });
            let result = self.run_function(function, context, arguments);
            self.timeline.iter_mut().for_each(|timeline| {
                timeline.nesting.calls -= 1;
                timeline.getters -= getters;
            });
            return result;
        }
        if has_pass {
            let passes = arguments
                .iter()
                .flat_map(Value::atoms)
                .filter(|atom| matches!(atom, Atom::Pass(_)));
            self.escape(&passes.collect());
        }
        if effects.replaces {
            self.note_replacement();
        }
        if let Some(timeline) = self.timeline.as_mut().filter(|_| effects.records) {
            timeline.has_gaps = true;
            timeline.add(Event::Edge);
        }
        result
    }

    /// The order in which `id` records its passes.
    pub fn timeline_of(&mut self, id: Id<Activation>) -> Timeline {
        let Activation { function, context, arguments } = self.calls.activations[id].clone();
        self.calls.last_step = (self.steps + MAX_TIMELINE_STEPS).min(2 * MAX_STEPS);
        self.calls.escaped.clear();
        self.timeline.insert(Timeline::default()).add(Event::Edge);
        self.run_function(function, context, &arguments);
        let mut timeline = self.timeline.take().unwrap_or_default();
        timeline.add(Event::Edge);
        timeline.has_gaps |= self.is_exhausted();
        timeline.root = Some(id);
        timeline
    }

    pub fn call_value(&mut self, place: Place, callee: &Value, arguments: &[Value]) -> Value {
        self.one_of(callee.things(), |this, atom| match atom {
            Atom::Function(id) => this.call(place, id, arguments),
            Atom::Closure(id) => this.call_closure(place, id, arguments),
            _ => this.call_unknown(arguments),
        })
    }

    fn call_closure(&mut self, place: Place, id: Id<Capture>, arguments: &[Value]) -> Value {
        let capture = self.heap.captures[id].clone();
        let closure = &self.code.closures[capture.closure];
        if self.calls.closures.contains(&capture.closure)
            || (self.is_exhausted() && self.timeline.is_none())
        {
            return self.call_unknown(arguments);
        }
        let mut frame = self.frame_of(closure.function, capture.context.through(place));
        closure
            .captured
            .iter()
            .zip(capture.bindings)
            .for_each(|(&id, binding)| frame.variables[id] = binding);
        self.calls.closures.push(capture.closure);
        let result = self.run(frame, &closure.body, arguments);
        self.calls.closures.pop();
        result
    }

    /// Runs a closure or a function as code out of sight would: at any time, with anything.
    pub fn call_from_outside(&mut self, callee: Atom) {
        let frontier = self.timeline.as_mut().map(|timeline| {
            let frontier = take(&mut timeline.frontier);
            timeline.nesting.loops += 1;
            (frontier, timeline.add(Event::Edge))
        });
        let result = match callee {
            Atom::Function(function) if self.timeline.is_none() => {
                self.heap.has_grown |=
                    !replace(&mut self.calls.overall[function].has_escaped, true);
                Value::default()
            }
            _ => self.call_value(Self::ANYWHERE, &callee.into(), &[]),
        };
        self.escape(&result);
        if let Some((timeline, (frontier, start))) = self.timeline.as_mut().zip(frontier) {
            let is_eventful = timeline.add(Event::Edge).index() > start.index() + 1;
            timeline.nesting.loops -= 1;
            timeline.frontier = frontier;
            if is_eventful {
                timeline.add(Event::Edge);
            }
        }
    }
}
