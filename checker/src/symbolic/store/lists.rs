//! The zones of a discrete state that has several, each with its signature.

use super::pool::ZoneId;
use crate::support::index::{Id, indices};
use crate::zone::{Signature, prefetch};

/// A stored zone, and the index of its node in the shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Member(pub u64);

impl Member {
    #[inline(always)]
    pub fn new(zone: ZoneId, node: u32) -> Self {
        Self(u64::from(zone.0) << 32 | u64::from(node))
    }

    #[inline(always)]
    pub fn zone(self) -> ZoneId {
        ZoneId((self.0 >> 32) as u32)
    }

    #[inline(always)]
    pub fn node(self) -> u32 {
        self.0 as u32
    }
}

indices! {
    /// Where a list starts in its arena.
    pub(super) ListId,
}

/// A list is a header, then its signatures, then its members, with room for `2^class` of each.
#[derive(Clone, Copy)]
pub(super) struct Header {
    /// The key that the signatures are relative to.
    pub pivot: ZoneId,
    pub len: usize,
    class: usize,
}

impl Header {
    #[inline(always)]
    fn encode(self) -> u64 {
        u64::from(self.pivot.0) << 32 | (self.len as u64) << 5 | self.class as u64
    }
}

#[derive(Default)]
pub(super) struct Lists {
    words: Vec<u64>,
    /// The vacant lists of each class.
    vacant: Vec<Vec<ListId>>,
}

impl Lists {
    #[inline(always)]
    pub fn header(&self, list: ListId) -> Header {
        let word = self.words[list];
        Header {
            pivot: ZoneId((word >> 32) as u32),
            len: (word as u32 >> 5) as usize,
            class: word as usize & 31,
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, list: ListId) {
        prefetch(self.words.as_ptr().wrapping_add(list.index()));
        prefetch(self.words.as_ptr().wrapping_add(list.index() + 8));
    }

    /// The signatures and the members.
    #[inline(always)]
    pub fn parts(&self, list: ListId, header: Header) -> (&[Signature], &[u64]) {
        let words = &self.words[list.index() + 1..];
        (
            &words[..header.len],
            &words[1 << header.class..][..header.len],
        )
    }

    fn allocate(&mut self, header: Header) -> ListId {
        self.vacant
            .resize_with(self.vacant.len().max(header.class + 1), Vec::new);
        let list = self.vacant[header.class].pop().unwrap_or_else(|| {
            let list = self.words.len();
            self.words.resize(list + 1 + (2 << header.class), 0);
            ListId::at(list)
        });
        self.words[list] = header.encode();
        list
    }

    pub fn create(&mut self, pivot: ZoneId) -> ListId {
        self.allocate(Header {
            pivot,
            len: 0,
            class: 1,
        })
    }

    /// Appends to a list, which may move.
    #[inline]
    pub fn push(&mut self, mut list: ListId, signature: Signature, member: Member) -> ListId {
        let mut header = self.header(list);
        if header.len == 1 << header.class {
            self.vacant[header.class].push(list);
            header.class += 1;
            let (old, len) = (list.index() + 1, header.len);
            list = self.allocate(header);
            self.words.copy_within(old..old + len, list.index() + 1);
            self.words
                .copy_within(old + len..old + 2 * len, list.index() + 1 + 2 * len);
        }
        let slot = list.index() + 1 + header.len;
        (self.words[slot], self.words[slot + (1 << header.class)]) = (signature, member.0);
        header.len += 1;
        self.words[list] = header.encode();
        list
    }

    /// Takes out one member, and moves the last into its place.
    #[inline]
    pub fn remove(&mut self, list: ListId, index: usize) -> Member {
        let mut header = self.header(list);
        header.len -= 1;
        let (words, capacity) = (&mut self.words[list.index()..], 1 << header.class);
        let member = Member(words[1 + capacity + index]);
        words[0] = header.encode();
        words[1 + index] = words[1 + header.len];
        words[1 + capacity + index] = words[1 + capacity + header.len];
        member
    }

    pub fn rename(&mut self, list: ListId, rename: &mut impl FnMut(ZoneId) -> ZoneId) {
        let header = self.header(list);
        let words = &mut self.words[list.index()..];
        words[0] = Header {
            pivot: rename(header.pivot),
            ..header
        }
        .encode();
        for word in &mut words[1 + (1 << header.class)..][..header.len] {
            *word = Member::new(rename(Member(*word).zone()), Member(*word).node()).0;
        }
    }
}
