//! Targets that keep their contents from frame to frame.

use rustc_hash::FxHashMap;
use tilewise_lint::Id;
use tilewise_lint::frame::{Frame, Resource};
use tilewise_lint::plan::TextureSpec;

use super::views::{self, Region};
use super::{checked, pool};

/// Which of the targets under one name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Half {
    Only,
    Previous,
    Current,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PersistentKey {
    pub scopes: Vec<u64>,
    pub name: &'static str,
    half: Half,
}

impl PersistentKey {
    pub fn new(scopes: &[u64], name: &'static str, half: Half) -> Self {
        Self { scopes: scopes.to_owned(), name, half }
    }
}

struct Kept {
    texture: wgpu::Texture,
    spec: TextureSpec,
    is_written: bool,
    /// A texture that lacked some usage, and whose contents are still to be brought over.
    outgrown: Option<wgpu::Texture>,
}

#[derive(Default)]
pub(crate) struct Persistents(FxHashMap<PersistentKey, Kept>);

impl Persistents {
    /// Whether an earlier frame wrote the target, and it still has the shape of `resource`.
    pub fn has_contents(&self, key: &PersistentKey, frame: &Frame, resource: Id<Resource>) -> bool {
        let wanted = frame.resources[resource]
            .shape()
            .map(|&shape| TextureSpec::of(shape, frame.extent(resource)));
        key.half != Half::Current
            && self
                .0
                .get(key)
                .zip(wanted)
                .is_some_and(|(kept, wanted)| kept.is_written && kept.spec.has_shape_of(&wanted))
    }

    /// The texture for `key`, which is new and blank if its shape has changed.
    pub(super) fn texture(
        &mut self,
        device: &wgpu::Device,
        key: &PersistentKey,
        mut needed: TextureSpec,
    ) -> Result<wgpu::Texture, String> {
        let kept = self.0.get(key).filter(|kept| kept.spec.has_shape_of(&needed));
        if let Some(kept) = kept {
            if kept.spec.usage.contains(needed.usage)
                && needed.view_format.is_none_or(|format| kept.spec.view_format == Some(format))
            {
                return Ok(kept.texture.clone());
            }
            needed.usage |= kept.spec.usage;
            needed.view_format = needed.view_format.or(kept.spec.view_format);
        }
        // Another frame may use it in other ways, and a new texture would cost a copy.
        needed.usage |= needed.general_usage(false);
        let texture = checked(device, || pool::create_texture(device, needed, key.name))?;
        let grown = Kept {
            texture: texture.clone(),
            spec: needed,
            is_written: kept.is_some_and(|kept| kept.is_written),
            outgrown: kept
                .filter(|kept| kept.is_written)
                .map(|kept| kept.outgrown.as_ref().unwrap_or(&kept.texture).clone()),
        };
        self.0.insert(key.clone(), grown);
        Ok(texture)
    }

    /// Brings over the contents of an outgrown texture.
    pub(super) fn begin_frame(&mut self, key: &PersistentKey, encoder: &mut wgpu::CommandEncoder) {
        if let Some(kept) = self.0.get_mut(key)
            && let Some(outgrown) = kept.outgrown.take()
        {
            let all = Region { mips: 0..kept.spec.mips, layers: 0..kept.spec.layers, rect: None };
            views::copy_texture(encoder, (&outgrown, &all), (&kept.texture, &all));
        }
    }

    /// Notes that a frame has written the target. The halves of a history then change places.
    pub(super) fn mark_written(&mut self, key: &PersistentKey) {
        if let Some(kept) = self.0.get_mut(key) {
            kept.is_written = true;
        }
        if key.half == Half::Current
            && let Some(written) = self.0.remove(key)
            && let Some(older) =
                self.0.insert(PersistentKey { half: Half::Previous, ..key.clone() }, written)
        {
            self.0.insert(key.clone(), older);
        }
    }

    pub fn free(&mut self, is_freed: impl Fn(&PersistentKey) -> bool) {
        self.0.retain(|key, _| !is_freed(key));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
