//! Groups submissions into frames.
//!
//! A frame ends at a present. In a program without a window, it ends before a submission that
//! starts as an earlier one of the same frame did. A wrong cut changes what counts as one frame's
//! bytes, but no finding on an op, as textures are followed across the cut.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::history::History;
use super::work::{Object, Op, Use, hash_of};
use crate::frame::PassKind;

/// The ops at which a frame ends anyway, to bound memory.
const MAX_OPS: usize = 4096;

/// A stretch of the trace.
#[derive(Default)]
pub(super) struct Stretch {
    pub ops: Vec<Op>,
    /// The textures that the program let go of.
    pub dropped: Vec<Rc<Object>>,
}

#[derive(Default)]
pub(super) struct Splitter {
    history: History,
    frame: Stretch,
    /// The submission in hand, which may turn out to start the next frame.
    submission: Stretch,
    /// What `write_texture` has queued for the next submission.
    uploads: Vec<Op>,
    /// How each of the frame's submissions starts.
    starts: FxHashSet<u64>,
    has_window: bool,
}

impl Splitter {
    pub fn upload(&mut self, ops: Vec<Op>) {
        self.uploads.extend(ops);
        if self.uploads.len() >= MAX_OPS {
            self.begin_submission();
        }
    }

    pub fn add(&mut self, ops: Vec<Op>) {
        self.submission.ops.extend(ops);
        if self.submission.ops.len() >= MAX_OPS {
            self.end_submission();
        }
    }

    pub fn drop_texture(&mut self, texture: Option<Rc<Object>>) {
        // Only a texture in use has anything to prove, and these must not pile up.
        if self.submission.dropped.len() < MAX_OPS {
            self.submission.dropped.extend(texture);
        }
    }

    pub fn begin_submission(&mut self) {
        self.end_submission();
        self.submission.ops.append(&mut self.uploads);
    }

    /// Notes that a surface has handed out a texture.
    pub fn acquire(&mut self) {
        self.end_submission();
        self.has_window = true;
    }

    pub fn present(&mut self, texture: Option<Rc<Object>>) {
        self.end_submission();
        self.end_frame(texture);
    }

    pub fn finish(mut self) -> History {
        self.present(None);
        self.history
    }

    fn end_submission(&mut self) {
        let Stretch { ops, dropped } = std::mem::take(&mut self.submission);
        let start = ops.iter().find(|op| op.is_render_pass()).map(|op| {
            let attachments: Vec<&Use> = op.uses.iter().filter(|used| used.is_drawn_to()).collect();
            hash_of((&op.name, attachments, op.screen.as_ref().map(|screen| screen.key)))
        });
        let repeats = !self.has_window && start.is_some_and(|start| self.starts.contains(&start));
        if repeats || self.frame.ops.len().max(self.frame.dropped.len()) >= MAX_OPS {
            self.end_frame(None);
        }
        self.starts.extend(start);
        self.frame.ops.extend(ops);
        self.frame.dropped.extend(dropped);
    }

    fn end_frame(&mut self, presented: Option<Rc<Object>>) {
        self.starts.clear();
        let mut frame = std::mem::take(&mut self.frame);
        prune_buffers(&mut frame.ops);
        self.history.add(frame, presented);
    }
}

/// Buffers move no bytes, and matter only where a write pins a pass between two render passes.
/// The others would make frames differ by what they draw.
fn prune_buffers(ops: &mut Vec<Op>) {
    let first = ops.iter().position(Op::is_render_pass).unwrap_or(ops.len());
    let last = ops.iter().rposition(Op::is_render_pass).map_or(first, |last| last + 1);
    let uses = ops[first..last].iter().flat_map(|op| &op.uses).filter(|used| used.writes());
    let written = FxHashSet::from_iter(uses.map(|used| used.piece.object.serial));
    for op in ops.iter_mut().filter(|op| op.kind != PassKind::Copy) {
        op.uses.retain(|Use { piece, .. }| {
            piece.object.texture.is_some() || written.contains(&piece.object.serial)
        });
    }
    ops.retain(|op| op.kind != PassKind::Raw || !op.uses.is_empty());
}
