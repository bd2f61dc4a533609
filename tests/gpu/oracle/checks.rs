//! Experiments that could refute what the analysis claims.

use fastrand::Rng;
use tilewise_lint::shader::Program;
use tilewise_lint::shader::analysis::{Coverage, Footprint, TextureReads};
use wgpu::FilterMode::{Linear, Nearest};

use super::case::{ONE_WRITE, TEXTURES};
use super::rig::{Rig, Setting, Texels};

/// Long enough for float error to show, along each axis.
const THIN: [[u32; 2]; 2] = [[4093, 3], [3, 1021]];

/// A filter's weights have eight bits, so a sample that is in place leaks this much, of 255.
const LEAK: u8 = 2;

/// What is claimed of one texture.
#[derive(Clone, Copy, Debug)]
struct Claim {
    /// No texel further from the pixel matters.
    radius: Option<usize>,
    /// The bytes of a texel that do not matter.
    unused: u32,
}

impl Claim {
    fn new(reads: Option<&TextureReads>) -> Self {
        let Some(reads) = reads else {
            return Self { radius: None, unused: u32::MAX };
        };
        let radius = match reads.footprint {
            _ if reads.differentiated => None,
            Footprint::Pixel => Some(0),
            Footprint::Neighborhood { radius } => radius.map(|radius| radius as usize),
            Footprint::Arbitrary => None,
        };
        let unused = [1, 2, 4, 8].map(|bit| if reads.channels.bits() & bit == 0 { 255 } else { 0 });
        Self { radius, unused: u32::from_le_bytes(unused) }
    }
}

/// The columns or rows in which the picture must stay as it was.
struct Watch {
    axis: usize,
    lines: Vec<bool>,
}

impl Watch {
    /// Lines that mostly have texels beyond `radius` between them, and the edges if asked.
    fn new(rng: &mut Rng, size: [u32; 2], axis: usize, radius: usize, edges: bool) -> Self {
        let mut lines: Vec<_> = (0..size[axis]).map(|_| rng.usize(..2 * radius + 2) == 0).collect();
        (lines[0], lines[size[axis] as usize - 1]) = (edges, edges);
        Self { axis, lines }
    }

    fn line(&self, texel: usize, width: u32) -> usize {
        if self.axis == 0 { texel % width as usize } else { texel / width as usize }
    }

    /// Changes all of `texels` that `claim` says cannot show in the watched lines.
    fn disturb(&self, rng: &mut Rng, setting: Setting, claim: Claim, texels: &[u8]) -> Texels {
        let radius = claim.radius.filter(|_| setting.input_size == setting.size);
        let mut is_far = vec![radius.is_some(); self.lines.len()];
        for line in (0..self.lines.len()).filter(|&line| self.lines[line]) {
            let radius = radius.unwrap_or(0);
            is_far[line.saturating_sub(radius)..self.lines.len().min(line + radius + 1)]
                .fill(false);
        }
        let area = (setting.size[0] * setting.size[1]) as usize;
        let noise = rng.u32(..) | 0x8080_8080;
        let mut texels = texels.to_vec();
        for (index, texel) in texels.as_chunks_mut().0.iter_mut().enumerate() {
            // A radius rules out the other level too.
            let is_free =
                radius.is_some() && (index >= area || is_far[self.line(index, setting.size[0])]);
            let free = if is_free { u32::MAX } else { claim.unused };
            *texel = (u32::from_le_bytes(*texel) ^ noise & free).to_le_bytes();
        }
        texels
    }
}

/// How `program` reads the texture called `name`.
pub fn reads<'a>(program: &'a Program, name: &str) -> Option<&'a TextureReads> {
    program.analysis.textures.iter().find(|reads| program.shader.name(reads.texture) == name)
}

fn writes(picture: &[u8]) -> impl Iterator<Item = u8> {
    picture.as_chunks::<4>().0.iter().map(|texel| texel[3] / ONE_WRITE)
}

fn plain(size: [u32; 2]) -> Setting {
    Setting { size, input_size: size, levels: 1, filter: Linear, is_tame: true }
}

/// Checks the footprints, the channels and full coverage.
pub fn nothing_else_matters(rng: &mut Rng, rig: &Rig<'_>, program: &Program) -> Result<(), String> {
    let analysis = &program.analysis;
    // An implicit level is open where control flow is not uniform, as it often is here.
    let levels = if analysis.derivatives { 1 } else { 2 };
    let mut odd = || [rng.u32(1..20) * 2 + 1, rng.u32(..12) * 2 + 1];
    let settings = [
        Setting { is_tame: false, ..plain(odd()) },
        Setting { filter: Nearest, levels, is_tame: false, ..plain(odd()) },
        Setting { filter: Nearest, input_size: [5, 3], ..plain(odd()) },
        Setting { filter: Nearest, levels, is_tame: rng.bool(), ..plain(THIN[rng.usize(..3) / 2]) },
    ];
    let claims = TEXTURES.map(|name| Claim::new(reads(program, name)));
    let mut radii: Vec<_> = claims.iter().map(|claim| claim.radius.unwrap_or(0)).collect();
    radii.sort();
    radii.dedup();
    for setting in settings {
        let mut watches = Vec::new();
        for axis in 0..2 {
            if setting.input_size != setting.size {
                watches.push(Watch { axis, lines: vec![true; setting.size[axis] as usize] });
            } else if setting.size[1 - axis] < 1000 {
                for (&radius, edges) in radii.iter().flat_map(|r| [(r, false), (r, true)]) {
                    watches.push(Watch::new(rng, setting.size, axis, radius, edges));
                }
            }
        }
        let base = TEXTURES.map(|_| {
            let mut texels = vec![0; setting.bytes()];
            rng.fill(&mut texels);
            texels
        });
        let disturbed = |watch: &Watch| {
            std::array::from_fn(|t| watch.disturb(rng, setting, claims[t], &base[t]))
        };
        let mut inputs: Vec<_> = watches.iter().map(disturbed).collect();
        inputs.push(base);
        let pictures = rig.render(setting, &inputs);
        let before = &pictures[watches.len()];
        let is_full = matches!(analysis.coverage, Coverage::Full(_));
        let allowed = if analysis.discard.is_some() { 0..=1 } else { 1..=1 };
        if is_full && let Some(at) = writes(before).position(|count| !allowed.contains(&count)) {
            return Err(format!("pixel {at} is not written once, with {setting:?}"));
        }
        for (watch, after) in watches.iter().zip(&pictures) {
            compare(setting, watch, before, after)?;
        }
    }
    Ok(())
}

fn compare(setting: Setting, watch: &Watch, before: &[u8], after: &[u8]) -> Result<(), String> {
    let width = setting.size[0];
    let pairs = before.as_chunks::<4>().0.iter().zip(after.as_chunks::<4>().0);
    for (index, (a, b)) in pairs.enumerate() {
        // Blue wraps round, so that one read among many shows. A leak can make it jump.
        let leaked = || {
            let most = LEAK * (a[3] / ONE_WRITE);
            setting.filter == Linear && [0, 1, 3].iter().all(|&c| a[c].abs_diff(b[c]) <= most)
        };
        if watch.lines[watch.line(index, width)] && a != b && !leaked() {
            let (x, y, axis) = (index as u32 % width, index as u32 / width, watch.axis);
            return Err(format!(
                "({x}, {y}) went from {a:?} to {b:?} along axis {axis}, with {setting:?}"
            ));
        }
    }
    Ok(())
}

/// Checks that some pixel is never written.
pub fn leaves_a_gap(rig: &Rig<'_>) -> Result<(), String> {
    let has_gap = |size| {
        let setting = Setting { input_size: [1, 1], ..plain(size) };
        writes(&rig.render(setting, &[TEXTURES.map(|_| vec![0; 4])])[0]).any(|count| count == 0)
    };
    let found = has_gap([33, 17]) || has_gap([1021, 1021]);
    found.then_some(()).ok_or("the coverage is partial, but every pixel is written".to_owned())
}

/// Checks that the read of `lone` gives something other than the pixel's texel, at some size.
pub fn is_out_of_place(rng: &mut Rng, rig: &Rig<'_>) -> Result<(), String> {
    let found = [[33, 17], THIN[0], THIN[1]].into_iter().any(|size| {
        let setting = plain(size);
        let greys: Vec<_> = (0..setting.bytes() / 4).flat_map(|_| [rng.u8(..); 4]).collect();
        let picture = &rig.render(setting, &[TEXTURES.map(|_| greys.clone())])[0];
        let mut pixels = picture.as_chunks::<4>().0.iter().zip(greys.iter().step_by(4));
        pixels.any(|(pixel, &own)| pixel[3] == ONE_WRITE && pixel[0].abs_diff(own) > LEAK)
    });
    found.then_some(()).ok_or("`lone` is disproved, but it is read in place".to_owned())
}
