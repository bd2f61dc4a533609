//! Numbers in the shape of a type, with what they were computed from.

use std::ops::{BitOr, BitOrAssign};
use std::rc::Rc;

use naga::Span;
use wgpu_types::ColorWrites;

use super::{Edges, Merge, Number};
use crate::shader::Variable;

/// A set of texture channels: four bits for each texture's slot.
///
/// Slots past the sixteenth share bits with earlier ones, which only adds dependences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Texels(u64);

impl Texels {
    /// No channel.
    pub const NONE: Self = Self(0);
    /// Every channel of every texture.
    pub const ALL: Self = Self(u64::MAX);

    /// One channel of the texture in `slot`.
    pub fn channel(slot: usize, channel: usize) -> Self {
        Self(1 << (slot % 16 * 4 + channel))
    }

    /// The channels of the texture in `slot` that are in the set.
    pub fn channels(self, slot: usize) -> ColorWrites {
        ColorWrites::from_bits_truncate((self.0 >> (slot % 16 * 4)) as u32 & 0xf)
    }
}

impl BitOr for Texels {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Texels {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// A set of textures, by slot, whose size was taken to be the target's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sizes(u64);

impl Sizes {
    /// No assumption.
    pub const NONE: Self = Self(0);

    /// The texture in `slot`, unless there are too many to tell apart.
    pub fn of(slot: usize) -> Option<Self> {
        (slot < 64).then(|| Self(1 << slot))
    }

    /// Whether it holds the texture in `slot`.
    pub fn contains(self, slot: usize) -> bool {
        Self::of(slot).is_some_and(|one| self.0 & one.0 != 0)
    }

    /// All but the texture in `slot`.
    pub fn without(self, slot: usize) -> Self {
        Self(self.0 & !Self::of(slot).unwrap_or_default().0)
    }
}

impl BitOr for Sizes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A number, and where it came from.
#[derive(Clone, Debug)]
pub struct Scalar {
    /// Its value.
    pub number: Number,
    /// The texels that can affect it.
    pub texels: Texels,
    /// The sizes that `number` relies on.
    pub sizes: Sizes,
    /// What `min`, `max` and `clamp` have proven about it, beyond `number`.
    pub edges: Edges,
    /// The last expression that moved it, to blame if it turns out to be a coordinate.
    pub moved_by: Span,
}

impl Scalar {
    /// A number that depends on no texture.
    pub const fn new(number: Number) -> Self {
        Self {
            number,
            texels: Texels::NONE,
            sizes: Sizes::NONE,
            edges: Edges::NONE,
            moved_by: Span::UNDEFINED,
        }
    }

    /// The result of an operation on `operands`.
    pub fn derived(number: Number, operands: &[&Self]) -> Self {
        let mut result = Self::new(number);
        for operand in operands {
            result.texels |= operand.texels;
            result.sizes = result.sizes | operand.sizes;
            if operand.number.differs() && operand.moved_by.is_defined() {
                result.moved_by = operand.moved_by;
            }
        }
        if result.number.is_unknown() {
            result.sizes = Sizes::NONE;
        }
        result
    }

    /// Its one value, whatever size the textures have.
    pub fn certain(&self) -> Option<f64> {
        self.number.value().filter(|_| self.sizes == Sizes::NONE)
    }

    /// Holds both `self` and `next`.
    pub fn merge(&self, next: &Self, how: Merge) -> Self {
        let merged = Self::derived(self.number.merge(&next.number, how), &[self, next]);
        Self { edges: self.edges.either(next.edges), ..merged }
    }
}

/// Blame is left out: it must not keep a loop from settling, or a call from being reused.
impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        (self.texels, self.sizes, self.edges) == (other.texels, other.sizes, other.edges)
            && self.number == other.number
    }
}

/// A part of a variable that the invocation has to itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    /// The variable's place in the interpreter's state.
    pub slot: usize,
    /// The way from the variable to the part.
    pub path: Vec<Step>,
}

/// The choice of one part of a composite.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Which part.
    pub index: Scalar,
    /// How many there are.
    pub len: usize,
    /// The composite is small enough to keep its parts apart.
    pub itemised: bool,
}

/// What is known about an expression or a variable.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A scalar; or a composite whose every scalar this describes, though they need not be equal;
    /// or a pointer into a buffer that holds such scalars.
    All(Scalar),
    /// The components, columns, elements or members of a composite.
    Parts(Rc<[Value]>),
    /// A pointer to a local or private variable.
    Pointer(Pointer),
    /// A texture, or a binding array of them.
    Texture(Variable),
}

impl Value {
    /// Anything.
    pub const UNKNOWN: Self = Self::of(Number::UNKNOWN);
    /// The zero value of any type.
    pub const ZERO: Self = Self::of(Number::exact(0.0));

    /// Every scalar is `number`.
    pub const fn of(number: Number) -> Self {
        Self::All(Scalar::new(number))
    }

    /// A vector of these scalars.
    pub fn vector(components: impl IntoIterator<Item = Scalar>) -> Self {
        Self::Parts(components.into_iter().map(Self::All).collect())
    }

    /// One part of a composite.
    pub fn part(&self, index: usize) -> &Self {
        match self {
            Self::Parts(parts) => parts.get(index).unwrap_or(const { &Self::UNKNOWN }),
            _ => self,
        }
    }

    /// The value of a scalar type.
    pub fn scalar(&self) -> &Scalar {
        match self {
            Self::All(scalar) => scalar,
            _ => const { &Scalar::new(Number::UNKNOWN) },
        }
    }

    /// One component of a vector.
    pub fn component(&self, index: usize) -> &Scalar {
        self.part(index).scalar()
    }

    /// Calls `visit` with each scalar.
    pub fn for_each(&self, visit: &mut impl FnMut(&Scalar)) {
        match self {
            Self::All(scalar) => visit(scalar),
            Self::Parts(parts) => parts.iter().for_each(|part| part.for_each(visit)),
            Self::Pointer(_) | Self::Texture(_) => {}
        }
    }

    /// The texels that can affect any part.
    pub fn texels(&self) -> Texels {
        let mut texels = Texels::NONE;
        self.for_each(&mut |scalar| texels |= scalar.texels);
        texels
    }

    /// One scalar that describes them all.
    pub fn summary(&self) -> Scalar {
        let mut summary: Option<Scalar> = None;
        self.for_each(&mut |scalar| {
            summary = Some(match &summary {
                Some(so_far) => so_far.merge(scalar, Merge::Join),
                None => scalar.clone(),
            });
        });
        summary.unwrap_or(Scalar::new(Number::UNKNOWN))
    }

    /// Anything, as a function of all of `operands`.
    pub fn unknown_from<'a>(operands: impl IntoIterator<Item = &'a Self>) -> Scalar {
        let mut result = Scalar::new(Number::UNIFORM);
        for operand in operands {
            operand.for_each(&mut |scalar| {
                result.texels |= scalar.texels;
                result.number.varies |= scalar.number.differs();
            });
        }
        result
    }

    /// Changes each scalar.
    pub fn map(&self, change: &impl Fn(&Scalar) -> Scalar) -> Self {
        match self {
            Self::All(scalar) => Self::All(change(scalar)),
            Self::Parts(parts) => Self::Parts(parts.iter().map(|part| part.map(change)).collect()),
            Self::Pointer(_) | Self::Texture(_) => self.clone(),
        }
    }

    /// Combines matching scalars of `operands`. A scalar operand goes with each part of the others.
    pub fn zip<const N: usize>(
        operands: [&Self; N],
        combine: &impl Fn([&Scalar; N]) -> Scalar,
    ) -> Self {
        let len = operands.iter().find_map(|operand| match operand {
            Self::Parts(parts) => Some(parts.len()),
            _ => None,
        });
        let part = |index| Self::zip(operands.map(|operand| operand.part(index)), combine);
        match len {
            Some(len) => Self::Parts((0..len).map(part).collect()),
            None => Self::All(combine(operands.map(Self::scalar))),
        }
    }

    /// Holds both `self` and `next`.
    pub fn merge(&self, next: &Self, how: Merge) -> Self {
        if self.is_same(next) {
            return self.clone();
        }
        Self::zip([self, next], &|[a, b]| a.merge(b, how))
    }

    /// Equality, which is quick for a variable that was not written.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Parts(a), Self::Parts(b)) if Rc::ptr_eq(a, b) => true,
            _ => self == other,
        }
    }

    /// The same value, which `texels` can now affect too.
    pub fn affected_by(&self, texels: Texels) -> Self {
        if texels == Texels::NONE {
            return self.clone();
        }
        self.map(&|scalar| Scalar { texels: scalar.texels | texels, ..scalar.clone() })
    }

    /// The same value, as picked from several by `choice`.
    pub fn chosen_by(&self, choice: &Scalar) -> Self {
        let differs = choice.number.differs();
        if !differs && choice.sizes == Sizes::NONE {
            return self.affected_by(choice.texels);
        }
        self.map(&|scalar| {
            let mut chosen = scalar.clone();
            chosen.texels |= choice.texels;
            chosen.sizes = chosen.sizes | choice.sizes;
            chosen.number.varies |= differs && scalar.number.constant.nominal.is_nan();
            chosen
        })
    }
}
