//! Formats, and the methods that shape a target or name a part of one.

use syn::Expr;
use wgpu_types::TextureFormat;

use super::Interpreter;
use super::value::{Value, hash};
use crate::frame::{Base, Rect, Shape, Size, View};

/// The shape that a path such as `Format::Rgba8Unorm` names, for the formats that can be drawn to.
pub(in crate::syntax) fn format_named(path: &[String]) -> Option<Shape> {
    macro_rules! by_name {
        ($name:expr, $($format:ident)*) => {
            match $name {
                $(stringify!($format) => Some(TextureFormat::$format),)*
                _ => None,
            }
        };
    }
    let [.., owner, name] = path else { return None };
    (owner == "Format" || owner == "TextureFormat").then_some(())?;
    let format = by_name!(name.as_str(),
        R8Unorm R8Snorm R8Uint R8Sint R16Uint R16Sint R16Unorm R16Snorm R16Float R32Uint R32Sint R32Float
        Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint Rg16Uint Rg16Sint Rg16Unorm Rg16Snorm Rg16Float Rg32Uint Rg32Sint Rg32Float
        Rgba8Unorm Rgba8UnormSrgb Rgba8Snorm Rgba8Uint Rgba8Sint Bgra8Unorm Bgra8UnormSrgb
        Rgb10a2Uint Rgb10a2Unorm Rg11b10Ufloat Rgba16Uint Rgba16Sint Rgba16Unorm Rgba16Snorm Rgba16Float
        Rgba32Uint Rgba32Sint Rgba32Float
        Stencil8 Depth16Unorm Depth24Plus Depth24PlusStencil8 Depth32Float Depth32FloatStencil8
    )?;
    Some(Shape::new(Some(format)))
}

/// The shape that `value` is, or one about which nothing is known.
pub(super) fn shape_of(value: &Value<'_>) -> Shape {
    match value {
        Value::Shape(shape) => *shape,
        _ => Shape {
            size: Size::of(Base::Unknown(value.identity())),
            samples: None,
            ..Shape::new(None)
        },
    }
}

impl<'a> Interpreter<'a, '_> {
    /// The result of a method on a format, a shape or a target, if `name` is one.
    pub fn shape_method(
        &mut self,
        expr: &'a Expr,
        receiver: &Value<'a>,
        name: &str,
        arguments: &[Value<'a>],
    ) -> Option<Value<'a>> {
        let mut shape = match *receiver {
            Value::Resource(view) => {
                return self.view_method(view, name, arguments).map(Value::Resource);
            }
            Value::Unknown(texture) if texture.is_texture && name == "format" => {
                return Some(Value::Shape(Shape::new(None)));
            }
            Value::Shape(_) | Value::Unknown(_) => shape_of(receiver),
            _ => return None,
        };
        let unknown_size = Size::of(Base::Unknown(hash((
            receiver.identity(),
            name,
            Value::List(arguments.to_vec()).identity(),
        ))));
        let numbers: Vec<_> = arguments.iter().map(Value::as_u32).collect();
        // An unknown size may hide a divisor, which a new base would keep.
        let has_known_size = !matches!(shape.size.base, Base::Unknown(_));
        match (name, arguments, numbers.as_slice()) {
            ("div", _, &[Some(divisor)]) => {
                shape.size.divisor = shape.size.divisor.saturating_mul(divisor)
            }
            ("scale", &[Value::Float(scale)], _) => shape.size.scale *= scale as f32,
            ("size", _, &[Some(width), Some(height)]) if has_known_size => {
                shape.size.base = Base::Fixed([width, height])
            }
            ("like", &[Value::Resource(view)], _) if has_known_size => {
                shape.size.base = Base::Like(view)
            }
            ("div" | "scale" | "like", [_], _) | ("size", [_, _], _) => shape.size = unknown_size,
            ("samples", _, &[samples]) => shape.samples = samples,
            ("mips", _, &[Some(mips)]) if shape.format.is_some() => shape.mips = mips,
            ("layers", _, &[Some(layers)]) if shape.format.is_some() => shape.layers = layers,
            // A shape of unknown format is not trusted for its mips and layers either.
            ("mips" | "layers", [_], _) => shape.format = None,
            _ => return None,
        }
        if let Value::Unknown(_) = receiver {
            self.escape(receiver);
            self.lose(expr, receiver);
        }
        Some(Value::Shape(shape))
    }

    fn view_method(&self, view: View, name: &str, arguments: &[Value<'a>]) -> Option<View> {
        let has_known_parts = self.path.frame.resources[view.resource].shape()?.format.is_some();
        let numbers: Option<Vec<_>> = arguments.iter().map(Value::as_u32).collect();
        Some(match (name, arguments, numbers.as_deref()) {
            ("mip", _, Some(&[mip])) if has_known_parts => View { mip: Some(mip), ..view },
            ("layer", _, Some(&[layer])) if has_known_parts => View { layer: Some(layer), ..view },
            ("rect", _, Some(&[x, y, width, height])) => {
                view.cut(Rect { origin: [x, y], size: [width, height] })
            }
            ("view_as", [Value::Shape(Shape { format: format @ Some(_), .. })], _) => {
                View { format: *format, ..view }
            }
            // It is the same format but for sRGB, on which no rule rests.
            ("view_as", [_], _) => view,
            _ => return None,
        })
    }
}
