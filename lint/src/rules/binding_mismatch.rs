//! `binding_mismatch`.
//!
//! [`crate::frame::Interface`] pairs the names. This file checks the stages against each other,
//! and each use's targets against the variables that they are bound to.

use naga::{ImageClass, ScalarKind};
use wgpu_types::{TextureDimension, TextureFormat, TextureViewDimension};

use super::{About, Finding, Lint, Subject};
use crate::frame::builtin::Texel;
use crate::frame::{Holds, Lifetime, PassKind, PassType, Role};
use crate::plan::UseId;
use crate::shader::Program;
use crate::shader::reflect::{Signal, TextureType};

pub(super) const ABOUT: About = About {
    summary: "A shader variable other than a sampler has no field, a field has no variable, or \
        their types differ.",
    why: "Fields bind to variables by name, whatever their group and binding. `name = \"…\"` \
        binds another name.",
    example: r#"
  #[raster_pass(shader = "tonemap.wgsl")] // it has `var src`
  struct Grade {
-     #[read]
+     #[read(name = "src")]
      input: Target,
      #[color]
      dst: Target,
  }

  g.add(Scene { color, depth });
  g.add(Grade { input: color, dst: screen });"#,
};

/// What the built-in vertex stage gives.
const UV: Signal = Signal { location: 0, kind: ScalarKind::Float, components: 2 };

pub(super) fn check_stages(ty: &PassType, program: &Program, findings: &mut Vec<Finding>) {
    let (decl, shader) = (&ty.decl, &program.shader);
    let site = decl.shader.as_ref().map_or(decl.site, |shader| shader.site);
    let mut report = |message: String, help: &str| {
        findings.push(Finding::on_pass(Lint::BindingMismatch, decl, message).at(site).help(help));
    };
    let given = program.vertex.map_or(vec![UV], |vertex| shader.outputs(vertex));
    let inputs = program.fragment.map(|fragment| shader.inputs(fragment)).unwrap_or_default();
    if let Some(input) = inputs.iter().find(|input| !given.contains(input)) {
        let message = format!(
            "the fragment stage takes `@location({})`, which the vertex stage does not give in that type",
            input.location
        );
        report(
            message,
            match program.vertex {
                Some(_) => "make the two stages agree",
                None => {
                    "the built-in vertex stage gives only `@location(0) uv: vec2f`; for more, add a `@vertex` entry"
                }
            },
        );
    }
    if decl.kind == PassKind::Fullscreen
        && program.vertex.is_some_and(|vertex| !shader.inputs(vertex).is_empty())
    {
        report(
            "the vertex stage takes attributes, but a fullscreen pass has no vertex buffers"
                .to_owned(),
            "add `mesh` and implement `Draw`, or remove the `@vertex` entry",
        );
    } else if decl.kind == PassKind::Fullscreen && ty.draw().is_none() {
        report(
            "it is not known how many vertices the vertex stage needs".to_owned(),
            "say so with `vertices = …`",
        );
    }
    if let Some(entry) = program.compute.filter(|_| !ty.has(|role| *role == Role::Dispatch)) {
        let writes_target = decl
            .fields
            .iter()
            .any(|field| field.role == Role::Write && field.holds != Some(Holds::Buffer));
        if !writes_target || shader.module.entry_points[entry].workgroup_size_overrides.is_some() {
            report(
                format!("it is not known how many workgroups `{}` needs", decl.name),
                "add a `#[dispatch]` field",
            );
        }
    }
}

pub(super) fn check(subject: &Subject<'_>, findings: &mut Vec<Finding>) {
    let work = subject.work;
    for (by, used) in work.uses().filter(|(_, used)| !used.is_drawn_to()) {
        let node = &work.nodes[by.node];
        let is_multisampled = work.shape(used.view).samples.is_some_and(|samples| samples > 1);
        if is_multisampled && matches!(node.kind(), PassKind::Blit | PassKind::Readback) {
            let message =
                format!("`{}` cannot read the multisampled `{}`", node.name(), subject.noun(by));
            findings.push(
                subject
                    .at_use(Lint::BindingMismatch, by, message)
                    .help("read its `#[resolve]` target"),
            );
        }
        let (Some(ty), Some(program)) = (node.texture_type(used), &node.ty.program) else {
            continue;
        };
        let Some((fact, cure)) = misfit(subject, by, ty) else {
            continue;
        };
        let variable = node.ty.interface.variable_of(used.field);
        let message = format!(
            "`{}` {fact}, which does not fit `{}` in the shader of `{}`",
            subject.noun(by),
            node.field(used).variable(),
            node.name()
        );
        let excerpt = variable.and_then(|v| {
            program.shader.source.excerpt(program.shader.span_of(v), "declared here")
        });
        findings
            .push(subject.at_use(Lint::BindingMismatch, by, message).excerpt(excerpt).help(cure));
    }
}

/// What about the target in `by` does not fit a variable of type `ty`, and the cure.
fn misfit(subject: &Subject<'_>, by: UseId, ty: TextureType) -> Option<(String, String)> {
    let (work, used) = (subject.work, subject.work.used(by));
    let shape = work.shape(used.view);
    match shape.samples {
        Some(1) if ty.class.is_multisampled() => {
            return Some((
                "has one sample".to_owned(),
                "declare the variable as `texture_2d`".to_owned(),
            ));
        }
        Some(2..) if !ty.class.is_multisampled() => {
            return Some(("is multisampled".to_owned(), "read its `#[resolve]` target".to_owned()));
        }
        _ => {}
    }
    // Where the source does not give the format, it does not give the rest of the shape either.
    let format = shape.format.filter(|_| work.lifetime(used.view) != Lifetime::Unknown)?;
    let texel = Texel::of(Some(format));
    let fits = match ty.class {
        ImageClass::Depth { .. } => texel == Texel::Depth,
        ImageClass::Sampled { kind: ScalarKind::Uint, .. } => {
            texel == Texel::Uint || format.has_stencil_aspect()
        }
        ImageClass::Sampled { kind: ScalarKind::Sint, .. } => texel == Texel::Sint,
        ImageClass::Sampled { .. } | ImageClass::External => {
            matches!(texel, Texel::Float | Texel::Depth)
        }
        ImageClass::Storage { format: storage, .. } => {
            wgpu_naga_bridge::map_storage_format_from_naga(storage) == format
        }
    };
    if !fits {
        let wanted = match ty.class {
            ImageClass::Storage { .. } => "give the variable and the target one format".to_owned(),
            _ if format == TextureFormat::Stencil8 || texel != Texel::Depth => {
                format!("declare the variable as `texture_2d<{}>`", texel.scalar())
            }
            _ => "declare the variable as `texture_depth_2d`".to_owned(),
        };
        return Some((format!("is {format:?}"), wanted));
    }
    let layers = work.ranges(&work.nodes[by.node], used).1.len();
    let fits = match ty.dimension {
        TextureViewDimension::D1 => shape.dimension == TextureDimension::D1,
        TextureViewDimension::D3 => shape.dimension == TextureDimension::D3,
        _ if shape.dimension != TextureDimension::D2 => false,
        TextureViewDimension::D2 => layers == 1,
        TextureViewDimension::D2Array => true,
        TextureViewDimension::Cube => layers == 6,
        TextureViewDimension::CubeArray => layers.is_multiple_of(6),
    };
    let fact =
        format!("is a {:?} texture with {}", shape.dimension, crate::words::count(layers, "layer"));
    (!fits).then(|| (fact, "name one `.layer(i)`, or change the variable's type".to_owned()))
}
