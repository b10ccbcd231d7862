//! Numbers the ids of an edge list in order of first appearance.
//!
//! Cache misses take most of the time of a large file. So small numbers index a table, and other ids are packed into
//! the hash table's own keys where they fit, which saves following a pointer to compare them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::rows::leading_number;
use crate::formats::scan::{self, Fault, Parsed, quote};

/// Past this many ids, a graph was not typed, and looking for slips would cost seconds.
const MAX_COMPARED: usize = 100_000;

/// Each slot holds one more than a node's index, or 0 for an id not yet seen.
pub struct Nodes<'a> {
    pub ids: Vec<String>,
    /// The line and index of the first id that is not a number.
    first_text: Option<(usize, usize)>,
    texts: usize,
    /// Zeroed memory costs nothing until it is touched.
    small: Vec<u32>,
    /// Larger numbers, and short texts with their length in the top byte.
    packed: HashMap<u128, u32, BuildHasherDefault<Folded>>,
    long: HashMap<Cow<'a, str>, u32>,
}

impl<'a> Nodes<'a> {
    /// The table is no larger than the file, whatever numbers that holds.
    pub fn for_file_of(bytes: usize) -> Self {
        let small = vec![0; bytes / size_of::<u32>()];
        Self { ids: Vec::new(), first_text: None, texts: 0, small, packed: HashMap::default(), long: HashMap::new() }
    }

    pub fn by_number(&mut self, number: u64) -> u32 {
        self.numbered(number, || number.to_string())
    }

    /// `7` and `7.0` are one node, as data frames write either. `007` is another, as codes differ by their zeros.
    pub fn by_field(&mut self, line: usize, field: Cow<'a, str>) -> Parsed<u32> {
        let number = match leading_number(field.as_bytes()) {
            Some((number, [])) => Some(number),
            Some((_, [b'.', ..])) => scan::whole(&field),
            _ => None,
        };
        if let Some(number) = number {
            return Ok(self.numbered(number, || field.into_owned()));
        }
        let slot = match field.len() {
            0 => return Err(Fault::at(line, "an edge needs two nodes, and one is empty")),
            length @ ..16 => {
                let bytes = field.bytes().fold(0, |key, byte| key << 8 | u128::from(byte));
                self.packed.entry((length as u128) << 120 | bytes).or_insert(0)
            }
            _ => self.long.entry(field.clone()).or_insert(0),
        };
        if *slot == 0 {
            check_text(line, &field)?;
            self.first_text.get_or_insert((line, self.ids.len()));
            self.texts += 1;
            self.ids.push(field.into_owned());
            *slot = self.ids.len() as u32;
        }
        Ok(*slot - 1)
    }

    fn numbered(&mut self, number: u64, spelling: impl FnOnce() -> String) -> u32 {
        let slot = match usize::try_from(number).ok().and_then(|number| self.small.get_mut(number)) {
            Some(slot) => slot,
            None => self.packed.entry(number.into()).or_insert(0),
        };
        if *slot == 0 {
            self.ids.push(spelling());
            *slot = self.ids.len() as u32;
        }
        *slot - 1
    }

    /// Notes the ids that may be slips: a word among numbers, or one name typed in two ways.
    pub fn note_doubts(&self, notes: &mut Vec<String>) {
        let Some((line, index)) = self.first_text else { return };
        if 2 * self.texts < self.ids.len() {
            let id = quote(&self.ids[index]);
            notes.push(format!("most ids are plain numbers, but {id} on line {line} is not; it is read as a node too"));
        }
        let mut seen = HashMap::new();
        let twins = self.ids.iter().take(MAX_COMPARED).find_map(|id| {
            let loose = id.trim_end_matches('.').split_whitespace().collect::<String>().to_lowercase();
            seen.insert(loose, id).map(|earlier| [earlier, id].map(|id| quote(id)))
        });
        if let Some([a, b]) = twins {
            notes
                .push(format!("ids that differ only in case, spacing or a full stop are different nodes: {a} and {b}"));
        }
    }
}

fn check_text(line: usize, id: &str) -> Parsed<()> {
    if id.contains(char::REPLACEMENT_CHARACTER) {
        // Ids that differ only in the lost letters would become one node.
        return Err(Fault::at(line, format!("the id {} is not UTF-8: save the file as UTF-8", quote(id))));
    } else if id.contains(|c: char| c.is_control() && c != '\t') {
        return Err(Fault::at(line, format!("the id {} holds a line break or a control character", quote(id))));
    }
    Ok(())
}

/// Multiplies by the golden ratio and folds the halves of the product together, which mixes a word in a few cycles.
#[derive(Default)]
struct Folded(u64);

impl Hasher for Folded {
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(size_of::<u64>()) {
            let mut word = [0; size_of::<u64>()];
            word[..chunk.len()].copy_from_slice(chunk);
            let product = u128::from(self.0 ^ u64::from_ne_bytes(word)) * 0x9e37_79b9_7f4a_7c15;
            self.0 = product as u64 ^ (product >> 64) as u64;
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
