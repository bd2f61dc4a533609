//! Which composites are small enough to follow part by part.

use naga::{ArraySize, Handle, Module, Type, TypeInner};

/// The most scalars, and levels of nesting, that one value keeps apart.
const MAX_SCALARS: usize = 256;
const MAX_NESTING: usize = 6;

/// The extent of each type. One that is too large counts as a single scalar, which sums it up.
pub struct Shapes(Vec<Shape>);

#[derive(Clone, Copy)]
struct Shape {
    scalars: usize,
    nesting: usize,
}

impl Shapes {
    /// Measures every type of `module`.
    pub fn new(module: &Module) -> Self {
        let mut shapes: Vec<Shape> = Vec::with_capacity(module.types.len());
        for (_, ty) in module.types.iter() {
            // A type's parts come before it in the arena.
            let (scalars, nesting) = match &ty.inner {
                TypeInner::Vector { size, .. } => (*size as usize, 1),
                TypeInner::Matrix { columns, rows, .. } => (*columns as usize * *rows as usize, 2),
                TypeInner::Array { base, .. } => {
                    let element = shapes[base.index()];
                    let scalars = element.scalars.saturating_mul(part_count(&ty.inner));
                    (scalars, element.nesting + 1)
                }
                TypeInner::Struct { members, .. } => members.iter().fold((0, 0), |sum, member| {
                    let member = shapes[member.ty.index()];
                    (sum.0 + member.scalars, sum.1.max(member.nesting + 1))
                }),
                _ => (1, 0),
            };
            let small = scalars <= MAX_SCALARS && nesting <= MAX_NESTING;
            let (scalars, nesting) = if small { (scalars, nesting) } else { (1, 0) };
            shapes.push(Shape { scalars, nesting });
        }
        Self(shapes)
    }

    /// Whether values of `ty` keep their parts apart.
    pub fn is_itemised(&self, ty: Handle<Type>) -> bool {
        self.0[ty.index()].nesting > 0
    }
}

/// How many parts a type has: one for a scalar, and no end of them if only the pipeline knows.
pub fn part_count(ty: &TypeInner) -> usize {
    match ty {
        TypeInner::Vector { size, .. }
        | TypeInner::Matrix { columns: size, .. }
        | TypeInner::ValuePointer { size: Some(size), .. } => *size as usize,
        TypeInner::Array { size: ArraySize::Constant(len), .. } => len.get() as usize,
        TypeInner::Array { .. } | TypeInner::BindingArray { .. } => usize::MAX,
        TypeInner::Struct { members, .. } => members.len(),
        _ => 1,
    }
}
