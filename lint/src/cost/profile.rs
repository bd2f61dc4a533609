//! What sets families of GPUs apart, as far as plans depend on it.

use wgpu_types::AdapterInfo;

/// A family of GPUs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    /// Arm's Mali and Immortalis, from the G72 on.
    #[default]
    Mali,
    /// Qualcomm's Adreno.
    Adreno,
    /// Apple's A and M series.
    Apple,
    /// Imagination's PowerVR.
    PowerVr,
    /// Any GPU that does not draw in tiles, and software drivers.
    Desktop,
}

impl Profile {
    /// Every profile.
    pub const ALL: [Self; 5] =
        [Self::Mali, Self::Adreno, Self::Apple, Self::PowerVr, Self::Desktop];

    /// The profile for an adapter. Some back ends give a vendor's id, and others only a name.
    pub fn of(adapter: &AdapterInfo) -> Self {
        let name = adapter.name.to_lowercase();
        let is = |vendor, names: &[&str]| {
            adapter.vendor == vendor || names.iter().any(|known| name.contains(known))
        };
        match () {
            () if is(0x13b5, &["mali", "immortalis"]) => Self::Mali,
            () if is(0x5143, &["adreno"]) => Self::Adreno,
            () if is(0x106b, &["apple"]) => Self::Apple,
            () if is(0x1010, &["powervr"]) => Self::PowerVr,
            () => Self::Desktop,
        }
    }

    /// The name that configuration and reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mali => "mali",
            Self::Adreno => "adreno",
            Self::Apple => "apple",
            Self::PowerVr => "powervr",
            Self::Desktop => "desktop",
        }
    }

    /// How many bits of colour a pixel may have before tiles shrink.
    pub(crate) fn tile_bits(self) -> Option<u64> {
        match self {
            Self::PowerVr => Some(128),
            Self::Mali | Self::Apple => Some(256),
            Self::Adreno => Some(512),
            Self::Desktop => None,
        }
    }

    /// How many scalar operations it is worth to save one byte. These are the model's weights, not
    /// measurements.
    pub(crate) fn operations_per_byte(self) -> f64 {
        match self {
            Self::Adreno => 48.0,
            Self::Mali | Self::Apple => 40.0,
            Self::PowerVr => 32.0,
            Self::Desktop => 20.0,
        }
    }
}
