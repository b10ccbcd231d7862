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
const CELLS: &str = "!\n!Name: Glider\n.O\n..O\nOOO\n";
const LIFE_105: &str = "#Life 1.05\n#R 23/3\n#P -1 -1\n.*\n..*\n#P -1 1\n***\n";
const LIFE_106: &str = "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n";
const MACROCELL: &str = "[M2]\n#R B3/S23\n$$$$$$.*$..*$\n***$\n4 1 0 2 0\n5 0 0 0 3\n";
const MULTISTATE: &str = "[M2]\n#R /2/3\n1 0 1 2 0\n2 1 0 0 1\n3 2 2 0 0\n4 0 3 3 0\n";
const LENIA: &str = "[{\"code\":\">1\"},\n{\"name\":\"Blob\",\n\
    \"params\":{\"R\":5,\"T\":10,\"b\":\"1/2,1\",\"m\":0.2,\"s\":0.03},\"cells\":\".pA$2yO!\"}]\n";
const SAMPLES: [(&str, &str); 13] = [
    ("a.cells", CELLS),
    ("a.lif", LIFE_105),
    ("a.life", LIFE_106),
    ("a.mc", MACROCELL),
    ("a.mc", MULTISTATE),
    ("a.json", LENIA),
    ("a.rle", RLE),
    ("data.a", LAMMPS),
    ("a.txt", NIST),
    ("a.mtx", MATRIX),
    ("a.mtx", ARRAY),
    ("a.txt", SNAP),
    ("a.csv", CSV),
];

const TABLES: [(&str, &str); 2] =
    [("a.txt", "mass\n1.5\n-inf\n3\n"), ("a.csv", "Title\nname;x;y\n\"a;b\";1,5;2\nc;1,234;nan\n")];

pub fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 8000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// The rows of a pattern, with `.` for a dead cell and a digit for any other state.
pub fn drawn(pattern: &CellPattern) -> Vec<String> {
    let mut rows = vec![".".repeat(pattern.size[0] as usize); pattern.size[1] as usize];
    for run in &pattern.runs {
        let (x, length) = (run.x as usize, run.length as usize);
        rows[run.y as usize].replace_range(x..x + length, &run.state.to_string().repeat(length));
    }
    rows
}

fn picture() -> Vec<u8> {
    png::tests::encoded(2, image::ExtendedColorType::La8, &[10, 255, 200, 51])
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
fn a_single_column_is_a_table() {
    let Data::Table(table) = parse("a.csv", b"My data\nmass\n3\n1.5\n").unwrap().data else { panic!("not a table") };
    assert_eq!(table.numbers("mass"), Ok(vec![3.0, 1.5]));
    assert!(parse_table("a.xlsx", b"PK\0").unwrap_err().to_string().contains("save it as CSV"));
}

#[test]
fn a_picture_is_told_by_its_signature() {
    assert_eq!(parse("a.txt", &picture()).unwrap().data, Data::Image(Image { size: [2, 1], values: vec![10, 40] }));
    assert!(refusal("a.png", b"\xff\xd8\xff\0").contains("not a PNG"));
    assert!(refusal("a.jpg", b"\xff\xd8\xff\0").contains("save it as PNG"));
}

#[test]
fn pasted_cells_are_told_by_content_alone() {
    for text in [RLE, CELLS, LIFE_105, LIFE_106, MACROCELL, "bo$2bo$3o!", " .o.\n ..o\n ooo", "#P 0 0\n.*\n..*\n***"] {
        assert_eq!(drawn(&parse_cells("start.cells", text).unwrap()), [".1.", "..1", "111"], "{text}");
    }
    for text in [LENIA, ".pA$2yO!", "\".pA$2yO!\"\n"] {
        let runs = [Run { x: 1, y: 0, length: 1, state: 25 }, Run { x: 0, y: 1, length: 2, state: 255 }];
        assert_eq!(parse_cells("clipboard", text).unwrap().runs, runs, "{text}");
    }
    assert_eq!(parse_cells("clipboard", "2.yO!").unwrap().size, [3, 1]);
    for (text, cause) in [(" \n", "empty"), ("hello", "clipboard:1: `h`"), (&LENIA.repeat(2), "more than one")] {
        assert!(parse_cells("clipboard", text).unwrap_err().to_string().contains(cause), "{text}");
    }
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
        ("jsonl", "[\n{\"a\": 1}]\n", "JSON"),
        ("mcl", "#MCell 4.20\n#L .A$A\n", "MCell"),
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
        Data::Creatures(creatures) => {
            assert!(!creatures.is_empty());
            for creature in creatures {
                assert!(creature.radius > 0 && creature.time_scale > 0.0 && creature.sigma > 0.0);
                assert!(creature.mu.is_finite() && creature.rings.iter().sum::<f64>() > 0.0);
                check(&Data::Cells(creature.cells.clone()));
            }
        }
        Data::Image(Image { size, values }) => assert_eq!(values.len(), size[0] as usize * size[1] as usize),
        Data::Atoms(atoms) => {
            let velocities = atoms.velocities.as_ref().unwrap_or(&atoms.positions);
            assert_eq!([atoms.masses.len(), atoms.types.len(), velocities.len()], [atoms.positions.len(); 3]);
            assert!(atoms.positions.iter().chain(velocities).flatten().all(|value| value.is_finite()));
            assert!(atoms.size.iter().chain(&atoms.masses).all(|&value| value > 0.0 && value.is_finite()));
            assert!(!atoms.types.contains(&0));
        }
        Data::Table(table) => {
            let names = table.columns();
            assert!(!names.is_empty());
            for column in names.into_iter().chain(table.default_column()) {
                _ = table.numbers(&column);
            }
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
    "}",
    "[",
    "]",
    "*",
    "O",
    "/",
    "\n#P ",
    "\n6 4 4 4 4\n",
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
        (name, sample) in select([&SAMPLES[..], &TABLES].concat()),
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
        if let Ok(loaded) = parse_table(name, &bytes) {
check(&loaded.data);
}
        if let Ok(cells) = parse_cells(name, &text(&bytes)) {
            check(&Data::Cells(cells));
        }
    }

    #[test]
    fn no_damaged_picture_panics_or_hangs(edits in prop::collection::vec(any::<(Index, Option<u8>)>(), 1..4)) {
        let mut bytes = picture();
        for (at, byte) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..=at, byte);
        }
        if let Ok(loaded) = parse("a.png", &bytes) {
            check(&loaded.data);
        }
    }

    #[test]
    fn no_noise_panics_or_hangs((name, _) in select(&SAMPLES), pieces in prop::collection::vec(select(PIECES), 0..30)) {
        for loaded in [parse, parse_table].iter().flat_map(|parse| parse(name, pieces.concat().as_bytes())) {
            check(&loaded.data);
        }
    }
}
