//! The `Copy` handles that a graph gives out.

use tilewise_lint::frame::{Rect, View};

use crate::Format;

/// A target or a buffer, whichever a method takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    pub(crate) view: View,
    /// Tells this frame's handles from one that was kept.
    pub(crate) frame: u32,
}

/// A texture in one frame's graph, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target(pub(crate) Handle);

/// A buffer in one frame's graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Buffer(pub(crate) Handle);

/// Two targets that change places after each frame that draws to `current`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct History {
    /// What `current` held at the end of that frame. Zeros while it is fresh.
    pub previous: Target,
    /// The target to draw to. It starts without contents.
    pub current: Target,
}

impl Target {
    /// One mip level, counted from the whole texture's first.
    pub fn mip(mut self, level: u32) -> Self {
        self.0.view.mip = Some(level);
        self
    }

    /// One array layer.
    pub fn layer(mut self, layer: u32) -> Self {
        self.0.view.layer = Some(layer);
        self
    }

    /// A rectangle in pixels, from the top left of this target or rectangle. Writing it keeps the rest.
    pub fn rect(mut self, x: u32, y: u32, width: u32, height: u32) -> Self {
        self.0.view = self.0.view.cut(Rect { origin: [x, y], size: [width, height] });
        self
    }

    /// The same texels with sRGB added or removed. An imported texture must list `format` among
    /// its `view_formats`.
    pub fn view_as(mut self, format: Format) -> Self {
        self.0.view.format = Some(format);
        self
    }
}

impl From<Target> for Handle {
    fn from(target: Target) -> Self {
        target.0
    }
}

impl From<Buffer> for Handle {
    fn from(buffer: Buffer) -> Self {
        buffer.0
    }
}
