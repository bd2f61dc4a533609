//! Why passes stay apart.

use wgpu_types::TextureFormat;

use crate::Id;
use crate::frame::{Gap, PassKind};
use crate::plan::{Node, UseId, Work};

/// Why a pass cannot be fused with those that follow it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// This pass is not a fullscreen pass.
    Kind(Id<Node>),
    /// This pass does not replace every pixel of its target.
    Gap(Id<Node>, Gap),
    /// This pass does something that a fused shader cannot; the phrase follows its name.
    Unsupported(Id<Node>, &'static str),
    /// This read is not proven to be per pixel, and for this reason it cannot be a tap either.
    Footprint(UseId, &'static str),
    /// This read is of a target with another size than the pass's own.
    ReadSize(UseId),
    /// The passes' targets differ in size, or have several samples.
    Shape,
    /// A value from this read reaches a derivative.
    Derivative(UseId),
    /// This attachment draws over the earlier pass's result.
    Overdraw(UseId),
    /// This read is of something that the fused pass would write.
    Feedback(UseId),
    /// The earlier pass's result is needed later, and the last pass would not let all of it through.
    KeptOutput(UseId),
    /// A fused shader cannot round as this format does.
    Format(TextureFormat),
    /// The fused shader would need more of these than the device has.
    Limit(&'static str),
    /// Running the pass again for each tap would cost more than its bytes.
    Costly,
    /// The source does not say; the renderer will know.
    Unknown,
    /// No bytes would be saved.
    Unrelated,
}

impl Obstacle {
    /// Why `producer` stays apart, as a clause.
    pub fn describe(self, work: &Work, producer: Id<Node>) -> String {
        let name = |node: Id<Node>| work.nodes[node].name();
        let field = |by: UseId| work.nodes[by.node].field(work.used(by)).variable();
        let producer = name(producer);
        match self {
            Self::Kind(node) if work.nodes[node].kind() == PassKind::Mesh => {
                format!(
                    "`{}` is a mesh pass, which is fused only at the start of a `g.uber` block",
                    name(node)
                )
            }
            Self::Kind(node) => format!("`{}` is not a fullscreen pass", name(node)),
            Self::Gap(node, gap) => format!("`{}` {}", name(node), gap.phrase()),
            Self::Unsupported(node, phrase) => format!("`{}` {phrase}", name(node)),
            Self::Footprint(by, _) if work.reads(by).is_some_and(|reads| reads.disproved) => {
                format!(
                    "`{}` reads `{}` away from the fragment's own pixel",
                    name(by.node),
                    field(by)
                )
            }
            Self::Footprint(by, _) => {
                format!("`{}` is not proven to read `{}` per pixel", name(by.node), field(by))
            }
            Self::ReadSize(by) => {
                format!(
                    "`{}` reads `{}`, which is {} and not the size that it draws",
                    name(by.node),
                    work.resources[work.used(by).view.resource].name.unwrap_or(field(by)),
                    work.extent(work.used(by).view)
                )
            }
            Self::Shape => {
                format!("`{producer}` and what follows it differ in size, or are multisampled")
            }
            Self::Derivative(by) => {
                format!("`{}` may take a derivative of `{}`", name(by.node), field(by))
            }
            Self::Overdraw(by) => {
                format!("`{}` draws over the result of `{producer}`", name(by.node))
            }
            Self::Feedback(by) => format!(
                "`{}` of `{}` is written by a later pass of the block",
                field(by),
                name(by.node)
            ),
            Self::KeptOutput(_) => format!(
                "the result of `{producer}` is needed later, and the block's last pass does not write every pixel"
            ),
            Self::Format(format) => format!("a shader cannot round as {format:?} does"),
            Self::Limit(what) => format!("one shader would have too many {what}"),
            Self::Costly => {
                format!("running `{producer}` again for each tap would cost more than it saves")
            }
            Self::Unknown => "only the renderer can tell whether they fuse".to_owned(),
            Self::Unrelated => format!("fusing `{producer}` with what follows would save nothing"),
        }
    }
}
