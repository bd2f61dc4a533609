//! The inputs and outputs of an entry point, whether or not they stand in structs.

use naga::common::wgsl::{ToWgsl, TryToWgsl};
use naga::{Binding, Handle, Module, Scalar, Type, TypeInner};

use super::Obstacle;
use super::ir::{Live, Parts};

/// One input or output.
#[derive(Clone, Copy, Debug)]
pub struct Port<'a> {
    /// What the user calls it. A bare result has no name.
    pub name: Option<&'a str>,
    /// Its location or built-in.
    pub binding: &'a Binding,
    /// Its index in the argument or result, if that is a struct.
    pub member: Option<u32>,
    ty: &'a TypeInner,
}

impl<'a> Port<'a> {
    /// The ports of one argument or result.
    pub fn all(
        module: &'a Module,
        name: Option<&'a str>,
        ty: Handle<Type>,
        binding: Option<&'a Binding>,
    ) -> Vec<Self> {
        match (binding, &module.types[ty].inner) {
            (Some(binding), ty) => vec![Self { name, binding, member: None, ty }],
            (None, TypeInner::Struct { members, .. }) => (0..)
                .zip(members)
                .filter_map(|(index, member)| {
                    Some(Self {
                        name: member.name.as_deref(),
                        binding: member.binding.as_ref()?,
                        member: Some(index),
                        ty: &module.types[member.ty].inner,
                    })
                })
                .collect(),
            (None, _) => Vec::new(),
        }
    }

    /// The outputs of the entry point at index `entry`.
    pub fn outputs(module: &'a Module, entry: usize) -> Vec<Self> {
        let result = module.entry_points[entry].function.result.iter();
        result
            .flat_map(|result| Self::all(module, None, result.ty, result.binding.as_ref()))
            .collect()
    }

    /// For each argument that the entry `live` needs, the ports that it needs.
    pub fn needed_inputs(live: &Live<'a>) -> Vec<Vec<Self>> {
        let arguments = live.function.arguments.iter().zip(&live.arguments);
        let needed = arguments.filter(|(_, parts)| parts.any()).map(|(argument, parts)| {
            let (name, binding) = (argument.name.as_deref(), argument.binding.as_ref());
            let mut ports = Self::all(&live.shader.module, name, argument.ty, binding);
            ports.retain(|port| parts.overlaps(port.part()));
            ports
        });
        needed.collect()
    }

    /// Its attributes, as WGSL.
    pub fn attributes(&self) -> String {
        match *self.binding {
            Binding::BuiltIn(built_in) => {
                format!("@builtin({})", built_in.to_wgsl_for_diagnostics())
            }
            Binding::Location { location, interpolation: Some(how), sampling, .. } => {
                let at = sampling.map(|at| format!(", {}", at.to_wgsl())).unwrap_or_default();
                format!("@location({location}) @interpolate({}{at})", how.to_wgsl())
            }
            Binding::Location { location, .. } => format!("@location({location})"),
        }
    }

    /// Its `@location`, unless it is a built-in.
    pub fn location(&self) -> Option<u32> {
        match *self.binding {
            Binding::Location { location, .. } => Some(location),
            Binding::BuiltIn(_) => None,
        }
    }

    /// The part of the argument or result that it is.
    pub fn part(&self) -> Parts {
        Parts::member(self.member)
    }

    /// Its type.
    pub fn shape(&self) -> Result<Shape, Obstacle> {
        let (size, scalar) = self.ty.vector_size_and_scalar().ok_or("takes per-vertex inputs")?;
        Ok(Shape { scalar, components: size.map_or(1, u8::from) })
    }
}

/// A scalar or vector type. It displays as WGSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The type of each component.
    pub scalar: Scalar,
    /// From 1 to 4.
    pub components: u8,
}

impl Shape {
    /// WGSL for `value`, which has this shape, with components of type `scalar`.
    pub fn convert(self, value: String, scalar: Scalar) -> String {
        if scalar == self.scalar { value } else { format!("{}({value})", Self { scalar, ..self }) }
    }

    /// WGSL for a constant of this shape.
    pub fn constant(self, components: &[f32]) -> String {
        let components: Vec<_> = components.iter().map(|value| format!("{value:?}")).collect();
        format!("{self}({})", components.join(", "))
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let scalar = self.scalar.to_wgsl_for_diagnostics();
        match self.components {
            1 => write!(f, "{scalar}"),
            components => write!(f, "vec{components}<{scalar}>"),
        }
    }
}
