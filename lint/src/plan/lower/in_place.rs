//! Gives a pass that reads and writes one resource a second one.

use rustc_hash::FxHashMap;

use super::rewrite;
use crate::Id;
use crate::frame::{Lifetime, Load, PassKind, Resource, View};
use crate::plan::{Access, Node, Schedule, Use, Work};

pub(super) fn separate(work: &mut Work, schedule: Schedule) {
    rename_before_overwrites(work, schedule);
    snapshot_what_is_left(work);
}

/// Where a pass replaces all of a target, what came before can live in another texture for free.
/// That settles reading in place. It also lets x → y → x be fused without sampling its attachment.
fn rename_before_overwrites(work: &mut Work, schedule: Schedule) {
    // For each resource, the uses since it was last renamed, and whether a shader has read it.
    let mut open = FxHashMap::<Id<Resource>, (Vec<(Id<Node>, usize)>, bool)>::default();
    for id in work.nodes.ids() {
        let node = work.nodes[id].clone();
        let indexed = || node.uses.iter().enumerate();
        for (index, used) in indexed().filter(|(_, used)| used.access == Access::Read) {
            let (uses, is_read) = open.entry(used.view.resource).or_default();
            uses.push((id, index));
            *is_read = node.kind() == PassKind::Fullscreen;
        }
        for (index, used) in indexed().filter(|(_, used)| used.access != Access::Read) {
            let resource = used.view.resource;
            let (earlier, is_read) = open.entry(resource).or_default();
            let is_in_place = node
                .uses
                .iter()
                .any(|other| other.access == Access::Read && other.view.resource == resource);
            let may_be_fused =
                *is_read && schedule != Schedule::Reference && node.kind() == PassKind::Fullscreen;
            if (is_in_place || may_be_fused) && replaces_whole(work, &node, used) {
                let twin = work.add_twin(resource);
                for (user, index) in earlier.drain(..) {
                    work.nodes[user].uses[index].view.resource = twin;
                }
            }
            earlier.push((id, index));
            *is_read = false;
        }
    }
}

fn replaces_whole(work: &Work, node: &Node, used: &Use) -> bool {
    let shape = work.shape(used.view);
    let is_one_part = (shape.mips, shape.layers) == (1, 1)
        && !shape.format.is_some_and(|f| f.is_depth_stencil_format());
    let is_loaded = used
        .attach()
        .is_some_and(|attach| attach.load == Some(Load::Load) || !attach.slot.is_color());
    let starts_empty =
        matches!(work.lifetime(used.view), Lifetime::Frame | Lifetime::Output | Lifetime::History);
    node.kind() != PassKind::Raw && starts_empty && is_one_part && !is_loaded && node.replaces(used)
}

/// Any other pass that reads what it writes reads a copy, and its results land where they belong.
fn snapshot_what_is_left(work: &mut Work) {
    rewrite(work, |work, mut node, nodes| {
        let original = node.clone();
        for read in node.uses.iter_mut().filter(|used| used.access == Access::Read) {
            let clashes =
                |other: &Use| other.writes() && work.overlap((&original, read), (&original, other));
            if original.kind() == PassKind::Raw || !original.uses.iter().any(clashes) {
                continue;
            }
            let from = View { rect: None, format: None, ..read.view };
            read.view.resource = work.add_twin(from.resource);
            let to = View { resource: read.view.resource, ..from };
            nodes.push(original.copy(from, to));
        }
        nodes.push(node);
    });
}
