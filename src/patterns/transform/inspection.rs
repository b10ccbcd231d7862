//! One cell's sum, where a transform has given those of all cells.

use glam::{IVec2, UVec2};

use super::Tiling;
use super::stages::{butterfly_entry, padded, radices};
use crate::error::Result;
use crate::patterns::Backend;
use crate::patterns::inspection::lattice::Neighbourhood;
use crate::patterns::inspection::{Exhibit, Matrix, Part, Share, on_zeros};
use crate::units::{counted, grouped};

impl Tiling {
    /// `sum` is what the transform has left for the cell.
    pub fn share(&self, around: &Neighbourhood, way: Backend, sum: f32) -> Result<Share> {
        let sides = Vec::from_iter(self.axes().into_iter().map(|axis| self.lengths[axis].to_string())).join("×");
        let tiles = counted(self.tiles().element_product().into(), ["tile", "tiles"]);
        let method = format!(
            "The world goes through an FFT as {tiles} of {sides}, is multiplied by the spectrum of the weights, and comes back."
        );
        if way != Backend::Tensor {
            let weights = around.weights();
            let cells =
                around.plane.read(around.cell - around.reach.as_ivec2(), weights.size)?.with_own_entry(around.reach);
            let words = format!(
                "{method} No cell is multiplied by these {} weights one by one.",
                grouped((weights.filled() * weights.values.len() as f64) as u64)
            );
            let exhibits = vec![Exhibit::Matrix(cells), Exhibit::Sign("∗"), Exhibit::Matrix(weights)];
            return Ok(Share { part: Part { way, job: "transforms the lattice", exhibits, words }, sum: sum.into() });
        }
        let radix = radices(self.lengths.x).and_then(|radices| radices.first().copied()).unwrap_or(1);
        let apart = self.lengths.x / radix;
        let first = around.cell.x / self.kept().x as i32 * self.kept().x as i32 - self.overlap.x as i32;
        let row = around.plane.read(IVec2::new(first, around.cell.y), UVec2::new(self.lengths.x, 1))?;
        let own = (around.cell.x - first) as u32 % apart;
        let top = own / 16 * 16;
        let point = |at: UVec2| {
            if at.x.is_multiple_of(2) && at.x < 2 * radix {
                row.values[(top + at.y + at.x / 2 * apart) as usize]
            } else {
                0.0
            }
        };
        let side = 2 * padded(radix);
        let points = Matrix::from_fn("real parts of its row", UVec2::new(side, (apart - top).min(16)), point);
        let matrix = Matrix::from_fn(format!("a transform of {radix} points"), UVec2::splat(side), |at| {
            butterfly_entry(radix, at.y, at.x) as f32
        });
        let words = format!(
            "{method} Each stage is a product, as this first one is. {}",
            on_zeros(matrix.filled(), "its matrix")
        );
        let product = points.times(&matrix).named("butterflies").with_own_row(own - top);
        let exhibits = Exhibit::product(points.with_own_row(own - top), matrix, product);
        Ok(Share { part: Part { way, job: "transform the lattice", exhibits, words }, sum: sum.into() })
    }
}
