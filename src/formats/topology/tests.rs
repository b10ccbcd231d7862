//! What the readers of topologies and coordinates refuse. `tests::molecules` holds what they read against OpenMM's energies.

use std::fs;
use std::path::Path;

use glam::DVec3;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::formats::tests::{PIECES, seeded};
use crate::formats::{Data, coordinates, parse, read};

pub const TOP: &str = include_str!("fixtures/alcohol.top");
pub const PRMTOP: &str = include_str!("fixtures/alcohol.prmtop");
pub const SYSTEM: &str = include_str!("fixtures/system.xml");
const GRO: &str = include_str!("fixtures/alcohol.gro");
const RST7: &str = include_str!("fixtures/alcohol.rst7");
const STATE: &str = include_str!("fixtures/state.xml");
const PDB: &str = include_str!("../../../assets/water.pdb");

fn topology_at(path: &Path, defines: &[&str]) -> Result<Topology> {
    let choices = Choices { defines: defines.iter().map(|&name| name.into()).collect(), ..Choices::default() };
    match read(path, &choices)?.data {
        Data::Topology(topology) => Ok(*topology),
        other => panic!("{other:?}"),
    }
}

/// Of the first file.
fn topology_of(files: &[(&str, &str)], defines: &[&str]) -> Result<Topology> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    topology_at(&folder.path().join(files[0].0), defines)
}

#[track_caller]
fn assert_refused(name: &str, text: &str, words: &str) {
    let message = parse(name, text.as_bytes(), &Choices::default()).expect_err(words).to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn amber_terms_that_are_not_computed_are_refused_by_name() {
    let with = |flag: &str, entry: &str| format!("{PRMTOP}%FLAG {flag}\n%FORMAT(10I8)\n{entry:>8}\n");
    for (flag, term) in [("CMAP_COUNT", "CMAP"), ("LENNARD_JONES_CCOEF", "12-6-4"), ("POLARIZABILITY", "polarisation")]
    {
        assert_refused("a.prmtop", &with(flag, "1"), term);
        assert!(parse("a.prmtop", with(flag, "0").as_bytes(), &Choices::default()).is_ok());
    }
    assert_refused("a.prmtop", &PRMTOP.replace("2.29900000E+01", "0.00000000E+00"), "virtual sites");
    assert_refused("a.prmtop", &PRMTOP[..PRMTOP.find("%FLAG LENNARD_JONES_ACOEF").unwrap()], "cut short");
}

#[test]
fn gromacs_terms_that_are_not_computed_are_refused_by_name_if_the_system_has_them() {
    for (section, term) in [
        ("[ cmap ]\n1 2 3 4 5 1", "CMAP"),
        ("[ virtual_sites3 ]\n1 2 3 4 1 0.1 0.1", "virtual sites"),
        ("[ polarization ]\n1 2 1 0.1", "polarisation"),
        ("[ position_restraints ]\n1 1 9 9 9", "position_restraints"),
        ("[ bonds ]\n1 3 3 0.1 9 9", "Morse"),
    ] {
        let text = TOP.replace("[ pairs ]", &format!("{section}\n[ pairs ]"));
        assert_refused("a.top", &text, term);
        assert_eq!(topology_of(&[("a.top", &text.replace("PRO 1", "PRO 0"))], &[]).unwrap().atoms.len(), 7);
    }
}

#[test]
fn openmm_forces_that_are_not_computed_are_refused_by_name() {
    for (class, term) in [
        ("MonteCarloBarostat", "a barostat"),
        ("CMAPTorsionForce", "CMAP"),
        ("DrudeForce", "polarisation"),
        ("CustomBondForce", "a custom force"),
        ("NewForce", "`NewForce`"),
    ] {
        assert_refused("a.xml", &SYSTEM.replace("<Forces>", &format!("<Forces><Force type=\"{class}\"/>")), term);
    }
    assert_refused("a.xml", &SYSTEM.replace("method=\"4\"", "method=\"2\""), "reaction field");
    assert_refused(
        "a.xml",
        &SYSTEM.replace("\"22.99\"/>", "\"0\"><TwoParticleAverageSite/></Particle>"),
        "virtual sites",
    );
}

#[test]
fn faults_in_a_gromacs_topology_name_their_line() {
    for (right, wrong, words) in [
        ("4 5 1\n[ pairs ]", "4 6 1\n[ pairs ]", "a.top:41: there is no atom 6"),
        ("OH HO 1 0.095 460000\n", "\n", "a.top:41: the force field has no parameters for the types `OH HO`"),
        ("#endif", "", "a.top:59: this condition has no `#endif`"),
        ("NA 1\n[ atoms ]", "K 1\n[ atoms ]", "there is no `[ moleculetype ]` named `NA`"),
        ("SOL 2\nNA", "SOL 99999999999\nNA", "past the limit"),
    ] {
        assert_refused("a.top", &TOP.replace(right, wrong), words);
    }
}

#[test]
fn includes_and_defines_are_followed() {
    let (force_field, molecules) = TOP.split_at(TOP.find("[ moleculetype ]").unwrap());
    let main = format!("#define FLEXIBLE\n#include \"field.itp\"\n{molecules}");
    let flexible = topology_of(&[("a.top", &main), ("field.itp", force_field)], &[]).unwrap();
    assert_eq!(flexible, topology_of(&[("a.top", TOP)], &["-DFLEXIBLE"]).unwrap());
    assert_eq!(flexible.constraints.len(), 0);
    assert_eq!(topology_of(&[("a.top", TOP)], &[]).unwrap().constraints.len(), 6);
}

#[test]
fn includes_cannot_loop_or_nest_without_end() {
    let refusal = |files: &[(&str, &str)]| topology_of(files, &[]).unwrap_err().to_string();
    let first = ("a.top", "#include \"0.itp\"\n");
    assert!(refusal(&[first]).contains("a.top:1: `0.itp` is not beside the topology"));
    assert!(
        refusal(&[first, ("0.itp", "\n#include \"./a.top\"")]).contains("0.itp:2: `./a.top` is being read already")
    );
    for (files, copies, words) in [(20, 1, "nested too deeply"), (14, 2, "limit of 4096 includes")] {
        let include = |next: usize| format!("#include \"{next}.itp\"\n").repeat(if next < files { copies } else { 0 });
        let chain = Vec::from_iter((0..files).map(|number| (format!("{number}.itp"), include(number + 1))));
        let borrowed = chain.iter().map(|(name, text)| (&**name, &**text));
        assert!(refusal(&Vec::from_iter([first].into_iter().chain(borrowed))).contains(words), "{words}");
    }
}

#[test]
fn three_programs_give_the_same_coordinates() {
    for (name, text) in [("a.gro", GRO), ("a.rst7", RST7), ("state.xml", STATE)] {
        for ending in ["\n", "\r\n", " \n"] {
            let read = coordinates::parse(name, &text.replace('\n', ending)).unwrap();
            let lattice = read.lattice.unwrap();
            assert_eq!(read.positions.len(), 12, "{name}");
            assert!(read.positions[9].abs_diff_eq(DVec3::new(1.8, -0.02, 0.342), 1e-9), "{name}");
            assert!(lattice.sides.abs_diff_eq(DVec3::new(2.0, 2.1, 2.2), 1e-7), "{name}");
            assert!(DVec3::from(lattice.tilt).abs_diff_eq(DVec3::new(0.5, -0.6, 0.7), 1e-7), "{name}");
        }
        assert!(coordinates::parse(name, &text[..text.len() / 2]).is_err(), "{name}");
    }
}

#[test]
fn velocities_are_converted_and_numbers_may_touch() {
    let amber = coordinates::parse("a.rst7", "\n1\n-100.0000000-200.0000000   3.0000000   1.0000000   0.0   0.0\n");
    assert!(amber.is_err(), "columns that are neither apart nor twelve wide");
    let amber = "\n1\n-100.0000000-200.0000000   3.0000000   1.0000000   0.0000000   0.0000000\n";
    let gro = "\n1\n    1SOL     OW    1 -10.000 -20.000   0.300  2.0455  0.0000  0.0000\n0 0 0\n";
    for read in [coordinates::parse("a.rst7", amber).unwrap(), coordinates::parse("a.gro", gro).unwrap()] {
        assert!(read.positions[0].abs_diff_eq(DVec3::new(-10.0, -20.0, 0.3), 1e-9));
        assert_eq!((read.velocities, read.lattice), (vec![DVec3::X * 2.0455], None));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_damaged_coordinates_panic(
        (name, sample) in select(vec![("a.gro", GRO), ("a.rst7", RST7), ("a.xml", STATE), ("a.pdb", &PDB[..600])]),
        edits in prop::collection::vec((any::<Index>(), 0..6usize, select(PIECES)), 1..4),
    ) {
        let mut bytes = sample.as_bytes().to_vec();
        for (at, removed, piece) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), piece.bytes());
        }
        if let Ok(read) = coordinates::parse(name, &String::from_utf8_lossy(&bytes)) {
            assert!(read.positions.iter().chain(&read.velocities).all(|vector| vector.is_finite()));
            assert!(read.lattice.is_none_or(|lattice| lattice.sides.min_element() > 0.0));
        }
    }
}
