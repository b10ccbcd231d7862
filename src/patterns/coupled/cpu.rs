//! The coupled pattern on threads: the stencil's own `cpu`, and a march through the grid for each segment.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::{Around, Beams, CELL_HEIGHT, Coupled, Edit, Mover, Totals, World};
use crate::error::Result;
use crate::gpu::Stage;
use crate::gpu::profile::{in_pool, on_host};
use crate::patterns::sight::{Grid, Hit, Landscape, Met};
use crate::patterns::{Held, Progress, Stepper, stencil};

pub struct Cpu {
    pattern: Coupled,
    field: stencil::Cpu,
    movers: Vec<Mover>,
    landscape: Arc<Landscape>,
    grid: Grid,
    clock: [u32; 2],
}

impl Cpu {
    pub fn new(pattern: &Coupled, World { cells, movers, landscape, clock }: World) -> Self {
        let (field, grid) = (stencil::Cpu::new(&pattern.stencil, &cells), Grid::new(&landscape, pattern.wall_height));
        let mut cpu = Self { pattern: pattern.clone(), field, movers, landscape, grid, clock };
        cpu.shine();
        cpu
    }

    fn advance_movers(&mut self) {
        let (Coupled { rule, stencil, .. }, sky) = (&self.pattern, self.pattern.sky(&self.landscape).into());
        let (layout, values) = self.field.values();
        let index = |at: UVec2| layout.index(at.x as i32, at.y as i32);
        let cell = |at: UVec2| [values[index(at)], values[index(at) + layout.plane_len()]];
        self.movers.par_iter_mut().with_min_len(256).enumerate().for_each(|(id, mover)| {
            let around = Around { size: stencil.size.into(), sky, cell: &cell, clock: self.clock, id: id as u32 };
            let steered = rule.steer((*mover).into(), &around);
            let Mover { position, velocity, .. } = steered.into();
            let hit = if velocity == Vec3::ZERO { Hit::NONE } else { self.grid.sight(position, velocity) };
            *mover = rule.arrive(steered, hit, &around).into();
        });
        for mover in &self.movers {
            if let Some(at) = mover.marked(stencil.size).map(index) {
                values[at] = values[at].max(mover.mark);
            }
        }
    }

    fn shine(&mut self) {
        let Some(Beams { reach, power }) = self.pattern.beams else { return };
        let (layout, values) = self.field.values();
        let rows = values[layout.plane_len() + layout.index(0, 0)..].par_chunks_mut(layout.pitch as usize);
        rows.take(layout.size[1] as usize).enumerate().for_each(|(y, row)| {
            let row = &mut row[..layout.size[0] as usize];
            row.fill(0.0);
            for lamp in
                self.movers.iter().map(|mover| mover.position).filter(|at| (at.y - y as f32).abs() < reach + 1.0)
            {
                let across = row.iter_mut().enumerate().take((lamp.x + reach) as usize + 1);
                for (x, light) in across.skip((lamp.x - reach) as usize) {
                    let cell = (Vec2::new(x as f32, y as f32) + 0.5).extend(CELL_HEIGHT);
                    let nearness = 1.0 - (lamp - cell).truncate().length_squared() / (reach * reach);
                    if nearness > 0.0 && self.grid.sight(cell, lamp - cell).met == Met::Nothing {
                        *light = (*light + power * nearness * nearness).min(1.0);
                    }
                }
            }
        });
    }

    fn step(&mut self) {
        on_host(Stage::Search, || {
            self.advance_movers();
            self.shine();
        });
        on_host(Stage::Rule, || self.field.step());
        self.clock[1] = self.clock[1].wrapping_add(1);
    }
}

impl Stepper<Coupled> for Cpu {
    fn advance(&mut self, steps: u64) -> Result<Progress> {
        in_pool(|| (0..steps).for_each(|_| self.step()));
        Ok(Progress::of(steps, None))
    }

    fn totals(&mut self) -> Result<Totals> {
        Ok(Totals::of(self.field.totals()?, &self.movers))
    }

    fn export(&mut self) -> Result<Held<Coupled>> {
        let (cells, movers, landscape) = (self.field.cells(), self.movers.clone(), self.landscape.clone());
        Ok(Held::Host(World { cells, movers, landscape, clock: self.clock }))
    }

    fn edit(&mut self, edit: &Edit) -> Result<()> {
        if let Some(change) = edit.change {
            change.apply(&mut self.landscape, &mut self.movers)?;
            self.grid = Grid::new(&self.landscape, self.pattern.wall_height);
            self.shine();
        }
        self.field.edit(&edit.stamp)
    }
}
