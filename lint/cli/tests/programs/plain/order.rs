//! Findings that rest on what comes before or after a pass.

use crate::common::*;

const CLEAR: LoadOp<Color> = Clear(Color::BLACK);

pub fn cleared_next(e: &mut Encoder, view: &View) {
    depth_pass(e, view, Clear(1.0), StoreOp::Store); //~ error unread_store at Store): replaces it unread
    depth_pass(e, view, Clear(1.0), StoreOp::Store);
}

pub fn may_be_sampled_between(e: &mut Encoder, view: &View, frame: &View) {
    depth_pass(e, view, Clear(1.0), StoreOp::Store);
    color_pass(e, frame, None, CLEAR, StoreOp::Store);
    depth_pass(e, view, Clear(1.0), StoreOp::Store);
}

pub fn may_be_the_last(e: &mut Encoder, view: &View, again: bool) {
    depth_pass(e, view, Clear(1.0), StoreOp::Store);
    if again { depth_pass(e, view, Clear(1.0), StoreOp::Store); }
}

pub fn another_each_round(e: &mut Encoder, views: &[View], other: &mut Encoder) {
    for view in views { depth_pass(e, view, Clear(1.0), StoreOp::Store); }
    depth_pass(e, &views[0], Clear(1.0), StoreOp::Store);
    depth_pass(other, &views[0], Clear(1.0), StoreOp::Store);
}

pub struct Scene { depth: View, front: View, back: View }

impl Scene {
    pub fn new(d: &Device) -> Self { Self { depth: depth(d), front: depth(d), back: depth(d) } }

    /// The next frame begins with a clear.
    pub fn last_of_the_frame(&self, e: &mut Encoder, frame: &View) {
        depth_pass(e, &self.depth, Clear(1.0), StoreOp::Store);
        color_pass(e, frame, None, CLEAR, StoreOp::Store);
        depth_pass(e, &self.depth, Load, StoreOp::Store); //~ error unread_store at Store)
    }

    pub fn ping_pong(&mut self, e: &mut Encoder) -> &View {
        depth_pass(e, &self.front, Clear(1.0), StoreOp::Store);
        self.flip();
        depth_pass(e, &self.front, Clear(1.0), StoreOp::Store);
        &self.back
    }

    fn flip(&mut self) { std::mem::swap(&mut self.front, &mut self.back); }
}

pub fn layers(e: &mut Encoder, frame: &View, count: u32) {
    color_pass(e, frame, None, CLEAR, StoreOp::Store);
    for _ in 0..count {
        color_pass(e, frame, None, Load, StoreOp::Store); //~ warning split_pass at Load: each begins its own
    }
    other::draw(e);
    color_pass(e, frame, None, Load, StoreOp::Store);
}

pub fn discarded(e: &mut Encoder, view: &View, other: &View, clears: bool) {
    depth_pass(e, view, Clear(1.0), StoreOp::Discard); //~ error read_after_discard at Discard
    depth_pass(e, view, Load, StoreOp::Discard);
    if clears { depth_pass(e, other, Clear(1.0), StoreOp::Discard); }
    if !clears { depth_pass(e, other, Load, StoreOp::Discard); }
}

pub fn discarded_and_bound(device: &Device, e: &mut Encoder, pass: &mut RenderPass) {
    let shadow = depth(device);
    depth_pass(e, &shadow, Clear(1.0), StoreOp::Discard); //~ warning read_after_discard at Discard
    pass.set_bind_group(0, &bind(device, &shadow), &[]);
}

fn pipeline(device: &Device, blend: Option<BlendState>) -> RenderPipeline {
    let module = &device.create_shader_module(include_wgsl!("sky.wgsl"));
    device.create_render_pipeline(&RenderPipelineDescriptor {
        vertex: VertexState { module, entry_point: Some("vs"), buffers: &[] },
        fragment: Some(FragmentState { module, entry_point: None, targets: &[Some(ColorTargetState { blend, write_mask: ColorWrites::ALL })] }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
    })
}

pub fn overwritten(device: &Device, e: &mut Encoder, frames: [&View; 4]) {
    let mut pass = color_pass(e, frames[0], None, Load, StoreOp::Store); //~ error needless_load at Load
    pass.set_pipeline(&pipeline(device, None));
    pass.draw(0..3, 0..1);

    let mut pass = color_pass(e, frames[1], None, Load, StoreOp::Store);
    pass.set_pipeline(&pipeline(device, Some(BlendState::ALPHA_BLENDING)));
    pass.draw(0..3, 0..1);

    let mut pass = color_pass(e, frames[2], None, Load, StoreOp::Store);
    pass.set_pipeline(&pipeline(device, None));
    pass.set_scissor_rect(0, 0, 8, 8);
    pass.draw(0..3, 0..1);

    let mut pass = color_pass(e, frames[3], None, Load, StoreOp::Store);
    pass.set_pipeline(&pipeline(device, None));
    if other::is_shown() { pass.draw(0..3, 0..1); }
}

pub fn new_each_frame(device: &Device, surface: &Surface, takes_picture: bool) {
    let frame = surface.get_current_texture().unwrap().texture.create_view(&Default::default());
    let e = &mut device.create_command_encoder(&Default::default());
    let usage = TextureUsages::RENDER_ATTACHMENT;
    let always = device.create_texture(&TextureDescriptor { usage }); //~ warning per_frame_texture at create_texture
    depth_pass(e, &always.create_view(&Default::default()), Clear(1.0), StoreOp::Discard);
    if takes_picture { depth_pass(e, &depth(device), Clear(1.0), StoreOp::Discard); }
    color_pass(e, &frame, None, CLEAR, StoreOp::Store);
}
