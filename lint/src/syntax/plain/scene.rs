//! Puts one or two passes of a timeline in a [`Frame`], for the rules to judge.

use std::sync::Arc;

use wgpu_types::TextureFormat;

use super::code::Name;
use super::machine::Machine;
use super::pipeline::Pipeline;
use super::timeline::{Attachment, Drawing, Ops, Pass};
use super::value::{Atom, Value};
use crate::frame::state::ColorState;
use crate::frame::{
    Arg, Base, Field, Frame, Lifetime, Load, Origin, PassDecl, PassKind, PassType, Resource,
    ResourceKind, Role, ShaderDecl, Shape, Size, Store, View,
};
use crate::plan::Options;
use crate::rules::{self, Finding};
use crate::syntax::Config;
use crate::syntax::interpret::format_named;
use crate::{Id, Site, cost};

/// wgpu's limit on bind groups can be raised no further.
const BIND_GROUPS: u32 = 8;

/// A frame of passes that all have the same attachments.
pub(super) struct Scene<'m, 'p> {
    machine: &'m Machine<'p>,
    frame: Frame,
    /// Each attachment's target, and the one that it resolves to.
    targets: Vec<(Id<Resource>, Option<Id<Resource>>)>,
}

impl Machine<'_> {
    /// What all the textures that `view` may be agree on.
    fn common(&self, view: &Value, fact: impl Fn(&super::heap::Texture) -> &Value) -> Option<Atom> {
        let facts = view.things().map(|atom| match atom {
            Atom::Texture(id) => fact(&self.heap.textures[id]).clone(),
            _ => Value::unknown(),
        });
        Value::from_iter(facts).only()
    }

    pub fn format(&self, view: &Value) -> Option<TextureFormat> {
        let Atom::Word(name) = self.common(view, |texture| &texture.format)? else { return None };
        format_named(&["TextureFormat".to_owned(), name.to_owned()])?.format
    }

    fn number(&self, view: &Value, fact: impl Fn(&super::heap::Texture) -> &Value) -> Option<u32> {
        if let Atom::Number(number @ 1..) = self.common(view, fact)? { Some(number) } else { None }
    }
}

impl<'m, 'p> Scene<'m, 'p> {
    /// A frame with a target for each of `attachments`. They resolve if they may.
    pub fn new(
        machine: &'m Machine<'p>,
        config: &Config,
        attachments: &[Attachment],
        lifetime: Lifetime,
    ) -> Self {
        let size = config.size.unwrap_or(cost::ASSUMED_SIZE);
        let mut frame = Frame {
            origin: Origin::Wgpu,
            size,
            size_is_assumed: true,
            settings: config.settings(),
            ..Frame::default()
        };
        let resolves = |attachment: &Attachment| {
            attachment.resolve.things().any(|atom| !matches!(atom, Atom::Default(_)))
        };
        let known = |fact: fn(&super::heap::Texture) -> &Value| {
            attachments.iter().find_map(|a| machine.number(&a.view, fact))
        };
        let samples = match known(|texture| &texture.samples) {
            samples if attachments.iter().any(resolves) => samples.filter(|&samples| samples > 1),
            samples => samples.or(Some(1)),
        };
        let fixed = known(|texture| &texture.size[0]).zip(known(|texture| &texture.size[1]));
        frame.size = fixed.map_or(frame.size, Into::into);
        let size = Size::of(fixed.map_or(Base::Frame, |size| Base::Fixed(size.into())));
        let mut add = |name: Name, shape, lifetime| {
            let resource = Resource::new(ResourceKind::Target(shape), lifetime, Site::default());
            frame.resources.add(Resource { name: Some(name), ..resource })
        };
        let targets = attachments.iter().map(|attachment| {
            let format = machine.format(&attachment.view).or(match attachment.stencil {
                _ if !attachment.is_depth => None,
                Some(_) => Some(TextureFormat::Depth24PlusStencil8),
                None => Some(TextureFormat::Depth32Float),
            });
            let shape = Shape { size, samples, ..Shape::new(format) };
            let resolved = resolves(attachment).then(|| {
                add("resolve_target", Shape { samples: Some(1), ..shape }, Lifetime::Imported)
            });
            (add(attachment.noun, shape, lifetime), resolved)
        });
        let targets = targets.collect();
        Self { machine, frame, targets }
    }

    /// Adds `pass`, as if it had only `attachments`.
    pub fn with(mut self, pass: &Pass, attachments: &[Attachment]) -> Self {
        let decl = PassDecl::new(pass.name, PassKind::Draw, pass.site);
        self.add(decl, attachments);
        self
    }

    /// Adds `pass` with its pipeline and its first draw, if those are known.
    pub fn with_shader(mut self, pass: &Pass) -> Option<Self> {
        let Drawing::Vertices(pipeline, vertices) = pass.drawing else { return None };
        let Pipeline { shader, vertex, fragment, topology } = self.machine.heap.pipelines[pipeline];
        let mut decl = PassDecl::new(pass.name, PassKind::Fullscreen, pass.site);
        decl.state.topology = topology;
        decl.shader = Some(ShaderDecl {
            source: Some(self.machine.code.shaders[shader].clone()),
            entry: fragment.map(str::to_owned),
            vertex: vertex.map(str::to_owned),
            vertices: Some(vertices),
            ..ShaderDecl::default()
        });
        decl.fields
            .extend((0..BIND_GROUPS).map(|group| Field::new("", Role::Bind { group }, pass.site)));
        let ty = self.add(decl, &pass.attachments);
        // A declared pass is given the topology that covers its target, but this one has its own.
        ty.draw().is_some_and(|draw| draw.topology == topology).then_some(self)
    }

    /// Adds a pass that samples the first target.
    pub fn with_reader(mut self) -> Self {
        let mut decl = PassDecl::new("", PassKind::Raw, Site::default());
        decl.fields.push(Field::new("", Role::Read { pixel: None }, Site::default()));
        let view = Arg::View(View::whole(self.targets[0].0));
        self.frame.add_pass(&Arc::new(PassType::new(decl)), [view], None, Site::default());
        self
    }

    /// Says that the first target is made at `site` each frame.
    pub fn created_at(mut self, site: Site) -> Self {
        self.frame.resources[self.targets[0].0].created = Some(site);
        self
    }

    fn add(&mut self, mut decl: PassDecl, attachments: &[Attachment]) -> Arc<PassType> {
        let mut args = vec![Arg::Other; decl.fields.len()];
        for (attachment, &(target, resolved)) in attachments.iter().zip(&self.targets) {
            let has_stencil = self.frame.resources[target]
                .shape()
                .and_then(|shape| shape.format)
                .is_some_and(|format| format.has_stencil_aspect());
            let color = decl.fields.len();
            let mut add = |role, ops: Option<&Ops>, resource| {
                let mut field = Field::new(attachment.noun, role, decl.site);
                field.load = ops.map(|ops| {
                    ops.load
                        .unwrap_or((if ops.may_load { Load::Load } else { Load::Clear }, decl.site))
                });
                field.store = ops.map(|ops| {
                    match ops.store.or(ops.stores.first().map(|&id| (Store::Store, id))) {
                        Some((store, id)) => (store, self.machine.code.ops[id].site),
                        None => (Store::Store, decl.site),
                    }
                });
                decl.fields.push(field);
                args.push(Arg::View(View::whole(resource)));
            };
            let role = match attachment.is_depth {
                true => Role::Depth { read_only: attachment.main.is_none() },
                false => Role::Color(ColorState::default()),
            };
            add(role, attachment.main.as_ref(), target);
            if let Some(stencil) = attachment.stencil.as_ref().filter(|_| has_stencil) {
                add(Role::Stencil, Some(stencil), target);
            }
            resolved.into_iter().for_each(|resolved| add(Role::Resolve { color }, None, resolved));
        }
        let ty = Arc::new(PassType::new(decl));
        self.frame.add_pass(&ty, args, None, ty.decl.site);
        ty
    }

    /// The findings of `lints`.
    pub fn findings(self, lints: &[rules::Lint]) -> Vec<Finding> {
        let is_assumed = self
            .frame
            .resources
            .iter()
            .filter_map(Resource::shape)
            .any(|shape| shape.size.base == Base::Frame);
        let mut findings = rules::check(&self.frame, &Options::default()).findings;
        findings.retain(|finding| lints.contains(&finding.lint));
        for finding in findings.iter_mut().filter(|finding| is_assumed && finding.cost.is_some()) {
            finding.notes.insert(
                0,
                "the source does not give the size, so that one is assumed; `--size` sets it"
                    .to_owned(),
            );
        }
        findings
    }
}
