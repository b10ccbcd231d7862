//! Notices when a scene's files change. It looks by name, so it also follows an editor that saves by renaming.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use crate::scene::Scene;

const INTERVAL: Duration = Duration::from_millis(150);

type Stamps = Vec<Option<(SystemTime, u64)>>;

pub struct Watch {
    files: Vec<PathBuf>,
    /// As they were loaded, and at the last look.
    loaded: Stamps,
    seen: Stamps,
    looked: Instant,
}

fn stamps(files: &[PathBuf]) -> Stamps {
    files.iter().map(|file| file.metadata().ok().and_then(|data| Some((data.modified().ok()?, data.len())))).collect()
}

impl Watch {
    pub fn of(scene: &Scene) -> Self {
        let files = Vec::from_iter(scene.files().map(PathBuf::from));
        let seen = stamps(&files);
        Self { loaded: seen.clone(), seen, files, looked: Instant::now() }
    }

    /// Goes on to a scene that has just been loaded. If it has the same files, a change during the loading still counts.
    pub fn follow(&mut self, scene: &Scene) {
        if !scene.files().eq(&self.files) {
            *self = Self::of(scene);
        }
    }

    /// True once for each change, when the files have stopped changing.
    pub fn has_changed(&mut self) -> bool {
        if self.looked.elapsed() < INTERVAL {
            return false;
        }
        self.looked = Instant::now();
        let settled = std::mem::replace(&mut self.seen, stamps(&self.files)) == self.seen && !self.seen.contains(&None);
        settled && std::mem::replace(&mut self.loaded, self.seen.clone()) != self.seen
    }
}
