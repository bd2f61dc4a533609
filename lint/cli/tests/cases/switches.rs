//! A billion paths neither stall the build nor hide a finding that is on all of them.

#[macro_use]
mod common;
use common::*;

#[raster_pass]
struct Opaque {
    #[color] dst: Target,
    #[depth(load = Clear, store = Store)] depth: Target, //~ error unread_store at Store
}

#[render_graph(allow(structure))]
fn frame(g: &Graph<'_>, s: &Texture, on: &[bool; 30]) {
    let dst = g.output(s);
    g.add(Opaque { dst, depth: g.target(DEPTH) });
    if on[0] { g.add(Blur { src: dst, dst }); }
    if on[1] { g.add(Blur { src: dst, dst }); }
    if on[2] { g.add(Blur { src: dst, dst }); }
    if on[3] { g.add(Blur { src: dst, dst }); }
    if on[4] { g.add(Blur { src: dst, dst }); }
    if on[5] { g.add(Blur { src: dst, dst }); }
    if on[6] { g.add(Blur { src: dst, dst }); }
    if on[7] { g.add(Blur { src: dst, dst }); }
    if on[8] { g.add(Blur { src: dst, dst }); }
    if on[9] { g.add(Blur { src: dst, dst }); }
    if on[10] { g.add(Blur { src: dst, dst }); }
    if on[11] { g.add(Blur { src: dst, dst }); }
    if on[12] { g.add(Blur { src: dst, dst }); }
    if on[13] { g.add(Blur { src: dst, dst }); }
    if on[14] { g.add(Blur { src: dst, dst }); }
    if on[15] { g.add(Blur { src: dst, dst }); }
    if on[16] { g.add(Blur { src: dst, dst }); }
    if on[17] { g.add(Blur { src: dst, dst }); }
    if on[18] { g.add(Blur { src: dst, dst }); }
    if on[19] { g.add(Blur { src: dst, dst }); }
    if on[20] { g.add(Blur { src: dst, dst }); }
    if on[21] { g.add(Blur { src: dst, dst }); }
    if on[22] { g.add(Blur { src: dst, dst }); }
    if on[23] { g.add(Blur { src: dst, dst }); }
    if on[24] { g.add(Blur { src: dst, dst }); }
    if on[25] { g.add(Blur { src: dst, dst }); }
    if on[26] { g.add(Blur { src: dst, dst }); }
    if on[27] { g.add(Blur { src: dst, dst }); }
    if on[28] { g.add(Blur { src: dst, dst }); }
    if on[29] { g.add(Blur { src: dst, dst }); }
}

const _: () = { draws!(Opaque); };

fn main() {}
