//! Notes which words of device memory one core's blocks touch, to tell afterwards whether the cores
//! really were independent.

use std::collections::BTreeMap;

use super::bits::Bits;
use super::{Access, Home, Lanes, Lesson, Lessons, Observer};
use crate::alu::Form;
use crate::kernel::{AccessKind, MemoryOp};
use crate::memory::{Buffer, Memory, PerBuffer};

/// What one core has done to device memory.
pub(crate) struct Footprint<'a> {
    buffers: PerBuffer<Touched>,
    lessons: &'a Lessons,
    /// Whether a block used a flag, or an atomic that cannot wait, as it would not if it stood alone.
    communicates: bool,
    /// Whether a buffer's reads have gone unrecorded, though it is written.
    is_surprised: bool,
}

/// What has been done to one buffer.
#[derive(Default)]
struct Touched {
    /// Most buffers that are read are never written, so this says only that one was.
    is_read: bool,
    /// The words that were read, if the buffer is known to be used in place.
    read: Option<Bits>,
    written: Bits,
    /// The form of its deferred atomics.
    updates: Option<Form>,
}

impl Touched {
    fn is_surprising(&self) -> bool {
        self.is_read && self.read.is_none() && !self.written.is_empty()
    }

    /// Adds a deferred atomic, and tells whether it is like the others.
    fn add_update(&mut self, form: Form) -> bool {
        *self.updates.get_or_insert(form) == form
    }

    /// Whether anything else may have needed a deferred atomic to take effect at once.
    fn is_mixed(&self) -> bool {
        self.updates.is_some() && (self.is_read || !self.written.is_empty())
    }

    /// Adds what another core did, and tells whether neither disturbed the other.
    fn absorb(&mut self, other: &Self) -> bool {
        let reads = |one: &Self, written| one.read.as_ref().is_some_and(|it| it.meets(written));
        let are_apart = !self.written.meets(&other.written)
            && !reads(self, &other.written)
            && !reads(other, &self.written);
        self.is_read |= other.is_read;
        self.written.add(&other.written);
        if let Some(read) = &other.read {
            self.read.get_or_insert_default().add(read);
        }
        other.updates.is_none_or(|form| self.add_update(form)) && are_apart
    }
}

impl<'a> Footprint<'a> {
    pub(crate) fn new(lessons: &'a Lessons) -> Self {
        Self {
            buffers: PerBuffer::default(),
            lessons,
            communicates: false,
            is_surprised: false,
        }
    }

    /// Whether no core disturbed another. Where that cannot be told, it adds to `learned`.
    pub(crate) fn are_apart(
        cores: impl Iterator<Item = &'a Self>,
        memory: &Memory,
        learned: &mut Lessons,
    ) -> bool {
        let (mut all, mut are_apart) = (BTreeMap::<u32, Touched>::new(), true);
        for (region, touched) in cores.flat_map(|core| core.buffers.iter()) {
            are_apart &= all.entry(region).or_default().absorb(touched);
        }
        for (&region, touched) in &all {
            learned.extend(touched.is_surprising().then_some(Lesson::InPlace(region)));
            // Which thread is blamed for junk depends on the order of the updates.
            let has_junk = || {
                memory
                    .buffer_in(region)
                    .is_none_or(|buffer| !buffer.is_all_defined())
            };
            are_apart &= !(touched.is_surprising()
                || touched.is_mixed()
                || touched.updates.is_some() && has_junk());
        }
        are_apart
    }
}

impl Observer for Footprint<'_> {
    type Block = ();

    fn needs_only_one(&self, op: &MemoryOp, home: Home) -> bool {
        !matches!(home, Home::Global(region, _) if op.writes() || self.lessons.contains(&Lesson::InPlace(region)))
    }

    fn follows_private_memory(&self, (): &()) -> bool {
        false
    }

    #[inline(always)]
    fn access(&mut self, (): &mut (), _: &Lanes, access: &Access) {
        if let Home::Global(region, buffer) = access.home {
            self.note(region, buffer, access);
        }
    }

    fn objects(&self) -> bool {
        self.communicates || self.is_surprised
    }
}

impl Footprint<'_> {
    fn note(&mut self, region: u32, buffer: &Buffer, access: &Access) {
        let touched = self.buffers.entry(region, || Touched {
            read: self
                .lessons
                .contains(&Lesson::InPlace(region))
                .then(Bits::default),
            ..Touched::default()
        });
        let bits = match access.op.kind {
            AccessKind::Atomic(_, atomic) if access.is_deferred => {
                self.communicates |= !touched.add_update(atomic.form);
                None
            }
            AccessKind::Load => {
                touched.is_read = true;
                touched.read.as_mut()
            }
            AccessKind::Store | AccessKind::Atomic(..) => Some(&mut touched.written),
        };
        if let Some(bits) = bits {
            bits.set_reached(access, 2, buffer.size);
        }
        self.communicates |= access.op.is_strong() && !access.is_deferred || touched.is_mixed();
        self.is_surprised |= touched.is_surprising();
    }
}
