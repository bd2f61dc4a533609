//! The bytes that a tile-based GPU moves between its tiles and memory.
//!
//! This is a model of uncompressed traffic: attachment loads, stores and resolves, each render
//! target sampled, once per render pass, and copies.

mod profile;

use std::fmt;
use std::iter::Sum;

use wgpu_types::TextureFormat;

pub use self::profile::Profile;
use crate::plan::Plane;

/// The frame size that is assumed where only the source is known.
pub const ASSUMED_SIZE: [u32; 2] = [1920, 1080];

/// Bytes moved, by what moves them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Attachments read when a render pass begins.
    pub load: u64,
    /// Attachments, resolves and storage textures written.
    pub store: u64,
    /// Render targets read by shaders.
    pub sampled: u64,
    /// Copies between textures, both ways.
    pub copied: u64,
}

impl Traffic {
    /// All of it.
    pub fn bytes(&self) -> u64 {
        self.load + self.store + self.sampled + self.copied
    }
}

impl Sum for Traffic {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            load: a.load + b.load,
            store: a.store + b.store,
            sampled: a.sampled + b.sampled,
            copied: a.copied + b.copied,
        })
    }
}

/// Bytes a frame, at some frame size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// The bytes.
    pub bytes: u64,
    /// The frame's size.
    pub size: [u32; 2],
    /// Frames a second.
    pub fps: u32,
}

impl Cost {
    /// The bytes in units of one RGBA8 target of the frame's size.
    pub fn trips(&self) -> f64 {
        let trip = 4.0 * f64::from(self.size[0]) * f64::from(self.size[1]);
        if trip > 0.0 { self.bytes as f64 / trip } else { 0.0 }
    }

    /// Gigabytes a second.
    pub fn gigabytes_per_second(&self) -> f64 {
        self.bytes as f64 * f64::from(self.fps) / 1e9
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([width, height], rate) = (self.size, self.gigabytes_per_second());
        let bytes = Bytes(self.bytes);
        write!(f, "{bytes} a frame, {rate:.2} GB/s at {width}x{height} and {} fps", self.fps)
    }
}

/// Shows bytes in a unit that suits them.
#[derive(Clone, Copy, Debug)]
pub struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self.0 {
            0 => "0 MB".to_owned(),
            1..100_000 => format!("{:.1} kB", self.0 as f64 / 1e3),
            _ => format!("{:.1} MB", self.0 as f64 / 1e6),
        })
    }
}

/// The bytes of one sample in one plane of `format`. An unknown format counts as RGBA8.
pub(crate) fn sample_bytes(format: Option<TextureFormat>, plane: Plane) -> u64 {
    match (format, plane) {
        (_, Plane::Stencil) => 1,
        (None, _) => 4,
        (Some(TextureFormat::Stencil8), _) => 0,
        (Some(TextureFormat::Depth24PlusStencil8), _) => 3,
        (Some(TextureFormat::Depth32FloatStencil8), _) => 4,
        (Some(format), _) => format.theoretical_memory_footprint(wgpu_types::Extent3d::default()),
    }
}
