//! Pairs that are never neighbours, however close.

#[derive(Debug)]
pub struct Exclusions {
    /// Where each particle's partners start, and where the last one's end.
    pub(super) starts: Vec<u32>,
    pub(super) partners: Vec<u32>,
}

impl Exclusions {
    /// No pair may be given twice.
    pub fn new(count: usize, pairs: &[[u32; 2]]) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.iter().flatten().for_each(|&id| starts[id as usize] += 1);
        (1..=count).for_each(|id| starts[id] += starts[id - 1]);
        let mut partners = vec![0; 2 * pairs.len()];
        for [own, other] in pairs.iter().flat_map(|&[first, second]| [[first, second], [second, first]]) {
            starts[own as usize] -= 1;
            partners[starts[own as usize] as usize] = other;
        }
        Self { starts, partners }
    }

    pub fn of(&self, id: u32) -> &[u32] {
        &self.partners[self.starts[id as usize] as usize..self.starts[id as usize + 1] as usize]
    }
}
