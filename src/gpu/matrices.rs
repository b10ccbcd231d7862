//! What runs the matrix multiplies: the adapter's cooperative matrices, or the same products in plain code.

use super::Caps;

/// The side of an emulated tile, and the invocations that hold one.
const EMULATED_TILE: u32 = 8;
const EMULATED_TEAM: u32 = 32;

/// A value of `--matrices`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum MatrixChoice {
    /// The adapter's cooperative matrices, which use tensor cores where it has them.
    Hardware,
    /// The same products in plain compute shaders.
    Emulated,
}

/// Which form of `gpu/tiles/` a kernel gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TileForm {
    /// Cooperative matrices that load from arrays of vectors, as Vulkan's do.
    Vectors,
    /// Cooperative matrices that load only from arrays of scalars, as Metal's do.
    Scalars,
    Emulated,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Matrices {
    /// The side of a tile.
    pub tile: u32,
    pub form: TileForm,
}

impl Matrices {
    /// What is `wanted` or, with no wish, the best that the adapter has.
    pub fn choose(wanted: Option<MatrixChoice>, caps: &Caps) -> Result<Self, String> {
        let emulated = Self { tile: EMULATED_TILE, form: TileForm::Emulated };
        match wanted {
            Some(MatrixChoice::Emulated) => Ok(emulated),
            Some(MatrixChoice::Hardware) => {
                caps.matrices.clone().map_err(|why| format!("{why}; emulated ones run on it"))
            }
            None => Ok(caps.matrices.clone().unwrap_or(emulated)),
        }
    }

    pub fn are_emulated(self) -> bool {
        self.form == TileForm::Emulated
    }

    /// Metal's matrices have no addition but that of a multiply-add.
    pub fn can_be_added(self) -> bool {
        self.form != TileForm::Scalars
    }

    /// The most invocations that hold one tile.
    pub fn team_lanes(self, caps: &Caps) -> u32 {
        if self.are_emulated() { EMULATED_TEAM } else { caps.lanes()[1] }
    }

    /// In words. `kind` is what cooperative matrices are called.
    pub fn path(self, kind: &str) -> String {
        if self.are_emulated() { "emulated matrices".into() } else { format!("{0}×{0} {kind}", self.tile) }
    }
}
