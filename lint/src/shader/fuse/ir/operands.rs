//! Where expressions and statements refer to expressions.

use naga::{AtomicFunction, Expression, GatherMode, Handle, ImageQuery, SampleLevel, Statement};

use crate::shader::fuse::Obstacle;

const RAYS: Obstacle = "traces rays";
const COOPERATIVE: Obstacle = "uses cooperative matrices";

/// References to expressions, to read or to redirect.
pub type Operands<'a> = Vec<&'a mut Handle<Expression>>;

/// The expressions that `expression` is computed from.
pub fn of_expression(expression: &mut Expression) -> Result<Operands<'_>, Obstacle> {
    use Expression as E;
    Ok(match expression {
        E::Literal(_)
        | E::Constant(_)
        | E::Override(_)
        | E::ZeroValue(_)
        | E::FunctionArgument(_)
        | E::GlobalVariable(_)
        | E::LocalVariable(_)
        | E::CallResult(_)
        | E::AtomicResult { ty: _, comparison: _ }
        | E::WorkGroupUniformLoadResult { ty: _ }
        | E::SubgroupBallotResult
        | E::SubgroupOperationResult { ty: _ } => Vec::new(),
        E::AccessIndex { base: only, index: _ }
        | E::Splat { size: _, value: only }
        | E::Swizzle { size: _, vector: only, pattern: _ }
        | E::Load { pointer: only }
        | E::Unary { op: _, expr: only }
        | E::Derivative { axis: _, ctrl: _, expr: only }
        | E::Relational { fun: _, argument: only }
        | E::As { expr: only, target: _ }
        | E::Bitcast { expr: only, ty: _ }
        | E::ArrayLength(only) => vec![only],
        E::Compose { ty: _, components } => components.iter_mut().collect(),
        E::Access { base, index } => vec![base, index],
        E::Binary { op: _, left, right } => vec![left, right],
        E::Select { condition, accept, reject } => vec![condition, accept, reject],
        E::Math { fun: _, arg, arg1, arg2, arg3 } => with_optional(vec![arg], [arg1, arg2, arg3]),
        E::ImageSample {
            image,
            sampler,
            gather: _,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge: _,
        } => {
            let mut required = vec![image, sampler, coordinate];
            match level {
                SampleLevel::Auto | SampleLevel::Zero => {}
                SampleLevel::Exact(level) | SampleLevel::Bias(level) => required.push(level),
                SampleLevel::Gradient { x, y } => required.extend([x, y]),
            }
            with_optional(required, [array_index, offset, depth_ref])
        }
        E::ImageLoad { image, coordinate, array_index, sample, level } => {
            with_optional(vec![image, coordinate], [array_index, sample, level])
        }
        E::ImageQuery { image, query } => match query {
            ImageQuery::Size { level } => with_optional(vec![image], [level]),
            ImageQuery::NumLevels | ImageQuery::NumLayers | ImageQuery::NumSamples => vec![image],
        },
        E::RayQueryVertexPositions { .. }
        | E::RayQueryProceedResult
        | E::RayQueryGetIntersection { .. }
        | E::HitObjectQuery { .. } => return Err(RAYS),
        E::CooperativeLoad { .. } | E::CooperativeMultiplyAdd { .. } => return Err(COOPERATIVE),
    })
}

/// The expressions that `statement` itself uses or defines, leaving aside its blocks and emits.
pub fn of_statement(statement: &mut Statement) -> Result<Operands<'_>, Obstacle> {
    use Statement as S;
    Ok(match statement {
        S::Emit(_)
        | S::Block(_)
        | S::Break
        | S::Continue
        | S::Kill
        | S::ControlBarrier(_)
        | S::MemoryBarrier(_) => Vec::new(),
        S::If { condition, accept: _, reject: _ } => vec![condition],
        S::Switch { selector, cases: _ } => vec![selector],
        S::Loop { body: _, continuing: _, break_if } => break_if.iter_mut().collect(),
        S::Return { value } => value.iter_mut().collect(),
        S::Store { pointer, value } => vec![pointer, value],
        S::Call { function: _, arguments, result } => arguments.iter_mut().chain(result).collect(),
        S::ImageStore { image, coordinate, array_index, value } => {
            with_optional(vec![image, coordinate, value], [array_index])
        }
        S::Atomic { pointer, fun, value, result } => {
            with_optional(with_comparand(vec![pointer, value], fun), [result])
        }
        S::ImageAtomic { image, coordinate, array_index, fun, value } => {
            with_optional(with_comparand(vec![image, coordinate, value], fun), [array_index])
        }
        S::WorkGroupUniformLoad { pointer, result } => vec![pointer, result],
        S::SubgroupBallot { result, predicate } => with_optional(vec![result], [predicate]),
        S::SubgroupGather { mode, argument, result } => match mode {
            GatherMode::BroadcastFirst | GatherMode::QuadSwap(_) => vec![argument, result],
            GatherMode::Broadcast(lane)
            | GatherMode::Shuffle(lane)
            | GatherMode::ShuffleDown(lane)
            | GatherMode::ShuffleUp(lane)
            | GatherMode::ShuffleXor(lane)
            | GatherMode::QuadBroadcast(lane) => vec![lane, argument, result],
        },
        S::SubgroupCollectiveOperation { op: _, collective_op: _, argument, result }
        | S::SubgroupBallotFindBit { order: _, argument, result } => vec![argument, result],
        S::DebugPrintf { format: _, arguments } => arguments.iter_mut().collect(),
        S::RayQuery { .. } | S::RayPipelineFunction(_) | S::HitObject { .. } => return Err(RAYS),
        S::CooperativeStore { .. } => return Err(COOPERATIVE),
    })
}

fn with_optional<'a, const N: usize>(
    mut operands: Operands<'a>,
    optional: [&'a mut Option<Handle<Expression>>; N],
) -> Operands<'a> {
    operands.extend(optional.into_iter().flatten());
    operands
}

fn with_comparand<'a>(operands: Operands<'a>, function: &'a mut AtomicFunction) -> Operands<'a> {
    use AtomicFunction as A;
    match function {
        A::Exchange { compare } => with_optional(operands, [compare]),
        A::Add | A::Subtract | A::And | A::ExclusiveOr | A::InclusiveOr | A::Min | A::Max => {
            operands
        }
    }
}
