//! Scene keys. A model declares each once, and the checks, the sliders, the schema and the reference page all come from
//! that.

use std::marker::PhantomData;
use std::ops::{Deref, RangeInclusive};

use toml::Value;

use super::Holds;

/// A key of any type, as the window and the scene reader see it.
#[derive(Debug, Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub holds: Holds,
    /// What it means. Only a default that is worked out from other keys, or from the file, is told here.
    about: &'static str,
    default: Option<Literal>,
    /// Whose value comes before the default, such as "the file's".
    preferred: Option<&'static str>,
    change: Change,
    /// The range of its slider, if it has one.
    pub slider: Option<[f64; 2]>,
    /// The largest value that `verify` leaves it, so that the reference can keep up.
    pub affordable: Option<i64>,
}

#[derive(Debug, Clone, Copy)]
enum Literal {
    Number(f64),
    Whole(i64),
    Flag(bool),
    Text(&'static str),
    /// In TOML.
    List(&'static str),
}

/// What a new value does to a running simulation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Change {
    Restarts,
    KeepsState,
    Redraws,
}

impl Key {
    /// Whether a change keeps the running state. Any other starts the scene again.
    pub fn is_live(&self) -> bool {
        self.change != Change::Restarts
    }

    /// Whether an entry of this name gives it a value, or one of its members.
    pub fn covers(&self, name: &str) -> bool {
        let Some(rest) = name.strip_prefix(self.name) else { return false };
        rest.is_empty() || rest.starts_with('.') && matches!(self.holds, Holds::Table(_))
    }

    /// Whether it concerns only how the simulation is shown.
    pub fn is_view(&self) -> bool {
        self.change == Change::Redraws
    }

    pub fn default_value(&self) -> Option<Value> {
        let value: Value = match self.default? {
            Literal::Number(number) => number.into(),
            Literal::Whole(whole) => whole.into(),
            Literal::Flag(flag) => flag.into(),
            Literal::Text(text) => text.into(),
            Literal::List(list) => list.parse().ok()?,
        };
        self.holds.admit(&value, "")
    }

    /// What it means, and its default.
    pub fn description(&self) -> String {
        let default = match self.default {
            None => return self.about.into(),
            Some(Literal::Number(number)) => number.to_string(),
            Some(Literal::Whole(whole)) => whole.to_string(),
            Some(Literal::Flag(flag)) => flag.to_string(),
            Some(Literal::List("[]")) => "none".into(),
            Some(Literal::Text(text) | Literal::List(text)) => text.into(),
        };
        match self.preferred {
            Some(preferred) => format!("{} Default: {preferred}, or {default}.", self.about),
            None => format!("{} Default {default}.", self.about),
        }
    }
}

/// A key whose value is a `T`. A change to it starts the scene again, unless it is declared [`Setting::live`].
#[derive(Debug)]
pub struct Setting<T> {
    pub key: Key,
    value: PhantomData<fn() -> T>,
}

/// A list of settings, whatever their types, as keys.
macro_rules! keys {
    ($($setting:expr),* $(,)?) => {
        &[$(&$setting.key),*]
    };
}
pub(crate) use keys;

impl<T> Deref for Setting<T> {
    type Target = Key;

    fn deref(&self) -> &Key {
        &self.key
    }
}

impl<T> Setting<T> {
    /// For a value that has no constructor of its own, such as a list.
    pub const fn holding(name: &'static str, holds: Holds, about: &'static str) -> Self {
        let change = Change::Restarts;
        let key = Key { name, holds, about, default: None, preferred: None, change, slider: None, affordable: None };
        Self { key, value: PhantomData }
    }

    const fn with_default(mut self, default: Literal) -> Self {
        self.key.default = Some(default);
        self
    }

    /// A default in TOML, such as `[[0.2, 0.5]]`.
    pub const fn default_list(self, list: &'static str) -> Self {
        self.with_default(Literal::List(list))
    }

    /// One of the names of an enum's variants, of which the first is the default.
    pub const fn enumerated(name: &'static str, names: &'static [&'static str], about: &'static str) -> Self {
        Self::holding(name, Holds::Choice(names), about).with_default(Literal::Text(names[0]))
    }

    /// Says whose value, if there is one, the loader suggests in place of the default.
    pub const fn preferring(mut self, preferred: &'static str) -> Self {
        self.key.preferred = Some(preferred);
        self
    }

    /// The same key, as it is explained for another model.
    pub const fn explained(mut self, about: &'static str) -> Self {
        self.key.about = about;
        self
    }

    /// A change keeps the running state.
    pub const fn live(mut self) -> Self {
        self.key.change = Change::KeepsState;
        self
    }

    /// A change alters only the picture.
    pub const fn of_view(mut self) -> Self {
        self.key.change = Change::Redraws;
        self
    }

    pub const fn slider(mut self, low: f64, high: f64) -> Self {
        self.key.slider = Some([low, high]);
        self
    }

    pub const fn affordable(mut self, most: i64) -> Self {
        self.key.affordable = Some(most);
        self
    }
}

impl Setting<f64> {
    pub const fn number(name: &'static str, range: RangeInclusive<f64>, about: &'static str) -> Self {
        Self::holding(name, Holds::Number(*range.start(), *range.end()), about)
    }

    pub const fn default(self, number: f64) -> Self {
        self.with_default(Literal::Number(number))
    }
}

impl Setting<u32> {
    pub const fn whole(name: &'static str, range: RangeInclusive<u32>, about: &'static str) -> Self {
        Self::holding(name, Holds::Whole(*range.start() as i64, *range.end() as i64), about)
    }

    pub const fn default(self, whole: u32) -> Self {
        self.with_default(Literal::Whole(whole as i64))
    }
}

impl Setting<u64> {
    /// Any whole number from 0 up.
    pub const fn natural(name: &'static str, about: &'static str) -> Self {
        Self::holding(name, Holds::Whole(0, i64::MAX), about)
    }

    pub const fn default(self, whole: u32) -> Self {
        self.with_default(Literal::Whole(whole as i64))
    }
}

impl Setting<i64> {
    pub const fn integer(name: &'static str, range: RangeInclusive<i64>, about: &'static str) -> Self {
        Self::holding(name, Holds::Whole(*range.start(), *range.end()), about)
    }

    pub const fn default(self, whole: i64) -> Self {
        self.with_default(Literal::Whole(whole))
    }
}

impl Setting<bool> {
    pub const fn flag(name: &'static str, about: &'static str) -> Self {
        Self::holding(name, Holds::Flag, about)
    }

    pub const fn default(self, flag: bool) -> Self {
        self.with_default(Literal::Flag(flag))
    }
}

impl Setting<String> {
    pub const fn text(name: &'static str, about: &'static str) -> Self {
        Self::holding(name, Holds::Text, about)
    }

    pub const fn choice(name: &'static str, choices: &'static [&'static str], about: &'static str) -> Self {
        Self::holding(name, Holds::Choice(choices), about)
    }

    pub const fn default(self, text: &'static str) -> Self {
        self.with_default(Literal::Text(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::KINDS;
    use crate::settings::Settings;

    fn has_sound_default(key: &Key) -> bool {
        key.default.is_none() || key.default_value().is_some()
    }

    #[test]
    fn every_default_lies_in_the_range_of_its_key() {
        let keys = KINDS.iter().flat_map(|kind| kind.keys).chain(crate::scene::COMMON_KEYS);
        for key in keys {
            assert!(has_sound_default(key), "{}", key.name);
        }
        assert!(!has_sound_default(&Setting::number("model.rate", 0.0..=1.0, "").default(2.0)));
    }

    #[test]
    fn one_declaration_gives_the_value_and_its_description() {
        let rate = Setting::number("model.rate", 0.0..=1.0, "How fast.").default(0.25);
        assert_eq!(Settings::default().get(&rate), Ok(0.25));
        assert_eq!(rate.description(), "How fast. Default 0.25.");
        assert!(!rate.is_live());
        assert_eq!(rate.preferring("the file's").description(), "How fast. Default: the file's, or 0.25.");
    }
}
