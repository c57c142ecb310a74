//! The subsumption index: for each discrete state, the zones of which none subsumes another.
//!
//! Whoever keeps the discrete states keeps a *head* for each: one word, which starts as zero, and a
//! second if its members are to have labels. A head holds an only zone itself. Several go in a list,
//! each beside its [`Signature`], which rejects most comparisons without reading the zone.

use borsh::{BorshDeserialize, BorshSerialize};
use bytemuck::{cast_slice, cast_slice_mut};

use super::arena::Arena;
use crate::zone::{Order, Signature, sift};

/// Names a zone, in [`Self::BITS`] bits. Whoever keeps the zones gives it a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ZoneId(pub u32);

impl ZoneId {
    pub const BITS: u32 = 30;
}

/// A zone of an antichain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub zone: ZoneId,
    pub is_explored: bool,
    /// Zero, unless the head has a second word.
    pub label: u64,
}

/// A zone that is offered to an antichain, or sought in one.
pub(crate) trait Newcomer {
    /// How it compares with a stored zone.
    fn compare(&self, stored: ZoneId) -> Order;
    /// Its signature in a list that began with the pivot.
    fn signature(&self, pivot: ZoneId) -> Signature;
    /// The pivot's own signature in such a list.
    fn signature_of(&self, pivot: ZoneId) -> Signature;

    fn sift(&self, signatures: &[Signature], own: Signature) -> (u64, u64) {
        sift(signatures, own)
    }
}

/// What a head holds: an only member, or the class and the start of a list.
const ONLY: u64 = 1 << 62;
const LIST: u64 = 1 << 63;
const CLASS_BITS: u32 = 6;
/// Beside a zone's id, marks a member that has been explored.
const EXPLORED: u32 = 1 << 31;

#[inline(always)]
fn member(marked: u32, label: u64) -> Member {
    Member {
        zone: ZoneId(marked & !EXPLORED),
        is_explored: marked & EXPLORED != 0,
        label,
    }
}

#[inline(always)]
fn only(head: &[u64]) -> Member {
    member(head[0] as u32, head.get(1).copied().unwrap_or(0))
}

/// The bits that are set, from the highest.
#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let highest = bits.checked_ilog2()?;
        bits ^= 1 << highest;
        Some(highest as usize)
    })
}

/// Where a list lies: a word with its pivot and its length, then room for so many signatures, for
/// as many marked ids, and for as many labels if it has those.
#[derive(Clone, Copy)]
struct List {
    start: usize,
    class: usize,
    capacity: usize,
    is_labelled: bool,
}

impl List {
    /// The capacities are 2, 4, 6, 8, 12, 16, 24 and so on.
    #[inline(always)]
    fn new(start: usize, class: usize, is_labelled: bool) -> Self {
        Self {
            start,
            class,
            capacity: (3 - class % 2) << class.div_ceil(2) & !1,
            is_labelled,
        }
    }

    #[inline(always)]
    fn of(head: &[u64]) -> Option<Self> {
        let word = head[0].checked_sub(LIST)? as usize;
        let class = word % (1 << CLASS_BITS);
        Some(Self::new(word >> CLASS_BITS, class, head.len() > 1))
    }

    #[inline(always)]
    fn head(self) -> u64 {
        LIST | (self.start << CLASS_BITS | self.class) as u64
    }

    #[inline(always)]
    fn signatures(self) -> usize {
        self.start + 1
    }

    #[inline(always)]
    fn ids(self) -> usize {
        self.signatures() + self.capacity
    }

    #[inline(always)]
    fn labels(self) -> usize {
        self.ids() + self.capacity / 2
    }

    fn words(self) -> usize {
        self.labels() - self.start + if self.is_labelled { self.capacity } else { 0 }
    }
}

/// The lists of many heads.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Antichains {
    words: Arena<u64>,
    /// For each class, the start of a vacant list plus one; or 0. Its first word names the next.
    vacant: Vec<u64>,
    vacant_words: usize,
    #[borsh(skip)]
    doomed: Vec<usize>,
    #[borsh(skip)]
    retired: Vec<Member>,
}

impl Antichains {
    #[inline(always)]
    fn header(&self, list: List) -> (ZoneId, usize) {
        let word = self.words[list.start];
        (ZoneId((word >> 32) as u32), word as u32 as usize)
    }

    #[inline(always)]
    fn ids(&self, list: List) -> &[u32] {
        cast_slice(&self.words[list.ids()..list.labels()])
    }

    #[inline(always)]
    fn ids_mut(&mut self, list: List) -> &mut [u32] {
        cast_slice_mut(&mut self.words[list.ids()..list.labels()])
    }

    #[inline(always)]
    fn member(&self, list: List, index: usize) -> Member {
        let label = list.is_labelled.then(|| self.words[list.labels() + index]);
        member(self.ids(list)[index], label.unwrap_or(0))
    }

    /// The bytes of the lists that have been outgrown, and that no other has moved into.
    pub fn vacant_bytes(&self) -> usize {
        self.vacant_words * size_of::<u64>()
    }

    /// Asks for a head's list. Gives its zone instead, if it has only one.
    #[inline(always)]
    pub fn prefetch(&self, head: &[u64]) -> Option<ZoneId> {
        let Some(list) = List::of(head) else {
            return Some(only(head).zone);
        };
        self.words.prefetch(list.start);
        self.words.prefetch(list.start + 8);
        self.words.prefetch(list.ids());
        None
    }

    #[inline]
    pub fn len(&self, head: &[u64]) -> usize {
        List::of(head).map_or(usize::from(head[0] != 0), |list| self.header(list).1)
    }

    pub fn members(&self, head: &[u64]) -> impl Iterator<Item = Member> {
        let list = List::of(head);
        (0..self.len(head)).map(move |index| list.map_or(only(head), |it| self.member(it, index)))
    }

    /// The place of a zone in a list. The newest are the likeliest to be asked for.
    #[inline]
    fn position(&self, list: List, zone: ZoneId) -> Option<usize> {
        let ids = &self.ids(list)[..self.header(list).1];
        let is_it = |&marked: &u32| marked & !EXPLORED == zone.0;
        // A test of a whole chunk has no branch, and so is done in vector registers.
        let (first, chunks) = ids.as_rchunks::<32>();
        let has_it = |chunk: &[u32; 32]| chunk.iter().fold(false, |any, it| any | is_it(it));
        let (start, ids) = match chunks.iter().rposition(has_it) {
            Some(chunk) => (first.len() + 32 * chunk, &chunks[chunk][..]),
            None => (0, first),
        };
        Some(start + ids.iter().rposition(is_it)?)
    }

    pub fn contains(&self, head: &[u64], zone: ZoneId) -> bool {
        match List::of(head) {
            Some(list) => self.position(list, zone).is_some(),
            None => head[0] != 0 && only(head).zone == zone,
        }
    }

    /// Marks a zone as explored, and gives whether it is a member still. Zones mostly leave in the
    /// order in which they came, so `likely` is where the next may be.
    #[inline]
    pub fn set_explored(&mut self, head: &mut [u64], zone: ZoneId, likely: &mut usize) -> bool {
        let Some(list) = List::of(head) else {
            let is_member = self.contains(head, zone);
            head[0] |= if is_member { EXPLORED.into() } else { 0 };
            return is_member;
        };
        let is_there = *likely < self.header(list).1 && self.ids(list)[*likely] == zone.0;
        let index = if is_there {
            Some(*likely)
        } else {
            self.position(list, zone)
        };
        index.is_some_and(|index| {
            *likely = index + 1;
            self.ids_mut(list)[index] |= EXPLORED;
            true
        })
    }

    /// Whether a member that passes the test subsumes a newcomer.
    pub fn subsumes(
        &self,
        head: &[u64],
        newcomer: &impl Newcomer,
        counts: impl Fn(Member) -> bool,
    ) -> bool {
        let subsumes = |member: Member| counts(member) && newcomer.compare(member.zone).below;
        let Some(list) = List::of(head) else {
            return head[0] != 0 && subsumes(only(head));
        };
        let (pivot, len) = self.header(list);
        let own = newcomer.signature(pivot);
        let chunks = self.words[list.signatures()..][..len].chunks(64);
        chunks.enumerate().rev().any(|(chunk, signatures)| {
            let above = newcomer.sift(signatures, own).0;
            ones(above).any(|index| subsumes(self.member(list, chunk * 64 + index)))
        })
    }

    /// Gives a member that subsumes a newcomer. If none does, [retires](Self::retired) those that
    /// it subsumes, and gives the signature with which it must now be [pushed](Self::push).
    #[inline(always)]
    pub fn offer(&mut self, head: &mut [u64], new: &impl Newcomer) -> Result<Signature, Member> {
        self.retired.clear();
        if let Some(list) = List::of(head) {
            return self.offer_to_list(list, new);
        }
        if head[0] == 0 {
            return Ok(0);
        }
        let only = only(head);
        let order = new.compare(only.zone);
        if order.below {
            return Err(only);
        }
        if order.above {
            self.retired.push(only);
            head[0] = 0;
            return Ok(0);
        }
        head[0] = self.allocate(0, head.len() > 1, only.zone).head();
        self.push(head, new.signature_of(only.zone), only);
        Ok(new.signature(only.zone))
    }

    #[inline]
    fn offer_to_list(&mut self, list: List, new: &impl Newcomer) -> Result<Signature, Member> {
        let (pivot, len) = self.header(list);
        let own = new.signature(pivot);
        let signatures = &self.words[list.signatures()..][..len];
        let ids: &[u32] = cast_slice(&self.words[list.ids()..list.labels()]);
        let order = |index: usize| new.compare(ZoneId(ids[index] & !EXPLORED));
        self.doomed.clear();
        // The newest come first: they are the likeliest to subsume, and the last to be removed.
        for (chunk, signatures) in signatures.chunks(64).enumerate().rev() {
            let (above, below) = new.sift(signatures, own);
            let indices = |bits| ones(bits).map(move |index| chunk * 64 + index);
            if let Some(index) = indices(above).find(|&index| order(index).below) {
                return Err(self.member(list, index));
            }
            self.doomed.extend(indices(below));
        }
        self.doomed.retain(|&index| order(index).above);
        for index in 0..self.doomed.len() {
            let (doomed, last) = (self.doomed[index], len - 1 - index);
            self.retired.push(self.member(list, doomed));
            let signature = self.words[list.signatures() + last];
            self.put(list, doomed, signature, self.member(list, last));
        }
        self.words[list.start] -= self.doomed.len() as u64;
        Ok(own)
    }

    /// The members that the last offer took out.
    #[inline(always)]
    pub fn retired(&self) -> &[Member] {
        &self.retired
    }

    #[inline(always)]
    fn put(&mut self, list: List, index: usize, signature: Signature, member: Member) {
        self.words[list.signatures() + index] = signature;
        self.ids_mut(list)[index] = member.zone.0 | if member.is_explored { EXPLORED } else { 0 };
        if list.is_labelled {
            self.words[list.labels() + index] = member.label;
        }
    }

    /// Adds a member, which has just been [offered](Self::offer).
    #[inline(always)]
    pub fn push(&mut self, head: &mut [u64], signature: Signature, member: Member) {
        let Some(mut list) = List::of(head) else {
            debug_assert!(head[0] == 0 && !member.is_explored);
            head[0] = ONLY | u64::from(member.zone.0);
            if let [_, label] = head {
                *label = member.label;
            }
            return;
        };
        let len = self.header(list).1;
        if len == list.capacity {
            list = self.enlarge(list);
            head[0] = list.head();
        }
        self.put(list, len, signature, member);
        self.words[list.start] += 1;
    }

    /// Moves a full list to one of the next class.
    fn enlarge(&mut self, old: List) -> List {
        let new = self.allocate(old.class + 1, old.is_labelled, ZoneId(0));
        self.words.copy_within(old.start..old.ids(), new.start);
        self.words.copy_within(old.ids()..old.labels(), new.ids());
        (self.words).copy_within(old.labels()..old.start + old.words(), new.labels());
        let next = std::mem::replace(&mut self.vacant[old.class], old.start as u64 + 1);
        self.words[old.start] = next;
        self.vacant_words += old.words();
        new
    }

    /// An empty list.
    fn allocate(&mut self, class: usize, is_labelled: bool, pivot: ZoneId) -> List {
        self.vacant.resize(self.vacant.len().max(class + 1), 0);
        let mut list = List::new(self.words.len(), class, is_labelled);
        match self.vacant[class].checked_sub(1) {
            Some(start) => {
                list.start = start as usize;
                self.vacant[class] = self.words[list.start];
                self.vacant_words -= list.words();
            }
            None => _ = self.words.lengthen(list.words()),
        }
        self.words[list.start] = u64::from(pivot.0) << 32;
        list
    }

    /// Takes over a head from other lists, in as little room as it needs and with new ids.
    pub fn adopt(
        &mut self,
        head: &mut [u64],
        old: &Self,
        rename: &mut dyn FnMut(ZoneId) -> ZoneId,
    ) {
        let Some(from) = List::of(head) else {
            if head[0] != 0 {
                let zone = only(head).zone;
                head[0] ^= u64::from(zone.0 ^ rename(zone).0);
            }
            return;
        };
        let (pivot, len) = old.header(from);
        let fits = |&class: &usize| List::new(0, class, false).capacity >= len;
        let class = (0..from.class).find(fits).unwrap_or(from.class);
        let list = self.allocate(class, from.is_labelled, rename(pivot));
        for index in 0..len {
            let mut member = old.member(from, index);
            member.zone = rename(member.zone);
            self.put(list, index, old.words[from.signatures() + index], member);
        }
        self.words[list.start] += len as u64;
        head[0] = list.head();
    }
}
