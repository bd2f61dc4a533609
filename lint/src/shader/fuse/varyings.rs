//! Supplies the stages' inputs, and generates the vertex entry where that is not a mesh's own.

use naga::proc::NameKey;
use naga::{Binding, BuiltIn, Interpolation, Scalar};

use super::Pixels;
use super::ir::Linked;
use super::port::{Port, Shape};
use super::trim::{Feed, depth_and_w};
use super::write::Names;
use crate::shader::analysis::{Plane, Screen};

/// What the fused fragment entry is given. It gains members as the stages ask for them.
pub struct Varyings<'a> {
    /// The geometry that is drawn, unless it is a mesh.
    screen: Option<&'a Screen>,
    /// The `z` and `w` that its fragments have. Uncovered pixels are drawn at the depth of a clear.
    depth_and_w: Option<[f32; 2]>,
    /// The name of the struct that holds them.
    pub ty: String,
    /// The name of the fragment entry's argument.
    pub argument: String,
    target_size: Option<String>,
    members: Vec<Member>,
}

struct Member {
    attributes: String,
    name: String,
    shape: Shape,
    /// Its value at each vertex of the screen, and how it is interpolated.
    corners: Option<(Vec<Vec<f32>>, Interpolation)>,
}

impl<'a> Varyings<'a> {
    /// The position alone.
    pub fn new(
        screen: Option<&'a Screen>,
        pixels: Pixels,
        linked: &Linked,
        names: &mut Names,
    ) -> Self {
        let name = |variable| names.get(&NameKey::GlobalVariable(variable)).to_owned();
        Self {
            screen,
            depth_and_w: screen.filter(|_| pixels == Pixels::Drawn).and_then(depth_and_w),
            target_size: linked.target_size.map(name),
            ty: names.fresh("Varyings"),
            argument: names.fresh("varyings"),
            members: Vec::new(),
        }
    }

    /// How many there are beside the position.
    pub fn locations(&self) -> u32 {
        self.members.len() as u32
    }

    /// WGSL for the value of `port`: at the fragment, or else at the pixel `centre` of a tap.
    pub fn supply(
        &mut self,
        port: &Port<'_>,
        feed: Feed<'_>,
        centre: Option<&str>,
        names: &mut Names,
    ) -> String {
        let position = format!("{}.position", self.argument);
        let screen = self.screen.filter(|_| centre.is_none());
        let centre = centre.map_or(format!("{position}.xy"), str::to_owned);
        let mut member = |attributes, shape, corners| {
            let label = port.name.filter(|&name| name != "position").unwrap_or("varying");
            Member { attributes, name: names.fresh(label), shape, corners }
        };
        let (index, scalar) = match (feed, screen) {
            (Feed::Position(own), Some(_)) if Some(own) == self.depth_and_w => {
                return position;
            }
            (Feed::Position([z, w]), _) => return format!("vec4<f32>({centre}, {z:?}, {w:?})"),
            (Feed::Given(_), _)
                if matches!(port.binding, Binding::BuiltIn(BuiltIn::Position { .. })) =>
            {
                return position;
            }
            (Feed::Given(shape), _) => {
                self.members.push(member(port.attributes(), shape, None));
                (self.members.len() - 1, shape.scalar)
            }
            (Feed::Varying(shape, planes, Interpolation::Flat), _) => {
                let value: Vec<_> = planes.iter().map(|plane| plane.at_origin as f32).collect();
                return shape.constant(&value);
            }
            (Feed::Varying(shape, planes, _), None) => return self.compute(shape, planes, &centre),
            (Feed::Varying(wanted, planes, interpolation), Some(screen)) => {
                let at = |&position| planes.iter().map(|plane| evaluate(plane, position)).collect();
                let corners = Some((screen.positions.iter().map(at).collect(), interpolation));
                let known = self.members.iter().position(|other| other.corners == corners);
                let index = known.unwrap_or_else(|| {
                    let mut attributes = format!("@location({})", self.members.len());
                    if interpolation == Interpolation::Linear {
                        attributes += " @interpolate(linear)";
                    }
                    let shape = Shape { scalar: Scalar::F32, ..wanted };
                    self.members.push(member(attributes, shape, corners));
                    self.members.len() - 1
                });
                (index, wanted.scalar)
            }
        };
        let Member { name, shape, .. } = &self.members[index];
        shape.convert(format!("{}.{name}", self.argument), scalar)
    }

    /// WGSL for a varying at `centre`, where no interpolation gives it.
    fn compute(&self, wanted: Shape, planes: &[Plane], centre: &str) -> String {
        let size = self.target_size.as_deref().unwrap_or_default();
        let (uv, shape) =
            (format!("{centre} / vec2<f32>({size})"), Shape { scalar: Scalar::F32, ..wanted });
        let at =
            |x, y| Vec::from_iter(planes.iter().map(|plane| evaluate(plane, [x, y, 0.0, 1.0])));
        let origin = at(-1.0, 1.0);
        let [across, down] = [at(1.0, 1.0), at(-1.0, -1.0)]
            .map(|corner| Vec::from_iter(corner.iter().zip(&origin).map(|(to, from)| to - from)));
        let value = match (&origin[..], &across[..], &down[..]) {
            ([0.0, 0.0], [1.0, 0.0], [0.0, 1.0]) => uv,
            _ => {
                let [origin, across, down] =
                    [origin, across, down].map(|part| shape.constant(&part));
                format!("{origin} + {across} * ({uv}).x + {down} * ({uv}).y")
            }
        };
        shape.convert(value, wanted.scalar)
    }

    /// The struct, and the vertex entry that returns it.
    pub fn write(&self, names: &mut Names) -> String {
        let ty = &self.ty;
        let mut text = format!("struct {ty} {{\n    @builtin(position) position: vec4<f32>,\n");
        for Member { attributes, name, shape, .. } in &self.members {
            text += &format!("    {attributes} {name}: {shape},\n");
        }
        text += "}\n";
        let Some(screen) = self.screen else { return text };
        let entry = names.fresh("fused_vertex");
        text += &format!("\n@vertex\nfn {entry}(@builtin(vertex_index) index: u32) -> {ty} {{\n");
        text += "    switch index {\n";
        for (index, position) in screen.positions.iter().enumerate() {
            let mut values = vec![Shape { scalar: Scalar::F32, components: 4 }.constant(position)];
            let value =
                |member: &Member| Some(member.shape.constant(&member.corners.as_ref()?.0[index]));
            values.extend(self.members.iter().filter_map(value));
            let case = match index {
                0 => "case 0u, default".to_owned(),
                _ => format!("case {index}u"),
            };
            text += &format!("        {case}: {{ return {ty}({}); }}\n", values.join(", "));
        }
        text + "    }\n}\n"
    }
}

/// The value at a clip position. At the corners that the plane was fitted to, rounding to `f32`
/// gives back the very numbers that the stage's own vertex entry computes.
fn evaluate(plane: &Plane, position: [f32; 4]) -> f32 {
    let [x, y, _, w] = position.map(f64::from);
    let terms = [plane.at_origin, plane.per_x * x / w, plane.per_y * y / w];
    let sum: f64 = terms.iter().sum();
    // Rounding cannot hide the fit's error where the terms should cancel.
    let noise = terms.map(f64::abs).iter().sum::<f64>() * 1e-12;
    if sum.abs() <= noise { 0.0 } else { sum as f32 }
}
