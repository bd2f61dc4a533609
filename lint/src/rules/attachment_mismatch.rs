//! `attachment_mismatch`.

use naga::ScalarKind;
use wgpu_types::{ColorWrites, TextureDimension, TextureFormat};

use super::{About, Finding, Lint, Subject};
use crate::frame::builtin::Texel;
use crate::frame::{
    Extent, Holds, Load, PassKind, PassType, ResourceKind, Role, Shape, Slot, View,
};
use crate::plan::{Access, Node, Plan, Use, UseId, Work};
use crate::shader::Program;
use crate::words;

pub(super) const ABOUT: About = About {
    summary: "Sizes, sample counts, formats or shader outputs disagree.",
    why: "wgpu would panic when the frame is recorded. Whatever the source leaves unknown, the \
        renderer checks.",
    example: r"
  let small = g.target(COLOR.div(2));
- let depth = g.target(DEPTH);
+ let depth = g.target(DEPTH.like(small));
  g.add(Scene { color: small, depth });
  g.blit(small, screen);",
};

/// A cause, and its cure.
type Fault = (String, String);

fn fault(cause: String, cure: &str) -> Result<(), Fault> {
    Err((cause, cure.to_owned()))
}

/// Checks a shader's outputs against the attachments that its pass declares.
pub(super) fn check_outputs(ty: &PassType, program: &Program, findings: &mut Vec<Finding>) {
    let (decl, outputs) = (&ty.decl, ty.outputs());
    let colors: Vec<_> = decl.colors().collect();
    for (location, &(index, field)) in colors.iter().enumerate() {
        let is_masked =
            matches!(field.role, Role::Color(color) if color.write_mask == ColorWrites::empty());
        if !is_masked
            && !decl.state.partly_unknown
            && outputs.iter().all(|output| output.location as usize != location)
        {
            let message =
                format!("the shader has no output at `@location({location})` for `{}`", field.name);
            let finding = Finding::on_field(Lint::AttachmentMismatch, decl, index, message);
            findings.push(finding.help("colour fields take locations in order; to leave one as it is, write `write_mask = NONE`"));
        }
    }
    if let Some(extra) = outputs.iter().find(|output| output.location as usize >= colors.len()) {
        let message = format!(
            "the shader writes `@location({})`, but `{}` has no colour field for it",
            extra.location, decl.name
        );
        findings.push(
            Finding::on_pass(Lint::AttachmentMismatch, decl, message)
                .help("add a `#[color]` field; an `Option<Target>` may hold `None`"),
        );
    }
    if program.analysis.writes_depth && !ty.has(|role| matches!(role, Role::Depth { .. })) {
        let message =
            format!("the shader writes `frag_depth`, but `{}` has no depth field", decl.name);
        findings.push(
            Finding::on_pass(Lint::AttachmentMismatch, decl, message)
                .help("add a `#[depth]` field"),
        );
    }
}

/// Checks each declared pass's targets against each other.
pub(super) fn check(subject: &Subject<'_>, findings: &mut Vec<Finding>) {
    let work = subject.work;
    for (id, node) in work.nodes.entries() {
        let draws = matches!(node.kind(), PassKind::Draw | PassKind::Mesh | PassKind::Fullscreen);
        if draws && !node.is_raster() {
            let finding = subject.at_node(
                Lint::AttachmentMismatch,
                id,
                format!("`{}` has no attachment to draw to", node.name()),
            );
            findings.push(finding.help("give at least one of its attachment fields a target"));
        }
        let verdict = |by| check_part(subject, by).and_then(|()| check_access(subject, by));
        let fault = work.uses_of(id).find_map(|(by, _)| Some((by, verdict(by).err()?)));
        if let Some((by, (cause, cure))) = fault {
            let declared = work.resources[work.used(by).view.resource].site;
            let finding = subject.at_use(Lint::AttachmentMismatch, by, cause);
            findings.push(
                finding
                    .label(declared, format!("`{}` is declared here", subject.noun(by)))
                    .help(cure),
            );
        }
    }
}

/// Checks that the application's textures were made for what the plan does with them.
pub(super) fn check_usages(subject: &Subject<'_>, plan: &Plan, findings: &mut Vec<Finding>) {
    for (by, used) in plan.work.uses() {
        let needed = plan.work.texture_usage(&plan.work.nodes[by.node], used);
        if plan.work.resources[used.view.resource].lacks(needed) {
            let flag = needed.iter_names().map(|(name, _)| name).collect::<String>();
            let message = format!(
                "`{}` needs `{}` to have the usage `{flag}`",
                subject.name(by.node),
                subject.noun(by)
            );
            let finding = subject.at_use(Lint::AttachmentMismatch, by, message);
            findings.push(finding.help(format!("create the texture with `TextureUsages::{flag}`")));
        }
    }
}

/// Whether the mip, layer, rectangle and format that `by` names exist.
fn check_part(subject: &Subject<'_>, by: UseId) -> Result<(), Fault> {
    let (work, noun) = (subject.work, subject.noun(by));
    let (node, used) = (&work.nodes[by.node], work.used(by));
    let (view, shape, extent) = (used.view, work.shape(used.view), work.extent(used.view));
    let whole = work.extents[view.resource];
    let Some(declared) = work.resources[view.resource].shape() else {
        return Ok(());
    };
    if work.lifetime(view) == crate::frame::Lifetime::Unknown
        || (subject.frame.size_is_assumed && declared.format.is_none())
    {
        return Ok(());
    }
    if declared.size.divisor == 0 || !declared.size.scale.is_finite() || declared.size.scale <= 0.0
    {
        return fault(format!("`{noun}` has no size"), "give `div` and `scale` a number above 0");
    }
    if whole.size.iter().any(|&side| side > MAX_SIDE) {
        return fault(
            format!("`{noun}` is {whole}"),
            "no device has targets of over 65,536 pixels a side",
        );
    }
    if let Some(samples) = declared.samples.filter(|samples| ![1, 2, 4, 8, 16].contains(samples)) {
        return fault(
            format!("`{noun}` has {samples} samples"),
            "write `.samples(4)`; some devices also have 2, 8 or 16",
        );
    }
    if !(1..=Shape::MAX_LAYERS).contains(&declared.layers) || declared.mips == 0 {
        return fault(
            format!(
                "`{noun}` has {} and {}",
                words::count(declared.mips as usize, "mip"),
                words::count(declared.layers as usize, "layer")
            ),
            "give it at least one of each, and at most 2048 layers",
        );
    }
    for (what, index, count) in [("mip", view.mip, shape.mips), ("layer", view.layer, shape.layers)]
    {
        if let Some(index) = index.filter(|&index| index >= count) {
            let has = crate::words::count(count as usize, what);
            return fault(
                format!("`{noun}` has {has}, so there is no {what} {index}"),
                "they count from 0, and a small target has room for few mips",
            );
        }
    }
    if let (Some(seen), Some(own)) = (view.format, declared.format)
        && seen.remove_srgb_suffix() != own.remove_srgb_suffix()
    {
        return fault(
            format!("`{noun}` is {own:?}, and cannot be seen as {seen:?}"),
            "a view can only add or remove sRGB",
        );
    }
    let Some(rect) = view.rect else { return Ok(()) };
    let fits = |axis: usize| {
        rect.size[axis] > 0
            && rect.origin[axis].saturating_add(rect.size[axis]) <= extent.size[axis]
    };
    if extent.basis.is_none() && !(fits(0) && fits(1)) {
        return fault(
            format!("the rectangle of `{noun}` is empty, or reaches beyond its {extent} pixels"),
            "keep it inside the target, and inside any rectangle that it is cut from",
        );
    }
    if used.attach().is_none()
        && !matches!(node.kind(), PassKind::Copy | PassKind::Readback | PassKind::Clear)
    {
        return fault(
            format!("`{}` cannot take a rectangle of `{noun}`", node.name()),
            "a rectangle can be drawn to, cleared, copied or read back",
        );
    }
    let clears_stencil = match used.attach() {
        Some(attach) => attach.slot == Slot::Stencil && attach.load == Some(Load::Clear),
        None => {
            node.kind() == PassKind::Clear
                && shape.format.is_some_and(|format| format.has_stencil_aspect())
        }
    };
    if clears_stencil {
        return fault(
            format!("the stencil of `{noun}` cannot be cleared in a rectangle"),
            "clear the whole target",
        );
    }
    Ok(())
}

/// More pixels than any device offers.
const MAX_SIDE: u32 = 65_536;

fn check_access(subject: &Subject<'_>, by: UseId) -> Result<(), Fault> {
    let work = subject.work;
    let (node, used) = (&work.nodes[by.node], work.used(by));
    let is_twice = |other: &Use| {
        let are_aspects =
            [used, other].iter().all(|u| u.attach().is_some_and(|attach| !attach.slot.is_color()));
        used.writes() && other.writes() && !are_aspects && work.overlap((node, used), (node, other))
    };
    if let Some(other) = node.uses[..by.index].iter().find(|other| is_twice(other)) {
        let is_alias = matches!(used.access, Access::Resolve(_))
            && work.shape(other.view).samples.is_none_or(|n| n == 1);
        if !is_alias && work.lifetime(used.view) != crate::frame::Lifetime::Unknown {
            let (first, second) = (&node.field(other).name, &node.field(used).name);
            return fault(
                format!("`{first}` and `{second}` of `{}` are the same target", node.name()),
                "give each its own",
            );
        }
    }
    match used.access {
        Access::Attach(attach) => check_attachment(subject, by, attach.slot),
        Access::Resolve(location) => check_resolve(subject, by, location),
        Access::Write if node.kind() == PassKind::Copy => check_copy(work, node),
        _ => Ok(()),
    }
}

/// The two values, if both are known and they differ.
fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> Option<(T, T)> {
    a.zip(b).filter(|(a, b)| a != b)
}

fn sizes_differ(a: Extent, b: Extent) -> bool {
    a.equals(b) == Some(false)
}

fn check_attachment(subject: &Subject<'_>, by: UseId, slot: Slot) -> Result<(), Fault> {
    let (work, noun) = (subject.work, subject.noun(by));
    let (node, used) = (&work.nodes[by.node], work.used(by));
    let (view, shape, pass) = (used.view, work.shape(used.view), node.name());
    if work.resources[view.resource].holds() == Holds::Buffer
        || shape.dimension != TextureDimension::D2
    {
        return fault(
            format!("`{noun}` is not a 2D texture, so `{pass}` cannot draw to it"),
            "attach a `g.target`",
        );
    }
    if shape.layers > 1 && view.layer.is_none() {
        return fault(
            format!("`{noun}` has {} layers, and `{pass}` can draw to one", shape.layers),
            "name it with `.layer(i)`",
        );
    }
    let has_aspect = |format: TextureFormat| match slot {
        Slot::Color(_) => {
            format.has_color_aspect()
                || (node.kind() == PassKind::Blit && format.has_depth_aspect())
        }
        Slot::Depth => format.has_depth_aspect(),
        Slot::Stencil => format.has_stencil_aspect(),
    };
    if let Some(format) = shape.format.filter(|&format| !has_aspect(format)) {
        let example = match slot {
            Slot::Color(_) => "give the field a target with a colour format, such as `Rgba8Unorm`",
            Slot::Depth => "give the field a target with a depth format, such as `Depth32Float`",
            Slot::Stencil => "give it a format with stencil, such as `Depth24PlusStencil8`",
        };
        return fault(
            format!("`{pass}` attaches `{noun}` as {}, but it is {format:?}", slot.noun()),
            example,
        );
    }
    let earlier =
        work.uses_of(by.node).take(by.index).filter(|(_, other)| other.attach().is_some());
    for (other_id, other) in earlier.filter(|_| node.is_raster()) {
        let (theirs, other_noun) = (work.shape(other.view), subject.noun(other_id));
        let (size, their_size) = (work.extent(view), work.extent(other.view));
        if sizes_differ(size, their_size) {
            return fault(
                format!("in `{pass}`, `{other_noun}` is {their_size} but `{noun}` is {size}"),
                &format!("attachments have one size; declare it with `.like({other_noun})`"),
            );
        }
        if let Some((ours, theirs)) = differ(shape.samples, theirs.samples) {
            let samples = |n: u32| crate::words::count(n as usize, "sample");
            return fault(
                format!(
                    "in `{pass}`, `{other_noun}` has {} but `{noun}` has {}",
                    samples(theirs),
                    samples(ours)
                ),
                "give both the same `.samples(…)`",
            );
        }
        if differ(view.rect, other.view.rect).is_some() {
            return fault(
                format!("in `{pass}`, `{other_noun}` and `{noun}` have different rectangles"),
                "give both the same",
            );
        }
        let image = |view: View| (view.resource, view.mip.unwrap_or(0), view.layer.unwrap_or(0));
        let are_aspects =
            !slot.is_color() && other.attach().is_some_and(|attach| !attach.slot.is_color());
        if are_aspects
            && image(view) != image(other.view)
            && !subject.is_unknown(by)
            && !subject.is_unknown(other_id)
        {
            return fault(
                format!("in `{pass}`, depth and stencil are different targets"),
                "give both fields one target, in a format such as `Depth24PlusStencil8`",
            );
        }
    }
    let (Slot::Color(location), Some(format)) = (slot, shape.format) else {
        return Ok(());
    };
    let Some(output) = node.ty.outputs().into_iter().find(|output| output.location == location)
    else {
        return Ok(());
    };
    let kind = match Texel::of(Some(format)) {
        Texel::Sint => ScalarKind::Sint,
        Texel::Uint => ScalarKind::Uint,
        Texel::Float | Texel::Depth => ScalarKind::Float,
    };
    if output.kind != kind || output.components < format.components() {
        let wanted = format!("vec4<{}>", Texel::of(Some(format)).scalar());
        return fault(
            format!(
                "`{noun}` is {format:?}, which `@location({location})` of `{pass}` does not fit"
            ),
            &format!("return a `{wanted}`, or change the format"),
        );
    }
    Ok(())
}

fn check_resolve(subject: &Subject<'_>, by: UseId, location: u32) -> Result<(), Fault> {
    let (work, noun) = (subject.work, subject.noun(by));
    let (node, to) = (&work.nodes[by.node], work.used(by).view);
    let Some((from, _)) =
        node.attachments().find(|(_, attach)| attach.slot == Slot::Color(location))
    else {
        return fault(
            format!("`{}` resolves a colour field that holds `None`", node.name()),
            "make both `None`, or neither",
        );
    };
    let (source, destination) = (work.shape(from.view), work.shape(to));
    if destination.samples.is_some_and(|samples| samples > 1) {
        return fault(
            format!("`{noun}` receives a resolve, but is multisampled itself"),
            "resolve to a target with one sample",
        );
    }
    if sizes_differ(work.extent(from.view), work.extent(to)) {
        return fault(
            format!(
                "{} samples cannot be resolved to `{noun}`, which is {}",
                work.extent(from.view),
                work.extent(to)
            ),
            "give both one size",
        );
    }
    if let Some((source, destination)) = differ(source.format, destination.format) {
        return fault(
            format!("{source:?} samples cannot be resolved to `{noun}`, which is {destination:?}"),
            "give both one format",
        );
    }
    Ok(())
}

fn check_copy(work: &Work, node: &Node) -> Result<(), Fault> {
    let [from, to] = [0, 1].map(|index| node.uses[index].view);
    let cure = "a copy is exact; `g.blit` converts and scales";
    match [from, to].map(|view| work.resources[view.resource].kind) {
        [ResourceKind::Buffer { bytes: Some(from) }, ResourceKind::Buffer { bytes: Some(to) }]
            if from > to =>
        {
            fault(
                format!("{from} bytes cannot be copied to a buffer of {to}"),
                "make the destination at least as long",
            )
        }
        [ResourceKind::Target(source), ResourceKind::Target(destination)] => {
            let [from_size, to_size] =
                [from, to].map(|view| view.extent(work.extents[view.resource]));
            let [from_layers, to_layers] =
                [0, 1].map(|index| work.ranges(node, &node.uses[index]).1.len());
            let [from_format, to_format] =
                [source, destination].map(|shape| shape.format.map(|f| f.remove_srgb_suffix()));
            if sizes_differ(from_size, to_size) {
                fault(format!("{from_size} pixels cannot be copied to {to_size}"), cure)
            } else if let Some((from, to)) = differ(from_format, to_format) {
                fault(format!("{from:?} cannot be copied to {to:?}"), cure)
            } else if differ(source.samples, destination.samples).is_some()
                || (from_format.is_some() && to_format.is_some() && from_layers != to_layers)
            {
                fault(
                    "the two sides of a copy differ in samples or layers".to_owned(),
                    "copy one `.layer(i)` at a time, and resolve samples with `#[resolve]`",
                )
            } else {
                Ok(())
            }
        }
        _ => Ok(()),
    }
}
