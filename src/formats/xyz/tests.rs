use super::*;
use crate::formats::tests::of_frame;

const ROWS: &str = "Ar 1 2 3\nHe -0.5 0 9\n";
const LATTICE: &str = "Lattice=\"4 0 0 0 5 0 0 0 6\"";

fn frame(text: &str, wanted: i64) -> Parsed<(Atoms, String)> {
    let mut notes = Notes::default();
    parse(text, &of_frame(wanted), &mut notes).map(|atoms| (atoms, notes.join("\n")))
}

fn read(comment: &str, rows: &str) -> Parsed<Atoms> {
    frame(&format!("2\n{comment}\n{rows}"), 0).map(|(atoms, _)| Atoms { remark: String::new(), ..atoms })
}

fn plain() -> Atoms {
    Atoms {
        cell: None,
        periodic: [false; 3],
        positions: vec![[1.0, 2.0, 3.0], [-0.5, 0.0, 9.0]],
        velocities: None,
        masses: vec![1.0; 2],
        types: vec![1, 2],
        species: vec!["Ar".into(), "He".into()],
        frames: 1,
        ..Atoms::default()
    }
}

#[test]
fn plain_files_are_read_as_people_save_them() {
    for text in [
        "2\n\nAr 1 2 3\nHe -0.5 0 9",
        "2\n7\nAR\t1\t2\t3\nhe\t-0.5\t0\t9\n\n\n",
        "My run\n\n2 atoms\n\nBob's \"best\n\nAr 1 2 3 # first\n\nHe -5D-1 0 9\n# end\n",
        "2,,,\n,,,\n\"Ar\",1,2,3\nHe,-0.5,0,9\n",
        "2\n# 1 2 3 4\nAr;1;2;3;0.1\nHe;-0.5;0;9;0.2\n",
    ] {
        assert_eq!(Atoms { remark: String::new(), ..frame(text, 0).unwrap().0 }, plain(), "{text}");
    }
    assert_eq!(read("", "3 1 2 3\n1 -0.5 0 9"), Ok(Atoms { types: vec![3, 1], species: vec![], ..plain() }));
    assert_eq!(read("", "1 2 3\n-0.5 0 9"), Ok(Atoms { types: vec![1, 1], species: vec![], ..plain() }));
}

#[test]
fn keys_are_read_in_any_spelling() {
    let expected = Atoms { cell: Some(([-1.0, 0.0, 2.0], [4.0, 5.0, 6.0])), periodic: [true, true, false], ..plain() };
    for comment in [
        "Lattice=\"4 0 0 3e-16 5 0 0 0 6\" flag note=\"a \\\" b=c\" Origin=\"-1 0 2\" pbc=\"T T F\"",
        "PBC = [True, true, FALSE] lattice=[[4,0,0], [0,5,0], [0,0,6]] ORIGIN={-1 0 2}",
        "pbc=T T F T=300 Lattice=4 5 6, \"Origin\"='-1 0 2' properties=SPECIES:s:1:POS:r:3",
    ] {
        assert_eq!(read(comment, ROWS).as_ref(), Ok(&expected), "{comment}");
    }
    assert_eq!(read(LATTICE, ROWS).unwrap().periodic, [true; 3]);
}

#[test]
fn an_open_axis_needs_no_vector() {
    for c in ["0 0 0", "1 1 7"] {
        let atoms = read(&format!("Lattice=\"4 0 0 0 5 0 {c}\" pbc=\"T T F\""), ROWS).unwrap();
        assert_eq!(atoms.cell, Some(([0.0, 0.0, 3.0], [4.0, 5.0, 6.0])));
    }
    assert_eq!(read("Lattice=\"0 0 0 0 0 0 0 0 0\" pbc=F", ROWS), Ok(plain()));
}

#[test]
fn properties_name_the_columns() {
    let velocities = Some(vec![[2.0, 0.0, 1.0], [0.0, 1.0, 0.0]]);
    let expected = Atoms { velocities, masses: vec![2.0, 4.0], radii: Some(vec![0.5, 0.25]), ..plain() };
    for (comment, rows) in [
        (
            "Properties=velo:R:3:tag:I:2:Z:I:1:radii:R:1:mass:R:1:pos:R:3",
            "2 0 1 0 0 18 .5 2 1 2 3\n0 1 0 0 0 2 .25 4 -.5 0 9",
        ),
        (
            "Properties=type:S:1:pos:R:3:masses:R:1:momenta:R:3:radius:R:1",
            "Ar 1 2 3 2 4 0 2 .5\nHe -.5 0 9 4 0 4 0 .25",
        ),
    ] {
        let mut atoms = read(comment, rows).unwrap();
        let others = Vec::from_iter(atoms.other_columns.drain(..).map(|column| column.name));
        assert!(!comment.contains("tag:I:2") || others == ["tag[1]", "tag[2]"], "{others:?}");
        assert_eq!(atoms, expected, "{comment}");
    }
    let atoms = read("Properties=species:S:1:pos:R:3:momenta:R:3", "Ar 0 0 0 39.948 0 0\nQ 1 1 1 0 2 0").unwrap();
    assert_eq!((atoms.masses, atoms.velocities), (vec![39.948, 1.0], Some(vec![[1.0, 0.0, 0.0], [0.0, 2.0, 0.0]])));
}

#[test]
fn the_comment_or_the_scene_can_name_the_columns() {
    let rows = "18 2 1 2 3 0.5\n2 4 -0.5 0 9 0.25";
    let expected = Atoms { masses: vec![2.0, 4.0], radii: Some(vec![0.5, 0.25]), ..plain() };
    assert_eq!(read("# Z mass X Y Z radius", rows).as_ref(), Ok(&expected));
    let chosen = |columns: &str| {
        let choices = Choices { columns: Some(columns.into()), ..Choices::default() };
        parse(&format!("2\n\n{rows}"), &choices, &mut Notes::default())
    };
    assert_eq!(chosen("number,mass,x,y,z,radius"), Ok(expected));
    assert!(chosen("mass x y").unwrap_err().cause.contains("`x y z`"));
}

#[test]
fn feasst_gives_its_box_in_the_comment() {
    let cell = Some(([-2.0, -3.0, -10.0], [4.0, 6.0, 20.0]));
    let expected = Atoms { cell, periodic: [true; 3], types: vec![1, 1], species: vec![], ..plain() };
    for comment in ["1 4.0 6.0 20.0", "-1 4 6 20 0 0 0"] {
        assert_eq!(read(comment, "1 1 2 3\n2 -0.5 0 9").as_ref(), Ok(&expected));
    }
}

#[test]
fn any_whole_frame_can_be_picked() {
    let text = "1\n\nH 0 0 0\n0\n\n2\n1\nH 2 0 0\nH 0 0 0\n";
    let last = "2\nx\n1 3 0 0\n1 0 0 0";
    for end in 0..last.len() - 1 {
        let text = format!("{text}{}", &last[..end]);
        for (wanted, x) in [(0, 0.0), (-3, 0.0), (2, 2.0), (-1, 2.0)] {
            let (atoms, notes) = frame(&text, wanted).unwrap();
            assert_eq!((atoms.positions[0][0], atoms.frames), (x, 3), "{text}");
            assert!(
                notes.contains("of 3") && notes.contains("start.frame") && notes.contains("cut short") == (end > 0)
            );
        }
        for wanted in [3, -4, i64::MIN, i64::MAX] {
            assert!(frame(&text, wanted).unwrap_err().cause.contains("has 3 frames"));
        }
    }
}

#[test]
fn faults_name_their_line() {
    for (comment, rows, line, cause) in [
        ("Lattice=\"4 0 0 1 5 0 0 0 6\" pbc=\"F T T\"", ROWS, 2, "triclinic"),
        ("Lattice=\"4 0 0 0 5 0 0 0 0\"", ROWS, 2, "periodic along z"),
        ("Lattice=\"4,5 0 0 0 5 0 0 0 6\"", ROWS, 2, "nine numbers"),
        (&format!("name=\"open {LATTICE}"), ROWS, 2, "inside quotes"),
        ("pbc=\"T T T\"", ROWS, 2, "no `Lattice`"),
        ("Properties=species:S:1:pos:R", ROWS, 2, "`pos:R`"),
        ("Properties=species:S:1:pos:R:3:a:R:99999999999", ROWS, 3, "4 columns"),
        ("Properties=pos:R:3:mass:R:1", "0 0 0 1\n1 1 1 -1", 4, "not negative"),
        ("", "1 1 0.5 0.5 0.5\n2 1 1.5 1.5 1.5", 2, "`start.columns`"),
        ("", "0.5 0 0 1\n1.5 1 1 2", 2, "holds no types"),
        ("", "0 0 0 0.5\n1 1 1 0.5", 2, "could be a radius"),
        ("", "Ar 18 0 0 0\nHe 2 1 1 1", 2, "the same throughout"),
        ("", "O -0.8 0 0 0\nO -0.8 1 1 1", 2, "the same throughout"),
        ("", "Ar 5*^-1 0 0\nAr 1 1 1", 3, "`5*^-1` is not a finite number"),
        ("Properties=pos:R:3:mass:R:1:momenta:R:3", "0 0 0 1 0 0 0\n1 1 1 0 0 0 0", 1, "`velo`"),
        ("", "Ar 0,5 0 0\nAr 1 1 1", 3, "decimal point"),
        ("", "Ar 0 0 0\nAr 1 1", 4, "cut short"),
        ("", "Ar 0 0 0\nAr 1 1 1\nAr 2 2 2", 1, "has 3"),
        ("Ar 0 0 0", "Ar 1 1 1", 1, "line 2 is the comment"),
    ] {
        let fault = read(comment, rows).unwrap_err();
        assert!(fault.line == Some(line) && fault.cause.contains(cause), "{fault:?}");
    }
}

#[test]
fn written_atoms_read_back() {
    let full = Atoms {
        cell: Some(([-1.0, 0.1, 2.0], [4.0, 0.1 + 0.2, 6e22])),
        periodic: [true, false, true],
        velocities: Some(vec![[0.1, 1e-300, -2e22], [1.0, 2.0, 3.0]]),
        masses: vec![0.5, 4.0],
        types: vec![3, 1],
        radii: Some(vec![0.0, 0.7]),
        sigma_epsilon: Some((3.4, 0.24)),
        cutoffs: vec![9.5],
        dimensions: Some(2),
        units: crate::formats::Units::named("real"),
        remark: "Bob's \"best\" run, in C:\\data\\".into(),
        ..plain()
    };
    for names in [&[][..], &["Ar", "He", "Ar"], &["X", "", "CA"], &["a b\n3\n", "1", "\" pbc=\\%41é", "unused"]] {
        for atoms in [plain(), Atoms { species: names.iter().map(|&name| name.into()).collect(), ..full.clone() }] {
            let mut out = Vec::new();
            write(&mut out, &atoms).unwrap();
            let text = String::from_utf8(out).unwrap();
            assert!(text.lines().skip(2).all(|row| elements::find(row.split(' ').next().unwrap()).is_some()));
            assert_eq!(frame(&text, 0).unwrap().0, atoms, "{text}");
        }
    }
}
