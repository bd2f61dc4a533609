//! The bind groups that `Draw` and `Record` code asks for.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use wgpu::BindingResource;

/// A binding that can be told from others by identity. `V`, `S` and `B` are handles or references to them.
#[derive(PartialEq, Eq, Hash)]
enum Identity<V, S, B> {
    View(V),
    Sampler(S),
    Buffer(B, u64, Option<wgpu::BufferSize>),
}

type Owned = Identity<wgpu::TextureView, wgpu::Sampler, wgpu::Buffer>;
type Borrowed<'a> = Identity<&'a wgpu::TextureView, &'a wgpu::Sampler, &'a wgpu::Buffer>;

fn identify<'a>(entry: &'a wgpu::BindGroupEntry<'_>) -> Option<(u32, Borrowed<'a>)> {
    let identity = match &entry.resource {
        BindingResource::TextureView(view) => Identity::View(*view),
        BindingResource::Sampler(sampler) => Identity::Sampler(*sampler),
        BindingResource::Buffer(range) => Identity::Buffer(range.buffer, range.offset, range.size),
        _ => return None,
    };
    Some((entry.binding, identity))
}

impl Borrowed<'_> {
    fn to_owned(&self) -> Owned {
        match *self {
            Self::View(view) => Identity::View(view.clone()),
            Self::Sampler(sampler) => Identity::Sampler(sampler.clone()),
            Self::Buffer(buffer, offset, size) => Identity::Buffer(buffer.clone(), offset, size),
        }
    }
}

struct Cached {
    layout: wgpu::BindGroupLayout,
    entries: Vec<(u32, Owned)>,
    group: wgpu::BindGroup,
    last_used: u64,
}

/// Bind groups by the hash of what they bind, so that a hit allocates nothing.
#[derive(Default)]
pub(crate) struct UserGroups {
    groups: FxHashMap<u64, Cached>,
    /// The number of the frame that is being recorded.
    pub(super) now: u64,
}

impl UserGroups {
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        entries: &[wgpu::BindGroupEntry<'_>],
    ) -> wgpu::BindGroup {
        let identities = || entries.iter().map(identify);
        let hash = identities().fold(FxBuildHasher.hash_one(layout), |hash, identity| {
            FxBuildHasher.hash_one((hash, identity))
        });
        let owned = || {
            identities()
                .map(|identity| identity.map(|(binding, identity)| (binding, identity.to_owned())))
        };
        if let Some(cached) = self.groups.get_mut(&hash)
            && cached.layout == *layout
            && cached.entries.len() == entries.len()
            && owned().zip(&cached.entries).all(|(asked, kept)| asked.as_ref() == Some(kept))
        {
            cached.last_used = self.now;
            return cached.group.clone();
        }
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout,
            entries,
        });
        if let Some(entries) = owned().collect() {
            self.groups.insert(
                hash,
                Cached {
                    layout: layout.clone(),
                    entries,
                    group: group.clone(),
                    last_used: self.now,
                },
            );
        }
        group
    }

    pub(super) fn forget_before(&mut self, time: u64) {
        self.groups.retain(|_, cached| cached.last_used >= time);
    }

    pub(super) fn len(&self) -> usize {
        self.groups.len()
    }
}
