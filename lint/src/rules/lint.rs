//! The catalogue of lints, and their levels.

use std::sync::Arc;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// It is not shown.
    Allow,
    /// It is a warning.
    Warn,
    /// It is an error.
    Deny,
}

/// A family of lints, which can be given a level together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The picture is wrong, or the frame cannot run.
    Correctness,
    /// Bytes move for nothing.
    Waste,
    /// Another arrangement of passes would move fewer bytes.
    Structure,
}

impl Group {
    const ALL: [Self; 3] = [Self::Correctness, Self::Waste, Self::Structure];

    /// The name that attributes use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Correctness => "correctness",
            Self::Waste => "waste",
            Self::Structure => "structure",
        }
    }
}

macro_rules! lints {
    ($($(#[$doc:meta])* $lint:ident = $name:literal, $group:ident;)*) => {
        /// A kind of finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Lint {
            $($(#[$doc])* $lint,)*
        }

        impl Lint {
            /// Every lint.
            pub const ALL: &[Self] = &[$(Self::$lint),*];

            /// The name that attributes and messages use.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$lint => $name,)*
                }
            }

            /// Its family.
            pub fn group(self) -> Group {
                match self {
                    $(Self::$lint => Group::$group,)*
                }
            }
        }
    };
}

lints! {
    /// An attribute cannot be understood.
    InvalidAttribute = "invalid_attribute", Correctness;
    /// A shader cannot be loaded.
    InvalidShader = "invalid_shader", Correctness;
    /// A pass reads what nothing wrote.
    ReadBeforeWrite = "read_before_write", Correctness;
    /// Discarded contents are used.
    ReadAfterDiscard = "read_after_discard", Correctness;
    /// `DontCare` on a pass that does not write every pixel.
    UncoveredDontCare = "uncovered_dont_care", Correctness;
    /// Attachments do not fit each other or the shader.
    AttachmentMismatch = "attachment_mismatch", Correctness;
    /// Fields do not fit the shader's variables.
    BindingMismatch = "binding_mismatch", Correctness;
    /// A read that had to be per pixel is not.
    NotPerPixel = "not_per_pixel", Correctness;
    /// Something other than a read keeps a `g.uber` block apart.
    UnfusableBlock = "unfusable_block", Correctness;
    /// A store that nothing reads.
    UnreadStore = "unread_store", Waste;
    /// A load that cannot show.
    NeedlessLoad = "needless_load", Waste;
    /// Multisampled data goes to memory.
    MsaaStore = "msaa_store", Waste;
    /// Passes that could be one shader.
    FusablePasses = "fusable_passes", Structure;
    /// Passes that could be one render pass.
    SplitPass = "split_pass", Structure;
    /// A pass whose results nothing uses.
    DeadPass = "dead_pass", Structure;
    /// A `Target` field has no attribute.
    UnmarkedTarget = "unmarked_target", Structure;
    /// A level is set for a name that is no lint.
    UnknownLint = "unknown_lint", Structure;
}

impl Lint {
    /// Its level where none is set.
    pub fn default_level(self) -> Level {
        match self.group() {
            Group::Correctness | Group::Waste => Level::Deny,
            Group::Structure => Level::Warn,
        }
    }

    /// Whether there is no code to generate, so that no level can silence it.
    pub fn is_unconditional(self) -> bool {
        matches!(self, Self::InvalidAttribute | Self::InvalidShader)
    }

    /// Whether a frame with this finding has no defined picture.
    pub fn is_fatal(self) -> bool {
        use Lint::*;
        self.is_unconditional()
            || matches!(
                self,
                ReadBeforeWrite | ReadAfterDiscard | AttachmentMismatch | BindingMismatch
            )
    }
}

/// What a level is set for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    /// One lint.
    Lint(Lint),
    /// A family.
    Group(Group),
}

impl Selector {
    /// Every lint and group.
    pub fn all() -> impl Iterator<Item = Self> {
        let lints = Lint::ALL.iter().copied().map(Self::Lint);
        lints.chain(Group::ALL.map(Self::Group))
    }

    /// The lint's or group's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lint(lint) => lint.name(),
            Self::Group(group) => group.name(),
        }
    }
}

/// The levels that one attribute sets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Levels(pub Arc<[(Selector, Level)]>);

impl Levels {
    /// The level set for `lint`. Its own name outranks its group's, and then the later wins.
    pub fn get(&self, lint: Lint) -> Option<Level> {
        let set_for = |wanted| self.0.iter().rfind(|(selector, _)| *selector == wanted);
        let (_, level) =
            set_for(Selector::Lint(lint)).or(set_for(Selector::Group(lint.group())))?;
        Some(*level)
    }
}
