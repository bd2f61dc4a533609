//! What the GPU is asked to do, with addresses resolved to objects.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use wgpu_types::{TextureFormat, TextureUsages};

use super::history::Past;
use super::records::Place;
use super::shaders::Screen;
use crate::frame::{Load, PassKind, Rect, Slot, Store};
use crate::plan::Plane;

/// A `@group` and a `@binding`.
pub(super) type Binding = (u32, u32);

/// A texture or a buffer.
pub(super) struct Object {
    /// Unlike its address, this is never reused.
    pub serial: u64,
    pub label: Option<String>,
    /// `None` for a buffer.
    pub texture: Option<Texture>,
    pub place: Place,
    pub past: RefCell<Past>,
}

#[derive(Clone, Copy, Hash)]
pub(super) struct Texture {
    pub size: [u32; 2],
    /// Array layers, or the slices of a volume.
    pub layers: u32,
    pub mips: u32,
    pub samples: u32,
    pub format: Option<TextureFormat>,
    pub usage: TextureUsages,
    pub is_surface: bool,
}

impl Texture {
    /// Whether passes can write it. Other textures are materials, whose contents are not followed.
    pub fn is_target(&self) -> bool {
        self.usage.intersects(TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING)
    }

    pub fn mip_size(&self, mip: u32) -> [u32; 2] {
        self.size.map(|side| side.checked_shr(mip).unwrap_or(0).max(1))
    }

    pub fn planes(&self) -> &'static [Plane] {
        match self.format {
            Some(TextureFormat::Stencil8) => &[Plane::Stencil],
            Some(format) if format.has_stencil_aspect() => &[Plane::Main, Plane::Stencil],
            _ => &[Plane::Main],
        }
    }
}

/// An object, or a part of one.
#[derive(Clone)]
pub(super) struct Piece {
    pub object: Rc<Object>,
    pub span: Span,
}

/// Which part, in the terms of [`crate::frame::View`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub mip: Option<u32>,
    pub layer: Option<u32>,
    pub rect: Option<Rect>,
    pub format: Option<TextureFormat>,
    /// The IR cannot name exactly this part, so the rules must say nothing of the texture.
    pub is_vague: bool,
}

impl Piece {
    pub fn whole(object: &Rc<Object>) -> Self {
        Self { object: object.clone(), span: Span::default() }
    }

    /// The size of its first mip.
    pub fn size(&self) -> [u32; 2] {
        self.object.texture.map_or([1, 1], |texture| texture.mip_size(self.span.mip.unwrap_or(0)))
    }

    pub fn is_material(&self) -> bool {
        self.object.texture.is_some_and(|texture| !texture.is_target())
    }
}

/// A render pass, a dispatch, a copy or a clear.
pub(super) struct Op {
    pub name: String,
    /// `Raw` stands for work on buffers alone, and `Unknown` for what the trace leaves out.
    pub kind: PassKind,
    pub place: Place,
    pub uses: Vec<Use>,
    /// Its draw, if it is a fullscreen pass.
    pub screen: Option<Rc<Screen>>,
    /// It may matter even if nothing reads its textures.
    pub has_effects: bool,
}

pub(super) struct Use {
    pub piece: Piece,
    pub how: How,
    /// Its `@group` and `@binding`, in a fullscreen pass.
    pub binding: Option<Binding>,
}

#[derive(Clone, Copy)]
pub(super) enum How {
    /// Without ops, it is read-only.
    Attach(Slot, Option<Ops>),
    /// It receives the resolve of the use before it.
    Resolve,
    Read,
    /// It may be changed, in whole or in part.
    Write,
    Overwrite,
}

#[derive(Clone, Copy)]
pub(super) struct Ops {
    pub load: (Load, Place),
    pub store: (Store, Place),
}

impl Op {
    pub fn new(name: &str, kind: PassKind, place: Place, uses: Vec<Use>) -> Self {
        Self { name: name.to_owned(), kind, place, uses, screen: None, has_effects: false }
    }

    /// Commands that may have done anything.
    pub fn unknown(place: Place) -> Self {
        Self::new("commands that are not in the trace", PassKind::Unknown, place, Vec::new())
    }

    /// Whether `used` is certain to take in its texture, and is not only bound or written in part.
    pub fn surely_reads(&self, used: &Use) -> bool {
        match used.how {
            // Stencil is attached whether or not a pipeline tests it.
            How::Attach(slot, _) => slot != Slot::Stencil,
            How::Read => match &self.screen {
                Some(screen) => used.binding.is_some_and(|at| screen.used.contains(&at)),
                None => matches!(self.kind, PassKind::Copy | PassKind::Readback),
            },
            How::Resolve | How::Write | How::Overwrite => false,
        }
    }

    pub fn is_render_pass(&self) -> bool {
        matches!(self.kind, PassKind::Draw | PassKind::Fullscreen)
    }
}

impl Use {
    pub fn new(piece: Piece, how: How) -> Self {
        Self { piece, how, binding: None }
    }

    pub fn ops(&self) -> Option<Ops> {
        match self.how {
            How::Attach(_, ops) => ops,
            _ => None,
        }
    }

    pub fn is_drawn_to(&self) -> bool {
        matches!(self.how, How::Attach(..) | How::Resolve)
    }

    pub fn writes(&self) -> bool {
        !matches!(self.how, How::Read | How::Attach(_, None))
    }

    /// The mips, layers and planes that it reaches.
    pub fn parts(&self) -> impl Iterator<Item = (u32, u32, Plane)> + use<> {
        let (span, texture) = (self.piece.span, self.piece.object.texture);
        let (mips, layers) = texture.map_or((0, 0), |texture| (texture.mips, texture.layers));
        let pick = |one: Option<u32>, all| one.map_or(0..all, |one| one..one + 1);
        let planes: &[Plane] = match self.how {
            How::Attach(Slot::Stencil, _) => &[Plane::Stencil],
            How::Attach(..) => &[Plane::Main],
            _ => texture.map_or(&[], |texture| texture.planes()),
        };
        pick(span.mip, mips).flat_map(move |mip| {
            pick(span.layer, layers)
                .flat_map(move |layer| planes.iter().map(move |&plane| (mip, layer, plane)))
        })
    }
}

/// Leaves out places and identities, so that the same work on new textures hashes the same.
impl Hash for Use {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Piece { object, span } = &self.piece;
        (&object.label, object.texture, span, self.binding).hash(state);
        std::mem::discriminant(&self.how).hash(state);
        if let How::Attach(slot, ops) = self.how {
            (slot.noun(), ops.map(|ops| (ops.load.0 as u8, ops.store.0 as u8))).hash(state);
        }
    }
}

impl Hash for Op {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let screen = self.screen.as_ref().map(|screen| screen.key);
        (&self.name, self.kind as u8, &self.uses, screen, self.has_effects).hash(state);
    }
}

pub(super) fn hash_of(value: impl Hash) -> u64 {
    let mut state = std::hash::DefaultHasher::new();
    value.hash(&mut state);
    state.finish()
}
