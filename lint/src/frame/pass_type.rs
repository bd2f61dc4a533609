//! A declaration joined with its analysed shader.

use std::sync::{Arc, OnceLock};

use wgpu_types::{ColorWrites, CompareFunction, PolygonMode, PrimitiveTopology};

use super::{Interface, PassDecl, PassKind, Role, Slot};
use crate::rules::{self, Finding, Lint};
use crate::shader::analysis::{Coverage, Draw, Primitives};
use crate::shader::reflect::Signal;
use crate::shader::{Program, Shader, ShaderError, fuse};

/// Everything that is known about a pass before it is used in a frame.
#[derive(Debug)]
pub struct PassType {
    /// What the attributes say.
    pub decl: PassDecl,
    /// Its shader's stages, if it has a shader that could be loaded.
    pub program: Option<Program>,
    /// How its fields supply that shader.
    pub interface: Interface,
    /// What is wrong with it, wherever it is used.
    pub findings: Vec<Finding>,
    fusion_obstacle: OnceLock<Option<&'static str>>,
    is_repeatable: OnceLock<bool>,
}

/// Why a pass may leave some of an attachment's earlier contents showing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gap {
    /// Its shader has a reachable `discard`.
    Discard(naga::Span),
    /// It blends.
    Blend,
    /// It masks channels or samples.
    Mask,
    /// It tests depth.
    DepthTest,
    /// It tests stencil.
    StencilTest,
    /// Its vertices leave pixels out.
    Partial,
    /// It may cover everything, but nothing proves it.
    Unproven,
    /// Its source does not say; the renderer will know.
    Unknown,
}

impl PassType {
    /// Loads and analyses the shader of `decl`, and checks one against the other.
    pub fn new(decl: PassDecl) -> Self {
        let source = decl.shader.as_ref().and_then(|shader| shader.source.clone());
        Self::with_shader(decl, source.map(|source| Shader::parse(source).map(Arc::new)))
    }

    /// A pass that wgpu has run, and whose fields therefore fit its shader.
    pub fn observed(decl: PassDecl, shader: Option<Arc<Shader>>) -> Self {
        Self { findings: Vec::new(), ..Self::with_shader(decl, shader.map(Ok)) }
    }

    /// As [`new`](Self::new), with the outcome of loading the shader in some other way.
    pub fn with_shader(decl: PassDecl, shader: Option<Result<Arc<Shader>, ShaderError>>) -> Self {
        let mut findings = Vec::new();
        let program = shader
            .map(|shader| choose_entries(&decl, shader))
            .transpose()
            .unwrap_or_else(|finding| {
                findings.push(*finding);
                None
            });
        let pair = |program| Interface::new(&decl, program, &mut findings);
        let mut ty = Self {
            interface: program.as_ref().map(pair).unwrap_or_default(),
            decl,
            program,
            findings,
            fusion_obstacle: OnceLock::new(),
            is_repeatable: OnceLock::new(),
        };
        ty.findings = rules::check_pass(&ty);
        ty
    }

    /// Whether it may read imported resources that it does not declare.
    pub(crate) fn has_unseen_reads(&self) -> bool {
        use PassKind::*;
        matches!(self.decl.kind, Draw | Mesh | Raw | Unknown) || self.has_own_groups()
    }

    /// Whether it may matter even if nothing uses what it declares as written.
    pub(crate) fn has_unseen_effects(&self) -> bool {
        use PassKind::*;
        let writes = self.program.as_ref().is_none_or(|p| p.analysis.side_effects);
        matches!(self.decl.kind, Draw | Raw | Readback | Unknown)
            || (self.has_own_groups() && writes)
    }

    /// What keeps its shader out of any fused one. Finding out takes a trial, so it is done once.
    pub(crate) fn fusion_obstacle(&self) -> Option<&'static str> {
        *self.fusion_obstacle.get_or_init(|| fuse::obstacle(self.program.as_ref()?))
    }

    /// Whether its shader gives the same result when another fragment runs it for a tap.
    pub(crate) fn is_repeatable(&self) -> bool {
        *self.is_repeatable.get_or_init(|| self.program.as_ref().is_some_and(fuse::is_repeatable))
    }

    /// The lowest `@group` that no `#[bind]` field takes.
    pub(crate) fn free_group(&self) -> u32 {
        (0..).find(|&group| !self.has(|role| *role == Role::Bind { group })).unwrap_or_default()
    }

    /// Whether it has a `#[bind]` field.
    pub(crate) fn has_own_groups(&self) -> bool {
        self.has(|role| matches!(role, Role::Bind { .. }))
    }

    /// Whether some field has a role that passes `test`.
    pub fn has(&self, test: impl Fn(&Role) -> bool) -> bool {
        self.decl.fields.iter().any(|field| test(&field.role))
    }

    /// The fragment stage's colour outputs.
    pub fn outputs(&self) -> Vec<Signal> {
        let outputs = |p: &Program| Some(p.shader.outputs(p.fragment?));
        self.program.as_ref().and_then(outputs).unwrap_or_default()
    }

    /// The draw call of a fullscreen pass, unless it can neither be found nor is stated.
    pub fn draw(&self) -> Option<Draw> {
        let found = match &self.program.as_ref()?.analysis.coverage {
            Coverage::Full(screen) => Some(screen.draw),
            Coverage::Partial(draw) => Some(*draw),
            Coverage::Unknown(draw) => *draw,
        };
        let stated = self.decl.shader.as_ref()?.vertices;
        let topology = match (self.decl.state.topology, found) {
            (PrimitiveTopology::TriangleList, Some(found)) => found.topology,
            (stated, _) => stated,
        };
        Some(Draw { vertices: stated.or(found.map(|draw| draw.vertices))?, topology })
    }

    /// Why the pass may leave some of the attachment in `field` as it was. `None` if it cannot.
    /// `is_given` says whether a field holds a target, and not `None`.
    pub fn gap(&self, field: usize, is_given: impl Fn(usize) -> bool) -> Option<Gap> {
        let (decl, state) = (&self.decl, &self.decl.state);
        if !matches!(decl.kind, PassKind::Fullscreen | PassKind::Mesh) {
            return Some(Gap::Unproven);
        }
        let Some(Program { analysis, .. }) = &self.program else {
            return Some(Gap::Unknown);
        };
        let role = &decl.fields[field].role;
        let tests_stencil = [state.stencil.front, state.stencil.back]
            .iter()
            .any(|face| face.compare != CompareFunction::Always);
        let attaches = |slot| {
            (0..decl.fields.len()).any(|index| decl.slot(index) == Some(slot) && is_given(index))
        };
        let drawn_as_analysed = |draw: Draw| self.draw() == Some(draw);
        let discard = analysis.discard.filter(|_| !analysis.discard_is_assumed);
        Some(match (role, &analysis.coverage) {
            _ if let Some(span) = discard => Gap::Discard(span),
            (Role::Color(color), _) if color.blends() => Gap::Blend,
            (Role::Color(color), _) if color.write_mask != ColorWrites::ALL => Gap::Mask,
            _ if analysis.writes_sample_mask || state.alpha_to_coverage => Gap::Mask,
            _ if attaches(Slot::Depth) && state.depth_compare != CompareFunction::Always => {
                Gap::DepthTest
            }
            _ if attaches(Slot::Stencil) && tests_stencil => Gap::StencilTest,
            _ if decl.kind == PassKind::Mesh => Gap::Unproven,
            _ if state.partly_unknown => Gap::Unknown,
            (_, &Coverage::Partial(draw)) if drawn_as_analysed(draw) => Gap::Partial,
            _ if analysis.discard_is_assumed => Gap::Unproven,
            _ if state.cull.is_some() || state.polygon_mode != PolygonMode::Fill => Gap::Unproven,
            (Role::Depth { read_only }, _) if *read_only || !state.depth_write => Gap::Unproven,
            (Role::Color(_) | Role::Depth { .. }, Coverage::Full(screen))
                if drawn_as_analysed(screen.draw) =>
            {
                return None;
            }
            _ => Gap::Unproven,
        })
    }
}

impl Gap {
    /// What the pass does, as a phrase that follows its name.
    pub(crate) fn phrase(self) -> &'static str {
        match self {
            Self::Discard(_) => "can discard fragments",
            Self::Blend => "blends with what is there",
            Self::Mask => "masks channels or samples",
            Self::DepthTest => "tests depth",
            Self::StencilTest => "tests stencil",
            Self::Partial => "leaves some pixels uncovered",
            Self::Unproven | Self::Unknown => "is not proven to cover every pixel",
        }
    }
}

fn choose_entries(
    decl: &PassDecl,
    loaded: Result<Arc<Shader>, ShaderError>,
) -> Result<Program, Box<Finding>> {
    let shader = decl.shader.clone().unwrap_or_default();
    let invalid = |message| Finding::on_pass(Lint::InvalidShader, decl, message).at(shader.site);
    let loaded =
        loaded.map_err(|error| Finding { excerpts: error.excerpts, ..invalid(error.message) })?;
    let primitives = Primitives::of(decl.state.topology, decl.state.polygon_mode);
    let program = Program::new(loaded, shader.entries(decl.kind, primitives));
    Ok(program.map_err(|error| invalid(error.to_string()))?)
}
