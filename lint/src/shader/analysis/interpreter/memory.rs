//! Variables, and access to parts of composites.

use std::rc::Rc;

use naga::{AddressSpace, Expression, Handle, StorageAccess, TypeInner};

use super::shapes::part_count;
use super::{Frame, Interpreter};
use crate::shader::Variable;
use crate::shader::analysis::domain::{Merge, Number, Pointer, Scalar, Sizes, Step, Texels, Value};

/// What one function can see at one point of its body.
#[derive(Clone, Debug, Default)]
pub struct State {
    /// The private variables, then those behind pointer arguments, then the locals.
    pub slots: Vec<Value>,
    /// The texels that can affect whether this point is reached.
    pub control: Texels,
    /// This point is only reached if some texture's size is not the target's.
    pub off_size: bool,
}

impl State {
    /// Makes it hold `other` as well, and tells whether that changed it.
    pub fn absorb(&mut self, other: &Self, how: Merge) -> bool {
        let mut changed = self.control | other.control != self.control;
        changed |= self.off_size && !other.off_size;
        self.control |= other.control;
        self.off_size &= other.off_size;
        for (slot, next) in self.slots.iter_mut().zip(&other.slots) {
            if !slot.is_same(next) {
                let merged = slot.merge(next, how);
                changed |= merged != *slot;
                *slot = merged;
            }
        }
        changed
    }

    /// Adds one more way to reach the point whose state is `target`.
    pub fn flow_into(self, target: &mut Option<Self>) {
        match target {
            Some(target) => _ = target.absorb(&self, Merge::Join),
            None => *target = Some(self),
        }
    }

    /// The value behind `pointer`.
    pub fn load(&self, pointer: &Pointer) -> Value {
        let mut value = self.slots[pointer.slot].clone();
        for step in &pointer.path {
            value = pick(&value, &step.index, step.len);
        }
        value
    }

    /// Writes `value` behind `pointer`.
    pub fn store(&mut self, pointer: &Pointer, value: &Value) {
        let steps = pointer.path.iter();
        let texels = steps.fold(self.control, |all, step| all | step.index.texels);
        let value = value.affected_by(texels);
        write(&mut self.slots[pointer.slot], &pointer.path, &value, true);
    }
}

/// The part of `composite` at `index`.
fn pick(composite: &Value, index: &Scalar, len: usize) -> Value {
    let bounds = index.number.bounds();
    let inside = bounds.is_within(0.0, len as f64 - 1.0);
    let candidates = match composite {
        Value::Parts(parts) if inside => parts.get(bounds.lo as usize..=bounds.hi as usize),
        Value::Parts(parts) => Some(&parts[..]),
        _ => Some(std::slice::from_ref(composite)),
    };
    let Some([first, others @ ..]) = candidates else {
        return Value::UNKNOWN;
    };
    // What a result depends on must hold at any size, and another size may pick any part.
    let at_other_sizes = if index.sizes == Sizes::NONE { Texels::NONE } else { composite.texels() };
    if inside && others.is_empty() {
        return first.chosen_by(index).affected_by(at_other_sizes);
    }
    // Past the end, wgpu gives some element or zero.
    let zero = (!inside).then_some(const { &Value::ZERO });
    let others = others.iter().chain(zero);
    let any = others.fold(first.clone(), |any, part| any.merge(part, Merge::Join));
    any.chosen_by(index).affected_by(at_other_sizes)
}

/// Writes `value` at `path` in `target`. Unless the write is `sure`, the old value may remain.
fn write(target: &mut Value, path: &[Step], value: &Value, sure: bool) {
    let Some((step, rest)) = path.split_first() else {
        *target = match sure {
            true => value.clone(),
            false => target.merge(value, Merge::Join),
        };
        return;
    };
    if !step.itemised {
        *target = Value::All(target.summary().merge(&value.summary(), Merge::Join));
        return;
    }
    if !matches!(target, Value::Parts(_)) {
        *target = Value::Parts(std::iter::repeat_n(target.clone(), step.len).collect());
    }
    let Value::Parts(parts) = target else { return };
    let parts = Rc::make_mut(parts);
    let bounds = step.index.number.bounds();
    let inside = step.index.sizes == Sizes::NONE && bounds.is_within(0.0, parts.len() as f64 - 1.0);
    let reached = match inside {
        true => &mut parts[bounds.lo as usize..=bounds.hi as usize],
        false => parts,
    };
    let sure = sure && inside && reached.len() == 1;
    for part in reached {
        write(part, rest, value, sure);
    }
}

impl<'a> Interpreter<'a> {
    /// The value of an expression that names a module-scope variable.
    pub(super) fn global(&self, variable: Variable) -> Value {
        let module = &self.shader.module;
        match module.global_variables[variable].space {
            AddressSpace::Private => match self.privates.binary_search(&variable) {
                Ok(slot) => Value::Pointer(Pointer { slot, path: Vec::new() }),
                Err(_) => Value::UNKNOWN,
            },
            AddressSpace::Handle => Value::Texture(variable),
            AddressSpace::Uniform | AddressSpace::Immediate => Value::of(Number::UNIFORM),
            AddressSpace::Storage { access } if !access.contains(StorageAccess::STORE) => {
                Value::of(Number::UNIFORM)
            }
            _ => Value::UNKNOWN,
        }
    }

    /// A part of the composite that `base` is, or a pointer to a part of what it points to.
    pub(super) fn access(
        &mut self,
        frame: &Frame<'a>,
        base: Handle<Expression>,
        index: &Scalar,
    ) -> Value {
        let (len, itemised) = match *self.type_of(frame, base) {
            TypeInner::Pointer { base, .. } => {
                (part_count(&self.shader.module.types[base].inner), self.shapes.is_itemised(base))
            }
            ref composite => (part_count(composite), true),
        };
        self.overran |= index.certain().is_some_and(|index| index >= len as f64);
        match &frame[base] {
            Value::Pointer(pointer) => {
                let step = Step { index: index.clone(), len, itemised };
                Value::Pointer(Pointer {
                    slot: pointer.slot,
                    path: pointer.path.iter().cloned().chain([step]).collect(),
                })
            }
            Value::Texture(array) => {
                self.findings.escaped |= index.texels;
                Value::Texture(*array)
            }
            composite => pick(composite, index, len),
        }
    }

    /// Notes a write to a buffer or to workgroup memory.
    pub(super) fn write_shared(
        &mut self,
        frame: &Frame<'a>,
        pointer: Handle<Expression>,
        texels: Texels,
    ) {
        let texels = texels | frame[pointer].texels();
        self.findings.escaped |= texels;
        match self.type_of(frame, pointer).pointer_space() {
            Some(AddressSpace::Storage { .. }) => self.findings.side_effects = true,
            // Other invocations see it, as with a subgroup operation.
            Some(AddressSpace::WorkGroup) => self.findings.share(texels),
            _ => {}
        }
    }
}
