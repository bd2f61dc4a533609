//! Runs an entry point on abstract values, and notes what it reads and does.

mod call;
mod control;
mod expression;
mod image;
mod math;
mod memory;
mod narrow;
mod shapes;
mod statement;

use naga::valid::FunctionInfo;
use naga::{AddressSpace, Binding, Expression, Function, Handle, ShaderStage, TypeInner};

use self::call::Outcome;
use self::control::Exits;
use self::memory::State;
use self::shapes::Shapes;
use super::domain::{Kind, Texels, Value};
use super::findings::Findings;
use crate::shader::{Shader, Variable};

/// The steps that a run may take: a fixed allowance, and more for each expression in the module.
const BASE_STEPS: usize = 20_000;
const STEPS_PER_EXPRESSION: usize = 32;

/// How deeply blocks and calls may nest. Each level is a few frames of the host's stack.
const MAX_DEPTH: usize = 160;

/// The entry point is too large or too exotic to follow.
struct GaveUp;

type Followed<T> = Result<T, GaveUp>;

/// How an entry point is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Textures are those of the pass, and their sizes are taken to be the target's.
    Shared,
    /// A vertex stage in a module of its own, whose textures the result cannot name.
    Foreign,
}

/// Runs one entry point, as often as needed.
pub struct Interpreter<'a> {
    shader: &'a Shader,
    entry: usize,
    mode: Mode,
    findings: &'a mut Findings,
    shapes: Shapes,
    /// The private variables in use. They take the first slots of every [`State`].
    privates: Vec<Variable>,
    /// The value of each module constant, once it is needed.
    constants: Vec<Option<Value>>,
    /// Recent calls of each function.
    calls: Vec<Vec<Outcome>>,
    steps_left: usize,
    depth: usize,
    /// How many loops are being run, in this function and its callers.
    loops: usize,
    /// Loops are unrolled until `steps_left` falls to this.
    unroll_until: usize,
    /// In a run that names per-vertex values, how many have a name.
    symbols: Option<u8>,
    /// The last run indexed past the end of an array.
    overran: bool,
}

/// One call of a function.
struct Frame<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    /// The latest value of each expression.
    values: Vec<Value>,
    /// The slot of the first local variable.
    first_local: usize,
    exits: Exits,
}

impl<'a> Interpreter<'a> {
    /// Prepares to run the entry point at index `entry`.
    pub fn new(shader: &'a Shader, entry: usize, mode: Mode, findings: &'a mut Findings) -> Self {
        let module = &shader.module;
        let uses = shader.info.get_entry_point(entry);
        let privates = module.global_variables.iter().filter(|&(handle, global)| {
            global.space == AddressSpace::Private && !uses[handle].is_empty()
        });
        Self {
            shader,
            entry,
            mode,
            findings,
            shapes: Shapes::new(module),
            privates: privates.map(|(handle, _)| handle).collect(),
            constants: vec![None; module.constants.len()],
            calls: module.functions.iter().map(|_| Vec::new()).collect(),
            steps_left: 0,
            depth: 0,
            loops: 0,
            unroll_until: 0,
            symbols: None,
            overran: false,
        }
    }

    /// Runs the entry point on the values that `input` gives, and returns its result.
    ///
    /// If it cannot be followed there is no result, and the findings assume the worst.
    pub fn run(&mut self, input: &dyn Fn(&Binding, &TypeInner) -> Value) -> Option<Value> {
        let module = &self.shader.module;
        let function = &module.entry_points[self.entry].function;
        let functions = module.functions.iter().map(|(_, function)| function);
        let size: usize = functions.chain([function]).map(|f| f.expressions.len()).sum();
        self.steps_left =
            BASE_STEPS + STEPS_PER_EXPRESSION * (size + module.global_expressions.len());
        (self.depth, self.loops, self.overran) = (0, 0, false);

        let arguments = self.inputs(function, input);
        let mut state = self.initial_state();
        let info = self.shader.info.get_entry_point(self.entry);
        match self.invoke(function, info, &arguments, &mut state) {
            Ok(result) => {
                let result = result.unwrap_or(Value::UNKNOWN);
                self.findings.used |= result.texels();
                Some(result)
            }
            Err(GaveUp) => {
                self.findings.assume_the_worst(self.shader, self.entry);
                None
            }
        }
    }

    /// Runs a vertex entry for any vertex at all. Each float that differs between vertices gets a
    /// symbol, so that outputs computed from the same one can be related.
    pub fn run_any_vertex(&mut self) -> Option<Value> {
        self.calls.iter_mut().for_each(Vec::clear);
        self.symbols = Some(0);
        let result = self.run(&|_, _| Value::UNKNOWN);
        self.symbols = None;
        self.calls.iter_mut().for_each(Vec::clear);
        result
    }

    /// Whether the last run indexed past the end of an array.
    pub fn overran(&self) -> bool {
        self.overran
    }

    fn inputs(
        &mut self,
        function: &Function,
        input: &dyn Fn(&Binding, &TypeInner) -> Value,
    ) -> Vec<Value> {
        let types = &self.shader.module.types;
        let mut bound = |binding: &Option<Binding>, ty: Handle<naga::Type>| match binding {
            Some(binding) => self.name_unknowns(input(binding, &types[ty].inner), &types[ty].inner),
            None => Value::UNKNOWN,
        };
        let arguments = function.arguments.iter();
        arguments
            .map(|argument| match &types[argument.ty].inner {
                TypeInner::Struct { members, .. } => {
                    Value::Parts(members.iter().map(|m| bound(&m.binding, m.ty)).collect())
                }
                _ => bound(&argument.binding, argument.ty),
            })
            .collect()
    }

    fn initial_state(&mut self) -> State {
        let module = &self.shader.module;
        let slots = (0..self.privates.len()).map(|slot| {
            match module.global_variables[self.privates[slot]].init {
                Some(init) => self.constant(&module.global_expressions, init),
                None => Value::ZERO,
            }
        });
        State { slots: slots.collect(), ..State::default() }
    }

    fn stage(&self) -> ShaderStage {
        self.shader.module.entry_points[self.entry].stage
    }

    fn spend(&mut self, steps: usize) -> Followed<()> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(GaveUp)?;
        Ok(())
    }

    fn type_of(&self, frame: &Frame<'a>, expression: Handle<Expression>) -> &'a TypeInner {
        let info: &'a FunctionInfo = frame.info;
        info[expression].ty.inner_with(&self.shader.module.types)
    }

    fn kind_of(&self, frame: &Frame<'a>, expression: Handle<Expression>) -> Kind {
        let scalar = self.type_of(frame, expression).scalar();
        scalar.map_or(Kind::Opaque, Kind::of)
    }
}

impl std::ops::Index<Handle<Expression>> for Frame<'_> {
    type Output = Value;

    fn index(&self, expression: Handle<Expression>) -> &Value {
        &self.values[expression.index()]
    }
}

impl Frame<'_> {
    /// The texels that can affect any of `operands`.
    fn texels(&self, operands: impl IntoIterator<Item = Option<Handle<Expression>>>) -> Texels {
        let present = operands.into_iter().flatten();
        present.fold(Texels::NONE, |all, operand| all | self[operand].texels())
    }
}
