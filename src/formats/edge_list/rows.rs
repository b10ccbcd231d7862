//! Splits text into rows of fields. A CSV library would do for one separator, but not for runs of blanks, for comments
//! of two kinds, or for a quotation mark that is never closed, which must be an error.

use std::borrow::Cow;

use crate::formats::scan::{self, Fault, Parsed};

/// The separator that stands for any run of spaces and tabs.
pub const BLANKS: u8 = b' ';

pub type Fields<'a> = Vec<Cow<'a, str>>;

/// A cursor that stands at the start of a line between calls.
#[derive(Clone)]
pub struct Rows<'a> {
    rest: &'a str,
    separator: u8,
    /// The bytes at which an unquoted field ends.
    stops: [bool; 256],
    /// The line that the cursor is on.
    pub line: usize,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let mut stops = [false; 256];
        for stop in [b'\n', b'\r', separator, if separator == BLANKS { b'\t' } else { separator }] {
            stops[usize::from(stop)] = true;
        }
        Self { rest: text, separator, stops, line: 1 }
    }

    /// The text from the cursor on.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    pub fn skip_line(&mut self) {
        self.advance_to(|byte| matches!(byte, b'\n' | b'\r'));
        self.rest = &self.rest[scan::line_ending(self.rest.as_bytes())..];
        self.line += 1;
    }

    /// Reads the row into `fields`. Among blanks, a `#` or a NetworkX `{…}` after two fields ends it.
    pub fn read(&mut self, fields: &mut Fields<'a>) -> Parsed<()> {
        fields.clear();
        loop {
            self.skip_blanks();
            match self.rest.as_bytes() {
                [] | [b'\n' | b'\r', ..] if self.separator == BLANKS => break,
                [b'#' | b'%' | b'{', ..] if self.separator == BLANKS && fields.len() >= 2 => break,
                [b'"', ..] => fields.push(self.quoted()?),
                _ => fields.push(Cow::Borrowed(self.unquoted())),
            }
            match self.rest.as_bytes().first() {
                None | Some(b'\n' | b'\r') => break,
                _ => self.rest = &self.rest[1..],
            }
        }
        self.skip_line();
        Ok(())
    }

    /// Moves past whole lines that were read in another way.
    pub fn skip(&mut self, bytes: usize, lines: usize) {
        self.rest = &self.rest[bytes..];
        self.line += lines;
    }

    fn advance_to(&mut self, is_end: impl Fn(u8) -> bool) -> &'a str {
        let passed;
        (passed, self.rest) = self.rest.split_at(self.rest.bytes().position(is_end).unwrap_or(self.rest.len()));
        passed
    }

    fn skip_blanks(&mut self) {
        let tabs_pad = self.separator != b'\t';
        self.advance_to(|byte| !(byte == b' ' || (byte == b'\t' && tabs_pad)));
    }

    fn unquoted(&mut self) -> &'a str {
        let end = self.rest.bytes().position(|byte| self.stops[usize::from(byte)]).unwrap_or(self.rest.len());
        let field;
        (field, self.rest) = self.rest.split_at(end);
        match field.as_bytes() {
            [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => field,
            _ => field.trim_matches(scan::is_padding),
        }
    }

    fn quoted(&mut self) -> Parsed<Cow<'a, str>> {
        let inside = &self.rest[1..];
        let mut end = 0;
        loop {
            end += inside[end..].find('"').ok_or_else(|| Fault::at(self.line, "a quotation mark is never closed"))?;
            if !inside[end + 1..].starts_with('"') {
                break;
            }
            end += 2;
        }
        let field = &inside[..end];
        self.rest = &inside[end + 1..];
        if !self.unquoted().is_empty() {
            return Err(Fault::at(
                self.line,
                "text follows a closing quotation mark; inside quotes, write one as \"\"",
            ));
        }
        let mut lines = Rows { rest: field, line: 0, ..*self };
        while lines.rest.contains(['\n', '\r']) {
            lines.skip_line();
        }
        self.line += lines.line;
        let field = field.trim();
        Ok(if field.contains('"') { Cow::Owned(field.replace("\"\"", "\"")) } else { Cow::Borrowed(field) })
    }
}

/// The number that `bytes` starts with and what follows, if printing the number gives the same digits.
#[inline(always)]
pub fn leading_number(bytes: &[u8]) -> Option<(u64, &[u8])> {
    const MAX_DIGITS: usize = u64::MAX.ilog10() as usize;
    let (mut number, mut digits) = bytes.first_chunk().map_or((0, 0), |&word| leading_digits(word));
    for byte in bytes[digits..].iter().take(MAX_DIGITS - digits).take_while(|byte| byte.is_ascii_digit()) {
        number = number * 10 + u64::from(byte - b'0');
        digits += 1;
    }
    (digits == 1 || (digits > 1 && bytes[0] != b'0')).then(|| (number, &bytes[digits..]))
}

/// The value and count of the digits that eight bytes start with, found in one word: pairs of digits are joined, then
/// pairs of pairs, then the halves.
#[inline(always)]
fn leading_digits(word: [u8; 8]) -> (u64, usize) {
    const BYTES: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(word) ^ (BYTES * b'0' as u64);
    let not_digits = (values | values.wrapping_add(BYTES * 6)) & (BYTES * 0xf0);
    let digits = not_digits.trailing_zeros() / 8;
    let values = values.unbounded_shl(64 - 8 * digits);
    let pairs = (values * 10 + (values >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xffff_ffff, digits as usize)
}
