//! The examples' frames.
#![allow(dead_code, reason = "not every frame of an example is measured")]

#[path = "../../examples/deferred/frame.rs"]
pub mod deferred;
#[path = "../../examples/grade_chain/frame.rs"]
pub mod grade_chain;
#[path = "../../examples/msaa/frame.rs"]
pub mod msaa;
#[path = "../../examples/outline/frame.rs"]
pub mod outline;
#[path = "../../examples/ping_pong/frame.rs"]
pub mod ping_pong;
#[path = "../../examples/post_chain/frame.rs"]
pub mod post_chain;
#[path = "../../examples/shooter/frame/mod.rs"]
pub mod shooter;
