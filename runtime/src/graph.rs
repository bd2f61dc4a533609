//! What a graph function talks to.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};

use tilewise_lint::frame::{
    self, Base, Block, BlockKind, Lifetime, Resource, ResourceKind, Size, Usage, builtin,
};
use tilewise_lint::rules::{Levels, Settings};
use tilewise_lint::{Id, Site};

use crate::callbacks::Callbacks;
use crate::fields::Fields;
use crate::gpu::{Half, Object, PersistentKey, Persistents};
use crate::readback::Delivery;
use crate::recording::{External, Recording, Value};
use crate::{Buffer, ClearValue, Error, Handle, History, Pass, Readback, Shape, Target};

/// One frame's resources and passes. `'a` is how long its passes may borrow for.
///
/// Nothing runs while the graph is built. Passes run in the order that they are added.
pub struct Graph<'a> {
    pub(crate) recording: RefCell<Recording>,
    pub(crate) callbacks: RefCell<Callbacks<'a>>,
    pub(crate) persistents: Persistents,
}

impl<'a> Graph<'a> {
    /// The frame's result. It starts without contents, and the first output sets the frame's size.
    #[track_caller]
    pub fn output(&self, texture: &wgpu::Texture) -> Target {
        let site = Site::caller();
        let target = self.texture(texture, Lifetime::Output, site);
        let mut recording = self.recording.borrow_mut();
        if !std::mem::replace(&mut recording.has_output, true) {
            recording.key.frame.size = [texture.width(), texture.height()];
        }
        if texture.sample_count() > 1 {
            recording
                .fail(site, "an output has one sample; draw to a `g.target` and `#[resolve]` it");
        }
        target
    }

    /// A texture of the application's. It is valid on entry and kept on exit.
    #[track_caller]
    pub fn import(&self, texture: &wgpu::Texture) -> Target {
        self.texture(texture, Lifetime::Imported, Site::caller())
    }

    fn texture(&self, texture: &wgpu::Texture, lifetime: Lifetime, site: Site) -> Target {
        let recording = &mut *self.recording.borrow_mut();
        let external = match lifetime {
            Lifetime::Output => External::Output(texture.clone()),
            _ => External::Import(Object::Texture(texture.clone())),
        };
        let is_same = |known: &External| matches!(known, External::Output(t) | External::Import(Object::Texture(t)) if t == texture);
        if let Some((id, known)) = recording.externals.iter_mut().find(|(_, known)| is_same(known))
        {
            match lifetime {
                Lifetime::Output => *known = external,
                _ => recording.key.frame.resources[*id].lifetime = lifetime,
            }
            let id = *id;
            return Target(recording.handle(id));
        }
        let is_flat = texture.dimension() != wgpu::TextureDimension::D3;
        let shape = frame::Shape {
            format: Some(texture.format()),
            size: Size::of(Base::Fixed([texture.width(), texture.height()])),
            samples: Some(texture.sample_count()),
            mips: texture.mip_level_count(),
            layers: if is_flat { texture.depth_or_array_layers() } else { 1 },
            dimension: texture.dimension(),
        };
        let id = recording.key.frame.resources.add(Resource {
            usage: Some(Usage::Texture(texture.usage())),
            ..Resource::new(ResourceKind::Target(shape), lifetime, site)
        });
        recording.externals.push((id, external));
        Target(recording.handle(id))
    }

    /// A buffer of the application's. It is valid on entry and kept on exit.
    #[track_caller]
    pub fn import_buffer(&self, buffer: &wgpu::Buffer) -> Buffer {
        let recording = &mut *self.recording.borrow_mut();
        let is_same =
            |known: &External| matches!(known, External::Import(Object::Buffer(b)) if b == buffer);
        if let Some(&(id, _)) = recording.externals.iter().find(|(_, known)| is_same(known)) {
            return Buffer(recording.handle(id));
        }
        let kind = ResourceKind::Buffer { bytes: Some(buffer.size()) };
        let id = recording.key.frame.resources.add(Resource {
            usage: Some(Usage::Buffer(buffer.usage())),
            ..Resource::new(kind, Lifetime::Imported, Site::caller())
        });
        recording.externals.push((id, External::Import(Object::Buffer(buffer.clone()))));
        Buffer(recording.handle(id))
    }

    /// A target that lives within the frame. The first pass to write colour finds zeros; depth
    /// needs a stated clear.
    #[track_caller]
    pub fn target(&self, shape: impl Into<Shape>) -> Target {
        let resource = self.describe(shape.into(), Lifetime::Frame, Site::caller());
        Target(self.add_resource(resource))
    }

    /// A buffer that lives within the frame, rounded up to whole words. The first pass to write it
    /// finds zeros.
    #[track_caller]
    pub fn buffer(&self, bytes: u64) -> Buffer {
        let bytes =
            bytes.max(1).checked_next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT).or(Some(bytes));
        Buffer(self.add_resource(Resource::new(
            ResourceKind::Buffer { bytes },
            Lifetime::Frame,
            Site::caller(),
        )))
    }

    fn describe(
        &self,
        Shape { mut shape, like }: Shape,
        lifetime: Lifetime,
        site: Site,
    ) -> Resource {
        if let Some(view) =
            like.and_then(|target| self.recording.borrow_mut().expect_view(target.0, site))
        {
            shape.size.base = Base::Like(view);
        }
        Resource::new(ResourceKind::Target(shape), lifetime, site)
    }

    fn add_resource(&self, resource: Resource) -> Handle {
        let mut recording = self.recording.borrow_mut();
        let id = recording.key.frame.resources.add(resource);
        recording.handle(id)
    }

    /// A target that keeps its contents across frames, until its shape changes or it is freed.
    /// It holds zeros while it [is fresh](Self::is_fresh).
    #[track_caller]
    pub fn persistent(&self, name: &'static str, shape: impl Into<Shape>) -> Target {
        self.named(name, Half::Only, shape.into(), Site::caller())
    }

    /// This frame's and the last frame's version of a target.
    #[track_caller]
    pub fn history(&self, name: &'static str, shape: impl Into<Shape>) -> History {
        let (shape, site) = (shape.into(), Site::caller());
        History {
            previous: self.named(name, Half::Previous, shape, site),
            current: self.named(name, Half::Current, shape, site),
        }
    }

    fn named(&self, name: &'static str, half: Half, shape: Shape, site: Site) -> Target {
        let lifetime = if half == Half::Current { Lifetime::History } else { Lifetime::Persistent };
        let resource = Resource { name: Some(name), ..self.describe(shape, lifetime, site) };
        let recording = &mut *self.recording.borrow_mut();
        let key = PersistentKey::new(&recording.scopes, name, half);
        let known = recording
            .externals
            .iter()
            .find(|(_, known)| matches!(known, External::Persistent(k) if *k == key));
        let Some(&(id, _)) = known else {
            let id = recording.key.frame.resources.add(resource);
            recording.externals.push((id, External::Persistent(key)));
            return Target(recording.handle(id));
        };
        if recording.key.frame.resources[id].kind != resource.kind {
            recording.fail(site, &format!("`{name}` already has another shape in this frame; `g.scope` keeps equal names apart"));
        }
        Target(recording.handle(id))
    }

    /// Whether `target` brings no contents from an earlier frame. A target that follows the
    /// frame's size counts as fresh until [`output`](Self::output) is called.
    pub fn is_fresh(&self, target: Target) -> bool {
        let recording = self.recording.borrow();
        let external =
            |view: frame::View| recording.externals.iter().find(|(id, _)| *id == view.resource);
        match recording.view(target.0).and_then(external) {
            Some((id, External::Persistent(key))) => {
                !self.persistents.has_contents(key, &recording.key.frame, *id)
            }
            Some((id, _)) => recording.key.frame.resources[*id].lifetime != Lifetime::Imported,
            None => true,
        }
    }

    /// The width and height of `target`, once [`output`](Self::output) has set the frame's.
    #[track_caller]
    pub fn size_of(&self, target: Target) -> [u32; 2] {
        let recording = &mut *self.recording.borrow_mut();
        let view = recording.expect_view(target.0, Site::caller());
        view.map_or([1, 1], |view| view.extent(recording.key.frame.extent(view.resource)).size)
    }

    /// How many mips `target` has, which on a small window may be fewer than were asked for.
    #[track_caller]
    pub fn mips_of(&self, target: Target) -> u32 {
        let recording = &mut *self.recording.borrow_mut();
        let Some(view) = recording.expect_view(target.0, Site::caller()) else { return 1 };
        let frame = &recording.key.frame;
        let wanted = frame.resources[view.resource].shape().map_or(1, |shape| shape.mips);
        wanted.min(frame.extent(view.resource).max_mips())
    }

    /// Adds a pass.
    #[track_caller]
    pub fn add(&self, pass: impl Pass<'a>) {
        pass.add_to(Fields::new(self, Site::caller()));
    }

    /// Lets the planner reorder and fuse this frame's passes, wherever that is proven safe and
    /// the cost model says that it pays. It holds for the whole frame, wherever it is called.
    pub fn optimize(&self) {
        self.recording.borrow_mut().key.frame.is_optimized = true;
    }

    /// Fuses the passes that `passes` adds into one shader.
    #[track_caller]
    pub fn uber<T>(&self, passes: impl FnOnce() -> T) -> T {
        let _block = self.open(BlockKind::Uber, Site::caller());
        passes()
    }

    /// Shows, labels and times the passes that `passes` adds as one.
    #[track_caller]
    pub fn chain<T>(&self, name: &'static str, passes: impl FnOnce() -> T) -> T {
        let _block = self.open(BlockKind::Chain(name), Site::caller());
        passes()
    }

    /// Keeps the names of the persistent and history targets that `inside` asks for apart from
    /// those under any other key.
    pub fn scope<T>(&self, key: impl Hash, inside: impl FnOnce() -> T) -> T {
        self.recording.borrow_mut().scopes.push(scope_key(key));
        let result = inside();
        self.recording.borrow_mut().scopes.pop();
        result
    }

    fn open(&self, kind: BlockKind, site: Site) -> OpenBlock<'_, 'a> {
        let mut recording = self.recording.borrow_mut();
        let parent = recording.block;
        recording.block = Some(recording.key.frame.blocks.add(Block { parent, kind, site }));
        OpenBlock { graph: self, parent }
    }

    /// Clears a target, or zeroes a buffer. The clear folds into the next pass's load op.
    #[track_caller]
    pub fn clear(&self, resource: impl Into<Handle>, value: impl Into<ClearValue>) {
        let fields = Fields::new(self, Site::caller());
        fields
            .handle(Some(resource.into()), Value::Attachment { clear: value.into(), reference: 0 });
        fields.finish(&builtin::CLEAR);
    }

    /// Copies a target or a buffer exactly.
    #[track_caller]
    pub fn copy<R: Into<Handle>>(&self, source: R, destination: R) {
        self.fields([source.into(), destination.into()], Site::caller()).finish(&builtin::COPY);
    }

    /// Draws `source` to `destination`, converting its format and scaling it to fit. It can be fused.
    #[track_caller]
    pub fn blit(&self, source: Target, destination: Target) {
        self.fields([source.0, destination.0], Site::caller()).finish(&builtin::BLIT);
    }

    /// Draws each mip of `target` from the one above.
    #[track_caller]
    pub fn generate_mips(&self, target: Target) {
        self.fields([target.0], Site::caller()).finish(&builtin::MIPS);
    }

    /// Hands what a target or a buffer holds at this point to `deliver`, once the GPU has got
    /// there and the device is polled. It never stalls the frame. `deliver` is called exactly once,
    /// with an error if the frame fails or is never submitted.
    #[track_caller]
    pub fn readback(
        &self,
        resource: impl Into<Handle>,
        deliver: impl FnOnce(Result<Readback, Error>) + Send + 'static,
    ) {
        let site = Site::caller();
        let pass = self.fields([resource.into()], site).add(&builtin::READBACK);
        self.callbacks.borrow_mut().add_readback(pass, Delivery::new(deliver, site));
    }

    fn fields<const N: usize>(&self, handles: [Handle; N], site: Site) -> Fields<'_, 'a> {
        let fields = Fields::new(self, site);
        for handle in handles {
            fields.handle(Some(handle), Value::None);
        }
        fields
    }
}

/// Closes its block when it is dropped.
pub struct OpenBlock<'g, 'a> {
    graph: &'g Graph<'a>,
    parent: Option<Id<Block>>,
}

impl Drop for OpenBlock<'_, '_> {
    fn drop(&mut self) {
        self.graph.recording.borrow_mut().block = self.parent;
    }
}

/// Gives the passes that follow what a `#[render_graph]` attribute and its package's configuration say.
#[track_caller]
pub fn enter_graph<'g, 'a>(
    graph: &'g Graph<'a>,
    (levels, settings): &(Levels, Settings),
    budget: Option<f64>,
) -> OpenBlock<'g, 'a> {
    let block = graph.open(BlockKind::Graph { levels: levels.clone(), budget }, Site::caller());
    if block.parent.is_none() {
        graph.recording.borrow_mut().key.frame.settings = settings.clone();
    }
    block
}

pub(crate) fn scope_key(key: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}
