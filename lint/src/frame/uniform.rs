//! The types of uniform values, and where their words go in a shader's layout.

use std::fmt;

use naga::{ArraySize, Handle, Module, ScalarKind, TypeInner};

/// A type that takes one 32-bit word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// `f32`.
    F32,
    /// `i32`.
    I32,
    /// `u32`.
    U32,
    /// `bool`, which is a `u32` in a uniform.
    Bool,
}

impl Scalar {
    /// The Rust type that stands for a WGSL scalar.
    pub fn of(scalar: naga::Scalar) -> Option<Self> {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Float, 4) => Some(Self::F32),
            (ScalarKind::Sint, 4) => Some(Self::I32),
            (ScalarKind::Uint, 4) => Some(Self::U32),
            (ScalarKind::Bool, _) => Some(Self::Bool),
            _ => None,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::F32 => "f32",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::Bool => "bool",
        })
    }
}

/// The type of a uniform's value in Rust. Its words come packed, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UniformType {
    /// One word.
    Scalar(Scalar),
    /// An array, a vector, or a matrix as an array of columns.
    Array(Box<Self>, u32),
    /// A struct's name and fields.
    Struct(&'static str, Vec<(&'static str, Self)>),
}

/// Whether a struct member only fills space, going by its name.
pub(super) fn is_padding(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    name.starts_with('_') || matches!(stem, "pad" | "padding")
}

/// A WGSL type, seen as Rust sees it.
enum Layout<'a> {
    Scalar(naga::Scalar),
    Array { element: TypeInner, length: u32, stride: u32 },
    Struct(&'a [naga::StructMember]),
    Unsupported,
}

impl<'a> Layout<'a> {
    fn of(module: &Module, inner: &'a TypeInner) -> Self {
        let array = |element, length, stride| Self::Array { element, length, stride };
        match *inner {
            TypeInner::Scalar(scalar) => Self::Scalar(scalar),
            TypeInner::Vector { size, scalar } => array(TypeInner::Scalar(scalar), size.into(), 4),
            TypeInner::Matrix { columns, rows: size, scalar } => {
                let stride = 4 * u32::from(size).next_power_of_two();
                array(TypeInner::Vector { size, scalar }, columns.into(), stride)
            }
            TypeInner::Array { base, size: ArraySize::Constant(length), stride } => {
                array(module.types[base].inner.clone(), length.get(), stride)
            }
            TypeInner::Struct { ref members, .. } => Self::Struct(members),
            _ => Self::Unsupported,
        }
    }

    /// The Rust type to write for it.
    fn spelling(&self, module: &Module) -> String {
        match self {
            Self::Scalar(scalar) if let Some(scalar) = Scalar::of(*scalar) => scalar.to_string(),
            Self::Array { element, length, .. } => {
                format!("[{}; {length}]", Layout::of(module, element).spelling(module))
            }
            Self::Struct(_) => "a struct with #[derive(Uniform)]".to_owned(),
            _ => "a type of 32-bit numbers".to_owned(),
        }
    }
}

impl UniformType {
    /// The Rust type for a WGSL one that holds no struct.
    pub(super) fn of(module: &Module, inner: &TypeInner) -> Option<Self> {
        match Layout::of(module, inner) {
            Layout::Scalar(scalar) => Scalar::of(scalar).map(Self::Scalar),
            Layout::Array { element, length, .. } => {
                Some(Self::Array(Box::new(Self::of(module, &element)?), length))
            }
            Layout::Struct(_) | Layout::Unsupported => None,
        }
    }

    /// The byte offset of each of the value's words, in a `ty` that starts at `offset`.
    /// The error says how the types differ.
    pub(super) fn place(
        &self,
        module: &Module,
        ty: Handle<naga::Type>,
        offset: u32,
    ) -> Result<Vec<Option<u32>>, String> {
        let mut words = Vec::new();
        self.place_words(module, &module.types[ty].inner, offset, &mut words)?;
        Ok(words)
    }

    fn place_words(
        &self,
        module: &Module,
        inner: &TypeInner,
        offset: u32,
        words: &mut Vec<Option<u32>>,
    ) -> Result<(), String> {
        let layout = Layout::of(module, inner);
        let differs =
            || format!("it is `{self}`, and the shader wants `{}`", layout.spelling(module));
        match (self, &layout) {
            (Self::Scalar(ours), Layout::Scalar(theirs)) => {
                let ours = if *ours == Scalar::Bool { Scalar::U32 } else { *ours };
                if Some(ours) != Scalar::of(*theirs) {
                    return Err(differs());
                }
                words.push(Some(offset));
            }
            (Self::Array(ours, count), Layout::Array { element, length, stride })
                if count == length =>
            {
                for index in 0..*length {
                    let placed = ours.place_words(module, element, offset + index * stride, words);
                    placed.map_err(|cause| match element {
                        TypeInner::Struct { .. } => cause,
                        _ => differs(),
                    })?;
                }
            }
            (Self::Struct(name, fields), Layout::Struct(members)) => {
                let member_name =
                    |member: &naga::StructMember| member.name.clone().unwrap_or_default();
                let is_given =
                    |member: &String| is_padding(member) || fields.iter().any(|(f, _)| f == member);
                if let Some(missing) = members.iter().map(member_name).find(|m| !is_given(m)) {
                    return Err(format!("`{name}` has no field `{missing}`"));
                }
                for (field, ty) in fields {
                    match members.iter().find(|member| member_name(member) == *field) {
                        _ if is_padding(field) => words.resize(words.len() + ty.words(), None),
                        Some(member) => {
                            let inner = &module.types[member.ty].inner;
                            ty.place_words(module, inner, offset + member.offset, words)
                                .map_err(|cause| format!("in `{name}::{field}`, {cause}"))?;
                        }
                        None => return Err(format!("the shader's struct has no member `{field}`")),
                    }
                }
            }
            _ => return Err(differs()),
        }
        Ok(())
    }

    /// How many words the value has.
    pub fn words(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Array(element, length) => element.words() * *length as usize,
            Self::Struct(_, fields) => fields.iter().map(|(_, ty)| ty.words()).sum(),
        }
    }
}

impl fmt::Display for UniformType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Array(element, length) => write!(f, "[{element}; {length}]"),
            Self::Struct(name, _) => f.write_str(name),
        }
    }
}
