//! Graphs that come as two files side by side: Graphalytics' `.e` and `.v`, and DIMACS' `.gr` and `.co`.

use std::path::{Path, PathBuf};

use super::edge_list::{self, Nodes};
use super::scan::{self, Parsed};
use super::{Choices, Data, Loaded, Notes, bytes, detect, dimacs, located, text};
use crate::error::{Error, Result};

const DIMACS: &[&str] = &["gr", "col", "clq", "dimacs"];

/// Reads both files of a pair, given either. `None` if the file stands alone.
pub fn read(path: &Path, choices: &Choices) -> Result<Option<Loaded>> {
    let name = detect::file_name(&path.to_string_lossy());
    let needed = |extensions: &[&str], holds: &str| {
        let cause = format!("a `.{}` file with the edges must lie beside this list of {holds}", extensions[0]);
        beside(path, extensions).ok_or_else(|| Error::in_file(path.display(), cause))
    };
    match detect::extension(&name) {
        "e" => beside(path, &["v"]).map(|vertices| graphalytics(path, &vertices, choices)),
        "v" if path.is_file() => Some(graphalytics(&needed(&["e"], "nodes")?, path, choices)),
        "co" if path.is_file() => Some(placed(&needed(DIMACS, "coordinates")?, path)),
        extension if DIMACS.contains(&extension) => beside(path, &["co"]).map(|places| placed(path, &places)),
        _ => None,
    }
    .transpose()
}

/// The file of the same name with one of `extensions`, gzipped or not.
pub fn beside(path: &Path, extensions: &[&str]) -> Option<PathBuf> {
    let is_gzipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let plain = if is_gzipped { path.with_extension("") } else { path.into() };
    let endings = extensions.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]);
    let endings = endings.flat_map(|ending| ["", ".gz", ".GZ"].map(|suffix| format!("{ending}{suffix}")));
    endings.map(|ending| plain.with_extension(ending)).find(|other| other.is_file())
}

/// Parses a file's text, so that a fault names that file.
pub fn with_text<T>(path: &Path, parse: impl FnOnce(&str) -> Parsed<T>) -> Result<T> {
    let name = path.display().to_string();
    let bytes = bytes(path)?;
    let text = text(&bytes);
    detect::refuse_binary(&name, &bytes, &text).and_then(|()| parse(&text)).map_err(|fault| located(&name, fault))
}

fn graphalytics(edges: &Path, vertices: &Path, choices: &Choices) -> Result<Loaded> {
    let mut notes = Notes::default();
    let nodes = with_text(vertices, |text| Nodes::declared(text, &mut notes))?;
    let mut graph = with_text(edges, |text| edge_list::parse_among(nodes, text, choices, &mut notes))?;
    if let Some(properties) = beside(edges, &["properties"]) {
        graph.directed = with_text(&properties, |text| Ok(stated_direction(text)))?.or(graph.directed);
    }
    Ok(Loaded { data: Data::Graph(graph), notes })
}

/// The value of `graph.NAME.directed` in a `.properties` file.
fn stated_direction(text: &str) -> Option<bool> {
    let mut pairs = scan::lines(text).filter_map(|(_, line)| scan::split_comment(line).0.split_once('='));
    pairs.find(|(key, _)| key.trim_end().ends_with(".directed"))?.1.trim().to_lowercase().parse().ok()
}

/// The graph is of use without its coordinates, so a fault in them is only a note.
fn placed(edges: &Path, places: &Path) -> Result<Loaded> {
    let mut notes = Notes::default();
    let mut graph = with_text(edges, |text| dimacs::parse(text, &mut notes))?;
    match with_text(places, |text| dimacs::places(text, graph.ids.len() as u32)) {
        Ok(places) => graph.places = Some(places),
        Err(error) => notes.push(format!("ignored the coordinates in {error}")),
    }
    Ok(Loaded { data: Data::Graph(graph), notes })
}
