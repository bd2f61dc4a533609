//! The catalogue of lints.

use super::{About, Level};

/// A family of lints, which can be given a level together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The picture is wrong, or the frame cannot run.
    Correctness,
    /// Bytes move for nothing.
    Waste,
    /// Another arrangement of passes would move fewer bytes.
    Structure,
    /// A matter of taste, or often a false alarm.
    Pedantic,
}

impl Group {
    /// Every group.
    pub const ALL: [Self; 4] = [Self::Correctness, Self::Waste, Self::Structure, Self::Pedantic];

    /// The name that attributes use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Correctness => "correctness",
            Self::Waste => "waste",
            Self::Structure => "structure",
            Self::Pedantic => "pedantic",
        }
    }

    /// The level of its lints where none is set.
    pub fn default_level(self) -> Level {
        match self {
            Self::Correctness | Self::Waste => Level::Deny,
            Self::Structure => Level::Warn,
            Self::Pedantic => Level::Allow,
        }
    }
}

macro_rules! lints {
    ($($group:ident: $($lint:ident = $name:ident),*;)*) => {
        /// A kind of finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Lint {
            $($(#[doc = concat!("`", stringify!($name), "`.")] $lint,)*)*
        }

        impl Lint {
            /// Every lint.
            pub const ALL: &[Self] = &[$($(Self::$lint,)*)*];

            /// The name that attributes and messages use.
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$lint => stringify!($name),)*)*
                }
            }

            /// Its family.
            pub fn group(self) -> Group {
                match self {
                    $($(Self::$lint => Group::$group,)*)*
                }
            }

            /// Its explanation.
            pub fn about(self) -> About {
                match self {
                    $($(Self::$lint => super::$name::ABOUT,)*)*
                }
            }
        }
    };
}

lints! {
    Correctness:
        ReadBeforeWrite = read_before_write,
        ReadAfterDiscard = read_after_discard,
        UncoveredDontCare = uncovered_dont_care,
        AttachmentMismatch = attachment_mismatch,
        BindingMismatch = binding_mismatch,
        NotPerPixel = not_per_pixel,
        UnfusableBlock = unfusable_block,
        InvalidAttribute = invalid_attribute,
        InvalidShader = invalid_shader;
    Waste:
        UnreadStore = unread_store,
        NeedlessLoad = needless_load,
        MsaaStore = msaa_store;
    Structure:
        FusablePasses = fusable_passes,
        SplitPass = split_pass,
        DeadPass = dead_pass,
        UnusedRead = unused_read,
        NeedlessCopy = needless_copy,
        OffscreenLayer = offscreen_layer,
        MaskOutline = mask_outline,
        FullResBlur = full_res_blur,
        OversizedFormat = oversized_format,
        TileBudget = tile_budget,
        TrafficBudget = traffic_budget,
        PerFrameTexture = per_frame_texture,
        UnmarkedTarget = unmarked_target,
        UnknownLint = unknown_lint,
        UnfulfilledExpectation = unfulfilled_expectation;
    Pedantic:
        RawPassBlocksMerge = raw_pass_blocks_merge,
        UnchainedPasses = unchained_passes,
        PostProcessAa = post_process_aa,
        UniformEffectSwitch = uniform_effect_switch,
        Unchecked = unchecked;
}

impl Lint {
    /// Its name as reports give it, as in `tilewise::unread_store`.
    pub(crate) fn path(self) -> String {
        format!("tilewise::{}", self.name())
    }

    /// Whether its advice is right only if the finding holds wherever its pass is added.
    pub fn needs_every_path(self) -> bool {
        use Lint::*;
        matches!(
            self,
            OversizedFormat | NeedlessCopy | OffscreenLayer | MaskOutline | PerFrameTexture
        )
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
