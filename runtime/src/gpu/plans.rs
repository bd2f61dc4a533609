//! The plan cache. Plans hold the textures and the bind groups, so evicting them bounds it all.

use std::collections::VecDeque;
use std::sync::Arc;

use tilewise_lint::frame::Load;
use tilewise_lint::plan::{Options, Plan};
use tilewise_lint::rules::{self, Checked, Finding, Level, Lint};

use super::Gpu;
use super::background::{Awaited, Background};
use super::prepared::Prepared;
use crate::recording::Recording;
use crate::{Error, Report};

const MAX_PLANS: usize = 64;
const MAX_PIPELINES: usize = 512;
/// How many times the memory of the largest plan all plans may hold together.
const MEMORY_FACTOR: u64 = 3;
/// How many renders a plan survives unused.
const PLAN_AGE: u64 = 600;
/// How many renders the views and bind groups of an import survive unused. They keep it alive.
const BINDING_AGE: u64 = 16;
/// The same while plans are being made. A window that is dragged leaves new imports behind each frame.
const BINDING_AGE_ON_MISS: u64 = 3;
/// After how many new textures in a row an import is no longer taken for a ring of them.
const CHURN: u32 = 20;
/// How many renders pass between looks at the age of things.
const SWEEP_INTERVAL: u64 = 8;

#[derive(Default)]
pub(crate) struct Plans {
    /// The most recently used comes first.
    cached: VecDeque<Prepared>,
    background: Background,
}

impl Plans {
    pub fn clear(&mut self) {
        self.cached.clear();
    }

    /// The plan for `recording`. If it `may_wait` for fused pipelines, an unfused one stands in.
    pub fn find_or_make(
        &mut self,
        gpu: &mut Gpu,
        recording: &Recording,
        options: &Options,
        may_wait: bool,
    ) -> Result<&mut Prepared, Error> {
        if let Some(index) = self.cached.iter().position(|plan| plan.key == recording.key) {
            (0..index).rev().for_each(|before| self.cached.swap(before, before + 1));
        } else {
            gpu.check_device()?;
            self.cached.push_front(make(gpu, recording, options.clone(), may_wait)?);
            self.evict_for_room(gpu);
        }
        if let Some(awaited) = &mut self.cached[0].awaited
            && (!may_wait || self.background.poll(gpu, &recording.key, awaited))
        {
            self.cached[0] = make(gpu, recording, options.clone(), false)?;
        }
        self.cached[0].last_used = gpu.now;
        Ok(&mut self.cached[0])
    }

    fn evict_for_room(&mut self, gpu: &mut Gpu) {
        self.cached.truncate(MAX_PLANS);
        self.forget_bindings(gpu, BINDING_AGE_ON_MISS);
        let held = |plan: &Prepared| {
            plan.allocations.iter().map(|(allocation, _)| allocation.bytes()).sum::<u64>()
        };
        let budget = MEMORY_FACTOR * self.cached.iter().map(held).max().unwrap_or(0);
        while gpu.pool.held().map(|allocation| allocation.bytes()).sum::<u64>() > budget
            && self.cached.len() > 1
        {
            self.cached.pop_back();
        }
        gpu.compiled.pipelines.shrink_to(MAX_PIPELINES);
        gpu.compiled.code.shrink_to(MAX_PIPELINES);
    }

    pub fn end_frame(&mut self, gpu: &mut Gpu, options: &Options) {
        if let Some(plan) =
            self.cached.front_mut().filter(|plan| plan.new_for(CHURN).next().is_some())
        {
            let mut frame = plan.key.frame.clone();
            for id in plan.new_for(CHURN) {
                frame.resources[id].created = Some(frame.resources[id].site);
            }
            let report = Arc::make_mut(&mut plan.report);
            report.findings = rules::check(&frame, options).findings;
            report.findings.retain(|finding| finding.level() != Level::Allow);
        }
        gpu.now += 1;
        if gpu.now.is_multiple_of(SWEEP_INTERVAL) {
            self.cached.retain(|plan| plan.last_used + PLAN_AGE >= gpu.now);
            self.forget_bindings(gpu, BINDING_AGE);
        }
    }

    fn forget_bindings(&mut self, gpu: &mut Gpu, age: u64) {
        let time = gpu.now.saturating_sub(age);
        self.cached.iter_mut().for_each(|plan| plan.forget_before(time));
        gpu.views.forget_before(time);
    }

    pub fn held(&self, gpu: &Gpu, persistent: usize) -> crate::Held {
        let allocations = || gpu.pool.held();
        crate::Held {
            plans: self.cached.len(),
            pipelines: gpu.compiled.pipelines.len(),
            bind_groups: self.cached.iter().map(|plan| plan.bind_groups()).sum(),
            pooled: allocations().count(),
            pooled_bytes: allocations().map(|allocation| allocation.bytes()).sum(),
            persistent,
        }
    }
}

/// Whether the renderer refuses a frame for `finding`. A block that cannot be fused is split instead.
fn is_refused(finding: &Finding) -> bool {
    finding.lint.is_fatal()
        || (finding.lint == Lint::UncoveredDontCare && finding.level() == Level::Deny)
}

/// Plans the frame, and plans it more plainly for as long as the device refuses.
fn make(
    gpu: &mut Gpu,
    recording: &Recording,
    mut options: Options,
    may_wait: bool,
) -> Result<Prepared, Error> {
    let frame = &recording.key.frame;
    let (mut fallbacks, mut awaited) = (Vec::new(), None);
    loop {
        let Checked { plan, findings } = rules::check(frame, &options);
        let (refused, mut findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(is_refused);
        let Some(plan) = plan.filter(|_| refused.is_empty()) else {
            return Err(Error::Incorrect(refused));
        };
        findings.retain(|finding| finding.level() != Level::Allow);
        if may_wait && Background::is_needed(gpu, &plan) {
            fallbacks.push("the frame runs unfused until its pipelines are built".to_owned());
            (options.fuse, awaited) = (false, Some((Awaited::Queued(Box::new(plan)), findings)));
            continue;
        }
        // What a stand-in wastes is nothing that the user could mend.
        let findings = awaited.as_ref().map_or(findings, |(_, of_fused)| of_fused.clone());
        let (profile, fallbacks_so_far) = (options.profile, fallbacks.clone());
        let report =
            Report { plan: plan.summary(frame), profile, findings, fallbacks: fallbacks_so_far };
        let error = match Prepared::new(gpu, recording, &plan, report, options.is_inspected) {
            Ok(mut prepared) => {
                prepared.awaited = awaited.map(|(awaited, _)| awaited);
                return Ok(prepared);
            }
            Err(error) => error,
        };
        let given_up =
            plainer(&plan, frame.is_optimized, &mut options).ok_or_else(|| error.clone())?;
        fallbacks.push(format!("{given_up} is off for this frame, after this error {error}"));
    }
}

/// Turns off something that `plan` uses and can do without, and names it.
fn plainer(plan: &Plan, is_optimized: bool, options: &mut Options) -> Option<&'static str> {
    if plan
        .steps
        .iter()
        .flat_map(|step| &step.attachments)
        .any(|attachment| attachment.load.op() == Load::DontCare)
        && options.dont_care
    {
        options.dont_care = false;
        Some("`DontCare`")
    } else if is_optimized && options.optimize {
        options.optimize = false;
        Some("`g.optimize()`")
    } else if plan.steps.iter().flat_map(|step| &step.groups).any(|group| group.is_fused()) {
        options.fuse = false;
        Some("fusion")
    } else {
        None
    }
}
