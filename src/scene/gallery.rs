//! The built-in scenes, embedded from `scenes/`.

use include_dir::{Dir, include_dir};

static SCENES: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");

/// Scenes that teach the same pattern of work.
pub struct Lesson {
    pub title: &'static str,
    pub scenes: &'static [&'static str],
}

pub static LESSONS: [Lesson; 6] = [
    Lesson {
        title: "Lattice neighbourhoods",
        scenes: &[
            "life",
            "bosco",
            "waves",
            "lenia",
            "tissue",
            "coral",
            "colonies",
            "spirals",
            "demixing",
            "vortices",
            "flames",
            "cortex",
            "pearls",
            "billows",
            "orszag-tang",
            "blast",
            "jet",
            "torus",
        ],
    },
    Lesson {
        title: "Particle search",
        scenes: &["melt", "droplet", "crystals", "glass", "cells", "starlings", "tumbler", "collision", "folding"],
    },
    Lesson { title: "Sorting and minima", scenes: &["sort", "scan", "sum", "extremes", "range-min"] },
    Lesson {
        title: "Graphs",
        scenes: &["wavefront", "small-world", "roads", "islands", "outbreak", "synchrony", "hubs", "communities"],
    },
    Lesson { title: "Part lattice, part free space", scenes: &["wildfire", "lamps", "water", "brine"] },
    Lesson { title: "Your own formulas", scenes: &["equations", "pairs", "network"] },
];

/// The names of the built-in scenes: the gallery, then those under `bench/`.
pub fn built_in() -> Vec<&'static str> {
    let names = |folder: &'static Dir| {
        let mut names: Vec<_> = folder.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml")).collect();
        names.sort_unstable();
        names
    };
    std::iter::once(&SCENES).chain(SCENES.dirs()).flat_map(names).collect()
}

/// Those that are for showing, in the order of their lessons.
pub fn gallery() -> impl Iterator<Item = &'static str> {
    LESSONS.iter().flat_map(|lesson| lesson.scenes).copied()
}

pub fn source(name: &str) -> Option<&'static str> {
    SCENES.get_file(format!("{name}.toml"))?.contents_utf8()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scene_but_the_benchmarks_is_in_one_lesson() {
        let mut taught = Vec::from_iter(gallery());
        taught.sort_unstable();
        assert_eq!(taught, Vec::from_iter(built_in().into_iter().filter(|name| !name.starts_with("bench/"))));
    }
}
