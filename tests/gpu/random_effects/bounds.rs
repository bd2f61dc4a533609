//! How far the fusion in a plan may move each target from the reference.

use tilewise::Report;

use super::graphs::{Kind, Pass, Recipe};

/// What one pass's `f32` arithmetic, interpolation and filtering may differ by between two shaders.
pub const NOISE: f32 = 1.0 / 16384.0;

/// What is known of one target's contents. Each pair is for colour and alpha.
#[derive(Clone, Copy, Default)]
pub struct Drift {
    /// One step for each target on the way to it, from the first fused pass on.
    summed: [f32; 2],
    /// The largest of those steps.
    coarsest: [f32; 2],
    /// A bit for each output of each pass on the way to it that a fused read stands for.
    removed: u64,
    /// Whether a GPU may round one of those outputs otherwise than a fused shader does.
    pub is_loose: bool,
}

impl Drift {
    fn max(self, other: Self) -> Self {
        Self {
            summed: [0, 1].map(|part| self.summed[part].max(other.summed[part])),
            coarsest: [0, 1].map(|part| self.coarsest[part].max(other.coarsest[part])),
            removed: self.removed | other.removed,
            is_loose: self.is_loose || other.is_loose,
        }
    }

    /// The bound for a `channel` of a target with these `steps`. Zero if nothing before it was fused.
    pub fn bound(self, channel: usize, steps: [f32; 2]) -> f32 {
        let (part, removed) = (channel / 3, self.removed.count_ones() as f32);
        // However small a difference is, the target's own rounding can make a step of it.
        self.summed[part].min(removed * (self.coarsest[part] + NOISE) + steps[part] + NOISE)
    }
}

/// Which kinds of fusion a plan has.
#[derive(Default)]
pub struct Fusions {
    pub pixel: bool,
    pub tap: bool,
    pub geometry: bool,
}

/// The drift of each target at the end of the frame.
pub fn trace(recipe: &Recipe, report: &Report) -> (Vec<Drift>, Fusions) {
    let draws = report.plan.steps.iter().flat_map(|step| &step.draws);
    let fused = Vec::from_iter(draws.filter(|draw| draw.len() > 1));
    let together = |a: &Pass, b: &Pass| {
        fused.iter().any(|draw| draw.contains(&a.name) && draw.contains(&b.name))
    };
    let mut drifts = vec![Drift::default(); recipe.targets.len()];
    let mut writers: Vec<Option<(&Pass, u64)>> = vec![None; recipe.targets.len()];
    let (mut fusions, mut bit) = (Fusions::default(), 1);
    for pass in &recipe.passes {
        let mut drift = Drift::default();
        for input in &pass.inputs {
            drift = drift.max(drifts[input.target]);
            let Some((writer, bit)) = writers[input.target] else { continue };
            if together(writer, pass) {
                drift.removed |= bit;
                drift.is_loose |= !input.read.texels.rounds_alike();
                *match writer.kind {
                    Kind::Mesh { .. } => &mut fusions.geometry,
                    _ if input.read.is_moved => &mut fusions.tap,
                    _ => &mut fusions.pixel,
                } = true;
            }
        }
        for &target in &pass.outputs {
            let mut drift = if pass.draws_over() { drift.max(drifts[target]) } else { drift };
            if together(pass, pass) || drift.summed[0] > 0.0 {
                for (part, step) in recipe.targets[target].steps().into_iter().enumerate() {
                    drift.summed[part] += step + NOISE;
                    drift.coarsest[part] = drift.coarsest[part].max(step);
                }
            }
            (drifts[target], writers[target]) = (drift, Some((pass, bit)));
            bit <<= 1;
        }
    }
    (drifts, fusions)
}
