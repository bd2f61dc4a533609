//! The user's code for each pass of a frame, in memory that the next frame uses again.

use std::cell::RefCell;
use std::marker::PhantomData;

use bumpalo::Bump;
use bumpalo::boxed::Box;
use tilewise_lint::frame::Pass;
use tilewise_lint::{Id, Table};

use crate::readback::Delivery;
use crate::{Draw, DrawPass, RawPass, Record};

type DrawFn<'a> = dyn FnMut(&mut DrawPass<'_>) + 'a;
type RecordFn<'a> = dyn FnMut(&mut RawPass<'_>) + 'a;

/// Its lifetimes are erased. [`Callbacks`] keeps them, and lends nothing for longer than itself.
enum Callback {
    Draw(Box<'static, DrawFn<'static>>),
    Record(Box<'static, RecordFn<'static>>),
    Readback(Delivery),
}

/// The memory of [`Callbacks`], between frames.
#[derive(Default)]
pub(crate) struct Spare {
    /// First, so that they are dropped before the arena that they lie in.
    all: Table<Pass, Option<Callback>>,
    arena: Bump,
}

// SAFETY: it holds callbacks only inside `Callbacks`, which is not `Send`.
unsafe impl Send for Spare {}

/// The code of passes that borrow for `'a`.
#[derive(Default)]
pub(crate) struct Callbacks<'a> {
    memory: Spare,
    /// The cell keeps `'a` from being shortened.
    borrows: PhantomData<RefCell<DrawFn<'a>>>,
}

impl<'a> Callbacks<'a> {
    pub fn new(memory: Spare) -> Self {
        Self { memory, borrows: PhantomData }
    }

    /// Drops the passes, and gives the memory back.
    pub fn finish(mut self) -> Spare {
        self.memory.all.clear();
        self.memory.arena.reset();
        self.memory
    }

    fn set(&mut self, pass: Id<Pass>, callback: Callback) {
        self.memory.all.resize_with(pass.index() + 1, || None);
        self.memory.all[pass] = Some(callback);
    }

    pub fn add_draw(&mut self, id: Id<Pass>, mut pass: impl Draw + 'a) {
        let code: *mut DrawFn<'a> =
            self.memory.arena.alloc(move |draws: &mut DrawPass<'_>| pass.draw(draws));
        // SAFETY: nothing else owns the closure. The box goes before the arena is reset, and within `'a`.
        let code = unsafe {
            Box::from_raw(std::mem::transmute::<*mut DrawFn<'a>, *mut DrawFn<'static>>(code))
        };
        self.set(id, Callback::Draw(code));
    }

    pub fn add_record(&mut self, id: Id<Pass>, mut pass: impl Record + 'a) {
        let code: *mut RecordFn<'a> =
            self.memory.arena.alloc(move |raw: &mut RawPass<'_>| pass.record(raw));
        // SAFETY: as above.
        let code = unsafe {
            Box::from_raw(std::mem::transmute::<*mut RecordFn<'a>, *mut RecordFn<'static>>(code))
        };
        self.set(id, Callback::Record(code));
    }

    pub fn add_readback(&mut self, id: Id<Pass>, delivery: Delivery) {
        self.set(id, Callback::Readback(delivery));
    }

    pub fn draw(&mut self, pass: Id<Pass>) -> Option<&mut DrawFn<'a>> {
        match self.memory.all.get_mut(pass.index())? {
            Some(Callback::Draw(code)) => Some(&mut **code),
            _ => None,
        }
    }

    pub fn record(&mut self, pass: Id<Pass>) -> Option<&mut RecordFn<'a>> {
        match self.memory.all.get_mut(pass.index())? {
            Some(Callback::Record(code)) => Some(&mut **code),
            _ => None,
        }
    }

    pub fn take_readback(&mut self, pass: Id<Pass>) -> Option<Delivery> {
        match self.memory.all.get_mut(pass.index())?.take()? {
            Callback::Readback(delivery) => Some(delivery),
            _ => None,
        }
    }
}
