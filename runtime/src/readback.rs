//! Brings a target's or a buffer's contents back to the CPU.

use tilewise_lint::Site;

use crate::gpu::{Object, Region};
use crate::{Error, Format};

/// What [`Graph::readback`](crate::Graph::readback) delivers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Readback {
    /// The contents: a target's rows from the top, layer after layer, with no padding.
    pub bytes: Vec<u8>,
    /// A target's width and height; zeros for a buffer.
    pub size: [u32; 2],
    /// A target's format.
    pub format: Option<Format>,
}

type Deliver = Box<dyn FnOnce(Result<Readback, Error>) + Send>;

/// A readback's callback. If it is dropped before it is called, it is called with an error.
pub(crate) struct Delivery {
    deliver: Option<Deliver>,
    site: Site,
}

impl Delivery {
    pub fn new(deliver: impl FnOnce(Result<Readback, Error>) + Send + 'static, site: Site) -> Self {
        Self { deliver: Some(Box::new(deliver)), site }
    }

    fn deliver(&mut self, result: Result<Readback, String>) {
        if let Some(deliver) = self.deliver.take() {
            deliver(result.map_err(|cause| Error::Pass {
                name: "readback".to_owned(),
                site: self.site,
                cause,
            }));
        }
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        self.deliver(Err("its frame was not rendered, or not submitted".to_owned()));
    }
}

/// Records a copy of `source` to a buffer that is mapped once the encoder's work is done.
pub(crate) fn record(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    source: &Object,
    region: &Region,
    delivery: Option<Delivery>,
) {
    let staging = |size| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        })
    };
    let (buffer, row, padded_row, size, format) = match source {
        Object::Buffer(source) => {
            let buffer = staging(source.size());
            encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, None);
            (buffer, source.size(), source.size().max(1), [0, 0], None)
        }
        Object::Texture(texture) => {
            let (format, mip) = (texture.format(), region.mips.start);
            let aspect = if format.has_depth_aspect() {
                wgpu::TextureAspect::DepthOnly
            } else {
                wgpu::TextureAspect::All
            };
            let (extent, (block_width, block_height)) =
                (region.extent(texture, mip), format.block_dimensions());
            let row = extent.width.div_ceil(block_width)
                * format.block_copy_size(Some(aspect)).unwrap_or(4);
            let (padded_row, rows) = (
                row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT),
                extent.height.div_ceil(block_height),
            );
            let buffer = staging(
                u64::from(padded_row) * u64::from(rows) * u64::from(extent.depth_or_array_layers),
            );
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(padded_row),
                rows_per_image: Some(rows),
            };
            let from = wgpu::TexelCopyTextureInfo { aspect, ..region.corner(texture, mip) };
            encoder.copy_texture_to_buffer(
                from,
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                extent,
            );
            (buffer, row.into(), padded_row.into(), [extent.width, extent.height], Some(format))
        }
    };
    let Some(mut delivery) = delivery else { return };
    let mapped = buffer.clone();
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
        let contents = result
            .map_err(|error| error.to_string())
            .and_then(|()| mapped.get_mapped_range(..).map_err(|error| error.to_string()));
        delivery.deliver(contents.map(|padded| {
            let rows: Vec<_> =
                padded.chunks(padded_row as usize).map(|padded| &padded[..row as usize]).collect();
            Readback { bytes: rows.concat(), size, format }
        }));
    });
}
