//! Records a frame, finds or makes its plan, and replays it.

use std::cell::RefCell;
use std::hash::Hash;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use tilewise_lint::plan::Options;

use crate::callbacks::{Callbacks, Spare};
use crate::gpu::{Gpu, Inspect, Persistents, Plans};
use crate::recording::Recording;
use crate::{Error, Graph, Held, Profile, Report, Schedule, Timing};

/// Runs graphs on one device. It keeps plans, pipelines and textures from frame to frame, and lets
/// go of those that fall out of use.
pub struct Renderer {
    gpu: Gpu,
    plans: Plans,
    pub(crate) options: Options,
    persistents: Persistents,
    /// Empty between frames, and kept for its memory.
    pub(crate) recording: Recording,
    spare: Spare,
    fuses_in_background: bool,
    report: Arc<Report>,
    #[cfg(feature = "hot-reload")]
    reloader: crate::reload::Reloader,
}

impl Renderer {
    /// A renderer for `device`, with the [`Schedule::Planned`] schedule.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            gpu: Gpu::new(device, queue),
            plans: Plans::default(),
            options: Options {
                // Elsewhere it does nothing or is slower than a clear.
                dont_care: matches!(
                    device.adapter_info().backend,
                    wgpu::Backend::Vulkan | wgpu::Backend::Metal
                ),
                limits: Some(device.limits()),
                profile: Profile::of(&device.adapter_info()),
                ..Options::default()
            },
            persistents: Persistents::default(),
            recording: Recording::default(),
            spare: Spare::default(),
            fuses_in_background: false,
            report: Arc::default(),
            #[cfg(feature = "hot-reload")]
            reloader: Default::default(),
        }
    }

    /// Chooses how much the planner may change. Every schedule draws the same picture.
    pub fn set_schedule(&mut self, schedule: Schedule) {
        if std::mem::replace(&mut self.options.schedule, schedule) != schedule {
            self.plans.clear();
        }
    }

    /// Chooses whether attachments that never reach memory are made without any, as they are by
    /// default. On Apple GPUs, memoryless MSAA can fail under very heavy geometry.
    pub fn set_memoryless(&mut self, memoryless: bool) {
        if std::mem::replace(&mut self.options.memoryless, memoryless) != memoryless {
            self.plans.clear();
        }
    }

    /// Chooses the GPUs whose costs `g.optimize()` goes by, in place of the adapter's.
    pub fn set_profile(&mut self, profile: Profile) {
        if std::mem::replace(&mut self.options.profile, profile) != profile {
            self.plans.clear();
        }
    }

    /// Chooses whether a frame that needs a new fused shader runs unfused while another thread
    /// compiles it, so that switching an effect does not drop a frame. In a browser it runs unfused
    /// until it is [prepared](Self::prepare). By default `render` compiles it at once.
    pub fn set_background_fusion(&mut self, is_on: bool) {
        self.fuses_in_background = is_on;
    }

    /// Runs `frame` to build a graph, and records that graph's commands on `encoder`.
    ///
    /// # Errors
    ///
    /// If the frame is incorrect, or the device cannot run it. Nothing is recorded then, unless a
    /// pass's own code asked for a resource that it does not declare: drop that encoder. Waste is
    /// never an error; it is in [`report`](Self::report). A lost device gives [`Error::DeviceLost`].
    ///
    /// If a pass's own code panics, drop the encoder. The renderer can be used again.
    pub fn render<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: impl FnOnce(&Graph<'a>),
    ) -> Result<(), Error> {
        let callbacks = self.record(frame);
        self.run(Some(encoder), callbacks, &mut |_, _, _| {})
    }

    /// Plans a frame and builds its pipelines, so that its first `render` is as quick as any.
    ///
    /// # Errors
    ///
    /// Where `render` would fail.
    pub fn prepare<'a>(&mut self, frame: impl FnOnce(&Graph<'a>)) -> Result<(), Error> {
        let callbacks = self.record(frame);
        self.run(None, callbacks, &mut |_, _, _| {})
    }

    pub(crate) fn record<'a>(&mut self, frame: impl FnOnce(&Graph<'a>)) -> Callbacks<'a> {
        self.recording.reset();
        self.persistents.settle();
        let loan = Loan {
            graph: Graph {
                recording: RefCell::new(take(&mut self.recording)),
                callbacks: RefCell::new(Callbacks::new(take(&mut self.spare))),
                persistents: take(&mut self.persistents),
            },
            renderer: self,
        };
        frame(&loan.graph);
        loan.graph.callbacks.take()
    }

    /// Plans what was recorded, and replays it if there is an `encoder`.
    pub(crate) fn run(
        &mut self,
        encoder: Option<&mut wgpu::CommandEncoder>,
        mut callbacks: Callbacks<'_>,
        inspect: Inspect<'_>,
    ) -> Result<(), Error> {
        let result =
            catch_unwind(AssertUnwindSafe(|| self.try_run(encoder, &mut callbacks, inspect)));
        self.recording.reset();
        self.spare = callbacks.finish();
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn try_run(
        &mut self,
        encoder: Option<&mut wgpu::CommandEncoder>,
        callbacks: &mut Callbacks<'_>,
        inspect: Inspect<'_>,
    ) -> Result<(), Error> {
        self.recording.check()?;
        if self.recording.has_output && self.recording.key.frame.size.contains(&0) {
            return Ok(());
        }
        let may_wait = self.fuses_in_background && encoder.is_some();
        #[cfg(feature = "hot-reload")]
        self.reloader.update(&mut self.recording, |recording| {
            self.plans.find_or_make(&mut self.gpu, recording, &self.options, may_wait).map(drop)
        });
        let plan =
            self.plans.find_or_make(&mut self.gpu, &self.recording, &self.options, may_wait)?;
        let Some(encoder) = encoder else { return Ok(()) };
        self.report = plan.report.clone();
        let result = plan.render(
            &mut self.gpu,
            &self.recording,
            &mut self.persistents,
            encoder,
            callbacks,
            inspect,
        );
        self.plans.end_frame(&mut self.gpu, &self.options);
        result
    }

    /// The plan, the bytes and the findings of the last frame that was rendered.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Starts or stops measuring GPU time, and returns whether it is measured. That needs a device
    /// with [`wgpu::Features::TIMESTAMP_QUERY`].
    pub fn set_timing(&mut self, is_on: bool) -> bool {
        self.gpu.set_timing(is_on)
    }

    /// The GPU times of the latest frame that has finished, since [`set_timing`](Self::set_timing).
    /// They arrive when the device is polled, and never stall a frame.
    pub fn timings(&self) -> Vec<Timing> {
        self.gpu.timer.as_ref().map(|timer| timer.latest()).unwrap_or_default()
    }

    /// Why edited shaders are not in use. Each is also printed once, to standard error.
    #[cfg(feature = "hot-reload")]
    pub fn reload_errors(&self) -> impl Iterator<Item = &Error> {
        self.reloader.errors()
    }

    /// What the renderer holds on to between frames.
    pub fn held(&self) -> Held {
        self.plans.held(&self.gpu, self.persistents.len())
    }

    /// Frees the persistent and history targets called `name`, in every scope.
    pub fn free(&mut self, name: &str) {
        self.persistents.free(|key| key.name == name);
    }

    /// Frees the persistent and history targets that were made inside `g.scope(key, …)`.
    pub fn free_scope(&mut self, key: impl Hash) {
        let scope = crate::graph::scope_key(key);
        self.persistents.free(|key| key.scopes.contains(&scope));
    }
}

/// The renderer's state while a graph has it. It goes back even if the graph function panics.
struct Loan<'r, 'a> {
    renderer: &'r mut Renderer,
    graph: Graph<'a>,
}

impl Drop for Loan<'_, '_> {
    fn drop(&mut self) {
        self.renderer.recording = self.graph.recording.take();
        self.renderer.persistents = take(&mut self.graph.persistents);
    }
}
