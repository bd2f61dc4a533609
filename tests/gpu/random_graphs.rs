//! Random graphs of every kind of pass and resource, over several frames.
//!
//! `TILEWISE_GRAPHS` sets how many are tried.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use tilewise::prelude::*;
use tilewise_examples::Gpu;

use crate::harness::*;
use crate::passes::*;

/// What each readback delivered, by its number.
type Delivered = Arc<Mutex<Vec<(usize, Vec<u8>)>>>;

#[derive(Clone, Copy)]
struct Color {
    target: Target,
    /// It is RGBA8 of the frame's size, and one whole image.
    is_plain: bool,
    is_written: bool,
}

struct Builder<'g, 'a> {
    g: &'g Graph<'a>,
    rng: Rng,
    /// Break the rules now and then.
    is_wild: bool,
    is_gl: bool,
    colors: Vec<Color>,
    /// Each depth target, and whether it has contents.
    depths: [(Target, bool); 2],
    multisampled: Target,
    counts: (Buffer, bool),
    delivered: Delivered,
    readbacks: usize,
}

impl Builder<'_, '_> {
    fn pick(&mut self, fits: impl Fn(&Color) -> bool) -> usize {
        let is_careless = self.is_wild && self.rng.u32(..12) == 0;
        let fitting =
            (0..self.colors.len()).filter(|&index| is_careless || fits(&self.colors[index]));
        self.rng.choice(Vec::from_iter(fitting)).unwrap()
    }

    fn source(&mut self, must_be_plain: bool) -> Target {
        let index = self.pick(|color| color.is_written && (color.is_plain || !must_be_plain));
        self.colors[index].target
    }

    fn destination(&mut self, must_be_plain: bool, unlike: Option<Target>) -> Target {
        let index =
            self.pick(|color| (color.is_plain || !must_be_plain) && Some(color.target) != unlike);
        self.colors[index].is_written = true;
        self.colors[index].target
    }

    fn paint(&mut self) -> [f32; 4] {
        color(self.rng.u32(..).to_le_bytes())
    }

    fn quad(&mut self) -> Quad {
        let [x, y] = [self.rng.f32() * 0.6, self.rng.f32() * 0.6];
        Quad { area: [x, y, x + 0.5, y + 0.5], paint: self.paint(), z: self.rng.f32() }
    }

    /// A pass that is exact in 8 bits, and may be fused.
    fn effect(&mut self) {
        let (g, src, other) = (self.g, self.source(true), self.source(true));
        let dst = self.destination(true, None);
        match self.rng.u32(..9) {
            0 => g.add(Noise { dst, seed: self.rng.u32(..) }),
            1 => g.add(Shift { src, dst }),
            2 => g.add(Stripes { src, dst }),
            3 => g.add(RotateFresh { src, dst }),
            4 => g.add(RotateOver { src, dst }),
            5 => g.add(Lighten { src, other: self.rng.bool().then_some(other), dst }),
            6 => g.add(Fork {
                src,
                first: self.rng.bool().then(|| self.destination(true, Some(dst))),
                second: dst,
            }),
            _ => g.add(Rotate { src, dst }),
        }
    }

    fn geometry(&mut self) {
        let (g, color, which) = (self.g, self.destination(true, None), self.rng.usize(..2));
        for _ in 0..self.rng.u32(1..4) {
            let (quad, (depth, has_depth)) = (self.quad(), self.depths[which]);
            let has_depth = has_depth || (self.is_wild && self.rng.u32(..6) == 0);
            match self.rng.u32(..8) {
                0 | 1 if has_depth => {
                    g.add(Next { color, depth: Some(depth), resolved: None, quad })
                }
                2 if has_depth && !self.is_gl => g.add(Glass { color, depth, quad }),
                3 if has_depth && !self.is_gl => g.add(Fog { z: depth, dst: color, depth }),
                4 if which == 1 => g.add(Mark { color, stencil: depth, quad }),
                5 if which == 1 => g.add(Masked { color, stencil: depth, quad }),
                6 => {
                    g.add(DroppingDepth { color, depth, quad });
                    self.depths[which].1 = false;
                }
                _ => {
                    g.add(Weapon { color, depth, quad });
                    self.depths[which].1 = true;
                }
            }
        }
    }

    fn read_back(&mut self, resource: impl Into<tilewise::Handle>) {
        let (delivered, number) = (self.delivered.clone(), self.readbacks);
        self.readbacks += 1;
        self.g.readback(resource, move |result| {
            delivered.lock().unwrap().extend(result.map(|data| (number, data.bytes)))
        });
    }

    fn step(&mut self) {
        let g = self.g;
        let (x, y, reach) =
            (self.rng.u32(..10), self.rng.u32(..8), if self.is_wild { 11 } else { 9 });
        let (width, height) = (self.rng.u32(1..20), self.rng.u32(1..=reach));
        let part = |target: Target| target.rect(x, y, width, height);
        match self.rng.u32(..17) {
            0..=2 => self.effect(),
            3 | 4 => g.uber(|| {
                if self.rng.u32(..3) == 0 {
                    let (color, depth) = (g.target(Format::Rgba8Unorm), self.depths[0].0);
                    g.add(Weapon { color, depth, quad: self.quad() });
                    self.depths[0].1 = true;
                    self.colors.push(Color { target: color, is_plain: true, is_written: true });
                    g.add(Rotate { src: color, dst: self.destination(true, None) });
                }
                (0..self.rng.u32(1..5)).for_each(|_| self.effect());
            }),
            5 | 6 => self.geometry(),
            7 => {
                for _ in 0..self.rng.u32(1..4) {
                    let resolved = self.rng.bool().then(|| self.destination(true, None));
                    g.add(Next {
                        color: self.multisampled,
                        depth: None,
                        resolved,
                        quad: self.quad(),
                    });
                }
            }
            8 => g.blit(self.source(false), self.destination(false, None)),
            9 => g.clear(self.destination(false, None), self.paint()),
            10 => match self.rng.u32(..3) {
                0 => g.clear(part(self.destination(true, None)), self.paint()),
                1 => g.add(Over { dst: part(self.destination(true, None)), paint: self.paint() }),
                _ => g.copy(
                    self.source(true).rect(0, 0, width, height),
                    part(self.destination(true, None)),
                ),
            },
            11 => g.copy(self.source(true), self.destination(true, None)),
            12 => {
                let (src, dst) = (self.source(true), g.target(Format::Rgba8Unorm));
                g.chain("scatter", || g.add(Scatter { src, dst }));
                self.colors.push(Color { target: dst, is_plain: true, is_written: true });
            }
            13 => {
                // A raw pass's own commands are for wgpu to refuse.
                let is_wild = std::mem::take(&mut self.is_wild);
                let (src, dst) = (self.source(true), g.target(Format::Rgba8Unorm));
                self.is_wild = is_wild;
                g.add(CopyCorner { src, dst });
                self.colors.push(Color { target: dst, is_plain: true, is_written: true });
            }
            14 if self.counts.1 && self.rng.bool() => {
                g.add(ShowCounts { counts: self.counts.0, dst: self.destination(false, None) })
            }
            14 => {
                g.add(Count {
                    counts: self.counts.0,
                    amount: [x, y, width, height],
                    workgroups: 1,
                });
                self.counts.1 = true;
            }
            15 => {
                let source = self.source(false);
                self.read_back(source);
            }
            _ => {
                let pyramid = g.target(Format::Rgba8Unorm.mips(3));
                g.blit(self.source(false), pyramid);
                g.generate_mips(pyramid);
                self.colors.extend([1, 2].map(|mip| Color {
                    target: pyramid.mip(mip),
                    is_plain: false,
                    is_written: true,
                }));
            }
        }
    }
}

/// What three frames leave in the output, the import and the readbacks; `None` for one that is refused.
fn run(gpu: &Gpu, renderer: &mut Renderer, seed: u64, is_wild: bool) -> Vec<Option<Vec<Vec<u8>>>> {
    let (surface, import) = (filled(gpu, SIZE, NOTHING), filled(gpu, SIZE, [9, 8, 7, 6]));
    let surface = if seed.is_multiple_of(2) { surface } else { gpu.surface(SIZE) };
    let frame = |shape: u64| {
        let delivered = Delivered::default();
        let result = gpu.render(renderer, |g| {
            let mut rng = Rng::with_seed(seed * 2 + shape);
            if !seed.is_multiple_of(3) {
                g.optimize();
            }
            let (screen, history) =
                (g.output(&surface), g.scope(seed, || g.history("history", Format::Rgba8Unorm)));
            let kept = g.scope(seed, || g.persistent("kept", Format::Rgba8Unorm));
            let own = || g.target(Format::Rgba8Unorm);
            let mut colors =
                Vec::from([screen, history.current, own(), own(), own()].map(|target| Color {
                    target,
                    is_plain: true,
                    is_written: false,
                }));
            colors.extend([g.import(&import), kept, history.previous].map(|target| Color {
                target,
                is_plain: true,
                is_written: true,
            }));
            let mut others = vec![g.target(Format::R8Unorm), g.target(Format::Rgba16Float.div(2))];
            // GL cannot sample one layer of an array as a 2D texture.
            if !is_gl(gpu) {
                let layers = g.target(Format::Rgba8Unorm.size(5, 7).layers(2));
                others.extend([layers.layer(0), layers.layer(1)]);
            }
            colors.extend(others.into_iter().map(|target| Color {
                target,
                is_plain: false,
                is_written: false,
            }));
            let mut builder = Builder {
                g,
                is_wild,
                is_gl: is_gl(gpu),
                colors,
                depths: [Format::Depth32Float, Format::Depth24PlusStencil8]
                    .map(|format| (g.target(format), false)),
                multisampled: g.target(Format::Rgba8Unorm.samples(if rng.bool() { 4 } else { 1 })),
                counts: (g.buffer(16), false),
                delivered: delivered.clone(),
                readbacks: 0,
                rng,
            };
            (0..builder.rng.u32(2..14)).for_each(|_| builder.step());
            let last = builder.source(false);
            g.add(RotateOver { src: last, dst: screen });
            builder.read_back(kept);
            builder.read_back(history.previous);
        });
        assert!(is_wild || result.is_ok(), "seed {seed}: {}", result.unwrap_err());
        result.ok()?;
        assert_eq!(renderer.report().fallbacks, [""; 0], "seed {seed}");
        let mut seen = vec![Picture::of(gpu, &surface).bytes, Picture::of(gpu, &import).bytes];
        let mut delivered = delivered.lock().unwrap();
        delivered.sort();
        seen.extend(delivered.drain(..).map(|(_, bytes)| bytes));
        Some(seen)
    };
    let frames = [0, 1, 0].map(frame).into();
    renderer.free_scope(seed);
    frames
}

/// Returns how many of the frames were refused.
fn compare_schedules(is_wild: bool) -> (usize, usize) {
    let gpu = gpu();
    let graphs = std::env::var("TILEWISE_GRAPHS").map_or(60, |count| count.parse().unwrap());
    let [mut reference, mut planned] =
        [Schedule::Reference, Schedule::Planned].map(|schedule| renderer(&gpu, schedule));
    let mut refused = 0;
    for seed in 0..graphs {
        let (expected, actual) =
            (run(&gpu, &mut reference, seed, is_wild), run(&gpu, &mut planned, seed, is_wild));
        assert!(expected == actual, "seed {seed} differs:\n{}", planned.report());
        refused += actual.iter().filter(|frame| frame.is_none()).count();
    }
    (refused, 3 * graphs as usize)
}

#[test]
fn valid_graphs_are_planned_to_the_reference_picture_bit_for_bit() {
    assert_eq!(compare_schedules(false).0, 0);
}

#[test]
fn invalid_graphs_are_refused_without_a_panic() {
    let (refused, frames) = compare_schedules(true);
    assert!(
        (frames / 10..frames * 9 / 10).contains(&refused),
        "{refused} of {frames} frames were refused"
    );
}
