//! Targets and buffers, their shapes, and the parts of them that passes name.

use std::fmt;

use wgpu_types::{BufferUsages, TextureDimension, TextureFormat, TextureUsages};

use crate::{Id, Site};

/// A target or a buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// The variable or key that holds it, where that is known.
    pub name: Option<&'static str>,
    /// Where it was declared.
    pub site: Site,
    /// When it has contents.
    pub lifetime: Lifetime,
    /// Its shape.
    pub kind: ResourceKind,
    /// What it may be used for, if the application made it and that is known.
    pub usage: Option<Usage>,
    /// Where the application makes it, if it is known to do that anew each frame.
    pub created: Option<Site>,
}

impl Resource {
    /// A resource that tilewise makes, or whose usage is unknown.
    pub fn new(kind: ResourceKind, lifetime: Lifetime, site: Site) -> Self {
        Self { name: None, site, lifetime, kind, usage: None, created: None }
    }

    /// Its shape, unless it is a buffer.
    pub fn shape(&self) -> Option<&Shape> {
        match &self.kind {
            ResourceKind::Target(shape) => Some(shape),
            ResourceKind::Buffer { .. } => None,
        }
    }

    /// Whether it is a target or a buffer.
    pub fn holds(&self) -> Holds {
        match self.kind {
            ResourceKind::Target(_) => Holds::Target,
            ResourceKind::Buffer { .. } => Holds::Buffer,
        }
    }

    /// Whether it is a texture of the application's that was made without some of `needed`.
    pub fn lacks(&self, needed: TextureUsages) -> bool {
        matches!(self.usage, Some(Usage::Texture(usage)) if !usage.contains(needed))
    }
}

/// The usage that the application gave a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// Of a texture.
    Texture(TextureUsages),
    /// Of a buffer.
    Buffer(BufferUsages),
}

/// The two kinds of resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// A texture.
    Target,
    /// A buffer.
    Buffer,
}

/// A resource's kind, with its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResourceKind {
    /// A texture.
    Target(Shape),
    /// A buffer.
    Buffer {
        /// Its size, if known.
        bytes: Option<u64>,
    },
}

/// When a resource has contents that matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// Within the frame only.
    Frame,
    /// Empty on entry, presented after the frame.
    Output,
    /// The application's own: valid on entry, kept on exit, and reachable without a declaration.
    Imported,
    /// The renderer's: valid on entry and kept on exit.
    Persistent,
    /// The half of a history that this frame writes: empty on entry and kept on exit.
    History,
    /// It escaped to code that could not be followed, so anything may happen to it.
    Unknown,
}

impl Lifetime {
    /// Whether it has contents when the frame begins.
    pub fn is_valid_on_entry(self) -> bool {
        matches!(self, Self::Imported | Self::Persistent | Self::Unknown)
    }

    /// Whether its contents matter after the frame.
    pub fn is_kept(self) -> bool {
        self != Self::Frame
    }

    /// Whether a pass can read it without saying so.
    pub(crate) fn is_reachable_unseen(self) -> bool {
        matches!(self, Self::Imported | Self::Unknown)
    }
}

/// The format, size, samples, mips and layers of a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// The format, if known.
    pub format: Option<TextureFormat>,
    /// The size of the first mip.
    pub size: Size,
    /// Samples per pixel, if known.
    pub samples: Option<u32>,
    /// Mip levels.
    pub mips: u32,
    /// Array layers.
    pub layers: u32,
    /// 2D, unless it is imported.
    pub dimension: TextureDimension,
}

impl Shape {
    /// The most layers that a target may have.
    pub(crate) const MAX_LAYERS: u32 = 2048;

    /// A plain target of the frame's size.
    pub const fn new(format: Option<TextureFormat>) -> Self {
        Self {
            format,
            size: Size::of(Base::Frame),
            samples: Some(1),
            mips: 1,
            layers: 1,
            dimension: TextureDimension::D2,
        }
    }
}

/// A size, as a rule: `base` times `scale`, over `divisor`, rounded down to at least 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    /// What it starts from.
    pub base: Base,
    /// A factor.
    pub scale: f32,
    /// A whole divisor.
    pub divisor: u32,
}

impl Size {
    /// Exactly `base`.
    pub const fn of(base: Base) -> Self {
        Self { base, scale: 1.0, divisor: 1 }
    }

    pub(super) fn apply(self, base: Extent) -> Extent {
        // In `f32`, 0.7 × 1920 is 1344, as people expect. Widening 0.7 first would give 1343.
        let scaled = |side: u32| (side as f32 * self.scale) as u32 / self.divisor.max(1);
        Extent { size: base.size.map(|side| scaled(side).max(1)), ..base }
    }
}

/// What a [`Size`] starts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base {
    /// The size of the frame's output.
    Frame,
    /// A width and a height.
    Fixed([u32; 2]),
    /// The size of an earlier target.
    Like(View),
    /// Not known from source. Sizes with the same number are equal.
    Unknown(u64),
}

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// The real size, or an assumed one.
    pub size: [u32; 2],
    /// The unknown size that an assumed one follows from.
    pub basis: Option<Base>,
}

impl Extent {
    /// A size that is really known.
    pub fn fixed(size: [u32; 2]) -> Self {
        Self { size, basis: None }
    }

    /// Whether the two are equal, or `None` if that depends on something unknown.
    pub(crate) fn equals(self, other: Self) -> Option<bool> {
        (self.basis == other.basis).then_some(self.size == other.size)
    }

    /// Width times height.
    pub fn pixels(self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// How many mips a texture of this size can have.
    pub fn max_mips(self) -> u32 {
        self.size[0].max(self.size[1]).max(1).ilog2() + 1
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.size[0], self.size[1])
    }
}

/// A rectangle of pixels, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// Its top left corner.
    pub origin: [u32; 2],
    /// Its width and height.
    pub size: [u32; 2],
}

/// A resource, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    /// The whole.
    pub resource: Id<Resource>,
    /// One mip. Without it, a read sees every mip, and an attachment is the first.
    pub mip: Option<u32>,
    /// One layer. Without it, a read sees every layer.
    pub layer: Option<u32>,
    /// A rectangle of the mip.
    pub rect: Option<Rect>,
    /// Whether to see an sRGB format as linear, or a linear one as sRGB.
    pub format: Option<TextureFormat>,
}

impl View {
    /// All of `resource`.
    pub const fn whole(resource: Id<Resource>) -> Self {
        Self { resource, mip: None, layer: None, rect: None, format: None }
    }

    /// A rectangle of the view. One that reaches beyond the view's own becomes empty, which is refused.
    pub fn cut(self, Rect { origin, size }: Rect) -> Self {
        let rect = self.rect.map_or(Rect { origin, size }, |outer| {
            let fits =
                (0..2).all(|axis| origin[axis].saturating_add(size[axis]) <= outer.size[axis]);
            Rect {
                origin: [0, 1].map(|axis| outer.origin[axis].saturating_add(origin[axis])),
                size: if fits { size } else { [0, 0] },
            }
        });
        Self { rect: Some(rect), ..self }
    }

    /// The size of the view's mip, given the size of the first.
    pub(crate) fn mip_extent(&self, whole: Extent) -> Extent {
        let shrink = |side: u32| side.checked_shr(self.mip.unwrap_or(0)).unwrap_or(0).max(1);
        Extent { size: whole.size.map(shrink), ..whole }
    }

    /// The size of the view's rectangle or mip.
    pub fn extent(&self, whole: Extent) -> Extent {
        self.rect.map_or(self.mip_extent(whole), |rect| Extent::fixed(rect.size))
    }
}
