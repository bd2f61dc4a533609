//! Tests that render. They run on the adapter that `WGPU_BACKEND` chooses, and fail without one.
//!
//! Most of their frames have no `#[render_graph]`, so that the renderer's own checks are what is tested.

mod allocations;
mod bindings;
mod bug_reports;
mod caches;
mod comparison;
mod dialects;
mod dynamic;
mod errors;
mod examples;
mod fusion;
mod geometry;
mod harness;
mod merging;
mod optimize;
mod oracle;
mod passes;
mod random_effects;
mod random_graphs;
mod recovery;
mod resources;
mod taps;
mod timings;

#[test]
fn finds_an_adapter() {
    assert!(harness::gpu().device.limits().max_texture_dimension_2d >= 2048);
}
