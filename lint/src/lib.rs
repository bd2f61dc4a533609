//! The tilewise compiler. It never sees a GPU.

pub mod shader;
