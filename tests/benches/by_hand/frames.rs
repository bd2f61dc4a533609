//! The examples' frames: careless, with ideal ops and the shaders as written, and fused by hand.

use tilewise_examples::{Camera, Gpu, Layer, SKY, Scene};
use wgpu::{CompareFunction, LoadOp, StencilOperation, StoreOp, TextureFormat};

use super::Source::{Drawn, Linear, Table, Uniform};
use super::{COLOR, Draw, Pass, Pipeline, Source, Target, careless};

macro_rules! example {
    ($file:literal) => {
        include_str!(concat!("../../../examples/", $file))
    };
}

const SCENE: &str = example!("src/scene.wgsl");
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const OPAQUE: &[Layer] = &[Layer::World, Layer::Hero];

pub type Styles = [Vec<Pass>; 3];

pub struct Builder<'a> {
    gpu: &'a Gpu,
    screen: Target,
    camera: Camera,
}

fn depth_state(
    format: TextureFormat,
    writes: bool,
    compare: CompareFunction,
) -> Option<wgpu::DepthStencilState> {
    let (stencil, bias) = Default::default();
    Some(wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(writes),
        depth_compare: Some(compare),
        stencil,
        bias,
    })
}

fn lit() -> Pipeline<'static> {
    Pipeline {
        wgsl: SCENE,
        entry: "lit",
        layers: OPAQUE,
        depth: depth_state(DEPTH, true, CompareFunction::Less),
        ..Default::default()
    }
}

fn under_the_sky(mut pass: Pass) -> Pass {
    let [r, g, b, a] = SKY.map(f64::from);
    pass.ops.load = LoadOp::Clear(wgpu::Color { r, g, b, a });
    pass
}

impl<'a> Builder<'a> {
    pub fn new(gpu: &'a Gpu, surface: &wgpu::Texture) -> Self {
        Self {
            gpu,
            screen: Target::of(surface),
            camera: Camera::main([surface.width(), surface.height()]),
        }
    }

    fn targets<const N: usize>(&self) -> [Target; N] {
        std::array::from_fn(|_| self.screen.like(self.gpu, COLOR, 1))
    }

    fn mesh(&self, pipeline: Pipeline<'_>, sources: &[(u32, Source<'_>)]) -> Draw {
        let Camera { view_projection, eye } = self.camera;
        let camera = [&view_projection.to_cols_array()[..], &eye.extend(0.0).to_array()].concat();
        pipeline.build(self.gpu, &[&[(0, Uniform(&camera))], sources].concat())
    }

    fn scene(&self, color: &Target) -> Pass {
        let depth = self.screen.like(self.gpu, DEPTH, 1);
        under_the_sky(
            Pass::new(color, [self.mesh(lit(), &[])]).with_depth(&depth, StoreOp::Discard),
        )
    }

    fn effect(&self, wgsl: &str, entry: &str, sources: &[(u32, Source<'_>)], dst: &Target) -> Pass {
        Pass::new(dst, [Pipeline { wgsl, entry, ..Default::default() }.build(self.gpu, sources)])
    }

    pub fn post_chain(&self) -> Styles {
        // Two textures take turns, as they would in a pool.
        let ([color, a, b], screen) = (&self.targets(), &self.screen);
        let look = &[0.7, 0.7, 1.4, 0.55, 0.03];
        let (blur, by_hand) = (example!("post_chain/blur.wgsl"), include_str!("post_chain.wgsl"));
        let apart = vec![
            self.scene(color),
            self.effect(
                example!("post_chain/bright.wgsl"),
                "bright",
                &[(0, Drawn(color)), (1, Uniform(&look[..1]))],
                a,
            ),
            self.effect(blur, "across", &[(0, Drawn(a))], b),
            self.effect(blur, "down", &[(0, Drawn(b))], a),
            self.effect(
                example!("post_chain/add_glow.wgsl"),
                "add_glow",
                &[(0, Drawn(color)), (1, Drawn(a)), (2, Linear), (3, Uniform(&look[1..2]))],
                b,
            ),
            self.effect(
                example!("post_chain/tonemap.wgsl"),
                "tonemap",
                &[(0, Drawn(b)), (1, Linear), (2, Uniform(&look[2..3]))],
                a,
            ),
            self.effect(
                example!("post_chain/vignette.wgsl"),
                "vignette",
                &[(0, Drawn(a)), (1, Linear), (2, Uniform(&look[3..]))],
                screen,
            ),
        ];
        let sources = [(0, Uniform(look)), (1, Drawn(color)), (2, Drawn(a))];
        let fused = vec![
            apart[0].clone(),
            self.effect(by_hand, "start_glow", &sources[..2], a),
            self.effect(by_hand, "finish", &sources, screen),
        ];
        [careless(apart.clone()), apart, fused]
    }

    pub fn grade_chain(&self, table: &wgpu::Texture) -> Styles {
        let ([a, b], screen, table) =
            (&self.targets(), &self.screen, &table.create_view(&Default::default()));
        let (wgsl, look) = (example!("grade_chain/grade.wgsl"), &[1.15, 0.5, 0.03]);
        let apart = vec![
            self.scene(a),
            self.effect(wgsl, "exposure", &[(0, Drawn(a)), (3, Uniform(&look[..1]))], b),
            self.effect(wgsl, "tonemap", &[(0, Drawn(b))], a),
            self.effect(wgsl, "lut", &[(0, Drawn(a)), (1, Table(table)), (2, Linear)], b),
            self.effect(wgsl, "vignette", &[(0, Drawn(b)), (3, Uniform(&look[1..2]))], a),
            self.effect(wgsl, "grain", &[(0, Drawn(a)), (3, Uniform(&look[2..]))], screen),
        ];
        let sources = [(0, Drawn(a)), (1, Table(table)), (2, Linear), (3, Uniform(look))];
        let fused = vec![
            apart[0].clone(),
            self.effect(include_str!("grade_chain.wgsl"), "grade", &sources, screen),
        ];
        [careless(apart.clone()), apart, fused]
    }

    /// `entry` is `fused` or `forward`.
    pub fn deferred(&self, entry: &str) -> Styles {
        let (buffers, depth) = (self.targets::<3>(), &self.screen.like(self.gpu, DEPTH, 1));
        let size = self.screen.0.texture().size();
        let points = std::iter::once(self.camera.eye)
            .chain(Scene::lamps())
            .flat_map(|point| point.extend(0.0).to_array());
        let view = &Vec::from_iter(
            self.camera
                .view_projection
                .inverse()
                .to_cols_array()
                .into_iter()
                .chain(points)
                .chain([size.width as f32, size.height as f32, 0.0, 0.0]),
        );
        let fill = self.mesh(
            Pipeline { entry: "gbuffer", targets: vec![Some(COLOR.into()); 3], ..lit() },
            &[],
        );
        // wgpu takes a loaded float texture to be filterable, which depth is not.
        let lighting = example!("deferred/lighting.wgsl")
            .replace("depth: texture_2d<f32>", "depth: texture_depth_2d")
            .replace("(depth, pixel, 0).r", "(depth, pixel, 0)");
        let sources = Vec::from_iter(
            (0..).zip(buffers.iter().chain([depth]).map(Drawn).chain([Uniform(view)])),
        );
        let apart = vec![
            Pass {
                colors: buffers.to_vec(),
                ..Pass::new(&buffers[0], [fill]).with_depth(depth, StoreOp::Store)
            },
            self.effect(&lighting, "lighting", &sources, &self.screen),
        ];
        let wgsl = &[SCENE, include_str!("deferred.wgsl")].concat();
        let behind = depth_state(DEPTH, false, CompareFunction::Equal);
        let draws = [
            self.mesh(Pipeline { wgsl, entry, ..lit() }, &[(5, Uniform(view))]),
            Pipeline {
                wgsl,
                entry: &format!("{entry}_background"),
                depth: behind,
                ..Default::default()
            }
            .build(self.gpu, &[(5, Uniform(view))]),
        ];
        [
            careless(apart.clone()),
            apart,
            vec![Pass::new(&self.screen, draws).with_depth(depth, StoreOp::Discard)],
        ]
    }

    pub fn msaa(&self) -> Styles {
        let [color, depth] = &[COLOR, DEPTH].map(|format| self.screen.like(self.gpu, format, 4));
        let blended = wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            ..COLOR.into()
        };
        let opaque = Pipeline { has_samples: true, ..lit() };
        let glass = Pipeline {
            layers: &[Layer::Glass],
            targets: vec![Some(blended)],
            depth: depth_state(DEPTH, false, CompareFunction::Less),
            ..opaque.clone()
        };
        let [opaque, glass] = [opaque, glass].map(|pipeline| self.mesh(pipeline, &[]));
        let (resolve, store) = (Some(self.screen.clone()), StoreOp::Store);
        let apart = vec![
            under_the_sky(Pass::new(color, [opaque.clone()]).with_depth(depth, store)),
            Pass {
                ops: wgpu::Operations { load: LoadOp::Load, store },
                depth: Some((depth.clone(), wgpu::Operations { load: LoadOp::Load, store })),
                resolve: resolve.clone(),
                ..Pass::new(color, [glass.clone()])
            },
        ];
        let mut merged = under_the_sky(Pass {
            resolve,
            ..Pass::new(color, [opaque, glass]).with_depth(depth, StoreOp::Discard)
        });
        merged.ops.store = StoreOp::Discard;
        [apart, vec![merged.clone()], vec![merged]]
    }

    /// The last is the stencil form, whose outline has another shape.
    pub fn outline(&self) -> Styles {
        let ([color, mask, edge], wgsl) = (&self.targets(), example!("outline/outline.wgsl"));
        let (paint, hero) = (
            Uniform(&[0.3, 1.0, 0.9, 1.0]),
            Pipeline { entry: "painted", layers: &[Layer::Hero], depth: None, ..lit() },
        );
        let apart = vec![
            self.scene(color),
            Pass::new(mask, [self.mesh(hero.clone(), &[(1, Uniform(&[1.0; 4]))])]),
            self.effect(wgsl, "find_edge", &[(0, Drawn(mask)), (2, Linear)], edge),
            self.effect(
                wgsl,
                "composite",
                &[(0, Drawn(color)), (1, Drawn(edge)), (3, paint)],
                &self.screen,
            ),
        ];
        let format = TextureFormat::Depth24PlusStencil8;
        let stencilled = |compare, pass_op| {
            let face = wgpu::StencilFaceState { compare, pass_op, ..Default::default() };
            let stencil =
                wgpu::StencilState { front: face, back: face, read_mask: 0xff, write_mask: 0xff };
            Some(wgpu::DepthStencilState {
                stencil,
                ..depth_state(format, false, CompareFunction::Always)?
            })
        };
        let unseen =
            wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..COLOR.into() };
        let mark = Pipeline {
            targets: vec![Some(unseen)],
            depth: stencilled(CompareFunction::Always, StencilOperation::Replace),
            ..hero.clone()
        };
        let rim = Pipeline {
            swell: Some(0.05),
            depth: stencilled(CompareFunction::NotEqual, StencilOperation::Keep),
            ..hero
        };
        let draws = [
            self.mesh(
                Pipeline { depth: depth_state(format, true, CompareFunction::Less), ..lit() },
                &[],
            ),
            self.mesh(mark, &[(1, paint)]),
            self.mesh(rim, &[(1, paint)]),
        ];
        let pass = Pass::new(&self.screen, draws)
            .with_depth(&self.screen.like(self.gpu, format, 1), StoreOp::Discard);
        [careless(apart.clone()), apart, vec![under_the_sky(pass)]]
    }

    /// The scene, this many blurs back and forth, and one more onto the screen.
    pub fn ping_pong(&self, blurs: usize) -> Vec<Pass> {
        let both @ [ping, pong] = &self.targets();
        let first = self
            .effect(example!("ping_pong/blur.wgsl"), "blur", &[(0, Drawn(ping)), (1, Linear)], pong)
            .draws
            .remove(0);
        let draws = [first.clone(), first.rebound(self.gpu, &[(0, Drawn(pong)), (1, Linear)])];
        let blur = |index: usize| {
            Pass::new(
                if index == blurs { &self.screen } else { &both[1 - index % 2] },
                [draws[index % 2].clone()],
            )
        };
        std::iter::once(self.scene(ping)).chain((0..=blurs).map(blur)).collect()
    }
}
