use super::*;

const HEADER: &str = "A title\n\n2 atoms\n2 atom types\n-1 3 xlo xhi\n0 5 ylo yhi\n2 8 zlo zhi\n";
const ATOMS: &str = "Atoms\n7 1 9 0.5 3\n4 2 -0.5 1 2.5\n";

fn read(body: &str) -> Parsed<(Atoms, String)> {
    let mut notes = Notes::default();
    parse(&format!("{HEADER}{body}"), &Choices::default(), &mut notes).map(|atoms| (atoms, notes.join("\n")))
}

fn sample() -> Atoms {
    Atoms {
        cell: Some(([-1.0, 0.0, 2.0], [4.0, 5.0, 6.0])),
        periodic: [true; 3],
        positions: vec![[-0.5, 1.0, 2.5], [9.0, 0.5, 3.0]],
        velocities: Some(vec![[0.1 + 0.2, 1e-300, -2e22], [1.0, 2.0, 3.0]]),
        masses: vec![39.9, 4.0],
        types: vec![2, 1],
        species: Vec::new(),
        frames: 1,
        ..Atoms::default()
    }
}

#[test]
fn sections_are_joined_by_id_and_type() {
    let velocities = "Velocities\n\n7 1 2 3\n4 0.30000000000000004 1e-300 -2e22\n";
    let body = format!(
        "0 0 0 xy xz yz\nMasses\n2 39.9 # Ar\n1 4\nPair Coeffs # lj/cut\n1 0.2 3\n2 0.2 3\n{ATOMS}{velocities}"
    );
    let expected = Atoms { sigma_epsilon: Some((3.0, 0.2)), remark: "A title".into(), ..sample() };
    assert_eq!(read(&body).unwrap().0, expected);
    assert_eq!(read(&body.to_uppercase()).unwrap().0, expected);
}

#[test]
fn styles_are_read_with_or_without_their_name() {
    for (style, first, second) in [
        ("atomic", "7 1", "4 2"),
        ("charge", "7 1 -0.5", "4 2 0.5"),
        ("molecular", "7 30 1", "4 31 2"),
        ("full", "7 1 1 0", "4 1 2 0"),
        ("sphere", "7 1 0.5 1", "4 2 0.5 1"),
    ] {
        for heading in ["Atoms".to_owned(), format!("Atoms # {style}")] {
            for flags in ["", " 1 -1 0"] {
                let (atoms, _) =
                    read(&format!("{heading}\n{first} 9 0.5 3{flags}\n{second} -0.5 1 2.5{flags}")).unwrap();
                assert_eq!((atoms.positions, atoms.types), (sample().positions, sample().types), "{style}");
            }
        }
    }
}

#[test]
fn spheres_weigh_their_volume() {
    let (atoms, _) = read("Atoms # sphere\n1 1 2 3 0 0 0\n2 1 0 5 1 1 1\n").unwrap();
    assert!((atoms.masses[0] - 4.0 * std::f64::consts::PI).abs() < 1e-12 && atoms.masses[1] == 5.0);
    assert_eq!(atoms.radii, Some(vec![1.0, 0.0]));
}

#[test]
fn types_may_have_labels() {
    let (atoms, _) =
        read("Atom Type Labels\n1 He\n2 Ar\nMasses\nHe 4\nAr 39.9\nAtoms\n1 Ar 0 0 0\n2 He 1 1 1").unwrap();
    assert_eq!((atoms.types, atoms.masses), (sample().types, sample().masses));
    assert_eq!(atoms.species, ["He", "Ar"]);
}

#[test]
fn cell_vectors_along_the_axes_are_a_box() {
    let text = format!("2 atoms\n4 0 0 avec\n0 5 0 bvec\n0 0 6 cvec\n-1 0 2 abc origin\n{ATOMS}");
    assert_eq!(parse(&text, &Choices::default(), &mut Notes::default()).unwrap().cell, sample().cell);
    let tilted = parse(&text.replace("0 5 0", "1 5 0"), &Choices::default(), &mut Notes::default()).unwrap();
    assert_eq!((tilted.cell, tilted.tilt), (sample().cell, [1.0, 0.0, 0.0]));
}

#[test]
fn what_is_ignored_is_noted() {
    for (body, note) in [
        (format!("Pair Coeffs # morse\n1 1 1 1\n2 1 1 1\n{ATOMS}"), "`morse`"),
        (format!("Pair Coeffs\n1 1 2 3\n2 1 2 3\n{ATOMS}"), "not plainly"),
        ("1 bonds\nAtoms\n1 1 1 -1 0 0 0\n2 1 2 1 1 1 1\nBonds\n1 1 1 2\n".into(), "sections: `Bonds`"),
        ("Atoms # charge\n1 1 -1 0 0 0\n2 2 1 1 1 1\n".into(), "charges"),
    ] {
        let (atoms, notes) = read(&body).unwrap();
        assert!(atoms.sigma_epsilon.is_none() && atoms.masses == [1.0; 2] && notes.contains(note), "{notes}");
    }
}

#[test]
fn faults_name_their_line() {
    for (body, line, cause) in [
        (format!("5 5 xlo xhi\n{ATOMS}"), 8, "upper bound"),
        (format!("3 bonds\n{ATOMS}"), 8, "cut short"),
        (format!("Masses\n1 0\n2 1\n{ATOMS}"), 9, "above 0"),
        (format!("{ATOMS}Velocities\n4 0 0 0\n"), 11, "cut short"),
        (format!("{ATOMS}Veloc"), 11, "cut short"),
        (format!("{ATOMS}Velocities\n4 0 0 0\n5 0 0 0\n"), 13, "no atom with id 5"),
        ("Atoms\n1 1 0 0 0\n".into(), 3, "cut short"),
        ("Atoms\n1 1 0 0 0\n2 1 0 0".into(), 10, "4 columns"),
        ("Atoms\n1 1 0 0 0\n1 1 1 1 1\n".into(), 10, "already used"),
        ("Atoms\n1 1 0 0 0\n2 3 1 1 1\n".into(), 10, "from 1 to 2"),
        ("Atoms\n1 1 0 0 0\n2 1 nan 1 1\n".into(), 10, "`nan`"),
        ("Atoms\n1 1 2 0 0 0\n2 2 1 1 1 1\n".into(), 8, "`Atoms # molecular` or `Atoms # charge`"),
        ("Atoms # ellipsoid\n1 1 1 1 0 0 0\n2 1 1 1 1 1 1\n".into(), 8, "not supported"),
    ] {
        let fault = read(&body).unwrap_err();
        assert!(fault.line == Some(line) && fault.cause.contains(cause), "{fault:?}");
    }
}

#[test]
fn written_numbers_read_back_exactly() {
    let mut out = Vec::new();
    write(&mut out, &sample()).unwrap();
    assert_eq!(parse(std::str::from_utf8(&out).unwrap(), &Choices::default(), &mut Notes::default()), Ok(sample()));
    assert!(write(&mut out, &Atoms { types: vec![1, 1], ..sample() }).is_err());
}
