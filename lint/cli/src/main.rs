//! tilewise.
fn main() {}
