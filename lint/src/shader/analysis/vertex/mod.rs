//! The vertex stage: what it covers, and what it hands to each fragment.

mod draw;
mod geometry;
mod outputs;
mod varyings;

use naga::{Binding, BuiltIn};

pub use self::varyings::Varyings;

use self::outputs::{Layout, Vertex};
use super::domain::{Number, Value};
use super::findings::Findings;
use super::interpreter::{Interpreter, Mode};
use super::{Coverage, Draw, Primitives, Screen, VertexStage};
use crate::shader::Shader;

/// The most vertices that are run one by one.
const MAX_VERTICES: u32 = 64;

/// What a vertex stage draws.
pub struct Drawn {
    /// The pixels that it reaches.
    pub coverage: Coverage,
    /// Its outputs at each of them.
    pub varyings: Varyings,
}

impl Drawn {
    /// Nothing is known but perhaps the draw.
    pub fn unknown(draw: Option<Draw>) -> Self {
        Self { coverage: Coverage::Unknown(draw), varyings: Varyings::default() }
    }

    /// Runs `stage`. Its reads go to `findings` if it is in `home`, the fragment stage's module.
    pub fn by(stage: VertexStage<'_>, home: &Shader, findings: &mut Findings) -> Self {
        let (shader, entry) = match stage {
            VertexStage::BuiltIn => {
                let (layout, vertices) = outputs::built_in();
                return Self::of(draw::list(3), &layout, vertices);
            }
            VertexStage::Fullscreen { shader, entry, .. } | VertexStage::Mesh { shader, entry } => {
                (shader, entry)
            }
        };
        let mut foreign = Findings::default();
        let interpreter = match std::ptr::eq(shader, home) {
            true => Interpreter::new(shader, entry, Mode::Shared, findings),
            false => Interpreter::new(shader, entry, Mode::Foreign, &mut foreign),
        };
        let mut runs = Runs {
            interpreter,
            layout: Layout::of(shader, entry),
            vertices: Vec::new(),
            table_len: None,
            gave_up: false,
        };
        let mut drawn = match stage {
            VertexStage::Fullscreen { vertices, .. } => runs.fullscreen(vertices),
            _ => Self::unknown(None),
        };
        if !runs.gave_up && !drawn.varyings.is_complete() {
            let any = runs.interpreter.run_any_vertex();
            drawn.varyings.any_vertex = any.map(|result| runs.layout.vertex(&result));
        }
        findings.side_effects |= foreign.side_effects;
        drawn
    }

    /// What still holds if the vertices make `primitives`.
    pub fn made_into(self, primitives: Primitives) -> Self {
        match (primitives, &self.coverage) {
            (Primitives::Triangles, _) => self,
            (_, Coverage::Full(screen)) => Self::unknown(Some(screen.draw)),
            _ => Self { varyings: Varyings::default(), ..self },
        }
    }

    /// What `draw` makes of `vertices`.
    fn of(draw: Draw, layout: &Layout, vertices: Vec<Vertex>) -> Self {
        let points = outputs::points(&vertices);
        let reach = points.as_ref().map(|p| geometry::reach(p, draw.topology));
        let w = outputs::common_w(&vertices);
        let in_range = w.is_some_and(|w| vertices.iter().all(|v| v.depth().is_within(0.0, w)));
        let clipped_away = w.is_some_and(|w| {
            vertices.iter().all(|v| v.depth().hi < 0.0) || vertices.iter().all(|v| v.depth().lo > w)
        });
        let positions = vertices.iter().map(Vertex::clip_position).collect();
        let varyings = Varyings::of(vertices, points.filter(|_| w.is_some()));
        let coverage = match (reach, positions) {
            (Some(reach), Some(positions)) if reach.exactly_once && in_range && !layout.clips => {
                Coverage::Full(Screen { draw, positions, varyings: varyings.planes(layout) })
            }
            _ if clipped_away || reach.is_some_and(|r| r.leaves_gap()) => Coverage::Partial(draw),
            _ => Coverage::Unknown(Some(draw)),
        };
        Self { coverage, varyings }
    }
}

/// Runs a vertex entry for one index after another, as far as is needed.
struct Runs<'a> {
    interpreter: Interpreter<'a>,
    layout: Layout,
    vertices: Vec<Vertex>,
    /// The first index that is past the end of one of the shader's tables.
    table_len: Option<u32>,
    gave_up: bool,
}

impl Runs<'_> {
    fn fullscreen(&mut self, count: Option<u32>) -> Drawn {
        let draw = match count {
            Some(count) => Some(draw::with_count(self, count)),
            None => draw::find(self),
        };
        match draw {
            Some(draw) if self.first(draw.vertices).is_some() => {
                let mut vertices = std::mem::take(&mut self.vertices);
                vertices.truncate(draw.vertices as usize);
                Drawn::of(draw, &self.layout, vertices)
            }
            _ => Drawn::unknown(draw),
        }
    }

    /// The first `count` vertices.
    fn first(&mut self, count: u32) -> Option<&[Vertex]> {
        while self.vertices.len() < count as usize {
            if self.gave_up || count > MAX_VERTICES {
                return None;
            }
            let index = self.vertices.len() as u32;
            let result = self.interpreter.run(&|binding, _| match binding {
                Binding::BuiltIn(BuiltIn::VertexIndex) => Value::of(Number::exact(index.into())),
                Binding::BuiltIn(BuiltIn::InstanceIndex) => Value::ZERO,
                _ => Value::UNKNOWN,
            });
            self.gave_up = result.is_none();
            if self.interpreter.overran() {
                self.table_len.get_or_insert(index);
            }
            self.vertices.push(self.layout.vertex(&result?));
        }
        Some(&self.vertices[..count as usize])
    }
}
