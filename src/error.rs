//! The library's one error type. Each variant is an exit status of the command line.

use std::fmt::Display;

/// Why something could not be done.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A file, a key or a flag is wrong, or past a limit.
    #[error("{0}")]
    Input(String),
    /// The backend does not run here, or declines this scene.
    #[error("{0}")]
    Unavailable(String),
    /// The run itself went wrong.
    #[error("{0}")]
    Failed(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Bad input at a line of a file, counted from 1.
    pub(crate) fn at(file: impl Display, line: usize, cause: impl Display) -> Self {
        Self::Input(format!("{file}:{line}: {cause}"))
    }

    /// Bad input in a file as a whole.
    pub(crate) fn in_file(file: impl Display, cause: impl Display) -> Self {
        Self::Input(format!("{file}: {cause}"))
    }

    /// The process exit status that reports this error.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Failed(_) => 1,
            Self::Input(_) => 2,
            Self::Unavailable(_) => 3,
        }
    }
}
