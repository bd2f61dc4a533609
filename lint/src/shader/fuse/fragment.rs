//! Generates the fragment entry, which calls each stage in turn.

use naga::common::wgsl::TryToWgsl;
use naga::proc::NameKey;
use naga::{Binding, Function, Handle, Type};

use super::format::Emulator;
use super::ir::Linked;
use super::port::Port;
use super::trim::{Needed, Trimmed};
use super::vertex::Vertex;
use super::write::Names;

/// The fragment entry of a fused shader. It has no control flow, so every stage starts uniform.
pub struct Fragment<'a, 'v> {
    linked: &'a Linked,
    names: &'a mut Names,
    vertex: &'a mut Vertex<'v>,
    emulator: Emulator,
    input: String,
    statements: Vec<String>,
    /// The declaration and the value of each member of the result.
    outputs: Vec<(String, String)>,
}

impl<'a, 'v> Fragment<'a, 'v> {
    /// An entry that does nothing yet.
    pub fn new(linked: &'a Linked, names: &'a mut Names, vertex: &'a mut Vertex<'v>) -> Self {
        Self {
            input: names.fresh("varyings"),
            linked,
            names,
            vertex,
            emulator: Emulator::default(),
            statements: Vec::new(),
            outputs: Vec::new(),
        }
    }

    /// Runs `stage`, whose copy is `function`, and passes its outputs on.
    pub fn call(&mut self, stage: &Trimmed<'_>, function: Handle<Function>) {
        let arguments = self.arguments(stage, function).join(", ");
        let call = format!("{}({arguments})", self.names.get(&NameKey::Function(function)));
        let Some(returned) = &self.linked.module.functions[function].result else {
            return self.statements.push(format!("{call};"));
        };
        let result = self.names.fresh(&format!("{}_out", stage.name));
        self.statements.push(format!("let {result} = {call};"));
        for output in &stage.outputs {
            let value = self.select(&result, returned.ty, &output.port);
            if let Some((produced, encoding)) = output.read {
                let stored =
                    self.emulator.round_trip(value.clone(), output.shape, encoding, self.names);
                let texel = self.names.get(&NameKey::GlobalVariable(self.linked.texels[&produced]));
                self.statements.push(format!("{texel} = {stored};"));
            }
            self.output(output, value);
        }
    }

    /// The entry point, after the declarations that it needs.
    pub fn write(mut self) -> String {
        let mut text = self.emulator.write();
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
            self.input,
            self.vertex.output,
            self.statements.join("\n    "),
        )
    }

    fn arguments(&mut self, stage: &Trimmed<'_>, function: Handle<Function>) -> Vec<String> {
        let parameters = &self.linked.module.functions[function].arguments;
        let mut arguments = Vec::new();
        for (parameter, ports) in parameters.iter().zip(&stage.arguments) {
            if let [(port @ Port { member: None, .. }, feed)] = ports.as_slice() {
                arguments.push(self.vertex.supply(port, *feed, &self.input, self.names));
                continue;
            }
            let variable = self.names.fresh(&format!("{}_in", stage.name));
            let ty = self.names.get(&NameKey::Type(parameter.ty));
            self.statements.push(format!("var {variable}: {ty};"));
            for (port, feed) in ports {
                let member = self.select(&variable, parameter.ty, port);
                let value = self.vertex.supply(port, *feed, &self.input, self.names);
                self.statements.push(format!("{member} = {value};"));
            }
            arguments.push(variable);
        }
        arguments
    }

    /// Returns `value` from the entry, unless only later stages need it.
    fn output(&mut self, output: &Needed<'_>, value: String) {
        let attribute = match (output.port.binding, output.attachment) {
            (Binding::BuiltIn(built_in), _) => {
                format!("@builtin({})", built_in.to_wgsl_for_diagnostics())
            }
            (Binding::Location { .. }, Some(location)) => format!("@location({location})"),
            (Binding::Location { .. }, None) => return,
        };
        let name = self.names.fresh(output.port.name.unwrap_or("color"));
        self.outputs.push((format!("{attribute} {name}: {}", output.shape), value));
    }

    /// WGSL for `port` within `whole`, which has type `ty`.
    fn select(&self, whole: &str, ty: Handle<Type>, port: &Port<'_>) -> String {
        match port.member {
            Some(index) => format!("{whole}.{}", self.names.get(&NameKey::StructMember(ty, index))),
            None => whole.to_owned(),
        }
    }
}
