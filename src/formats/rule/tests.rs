use proptest::prelude::*;

use super::*;
use crate::formats::tests::seeded;

fn rule(text: &str) -> LifeRule {
    parse(text).unwrap().0
}

#[test]
fn life_has_many_spellings() {
    let life = LifeRule { radius: 1, shape: Shape::Moore, states: 2, birth: vec![3..=3], survival: vec![2..=3] };
    for text in ["B3/S23", "s32/b3", "23/3", "b3s23", " B3 / S23 ", "LIFE", "23/3/2", "1,3,3,3,4", "R1,C0,S2,3,B3"] {
        assert_eq!(parse(text), Ok((life.clone(), None)), "{text}");
    }
}

#[test]
fn spellings_meet_in_one_that_golly_reads() {
    let cases: &[(&str, &[&str])] = &[
        ("B234/S", &["B234", "/234"]),
        ("B2/S013V", &["013/2v", "R1,C2,S0-1,3,B2,NN"]),
        ("/2/3", &["B2/S/C3", "b2/s/g3", "B2/S/3", "g3b2s"]),
        ("345/3/6", &["B3/S345/C6"]),
        ("R5,C0,M0,S33..57,B34..45,NM", &["R5,C0,M1,S34..58,B34..45,NM", "R5,C2,S33-57,B34-45", "5,34,45,34,58"]),
        ("R5,C0,M1,S0..0,B1..1,NC", &["R5,C2,S,B1,NC"]),
        ("R2,C0,M1,S2..3,B25..25,NM", &["R2,C2,S1-2,B"]),
        ("R2,C4,S1-5,9,B3,11-12,NN", &["r2,c4,s9,3-5,1-2,b11-99,3,40,nn"]),
    ];
    for (canonical, others) in cases {
        for text in others.iter().chain([canonical]) {
            assert_eq!(rule(text).to_string(), *canonical, "{text}");
        }
    }
}

#[test]
fn counts_are_clipped_to_the_neighbourhood() {
    for (shape, most) in [("NM", 120), ("NN", 60), ("NC", 96)] {
        assert_eq!(rule(&format!("R5,C2,M1,S0..999,B1..999,{shape}")).survival, [0..=most]);
    }
}

#[test]
fn suffixes_give_the_grid() {
    let grid = |text| parse(text).unwrap().1.unwrap();
    assert_eq!(grid("B3/S23:T72,48"), Topology { size: [72, 48], periodic: true });
    assert_eq!(grid("R5,C2,S33-57,B34-45:p72,48"), Topology { size: [72, 48], periodic: false });
    assert_eq!(grid("Life:T72").size, [72, 72]);
}

#[test]
fn other_rules_are_refused_by_name() {
    for (text, cause) in [
        ("B013/S01", "B0"),
        ("R2,C0,M0,S1..2,B0..3,NM", "B0"),
        ("B2-a/S12", "non-totalistic"),
        ("B2c3/S1", "non-totalistic"),
        ("B2/S34H", "hexagonal"),
        ("R2,C2,S1,B2,N+", "neighbourhood `N+`"),
        ("LifeHistory", "rule tables"),
        ("BriansBrain", "rule tables"),
        ("B3/S23:K40*,20", "Klein"),
        ("B3/S23:C4,4", "cross-surface"),
        ("B3/S23:S30", "sphere"),
        ("B3/S23:T30+5,20", "shifted"),
        ("B3/S23:T0,20", "infinite"),
        ("R129,C2,S1,B1", "1 to 128"),
        ("/2/257", "2 to 256"),
        ("B9/S", "8 neighbours"),
        ("R2,C2,S5-3,B1", "backwards"),
        ("B3/B4", "twice"),
        ("23", "birth"),
    ] {
        let message = parse(text).unwrap_err();
        assert!(message.split_once("`: ").unwrap().1.contains(cause), "{message}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn display_parses_back(
        text in "R[1-4],C[0-4],M[01],S([0-4](-[4-9]9?)?,){0,3},B([1-4](-[4-9]9?)?,){0,3},N[MNC]",
    ) {
        prop_assert_eq!(rule(&rule(&text).to_string()), rule(&text));
    }

    #[test]
    fn no_text_panics(text in "[RBSé]?([0-9]{1,11}|[RCMSBNVHGTé/,:.-]){0,14}") {
        let _ = parse(&text);
    }
}
