//! One value per node, as CSV that is safe to open in a spreadsheet.

use std::io;

use super::scan;

/// Writes the header `id,<column>` and a row for each (id, value).
pub fn write(out: &mut dyn io::Write, column: &str, rows: impl Iterator<Item = (String, String)>) -> io::Result<()> {
    writeln!(out, "id,{}", quoted(column.to_owned()))?;
    for (id, value) in rows {
        writeln!(out, "{},{}", quoted(inert(id)), quoted(value))?;
    }
    Ok(())
}

/// Ids come from other people's files. An apostrophe makes a spreadsheet show a formula as text.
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
        write(&mut out, "rank", ids.iter().map(|id| (id.to_string(), "-0.5".to_owned()))).unwrap();
        let cells = ["a", "\"Doe, \"\"J\"\"\"", "'=1+1", "' @SUM(A1)", "'-2+3", "-7", "\"x;=1\""];
        assert_eq!(String::from_utf8(out).unwrap(), format!("id,rank\n{},-0.5\n", cells.join(",-0.5\n")));
    }
}
