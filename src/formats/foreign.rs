//! Formats that are recognised only to be refused by name, since most could pass for an edge list.

use super::scan::{self, Fault};

pub struct Foreign {
    name: &'static str,
    extensions: Words,
    /// How its first line starts, in lower case.
    openings: Words,
    /// Whether the first lines have a shape that no format that is read has.
    has_structure: fn(&[&str]) -> bool,
    remedy: &'static str,
}

type Words = &'static [&'static str];

const fn foreign(name: &'static str, extensions: Words, openings: Words, remedy: &'static str) -> Foreign {
    Foreign { name, extensions, openings, has_structure: |_| false, remedy }
}

const AS_RLE: &str = "save it as RLE, as Golly does";
const AS_XYZ: &str = "convert it to the extended XYZ format";
const WITH_TOPOLOGY: &str =
    "open the topology, and name this file in `start.coordinates`; or convert it to the extended XYZ format";
const AS_EDGES: &str = "export it as an edge list, GraphML, GEXF or GML";
const AS_KNOWN: &str = "open a cell pattern, a PNG, a NumPy or Ready file, XYZ, a LAMMPS or NIST file, a molecular topology, an edge list, Matrix Market, DIMACS, GraphML, GEXF or GML";
const ARCHIVES: Words = &["tar", "tgz", "zip", "7z", "bz2", "xz", "zst"];
const PICTURES: Words = &["jpg", "jpeg", "gif", "bmp", "tif", "tiff", "webp"];

const FOREIGN: &[Foreign] = &[
    foreign("tar, zip, 7z, bzip2, xz and zstd", ARCHIVES, &[], "unpack it first"),
    foreign("spreadsheet", &["xlsx", "xls", "ods"], &[], "save it as CSV"),
    foreign("JPEG, GIF, BMP, TIFF and WebP", PICTURES, &[], "save it as PNG"),
    foreign("MCell", &["mcl"], &["#mcell"], AS_RLE),
    foreign("Lone PDB, GRO and Amber coordinate", &["pdb", "gro", "inpcrd", "rst7"], &["cryst1"], WITH_TOPOLOGY),
    foreign("CIF", &["cif"], &[], AS_XYZ),
    foreign("PSF and TPR", &["psf", "tpr"], &[], "convert it to an Amber, GROMACS or OpenMM topology, as ParmEd does"),
    foreign("DCD, XTC, TRR, GSD and ASE trajectory", &["dcd", "xtc", "trr", "gsd", "traj"], &[], AS_XYZ),
    foreign("VASP's POSCAR, CONTCAR and XDATCAR", &["vasp", "poscar", "contcar"], &[], AS_XYZ).shaped(is_poscar),
    foreign("MOL, SDF and MOL2", &["mol", "sdf", "mol2"], &[], AS_XYZ).shaped(is_molfile),
    foreign("XSF and Gaussian cube", &["xsf", "axsf", "cube", "cub"], &[], AS_XYZ).shaped(is_xsf),
    foreign("Gephi project", &["gephi"], &[], AS_EDGES),
    foreign("Pajek", &["net", "paj"], &["*vertices", "*network"], AS_EDGES),
    foreign("Graphviz", &["dot", "gv"], &["digraph ", "graph {", "strict digraph", "strict graph"], AS_EDGES),
    foreign("LGL", &["lgl"], &[], AS_EDGES).shaped(is_lgl),
    foreign("GDF", &["gdf"], &[], AS_EDGES).shaped(is_gdf),
    foreign("TGF (Trivial Graph Format)", &["tgf"], &[], AS_EDGES).shaped(is_tgf),
    foreign("UCINET DL and VNA", &["dl", "vna"], &["dl n=", "dl n =", "*node data"], AS_EDGES),
    foreign("LEDA and Tulip", &["gw", "leda", "tlp"], &["leda.graph", "(tlp "], AS_EDGES),
    foreign("graph6 and sparse6", &["g6", "s6"], &[">>graph6<<", ">>sparse6<<"], AS_EDGES),
    foreign("adjacency list", &["adjlist", "graph", "metis", "sif"], &[], AS_EDGES),
    foreign(
        "HTML and XML (other than GraphML, GEXF, Ready's and an OpenMM System)",
        &["xml", "html"],
        &["<?xml", "<!doctype", "<html"],
        AS_KNOWN,
    ),
    foreign("JSON (other than Lenia's)", &["jsonl"], &["{", "["], AS_KNOWN),
];

impl Foreign {
    const fn shaped(self, has_structure: fn(&[&str]) -> bool) -> Self {
        Self { has_structure, ..self }
    }

    pub fn refusal(&self) -> Fault {
        Fault::in_file(format!("{} files are not read: {}", self.name, self.remedy))
    }
}

pub fn by_extension(extension: &str) -> Option<&'static Foreign> {
    FOREIGN.iter().find(|foreign| foreign.extensions.contains(&extension))
}

pub fn by_structure(head: &[&str]) -> Option<&'static Foreign> {
    FOREIGN.iter().find(|foreign| (foreign.has_structure)(head))
}

pub fn by_opening(head: &[&str]) -> Option<&'static Foreign> {
    let first = head[0].to_lowercase();
    // A title in brackets is not JSON.
    let title = first.strip_prefix('[').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let opens = |opening: &&str| first.starts_with(opening) && !(title && *opening == "[");
    FOREIGN.iter().find(|foreign| foreign.openings.iter().any(opens))
}

fn has_numbers(line: &str, count: usize) -> bool {
    scan::fields(line).count() == count && scan::fields(line).all(|field| scan::finite(field).is_some())
}

/// A scale, three cell vectors, and soon after the kind of coordinates.
fn is_poscar(head: &[&str]) -> bool {
    let names_coordinates = |line: &&str| ["direct", "cartesian"].iter().any(|word| scan::after(line, word).is_some());
    let is_cell = |lines: &[&str]| has_numbers(lines[0], 1) && lines[1..].iter().all(|line| has_numbers(line, 3));
    head.windows(4).take(3).any(is_cell) && head.iter().take(10).any(names_coordinates)
}

fn is_molfile(head: &[&str]) -> bool {
    let is_counts =
        |line: &&str| line.starts_with(char::is_numeric) && (line.ends_with(" V2000") || line.ends_with(" V3000"));
    head.iter().take(4).any(is_counts) || head.iter().any(|line| line.starts_with("@<TRIPOS>"))
}

fn is_xsf(head: &[&str]) -> bool {
    head.iter().any(|line| ["PRIMVEC", "PRIMCOORD"].contains(line))
}

/// `# node`, then a row for each of its neighbours: the neighbour alone, or with a weight.
fn is_lgl(head: &[&str]) -> bool {
    let node_of = |line: &str| Some(line.strip_prefix("# ")?.trim().to_owned()).filter(|node| !node.contains(' '));
    let nodes = Vec::from_iter(head.iter().filter_map(|line| node_of(line)));
    let rows = Vec::from_iter(head.iter().filter(|line| node_of(line).is_none()));
    let is_neighbour = |row: &&&str| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_] => true,
        [_, weight] => scan::finite(weight).is_some(),
        _ => false,
    };
    let leads_to_node = |row: &&&str| nodes.iter().any(|node| row.split_whitespace().next() == Some(node));
    node_of(head[0]).is_some() && nodes.len() > 1 && rows.iter().all(is_neighbour) && rows.iter().any(leads_to_node)
}

fn is_gdf(head: &[&str]) -> bool {
    head.iter().any(|line| ["nodedef>", "edgedef>"].iter().any(|opening| scan::after(line, opening).is_some()))
}

/// Nodes with their labels, a lone `#`, and then edges between those nodes.
fn is_tgf(head: &[&str]) -> bool {
    let Some(divide) = head.iter().position(|line| line.starts_with('#')) else { return false };
    let mut nodes = Vec::from_iter(head[..divide].iter().filter_map(|line| line.split_whitespace().next()));
    nodes.sort_unstable();
    let is_edge =
        |line: &&str| line.split_whitespace().take(2).filter(|end| nodes.binary_search(end).is_ok()).count() == 2;
    let edges = &head[divide + 1..];
    let are_distinct = nodes.windows(2).all(|pair| pair[0] != pair[1]);
    let lists_nodes = are_distinct && !head[..divide].iter().any(is_edge);
    head[divide] == "#" && lists_nodes && !edges.is_empty() && edges.iter().all(is_edge)
}
