//! Pairs a pass's fields with its shader's variables, by name.

use naga::{AddressSpace, Handle, ImageClass, StorageAccess, TypeInner};

use super::uniform::is_padding;
use super::{
    Binding, Field, Holds, Interface, Member, PassDecl, PassKind, Role, Scalar, Supply, UniformType,
};
use crate::rules::{Finding, Lint};
use crate::shader::{Program, Variable};
use crate::words;

impl Interface {
    /// Pairs fields with variables, and adds a finding for each that does not fit.
    pub(super) fn new(decl: &PassDecl, program: &Program, findings: &mut Vec<Finding>) -> Self {
        let mut pairing = Pairing {
            decl,
            program,
            findings,
            paired: vec![false; decl.fields.len()],
            unpaired: Vec::new(),
        };
        let variables = program.shader.module.global_variables.iter();
        let bindings = variables.filter_map(|(variable, _)| pairing.bind(variable)).collect();
        let constants = pairing.constants();
        pairing.report_leftovers();
        Self { bindings, constants }
    }
}

/// Something in the shader that needs a field and has none.
struct Unpaired {
    name: String,
    attribute: &'static str,
    span: naga::Span,
}

struct Pairing<'a> {
    decl: &'a PassDecl,
    program: &'a Program,
    findings: &'a mut Vec<Finding>,
    paired: Vec<bool>,
    unpaired: Vec<Unpaired>,
}

fn binds_by_name(field: &Field) -> bool {
    use Role::*;
    matches!(field.role, Read { .. } | Write | Uniform(_) | Constant(_) | Sampler(_))
}

impl Pairing<'_> {
    /// Takes the field that binds `name`.
    fn claim(&mut self, name: &str) -> Option<usize> {
        let mut fields = self.decl.fields.iter();
        let index = fields.position(|field| binds_by_name(field) && field.variable() == name)?;
        self.paired[index] = true;
        Some(index)
    }

    fn mismatch(&mut self, index: usize, span: naga::Span, message: String, help: String) {
        let excerpt = self.program.shader.source.excerpt(span, "declared here");
        let finding = Finding::on_field(Lint::BindingMismatch, self.decl, index, message);
        self.findings.push(finding.excerpt(excerpt).help(help));
    }

    /// Whether the field at `index` has `attribute`, which is reported if not.
    fn expect_role(&mut self, index: usize, attribute: &str, what: &str, span: naga::Span) -> bool {
        let field = &self.decl.fields[index];
        let fits = field.role.attribute() == attribute;
        if !fits {
            let (name, has) = (field.variable(), field.role.attribute());
            let message = format!("`{name}` is {what} in the shader, but its field is `#[{has}]`");
            self.mismatch(index, span, message, format!("write `#[{attribute}]`"));
        }
        fits
    }

    fn bind(&mut self, variable: Variable) -> Option<Binding> {
        let shader = &self.program.shader;
        let global = &shader.module.global_variables[variable];
        let is_used = !self.program.stages_using(variable).is_empty();
        let span = shader.span_of(variable);
        if global.space == AddressSpace::Immediate && is_used {
            let message = "the graph cannot set the shader's immediate data";
            let finding = Finding::on_pass(Lint::BindingMismatch, self.decl, message)
                .excerpt(shader.source.excerpt(span, "declared here"))
                .help("make it a `var<uniform>`");
            self.findings.push(finding);
        }
        let group = global.binding.as_ref()?.group;
        if self.decl.fields.iter().any(|field| field.role == Role::Bind { group }) {
            return None;
        }
        let writes = |access: StorageAccess| access != StorageAccess::LOAD;
        let supply = match (global.space, shader.type_of(variable)) {
            (_, TypeInner::Sampler { .. }) => {
                let field = self.claim(shader.name(variable));
                Supply::Sampler(
                    field.filter(|&f| self.expect_role(f, "sampler", "a sampler", span)),
                )
            }
            (_, &TypeInner::Image { class, .. }) => {
                let written = matches!(class, ImageClass::Storage { access, .. } if writes(access));
                self.resource(variable, Holds::Target, written, is_used)?
            }
            (AddressSpace::Storage { access }, _) => {
                self.resource(variable, Holds::Buffer, writes(access), is_used)?
            }
            (AddressSpace::Uniform, _) => self.uniform(variable, is_used)?,
            _ => {
                self.want(shader.name(variable), "bind(group = …)", span, is_used);
                return None;
            }
        };
        is_used.then_some(Binding { variable, supply })
    }

    fn want(&mut self, name: &str, attribute: &'static str, span: naga::Span, is_used: bool) {
        if is_used {
            self.unpaired.push(Unpaired { name: name.to_owned(), attribute, span });
        }
    }

    fn resource(
        &mut self,
        variable: Variable,
        holds: Holds,
        written: bool,
        is_used: bool,
    ) -> Option<Supply> {
        let shader = &self.program.shader;
        let (name, span) = (shader.name(variable), shader.span_of(variable));
        let attribute = if written { "write" } else { "read" };
        let Some(index) = self.claim(name) else {
            self.want(name, attribute, span, is_used);
            return None;
        };
        let what = match (holds, written) {
            (Holds::Target, false) => "a texture",
            (Holds::Target, true) => "a writable storage texture",
            (Holds::Buffer, false) => "a read-only buffer",
            (Holds::Buffer, true) => "a writable buffer",
        };
        if !self.expect_role(index, attribute, what, span) {
            return None;
        }
        if self.decl.fields[index].holds.is_some_and(|given| given != holds) {
            let message = format!("`{name}` is {what} in the shader, but its field's type is not");
            self.mismatch(index, span, message, format!("give the field the type `{holds:?}`"));
        }
        Some(Supply::Resource(index))
    }

    fn uniform(&mut self, variable: Variable, is_used: bool) -> Option<Supply> {
        let shader = &self.program.shader;
        let (name, span) = (shader.name(variable), shader.span_of(variable));
        let ty = shader.module.global_variables[variable].ty;
        let members = match shader.type_of(variable) {
            TypeInner::Struct { members, .. } => members.as_slice(),
            _ => &[],
        };
        // In `var<uniform> exposure: Exposure`, a plain field called `exposure` means the member.
        let is_member = members.iter().any(|member| member.name.as_deref() == Some(name));
        let means_whole = |field: &Field| match &field.role {
            Role::Uniform(Some(UniformType::Struct(..))) => true,
            Role::Uniform(Some(_)) => !is_member,
            _ => true,
        };
        let whole = self.claim(name).filter(|&f| means_whole(&self.decl.fields[f]));
        if let Some(index) = whole {
            if matches!(self.decl.fields[index].role, Role::Read { .. })
                && self.decl.fields[index].holds != Some(Holds::Target)
            {
                return Some(Supply::Resource(index));
            }
            return Some(Supply::Uniform(Vec::from_iter(self.member(index, ty, 0, span))));
        }
        if members.is_empty() {
            self.want(name, "uniform", span, is_used);
        }
        let mut supplied = Vec::new();
        let struct_span = shader.module.types.get_span(ty);
        for (position, member) in members.iter().enumerate() {
            let short = member.name.as_deref().unwrap_or_default();
            let fields = &self.decl.fields;
            let is_uniform = |&f: &usize| matches!(fields[f].role, Role::Uniform(_));
            let field = self.claim(&format!("{name}.{short}"));
            match field.or_else(|| self.claim(short).filter(is_uniform)) {
                // A field that another variable's member of the same name is meant for need not fit this one.
                Some(_) if !is_used => {}
                Some(index) => {
                    supplied.extend(self.member(index, member.ty, member.offset, struct_span))
                }
                None => {
                    let is_read =
                        !is_padding(short) && self.program.reads_member(variable, position);
                    self.want(short, "uniform", struct_span, is_used && is_read);
                }
            }
        }
        Some(Supply::Uniform(supplied))
    }

    fn member(
        &mut self,
        index: usize,
        ty: Handle<naga::Type>,
        offset: u32,
        span: naga::Span,
    ) -> Option<Member> {
        self.expect_role(index, "uniform", "a uniform", span);
        let field = &self.decl.fields[index];
        let Role::Uniform(Some(given)) = &field.role else {
            return None;
        };
        match given.place(&self.program.shader.module, ty, offset) {
            Ok(words) => Some(Member { field: index, words }),
            Err(cause) => {
                let message =
                    format!("the uniform `{}` does not fit the shader: {cause}", field.name);
                self.mismatch(
                    index,
                    span,
                    message,
                    "change one type to match the other".to_owned(),
                );
                None
            }
        }
    }

    fn constants(&mut self) -> Vec<(usize, Handle<naga::Override>)> {
        let module = &self.program.shader.module;
        let mut constants = Vec::new();
        for (handle, constant) in module.overrides.iter() {
            let Some(name) =
                constant.name.as_deref().map(|name| self.program.shader.source.original_name(name))
            else {
                continue;
            };
            let span = module.overrides.get_span(handle);
            let Some(index) = self.claim(name) else {
                let is_needed = constant.init.is_none() && self.program.reads_override(handle);
                self.want(name, "constant", span, is_needed);
                continue;
            };
            self.expect_role(index, "constant", "an `override`", span);
            let wanted = module.types[constant.ty].inner.scalar().and_then(Scalar::of);
            if let (&Role::Constant(Some(given)), Some(wanted)) =
                (&self.decl.fields[index].role, wanted)
                && given != wanted
            {
                let message =
                    format!("the constant `{name}` is `{given}`, and the shader wants `{wanted}`");
                self.mismatch(index, span, message, format!("give the field the type `{wanted}`"));
            }
            constants.push((index, handle));
        }
        constants
    }

    /// Reports what is left on either side, as one finding where a field looks like a slip.
    fn report_leftovers(mut self) {
        let decl = self.decl;
        for (index, field) in decl.fields.iter().enumerate() {
            // A mesh pass's draws may take a buffer as vertices, indices or arguments.
            let feeds_draws = decl.kind == PassKind::Mesh
                && matches!(field.role, Role::Read { .. })
                && field.holds != Some(Holds::Target);
            if self.paired[index] || !binds_by_name(field) || feeds_draws {
                continue;
            }
            let name = field.variable();
            let message = format!("the shader has no variable named `{name}`");
            let finding = Finding::on_field(Lint::BindingMismatch, decl, index, message);
            let slip = words::closest(name, self.unpaired.iter().map(|u| u.name.as_str()));
            let same_kind = |u: &Unpaired| u.attribute == field.role.attribute();
            let meant = self.unpaired.iter().position(|u| Some(u.name.as_str()) == slip);
            self.findings.push(match meant.or_else(|| self.unpaired.iter().position(same_kind)) {
                Some(position) => {
                    let Unpaired { name, span, .. } = self.unpaired.remove(position);
                    finding
                        .excerpt(
                            self.program
                                .shader
                                .source
                                .excerpt(span, format!("`{name}` has no field")),
                        )
                        .help(format!(
                            "did you mean `{name}`? Rename the field, or write `name = \"{name}\"`"
                        ))
                }
                None => finding.help("remove the field, or declare the variable in the shader"),
            });
        }
        for Unpaired { name, attribute, span } in self.unpaired {
            let unmarked = decl.own_data.iter().find(|(field, _)| *field == name);
            let (problem, help) = match unmarked {
                Some(_) => {
                    ("its field has no attribute".to_owned(), format!("mark it `#[{attribute}]`"))
                }
                None => (
                    format!("`{}` has no field for it", decl.name),
                    format!("add a `#[{attribute}]` field named `{name}`"),
                ),
            };
            let message = format!("the shader uses `{name}`, but {problem}");
            let finding = Finding::on_pass(Lint::BindingMismatch, decl, message)
                .at(unmarked.map_or(decl.site, |&(_, site)| site))
                .excerpt(self.program.shader.source.excerpt(span, "declared here"))
                .help(help);
            self.findings.push(finding);
        }
    }
}
