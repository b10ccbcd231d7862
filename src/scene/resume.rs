//! A saved state inside a scene file, in base64, so that one file, written atomically, holds both.

use base64::prelude::{BASE64_STANDARD, Engine};
use toml::Value;

use crate::error::Result;
use crate::models::saved::{Refusal, Saved};
use crate::models::settings::{Holds, Key, Settings};

pub const STEP: Key =
    Key::new("resume.step", Holds::Whole(0, i64::MAX), "Written by saving: the step of the saved state.");
pub const STATE: Key = Key::new("resume.state", Holds::Text, "Written by saving: the state, which replaces the start.");

#[derive(PartialEq)]
pub struct Resume {
    pub step: u64,
    pub state: Saved,
}

impl Resume {
    /// Takes the saved state out of `settings`, if there is one.
    pub fn take(settings: &mut Settings) -> Result<Option<Self>> {
        let step = settings.optional(&STEP)?.unwrap_or(0);
        let Some(text) = settings.optional::<String>(&STATE)? else {
            return if settings.has(&STEP) {
                Err(settings.fault(&STEP, "`resume.step` needs a saved state"))
            } else {
                Ok(None)
            };
        };
        let packed = BASE64_STANDARD.decode(text.trim()).map_err(|_| settings.fault(&STATE, Refusal::Damaged))?;
        settings.entries.remove(STATE.name);
        Ok(Some(Self { step, state: Saved::new(packed) }))
    }

    pub fn values(step: u64, parts: &[&[u8]]) -> [(&'static str, Value); 2] {
        [(STEP.name, (step as i64).into()), (STATE.name, BASE64_STANDARD.encode(Saved::pack(parts)).into())]
    }
}
