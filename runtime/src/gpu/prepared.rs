//! A plan with its pipelines, textures and bind groups: all that a frame needs but its values.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tilewise_lint::frame::{Arg, Pass, Resource, Slot};
use tilewise_lint::plan::{Allocation, Plan, Summary};
use tilewise_lint::{Id, Table};

use super::bind_groups::{BindSet, Entry, Sources};
use super::build::{Builder, ViewSlot};
use super::replay::{Command, Dispatch, MAX_COLORS, ReadyStep, Replay, StepResult};
use super::uniforms::Uniforms;
use super::{Bound, Gpu, Object, Persistents, UserGroups, checked, timer};
use crate::callbacks::Callbacks;
use crate::draw::Misuse;
use crate::recording::{External, Key, Recording, Value};
use crate::{Error, Report};

/// Is shown each result of a plan that is made for a comparison, right after its step.
pub(crate) type Inspect<'i> =
    &'i mut dyn FnMut(&mut wgpu::CommandEncoder, &StepResult, &wgpu::Texture);

pub(crate) struct Prepared {
    /// The fused plan that this one stands in for, until its pipelines are built.
    pub(super) awaited: Option<super::background::Awaited>,
    pub(super) key: Key,
    pub report: Arc<Report>,
    pub(super) last_used: u64,
    /// Its share of the pool.
    pub(super) allocations: Vec<(Allocation, Arc<Object>)>,
    steps: Vec<ReadyStep>,
    /// The labels of the steps and chains that can be timed.
    timed: Arc<[String]>,
    bound: Bound,
    /// The resources that outlive the frame, and that some step touches.
    externals: Table<Resource, Option<ExternalUse>>,
    /// The slots of their views.
    external_views: Vec<(usize, ViewSlot)>,
    sets: Vec<BindSet>,
    uniforms: Uniforms,
    user_groups: RefCell<UserGroups>,
    /// The arguments that some values are invalid for.
    limited: Vec<(Id<Pass>, Id<Arg>)>,
}

#[derive(Clone, Copy)]
struct ExternalUse {
    /// The first pass that touches it.
    pass: Id<Pass>,
    needs: Allocation,
    is_written: bool,
    /// For how many frames in a row it has been a texture that was not seen before.
    new_for: u32,
}

impl Prepared {
    /// Makes all that `plan` needs, and tries its commands out, so that whatever wgpu objects to
    /// becomes an error now and not a panic later.
    pub(super) fn new(
        gpu: &mut Gpu,
        recording: &Recording,
        plan: &Plan,
        mut report: Report,
        is_inspected: bool,
    ) -> Result<Self, Error> {
        let (key, work) = (&recording.key, &plan.work);
        let mut builder = Builder::new(gpu, key, plan);
        let mut steps = ready_steps(&mut builder, &mut report.plan, is_inspected)?;
        let Builder { views, sets, uniforms, .. } = builder;
        let mut prepared = Self {
            awaited: None,
            key: key.clone(),
            timed: timer::assign(&mut steps, &report.plan, gpu.device.features()),
            report: Arc::new(report),
            last_used: gpu.now,
            allocations: Vec::new(),
            bound: Bound { objects: work.resources.map(|_| None), views: vec![None; views.len()] },
            externals: work.resources.map(|_| None),
            external_views: Vec::new(),
            limited: limited_args(plan, &steps),
            steps,
            sets,
            uniforms,
            user_groups: RefCell::default(),
        };
        prepared.allocate(gpu, plan)?;
        for (index, slot) in views.into_iter().enumerate() {
            if let Some(Object::Texture(texture)) = &prepared.bound.objects[slot.resource] {
                let in_pass =
                    |cause| Error::in_pass(&key.frame.passes[work.nodes[slot.node].pass], cause);
                prepared.bound.views[index] =
                    Some(slot.spec.create(&gpu.device, texture).map_err(in_pass)?);
            } else {
                prepared.external_views.push((index, slot));
            }
        }
        // With persistent targets and views of its own, the rehearsal leaves nothing behind.
        let views = std::mem::take(&mut gpu.views);
        let rehearsal = prepared
            .bind(gpu, recording, &mut Persistents::default())
            .and_then(|_| prepared.rehearse(gpu, recording));
        gpu.views = views;
        prepared.unbind(recording);
        prepared.forget_before(u64::MAX);
        rehearsal.map(|()| prepared)
    }

    /// Takes the frame's own resources from the pool, and notes what the others are needed for.
    fn allocate(&mut self, gpu: &mut Gpu, plan: &Plan) -> Result<(), Error> {
        let (work, names) = (&plan.work, plan.resource_names());
        let mut ordinals = FxHashMap::<Allocation, usize>::default();
        let mut objects = plan.memory.pool.map(|_| None);
        let groups = plan.steps.iter().flat_map(|step| &step.groups);
        for (by, used) in groups.flat_map(|group| group.real_uses(work)) {
            let (resource, pass) = (used.view.resource, work.nodes[by.node].pass);
            let Some(needs) = plan.memory.needs[resource] else { continue };
            let Some(place) = plan.memory.places[resource] else {
                self.externals[resource]
                    .get_or_insert(ExternalUse { pass, needs, is_written: false, new_for: 0 })
                    .is_written |= used.writes();
                continue;
            };
            if objects[place].is_none() {
                let ordinal = *ordinals.entry(needs).and_modify(|count| *count += 1).or_default();
                let object = gpu.pool.get(&gpu.device, needs, ordinal, &names[resource]).map_err(
                    |cause| {
                        let declared = work.resources[resource].site;
                        Error::in_pass(
                            &self.key.frame.passes[pass],
                            format!("the device cannot make the resource from {declared}: {cause}"),
                        )
                    },
                )?;
                objects[place] = Some(Object::clone(&object));
                self.allocations.push((needs, object));
            }
            self.bound.objects[resource].clone_from(&objects[place]);
        }
        Ok(())
    }

    /// Binds what changes from frame to frame. Returns the uniform buffer and its token.
    fn bind(
        &mut self,
        gpu: &mut Gpu,
        recording: &Recording,
        persistents: &mut Persistents,
    ) -> Result<Option<(wgpu::Buffer, Arc<()>)>, Error> {
        let in_pass =
            |pass: Id<Pass>| move |cause| Error::in_pass(&recording.key.frame.passes[pass], cause);
        for &(pass, arg) in &self.limited {
            check_value(&recording.values[arg], &gpu.limits).map_err(in_pass(pass))?;
        }
        for (resource, external) in &recording.externals {
            let Some(ExternalUse { pass, needs, .. }) = self.externals[*resource] else { continue };
            let object = match (external, needs) {
                (External::Output(texture), _) => Object::Texture(texture.clone()),
                (External::Import(object), _) => object.clone(),
                (External::Persistent(key), Allocation::Texture(spec)) => Object::Texture(
                    persistents.texture(&gpu.device, key, spec).map_err(in_pass(pass))?,
                ),
                (External::Persistent(_), Allocation::Buffer(_)) => {
                    unreachable!("only targets are persistent")
                }
            };
            if let Object::Texture(texture) = &object {
                let mut is_new = false;
                for (index, slot) in
                    self.external_views.iter().filter(|(_, slot)| slot.resource == *resource)
                {
                    let create =
                        |(texture, _): &(wgpu::Texture, _)| slot.spec.create(&gpu.device, texture);
                    let key = (texture.clone(), slot.spec.clone());
                    let view = match external {
                        External::Output(_) => create(&key),
                        _ => {
                            let create = |key: &_| {
                                is_new = matches!(external, External::Import(_));
                                create(key)
                            };
                            gpu.views.get(key, gpu.now, create).cloned()
                        }
                    };
                    self.bound.views[*index] = Some(view.map_err(in_pass(pass))?);
                }
                if let Some(used) =
                    self.externals[*resource].as_mut().filter(|used| used.is_written)
                {
                    used.new_for = if is_new { used.new_for.saturating_add(1) } else { 0 };
                }
            }
            self.bound.objects[*resource] = Some(object);
        }
        self.user_groups.get_mut().now = gpu.now;
        let uniforms = self.uniforms.acquire(&gpu.device);
        let sources = Sources {
            bound: &self.bound,
            recording,
            uniforms: uniforms.as_ref().map(|(buffer, _)| buffer),
        };
        for set in &mut self.sets {
            set.select(gpu, &sources).map_err(in_pass(set.pass))?;
        }
        Ok(uniforms)
    }

    /// Lets go of what the frame brought. A window cannot be resized while its texture is held.
    fn unbind(&mut self, recording: &Recording) {
        for (resource, _) in &recording.externals {
            self.bound.objects[*resource] = None;
        }
        for (index, slot) in &self.external_views {
            self.bound.views[*index] = None;
            let is_read = slot.is_bindable
                && recording
                    .externals
                    .iter()
                    .any(|(id, e)| *id == slot.resource && matches!(e, External::Output(_)));
            if is_read {
                let holds_it = |set: &&mut BindSet| {
                    set.entries.iter().any(|(_, entry)| *entry == Entry::View(*index))
                };
                self.sets.iter_mut().filter(holds_it).for_each(|set| set.forget_before(u64::MAX));
                self.user_groups.take();
            }
        }
    }

    fn replay<'r>(
        &'r self,
        gpu: &'r Gpu,
        recording: &'r Recording,
        misuse: &'r Misuse,
    ) -> Replay<'r> {
        Replay {
            device: &gpu.device,
            recording,
            bound: &self.bound,
            sets: &self.sets,
            user_groups: &self.user_groups,
            misuse,
            queries: None,
        }
    }

    fn rehearse(&self, gpu: &Gpu, recording: &Recording) -> Result<(), Error> {
        let misuse = Misuse::default();
        let try_out = |steps: &[ReadyStep]| {
            checked(&gpu.device, || {
                let mut encoder =
                    gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
                for step in steps {
                    self.replay(gpu, recording, &misuse).step(
                        &mut encoder,
                        step,
                        &mut Callbacks::default(),
                    );
                }
                drop(encoder.finish());
            })
        };
        if try_out(&self.steps).is_ok() {
            return Ok(());
        }
        // Alone, each step shows whether it is the one at fault.
        self.steps.chunks(1).try_for_each(|step| {
            try_out(step)
                .map_err(|cause| Error::in_pass(&recording.key.frame.passes[step[0].pass], cause))
        })
    }

    pub fn render(
        &mut self,
        gpu: &mut Gpu,
        recording: &Recording,
        persistents: &mut Persistents,
        encoder: &mut wgpu::CommandEncoder,
        callbacks: &mut Callbacks<'_>,
        inspect: Inspect<'_>,
    ) -> Result<(), Error> {
        let replay = || {
            let bound = self.bind(gpu, recording, persistents);
            match bound.map_err(|error| gpu.check_device().err().unwrap_or(error))? {
                Some((buffer, token)) => {
                    gpu.write(&buffer, self.uniforms.fill(recording))?;
                    encoder.on_submitted_work_done(move || drop(token));
                }
                None => gpu.check_device()?,
            }
            let kept =
                recording.externals.iter().filter_map(|(resource, external)| match external {
                    External::Persistent(key) => Some((key, self.externals[*resource]?)),
                    _ => None,
                });
            persistents.begin_frame(kept.clone().map(|(key, _)| key), encoder);
            let mut misuse = Misuse::default();
            let queries = gpu.timer.as_mut().and_then(|t| t.queries(&gpu.device, self.timed.len()));
            let replay =
                Replay { queries: queries.as_ref(), ..self.replay(gpu, recording, &misuse) };
            for step in &self.steps {
                replay.step(encoder, step, callbacks);
                for result in &step.results {
                    if let Some(Object::Texture(texture)) =
                        &self.bound.objects[result.view.resource]
                    {
                        inspect(encoder, result, texture);
                    }
                }
            }
            if let Some(timer) = &gpu.timer {
                timer.collect((&gpu.device, &gpu.queue), encoder, self.timed.clone());
            }
            misuse.error.take().map_or(Ok(()), Err)?;
            kept.filter(|(_, used)| used.is_written)
                .for_each(|(key, _)| persistents.mark_written(key));
            Ok(())
        };
        // The user's code may panic, and the frame's textures must be let go of even then.
        let result = catch_unwind(AssertUnwindSafe(replay));
        self.unbind(recording);
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// The imports that have now been drawn to as new textures for this many `frames`.
    pub(super) fn new_for(&self, frames: u32) -> impl Iterator<Item = Id<Resource>> {
        let externals = self.externals.entries();
        externals
            .filter(move |(_, used)| used.is_some_and(|used| used.new_for == frames))
            .map(|(id, _)| id)
    }

    /// Lets go of the bind groups that were last used before `time`.
    pub(super) fn forget_before(&mut self, time: u64) {
        self.sets.iter_mut().for_each(|set| set.forget_before(time));
        self.user_groups.get_mut().forget_before(time);
    }

    pub(super) fn bind_groups(&self) -> usize {
        self.sets.iter().map(BindSet::len).sum::<usize>() + self.user_groups.borrow().len()
    }
}

fn ready_steps(
    builder: &mut Builder<'_>,
    summary: &mut Summary,
    is_inspected: bool,
) -> Result<Vec<ReadyStep>, Error> {
    let (plan, frame) = (builder.plan, &builder.key.frame);
    let mut steps = Vec::new();
    for (step, described) in plan.steps.iter().zip(&mut summary.steps) {
        let pass = plan.work.nodes[step.first()].pass;
        if step.attachments.iter().any(
            |attachment| matches!(attachment.slot, Slot::Color(at) if at as usize >= MAX_COLORS),
        ) {
            return Err(Error::in_pass(
                &frame.passes[pass],
                format!("a render pass has at most {MAX_COLORS} colour attachments"),
            ));
        }
        let label = described
            .chain
            .map_or(described.label(), |chain| format!("{chain}: {}", described.label()));
        let command = builder.command(step)?;
        described.shaders = std::mem::take(&mut builder.fused);
        let results = plan.results(step).take_while(|_| is_inspected).map(|by| {
            let used = plan.work.used(by);
            let writer = (plan.work.nodes[by.node].pass, used.field);
            StepResult { writer, view: used.view, step: described.label() }
        });
        steps.push(ReadyStep {
            pass,
            results: results.collect(),
            label,
            command,
            stamps: Default::default(),
        });
    }
    Ok(steps)
}

fn limited_args(plan: &Plan, steps: &[ReadyStep]) -> Vec<(Id<Pass>, Id<Arg>)> {
    let depths = plan
        .steps
        .iter()
        .flat_map(|step| &step.attachments)
        .filter(|attachment| attachment.slot == Slot::Depth);
    let clears = depths.filter_map(|attachment| {
        Some((plan.work.nodes[attachment.first.node].pass, attachment.clear?))
    });
    let dispatches = steps.iter().filter_map(|step| match step.command {
        Command::Compute(_, Dispatch::Given(arg)) => Some((step.pass, arg)),
        _ => None,
    });
    clears.chain(dispatches).collect()
}

fn check_value(value: &Value, limits: &wgpu::Limits) -> Result<(), String> {
    let most = limits.max_compute_workgroups_per_dimension;
    match value {
        Value::Attachment { clear, .. } if !(0.0..=1.0).contains(&clear.depth) => {
            Err(format!("depth is cleared to {}, which is not between 0 and 1", clear.depth))
        }
        Value::Workgroups(counts) if counts.iter().any(|&count| count > most) => Err(format!(
            "it dispatches {counts:?} workgroups, and this device allows {most} along each axis"
        )),
        _ => Ok(()),
    }
}
