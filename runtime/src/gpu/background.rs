//! Builds the pipelines of a fused plan on another thread, while an unfused plan stands in.

use std::thread::JoinHandle;

use tilewise_lint::plan::Plan;

use super::Gpu;
use super::build::Builder;
use super::code::CodeKey;
use super::pipelines::Compiled;
use crate::recording::Key;

/// How far a fused plan is from running.
pub(super) enum Awaited {
    /// Its turn has not come.
    Queued(Box<Plan>),
    /// It was given to the thread.
    Sent,
}

/// The one thread at a time that builds pipelines.
#[derive(Default)]
pub(super) struct Background(Option<JoinHandle<Compiled>>);

impl Background {
    /// Whether running `plan` would compile a fused shader.
    pub fn is_needed(gpu: &Gpu, plan: &Plan) -> bool {
        let groups = plan.steps.iter().flat_map(|step| &step.groups);
        groups.filter(|group| group.is_fused()).any(|group| {
            let mut draws = group.draws(&plan.work);
            draws
                .any(|(pixels, _)| !gpu.compiled.code.has(&CodeKey::new(&plan.work, group, pixels)))
        })
    }

    /// Moves `awaited` on, and returns whether its pipelines are built.
    pub fn poll(&mut self, gpu: &mut Gpu, key: &Key, awaited: &mut Awaited) -> bool {
        // Whatever the thread failed at is tried again on this one, and reported then.
        if let Some(Ok(compiled)) =
            self.0.take_if(|thread| thread.is_finished()).map(JoinHandle::join)
        {
            gpu.compiled.code.extend(compiled.code, gpu.now);
            gpu.compiled.pipelines.extend(compiled.pipelines, gpu.now);
        }
        match std::mem::replace(awaited, Awaited::Sent) {
            Awaited::Queued(plan) if !Self::is_needed(gpu, &plan) => true,
            Awaited::Queued(plan) if self.0.is_none() && cfg!(not(target_family = "wasm")) => {
                self.0 = spawn(Gpu::new(&gpu.device, &gpu.queue), key.clone(), plan);
                false
            }
            queued @ Awaited::Queued(_) => {
                *awaited = queued;
                false
            }
            Awaited::Sent => self.0.is_none(),
        }
    }
}

fn spawn(mut gpu: Gpu, key: Key, plan: Box<Plan>) -> Option<JoinHandle<Compiled>> {
    let build = move || {
        let mut builder = Builder::new(&mut gpu, &key, &plan);
        let fused =
            plan.steps.iter().filter(|step| step.groups.iter().any(|group| group.is_fused()));
        fused.for_each(|step| drop(builder.command(step)));
        gpu.compiled
    };
    #[cfg(not(target_family = "wasm"))]
    return std::thread::Builder::new().name("tilewise".to_owned()).spawn(build).ok();
    #[cfg(target_family = "wasm")]
    return Some(build).and(None);
}
