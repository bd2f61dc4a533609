//! Values of `#[uniform]` fields.

use tilewise_lint::frame::{Scalar, UniformType};

/// A value that a `#[uniform]` field can hold.
///
/// Vectors are arrays, and matrices are arrays of columns. The words are placed where the shader's
/// own layout has them, so there is no padding to get right. Structs can derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a uniform",
    note = "use `f32`, `i32`, `u32`, `bool`, arrays of them, or a struct with `#[derive(Uniform)]`; glam's types need tilewise's `glam` feature"
)]
pub trait Uniform {
    /// Its type, to check against the shader's.
    fn uniform_type() -> UniformType;

    /// Appends its scalars in order, one word each.
    fn write_words(&self, words: &mut Vec<u32>);
}

macro_rules! scalars {
    ($($ty:ty => $scalar:ident, $bits:expr;)*) => {$(
        impl Uniform for $ty {
            fn uniform_type() -> UniformType {
                UniformType::Scalar(Scalar::$scalar)
            }

            fn write_words(&self, words: &mut Vec<u32>) {
                words.push($bits(*self));
            }
        }
    )*};
}

scalars! {
    f32 => F32, f32::to_bits;
    i32 => I32, i32::cast_unsigned;
    u32 => U32, u32::from;
    bool => Bool, u32::from;
}

impl<T: Uniform, const N: usize> Uniform for [T; N] {
    fn uniform_type() -> UniformType {
        UniformType::Array(Box::new(T::uniform_type()), N as u32)
    }

    fn write_words(&self, words: &mut Vec<u32>) {
        self.iter().for_each(|element| element.write_words(words));
    }
}

impl<T: Uniform> Uniform for &T {
    fn uniform_type() -> UniformType {
        T::uniform_type()
    }

    fn write_words(&self, words: &mut Vec<u32>) {
        T::write_words(self, words);
    }
}

#[cfg(feature = "glam")]
macro_rules! arrays {
    ($convert:ident: $($ty:ident as $array:ty),*) => {$(
        impl Uniform for glam::$ty {
            fn uniform_type() -> UniformType {
                <$array>::uniform_type()
            }

            fn write_words(&self, words: &mut Vec<u32>) {
                self.$convert().write_words(words);
            }
        }
    )*};
}

#[cfg(feature = "glam")]
arrays!(to_array:
    Vec2 as [f32; 2], Vec3 as [f32; 3], Vec3A as [f32; 3], Vec4 as [f32; 4], Quat as [f32; 4],
    IVec2 as [i32; 2], IVec3 as [i32; 3], IVec4 as [i32; 4],
    UVec2 as [u32; 2], UVec3 as [u32; 3], UVec4 as [u32; 4]
);

#[cfg(feature = "glam")]
arrays!(to_cols_array_2d: Mat2 as [[f32; 2]; 2], Mat3 as [[f32; 3]; 3], Mat3A as [[f32; 3]; 3], Mat4 as [[f32; 4]; 4]);
