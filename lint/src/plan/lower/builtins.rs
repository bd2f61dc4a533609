//! Turns what `Graph`'s own methods ask for into draws, clears and copies.

use wgpu_types::TextureUsages;

use super::rewrite;
use crate::frame::builtin::{self, Paint, Texel};
use crate::frame::{Holds, Lifetime, PassKind, ResourceKind, Slot, View};
use crate::plan::{Access, Attach, Node, Use, Work};

pub(super) fn expand(work: &mut Work) {
    rewrite(work, |work, mut node, nodes| match node.kind() {
        PassKind::Clear => {
            let whole = node.uses[0];
            let (mips, layers) = work.ranges(&node, &whole);
            for (mip, layer) in mips.flat_map(|mip| layers.clone().map(move |layer| (mip, layer))) {
                let view = image(whole.view, mip, layer);
                let uses = super::clears::uses(work, view, work.planes(view), Some(node.first_arg));
                nodes.push(Node { uses, ..node.clone() });
            }
        }
        PassKind::Blit => {
            nodes.push(draw(work, &node, Paint::Scaled, node.uses[0].view, node.uses[1].view))
        }
        PassKind::Mips => {
            let whole = node.uses[0];
            let (mips, layers) = (work.shape(whole.view).mips, work.ranges(&node, &whole).1);
            for (layer, mip) in layers.flat_map(|layer| (1..mips).map(move |mip| (layer, mip))) {
                let [from, to] = [mip - 1, mip].map(|mip| image(whole.view, mip, layer));
                nodes.push(draw(work, &node, Paint::Scaled, from, to));
            }
        }
        PassKind::Copy => {
            let [from, to] = [0, 1].map(|index| node.uses[index]);
            if work.resources[to.view.resource].holds() == Holds::Target {
                // Where one side names a single mip, the other means its first.
                if work.ranges(&node, &from).0.len() != work.ranges(&node, &to).0.len() {
                    for used in &mut node.uses {
                        used.view.mip.get_or_insert(0);
                    }
                }
            }
            let [from_kind, to_kind] =
                [from, to].map(|used| work.resources[used.view.resource].kind);
            let is_longer = matches!(to_kind, ResourceKind::Buffer { .. }) && to_kind != from_kind;
            if to.view.rect.is_none() && !is_longer {
                node.uses[1].access = Access::Overwrite;
            }
            nodes.push(node);
        }
        _ => nodes.push(node),
    });
}

fn image(view: View, mip: u32, layer: u32) -> View {
    View { mip: Some(mip), layer: Some(layer), ..view }
}

/// A fullscreen pass from one view to another, in place of `node`.
fn draw(work: &Work, node: &Node, paint: fn(Texel) -> Paint, from: View, to: View) -> Node {
    let into = Texel::of(work.format(to));
    let slot = if into == Texel::Depth { Slot::Depth } else { Slot::Color(0) };
    let from = image(from, from.mip.unwrap_or(0), from.layer.unwrap_or(0));
    Node {
        ty: builtin::fullscreen(paint(Texel::of(work.format(from))), into),
        uses: vec![
            Use::new(0, from, Access::Read),
            Use::new(1, to, Access::Attach(Attach::inferred(slot))),
        ],
        ..node.clone()
    }
}

/// Draws the frame elsewhere, and copies it at the end, where the output is read or written in a
/// way that its usage forbids. A window's texture can often only be drawn to.
pub(super) fn stand_in_for_outputs(work: &mut Work) {
    for output in work.resources.ids() {
        let resource = &work.resources[output];
        if resource.lifetime != Lifetime::Output {
            continue;
        }
        let is_forbidden = |node: &Node, used: &Use| {
            used.view.resource == output
                && resource.lacks(work.texture_usage(node, used))
                && !(used.writes() && can_be_drawn(work, node))
        };
        let mut nodes = work.nodes.iter();
        let Some(reader) = nodes.find(|node| node.uses.iter().any(|used| is_forbidden(node, used)))
        else {
            continue;
        };
        let reader = reader.clone();
        let stand_in = work.add_twin(output);
        for used in work.nodes.iter_mut().flat_map(|node| &mut node.uses) {
            if used.view.resource == output {
                used.view.resource = stand_in;
            }
        }
        let [from, to] = [stand_in, output].map(View::whole);
        work.nodes.add(reader.copy(from, to));
    }
}

/// Whether `node` is a copy that a draw can stand in for.
fn can_be_drawn(work: &Work, node: &Node) -> bool {
    node.kind() == PassKind::Copy
        && node.uses.iter().all(|used| {
            let (mips, layers) = work.ranges(node, used);
            let shape = work.shape(used.view);
            let is_plain =
                shape.samples == Some(1) && shape.format.is_some_and(|f| !f.has_stencil_aspect());
            is_plain && mips.len() == 1 && layers.len() == 1 && used.view.rect.is_none()
        })
}

/// Draws the copies that an application's texture lacks the usage for.
pub(super) fn draw_impossible_copies(work: &mut Work) {
    rewrite(work, |work, node, nodes| {
        let lacks =
            |index: usize, usage| work.resources[node.uses[index].view.resource].lacks(usage);
        let is_drawn = can_be_drawn(work, &node)
            && (lacks(0, TextureUsages::COPY_SRC) || lacks(1, TextureUsages::COPY_DST));
        nodes.push(if is_drawn {
            // A copy moves bits, so both sides must agree on whether they are sRGB.
            let [from, to] = [0, 1].map(|index| View { format: None, ..node.uses[index].view });
            let format = work.format(to).filter(|&format| Some(format) != work.format(from));
            draw(work, &node, Paint::Copied, View { format, ..from }, to)
        } else {
            node
        });
    });
}
