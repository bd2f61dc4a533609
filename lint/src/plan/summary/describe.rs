//! Puts a plan's decisions into words.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    AttachmentSummary, PassSummary, ResourceSummary, StepSummary, Summary, Touch, TouchKind,
};
use crate::frame::{Frame, Lifetime, PassKind, Resource, ResourceKind, View};
use crate::plan::{
    Access, Allocation, Attachment, LoadReason, Need, Obstacle, Options, Plan, Schedule, Split,
    Step, StoreReason, Work,
};
use crate::shader::fuse;
use crate::{Id, Table};

impl Plan {
    /// The plan in words and figures.
    pub fn summary(&self, frame: &Frame) -> Summary {
        let describer = Describer::new(self, frame);
        let options = Options { schedule: Schedule::Reference, ..Options::default() };
        let culled = self
            .work
            .nodes
            .entries()
            .filter(|&(id, node)| !self.flow.is_live[id] && !node.is_added);
        Summary {
            size: frame.size,
            fps: frame.settings.fps,
            steps: self.steps.iter().map(|step| describer.step(step)).collect(),
            culled: culled.map(|(_, node)| node.name().to_owned()).collect(),
            traffic: self.traffic(),
            reference: Self::new(frame, Work::declared(frame), &options).traffic(),
            passes: frame.passes.map(|pass| PassSummary {
                name: pass.ty.decl.name.clone(),
                site: pass.site,
                declared: pass.ty.decl.site,
            }),
            resources: describer.order.iter().map(|&id| describer.resource(id)).collect(),
            origin: frame.origin,
            replanned: None,
            switches: Vec::new(),
            textures: self
                .memory
                .pool
                .iter()
                .filter(|a| matches!(a, Allocation::Texture(_)))
                .count(),
            memory: self.memory.bytes,
        }
    }

    /// The same, with the fused shaders written out.
    pub fn summary_with_shaders(&self, frame: &Frame) -> Summary {
        let mut summary = self.summary(frame);
        for (step, described) in self.steps.iter().zip(&mut summary.steps) {
            for group in step.groups.iter().filter(|group| group.is_fused()) {
                let stages = group.stages(&self.work).unwrap_or_default();
                let shaders =
                    group.draws(&self.work).map(|(pixels, _)| match fuse::fuse(&stages, pixels) {
                        Ok(fused) => fused.shader.source.text,
                        Err(error) => format!("// {error}").into(),
                    });
                described.shaders.extend(shaders);
            }
        }
        summary
    }

    /// A name for each resource. A running program cannot see its variables' names, so a target
    /// without one is called after the first field that holds it. Namesakes are numbered, as in
    /// `depth` and `depth#2`.
    pub fn resource_names(&self) -> Table<Resource, String> {
        let mut names = self.work.resources.map(|resource| match resource.lifetime {
            Lifetime::Output => resource.name.unwrap_or("output").to_owned(),
            _ => resource.name.unwrap_or_default().to_owned(),
        });
        let (declared, added): (Vec<_>, Vec<_>) =
            self.work.uses().partition(|(by, _)| !self.work.nodes[by.node].is_added);
        for (by, used) in declared.into_iter().chain(added) {
            let (node, name) = (&self.work.nodes[by.node], &mut names[used.view.resource]);
            if name.is_empty() {
                *name = format!("{}.{}", node.name(), node.field(used).name);
            }
        }
        let (mut used, mut seen) = (
            Vec::from_iter(self.work.uses().map(|(_, used)| used.view.resource)),
            FxHashSet::default(),
        );
        used.retain(|&id| seen.insert(id));
        // An output keeps its plain name, though a stand-in for it is used first.
        used.sort_by_key(|&id| !self.work.resources[id].lifetime.is_kept());
        let (mut taken, mut counts) = (FxHashSet::default(), FxHashMap::default());
        for id in used {
            let plain = names[id].clone();
            let count = counts.entry(plain.clone()).or_insert(1);
            while !taken.insert(names[id].clone()) {
                *count += 1;
                names[id] = format!("{plain}#{count}");
            }
        }
        names
    }
}

struct Describer<'a> {
    plan: &'a Plan,
    frame: &'a Frame,
    names: Table<Resource, String>,
    /// The resources that the steps use, by their first use.
    order: Vec<Id<Resource>>,
    /// Each one's place in that order.
    places: FxHashMap<Id<Resource>, usize>,
}

impl<'a> Describer<'a> {
    fn new(plan: &'a Plan, frame: &'a Frame) -> Self {
        let (mut order, mut places) = (Vec::new(), FxHashMap::default());
        let nodes = plan.steps.iter().flat_map(Step::nodes);
        for used in nodes.flat_map(|node| &plan.work.nodes[node].uses) {
            places.entry(used.view.resource).or_insert_with(|| {
                order.push(used.view.resource);
                order.len() - 1
            });
        }
        Self { plan, frame, names: plan.resource_names(), order, places }
    }

    fn resource(&self, id: Id<Resource>) -> ResourceSummary {
        let (work, memory) = (&self.plan.work, &self.plan.memory);
        let shape = match work.resources[id].kind {
            ResourceKind::Buffer { bytes: Some(bytes) } => format!("buffer, {bytes} bytes"),
            ResourceKind::Buffer { bytes: None } => "buffer".to_owned(),
            ResourceKind::Target(_) => {
                let shape = work.shape(View::whole(id));
                let several = |count: u32, noun| (count > 1).then(|| format!("{count} {noun}"));
                let facts = [
                    shape.format.map(|format| format!("{format:?}")),
                    Some(work.extents[id].to_string()),
                    several(shape.samples.unwrap_or(1), "samples"),
                    several(shape.mips.min(work.extents[id].max_mips()), "mips"),
                    several(shape.layers, "layers"),
                ];
                Vec::from_iter(facts.into_iter().flatten()).join(", ")
            }
        };
        ResourceSummary {
            name: self.names[id].clone(),
            shape,
            lifetime: work.resources[id].lifetime,
            is_memoryless: memory.is_memoryless(id),
            is_fused_away: memory.needs[id].is_none(),
        }
    }

    fn touches(&self, step: &Step) -> Vec<Touch> {
        let (work, mut touches, mut seen) = (&self.plan.work, Vec::new(), FxHashSet::default());
        for group in &step.groups {
            let real = Vec::from_iter(group.real_uses(work).map(|(by, _)| by));
            for (by, used) in group.nodes.iter().flat_map(|&node| work.uses_of(node)) {
                let kind = match used.access {
                    _ if !real.contains(&by) => TouchKind::Fused,
                    Access::Attach(_) => continue,
                    Access::Resolve(_) => TouchKind::Resolve,
                    Access::Read => TouchKind::Read,
                    Access::Write | Access::Overwrite => TouchKind::Write,
                };
                let resource = self.places[&used.view.resource];
                let touch = Touch { resource, name: self.name(used.view), kind };
                if seen.insert(touch.clone()) {
                    touches.push(touch);
                }
            }
        }
        touches
    }

    /// Why `step` is not merged, with its resource called what the rest of the summary calls it.
    fn split(&self, step: &Step) -> Option<String> {
        let work = &self.plan.work;
        let reason = step.apart.describe(work)?;
        let (Split::Dependency(by) | Split::Clear(by) | Split::Resolve(by)) = step.apart else {
            return Some(reason);
        };
        let used = work.used(by);
        let field = &work.nodes[by.node].field(used).name;
        let plain = work.resources[used.view.resource].name.unwrap_or(field);
        Some(reason.replace(&format!(" `{plain}`"), &format!(" `{}`", self.name(used.view))))
    }

    fn name(&self, view: View) -> String {
        let whole = self.plan.work.shape(view);
        let mut name = self.names[view.resource].clone();
        for (part, index, count) in
            [("mip", view.mip, whole.mips), ("layer", view.layer, whole.layers)]
        {
            if let Some(index) = index.filter(|_| count > 1) {
                name += &format!(".{part}({index})");
            }
        }
        name
    }

    fn step(&self, step: &Step) -> StepSummary {
        let work = &self.plan.work;
        let pass_name = |&node: &Id<_>| work.nodes[node].name().to_owned();
        let touches = self.touches(step);
        let touched = |kind| {
            touches.iter().filter(|touch| touch.kind == kind).map(|t| t.name.clone()).collect()
        };
        let mut passes = Vec::from_iter(step.nodes().map(|node| work.nodes[node].pass));
        passes.dedup();
        let is_unknown = work.nodes[step.first()].kind() == PassKind::Unknown;
        StepSummary {
            draws: step
                .groups
                .iter()
                .map(|group| group.nodes.iter().map(pass_name).collect())
                .collect(),
            passes,
            kind: match work.nodes[step.first()].kind() {
                _ if step.is_raster(work) => "render pass",
                PassKind::Compute => "dispatch",
                PassKind::Copy => "copy",
                PassKind::Clear => "clear",
                PassKind::Readback => "readback",
                PassKind::Unknown => "not followed",
                _ => "raw pass",
            },
            chain: self.frame.chain(work.nodes[step.first()].pass).map(|(_, name)| name),
            is_render_pass: step.is_raster(work),
            attachments: step
                .attachments
                .iter()
                .map(|attachment| self.attachment(attachment))
                .collect(),
            reads: touched(TouchKind::Read),
            writes: touched(TouchKind::Write),
            touches,
            not_merged: self.split(step).filter(|_| !is_unknown),
            not_fused: (step.groups[0].apart)
                .or(step.groups[0].declined.filter(|(_, why)| !matches!(why, Obstacle::Kind(_))))
                .map(|(producer, obstacle)| obstacle.describe(work, producer)),
            shaders: Vec::new(),
            traffic: step.traffic,
        }
    }

    fn attachment(&self, attachment: &Attachment) -> AttachmentSummary {
        let work = &self.plan.work;
        let load_reason = match attachment.load {
            LoadReason::Written(_)
                if work.used(attachment.first).attach().is_some_and(|a| a.is_implicit) =>
            {
                "as the other aspect"
            }
            LoadReason::Written(_) if work.nodes[attachment.first.node].is_added => {
                "the next pass may leave some of it unwritten"
            }
            LoadReason::Written(_) => "as written",
            LoadReason::Shows => "earlier contents can show",
            LoadReason::Empty => "no contents yet",
            LoadReason::Covered => "every pixel is drawn",
            LoadReason::SaferThanDontCare => "in place of DontCare",
        };
        let store_reason = match attachment.store {
            StoreReason::Written(_) => "as written".to_owned(),
            StoreReason::Needed(Need::Reader(node)) => {
                let reads = work.nodes[node]
                    .uses
                    .iter()
                    .any(|used| used.view.resource == attachment.view.resource && !used.writes());
                format!(
                    "{} {} it",
                    work.nodes[node].name(),
                    if reads { "reads" } else { "builds on" }
                )
            }
            StoreReason::Needed(Need::UnseenReader(node)) => {
                format!("{} may read it", work.nodes[node].name())
            }
            StoreReason::Needed(Need::Kept) => match work.lifetime(attachment.view) {
                Lifetime::Output => "it is the output",
                Lifetime::Unknown => "it escapes the graph",
                _ => "it outlives the frame",
            }
            .to_owned(),
            StoreReason::OtherAspect => "as the other aspect".to_owned(),
            StoreReason::Reference => "reference schedule".to_owned(),
            StoreReason::Unread => "nothing reads it".to_owned(),
            StoreReason::ReadOnly => "memory still holds it".to_owned(),
        };
        AttachmentSummary {
            target: self.name(attachment.view),
            resource: self.places[&attachment.view.resource],
            bytes: work.bytes(attachment.view, attachment.slot.into()),
            slot: attachment.slot,
            load: attachment.load.op(),
            load_reason: load_reason.to_owned(),
            store: attachment.store.op(),
            store_reason,
            resolve: attachment.resolve.map(|view| self.name(view)),
            is_memoryless: self.plan.memory.is_memoryless(attachment.view.resource),
        }
    }
}
