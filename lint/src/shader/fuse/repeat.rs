//! Whether a fullscreen shader gives the same results when it runs somewhere other than in its own
//! draw: for another fragment's tap, or inside a mesh's triangles.

use naga::{BinaryOperator as Binary, Expression, MathFunction as Math, ScalarKind};

use super::ir::{Live, Parts};
use super::port::Port;
use super::{Fetch, Input};
use crate::shader::Program;
use crate::shader::analysis::TextureReads;

/// Whether it looks at neighbouring invocations, other than to choose a mip level.
pub fn differentiates(program: &Program) -> bool {
    let mut expressions = program.functions().into_iter().flat_map(|f| f.expressions.iter());
    expressions.any(|(_, expression)| {
        matches!(
            expression,
            Expression::Derivative { .. }
                | Expression::SubgroupBallotResult
                | Expression::SubgroupOperationResult { .. }
        )
    })
}

/// Whether its varyings can be computed instead of interpolated. The two differ in their last bits,
/// which a hash or a threshold turns into another picture.
pub fn is_repeatable(program: &Program) -> bool {
    // The proofs of whole texels leave a margin, so the coordinates of those reads are left out.
    let (whole, others): (Vec<_>, Vec<_>) =
        program.analysis.textures.iter().partition(|reads| reads.is_whole);
    let removed = |reads: &&TextureReads| Input {
        texture: reads.texture,
        stage: 0,
        location: 0,
        fetch: Fetch::Pixel,
    };
    let removed: Vec<_> = whole.iter().map(removed).collect();
    let live =
        program.fragment.map(|entry| Live::of_entry(&program.shader, entry, &removed, Parts::ALL));
    let Some(Ok(live)) = live else { return false };
    let has_no_varying =
        Port::needed_inputs(&live).iter().flatten().all(|port| port.location().is_none());
    has_no_varying || (others.is_empty() && !live.needs_any(jumps))
}

/// Whether the least change of an operand can change the result by much.
fn jumps(expression: &Expression) -> bool {
    use Binary::*;
    use Math::*;
    match *expression {
        Expression::Binary { op, .. } => {
            matches!(op, Modulo | Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
        }
        Expression::Math { fun, .. } => matches!(
            fun,
            Floor
                | Ceil
                | Round
                | Trunc
                | Fract
                | Modf
                | Frexp
                | Sign
                | Step
                | Tan
                | Atan2
                | FaceForward
                | QuantizeToF16
                | Pack4x8snorm
                | Pack4x8unorm
                | Pack2x16snorm
                | Pack2x16unorm
                | Pack2x16float
        ),
        Expression::As { target, .. } => target.kind != ScalarKind::Float,
        Expression::Bitcast { .. } => true,
        _ => false,
    }
}
