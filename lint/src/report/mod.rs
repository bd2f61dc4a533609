//! Findings and plans as text and as JSON.

mod human;
#[cfg(feature = "formats")]
pub mod json;
#[cfg(feature = "formats")]
mod lines;
#[cfg(feature = "formats")]
mod plan;
#[cfg(feature = "formats")]
mod sarif;
mod texts;

pub use human::{Style, excerpts, for_rustc, render};
pub use texts::Texts;
#[cfg(feature = "formats")]
pub use {lines::github, lines::short, sarif::sarif};
