//! The cures, in the words of plain wgpu.

use super::{Finding, Lint};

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
