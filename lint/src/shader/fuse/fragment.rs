//! Generates the fragment entry, which calls each stage in turn, and the functions that taps call.

use naga::proc::NameKey;
use naga::{Binding, Function, Handle, Type};
use wgpu_types::AddressMode;

use super::format::Emulator;
use super::ir::Linked;
use super::port::{Port, Shape};
use super::trim::{Needed, Run, Trimmed};
use super::varyings::Varyings;
use super::write::Names;
use crate::shader::Variable;

/// The fragment entry of a fused shader. It has no control flow, so every stage starts uniform.
pub struct Fragment<'a, 'v> {
    linked: &'a Linked,
    names: &'a mut Names,
    varyings: &'a mut Varyings<'v>,
    emulator: Emulator,
    /// The functions that taps call.
    taps: String,
    statements: Vec<String>,
    /// The declaration and the value of each member of the result.
    outputs: Vec<(String, String)>,
}

/// A stage's result, and its type.
type Returned = Option<(String, Handle<Type>)>;

impl<'a, 'v> Fragment<'a, 'v> {
    /// An entry that does nothing yet.
    pub fn new(linked: &'a Linked, names: &'a mut Names, varyings: &'a mut Varyings<'v>) -> Self {
        Self {
            linked,
            names,
            varyings,
            emulator: Emulator::default(),
            taps: String::new(),
            statements: Vec::new(),
            outputs: Vec::new(),
        }
    }

    /// Adds `stage`, whose copy is `function`. Without one, its outputs hold their clear values.
    pub fn add(&mut self, stage: &Trimmed<'_>, function: Option<Handle<Function>>) {
        match function {
            Some(function) if stage.run == Run::PerTap => self.add_taps(stage, function),
            Some(function) => {
                let returned = self.call(stage, function, None);
                for output in &stage.outputs {
                    self.pass_on(output, self.value(output, &returned), output.shape);
                }
            }
            None => {
                for output in &stage.outputs {
                    let Some(produced) = output.produced else { continue };
                    let shape = Shape { scalar: output.scalar(), components: 4 };
                    let clear = match self.linked.clears.get(&produced) {
                        Some(&uniform) => self.variable(uniform),
                        // With a swizzle of `vec4()`, lavapipe loses the device.
                        None => format!("{shape}(0, 0, 0, 0)"),
                    };
                    self.pass_on(output, clear, shape);
                }
            }
        }
    }

    /// The entry point, after the declarations that it needs.
    pub fn write(mut self) -> String {
        let mut text = self.emulator.write();
        for &(address, function) in &self.linked.addressings {
            text += &self.addressing(address, function);
        }
        text += &self.taps;
        let mut returns = String::new();
        if !self.outputs.is_empty() {
            let ty = self.names.fresh("Attachments");
            let (members, values): (Vec<_>, Vec<_>) = self.outputs.into_iter().unzip();
            text += &format!("struct {ty} {{\n    {},\n}}\n\n", members.join(",\n    "));
            self.statements.push(format!("return {ty}({});", values.join(", ")));
            returns = format!(" -> {ty}");
        }
        text + &format!(
            "@fragment\nfn {}({}: {}){returns} {{\n    {}\n}}\n",
            self.names.fresh("fused_fragment"),
            self.varyings.argument,
            self.varyings.ty,
            self.statements.join("\n    "),
        )
    }

    /// Writes a function for each output of `stage`, that gives its texel at any pixel.
    fn add_taps(&mut self, stage: &Trimmed<'_>, function: Handle<Function>) {
        let entry = std::mem::take(&mut self.statements);
        for output in &stage.outputs {
            let Some((produced, encoding)) = output.produced.zip(output.encoding) else { continue };
            let pixel = self.names.fresh("pixel");
            // Each call must find the stage's private variables as a new fragment would.
            let privates = self.linked.privates.iter().filter(|(owner, _)| *owner == stage.index);
            let mut restore = Vec::new();
            for &(_, private) in privates {
                let name = self.variable(private);
                let initial = self.names.fresh(&format!("initial_{name}"));
                self.statements.push(format!("let {initial} = {name};"));
                restore.push(format!("{name} = {initial};"));
            }
            let returned = self.call(stage, function, Some(&format!("(vec2<f32>({pixel}) + 0.5)")));
            self.statements.extend(restore);
            let value = self.value(output, &returned);
            let texel = self.emulator.round_trip(value, output.shape, encoding, self.names);
            self.taps += &format!(
                "fn {}({pixel}: vec2<i32>) -> {} {{\n    {}\n    return {texel};\n}}\n\n",
                self.names.get(&NameKey::Function(self.linked.taps[&produced])),
                Shape { scalar: output.scalar(), components: 4 },
                std::mem::take(&mut self.statements).join("\n    "),
            );
        }
        self.statements = entry;
    }

    /// The function that finds the texel which a sampler with this `address` mode would take.
    fn addressing(&mut self, address: AddressMode, function: Handle<Function>) -> String {
        let target = self.linked.target_size.map(|size| self.variable(size)).unwrap_or_default();
        let [uv, offset, size, at] =
            ["at_uv", "at_offset", "at_size", "at_texel"].map(|name| self.names.fresh(name));
        // Some drivers take the remainder of a negative number wrongly, so there is none.
        let wrap = |period: &str| {
            format!(
                "({at} - {period} * vec2<i32>(floor((vec2<f32>({at}) + 0.5) / vec2<f32>({period}))))"
            )
        };
        let texel = match address {
            AddressMode::Repeat => wrap(&size),
            AddressMode::MirrorRepeat => {
                let folded = wrap(&format!("(2 * {size})"));
                format!("min({folded}, 2 * {size} - 1 - {folded})")
            }
            _ => format!("clamp({at}, vec2(0), {size} - 1)"),
        };
        format!(
            "fn {}({uv}: vec2<f32>, {offset}: vec2<i32>) -> vec2<i32> {{
    let {size} = vec2<i32>({target});
    let {at} = vec2<i32>(floor({uv} * vec2<f32>({size}))) + {offset};
    return {texel};\n}}\n\n",
            self.names.get(&NameKey::Function(function)),
        )
    }

    /// Runs `stage` for the fragment, or else for the pixel whose `centre` is given.
    fn call(
        &mut self,
        stage: &Trimmed<'_>,
        function: Handle<Function>,
        centre: Option<&str>,
    ) -> Returned {
        let arguments = self.arguments(stage, function, centre).join(", ");
        let call = format!("{}({arguments})", self.names.get(&NameKey::Function(function)));
        let Some(returned) = &self.linked.module.functions[function].result else {
            self.statements.push(format!("{call};"));
            return None;
        };
        let result = self.names.fresh(&format!("{}_out", stage.stage.name));
        self.statements.push(format!("let {result} = {call};"));
        Some((result, returned.ty))
    }

    fn arguments(
        &mut self,
        stage: &Trimmed<'_>,
        function: Handle<Function>,
        centre: Option<&str>,
    ) -> Vec<String> {
        let parameters = &self.linked.module.functions[function].arguments;
        let mut arguments = Vec::new();
        for (parameter, ports) in parameters.iter().zip(&stage.arguments) {
            if let [(port @ Port { member: None, .. }, feed)] = ports.as_slice() {
                arguments.push(self.varyings.supply(port, *feed, centre, self.names));
                continue;
            }
            let variable = self.names.fresh(&format!("{}_in", stage.stage.name));
            let ty = self.names.get(&NameKey::Type(parameter.ty));
            self.statements.push(format!("var {variable}: {ty};"));
            for (port, feed) in ports {
                let member = self.select(&variable, parameter.ty, port);
                let value = self.varyings.supply(port, *feed, centre, self.names);
                self.statements.push(format!("{member} = {value};"));
            }
            arguments.push(variable);
        }
        arguments
    }

    /// WGSL for `output` of a stage that has run.
    fn value(&self, output: &Needed<'_>, returned: &Returned) -> String {
        match (&output.port, returned) {
            // A depth attachment clamps what the shader writes.
            (Some(port), Some((result, ty)))
                if port.location().is_none() && output.produced.is_some() =>
            {
                format!("saturate({})", self.select(result, *ty, port))
            }
            (Some(port), Some((result, ty))) => self.select(result, *ty, port),
            _ => format!("{}.position.z", self.varyings.argument),
        }
    }

    /// Leaves `value` for later stages, and returns it from the entry, as far as each is needed.
    fn pass_on(&mut self, output: &Needed<'_>, value: String, shape: Shape) {
        if let Some((produced, encoding)) = output.produced.zip(output.encoding) {
            let stored = self.emulator.round_trip(value.clone(), shape, encoding, self.names);
            self.statements
                .push(format!("{} = {stored};", self.variable(self.linked.texels[&produced])));
        }
        let attribute = match (&output.port, output.attachment) {
            (_, Some(location)) => format!("@location({location})"),
            (Some(port @ Port { binding: Binding::BuiltIn(_), .. }), _)
                if output.produced.is_none() =>
            {
                port.attributes()
            }
            _ => return,
        };
        let name = self.names.fresh(output.port.and_then(|port| port.name).unwrap_or("color"));
        self.outputs.push((format!("{attribute} {name}: {shape}"), value));
    }

    fn variable(&self, variable: Variable) -> String {
        self.names.get(&NameKey::GlobalVariable(variable)).to_owned()
    }

    /// WGSL for `port` within `whole`, which has type `ty`.
    fn select(&self, whole: &str, ty: Handle<Type>, port: &Port<'_>) -> String {
        match port.member {
            Some(index) => format!("{whole}.{}", self.names.get(&NameKey::StructMember(ty, index))),
            None => whole.to_owned(),
        }
    }
}
