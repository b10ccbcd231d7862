//! What each type of number costs in accuracy. Four problems are written as matrix products, run on the GPU's own units
//! in each type, and held against f64.

mod problems;
mod product;
pub mod scenes;

pub use problems::{Distribution, Problem};
pub use product::Numbers;
use product::Product;
use serde::Serialize;

use super::company::Company;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Matrices};

/// After which an iterated problem is measured.
const STEPS: [u32; 5] = [1, 4, 16, 64, 256];

#[derive(Debug, Clone, Serialize)]
pub struct Point {
    pub problem: Problem,
    pub distribution: Distribution,
    pub numbers: Numbers,
    pub size: usize,
    pub steps: u32,
    /// Relative L2. None where the numbers overflowed.
    pub error: Option<f64>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Study {
    pub by_size: Vec<Point>,
    pub by_steps: Vec<Point>,
    /// Why the types that need matrix products are missing.
    pub skipped: Option<String>,
    /// Whether their products ran in plain code.
    pub emulated: bool,
}

fn error(got: &[f64], exact: &[f64]) -> Option<f64> {
    let squared: f64 = got.iter().zip(exact).map(|(got, exact)| (got - exact).powi(2)).sum();
    Some((squared / exact.iter().map(|exact| exact * exact).sum::<f64>()).sqrt()).filter(|error| error.is_finite())
}

pub fn study(gpu: &Gpu, problems: &[Problem], distributions: &[Distribution], company: &impl Company) -> Result<Study> {
    let mut study = Study { emulated: gpu.matrices().is_ok_and(Matrices::are_emulated), ..Study::default() };
    let cases =
        problems.iter().flat_map(|&problem| distributions.iter().map(move |&distribution| (problem, distribution)));
    for (problem, distribution) in cases {
        let sizes = problem.sizes().map(|size| (size, problem.at_size(size, distribution), &STEPS[..1]));
        let (size, iterated) = problem.iterated(distribution);
        for (size, case, marks) in sizes.into_iter().chain([(size, iterated, &STEPS[..])]) {
            let exactly = |vector: &[f64]| company.go_on().map(|()| case.exact_product(vector));
            let exact = case.follow(marks, exactly, |value| value)?;
            for numbers in Numbers::ALL {
                let mut product = match Product::new(gpu, numbers, &case.matrix, case.start.len()) {
                    Err(Error::Unavailable(why)) => {
                        study.skipped = Some(why);
                        continue;
                    }
                    product => product?,
                };
                // Between products every type keeps its state in f32, as the backends do.
                let multiplied = |vector: &[f64]| company.go_on().and_then(|()| product.of(vector));
                let got = case.follow(marks, multiplied, |value| f64::from(value as f32))?;
                let points = if marks.len() > 1 { &mut study.by_steps } else { &mut study.by_size };
                for ((&steps, got), exact) in marks.iter().zip(&got).zip(&exact) {
                    points.push(Point { problem, distribution, numbers, size, steps, error: error(got, exact) });
                }
            }
        }
    }
    Ok(study)
}
