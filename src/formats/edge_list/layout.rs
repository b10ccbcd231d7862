//! Works out from the first rows how an edge list is laid out: its separator, its title and header, and its columns.

use super::rows::{BLANKS, Fields, Rows};
use crate::formats::graph::WEIGHT_NAMES;
use crate::formats::scan::{self, Fault, Parsed, quote};

const SAMPLE_ROWS: usize = 200;
/// Each sampled row is split in several ways, which would take seconds on a file that is one long line.
const MAX_ROW_BYTES: usize = 64 << 10;
/// The rows that a title and a header may take together.
const PREAMBLE_ROWS: usize = 20;
/// In order of precedence: names hold commas more often than they hold semicolons or tabs.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', BLANKS];
/// What headers call the two ends, without case, punctuation, or a `node` or `id` beside them.
const ENDS: [[&str; 2]; 8] = [
    ["source", "target"],
    ["source", "destination"],
    ["src", "dst"],
    ["src", "dest"],
    ["from", "to"],
    ["start", "end"],
    ["origin", "destination"],
    ["sender", "receiver"],
];
/// Columns that mark a table of nodes, or a table of edges that has lost an end.
const NOT_ENDS: [&str; 3] = ["weight", "label", "type"];
/// Words in the names of columns that hold numbers, but no weights.
const NOT_WEIGHTS: [&str; 9] = ["id", "key", "index", "label", "type", "kind", "year", "date", "timestamp"];

pub struct Layout<'a> {
    pub separator: u8,
    /// The line of the first edge.
    pub first_line: usize,
    pub header: Option<Fields<'a>>,
    /// The columns of an edge's two ends.
    pub ends: [usize; 2],
}

pub fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%']) || line.starts_with("//")
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, notes: &mut Vec<String>) -> Parsed<Self> {
        let content = scan::lines(text).filter(|(_, line)| !is_comment(line));
        let sample: Vec<_> = content.take(SAMPLE_ROWS).collect();
        if sample.is_empty() {
            return Err(Fault::in_file("the file has only comments, and no edges"));
        }
        if let Some(&(line, _)) = sample.iter().find(|(_, row)| row.len() > MAX_ROW_BYTES) {
            return Err(Fault::at(line, "this row is past the limit of 64 KiB: an edge list has one edge per row"));
        }
        let separator = separator(&sample);
        // `scan::lines` trims, which would drop the empty cell that a leading tab stands for.
        let mut cursor = Rows::new(text, separator);
        let mut row_at = |&(number, line): &(usize, &str)| {
            while cursor.line < number {
                cursor.skip_line();
            }
            let indent = cursor.rest().find(line).unwrap_or(0);
            split(&cursor.rest()[..indent + line.len()], separator)
        };
        let rows: Vec<_> = sample.iter().map(&mut row_at).collect();

        let named = named_header(&rows, separator);
        let (title_rows, has_header) = named.map_or_else(|| preamble(&rows), |(row, _)| (row, true));
        let header = has_header.then(|| rows[title_rows].clone());
        let ends = match (named, &header) {
            (Some((_, ends)), _) => ends,
            // Data frames write their row numbers first, under an empty name.
            (None, Some(header)) if header.len() > 2 && header[0].is_empty() => [1, 2],
            _ => [0, 1],
        };
        let first_row = title_rows + usize::from(has_header);
        if named.is_none() {
            let mut names = header.iter().flat_map(|header| ends.iter().filter_map(|&end| header.get(end)));
            if let Some(name) = names.find(|name| NOT_ENDS.contains(&simplified(name).as_str())) {
                let cause =
                    format!("the column {} is not an end of an edge: name two columns source and target", quote(name));
                return Err(Fault::at(sample[title_rows].0, cause));
            }
            refuse_other_tables(sample[first_row].0, &rows[first_row..], ends)?;
        }

        notes.extend(scan::title_note(sample[..title_rows].iter().copied()));
        let (line, content) = sample[title_rows];
        if has_header && named.is_none() {
            notes.push(format!("read line {line} as a header: {}", quote(content)));
        } else if !has_header && !is_numeric(&rows[first_row]) {
            notes.push(format!(
                "found no header such as `source,target`, so line {line} is an edge: {}",
                quote(content)
            ));
        }
        Ok(Self { separator, first_line: line + usize::from(has_header), header, ends })
    }

    /// The column whose name is one of `names`, the earliest of them first.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.others().find(|(_, other)| simplified(other) == *name)).map(|(at, _)| at)
    }

    /// The column named as a weight, or else the only other one. Without a header, it is the third.
    pub fn weight_column(&self) -> Option<usize> {
        if self.header.as_ref().is_none_or(|header| filled(header) == 2) {
            return Some(2);
        }
        let has_word = |name: &str, words: &[&str]| {
            name.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word.to_lowercase().as_str()))
        };
        let holds_name = || self.others().find(|(_, name)| has_word(name, &WEIGHT_NAMES));
        let only = || {
            let mut candidates = self.others().filter(|(_, name)| !has_word(name, &NOT_WEIGHTS));
            candidates.next().filter(|_| candidates.next().is_none())
        };
        self.column(&WEIGHT_NAMES).or_else(|| Some(holds_name().or_else(only)?.0))
    }

    /// The named columns apart from the ends.
    fn others(&self) -> impl Iterator<Item = (usize, &str)> {
        let names = self.header.iter().flatten().map(|name| name.as_ref()).enumerate();
        names.filter(|&(at, name): &(usize, &str)| !self.ends.contains(&at) && !name.is_empty())
    }
}

/// A line's fields. Bad quoting gives the fields before it, and is reported if the line turns out to be an edge.
pub fn split(line: &str, separator: u8) -> Fields<'_> {
    let mut fields = Vec::new();
    _ = Rows::new(line, separator).read(&mut fields);
    fields
}

/// The number of fields up to the last that holds something.
pub fn filled(row: &Fields) -> usize {
    row.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
}

fn is_numeric(row: &Fields) -> bool {
    row.len() >= 2 && row[..2].iter().all(|field| scan::whole(field).is_some())
}

/// The separator of a header that names both ends, or else the one that most rows suggest.
fn separator(sample: &[(usize, &str)]) -> u8 {
    let of_header = |line| SEPARATORS.into_iter().find(|&separator| named_ends(&split(line, separator)).is_some());
    let named = sample.iter().take(PREAMBLE_ROWS).find_map(|(_, line)| of_header(line));
    // Rows of numbers split as well at any blank, but a header above them may have spaces in its names, or no name.
    let is_tabbed = |line: &str| line.contains('\t') && !line.contains("\t\t");
    let tabbed_header = sample.windows(2).take(PREAMBLE_ROWS).any(|pair| {
        let [above, below] = [pair[0].1, pair[1].1];
        is_tabbed(above) && !is_numeric(&split(above, BLANKS)) && is_tabbed(below) && is_numeric(&split(below, b'\t'))
    });
    named.filter(|&separator| separator != BLANKS).or(tabbed_header.then_some(b'\t')).unwrap_or_else(|| {
        let votes: Vec<_> = sample.iter().filter_map(|(_, line)| suggested_separator(line)).collect();
        // A tie goes to the later row, since titles come first.
        let count = |separator: &u8| votes.iter().filter(|&vote| vote == separator).count();
        votes.iter().copied().max_by_key(count).unwrap_or(BLANKS)
    })
}

fn suggested_separator(line: &str) -> Option<u8> {
    let words = split(line, BLANKS);
    let ends_in_comma = |word: &str| word.ends_with([',', ';']) || word.starts_with([',', ';', '|']);
    let is_plain = |word: &str| !word.contains([',', ';', '|']);
    let has_attributes = words.len() == 2 && line.ends_with('}') && words.iter().all(|word| is_plain(word));
    if is_numeric(&words) || has_attributes {
        return Some(BLANKS);
    }
    let splits = SEPARATORS.map(|separator| (separator, split(line, separator)));
    let numeric = splits.iter().find(|(separator, row)| *separator != b'\t' && is_numeric(row));
    let any = || splits.iter().find(|(_, row)| row.len() >= 2 && !row[..2].iter().any(|field| ends_in_comma(field)));
    numeric.or_else(any).map(|(separator, _)| *separator)
}

fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn named_ends(row: &Fields) -> Option<[usize; 2]> {
    let names: Vec<_> = row.iter().map(|name| simplified(name).replace("node", "").replace("id", "")).collect();
    let column = |end: &str| names.iter().position(|name| name == end);
    ENDS.iter().find_map(|[from, to]| Some([column(from)?, column(to)?]))
}

/// The row that names both ends, and their columns. In a graph of words, those names are ids, and come again.
fn named_header(rows: &[Fields], separator: u8) -> Option<(usize, [usize; 2])> {
    let candidates = rows.iter().enumerate().take(PREAMBLE_ROWS).take_while(|(_, row)| !is_numeric(row));
    // A title can hold the words too, as in "Flights from Oslo to Rome", but it is not as wide as the rows below.
    let fits = |&(at, row): &(usize, &Fields)| {
        separator != BLANKS || row.len() <= 3 || rows.get(at + 1).is_none_or(|next| next.len() == row.len())
    };
    let (at, ends) = candidates.filter(fits).find_map(|(at, row)| Some((at, named_ends(row)?)))?;
    let is_id = |name| rows[at + 1..].iter().any(|row| *row != rows[at] && row.contains(name));
    (!ends.iter().all(|&end| is_id(&rows[at][end]))).then_some((at, ends))
}

/// The number of title rows, and whether a header follows them, where no row names the ends.
fn preamble(rows: &[Fields]) -> (usize, bool) {
    let text_rows = rows.iter().position(is_numeric).filter(|&count| count <= PREAMBLE_ROWS);
    if let Some(first) = text_rows {
        let width = filled(&rows[first]);
        let (above, body) = rows.split_at(first);
        let is_id = |field: &str| body.iter().any(|row| row.iter().take(2).any(|id| id == field));
        let is_edge = |row: &Fields| filled(row) == width && row[..2].iter().any(|field| is_id(field));
        if 2 * body.iter().filter(|row| is_numeric(row)).count() > body.len() && !above.iter().any(is_edge) {
            let has_header = above.last().is_some_and(|row| filled(row) >= 2 && row.len() == rows[first].len());
            return (first - usize::from(has_header), has_header);
        }
    }
    let is_title = |row: &&Fields| filled(row) < 2;
    let title_rows = Some(rows.iter().take_while(is_title).count());
    let title_rows = title_rows.filter(|&count| count < rows.len() && count <= PREAMBLE_ROWS).unwrap_or(0);
    (title_rows, is_header_of(&rows[title_rows], &rows[title_rows + 1..]))
}

/// Whether a row of text is a header above ids that are text too.
fn is_header_of(row: &Fields, body: &[Fields]) -> bool {
    if row.len() < 2 || body.is_empty() {
        return false;
    }
    let is_number = |field: &str| scan::finite(&field.replace(',', ".")).is_some();
    let names_numbers = |column: usize| {
        row[column].starts_with(char::is_alphabetic)
            && body.iter().all(|below| below.get(column).is_some_and(|field| is_number(field)))
    };
    // `gene1,gene2` and `person_a,person_b` are headers, unless the ids below look the same.
    let [first, second] = [0, 1].map(|column| simplified(&row[column]));
    let stem = [('1', '2'), ('a', 'b')].iter().find_map(|&(one, two)| {
        first.strip_suffix(one).filter(|&stem| stem.len() > 1 && second.strip_suffix(two) == Some(stem))
    });
    let is_pair = stem.is_some_and(|stem| !body.iter().flatten().any(|id| simplified(id).starts_with(stem)));
    let is_known = NOT_ENDS.contains(&second.as_str()) && matches!(first.as_str(), "id" | "source" | "target");
    is_pair || is_known || (!row.iter().any(|field| is_number(field)) && (0..row.len()).any(names_numbers))
}

/// Tables of other things would otherwise load as graphs that mean nothing.
fn refuse_other_tables(line: usize, body: &[Fields], ends: [usize; 2]) -> Parsed<()> {
    let is_fraction = |field: &str| {
        field.contains(['.', ',']) && scan::finite(&field.replace(',', ".")).is_some_and(|value| value.fract() != 0.0)
    };
    let has_fraction = |row: &&Fields| ends.iter().any(|&end| row.get(end).is_some_and(|field| is_fraction(field)));
    if 2 * body.iter().filter(has_fraction).count() > body.len() {
        let cause = "these look like measurements, not node ids; if they are ids, name their columns source and target";
        return Err(Fault::at(line, cause));
    }
    let nodes = body[0].len().saturating_sub(ends[0]);
    let is_square =
        nodes >= 3 && (body.len() == nodes || (nodes > body.len() && body.len() + PREAMBLE_ROWS >= SAMPLE_ROWS));
    let has_empty_diagonal =
        || (ends[0]..).zip(body).all(|(at, row)| row.get(at).is_some_and(|field| scan::whole(field) == Some(0)));
    let is_binary =
        || body.iter().all(|row| row.iter().skip(ends[0]).all(|field| matches!(scan::whole(field), Some(0 | 1))));
    if is_square && (has_empty_diagonal() || is_binary()) {
        let cause = "this looks like an adjacency matrix: save it as Matrix Market, or as one edge per row";
        return Err(Fault::at(line, cause));
    }
    Ok(())
}
