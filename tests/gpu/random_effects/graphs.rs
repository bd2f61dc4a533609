//! Makes a random graph from a seed, and adds it to a frame.

use std::ops::Range;

use fastrand::Rng;
use tilewise::prelude::*;
use wgpu::{AddressMode, BlendComponent, BlendFactor, BlendOperation, FilterMode};

use super::formats::{DEPTHS, Texels};
use super::mesh::Quads;
use super::shaders::{self, Read};

/// Targets are known by their index. The first is the frame's output.
pub struct Recipe {
    pub size: [u32; 2],
    pub targets: Vec<Texels>,
    pub passes: Vec<Pass>,
    /// The passes in a `g.uber` block.
    block: Range<usize>,
    /// The targets that are read back in the end.
    pub pictures: Vec<usize>,
}

pub struct Pass {
    /// What the plan calls it.
    pub name: String,
    pub inputs: Vec<Input>,
    pub outputs: Vec<usize>,
    pub kind: Kind,
}

#[derive(Debug)]
pub struct Input {
    pub target: usize,
    pub read: Read,
    sampler: (FilterMode, AddressMode),
}

pub enum Kind {
    Mesh { shift: f32, sky: [f32; 4] },
    Blit,
    Effect(Box<Effect>),
}

pub struct Effect {
    pass: DynamicPass,
    wgsl: String,
    lift: [f32; 4],
    share: f32,
    blends: bool,
    discards: bool,
}

impl Pass {
    /// Whether what its outputs held before can still show.
    pub fn draws_over(&self) -> bool {
        matches!(&self.kind, Kind::Effect(effect) if effect.blends || effect.discards)
    }
}

struct Maker {
    rng: Rng,
    formats: Vec<Texels>,
    targets: Vec<Texels>,
    /// The targets with contents, the newest last.
    written: Vec<usize>,
}

impl Maker {
    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    fn fresh(&mut self, fits: impl Fn(&Texels) -> bool) -> usize {
        let fitting = Vec::from_iter(self.formats.iter().copied().filter(fits));
        self.targets.push(self.rng.choice(fitting).unwrap());
        self.targets.len() - 1
    }

    fn any_written(&mut self) -> usize {
        self.written[self.rng.usize(..self.written.len())]
    }

    fn mesh(&mut self) -> Pass {
        let colors = [(); 2].map(|()| self.fresh(|texels| texels.scalar() == "f32"));
        self.targets.push(DEPTHS[self.rng.usize(..DEPTHS.len())]);
        let sky = [(); 4].map(|()| self.rng.f32() * 1.6 - 0.3);
        Pass {
            name: "Quads".to_owned(),
            inputs: Vec::new(),
            outputs: vec![colors[0], colors[1], self.targets.len() - 1],
            kind: Kind::Mesh { shift: self.rng.f32() * 0.8, sky },
        }
    }

    fn input(&mut self, target: usize) -> Input {
        let (texels, is_moved) = (self.targets[target], self.one_in(4));
        let read = Read { texels, is_moved, is_sampled: texels.is_filterable() && self.rng.bool() };
        let filter = if self.rng.bool() { FilterMode::Linear } else { FilterMode::Nearest };
        let modes = [AddressMode::ClampToEdge, AddressMode::Repeat, AddressMode::MirrorRepeat];
        Input { target, read, sampler: (filter, self.rng.choice(modes).unwrap()) }
    }

    fn effect(&mut self, index: usize, is_last: bool) -> Pass {
        // Most passes continue the chain. The others begin a second one.
        let newest = self.written.last().copied().filter(|_| is_last || !self.one_in(8));
        let mut sources = Vec::from_iter(newest);
        while newest.is_some() && sources.len() < 3 && self.one_in(2) {
            sources.push(self.any_written());
        }
        let inputs = Vec::from_iter(sources.iter().map(|&target| self.input(target)));
        let again = match newest {
            Some(newest) if self.one_in(5) => Some(newest),
            Some(_) if self.one_in(5) => Some(self.any_written()),
            _ => None,
        };
        let first = match again.filter(|&target| !self.targets[target].format.has_depth_aspect()) {
            _ if is_last => 0,
            Some(target) => target,
            None if self.one_in(10) => 0,
            None => self.fresh(|_| true),
        };
        let mut outputs = vec![first];
        let is_filterable = self.targets[first].is_filterable();
        if let [Input { target, read, .. }] = inputs[..]
            && (target != first && is_filterable && read.texels.is_filterable() && !read.is_moved)
            && self.rng.bool()
        {
            return Pass { name: "blit".to_owned(), inputs, outputs, kind: Kind::Blit };
        }
        if self.one_in(5) {
            outputs.push(self.fresh(|_| true));
        }
        let has_contents = outputs.len() == 1 && self.written.contains(&first);
        let blends = has_contents && is_filterable && self.one_in(4);
        let discards = has_contents && self.one_in(5);
        let reads = Vec::from_iter(inputs.iter().map(|input| input.read));
        let formats = Vec::from_iter(outputs.iter().map(|&target| self.targets[target]));
        let wgsl = shaders::write(&mut self.rng, &reads, &formats, discards);
        let name = format!("Effect{index}");
        let effect = Effect {
            pass: DynamicPass::new(&name, &wgsl).unwrap_or_else(|error| panic!("{error}")),
            wgsl,
            lift: [(); 4].map(|()| self.rng.f32() * 0.5 - 0.2),
            share: 1.0 - self.rng.f32() * 0.2,
            blends,
            discards,
        };
        Pass { name, inputs, outputs, kind: Kind::Effect(effect.into()) }
    }
}

impl Recipe {
    pub fn new(seed: u64, formats: &[Texels]) -> Self {
        let mut rng = Rng::with_seed(seed);
        // A few formats each, so that the coarsest is often a fine one.
        let mut chosen = rng.choose_multiple(formats.iter().copied(), 3);
        chosen.extend(rng.choice(Vec::from_iter(formats.iter().filter(|f| f.is_filterable()))));
        let mut maker = Maker { rng, formats: chosen, targets: Vec::new(), written: Vec::new() };
        maker.fresh(|_| true);

        let (count, has_mesh) = (maker.rng.usize(2..8), maker.one_in(3));
        let mut passes = Vec::new();
        for index in 0..count {
            let pass = match index {
                0 if has_mesh => maker.mesh(),
                _ => maker.effect(index, index + 1 == count),
            };
            let mut outputs = pass.outputs.clone();
            maker.rng.shuffle(&mut outputs);
            maker.written.retain(|target| !outputs.contains(target));
            maker.written.extend(outputs);
            passes.push(pass);
        }
        let start = if has_mesh || maker.rng.bool() { 0 } else { maker.rng.usize(..count - 1) };
        let end = match maker.rng.u32(..3) {
            // The longer a block, the less often a mesh can join it.
            0 | 1 if has_mesh => maker.rng.usize(2..=count.min(3)),
            0 => start,
            _ => maker.rng.usize(start + 2..=count),
        };
        let mut pictures = maker.written.clone();
        pictures.retain(|&target| {
            target == 0 || (!maker.targets[target].format.has_depth_aspect() && maker.one_in(6))
        });
        let size = [maker.rng.u32(..20), maker.rng.u32(..12)].map(|half| 2 * half + 1);
        Self { size, targets: maker.targets, passes, block: start..end, pictures }
    }

    /// Returns the targets.
    pub fn add_to(&self, g: &Graph<'_>, surface: &wgpu::Texture) -> Vec<Target> {
        let mut targets = vec![g.output(surface)];
        targets.extend(self.targets[1..].iter().map(|texels| g.target(texels.format)));
        let add = |passes: &[Pass]| passes.iter().for_each(|pass| pass.add_to(g, &targets));
        add(&self.passes[..self.block.start]);
        if !self.block.is_empty() {
            g.uber(|| add(&self.passes[self.block.clone()]));
        }
        add(&self.passes[self.block.end..]);
        targets
    }
}

impl Pass {
    fn add_to(&self, g: &Graph<'_>, targets: &[Target]) {
        let output = |index: usize| targets[self.outputs[index]];
        let effect = match self.kind {
            Kind::Mesh { shift, sky } => {
                let [first, second, depth] = [0, 1, 2].map(output);
                return g.add(Quads { first, second, depth, shift, sky });
            }
            Kind::Blit => return g.blit(targets[self.inputs[0].target], output(0)),
            Kind::Effect(ref effect) => effect,
        };
        let mut fields =
            effect.pass.fields().uniform("lift", effect.lift).constant("share", effect.share);
        for (n, &Input { target, read, sampler: (filter, address) }) in
            self.inputs.iter().enumerate()
        {
            fields = fields.read(&format!("src{n}"), targets[target]);
            if read.is_sampled {
                fields = fields.sampler(&format!("edges{n}"), filter, address);
            }
        }
        let (src_factor, dst_factor) = (BlendFactor::One, BlendFactor::One);
        let max = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Max };
        for target in (0..self.outputs.len()).map(output) {
            fields = match effect.blends {
                true => fields.blended(target, wgpu::BlendState { color: max, alpha: max }),
                false => fields.color(target),
            };
        }
        g.add(fields);
    }
}

impl std::fmt::Display for Recipe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let formats = Vec::from_iter(self.targets.iter().map(|texels| texels.format));
        writeln!(f, "{:?}, targets {formats:?}, block {:?}", self.size, self.block)?;
        for pass @ Pass { name, inputs, outputs, kind } in &self.passes {
            let inputs = Vec::from_iter(inputs.iter().map(|input| (input.target, input.sampler)));
            let to = if pass.draws_over() { "over" } else { "to" };
            writeln!(f, "\n// {name} draws {inputs:?} {to} {outputs:?}")?;
            if let Kind::Effect(effect) = kind {
                f.write_str(&effect.wgsl)?;
            }
        }
        Ok(())
    }
}
