//! Acts on each record.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::Commands;
use super::history::History;
use super::objects::Objects;
use super::passes::Encoder;
use super::records::Record;
use super::schema::{self, Action, Address, Command, Data, Geometry, Upload};
use super::shaders::{Module, Pipeline, Shaders};
use super::split::Splitter;
use super::work::{Object, Op, Piece, Texture};
use super::{Coverage, Error, formats};
use crate::frame::PassKind;

pub(super) struct Reader {
    objects: Objects,
    shaders: Shaders,
    splitter: Splitter,
    coverage: Coverage,
    indices: Indices,
    /// The texture that each surface has handed out.
    acquired: FxHashMap<Address, Rc<Object>>,
    /// The source of `write_texture`.
    host: Rc<Object>,
}

/// Tells the submissions that are missing from those that wgpu makes for itself.
#[derive(Default)]
struct Indices {
    last: u64,
    /// Presents since then. From wgpu 30 on, each takes an index.
    presents: u64,
    /// The mappable buffers that were copied to or from. So does mapping one, which is not recorded.
    awaited: FxHashSet<Address>,
    maps: u64,
    is_wgpu_29: bool,
}

impl Indices {
    /// How many submissions are missing before `index`.
    fn advance(&mut self, index: u64) -> u64 {
        let skipped = index.saturating_sub(self.last).saturating_sub(1);
        let unexplained = skipped.saturating_sub(std::mem::take(&mut self.presents));
        self.maps += self.awaited.drain().count() as u64;
        let mapped = unexplained.min(self.maps);
        // A map may wait a few frames for its copy, but maps that never come must not pile up.
        (self.last, self.maps) = (index, (self.maps - mapped).min(4));
        if self.is_wgpu_29 { skipped } else { unexplained - mapped }
    }
}

impl Reader {
    pub fn new(folder: &Path) -> Self {
        let mut objects = Objects::default();
        let host = objects.make(Some("host memory".to_owned()), None, Default::default());
        let (splitter, coverage, indices, acquired) = Default::default();
        Self { objects, shaders: Shaders::new(folder), splitter, coverage, indices, acquired, host }
    }

    pub fn finish(self) -> (History, Coverage) {
        let history = self.splitter.finish();
        let coverage = Coverage {
            frames: history.frames,
            skipped_frames: history.skipped,
            unanalysed_shaders: self.shaders.unanalysed.get(),
            ..self.coverage
        };
        (history, coverage)
    }

    pub fn record(&mut self, record: &Record<'_>) -> Result<(), Error> {
        match record.name() {
            "WriteTexture" => {
                let Upload::WriteTexture { to, size } = record.parse()?;
                let ops = self.commands(record).upload(Piece::whole(&self.host), &to, size);
                // An upload reads no texture, so one that cannot be followed hides no reader.
                self.splitter.upload(ops.unwrap_or_default());
            }
            name if Action::is_named(name) => self.act(record.parse()?, record),
            name if name.starts_with(|c: char| c.is_ascii_uppercase()) => {}
            _ => return Err(record.fault("expected the name of an action")),
        }
        Ok(())
    }

    fn commands<'a>(&'a self, record: &'a Record<'a>) -> Commands<'a> {
        Commands { objects: &self.objects, shaders: &self.shaders, record }
    }

    fn act(&mut self, action: Action<'_>, record: &Record<'_>) {
        let (objects, place) = (&mut self.objects, record.place());
        let module = |stage: &schema::Stage| objects.modules.get(&stage.module).cloned();
        match action {
            Action::ConfigureSurface(id, config) => {
                let (format, usage) =
                    (formats::format(&config.format), formats::usages(&config.usage));
                let size = [config.width, config.height];
                let texture = Texture {
                    size,
                    layers: 1,
                    mips: 1,
                    samples: 1,
                    format,
                    usage,
                    is_surface: true,
                };
                objects.surfaces.insert(id, texture);
            }
            Action::GetSurfaceTexture { id, parent } => {
                let texture = objects.surfaces.get(&parent).copied();
                objects.add_texture(id, Some("surface".to_owned()), texture, place);
                self.acquired.extend(objects.textures.get(&id).map(|made| (parent, made.clone())));
                self.splitter.acquire();
            }
            Action::Present(surface) => {
                self.coverage.presents += 1;
                self.indices.presents += 1;
                self.splitter.present(self.acquired.remove(&surface));
            }
            Action::CreateBuffer(id, desc) => objects.add_buffer(id, &desc, place),
            Action::CreateTexture(id, desc) => {
                let texture = Texture {
                    size: [desc.size.width, desc.size.height],
                    layers: desc.size.layers,
                    mips: desc.mip_level_count,
                    samples: desc.sample_count,
                    format: formats::format(&desc.format),
                    usage: formats::usages(&desc.usage),
                    is_surface: false,
                };
                let place = record.place_of(desc.label.get_ron());
                objects.add_texture(id, schema::label(desc.label), Some(texture), place);
            }
            Action::DropTexture(id) => {
                self.splitter.drop_texture(objects.textures.get(&id).cloned())
            }
            Action::CreateTextureView { id, parent, desc } => {
                _ = objects.views.insert(id, objects.view(parent, &desc))
            }
            Action::CreateExternalTexture { id, planes } => {
                objects
                    .externals
                    .insert(id, planes.iter().map(|view| objects.viewed(view)).collect());
            }
            Action::CreateBindGroup(id, desc) => {
                _ = objects.groups.insert(id, Rc::new(objects.group(&desc)))
            }
            Action::CreateShaderModule { id, data: Data::File(file) } => {
                objects.modules.insert(id, Rc::new(Module::new(Some(file), place)));
            }
            Action::CreateShaderModule { id, .. }
            | Action::CreateShaderModulePassthrough { id } => {
                objects.modules.insert(id, Rc::new(Module::new(None, place)));
            }
            Action::CreateComputePipeline { id, desc } => {
                let pipeline = Pipeline::new(schema::label(desc.label), vec![module(&desc.stage)]);
                self.add_pipeline(id, pipeline);
            }
            Action::CreateGeneralRenderPipeline { id, desc } => {
                let vertex = match &desc.vertex {
                    Geometry::Vertex(vertex) => module(&vertex.stage),
                    Geometry::Mesh(..) => None,
                };
                let fragment = desc.fragment.as_ref().map(|fragment| module(&fragment.stage));
                let modules = [vertex].into_iter().chain(fragment).collect();
                self.add_pipeline(id, Pipeline::render(&desc, modules));
            }
            Action::CreateRenderBundle { id, base } => {
                let drawn = Encoder::new(objects, &self.shaders).draws(&base.commands);
                objects.bundles.insert(id, drawn);
            }
            Action::Submit(index, commands) => self.submit(index, &commands, record),
            Action::FailedCommands { failed_at_submit } => {
                failed_at_submit.into_iter().for_each(|index| self.reach(index, record));
                self.add(vec![Op::unknown(place)]);
            }
        }
    }

    fn add_pipeline(&mut self, id: schema::Raw<'_>, pipeline: Pipeline) {
        self.indices.is_wgpu_29 |= schema::word(id) == "Some";
        self.objects.pipelines.extend(schema::address(id).map(|id| (id, Rc::new(pipeline))));
    }

    /// Moves on to the submission `index`. Each of its command buffers has a record of its own.
    fn reach(&mut self, index: u64, record: &Record<'_>) {
        if index == self.indices.last {
            return;
        }
        self.coverage.submissions += 1;
        self.splitter.begin_submission();
        if let missing @ 1.. = self.indices.advance(index) {
            self.coverage.missing.add(missing, record.place().site);
            self.splitter.add(vec![Op::unknown(record.place())]);
        }
    }

    fn submit(&mut self, index: u64, commands: &[Command<'_>], record: &Record<'_>) {
        self.reach(index, record);
        for command in commands {
            let copied = match command {
                Command::CopyBufferToBuffer { src, dst } => [Some(*src), schema::address(dst)],
                Command::CopyTextureToBuffer { dst: one, .. }
                | Command::CopyBufferToTexture { src: one, .. } => [Some(one.buffer), None],
                _ => [None; 2],
            };
            let is_mappable =
                |id: &Address| self.objects.buffers.get(id).is_some_and(|b| b.is_mappable);
            self.indices.awaited.extend(copied.into_iter().flatten().filter(is_mappable));
            self.add(self.commands(record).ops(command));
        }
    }

    fn add(&mut self, ops: Vec<Op>) {
        for op in &ops {
            self.coverage.render_passes += usize::from(op.is_render_pass());
            if op.kind == PassKind::Unknown {
                self.coverage.unfollowed.add(1, op.place.site);
            }
        }
        self.splitter.add(ops);
    }
}
