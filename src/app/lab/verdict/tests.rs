use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::*;
use crate::measure::bench::measure;
use crate::measure::company::Alone;
use crate::measure::energy::Source;
use crate::{Machine, Scene, Simulation};

static METER: LazyLock<Meter> = LazyLock::new(|| Meter::new(&Machine::default()));
static REAL: LazyLock<Measured> = LazyLock::new(|| {
    let scene = Scene::open("life", &["world.size=8"]).unwrap();
    let mut simulation = Simulation::new(scene, Machine::default(), Some(Backend::Cpu)).unwrap();
    measure(&mut simulation, &METER, Duration::ZERO, Instant::now(), &Alone).unwrap()
});

/// A right result in f32 of so many milliseconds, give or take a twentieth, at 100 W by a sensor.
fn result(ms: f64) -> Measured {
    let mut measured = REAL.clone();
    measured.seconds = ms / 1e3;
    measured.ms.median = ms;
    measured.gpu_ms = Some(ms);
    measured.joules = ms / 10.0;
    measured.spread.ms = [0.95 * ms, 1.05 * ms];
    measured.spread.joules = measured.spread.ms.map(|ms| ms / 10.0);
    measured.energy_source = Source::Nvml;
    measured.precision = Precision::F32;
    measured
}

/// With these results, and the other backends off.
fn board<const N: usize>(results: [(Backend, Measured); N]) -> Scoreboard {
    let mut board = Scoreboard::new(true);
    for &backend in Backend::ALL {
        let own = results.iter().find(|(other, _)| *other == backend).map(|(_, measured)| measured.clone());
        board.record(Entrant::of(backend), own.ok_or(crate::Error::Unavailable("off".into())));
    }
    board
}

#[test]
fn a_clear_gap_has_a_winner_and_a_narrow_one_is_a_tie() {
    let clear = on_time(&board([(Backend::Gpu, result(3.0)), (Backend::Tensor, result(2.0))])).unwrap();
    assert_eq!(clear.sentence, "tensor is fastest, 1.50× ahead of gpu. The gap exceeds the noise.");
    assert_eq!((clear.winner, clear.caveat), (Some(Backend::Tensor), None));
    let narrow = on_time(&board([(Backend::Gpu, result(2.1)), (Backend::Tensor, result(2.0))])).unwrap();
    assert_eq!(narrow.sentence, "tensor and gpu tie on time: the gap of 5% is within the noise.");
    assert_eq!(narrow.winner, None);
}

#[test]
fn a_wrong_result_does_not_win() {
    let wrong = Measured { verified: false, ..result(1.0) };
    let board = board([(Backend::Cpu, result(9.0)), (Backend::Gpu, result(3.0)), (Backend::Tensor, wrong)]);
    assert_eq!(on_time(&board).unwrap().winner, Some(Backend::Gpu));
}

#[test]
fn stale_figures_are_never_ranked_against_fresh_ones() {
    let mut board = board([(Backend::Cpu, result(9.0)), (Backend::Gpu, result(3.0)), (Backend::Tensor, result(1.0))]);
    board.make_stale();
    assert!(on_time(&board).unwrap().sentence.starts_with("Before the change: tensor is fastest"));
    assert_eq!(board.next(Backend::Cpu), Some(Entrant::of(Backend::Cpu)), "the running backend comes first");
    board.record(Entrant::of(Backend::Cpu), Ok(result(90.0)));
    board.record(Entrant::of(Backend::Gpu), Ok(result(30.0)));
    assert!(on_time(&board).unwrap().sentence.starts_with("So far, gpu is fastest, 3.00× ahead of cpu"));
}

#[test]
fn a_win_in_f16_is_measured_again_at_equal_accuracy() {
    let rounded = |ms| Measured { precision: Precision::F16, ..result(ms) };
    let mut board =
        board([(Backend::Gpu, result(3.0)), (Backend::Tensor, rounded(1.0)), (Backend::Hybrid, rounded(4.0))]);
    assert_eq!(board.next(Backend::Gpu), Some(Entrant::split(Backend::Tensor)));
    board.record(Entrant::split(Backend::Tensor), Ok(Measured { precision: Precision::Split, ..result(5.0) }));
    assert_eq!(board.next(Backend::Gpu), None, "hybrid loses even in f16");
    let caveat = on_time(&board).unwrap().caveat.unwrap();
    assert_eq!(caveat, "That is in f16, at lower accuracy. At f32's accuracy tensor takes 5.00 ms, and gpu wins.");
}

#[test]
fn a_noisy_contender_is_measured_once_more_and_then_the_board_rests() {
    let noisy = |ms: f64| {
        let mut measured = result(ms);
        measured.spread.ms = [0.5 * ms, 1.5 * ms];
        measured
    };
    let mut board = board([(Backend::Cpu, noisy(90.0)), (Backend::Gpu, result(3.0)), (Backend::Tensor, noisy(4.0))]);
    assert_eq!(board.next(Backend::Gpu), Some(Entrant::of(Backend::Tensor)));
    board.record(Entrant::of(Backend::Tensor), Ok(noisy(4.0)));
    assert_eq!(board.next(Backend::Gpu), None);
}

#[test]
fn guessed_watts_crown_no_winner() {
    let guessed = |ms| Measured { energy_source: Source::Estimate, ..result(ms) };
    let none = on_energy(&board([(Backend::Cpu, guessed(9.0)), (Backend::Gpu, guessed(3.0))]), &METER).unwrap();
    assert_eq!((none.winner, &*none.sentence), (None, "No sensor measures the energy, so it has no winner."));
    let some = board([(Backend::Cpu, guessed(0.001)), (Backend::Gpu, result(3.0)), (Backend::Rt, result(6.0))]);
    assert_eq!(on_energy(&some, &METER).unwrap().winner, Some(Backend::Gpu));
}

#[test]
fn the_break_even_is_the_speed_at_which_rays_fit_in_the_time_that_is_left() {
    let traced = |ms: f64, in_rays: f64| Measured {
        passes_ms: [(Stage::Rays, in_rays), (Stage::Rule, ms - in_rays)].into(),
        ..result(ms)
    };
    let board =
        board([(Backend::Gpu, result(4.0)), (Backend::Rt, traced(10.0, 8.0)), (Backend::Hybrid, traced(6.0, 1.0))]);
    let sentence = |backend| BreakEven::on_board(&board, backend).map(BreakEven::sentence);
    assert_eq!(sentence(Backend::Rt).unwrap(), "To win, RT cores would have to trace 4.00× as fast");
    assert_eq!(sentence(Backend::Hybrid).unwrap(), "No speed of RT cores would make it win");
    assert_eq!(sentence(Backend::Gpu), None);
    assert_eq!(BreakEven::of(3.0, 0.5, 4.0), BreakEven::WinsAlready);
    assert_eq!(on_units(Backend::Rt, &traced(10.0, 8.0)).unwrap(), "80% in rays");
    assert_eq!(on_units(Backend::Hybrid, &traced(10.0, 8.0)).unwrap(), "80% in rays and matrix multiplies together");
}

#[test]
fn launches_decide_only_where_they_are_much_of_the_fastest_time() {
    let launched = |ms| Measured { launch_ms: Some(1.0), ..result(ms) };
    let small = board([(Backend::Gpu, launched(2.0)), (Backend::Rt, launched(50.0))]);
    assert!(on_launches(&small).unwrap().contains("50% of gpu's time"));
    assert_eq!(on_launches(&board([(Backend::Gpu, launched(20.0))])), None);
}

#[test]
fn the_reasons_give_the_work_for_each_element_and_name_the_rival() {
    use crate::app::lab::{Findings, reasons::why_it_leads};
    use crate::patterns::Cost;

    let costing = |ms, each: Cost| Measured { cost: each.times(64.0), ..result(ms) };
    let plain = Cost { bytes: 8.0, flops: 20.0, ..Cost::default() };
    let tensor = costing(3.0, Cost { product_flops: 380.0, wasted_flops: 300.0, ..plain });
    let rt = Measured { launch_ms: Some(6.0), ..costing(8.0, Cost { rays: 1.0, ..plain }) };
    let mut findings = Findings::new(true);
    assert!(why_it_leads(&findings, Backend::Gpu).starts_with("Once the scoreboard"));
    findings.scoreboard = board([(Backend::Gpu, costing(2.0, plain)), (Backend::Tensor, tensor), (Backend::Rt, rt)]);
    assert_eq!(
        why_it_leads(&findings, Backend::Gpu),
        "gpu leads: it spends 20.0 operations and 8.00 bytes on each cell. \
         tensor takes 1.50× as long: it spends 400 operations (75% wasted) and 8.00 bytes."
    );
    let on_rays =
        "rt takes 4.00× as long: it spends 20.0 operations, one ray and 8.00 bytes, but launch overhead is 75%";
    assert!(why_it_leads(&findings, Backend::Rt).contains(on_rays));
}
