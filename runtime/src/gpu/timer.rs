//! Times render passes on the GPU, without waiting for it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tilewise_lint::Site;
use tilewise_lint::plan::Summary;

use super::replay::{Command, ReadyStep};
use crate::readback::{self, Delivery};
use crate::{Readback, Timing};

/// The queries that a step writes as it begins and as it ends.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stamps {
    pub begin: Option<u32>,
    pub end: Option<u32>,
}

/// Gives two queries to each step or chain that can be timed, and returns their labels.
pub(super) fn assign(
    steps: &mut [ReadyStep],
    summary: &Summary,
    features: wgpu::Features,
) -> Arc<[String]> {
    let can_stamp = |step: &ReadyStep| match step.command {
        Command::Render(_) | Command::Compute(..) => true,
        Command::Raw(_) => features.contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS),
        _ => false,
    };
    let mut timed: Vec<_> =
        steps.iter_mut().zip(&summary.steps).filter(|(step, _)| can_stamp(step)).collect();
    let runs = timed.chunk_by_mut(|(_, a), (_, b)| a.chain.is_some() && a.chain == b.chain);
    let labels = runs.zip((0..wgpu::QUERY_SET_MAX_QUERIES).step_by(2)).map(|(run, query)| {
        run[0].0.stamps.begin = Some(query);
        run[run.len() - 1].0.stamps.end = Some(query + 1);
        run[0].1.chain.map_or_else(|| run[0].1.label(), str::to_owned)
    });
    labels.collect()
}

#[derive(Default)]
pub(crate) struct Timer {
    /// One set serves all frames, because each resolves it before the next writes to it.
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    latest: Arc<Mutex<Vec<Timing>>>,
}

impl Timer {
    /// Queries for `spans` timings, unless there are none to take.
    pub(super) fn queries(
        &mut self,
        device: &wgpu::Device,
        spans: usize,
    ) -> Option<wgpu::QuerySet> {
        let (label, count) = (Some("timings"), (2 * spans as u32).next_power_of_two());
        let size = u64::from(count * wgpu::QUERY_SIZE);
        self.queries.take_if(|(_, resolved)| resolved.size() < size);
        let (set, _) = self.queries.get_or_insert_with(|| {
            let ty = wgpu::QueryType::Timestamp;
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let buffer = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
            let set = device.create_query_set(&wgpu::QuerySetDescriptor { label, ty, count });
            (set, device.create_buffer(&buffer))
        });
        (spans > 0).then(|| set.clone())
    }

    /// Has the frame's timings delivered once the GPU has run it.
    pub(super) fn collect(
        &self,
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        encoder: &mut wgpu::CommandEncoder,
        labels: Arc<[String]>,
    ) {
        let Some((set, resolved)) = self.queries.as_ref().filter(|_| !labels.is_empty()) else {
            return;
        };
        encoder.resolve_query_set(set, 0..2 * labels.len() as u32, resolved, 0);
        let (latest, period) = (self.latest.clone(), f64::from(queue.get_timestamp_period()));
        let deliver = move |result| {
            let Ok(Readback { bytes, .. }) = result else { return };
            let timings = labels.iter().zip(bytes.as_chunks().0.chunks(2)).map(|(label, pair)| {
                let ticks = u64::from_le_bytes(pair[1]).saturating_sub(u64::from_le_bytes(pair[0]));
                let time = Duration::from_nanos((ticks as f64 * period) as u64);
                Timing { label: label.clone(), time }
            });
            *latest.lock().unwrap_or_else(PoisonError::into_inner) = timings.collect();
        };
        let delivery = Delivery::new(deliver, Site::default());
        readback::of_buffer(device, encoder, resolved, Some(delivery));
    }

    pub fn latest(&self) -> Vec<Timing> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
