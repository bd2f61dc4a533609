//! Pixel fusion: several fullscreen passes become one shader.
//!
//! 1. `trim` works back from the last stage to find which outputs, code and inputs are needed.
//! 2. `ir` copies that into one module. Each fragment entry becomes a plain function, and each read
//!    of a removed texture becomes a read of a private variable.
//! 3. `write` turns the module into WGSL.
//! 4. `vertex` and `fragment` add the entry points. The fragment entry calls the stages in order, and
//!    sets each private variable to a result that `format` has rounded as the texture would have.

mod format;
mod fragment;
mod ir;
mod port;
#[cfg(test)]
mod tests;
mod trim;
mod vertex;
mod write;

use std::error::Error;

use naga::proc::NameKey;
use naga::{Function, Handle, Override};
use wgpu_types::TextureFormat;

use self::format::Encoding;
use self::fragment::Fragment;
use self::ir::Linked;
use self::port::Port;
use self::trim::Trimmed;
use self::vertex::Vertex;
use self::write::Names;
use super::analysis::Draw;
use super::{Program, Shader, Source, Variable};

/// Why a pass cannot be fused, as a phrase that follows its name.
type Obstacle = &'static str;

/// One pass of a fused shader. Stages run in order.
#[derive(Clone, Debug)]
pub struct Stage<'a> {
    /// The pass's name, which the fused shader uses for the stage's function.
    pub name: &'a str,
    /// What the pass draws with.
    pub program: &'a Program,
    /// Its textures that earlier stages produce. Each has the `pixel` footprint, or is never read.
    pub inputs: Vec<Input>,
    /// Its colour outputs, by location.
    pub outputs: Vec<Output>,
}

/// A texture variable that fusion replaces with an earlier stage's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// The variable, in the consuming stage's module.
    pub texture: Variable,
    /// The producing stage.
    pub stage: usize,
    /// The producer's output location.
    pub location: u32,
}

impl Input {
    fn produced(&self) -> Produced {
        Produced { stage: self.stage, location: self.location }
    }
}

/// Identifies a colour output among those of all stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Produced {
    stage: usize,
    location: u32,
}

/// A stage's colour output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    /// The format of the target that it stands for.
    pub format: TextureFormat,
    /// The fused shader's output location, if the value also goes to an attachment.
    pub attachment: Option<u32>,
}

/// The result of [`fuse`].
#[derive(Debug)]
pub struct Fused {
    /// Parsed from the generated WGSL. It has one vertex entry and one fragment entry.
    pub shader: Shader,
    /// The draw that covers the target.
    pub draw: Draw,
    /// Each bound variable of `shader`, and what it stands for. All are in group 0.
    pub bindings: Vec<(Variable, Origin)>,
    /// Each override that `shader` still uses: its stage, its handle in that stage's module, and its
    /// key among the fused fragment stage's pipeline constants.
    pub overrides: Vec<(usize, Handle<Override>, String)>,
    /// How many `@location`s pass from the vertex entry to the fragment entry.
    pub varyings: u32,
}

/// What a variable of a fused shader stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A variable of one stage's own module.
    Stage(usize, Variable),
    /// A `vec2<u32>` uniform with the target's size, for stages that ask a removed texture for its own.
    TargetSize,
}

/// Why stages could not be fused.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct FuseError(String);

impl FuseError {
    fn of(pass: &str, obstacle: Obstacle) -> Self {
        Self(format!("`{pass}` {obstacle}"))
    }

    fn invalid(error: &dyn Error) -> Self {
        Self(format!("the fused shader is invalid: {}", crate::words::causes(error)))
    }
}

/// What keeps `program` out of any fused shader, as a phrase that follows the pass's name.
///
/// It fuses the program on its own to find out, so it costs about as much as parsing it twice.
pub fn obstacle(program: &Program) -> Option<&'static str> {
    let Some(entry) = program.fragment else {
        return Some("has no fragment stage");
    };
    let ports = Port::outputs(&program.shader.module, entry);
    let locations: Vec<_> = ports.iter().filter_map(Port::location).collect();
    let end = locations.iter().max().map_or(0, |last| last.saturating_add(1));
    if end > MOST_OUTPUTS {
        return Some("writes to a location that no device has");
    }
    let outputs = (0..end).map(|location| Output {
        // Nothing reads it, so any format will do.
        format: TextureFormat::Rgba32Float,
        attachment: locations.contains(&location).then_some(location),
    });
    let stage = Stage { name: "pass", program, inputs: Vec::new(), outputs: outputs.collect() };
    match Trimmed::new(0, &stage, &Default::default()) {
        Ok(trimmed) => join(&[trimmed]).err().map(|_| "uses WGSL that naga cannot write back"),
        Err(obstacle) => Some(obstacle),
    }
}

/// Far more colour outputs than a device allows.
const MOST_OUTPUTS: u32 = 256;

/// Whether a fused shader can do to a value what storing it in `format` and reading it back does.
pub fn emulates(format: TextureFormat) -> bool {
    Encoding::of(format).is_some()
}

/// Joins `stages` into one shader, which draws the last stage's geometry.
///
/// All stages must have one size and one sample. A stage whose outputs nothing needs is left out.
pub fn fuse(stages: &[Stage<'_>]) -> Result<Fused, FuseError> {
    join(&trim::trim(stages)?)
}

fn join(stages: &[Trimmed<'_>]) -> Result<Fused, FuseError> {
    let last = stages.last().ok_or_else(|| FuseError("there are no passes to fuse".to_owned()))?;
    let mut linked = Linked::default();
    let functions = stages.iter().map(|stage| link(&mut linked, stage));
    let functions = functions.collect::<Result<Vec<_>, _>>()?;

    let mut names = Names::of(&linked.module);
    let linked_text = write::write(&linked, &names)?;
    let mut vertex = Vertex::new(last.screen, &mut names);
    let mut fragment = Fragment::new(&linked, &mut names, &mut vertex);
    for (stage, function) in stages.iter().zip(functions) {
        fragment.call(stage, function);
    }
    let fragment_text = fragment.write();
    let text = [linked_text, vertex.write(&mut names), fragment_text].join("\n");

    let title: Vec<_> = stages.iter().map(|stage| stage.name).collect();
    let shader = Shader::parse(Source::new(&title.join(" + "), &text))
        .map_err(|error| FuseError::invalid(&error))?;
    let bindings = shader.module.global_variables.iter().filter_map(|(handle, variable)| {
        let origin = linked.origins.get(variable.binding?.binding as usize)?;
        Some((handle, *origin))
    });
    let overrides = linked.overrides.iter().map(|&(stage, original, copy)| {
        (stage, original, names.get(&NameKey::Override(copy)).to_owned())
    });
    Ok(Fused {
        draw: last.screen.draw,
        bindings: bindings.collect(),
        overrides: overrides.collect(),
        varyings: vertex.locations(),
        shader,
    })
}

/// Copies a stage, and declares the texels that it leaves for later ones.
fn link(linked: &mut Linked, stage: &Trimmed<'_>) -> Result<Handle<Function>, FuseError> {
    let function = linked.add_stage(stage.index, stage.name, &stage.live);
    for output in &stage.outputs {
        if let Some((produced, encoding)) = output.read {
            let name = format!("{}_{}", stage.name, output.port.name.unwrap_or("texel"));
            linked.add_texel(produced, name, encoding.scalar());
        }
    }
    function.map_err(|obstacle| FuseError::of(stage.name, obstacle))
}
