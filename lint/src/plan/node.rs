//! One pass as the planner sees it: what it does to each resource.

use std::sync::Arc;

use naga::ImageClass;

use crate::Id;
use crate::frame::{
    Arg, Field, Gap, Load, Pass, PassKind, PassType, Rect, Resource, Slot, Store, View,
};
use crate::shader::reflect::TextureType;

/// A declared pass, or one that the planner added on its behalf.
#[derive(Clone, Debug)]
pub struct Node {
    /// What it runs.
    pub ty: Arc<PassType>,
    /// The declared pass that it is, or serves.
    pub pass: Id<Pass>,
    /// The argument that holds its first field's value.
    pub first_arg: Id<Arg>,
    /// The planner added it, so the user cannot be asked to change it.
    pub is_added: bool,
    /// What it does to resources.
    pub uses: Vec<Use>,
}

/// What one field of a pass does to a resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Use {
    /// The field's index.
    pub field: usize,
    /// The resource, or a part of it.
    pub view: View,
    /// What is done.
    pub access: Access,
}

/// Names a [`Use`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UseId {
    /// The node.
    pub node: Id<Node>,
    /// An index into its uses.
    pub index: usize,
}

/// What is done to a resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// It is drawn to.
    Attach(Attach),
    /// It receives the resolve of the colour at this location.
    Resolve(u32),
    /// It is sampled, copied from or otherwise read.
    Read,
    /// It is changed outside a render pass's attachments, perhaps only in part.
    Write,
    /// All of it is replaced, outside a render pass's attachments.
    Overwrite,
}

/// How a target is attached.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attach {
    /// Where.
    pub slot: Slot,
    /// The load op, unless it is left to the planner.
    pub load: Option<Load>,
    /// The store op, unless it is left to the planner.
    pub store: Option<Store>,
    /// The argument that holds the clear value, unless that is the default.
    pub clear: Option<Id<Arg>>,
    /// The pass does not change it.
    pub read_only: bool,
    /// The pass declares only the texture's other aspect.
    pub is_implicit: bool,
}

impl Attach {
    /// An attachment whose ops are left to the planner.
    pub fn inferred(slot: Slot) -> Self {
        Self { slot, load: None, store: None, clear: None, read_only: false, is_implicit: false }
    }

    /// The argument that holds its clear value, if it states a clear to other than the default.
    pub fn stated_clear(&self) -> Option<Id<Arg>> {
        self.clear.filter(|_| self.load == Some(Load::Clear))
    }

    /// Whether its ops alone make it start afresh.
    pub(crate) fn starts_afresh(&self) -> bool {
        matches!(self.load, Some(Load::Clear | Load::DontCare))
    }
}

/// The two things that a texture can hold side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Plane {
    /// Colour or depth, or a buffer's bytes.
    Main,
    /// Stencil.
    Stencil,
}

impl From<Slot> for Plane {
    fn from(slot: Slot) -> Self {
        if slot == Slot::Stencil { Self::Stencil } else { Self::Main }
    }
}

/// The smallest piece of a resource that has contents of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    /// The whole.
    pub resource: Id<Resource>,
    /// The mip.
    pub mip: u32,
    /// The layer.
    pub layer: u32,
    /// The aspect.
    pub plane: Plane,
}

impl Part {
    /// The mip and layer that hold it.
    pub fn view(&self) -> View {
        View { mip: Some(self.mip), layer: Some(self.layer), ..View::whole(self.resource) }
    }
}

impl Use {
    /// How it is attached, if it is.
    pub fn attach(&self) -> Option<&Attach> {
        match &self.access {
            Access::Attach(attach) => Some(attach),
            _ => None,
        }
    }

    /// Whether it is an attachment of a render pass, or receives a resolve.
    pub fn is_drawn_to(&self) -> bool {
        matches!(self.access, Access::Attach(_) | Access::Resolve(_))
    }

    /// Whether it can change the resource.
    pub fn writes(&self) -> bool {
        match self.access {
            Access::Attach(attach) => !attach.read_only,
            access => access != Access::Read,
        }
    }
}

impl Node {
    /// The pass's name.
    pub fn name(&self) -> &str {
        &self.ty.decl.name
    }

    /// Who records it.
    pub fn kind(&self) -> PassKind {
        self.ty.decl.kind
    }

    /// The field behind `used`.
    pub fn field(&self, used: &Use) -> &Field {
        &self.ty.decl.fields[used.field]
    }

    /// The argument for the field at `index`.
    pub fn arg(&self, index: usize) -> Id<Arg> {
        Id::new(self.first_arg.index() + index)
    }

    /// Its attachments.
    pub fn attachments(&self) -> impl Iterator<Item = (&Use, &Attach)> {
        self.uses.iter().filter_map(|used| Some((used, used.attach()?)))
    }

    /// Whether one of its fields attaches a target at `slot`.
    pub fn declares(&self, slot: Slot) -> bool {
        self.attachments().any(|(_, attach)| attach.slot == slot && !attach.is_implicit)
    }

    /// Whether the graph begins a render pass for it.
    pub fn is_raster(&self) -> bool {
        self.kind() != PassKind::Raw && self.attachments().next().is_some()
    }

    /// The rectangle that its draws are confined to.
    pub fn rect(&self) -> Option<Rect> {
        self.attachments().find_map(|(used, _)| used.view.rect)
    }

    /// Why its draws may leave some of the attachment `used` as it was. `None` if they cannot.
    pub fn gap(&self, used: &Use) -> Option<Gap> {
        let is_implicit = used.attach().is_none_or(|attach| attach.is_implicit);
        let confined = (is_implicit || self.rect().is_some()).then_some(Gap::Unproven);
        confined.or_else(|| {
            self.ty.gap(used.field, |field| self.uses.iter().any(|used| used.field == field))
        })
    }

    /// Whether nothing that `used` held before can show afterwards.
    pub fn replaces(&self, used: &Use) -> bool {
        match used.access {
            Access::Attach(attach) => attach.starts_afresh() || self.gap(used).is_none(),
            Access::Resolve(_) | Access::Overwrite => true,
            Access::Read | Access::Write => false,
        }
    }

    /// The type of the shader variable that `used` is bound to, if it is a texture.
    pub fn texture_type(&self, used: &Use) -> Option<TextureType> {
        let variable = self.ty.interface.variable_of(used.field)?;
        self.ty.program.as_ref()?.shader.texture_type(variable)
    }

    pub(super) fn binds_as_storage(&self, used: &Use) -> bool {
        let class = self.texture_type(used).map(|ty| ty.class);
        matches!(class, Some(ImageClass::Storage { .. }))
    }

    /// Whether `used` is a read or write that the pass's shader never makes.
    pub fn leaves_unbound(&self, used: &Use) -> bool {
        self.ty.program.is_some() && self.ty.interface.variable_of(used.field).is_none()
    }
}
