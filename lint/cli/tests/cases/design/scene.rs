use tilewise::prelude::*;

pub struct Scene;

#[raster_pass]
pub struct Opaque<'a> {
    #[color(load = Clear(0.0, 0.0, 0.0, 1.0))]
    pub color: Target,
    #[depth(load = Clear(1.0), store = Discard)]
    pub depth: Target,
    pub scene: &'a Scene,
}

impl Draw for Opaque<'_> {
    fn draw(&mut self, _: &mut DrawPass<'_>) {}
}
