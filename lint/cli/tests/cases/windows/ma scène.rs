#[tilewise::raster_pass(shader = "le ciel.wgsl")] pub struct Ciel { /* é */ #[color(store = Store)] pub dst: tilewise::Target } //~ error unread_store at Store
