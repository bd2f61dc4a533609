//! A shader with its entry points chosen and analysed: what a pass draws with.

use std::sync::Arc;

use naga::ShaderStage;

use super::Shader;
use super::analysis::{self, Analysis, VertexStage};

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
    /// The fragment entry's name.
    pub fragment: Option<&'a str>,
    /// The vertex entry's name.
    pub vertex: Option<&'a str>,
    /// How many vertices a fullscreen pass draws.
    pub vertices: Option<u32>,
    /// The user records the draws, so nothing is known about the vertices.
    pub mesh: bool,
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
    /// Footprints, coverage and effects.
    pub analysis: Analysis,
}

impl Program {
    /// Chooses the entry points and analyses them.
    pub fn new(shader: Arc<Shader>, entries: Entries<'_>) -> Result<Self, ProgramError> {
        let fragment = find_entry(&shader, ShaderStage::Fragment, entries.fragment)?;
        let vertex = find_entry(&shader, ShaderStage::Vertex, entries.vertex)?;
        let missing = |message: &str| Err(ProgramError(message.to_owned()));
        let stage = match (vertex, entries.mesh) {
            (None, true) => return missing("a `mesh` pass needs a `@vertex` entry"),
            (_, false) if fragment.is_none() => {
                return missing("a fullscreen pass needs a `@fragment` entry");
            }
            (None, false) => VertexStage::BuiltIn,
            (Some(entry), true) => VertexStage::Mesh {
                shader: &shader,
                entry,
            },
            (Some(entry), false) => VertexStage::Fullscreen {
                shader: &shader,
                entry,
                vertices: entries.vertices,
            },
        };
        let analysis = analysis::analyze(&shader, fragment, stage);
        Ok(Self {
            shader,
            fragment,
            vertex,
            analysis,
        })
    }
}

fn find_entry(
    shader: &Shader,
    stage: ShaderStage,
    name: Option<&str>,
) -> Result<Option<usize>, ProgramError> {
    let (attribute, option) = match stage {
        ShaderStage::Vertex => ("@vertex", "vertex"),
        _ => ("@fragment", "entry"),
    };
    let entries = shader.module.entry_points.iter().enumerate();
    let candidates: Vec<_> = entries.filter(|(_, entry)| entry.stage == stage).collect();
    let names = || {
        let quoted = candidates.iter().map(|(_, e)| format!("`{}`", e.name));
        quoted.collect::<Vec<_>>().join(", ")
    };
    match (name, candidates.as_slice()) {
        (None, []) => Ok(None),
        (None, [(index, _)]) => Ok(Some(*index)),
        (None, _) => Err(ProgramError(format!(
            "the shader has several `{attribute}` entries ({}); choose one with `{option} = \"…\"`",
            names()
        ))),
        (Some(_), []) => Err(ProgramError(format!(
            "the shader has no `{attribute}` entry"
        ))),
        (Some(name), _) => match candidates.iter().find(|(_, entry)| entry.name == name) {
            Some((index, _)) => Ok(Some(*index)),
            None => Err(ProgramError(format!(
                "the shader has no `{attribute}` entry named `{name}`; it has {}",
                names()
            ))),
        },
    }
}
