//! Passes whose shader is known only at run time.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use tilewise_lint::Site;
use tilewise_lint::frame::state::{ColorState, SamplerState};
use tilewise_lint::frame::{
    Field, Parameter, PassDecl, PassKind, PassType, Role, ShaderDecl, ShaderFile,
};
use tilewise_lint::shader::{Shader, ShaderError, ShaderStage, Source};

use crate::fields::{ConstantField, DispatchField, Fields, ResourceField};
use crate::{ClearValue, Error, Finding, Lint, Pass, Sampler, Target, Uniform};

/// How many ways of filling one pass's fields are remembered.
const MAX_VARIANTS: usize = 64;

/// A fullscreen or compute pass made from WGSL at run time, for editors and filter apps.
///
/// Make it once, and add [`fields`](Self::fields) to the graph each frame. It is analysed,
/// checked and fused as a declared pass is.
#[derive(Debug)]
pub struct DynamicPass {
    name: String,
    shader: ShaderDecl,
    parameters: Vec<Parameter>,
    can_compute: bool,
    variants: Mutex<Vec<Arc<PassType>>>,
}

impl DynamicPass {
    /// A pass that labels and messages call `name`.
    ///
    /// # Errors
    ///
    /// If the shader is invalid. The error shows its line.
    #[track_caller]
    pub fn new(name: &str, wgsl: &str) -> Result<Self, Error> {
        Self::parse(name, Source::new(name, wgsl), None)
    }

    /// A pass from a WGSL file, and named after it. The `hot-reload` feature watches the file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or the shader is invalid.
    #[track_caller]
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, site) = (path.as_ref(), Site::caller());
        let wgsl = std::fs::read_to_string(path).map_err(|error| Error::Graph {
            site,
            cause: format!("cannot read `{}`: {error}", path.display()),
        })?;
        Self::parse(
            &path.file_stem().unwrap_or_default().to_string_lossy(),
            Source::new(&path.to_string_lossy(), &wgsl),
            Some(ShaderFile { path: path.to_owned(), defs: Vec::new() }),
        )
    }

    #[track_caller]
    fn parse(name: &str, source: Source, file: Option<ShaderFile>) -> Result<Self, Error> {
        let site = Site::caller();
        let parsed =
            Shader::parse(source.clone()).map_err(|ShaderError { message, excerpts }| {
                let mut finding = Finding::new(Lint::InvalidShader, site, message);
                (finding.pass, finding.excerpts) = (Some(name.to_owned()), excerpts);
                Error::Incorrect(vec![finding])
            })?;
        let mut entries = parsed.module.entry_points.iter();
        Ok(Self {
            name: name.to_owned(),
            shader: ShaderDecl { source: Some(source), file, site, ..ShaderDecl::default() },
            parameters: Parameter::all(&parsed),
            can_compute: entries.any(|entry| entry.stage == ShaderStage::Compute),
            variants: Mutex::default(),
        })
    }

    /// What the shader declares, for building a user interface.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// One use of the pass, with no field set yet.
    pub fn fields(&self) -> DynamicFields<'_> {
        DynamicFields { pass: self, entry: None, declared: Vec::new(), values: Vec::new() }
    }

    /// The pass type with these fields, which is analysed only the first time.
    fn variant(&self, kind: PassKind, entry: Option<&str>, fields: Vec<Field>) -> Arc<PassType> {
        let mut variants = self.variants.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |ty: &&Arc<PassType>| {
            ty.decl.fields == fields
                && ty.decl.shader.as_ref().is_some_and(|shader| shader.entry.as_deref() == entry)
        };
        if let Some(ty) = variants.iter().find(is_it) {
            return ty.clone();
        }
        let shader = ShaderDecl { entry: entry.map(str::to_owned), ..self.shader.clone() };
        let decl = PassDecl::new(&self.name, kind, self.shader.site);
        variants.truncate(MAX_VARIANTS - 1);
        variants.insert(0, PassType::new(PassDecl { shader: Some(shader), fields, ..decl }).into());
        variants[0].clone()
    }
}

type HandOver<'p> = Box<dyn FnOnce(&Fields<'_, '_>) + 'p>;

/// One use of a [`DynamicPass`]. Each method stands for the field attribute of its name.
/// With a colour it is a fullscreen pass, and without one a compute pass.
#[must_use = "hand it to `g.add`"]
pub struct DynamicFields<'p> {
    pass: &'p DynamicPass,
    entry: Option<&'p str>,
    declared: Vec<Field>,
    values: Vec<HandOver<'p>>,
}

impl<'p> DynamicFields<'p> {
    /// Chooses among several fragment or compute entries.
    pub fn entry(self, name: &'p str) -> Self {
        Self { entry: Some(name), ..self }
    }

    /// Draws the next output location to `target`. Its ops are inferred.
    #[track_caller]
    pub fn color(self, target: Target) -> Self {
        self.blended(target, wgpu::BlendState::REPLACE)
    }

    /// The same, blended with what `target` holds.
    #[track_caller]
    pub fn blended(self, target: Target, blend: wgpu::BlendState) -> Self {
        let colors = self.declared.iter().filter(|field| matches!(field.role, Role::Color(_)));
        let name = format!("color {}", colors.count());
        let role = Role::Color(ColorState { blend, ..ColorState::default() });
        self.set(Field::new(&name, role, Site::caller()), move |fields| {
            fields.attachment(&target, ClearValue::DEFAULT, 0);
        })
    }

    /// Binds a target or a buffer that the shader reads.
    #[track_caller]
    pub fn read(self, name: &str, resource: impl ResourceField + 'p) -> Self {
        self.resource(Field::new(name, Role::Read { pixel: None }, Site::caller()), resource)
    }

    /// Binds a storage texture or buffer that the shader writes.
    #[track_caller]
    pub fn write(self, name: &str, resource: impl ResourceField + 'p) -> Self {
        self.resource(Field::new(name, Role::Write, Site::caller()), resource)
    }

    /// Sets a uniform variable, or a member of one.
    #[track_caller]
    pub fn uniform<U: Uniform + 'p>(self, name: &str, value: U) -> Self {
        let field = Field::new(name, Role::Uniform(Some(U::uniform_type())), Site::caller());
        self.set(field, move |fields| fields.uniform(&value))
    }

    /// Sets an `override`. Each value is a pipeline of its own.
    #[track_caller]
    pub fn constant<C: ConstantField + 'p>(self, name: &str, value: C) -> Self {
        let field = Field::new(name, Role::Constant(Some(C::SCALAR)), Site::caller());
        self.set(field, move |fields| fields.constant(&value))
    }

    /// Describes a sampler other than the default, which is linear and clamped.
    #[track_caller]
    pub fn sampler(self, name: &str, filter: wgpu::FilterMode, address: wgpu::AddressMode) -> Self {
        let role = Role::Sampler(SamplerState { filter, address, ..SamplerState::default() });
        self.set(Field::new(name, role, Site::caller()), |fields| fields.sampler(&Sampler))
    }

    /// Gives workgroup counts, in place of dispatching over the first target that is written.
    #[track_caller]
    pub fn dispatch(self, workgroups: impl DispatchField + 'p) -> Self {
        let field = Field::new("@dispatch", Role::Dispatch, Site::caller());
        self.set(field, move |fields| fields.dispatch(&workgroups))
    }

    fn resource<R: ResourceField + 'p>(self, field: Field, resource: R) -> Self {
        self.set(Field { holds: Some(R::HOLDS), ..field }, move |fields| fields.resource(&resource))
    }

    /// A later value for a name replaces an earlier one.
    fn set(mut self, field: Field, value: impl FnOnce(&Fields<'_, '_>) + 'p) -> Self {
        if let Some(index) = self.declared.iter().position(|other| other.name == field.name) {
            drop((self.declared.remove(index), self.values.remove(index)));
        }
        self.declared.push(field);
        self.values.push(Box::new(value));
        self
    }
}

impl<'a> Pass<'a> for DynamicFields<'_> {
    fn add_to(self, fields: Fields<'_, 'a>) {
        let Self { pass, entry, declared, values } = self;
        let kind = match declared.iter().any(|field| matches!(field.role, Role::Color(_))) {
            true => PassKind::Fullscreen,
            false if pass.can_compute => PassKind::Compute,
            false => {
                let name = &pass.name;
                return fields.fail(&format!("`{name}` has nothing to draw to; call `.color(…)`"));
            }
        };
        values.into_iter().for_each(|hand_over| hand_over(&fields));
        fields.finish(&pass.variant(kind, entry, declared));
    }
}
