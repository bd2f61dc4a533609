//! The effects that a flag or a key switches.

use crate::frame::Look;

/// One effect.
pub struct Switch {
    /// Flips it on the command line.
    pub flag: &'static str,
    /// Flips it in the window.
    pub key: &'static str,
    field: fn(&mut Look) -> &mut bool,
}

impl Switch {
    /// Turns it on if it is off, and off if it is on.
    pub fn flip(&self, look: &mut Look) {
        *(self.field)(look) ^= true;
    }
}

/// Every effect.
pub const SWITCHES: [Switch; 9] = [
    Switch { flag: "--no-shadows", key: "1", field: |look| &mut look.shadows },
    Switch { flag: "--no-sparks", key: "2", field: |look| &mut look.sparks },
    Switch { flag: "--no-outline", key: "3", field: |look| &mut look.outline },
    Switch { flag: "--scope", key: "4", field: |look| &mut look.scope },
    Switch { flag: "--no-bloom", key: "5", field: |look| &mut look.bloom },
    Switch { flag: "--no-grade", key: "6", field: |look| &mut look.grade },
    Switch { flag: "--no-hud", key: "7", field: |look| &mut look.hud },
    Switch { flag: "--no-msaa", key: "8", field: |look| &mut look.msaa },
    Switch { flag: "--taa", key: "9", field: |look| &mut look.taa },
];
