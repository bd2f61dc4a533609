//! Stores that something may read. No finding may land here.

use crate::common::*;

macro_rules! inspect {
    ($owner:expr) => { debugger::show(&$owner.in_macro) };
}

pub struct Renderer {
    pub public: View,
    returned: View,
    given_away: View,
    loaded: View,
    sometimes_loaded: View,
    tested: View,
    gated: View,
    in_macro: View,
    in_closure: View,
    copied: View,
    replaced: View,
    swapped: [View; 2],
    shared_op: View,
}

impl Renderer {
    pub fn new(d: &Device) -> Self {
        Self {
            public: depth(d), returned: depth(d), given_away: depth(d), loaded: depth(d),
            sometimes_loaded: depth(d), tested: depth(d), gated: depth(d), in_macro: depth(d),
            in_closure: depth(d), copied: depth(d), replaced: depth(d), swapped: [depth(d), depth(d)],
            shared_op: depth(d),
        }
    }

    pub fn draw(&self, e: &mut Encoder, callers: &View, load: LoadOp<f32>) {
        depth_pass(e, callers, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.public, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.returned, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.given_away, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.loaded, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.sometimes_loaded, load, StoreOp::Store);
        depth_pass(e, &self.tested, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.gated, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.in_macro, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.in_closure, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.copied, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.replaced, Clear(1.0), StoreOp::Store);
        depth_pass(e, &self.swapped[0], Clear(1.0), StoreOp::Store);
        for view in [&self.shared_op, callers] {
            depth_pass(e, view, Clear(1.0), StoreOp::Store);
        }
    }

    pub fn returned(&self) -> &View { &self.returned }

    pub fn replace(&mut self, view: View) { self.replaced = view; }

    pub fn others(&mut self, device: &Device, e: &mut Encoder, ui: &mut egui::Renderer, buffer: Buffer) {
        ui.register(&self.given_away);
        depth_pass(e, &self.loaded, Load, StoreOp::Store);
        inspect!(self);
        ui.on_draw(|pass| pass.set_bind_group(0, &bind(device, &self.in_closure), &[]));
        e.copy_texture_to_buffer(self.copied.texture().as_image_copy(), buffer, SIZE);
        self.swapped.swap(0, 1);
        ui.register(&self.swapped[1]);
    }

    #[cfg(feature = "debug")]
    fn show(&self, ui: &mut egui::Renderer) { ui.register(&self.gated); }
}

#[test]
fn reads_back() {
    let renderer = Renderer::new(&helper::device());
    renderer.draw(&mut helper::encoder(), &helper::view(), Load);
    helper::read(&renderer.tested);
}

/// Each configuration has one of the two.
pub fn twins(device: &Device, e: &mut Encoder, ui: &mut egui::Renderer) {
    let own = depth(device);
    #[cfg(debug_assertions)]
    let shown = &own;
    #[cfg(not(debug_assertions))]
    let shown = &depth(device);
    depth_pass(e, &own, Clear(1.0), StoreOp::Store);
    ui.register(shown);
}

pub fn changed_afterwards(device: &Device, e: &mut Encoder) {
    let view = depth(device);
    let depth_ops = Some(Operations { load: Clear(1.0), store: StoreOp::Store });
    let mut attachment = RenderPassDepthStencilAttachment { view: &view, depth_ops, stencil_ops: None };
    for _ in 0..2 {
        let depth_stencil_attachment = Some(attachment.clone());
        e.begin_render_pass(&RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
        attachment.depth_ops = Some(Operations { load: Load, store: StoreOp::Store });
    }
}

struct Wrapper(View);

impl std::ops::Deref for Wrapper {
    type Target = View;
    fn deref(&self) -> &View { &self.0 }
}

#[derive(derive_more::Deref)]
struct Derived(View);

pub fn through_deref(d: &Device, e: &mut Encoder, pass: &mut RenderPass) {
    let (bound, loaded, derived) = (Wrapper(depth(d)), Wrapper(depth(d)), Derived(depth(d)));
    depth_pass(e, &bound.0, Clear(1.0), StoreOp::Store);
    depth_pass(e, &derived.0, Clear(1.0), StoreOp::Store);
    depth_pass(e, &loaded.0, Clear(1.0), StoreOp::Store);
    depth_pass(e, &loaded, Load, StoreOp::Discard);
    pass.set_bind_group(0, &bind(d, &bound), &[]);
    pass.set_bind_group(1, &bind(d, &derived), &[]);
}

pub fn slices(e: &mut Encoder, view: &View) {
    for slice in 0..2 {
        let ops = Operations { load: Clear(Color::BLACK), store: StoreOp::Store };
        let color = RenderPassColorAttachment { view, depth_slice: Some(0), resolve_target: None, ops };
        e.begin_render_pass(&RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
        let ops = Operations { load: Clear(Color::BLACK), store: StoreOp::Store };
        let color = RenderPassColorAttachment { view, depth_slice: Some(1), resolve_target: None, ops };
        e.begin_render_pass(&RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
    }
}

pub fn unfinished(e: &mut Encoder, view: &View) {
    depth_pass(e, view, Clear(1.0), StoreOp::Store);
    todo!();
}
