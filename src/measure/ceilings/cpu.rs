//! The processor's ceilings, on all threads and with the SIMD that `cpu` uses.

use std::hint::black_box;
use std::time::Instant;

use glam::Vec2;
use rayon::prelude::*;

use super::{Ceilings, HILLS, SKY, SPAN, hills, rate};
use crate::error::Result;
use crate::measure::company::Company;
use crate::patterns::sight::Grid;
use crate::patterns::{Backend, has_wide_registers, with_simd};
use crate::random::scramble;

/// Words in an array that is larger than the caches, and in one thread's piece of it.
const WORDS: usize = 1 << 27;
const PIECE: usize = 1 << 16;
/// What a task does of anything else.
const ROUNDS: usize = 1 << 14;
/// The terms in each sum of a product.
const DEPTH: usize = 256;
/// The sums that a reduction keeps side by side.
const SUMS: usize = 32;

/// The rate of a `task` that is done for each number under `tasks`, and does so much `work`.
fn over<T>(company: &impl Company, tasks: usize, work: usize, task: impl Fn(usize) -> T + Sync) -> Result<f64> {
    rate(company, Backend::Cpu, (tasks * work) as f64, |repeats| {
        let start = Instant::now();
        (0..tasks * repeats as usize).into_par_iter().for_each(|index| _ = black_box(task(index % tasks)));
        Ok(start.elapsed())
    })
}

fn chains<const LANES: usize, const REGISTERS: usize>(seed: usize) -> [[f32; LANES]; REGISTERS] {
    let mut values = black_box([[seed as f32; LANES]; REGISTERS]);
    let [factor, term] = black_box([0.5, 1.0]);
    with_simd(
        #[inline(always)]
        move || {
            for _ in 0..ROUNDS {
                for value in values.as_flattened_mut() {
                    *value = value.mul_add(factor, term);
                }
            }
            values
        },
    )
}

/// With no bits in `mask`, every branch goes the same way.
fn branches(seed: usize, mask: u32) -> u32 {
    let mask = black_box(mask);
    let mut value = 1u32;
    for round in 0..ROUNDS {
        // Each way stores its own value, which keeps it from being turned into a selection.
        match scramble((seed * ROUNDS + round) as u32) & mask {
            0 => value = black_box(value.wrapping_add(3)),
            1 => value = black_box([value ^ 5; 2])[1],
            2 => value = black_box(u64::from(value) << 1) as u32,
            _ => value = black_box(value as u16 >> 1).into(),
        }
    }
    value
}

/// Four rows times a strip of columns, with the sums in registers.
fn product<const COLUMNS: usize>(left: &[[f32; 4]; DEPTH], right: &[[f32; COLUMNS]; DEPTH]) -> [[f32; COLUMNS]; 4] {
    #[inline(always)]
    fn add<const COLUMNS: usize>(sums: &mut [f32; COLUMNS], factor: f32, right: &[f32; COLUMNS]) {
        for column in 0..COLUMNS {
            sums[column] = factor.mul_add(right[column], sums[column]);
        }
    }
    with_simd(
        #[inline(always)]
        || {
            let [mut a, mut b, mut c, mut d] = [[0.0; COLUMNS]; 4];
            for (left, right) in left.iter().zip(right) {
                add(&mut a, left[0], right);
                add(&mut b, left[1], right);
                add(&mut c, left[2], right);
                add(&mut d, left[3], right);
            }
            [a, b, c, d]
        },
    )
}

/// In operations a second.
struct Arithmetic {
    one_chain: f64,
    independent_chains: f64,
    products: f64,
}

/// For registers of `LANES` f32, of which two hold the `COLUMNS` of a product.
fn arithmetic<const LANES: usize, const COLUMNS: usize>(company: &impl Company, tasks: usize) -> Result<Arithmetic> {
    let left = [[0.5; 4]; DEPTH];
    let right = [[0.5; COLUMNS]; DEPTH];
    let multiply = |_| product(black_box(&left), black_box(&right));
    Ok(Arithmetic {
        one_chain: over(company, tasks, 2 * LANES * ROUNDS, chains::<LANES, 1>)?,
        independent_chains: over(company, tasks, 2 * 10 * LANES * ROUNDS, chains::<LANES, 10>)?,
        products: over(company, 256 * tasks, 2 * 4 * COLUMNS * DEPTH, multiply)?,
    })
}

fn sum(values: &[f32]) -> [f32; SUMS] {
    with_simd(
        #[inline(always)]
        || {
            let mut sums = [0.0; SUMS];
            for row in values.as_chunks::<SUMS>().0 {
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            }
            sums
        },
    )
}

pub fn measure(company: &impl Company) -> Result<Ceilings> {
    let tasks = 16 * rayon::current_num_threads();
    let mut values: Vec<f32> = company.aside(|| (0..WORDS).into_par_iter().map(|index| (index % 7) as f32).collect());
    let stream_bytes = rate(company, Backend::Cpu, 4.0 * WORDS as f64, |repeats| {
        let start = Instant::now();
        let (from, to) = values.split_at_mut(WORDS / 2);
        for _ in 0..repeats {
            to.par_chunks_mut(PIECE).zip(from.par_chunks(PIECE)).for_each(|(to, from)| to.copy_from_slice(from));
        }
        Ok(start.elapsed())
    })?;
    let random = |task: usize| (task * ROUNDS..(task + 1) * ROUNDS).map(|index| scramble(index as u32));
    let grid = Grid::new(&hills(), 0.0);
    let measure_arithmetic = if has_wide_registers() { arithmetic::<16, 32> } else { arithmetic::<8, 16> };
    let arithmetic = measure_arithmetic(company, tasks)?;
    let ray = |bits: u32| {
        let place = Vec2::new((bits & 0xffff) as f32, (bits >> 16) as f32) * (HILLS as f32 / 65536.0);
        grid.sight(place.extend(SKY), SPAN).share
    };
    Ok(Ceilings {
        stream_bytes,
        gather_reads: over(company, 512, ROUNDS, |task| {
            random(task).map(|bits| values[bits as usize % WORDS]).sum::<f32>()
        })?,
        chain_flops: arithmetic.one_chain,
        flops: arithmetic.independent_chains,
        uniform_branches: over(company, tasks, ROUNDS, |task| branches(task, 0))?,
        divergent_branches: over(company, tasks, ROUNDS, |task| branches(task, 3))?,
        reduction_bytes: over(company, WORDS / PIECE, 4 * PIECE, |piece| sum(&values[piece * PIECE..][..PIECE]))?,
        product_flops: Some(arithmetic.products),
        rays: over(company, tasks / 4, ROUNDS, |task| random(task).map(ray).sum::<f64>())?,
        ray_path: "grid march",
        product_path: None,
        upload_bytes: None,
        download_bytes: None,
    })
}
