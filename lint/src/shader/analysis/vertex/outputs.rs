//! What a vertex entry returns for one vertex.

use naga::{Binding, BuiltIn, Interpolation, TypeInner};

use super::geometry::Point;
use crate::shader::Shader;
use crate::shader::analysis::domain::{Interval, Number, Scalar, Sizes, ULP, Value};
use crate::shader::analysis::inputs;

/// The relative error that a position may have and still count as known.
pub const POSITION_ERROR: f64 = 4.0 * ULP;

/// A vertex entry's interface.
#[derive(Debug, Default)]
pub struct Layout {
    /// The member that holds the position, unless that is the whole result.
    position: Option<usize>,
    /// The outputs that have a location.
    pub outputs: Vec<Output>,
    /// It has clip or cull distances, which can cut pixels away.
    pub clips: bool,
    /// It takes the vertex index.
    pub indexed: bool,
}

/// An output with a location.
#[derive(Debug)]
pub struct Output {
    member: usize,
    /// Its `@location`.
    pub location: u32,
    /// How many components it has.
    pub len: usize,
    /// Whether they are floats.
    pub float: bool,
    /// Whether it is not interpolated.
    pub flat: bool,
}

/// One vertex's outputs.
#[derive(Debug)]
pub struct Vertex {
    /// The clip position.
    pub position: Value,
    /// The others, each with its location.
    pub outputs: Vec<(u32, Value)>,
}

impl Layout {
    /// The interface of the entry point at index `entry`.
    pub fn of(shader: &Shader, entry: usize) -> Self {
        let (module, function) = (&shader.module, &shader.module.entry_points[entry].function);
        let mut layout = Self {
            indexed: inputs::arguments(module, function)
                .any(|port| port.binding.to_built_in() == Some(BuiltIn::VertexIndex)),
            ..Self::default()
        };
        for port in inputs::outputs(module, function) {
            match *port.binding {
                Binding::BuiltIn(BuiltIn::Position { .. }) => layout.position = port.member,
                Binding::BuiltIn(BuiltIn::ClipDistances | BuiltIn::CullDistance) => {
                    layout.clips = true;
                }
                Binding::BuiltIn(_) => {}
                Binding::Location { location, interpolation, .. } => layout.outputs.push(Output {
                    member: port.member.unwrap_or_default(),
                    location,
                    len: match *port.ty {
                        TypeInner::Vector { size, .. } => size as usize,
                        _ => 1,
                    },
                    float: port.ty.scalar_kind() == Some(naga::ScalarKind::Float),
                    flat: interpolation == Some(Interpolation::Flat),
                }),
            }
        }
        layout
    }

    /// Takes the entry's result apart.
    pub fn vertex(&self, result: &Value) -> Vertex {
        let outputs = self.outputs.iter();
        Vertex {
            position: self.position.map_or(result, |member| result.part(member)).clone(),
            outputs: outputs.map(|o| (o.location, result.part(o.member).clone())).collect(),
        }
    }
}

/// What [`FULLSCREEN_WGSL`](crate::shader::FULLSCREEN_WGSL) gives, without parsing it each time.
pub fn built_in() -> (Layout, Vec<Vertex>) {
    let uv = Output { member: 1, location: 0, len: 2, float: true, flat: false };
    let layout = Layout { outputs: vec![uv], ..Layout::default() };
    let vector =
        |values: &[f64]| Value::vector(values.iter().map(|&v| Scalar::new(Number::exact(v))));
    let vertices = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]].map(|[u, v]| Vertex {
        position: vector(&[u * 2.0 - 1.0, 1.0 - v * 2.0, 0.0, 1.0]),
        outputs: vec![(0, vector(&[u, v]))],
    });
    (layout, vertices.into())
}

impl Vertex {
    /// One component of the output at `location`.
    pub fn output(&self, location: u32, component: usize) -> Option<&Scalar> {
        let (_, value) = self.outputs.iter().find(|output| output.0 == location)?;
        Some(value.component(component))
    }

    /// The range of the clip position's `z`.
    pub fn depth(&self) -> Interval {
        self.range(2)
    }

    /// The clip position's `w`, if it is a positive constant.
    pub fn w(&self) -> Option<f64> {
        self.range(3).value().filter(|&w| w > 0.0)
    }

    /// The clip position, if it is constant.
    pub fn clip_position(&self) -> Option<[f32; 4]> {
        let [x, y, z, w] = [0, 1, 2, 3].map(|index| constant(self.range(index)).map(|c| c as f32));
        Some([x?, y?, z?, w?])
    }

    fn range(&self, component: usize) -> Interval {
        match self.position.component(component) {
            scalar if scalar.sizes == Sizes::NONE => scalar.number.bounds(),
            _ => Interval::ANY,
        }
    }
}

/// The value of a range that only rounding has widened.
fn constant(range: Interval) -> Option<f64> {
    (range.error() <= POSITION_ERROR * range.nominal.abs().max(1.0)).then_some(range.nominal)
}

/// Where `vertices` are on the target, if that is known for all.
pub fn points(vertices: &[Vertex]) -> Option<Vec<Point>> {
    // Triangles that share an edge need exactly the same ends, but a lone one can be a little out.
    let known = if vertices.len() == 3 { constant } else { Interval::value };
    let point = |vertex: &Vertex| {
        let w = vertex.w()?;
        let [x, y] = [0, 1].map(|axis| known(vertex.range(axis).map(|c| c / w)));
        Some([x?, y?])
    };
    vertices.iter().map(point).collect()
}

/// The `w` of all `vertices`. Where they differ, interpolation is not affine on the screen.
pub fn common_w(vertices: &[Vertex]) -> Option<f64> {
    let w = vertices.first()?.w()?;
    vertices.iter().all(|vertex| vertex.w() == Some(w)).then_some(w)
}
