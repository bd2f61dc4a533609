//! Adds the clears that a frame implies, and folds them into loads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite;
use crate::Id;
use crate::frame::builtin::{self, Paint, Texel};
use crate::frame::{Arg, Holds, Load, PassKind, Slot, View};
use crate::plan::{Access, Attach, Node, Part, Plane, Use, Work};

/// The uses of a node that clears `planes` of one mip and layer.
pub(super) fn uses(work: &Work, view: View, planes: &[Plane], clear: Option<Id<Arg>>) -> Vec<Use> {
    if work.resources[view.resource].holds() == Holds::Buffer {
        return vec![Use::new(0, view, Access::Overwrite)];
    }
    let attach = |&plane: &Plane| {
        let slot = match (plane, work.format(view).map(Some).map(Texel::of)) {
            (Plane::Stencil, None) => return None,
            (Plane::Stencil, _) => Slot::Stencil,
            (Plane::Main, Some(Texel::Depth)) => Slot::Depth,
            (Plane::Main, _) => Slot::Color(0),
        };
        let attach = Attach { load: Some(Load::Clear), clear, ..Attach::inferred(slot) };
        Some(Use::new(0, view, Access::Attach(attach)))
    };
    planes.iter().filter_map(attach).collect()
}

/// Load and store ops act on a whole attachment, and writing a rectangle must keep the rest.
/// So its clear becomes a draw, and its other ops are inferred.
pub(super) fn fill_rectangles(work: &mut Work) {
    rewrite(work, |work, mut node, nodes| {
        let original = node.clone();
        for used in node.uses.iter_mut().filter(|used| used.view.rect.is_some()) {
            let Access::Attach(attach) = &mut used.access else {
                continue;
            };
            if let (Some(Load::Clear), Some(value)) = (attach.load, attach.clear) {
                let into = Texel::of(work.format(used.view));
                let slot = if attach.slot.is_color() { Slot::Color(0) } else { Slot::Depth };
                let target = Use::new(1, used.view, Access::Attach(Attach::inferred(slot)));
                nodes.push(Node {
                    first_arg: value,
                    ..original.helper(&builtin::fullscreen(Paint::Fill, into), vec![target])
                });
            }
            (attach.load, attach.store) = (None, None);
        }
        if node.kind() != PassKind::Clear || node.rect().is_none() {
            nodes.push(node);
        }
    });
}

/// Clears the parts that a pass would otherwise find as the pool left them: those that it writes
/// only in part, and the unwritten mips and layers of a target that it reads.
pub(super) fn zero_first_uses(work: &mut Work) {
    let mut written = FxHashSet::<Part>::default();
    rewrite(work, |work, node, nodes| {
        for used in &node.uses {
            let is_known =
                work.resources[used.view.resource].shape().is_none_or(|s| s.format.is_some());
            let sees_gaps = match used.access {
                Access::Write => true,
                // Reading only what nothing wrote is a fault, and stays one.
                Access::Read => work.parts(&node, used).any(|part| written.contains(&part)),
                Access::Attach(attach) => {
                    node.kind() == PassKind::Raw
                        && attach.load == Some(Load::Load)
                        && attach.slot != Slot::Depth
                }
                Access::Resolve(_) | Access::Overwrite => false,
            };
            if !sees_gaps || work.lifetime(used.view).is_valid_on_entry() {
                continue;
            }
            for part in work.parts(&node, used).filter(|part| is_known || part.plane == Plane::Main)
            {
                if written.insert(part) {
                    let uses = uses(work, part.view(), &[part.plane], None);
                    nodes.push(node.helper(&builtin::CLEAR, uses));
                }
            }
        }
        for used in node.uses.iter().filter(|used| used.writes()) {
            written.extend(work.parts(&node, used));
        }
        nodes.push(node);
    });
}

/// Moves each clear into the load op of the next pass, where that pass attaches the same part.
pub(super) fn fold_into_loads(work: &mut Work) {
    let mut pending = FxHashMap::<Part, (Id<Node>, Use)>::default();
    // The parts among those that a pass could read without declaring it.
    let mut exposed = Vec::new();
    let mut folded = Vec::new();
    for id in work.nodes.ids() {
        let node = work.nodes[id].clone();
        if node.ty.has_unseen_reads() {
            let is_own = |part: &Part| {
                node.attachments().any(|(used, _)| used.view.resource == part.resource)
            };
            exposed.extract_if(.., |part| !is_own(part)).for_each(|part| _ = pending.remove(&part));
        }
        for (index, used) in node.uses.iter().enumerate() {
            for part in work.parts(&node, used) {
                let clear = pending.remove(&part);
                let Access::Attach(attach) = used.access else {
                    continue;
                };
                if node.kind() == PassKind::Clear {
                    pending.insert(part, (id, *used));
                    exposed.extend(work.lifetime(used.view).is_reachable_unseen().then_some(part));
                } else if let Some((from, clear)) = clear
                    && node.is_raster()
                    && !attach.read_only
                    && !node.replaces(used)
                    && work.format(clear.view) == work.format(used.view)
                {
                    work.nodes[id].uses[index].access = Access::Attach(Attach {
                        load: Some(Load::Clear),
                        clear: clear.attach().and_then(|attach| attach.clear),
                        ..attach
                    });
                    folded.push((from, clear));
                }
            }
        }
    }
    for (from, clear) in folded {
        work.nodes[from].uses.retain(|used| *used != clear);
    }
    work.nodes.retain(|node| node.kind() != PassKind::Clear || !node.uses.is_empty());
}

/// Depth and stencil are attached together. The aspect that a pass leaves out keeps what a
/// declaration put there, and otherwise follows the aspect that is declared.
pub(super) fn attach_other_aspects(work: &mut Work) {
    let mut declared = FxHashSet::<Part>::default();
    rewrite(work, |work, mut node, nodes| {
        let mut aspects = node.attachments().filter(|(_, attach)| !attach.slot.is_color());
        if let (Some((&used, &attach)), None) = (aspects.next(), aspects.next())
            && work.format(used.view).is_some_and(|f| f.is_combined_depth_stencil_format())
        {
            drop(aspects);
            let slot = if attach.slot == Slot::Depth { Slot::Stencil } else { Slot::Depth };
            let mut other =
                Attach { read_only: attach.read_only, is_implicit: true, ..Attach::inferred(slot) };
            let as_use = |other| Use { access: Access::Attach(other), ..used };
            let is_kept = work.lifetime(used.view).is_valid_on_entry()
                || work.parts(&node, &as_use(other)).any(|part| declared.contains(&part));
            if attach.starts_afresh() && !is_kept {
                other.load = Some(Load::Clear);
            }
            node.uses.push(as_use(other));
        } else {
            drop(aspects);
        }
        for used in &node.uses {
            if used.writes() && !used.attach().is_some_and(|attach| attach.is_implicit) {
                declared.extend(work.parts(&node, used));
            }
        }
        nodes.push(node);
    });
}
