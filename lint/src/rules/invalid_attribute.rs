//! `invalid_attribute`.

use super::About;

pub(super) const ABOUT: About = About {
    summary: "An attribute cannot be understood.",
    why: "No code can be generated for the pass, so no level silences this.",
    example: r#"
  #[raster_pass(shader = "sky.wgsl")]
  struct Backdrop {
-     #[color(stroe = Store)]
+     #[color(store = Store)]
      dst: Target,
  }

  g.add(Backdrop { dst: screen });"#,
};
