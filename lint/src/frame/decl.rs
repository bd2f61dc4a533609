//! What a pass attribute and its field attributes say.

use super::state::{ColorState, PipelineState, SamplerState};
use super::{Holds, Scalar, UniformType};
use crate::Site;
use crate::rules::Levels;
use crate::shader::analysis::Primitives;
use crate::shader::{Entries, Form, Source};

/// A pass as it is declared.
#[derive(Clone, Debug)]
pub struct PassDecl {
    /// The struct's name.
    pub name: String,
    /// Where that name stands.
    pub site: Site,
    /// Who records its commands.
    pub kind: PassKind,
    /// Its shader, if the graph builds its pipeline.
    pub shader: Option<ShaderDecl>,
    /// The state of that pipeline.
    pub state: PipelineState,
    /// The fields that carry an attribute.
    pub fields: Vec<Field>,
    /// The other fields' names and places, where the source is at hand.
    pub own_data: Vec<(String, Site)>,
    /// Lint levels for the whole pass.
    pub levels: Levels,
}

impl PassDecl {
    /// A pass with no shader and no fields yet.
    pub fn new(name: &str, kind: PassKind, site: Site) -> Self {
        Self {
            name: name.to_owned(),
            site,
            kind,
            shader: None,
            state: PipelineState::default(),
            fields: Vec::new(),
            own_data: Vec::new(),
            levels: Levels::default(),
        }
    }

    /// The colour fields, in the order of their locations.
    pub fn colors(&self) -> impl Iterator<Item = (usize, &Field)> {
        let fields = self.fields.iter().enumerate();
        fields.filter(|(_, field)| matches!(field.role, Role::Color(_)))
    }

    /// Where the field at `index` is attached, if it is an attachment.
    pub fn slot(&self, index: usize) -> Option<Slot> {
        match self.fields[index].role {
            Role::Color(_) => {
                let earlier = self.colors().take_while(|&(other, _)| other < index);
                Some(Slot::Color(earlier.count() as u32))
            }
            Role::Depth { .. } => Some(Slot::Depth),
            Role::Stencil => Some(Slot::Stencil),
            _ => None,
        }
    }
}

/// Who records a pass's commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassKind {
    /// The user, with pipelines of their own.
    Draw,
    /// The graph, with one draw over the whole target.
    Fullscreen,
    /// The graph sets the pipeline, and the user draws.
    Mesh,
    /// The graph, with one dispatch.
    Compute,
    /// The user, on the command encoder.
    Raw,
    /// `g.clear`.
    Clear,
    /// `g.copy`.
    Copy,
    /// `g.blit`, which is planned as a fullscreen pass.
    Blit,
    /// `g.generate_mips`, which is planned as blits.
    Mips,
    /// `g.readback`.
    Readback,
    /// Code that could not be followed, and may add any passes.
    Unknown,
}

impl PassKind {
    /// Whether the user's `Draw` records it.
    pub fn is_drawn_by_user(self) -> bool {
        matches!(self, Self::Draw | Self::Mesh)
    }
}

/// The shader that a pass names.
#[derive(Clone, Debug, Default)]
pub struct ShaderDecl {
    /// Its text, if it could be found.
    pub source: Option<Source>,
    /// Its file, where a running program is to watch that.
    pub file: Option<ShaderFile>,
    /// Where it is named.
    pub site: Site,
    /// The fragment or compute entry.
    pub entry: Option<String>,
    /// The vertex entry.
    pub vertex: Option<String>,
    /// How many vertices a fullscreen pass draws.
    pub vertices: Option<u32>,
}

/// What it takes to load a pass's shader again.
#[derive(Clone, Debug)]
pub struct ShaderFile {
    /// The file.
    pub path: std::path::PathBuf,
    /// Its shader defs, with their values.
    pub defs: Vec<(String, Option<String>)>,
}

impl ShaderDecl {
    pub(super) fn entries(&self, kind: PassKind, primitives: Primitives) -> Entries<'_> {
        Entries {
            entry: self.entry.as_deref(),
            vertex: self.vertex.as_deref(),
            vertices: self.vertices,
            primitives,
            form: match kind {
                PassKind::Mesh => Form::Mesh,
                PassKind::Compute => Form::Compute,
                _ => Form::Fullscreen,
            },
        }
    }
}

/// A field with an attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// The shader variable that it binds, if that has another name.
    pub rename: Option<String>,
    /// Where its name stands.
    pub site: Site,
    /// What its attribute makes of it.
    pub role: Role,
    /// The kind of handle that its type is, if that is known.
    pub holds: Option<Holds>,
    /// Its type is spelled as an `Option`.
    pub is_optional: bool,
    /// It is an attachment that plain wgpu gives no ops, and so is not changed.
    pub is_read_only: bool,
    /// The load op that is written, and where.
    pub load: Option<(Load, Site)>,
    /// The store op that is written, and where.
    pub store: Option<(Store, Site)>,
    /// Lint levels for this field.
    pub levels: Levels,
}

impl Field {
    /// A field with no ops written.
    pub fn new(name: &str, role: Role, site: Site) -> Self {
        Self {
            name: name.to_owned(),
            rename: None,
            site,
            role,
            holds: None,
            is_optional: false,
            is_read_only: false,
            load: None,
            store: None,
            levels: Levels::default(),
        }
    }

    /// The name of the shader variable that it binds.
    pub fn variable(&self) -> &str {
        self.rename.as_deref().unwrap_or(&self.name)
    }
}

/// What a field's attribute makes of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// `#[color]`.
    Color(ColorState),
    /// `#[depth]`.
    Depth {
        /// It is tested but not written.
        read_only: bool,
    },
    /// `#[stencil]`.
    Stencil,
    /// `#[resolve]`.
    Resolve {
        /// The index of the colour field.
        color: usize,
    },
    /// `#[read]`.
    Read {
        /// Where `pixel` is claimed.
        pixel: Option<Site>,
    },
    /// `#[write]`.
    Write,
    /// `#[uniform]`, with its type if that is known.
    Uniform(Option<UniformType>),
    /// `#[constant]`, with its type if that is known.
    Constant(Option<Scalar>),
    /// `#[sampler]`.
    Sampler(SamplerState),
    /// `#[bind]`.
    Bind {
        /// The shader's `@group`.
        group: u32,
    },
    /// `#[dispatch]`.
    Dispatch,
}

impl Role {
    /// The attribute's name.
    pub fn attribute(&self) -> &'static str {
        match self {
            Self::Color(_) => "color",
            Self::Depth { .. } => "depth",
            Self::Stencil => "stencil",
            Self::Resolve { .. } => "resolve",
            Self::Read { .. } => "read",
            Self::Write => "write",
            Self::Uniform(_) => "uniform",
            Self::Constant(_) => "constant",
            Self::Sampler(_) => "sampler",
            Self::Bind { .. } => "bind",
            Self::Dispatch => "dispatch",
        }
    }

    /// Whether the field must hold a target or a buffer.
    pub fn takes_resource(&self) -> bool {
        use Role::*;
        matches!(self, Color(_) | Depth { .. } | Stencil | Resolve { .. } | Read { .. } | Write)
    }
}

/// Where in a render pass a target is attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// At a fragment output location.
    Color(u32),
    /// As depth.
    Depth,
    /// As stencil.
    Stencil,
}

impl Slot {
    /// Whether it is a colour attachment.
    pub fn is_color(self) -> bool {
        matches!(self, Self::Color(_))
    }

    /// What the slot holds, in a word.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Color(_) => "colour",
            Self::Depth => "depth",
            Self::Stencil => "stencil",
        }
    }
}

/// What an attachment holds when a render pass begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// Its earlier contents, read from memory.
    Load,
    /// One value everywhere.
    Clear,
    /// Anything.
    DontCare,
}

/// What becomes of an attachment when a render pass ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    /// It is written to memory.
    Store,
    /// It is lost.
    Discard,
}
