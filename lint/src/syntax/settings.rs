//! Options that set pipeline and sampler state.
//!
//! Their values are Rust expressions, which the generated code evaluates. Here only the short
//! names are understood, and only as far as the rules need them.

use syn::{Expr, Ident, Lit, Meta};
use wgpu_types::{ColorWrites, CompareFunction, Face, PolygonMode, PrimitiveTopology};

use super::arguments::{Reader, literal, name_of};
use crate::frame::state::{ColorState, PipelineState, blend, stencil, write_mask};

/// The options that set a field of [`ColorState`].
pub(super) const COLOR: [&str; 2] = ["blend", "write_mask"];

/// The options that set a field of [`PipelineState`].
pub(super) const PIPELINE: [&str; 13] = [
    "blend_constant",
    "depth_compare",
    "depth_write",
    "depth_bias",
    "stencil",
    "topology",
    "strip_index_format",
    "cull",
    "front_face",
    "polygon_mode",
    "unclipped_depth",
    "conservative",
    "alpha_to_coverage",
];

/// The options that set a field of [`crate::frame::state::SamplerState`].
pub(super) const SAMPLER: [&str; 4] = ["filter", "address", "compare", "anisotropy"];

/// An option, and the expression that it is set to.
#[derive(Clone)]
pub struct Setting {
    /// The option's name, which is also that of the field that it sets.
    pub name: Ident,
    /// Its value.
    pub value: Expr,
}

impl Setting {
    pub(super) fn read(reader: &mut Reader, argument: &Meta) -> Option<Self> {
        Some(Self {
            name: argument.path().segments.last()?.ident.clone(),
            value: reader.value(argument)?.clone(),
        })
    }

    /// The option among `options` that the value names. A path such as `MINE::Add` could be anything.
    fn pick<T: Clone>(&self, options: &[(&str, T)]) -> Option<T> {
        let is_ours = |path: &syn::Path| {
            let owner = path.segments.iter().rev().nth(1).map(|segment| segment.ident.to_string());
            owner.is_none_or(|owner| {
                ["BlendState", "ColorWrites", "CompareFunction", "PrimitiveTopology", "PolygonMode"]
                    .contains(&owner.as_str())
            })
        };
        let name = name_of(&self.value)
            .filter(|_| !matches!(&self.value, Expr::Path(path) if !is_ours(&path.path)))?;
        options.iter().find(|(option, _)| *option == name).map(|(_, value)| value.clone())
    }

    fn boolean(&self) -> Option<bool> {
        match literal(&self.value)? {
            Lit::Bool(value) => Some(value.value),
            _ => None,
        }
    }

    /// Applies a colour option. An expression that is not understood leaves the harmless default.
    pub(super) fn apply_to_color(&self, color: &mut ColorState, state: &mut PipelineState) {
        let is_known = if self.name == "blend" {
            let blend = self.pick(&[
                ("Replace", blend::Replace),
                ("REPLACE", blend::Replace),
                ("Alpha", blend::Alpha),
                ("ALPHA_BLENDING", blend::Alpha),
                ("Premultiplied", blend::Premultiplied),
                ("PREMULTIPLIED_ALPHA_BLENDING", blend::Premultiplied),
                ("Add", blend::Add),
                ("Multiply", blend::Multiply),
            ]);
            color.blend = blend.unwrap_or(blend::Replace);
            blend.is_some()
        } else {
            let mask = self.pick(&[
                ("ALL", write_mask::ALL),
                ("COLOR", write_mask::COLOR),
                ("ALPHA", write_mask::ALPHA),
                ("NONE", write_mask::NONE),
            ]);
            color.write_mask = mask.unwrap_or(ColorWrites::ALL);
            mask.is_some()
        };
        state.partly_unknown |= !is_known;
    }

    /// Applies a pipeline option. An expression that is not understood gets the value that
    /// provokes no finding.
    pub(super) fn apply_to_pipeline(&self, state: &mut PipelineState) {
        use CompareFunction::*;
        use PrimitiveTopology::*;
        fn set<T>(field: &mut T, value: Option<T>, harmless: T) -> bool {
            let is_known = value.is_some();
            *field = value.unwrap_or(harmless);
            is_known
        }
        let is_known = match self.name.to_string().as_str() {
            "depth_compare" => {
                let all = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
                set(&mut state.depth_compare, self.variant(&all), Always)
            }
            "depth_write" => set(&mut state.depth_write, self.boolean(), true),
            "alpha_to_coverage" => set(&mut state.alpha_to_coverage, self.boolean(), false),
            "stencil" => {
                let named = [
                    ("Write", stencil::Write),
                    ("Equal", stencil::Equal),
                    ("NotEqual", stencil::NotEqual),
                ];
                set(&mut state.stencil, self.pick(&named), Default::default())
            }
            "topology" => {
                let all = [PointList, LineList, LineStrip, TriangleList, TriangleStrip];
                set(&mut state.topology, self.variant(&all), TriangleList)
            }
            "cull" => set(
                &mut state.cull,
                self.pick(&[
                    ("None", None),
                    ("Front", Some(Face::Front)),
                    ("Back", Some(Face::Back)),
                ]),
                None,
            ),
            "polygon_mode" => {
                let all = [PolygonMode::Fill, PolygonMode::Line, PolygonMode::Point];
                set(&mut state.polygon_mode, self.variant(&all), PolygonMode::Fill)
            }
            _ => true,
        };
        state.partly_unknown |= !is_known;
    }

    fn variant<T: Copy + std::fmt::Debug>(&self, variants: &[T]) -> Option<T> {
        variants.iter().find_map(|variant| self.pick(&[(&format!("{variant:?}"), *variant)]))
    }
}
