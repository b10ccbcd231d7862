use super::*;

const BOX: &str = "pp pp pp\n-1 3\n0 8\n2 4";
const ATOMS: &str = "id type x y z\n7 1 5 2 3\n4 2 0 4 2.5";

fn dump(bounds: &str, atoms: &str) -> String {
    format!("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS {bounds}\nITEM: ATOMS {atoms}\n")
}

fn read(bounds: &str, atoms: &str) -> Parsed<Atoms> {
    parse(&dump(bounds, atoms), 0, &mut Notes::default())
}

fn sample() -> Atoms {
    Atoms {
        cell: Some(([-1.0, 0.0, 2.0], [4.0, 8.0, 2.0])),
        periodic: [true; 3],
        positions: vec![[0.0, 4.0, 2.5], [5.0, 2.0, 3.0]],
        velocities: None,
        masses: vec![1.0; 2],
        types: vec![2, 1],
        species: Vec::new(),
        frames: 1,
        ..Atoms::default()
    }
}

#[test]
fn every_kind_of_coordinate_and_bound_gives_the_same_atoms() {
    for bounds in [
        BOX,
        "\n-1 3\n0 8\n2 4",
        "xy xz yz pp pp pp\n-1 3 0\n0 8 -0\n2 4 0",
        "abc origin pp pp pp\n4 0 0 -1\n0 8 0 0\n0 0 2 2",
    ] {
        for atoms in [
            ATOMS,
            "type xu yu zu\n2 0 4 2.5\n1 5 2 3",
            "xsu ys z id type ix iy iz\n1.5 0.25 3 7 1 1 0 -1\n0.25 0.5 2.5 4 2 0 0 0",
        ] {
            let text = format!("My run\nITEM: UNITS\nlj\nITEM: TIME\n0.5\n{}", dump(bounds, atoms));
            for text in [text.to_lowercase(), text.to_uppercase(), text.replace(' ', ","), text.replace('\n', "\n\n")] {
                assert_eq!(
                    parse(&text, 0, &mut Notes::default()).map(|atoms| Atoms { other_columns: Vec::new(), ..atoms }),
                    Ok(Atoms { units: Some(Units::LJ), ..sample() }),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn optional_columns_and_boundaries_are_read() {
    let rows = "type element x y z vx vy vz mass diameter\n2 Ar 0 4 2.5 1 2 3 40 3\n1 He 5 2 3 4 5 6 4 1";
    let expected = Atoms {
        periodic: [false, true, false],
        velocities: Some(vec![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]),
        masses: vec![40.0, 4.0],
        species: vec!["He".into(), "Ar".into()],
        radii: Some(vec![1.5, 0.5]),
        ..sample()
    };
    assert_eq!(read("fs pp mm\n-1 3\n0 8\n2 4", rows), Ok(expected));
    let flat = read("pp pp pp\n0 4\n0 4\n-0.5 0.5", "x y\n1 2\n3 1").unwrap();
    assert_eq!((flat.positions, flat.types), (vec![[1.0, 2.0, 0.0], [3.0, 1.0, 0.0]], vec![1, 1]));
    assert_eq!(read(BOX, "type element x y z\n4000000000 C 0 0 0\n1 H 1 1 1").unwrap().species, ["C", "H"]);
}

#[test]
fn a_last_frame_that_is_cut_is_left_out() {
    let first = dump(BOX, "x y z\nnot parsed\nat all");
    let second = dump(BOX, ATOMS);
    for end in 0..second.len() - "2.5\n".len() {
        let mut notes = Notes::default();
        let atoms = parse(&format!("{first}{second}{}", &second[..end]), -1, &mut notes);
        assert_eq!(atoms, Ok(Atoms { frames: 2, ..sample() }), "{}", &second[..end]);
        assert!(notes[0].contains("frame 1 of 2") && notes[1].contains("cut short") == (end > 0));
        assert!(parse(&second[..end], 0, &mut notes).is_err());
    }
}

#[test]
fn a_tilted_cell_is_found_within_its_bounds() {
    let expected = Atoms { tilt: [1.0, -0.5, 2.0], ..sample() };
    for bounds in
        ["xy xz yz pp pp pp\n-1.5 4 1\n0 10 -0.5\n2 4 2", "abc origin pp pp pp\n4 0 0 -1\n1 8 0 0\n-0.5 2 2 2"]
    {
        assert_eq!(read(bounds, ATOMS), Ok(expected.clone()), "{bounds}");
    }
}

#[test]
fn faults_name_their_line() {
    for (bounds, atoms, line, cause) in [
        ("xy xz yz ff pp pp\n0 4 0\n0 4 0.5\n0 4 0", ATOMS, 5, "triclinic"),
        ("pp pf pp\n0 4\n0 4\n0 4", ATOMS, 5, "`pf`"),
        ("pp pp pp\n0 4\n0 4", ATOMS, 5, "three rows"),
        ("pp pp pp\n0 4\n4 0\n0 4", ATOMS, 7, "below the lower"),
        (BOX, "id x y\n1 0 0\n2 1 1", 9, "`zs`"),
        (BOX, "id x y z\n1 0 0 0\n1 1 1 1", 11, "already used"),
        (BOX, "x y z\n0 0 0\n1 -nan 1", 11, "`-nan`"),
        (BOX, "x y z radius\n0 0 0 1\n1 1 1 -1", 11, "below 0"),
        (BOX, "x y z\n0 0 0\nITEM: TIMESTEP\n1", 4, "cut short"),
        (BOX, &format!("{ATOMS}\nITEM: NUMBER OF ENTRIES\n1"), 12, "does not list atoms"),
    ] {
        let fault = read(bounds, atoms).unwrap_err();
        assert!(fault.line == Some(line) && fault.cause.contains(cause), "{fault:?}");
    }
}
