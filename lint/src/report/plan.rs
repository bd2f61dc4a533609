//! Plans as JSON.

use serde_json::{Value, json};

use crate::cost::Traffic;
use crate::plan::{AttachmentSummary, ResourceSummary, StepSummary, Summary, SwitchSummary};

fn traffic(traffic: Traffic) -> Value {
    json!({ "load": traffic.load, "store": traffic.store, "sampled": traffic.sampled, "copied": traffic.copied })
}

fn attachment(attachment: &AttachmentSummary) -> Value {
    json!({
        "target": attachment.target,
        "aspect": if attachment.slot.is_color() { "color" } else { attachment.slot.noun() },
        "load": format!("{:?}", attachment.load),
        "load_reason": attachment.load_reason,
        "store": attachment.store.map(|op| format!("{op:?}")),
        "store_reason": attachment.store_reason,
        "resolve": attachment.resolve,
        "memoryless": attachment.is_memoryless,
    })
}

fn step(step: &StepSummary) -> Value {
    json!({
        "draws": step.draws,
        "chain": step.chain,
        "render_pass": step.is_render_pass,
        "attachments": Vec::from_iter(step.attachments.iter().map(attachment)),
        "reads": step.reads,
        "writes": step.writes,
        "not_merged": step.not_merged,
        "not_fused": step.not_fused,
        "shaders": Vec::from_iter(step.shaders.iter().map(|wgsl| &**wgsl)),
        "bytes": step.traffic.bytes(),
        "traffic": traffic(step.traffic),
    })
}

fn resource(resource: &ResourceSummary) -> Value {
    json!({
        "name": resource.name,
        "shape": resource.shape,
        "memoryless": resource.is_memoryless,
        "fused_away": resource.is_fused_away,
    })
}

fn switch(summary: &Summary, switch: &SwitchSummary) -> Value {
    let steps = summary.steps.iter().enumerate().filter(|(_, step)| switch.governs(step));
    json!({
        "condition": switch.condition,
        "loop": switch.is_loop,
        "passes": Vec::from_iter(switch.passes.iter().map(|&pass| &summary.passes[pass].name)),
        "steps": Vec::from_iter(steps.map(|(index, _)| index)),
        "passes_otherwise": switch.passes_otherwise,
        "bytes_otherwise": switch.bytes_otherwise,
    })
}

/// `summary` as an object.
pub fn plan(summary: &Summary) -> Value {
    json!({
        "size": summary.size,
        "steps": Vec::from_iter(summary.steps.iter().map(step)),
        "resources": Vec::from_iter(summary.resources.iter().map(resource)),
        "switches": Vec::from_iter(summary.switches.iter().map(|each| switch(summary, each))),
        "reference_bytes": summary.reference.bytes(),
        "culled": summary.culled,
        "bytes": summary.traffic.bytes(),
        "trips": summary.cost().trips(),
        "traffic": traffic(summary.traffic),
        "textures": summary.textures,
        "memory": summary.memory,
    })
}
