//! What a key may hold, and the forms in which people type it.

use std::fmt::{self, Display};

use toml::Value;

use super::Members;

const MOST_ROWS: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub enum Holds {
    Number(f64, f64),
    Whole(i64, i64),
    /// One for each of two axes or of up to this many, or one for both of two.
    Wholes(usize, i64, i64),
    /// One for each of two or three axes, or one for all, as a list of that length.
    Axes(&'static Holds),
    /// Square, up to this side, with entries from −1 to 1.
    Matrix(usize),
    /// Square and symmetric, up to this side, with entries from 0.
    ByTypes(usize),
    /// Rows of this many shares of the world's sides.
    Shares(usize),
    Choice(&'static [&'static str]),
    Text,
    /// Up to this many.
    Texts(usize),
    Flag,
    /// One formula. A number is one too.
    Formula,
    /// Members that the user names, each an entry of its own.
    Table(Members),
}

impl Holds {
    /// The value in its usual form, if it is one that this key takes.
    pub(super) fn admit(self, value: &Value, spelt: &str) -> Option<Value> {
        let each = |axes: usize, one: Self| {
            let values = value.as_array().cloned().unwrap_or_else(|| vec![value.clone(); axes]);
            let values: Vec<_> = values.iter().map(|value| one.admit(value, spelt)).collect::<Option<_>>()?;
            (values.len() == axes).then_some(Value::Array(values))
        };
        let table = |rows: &[Value], width: usize, entry: Self| {
            let row = |row: &Value| {
                let entries = row.as_array().filter(|entries| entries.len() == width)?;
                entries.iter().map(|value| entry.admit(value, spelt)).collect::<Option<_>>().map(Value::Array)
            };
            rows.iter().map(row).collect::<Option<_>>().map(Value::Array)
        };
        match (self, value) {
            (Self::Number(low, high), &Value::Float(number)) => (low..=high).contains(&number).then(|| number.into()),
            (Self::Number(..), &Value::Integer(whole)) => self.admit(&Value::Float(whole as f64), spelt),
            (Self::Whole(low, high), &Value::Integer(whole)) => (low..=high).contains(&whole).then(|| whole.into()),
            (Self::Whole(..), &Value::Float(number)) if number.fract() == 0.0 => {
                self.admit(&(number as i64).into(), spelt)
            }
            // TOML has no `.5` or `5.`, but people do.
            (Self::Number(..) | Self::Whole(..), Value::String(text)) => {
                self.admit(&Value::Float(text.trim().parse().ok()?), spelt)
            }
            (Self::Axes(one), _) => each(value.as_array().map_or(1, |values| values.len().clamp(1, 3)), *one),
            (Self::Matrix(most), Value::Array(rows)) if (1..=most).contains(&rows.len()) => {
                table(rows, rows.len(), Self::Number(-1.0, 1.0))
            }
            (Self::ByTypes(most), Value::Array(rows)) if (1..=most).contains(&rows.len()) => {
                let is_symmetric = |matrix: &Value| {
                    (0..rows.len()).all(|row| (0..row).all(|column| matrix[row][column] == matrix[column][row]))
                };
                table(rows, rows.len(), Self::Number(0.0, 1e6)).filter(is_symmetric)
            }
            // One row without its outer brackets, as people type it.
            (Self::Shares(_), Value::Array(row)) if row.first().is_some_and(|first| !first.is_array()) => {
                self.admit(&vec![value.clone()].into(), spelt)
            }
            (Self::Shares(width), Value::Array(rows)) if rows.len() <= MOST_ROWS => {
                table(rows, width, Self::Number(0.0, 1.0))
            }
            (Self::Wholes(axes, low, high), _) => {
                each(value.as_array().map_or(2, |values| values.len().clamp(2, axes)), Self::Whole(low, high))
            }
            (Self::Choice(names), Value::String(name)) => {
                names.iter().find(|known| known.eq_ignore_ascii_case(name.trim())).map(|&known| known.into())
            }
            (Self::Text, Value::String(_)) | (Self::Flag, Value::Boolean(_)) => Some(value.clone()),
            (Self::Text, Value::Integer(_) | Value::Float(_) | Value::Boolean(_) | Value::Datetime(_)) => {
                Some(spelt.into())
            }
            (Self::Texts(most), Value::Array(values)) if values.len() <= most => values
                .iter()
                .map(|value| Self::Text.admit(value, &value.to_string()))
                .collect::<Option<_>>()
                .map(Value::Array),
            // A list without its brackets, as people type one.
            (Self::Texts(_), _) if !value.is_array() => {
                let typed = value.as_str().unwrap_or(spelt).trim().trim_start_matches('[').trim_end_matches(']');
                self.admit(&typed.split(',').map(str::trim).collect::<Vec<_>>().into(), spelt)
            }
            (Self::Formula, Value::String(_)) => Some(value.clone()),
            (Self::Formula, Value::Integer(_) | Value::Float(_)) => Some(value.to_string().into()),
            (Self::Flag, Value::String(word)) => word.trim().to_lowercase().parse::<bool>().ok().map(Value::from),
            _ => None,
        }
    }
}

impl Display for Holds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |number: f64| {
            if (1e-4..1e7).contains(&number.abs()) || number == 0.0 {
                format!("{number}")
            } else {
                format!("{number:e}")
            }
        };
        match *self {
            Self::Number(low, high) => write!(f, "a number from {} to {}", short(low), short(high)),
            Self::Whole(low, i64::MAX) => write!(f, "a whole number from {low} up"),
            Self::Whole(low, high) => write!(f, "a whole number from {low} to {high}"),
            Self::Axes(one) => write!(f, "{one}, or a list with one for each axis"),
            Self::Matrix(most) => write!(f, "up to {most} lists of as many numbers from -1 to 1"),
            Self::ByTypes(most) => write!(f, "a symmetric matrix of numbers from 0, for up to {most} types"),
            Self::Wholes(axes, low, high) => {
                write!(f, "{}, or a list of 2{}", Self::Whole(low, high), if axes > 2 { " or 3" } else { "" })
            }
            Self::Choice(names) => write!(f, "\"{}\"", names.join("\" or \"")),
            Self::Shares(width) => write!(f, "up to {MOST_ROWS} lists of {width} shares of the world, from 0 to 1"),
            Self::Text => write!(f, "text"),
            Self::Texts(most) => write!(f, "a list of up to {most} texts"),
            Self::Flag => write!(f, "true or false"),
            Self::Formula => write!(f, "a formula"),
            Self::Table(members) => write!(f, "a table of {}", members.plural()),
        }
    }
}
