//! `oversized_format`.

use rustc_hash::FxHashMap;
use wgpu_types::{ColorWrites, TextureFormat as F};

use super::{About, Finding, Lint, Subject};
use crate::frame::{Lifetime, Origin, PassKind, Resource, Slot};
use crate::plan::{Access, Plan, Plane, UseId, Work};
use crate::{Id, cost};

pub(super) const ABOUT: About = About {
    summary: "A target has channels, precision or a stencil aspect that nobody uses.",
    why: "Every bit of a pixel takes tile memory, and goes to memory with each store. It fires \
        where the shaders use one or two channels of four, where 32-bit floats only feed \
        passes of less precision, and where no pass declares the stencil.",
    example: r"
- let depth = g.target(Format::Depth24PlusStencil8);
+ let depth = g.target(Format::Depth24Plus);
  g.add(Scene { color: screen, depth });",
};

pub(super) fn check(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    let work = &plan.work;
    // One line may declare several targets, and the planner adds twins. They change together.
    let mut families = FxHashMap::<_, Vec<Id<Resource>>>::default();
    for (id, resource) in work.resources.entries() {
        families
            .entry((resource.site, resource.shape().and_then(|s| s.format)))
            .or_default()
            .push(id);
    }
    for (id, resource) in work.resources.entries() {
        let format = resource.shape().and_then(|shape| shape.format);
        let family = &families[&(resource.site, format)];
        if family[0] != id {
            continue;
        }
        let uses: Vec<_> = family.iter().flat_map(|&twin| &subject.uses[twin]).copied().collect();
        let is_own = family.iter().all(|&twin| work.resources[twin].lifetime == Lifetime::Frame);
        let (Some(format), Some(&first)) = (format, uses.iter().min()) else { continue };
        let Some((smaller, why)) = shrink(work, format, &uses).filter(|_| is_own) else {
            continue;
        };
        let bytes = |format: F| {
            cost::sample_bytes(Some(format), Plane::Main) + u64::from(format.has_stencil_aspect())
        };
        let moved = subject.bytes_of(plan, family.iter().copied());
        let saved = moved / bytes(format) * bytes(format).saturating_sub(bytes(smaller));
        if moved == 0 && !format.has_stencil_aspect() {
            continue;
        }
        let message = format!("`{}` is {format:?}, but {why}", subject.noun(first));
        let finding =
            subject.at_use(Lint::OversizedFormat, first, message).at_its_use(resource.site);
        let finding = if saved > 0 { finding.cost(subject.cost(saved)) } else { finding };
        let path = if work.origin == Origin::Wgpu { "TextureFormat" } else { "Format" };
        findings.push(finding.help(format!("make it `{path}::{smaller:?}`")));
    }
}

/// A smaller format that would do for all `uses`, and the reason.
fn shrink(work: &Work, format: F, uses: &[UseId]) -> Option<(F, &'static str)> {
    if format.is_combined_depth_stencil_format() {
        let needs_stencil = |&by: &UseId| {
            let (node, used) = (&work.nodes[by.node], work.used(by));
            match used.attach() {
                _ if node.kind() == PassKind::Raw => true,
                Some(attach) => {
                    attach.slot == Slot::Stencil
                        && !attach.is_implicit
                        && !attach.read_only
                        && node.kind() != PassKind::Clear
                }
                None => work.planes_used(node, used).contains(&Plane::Stencil),
            }
        };
        let smaller =
            if format == F::Depth32FloatStencil8 { F::Depth32Float } else { F::Depth24Plus };
        return (!uses.iter().any(needs_stencil)).then_some((smaller, "no pass uses its stencil"));
    }
    let (reads, writes): (Vec<UseId>, Vec<_>) =
        uses.iter().partition(|&&by| work.used(by).access == Access::Read);
    if reads.is_empty() || writes.iter().any(|&by| work.used(by).attach().is_none()) {
        return None;
    }
    let channels = reads.iter().map(|&by| Some(work.reads(by)?.channels));
    let used = channels
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .fold(ColorWrites::empty(), ColorWrites::union);
    let narrower = match format {
        F::Rgba8Unorm | F::Bgra8Unorm | F::Rg8Unorm => [F::R8Unorm, F::Rg8Unorm],
        F::Rgba16Float | F::Rg16Float => [F::R16Float, F::Rg16Float],
        F::Rgba32Float | F::Rg32Float => [F::R32Float, F::Rg32Float],
        _ => return None,
    };
    let needs_floats = |by: &UseId| {
        let mut results = work.nodes[by.node].uses.iter().filter(|used| used.writes());
        results.any(|used| {
            !used.is_drawn_to() || cost::sample_bytes(work.format(used.view), Plane::Main) > 8
        })
    };
    match used.bits().count_ones() {
        1 => Some((narrower[0], "only one of its channels is used")),
        2 if format != narrower[1] => Some((narrower[1], "only two of its channels are used")),
        3.. if format == F::Rgba32Float && !reads.iter().any(needs_floats) => {
            Some((F::Rgba16Float, "only passes of less precision read it"))
        }
        _ => None,
    }
}
