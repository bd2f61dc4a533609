//! Reduces each stage to the outputs that are needed and the inputs that those depend on.

use naga::{Binding, BuiltIn, ImageClass, ImageDimension, Interpolation, ScalarKind, TypeInner};
use rustc_hash::FxHashSet;

use super::format::Encoding;
use super::ir::{Live, Parts};
use super::port::{Port, Shape};
use super::{Fetch, FuseError, Input, Obstacle, Produced, Stage, differentiates};
use crate::shader::analysis::{Coverage, Footprint, Plane, Screen};
use crate::shader::{Form, Program};

/// A stage that the fused shader runs.
pub struct Trimmed<'a> {
    /// Its place among all stages.
    pub index: usize,
    /// The stage as it was given.
    pub stage: &'a Stage<'a>,
    /// Where it runs.
    pub run: Run,
    /// The geometry that it draws when it is not fused, unless it is a mesh.
    pub screen: Option<&'a Screen>,
    /// What is left of its fragment entry.
    pub live: Live<'a>,
    /// For each argument that is left, its needed ports and their values.
    pub arguments: Vec<Vec<(Port<'a>, Feed<'a>)>>,
    /// Its needed outputs.
    pub outputs: Vec<Needed<'a>>,
}

/// Where a stage runs. Only in place are its neighbours those that it would have on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    /// Once, on geometry like its own.
    InPlace,
    /// Once, in a mesh's triangles.
    AfterMesh,
    /// For each texel that a later stage reads.
    PerTap,
}

/// Where a fragment input comes from.
#[derive(Clone, Copy, Debug)]
pub enum Feed<'a> {
    /// `@builtin(position)`, with this `z` and `w`.
    Position([f32; 2]),
    /// A `@location`, with a plane for each component.
    Varying(Shape, &'a [Plane], Interpolation),
    /// Whatever the mesh's own draw gives it.
    Given(Shape),
}

/// An output, and what needs it.
pub struct Needed<'a> {
    /// The output; `None` for the depth that the rasteriser gives.
    pub port: Option<Port<'a>>,
    /// Its type.
    pub shape: Shape,
    /// What later stages know it as; `None` for a built-in that only the fused shader returns.
    pub produced: Option<Produced>,
    /// The fused shader's output location, if an attachment takes it.
    pub attachment: Option<u32>,
    /// How it is stored, if a later stage reads it.
    pub encoding: Option<Encoding>,
}

impl Needed<'_> {
    /// A word for it in names.
    pub fn label(&self) -> &str {
        self.port.map_or("depth", |port| port.name.unwrap_or("texel"))
    }

    /// The type of each channel, as a later stage reads it.
    pub fn scalar(&self) -> naga::Scalar {
        naga::Scalar { width: 4, ..self.shape.scalar }
    }
}

/// Trims `stages`, and leaves out those that nothing needs.
pub fn trim<'a>(stages: &'a [Stage<'a>]) -> Result<Vec<Trimmed<'a>>, FuseError> {
    let has_mesh = stages.first().is_some_and(|first| first.program.form == Form::Mesh);
    let inputs = || stages.iter().flat_map(|stage| &stage.inputs);
    let run_of = |index: usize| match inputs().find(|input| input.stage == index) {
        Some(Input { fetch: Fetch::Tap(_), .. }) => Run::PerTap,
        _ if has_mesh && index > 0 => Run::AfterMesh,
        _ => Run::InPlace,
    };
    let mut read = FxHashSet::default();
    let mut trimmed = Vec::new();
    for (index, stage) in stages.iter().enumerate().rev() {
        let blame = |obstacle| FuseError::of(stage.name, obstacle);
        let (is_last, run) = (index + 1 == stages.len(), run_of(index));
        let is_drawn = if has_mesh { index == 0 } else { is_last };
        check_order(stage, &stages[..index], is_drawn).map_err(blame)?;
        check_run(stage, run, |input| run_of(input.stage)).map_err(blame)?;
        let stage = Trimmed::new(index, stage, &read, run).map_err(blame)?;
        if is_last || is_drawn || !stage.outputs.is_empty() {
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
        run: Run,
    ) -> Result<Self, Obstacle> {
        let Program { shader, fragment, form, analysis, .. } = stage.program;
        let (entry, screen) = match (*fragment, &analysis.coverage) {
            (Some(entry), Coverage::Full(screen)) => (entry, Some(screen)),
            (Some(entry), _) if *form == Form::Mesh && index == 0 => (entry, None),
            _ => return Err("is not proven to cover its target"),
        };
        let module = &shader.module;
        if module.entry_points[entry].early_depth_test.is_some() {
            return Err("uses `@early_depth_test`");
        }
        if screen.is_some() && vertex_has_effects(stage.program) {
            return Err("writes to storage from its vertex stage");
        }

        let outputs = needed_outputs(index, stage, Port::outputs(module, entry), read)?;
        let ports = outputs.iter().filter_map(|output| output.port);
        let result = ports.map(|port| port.part()).fold(Parts::NONE, Parts::union);
        let live = Live::of_entry(shader, entry, &stage.inputs, result)?;
        let fed = |port: Port<'a>| match screen {
            Some(screen) => Ok((port, feed(&port, screen)?)),
            None => Ok((port, Feed::Given(port.shape()?))),
        };
        let arguments = Port::needed_inputs(&live).into_iter();
        let arguments = arguments.map(|ports| ports.into_iter().map(fed).collect());
        let arguments = arguments.collect::<Result<_, Obstacle>>()?;
        Ok(Self { index, stage, run, screen, live, arguments, outputs })
    }

    /// Whether it needs a value that follows from the screen position.
    pub fn uses_varyings(&self) -> bool {
        self.arguments.iter().flatten().any(|(_, feed)| matches!(feed, Feed::Varying(..)))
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
        let port = if output.format.has_depth_aspect() && stage.program.form == Form::Mesh {
            ports.iter().find(|port| *port.binding == Binding::BuiltIn(BuiltIn::FragDepth)).copied()
        } else {
            let port = ports.iter().find(|port| port.location() == Some(location));
            Some(*port.ok_or("leaves one of its targets unwritten")?)
        };
        let depth = Shape { scalar: naga::Scalar::F32, components: 1 };
        let shape = port.map_or(Ok(depth), |port| port.shape())?;
        let encoding = match Encoding::of(output.format) {
            _ if !is_read => None,
            None => return Err("writes a format that fusion cannot emulate"),
            Some(encoding) if encoding.scalar().kind == shape.scalar.kind => Some(encoding),
            Some(_) => return Err("writes a type that its target's format does not hold"),
        };
        let attachment = output.attachment;
        needed.push(Needed { port, shape, produced: Some(produced), attachment, encoding });
    }
    for port in ports.into_iter().filter(|port| port.location().is_none()) {
        let (port, shape) = (Some(port), port.shape()?);
        needed.push(Needed { port, shape, produced: None, attachment: None, encoding: None });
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
fn check_order(stage: &Stage<'_>, earlier: &[Stage<'_>], is_drawn: bool) -> Result<(), Obstacle> {
    let analysis = &stage.program.analysis;
    let decides_coverage =
        analysis.discard.is_some() || analysis.writes_depth || analysis.writes_sample_mask;
    if !is_drawn && (decides_coverage || analysis.side_effects) {
        return Err("does more than return colours, but is not the last pass");
    }
    let mut earlier_outputs = earlier.iter().flat_map(|stage| &stage.outputs);
    if decides_coverage && earlier_outputs.any(|output| output.attachment.is_some()) {
        return Err("may drop fragments that an earlier pass writes");
    }
    stage.inputs.iter().try_for_each(|input| check_input(input, stage.program, earlier))
}

fn check_run(
    stage: &Stage<'_>,
    run: Run,
    of_producer: impl Fn(&Input) -> Run,
) -> Result<(), Obstacle> {
    if run != Run::InPlace && differentiates(stage.program) {
        return Err("takes derivatives");
    }
    let is_attached = stage.outputs.iter().any(|output| output.attachment.is_some());
    let fits = |input: &Input| match input.fetch {
        Fetch::Pixel => run != Run::PerTap && of_producer(input) != Run::PerTap,
        Fetch::Tap(_) => of_producer(input) == Run::PerTap,
    };
    match stage.inputs.iter().all(fits) && !(run == Run::PerTap && is_attached) {
        true => Ok(()),
        false => Err("would have to run both for the fragment and for taps"),
    }
}

fn check_input(input: &Input, program: &Program, earlier: &[Stage<'_>]) -> Result<(), Obstacle> {
    let producer = earlier.get(input.stage);
    let output = producer.and_then(|stage| stage.outputs.get(input.location as usize));
    let output = output.ok_or("reads what no earlier pass writes")?;
    let encoding =
        Encoding::of(output.format).ok_or("reads a format that fusion cannot emulate")?;
    let is_expected = |ty: &TypeInner| match *ty {
        TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class } => match class {
            ImageClass::Sampled { kind, multi: false } => kind == encoding.scalar().kind,
            ImageClass::Depth { multi: false } => output.format.has_depth_aspect(),
            _ => false,
        },
        _ => false,
    };
    let module = &program.shader.module;
    let variable = module.global_variables.try_get(input.texture);
    if !variable.is_ok_and(|variable| is_expected(&module.types[variable.ty].inner)) {
        return Err("reads a target through a variable that is not a `texture_2d` of its format");
    }
    match (program.analysis.reads(input.texture), input.fetch) {
        (Some(reads), Fetch::Pixel) if reads.footprint != Footprint::Pixel => {
            Err("is not proven to read only its own pixel")
        }
        (Some(reads), Fetch::Tap(_)) if !reads.is_whole => {
            Err("is not proven to read whole texels")
        }
        _ => Ok(()),
    }
}
