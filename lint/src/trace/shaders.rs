//! Shader modules and pipelines. A shader is parsed when a pass first needs to know about it.

use std::cell::{Cell, OnceCell, RefCell};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use naga::{AddressSpace, ImageClass, StorageAccess, TypeInner};
use rustc_hash::FxHashMap;
use wgpu_types::{Face, FrontFace, PrimitiveTopology};

use super::records::Place;
use super::schema::{self, Geometry, word};
use super::work::{Binding, hash_of};
use super::{Tally, formats};
use crate::frame::state::{ColorState, PipelineState};
use crate::frame::{Field, PassDecl, PassKind, PassType, Role, ShaderDecl};
use crate::shader::analysis::{Coverage, Draw};
use crate::shader::{Shader, Source, Variable};

/// The most bytes of one shader.
const MAX_SHADER: u64 = 1 << 20;
/// The most bytes of all that are parsed, as their IR is many times larger and is kept.
const MAX_PARSED: usize = 4 << 20;

pub(super) struct Module {
    /// Its WGSL file, in the trace's folder.
    file: Option<String>,
    place: Place,
    shader: OnceCell<Option<Arc<Shader>>>,
}

impl Module {
    pub fn new(file: Option<String>, place: Place) -> Self {
        // wgpu writes plain names, and a trace must not lead anywhere else.
        let is_wgsl = |name: &String| {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
            name.strip_suffix(".wgsl").is_some_and(|stem| stem.chars().all(is_plain))
        };
        Self { file: file.filter(is_wgsl), place, shader: OnceCell::new() }
    }
}

pub(super) struct Pipeline {
    pub label: Option<String>,
    /// The module of each stage; `None` where that is unknown.
    pub modules: Vec<Option<Rc<Module>>>,
    /// Its state, unless that alone keeps it from being a fullscreen pass.
    flat: Option<Flat>,
    /// The fullscreen pass that it makes with each number of vertices.
    screens: RefCell<FxHashMap<u32, Option<Rc<Screen>>>>,
}

#[derive(Clone, Debug)]
struct Flat {
    entry: Option<String>,
    vertex: Option<String>,
    state: PipelineState,
    colors: Vec<ColorState>,
}

/// One draw that is proven to span its target.
pub(super) struct Screen {
    /// Equal for equal shaders and state.
    pub key: u64,
    pub shader: Arc<Shader>,
    pub decl: ShaderDecl,
    pub state: PipelineState,
    pub colors: Vec<ColorState>,
    /// The variable at each `@group` and `@binding`.
    pub variables: FxHashMap<Binding, Variable>,
    /// Those of them that its stages use.
    pub used: Vec<Binding>,
    /// Whether it replaces every pixel of each colour attachment.
    pub covers: Vec<bool>,
}

impl Pipeline {
    pub fn new(label: Option<String>, modules: Vec<Option<Rc<Module>>>) -> Self {
        Self { label, modules, flat: None, screens: RefCell::default() }
    }

    pub fn render(desc: &schema::RenderPipeline<'_>, modules: Vec<Option<Rc<Module>>>) -> Self {
        Self { flat: Flat::of(desc), ..Self::new(schema::label(desc.label), modules) }
    }
}

impl Flat {
    fn of(desc: &schema::RenderPipeline<'_>) -> Option<Self> {
        let (Geometry::Vertex(vertex), Some(fragment)) = (&desc.vertex, &desc.fragment) else {
            return None;
        };
        let (primitive, samples) = (&desc.primitive, &desc.multisample);
        let triangles = [PrimitiveTopology::TriangleList, PrimitiveTopology::TriangleStrip];
        let state = PipelineState {
            topology: formats::named(word(primitive.topology), &triangles)?,
            front_face: formats::named(
                word(primitive.front_face),
                &[FrontFace::Ccw, FrontFace::Cw],
            )?,
            cull: primitive
                .cull_mode
                .map(|face| if word(face) == "front" { Face::Front } else { Face::Back }),
            alpha_to_coverage: samples.alpha_to_coverage_enabled,
            ..PipelineState::default()
        };
        let colors = fragment.targets.iter().map(|target| formats::color_state(target.as_ref()?));
        let is_flat = vertex.buffers.is_empty()
            && word(primitive.polygon_mode) == "fill"
            && samples.mask as u32 == u32::MAX;
        is_flat.then_some(Self {
            entry: fragment.stage.entry_point.clone(),
            vertex: vertex.stage.entry_point.clone(),
            state,
            colors: colors.collect::<Option<_>>()?,
        })
    }
}

/// The shaders of one trace, each text parsed once.
pub(super) struct Shaders {
    folder: PathBuf,
    parsed: RefCell<FxHashMap<u64, Option<Arc<Shader>>>>,
    parsed_bytes: Cell<usize>,
    pub unanalysed: Cell<Tally>,
}

impl Shaders {
    pub fn new(folder: &Path) -> Self {
        let (parsed, parsed_bytes, unanalysed) = Default::default();
        Self { folder: folder.to_owned(), parsed, parsed_bytes, unanalysed }
    }

    fn shader<'m>(&self, module: &'m Module) -> Option<&'m Arc<Shader>> {
        let load = || {
            let shader = self.load(module);
            if shader.is_none() {
                let mut tally = self.unanalysed.get();
                tally.add(1, module.place.site);
                self.unanalysed.set(tally);
            }
            shader
        };
        module.shader.get_or_init(load).as_ref()
    }

    fn load(&self, module: &Module) -> Option<Arc<Shader>> {
        let (path, mut text) = (self.folder.join(module.file.as_ref()?), String::new());
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_SHADER)?;
        std::fs::File::open(&path).ok()?.take(MAX_SHADER).read_to_string(&mut text).ok()?;
        self.parse(&path.to_string_lossy(), &text)
    }

    fn parse(&self, name: &str, text: &str) -> Option<Arc<Shader>> {
        let parse = || {
            self.parsed_bytes.update(|bytes| bytes.saturating_add(text.len()));
            let source = (self.parsed_bytes.get() <= MAX_PARSED).then(|| Source::new(name, text));
            Shader::parse(source?).ok().map(Arc::new)
        };
        self.parsed.borrow_mut().entry(hash_of(text)).or_insert_with(parse).clone()
    }

    /// Whether `pipeline` may write what is bound at `binding`.
    pub fn may_write(&self, pipeline: &Pipeline, (group, binding): Binding) -> bool {
        let writes = |shader: &Arc<Shader>| {
            shader.module.global_variables.iter().any(|(variable, global)| {
                let access = match (global.space, shader.type_of(variable)) {
                    (AddressSpace::Storage { access }, _)
                    | (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => {
                        access
                    }
                    (_, TypeInner::BindingArray { .. }) => StorageAccess::STORE,
                    _ => StorageAccess::LOAD,
                };
                access != StorageAccess::LOAD
                    && global.binding == Some(naga::ResourceBinding { group, binding })
            })
        };
        let mut modules = pipeline.modules.iter();
        modules.any(|module| module.as_ref().and_then(|m| self.shader(m)).is_none_or(writes))
    }

    /// The fullscreen pass that `pipeline` makes of `vertices`, if it makes one.
    pub fn screen(&self, pipeline: &Pipeline, vertices: u32) -> Option<Rc<Screen>> {
        let analyse = || self.analyse(pipeline, vertices).map(Rc::new);
        pipeline.screens.borrow_mut().entry(vertices).or_insert_with(analyse).clone()
    }

    fn analyse(&self, pipeline: &Pipeline, vertices: u32) -> Option<Screen> {
        let (flat, [Some(first), Some(second)]) = (pipeline.flat.as_ref()?, &pipeline.modules[..])
        else {
            return None;
        };
        let (vertex, fragment) = (self.shader(first)?, self.shader(second)?);
        // The analysis takes one module. With the fragment stage first, its lines keep their numbers.
        let shader = match Arc::ptr_eq(vertex, fragment) {
            true => fragment.clone(),
            false => {
                let joined = format!("{}\n{}", fragment.source.text, vertex.source.text);
                self.parse(&fragment.source.name, &joined)?
            }
        };
        let Flat { entry, vertex, state, colors } = flat.clone();
        let decl = ShaderDecl { entry, vertex, vertices: Some(vertices), ..ShaderDecl::default() };
        let mut trial = PassDecl::new("", PassKind::Fullscreen, decl.site);
        (trial.shader, trial.state) = (Some(decl.clone()), state.clone());
        trial
            .fields
            .extend(colors.iter().map(|&color| Field::new("", Role::Color(color), decl.site)));
        let trial = PassType::observed(trial, Some(shader.clone()));
        let program = trial.program.as_ref()?;
        let (analysis, mut variables, mut used) =
            (&program.analysis, FxHashMap::default(), Vec::new());
        for (variable, global) in shader.module.global_variables.iter() {
            let Some(at) = &global.binding else { continue };
            let is_used = !program.stages_using(variable).is_empty();
            // One field stands for one texture, and so not for an array of them.
            if is_used && matches!(shader.type_of(variable), TypeInner::BindingArray { .. }) {
                return None;
            }
            used.extend(is_used.then_some((at.group, at.binding)));
            // Variables of other entry points may share the place.
            if is_used || !variables.contains_key(&(at.group, at.binding)) {
                variables.insert((at.group, at.binding), variable);
            }
        }
        let draw = Draw { vertices, topology: state.topology };
        let spans = matches!(&analysis.coverage, Coverage::Full(screen) if screen.draw == draw);
        (spans && !analysis.side_effects).then(|| Screen {
            key: hash_of((&shader.source.text, format!("{flat:?}"), vertices)),
            covers: (0..colors.len()).map(|field| trial.gap(field, |_| true).is_none()).collect(),
            variables,
            used,
            shader,
            decl,
            state,
            colors,
        })
    }
}
