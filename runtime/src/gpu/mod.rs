//! Turns plans into wgpu objects and commands. Every decision has been made by then.

mod aging;
mod background;
mod bind_groups;
mod build;
mod code;
mod layout;
mod persistent;
mod pipelines;
mod plans;
mod pool;
mod prepared;
mod replay;
mod shading;
mod timer;
mod uniforms;
mod user_groups;
mod views;

use std::pin::pin;
use std::task::{Context, Poll, Waker};

pub(crate) use persistent::{Half, PersistentKey, Persistents};
pub(crate) use pipelines::Formats;
pub(crate) use plans::Plans;
pub(crate) use pool::{Object, stand_ins};
pub(crate) use prepared::Inspect;
pub(crate) use replay::StepResult;
pub(crate) use user_groups::UserGroups;
pub(crate) use views::{Bound, Region};

use self::aging::Aging;
use crate::Error;

/// The device, and what is shared by all plans on it.
pub(crate) struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    /// How many frames have been rendered. Caches age by it.
    now: u64,
    pool: pool::Pool,
    compiled: pipelines::Compiled,
    /// Views of textures that outlive the frame.
    views: Aging<(wgpu::Texture, views::ViewSpec), wgpu::TextureView>,
    samplers: rustc_hash::FxHashMap<layout::SamplerSpec, wgpu::Sampler>,
    fullscreen: Option<wgpu::ShaderModule>,
    pub timer: Option<timer::Timer>,
    /// Written to where there is nothing else to write.
    probe: wgpu::Buffer,
}

const PROBE_BYTES: usize = wgpu::COPY_BUFFER_ALIGNMENT as usize;

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            limits: device.limits(),
            now: 0,
            pool: pool::Pool::default(),
            compiled: Default::default(),
            views: Aging::default(),
            samplers: Default::default(),
            fullscreen: None,
            timer: None,
            probe: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("probe"),
                size: PROBE_BYTES as u64,
                usage: wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
        }
    }

    /// Fills `buffer`. This is also how a lost device is noticed: wgpu's one callback for that is the application's.
    fn write(&self, buffer: &wgpu::Buffer, bytes: &[u8]) -> Result<(), Error> {
        let write = || {
            let mut staged = self.queue.write_buffer_with(
                buffer,
                0,
                wgpu::BufferSize::new(bytes.len() as u64)?,
            )?;
            staged.copy_from_slice(bytes);
            Some(())
        };
        validated(&self.device, write).ok().flatten().ok_or(Error::DeviceLost)
    }

    fn check_device(&self) -> Result<(), Error> {
        self.write(&self.probe, &[0; PROBE_BYTES])
    }

    /// Starts or stops timing, and returns whether it is on.
    pub fn set_timing(&mut self, is_wanted: bool) -> bool {
        let is_on = is_wanted && self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        self.timer = is_on.then(|| self.timer.take().unwrap_or_default());
        is_on
    }
}

/// Runs `make`, and returns what wgpu objects to instead of letting it panic.
/// A browser answers too late for that, and logs the error itself.
fn checked<T>(device: &wgpu::Device, make: impl FnOnce() -> T) -> Result<T, String> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory};
    caught(device, OutOfMemory, || caught(device, Internal, || validated(device, make)))
        .flatten()
        .flatten()
}

/// The same for validation alone, which is quicker, for what each frame does.
fn validated<T>(device: &wgpu::Device, make: impl FnOnce() -> T) -> Result<T, String> {
    caught(device, wgpu::ErrorFilter::Validation, make)
}

fn caught<T>(
    device: &wgpu::Device,
    filter: wgpu::ErrorFilter,
    make: impl FnOnce() -> T,
) -> Result<T, String> {
    let scope = device.push_error_scope(filter);
    let made = make();
    match pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(Some(error)) => Err(error.to_string()),
        Poll::Ready(None) | Poll::Pending => Ok(made),
    }
}
