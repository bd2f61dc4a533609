//! Builds the IR of a distinct frame.

use std::sync::Arc;

use naga::{AddressSpace, TypeInner};
use rustc_hash::FxHashMap;

use super::history::Pattern;
use super::shaders::Screen;
use super::work::{How, Object, Op, Use};
use crate::frame::{
    Arg, Base, Field, Frame, Load, Origin, PassDecl, PassType, Resource, ResourceKind, Role, Shape,
    Size, Slot, Usage, View,
};
use crate::rules::Settings;
use crate::{Id, Site};

/// `pattern` as it was submitted, or with [`Origin::Graph`], as a graph that leaves all to the planner.
/// Its resources have the indices of the pattern's objects, and its passes those of the ops.
pub(super) fn frame(pattern: &Pattern, origin: Origin, settings: &Settings) -> Frame {
    let mut frame = Frame {
        origin,
        size: pattern.size,
        is_optimized: origin == Origin::Graph,
        settings: settings.clone(),
        ..Frame::default()
    };
    let mut ids = FxHashMap::default();
    for (index, (object, fate)) in pattern.objects.iter().enumerate() {
        let lifetime = pattern.lifetime(index, origin == Origin::Wgpu);
        // A resize replaces a texture now and then; this is about one that is replaced as a rule.
        let is_remade = fate.throwaways >= 2 && fate.throwaways * 2 >= pattern.count;
        let texture = object.texture.filter(|texture| texture.is_target() && !texture.is_surface);
        let resource = Resource {
            // There are only so many distinct frames, and a process reads one trace.
            name: Some(String::leak(name(object, index))),
            usage: object.texture.map(|texture| Usage::Texture(texture.usage)),
            created: (is_remade && texture.is_some()).then_some(object.place.site),
            ..Resource::new(kind(object), lifetime, object.place.site)
        };
        ids.insert(object.serial, frame.resources.add(resource));
    }
    let mut namesakes = FxHashMap::default();
    for op in &pattern.ops {
        let nth = *namesakes.entry(&op.name).and_modify(|nth| *nth += 1).or_insert(1);
        let name = match &*op.name {
            "" => format!("unlabelled pass {nth}"),
            name if nth > 1 && op.is_render_pass() => format!("{name}#{nth}"),
            name => name.to_owned(),
        };
        let decl = PassDecl::new(&name, op.kind, op.place.site);
        let mut pass = Pass { frame: &frame, ids: &ids, op, decl, args: Vec::new() };
        pass.declare();
        let Pass { decl, args, .. } = pass;
        let ty = PassType::observed(decl, op.screen.as_ref().map(|screen| screen.shader.clone()));
        frame.add_pass(&Arc::new(ty), args, None, op.place.site);
    }
    frame
}

fn name(object: &Object, index: usize) -> String {
    let noun = if object.texture.is_some() { "texture" } else { "buffer" };
    object.label.clone().unwrap_or_else(|| format!("{noun} {}", index + 1))
}

fn kind(object: &Object) -> ResourceKind {
    object.texture.map_or(ResourceKind::Buffer { bytes: None }, |texture| {
        ResourceKind::Target(Shape {
            size: Size::of(Base::Fixed(texture.size)),
            samples: Some(texture.samples),
            mips: texture.mips,
            layers: texture.layers,
            ..Shape::new(texture.format)
        })
    })
}

/// One op, on its way to a declaration and its arguments.
struct Pass<'a> {
    frame: &'a Frame,
    ids: &'a FxHashMap<u64, Id<Resource>>,
    op: &'a Op,
    decl: PassDecl,
    args: Vec<Arg>,
}

impl Pass<'_> {
    fn declare(&mut self) {
        self.op.uses.iter().for_each(|used| self.add_use(used));
        if let Some(screen) = &self.op.screen {
            self.add_shader(screen);
        }
        // A bind group of its own is how a pass says that it may do more than it declares.
        if self.op.has_effects {
            self.add(
                Field::new("bind groups", Role::Bind { group: 0 }, Site::default()),
                Arg::Other,
            );
        }
    }

    fn add(&mut self, field: Field, arg: Arg) {
        self.decl.fields.push(field);
        self.args.push(arg);
    }

    fn add_use(&mut self, used: &Use) {
        let (span, resource) = (used.piece.span, self.ids[&used.piece.object.serial]);
        let (screen, site) = (self.op.screen.as_deref(), self.op.place.site);
        let role = match used.how {
            How::Attach(Slot::Color(at), _) => {
                Role::Color(screen.map(|screen| screen.colors[at as usize]).unwrap_or_default())
            }
            How::Attach(Slot::Depth, ops) => Role::Depth { read_only: ops.is_none() },
            How::Attach(Slot::Stencil, _) => Role::Stencil,
            How::Resolve => Role::Resolve { color: self.args.len() - 1 },
            How::Read => Role::Read { pixel: None },
            How::Write | How::Overwrite => Role::Write,
        };
        let mut field =
            Field::new(self.frame.resources[resource].name.unwrap_or_default(), role, site);
        field.holds = Some(self.frame.resources[resource].holds());
        field.is_read_only = matches!(used.how, How::Attach(_, None));
        // A label must not pair the field with a variable that happens to have the same name.
        field.rename = screen.map(|screen| variable(screen, used).unwrap_or_default().to_owned());
        let is_as_written = self.frame.origin == Origin::Wgpu;
        if let Some(ops) = used.ops() {
            let load = Some((ops.load.0, ops.load.1.site));
            // A clear is part of the picture.
            field.load = load.filter(|&(load, _)| is_as_written || load == Load::Clear);
            field.store = is_as_written.then_some((ops.store.0, ops.store.1.site));
        } else if matches!(used.how, How::Overwrite) {
            field.load = Some((Load::DontCare, site));
        }
        let view = View {
            resource,
            mip: span.mip,
            layer: span.layer,
            rect: span.rect,
            format: span.format,
        };
        self.add(field, Arg::View(view));
    }

    /// Adds the shader, and a field for each variable that no use supplies.
    fn add_shader(&mut self, screen: &Screen) {
        (self.decl.shader, self.decl.state) = (Some(screen.decl.clone()), screen.state.clone());
        let shader = &screen.shader;
        for (variable, global) in shader.module.global_variables.iter() {
            let (role, arg) = match (global.space, shader.type_of(variable)) {
                (_, TypeInner::Sampler { .. }) => {
                    (Role::Sampler(Default::default()), Arg::OwnSampler)
                }
                (AddressSpace::Uniform, _) => (Role::Uniform(None), Arg::Other),
                (AddressSpace::Storage { .. }, _) => (Role::Read { pixel: None }, Arg::Other),
                _ => continue,
            };
            let name = shader.name(variable);
            if self.decl.fields.iter().all(|field| field.variable() != name) {
                self.add(Field::new(name, role, self.op.place.site), arg);
            }
        }
    }
}

/// The name of the variable that `used` is bound to.
fn variable<'a>(screen: &'a Screen, used: &Use) -> Option<&'a str> {
    screen.variables.get(&used.binding?).map(|&variable| screen.shader.name(variable))
}
