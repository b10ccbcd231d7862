//! Scene files: TOML, read so that every key remembers its line.

use std::path::{Component, Path, PathBuf};

use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::resume::Resume;
use super::{ABOUT, BACKEND, FILE, FORMAT_VERSION, KIND, Loaded, Scene, TITLE, VERSION, VIEW_KEYS};
use crate::error::{Error, Result};
use crate::formats;
use crate::models::{COORDINATES, NODE_TABLE, STATE_KEYS, VALUES};
use crate::patterns::Backend;
use crate::settings::{Entry, Place, Settings};

pub fn read(path: &Path) -> Result<Settings> {
    parse(&path.display().to_string(), &formats::text(&formats::bytes(path)?))
}

pub fn parse(name: &str, text: &str) -> Result<Settings> {
    let ends = Vec::from_iter(text.match_indices('\n').map(|(end, _)| end));
    let line_at = |offset: usize| 1 + ends.partition_point(|&end| end < offset);
    let place_at = |offset: usize| {
        let line = line_at(offset);
        let line_start = if line == 1 { 0 } else { ends[line - 2] + 1 };
        Place { line, column: 1 }.after(&text[line_start..offset])
    };
    let fault =
        |error: toml::de::Error| Error::at(name, error.span().map_or(1, |span| line_at(span.start)), error.message());
    let spanned = DeTable::parse(text).map_err(fault)?;
    let values = text.parse::<Table>().map_err(fault)?;
    let mut settings = Settings::new(name);
    let mut tables = vec![(String::new(), spanned.get_ref(), &values)];
    while let Some((prefix, spanned, values)) = tables.pop() {
        for (key, item) in spanned {
            let dotted = format!("{prefix}{}", key.get_ref());
            let value = &values[&**key.get_ref()];
            if let (DeValue::Table(spanned), Value::Table(values)) = (item.get_ref(), value) {
                tables.push((dotted + ".", spanned, values));
            } else {
                let origin = format!("{name}:{}", line_at(key.span().start));
                let start = item.span().start;
                let entry = Entry {
                    value: value.clone(),
                    spelt: text[item.span()].into(),
                    origin,
                    place: Some(place_at(start)),
                    order: start as i64,
                };
                settings.entries.insert(dotted, entry);
            }
        }
    }
    let in_values: usize = settings.entries.values().map(|entry| entry.spelt.matches('#').count()).sum();
    settings.has_comments = text.matches('#').count() > in_values;
    Ok(settings)
}

impl Scene {
    /// Whether a saved scene has this key. The state replaces most keys of the start.
    pub(super) fn saves(&self, name: &str) -> bool {
        let is_replaced = self.kind.state_is_whole && name.starts_with("start.") && !STATE_KEYS.contains(&name);
        !is_replaced && name != VALUES.name
    }

    /// Writes a scene that goes on from `step` with this state.
    pub(crate) fn save(
        &self,
        path: &Path,
        loaded: &Loaded,
        backend: Backend,
        step: u64,
        parts: &[&[u8]],
    ) -> Result<()> {
        let settings = &loaded.settings;
        let mut values: Vec<(&str, Value)> =
            vec![(VERSION.name, FORMAT_VERSION.into()), (TITLE.name, self.title().into())];
        values.extend(settings.peek(&ABOUT)?.map(|about| (ABOUT.name, about)));
        values.extend([(BACKEND.name, backend.name().into()), (KIND.name, self.kind.name.into())]);
        let needed = |name: &str| settings.is_used(name) && self.saves(name);
        for key in self.kind.keys.iter().chain(&VIEW_KEYS).filter(|key| needed(key.name)) {
            values.extend(settings.peek(key)?.map(|value| (key.name, value)));
        }
        if let Some(file) = self.file.as_ref().filter(|_| !self.kind.state_is_whole) {
            values.push((FILE.name, seen_from(path, &file.path).to_string_lossy().into_owned().into()));
        }
        // In place of the path as the scene had it.
        for name in [NODE_TABLE.name, COORDINATES.name] {
            let file = self.side_files.get(name);
            values.extend(file.map(|file| (name, seen_from(path, &file.path).to_string_lossy().into_owned().into())));
        }
        values.extend(Resume::values(step, parts, loaded.model.extras()));

        let mut document = Table::new();
        for (name, value) in values {
            match name.split_once('.') {
                None => document.insert(name.into(), value),
                Some((section, name)) => {
                    let section = document.entry(section).or_insert_with(|| Table::new().into());
                    section.as_table_mut().expect("a section is a table").insert(name.into(), value)
                }
            };
        }
        formats::write_atomically(path, |out| write!(out, "{document}"))
    }
}

/// The way to `target` from the folder of the file `from`: relative if it lies within that folder, else absolute.
fn seen_from(from: &Path, target: &Path) -> PathBuf {
    let real =
        |path: &Path| Path::new(&Component::CurDir).join(path).canonicalize().unwrap_or_else(|_| path.to_owned());
    let target = real(target);
    target.strip_prefix(real(from.parent().unwrap_or(from))).unwrap_or(&target).to_owned()
}
