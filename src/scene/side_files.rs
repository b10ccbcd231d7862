//! The files that keys name beside a scene's data file.

use std::path::{Path, PathBuf};

use super::Scene;
use super::data_file::DataFile;
use crate::error::Result;
use crate::formats::{self, Choices, Data, Loaded, Notes};
use crate::models::{COORDINATES, HEIGHTS, NODE_TABLE, VALUES};
use crate::settings::{Key, is_override};

pub const KEYS: [&Key; 4] = [&HEIGHTS.key, &VALUES.key, &NODE_TABLE.key, &COORDINATES.key];

fn coordinates(path: PathBuf) -> Result<DataFile> {
    let data = Data::Coordinates(formats::coordinates::read(&path)?);
    Ok(DataFile::of(path, Loaded { data, notes: Notes::default() }))
}

impl Scene {
    /// Reads the coordinates that lie beside a topology, unless the scene names others.
    pub(super) fn read_coordinates_beside(&mut self) -> Result<()> {
        if let Some(Data::Topology(topology)) = self.file.as_ref().map(|file| &*file.data)
            && let Some(path) = topology.coordinates_beside.clone().filter(|_| !self.settings.has(&COORDINATES))
        {
            self.side_files.insert(COORDINATES.name, coordinates(path)?);
        }
        Ok(())
    }

    /// Reads the file that `key` names, if it names one. A path in the scene file starts from its `folder`.
    pub(super) fn read_side_file(&mut self, key: &Key, folder: &Path) -> Result<()> {
        let Some(key) = KEYS.into_iter().find(|known| known.name == key.name) else { return Ok(()) };
        let Some(name) = self.text(key) else { return Ok(()) };
        let folder = if is_override(&self.settings.entries[key.name].origin) { Path::new("") } else { folder };
        let path = folder.join(&name);
        let file = if key.name == NODE_TABLE.name {
            let loaded = formats::read_node_table(&path)?;
            DataFile::of(path, loaded)
        } else if key.name == COORDINATES.name {
            coordinates(path)?
        } else {
            DataFile::read(path, false, &Choices::default())?
        };
        let wanted = match *file.data {
            Data::Image(_) if key.name == HEIGHTS.name => None,
            Data::Arrays(_) if key.name == VALUES.name => None,
            Data::NodeRows(_) | Data::Coordinates(_) => None,
            _ if key.name == HEIGHTS.name => Some("a PNG picture"),
            _ => Some("a NumPy file"),
        };
        if let Some(wanted) = wanted {
            return Err(self.settings.fault(key, format!("`{}` must be {wanted}, and {name} is not", key.name)));
        }
        self.side_files.insert(key.name, file);
        Ok(())
    }
}
