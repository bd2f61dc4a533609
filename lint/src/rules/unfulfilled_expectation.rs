//! `unfulfilled_expectation`.

use super::About;

pub(super) const ABOUT: About = About {
    summary: "`expect` names a lint that does not fire there.",
    why: "`expect` is `allow` with a reminder: once the fault is mended, it asks to be removed. \
        It is silent where some of the graph could not be followed.",
    example: r#"
- #[raster_pass(shader = "sky.wgsl", expect(dead_pass))]
+ #[raster_pass(shader = "sky.wgsl")]
  struct Backdrop {
      #[color]
      dst: Target,
  }

  g.add(Backdrop { dst: screen });"#,
};
