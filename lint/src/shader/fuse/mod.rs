//! Fusion: several passes become one shader.
//!
//! 1. `trim` works back from the last stage to find which outputs, code and inputs are needed.
//! 2. `ir` copies that into one module. Each fragment entry becomes a plain function. A read of a
//!    removed texture becomes a read of a private variable, or for a tap, a call.
//! 3. `write` turns the module into WGSL.
//! 4. `varyings` and `fragment` add the entry points. The fragment entry calls the stages in order, and
//!    sets each private variable to a result that `format` has rounded as the texture would have.
//!
//! Where the first stage is a mesh, its own vertex entry stays in use. A second shader then runs the
//! other stages on its clear values, for the pixels that it leaves uncovered.

mod format;
mod fragment;
mod ir;
mod port;
mod repeat;
#[cfg(test)]
mod tests;
mod trim;
mod varyings;
mod write;

use std::error::Error;

use naga::proc::NameKey;
use naga::{Function, Handle, Override};
use wgpu_types::{AddressMode, TextureFormat};

pub(crate) use self::repeat::{differentiates, is_repeatable};

use self::format::Encoding;
use self::fragment::Fragment;
use self::ir::Linked;
use self::port::Port;
use self::trim::{Run, Trimmed};
use self::varyings::Varyings;
use self::write::Names;
use super::analysis::Draw;
use super::{Form, Program, Shader, Source, Variable};

/// Why a pass cannot be fused, as a phrase that follows its name.
type Obstacle = &'static str;

/// One pass of a fused shader. Stages run in order.
#[derive(Clone, Debug)]
pub struct Stage<'a> {
    /// The pass's name, which the fused shader uses for the stage's function.
    pub name: &'a str,
    /// What the pass draws with.
    pub program: &'a Program,
    /// Its textures that earlier stages produce.
    pub inputs: Vec<Input>,
    /// Its colour outputs, by location. A mesh's depth may follow them.
    pub outputs: Vec<Output>,
    /// Its vertices are the ones that are drawn, unless a mesh's are. By default those of the last are.
    pub gives_vertices: bool,
    /// The lowest `@group` that is not the user's own.
    pub free_group: u32,
}

/// A texture variable that fusion replaces with an earlier stage's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// The variable, in the consuming stage's module.
    pub texture: Variable,
    /// The producing stage.
    pub stage: usize,
    /// An index into the producer's outputs.
    pub location: u32,
    /// How its texels are come by.
    pub fetch: Fetch,
}

/// How a stage comes by the texels of an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fetch {
    /// It takes the result for the fragment itself.
    Pixel,
    /// It runs the producer for each texel. A sample beyond an edge finds its texel by this mode.
    Tap(AddressMode),
}

/// Which pixels a fused shader is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pixels {
    /// Those that the stages draw.
    Drawn,
    /// Those that the first stage, a mesh, leaves as they were cleared.
    Uncovered,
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
    /// It is a mesh's, and zero in every frame where the mesh leaves it uncovered. As a constant,
    /// that lets the driver drop the work that it would multiply.
    pub clears_to_zero: bool,
}

/// The result of [`fuse`].
#[derive(Debug)]
pub struct Fused {
    /// Parsed from the generated WGSL. It has one fragment entry, and a vertex entry unless a mesh draws it.
    pub shader: Shader,
    /// The draw that covers the target, unless a mesh draws it.
    pub draw: Option<Draw>,
    /// Each bound variable of `shader`, and what it stands for. A mesh's keep their bindings.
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
    /// A `vec2<u32>` uniform with the target's size.
    TargetSize,
    /// A uniform of four channels, with the clear value of the first stage's output at this index.
    Clear(u32),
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
pub(crate) fn obstacle(program: &Program) -> Option<&'static str> {
    let Some(entry) = program.fragment else {
        return Some("has no fragment stage");
    };
    let ports = Port::outputs(&program.shader.module, entry);
    let locations: Vec<_> = ports.iter().filter_map(Port::location).collect();
    let end = locations.iter().max().map_or(0, |last| last + 1);
    let outputs = (0..end).map(|location| Output {
        clears_to_zero: false,
        // Nothing reads it, so any format will do.
        format: TextureFormat::Rgba32Float,
        attachment: locations.contains(&location).then_some(location),
    });
    let stage = Stage {
        name: "pass",
        program,
        inputs: Vec::new(),
        outputs: outputs.collect(),
        gives_vertices: true,
        free_group: 0,
    };
    match Trimmed::new(0, &stage, &Default::default(), Run::InPlace) {
        Ok(trimmed) => {
            join(&[trimmed], Pixels::Drawn).err().map(|_| "uses WGSL that naga cannot write back")
        }
        Err(obstacle) => Some(obstacle),
    }
}

/// Whether a fused shader can do to a value what storing it in `format` and reading it back does.
pub(crate) fn emulates(format: TextureFormat) -> bool {
    Encoding::of(format).is_some()
}

/// Joins `stages` into one shader, which draws the geometry of the first if that is a mesh, and
/// otherwise of the last.
///
/// All stages must have one size and one sample. A stage whose outputs nothing needs is left out.
pub fn fuse(stages: &[Stage<'_>], pixels: Pixels) -> Result<Fused, FuseError> {
    join(&trim::trim(stages)?, pixels)
}

fn join(stages: &[Trimmed<'_>], pixels: Pixels) -> Result<Fused, FuseError> {
    let last = stages.last().ok_or_else(|| FuseError("there are no passes to fuse".to_owned()))?;
    let mesh = Some(&stages[0]).filter(|first| first.stage.program.form == Form::Mesh);
    let drawn_mesh = mesh.filter(|_| pixels == Pixels::Drawn);
    let mut linked = drawn_mesh.map_or_else(Linked::default, |mesh| Linked::beside(mesh.stage));
    let link = |stage: &Trimmed<'_>| {
        let is_cleared = pixels == Pixels::Uncovered && stage.screen.is_none();
        link(&mut linked, stage, is_cleared).map_err(|cause| FuseError::of(stage.stage.name, cause))
    };
    let functions = stages.iter().map(link).collect::<Result<Vec<_>, _>>()?;
    let is_computed = |stage: &Trimmed<'_>| {
        stage.uses_varyings() && (stage.run == Run::PerTap || drawn_mesh.is_some())
    };
    if stages.iter().any(is_computed) {
        linked.target_size();
    }

    let mut names = Names::of(&linked.module);
    let linked_text = write::write(&linked, &names)?;
    let drawn = stages.iter().find(|stage| stage.stage.gives_vertices).unwrap_or(last);
    let screen = drawn.screen.filter(|_| drawn_mesh.is_none());
    let mut varyings = Varyings::new(screen, pixels, &linked, &mut names);
    let mut fragment = Fragment::new(&linked, &mut names, &mut varyings);
    for (stage, function) in stages.iter().zip(functions) {
        fragment.add(stage, function);
    }
    let fragment_text = fragment.write();
    let text = [linked_text, varyings.write(&mut names), fragment_text].join("\n");

    let title: Vec<_> = stages.iter().map(|stage| stage.stage.name).collect();
    let shader = Shader::parse(Source::new(&title.join(" + "), &text))
        .map_err(|error| FuseError::invalid(&error))?;
    let bindings =
        shader.module.global_variables.iter().filter_map(|(handle, variable)| {
            Some((handle, *linked.origins.get(&variable.binding?)?))
        });
    let overrides = linked.overrides.iter().map(|&(stage, original, copy)| {
        (stage, original, names.get(&NameKey::Override(copy)).to_owned())
    });
    Ok(Fused {
        draw: screen.map(|screen| screen.draw),
        bindings: bindings.collect(),
        overrides: overrides.collect(),
        varyings: varyings.locations(),
        shader,
    })
}

/// Copies a stage, unless clear values stand in for it, and declares what it leaves for later ones.
fn link(
    linked: &mut Linked,
    stage: &Trimmed<'_>,
    is_cleared: bool,
) -> Result<Option<Handle<Function>>, Obstacle> {
    let function = (!is_cleared).then(|| linked.add_stage(stage)).transpose()?;
    for output in &stage.outputs {
        let name = format!("{}_{}", stage.stage.name, output.label());
        if let Some(produced) = output.produced.filter(|_| is_cleared)
            && !stage.stage.outputs[produced.location as usize].clears_to_zero
        {
            linked.add_clear(produced, format!("{name}_clear"), output.scalar());
        }
        match output.produced.zip(output.encoding) {
            Some((produced, _)) if stage.run == Run::PerTap => {
                linked.add_tap(produced, format!("{name}_at"), output.scalar());
            }
            Some((produced, _)) => linked.add_texel(produced, name, output.scalar()),
            None => {}
        }
    }
    Ok(function)
}
