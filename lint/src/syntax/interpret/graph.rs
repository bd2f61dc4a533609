//! The methods of `Graph`, as they would record a frame.

use std::sync::Arc;

use syn::{Expr, ExprMethodCall};

use super::calls::returned;
use super::shapes::shape_of;
use super::value::{Struct, Symbol, Value, hash};
use super::{Interpreter, Outcome};
use crate::frame::{
    Arg, Base, Block, BlockKind, Holds, Lifetime, PassType, Resource, ResourceKind, Role, Shape,
    Size, View, builtin,
};
use crate::{Id, Site};

impl<'a> Interpreter<'a, '_> {
    pub fn open_block(&mut self, kind: BlockKind, site: Site) {
        self.block = Some(self.path.frame.blocks.add(Block { parent: self.block, kind, site }));
    }

    pub fn add_pass(&mut self, ty: &Arc<PassType>, args: Vec<Arg>, site: Site) {
        self.path.frame.add_pass(ty, args, self.block, site);
        self.path.entries.push(self.entry.unwrap_or(site));
    }

    /// Follows `g.uber`, `g.chain` or `g.scope`, if `call` is one with its closure written out.
    pub fn eval_graph_block(
        &mut self,
        call: &'a ExprMethodCall,
        name: &str,
    ) -> Option<Outcome<'a>> {
        let (Some(Expr::Closure(closure)), ("uber", 1) | ("chain" | "scope", 2)) =
            (call.args.last(), (name, call.args.len()))
        else {
            return None;
        };
        let outer = (self.block, self.namespace);
        let site = self.scope.site(&call.method);
        let mut follow = || {
            match name {
                "uber" => self.open_block(BlockKind::Uber, site),
                "scope" => {
                    self.namespace = hash((self.namespace, self.eval(&call.args[0])?.identity()))
                }
                _ => {
                    let label = if let Value::Text(label) = self.eval(&call.args[0])? {
                        label
                    } else {
                        "chain"
                    };
                    self.open_block(BlockKind::Chain(label), site);
                }
            }
            // A `move` closure assigns to its own copies of the variables.
            let copied = closure.capture.map(|_| {
                Vec::from_iter(self.variables.iter().map(|variable| variable.value.clone()))
            });
            let result = returned(self.eval(&closure.body));
            self.variables
                .iter_mut()
                .zip(copied.into_iter().flatten())
                .for_each(|(variable, value)| variable.value = value);
            result
        };
        let result = follow();
        (self.block, self.namespace) = outer;
        Some(result)
    }

    /// The result of `g.name(arguments)`, if the graph has such a method.
    pub fn graph_method(
        &mut self,
        call: &'a ExprMethodCall,
        name: &str,
        arguments: &[Value<'a>],
    ) -> Option<Value<'a>> {
        let site = self.scope.site(&call.method);
        let target = |shape, lifetime| Resource::new(ResourceKind::Target(shape), lifetime, site);
        let buffer =
            |bytes, lifetime| Resource::new(ResourceKind::Buffer { bytes }, lifetime, site);
        let handle = |id| Value::Resource(View::whole(id));
        let mut builtin = |ty: &Arc<PassType>, resources: &[Value<'a>]| {
            let args: Vec<_> = resources.iter().map(|value| self.arg(value, None)).collect();
            // `None` does not compile here, and rustc says so better.
            if args.contains(&Arg::Other) {
                resources.iter().for_each(|value| self.escape(value));
                self.add_unknown_pass(site);
            } else {
                self.add_pass(ty, args, site);
            }
            Value::UNIT
        };
        Some(match (name, arguments) {
            ("add", [pass]) => {
                self.add(pass, site);
                Value::UNIT
            }
            ("optimize", []) => {
                self.path.frame.is_optimized = true;
                Value::UNIT
            }
            ("clear", [target, _]) => builtin(&builtin::CLEAR, std::slice::from_ref(target)),
            ("readback", [source, _]) => builtin(&builtin::READBACK, std::slice::from_ref(source)),
            ("copy", [_, _]) => builtin(&builtin::COPY, arguments),
            ("blit", [_, _]) => builtin(&builtin::BLIT, arguments),
            ("generate_mips", [target]) => {
                builtin(&builtin::MIPS, arguments);
                if matches!(target, Value::Resource(view) if self.path.frame.resources[view.resource].shape()?.format.is_none())
                {
                    self.escape(target);
                }
                Value::UNIT
            }
            ("target", [shape]) => {
                handle(self.path.frame.resources.add(target(shape_of(shape), Lifetime::Frame)))
            }
            ("buffer", [bytes]) => handle(
                self.path
                    .frame
                    .resources
                    .add(buffer(bytes.as_u32().map(u64::from), Lifetime::Frame)),
            ),
            ("import", [texture]) => {
                let created = self.created.get(&texture.identity()).copied();
                self.external(
                    texture,
                    Resource { created, ..target(shape_of(texture), Lifetime::Imported) },
                )
            }
            ("import_buffer", [given]) => self.external(given, buffer(None, Lifetime::Imported)),
            ("output", [texture]) => {
                let is_first = !self.known.contains_key(&hash("output")) && !self.route.is_nested;
                let size = Size::of(if is_first {
                    Base::Frame
                } else {
                    Base::Unknown(texture.identity())
                });
                self.external(texture, target(Shape { size, ..Shape::new(None) }, Lifetime::Output))
            }
            ("persistent", [key, shape]) => {
                self.named(key, "", target(shape_of(shape), Lifetime::Persistent))
            }
            ("history", [key, shape]) => {
                let halves = [("previous", Lifetime::Persistent), ("current", Lifetime::History)];
                let fields = halves.map(|(half, lifetime)| {
                    (half.to_owned(), self.named(key, half, target(shape_of(shape), lifetime)))
                });
                Value::Struct(Box::new(Struct {
                    item: None,
                    pass: None,
                    site,
                    fields: fields.into(),
                }))
            }
            ("is_fresh" | "size_of" | "mips_of", [target]) => {
                Value::Unknown(Symbol::new((name, target.identity())))
            }
            _ => return None,
        })
    }

    /// The resource for a texture or a buffer of the application's.
    fn external(&mut self, given: &Value<'a>, resource: Resource) -> Value<'a> {
        let key = hash(("external", given.identity()));
        if let Some(&id) = self.known.get(&key) {
            if self.path.frame.resources[id].lifetime != resource.lifetime {
                self.path.frame.resources[id].lifetime = Lifetime::Unknown;
            }
            return Value::Resource(View::whole(id));
        }
        let is_output = resource.lifetime == Lifetime::Output;
        let id = self.path.frame.resources.add(resource);
        if is_output {
            self.allow_for_alias(hash("output"), id);
        }
        self.known.insert(key, id);
        Value::Resource(View::whole(id))
    }

    /// The resource that the renderer keeps under `key`.
    fn named(&mut self, key: &Value<'a>, half: &str, mut resource: Resource) -> Value<'a> {
        match key {
            Value::Text(name) => resource.name = half.is_empty().then_some(name),
            // It may be any of the others.
            _ => self.has_graph_escaped = true,
        }
        let scoped = hash((self.namespace, key.identity(), half));
        let id =
            *self.known.entry(scoped).or_insert_with(|| self.path.frame.resources.add(resource));
        self.allow_for_alias(hash(("in any scope", key.identity(), half)), id);
        Value::Resource(View::whole(id))
    }

    /// Resources of one `kind` that are reached by different expressions may still be one, and
    /// then each finds what was drawn to the other.
    fn allow_for_alias(&mut self, kind: u64, id: Id<Resource>) {
        let first = *self.known.entry(kind).or_insert(id);
        if first != id {
            for id in [first, id] {
                self.path.frame.resources[id].lifetime = Lifetime::Unknown;
            }
        }
    }

    fn add(&mut self, pass: &Value<'a>, site: Site) {
        let is_sound =
            |ty: &&Arc<PassType>| ty.findings.iter().all(|finding| !finding.lint.is_fatal());
        let (Value::Struct(value), Some(ty)) = (
            pass,
            if let Value::Struct(value) = pass {
                value.pass.as_ref().filter(is_sound)
            } else {
                None
            },
        ) else {
            self.escape(pass);
            return self.add_unknown_pass(site);
        };
        let mut args = vec![Arg::Other; ty.decl.fields.len()];
        for (name, given) in &value.fields {
            let field = ty.decl.fields.iter().enumerate().find(|(_, field)| field.name == *name);
            match field {
                Some((index, field)) if field.role.takes_resource() => {
                    args[index] = self.arg(given, field.holds)
                }
                Some((index, field)) if field.role == Role::Dispatch && given.is_tracked() => {
                    args[index] = self.arg(given, field.holds)
                }
                _ if given.is_tracked() => self.escape(given),
                _ => {}
            }
        }
        // A literal that lacks a field does not compile, and rustc says so better.
        if ty
            .decl
            .fields
            .iter()
            .any(|field| value.fields.iter().all(|(name, _)| *name != field.name))
        {
            self.escape(pass);
            return self.add_unknown_pass(site);
        }
        // A pass that is built elsewhere is added here.
        let is_inline = value.site.file == site.file
            && value.site.start >= site.start
            && value.site.start.line <= site.start.line + 1;
        self.add_pass(ty, args, if is_inline { value.site } else { site });
    }

    /// What a field that takes a resource holds.
    fn arg(&mut self, value: &Value<'a>, holds: Option<Holds>) -> Arg {
        match value {
            Value::Resource(view) => Arg::View(*view),
            Value::Option(None) => Arg::Other,
            Value::Option(Some(inner)) => self.arg(inner, holds),
            _ => {
                let kind = match holds {
                    Some(Holds::Buffer) => ResourceKind::Buffer { bytes: None },
                    _ => ResourceKind::Target(shape_of(value)),
                };
                let stand_in = Resource::new(kind, Lifetime::Unknown, Site::default());
                let key = hash(("unknown", value.identity()));
                Arg::View(View::whole(
                    *self
                        .known
                        .entry(key)
                        .or_insert_with(|| self.path.frame.resources.add(stand_in)),
                ))
            }
        }
    }
}
