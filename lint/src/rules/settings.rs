//! What a package's configuration, or the command line, says about linting.

use super::Levels;
use crate::cost::Profile;

/// The settings that hold where no attribute says otherwise.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Lint levels.
    pub levels: Levels,
    /// The frame rate that bandwidth figures assume.
    pub fps: u32,
    /// The GPUs to lint for.
    pub gpu: Option<Profile>,
    /// The most trips that a frame may take.
    pub budget: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { levels: Levels::default(), fps: 60, gpu: None, budget: None }
    }
}
