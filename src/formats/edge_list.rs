//! Edge lists: one edge per row, as SNAP, KONECT, NetworkX, Gephi and spreadsheets write them.
//!
//! There is no standard, so the layout is worked out from the first rows, and a later row that does not fit it is an
//! error and never a guess.

mod layout;
mod nodes;
pub(super) mod rows;
#[cfg(test)]
mod tests;

use layout::{Layout, is_comment};
pub(super) use layout::{filled, split};
use nodes::Nodes;
use rows::{BLANKS, Fields, Rows};

use super::EdgeList;
use super::scan::{self, Fault, Parsed};

/// Plain pairs are looked up this many at a time, so that their cache misses overlap.
const BATCH: usize = 1024;

pub fn parse(text: &str, notes: &mut Vec<String>) -> Parsed<EdgeList> {
    let layout = Layout::of(text, notes)?;
    let claims = Claims::read(text, layout.first_line)?;
    let mut rows = Rows::new(text, layout.separator);
    while rows.line < layout.first_line {
        rows.skip_line();
    }
    let header = layout.header.as_ref();
    let type_column = header.and_then(|names| names.iter().position(|name| name.eq_ignore_ascii_case("type")));
    let mut widths = Widths { first: None, narrowest: usize::MAX, widest: 0 };
    let mut nodes = Nodes::for_file_of(text.len());
    let (mut edges, mut fields, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
    let (mut comments, mut first_comment) = (0, None);
    let (mut directed_rows, mut undirected_rows) = (false, false);

    while !rows.rest().is_empty() {
        if layout.ends == [0, 1] && widths.narrowest == 2 {
            pairs.extend(std::iter::from_fn(|| rows.read_number_pair()).take(BATCH));
            if !pairs.is_empty() {
                edges.extend(pairs.drain(..).map(|pair| pair.map(|number| nodes.by_number(number))));
                continue;
            }
        }
        let line = rows.line;
        let start = rows.rest().trim_start_matches([' ', '\t', '\u{feff}']);
        if is_comment(start) && !is_hashtag(start, &layout) {
            comments += 1;
            first_comment.get_or_insert(line);
            rows.skip_line();
            continue;
        }
        rows.read(&mut fields)?;
        // Files that were joined together repeat their header.
        if fields.iter().all(|field| field.bytes().all(|byte| matches!(byte, b',' | b';'))) || header == Some(&fields) {
            continue;
        }
        widths.check(line, &fields, &layout, rows.rest().is_empty() && !text.ends_with(['\n', '\r']))?;
        if let Some(kind) = type_column.and_then(|column| fields.get(column)) {
            directed_rows |= kind.eq_ignore_ascii_case("directed");
            undirected_rows |= kind.eq_ignore_ascii_case("undirected");
        }
        let [from, to] = layout.ends.map(|end| std::mem::take(&mut fields[end]));
        edges.push([nodes.by_field(line, from)?, nodes.by_field(line, to)?]);
    }

    if edges.is_empty() {
        return Err(Fault::in_file("the file has no edges"));
    }
    claims.check(edges.len() as u64, nodes.ids.len() as u64, text, notes)?;
    if widths.widest > 2 {
        let [from, to] = layout.ends.map(|end| end + 1);
        notes.push(format!("read edges from columns {from} and {to}, and ignored the others, weights included"));
    }
    if let Some(line) = first_comment {
        notes.push(format!("skipped comment lines among the edges: {comments}, from line {line}"));
    }
    nodes.note_doubts(notes);
    if directed_rows && undirected_rows {
        notes.push("ignored the Type column, which mixes directed and undirected edges".into());
    }
    let directed = if directed_rows != undirected_rows { Some(directed_rows) } else { claims.directed };
    Ok(EdgeList { ids: nodes.ids, edges, directed })
}

/// Under a CSV header, `#rust,#gpu` is an edge between two hashtags.
fn is_hashtag(start: &str, layout: &Layout) -> bool {
    let is_stop = |c: char| c.is_whitespace() || c == char::from(layout.separator);
    let tag = start.strip_prefix('#').filter(|tag| tag.starts_with(char::is_alphabetic));
    layout.header.is_some()
        && layout.separator != BLANKS
        && tag.is_some_and(|tag| tag.chars().find(|&c| is_stop(c)) == Some(char::from(layout.separator)))
}

/// The widths of the rows so far. One that differs means a separator inside a name, an adjacency list, or prose.
struct Widths {
    /// The first edge's line and width.
    first: Option<(usize, usize)>,
    narrowest: usize,
    widest: usize,
}

impl Widths {
    fn check(&mut self, line: usize, row: &Fields, layout: &Layout, unterminated: bool) -> Parsed<()> {
        let (width, needed) = (filled(row), layout.ends[0].max(layout.ends[1]) + 1);
        let (first_line, first_width) = *self.first.get_or_insert((line, row.len()));
        let fault = |cause: String| Err(Fault::at(line, format!("this row has {}{cause}", scan::columns(width))));
        if width < needed {
            let separator = match layout.separator {
                BLANKS => "spaces".into(),
                b'\t' => "tabs".into(),
                other => format!("`{}`", char::from(other)),
            };
            return fault(format!(", and an edge needs {needed}, separated by {separator}"));
        } else if unterminated && line != first_line && row.len() < self.narrowest {
            return fault(", fewer than all before it, and no line ending: the file is cut short".into());
        }
        let remedy = "put quotation marks around names that hold the separator, and a # before titles";
        // Rows may leave out a weight.
        let optional_weight = || first_width <= 3 && (width == 2 || (width == 3 && scan::finite(&row[2]).is_some()));
        match &layout.header {
            Some(header) if width > header.len() && !optional_weight() => {
                return fault(format!(", but the header has {}: {remedy}", header.len()));
            }
            None if row.len() != first_width && width != first_width && !optional_weight() => {
                return fault(format!(", but line {first_line} has {first_width}: write one edge per row, {remedy}"));
            }
            _ => {}
        }
        self.narrowest = self.narrowest.min(row.len());
        self.widest = self.widest.max(width);
        Ok(())
    }
}

/// What the comments above the edges say about the graph.
#[derive(Default)]
struct Claims {
    directed: Option<bool>,
    nodes: Option<u64>,
    /// The count and its line.
    edges: Option<(u64, usize)>,
}

impl Claims {
    fn read(text: &str, first_edge: usize) -> Parsed<Self> {
        let mut claims = Self::default();
        let above = scan::lines(text).take_while(|&(number, _)| number < first_edge);
        for (number, line) in above.filter(|(_, line)| is_comment(line)) {
            let lower = line.to_lowercase();
            let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let konect = words.first().copied().filter(|_| line.starts_with('%'));
            if konect == Some("bip") {
                let cause = "bipartite KONECT files are not supported: their two columns number different nodes";
                return Err(Fault::at(number, cause));
            }
            // SNAP heads some undirected graphs "Directed graph", and then corrects itself.
            if words.contains(&"undirected") || konect == Some("sym") {
                claims.directed = Some(false);
            } else if words.contains(&"directed") || konect == Some("asym") {
                claims.directed.get_or_insert(true);
            }
            if let ["nodes", nodes, "edges", edges] = words[..] {
                claims.nodes = scan::whole(nodes);
                claims.edges = scan::whole(edges).map(|edges| (edges, number));
            }
        }
        Ok(claims)
    }

    /// Published counts are often wrong, so too few edges are an error only in a file that also stops mid-line.
    fn check(&self, edges: u64, nodes: u64, text: &str, notes: &mut Vec<String>) -> Parsed<()> {
        match self.edges {
            Some((stated, line)) if edges < stated && !text.ends_with(['\n', '\r']) => {
                scan::check_count(line, "edges", stated, edges)?;
            }
            Some((stated, line)) if edges != stated => {
                let doubt = if edges < stated { ": it may be cut short" } else { "" };
                notes.push(format!("line {line} says {stated} edges, but the file has {edges}{doubt}"));
            }
            _ => {}
        }
        if let Some(stated) = self.nodes.filter(|&stated| stated != nodes) {
            notes.push(format!("the header says {stated} nodes, but the edges name {nodes}"));
        }
        Ok(())
    }
}
