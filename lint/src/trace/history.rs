//! Keeps one of each distinct frame, and follows what its textures hold into later frames.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::records::Place;
use super::split::Stretch;
use super::work::{How, Object, Op, Texture, Use, hash_of};
use crate::frame::{Lifetime, Load, PassKind, Slot, Store};
use crate::plan::Plane;

/// The most distinct frames that are checked. Later ones still count as readers.
pub const MAX_DISTINCT_FRAMES: usize = 256;
/// The most uses of textures and buffers in all of them.
const MAX_USES: usize = 200_000;

/// A mip, a layer and a plane.
type Part = (u32, u32, Plane);

/// A distinct frame, and one of its objects.
type Seat = (usize, usize);

/// What earlier frames did to a texture.
#[derive(Default)]
pub(super) struct Past {
    /// The last write to each part.
    writes: FxHashMap<Part, Write>,
    /// How many frames have used it, and where the first did.
    frames: usize,
    first: Option<Seat>,
}

#[derive(Clone, Copy)]
struct Write {
    frame: usize,
    /// `None` in a frame that is not kept.
    seat: Option<Seat>,
    is_discarded: bool,
}

/// One frame, which stands for all that are like it.
pub(super) struct Pattern {
    pub ops: Vec<Op>,
    /// Its objects, in the order of their first use.
    pub objects: Vec<(Rc<Object>, Fate)>,
    pub first: usize,
    pub count: usize,
    pub size: [u32; 2],
    /// Commands that the trace leaves out come after one of these frames, and may read anything.
    precedes_unknown: bool,
}

/// What is known of one object of a pattern, from all the frames that have the pattern.
#[derive(Default)]
pub(super) struct Fate {
    is_presented: bool,
    /// It is the picture of a frame that presents nothing.
    is_result: bool,
    is_vague: bool,
    /// The frame takes in what it held before, or a later frame takes in what this one leaves.
    pub is_carried: bool,
    /// The same, not counting loads before a full overwrite.
    is_needed: bool,
    /// A later frame needs what this one discards.
    pub is_read_after_discard: bool,
    /// The parts that are stored last, and whether some frame saw each replaced or dropped.
    stored: FxHashMap<Part, bool>,
    /// How many textures served one such frame and were dropped.
    pub throwaways: usize,
}

impl Pattern {
    pub fn is_complete(&self) -> bool {
        self.ops.iter().all(|op| op.kind != PassKind::Unknown)
    }

    /// When the object at `index` has contents that matter. `as_written` counts needless loads.
    pub fn lifetime(&self, index: usize, as_written: bool) -> Lifetime {
        let (object, fate) = &self.objects[index];
        let is_carried = if as_written { fate.is_carried } else { fate.is_needed };
        let is_spent = fate.stored.values().all(|&is_ended| is_ended && !self.precedes_unknown);
        match object.texture {
            Some(_) if fate.is_vague || !self.is_complete() => Lifetime::Unknown,
            Some(_) if fate.is_presented && !is_carried => Lifetime::Output,
            Some(texture)
                if texture.is_target()
                    && !texture.is_surface
                    && is_spent
                    && !is_carried
                    && !fate.is_result =>
            {
                Lifetime::Frame
            }
            _ => Lifetime::Persistent,
        }
    }
}

#[derive(Default)]
pub(super) struct History {
    pub patterns: Vec<Pattern>,
    by_hash: FxHashMap<u64, usize>,
    uses: usize,
    pub frames: usize,
    pub skipped: usize,
    /// The textures that were dropped since the last frame with a render pass began.
    dropped: Vec<Rc<Object>>,
}

impl History {
    pub fn add(&mut self, Stretch { ops, dropped }: Stretch, presented: Option<Rc<Object>>) {
        if ops.iter().any(|op| op.kind == PassKind::Unknown) {
            self.patterns.iter_mut().for_each(|pattern| pattern.precedes_unknown = true);
        }
        if ops.iter().all(|op| op.uses.is_empty()) {
            return;
        }
        self.frames += 1;
        let (mut objects, mut indices) = (Vec::new(), FxHashMap::default());
        let wiring = Vec::from_iter(ops.iter().flat_map(|op| &op.uses).map(|used| {
            *indices.entry(used.piece.object.serial).or_insert_with(|| {
                objects.push(used.piece.object.clone());
                objects.len() - 1
            })
        }));
        let presented = presented.and_then(|texture| indices.get(&texture.serial).copied());
        let hash = hash_of((&ops, &wiring, presented));
        let has_room =
            self.patterns.len() < MAX_DISTINCT_FRAMES && self.uses + wiring.len() <= MAX_USES;
        if has_room && !self.by_hash.contains_key(&hash) {
            self.uses += wiring.len();
            self.by_hash.insert(hash, self.patterns.len());
            self.patterns.push(Pattern {
                ops: Vec::new(),
                objects: objects.iter().map(|object| (object.clone(), Fate::default())).collect(),
                first: self.frames,
                count: 0,
                size: [1, 1],
                precedes_unknown: false,
            });
        }
        let pattern = self.by_hash.get(&hash).copied();
        let seat = |object: &Object| Some((pattern?, indices[&object.serial]));
        for op in &ops {
            // A pass finds all that it reads before it writes.
            op.uses.iter().for_each(|used| self.find(op, used, seat(&used.piece.object)));
            op.uses.iter().for_each(|used| self.leave(used, seat(&used.piece.object)));
        }
        for object in &objects {
            self.close(object, seat(object));
        }
        // A program drops everything as it exits, which proves nothing. So a drop waits for more drawing.
        if ops.iter().any(Op::is_render_pass) {
            std::mem::take(&mut self.dropped).iter().for_each(|texture| self.retire(texture));
            self.dropped = dropped;
        }
        let Some(pattern) = pattern.map(|index| &mut self.patterns[index]) else {
            return self.skipped += 1;
        };
        pattern.count += 1;
        if pattern.count == 1 {
            pattern.ops = ops;
            pattern.find_picture(presented, &indices);
        }
    }

    /// Every place that a finding can point at.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.patterns.iter().flat_map(|pattern| &pattern.ops).flat_map(|op| {
            let ops = op.uses.iter().filter_map(Use::ops).flat_map(|ops| [ops.load.1, ops.store.1]);
            op.uses.iter().map(|used| used.piece.object.place).chain(ops).chain([op.place])
        })
    }

    fn note(&mut self, seat: Option<Seat>, change: impl FnOnce(&mut Fate)) {
        if let Some((pattern, index)) = seat {
            change(&mut self.patterns[pattern].objects[index].1);
        }
    }

    /// Notes what `used` takes in from earlier frames.
    fn find(&mut self, op: &Op, used: &Use, seat: Option<Seat>) {
        let (object, is_vague) = (&used.piece.object, used.piece.span.is_vague);
        self.note(seat, |fate| fate.is_vague |= is_vague);
        let shows = match used.how {
            _ if used.piece.is_material() => return,
            _ if is_vague => true,
            How::Attach(_, Some(ops)) if ops.load.0 != Load::Load => return,
            How::Resolve | How::Overwrite => return,
            How::Attach(Slot::Color(at), _) => {
                !op.screen.as_ref().is_some_and(|s| s.covers[at as usize])
            }
            How::Attach(..) | How::Read | How::Write => true,
        };
        let past = object.past.borrow();
        for part in used.parts() {
            let is_carried = match past.writes.get(&part) {
                Some(write) if write.frame == self.frames => false,
                Some(write) if write.is_discarded => {
                    let is_misread =
                        shows && !is_vague && part.2 == Plane::Main && op.surely_reads(used);
                    self.note(write.seat, |fate| fate.is_read_after_discard |= is_misread);
                    true
                }
                Some(write) => {
                    self.note(write.seat, |fate| fate.carry(shows));
                    true
                }
                // A window's texture starts empty. Others may be filled where the trace cannot see.
                None => part.2 == Plane::Main && !object.texture.is_some_and(|t| t.is_surface),
            };
            if is_carried {
                self.note(seat, |fate| fate.carry(shows));
            }
        }
    }

    /// Notes what `used` leaves, and what that ends.
    fn leave(&mut self, used: &Use, seat: Option<Seat>) {
        if !used.writes() || used.piece.is_material() {
            return;
        }
        let is_discarded = used.ops().is_some_and(|ops| ops.store.0 == Store::Discard)
            && !used.piece.span.is_vague;
        let write = Write { frame: self.frames, seat, is_discarded };
        for part in used.parts() {
            let ended = used.piece.object.past.borrow_mut().writes.insert(part, write);
            if let Some(ended) = ended.filter(|ended| ended.frame != write.frame) {
                self.end(part, ended);
            }
        }
    }

    fn end(&mut self, part: Part, write: Write) {
        self.note(write.seat, |fate| {
            _ = fate.stored.entry(part).and_modify(|is_ended| *is_ended = true)
        });
    }

    /// Notes what the frame leaves in `object`.
    fn close(&mut self, object: &Object, seat: Option<Seat>) {
        let (mut past, frame) = (object.past.borrow_mut(), self.frames);
        past.frames += 1;
        past.first = past.first.or(seat);
        let left =
            past.writes.iter().filter(|(_, write)| write.frame == frame && !write.is_discarded);
        self.note(seat, |fate| {
            left.for_each(|(&part, _)| _ = fate.stored.entry(part).or_default())
        });
    }

    fn retire(&mut self, texture: &Object) {
        let mut past = texture.past.borrow_mut();
        past.writes.iter().for_each(|(&part, &write)| self.end(part, write));
        // A texture may be destroyed and then dropped, and counts once.
        let seat = past.first.take().filter(|_| past.frames == 1);
        self.note(seat, |fate| fate.throwaways += 1);
    }
}

impl Fate {
    fn carry(&mut self, shows: bool) {
        self.is_carried = true;
        self.is_needed |= shows;
    }
}

impl Pattern {
    /// Finds what the frame is for, and so its size.
    fn find_picture(&mut self, presented: Option<usize>, indices: &FxHashMap<u64, usize>) {
        if let Some((surface, fate)) = presented.map(|index| &mut self.objects[index]) {
            fate.is_presented = true;
            self.size = surface.texture.map_or(self.size, |texture| texture.size);
            return;
        }
        // Without a window, the picture may leave by a way that no trace shows, as a shared texture
        // does. So each image that the frame makes and does not read may be it, and so may the last.
        let uses = || self.ops.iter().flat_map(|op| &op.uses);
        let index = |used: &Use| indices[&used.piece.object.serial];
        let is_image = |texture: Texture| {
            texture.samples == 1 && texture.format.is_some_and(|format| format.has_color_aspect())
        };
        let made = || uses().filter(|used| used.writes() && used.piece.object.texture.is_some());
        let images = || made().filter(|used| used.piece.object.texture.is_some_and(is_image));
        let inputs =
            self.ops.iter().filter(|op| op.kind != PassKind::Readback).flat_map(|op| &op.uses);
        let read = FxHashSet::from_iter(inputs.filter(|used| !used.writes()).map(index));
        let unread = images().filter(|used| !read.contains(&index(used)));
        let results = Vec::from_iter(unread.chain(images().next_back()));
        let pixels = |used: &&Use| used.piece.size().map(u64::from).iter().product::<u64>();
        // The only result may be a thumbnail or a histogram, and then the largest image is a better guess.
        let largest = images().max_by_key(pixels).or(made().max_by_key(pixels));
        let is_large = |used: &&Use| Some(pixels(used) * 8) >= largest.as_ref().map(pixels);
        let picture = results.iter().copied().max_by_key(pixels).filter(is_large).or(largest);
        self.size = picture.map_or(self.size, |used| used.piece.size());
        for result in Vec::from_iter(results.into_iter().map(index)) {
            self.objects[result].1.is_result = true;
        }
    }
}
