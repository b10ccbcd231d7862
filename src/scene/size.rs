//! Smaller copies of a generated world.

use toml::Value;

use super::{Scene, gallery};
use crate::error::Result;
use crate::models::settings::{Holds, Key, OVERRIDE};

impl Scene {
    /// Changes each number in the keys that set the size, unless the user has given them. `change` also hears the key, and
    /// the number of axes along which it counts.
    fn resized(&self, change: impl Fn(i64, &Key, usize) -> i64) -> Result<Self> {
        let mut scene = self.clone();
        for key in self.keys().filter(|key| key.affordable.is_some() && self.file.is_none() && self.resume.is_none()) {
            let overridden = self.settings.entries.get(key.name).is_some_and(|entry| entry.origin == OVERRIDE);
            let one = |value: &Value, axes| Value::from(change(value.as_integer().unwrap_or(1), key, axes));
            let value = match (self.settings.peek(key)?.filter(|_| !overridden), key.holds) {
                (Some(Value::Array(values)), Holds::Axes(_)) if values.len() == 1 => one(&values[0], 3),
                (Some(Value::Array(values)), _) => {
                    values.iter().map(|value| one(value, values.len())).collect::<Vec<_>>().into()
                }
                (Some(value), _) => one(&value, 1),
                (None, _) => continue,
            };
            scene.settings.set(key.name, value, &self.settings.scene);
        }
        Ok(scene)
    }

    /// Cut down to what the reference can follow in full.
    pub(crate) fn affordable(&self) -> Result<Self> {
        self.reduced(1)
    }

    /// The same with each side or count at most so many times smaller again.
    pub(crate) fn reduced(&self, divisor: i64) -> Result<Self> {
        self.resized(|value, key, _| key.affordable.map_or(value, |most| value.min((most + divisor - 1) / divisor)))
    }

    /// With about so many times less work, and a note that says so.
    pub(crate) fn shrunk(&self, divisor: u32) -> Result<Self> {
        let share = |axes: usize| f64::from(divisor).recip().powf((axes as f64).recip());
        Ok(Self { divisor, ..self.resized(|value, _, axes| (value as f64 * share(axes)).ceil() as i64)? })
    }

    /// Whether it is from the gallery, and the user has left its size alone.
    pub(crate) fn may_shrink(&self) -> bool {
        let given = |key: &Key| self.settings.entries.get(key.name).is_some_and(|entry| entry.origin == OVERRIDE);
        gallery().any(|name| self.source.0.as_os_str() == name)
            && self.file.is_none()
            && !self.keys().any(|key| key.affordable.is_some() && given(key))
    }
}
