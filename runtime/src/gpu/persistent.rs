//! Targets that keep their contents from frame to frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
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
    pub scopes: SmallVec<u64, 4>,
    pub name: &'static str,
    half: Half,
}

impl PersistentKey {
    pub fn new(scopes: &[u64], name: &'static str, half: Half) -> Self {
        Self { scopes: scopes.into(), name, half }
    }
}

#[derive(Clone)]
struct Kept {
    texture: wgpu::Texture,
    spec: TextureSpec,
    is_written: bool,
    /// A texture that lacked some usage, and whose contents are still to be brought over.
    outgrown: Option<wgpu::Texture>,
}

#[derive(Default)]
pub(crate) struct Persistents {
    kept: FxHashMap<PersistentKey, Kept>,
    /// The frames that the GPU has not finished, the oldest first.
    unfinished: Vec<Unfinished>,
    /// Finished ones, kept for their memory.
    spare: Vec<Unfinished>,
}

/// What it takes to undo a frame whose encoder is dropped instead of submitted.
#[derive(Default)]
struct Unfinished {
    /// The encoder's callback holds this too, until it is called or dropped.
    is_done: Arc<AtomicBool>,
    before: Vec<(PersistentKey, Option<Kept>)>,
}

impl Persistents {
    /// Whether an earlier frame wrote the target, and it still has the shape of `resource`.
    pub fn has_contents(&self, key: &PersistentKey, frame: &Frame, resource: Id<Resource>) -> bool {
        let wanted = frame.resources[resource]
            .shape()
            .map(|&shape| TextureSpec::of(shape, frame.extent(resource)));
        key.half != Half::Current
            && self
                .kept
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
        let kept = self.kept.get(key).filter(|kept| kept.spec.has_shape_of(&needed));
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
        self.kept.insert(key.clone(), grown);
        Ok(texture)
    }

    /// Starts a frame that uses the targets under `keys`.
    pub(super) fn begin_frame<'k>(
        &mut self,
        keys: impl Iterator<Item = &'k PersistentKey>,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let mut keys = keys.peekable();
        if keys.peek().is_none() {
            return;
        }
        let Unfinished { is_done, mut before } = self.spare.pop().unwrap_or_default();
        for key in keys {
            let previous = (key.half == Half::Current)
                .then(|| PersistentKey { half: Half::Previous, ..key.clone() });
            for key in previous.into_iter().chain([key.clone()]) {
                before.push((key.clone(), self.kept.get(&key).cloned()));
            }
            self.take_over(key, encoder);
        }
        is_done.store(false, Ordering::Relaxed);
        self.unfinished.push(Unfinished { is_done: is_done.clone(), before });
        encoder.on_submitted_work_done(move || is_done.store(true, Ordering::Release));
    }

    /// Undoes the latest frames if they were never submitted, so that what they were to draw is
    /// fresh again.
    pub fn settle(&mut self) {
        let is_dropped = |frame: &mut Unfinished| {
            Arc::get_mut(&mut frame.is_done).is_some_and(|is_done| !*is_done.get_mut())
        };
        for index in (0..self.unfinished.len()).rev() {
            if !is_dropped(&mut self.unfinished[index]) {
                continue;
            }
            let dropped = self.unfinished.remove(index);
            for (key, kept) in dropped.before.into_iter().rev() {
                let mut later = self.unfinished[index..].iter().flat_map(|frame| &frame.before);
                match kept {
                    _ if later.any(|(other, _)| *other == key) => {}
                    Some(kept) => _ = self.kept.insert(key, kept),
                    None => _ = self.kept.remove(&key),
                }
            }
        }
        for mut frame in
            self.unfinished.extract_if(.., |frame| frame.is_done.load(Ordering::Acquire))
        {
            frame.before.clear();
            self.spare.push(frame);
        }
    }

    /// Brings over the contents of an outgrown texture.
    fn take_over(&mut self, key: &PersistentKey, encoder: &mut wgpu::CommandEncoder) {
        if let Some(kept) = self.kept.get_mut(key)
            && let Some(outgrown) = kept.outgrown.take()
        {
            let all = Region { mips: 0..kept.spec.mips, layers: 0..kept.spec.layers, rect: None };
            views::copy_texture(encoder, (&outgrown, &all), (&kept.texture, &all));
        }
    }

    /// Notes that a frame has written the target. The halves of a history then change places.
    pub(super) fn mark_written(&mut self, key: &PersistentKey) {
        if let Some(kept) = self.kept.get_mut(key) {
            kept.is_written = true;
        }
        if key.half == Half::Current
            && let Some(written) = self.kept.remove(key)
            && let Some(older) =
                self.kept.insert(PersistentKey { half: Half::Previous, ..key.clone() }, written)
        {
            self.kept.insert(key.clone(), older);
        }
    }

    pub fn free(&mut self, is_freed: impl Fn(&PersistentKey) -> bool) {
        self.kept.retain(|key, _| !is_freed(key));
        self.unfinished.iter_mut().for_each(|frame| frame.before.retain(|(key, _)| !is_freed(key)));
    }

    pub fn len(&self) -> usize {
        self.kept.len()
    }
}
