//! Why a frame was not rendered.

use std::fmt;

use tilewise_lint::Site;
use tilewise_lint::frame::Pass;
use tilewise_lint::rules::Finding;

/// Why a frame was not rendered, or a readback not delivered.
#[derive(Clone)]
#[non_exhaustive]
pub enum Error {
    /// The frame breaks a correctness rule.
    Incorrect(Vec<Finding>),
    /// The device cannot run a pass as it is declared, or the pass was given something wrong.
    Pass {
        /// The pass's name.
        name: String,
        /// Where it is added.
        site: Site,
        /// The cause.
        cause: String,
    },
    /// The device is lost. Open another, and make a new renderer for it.
    DeviceLost,
    /// A method of the graph was given something wrong.
    Graph {
        /// Where it is called.
        site: Site,
        /// The cause.
        cause: String,
    },
}

impl Error {
    pub(crate) fn in_pass(pass: &Pass, cause: impl Into<String>) -> Self {
        Self::Pass { name: pass.ty.decl.name.clone(), site: pass.site, cause: cause.into() }
    }

    /// The findings of an incorrect frame.
    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Incorrect(findings) => findings,
            _ => &[],
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Incorrect(findings) => {
                let texts: Vec<_> = findings.iter().map(Finding::to_string).collect();
                f.write_str(&texts.join("\n\n"))
            }
            Self::Pass { name, site, cause } => {
                write!(f, "in pass `{name}`: {}\n  --> {site}", cause.trim_end())
            }
            Self::DeviceLost => {
                f.write_str("the device is lost; open another, and make a new renderer for it")
            }
            Self::Graph { site, cause } => write!(f, "{cause}\n  --> {site}"),
        }
    }
}

/// The same as `Display`, because `unwrap` and a `main` that fails print this.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
