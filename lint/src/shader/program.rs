//! A shader with its entry points chosen and analysed: what a pass draws with.

use std::sync::Arc;

use naga::ShaderStage;

use super::Shader;
use super::analysis::{self, Analysis, Primitives, VertexStage};
use crate::words;

/// The vertex stage of a fullscreen pass whose file has none.
pub const FULLSCREEN_WGSL: &str = "\
struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn fullscreen(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32((index << 1u) & 2u), f32(index & 2u));
    return Corner(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}
";

/// Which entry points to use, where a file leaves a choice.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entries<'a> {
    /// The fragment or compute entry's name.
    pub entry: Option<&'a str>,
    /// The vertex entry's name.
    pub vertex: Option<&'a str>,
    /// How many vertices a fullscreen pass draws.
    pub vertices: Option<u32>,
    /// What the vertices make.
    pub primitives: Primitives,
    /// What runs them.
    pub form: Form,
}

/// What runs a program's stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// One draw that is meant to cover the target.
    #[default]
    Fullscreen,
    /// The user's draws, so nothing is known about the vertices.
    Mesh,
    /// A dispatch.
    Compute,
}

/// Why no entry point could be chosen.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ProgramError(String);

/// The stages of one pipeline, and what is proven about them.
#[derive(Debug)]
pub struct Program {
    /// The module that holds the stages.
    pub shader: Arc<Shader>,
    /// An index into the module's entry points. A depth-only mesh pass has none.
    pub fragment: Option<usize>,
    /// An index into the module's entry points; `None` for [`FULLSCREEN_WGSL`].
    pub vertex: Option<usize>,
    /// An index into the module's entry points, where the other two are `None`.
    pub compute: Option<usize>,
    /// What runs the stages.
    pub form: Form,
    /// Footprints, coverage and effects.
    pub analysis: Analysis,
}

impl Program {
    /// Chooses the entry points and analyses them.
    pub fn new(shader: Arc<Shader>, entries: Entries<'_>) -> Result<Self, ProgramError> {
        let find = |stage, name| find_entry(&shader, stage, name);
        let (fragment, vertex, compute) = match entries.form {
            Form::Compute => (None, None, find(ShaderStage::Compute, entries.entry)?),
            _ => (
                find(ShaderStage::Fragment, entries.entry)?,
                find(ShaderStage::Vertex, entries.vertex)?,
                None,
            ),
        };
        let missing = |message: &str| Err(ProgramError(message.to_owned()));
        let stage = match (entries.form, vertex) {
            (Form::Compute, _) if compute.is_none() => {
                return missing("a compute pass needs a `@compute` entry");
            }
            (Form::Fullscreen, _) if fragment.is_none() => {
                return missing("a fullscreen pass needs a `@fragment` entry");
            }
            (Form::Mesh, None) => return missing("a `mesh` pass needs a `@vertex` entry"),
            (_, None) => VertexStage::BuiltIn,
            (Form::Mesh, Some(entry)) => VertexStage::Mesh { shader: &shader, entry },
            (_, Some(entry)) => {
                VertexStage::Fullscreen { shader: &shader, entry, vertices: entries.vertices }
            }
        };
        let analysis =
            analysis::analyze_as(&shader, fragment.or(compute), stage, entries.primitives);
        Ok(Self { shader, fragment, vertex, compute, form: entries.form, analysis })
    }

    /// The indices of the entry points in use.
    pub fn entries(&self) -> impl Iterator<Item = usize> {
        [self.vertex, self.fragment, self.compute].into_iter().flatten()
    }
}

fn find_entry(
    shader: &Shader,
    stage: ShaderStage,
    name: Option<&str>,
) -> Result<Option<usize>, ProgramError> {
    let (attribute, option) = match stage {
        ShaderStage::Vertex => ("@vertex", "vertex"),
        ShaderStage::Compute => ("@compute", "entry"),
        _ => ("@fragment", "entry"),
    };
    let entries = shader.module.entry_points.iter().enumerate();
    let candidates: Vec<_> = entries.filter(|(_, entry)| entry.stage == stage).collect();
    let names =
        || words::list(candidates.iter().map(|&(index, _)| shader.entry_name(index)), "and");
    match (name, candidates.as_slice()) {
        (None, []) => Ok(None),
        (None, [(index, _)]) => Ok(Some(*index)),
        (None, _) => Err(ProgramError(format!(
            "the shader has several `{attribute}` entries ({}); choose one with `{option} = \"…\"`",
            names()
        ))),
        (Some(_), []) => Err(ProgramError(format!("the shader has no `{attribute}` entry"))),
        (Some(name), _) => {
            match candidates.iter().find(|&&(index, _)| shader.entry_name(index) == name) {
                Some((index, _)) => Ok(Some(*index)),
                None => Err(ProgramError(format!(
                    "the shader has no `{attribute}` entry named `{name}`; it has {}",
                    names()
                ))),
            }
        }
    }
}
