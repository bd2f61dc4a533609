//! What a shader asks for, listed for those who fill a pass's fields at run time.

use naga::AddressSpace;
use wgpu_types::{BindingType, BufferBindingType, StorageTextureAccess};

use super::uniform::is_padding;
use super::{Holds, Scalar, UniformType};
use crate::shader::{Shader, Variable};

/// A variable, a member of a uniform, or an `override`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The name that binds it.
    pub name: String,
    /// The kind of field that it needs.
    pub kind: ParameterKind,
}

/// The kind of field that a [`Parameter`] needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// A texture or a buffer that the shader reads.
    Read(Holds),
    /// One that it writes.
    Write(Holds),
    /// A uniform, with its type unless that holds a struct or numbers that are not 32 bits wide.
    Uniform(Option<UniformType>),
    /// An `override`, with its type unless that is `f16`.
    Constant(Option<Scalar>),
    /// A sampler, which needs no field.
    Sampler,
}

impl Parameter {
    /// All that `shader` declares, whichever entries use it.
    pub fn all(shader: &Shader) -> Vec<Self> {
        let module = &shader.module;
        let variables = module.global_variables.iter();
        let mut all: Vec<_> = variables.flat_map(|(handle, _)| Self::of(shader, handle)).collect();
        all.extend(module.overrides.iter().filter_map(|(_, constant)| {
            let scalar = module.types[constant.ty].inner.scalar().and_then(Scalar::of);
            Some(Self { name: constant.name.clone()?, kind: ParameterKind::Constant(scalar) })
        }));
        // A member needs its variable's name only where its own is not enough.
        let short = |of: &Self| of.name.rsplit('.').next().unwrap_or_default().to_owned();
        let names: Vec<_> = all.iter().map(short).collect();
        for (parameter, name) in all.iter_mut().zip(&names) {
            if names.iter().filter(|&other| other == name).count() == 1 {
                parameter.name.clone_from(name);
            }
        }
        all
    }

    fn of(shader: &Shader, variable: Variable) -> Vec<Self> {
        use ParameterKind::*;
        let (module, name) = (&shader.module, shader.name(variable));
        let uniform = |ty| Uniform(UniformType::of(module, ty));
        let kind = match (shader.binding_type(variable), shader.type_of(variable)) {
            (None, _) => return Vec::new(),
            (_, naga::TypeInner::Struct { members, .. })
                if module.global_variables[variable].space == AddressSpace::Uniform =>
            {
                let member = |member: &naga::StructMember| {
                    let own = member.name.as_deref().filter(|own| !is_padding(own))?;
                    let kind = uniform(&module.types[member.ty].inner);
                    Some(Self { name: format!("{name}.{own}"), kind })
                };
                return members.iter().filter_map(member).collect();
            }
            (Some(BindingType::Buffer { ty, .. }), inner) => match ty {
                BufferBindingType::Uniform => uniform(inner),
                BufferBindingType::Storage { read_only: true } => Read(Holds::Buffer),
                BufferBindingType::Storage { read_only: false } => Write(Holds::Buffer),
            },
            (Some(BindingType::Sampler(_)), _) => Sampler,
            (Some(BindingType::StorageTexture { access, .. }), _)
                if access != StorageTextureAccess::ReadOnly =>
            {
                Write(Holds::Target)
            }
            _ => Read(Holds::Target),
        };
        vec![Self { name: name.to_owned(), kind }]
    }
}
