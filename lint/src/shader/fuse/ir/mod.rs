//! Copies naga IR from the stages' modules into one.
//!
//! [`Live`] finds what a function needs once some of its textures are gone, and [`Linked`] copies
//! exactly that. Every match on naga's expressions, statements and types that copying depends on
//! is exhaustive, so a naga that adds a handle breaks the build rather than the picture.

mod function;
mod items;
mod linked;
mod live;
mod operands;

pub use linked::Linked;
pub use live::{Live, Parts};
