//! Brings a target's or a buffer's contents back to the CPU.

use tilewise_lint::Site;
use tilewise_lint::frame::Rect;

use crate::gpu::Region;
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
pub(crate) fn of_buffer(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    source: &wgpu::Buffer,
    delivery: Option<Delivery>,
) {
    let buffer = staging(device, source.size());
    encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, None);
    deliver_on_submit(encoder, buffer, delivery, |bytes| Readback {
        bytes: bytes.to_vec(),
        size: [0, 0],
        format: None,
    });
}

/// The same for a `region` of a texture.
pub(crate) fn of_texture(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    (texture, region): (&wgpu::Texture, &Region),
    delivery: Option<Delivery>,
) {
    let (format, mip) = (texture.format(), region.mips.start);
    // Depth can only be copied whole, so its rectangle is cut out afterwards.
    let cut = region.rect.filter(|_| format.is_depth_stencil_format());
    let region = &Region { rect: region.rect.filter(|_| cut.is_none()), ..region.clone() };
    let aspect = match format.has_depth_aspect() {
        true => wgpu::TextureAspect::DepthOnly,
        false => wgpu::TextureAspect::All,
    };
    let (extent, (block_width, block_height)) =
        (region.extent(texture, mip), format.block_dimensions());
    let block_bytes = format.block_copy_size(Some(aspect)).unwrap_or(4);
    let row = extent.width.div_ceil(block_width) * block_bytes;
    let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let rows = extent.height.div_ceil(block_height);
    let size = [padded_row, rows, extent.depth_or_array_layers].map(u64::from).iter().product();
    let buffer = staging(device, size);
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
    deliver_on_submit(encoder, buffer, delivery, move |padded| {
        let Rect { origin: [x, y], size } =
            cut.unwrap_or(Rect { origin: [0, 0], size: [extent.width, extent.height] });
        let bytes = cut.map_or(0..row, |_| x * block_bytes..(x + size[0]) * block_bytes);
        let all = padded.chunks(padded_row as usize).zip((0..rows).cycle());
        let kept = all.filter(|(_, at)| (y..y + size[1]).contains(at));
        let kept = kept.map(|(padded, _)| &padded[bytes.start as usize..bytes.end as usize]);
        Readback { bytes: Vec::from_iter(kept).concat(), size, format: Some(format) }
    });
}

fn staging(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("readback"),
        size,
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    })
}

fn deliver_on_submit(
    encoder: &mut wgpu::CommandEncoder,
    buffer: wgpu::Buffer,
    delivery: Option<Delivery>,
    unpack: impl FnOnce(&[u8]) -> Readback + Send + 'static,
) {
    let Some(mut delivery) = delivery else { return };
    encoder.map_buffer_on_submit(&buffer.clone(), wgpu::MapMode::Read, .., move |result| {
        let contents = result
            .map_err(|error| error.to_string())
            .and_then(|()| buffer.get_mapped_range(..).map_err(|error| error.to_string()));
        delivery.deliver(contents.map(|bytes| unpack(&bytes)));
    });
}
