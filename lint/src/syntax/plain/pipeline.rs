//! The pipelines that can replace every pixel of a target.

use wgpu_types::PrimitiveTopology;

use super::code::Name;
use super::machine::Machine;
use super::value::{Atom, Value};
use crate::Id;
use crate::shader::Source;

/// A pipeline with no vertex buffers, blending, masks, culling or depth, and one known shader.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pipeline {
    pub shader: Id<Source>,
    pub vertex: Option<Name>,
    pub fragment: Option<Name>,
    pub topology: PrimitiveTopology,
}

impl Machine<'_> {
    /// What `descriptor` describes, if that is certain to be such a pipeline.
    pub fn pipeline(&mut self, descriptor: &Value) -> Option<Id<Pipeline>> {
        let at = |path: &[Name]| {
            path.iter().fold(descriptor.clone(), |value, name| self.heap.part(&value, name))
        };
        // A field is left to its default, or has one of the harmless values.
        let is = |path: &[Name], harmless: &[Atom]| {
            at(path)
                .things()
                .all(|atom| matches!(atom, Atom::Default(_)) || harmless.contains(&atom))
        };
        let is_plain = is(&["vertex", "buffers"], &[])
            && is(&["depth_stencil"], &[])
            && is(&["primitive", "cull_mode"], &[])
            && is(&["primitive", "polygon_mode"], &[Atom::Word("Fill")])
            && is(&["multisample", "alpha_to_coverage_enabled"], &[Atom::Bool(false)])
            && is(&["fragment", "targets", "blend"], &[Atom::Word("REPLACE")])
            && is(&["fragment", "targets", "write_mask"], &[Atom::Word("ALL")]);
        let [vertex, fragment] = ["vertex", "fragment"].map(|stage| at(&[stage, "module"]).only());
        let Some(Atom::Shader(shader)) = fragment.filter(|_| is_plain && vertex == fragment) else {
            return None;
        };
        let entry = |stage| match at(&[stage, "entry_point"]).only() {
            Some(Atom::Word(name)) => Some(Some(name)),
            _ => is(&[stage, "entry_point"], &[]).then_some(None),
        };
        let topology = match at(&["primitive", "topology"]).only()? {
            Atom::Word("TriangleList") | Atom::Default(_) => PrimitiveTopology::TriangleList,
            Atom::Word("TriangleStrip") => PrimitiveTopology::TriangleStrip,
            _ => return None,
        };
        let pipeline =
            Pipeline { shader, vertex: entry("vertex")?, fragment: entry("fragment")?, topology };
        let known =
            self.heap.pipelines.entries().find(|(_, other)| **other == pipeline).map(|(id, _)| id);
        Some(known.unwrap_or_else(|| self.heap.pipelines.add(pipeline)))
    }
}
