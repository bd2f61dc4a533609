//! The uniform space of a plan.

use std::sync::Arc;

use tilewise_lint::Id;
use tilewise_lint::frame::Arg;
use tilewise_lint::frame::builtin::Texel;

use crate::recording::{Recording, Value};

/// Where one value goes in a plan's uniform space.
pub(super) struct Placement {
    /// `None` for the default clear value.
    pub arg: Option<Id<Arg>>,
    /// The byte offset of each of its words.
    pub words: Vec<Option<u32>>,
    /// For a clear value, what its target holds.
    pub texel: Texel,
}

/// A plan's uniform space. Each frame in flight has a buffer of its own, because every write to
/// one buffer would land before any of the commands that are submitted with it.
#[derive(Default)]
pub(super) struct Uniforms {
    pub bytes: Vec<u8>,
    pub placements: Vec<Placement>,
    /// Each buffer, with a token that its frame holds until the GPU is done with it.
    buffers: Vec<(wgpu::Buffer, Arc<()>)>,
}

impl Uniforms {
    /// Sets `size` bytes aside, and returns their offset.
    pub fn reserve(&mut self, size: u32, alignment: u32) -> u32 {
        let offset = (self.bytes.len() as u32).next_multiple_of(alignment);
        self.bytes.resize((offset + size) as usize, 0);
        offset
    }

    pub fn write(bytes: &mut [u8], offset: u32, word: u32) {
        bytes[offset as usize..][..4].copy_from_slice(&word.to_ne_bytes());
    }

    /// A buffer that no frame in flight uses, and its token.
    pub fn acquire(&mut self, device: &wgpu::Device) -> Option<(wgpu::Buffer, Arc<()>)> {
        if self.bytes.is_empty() {
            return None;
        }
        if self.buffers.iter().all(|(_, token)| Arc::strong_count(token) > 1) {
            let buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("uniforms"),
                size: self.bytes.len() as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            self.buffers.push((buffer, Arc::default()));
        }
        self.buffers.iter().find(|(_, token)| Arc::strong_count(token) == 1).cloned()
    }

    /// This frame's values.
    pub fn fill(&mut self, recording: &Recording) -> &[u8] {
        for Placement { arg, words: offsets, texel } in &self.placements {
            let clear;
            let words = match arg.map(|arg| &recording.values[arg]) {
                Some(&Value::Words(start)) => &recording.words[start..],
                _ => {
                    clear = clear_words(recording.clear_value(*arg), *texel);
                    &clear[..]
                }
            };
            for (offset, &word) in offsets.iter().zip(words) {
                if let Some(offset) = offset {
                    Self::write(&mut self.bytes, *offset, word);
                }
            }
        }
        &self.bytes
    }
}

fn clear_words(value: crate::ClearValue, texel: Texel) -> [u32; 4] {
    let wgpu::Color { r, g, b, a } = value.color;
    [r, g, b, a].map(|channel| match texel {
        Texel::Float => (channel as f32).to_bits(),
        Texel::Sint => (channel as i32).cast_unsigned(),
        Texel::Uint => channel as u32,
        Texel::Depth => value.depth.to_bits(),
    })
}
