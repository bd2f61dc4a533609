//! Rewrites a frame into passes that a GPU can run as they stand.
//!
//! Each stage keeps the picture. Afterwards no pass reads what it writes, every resolve has
//! samples to resolve, and nothing can see what a pooled texture held before.

mod builtins;
mod clears;
mod in_place;
mod resolves;

use std::sync::Arc;

use super::{Access, Node, Schedule, Use, Work};
use crate::frame::{PassType, View, builtin};

pub(super) fn lower(mut work: Work, schedule: Schedule) -> Work {
    builtins::expand(&mut work);
    clears::fill_rectangles(&mut work);
    resolves::replace_single_sampled(&mut work);
    in_place::separate(&mut work, schedule);
    builtins::stand_in_for_outputs(&mut work);
    builtins::draw_impossible_copies(&mut work);
    clears::zero_first_uses(&mut work);
    if schedule != Schedule::Reference {
        clears::fold_into_loads(&mut work);
    }
    clears::attach_other_aspects(&mut work);
    work
}

/// Replaces each node with those that `expand` pushes.
fn rewrite(work: &mut Work, mut expand: impl FnMut(&mut Work, Node, &mut Vec<Node>)) {
    let nodes = std::mem::take(&mut *work.nodes);
    let mut rewritten = Vec::with_capacity(nodes.len());
    for node in nodes {
        expand(work, node, &mut rewritten);
    }
    *work.nodes = rewritten;
}

impl Node {
    /// A node that runs `ty` on this one's behalf.
    fn helper(&self, ty: &Arc<PassType>, uses: Vec<Use>) -> Self {
        Self { ty: ty.clone(), is_added: true, uses, ..*self }
    }

    /// A copy on this node's behalf.
    fn copy(&self, from: View, to: View) -> Self {
        let uses = vec![Use::new(0, from, Access::Read), Use::new(1, to, Access::Overwrite)];
        self.helper(&builtin::COPY, uses)
    }
}

impl Use {
    fn new(field: usize, view: View, access: Access) -> Self {
        Self { field, view, access }
    }
}
