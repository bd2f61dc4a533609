//! Findings and plans as text and as JSON.

mod human;
pub mod json;
mod plan;
mod texts;

pub use human::{Style, excerpts, for_rustc, render};
pub use texts::Texts;
