//! Frames in plain wgpu, for tilewise's to be measured against. All but recording is done ahead.

mod draw;
pub mod frames;

pub use draw::{Draw, Pipeline, Source};
use tilewise_examples::{Gpu, Scene};
use wgpu::{LoadOp, StoreOp, TextureFormat, TextureUsages};

pub const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;

#[derive(Clone)]
pub struct Target(wgpu::TextureView);

impl Target {
    pub fn of(texture: &wgpu::Texture) -> Self {
        Self(texture.create_view(&Default::default()))
    }

    /// A new target of this one's size.
    pub fn like(&self, gpu: &Gpu, format: TextureFormat, sample_count: u32) -> Self {
        Self::of(&gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: self.0.texture().size(),
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        }))
    }

    /// Every format here has four bytes a sample.
    fn trips(&self) -> u32 {
        self.0.texture().sample_count()
    }
}

/// One render pass.
#[derive(Clone)]
pub struct Pass {
    pub colors: Vec<Target>,
    pub ops: wgpu::Operations<wgpu::Color>,
    pub resolve: Option<Target>,
    pub depth: Option<(Target, wgpu::Operations<f32>)>,
    pub draws: Vec<Draw>,
}

impl Pass {
    /// One that clears and stores.
    pub fn new(color: &Target, draws: impl Into<Vec<Draw>>) -> Self {
        Self {
            colors: vec![color.clone()],
            ops: Default::default(),
            resolve: None,
            depth: None,
            draws: draws.into(),
        }
    }

    pub fn with_depth(self, depth: &Target, store: StoreOp) -> Self {
        Self {
            depth: Some((depth.clone(), wgpu::Operations { load: LoadOp::Clear(1.0), store })),
            ..self
        }
    }

    fn record(&self, encoder: &mut wgpu::CommandEncoder, scene: &Scene) {
        let colors: [_; 3] = std::array::from_fn(|index| {
            let (view, resolve_target) =
                (&self.colors.get(index)?.0, self.resolve.as_ref().map(|target| &target.0));
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target,
                ops: self.ops,
            })
        });
        let depth = self.depth.as_ref().map(|(Target(view), ops)| {
            let stencil_ops = wgpu::Operations { load: LoadOp::Clear(0), store: ops.store };
            let stencil_ops = view.texture().format().has_stencil_aspect().then_some(stencil_ops);
            wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(*ops), stencil_ops }
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colors[..self.colors.len()],
            depth_stencil_attachment: depth,
            ..Default::default()
        });
        self.draws.iter().for_each(|draw| draw.record(&mut pass, scene));
    }

    pub fn trips(&self) -> u32 {
        fn moves<V>(ops: &wgpu::Operations<V>) -> u32 {
            u32::from(matches!(ops.load, LoadOp::Load)) + u32::from(ops.store == StoreOp::Store)
        }
        let colors = self.colors.iter().map(|color| color.trips() * moves(&self.ops));
        let depth = self.depth.iter().map(|(depth, ops)| depth.trips() * moves(ops));
        let others =
            self.resolve.iter().map(Target::trips).chain(self.draws.iter().map(|draw| draw.reads));
        colors.chain(depth).chain(others).sum()
    }
}

/// The same passes, where all but the first load their colour, and all store their depth.
pub fn careless(mut passes: Vec<Pass>) -> Vec<Pass> {
    for (index, pass) in passes.iter_mut().enumerate() {
        // A pass with depth draws meshes, which need their clear.
        if index > 0 && pass.depth.is_none() {
            pass.ops.load = LoadOp::Load;
        }
        pass.depth.iter_mut().for_each(|(_, ops)| ops.store = StoreOp::Store);
    }
    passes
}

/// Records one frame and submits it.
pub fn render(gpu: &Gpu, passes: &[Pass], scene: &Scene) {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    passes.iter().for_each(|pass| pass.record(&mut encoder, scene));
    gpu.queue.submit([encoder.finish()]);
}
