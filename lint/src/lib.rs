//! The tilewise compiler. It never sees a GPU.
//!
//! Every front end builds a [`frame::Frame`] and hands it to [`rules::check`], which plans it and
//! returns the findings. Applications use the `tilewise` crate; this one serves it, its macros
//! and `cargo tilewise`.

pub mod cost;
pub mod frame;
mod input;
#[cfg(feature = "page")]
pub mod page;
pub mod plan;
#[cfg(feature = "report")]
pub mod report;
pub mod rules;
pub mod shader;
mod site;
mod stack;
#[cfg(feature = "syntax")]
pub mod syntax;
mod table;
#[cfg(feature = "trace")]
pub mod trace;
pub mod words;

pub use site::{Position, Quote, Quotes, Site};
pub use stack::with_deep_stack;
pub use table::{Id, Table};
