//! Reduces each stage to the outputs that are needed and the inputs that those depend on.

use naga::{Binding, BuiltIn, ImageClass, ImageDimension, Interpolation, ScalarKind, TypeInner};
use rustc_hash::FxHashSet;

use super::format::Encoding;
use super::ir::{Live, Parts};
use super::port::{Port, Shape};
use super::{FuseError, Input, Obstacle, Produced, Stage};
use crate::shader::Program;
use crate::shader::analysis::{Coverage, Footprint, Plane, Screen};

/// A stage that the fused shader runs.
pub struct Trimmed<'a> {
    /// Its place among all stages.
    pub index: usize,
    /// The pass's name.
    pub name: &'a str,
    /// The geometry that it draws when it is not fused.
    pub screen: &'a Screen,
    /// What is left of its fragment entry.
    pub live: Live<'a>,
    /// For each argument that is left, its needed ports and their values.
    pub arguments: Vec<Vec<(Port<'a>, Feed<'a>)>>,
    /// Its needed outputs.
    pub outputs: Vec<Needed<'a>>,
}

/// Where a fragment input comes from.
#[derive(Clone, Copy, Debug)]
pub enum Feed<'a> {
    /// `@builtin(position)`, with this `z` and `w`.
    Position([f32; 2]),
    /// A `@location`, with a plane for each component.
    Varying(Shape, &'a [Plane], Interpolation),
}

/// An output, and what needs it.
pub struct Needed<'a> {
    /// The output.
    pub port: Port<'a>,
    /// Its type.
    pub shape: Shape,
    /// The fused shader's output location, if an attachment takes it.
    pub attachment: Option<u32>,
    /// What it is known as and stored as, if a later stage reads it.
    pub read: Option<(Produced, Encoding)>,
}

/// Trims `stages`, and leaves out those that nothing needs.
pub fn trim<'a>(stages: &'a [Stage<'a>]) -> Result<Vec<Trimmed<'a>>, FuseError> {
    let mut read = FxHashSet::default();
    let mut trimmed = Vec::new();
    for (index, stage) in stages.iter().enumerate().rev() {
        let blame = |obstacle| FuseError::of(stage.name, obstacle);
        let is_last = index + 1 == stages.len();
        check_order(stage, &stages[..index], is_last).map_err(blame)?;
        let stage = Trimmed::new(index, stage, &read).map_err(blame)?;
        if is_last || !stage.outputs.is_empty() {
            read.extend(&stage.live.reads);
            trimmed.push(stage);
        }
    }
    trimmed.reverse();
    Ok(trimmed)
}

impl<'a> Trimmed<'a> {
    /// Trims one stage, given all that later stages `read`.
    pub fn new(
        index: usize,
        stage: &'a Stage<'a>,
        read: &FxHashSet<Produced>,
    ) -> Result<Self, Obstacle> {
        let Program { shader, fragment, analysis, .. } = stage.program;
        let (Some(entry), Coverage::Full(screen)) = (*fragment, &analysis.coverage) else {
            return Err("is not proven to cover its target");
        };
        let module = &shader.module;
        if module.entry_points[entry].early_depth_test.is_some() {
            return Err("uses `@early_depth_test`");
        }
        if vertex_has_effects(stage.program) {
            return Err("writes to storage from its vertex stage");
        }

        let outputs = needed_outputs(index, stage, Port::outputs(module, entry), read)?;
        let result =
            outputs.iter().map(|output| output.port.part()).fold(Parts::NONE, Parts::union);
        let live = Live::of_entry(shader, entry, &stage.inputs, result)?;
        let mut arguments = Vec::new();
        for (argument, parts) in live.function.arguments.iter().zip(&live.arguments) {
            if parts.any() {
                let (name, binding) = (argument.name.as_deref(), argument.binding.as_ref());
                let ports = Port::all(module, name, argument.ty, binding).into_iter();
                let needed = ports.filter(|port| parts.overlaps(port.part()));
                let fed = needed.map(|port| Ok((port, feed(&port, screen)?)));
                arguments.push(fed.collect::<Result<_, Obstacle>>()?);
            }
        }
        Ok(Self { index, name: stage.name, screen, live, arguments, outputs })
    }
}

/// The `z` and `w` of `@builtin(position)`, if they are the same all over the target.
pub fn depth_and_w(screen: &Screen) -> Option<[f32; 2]> {
    let mut corners = screen.positions.iter().map(|&[_, _, z, w]| [z / w, 1.0 / w]);
    let first = corners.next()?;
    corners.all(|corner| corner == first).then_some(first)
}

fn needed_outputs<'a>(
    index: usize,
    stage: &Stage<'_>,
    ports: Vec<Port<'a>>,
    read: &FxHashSet<Produced>,
) -> Result<Vec<Needed<'a>>, Obstacle> {
    if ports.iter().any(|port| matches!(port.binding, Binding::Location { blend_src: Some(_), .. }))
    {
        return Err("uses dual-source blending");
    }
    let mut needed = Vec::new();
    for (location, output) in (0..).zip(&stage.outputs) {
        let produced = Produced { stage: index, location };
        let is_read = read.contains(&produced);
        if !is_read && output.attachment.is_none() {
            continue;
        }
        let port = ports.iter().find(|port| port.location() == Some(location));
        let port = *port.ok_or("leaves one of its targets unwritten")?;
        let shape = port.shape()?;
        let read = match Encoding::of(output.format) {
            _ if !is_read => None,
            None => return Err("writes a format that fusion cannot emulate"),
            Some(encoding) if encoding.scalar().kind == shape.scalar.kind => {
                Some((produced, encoding))
            }
            Some(_) => return Err("writes a type that its target's format does not hold"),
        };
        needed.push(Needed { port, shape, attachment: output.attachment, read });
    }
    for port in ports.into_iter().filter(|port| port.location().is_none()) {
        needed.push(Needed { port, shape: port.shape()?, attachment: None, read: None });
    }
    Ok(needed)
}

fn feed<'a>(port: &Port<'_>, screen: &'a Screen) -> Result<Feed<'a>, Obstacle> {
    const UNPROVEN: Obstacle =
        "uses a vertex output that is not proven to follow from the screen position";
    let (location, interpolation) = match *port.binding {
        Binding::BuiltIn(BuiltIn::Position { .. }) => {
            let feed = depth_and_w(screen).map(Feed::Position);
            return feed.ok_or("uses `position` while drawing at a depth that varies");
        }
        Binding::BuiltIn(BuiltIn::FrontFacing) => return Err("uses `front_facing`"),
        Binding::BuiltIn(BuiltIn::SampleIndex) => return Err("uses `sample_index`"),
        Binding::BuiltIn(_) => return Err("uses a built-in input other than `position`"),
        Binding::Location { location, interpolation, .. } => {
            (location, interpolation.unwrap_or(Interpolation::Perspective))
        }
    };
    let shape = port.shape()?;
    let varying = screen.varyings.iter().find(|varying| varying.location == location);
    let planes = varying.and_then(|varying| varying.planes.get(..shape.components.into()));
    let planes = planes.filter(|_| shape.scalar.kind == ScalarKind::Float).ok_or(UNPROVEN)?;
    let is_constant = planes.iter().all(|plane| plane.per_x == 0.0 && plane.per_y == 0.0);
    if interpolation == Interpolation::Flat && !is_constant {
        return Err(UNPROVEN);
    }
    Ok(Feed::Varying(shape, planes, interpolation))
}

fn vertex_has_effects(program: &Program) -> bool {
    use naga::valid::GlobalUse;
    program.vertex.is_some_and(|entry| {
        let uses = program.shader.info.get_entry_point(entry);
        let mut variables = program.shader.module.global_variables.iter();
        variables.any(|(handle, variable)| {
            variable.binding.is_some()
                && uses[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC)
        })
    })
}

/// Checks the caller's side of the contract, where a breach would otherwise draw a wrong picture.
fn check_order(stage: &Stage<'_>, earlier: &[Stage<'_>], is_last: bool) -> Result<(), Obstacle> {
    let analysis = &stage.program.analysis;
    let decides_coverage =
        analysis.discard.is_some() || analysis.writes_depth || analysis.writes_sample_mask;
    if !is_last && (decides_coverage || analysis.side_effects) {
        return Err("does more than return colours, but is not the last pass");
    }
    let mut earlier_outputs = earlier.iter().flat_map(|stage| &stage.outputs);
    if decides_coverage && earlier_outputs.any(|output| output.attachment.is_some()) {
        return Err("may drop fragments that an earlier pass writes");
    }
    stage.inputs.iter().try_for_each(|input| check_input(input, stage.program, earlier))
}

fn check_input(input: &Input, program: &Program, earlier: &[Stage<'_>]) -> Result<(), Obstacle> {
    let producer = earlier.get(input.stage);
    let output = producer.and_then(|stage| stage.outputs.get(input.location as usize));
    let output = output.ok_or("reads what no earlier pass writes")?;
    let encoding =
        Encoding::of(output.format).ok_or("reads a format that fusion cannot emulate")?;
    let expected = TypeInner::Image {
        dim: ImageDimension::D2,
        arrayed: false,
        class: ImageClass::Sampled { kind: encoding.scalar().kind, multi: false },
    };
    let module = &program.shader.module;
    let variable = module.global_variables.try_get(input.texture);
    if !variable.is_ok_and(|variable| module.types[variable.ty].inner == expected) {
        return Err("reads a target through a variable that is not a `texture_2d` of its format");
    }
    match program.analysis.reads(input.texture) {
        Some(reads) if reads.footprint != Footprint::Pixel => {
            Err("is not proven to read only its own pixel")
        }
        _ => Ok(()),
    }
}
