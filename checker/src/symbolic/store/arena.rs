//! Arrays whose spare capacity takes no memory.
//!
//! A large arena has pages of its own, straight from the system. So it grows without a copy, leaves
//! no hole in the heap, and a page is resident only once it has been written. This is the store's
//! only unsafe code: all else indexes the slice that an arena dereferences to.
#![allow(unsafe_code)]

use std::alloc::{Layout, handle_alloc_error};
use std::io::{self, Read, Write};
use std::ops::{Deref, DerefMut};

use borsh::{BorshDeserialize, BorshSerialize};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use memmap2::MmapMut;

use crate::zone::prefetch;

/// An arena up to this size lies in the heap.
const SMALL_BYTES: usize = 16 << 10;
/// The least size of a mapping, so that an arena seldom needs a system call.
const LEAST_MAPPING: usize = 256 << 10;
/// From this size on, a huge page that is half used wastes little.
#[cfg(target_os = "linux")]
const HUGE_BYTES: usize = 16 << 20;

enum Memory<T> {
    Heap(Vec<T>),
    Pages(MmapMut),
}

/// A growing array, whose new items are zero.
pub(crate) struct Arena<T> {
    /// The start of `memory`, which holds `capacity` items. Those from `len` on are zero.
    start: *mut T,
    len: usize,
    capacity: usize,
    memory: Memory<T>,
}

// SAFETY: the pointer is into memory that the arena alone owns, as a `Vec`'s is.
unsafe impl<T: Send> Send for Arena<T> {}
// SAFETY: a shared arena gives only shared access to its items.
unsafe impl<T: Sync> Sync for Arena<T> {}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        let mut items = Vec::new();
        Self {
            start: items.as_mut_ptr(),
            len: 0,
            capacity: 0,
            memory: Memory::Heap(items),
        }
    }
}

impl<T> Deref for Arena<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `memory` holds at least `len` initialised items from `start` on.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl<T> DerefMut for Arena<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and the arena is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl<T: Pod> Arena<T> {
    /// Appends this many items, and gives them.
    #[inline(always)]
    pub fn lengthen(&mut self, more: usize) -> &mut [T] {
        let old = self.len;
        if more > self.capacity - old {
            self.grow(more);
        }
        self.len += more;
        &mut self[old..]
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.lengthen(1)[0] = item;
    }

    pub fn clear(&mut self) {
        self.fill(T::zeroed());
        self.len = 0;
    }

    /// Asks for an item that is about to be read, if there is one at this index.
    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        prefetch(self.start.wrapping_add(index));
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        let capacity = self.len.saturating_add(more).max(2 * self.capacity);
        let layout = Layout::array::<T>(capacity).expect("an arena fits the address space");
        if let Memory::Heap(items) = &mut self.memory
            && layout.size() <= SMALL_BYTES
        {
            items.resize(capacity, T::zeroed());
            (self.start, self.capacity) = (items.as_mut_ptr(), capacity);
        } else if self.map(layout.size().max(LEAST_MAPPING)).is_err() {
            handle_alloc_error(layout);
        }
    }

    /// Moves the items to a mapping of this many bytes. The system fills new pages with zeros.
    fn map(&mut self, bytes: usize) -> io::Result<()> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 4096) };
        match &mut self.memory {
            #[cfg(target_os = "linux")]
            Memory::Pages(pages) => {
                // SAFETY: the mapping is of no file, and nothing borrows from it.
                unsafe { pages.remap(bytes, memmap2::RemapOptions::new().may_move(true))? };
                if bytes >= HUGE_BYTES {
                    // A kernel without huge pages is only slower.
                    _ = pages.advise(memmap2::Advice::HugePage);
                }
            }
            _ => {
                let mut pages = MmapMut::map_anon(bytes)?;
                pages[..size_of_val(&**self)].copy_from_slice(cast_slice(self));
                self.memory = Memory::Pages(pages);
            }
        }
        if let Memory::Pages(pages) = &mut self.memory {
            (self.start, self.capacity) = (pages.as_mut_ptr().cast(), bytes / size_of::<T>());
        }
        Ok(())
    }
}

/// Gives the heap's free pages back to the system. Arenas cannot reuse what they, or the waiting
/// states, have left there, and glibc keeps it otherwise.
pub(crate) fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, under the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

impl<T: Pod> BorshSerialize for Arena<T> {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        self.len.serialize(writer)?;
        writer.write_all(cast_slice(self))
    }
}

impl<T: Pod> BorshDeserialize for Arena<T> {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Self> {
        let (mut arena, len) = (Self::default(), usize::deserialize_reader(reader)?);
        // Piece by piece, so that a wrong length meets the end of the file and not of memory.
        while arena.len < len {
            let piece = arena.lengthen((len - arena.len).min(LEAST_MAPPING));
            reader.read_exact(cast_slice_mut(piece))?;
        }
        Ok(arena)
    }
}
