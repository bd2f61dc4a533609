//! `unknown_lint`.

use super::About;

pub(super) const ABOUT: About = About {
    summary: "A level is set for a name that is no lint, or Cargo.toml has a setting that is not \
        understood.",
    why: "The setting has no effect, so the lint that was meant keeps its level.",
    example: r#"
- #[raster_pass(shader = "sky.wgsl", allow(dead_pas))]
+ #[raster_pass(shader = "sky.wgsl", allow(dead_pass))]
  struct Backdrop {
      #[color]
      dst: Target,
  }

  g.add(Backdrop { dst: screen });"#,
};
