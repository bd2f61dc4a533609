//! Reads a pass struct. The macros and the command line share this one parser.

use std::path::Path;

use syn::ext::IdentExt;
use syn::{Attribute, Ident, LitStr, Meta};

use super::arguments::{Reader, last_name};
use super::field::{self, FIELD_ATTRIBUTES, FieldSyntax};
use super::settings::{self, Setting};
use super::shaders::{Shaders, Wanted};
use crate::frame::{Holds, PassDecl, PassKind, PassType, Role, ShaderDecl};
use crate::rules::{Finding, Levels, Lint};
use crate::shader::ShaderError;
use crate::words;

/// The attributes that declare a pass.
pub(super) const PASS_ATTRIBUTES: [&str; 3] = ["raster_pass", "compute_pass", "raw_pass"];

/// A pass struct, read.
pub struct PassSyntax {
    /// What it declares, as far as that is known without running anything.
    pub decl: PassDecl,
    /// Its shader.
    pub shader: Option<ShaderSyntax>,
    /// Its shader defs, with their values.
    pub defs: Vec<(String, Option<String>)>,
    /// Its pipeline options.
    pub settings: Vec<Setting>,
    /// One for each of `decl`'s fields.
    pub fields: Vec<FieldSyntax>,
    /// What is wrong with its attributes.
    pub findings: Vec<Finding>,
}

/// Where a pass's shader is.
pub enum ShaderSyntax {
    /// In a file, relative to the Rust file.
    File(LitStr),
    /// In the attribute.
    Inline(LitStr),
}

impl PassSyntax {
    /// Reads the struct `name`, which stands in `file` under `attribute`.
    pub fn read(file: &'static str, attribute: &Meta, name: &Ident, fields: &syn::Fields) -> Self {
        let mut reader = Reader::new(file);
        let kind = match last_name(attribute.path()).as_str() {
            "compute_pass" => PassKind::Compute,
            "raw_pass" => PassKind::Raw,
            _ => PassKind::Draw,
        };
        let mut pass = Self {
            decl: PassDecl::new(&name.unraw().to_string(), kind, reader.site(name)),
            shader: None,
            defs: Vec::new(),
            settings: Vec::new(),
            fields: Vec::new(),
            findings: Vec::new(),
        };
        let color_settings = pass.read_options(&mut reader, attribute, name);
        if let syn::Fields::Unnamed(_) = fields {
            reader.error(
                name,
                "a pass's fields need names",
                "write `struct Name { field: Target }`",
            );
        }
        for (mut field, mut syntax) in
            fields.iter().filter_map(|field| field::read(&mut reader, field))
        {
            if let Role::Color(color) = &mut field.role {
                syntax.settings.splice(..0, color_settings.iter().cloned());
                syntax
                    .settings
                    .iter()
                    .for_each(|setting| setting.apply_to_color(color, &mut pass.decl.state));
            }
            pass.decl.fields.push(field);
            pass.fields.push(syntax);
        }
        pass.note_own_data(&mut reader, fields);
        pass.link_resolves(&mut reader);
        pass.check_fields(&mut reader, name, fields);
        pass.findings = reader.findings;
        pass
    }

    /// Reads the pass's own arguments, and returns those that are for its colour fields.
    fn read_options(
        &mut self,
        reader: &mut Reader,
        attribute: &Meta,
        name: &Ident,
    ) -> Vec<Setting> {
        let known = match self.decl.kind {
            PassKind::Raw => Vec::new(),
            PassKind::Compute => vec!["shader", "wgsl", "entry", "defs"],
            _ => [
                &["shader", "wgsl", "mesh", "entry", "vertex", "vertices", "defs"][..],
                &settings::COLOR,
                &settings::PIPELINE,
            ]
            .concat(),
        };
        let (arguments, levels) = reader.arguments(attribute, &known);
        self.decl.levels = levels;
        let (mut shader, mut color_settings, mut is_mesh) =
            (ShaderDecl::default(), Vec::new(), false);
        for (option, argument) in &arguments {
            match option.as_str() {
                "shader" | "wgsl" if self.shader.is_some() => reader.error(
                    argument.path(),
                    "a pass has one shader",
                    "keep `shader` or `wgsl`",
                ),
                "shader" => self.shader = reader.string(argument).map(ShaderSyntax::File),
                "wgsl" => self.shader = reader.string(argument).map(ShaderSyntax::Inline),
                "entry" => shader.entry = reader.string(argument).map(|text| text.value()),
                "vertex" => shader.vertex = reader.string(argument).map(|text| text.value()),
                "vertices" => shader.vertices = reader.number(argument),
                "defs" => self.defs = reader.defs(argument),
                "mesh" => {
                    reader.flag(argument);
                    is_mesh = true;
                }
                _ if settings::COLOR.contains(&option.as_str()) => {
                    color_settings.extend(Setting::read(reader, argument))
                }
                _ => self.settings.extend(Setting::read(reader, argument)),
            }
        }
        self.settings.iter().for_each(|setting| setting.apply_to_pipeline(&mut self.decl.state));
        match &self.shader {
            Some(ShaderSyntax::File(text) | ShaderSyntax::Inline(text)) => {
                shader.site = reader.site(text);
                self.decl.shader = Some(shader);
                if self.decl.kind == PassKind::Draw {
                    self.decl.kind = if is_mesh { PassKind::Mesh } else { PassKind::Fullscreen };
                }
            }
            None if !reader.findings.is_empty() => {}
            None if self.decl.kind == PassKind::Compute => {
                reader.error(name, "a compute pass needs a shader", "add `shader = \"….wgsl\"`")
            }
            None if let Some((option, argument)) = arguments.first() => {
                reader.error(
                    argument.path(),
                    format!("`{option}` needs a shader"),
                    "add `shader = \"….wgsl\"`; without one, your own pipelines hold the state",
                );
            }
            None => {}
        }
        color_settings
    }

    fn note_own_data(&mut self, reader: &mut Reader, fields: &syn::Fields) {
        for field in
            fields.iter().filter(|field| !field.attrs.iter().any(field::is_field_attribute))
        {
            let Some(ident) = &field.ident else { continue };
            let (name, site) = (ident.unraw().to_string(), reader.site(ident));
            // The type is only spelled `Target`, and could be one of the user's own.
            if field::holds(&field.ty) == Some(Holds::Target) {
                let message = format!(
                    "`{name}` has no attribute, so the graph does not know that the pass uses it"
                );
                let finding = Finding::on_pass(Lint::UnmarkedTarget, &self.decl, message).at(site);
                reader
                    .findings
                    .push(finding.help("mark it `#[color]`, `#[depth]`, `#[read]` or `#[write]`"));
            }
            self.decl.own_data.push((name, site));
        }
    }

    fn link_resolves(&mut self, reader: &mut Reader) {
        let colors: Vec<_> =
            self.decl.colors().map(|(index, field)| (index, field.name.clone())).collect();
        let mut resolved = Vec::new();
        for (field, syntax) in self.decl.fields.iter_mut().zip(&self.fields) {
            let Role::Resolve { color } = &mut field.role else { continue };
            let Some(source) = &syntax.resolves else {
                reader.error(
                    &syntax.attribute,
                    "`#[resolve]` does not say which colour field it resolves",
                    "name it, as in `#[resolve(color)]`",
                );
                continue;
            };
            let name = last_name(source.path());
            match colors.iter().find(|(_, color)| *color == name.trim_start_matches("r#")) {
                Some((index, _)) if resolved.contains(index) => reader.error(
                    source,
                    format!("`{name}` is resolved twice"),
                    "copy the resolved target instead",
                ),
                Some(&(index, _)) => {
                    *color = index;
                    resolved.push(index);
                }
                None if colors.is_empty() => reader.error(
                    source,
                    "there is no colour field to resolve",
                    "add a `#[color]` field",
                ),
                None => {
                    let names: Vec<_> = colors.iter().map(|(_, name)| name.as_str()).collect();
                    reader.error(
                        source,
                        format!("there is no colour field named `{name}`"),
                        words::suggest(&name, &names),
                    );
                }
            }
        }
    }

    /// Checks that the fields suit the kind of pass, and each other.
    fn check_fields(&self, reader: &mut Reader, name: &Ident, all: &syn::Fields) {
        let (decl, kind) = (&self.decl, self.decl.kind);
        // After one mistake, these would only be its echoes.
        if reader.findings.iter().any(|f| f.lint == Lint::InvalidAttribute)
            || all.iter().flat_map(|field| &field.attrs).any(|a| misspelt(a).is_some())
        {
            return;
        }
        for (index, (field, syntax)) in decl.fields.iter().zip(&self.fields).enumerate() {
            let (attribute, at) = (field.role.attribute(), &syntax.attribute);
            let earlier = &decl.fields[..index];
            let is_attachment = decl.slot(index).is_some();
            let binds = !is_attachment
                && !matches!(field.role, Role::Resolve { .. } | Role::Dispatch | Role::Bind { .. });
            match (&field.role, kind) {
                (Role::Depth { .. } | Role::Stencil | Role::Dispatch, _)
                    if earlier.iter().any(|other| other.role.attribute() == attribute) =>
                {
                    reader.error(
                        at,
                        format!("a pass has one `#[{attribute}]` field"),
                        "remove this one",
                    );
                }
                (Role::Bind { .. }, _) if earlier.iter().any(|other| other.role == field.role) => {
                    reader.error(at, "this group is bound twice", "remove one")
                }
                (Role::Dispatch, PassKind::Compute) => {}
                (Role::Dispatch, _) => {
                    reader.error(at, "only a compute pass is dispatched", "use `#[compute_pass]`")
                }
                (
                    Role::Color(_) | Role::Depth { .. } | Role::Stencil | Role::Resolve { .. },
                    PassKind::Compute,
                ) => {
                    reader.error(
                        at,
                        "a compute pass has no attachments",
                        "write to a storage texture with `#[write]`",
                    );
                }
                (Role::Resolve { .. }, PassKind::Raw) => reader.error(
                    at,
                    "a raw pass resolves by itself",
                    "declare the target with `#[write]`",
                ),
                (role, PassKind::Raw)
                    if is_attachment
                        && *role != (Role::Depth { read_only: true })
                        && (field.load.is_none() || field.store.is_none()) =>
                {
                    reader.error(
                        at,
                        "the ops of a raw pass cannot be inferred",
                        "write both `load` and `store`, as its render passes use them",
                    );
                }
                (
                    Role::Uniform(_) | Role::Constant(_) | Role::Sampler(_) | Role::Bind { .. },
                    PassKind::Draw | PassKind::Raw,
                ) => {
                    reader.error(
                        at,
                        format!("`#[{attribute}]` needs a shader to bind to"),
                        "name a shader, or remove the attribute and bind the value yourself",
                    );
                }
                (Role::Read { pixel: Some(_) }, PassKind::Draw | PassKind::Raw) => {
                    reader.error(
                        at,
                        "`pixel` cannot be checked without a shader",
                        "name a shader, or write just `#[read]`",
                    );
                }
                (Role::Color(_), PassKind::Draw | PassKind::Raw) if !syntax.settings.is_empty() => {
                    reader.error(
                        &syntax.settings[0].name,
                        "your own pipelines hold the blend state",
                        "remove it, or name a shader",
                    );
                }
                _ if binds
                    && decl.shader.is_some()
                    && earlier.iter().enumerate().any(|(i, other)| {
                        decl.slot(i).is_none() && other.variable() == field.variable()
                    }) =>
                {
                    reader.error(
                        &syntax.ident,
                        format!("two fields bind `{}`", field.variable()),
                        "remove one",
                    );
                }
                _ => {}
            }
        }
        let is_raster = matches!(kind, PassKind::Draw | PassKind::Mesh | PassKind::Fullscreen);
        if is_raster && (0..decl.fields.len()).all(|index| decl.slot(index).is_none()) {
            reader.error(
                name,
                format!("`{name}` has nothing to draw to"),
                "add a `#[color]` or `#[depth]` field",
            );
        }
        for setting in &self.settings {
            let option = setting.name.to_string();
            let needed = ["depth", "stencil"].into_iter().find(|aspect| option.starts_with(aspect));
            if let Some(aspect) = needed
                .filter(|&aspect| decl.fields.iter().all(|field| field.role.attribute() != aspect))
            {
                reader.error(
                    &setting.name,
                    format!("`{option}` has no effect without a {aspect} attachment"),
                    format!("add a `#[{aspect}]` field"),
                );
            }
        }
    }

    /// Loads the shader, relative to the Rust file at `path`, and checks the pass against it.
    /// The findings about its attributes come first among the type's.
    pub fn check(&self, path: &Path, shaders: &Shaders) -> PassType {
        let is_sound = self.findings.iter().all(|finding| finding.lint != Lint::InvalidAttribute);
        let wanted = self.shader.as_ref().filter(|_| is_sound).map(|shader| {
            let (path, inline) = match shader {
                ShaderSyntax::Inline(text) => {
                    (path.with_extension("wgsl"), Some((self.shader_name(), text.value())))
                }
                ShaderSyntax::File(name) => (path.with_file_name("").join(name.value()), None),
            };
            Wanted { path, inline, defs: self.defs.clone() }
        });
        let decl = &self.decl;
        let with = |shader| PassType::with_shader(decl.clone(), shader);
        let mut ty = crate::with_deep_stack(|| with(wanted.map(|wanted| shaders.get(wanted))))
            .unwrap_or_else(|message| with(Some(Err(ShaderError::new(message)))));
        ty.findings.splice(..0, self.findings.clone());
        ty
    }

    /// What messages call the shader, where its path on disk is not known.
    pub fn shader_name(&self) -> String {
        match &self.shader {
            Some(ShaderSyntax::File(path)) => path.value(),
            _ => format!("<wgsl of {}>", self.decl.name),
        }
    }
}

/// The field attribute that `attribute` is a slip for, if it is one.
fn misspelt(attribute: &Attribute) -> Option<&'static str> {
    let name = attribute.path().get_ident()?.to_string();
    words::closest(&name, FIELD_ATTRIBUTES).filter(|&meant| meant != name)
}

/// Corrects the misspelt field attributes of a pass struct, with a finding for each.
/// Another crate's derive may own any name, so with one of those, the matter is left to rustc.
pub fn correct_spelling(file: &'static str, item: &mut syn::ItemStruct) -> Vec<Finding> {
    const STANDARD: [&str; 9] =
        ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];
    let mut reader = Reader::new(file);
    let derives = item.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let derived: Vec<_> =
        derives.flat_map(|attribute| Reader::new(file).list(&attribute.meta)).collect();
    if derived.iter().all(|meta| STANDARD.contains(&last_name(meta.path()).as_str())) {
        for attribute in item.fields.iter_mut().flat_map(|field| &mut field.attrs) {
            let Some(meant) = misspelt(attribute) else { continue };
            let typed = attribute.path().segments[0].ident.clone();
            reader.error(
                &typed,
                format!("there is no field attribute `{typed}`"),
                format!("did you mean `{meant}`?"),
            );
            let (Meta::Path(path)
            | Meta::List(syn::MetaList { path, .. })
            | Meta::NameValue(syn::MetaNameValue { path, .. })) = &mut attribute.meta;
            *path = Ident::new(meant, typed.span()).into();
        }
    }
    reader.findings
}

/// Reads the arguments of `#[render_graph]`.
pub fn read_graph_attribute(file: &'static str, attribute: &Meta) -> GraphAttribute {
    let mut reader = Reader::new(file);
    let (arguments, levels) = reader.arguments(attribute, &["budget"]);
    let budget = arguments.first().and_then(|(_, argument)| reader.trips(argument));
    GraphAttribute { levels, budget, findings: reader.findings }
}

/// What `#[render_graph]` says.
pub struct GraphAttribute {
    /// Lint levels.
    pub levels: Levels,
    /// The most trips that the graph may take.
    pub budget: Option<f64>,
    /// What is wrong with the attribute.
    pub findings: Vec<Finding>,
}

/// The parameter of `signature` that is the graph.
pub fn graph_parameter(signature: &syn::Signature) -> Option<&Ident> {
    let syn::FnArg::Typed(typed) = &signature.inputs[graph_position(signature)?] else {
        return None;
    };
    match &*typed.pat {
        syn::Pat::Ident(binding) => Some(&binding.ident),
        _ => None,
    }
}

/// Its index. Of several types named `Graph`, such as a scene's, the path tells which is ours.
pub(super) fn graph_position(signature: &syn::Signature) -> Option<usize> {
    let doubt = |input: &syn::FnArg| {
        let syn::FnArg::Typed(typed) = input else { return None };
        let syn::Type::Path(ty) = field::peel(&typed.ty) else { return None };
        let (is_ours, is_bare) =
            (ty.path.segments[0].ident == "tilewise", ty.path.segments.len() == 1);
        (last_name(&ty.path) == "Graph").then_some((!is_ours, !is_bare))
    };
    let inputs = signature.inputs.iter().enumerate();
    inputs.filter_map(|(index, input)| Some((doubt(input)?, index))).min().map(|(_, index)| index)
}
