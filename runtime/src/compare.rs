//! Holds a frame against the reference schedule, pass by pass.

use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use tilewise_lint::Site;
use tilewise_lint::frame::builtin::Texel;
use tilewise_lint::frame::{Arg, Frame, Pass, Scalar};

use crate::gpu::{Object, StepResult};
use crate::recording::{External, Recording};
use crate::{DynamicPass, Error, Format, Graph, Readback, Renderer, Schedule, Shaped};

/// Renders frames under both schedules, and finds the first pass whose result differs.
///
/// It is for tests and debugging: it waits for the GPU, so it does not work in a browser.
pub struct Comparison {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The reference, and then the planned one. Each has persistent targets of its own.
    renderers: [Renderer; 2],
    /// Turns results of any format into floats.
    reader: Renderer,
}

/// The first result that is not what the reference schedule gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The pass that wrote it.
    pub pass: String,
    /// Where that is added.
    pub site: Site,
    /// The field that holds it.
    pub field: String,
    /// All the passes of that render pass. The fault may lie in any of them.
    pub step: String,
    /// How many pixels are beyond the tolerance.
    pub pixels: usize,
    /// The pixel that differs most.
    pub at: [u32; 2],
    /// What the reference schedule has there.
    pub reference: [f32; 4],
    /// What the planned one has.
    pub planned: [f32; 4],
}

/// A result, and its texels once they arrive.
struct Capture {
    result: StepResult,
    is_srgb: bool,
    texels: Arc<Mutex<Option<Result<Readback, Error>>>>,
}

impl Comparison {
    /// A comparison on `device`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let renderers = [Schedule::Reference, Schedule::Planned].map(|schedule| {
            let mut renderer = Renderer::new(device, queue);
            renderer.set_schedule(schedule);
            renderer.options.is_inspected = true;
            renderer
        });
        Self {
            device: device.clone(),
            queue: queue.clone(),
            renderers,
            reader: Renderer::new(device, queue),
        }
    }

    /// The renderer that is on trial, for its report and its settings.
    pub fn planned(&mut self) -> &mut Renderer {
        &mut self.renderers[1]
    }

    /// Renders `frame` twice, and compares each target that reaches memory under both schedules.
    /// `tolerance` is for each channel: absolute up to 1, and relative above. Without fusion it can be 0.
    ///
    /// Outputs are left untouched. Imports end up as one frame leaves them, if those that it writes
    /// have `COPY_SRC` and `COPY_DST`; otherwise the second run finds what the first has written.
    ///
    /// # Errors
    ///
    /// Where [`Renderer::render`] would fail.
    pub fn frame<'a>(
        &mut self,
        tolerance: f32,
        frame: impl Fn(&Graph<'a>),
    ) -> Result<Option<Difference>, Error> {
        let (_, reference) = self.capture(0, &frame)?;
        let (declared, mut planned) = self.capture(1, &frame)?;
        // A lost device shows as readbacks that fail.
        _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        planned.sort_by_key(|capture| capture.result.writer);
        for ours in &planned {
            let Some(theirs) = reference.iter().find(|theirs| theirs.key() == ours.key()) else {
                continue;
            };
            let pass = &declared.passes[ours.result.writer.0];
            if let Some(difference) = ours.differs_from(theirs, pass, tolerance)? {
                return Ok(Some(difference));
            }
        }
        Ok(None)
    }

    /// Renders `frame` with one of the renderers, and asks for its results.
    fn capture<'a>(
        &mut self,
        side: usize,
        frame: impl Fn(&Graph<'a>),
    ) -> Result<(Frame, Vec<Capture>), Error> {
        let (device, renderer) = (&self.device, &mut self.renderers[side]);
        let mut encoder = device.create_command_encoder(&Default::default());
        let callbacks = renderer.record(frame);
        replace_outputs(device, &mut renderer.recording);
        let declared = renderer.recording.key.frame.clone();
        let mut backups = if side == 0 { backups(device, &renderer.recording) } else { Vec::new() };
        copy(&mut self.reader, &mut encoder, &backups)?;
        let mut captures = Vec::new();
        renderer.run(Some(&mut encoder), callbacks, &mut |encoder, result, texture| {
            if texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
                captures.push(Capture::new(&mut self.reader, encoder, result, texture));
            }
        })?;
        backups.iter_mut().for_each(|pair| pair.reverse());
        copy(&mut self.reader, &mut encoder, &backups)?;
        self.queue.submit([encoder.finish()]);
        Ok((declared, captures))
    }
}

/// A texture of the shape of `texture`, with `usage` too.
fn twin(
    device: &wgpu::Device,
    texture: &wgpu::Texture,
    usage: wgpu::TextureUsages,
    views: &[Format],
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("comparison"),
        size: texture.size(),
        mip_level_count: texture.mip_level_count(),
        sample_count: texture.sample_count(),
        dimension: texture.dimension(),
        format: texture.format(),
        usage: texture.usage() | usage,
        view_formats: views,
        texture_binding_view_dimension: None,
    })
}

/// A window's texture cannot be read. The plan still goes by its usage.
fn replace_outputs(device: &wgpu::Device, recording: &mut Recording) {
    for (id, external) in &mut recording.externals {
        let External::Output(texture) = external else { continue };
        let views = recording.key.frame.args.iter().filter_map(|arg| match arg {
            Arg::View(view) if view.resource == *id => view.format,
            _ => None,
        });
        let own = texture.format().remove_srgb_suffix();
        let views: Vec<_> = views.filter(|format| format.remove_srgb_suffix() == own).collect();
        *texture = twin(device, texture, wgpu::TextureUsages::TEXTURE_BINDING, &views);
    }
}

/// Each import that can be copied out and back, with a place to keep it.
fn backups(device: &wgpu::Device, recording: &Recording) -> Vec<[Object; 2]> {
    use wgpu::{BufferUsages as B, TextureUsages as T};
    let backup = |(_, external): &(_, External)| {
        let External::Import(object) = external else { return None };
        let backup = match object {
            Object::Texture(texture) if texture.usage().contains(T::COPY_SRC | T::COPY_DST) => {
                Object::Texture(twin(device, texture, T::empty(), &[]))
            }
            Object::Buffer(buffer) if buffer.usage().contains(B::COPY_SRC | B::COPY_DST) => {
                Object::Buffer(device.create_buffer(&wgpu::BufferDescriptor {
                    label: Some("comparison"),
                    size: buffer.size(),
                    usage: B::COPY_SRC | B::COPY_DST,
                    mapped_at_creation: false,
                }))
            }
            _ => return None,
        };
        Some([object.clone(), backup])
    };
    recording.externals.iter().filter_map(backup).collect()
}

fn copy(
    renderer: &mut Renderer,
    encoder: &mut wgpu::CommandEncoder,
    pairs: &[[Object; 2]],
) -> Result<(), Error> {
    renderer.render(encoder, |g| {
        for pair in pairs {
            let [from, to] = pair.each_ref().map(|object| match object {
                Object::Texture(texture) => crate::Handle::from(g.import(texture)),
                Object::Buffer(buffer) => g.import_buffer(buffer).into(),
            });
            g.copy(from, to);
        }
    })
}

/// The pass that writes the texels of `format` as the bits of floats. GL cannot draw to `Rgba32Float`.
fn float_bits(format: Format) -> &'static DynamicPass {
    static PASSES: LazyLock<[DynamicPass; 3]> = LazyLock::new(|| {
        [Scalar::F32, Scalar::I32, Scalar::U32].map(|scalar| {
            let wgsl = format!(
                "@group(0) @binding(0) var source: texture_2d<{scalar}>;
                @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4u {{
                    return bitcast<vec4u>(vec4f(textureLoad(source, vec2u(at.xy), 0)));
                }}"
            );
            DynamicPass::new("comparison", &wgsl).expect("it is valid WGSL")
        })
    });
    let [float, sint, uint] = &*PASSES;
    match Texel::of(Some(format)) {
        Texel::Float | Texel::Depth => float,
        Texel::Sint => sint,
        Texel::Uint => uint,
    }
}

impl Capture {
    fn new(
        reader: &mut Renderer,
        encoder: &mut wgpu::CommandEncoder,
        result: &StepResult,
        texture: &wgpu::Texture,
    ) -> Self {
        let is_srgb = texture.format().remove_srgb_suffix() != texture.format();
        let capture = Self { result: result.clone(), is_srgb, texels: Arc::default() };
        let (texels, (_, mip, layer)) = (capture.texels.clone(), capture.key());
        let rendered = reader.render(encoder, |g| {
            let image = g.import(texture).mip(mip).layer(layer);
            let floats = g.target(Format::Rgba32Uint.like(image));
            g.add(float_bits(texture.format()).fields().read("source", image).color(floats));
            g.readback(floats, move |result| {
                *texels.lock().unwrap_or_else(PoisonError::into_inner) = Some(result)
            });
        });
        if let Err(error) = rendered {
            *capture.texels.lock().unwrap_or_else(PoisonError::into_inner) = Some(Err(error));
        }
        capture
    }

    /// What the same result has in common under both schedules.
    fn key(&self) -> (impl PartialEq + use<>, u32, u32) {
        let StepResult { writer, view, .. } = self.result;
        (writer, view.mip.unwrap_or(0), view.layer.unwrap_or(0))
    }

    /// Its texels as they are stored, and its width.
    fn texels(&self, pass: &Pass) -> Result<(Vec<[f32; 4]>, u32), Error> {
        let delivered = self.texels.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let Readback { bytes, size, .. } =
            delivered.unwrap_or_else(|| Err(Error::in_pass(pass, "its result never arrived")))?;
        let encode = |light: f32| match light {
            ..=0.003_130_8 => 12.92 * light,
            _ => 1.055 * light.powf(1.0 / 2.4) - 0.055,
        };
        let texels = bytes.as_chunks().0.as_chunks().0.iter().map(|texel: &[[u8; 4]; 4]| {
            let [r, g, b, a] = texel.map(f32::from_ne_bytes);
            if self.is_srgb { [encode(r), encode(g), encode(b), a] } else { [r, g, b, a] }
        });
        Ok((texels.collect(), size[0]))
    }

    fn differs_from(
        &self,
        reference: &Self,
        pass: &Pass,
        tolerance: f32,
    ) -> Result<Option<Difference>, Error> {
        let ((ours, width), (theirs, _)) = (self.texels(pass)?, reference.texels(pass)?);
        // Dividing by 255 is not exact, so two steps may come to a little more than 2/255.
        let limit = tolerance * 1.001;
        let distances = ours.iter().zip(&theirs).map(|(a, b)| distance(a, b)).enumerate();
        let beyond = distances.filter(|&(_, distance)| distance > limit);
        let worst = beyond.clone().max_by(|(_, a), (_, b)| a.total_cmp(b));
        Ok(worst.map(|(index, _)| Difference {
            pass: pass.ty.decl.name.clone(),
            site: pass.site,
            field: pass
                .ty
                .decl
                .fields
                .get(self.result.writer.1)
                .or(pass.ty.decl.fields.last())
                .map(|field| field.name.clone())
                .unwrap_or_default(),
            step: self.result.step.clone(),
            pixels: beyond.count(),
            at: [index as u32 % width, index as u32 / width],
            reference: theirs[index],
            planned: ours[index],
        }))
    }
}

fn distance(a: &[f32; 4], b: &[f32; 4]) -> f32 {
    let channel = |(&a, &b): (&f32, &f32)| match a == b || (a.is_nan() && b.is_nan()) {
        true => 0.0,
        // `min` turns a NaN on one side into the greatest distance.
        false => ((a - b).abs() / a.abs().max(b.abs()).max(1.0)).min(f32::MAX),
    };
    a.iter().zip(b).map(channel).fold(0.0, f32::max)
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pass, site, field, step, pixels, at: [x, y], reference, planned } = self;
        writeln!(
            f,
            "`{field}` of `{pass}` differs from the reference schedule in {pixels} pixels"
        )?;
        writeln!(f, "  --> {site}\n   = note: it runs as {step}")?;
        if step.contains(" + ") {
            writeln!(
                f,
                "   = note: a fused read may be one rounding step off, and a threshold or a steep curve amplifies that"
            )?;
        }
        write!(f, "   = note: at ({x}, {y}) it is {planned:?}, and not {reference:?}")
    }
}
