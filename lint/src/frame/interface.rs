//! What a pass's fields supply to its shader.

use naga::Handle;

use crate::shader::Variable;

/// Where each of a shader's inputs comes from.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// The variables that a stage uses, apart from those in the user's own bind groups.
    pub bindings: Vec<Binding>,
    /// Each `#[constant]` field, and the `override` that it sets.
    pub constants: Vec<(usize, Handle<naga::Override>)>,
}

/// A shader variable and its supply.
#[derive(Clone, Debug)]
pub struct Binding {
    /// The variable.
    pub variable: Variable,
    /// What is bound to it.
    pub supply: Supply,
}

/// What is bound to a shader variable. Fields are given by their index.
#[derive(Clone, Debug)]
pub enum Supply {
    /// The target or buffer in a field.
    Resource(usize),
    /// Uniform space, filled from fields.
    Uniform(Vec<Member>),
    /// A `#[sampler]` field, or the default sampler.
    Sampler(Option<usize>),
}

/// A `#[uniform]` field's place in a uniform variable.
#[derive(Clone, Debug)]
pub struct Member {
    /// The field's index.
    pub field: usize,
    /// The byte offset of each of its words; `None` for padding.
    pub words: Vec<Option<u32>>,
}

impl Interface {
    /// The variable that the resource in `field` is bound to, if a stage uses it.
    pub fn variable_of(&self, field: usize) -> Option<Variable> {
        let supplies =
            |binding: &&Binding| matches!(binding.supply, Supply::Resource(f) if f == field);
        self.bindings.iter().find(supplies).map(|binding| binding.variable)
    }

    /// What is bound to `variable`.
    pub fn supply(&self, variable: Variable) -> Option<&Supply> {
        let binding = self.bindings.iter().find(|binding| binding.variable == variable)?;
        Some(&binding.supply)
    }
}
