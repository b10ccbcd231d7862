//! `run --save-every`: the states along a run, as frames of one XYZ or DCD file or as numbered files.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::formats::{dcd, write_atomically};
use crate::sim::Simulation;

pub struct Series {
    path: PathBuf,
    /// For XYZ and DCD, until the run ends.
    frames: Option<File>,
    /// The step of the last state that was saved.
    last_step: Option<u64>,
}

impl Series {
    pub fn new(path: &Path) -> Result<Self> {
        let has_frames = ["xyz", "extxyz", "dcd"].into_iter().any(|extension| has_extension(path, extension));
        let folder = path.parent().filter(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let frames =
            has_frames.then(|| tempfile::tempfile_in(folder)).transpose().map_err(|cause| unwritable(path, &cause))?;
        Ok(Self { path: path.into(), frames, last_step: None })
    }

    /// `state.npz` at step 20 is `state-000020.npz`.
    fn numbered(&self, step: u64) -> PathBuf {
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{step:06}."));
        name.push(self.path.extension().unwrap_or_default());
        self.path.with_file_name(name)
    }

    pub fn add(&mut self, simulation: &mut Simulation) -> Result<()> {
        if self.last_step.replace(simulation.step()) == Some(simulation.step()) {
            return Ok(());
        }
        match &mut self.frames {
            Some(frames) if has_extension(&self.path, "dcd") => {
                let mut single = Vec::new();
                let written = simulation.write("dcd", &mut single)?;
                written.and_then(|()| dcd::append(frames, &single)).map_err(|cause| unwritable(&self.path, &cause))
            }
            Some(frames) => simulation
                .write("xyz", &mut io::BufWriter::new(frames))?
                .map_err(|cause| unwritable(&self.path, &cause)),
            None => simulation.save(&self.numbered(simulation.step())),
        }
    }

    pub fn has_begun(&self) -> bool {
        self.last_step.is_some()
    }

    /// Writes the frames so far, if the format has frames. Returns whether it has.
    pub fn write_frames(&mut self) -> Result<bool> {
        let Some(frames) = &mut self.frames else { return Ok(false) };
        write_atomically(&self.path, |out| frames.rewind().and_then(|()| io::copy(frames, out)).map(drop))
            .map(|()| true)
    }

    /// Saves the last state under the name that was given.
    pub fn finish(mut self, simulation: &mut Simulation) -> Result<()> {
        if self.frames.is_some() {
            self.add(simulation)?;
        }
        if self.write_frames()? { Ok(()) } else { simulation.save(&self.path) }
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::in_file(path.display(), format!("cannot be written: {cause}"))
}
