//! Makes, reads and writes the crate's own structs, and lets values escape.

use super::code::{Name, Place};
use super::declarations::{Core, Declared, Type};
use super::heap::{Cell, Context, Home, Object};
use super::machine::Machine;
use super::timeline::{Drawing, Event};
use super::value::{Atom, Value};
use crate::Id;

/// How many objects of a type are told apart, unless they are made with a render target.
const MAX_ALIKE: usize = 12;

impl Machine<'_> {
    fn allocate(
        &mut self,
        place: Place,
        context: Context,
        ty: Id<Type>,
        has_texture: bool,
    ) -> Option<Id<Object>> {
        let is_plenty = self.heap.objects_of.get(&ty).is_some_and(|all| all.len() >= MAX_ALIKE);
        match has_texture || (self.program.types[ty].is_holder && !is_plenty) {
            true => self.heap.object(place, context, ty),
            false => self
                .heap
                .made(place, context, ty)
                .or_else(|| self.heap.object(Self::ANYWHERE, Context::default(), ty)),
        }
    }

    pub fn construct(
        &mut self,
        place: Place,
        types: &[Id<Type>],
        fields: &[(Name, Value)],
    ) -> Value {
        let (identity, mut made) = (self.new_identity(), Value::default());
        for &ty in types {
            let Some(object) = self.allocate(
                place,
                self.frame.context,
                ty,
                fields.iter().any(|(_, value)| value.textures().next().is_some()),
            ) else {
                return Value::unknown();
            };
            made = made.with(Atom::Object(object));
            for field in self.program.types[ty]
                .fields
                .iter()
                .filter(|field| field.ty.core != Core::Primitive)
            {
                let named = |name| {
                    fields.iter().filter(move |(other, _)| *other == name).map(|(_, value)| value)
                };
                let value = match named("..").next() {
                    Some(base) if named(field.name).next().is_none() => {
                        self.field(base, field.name)
                    }
                    _ => named(field.name).cloned().collect(),
                };
                if let Some((key, own)) = self.as_of_now(identity, field.name).zip(value.identity) {
                    self.timeline
                        .iter_mut()
                        .for_each(|timeline| _ = timeline.fields.insert(key, own));
                }
                let value = match value.only() {
                    Some(Atom::Default(_)) => {
                        self.default_of(place, self.frame.context.through(field.name), field.ty)
                    }
                    _ => self.narrow(value, field.ty),
                };
                let cell = self.heap.cell(Home::Field(object, field.name));
                self.heap.write(cell, &value);
            }
        }
        made.identified(identity)
    }

    fn default_of(&mut self, place: Place, context: Context, ty: Declared) -> Value {
        match ty.core {
            _ if ty.is_contained => Atom::Nothing.into(),
            Core::Own(ty) if let Some(function) = self.program.members(ty, "default").next() => {
                self.call(place, function, &[])
            }
            Core::Own(ty) if !context.is_deep() => self.default_object(place, context, ty),
            _ => Value::unknown(),
        }
    }

    /// What `#[derive(Default)]` makes.
    pub fn default_object(&mut self, place: Place, context: Context, ty: Id<Type>) -> Value {
        let Some(object) = self.allocate(place, context, ty, false) else {
            return Value::unknown();
        };
        for field in
            self.program.types[ty].fields.iter().filter(|field| field.ty.core != Core::Primitive)
        {
            let value = self.default_of(place, context.through(field.name), field.ty);
            let cell = self.heap.cell(Home::Field(object, field.name));
            self.heap.write(cell, &value);
        }
        Atom::Object(object).into()
    }

    /// Leaves of `value` what its type allows, and puts that in place of what is unknown.
    pub fn narrow(&mut self, value: Value, ty: Declared) -> Value {
        let value = value.keeping(|atom| match (atom, ty.core) {
            (Atom::Cell(_), _) => ty.is_writable,
            (Atom::Nothing | Atom::Unknown | Atom::Default(_), _) | (_, Core::Other) => true,
            (Atom::Object(id), core) => {
                let actual = self.heap.objects[id].ty;
                core == Core::Own(actual)
                    || self.program.types[actual].derives_access
                    || self.program.members(actual, "deref").next().is_some()
            }
            (Atom::Texture(_) | Atom::Surface, core) => core == Core::Texture,
            // A pair from a map that stands for its value.
            (Atom::Record(_), core) => core != Core::Primitive,
            (Atom::Encoder, core) => core == Core::Encoder,
            (atom, core) => atom.is_literal() && core == Core::Primitive,
        });
        let known = match ty.core {
            _ if !value.is_unknown() => return value,
            Core::Encoder => Atom::Encoder.into(),
            Core::Own(ty) if self.code.is_made[ty] => self.outside(ty),
            _ => return value,
        };
        let identity = value.identity;
        let value = value.keeping(|atom| !atom.is_unknown()).or(known).identified(identity);
        if ty.is_contained { value.with(Atom::Nothing) } else { value }
    }

    /// The values of `ty` that code out of sight may have.
    pub fn outside(&mut self, id: Id<Type>) -> Value {
        let ty = &self.program.types[id];
        let is_open = !self.code.is_made[id]
            || self.code.unseen_words.contains(ty.name)
            || ty.fields.iter().all(|field| field.is_public);
        if (is_open || ty.derives_default) && self.heap.made_outside.insert(id) {
            let made = self.default_object(Self::ANYWHERE, Context::default(), id);
            for (object, field) in made
                .objects()
                .flat_map(|object| ty.fields.iter().map(move |field| (object, field)))
                .filter(|_| is_open)
            {
                let cell = self.heap.cell(Home::Field(object, field.name));
                self.heap.write(cell, &Value::unknown());
            }
            self.escape(&made);
        }
        self.heap.escaped(id)
    }

    /// Notes that the field or method `name` is used on `base`, which may be any object that has escaped.
    pub fn use_blindly(&mut self, base: &Value, name: Name) {
        if base.is_unknown() && !self.heap.is_frozen {
            self.heap.has_grown |= self.heap.used_blindly.insert(name);
        }
    }

    pub fn field(&mut self, base: &Value, name: Name) -> Value {
        let is_numbered = name.starts_with(|first: char| first.is_ascii_digit());
        let (bearers, mut fields) = (self.heap.unlisted(base.clone()), Vec::new());
        self.use_blindly(base, name);
        for atom in bearers.things() {
            let field = match atom {
                Atom::Object(id) => {
                    match self.program.types[self.heap.objects[id].ty].field(name) {
                        Some(field) if field.ty.core == Core::Primitive => Value::unknown(),
                        Some(field) => {
                            let cell = self.heap.cell(Home::Field(id, name));
                            let held = self.heap.contents(cell);
                            self.narrow(held, field.ty).with(Atom::Cell(cell))
                        }
                        // As the value in a map's `(key, value)`.
                        None if is_numbered => atom.into(),
                        None => self.through_deref(id, |this, target| this.field(&target, name)),
                    }
                }
                Atom::Record(id) if is_numbered && self.heap.records[id].kind != "()" => {
                    atom.into()
                }
                Atom::Record(_) => self.heap.part(&atom.into(), name),
                Atom::Default(_)
                | Atom::Surface
                | Atom::Texture(_)
                | Atom::Closure(_)
                | Atom::Encoder => atom.into(),
                _ => Value::unknown(),
            };
            fields.push(field);
        }
        let value = Value::from_iter(fields);
        let is_of_record = matches!(bearers.only(), Some(Atom::Record(_)));
        let identity =
            value.identity.filter(|_| is_of_record).or(self.as_of_now(base.identity, name));
        value.identified(identity)
    }

    /// Applies `then` to what `object` derefs to. It has no value if there is no such thing.
    pub fn through_deref(
        &mut self,
        object: Id<Object>,
        then: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        let deref = self.program.members(self.heap.objects[object].ty, "deref").next();
        let Some(deref) = deref.filter(|_| !self.calls.dereferenced.contains(&object)) else {
            return self.give_up(&[Atom::Object(object).into()]);
        };
        let target = self.call(Self::ANYWHERE, deref, &[Atom::Object(object).into()]);
        self.calls.dereferenced.push(object);
        let value = then(self, target);
        self.calls.dereferenced.pop();
        value
    }

    /// `base[key]`.
    pub fn element(&mut self, base: Value, key: Value) -> Value {
        let identity = match key.only() {
            Some(Atom::Number(index)) => self.as_of_now(base.identity, index),
            _ => None,
        };
        let mut value = self.heap.unlisted(base.clone());
        for object in base.objects() {
            let ty = self.heap.objects[object].ty;
            for function in
                ["index", "next"].into_iter().flat_map(|name| self.program.members(ty, name))
            {
                value = value.or(self.call(
                    Self::ANYWHERE,
                    function,
                    &[Atom::Object(object).into(), key.clone()],
                ));
            }
        }
        value.present().keeping(|atom| !matches!(atom, Atom::Count(_))).identified(identity).or(
            base.atoms()
                .filter(|atom| matches!(atom, Atom::Count(_)))
                .map(|_| Atom::Unknown)
                .collect::<Value>(),
        )
    }

    /// Writes a cell that may have had another value.
    pub fn replace(&mut self, cell: Id<Cell>, value: &Value) {
        self.heap.write(cell, value);
        let held = self.heap.contents(cell);
        if self.may_hold_textures(&held) || self.may_hold_textures(value) {
            self.note_replacement();
        }
    }

    /// Whether replacing `value` can change which texture an expression means.
    pub fn may_hold_textures(&self, value: &Value) -> bool {
        self.heap.contents_of(value).atoms().any(|atom| match atom {
            Atom::Object(id) => self.program.types[self.heap.objects[id].ty].is_holder,
            atom => atom != Atom::Encoder,
        })
    }

    pub fn note_replacement(&mut self) {
        self.calls.effects.replaces = true;
        self.timeline.iter_mut().for_each(|timeline| timeline.epoch += 1);
    }

    pub fn assign_field(&mut self, base: &Value, name: Name, value: &Value) {
        self.use_blindly(base, name);
        for atom in base.things() {
            match atom {
                Atom::Object(id)
                    if let Some(field) =
                        self.program.types[self.heap.objects[id].ty].field(name) =>
                {
                    if field.ty.core != Core::Primitive {
                        let (cell, value) = (
                            self.heap.cell(Home::Field(id, name)),
                            self.narrow(value.clone(), field.ty),
                        );
                        self.replace(cell, &value);
                    }
                }
                _ => {
                    self.note_replacement();
                    self.give_up(&[atom.into(), value.clone()]);
                }
            }
        }
    }

    /// Adds `value` to the container or the place that `target` refers to.
    pub fn store(&mut self, target: &Value, value: &Value) {
        target.cells().for_each(|cell| self.replace(cell, value));
        if target.cells().next().is_none() || target.is_unknown() {
            self.escape(value);
        }
    }

    /// `*target = value`, where `target` may be the only way to an object, as `self` is.
    pub fn overwrite(&mut self, target: &Value, value: &Value) {
        self.store(target, value);
        self.note_replacement();
        for object in target.objects() {
            let ty = self.heap.objects[object].ty;
            let alike: Value = value
                .objects()
                .filter(|&id| self.heap.objects[id].ty == ty)
                .map(Atom::Object)
                .collect();
            for field in &self.program.types[ty].fields {
                let new = self.field(&alike, field.name);
                self.assign_field(&Atom::Object(object).into(), field.name, &new);
            }
        }
    }

    /// Gives `value` to code out of sight.
    pub fn escape(&mut self, value: &Value) {
        for atom in value.atoms() {
            match atom {
                Atom::Texture(_) => {
                    self.heap.note(&atom.into(), |texture| texture.has_escaped = true)
                }
                Atom::Bound(id) => {
                    self.heap.note(&Atom::Texture(id).into(), |texture| texture.is_read = true)
                }
                Atom::Op(id) | Atom::Default(id) if !self.heap.is_frozen => {
                    _ = self.heap.escaped_ops.insert(id)
                }
                Atom::Object(id) => self.heap.let_escape(id),
                Atom::Record(id) if self.calls.escaped.insert(atom) => {
                    let fields = self.heap.records[id].fields.clone();
                    fields.iter().for_each(|(_, field)| self.escape(field));
                }
                Atom::Closure(_) | Atom::Function(_) if self.calls.escaped.insert(atom) => {
                    self.call_from_outside(atom)
                }
                Atom::Pass(Some(id)) => {
                    if let Some(timeline) = &mut self.timeline
                        && let Event::Pass(pass) = &mut timeline.events[id]
                        && !matches!(pass.drawing, Drawing::Vertices(..))
                    {
                        pass.drawing = Drawing::Other;
                    }
                }
                _ => {}
            }
        }
    }

    /// Lets the wrappers escape that stand where a texture is expected, as they may deref to one.
    pub fn escape_wrappers(&mut self, value: &Value) {
        self.escape(
            &value.clone().keeping(|atom| matches!(atom, Atom::Object(_) | Atom::Record(_))),
        );
    }

    /// Lets `value` escape, and each field of it, public or not.
    pub fn expose(&mut self, value: &Value) {
        self.escape(value);
        for object in value.objects() {
            for field in &self.program.types[self.heap.objects[object].ty].fields {
                let held = self.field(&Atom::Object(object).into(), field.name);
                self.escape(&held);
            }
        }
    }
}
