//! Stores that nothing can read, wherever the texture is kept.

use crate::common::*;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

struct Wrapped { view: View }

impl Wrapped {
    fn new(device: &Device) -> Self { Self { view: depth(device) } }
    fn view(&self) -> &View { &self.view }
}

#[derive(Default)]
pub struct Renderer {
    depth: Option<Wrapped>,
    shadow: Option<Wrapped>,
    pair: Option<(u32, View)>,
    windows: HashMap<u32, View>,
    shared: Arc<Mutex<Option<View>>>,
    samples: Option<View>,
}

impl Renderer {
    pub fn resize(&mut self, device: &Device, count: u32) {
        self.depth = Some(Wrapped::new(device));
        self.shadow.get_or_insert_with(|| Wrapped::new(device));
        self.pair = Some((count, depth(device)));
        self.windows.insert(count, depth(device));
        *self.shared.lock().unwrap() = Some(depth(device));
        (self.samples, _) = match count {
            1 => (None, None),
            _ => (Some(target(device, TextureFormat::Rgba8Unorm, count)), Some(count)),
        };
    }

    /// One type holds both textures, and only one of them is bound.
    pub fn fields(&self, device: &Device, encoder: &mut Encoder, pass: &mut RenderPass) {
        let (Some(depth), Some(shadow)) = (&self.depth, &self.shadow) else { return };
        depth_pass(encoder, depth.view(), Clear(1.0), StoreOp::Store); //~ error unread_store at Store): size
        depth_pass(encoder, shadow.view(), Clear(1.0), StoreOp::Store);
        pass.set_bind_group(0, &bind(device, shadow.view()), &[]);
    }

    pub fn containers(&self, encoder: &mut Encoder) {
        depth_pass(encoder, &self.pair.as_ref().unwrap().1, Clear(1.0), StoreOp::Store); //~ error unread_store at Store)
        for view in self.windows.values() {
            depth_pass(encoder, view, Clear(1.0), StoreOp::Store); //~ error unread_store at Store)
        }
        let shared = self.shared.lock().unwrap();
        depth_pass(encoder, shared.as_ref().unwrap(), Clear(1.0), StoreOp::Store); //~ error unread_store at Store)
    }

    pub fn resolving_branch(&self, encoder: &mut Encoder, frame: &View) {
        let (view, resolve, load) = match &self.samples {
            Some(samples) => (samples, Some(frame), Clear(Color::BLACK)),
            None => (frame, None, Load),
        };
        color_pass(encoder, view, resolve, load, StoreOp::Store); //~ warning msaa_store at Store): is needed
    }
}

pub fn always_resolves(device: &Device, encoder: &mut Encoder, frame: &View) {
    let samples = target(device, TextureFormat::Rgba8Unorm, 4);
    color_pass(encoder, &samples, Some(frame), Clear(Color::BLACK), StoreOp::Store); //~ error msaa_store at Store): 33.2 MB
}

/// wgpu 0.13 to 0.17.
pub fn with_bools(device: &Device, encoder: &mut Encoder) {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &target(device, TextureFormat::Depth24PlusStencil8, 1),
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: true }), //~ error unread_store at true: change both
            stencil_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0), store: true }), //~ error unread_store at true: store: false
        }),
    });
}

pub fn stencil_without_ops(device: &Device, encoder: &mut Encoder) {
    let view = target(device, TextureFormat::Depth24PlusStencil8, 1);
    depth_pass(encoder, &view, Clear(1.0), StoreOp::Store); //~ error unread_store at Store): hidden pass
}

pub fn silenced(device: &Device, encoder: &mut Encoder) {
    // tilewise: allow(unread_store)
    // A debugger looks at it.
    depth_pass(encoder, &depth(device), Clear(1.0), StoreOp::Store);
    depth_pass(encoder, &depth(device), Clear(1.0), StoreOp::Store); // tilewise: allow(waste)
}
