//! Runs [`Code`] on sets of values, taking every side of every branch.

use std::mem::{replace, take};

use super::api;
use super::calls::Calls;
use super::code::{Body, Code, Expr, Name, Pattern, Place, Variable};
use super::declarations::{Declarations, Function};
use super::heap::{Binding, Capture, Context, Heap, Home, Record};
use super::names::index_name;
use super::timeline::{Frontier, Timeline};
use super::value::{Atom, Identity, Value};
use crate::{Id, Table};

/// How deeply records and closures may hold each other.
const MAX_NESTING: u8 = 8;

/// How many tuples a block's rest is run for one by one, and how often over.
const MAX_CASES: usize = 3;
const MAX_FORKS: usize = 2;

pub(super) struct Machine<'p> {
    pub program: &'p Declarations,
    pub code: &'p Code,
    pub heap: Heap,
    pub calls: Calls,
    /// Only while the heap is frozen.
    pub timeline: Option<Timeline>,
    pub frame: Frame,
    /// How much has run: an expression counts once, or more if its value is a large set.
    pub steps: usize,
}

/// The function or closure that is running.
#[derive(Default)]
pub(super) struct Frame {
    pub function: Option<Id<Function>>,
    pub context: Context,
    pub variables: Table<Variable, Binding>,
    returned: Exit,
    /// For each loop, its `break` and its `continue`.
    loops: Vec<[Exit; 2]>,
    forks: usize,
}

/// What jumps bring to their target.
#[derive(Default)]
struct Exit {
    value: Value,
    frontier: Frontier,
}

impl<'p> Machine<'p> {
    /// Runs `body` in `frame`.
    pub fn run(&mut self, frame: Frame, body: &'p Body, arguments: &[Value]) -> Value {
        let outer = replace(&mut self.frame, frame);
        for (index, parameter) in body.parameters.iter().enumerate() {
            self.bind(parameter, arguments.get(index).cloned().unwrap_or_else(Value::unknown));
        }
        let value = self.block(&body.statements);
        let returned = replace(&mut self.frame, outer).returned;
        self.join(returned.frontier);
        value.or(returned.value)
    }

    pub fn frame_of(&self, function: Id<Function>, context: Context) -> Frame {
        let variables = self.code.routines[function].variables.map(|_| Binding::default());
        Frame { function: Some(function), context, variables, ..Frame::default() }
    }

    pub fn all(&mut self, all: &'p [Expr]) -> Vec<Value> {
        all.iter().map(|expr| self.eval(expr)).collect()
    }

    fn fields(&mut self, fields: &'p [(Name, Expr)]) -> Vec<(Name, Value)> {
        fields.iter().map(|(name, expr)| (*name, self.eval(expr))).collect()
    }

    fn eval(&mut self, expr: &'p Expr) -> Value {
        if crate::stack::is_low() {
            self.exhaust();
        }
        let value = self.value_of(expr);
        self.steps += 1 + value.atoms().count() / 8;
        value
    }

    fn value_of(&mut self, expr: &'p Expr) -> Value {
        match expr {
            Expr::Atom(atom) => (*atom).into(),
            Expr::Variable(id) => self.variable(*id),
            Expr::Plain(parts) => {
                parts.iter().for_each(|part| drop(self.eval(part)));
                Value::unknown()
            }
            Expr::Any(parts) => parts.iter().map(|part| self.eval(part)).collect(),
            Expr::List(elements) => {
                let elements = self.all(elements);
                // Only attachments need their order.
                match elements.iter().any(|element| self.heap.is_record_of(element, "Attachment")) {
                    true => self.record("[]", (0..).map(index_name).zip(elements).collect()),
                    false => elements.into_iter().collect(),
                }
            }
            Expr::Present(inner) => match self.eval(inner).present() {
                value if matches!(value.only(), Some(Atom::Default(_))) => {
                    self.record("", vec![("..", value)])
                }
                value => value,
            },
            Expr::Shared(place, inner) => {
                let (value, cell) =
                    (self.eval(inner), self.heap.cell(Home::Local(*place, self.frame.context)));
                self.heap.write(cell, &value);
                self.heap.read(cell)
            }
            Expr::Record(kind, fields) => {
                let fields = self.fields(fields);
                let is_dull = |atom: Atom| {
                    atom.is_unknown()
                        || matches!(atom, Atom::Bool(_) | Atom::Number(_) | Atom::Word(_))
                        || (atom == Atom::Nothing && *kind != "()")
                };
                let is_dull = fields
                    .iter()
                    .all(|(_, value)| value.atoms().next().is_some() && value.atoms().all(is_dull));
                if is_dull && !api::is_read(kind) {
                    Value::unknown()
                } else {
                    self.record(kind, fields)
                }
            }
            Expr::Object(place, types, fields) => {
                let fields = self.fields(fields);
                self.construct(*place, types, &fields)
            }
            Expr::DefaultObject(place, types) => types
                .iter()
                .map(|&ty| self.default_object(*place, self.frame.context, ty))
                .collect(),
            Expr::Closure(id) => {
                let captured = self.code.closures[*id].captured.iter();
                let bindings = Vec::from_iter(
                    captured.map(|&variable| self.frame.variables[variable].clone()),
                );
                let depth = self.heap.depth_around(bindings.iter().map(|binding| &binding.value));
                let capture = Capture {
                    closure: *id,
                    context: self.frame.context,
                    bindings,
                    depth: depth.min(MAX_NESTING),
                };
                let closure = self.heap.capture(capture).into();
                if depth > MAX_NESTING { self.give_up(&[closure]) } else { closure }
            }
            Expr::Field(base, name) => {
                let base = self.eval(base);
                self.field(&base, name)
            }
            Expr::Index(base, index) => {
                let (base, key) = (self.eval(base), self.eval(index));
                self.element(base, key)
            }
            Expr::Call(place, callee, arguments) => {
                let (callee, arguments) = (self.eval(callee), self.all(arguments));
                self.call_value(*place, &callee, &arguments)
            }
            Expr::Foreign(call) => {
                let arguments = self.all(&call.arguments);
                self.foreign(call, &arguments)
            }
            Expr::Method(call) => {
                let arguments = self.all(&call.arguments);
                self.method(call, arguments)
            }
            Expr::Let(pattern, value, otherwise) => {
                let value = self.eval(value);
                if let Some(otherwise) = otherwise {
                    self.maybe(|this| this.eval(otherwise));
                }
                self.bind(pattern, value);
                Value::default()
            }
            Expr::Unshadow(new, old) => {
                let old = self.variable(*old);
                match self.frame.variables[*new].clone() {
                    Binding { cell: Some(cell), .. } => self.heap.write(cell, &old),
                    Binding { value, .. } => self.frame.variables[*new].value = value.or(old),
                }
                Value::default()
            }
            Expr::Assign(target, value) => {
                let value = self.eval(value);
                match &**target {
                    Expr::Variable(id) if let Some(cell) = self.frame.variables[*id].cell => {
                        self.replace(cell, &value)
                    }
                    Expr::Field(base, name) => {
                        let base = self.eval(base);
                        self.assign_field(&base, name, &value);
                    }
                    _ => self.escape(&value),
                }
                Value::default()
            }
            Expr::AssignThrough(target, value) => {
                let (value, target) = (self.eval(value), self.eval(target));
                self.overwrite(&target, &value);
                Value::default()
            }
            Expr::Block(statements) => self.block(statements),
            Expr::If(parts) => match self.eval(&parts[0]).only() {
                Some(Atom::Bool(holds)) => self.eval(&parts[if holds { 1 } else { 2 }]),
                _ => self.one_of(&parts[1..], Self::eval),
            },
            Expr::OneOf(arms) => self.one_of(arms, Self::eval),
            Expr::Loop { body, may_skip } => self.repeat(*may_skip, |this| drop(this.eval(body))),
            Expr::Leave { value, goes_on, has_label } => {
                let (value, frontier) = (self.eval(value), self.jump());
                let count = if *has_label { usize::MAX } else { 1 };
                for exits in self.frame.loops.iter_mut().rev().take(count) {
                    exits[usize::from(*goes_on)].take(value.clone(), frontier.clone());
                }
                Value::default()
            }
            Expr::Return(value) => {
                let (value, frontier) = (self.eval(value), self.jump());
                self.frame.returned.take(value, frontier);
                Value::default()
            }
            Expr::Try(value) => {
                let (value, frontier) = (self.eval(value), self.jump());
                self.frame.returned.take(Atom::Nothing.into(), frontier.clone());
                self.join(frontier);
                value.present()
            }
            Expr::Panic => {
                self.timeline.iter_mut().for_each(|timeline| timeline.frontier.clear());
                Value::default()
            }
        }
    }

    fn block(&mut self, statements: &'p [Expr]) -> Value {
        let mut value = Value::default();
        for (index, statement) in statements.iter().enumerate() {
            let Expr::Let(pattern @ Pattern::Fields(_), tuple, None) = statement else {
                value = self.eval(statement);
                continue;
            };
            // A view, its resolve target and its load op are often chosen together.
            let tuple = self.eval(tuple);
            let cases = Vec::from_iter(tuple.things());
            let has_textures = self.heap.contents_of(&tuple).textures().next().is_some();
            if (2..=MAX_CASES).contains(&cases.len())
                && has_textures
                && self.frame.forks < MAX_FORKS
            {
                self.frame.forks += 1;
                value = self.one_of(cases, |this, case| {
                    this.bind(pattern, case.into());
                    this.block(&statements[index + 1..])
                });
                self.frame.forks -= 1;
                break;
            }
            self.bind(pattern, tuple);
        }
        value
    }

    pub fn record(&mut self, kind: Name, fields: Vec<(Name, Value)>) -> Value {
        match self.heap.depth_around(fields.iter().map(|(_, value)| value)) {
            depth @ ..=MAX_NESTING => {
                let contents =
                    fields.iter().map(|(_, value)| self.heap.contents_of(value)).collect();
                self.heap.record(Record { kind, fields, depth, contents }).into()
            }
            _ => self.give_up(&Vec::from_iter(fields.into_iter().map(|(_, value)| value))),
        }
    }

    /// Stops following `values`, and stands for whatever is made of them.
    pub fn give_up(&mut self, values: &[Value]) -> Value {
        values.iter().for_each(|value| self.escape(value));
        Value::unknown()
    }

    fn variable(&mut self, id: Id<Variable>) -> Value {
        match &self.frame.variables[id] {
            Binding { value, cell: Some(cell) } => {
                self.heap.read(*cell).identified(self.as_of_now(value.identity, ""))
            }
            Binding { value, .. } => value.clone(),
        }
    }

    /// The identity of a part of `whole`, until some texture is replaced.
    pub fn as_of_now(
        &self,
        whole: Option<Identity>,
        part: impl std::hash::Hash,
    ) -> Option<Identity> {
        let timeline = self.timeline.as_ref()?;
        let identity = Identity::of((whole?, part, timeline.epoch));
        Some(timeline.fields.get(&identity).copied().unwrap_or(identity))
    }

    pub fn new_identity(&mut self) -> Option<Identity> {
        let timeline = self.timeline.as_mut()?;
        timeline.identities += 1;
        Some(Identity::of(timeline.identities))
    }

    fn bind(&mut self, pattern: &'p Pattern, value: Value) {
        match pattern {
            Pattern::Bind(id) => self.bind_variable(*id, value),
            Pattern::All(parts) => parts.iter().for_each(|part| self.bind(part, value.clone())),
            Pattern::Present(inner) => self.bind(inner, value.present()),
            Pattern::Typed(inner, ty) => {
                let value = self.narrow(value, *ty);
                self.bind(inner, value);
            }
            Pattern::Fields(fields) => {
                for (name, part) in fields {
                    let field = self.field(&value, name);
                    self.bind(part, field);
                }
            }
            Pattern::Elements(parts) => {
                let element = self.heap.unlisted(value).identified(None);
                parts.iter().for_each(|part| self.bind(part, element.clone()));
            }
            Pattern::Opaque(parts) => {
                self.expose(&value);
                parts.iter().for_each(|part| self.bind(part, Value::unknown()));
            }
        }
    }

    fn bind_variable(&mut self, id: Id<Variable>, mut value: Value) {
        let Some(function) = self.frame.function else { return };
        let Variable { place, is_mutable, is_assigned, is_changed } =
            self.code.routines[function].variables[id];
        value.identity = value.identity.or_else(|| self.new_identity());
        if is_changed && value.records().next().is_some() {
            value = value.with(Atom::Unknown);
        }
        let is_recorder = value.atoms().any(|atom| matches!(atom, Atom::Encoder | Atom::Pass(_)));
        let cell = (is_assigned || (is_mutable && !is_recorder))
            .then(|| self.heap.cell(Home::Local(place, self.frame.context)));
        if let Some(cell) = cell {
            self.heap.write(cell, &value);
            value = Value::default().identified(self.new_identity());
        }
        self.frame.variables[id] = Binding { value, cell };
    }

    fn join(&mut self, frontier: Frontier) {
        if let Some(timeline) =
            self.timeline.as_mut().filter(|timeline| timeline.frontier != frontier)
        {
            timeline.join(frontier);
        }
    }

    fn frontier(&self) -> Frontier {
        self.timeline.as_ref().map(|timeline| timeline.frontier.clone()).unwrap_or_default()
    }

    fn jump(&mut self) -> Frontier {
        let Some(timeline) = &mut self.timeline else { return Frontier::new() };
        timeline.turns.jumps += 1;
        take(&mut timeline.frontier)
    }

    /// Runs each of `cases` as if it alone were to run.
    pub fn one_of<T>(
        &mut self,
        cases: impl IntoIterator<Item = T>,
        mut run: impl FnMut(&mut Self, T) -> Value,
    ) -> Value {
        let cases = Vec::from_iter(cases);
        if self.timeline.is_none() || cases.len() < 2 {
            return cases.into_iter().map(|case| run(self, case)).collect();
        }
        let (start, mut end) = (self.frontier(), Exit::default());
        for case in cases {
            self.timeline.iter_mut().for_each(|timeline| {
                timeline.frontier.clone_from(&start);
                timeline.turns.branches += 1;
            });
            end.take(run(self, case), self.frontier());
            self.timeline.iter_mut().for_each(|timeline| timeline.turns.branches -= 1);
        }
        self.join(end.frontier);
        self.timeline.iter_mut().for_each(|timeline| timeline.note_rivals(&end.value));
        end.value
    }

    pub fn maybe(&mut self, mut run: impl FnMut(&mut Self) -> Value) -> Value {
        self.one_of([true, false], |this, runs| if runs { run(this) } else { Value::default() })
    }

    /// Runs a loop. Two rounds show every pair of passes that can follow each other.
    pub fn repeat(&mut self, may_skip: bool, mut body: impl FnMut(&mut Self)) -> Value {
        let count = |this: &Self| this.timeline.as_ref().map(|timeline| timeline.events.len());
        let (before, mut left) = (count(self), Exit::default());
        self.frame.loops.push(Default::default());
        if let Some(timeline) = &mut self.timeline {
            timeline.nesting.loops += 1;
            timeline.turns.branches += 1;
        }
        for _ in 0..2 {
            if may_skip {
                left.frontier.extend(self.frontier());
            }
            body(self);
            let continued = self.frame.loops.last_mut().map(|[_, continued]| take(continued));
            self.join(continued.unwrap_or_default().frontier);
            if count(self) == before || self.is_exhausted() {
                break;
            }
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.nesting.loops -= 1;
            timeline.turns.branches -= 1;
        }
        let [broken, _] = self.frame.loops.pop().unwrap_or_default();
        self.join(left.frontier);
        self.join(broken.frontier);
        broken.value.identified(None)
    }

    /// The place that stands for every value of a type that holds nothing of interest.
    pub const ANYWHERE: Place = Place(0);
}

impl Exit {
    fn take(&mut self, value: Value, frontier: Frontier) {
        self.value = take(&mut self.value).or(value);
        if self.frontier != frontier {
            self.frontier.extend(frontier);
        }
    }
}
