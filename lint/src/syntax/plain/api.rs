//! What the methods of wgpu do, in its spellings from 0.13 on.

use super::code::{Call, Name, OpKind};
use super::heap::Texture;
use super::machine::Machine;
use super::timeline::{Attachment, Drawing, Event, Ops, Pass};
use super::value::{Atom, Value};
use crate::Id;
use crate::frame::{Load, Store};

/// How many ways of attaching one pass are told apart.
const MAX_VARIANTS: usize = 8;

/// Methods of textures and encoders that neither read nor record anything.
#[rustfmt::skip]
const IDLE: [&str; 15] = [
    "width", "height", "depth_or_array_layers", "size", "format", "usage", "dimension", "sample_count",
    "mip_level_count", "destroy", "present", "push_debug_group", "pop_debug_group", "insert_debug_marker",
    "write_timestamp",
];

/// The usages that let a texture be read other than as an attachment.
const READABLE: [&str; 3] = ["TEXTURE_BINDING", "STORAGE_BINDING", "COPY_SRC"];

/// Whether something here looks at the fields of a struct of this name.
pub(super) fn is_read(kind: &str) -> bool {
    let ends = [
        "Operations",
        "Attachment",
        "PassDescriptor",
        "TextureDescriptor",
        "PipelineDescriptor",
        "Extent3d",
        "State",
    ];
    ends.iter().any(|end| kind.ends_with(end))
}

fn may_be_drawn_to(usage: &Value) -> bool {
    usage.things().any(|atom| {
        matches!(atom, Atom::Word("RENDER_ATTACHMENT")) || !matches!(atom, Atom::Word(_))
    })
}

impl<'p> Machine<'p> {
    pub fn add_event(&mut self, event: Event) -> Option<Id<Event>> {
        self.calls.effects.records = true;
        Some(self.timeline.as_mut()?.add(event))
    }

    fn note_drawing(&mut self) {
        if let Some(id) = self.calls.current {
            self.calls.outcomes[id].draws = true;
        }
    }

    /// Whether the call is wgpu's, even if one of the crate's own types has a method of that name.
    pub fn is_wgpu_method(&self, name: Name, arguments: &[Value]) -> bool {
        let takes_descriptor =
            arguments.last().is_some_and(|last| self.heap.is_record_of(last, "Descriptor"));
        let is_of_pass = matches!(arguments[0].only(), Some(Atom::Pass(_)))
            && (name.starts_with("set_") || name == "draw");
        (takes_descriptor && (name.starts_with("create_") || name == "begin_render_pass"))
            || is_of_pass
    }

    /// A call of another crate's function or method.
    pub fn foreign(&mut self, call: &'p Call, arguments: &[Value]) -> Value {
        let nothing = Value::default();
        let (first, last) =
            (arguments.first().unwrap_or(&nothing), arguments.last().unwrap_or(&nothing));
        let is_of = |kind| self.heap.is_record_of(last, kind) && call.name != "#macro";
        let nesting = self.timeline.as_ref().map(|timeline| timeline.nesting).unwrap_or_default();
        match call.name {
            _ if is_of("RenderPassDescriptor") => self.begin_pass(call, arguments, last),
            "create_texture"
                if is_of("TextureDescriptor")
                    && may_be_drawn_to(&self.heap.part(last, "usage")) =>
            {
                let created = self
                    .timeline
                    .as_mut()
                    .map(|timeline| timeline.add(Event::Create(call.site, nesting)));
                let texture = self.create_texture(call, last).identified(self.new_identity());
                self.note_creation(&texture, created);
                texture
            }
            "create_view" => {
                let view = first
                    .clone()
                    .keeping(|atom| !matches!(atom, Atom::Cell(_)))
                    .identified(self.new_identity());
                let created = self
                    .timeline
                    .as_ref()
                    .and_then(|timeline| timeline.creations.get(&first.identity?).copied());
                self.note_creation(&view, created);
                view
            }
            "texture" | "as_image_copy" if !first.is_unknown() => first.clone(),
            "get_current_texture" => {
                self.note_drawing();
                self.add_event(Event::Acquire(nesting));
                Atom::Surface.into()
            }
            "create_command_encoder" => Atom::Encoder.into(),
            "create_bind_group" if is_of("BindGroupDescriptor") => {
                let contents = self.heap.contents_of(last);
                self.escape_wrappers(&contents);
                contents.textures().map(Atom::Bound).collect::<Value>().with(Atom::Unknown)
            }
            "create_shader_module" => self
                .heap
                .part(last, "source")
                .keeping(|atom| matches!(atom, Atom::Shader(_) | Atom::Unknown)),
            "create_render_pipeline" => {
                self.pipeline(last).map_or(Atom::Unknown, Atom::Pipeline).into()
            }
            "into" if matches!(first.only(), Some(Atom::Shader(_))) => first.clone(),
            "set_bind_group" => self.give_up(&arguments[1.min(arguments.len())..]),
            "copy_texture_to_buffer" | "copy_texture_to_texture" | "copy_buffer_to_texture" => {
                self.add_event(Event::Command);
                self.read_and_write(arguments.get(1), arguments.get(2))
            }
            "write_texture" | "clear_texture" if !first.has(Atom::Encoder) => {
                self.read_and_write(None, arguments.get(1))
            }
            name if IDLE.contains(&name) && first.objects().next().is_none() => Value::unknown(),
            name if let Some(Atom::Pass(event)) = first.only() => {
                self.command(event, name, &arguments[1..]);
                self.give_up(&arguments[1..])
            }
            _ => {
                let rest =
                    Vec::from_iter(arguments.iter().map(|argument| self.hand_over(call, argument)));
                self.call_unknown(&rest)
            }
        }
    }

    fn note_creation(&mut self, value: &Value, created: Option<Id<Event>>) {
        self.timeline
            .iter_mut()
            .for_each(|timeline| timeline.creations.extend(value.identity.zip(created)));
    }

    fn read_and_write(&mut self, read: Option<&Value>, written: Option<&Value>) -> Value {
        let [read, written] = [read, written]
            .map(|value| value.map(|value| self.heap.contents_of(value)).unwrap_or_default());
        self.escape_wrappers(&read.clone().or(written.clone()));
        self.heap.note(&read, |texture| texture.is_read = true);
        self.heap.note(&written, |texture| texture.is_written = true);
        Value::unknown()
    }

    fn create_texture(&mut self, call: &Call, descriptor: &Value) -> Value {
        let Some(id) = self.heap.texture(
            call.site,
            self.frame.context.through(call.place),
            &self.heap.part(descriptor, "usage"),
        ) else {
            return Value::unknown();
        };
        let [format, samples, usage, size] = ["format", "sample_count", "usage", "size"]
            .map(|name| self.heap.part(descriptor, name));
        let [width, height] = ["width", "height"].map(|name| self.heap.part(&size, name));
        let texture = Atom::Texture(id).into();
        self.heap.note(&texture, |known| {
            known.format.absorb(&format);
            known.samples.absorb(&samples);
            known.size[0].absorb(&width);
            known.size[1].absorb(&height);
            known.usage.absorb(&usage);
        });
        texture
    }

    /// Takes an attachment that another crate is given for a pass of its own. Returns what else `argument` may be.
    fn hand_over(&mut self, call: &Call, argument: &Value) -> Value {
        let attachments = self.attachments(argument);
        let is_unreadable = |atom| matches!(atom, Atom::Texture(id) if !self.heap.textures[id].may_be_used_as(&READABLE));
        let is_contained = |attachment: &Attachment| attachment.view.things().all(is_unreadable);
        if attachments.is_empty() || call.name == "#macro" || !attachments.iter().all(is_contained)
        {
            return argument.clone();
        }
        self.give_up(&Vec::from_iter(
            attachments.iter().map(|attachment| attachment.resolve.clone()),
        ));
        let pass = Pass { attachments, is_whole: false, ..self.empty_pass(call, None) };
        self.add_pass(pass);
        argument.clone().keeping(|atom| !self.heap.is_record_of(&atom.into(), "Attachment"))
    }

    fn empty_pass(&self, call: &Call, label: Option<Atom>) -> Pass {
        let name = match (label, self.frame.function) {
            (Some(Atom::Word(label)), _) if !label.is_empty() => label,
            (_, Some(function)) => self.program.functions[function].name,
            _ => call.name,
        };
        let turns = self.timeline.as_ref().map(|timeline| timeline.turns).unwrap_or_default();
        let is_direct = self.timeline.as_ref().is_some_and(|timeline| timeline.nesting.calls == 0);
        Pass {
            name,
            is_direct,
            site: call.site,
            encoder: None,
            attachments: Vec::new(),
            is_whole: true,
            has_rival: false,
            drawing: Drawing::NotYet,
            turns,
        }
    }

    fn begin_pass(&mut self, call: &Call, arguments: &[Value], descriptor: &Value) -> Value {
        let encoder = arguments
            .iter()
            .find(|value| value.only() == Some(Atom::Encoder))
            .and_then(|value| value.identity);
        let (colors, depth) = (
            self.heap.part(descriptor, "color_attachments"),
            self.heap.part(descriptor, "depth_stencil_attachment"),
        );
        let (mut slots, mut is_whole) = match colors.only() {
            Some(Atom::Record(id)) if self.heap.records[id].kind == "[]" => (
                Vec::from_iter(self.heap.records[id].fields.iter().map(|(_, slot)| slot.clone())),
                true,
            ),
            Some(Atom::Default(_)) => (Vec::new(), true),
            _ => {
                let each = self.heap.unlisted(colors);
                let slots =
                    Vec::from_iter(each.things().map(|atom| Value::from(atom).with(Atom::Nothing)));
                let is_whole = slots.is_empty();
                (slots, is_whole)
            }
        };
        slots.push(depth);
        let is_attachment = |atom| {
            matches!(atom, Atom::Default(_)) || self.heap.is_record_of(&atom.into(), "Attachment")
        };
        is_whole &= slots.iter().flat_map(Value::things).all(is_attachment);
        let choices = Vec::from_iter(
            slots.iter().map(|slot| self.attachments(slot)).filter(|choices| !choices.is_empty()),
        );
        let mut variants = vec![Vec::new()];
        if choices.iter().fold(1, |product: usize, choices| product.saturating_mul(choices.len()))
            > MAX_VARIANTS
        {
            variants[0].extend(
                choices
                    .into_iter()
                    .flatten()
                    .map(|choice| Attachment { is_optional: true, ..choice }),
            );
            is_whole = false;
        } else {
            for choices in &choices {
                let longer = variants.iter().flat_map(|so_far| {
                    choices
                        .iter()
                        .map(move |choice| [so_far.clone(), vec![choice.clone()]].concat())
                });
                variants = longer.collect();
            }
        }
        let label = self.heap.part(descriptor, "label").only();
        self.one_of(variants, |this, attachments| {
            let pass = Pass { encoder, attachments, is_whole, ..this.empty_pass(call, label) };
            Atom::Pass(this.add_pass(pass)).into()
        })
    }

    fn add_pass(&mut self, pass: Pass) -> Option<Id<Event>> {
        self.note_drawing();
        let current = self.calls.current;
        for attachment in &pass.attachments {
            self.escape_wrappers(&attachment.view.clone().or(attachment.resolve.clone()));
            self.heap.note(&attachment.resolve, |texture| texture.is_written = true);
            self.heap.note(&attachment.view, |texture: &mut Texture| {
                texture.is_written |=
                    attachment.ops().any(|ops| !matches!(ops.store, Some((Store::Discard, _))));
                texture.has_stencil_ops |= attachment.stencil.is_some();
                texture.loaders.extend(current.filter(|_| attachment.may_load()));
                texture.stencil_testers.extend(
                    current.filter(|_| attachment.is_depth && attachment.stencil.is_none()),
                );
            });
        }
        self.add_event(Event::Pass(pass))
    }

    /// Each attachment that `slot` may be.
    fn attachments(&self, slot: &Value) -> Vec<Attachment> {
        let records =
            slot.records().map(|id| (self.heap.records[id].kind, Value::from(Atom::Record(id))));
        let attachments =
            records.filter(|(kind, _)| kind.ends_with("Attachment")).map(|(kind, record)| {
                let part = |name| self.heap.part(&record, name);
                let is_depth = kind.contains("Depth");
                // One view has many slices.
                let mut view = part("view");
                let has_slices = !is_depth
                    && self.heap.has_part(&record, "depth_slice")
                    && part("depth_slice").things().next().is_some();
                view.identity = view.identity.filter(|_| !has_slices);
                Attachment {
                    noun: if let Some(Atom::Word(noun)) = part("#noun").only() {
                        noun
                    } else {
                        "view"
                    },
                    view,
                    resolve: if is_depth { Atom::Nothing.into() } else { part("resolve_target") },
                    is_depth,
                    main: self.ops(&part(if is_depth { "depth_ops" } else { "ops" }), is_depth),
                    stencil: self.ops(&part("stencil_ops"), true).filter(|_| is_depth),
                    is_optional: slot.has(Atom::Nothing) || slot.is_unknown(),
                }
            });
        attachments.collect()
    }

    fn ops(&self, value: &Value, is_optional: bool) -> Option<Ops> {
        let is_absent = |atom| is_optional && matches!(atom, Atom::Default(_));
        value.things().find(|&atom| !is_absent(atom))?;
        let op = |atom| match atom {
            Atom::Op(id) | Atom::Default(id) => Some((id, self.code.ops[id])),
            _ => None,
        };
        let load_of = |atom| match op(atom)? {
            (_, op) if let OpKind::Load(load) = op.kind => Some((load, op.site)),
            (_, op) => Some((Load::Clear, op.site)),
        };
        let store_of = |atom| match op(atom)? {
            (id, op) if let OpKind::Store(store) = op.kind => Some((store, id)),
            _ => None,
        };
        let (loads, stores) = (self.heap.part(value, "load"), self.heap.part(value, "store"));
        // Without its ops, an aspect is read-only.
        let is_there = !value.has(Atom::Nothing);
        Some(Ops {
            load: loads.only().and_then(load_of).filter(|_| is_there),
            store: stores.only().and_then(store_of),
            may_load: !is_there
                || loads
                    .things()
                    .any(|atom| load_of(atom).is_none_or(|(load, _)| load == Load::Load)),
            stores: stores
                .things()
                .filter_map(store_of)
                .filter(|(store, _)| *store == Store::Store)
                .map(|(_, id)| id)
                .collect(),
        })
    }

    /// Notes what a pass does up to its first draw.
    fn command(&mut self, event: Option<Id<Event>>, name: Name, arguments: &[Value]) {
        let Some((timeline, event)) = self.timeline.as_mut().zip(event) else { return };
        let Event::Pass(pass) = &mut timeline.events[event] else { return };
        let is_certain = pass.turns == timeline.turns;
        let counts = Vec::from_iter(arguments.iter().map(Value::only));
        pass.drawing = match (&pass.drawing, name, &counts[..]) {
            (Drawing::Vertices(..), ..) | (_, "set_push_constants" | "set_immediates", _) => return,
            (Drawing::NotYet, "set_pipeline", &[Some(Atom::Pipeline(pipeline))]) if is_certain => {
                Drawing::Pipeline(pipeline)
            }
            (
                Drawing::Pipeline(pipeline),
                "draw",
                &[Some(Atom::Count(vertices)), Some(Atom::Count(1))],
            ) if is_certain => Drawing::Vertices(*pipeline, vertices),
            _ => Drawing::Other,
        };
    }
}
