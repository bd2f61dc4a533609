//! The passes that tilewise declares itself: those that users ask for, and those that the planner adds.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use wgpu_types::{CompareFunction, TextureFormat, TextureSampleType};

use super::state::ColorState;
use super::{Field, PassDecl, PassKind, PassType, Role, Scalar, ShaderDecl, UniformType};
use crate::Site;
use crate::shader::Source;

const READ: Role = Role::Read { pixel: None };

fn declare(name: &str, kind: PassKind, fields: &[(&str, Role)]) -> PassDecl {
    let mut decl = PassDecl::new(name, kind, Site::default());
    let field = |(name, role): &(&str, Role)| Field::new(name, role.clone(), Site::default());
    decl.fields = fields.iter().map(field).collect();
    decl
}

macro_rules! builtins {
    ($($(#[$doc:meta])* $item:ident = $name:literal, $kind:ident, $fields:expr;)*) => {$(
        $(#[$doc])*
        pub static $item: LazyLock<Arc<PassType>> =
            LazyLock::new(|| Arc::new(PassType::new(declare($name, PassKind::$kind, &$fields))));
    )*};
}

builtins! {
    /// `g.clear(target, …)`.
    CLEAR = "clear", Clear, [("target", Role::Write)];
    /// `g.copy(source, destination)`.
    COPY = "copy", Copy, [("source", READ), ("destination", Role::Write)];
    /// `g.blit(source, destination)`.
    BLIT = "blit", Blit, [("source", READ), ("destination", Role::Color(ColorState::default()))];
    /// `g.generate_mips(target)`.
    MIPS = "generate_mips", Mips, [("target", Role::Write)];
    /// `g.readback(source, …)`.
    READBACK = "readback", Readback, [("source", READ)];
    /// Code that could not be followed.
    UNKNOWN = "unknown code", Unknown, [];
}

/// What a shader reads from a format, or writes to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Texel {
    /// Floats, as in every normalised format.
    Float,
    /// Signed integers.
    Sint,
    /// Unsigned integers.
    Uint,
    /// Depth.
    Depth,
}

impl Texel {
    /// The texels of `format`; floats if it is unknown.
    pub fn of(format: Option<TextureFormat>) -> Self {
        match format {
            Some(format) if format.has_depth_aspect() => Self::Depth,
            Some(format) => match format.sample_type(None, None) {
                Some(TextureSampleType::Sint) => Self::Sint,
                Some(TextureSampleType::Uint) => Self::Uint,
                _ => Self::Float,
            },
            None => Self::Float,
        }
    }

    /// The type of one channel.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Float | Self::Depth => Scalar::F32,
            Self::Sint => Scalar::I32,
            Self::Uint => Scalar::U32,
        }
    }
}

/// What a built-in fullscreen pass draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Paint {
    /// Its source, scaled to fit.
    Scaled(Texel),
    /// Its source, texel for texel.
    Copied(Texel),
    /// One value.
    Fill,
}

/// The fullscreen pass that draws `paint` to a target of `into` texels. Its input is its first
/// field, and its attachment the second.
pub(crate) fn fullscreen(paint: Paint, into: Texel) -> Arc<PassType> {
    // There are a few dozen variants, and equal ones must be one type for pipelines to be shared.
    type Variants = FxHashMap<(Paint, Texel), Arc<PassType>>;
    static VARIANTS: LazyLock<Mutex<Variants>> = LazyLock::new(Mutex::default);
    let mut variants = VARIANTS.lock().unwrap_or_else(PoisonError::into_inner);
    let build = || Arc::new(PassType::new(declare_fullscreen(paint, into)));
    variants.entry((paint, into)).or_insert_with(build).clone()
}

fn declare_fullscreen(paint: Paint, into: Texel) -> PassDecl {
    let scalar = into.scalar();
    let texture = |from: Texel| format!("var source: texture_2d<{}>", from.scalar());
    let (name, input, variable, texel) = match paint {
        Paint::Scaled(from @ (Texel::Float | Texel::Depth)) => {
            ("blit", READ, texture(from), "textureSampleLevel(source, linear, uv, 0.0)")
        }
        Paint::Scaled(from) => {
            let nearest = "textureLoad(source, vec2u(uv * vec2f(textureDimensions(source))), 0)";
            ("blit", READ, texture(from), nearest)
        }
        Paint::Copied(from) => {
            ("copy", READ, texture(from), "textureLoad(source, vec2u(at.xy), 0)")
        }
        Paint::Fill => {
            let ty = UniformType::Array(Box::new(UniformType::Scalar(scalar)), 4);
            let variable = format!("var<uniform> source: vec4<{scalar}>");
            ("clear", Role::Uniform(Some(ty)), variable, "source")
        }
    };
    let (attachment, output, value) = match into {
        Texel::Depth => (
            Role::Depth { read_only: false },
            "@builtin(frag_depth) f32".to_owned(),
            format!("f32({texel}.x)"),
        ),
        _ => (
            Role::Color(ColorState::default()),
            format!("@location(0) vec4<{scalar}>"),
            format!("vec4<{scalar}>({texel})"),
        ),
    };
    let text = format!(
        "@group(0) @binding(0) {variable};
@group(0) @binding(1) var linear: sampler;

@fragment
fn {name}(@builtin(position) at: vec4f, @location(0) uv: vec2f) -> {output} {{
    return {value};
}}
"
    );
    let fields = [("source", input), ("destination", attachment)];
    let mut decl = declare(name, PassKind::Fullscreen, &fields);
    decl.state.depth_compare = CompareFunction::Always;
    decl.shader =
        Some(ShaderDecl { source: Some(Source::new(name, &text)), ..ShaderDecl::default() });
    decl
}
