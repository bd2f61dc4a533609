//! A device without a window.

use std::error::Error;
use std::sync::mpsc;

use tilewise::prelude::*;

/// What to tell someone who has no GPU driver.
pub const NO_ADAPTER: &str = "no graphics adapter was found. Install your GPU's Vulkan driver, or Mesa's software one: \
    `sudo apt-get install mesa-vulkan-drivers` on Debian and Ubuntu";

/// A device and its queue.
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the default adapter. `WGPU_BACKEND` chooses among the back ends.
    pub fn new() -> Result<Self, Box<dyn Error>> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .map_err(|_| NO_ADAPTER)?;
        Self::on(&adapter)
    }

    /// Opens `adapter`, with WebGPU's default limits where it has them.
    pub fn on(adapter: &wgpu::Adapter) -> Result<Self, Box<dyn Error>> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: wgpu::Limits::default().or_worse_values_from(&adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Self { device, queue })
    }

    /// A 2D texture.
    pub fn texture(
        &self,
        format: Format,
        [width, height]: [u32; 2],
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }

    /// A texture that stands in for a window's.
    pub fn surface(&self, size: [u32; 2]) -> wgpu::Texture {
        self.texture(
            Format::Rgba8Unorm,
            size,
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        )
    }

    /// Renders one frame and submits it.
    pub fn render<'a>(
        &self,
        renderer: &mut Renderer,
        frame: impl FnOnce(&Graph<'a>),
    ) -> Result<(), tilewise::Error> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        renderer.render(&mut encoder, frame)?;
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// Waits for the GPU, and returns the texels of `texture`.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Vec<u8>, Box<dyn Error>> {
        let (sender, receiver) = mpsc::channel();
        let mut renderer = Renderer::new(&self.device, &self.queue);
        self.render(&mut renderer, |g| {
            g.readback(g.import(texture), move |result| _ = sender.send(result))
        })?;
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(receiver.recv()??.bytes)
    }
}
