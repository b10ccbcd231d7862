//! What first-start checks have found of one adapter, driver and build of this program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::formats::write_atomically;
use crate::gpu::Caps;
use crate::patterns::Backend;

/// A backend that disagreed with the reference.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub backend: String,
    /// What ran it. With another tracer, or other matrices, it is still on.
    pub path: String,
    pub reason: String,
    /// That shows the fault again.
    pub command: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// The commands of the checks that passed.
    pub passed: BTreeSet<String>,
    pub failures: Vec<Failure>,
}

pub struct Trust {
    pub file: Option<PathBuf>,
    record: Mutex<Record>,
}

/// The usual folder for the records.
pub fn folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("tensoray").join("checks"))
}

/// A record that is missing or damaged only means checking again.
fn read(file: &Path) -> Option<Record> {
    serde_json::from_slice(&std::fs::read(file).ok()?).ok()
}

impl Trust {
    pub fn of(caps: &Caps, folder: Option<&Path>) -> Self {
        let build = [Some(env!("CARGO_PKG_VERSION")), option_env!("TENSORAY_COMMIT")];
        let overrides = ["TENSORAY_SHADERS", "TENSORAY_TUNE"].map(std::env::var_os);
        let identity = format!("{:?} {:?} {build:?} {overrides:?}", caps.info, caps.features);
        let name = format!("{:016x}.json", xxhash_rust::xxh3::xxh3_64(identity.as_bytes()));
        let file = folder.map(|folder| folder.join(name));
        Self { record: file.as_deref().and_then(read).unwrap_or_default().into(), file }
    }

    pub fn record(&self) -> Record {
        self.record.lock().unwrap().clone()
    }

    /// Fails if the backend has been switched off.
    pub fn admit(&self, backend: Backend, path: &str) -> Result<()> {
        let record = self.record.lock().unwrap();
        match record.failures.iter().find(|failure| failure.backend == backend.name() && failure.path == path) {
            Some(Failure { reason, .. }) => Err(Error::Unavailable(format!(
                "it failed its check on this driver: {reason}. `tensoray info` prints what a bug report needs"
            ))),
            None => Ok(()),
        }
    }

    pub fn has_passed(&self, command: &str) -> bool {
        self.record.lock().unwrap().passed.contains(command)
    }

    /// Changes the record, and keeps it for later runs if it can.
    pub fn note(&self, change: impl FnOnce(&mut Record)) {
        let mut record = self.record.lock().unwrap();
        change(&mut record);
        let Some(file) = &self.file else { return };
        // Another run of the program may have found more meanwhile.
        let Record { passed, mut failures } = read(file).unwrap_or_default();
        failures.retain(|failure| !record.failures.contains(failure));
        record.passed.extend(passed);
        record.failures.extend(failures);
        _ = file.parent().map(std::fs::create_dir_all);
        if let Err(error) = write_atomically(file, |out| Ok(serde_json::to_writer_pretty(out, &*record)?)) {
            log::warn!("the check will be repeated next time: {error}");
        }
    }
}
