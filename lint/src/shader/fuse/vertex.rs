//! Generates the vertex entry: one stage's geometry, with every stage's varyings.

use naga::{Interpolation, Scalar};

use super::port::{Port, Shape};
use super::trim::{Feed, depth_and_w};
use super::write::Names;
use crate::shader::analysis::{Plane, Screen};

/// The vertex stage of a fused shader. It gains outputs as the stages ask for them.
pub struct Vertex<'a> {
    screen: &'a Screen,
    /// The name of the struct that it returns.
    pub output: String,
    varyings: Vec<Varying>,
}

struct Varying {
    name: String,
    shape: Shape,
    interpolation: Interpolation,
    corners: Vec<Vec<f32>>,
}

impl<'a> Vertex<'a> {
    /// A stage that draws `screen`.
    pub fn new(screen: &'a Screen, names: &mut Names) -> Self {
        Self { screen, output: names.fresh("Varyings"), varyings: Vec::new() }
    }

    /// How many locations it outputs.
    pub fn locations(&self) -> u32 {
        self.varyings.len() as u32
    }

    /// WGSL for the value of `port`, in a fragment entry whose argument is called `input`.
    pub fn supply(
        &mut self,
        port: &Port<'_>,
        feed: Feed<'_>,
        input: &str,
        names: &mut Names,
    ) -> String {
        match feed {
            Feed::Position(own) if Some(own) == depth_and_w(self.screen) => {
                format!("{input}.position")
            }
            Feed::Position([z, w]) => format!("vec4<f32>({input}.position.xy, {z:?}, {w:?})"),
            Feed::Varying(shape, planes, Interpolation::Flat) => {
                let value: Vec<_> = planes.iter().map(|plane| plane.at_origin as f32).collect();
                shape.constant(&value)
            }
            Feed::Varying(wanted, planes, interpolation) => {
                let at = |&position| planes.iter().map(|plane| evaluate(plane, position)).collect();
                let corners: Vec<_> = self.screen.positions.iter().map(at).collect();
                let shape = Shape { scalar: Scalar::F32, ..wanted };
                let is_same = |other: &Varying| {
                    other.corners == corners && other.interpolation == interpolation
                };
                let location = self.varyings.iter().position(is_same).unwrap_or_else(|| {
                    let label = port.name.filter(|&name| name != "position");
                    let name = names.fresh(label.unwrap_or("varying"));
                    self.varyings.push(Varying { name, shape, interpolation, corners });
                    self.varyings.len() - 1
                });
                shape.convert(format!("{input}.{}", self.varyings[location].name), wanted.scalar)
            }
        }
    }

    /// The output struct and the entry point.
    pub fn write(&self, names: &mut Names) -> String {
        let output = &self.output;
        let mut text = format!("struct {output} {{\n    @builtin(position) position: vec4<f32>,\n");
        for (location, Varying { name, shape, interpolation, .. }) in
            self.varyings.iter().enumerate()
        {
            let interpolate = match interpolation {
                Interpolation::Linear => "@interpolate(linear) ",
                _ => "",
            };
            text += &format!("    @location({location}) {interpolate}{name}: {shape},\n");
        }
        let entry = names.fresh("fused_vertex");
        text += &format!(
            "}}\n\n@vertex\nfn {entry}(@builtin(vertex_index) index: u32) -> {output} {{\n"
        );
        text += "    switch index {\n";
        for (index, position) in self.screen.positions.iter().enumerate() {
            let mut values = vec![Shape { scalar: Scalar::F32, components: 4 }.constant(position)];
            values.extend(self.varyings.iter().map(|v| v.shape.constant(&v.corners[index])));
            let case = match index {
                0 => "case 0u, default".to_owned(),
                _ => format!("case {index}u"),
            };
            text += &format!("        {case}: {{ return {output}({}); }}\n", values.join(", "));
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
