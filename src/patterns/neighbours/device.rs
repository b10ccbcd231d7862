//! Steps the neighbours pattern on a GPU.
//!
//! Work is queued blind, in cycles of a search and a few more steps than its lists are expected to last. A step that
//! carries a particle past its leash raises a flag that turns the rest of its cycle into no-ops. A full list or a
//! blown-up step does so for the rest of the submission. The GPU counts the steps that were really taken.

use bytemuck::{Pod, Zeroable};

use super::gpu::Cells;
use super::hybrid::TileRays;
use super::inspection::Seeker;
use super::rt::Rays;
use super::skin::Skin;
use super::state::Sums;
use super::store::{Kernels, Search, Status, Store, capacity_for};
use super::tensor::Tiles;
use super::{BINS, DeviceParticles, Edit, Neighbours, PairRule, Totals, blown_up};
use crate::error::Result;
use crate::gpu::{Gpu, Kernel, Pass, Probe, Shader, Timeline, tuned};
use crate::patterns::inspection::{Element, Inspection};
use crate::patterns::{Held, Progress, Stepper, Unit};

const MOST_CYCLES: usize = 64;
/// Lists that last longer than this are worth a round trip, and are used until they expire.
const LONG_LIFE: u32 = 48;
const LONGEST_CYCLE: u32 = 1024;

/// `Job` in WGSL, where the fields are described.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Job {
    pub slot: u32,
    first_step: u32,
    kick_owed: u32,
    picked: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(job_matches_wgsl: Job as Job in "patterns/neighbours/job" {
    slot, first_step, kick_owed, picked
});

/// Gives the shader of a name, with the lists bound, and the particles of one side as the present ones.
pub type Shaders<'a> = &'a dyn Fn(&str, usize) -> Shader;

/// The kernels that move the particles, from the copy of one side to the other.
pub trait Motion: Send {
    fn record_step(&self, pass: &mut Pass, side: usize, job: Job);

    /// Follows the kernel that writes the canonical state as the pair forces alone would have it.
    fn amend_measurement(&self, _pass: &mut Pass, _side: usize, _job: Job) {}
}

/// It is called again whenever the lists have grown.
pub type MakeMotion = Box<dyn Fn(Shaders) -> Result<Box<dyn Motion>> + Send>;

/// Under the pair forces alone.
pub struct FreeMotion {
    count: u32,
    steps: [Kernel; 2],
}

impl FreeMotion {
    pub fn maker(count: u32) -> MakeMotion {
        Box::new(move |shader| {
            let step = |side| shader("patterns/neighbours/step", side).kernel("take_step");
            Ok(Box::new(Self { count, steps: [step(0)?, step(1)?] }))
        })
    }
}

impl Motion for FreeMotion {
    fn record_step(&self, pass: &mut Pass, side: usize, job: Job) {
        pass.each(&self.steps[side], self.count, &job);
    }
}

pub struct Device {
    store: Store,
    make_motion: MakeMotion,
    /// `None` only if the lists could not grow.
    kernels: Option<Kernels>,
    skin: Skin,
    canonical: DeviceParticles,
    /// What `canonical` was last brought up to date with, if nothing has changed since.
    measured: Option<Vec<Sums>>,
    timeline: Timeline,
    conservative: bool,
    side: usize,
    kick_owed: bool,
    stale: bool,
    /// Steps since the last search.
    age: u32,
}

impl Device {
    pub fn new<R: PairRule>(
        gpu: &Gpu,
        pattern: &Neighbours<R>,
        unit: Unit,
        canonical: DeviceParticles,
        make_motion: MakeMotion,
    ) -> Result<Self> {
        let skin = Skin::new(pattern);
        let search: Box<dyn Search> = match unit {
            Unit::Plain => Box::new(Cells),
            Unit::Tensor { .. } => Box::new(Tiles),
            Unit::Rays(tracer) => Box::new(Rays::new(gpu, tracer, pattern.count, skin.fold)?),
            Unit::Hybrid { tracer, .. } => Box::new(TileRays::new(gpu, tracer, pattern.count, skin.fold)?),
        };
        let store = Store::new(gpu, pattern, &skin, search, &canonical)?;
        let mut timeline = Timeline::new(gpu);
        timeline.run(|pass| {
            pass.copy(&canonical.positions, &store.sides[0][0]);
            pass.copy(&canonical.velocities, &store.sides[0][1]);
        })?;
        let mut device = Self {
            store,
            make_motion,
            kernels: None,
            skin,
            canonical,
            measured: None,
            timeline,
            conservative: R::CONSERVATIVE,
            side: 0,
            kick_owed: false,
            stale: true,
            age: 0,
        };
        device.refresh()?;
        Ok(device)
    }

    fn job(&self) -> Job {
        let picked = self.canonical.picked.unwrap_or(u32::MAX);
        Job { slot: 0, first_step: self.canonical.step, kick_owed: self.kick_owed.into(), picked }
    }

    pub fn step(&self) -> u32 {
        self.canonical.step
    }

    /// The steps to try in each cycle of the next submission.
    fn plan(&self, mut left: u32) -> Vec<u32> {
        let age = if self.stale { 0 } else { self.age };
        let known = self.skin.upkeep.map(|upkeep| (1.1 * upkeep.lifetime + 1.5) as u32);
        let slots = if self.skin.width == 0.0 { Some(1) } else { known };
        let first = slots.unwrap_or(8).saturating_sub(age).max(age / 2).clamp(1, LONGEST_CYCLE);
        let later = slots.filter(|&slots| slots <= LONG_LIFE && age < slots);
        let wanted = std::iter::once(first).chain(later.into_iter().cycle());
        let cycles = wanted.take(tuned("cycles", MOST_CYCLES as u32) as usize).map(|slots| {
            let slots = slots.min(left);
            left -= slots;
            slots
        });
        cycles.take_while(|&slots| slots > 0).collect()
    }

    /// Runs the cycles, each but the first after a search, and the first too if the lists are stale.
    fn submit(&mut self, cycles: &[u32]) -> Result<Status> {
        if self.kernels.is_none() {
            self.kernels = Some(self.store.kernels(&self.make_motion)?);
        }
        let store = &self.store;
        let kernels = self.kernels.as_ref().expect("just made");
        let job = self.job();
        store.status.write(
            &store.gpu,
            0,
            &[Status { stale_at: u32::MAX, side: self.side as u32, ..Status::zeroed() }],
        )?;
        let mut searches = 0;
        let status = self.timeline.run_and_read::<Status>(&store.status, |pass| {
            for (cycle, &slots) in cycles.iter().enumerate() {
                let mut side = self.side;
                if self.stale || cycle > 0 {
                    // Timing one search of a submission is enough, and timestamps are not free.
                    pass.timed(searches == 0, |pass| store.record_search(pass, kernels));
                    side = 0;
                    searches += 1;
                }
                for slot in 0..slots {
                    kernels.motion.record_step(pass, (side + slot as usize) % 2, Job { slot, ..job });
                }
                pass.run(&kernels.turn, 1, &[slots, side as u32]);
            }
        })?[0];

        self.side = status.side as usize;
        self.kick_owed |= self.conservative && status.done > 0;
        self.canonical.step = self.canonical.step.wrapping_add(status.done);
        self.measured.take_if(|_| status.done > 0);
        self.age = if searches > 0 { status.last_cycle } else { self.age.saturating_add(status.done) };
        self.stale = status.expired + status.halted > 0;
        if status.overflow > 0 {
            self.store.world.capacity = capacity_for(status.overflow);
            self.kernels = None;
            // Lets go of the old lists before the new ones are made.
            self.timeline.run(|_| ())?;
        } else if status.blown == 0 {
            let times = self
                .timeline
                .last()
                .map(|(whole, search)| [search * searches, whole.saturating_sub(search * searches)]);
            if self.skin.record(status.done, searches, status.expiries, times) {
                self.store.fit(&self.skin)?;
                self.stale = true;
            }
        }
        Ok(status)
    }

    fn refresh(&mut self) -> Result<()> {
        while self.stale {
            self.submit(&[0])?;
        }
        Ok(())
    }

    /// Brings the canonical arrays up to date, and returns the sums of each workgroup.
    fn measure(&mut self) -> Result<&[Sums]> {
        if self.measured.is_none() {
            // The skin is tuned by the time of every search.
            self.timeline.start_clock(&Probe::Clock);
            self.refresh()?;
            self.timeline.stop_clock();
            let kernels = self.kernels.as_ref().expect("the lists are fresh");
            let job = self.job();
            self.measured = Some(self.timeline.run_and_read(&self.store.sums, |pass| {
                pass.clear(&self.store.histogram);
                pass.each(&kernels.measure[self.side], self.store.world.count, &job);
                kernels.motion.amend_measurement(pass, self.side, job);
            })?);
            self.canonical.structure = Some(self.store.structure());
        }
        Ok(self.measured.as_ref().expect("just measured"))
    }
}

impl<R: PairRule> Stepper<Neighbours<R>> for Device {
    fn advance(&mut self, steps: u64, probe: &Probe) -> Result<Progress> {
        self.timeline.start_clock(probe);
        let mut done = 0;
        while done < steps {
            let status = self.submit(&self.plan(u32::try_from(steps - done).unwrap_or(u32::MAX)))?;
            done += u64::from(status.done);
            match (status.blown, done) {
                (0, _) => {}
                (_, 0) => return Err(blown_up()),
                _ => break,
            }
        }
        // A search that is due belongs to these steps, and must not fall outside their time into the next picture.
        self.refresh()?;
        Ok(Progress { upkeep: self.skin.upkeep, ..Progress::of(done, self.timeline.stop_clock()) })
    }

    fn totals(&mut self) -> Result<Totals> {
        self.measure()?;
        let counts = self.timeline.run_and_read::<u32>(&self.store.histogram, |_| ())?;
        let histogram: [u64; BINS] = std::array::from_fn(|bin| counts[bin].into());
        Ok(Totals::new(self.measure()?.iter().copied(), histogram))
    }

    fn inspect(&mut self, pattern: &Neighbours<R>, asked: Option<Element>) -> Result<Inspection> {
        self.refresh()?;
        let sorted = self.store.sorted(self.side)?;
        let Some(seeker) = Seeker::new(&sorted, &pattern.space, &self.skin, asked) else {
            return Ok(Inspection::empty());
        };
        Ok(seeker.inspection(self.store.follow(&seeker)?))
    }

    fn export(&mut self) -> Result<Held<Neighbours<R>>> {
        self.measure()?;
        Ok(Held::Device(self.canonical.clone()))
    }

    fn edit(&mut self, edit: &Edit) -> Result<()> {
        self.measured = None;
        match edit {
            Edit::Pick(picked) => self.canonical.picked = *picked,
            Edit::Stir(stir) => {
                let kernel = self.store.shader("patterns/neighbours/stir", self.side).kernel("apply")?;
                self.timeline.run(|pass| pass.each(&kernel, self.store.world.count, stir))?;
            }
        }
        Ok(())
    }
}
