//! `invalid_shader`.

use super::About;

pub(super) const ABOUT: About = About {
    summary: "A shader cannot be read, parsed or validated.",
    why: "The path is relative to the Rust file, as with `include_str!`. No level silences this.",
    example: r#"
- #[raster_pass(shader = "src/sky.wgsl")]
+ #[raster_pass(shader = "sky.wgsl")]
  struct Backdrop {
      #[color]
      dst: Target,
  }

  g.add(Backdrop { dst: screen });"#,
};
