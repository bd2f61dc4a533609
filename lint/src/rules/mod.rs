//! The lints, one a file. The macro, the command line and the renderer all come through here.

mod about;
mod advice;
mod attachment_mismatch;
mod binding_mismatch;
mod dead_pass;
mod finding;
mod full_res_blur;
mod fusable_passes;
mod invalid_attribute;
mod invalid_shader;
mod levels;
mod lint;
mod mask_outline;
mod msaa_store;
mod needless_copy;
mod needless_load;
mod not_per_pixel;
mod offscreen_layer;
mod oversized_format;
mod per_frame_texture;
mod post_process_aa;
mod raw_pass_blocks_merge;
mod read_after_discard;
mod read_before_write;
mod settings;
mod split_pass;
mod subject;
mod tile_budget;
mod traffic_budget;
mod unchained_passes;
mod unchecked;
mod uncovered_dont_care;
mod unfulfilled_expectation;
mod unfusable_block;
mod uniform_effect_switch;
mod unknown_lint;
mod unmarked_target;
mod unread_store;
mod unused_read;

use rustc_hash::FxHashSet;

pub use about::About;
#[cfg(feature = "syntax")]
pub(crate) use advice::INFER_THE_OP;
pub use finding::{Finding, Fix};
pub use levels::{Level, Levels, Selector};
pub use lint::{Group, Lint};
pub use settings::Settings;

use self::subject::Subject;
use crate::frame::{BlockKind, Frame, Origin, PassType};
use crate::plan::{Options, Plan, Schedule, Work};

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
    let subject = Subject::new(frame, &declared);
    // What wgpu has run fits together, even where a graph would not allow it.
    let has_run = frame.origin == Origin::Wgpu && !frame.size_is_assumed;
    if !has_run && !findings.iter().any(|finding| finding.lint.is_fatal()) {
        attachment_mismatch::check(&subject, &mut findings);
        binding_mismatch::check(&subject, &mut findings);
    }
    let mut plan = None;
    if !findings.iter().any(|finding| finding.lint.is_fatal()) {
        let reference = (options.schedule == Schedule::Reference)
            .then(|| Plan::new(frame, declared.clone(), options));
        let options = &Options { schedule: Schedule::Planned, ..options.clone() };
        let planned = Plan::new(frame, declared, options);
        let subject = Subject::new(frame, &planned.work);
        for rule in PLAN_RULES {
            rule(&subject, &planned, &mut findings);
        }
        fusable_passes::check(&subject, &planned, options, &mut findings);
        tile_budget::check(&subject, &planned, options, &mut findings);
        plan = Some(reference.unwrap_or(planned));
    }
    for finding in &mut findings {
        inherit_level(frame, finding);
    }
    match frame.origin {
        Origin::Graph => advice::infer_shared_ops(frame, &mut findings),
        Origin::Wgpu => findings.retain_mut(advice::for_wgpu),
    }
    // A pass that is added in a loop has its say once.
    let mut seen = FxHashSet::default();
    findings.retain(|f| seen.insert((f.lint, f.site, f.use_site, f.message.clone())));
    Checked { plan, findings }
}

/// Plans `frame` without linting it, unless its passes and attachments do not fit together.
#[cfg(feature = "trace")]
pub(crate) fn plan_observed(frame: &Frame, options: &Options) -> Option<Plan> {
    let (declared, mut findings) = (Work::declared(frame), Vec::new());
    attachment_mismatch::check(&Subject::new(frame, &declared), &mut findings);
    findings.is_empty().then(|| Plan::new(frame, declared, options))
}

type Rule = fn(&Subject<'_>, &Plan, &mut Vec<Finding>);

const PLAN_RULES: &[Rule] = &[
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
    unused_read::check,
    needless_copy::check,
    offscreen_layer::check,
    mask_outline::check,
    full_res_blur::check,
    oversized_format::check,
    traffic_budget::check,
    per_frame_texture::check,
    raw_pass_blocks_merge::check,
    unchained_passes::check,
    post_process_aa::check,
    unchecked::check,
];

/// The findings of `ty` so far, and those of the rules that need no frame.
pub(crate) fn check_pass(ty: &PassType) -> Vec<Finding> {
    let mut findings = ty.findings.clone();
    if let Some(program) = &ty.program {
        attachment_mismatch::check_outputs(ty, program, &mut findings);
        binding_mismatch::check_stages(ty, program, &mut findings);
        not_per_pixel::check_claims(ty, program, &mut findings);
        uncovered_dont_care::check(ty, program, &mut findings);
        uniform_effect_switch::check(ty, program, &mut findings);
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

/// Where a finding's own field and pass set no level, the other passes in it may, then the graph, and then the settings.
fn inherit_level(frame: &Frame, finding: &mut Finding) {
    let lint = finding.lint;
    let of_passes =
        finding.passes.iter().filter_map(|&pass| frame.passes[pass].ty.decl.levels.get(lint));
    let blocks = finding.passes.iter().flat_map(|&pass| frame.blocks_around(pass));
    let of_graphs = blocks.filter_map(|block| match &frame.blocks[block].kind {
        BlockKind::Graph { levels, .. } => levels.get(lint),
        _ => None,
    });
    finding.set_level = finding.set_level.or(of_passes.chain(of_graphs).next());
    finding.configure(&frame.settings);
}
