//! What the readers share: lines, fields, numbers, and the fault that names a line.

/// Why a file cannot be read. The file's name is added by the caller that knows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub line: Option<usize>,
    pub cause: String,
}

pub type Parsed<T> = Result<T, Fault>;

/// How deep the elements of XML and the lists of GML may nest.
pub const MAX_DEPTH: usize = 128;

impl Fault {
    pub fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), cause: cause.into() }
    }

    pub fn in_file(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }
}

/// The length of the line ending that `bytes` starts with, or 0.
///
/// CR CR LF is what Windows makes of CR LF written in text mode, and editors show it as one ending.
pub fn line_ending(bytes: &[u8]) -> usize {
    match bytes {
        [b'\n', ..] => 1,
        [b'\r', b'\n', ..] => 2,
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', ..] => 1,
        _ => 0,
    }
}

/// Whether a character only pads a line. Byte-order marks turn up inside files that were joined together, and Ctrl-Z
/// ends files from DOS.
pub fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}')
}

/// Every line as it stands, with its number from 1.
pub fn raw_lines(mut text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let all = std::iter::from_fn(move || {
        let end = text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(text.len());
        let (line, rest) = text.split_at(end);
        let found = (!text.is_empty()).then_some(line);
        text = &rest[line_ending(rest.as_bytes())..];
        found
    });
    (1..).zip(all)
}

/// The trimmed lines that hold something, with their numbers from 1. A spreadsheet's `,,,` holds nothing.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    raw_lines(text)
        .map(|(number, line)| (number, line.trim_matches(is_padding)))
        .filter(|(_, line)| !line.chars().all(|c| matches!(c, ',' | ';') || is_padding(c)))
}

/// What follows `opening`, if the line starts with it in any letter case.
pub fn after<'a>(line: &'a str, opening: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(opening.len())?;
    start.eq_ignore_ascii_case(opening).then(|| rest.trim_start())
}

/// The letter, as a capital, and the argument of a line such as `#R 23/3`. `#Rule 23/3` is the same, but any other
/// word after the `#` starts a comment.
pub fn directive(line: &str) -> Option<(char, &str)> {
    let rest = line.strip_prefix('#')?;
    let (word, argument) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
    let letter = word.chars().next().filter(|_| word.len() == 1 || word.eq_ignore_ascii_case("rule"))?;
    Some((letter.to_ascii_uppercase(), argument.trim_matches(|c| matches!(c, '=' | ':' | ',' | ';') || is_padding(c))))
}

/// A line without its `#` comment, and the comment.
pub fn split_comment(line: &str) -> (&str, &str) {
    line.split_once('#').map_or((line, ""), |(content, comment)| (content.trim_end(), comment.trim_start()))
}

/// The fields of a row of numbers, separated by blanks, semicolons or commas.
///
/// Commas separate only where nothing else does, so that `1 0,5` is refused as a decimal comma and never becomes
/// three numbers.
pub fn fields(line: &str) -> impl Iterator<Item = &str> + Clone {
    let line = line.trim_end_matches([',', ';']);
    let commas = line.contains(',')
        && line.split(',').all(|field| !field.trim().contains(|c: char| c == ';' || c.is_whitespace()));
    line.split(move |c: char| c.is_whitespace() || c == ';' || (commas && c == ','))
        .map(|field| field.trim_matches('"'))
        .filter(|field| !field.is_empty())
}

/// The trimmed fields of a row whose columns are all `width` bytes wide. One that would split a character is `?`.
pub fn fixed_fields(row: &str, width: usize) -> impl Iterator<Item = &str> {
    row.as_bytes().chunks(width).map(|field| str::from_utf8(field).map_or("?", str::trim))
}

/// A finite number, also with Fortran's `D` for the exponent.
pub fn finite(field: &str) -> Option<f64> {
    let value = field.parse().ok().or_else(|| field.replace(['d', 'D'], "e").parse().ok());
    value.filter(|value: &f64| value.is_finite())
}

/// A whole number from 0, also as `3.0` or `3.000e+00`, which is how numerical tools save one.
pub fn whole(field: &str) -> Option<u64> {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    field.parse().ok().or_else(|| {
        let value: f64 = field.parse().ok()?;
        (value.fract() == 0.0 && (0.0..EXACT).contains(&value)).then_some(value as u64)
    })
}

/// [`finite`], or a fault that says what the field should have been.
pub fn number(line: usize, what: &str, field: &str) -> Parsed<f64> {
    finite(field).ok_or_else(|| {
        let remedy = if finite(&field.replace(',', ".")).is_some() { ": write it with a decimal point" } else { "" };
        Fault::at(line, format!("{what} {} is not a finite number{remedy}", quote(field)))
    })
}

/// [`whole`], or a fault that says what the field should have been.
pub fn count(line: usize, what: &str, field: &str) -> Parsed<u64> {
    whole(field).ok_or_else(|| Fault::at(line, format!("{what} {} is not a whole number from 0", quote(field))))
}

/// The first three fields as a vector. The caller has checked that there are three.
pub fn vector(line: usize, what: &str, fields: &[&str]) -> Parsed<[f64; 3]> {
    Ok([number(line, what, fields[0])?, number(line, what, fields[1])?, number(line, what, fields[2])?])
}

/// Sorts rows of (id, line, value) by id, and refuses an id that is used twice.
pub fn sort_by_id<T>(rows: &mut [(u64, usize, T)]) -> Parsed<()> {
    rows.sort_unstable_by_key(|&(id, line, _)| (id, line));
    match rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some([(id, first, _), (_, line, _)]) => {
            Err(Fault::at(*line, format!("atom id {id} is already used on line {first}")))
        }
        _ => Ok(()),
    }
}

/// Refuses a file that holds another number of things than it declares on `line`.
pub fn check_count(line: usize, things: &str, declared: u64, found: u64) -> Parsed<()> {
    if declared == found {
        return Ok(());
    }
    let hint = if found < declared { ": it is cut short, or the count is wrong" } else { "" };
    Err(Fault::at(line, format!("the number of {things} is given as {declared}, but the file has {found}{hint}")))
}

/// The fault of nesting past [`MAX_DEPTH`].
pub fn too_deep(line: usize) -> Fault {
    Fault::at(line, format!("this is nested past the limit of {MAX_DEPTH} levels"))
}

/// A row's width, for a message.
pub fn columns(count: usize) -> String {
    format!("{count} column{}", if count == 1 { "" } else { "s" })
}

/// A piece of a file, short and printable enough for a message.
pub fn quote(text: &str) -> String {
    const SHOWN: usize = 60;
    let shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_counts_once() {
        for ending in ["\n", "\r\n", "\r\r\n", "\r"] {
            let text = [" a ", "", ",,", "b"].join(ending);
            assert_eq!(lines(&text).collect::<Vec<_>>(), [(1, "a"), (4, "b")], "{ending:?}");
        }
    }

    #[test]
    fn commas_separate_only_where_nothing_else_does() {
        for line in ["1 2\t3", "1,2,3", "1, 2, 3,,", "1;2;3", "\"1\",\"2\",\"3\""] {
            assert_eq!(fields(line).collect::<Vec<_>>(), ["1", "2", "3"], "{line}");
        }
        assert_eq!(fields("1 0,5").collect::<Vec<_>>(), ["1", "0,5"]);
        assert!(number(1, "x", "0,5").unwrap_err().cause.contains("decimal point"));
    }

    #[test]
    fn numbers_are_finite_and_counts_are_whole() {
        assert_eq!(["-1.5D+01", "nan", "inf", "1e999"].map(finite), [Some(-15.0), None, None, None]);
        assert_eq!(["7", "7.0e+00", "7.5", "-7", "1e300"].map(whole), [Some(7), Some(7), None, None, None]);
    }
}
