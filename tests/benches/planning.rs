//! How the time and the peak memory of planning and linting grow with a frame. It takes the number
//! of rounds, and a part of the names of the rows to run.

mod passes;

use std::time::Duration;

use tilewise_lint::syntax::{Request, check_crate};

use self::passes::*;
use crate::allocations;

const PASSES: [usize; 2] = [100, 1000];
const SWITCHES: [usize; 2] = [3, 30];

/// A frame that draws to `a`, repeats a few passes, and shows `a`.
struct Workload {
    name: &'static str,
    /// How many passes are repeated.
    period: usize,
    /// Adds one repeat, and returns the new `a`.
    repeat: fn(&Graph<'_>, Target, Target) -> Target,
    /// The same, as source.
    text: &'static str,
    request: Asked,
    /// The `a` of every repeat is shown at the end, so that all are alive at once.
    shows_all: bool,
}

/// What a frame asks of the planner.
#[derive(Clone, Copy, PartialEq)]
enum Asked {
    Nothing,
    Optimize,
    Uber,
}

/// Makes a [`Workload`] from code, so that the renderer and the linter get the same frame.
macro_rules! workload {
    ($name:literal, $period:literal, |$g:ident, $a:ident, $b:ident| $body:block) => {
        Workload {
            name: $name,
            period: $period,
            #[allow(unused_mut, unused_variables, unused_assignments)]
            repeat: |$g, mut $a, $b| {
                $body
                $a
            },
            text: stringify!($body),
            request: Asked::Nothing, shows_all: false,
        }
    };
}

const PER_PIXEL: Workload = workload!("per-pixel chain", 1, |g, a, b| {
    let dst = g.target(COLOR.like(a));
    g.add(Dim { src: a, dst });
    a = dst;
});

const VIEWS: Workload = Workload {
    shows_all: true,
    ..workload!("views, then a composite", 2, |g, a, b| {
        a = g.target(COLOR);
        g.add(Scene { dst: a, depth: g.target(DEPTH) });
    })
};

const MIX: Workload = workload!("mix", 10, |g, a, b| {
    let (view, small) = (g.target(Format::Rgba16Float), g.target(COLOR.div(4)));
    g.add(Scene { dst: view, depth: g.target(DEPTH) });
    g.clear(small, [0.0; 4]);
    g.add(Paint { dst: small });
    g.add(Paint { dst: view });
    g.add(Dim { src: view, dst: view });
    g.add(Dim { src: view, dst: b });
    g.add(Blur { src: b, dst: b });
    g.add(Show { src: b, dst: a });
    g.add(Show { src: small, dst: a });
    g.add(Dim { src: a, dst: a });
});

const WORKLOADS: &[Workload] = &[
    workload!("ping-pong", 2, |g, a, b| {
        g.add(Blur { src: a, dst: b });
        g.add(Blur { src: b, dst: a });
    }),
    PER_PIXEL,
    Workload { name: "per-pixel chain, optimised", request: Asked::Optimize, ..PER_PIXEL },
    Workload { name: "per-pixel chain, in `g.uber`", request: Asked::Uber, ..PER_PIXEL },
    workload!("one target", 1, |g, a, b| {
        g.add(Paint { dst: a });
    }),
    VIEWS,
    Workload { name: "views, then a composite, optimised", request: Asked::Optimize, ..VIEWS },
    workload!("views, each composited", 2, |g, a, b| {
        let view = g.target(COLOR);
        g.add(Scene { dst: view, depth: g.target(DEPTH) });
        g.add(Show { src: view, dst: a });
    }),
    workload!("resolves of one sample", 2, |g, a, b| {
        let view = g.target(COLOR);
        g.add(Resolved { samples: g.target(COLOR), dst: view });
        g.add(Show { src: view, dst: a });
    }),
    workload!("wasteful", 4, |g, a, b| {
        let view = g.target(Format::Rgba16Float);
        g.add(Careless { dst: view, depth: g.target(Format::Depth24PlusStencil8) });
        g.add(Blur { src: view, dst: b });
        g.add(Blur { src: b, dst: b });
        g.add(Show { src: b, dst: a });
    }),
    workload!("layers, each copied", 2, |g, a, b| {
        let layer = g.target(COLOR);
        g.add(Paint { dst: layer });
        g.copy(layer, a);
    }),
    Workload {
        shows_all: true,
        ..workload!("clears, then draws", 2, |g, a, b| {
            a = g.target(COLOR);
            g.clear(a, [0.0; 4]);
        })
    },
    MIX,
    Workload { name: "mix, optimised", request: Asked::Optimize, ..MIX },
];

/// What each switch turns on.
const SWITCHED: &[(&str, &str)] = &[
    ("switches of a blur", "{ g.add(Blur { src: a, dst: a }); }"),
    ("switches of a per-pixel pass", "{ g.add(Dim { src: a, dst: a }); }"),
    ("switches of a wasteful pass", "{ g.add(Careless { dst: a, depth: g.target(DEPTH) }); }"),
];

impl Workload {
    fn record(&self, g: &Graph<'_>, surface: &wgpu::Texture, passes: usize) {
        let (screen, mut a, b) = (g.output(surface), g.target(COLOR), g.target(COLOR));
        g.add(Scene { dst: a, depth: g.target(DEPTH) });
        if self.request == Asked::Optimize {
            g.optimize();
        }
        let mut shown = Vec::new();
        let mut repeat = || {
            for _ in 0..passes / self.period {
                a = (self.repeat)(g, a, b);
                shown.extend(self.shows_all.then_some(a));
            }
        };
        if self.request == Asked::Uber {
            g.uber(repeat)
        } else {
            repeat()
        }
        shown.into_iter().chain([a]).for_each(|src| g.add(Show { src, dst: screen }));
    }

    fn source(&self, passes: usize) -> String {
        let (mut repeats, mut shown) = (String::new(), String::new());
        for index in 0..passes / self.period {
            repeats += &format!("{}\n", self.text);
            if self.shows_all {
                repeats += &format!("let a{index} = a;\n");
                shown += &format!("g.add(Show {{ src: a{index}, dst: screen }});\n");
            }
        }
        repeats += &shown;
        graph_function(&match self.request {
            Asked::Nothing => repeats,
            Asked::Optimize => format!("g.optimize();\n{repeats}"),
            Asked::Uber => format!("g.uber(|| {{\n{repeats}\n}});"),
        })
    }
}

fn graph_function(middle: &str) -> String {
    format!(
        "mod passes;
        use passes::*;

        #[render_graph]
        fn frame(g: &Graph<'_>, surface: &wgpu::Texture, on: &Switches) {{
            let (screen, mut a, b) = (g.output(surface), g.target(COLOR), g.target(COLOR));
            g.add(Scene {{ dst: a, depth: g.target(DEPTH) }});
            {middle}
            g.add(Show {{ src: a, dst: screen }});
        }}"
    )
}

pub fn run(arguments: &[String]) {
    let rounds = arguments.first().map_or(5, |rounds| rounds.parse().expect("a count of rounds"));
    let is_chosen = |name: &str| arguments.get(1).is_none_or(|part| name.contains(part));
    println!("{PASSES:?} passes or {SWITCHES:?} switches, median of {rounds} rounds.");
    println!(
        "Each cell is the larger over the smaller in time and memory, then the larger's time.\n"
    );
    println!("| Frame | Renderer | Source | Source, with plans |");
    println!("|---|---|---|---|");
    for workload in WORKLOADS.iter().filter(|workload| is_chosen(workload.name)) {
        let rendered = in_renderer(workload, rounds);
        let [linted, planned] = from_source(PASSES.map(|passes| workload.source(passes)), rounds);
        println!("| {} | {rendered} | {linted} | {planned} |", workload.name);
    }
    for (name, text) in SWITCHED.iter().filter(|(name, _)| is_chosen(name)) {
        let sources = SWITCHES.map(|count| {
            graph_function(&String::from_iter((0..count).map(|i| format!("if on.s{i} {text}\n"))))
        });
        let [linted, planned] = from_source(sources, rounds);
        println!("| {name} | | {linted} | {planned} |");
    }
}

fn in_renderer(workload: &Workload, rounds: usize) -> Growth {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let surface = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 1920, height: 1080, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: COLOR,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let contenders = PASSES.map(|passes| {
        let (mut renderer, surface) = (Renderer::new(&device, &queue), &surface);
        move || {
            renderer.prepare(|g| workload.record(g, surface, passes)).unwrap();
            // This forgets the plan, and keeps the pipelines.
            renderer.set_schedule(Schedule::Reference);
            renderer.set_schedule(Schedule::Planned);
        }
    });
    Growth::measure(contenders, rounds)
}

/// Without plans, and with them.
fn from_source(sources: [String; 2], rounds: usize) -> [Growth; 2] {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("passes.rs"), include_str!("planning/passes.rs")).unwrap();
    let roots = ["small.rs", "large.rs"].map(|name| directory.path().join(name));
    for (root, source) in roots.iter().zip(sources) {
        std::fs::write(root, source).unwrap();
    }
    [false, true].map(|plans| {
        let request = &Request { plans, ..Request::default() };
        let contenders = roots.each_ref().map(|root| {
            move || {
                let graph = &check_crate(root, request).graphs[0];
                assert!(graph.unfollowed.is_empty() && graph.plan.is_some() == plans);
            }
        });
        Growth::measure(contenders, rounds)
    })
}

/// A small and a large job, side by side.
struct Growth {
    times: [Duration; 2],
    peaks: [usize; 2],
}

impl Growth {
    fn measure(mut jobs: [impl FnMut(); 2], rounds: usize) -> Self {
        // The first run fills the caches of shaders and pipelines.
        jobs.iter_mut().for_each(|job| job());
        let peaks = jobs.each_mut().map(allocations::peak);
        let [small, large] = &mut jobs;
        Self { times: crate::race(rounds, [small, large]), peaks }
    }
}

impl std::fmt::Display for Growth {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { times: [short, long], peaks: [low, high] } = *self;
        let (time, memory) = (long.div_duration_f64(short), high as f64 / low as f64);
        write!(f, "{time:.1}×, {memory:.1}×, {} ms", long.as_millis())
    }
}
