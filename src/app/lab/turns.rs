//! How a measurement shares the machine with the running simulation and its picture.
//!
//! A card only shows its true speed and power at full load, and a time is only true if nothing else ran meanwhile. So
//! during a burst of timing the three take turns: the measurement holds the machine for some batches, then the worker
//! takes the steps that it owes, and then the window draws one frame. Whatever cannot wait for its turn goes ahead, and
//! the batch that it disturbs is not counted.

use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::patterns::Backend;

/// A measurement holds the machine this many times as long as the others' last turn took, but no longer than so long.
const HOLD_FACTOR: u32 = 5;
const LONGEST_HOLD: Duration = Duration::from_millis(140);
/// After this long the worker takes its turn unasked, in the middle of a slow step of the measurement.
pub const LONGEST_STILL: Duration = Duration::from_millis(180);
/// For a turn or a frame to begin, and for a turn on another chip to end.
const SHORT_WAIT: Duration = Duration::from_millis(25);
/// During a burst, between frames that show no new picture: while the user acts, and while not.
const ANSWERING_FRAME: Duration = Duration::from_millis(80);
const RESTING_FRAME: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Activity {
    Stepping(Backend),
    Obeying,
    Drawing,
}

struct Burst {
    /// Since when the measurement has had the machine. None while it waits for the others.
    held_since: Option<Instant>,
    hold: Duration,
    /// Whether the worker has been offered a turn that it has yet to finish.
    offered: bool,
}

#[derive(Default)]
struct State {
    burst: Option<Burst>,
    /// What the worker is doing, and whether the window is drawing.
    working: Option<Activity>,
    drawing: bool,
    /// Counts the activities that have begun.
    begun: u64,
    /// Whether something has been posted that no frame has shown.
    frame_due: bool,
}

#[derive(Default)]
pub struct Turns {
    state: Mutex<State>,
    changed: Condvar,
}

/// An activity under way.
pub struct Turn<'a> {
    turns: &'a Turns,
    activity: Activity,
}

/// A moment at which nothing else was running.
#[derive(Clone, Copy, PartialEq)]
pub struct Quiet(u64);

impl Turns {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn wait_while(&self, longest: Duration, condition: impl Fn(&State) -> bool) {
        _ = self.changed.wait_timeout_while(self.state(), longest, |state| condition(state));
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.changed.notify_all();
    }

    pub fn begin(&self, activity: Activity) -> Turn<'_> {
        self.change(|state| {
            state.begun += 1;
            if activity == Activity::Drawing {
                state.drawing = true;
                state.frame_due = false;
            } else {
                state.working = Some(activity);
            }
        });
        Turn { turns: self, activity }
    }

    pub fn is_bursting(&self) -> bool {
        self.state().burst.is_some()
    }

    /// For the worker: how long until it may work. It is woken if it is offered a turn before that.
    pub fn wait(&self) -> Duration {
        match &self.state().burst {
            Some(Burst { offered: false, held_since, .. }) => {
                LONGEST_STILL.saturating_sub(held_since.map_or(Duration::ZERO, |since| since.elapsed()))
            }
            _ => Duration::ZERO,
        }
    }

    /// For the worker: it has done whatever was due.
    pub fn hand_back(&self) {
        self.change(|state| state.burst.iter_mut().for_each(|burst| burst.offered = false));
    }

    /// For the worker: there is something new to show.
    pub fn ask_for_frame(&self) {
        self.state().frame_due = true;
    }

    /// For the window, whose last frame ended so long ago.
    pub fn may_draw(&self, since_frame: Duration, has_input: bool) -> bool {
        let state = self.state();
        let longest = if has_input { ANSWERING_FRAME } else { RESTING_FRAME };
        state.burst.is_none() || state.frame_due && state.working.is_none() || since_frame >= longest
    }

    /// For the measurement, before a batch that should take about `batch`. It offers the worker a turn if that is due, by
    /// calling `wake`, and waits for steps on the `same_chip` and for the frame. Then `drain` waits for the GPU.
    pub fn make_way<E>(
        &self,
        batch: Duration,
        wake: impl FnOnce(),
        same_chip: impl Fn(Backend) -> bool,
        drain: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        let start = Instant::now();
        let offers = self.offer(batch);
        if offers {
            wake();
            self.wait_while(SHORT_WAIT, |state| state.burst.as_ref().is_some_and(|burst| burst.offered));
        }
        // On another chip the measurement goes on meanwhile, so that its own keeps its clock.
        let competes = |state: &State| matches!(state.working, Some(Activity::Stepping(backend)) if same_chip(backend));
        self.wait_while(Duration::MAX, competes);
        if offers {
            self.wait_while(SHORT_WAIT, |state| state.frame_due && state.working.is_none());
        }
        self.wait_while(RESTING_FRAME, |state| state.drawing);
        let drained = drain();
        self.change(|state| {
            if let Some(burst) = state.burst.as_mut().filter(|_| offers) {
                burst.held_since = Some(Instant::now());
                burst.hold = HOLD_FACTOR * start.elapsed();
            }
        });
        drained
    }

    /// Begins a burst if none is on, and returns whether the worker's turn has come.
    fn offer(&self, batch: Duration) -> bool {
        let mut state = self.state();
        let is_working = state.working.is_some();
        let burst = state.burst.get_or_insert(Burst { held_since: None, hold: Duration::ZERO, offered: false });
        let held = burst.held_since.map(|since| since.elapsed());
        let is_due =
            held.is_none_or(|held| !is_working && (held + batch / 2 >= burst.hold || held + batch > LONGEST_HOLD));
        if is_due {
            burst.offered = true;
            burst.held_since = None;
        }
        is_due
    }

    pub fn end_burst(&self) {
        self.change(|state| state.burst = None);
    }

    /// Two calls give the same answer, and not None, only if nothing else ran from the first to the second.
    pub fn quiet(&self) -> Option<Quiet> {
        let state = self.state();
        (state.working.is_none() && !state.drawing).then_some(Quiet(state.begun))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.turns.change(|state| {
            if self.activity == Activity::Drawing {
                state.drawing = false;
                return;
            }
            state.working = None;
            // Commands can come without a pause, and must not put off the next steps.
            if let (Some(burst), Activity::Stepping(_)) = (&mut state.burst, self.activity) {
                burst.held_since = burst.held_since.map(|_| Instant::now());
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_activity_ends_a_quiet_spell() {
        let turns = Turns::default();
        for activity in [Activity::Drawing, Activity::Obeying, Activity::Stepping(Backend::Cpu)] {
            let before = turns.quiet();
            assert!(before.is_some() && before == turns.quiet());
            let turn = turns.begin(activity);
            assert!(turns.quiet().is_none());
            drop(turn);
            assert!(turns.quiet().is_some() && before != turns.quiet());
        }
    }

    #[test]
    fn during_a_burst_the_worker_is_offered_turns_and_frames_wait_for_a_picture() {
        let turns = Turns::default();
        let worker = || {
            assert_eq!(turns.wait(), Duration::ZERO);
            turns.hand_back();
            assert_eq!(turns.wait(), LONGEST_STILL);
        };
        turns.make_way(Duration::ZERO, worker, |_| true, || Ok::<_, ()>(())).unwrap();
        assert!(turns.is_bursting() && !turns.may_draw(ANSWERING_FRAME, false));
        assert!(turns.may_draw(ANSWERING_FRAME, true));
        turns.ask_for_frame();
        assert!(turns.may_draw(Duration::ZERO, false));
        drop(turns.begin(Activity::Drawing));
        assert!(!turns.may_draw(Duration::ZERO, false));
        turns.end_burst();
        assert!(turns.may_draw(Duration::ZERO, false) && turns.wait().is_zero());
    }
}
