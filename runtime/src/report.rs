//! What the renderer did with a frame.

use std::fmt;

use tilewise_lint::page::{Graph, Page};

use crate::{Finding, Profile, Summary};

/// The plan, the bytes and the findings of a real frame. It prints as a table.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The render passes, their ops, and the bytes and memory that they take.
    pub plan: Summary,
    /// The GPUs that it was planned for.
    pub profile: Profile,
    /// The waste that is left, less what is allowed.
    pub findings: Vec<Finding>,
    /// Why a plainer plan runs instead: what the device refused, or has yet to compile.
    pub fallbacks: Vec<String>,
}

impl Report {
    /// The render-target bytes that the frame moves, by the cost model.
    pub fn bytes(&self) -> u64 {
        self.plan.traffic.bytes()
    }

    /// The same, in units of one RGBA8 target of the frame's size.
    pub fn trips(&self) -> f64 {
        self.plan.cost().trips()
    }

    /// The plan and the findings as one self-contained HTML page. Findings show their Rust lines
    /// if the files can be read from the working directory.
    pub fn html(&self) -> String {
        let graph = Graph {
            name: "frame",
            site: None,
            plan: Some(&self.plan),
            notes: self.fallbacks.clone(),
        };
        Page { graphs: vec![graph], findings: self.findings.iter().collect() }.to_string()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plan.fmt(f)?;
        self.fallbacks.iter().try_for_each(|fallback| write!(f, "\n\nnote: {fallback}"))?;
        self.findings.iter().try_for_each(|finding| write!(f, "\n\nwarning: {finding}"))
    }
}

/// How long the GPU took for a render pass, a compute or raw pass, or a whole `g.chain`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// Its passes as the report shows them, or the chain's name.
    pub label: String,
    /// From its beginning to its end. A GPU may overlap passes, so these need not add up.
    pub time: std::time::Duration,
}

/// What a renderer holds on to between frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Held {
    /// Cached plans.
    pub plans: usize,
    /// Cached pipelines.
    pub pipelines: usize,
    /// Cached bind groups.
    pub bind_groups: usize,
    /// Textures and buffers in the pool.
    pub pooled: usize,
    /// Their size, as if none were memoryless.
    pub pooled_bytes: u64,
    /// Persistent textures, two for each history.
    pub persistent: usize,
}
