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
        SplitPass | TileBudget => return true,
        _ => return false,
    };
    finding.help = Some(help.to_owned());
    true
}
