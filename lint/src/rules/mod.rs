//! The lints, one a file. The macro, the command line and the renderer all come through here.

mod attachment_mismatch;
mod binding_mismatch;
mod dead_pass;
mod finding;
mod fusable_passes;
mod lint;
mod msaa_store;
mod needless_load;
mod not_per_pixel;
mod read_after_discard;
mod read_before_write;
mod settings;
mod split_pass;
mod uncovered_dont_care;
mod unfusable_block;
mod unread_store;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use finding::Finding;
pub use lint::{Group, Level, Levels, Lint, Selector};
pub use settings::Settings;

use crate::cost::Cost;
use crate::frame::{BlockKind, Frame, Lifetime, PassKind, PassType};
use crate::plan::{Node, Options, Plan, Schedule, UseId, Work};
use crate::{Id, Site};

/// A frame's findings, and its plan.
#[derive(Debug)]
pub struct Checked {
    /// The plan, unless the frame's passes and attachments do not fit together.
    pub plan: Option<Plan>,
    /// Every finding, whatever its level.
    pub findings: Vec<Finding>,
}

/// Plans `frame` and runs every rule on it. The findings are the same for every schedule.
pub fn check(frame: &Frame, options: &Options) -> Checked {
    let declared = Work::declared(frame);
    let mut findings = findings_of_types(frame);
    let subject = Subject { frame, work: &declared };
    if !findings.iter().any(|finding| finding.lint.is_fatal()) {
        attachment_mismatch::check(&subject, &mut findings);
        binding_mismatch::check(&subject, &mut findings);
    }
    let mut plan = None;
    if !findings.iter().any(|finding| finding.lint.is_fatal()) {
        let reference = (options.schedule == Schedule::Reference)
            .then(|| Plan::new(frame, declared.clone(), options));
        let options = &Options { schedule: Schedule::Planned, ..options.clone() };
        let planned = Plan::new(frame, declared, options);
        let subject = Subject { frame, work: &planned.work };
        for rule in PLAN_RULES {
            rule(&subject, &planned, &mut findings);
        }
        fusable_passes::check(&subject, &planned, options, &mut findings);
        plan = Some(reference.unwrap_or(planned));
    }
    for finding in &mut findings {
        inherit_level(frame, finding);
    }
    advise_inference(frame, &mut findings);
    // A pass that is added in a loop has its say once.
    let mut seen = FxHashSet::default();
    findings.retain(|f| seen.insert((f.lint, f.site, f.use_site, f.message.clone())));
    Checked { plan, findings }
}

const PLAN_RULES: [fn(&Subject<'_>, &Plan, &mut Vec<Finding>); 10] = [
    attachment_mismatch::check_usages,
    read_before_write::check,
    read_after_discard::check,
    not_per_pixel::check_blocks,
    unfusable_block::check,
    unread_store::check,
    needless_load::check,
    msaa_store::check,
    split_pass::check,
    dead_pass::check,
];

/// The findings of `ty` so far, and those of the rules that need no frame.
pub(crate) fn check_pass(ty: &PassType) -> Vec<Finding> {
    let mut findings = ty.findings.clone();
    if let Some(program) = &ty.program {
        attachment_mismatch::check_outputs(ty, program, &mut findings);
        binding_mismatch::check_stages(ty, program, &mut findings);
        not_per_pixel::check_claims(ty, program, &mut findings);
        uncovered_dont_care::check(ty, program, &mut findings);
    }
    findings
}

fn findings_of_types(frame: &Frame) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (id, pass) in frame.passes.entries() {
        let of_use = |finding: &Finding| Finding { passes: vec![id], ..finding.clone() };
        findings.extend(pass.ty.findings.iter().map(of_use));
    }
    findings
}

/// The cure for an op that is wasteful in one use of a pass and needed in another.
pub(crate) const INFER_THE_OP: &str = "leave the op out, and it is inferred for each use";

/// Where only some uses of a pass in this frame waste an op, writing another would break the rest.
fn advise_inference(frame: &Frame, findings: &mut [Finding]) {
    let is_on_op = |f: &Finding| f.lint.group() == Group::Waste && !f.is_doubtful;
    let mut flagged = FxHashMap::<_, FxHashSet<_>>::default();
    for finding in findings.iter().filter(|finding| is_on_op(finding)) {
        flagged.entry((finding.lint, finding.site)).or_default().insert(finding.passes[0]);
    }
    for finding in findings.iter_mut().filter(|finding| is_on_op(finding)) {
        let (ty, flagged) =
            (&frame.passes[finding.passes[0]].ty, &flagged[&(finding.lint, finding.site)]);
        let mut uses = frame.passes.entries().filter(|(_, pass)| Arc::ptr_eq(&pass.ty, ty));
        if ty.decl.kind != PassKind::Raw && uses.any(|(id, _)| !flagged.contains(&id)) {
            finding.help = Some(INFER_THE_OP.to_owned());
        }
    }
}

/// Where a finding's own field and pass set no level, the other passes in it may, and then the graph.
fn inherit_level(frame: &Frame, finding: &mut Finding) {
    let lint = finding.lint;
    let of_passes =
        finding.passes.iter().filter_map(|&pass| frame.passes[pass].ty.decl.levels.get(lint));
    let blocks = finding.passes.iter().flat_map(|&pass| frame.blocks_around(pass));
    let of_graphs = blocks.filter_map(|block| match &frame.blocks[block].kind {
        BlockKind::Levels(levels) => levels.get(lint),
        _ => None,
    });
    finding.set_level = finding.set_level.or(of_passes.chain(of_graphs).next());
}

/// What the rules look at, and how they point at it.
struct Subject<'a> {
    frame: &'a Frame,
    work: &'a Work,
}

impl Subject<'_> {
    /// Where the pass behind `node` was added.
    fn site(&self, node: Id<Node>) -> Site {
        self.frame.passes[self.work.nodes[node].pass].site
    }

    /// The name of the declared pass behind `node`.
    fn name(&self, node: Id<Node>) -> &str {
        &self.frame.passes[self.work.nodes[node].pass].ty.decl.name
    }

    /// What to call the resource in `by`: its variable, or else its field.
    fn noun(&self, by: UseId) -> &str {
        let used = self.work.used(by);
        let variable = self.work.resources[used.view.resource].name;
        variable.unwrap_or(&self.work.nodes[by.node].field(used).name)
    }

    /// Whether code that was not followed may do anything to the resource in `by`.
    fn is_unknown(&self, by: UseId) -> bool {
        self.work.lifetime(self.work.used(by).view) == Lifetime::Unknown
    }

    fn cost(&self, bytes: u64) -> Cost {
        Cost { bytes, size: self.frame.size, fps: self.frame.settings.fps }
    }

    /// A finding at the place where `node` is added.
    fn at_node(&self, lint: Lint, node: Id<Node>, message: impl Into<String>) -> Finding {
        let (id, site) = (self.work.nodes[node].pass, self.site(node));
        Finding {
            site,
            use_site: Some(site),
            passes: vec![id],
            ..Finding::on_pass(lint, &self.frame.passes[id].ty.decl, message)
        }
    }

    /// The same, with the levels that the field behind `by` sets.
    fn at_use(&self, lint: Lint, by: UseId, message: impl Into<String>) -> Finding {
        let mut finding = self.at_node(lint, by.node, message);
        let field = self.work.nodes[by.node].field(self.work.used(by));
        finding.set_level = field.levels.get(lint).or(finding.set_level);
        finding
    }

    /// Where the load op of `by` is written.
    fn load_site(&self, by: UseId) -> Site {
        let field = self.work.nodes[by.node].field(self.work.used(by));
        field.load.map_or(self.site(by.node), |(_, site)| site)
    }

    /// Where the store op of `by` is written.
    fn store_site(&self, by: UseId) -> Site {
        let field = self.work.nodes[by.node].field(self.work.used(by));
        field.store.map_or(self.site(by.node), |(_, site)| site)
    }

    /// The bytes of one trip of the attachment `by`.
    fn attachment_bytes(&self, by: UseId) -> u64 {
        let (node, used) = (&self.work.nodes[by.node], self.work.used(by));
        self.work
            .parts(node, used)
            .next()
            .map_or(0, |part| self.work.bytes(part.view(), part.plane))
    }
}
