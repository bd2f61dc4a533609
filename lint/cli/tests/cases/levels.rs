//! A field outranks its pass, and a pass its graph.

#[macro_use]
mod common;
use common::*;

#[raster_pass(deny(unread_store))]
struct ByField {
    #[color(store = Store, allow(unread_store))] a: Target,
    #[color(store = Store, warn(waste))] b: Target, //~ warning unread_store at Store
    #[color(store = Store)] c: Target, //~ error unread_store at Store
}

#[raster_pass(allow(unread_store), deny(waste))]
struct ByPass { #[color(store = Store)] a: Target }

#[raster_pass]
struct ByGraph { #[color(store = Store)] a: Target } //~ warning unread_store at Store

#[render_graph(warn(unread_store), allow(structure))]
fn levels(g: &Graph<'_>) {
    g.add(ByField { a: g.target(COLOR), b: g.target(COLOR), c: g.target(COLOR) });
    g.add(ByPass { a: g.target(COLOR) });
    g.add(ByGraph { a: g.target(COLOR) });
}

#[render_graph(deny(dead_pass))]
fn strict(g: &Graph<'_>) {
    g.add(Fill { dst: g.target(COLOR) }); //~ error dead_pass at Fill
}

#[deny(warnings)]
#[render_graph(allow(dead_pass))]
fn quiet(g: &Graph<'_>) {
    g.add(Fill { dst: g.target(COLOR) });
}

const _: () = { draws!(ByField, ByPass, ByGraph); };

fn main() {}
