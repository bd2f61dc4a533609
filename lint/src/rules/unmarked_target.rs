//! `unmarked_target`.

use super::About;

pub(super) const ABOUT: About = About {
    summary: "A `Target` field has no attribute.",
    why: "The graph takes it for the pass's own data, so it neither attaches the target nor \
        keeps its contents.",
    example: r"
  #[raster_pass]
  struct Opaque {
      #[color]
      color: Target,
+     #[depth(load = Clear(1.0))]
      depth: Target,
  }

  g.add(Opaque { color: screen, depth });",
};
