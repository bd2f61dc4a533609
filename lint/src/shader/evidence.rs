//! The analysis's results in words, with the lines that decide them.

use wgpu_types::ColorWrites;

use super::analysis::{Footprint, TextureReads};
use super::{Excerpt, Shader};
use crate::words;

impl Footprint {
    /// The class's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pixel => "pixel",
            Self::Neighborhood { .. } => "neighborhood",
            Self::Arbitrary => "arbitrary",
        }
    }
}

impl TextureReads {
    /// The channels used, as in "rgb".
    pub fn channel_names(&self) -> String {
        let all = [ColorWrites::RED, ColorWrites::GREEN, ColorWrites::BLUE, ColorWrites::ALPHA];
        all.into_iter()
            .zip("rgba".chars())
            .filter_map(|(channel, name)| self.channels.contains(channel).then_some(name))
            .collect()
    }
}

impl Shader {
    /// The read that decides a footprint, and the expression that moved its coordinate.
    pub fn evidence(&self, reads: &TextureReads) -> Vec<Excerpt> {
        let label = match reads.footprint {
            Footprint::Pixel if reads.same_size.is_empty() => "reads its own texel".to_owned(),
            Footprint::Pixel => {
                "reads in place only if another texture has the same size".to_owned()
            }
            Footprint::Neighborhood { radius: Some(radius) } => {
                format!("reads neighbours, up to {} away", words::count(radius as usize, "texel"))
            }
            Footprint::Neighborhood { radius: None } => "reads at an offset".to_owned(),
            Footprint::Arbitrary => "may read any texel".to_owned(),
        };
        let moved_by = reads.moved_by.filter(|&span| span != reads.read);
        let moved_by =
            moved_by.and_then(|span| self.source.excerpt(span, "this moves the coordinate"));
        self.source.excerpt(reads.read, label).into_iter().chain(moved_by).collect()
    }
}
