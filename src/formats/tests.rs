//! What holds for every reader: detection, encodings, refusals, and no panic on any input.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

const RLE: &str = "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n";
const LAMMPS: &str = "Title\n\n2 atoms\n1 atom types\n0 4 xlo xhi\n0 4 ylo yhi\n0 4 zlo zhi\n\nMasses\n\n1 2\n\n\
    Pair Coeffs\n\n1 1 1\n\nAtoms\n\n2 1 1 1 1\n1 1 2 2 2\n\nVelocities\n\n1 0 0 1\n2 0 1 0\n";
const NIST: &str = "8.0 8.0 8.0\n2\n1 0.5 0.5 0.5\n2 -1.5 1.5 1.5\n";
const MATRIX: &str = "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1.0\n3 3 0\n";
const ARRAY: &str = "%%MatrixMarket matrix array real general\n2 2\n0\n1\n1\n0\n";
const SNAP: &str = "# Nodes: 3 Edges: 3\n1 2 5\n2 3 5\n3 1 5\n";
const CSV: &str = "Source,Target,Type\n\"Doe, J\",Zoë,Directed\nZoë,Al,Directed\n";
const SAMPLES: [(&str, &str); 7] = [
    ("a.rle", RLE),
    ("data.a", LAMMPS),
    ("a.txt", NIST),
    ("a.mtx", MATRIX),
    ("a.mtx", ARRAY),
    ("a.txt", SNAP),
    ("a.csv", CSV),
];

pub fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    parse(name, bytes.as_ref()).expect_err(name).to_string()
}

#[test]
fn content_tells_where_the_name_does_not() {
    for (name, sample) in SAMPLES {
        let expected = parse(name, sample.as_bytes()).unwrap();
        for other in [&name.to_uppercase(), "a.txt", "a.dat", "a", "data.txt", "data.set/a"] {
            assert_eq!(parse(other, sample.as_bytes()).as_ref(), Ok(&expected), "{name} as {other}");
        }
    }
    assert!(matches!(parse("a.txt", NIST.as_bytes()).unwrap().data, Data::Atoms(_)));
    assert!(matches!(parse("a.txt", SNAP.as_bytes()).unwrap().data, Data::Graph(_)));
    assert!(refusal("data.argon", "1 2\n").contains("LAMMPS"));
}

#[test]
fn line_endings_and_byte_order_marks_change_nothing() {
    for (name, sample) in SAMPLES {
        let expected = parse(name, sample.as_bytes());
        for ending in ["\r\n", "\r\r\n", "\r", " \n"] {
            let marked = format!("\u{feff}{}", sample.replace('\n', ending));
            assert_eq!(parse(name, marked.as_bytes()), expected, "{name} {ending:?}");
            assert_eq!(parse(name, &marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
        }
        assert_eq!(parse(name, sample.trim_end().as_bytes()), expected);
    }
}

#[test]
fn other_formats_are_refused_by_name_or_content() {
    for (extension, content, name) in [
        ("cells", ".O.\n..O\nOOO\n", "plaintext Life"),
        ("lif", "#Life 1.06\n0 1\n1 2\n", "Life 1.05 and 1.06"),
        ("mc", "[M2] (golly 2.0)\n4 0 1 0 0\n", "Macrocell"),
        ("json", "[\n{\"a\": 1}]\n", "JSON"),
        ("xyz", "1\nargon\nAr 0.0 0.0 0.5\n", "XYZ"),
        ("dump", "ITEM: TIMESTEP\n0\n", "LAMMPS dump"),
        ("gr", "c roads\np sp 2 1\na 1 2 5\n", "DIMACS"),
        ("gml", "graph\n[\ndirected 1\n]\n", "GML"),
        ("graphml", "<graphml xmlns=\"\">\n", "GraphML"),
        ("GEXF", "<gexf version=\"1.3\">\n", "GEXF"),
    ] {
        for file in [&format!("a.{extension}"), "a.txt"] {
            let message = refusal(file, content);
            assert!(message.contains(name) && message.contains("are not read"), "{message}");
        }
    }
    assert!(refusal("a.txt", [0x1f, 0x8b, 8, 0]).contains("unpack"));
    assert!(refusal("a.txt", b"1 2\n\0\0").contains("binary"));
    assert_eq!(refusal("a.rle", " \n"), "a.rle: the file is empty");
}

#[test]
fn errors_name_the_file_and_line() {
    assert!(refusal("in/a.txt", "1 2\r\r\n\r\r\n3\r\r\n").starts_with("in/a.txt:3: "));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rle");
    assert!(read(&path).unwrap_err().to_string().contains("a.rle: cannot be read"));
    assert!(read(folder.path()).unwrap_err().to_string().contains("a folder"));
    fs::write(&path, RLE).unwrap();
    assert_eq!(read(&path), parse("a.rle", RLE.as_bytes()));
}

/// Checks what the types promise, which the rest of the crate relies on.
fn check(data: &Data) {
    match data {
        Data::Cells(CellPattern { size, runs, .. }) => {
            assert!(runs.iter().all(|run| run.state != 0 && run.x + run.length <= size[0] && run.y < size[1]));
        }
        Data::Atoms(atoms) => {
            let velocities = atoms.velocities.as_ref().unwrap_or(&atoms.positions);
            assert_eq!([atoms.masses.len(), atoms.types.len(), velocities.len()], [atoms.positions.len(); 3]);
            assert!(atoms.positions.iter().chain(velocities).flatten().all(|value| value.is_finite()));
            assert!(atoms.size.iter().chain(&atoms.masses).all(|&value| value > 0.0 && value.is_finite()));
            assert!(!atoms.types.contains(&0));
        }
        Data::Graph(graph) => assert!(graph.edges.iter().flatten().all(|&end| (end as usize) < graph.ids.len())),
    }
}

const PIECES: &[&str] = &[
    "",
    " ",
    "\t",
    "\n",
    "\r",
    ",",
    ";",
    "\"",
    "#",
    "%",
    "$",
    "!",
    "=",
    "-",
    ".",
    "0",
    "1",
    "é",
    "\u{a0}",
    "y",
    "{",
    "nan",
    "1e308",
    "4294967295",
    "18446744073709551615",
    "\nAtoms\n",
    "from,to\n",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_damage_panics_or_hangs(
        (name, sample) in select(&SAMPLES),
        edits in prop::collection::vec((any::<Index>(), 0..6usize, select(PIECES)), 1..5),
    ) {
        let mut bytes = sample.as_bytes().to_vec();
        for (at, removed, piece) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), piece.bytes());
        }
        if let Ok(loaded) = parse(name, &bytes) {
            check(&loaded.data);
        }
    }

    #[test]
    fn no_noise_panics_or_hangs((name, _) in select(&SAMPLES), pieces in prop::collection::vec(select(PIECES), 0..30)) {
        if let Ok(loaded) = parse(name, pieces.concat().as_bytes()) {
            check(&loaded.data);
        }
    }
}
