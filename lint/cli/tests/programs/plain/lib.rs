//! A library in plain wgpu.

mod common;
pub mod escapes;
pub mod order;
pub mod stores;
