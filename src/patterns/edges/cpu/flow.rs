//! Flows, pulled along the rows of the arranged graph with all lanes in one register or two.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::GRAIN;
use crate::error::Result;
use crate::patterns::edges::{Edges, FlowRule, Graph, Inflow, Vertices};
use crate::patterns::{Held, Pattern, Progress, Stepper, with_simd};

/// Terms that are added in f32 before their sum goes into an f64.
const RUN: usize = 32;

pub struct Flow<const LANES: usize> {
    graph: Arc<Graph>,
    rule: Arc<dyn FlowRule>,
    round: u32,
    going: bool,
    /// By place.
    values: Vec<[u32; LANES]>,
    emitted: Vec<[f32; LANES]>,
    /// The rounds at the end of each timed batch that a check follows.
    checked_rounds: u64,
    /// While rounds are being repeated, the round and the values that those start from.
    repeated_from: Option<(u32, Vec<[u32; LANES]>)>,
}

fn added<const LANES: usize>(a: [f64; LANES], b: [f64; LANES]) -> [f64; LANES] {
    std::array::from_fn(|lane| a[lane] + b[lane])
}

impl<const LANES: usize> Flow<LANES> {
    pub fn new(edges: &Edges, rule: &Arc<dyn FlowRule>, state: Vertices) -> Self {
        let by_vertex = state.values.as_chunks::<LANES>().0;
        Self {
            values: edges.graph.arranged().order.iter().map(|&vertex| by_vertex[vertex as usize]).collect(),
            emitted: vec![[0.0; LANES]; by_vertex.len()],
            graph: edges.graph.clone(),
            rule: rule.clone(),
            round: state.round,
            going: !state.has_ended(),
            checked_rounds: edges.steps_per_check(),
            repeated_from: None,
        }
    }

    fn step(&mut self) {
        let (arranged, rule, sources) = (self.graph.arranged(), &*self.rule, self.rule.sources());
        let leaks = (&mut self.emitted, &self.values).into_par_iter().enumerate().with_min_len(16 * GRAIN).map(
            |(place, (emitted, values))| {
                let both = values.map(|value| rule.emitted(value, arranged.outgoing.degree(place as u32)));
                *emitted = both.map(|both| both[0]);
                both.map(|both| f64::from(both[1]))
            },
        );
        let leaks = leaks.reduce(|| [0.0; LANES], added);
        // Short tasks, since the longest rows lie side by side.
        let unrest = self.values.par_chunks_mut(GRAIN / 8).enumerate().with_max_len(8).map(|(chunk, values)| {
            with_simd(
                #[inline(always)]
                || {
                    let mut unrest = [0.0; LANES];
                    for (place, values) in (chunk * GRAIN / 8..).zip(values) {
                        let (mut sums, vertex) = ([0f64; LANES], arranged.order[place]);
                        for run in arranged.incoming.row(place as u32).chunks(RUN) {
                            let mut part = [0f32; LANES];
                            for &source in run {
                                part.iter_mut()
                                    .zip(&self.emitted[source as usize])
                                    .for_each(|(sum, term)| *sum += term);
                            }
                            sums.iter_mut().zip(part).for_each(|(sum, part)| *sum += f64::from(part));
                        }
                        for lane in 0..LANES {
                            let (sum, leak, is_source) =
                                (sums[lane] as f32, leaks[lane] as f32, sources[lane] == vertex);
                            let (value, change) =
                                rule.updated(values[lane], &Inflow { sum, leak, vertex, is_source, round: self.round });
                            (values[lane], unrest[lane]) = (value, unrest[lane] + f64::from(change));
                        }
                    }
                    unrest
                },
            )
        });
        let (unrest, (calm, most)) = (unrest.reduce(|| [0.0; LANES], added), rule.ending());
        self.round = self.round.wrapping_add(1);
        self.going = self.round < most && unrest.iter().any(|&unrest| unrest >= f64::from(calm));
    }
}

impl<const LANES: usize> Stepper<Edges> for Flow<LANES> {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        let mut done = 0;
        rayon::scope(|_| {
            while done < steps && self.going {
                self.step();
                done += 1;
            }
        });
        Ok(Progress { finished: !self.going, ..Progress::of(done, None) })
    }

    /// As on the GPU, the last rounds of each batch go back to the start.
    fn repeat(&mut self, runs: u64) -> Result<Option<(Progress, Duration)>> {
        let (round, values) = self.repeated_from.get_or_insert_with(|| (self.round, self.values.clone())).clone();
        let checked = runs.min(self.checked_rounds);
        let start = Instant::now();
        rayon::scope(|_| {
            (checked..runs).for_each(|_| self.step());
            self.round = round;
            self.values = values;
            (0..checked).for_each(|_| self.step());
        });
        Ok(Some((Progress::of(runs, None), start.elapsed())))
    }

    fn totals(&mut self) -> Result<Vertices> {
        let values = self.graph.arranged().places.iter().flat_map(|&place| self.values[place as usize]).collect();
        Ok(Vertices { round: self.round, values, active: vec![self.going.into()] })
    }

    fn export(&mut self) -> Result<Held<Edges>> {
        self.totals().map(Held::Host)
    }

    fn edit(&mut self, &[vertex, value]: &[u32; 2]) -> Result<()> {
        (self.values[self.graph.arranged().places[vertex as usize] as usize][0], self.going) = (value, true);
        Ok(())
    }
}
