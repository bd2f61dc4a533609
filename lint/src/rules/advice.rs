//! The cures that depend on more than one finding, or on who begins the render passes.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Finding, Group, Lint};
use crate::frame::{Frame, PassKind};

/// The cure for an op that is wasteful in one use of a pass and needed in another.
pub(crate) const INFER_THE_OP: &str = "leave the op out, and it is inferred for each use";

/// Where only some uses of a pass in this frame waste an op, writing another would break the rest.
pub(super) fn infer_shared_ops(frame: &Frame, findings: &mut [Finding]) {
    let is_on_op = |f: &Finding| f.lint.group() == Group::Waste && !f.is_doubtful;
    let mut flagged = FxHashMap::<_, FxHashSet<_>>::default();
    for finding in findings.iter().filter(|finding| is_on_op(finding)) {
        flagged.entry((finding.lint, finding.site)).or_default().insert(finding.passes[0]);
    }
    let mut uses = FxHashMap::<_, Vec<_>>::default();
    for (id, pass) in frame.passes.entries() {
        uses.entry(Arc::as_ptr(&pass.ty)).or_default().push(id);
    }
    let mut is_needed = FxHashMap::default();
    for finding in findings.iter_mut().filter(|finding| is_on_op(finding)) {
        let (ty, op) = (&frame.passes[finding.passes[0]].ty, (finding.lint, finding.site));
        let is_needed = is_needed
            .entry((op, Arc::as_ptr(ty)))
            .or_insert_with(|| uses[&Arc::as_ptr(ty)].iter().any(|id| !flagged[&op].contains(id)));
        if ty.decl.kind != PassKind::Raw && *is_needed {
            finding.help = Some(INFER_THE_OP.to_owned());
        }
    }
}

/// Rewrites `finding` for a program that has no graph. `false` if it means nothing there.
pub(super) fn for_wgpu(finding: &mut Finding) -> bool {
    use Lint::*;
    finding.fix = None;
    let help = match finding.lint {
        // These samples are needed, and the cure is to merge.
        MsaaStore if finding.passes.len() > 1 => return true,
        UnreadStore | MsaaStore => "write `StoreOp::Discard`",
        NeedlessLoad => "write `LoadOp::Clear`, which is free on chip",
        ReadAfterDiscard => "write `StoreOp::Store`, or clear it before its next use",
        PerFrameTexture => "make it once, and again when its size changes",
        FusablePasses => "write them as one shader, which passes the values on in variables",
        DeadPass => {
            // The notes are about culling.
            finding.notes.clear();
            "skip the pass in frames that do not use its result"
        }
        UnusedRead => "take it out of the bind group, and then write `StoreOp::Discard`",
        FullResBlur => {
            "give its textures a quarter of the width and height, and read the result with a linear sampler"
        }
        MaskOutline => {
            "outline with stencil in the main pass, or make the mask `TextureFormat::R8Unorm` at half the size"
        }
        TrafficBudget => "mend the other findings, and see which passes take the most",
        PostProcessAa => {
            "if it smooths edges, draw with a `sample_count` of 4 and a `resolve_target` instead"
        }
        SplitPass | TileBudget | NeedlessCopy | OffscreenLayer | OversizedFormat => return true,
        _ => return false,
    };
    finding.help = Some(help.to_owned());
    true
}
