//! How the next step's predictor finds the mass that leaves one cell along the first axis.

use glam::{IVec3, UVec2, Vec3Swizzles};

use super::run::Engine;
use super::sweep::Store;
use super::{Flow, Grid, planes, tensor};
use crate::error::Result;
use crate::patterns::Backend;
use crate::patterns::inspection::{Element, Exhibit, Finding, Inspection, Matrix, Part, on_zeros};

/// In a world with depth it lies in the middle layer.
pub fn chosen_cell(grid: &Grid, asked: Option<Element>) -> IVec3 {
    let middle = grid.size / 2;
    Element::cell_within(asked, grid.size.xy()).unwrap_or(middle.xy()).extend(middle.z).as_ivec3()
}

/// The tile of pieces that holds a place, times the band.
fn as_product(engine: &dyn Engine, grid: &Grid, place: usize, tile: u32) -> Result<Part> {
    let side = tile as usize;
    let stride = grid.strides()[grid.axes()[0]] as usize;
    let piece = place / stride / (side - 1) * stride + place % stride;
    let run = |entry: usize| {
        let own = piece / side * side + entry / side;
        let at = (((own / stride) * (side - 1) + entry % side) * stride + own % stride).min(grid.plane() - 1);
        at..at + 1
    };
    let values = engine.read(Store::Fluxes, &Vec::from_iter((0..side * side).map(run)))?;
    let finite = Vec::from_iter(values.into_iter().map(|value| if value.is_finite() { value } else { 0.0 }));
    let own = UVec2::new((place / stride % (side - 1)) as u32, (piece % side) as u32);
    let pieces = Matrix::wrapped("fluxes of mass", tile, &finite).with_own_row(own.y);
    let band = tensor::band(tile).with_own_column(own.x);
    let words = format!("Each row is a piece of a line of faces. {}", on_zeros(band.filled(), "the band"));
    let differences = pieces.times(&band).named("differences").with_own_entry(own);
    Ok(Part {
        way: Backend::Tensor,
        job: "take the differences",
        exhibits: Exhibit::product(pieces, band, differences),
        words,
    })
}

pub fn of_cell(flow: &Flow, engine: &mut dyn Engine, asked: Option<Element>) -> Result<Inspection> {
    let grid = &flow.grid;
    let cell = chosen_cell(grid, asked);
    let fluxes = &flow.scheme.stages[0][0];
    engine.apply(fluxes)?;
    let run = |plane: usize, cells: i32| {
        let at = plane * grid.plane() + grid.place(cell + cells * IVec3::AXES[grid.axes()[0]]);
        at..at + 1
    };
    let around = Vec::from_iter((0..planes::FACES).flat_map(|plane| [-1, 0, 1].map(|cells| run(plane, cells))));
    let gas = Matrix::wrapped("ρ, v, p and B of three cells", 3, &engine.read(Store::State, &around)?);
    let through_faces = engine.read(Store::Fluxes, &[run(0, 0), run(0, 1)])?;
    let exhibits = vec![
        Exhibit::Matrix(gas.transposed().with_own_row(1)),
        Exhibit::Sign("→"),
        Exhibit::Matrix(Matrix::wrapped("mass through each face", 2, &through_faces)),
    ];
    let words = format!(
        "Each face solves a Riemann problem between the cells on its two sides, in {} operations, none of which is a long sum. \
         Both cells then reuse its fluxes.",
        fluxes.program.length()
    );
    let (way, tile) = engine.way();
    let plain_way = if way == Backend::Cpu { way } else { Backend::Gpu };
    let mut parts = vec![Part { way: plain_way, job: "finds the fluxes", exhibits, words }];
    parts.extend(tile.map(|tile| as_product(engine, grid, grid.place(cell), tile)).transpose()?);
    let outflow =
        Finding { name: "net flux of mass", value: f64::from(through_faces[1]) - f64::from(through_faces[0]) };
    Ok(Inspection { element: Element::Cell(cell.xy().as_uvec2()), parts, findings: vec![outflow], is_idle: false })
}
