//! What holds for every reader: detection, encodings, refusals, and no panic on any input.

use std::fs;
use std::io::Read;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::graph::tests::{DIMACS, GEXF, GML, GRAPHML};
use super::topology::tests::{PRMTOP, SYSTEM, TOP};
use super::*;

const RLE: &str = "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n";
const LAMMPS: &str = "Title\n\n2 atoms\n1 atom types\n0 4 xlo xhi\n0 4 ylo yhi\n0 4 zlo zhi\n\nMasses\n\n1 2\n\n\
    Pair Coeffs\n\n1 1 1\n\nAtoms\n\n2 1 1 1 1\n1 1 2 2 2\n\nVelocities\n\n1 0 0 1\n2 0 1 0\n";
const NIST: &str = "8.0 8.0 8.0\n2\n1 0.5 0.5 0.5\n2 -1.5 1.5 1.5\n";
const XYZ: &str = "2\nargon\nAr 0.5 0 0\nAr 1 1 1\n1\n\nHe 2 2 2\n";
const FEASST: &str = "2\n1 4.0 4.0 4.0\n1 0.5 0.5 0.5\n2 1.5 1.5 1.5\n";
const EXTENDED: &str = "2\nLattice=\"4 0 0 0 4 0 0 0 4\" Origin=[1,1,1] pbc=\"T T F\" type_names=\"a%20b He\" \
    Properties=species:S:1:type:I:1:pos:R:3:masses:R:1:momenta:R:3:radius:R:1\n\
    X 1 0 0 0 2 1 1 1 1\nHe 2 1 1 1 4 0 0 1 1\n";
const DUMP: &str = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp ff\n0 4\n0 4\n-1 4\n\
    ITEM: ATOMS id type element xs ys z mass\n2 1 H 0.5 0.5 1 1\n1 2 O 0 1 2 16\nITEM: TIMESTEP\n1\n";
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
const SAMPLES: [(&str, &str); 24] = [
    ("a.cells", CELLS),
    ("a.lif", LIFE_105),
    ("a.life", LIFE_106),
    ("a.mc", MACROCELL),
    ("a.mc", MULTISTATE),
    ("a.json", LENIA),
    ("a.rle", RLE),
    ("data.a", LAMMPS),
    ("a.txt", NIST),
    ("a.xyz", XYZ),
    ("a.xyz", FEASST),
    ("a.extxyz", EXTENDED),
    ("a.dump", DUMP),
    ("a.mtx", MATRIX),
    ("a.mtx", ARRAY),
    ("a.txt", SNAP),
    ("a.csv", CSV),
    ("a.gr", DIMACS),
    ("a.graphml", GRAPHML),
    ("a.gexf", GEXF),
    ("a.gml", GML),
    ("a.top", TOP),
    ("a.prmtop", PRMTOP),
    ("a.xml", SYSTEM),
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
        let x = run.x as usize;
        let length = run.length as usize;
        rows[run.y as usize].replace_range(x..x + length, &run.state.to_string().repeat(length));
    }
    rows
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

fn parse(name: &str, bytes: &[u8]) -> Result<Loaded> {
    super::parse(name, bytes, &Choices::default())
}

fn read(path: &Path) -> Result<Loaded> {
    super::read(path, &Choices::default())
}

pub fn of_frame(frame: i64) -> Choices {
    Choices { frame, ..Choices::default() }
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
        ("pdb", "CRYST1 4.0 4.0 4.0\n", "PDB"),
        ("vasp", "Ar\n1.0\n2 0 0\n0 2 0\n0 0 2\nAr\n1\nDirect\n0 0 0\n", "POSCAR"),
        ("sdf", "water\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n0.0 0.0 0.0 O\n", "SDF"),
        ("xsf", "CRYSTAL\nPRIMVEC\n1 0 0\n", "XSF"),
        ("lgl", "# 7\n8 2\n9 5\n# 8\n9 1\n", "LGL"),
        ("gdf", "NodeDef>name\na\nb\nedgedef>node1,node2\na,b\n", "GDF"),
        ("tgf", "1 Oslo\n2 Rome\n#\n1 2 flight\n", "TGF"),
        ("dl", "DL n=2\ndata:\n1 2\n", "UCINET"),
        ("net", "*Vertices 2\n", "Pajek"),
        ("XML", "<?xml version=\"1.0\"?>\n<svg/>\n", "XML"),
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
fn comments_among_edges_make_no_other_format() {
    for text in ["# roads\n1 2\n2 3\n# ferries\n3 4\n", "1 2\n2 3\n3 1\n#\n1 3\n"] {
        assert!(matches!(parse("a.txt", text.as_bytes()).unwrap().data, Data::Graph(_)), "{text}");
    }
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

#[test]
fn every_format_is_read_gzipped() {
    let folder = tempfile::tempdir().unwrap();
    let saved = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        path
    };
    let picture = picture();
    for (name, bytes) in
        SAMPLES.map(|(name, text)| (name, text.as_bytes())).into_iter().chain([("a.png", &picture[..])])
    {
        // Browsers expand a download and keep its name.
        for (suffix, content) in [(".gz", gzipped(bytes)), ("", gzipped(bytes)), (".GZ", bytes.to_vec())] {
            assert_eq!(read(&saved(&format!("{name}{suffix}"), &content)), parse(name, bytes), "{name}{suffix}");
        }
    }
    let packed = gzipped(b"x,y\n1,2\n");
    let Data::Table(table) = read_table(&saved("a.csv.gz", &packed)).unwrap().data else { panic!("not a table") };
    assert_eq!(table.numbers("y"), Ok(vec![2.0]));
    assert!(read(&saved("a.pdb.gz", &packed)).unwrap_err().to_string().contains("PDB"));
    for end in 2..packed.len() {
        assert!(read(&saved("a.gz", &packed[..end])).unwrap_err().to_string().contains("gzip data is damaged"));
    }
}

#[test]
fn a_file_without_frames_has_one() {
    for sample in [RLE, NIST, "1\n2\n"] {
        assert_eq!(super::parse("a", sample.as_bytes(), &of_frame(-1)), parse("a", sample.as_bytes()));
        assert!(super::parse("a", sample.as_bytes(), &of_frame(1)).unwrap_err().to_string().contains("has 1 frame,"));
    }
}

/// Checks what the types promise, which the rest of the crate relies on.
fn check(data: &Data) {
    match data {
        Data::NodeRows(_) => unreachable!("only a key makes a file a node table"),
        Data::Cells(CellPattern { size, runs, .. }) => {
            assert!(runs.iter().all(|run| run.state != 0 && run.x + run.length <= size[0] && run.y < size[1]));
        }
        Data::Creatures(creatures) => {
            assert!(!creatures.is_empty());
            for creature in creatures {
                assert!(creature.radius > 0 && creature.time_scale > 0.0);
                for kernel in &creature.kernels {
                    assert!(kernel.sigma > 0.0 && kernel.mu.is_finite() && kernel.rings.iter().sum::<f64>() > 0.0);
                }
                creature.channels.concat().into_iter().for_each(|layer| check(&Data::Cells(layer)));
            }
        }
        Data::Image(Image { size, values }) => assert_eq!(values.len(), size[0] as usize * size[1] as usize),
        Data::Atoms(atoms) => {
            let velocities = atoms.velocities.as_ref().unwrap_or(&atoms.positions);
            assert_eq!([atoms.masses.len(), atoms.types.len(), velocities.len()], [atoms.positions.len(); 3]);
            assert!(atoms.positions.iter().chain(velocities).flatten().all(|value| value.is_finite()));
            let (origin, size) = atoms.cell.unwrap_or(([0.0; 3], [1.0; 3]));
            assert!(size.iter().chain(&atoms.masses).all(|&value| value > 0.0 && value.is_finite()));
            assert!(
                origin.iter().all(|value| value.is_finite()) && (atoms.cell.is_some() || atoms.periodic == [false; 3])
            );
            let types = 1..=if atoms.species.is_empty() { usize::MAX } else { atoms.species.len() };
            assert!(atoms.types.iter().all(|&kind| types.contains(&(kind as usize))));
            let radii = atoms.radii.as_ref().unwrap_or(&atoms.masses);
            assert!(radii.len() == atoms.types.len() && radii.iter().all(|&radius| radius >= 0.0));
            assert!(atoms.frames > 0 && !atoms.positions.is_empty());
        }
        Data::Table(table) => {
            let names = table.columns();
            assert!(!names.is_empty());
            for column in names.into_iter().chain(table.default_column()) {
                _ = table.numbers(&column);
            }
        }
        Data::Arrays(arrays) => assert!(arrays.iter().all(|array| array.values().count() == array.len())),
        Data::Topology(topology) => {
            let named =
                topology.interactions.iter().flat_map(|own| own.atoms()).chain(topology.exclusions.as_flattened());
            assert!(named.max().is_none_or(|&last| (last as usize) < topology.atoms.len()));
            assert!(topology.atoms.iter().all(|atom| (atom.kind as usize) < topology.lennard_jones.len()));
        }
        Data::Coordinates(coordinates) => assert!(coordinates.positions.iter().all(|position| position.is_finite())),
        Data::Reaction(reaction) => {
            let cells = reaction.size[0] as usize * reaction.size[1] as usize;
            assert!(cells > 0 && reaction.stored.iter().all(|chemical| chemical.len() == cells));
            assert_eq!(reaction.rule.rates.len() + reaction.rule.updates.len(), reaction.chemicals.len());
        }
        Data::Graph(EdgeList { ids, edges, weights, places, labels, .. }) => {
            assert!(!ids.is_empty() && edges.iter().flatten().all(|&end| (end as usize) < ids.len()));
            assert!(weights.iter().all(|weights| weights.len() == edges.len()));
            assert!(places.iter().map(Vec::len).chain(labels.iter().map(Vec::len)).all(|count| count == ids.len()));
            assert!(weights.iter().flatten().chain(places.iter().flatten().flatten()).all(|value| value.is_finite()));
        }
    }
}

pub const PIECES: &[&str] = &[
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
    ":",
    "\\",
    "“",
    "1e-320",
    "\nITEM: ATOMS ",
    "<",
    "/>",
    "&",
    "<node id='1'>",
    "</graph>",
    "graph [ ",
    "\nv 1 2 3\n",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_damage_panics_or_hangs(
        (name, sample) in select([&SAMPLES[..], &TABLES].concat()),
        edits in prop::collection::vec((any::<Index>(), 0..6usize, select(PIECES)), 1..5),
        frame in -1..1i64,
    ) {
        let mut bytes = sample.as_bytes().to_vec();
        for (at, removed, piece) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), piece.bytes());
        }
        if let Ok(loaded) = super::parse(name, &bytes, &of_frame(frame)) {
            check(&loaded.data);
        }
        if let Ok(loaded) = parse_table(name, &bytes) {
            check(&loaded.data);
        }
        _ = dimacs::places(&text(&bytes), 1);
        _ = edge_list::Nodes::declared(&text(&bytes), &mut Notes::default());
        if let Ok(cells) = parse_cells(name, &text(&bytes)) {
            check(&Data::Cells(cells));
        }
    }

    #[test]
    fn no_damaged_ready_file_panics_or_hangs(edits in prop::collection::vec((any::<Index>(), 0..6usize, select(PIECES)), 1..3)) {
        let mut bytes = super::ready::tests::sample().into_bytes();
        for (at, removed, piece) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), piece.bytes());
        }
        if let Ok(loaded) = parse("a.vti", &bytes) {
            check(&loaded.data);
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
