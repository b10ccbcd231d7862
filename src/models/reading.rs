//! The keys that say how a scene's data file is to be read.

use crate::error::Result;
use crate::formats::Choices;
use crate::settings::{Holds, Key, Setting, Settings};

pub const FRAME: Setting<i64> = Setting::integer(
    "start.frame",
    -1_000_000_000..=1_000_000_000,
    "The frame of a trajectory, from 0, or back from the end if negative.",
)
.default(0);
pub const COLUMNS: Setting<String> = Setting::text(
    "start.columns",
    "A name for each column of an XYZ file or an edge list, as in \"mass x y z\" or \"_ source target weight\". Default: the file's.",
);
pub const ATOM_STYLE: Setting<String> = Setting::text(
    "start.atom_style",
    "The atom style of a LAMMPS data file, as in \"hybrid sphere dipole\". Default: the file's.",
);
pub const DEFINES: Setting<Vec<String>> = Setting::holding(
    "start.defines",
    Holds::Texts(64),
    "The macros that a GROMACS topology is read with, as in [\"FLEXIBLE\", \"NAME=VALUE\"]. Default: none.",
);
pub const KEYS: [&Key; 4] = [&FRAME.key, &COLUMNS.key, &ATOM_STYLE.key, &DEFINES.key];

pub fn choices(settings: &mut Settings) -> Result<Choices> {
    Ok(Choices {
        frame: settings.optional(&FRAME)?.unwrap_or_default(),
        columns: settings.optional(&COLUMNS)?,
        atom_style: settings.optional(&ATOM_STYLE)?,
        defines: settings.optional(&DEFINES)?.unwrap_or_default(),
    })
}
