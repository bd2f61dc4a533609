//! Readers of programs in plain wgpu. Each builds frames of [`crate::frame::Origin::Wgpu`].

#[cfg(feature = "trace")]
pub mod trace;
