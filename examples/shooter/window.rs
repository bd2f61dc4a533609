//! The frame in a window, with its trips in the title.

use std::error::Error;
use std::sync::Arc;

use tilewise::prelude::*;
use tilewise_examples::{Gpu, NO_ADAPTER};
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::frame::{self, Look, World};
use crate::srgb::Canvas;
use crate::switches::SWITCHES;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Runs until the window is closed.
pub fn run() -> Result {
    let events = EventLoop::new()?;
    for switch in &SWITCHES {
        println!(
            "{}  {}",
            switch.key,
            switch.flag.trim_start_matches("--").trim_start_matches("no-")
        );
    }
    println!("C  careless or improved\nR  reference or planned schedule\nP  print the report");
    let mut app = App { game: None, result: Ok(()) };
    events.run_app(&mut app)?;
    app.result
}

struct App {
    game: Option<Game>,
    result: Result,
}

impl App {
    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: Result) {
        if result.is_err() {
            self.result = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.game.is_none() {
            let result = Game::new(events).map(|game| self.game = Some(game));
            self.stop_on_error(events, result);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(game) = &mut self.game else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, repeat: false, .. },
                is_synthetic: false,
                ..
            } => match logical_key {
                Key::Named(NamedKey::Escape) => events.exit(),
                Key::Character(key) => game.press(&key.to_lowercase()),
                _ => {}
            },
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => game.window.request_redraw(),
            WindowEvent::RedrawRequested => {
                let result = game.redraw();
                self.stop_on_error(events, result);
            }
            _ => {}
        }
    }

    // The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.game = None;
    }
}

struct Game {
    window: Arc<Window>,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// Only for an sRGB surface.
    canvas: Option<Canvas>,
    gpu: Gpu,
    renderer: Renderer,
    world: World,
    look: Look,
    is_careless: bool,
    is_reference: bool,
    index: u32,
    title: String,
}

impl Game {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("shooter")
            .with_inner_size(LogicalSize::new(1280, 720));
        let window = Arc::new(events.create_window(attributes)?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter =
            pollster::block_on(instance.request_adapter(&options)).map_err(|_| NO_ADAPTER)?;
        let gpu = Gpu::on(&adapter)?;

        let mut config = surface
            .get_default_config(&adapter, 1, 1)
            .ok_or("the adapter cannot draw to the window")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        // A format without sRGB needs no canvas.
        let plain = config.format.remove_srgb_suffix();
        if surface.get_capabilities(&adapter).formats.contains(&plain) {
            config.format = plain;
        }
        Ok(Self {
            window,
            instance,
            surface,
            config,
            is_configured: false,
            canvas: None,
            renderer: Renderer::new(&gpu.device, &gpu.queue),
            world: World::new(&gpu),
            gpu,
            look: Look::default(),
            is_careless: false,
            is_reference: false,
            index: 0,
            title: String::new(),
        })
    }

    fn press(&mut self, key: &str) {
        match key {
            "c" => self.is_careless ^= true,
            "r" => {
                self.is_reference ^= true;
                self.renderer.set_schedule(if self.is_reference {
                    Schedule::Reference
                } else {
                    Schedule::Planned
                });
            }
            "p" => println!("{}", self.renderer.report()),
            _ => {
                if let Some(switch) = SWITCHES.iter().find(|switch| switch.key == key) {
                    switch.flip(&mut self.look);
                }
            }
        }
    }

    fn redraw(&mut self) -> Result {
        let Some(texture) = self.acquire()? else { return Ok(()) };
        let frame = if self.is_careless { frame::careless } else { frame::improved };
        let surface = self.canvas.as_ref().map_or(&texture.texture, |canvas| &canvas.texture);
        self.gpu.render(&mut self.renderer, |g| {
            frame(g, surface, &self.world, self.look, self.index)
        })?;
        if let Some(canvas) = &mut self.canvas {
            canvas.show(&self.gpu, &texture.texture)?;
        }
        self.window.pre_present_notify();
        self.gpu.queue.present(texture);
        // Frames that redraw the map cost a little more, and would make the title flicker.
        if !self.index.is_multiple_of(6) {
            self.show_trips();
        }
        self.index = self.index.wrapping_add(1);
        self.window.request_redraw();
        Ok(())
    }

    /// The texture to draw to, unless this frame must be skipped.
    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(limit));
        // A minimised window has no size. The next resize asks for a redraw.
        if size.contains(&0) {
            return Ok(None);
        }
        if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
            self.is_configured = true;
            let is_srgb = self.config.format != self.config.format.remove_srgb_suffix();
            self.canvas = is_srgb.then(|| Canvas::new(&self.gpu, size));
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Ok(Some(texture)),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.is_configured = false;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Timeout => {}
            CurrentSurfaceTexture::Outdated => self.is_configured = false,
            CurrentSurfaceTexture::Lost => {
                self.surface = self.instance.create_surface(self.window.clone())?;
                self.is_configured = false;
            }
            CurrentSurfaceTexture::Validation => return Err("the window gave no texture".into()),
        }
        self.window.request_redraw();
        Ok(None)
    }

    fn show_trips(&mut self) {
        let report = self.renderer.report();
        let title = format!(
            "shooter: {}, {}: {:.1} trips in {} render passes",
            if self.is_careless { "careless" } else { "improved" },
            if self.is_reference { "reference" } else { "planned" },
            report.trips(),
            report.plan.render_passes(),
        );
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }
}
