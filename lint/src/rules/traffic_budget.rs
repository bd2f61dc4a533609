//! `traffic_budget`.

use rustc_hash::FxHashMap;

use super::{About, Finding, Level, Lint, Subject};
use crate::Id;
use crate::frame::{Block, BlockKind, Lifetime, PassKind, Resource, View};
use crate::plan::{Obstacle, Plan, Step};

pub(super) const ABOUT: About = About {
    summary: "The frame takes more than 8 trips. It is an error above a stated budget.",
    why: "One trip is an RGBA8 target of the frame's size, moved once. Targets of a fixed size, \
        such as shadow maps, are left aside. A good frame takes 4 or fewer. `budget` on the \
        graph, in Cargo.toml or on the command line makes more than that fail.",
    example: r"
  #[render_graph(budget = 4.0)]
  fn frame(g: &Graph<'_>, surface: &wgpu::Texture) {
-     let color = g.target(HDR);
+     let color = g.target(Format::Rgb10a2Unorm);
      g.add(Scene { color, depth: g.target(DEPTH) });
      g.add(Tonemap { src: color, dst: g.output(surface) });
  }",
};

/// Above this many trips a frame is wasteful.
const USUAL_BUDGET: f64 = 8.0;

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let frame = subject.frame;
    let graphs = || {
        frame.blocks.entries().filter_map(|(id, block)| match block.kind {
            BlockKind::Graph { budget, .. } => Some((id, block, budget)),
            _ => None,
        })
    };
    let whole = graphs().find(|(_, block, _)| block.parent.is_none()).map(|(_, block, _)| block);
    let mut inside = FxHashMap::<_, Vec<_>>::default();
    for step in &plan.steps {
        for block in frame.blocks_around(plan.work.nodes[step.first()].pass) {
            inside.entry(block).or_default().push(step);
        }
    }
    let mut has_own = false;
    for (id, block, budget) in graphs().filter(|(.., budget)| budget.is_some()) {
        let steps = inside.remove(&id).unwrap_or_default();
        has_own |= steps.len() == plan.steps.len();
        findings.extend(weigh(subject, plan, &steps, budget, Some(block)));
    }
    if !has_own {
        findings.extend(weigh(
            subject,
            plan,
            &Vec::from_iter(&plan.steps),
            frame.settings.budget,
            whole,
        ));
    }
}

fn weigh(
    subject: &Subject<'_>,
    plan: &Plan,
    steps: &[&Step],
    stated: Option<f64>,
    graph: Option<&Block>,
) -> Option<Finding> {
    let (work, budget) = (&plan.work, stated.unwrap_or(USUAL_BUDGET));
    let counts = |resource: Id<Resource>| subject.follows_the_frame(View::whole(resource));
    let cost_of =
        |step: &Step, counts: &dyn Fn(_) -> bool| subject.cost(plan.bytes_in(step, counts));
    let trips = |counts: &dyn Fn(_) -> bool| {
        steps.iter().map(|step| cost_of(step, counts).trips()).sum::<f64>()
    };
    // Sizes round down, so a whole number of trips is seldom met to the byte.
    let is_over = |trips: f64| trips > budget + 0.005;
    let total = Some(trips(&counts)).filter(|&total| is_over(total))?;
    let is_known = |resource: Id<Resource>| {
        let shape = work.shape(View::whole(resource));
        counts(resource)
            && shape.samples.is_some()
            && match work.resources[resource].lifetime {
                Lifetime::Output => true,
                Lifetime::Unknown => false,
                _ => shape.format.is_some(),
            }
    };
    // The renderer may fuse what the source leaves open, and then these figures say nothing.
    let is_open = |step: &&Step| {
        matches!(step.groups[0].apart.or(step.groups[0].declined), Some((_, Obstacle::Unknown)))
    };
    if steps.iter().any(is_open) {
        return None;
    }
    let is_guessed = |step: &&Step| work.nodes[step.first()].kind() == PassKind::Unknown;
    let message = match stated {
        Some(_) => format!("the frame takes {total:.1} trips, and its budget is {budget}"),
        None => format!("the frame takes {total:.1} trips, and more than {budget} is wasteful"),
    };
    let heaviest = steps.iter().rev().max_by_key(|step| cost_of(step, &counts).bytes)?;
    let excess = (total - budget) / subject.cost(1).trips();
    let mut finding = subject
        .at_node(Lint::TrafficBudget, steps[0].first(), message)
        .at_its_use(graph.map(|graph| graph.site).unwrap_or_default())
        .label(
            subject.site(heaviest.first()),
            format!("this render pass takes the most: {:.1}", cost_of(heaviest, &counts).trips()),
        )
        .cost(subject.cost(excess as u64))
        .note("that is the part above the limit")
        .help("`cargo tilewise plan` shows where they go; `g.optimize()` fuses what it can")
        .doubtful_if(!is_over(trips(&is_known)) || steps.iter().any(is_guessed));
    finding.usual_level = stated.map_or(Level::Warn, |_| Level::Deny);
    Some(finding)
}
