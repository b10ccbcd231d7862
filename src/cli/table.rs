//! Text in columns.

/// Pads every cell to its column's width. A row's last cell may run on, and does not widen its column.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        let cells = rows.iter().filter(|row| column + 1 < row.len()).map(|row| row[column].chars().count());
        cells.max().unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column)));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(String::from).into()
}

/// The first row is the header. Text from users is kept from becoming markup.
pub fn markdown(rows: &[Vec<String>]) -> String {
    let cell = |text: &String| {
        let escaped = |c: char| if "\\|<*_[`".contains(c) { format!("\\{c}") } else { c.to_string() };
        text.replace(['\n', '\r'], " ").chars().map(escaped).collect::<String>()
    };
    let line = |row: &Vec<String>| format!("| {} |\n", Vec::from_iter(row.iter().map(cell)).join(" | "));
    format!("{}{}|\n{}", line(&rows[0]), "|---".repeat(rows[0].len()), String::from_iter(rows[1..].iter().map(line)))
}
