//! A name resolves as rustc resolves it, or not at all. Each `Pass` reads or writes `t`.

#[macro_use]
mod common;
use common::*;

mod reads {
    use crate::common::*;
    #[raster_pass]
    pub struct Pass { #[read] pub t: Target, #[color] pub dst: Target }
    const _: () = { draws!(Pass); };
}

mod writes {
    use crate::common::*;
    #[raster_pass]
    pub struct Pass { #[color] pub t: Target, #[color] pub dst: Target }
    const _: () = { draws!(Pass); };
}

/// Declares a pass that no reader of the source can see.
macro_rules! writer {
    ($name:ident) => {
        #[raster_pass]
        pub struct $name { #[color] pub t: Target, #[color] pub dst: Target }
        draws!($name);
    };
}

mod renamed {
    use crate::{common::*, reads::Pass as Other, writes::Pass as Mine};
    type Alias = Mine;

    #[render_graph(allow(structure))]
    fn frame(g: &Graph<'_>, dst: Target) {
        g.add(Mine { t: g.target(COLOR), dst });
        g.add(Alias { t: g.target(COLOR), dst });
        g.add(Other { t: g.target(COLOR), dst }); //~ error read_before_write at Other
    }
}

#[allow(unused_imports)]
mod shadowed {
    use crate::{common::*, reads::*};

    #[render_graph(allow(structure))]
    fn frame(g: &Graph<'_>, dst: Target) {
        {
            use crate::writes::*;
            g.add(Pass { t: g.target(COLOR), dst });
        }
        {
            writer!(Pass);
            g.add(Pass { t: g.target(COLOR), dst });
        }
        g.add(Pass { t: g.target(COLOR), dst }); //~ error read_before_write at Pass
    }
}

#[allow(unused_imports)]
mod made_by_macro {
    use crate::{common::*, reads::*};
    writer!(Pass);

    #[render_graph]
    fn frame(g: &Graph<'_>, dst: Target) {
        g.add(Pass { t: g.target(COLOR), dst });
    }
}

mod twins {
    use crate::common::*;
    #[cfg(any())]
    use crate::reads::Pass;
    #[cfg(all())]
    use crate::writes::Pass;

    #[cfg(any())]
    fn prepare(_: &Graph<'_>, _: Target) {}
    #[cfg(all())]
    fn prepare(g: &Graph<'_>, dst: Target) {
        g.add(Paint { dst });
    }

    #[raster_pass]
    struct Varies {
        #[cfg_attr(any(), read)]
        #[cfg_attr(all(), color)]
        t: Target,
        #[cfg(any())]
        #[read]
        extra: Target,
    }
    const _: () = { draws!(Varies); };

    #[render_graph]
    fn frame(g: &Graph<'_>, dst: Target) {
        g.add(Pass { t: g.target(COLOR), dst });
        g.add(Varies { t: g.target(COLOR), #[cfg(any())] extra: g.target(COLOR) });
        let src = g.target(COLOR);
        prepare(g, src);
        g.add(Show { src, dst });
    }
}

struct Effect;

impl Effect {
    fn prepare(_: &Graph<'_>, _: Target) {}
}

trait Prepare {
    fn prepare(g: &Graph<'_>, t: Target);
}

fn prepare(_: &Graph<'_>, _: Target) {}

#[render_graph]
fn generic<Effect: Prepare>(g: &Graph<'_>, dst: Target, prepare: fn(&Graph<'_>, Target)) {
    let (a, b) = (g.target(COLOR), g.target(COLOR));
    Effect::prepare(g, a);
    prepare(g, b);
    g.add(Show { src: a, dst });
    g.add(Show { src: b, dst });
}

macro_rules! full_size {
    ($name:ident, $g:ident) => {
        let _ = $name;
        let $name = $g.target(DEPTH);
    };
}

#[render_graph]
fn rebound_by_macro(g: &Graph<'_>, s: &Texture) {
    let depth = g.target(DEPTH.div(2));
    full_size!(depth, g);
    g.add(Scene { dst: g.output(s), depth });
}

enum Mode { Plain }

#[render_graph]
fn glob_in_a_block(g: &Graph<'_>, dst: Target) {
    use Mode::*;
    let _ = Plain;
    g.add(common::Paint { dst });
}

fn main() {}
