//! A target that reaches code which is not followed may be read and written there.

#[macro_use]
mod common;
use common::*;

use std::collections::HashMap;

fn kept(g: &Graph<'_>) -> Target {
    let dst = g.target(COLOR);
    g.add(Keep { dst });
    dst
}

fn replace(g: &Graph<'_>, t: &mut Target) {
    *t = kept(g);
}

trait Plugin {
    fn run(&self, g: &Graph<'_>, t: Target);
}

struct Stack { top: Target }

impl Stack {
    fn push(&mut self, g: &Graph<'_>) {
        self.top = kept(g);
    }
}

struct Present<'g, 'a> { g: &'g Graph<'a>, src: Target, dst: Target }

impl Drop for Present<'_, '_> {
    fn drop(&mut self) {
        self.g.add(Show { src: self.src, dst: self.dst });
    }
}

macro_rules! paint {
    ($g:expr, $t:expr) => { $g.add(Paint { dst: $t }) };
}

#[render_graph(allow(split_pass))]
fn may_be_read(g: &Graph<'_>, dst: Target, plugin: &dyn Plugin, out: &mut Vec<Target>) {
    let show = |src| g.add(Show { src, dst });
    show(kept(g));
    plugin.run(g, kept(g));
    out.push(kept(g));
    std::hint::black_box(kept(g));
    HashMap::from([("a", kept(g))]).into_values().for_each(show);
    let _guard = Present { g, src: kept(g), dst };
}

#[render_graph(allow(split_pass))]
fn may_be_written(g: &Graph<'_>, dst: Target, plugin: &dyn Plugin) {
    let (a, b, c) = (g.target(COLOR), g.target(COLOR), g.target(COLOR));
    let (mut d, mut e) = (g.target(COLOR), g.target(COLOR));
    let mut stack = Stack { top: g.target(COLOR) };
    let mut list = vec![g.target(COLOR)];
    let later = || g.add(Paint { dst: a });
    later();
    plugin.run(g, b);
    paint!(g, c);
    replace(g, &mut d);
    (|| e = kept(g))();
    stack.push(g);
    list.insert(0, kept(g));
    for src in [a, b, c, d, e, stack.top, list[0]] {
        g.add(Show { src, dst });
    }
}

#[render_graph]
fn pyramid(g: &Graph<'_>, dst: Target) {
    let mut levels = vec![kept(g)];
    for i in 1..4 {
        levels.push(g.target(COLOR.div(1 << i)));
        g.add(Blur { src: levels[i - 1], dst: levels[i] });
    }
    g.add(Show { src: *levels.last().unwrap(), dst });
}

#[render_graph]
fn others_are_still_checked(g: &Graph<'_>, dst: Target, plugin: &dyn Plugin) {
    let private = g.target(COLOR);
    plugin.run(g, dst);
    g.add(Show { src: private, dst }); //~ error read_before_write at Show
}

fn main() {}
