//! The width of the skin. A wide one makes every step dearer, and searches rarer.
//!
//! After every few searches, the measured cost of a step and of a search and the life of the lists are extrapolated
//! to a wider and a narrower skin, and the cheapest of the three is taken.

use std::time::Duration;

use super::space::Fold;
use super::{Neighbours, Reach};

/// Where the skin starts, and its bounds, as shares of the typical reach.
const FIRST: f32 = 0.12;
const BOUNDS: [f32; 2] = [0.04, 1.0];
const FACTOR: f32 = 1.2;
/// A change must promise to save this share.
const WORTHWHILE: f64 = 0.015;
const SEARCHES_PER_VERDICT: u32 = 6;

/// How the lists have been kept lately.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Upkeep {
    pub skin: f32,
    pub tuned: bool,
    /// The steps that one search serves.
    pub lifetime: f64,
    /// The seconds of a search, and of a step without one, where there is a clock.
    pub seconds: Option<[f64; 2]>,
}

impl Upkeep {
    /// The steps that must be profiled to hold a search, within reason. One where there are no lists.
    pub fn cycle(upkeep: Option<Self>) -> u64 {
        upkeep.map_or(1, |upkeep| (upkeep.lifetime.ceil() as u64).clamp(1, 50))
    }
}

#[derive(Default)]
struct Tally {
    steps: u32,
    searches: u32,
    /// The searches that were needed, rather than queued on a guess.
    expiries: u32,
}

/// Of the work that was timed at the present width: the searches, and the steps.
#[derive(Default)]
struct Timed {
    counts: [u64; 2],
    times: [Duration; 2],
}

impl Timed {
    /// The seconds of each, once there are enough. It then starts afresh.
    fn take(&mut self) -> Option<[f64; 2]> {
        let Self { counts, times } =
            (self.counts[0] >= SEARCHES_PER_VERDICT.into() && self.counts[1] > 0).then(|| std::mem::take(self))?;
        Some([0, 1].map(|part| times[part].as_secs_f64() / counts[part] as f64))
    }
}

pub struct Skin {
    pub width: f32,
    pub fold: Fold,
    pub upkeep: Option<Upkeep>,
    bounds: [f32; 2],
    tally: Tally,
    timed: Timed,
}

impl Skin {
    pub fn new<R>(world: &Neighbours<R>) -> Self {
        let typical = world.reach.typical();
        let (width, bounds) = match (world.reach, world.skin) {
            // The order of distances can change with the least move, so the k nearest are sought in every step.
            (Reach::Nearest { .. }, _) => (0.0, [0.0; 2]),
            (_, Some(width)) => (width, [width; 2]),
            (_, None) => (FIRST * typical, BOUNDS.map(|share| share * typical)),
        };
        // In a tilted cell, a list that reached a second image of a particle might name it for the wrong one.
        let room = (world.space.longest_reach() - world.reach.cutoff()).max(0.0);
        let widest = if world.space.tilt.is_none() { f32::INFINITY } else { room };
        let bounds = bounds.map(|bound| bound.min(widest));
        Self {
            width: width.min(widest),
            fold: Fold::new(&world.space, world.reach, bounds[1]),
            upkeep: None,
            bounds,
            tally: Tally::default(),
            timed: Timed::default(),
        }
    }

    /// How far the lists reach, before the radii of the two particles are added.
    pub fn reach(&self) -> f32 {
        self.fold.reach.base() + self.width + self.fold.slack()
    }

    /// Farther than this from a periodic face, a particle has no image in its list.
    pub fn margin(&self) -> f32 {
        let reach = self.fold.reach;
        if let Reach::Nearest { .. } = reach {
            f32::MAX
        } else {
            reach.cutoff() + 2.0 * (self.width + self.fold.slack())
        }
    }

    /// Takes note of a search that was made between steps.
    pub fn count_search(&mut self, time: Duration) {
        self.tally.searches += 1;
        self.timed.counts[0] += 1;
        self.timed.times[0] += time;
    }

    /// Takes note of some work, perhaps with the time of its searches and steps. Returns whether the width has changed.
    pub fn record(&mut self, steps: u32, searches: u32, expiries: u32, times: Option<[Duration; 2]>) -> bool {
        let tally = &mut self.tally;
        tally.steps = tally.steps.saturating_add(steps);
        tally.searches += searches;
        tally.expiries += expiries;
        for (part, time) in times.into_iter().flatten().enumerate() {
            self.timed.counts[part] += u64::from([searches, steps][part]);
            self.timed.times[part] += time;
        }
        if tally.searches < SEARCHES_PER_VERDICT || tally.steps == 0 {
            return false;
        }
        let Tally { steps, searches, expiries } = std::mem::take(tally);
        let steps = f64::from(steps);
        let searches = f64::from(searches);
        let seconds = self.timed.take();
        let old = self.width;
        let lifetime = (steps / f64::from(expiries).max(searches / 2.0)).max(1.0);
        let tuned = self.bounds[0] < self.bounds[1];
        if let Some(seconds) = seconds.filter(|_| tuned && f64::from(expiries) > searches / 2.0) {
            self.width = self.best(lifetime, seconds);
        }
        let lifetime = if self.width == old { lifetime } else { lifetime * f64::from(self.width / old) };
        let seconds = seconds.or(self.upkeep.and_then(|upkeep| upkeep.seconds));
        self.upkeep = Some(Upkeep { skin: self.width, tuned, lifetime, seconds });
        self.width != old
    }

    fn best(&self, lifetime: f64, [search, step]: [f64; 2]) -> f32 {
        let typical = self.fold.reach.typical();
        let cost = |width: f32| {
            let entries = f64::from(((typical + width) / (typical + self.width)).powf(self.fold.axes.element_sum()));
            // About half of a search is sorting and other work that does not grow with the lists.
            step * entries + search * (0.5 + 0.5 * entries) / (lifetime * f64::from(width / self.width))
        };
        let mut rivals =
            [FACTOR, 1.0 / FACTOR].map(|factor| (self.width * factor).clamp(self.bounds[0], self.bounds[1]));
        rivals.sort_by(|a, b| cost(*a).total_cmp(&cost(*b)));
        if cost(rivals[0]) < (1.0 - WORTHWHILE) * cost(self.width) { rivals[0] } else { self.width }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::super::{Boundary, Space};
    use super::*;

    /// The skin that is settled on where a search costs this many steps, particles go 0.02 in a step, and one
    /// cycle in `every` is timed.
    fn settled(search_cost: f32, pinned: Option<f32>, every: usize) -> f32 {
        let space = Space::new(Vec3::splat(50.0), [Boundary::Periodic; 3], 3);
        let reach = Reach::Fixed(2.5);
        let mut skin = Skin::new(&Neighbours {
            rule: (),
            count: 1,
            space,
            reach,
            dt: 1.0,
            thermostat: None,
            skin: pinned,
            exclusions: None,
        });
        for cycle in 0..200 * every {
            let steps = (skin.width / 0.04).ceil();
            let entries = (1.0 + skin.width / 2.5).powi(3);
            let times = (cycle % every == 0).then(|| [search_cost, steps * entries].map(Duration::from_secs_f32));
            skin.record(steps as u32, 1, 1, times);
        }
        skin.width
    }

    #[test]
    fn dear_searches_widen_the_skin_unless_it_is_pinned() {
        assert!(settled(0.2, None, 1) < 0.2 && settled(100.0, None, 1) > 0.8);
        assert_eq!(settled(100.0, None, 13), settled(100.0, None, 1));
        assert_eq!(settled(100.0, Some(0.3), 1), 0.3);
    }
}
