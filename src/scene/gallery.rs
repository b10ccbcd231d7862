//! The built-in scenes, embedded from `scenes/`.

use include_dir::{Dir, include_dir};

static SCENES: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");

/// The names of the built-in scenes: the gallery, then those under `bench/`.
pub fn built_in() -> Vec<&'static str> {
    let names = |folder: &'static Dir| {
        let mut names: Vec<_> = folder.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml")).collect();
        names.sort_unstable();
        names
    };
    std::iter::once(&SCENES).chain(SCENES.dirs()).flat_map(names).collect()
}

/// Those that are for showing.
pub fn gallery() -> impl Iterator<Item = &'static str> {
    built_in().into_iter().filter(|name| !name.contains('/'))
}

pub fn source(name: &str) -> Option<&'static str> {
    SCENES.get_file(format!("{name}.toml"))?.contents_utf8()
}
