//! Values per node, as CSV that is safe to open in a spreadsheet.

use std::io;

use super::scan;

/// Writes the header `id,<columns>` and a row for each id with its values.
pub fn write(
    out: &mut dyn io::Write,
    columns: &[String],
    rows: impl Iterator<Item = (String, Vec<String>)>,
) -> io::Result<()> {
    let header = ("id".to_owned(), columns.to_vec());
    std::iter::once(header).chain(rows).try_for_each(|(id, values)| write_row(out, std::iter::once(id).chain(values)))
}

pub fn write_row(out: &mut dyn io::Write, cells: impl Iterator<Item = String>) -> io::Result<()> {
    writeln!(out, "{}", Vec::from_iter(cells.map(|cell| quoted(inert(cell)))).join(","))
}

/// Ids come from other people's files, and turn up in column names and values too. An apostrophe makes a spreadsheet
/// show a formula as text.
fn inert(id: String) -> String {
    let formula = id.trim_start().starts_with(['=', '+', '-', '@']) && scan::finite(&id).is_none();
    if formula || id.starts_with(['\t', '\r']) { format!("'{id}") } else { id }
}

/// Semicolons and tabs are quoted too: some spreadsheets split at them, and the next cell could then be a formula.
fn quoted(cell: String) -> String {
    if cell.contains([',', ';', '\t', '"', '\r', '\n']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_quoted_and_never_formulas() {
        let ids = ["a", "Doe, \"J\"", "=1+1", " @SUM(A1)", "-2+3", "-7", "x;=1"];
        let mut out = Vec::new();
        let rows = ids.iter().map(|id| (id.to_string(), vec!["-0.5".into(), "=b".into()]));
        write(&mut out, &["rank".into(), "=a,b".into()], rows).unwrap();
        let cells = ["a", "\"Doe, \"\"J\"\"\"", "'=1+1", "' @SUM(A1)", "'-2+3", "-7", "\"x;=1\""];
        assert_eq!(
            String::from_utf8(out).unwrap(),
            format!("id,rank,\"'=a,b\"\n{},-0.5,'=b\n", cells.join(",-0.5,'=b\n"))
        );
    }
}
