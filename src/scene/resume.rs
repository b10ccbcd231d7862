//! A saved state inside a scene file, so that one file, written atomically, holds both.
//!
//! Each part of the canonical state is its length as a little-endian u64 and then its bytes. The whole is compressed
//! with zlib, whose checksum catches damage, and written in base64.

use std::io::{Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use toml::Value;

use crate::error::Result;
use crate::models::settings::{Holds, Key, Settings};

pub const STEP: Key =
    Key::new("resume.step", Holds::Whole(0, i64::MAX), "Written by saving: the step of the saved state.");
pub const STATE: Key = Key::new("resume.state", Holds::Text, "Written by saving: the state, which replaces the start.");

/// No world within the limits has a larger state, or one in more parts.
const MOST_BYTES: u64 = 10 << 30;
const MOST_PARTS: usize = 16;

#[derive(PartialEq, Eq)]
pub struct Resume {
    pub step: u64,
    pub parts: Vec<Vec<u8>>,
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
        let parts = decode(&text).ok_or_else(|| settings.fault(&STATE, "the saved state is damaged or cut short"))?;
        settings.entries.remove(STATE.name);
        Ok(Some(Self { step, parts }))
    }

    pub fn values(step: u64, parts: &[&[u8]]) -> [(&'static str, Value); 2] {
        let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), Compression::fast());
        let written = parts.iter().try_for_each(|part| {
            packed.write_all(&(part.len() as u64).to_le_bytes())?;
            packed.write_all(part)
        });
        let packed = written.and_then(|()| packed.finish()).expect("writing to memory does not fail");
        [(STEP.name, (step as i64).into()), (STATE.name, BASE64_STANDARD.encode(packed).into())]
    }
}

fn decode(text: &str) -> Option<Vec<Vec<u8>>> {
    let packed = BASE64_STANDARD.decode(text.trim()).ok()?;
    let mut bytes = flate2::read::ZlibDecoder::new(&packed[..]).take(MOST_BYTES);
    let mut read = |length: u64| {
        let mut part = Vec::new();
        (&mut bytes).take(length).read_to_end(&mut part).ok().map(|_| part)
    };
    let mut parts = Vec::new();
    while parts.len() < MOST_PARTS {
        let length = read(8)?;
        if length.is_empty() {
            return Some(parts);
        }
        let length = Some(u64::from_le_bytes(length.try_into().ok()?)).filter(|&length| length <= MOST_BYTES)?;
        parts.push(read(length).filter(|part| part.len() as u64 == length)?);
    }
    None
}
