//! A hash table from numeric ids to nodes. Unlike the standard one, it keeps all that a look-up needs side by side,
//! and can fetch that for many look-ups at once.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

/// The node of an empty slot.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Slot {
    number: u64,
    node: u32,
}

const EMPTY: Slot = Slot { number: 0, node: NONE };

/// Linear probing over a power of two of slots, at most half of them used.
pub struct Numbers {
    slots: Vec<Slot>,
    used: usize,
    hasher: RandomState,
}

impl Numbers {
    pub fn new() -> Self {
        Self { slots: vec![EMPTY; 64], used: 0, hasher: RandomState::default() }
    }

    /// The number's node, which `new` supplies if it has none.
    pub fn get_or_insert(&mut self, number: u64, new: impl FnOnce() -> u32) -> u32 {
        if 2 * self.used >= self.slots.len() {
            let larger = vec![EMPTY; 2 * self.slots.len()];
            for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.node != NONE) {
                let at = self.probe(slot.number, self.home(slot.number));
                self.slots[at] = slot;
            }
        }
        let at = self.probe(number, self.home(number));
        if self.slots[at].node == NONE {
            self.slots[at] = Slot { number, node: new() };
            self.used += 1;
        }
        self.slots[at].node
    }

    /// Writes each number's node, or [`NONE`].
    pub fn get_all(&self, numbers: &[u64], nodes: &mut [u32]) {
        const BATCH: usize = 256;
        for (numbers, nodes) in numbers.chunks(BATCH).zip(nodes.chunks_mut(BATCH)) {
            let mut homes = [0; BATCH];
            homes.iter_mut().zip(numbers).for_each(|(home, &number)| *home = self.home(number));
            // No branch in this loop waits for memory, so the processor runs ahead and the misses overlap. A probe can
            // spill into the next cache line, so that is fetched too.
            let touch = |at: usize| self.slots[at & (self.slots.len() - 1)].number;
            std::hint::black_box(homes[..numbers.len()].iter().fold(0, |all, &at| all ^ touch(at) ^ touch(at + 2)));
            for ((&number, home), node) in numbers.iter().zip(homes).zip(nodes) {
                *node = self.slots[self.probe(number, home)].node;
            }
        }
    }

    /// The hash's top bits keep the slots in order as the table grows, so growing writes memory in sequence.
    fn home(&self, number: u64) -> usize {
        (self.hasher.hash_one(number) >> (u64::BITS - self.slots.len().trailing_zeros())) as usize
    }

    /// The slot that holds the number, or else the empty one where it belongs.
    fn probe(&self, number: u64, mut at: usize) -> usize {
        while { self.slots[at].number } != number && self.slots[at].node != NONE {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }
}
