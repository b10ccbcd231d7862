//! An operator for other patterns: sums of any values over each vertex's in-neighbours, by a flow's own kernels.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{Prepared, Work, prepare};
use crate::error::Result;
use crate::gpu::{Gpu, Kernel, Pass, Shader};
use crate::patterns::Unit;
use crate::patterns::edges::{Gathering, Graph};
use crate::patterns::inspection::Inspection;

/// `job` of a flow's kernels, for a round that is taken whatever the status.
const FORCED_ROUND: [u32; 2] = [2, 0];

/// The plane that is summed, and the plane that takes the sums.
#[derive(Clone, Copy)]
pub struct Route {
    pub from: usize,
    pub to: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Routes {
    sources: [u32; 4],
    targets: [u32; 4],
    count: u32,
    padding: [u32; 3],
}

#[cfg(test)]
crate::gpu::shared::shared!(routes_matches_wgsl: Routes as Routes in "patterns/edges/flow/sums" {
    sources, targets, count
});

pub struct NeighbourSums {
    prepared: Arc<Prepared>,
    /// The planes that are summed at once.
    lanes: usize,
    /// With the buffers that all sums share.
    shared: Shader,
    gathers: Vec<Kernel>,
}

/// The dispatches that sum up to four planes.
pub struct SumKernels {
    prepared: Arc<Prepared>,
    /// For matrices: `survey` and `settle`.
    scaling: Option<[Kernel; 2]>,
    emit: Kernel,
    gathers: Vec<Kernel>,
    collect: Kernel,
}

impl NeighbourSums {
    /// No call of `kernels` will have more than `most_routes`.
    pub fn new(gpu: &Gpu, graph: &Graph, unit: Unit, most_routes: usize) -> Result<Self> {
        let lanes = if most_routes == 1 { 1 } else { 4 };
        let prepared = prepare(gpu, graph, Work::Flow, lanes, unit)?;
        let base = prepared.base.clone().bind("status", &gpu.table("status", &[0u32; 2])?);
        let (gathers, shared) = prepared.flow_kernels(base, lanes)?;
        let shared = shared.bind("largest", &gpu.table("largest", &[0u32; 4])?);
        let shared = shared.bind("exponents", &gpu.table("exponents", &[0u32; 4])?);
        Ok(Self { prepared, lanes, shared, gathers })
    }

    pub fn inspect(&self, gathering: &Gathering) -> Result<Inspection> {
        gathering.on_gpu(&self.prepared)
    }

    /// `planes` includes `patterns/edges/flow/sums.wgsl`, and has the planes bound.
    pub fn kernels(&self, planes: &Shader, routes: &[Route]) -> Result<Vec<SumKernels>> {
        let of_batch = |batch: &[Route]| {
            let lanes = [0, 1, 2, 3].map(|lane| batch[lane % batch.len()]);
            let routes = Routes {
                sources: lanes.map(|route| route.from as u32),
                targets: lanes.map(|route| route.to as u32),
                count: batch.len() as u32,
                padding: [0; 3],
            };
            let shader = planes.clone().sharing(&self.shared).bind("routes", &planes.gpu().uniform("routes", &routes)?);
            let multiplies = self.prepared.parts[0].multiplies();
            Ok(SumKernels {
                prepared: self.prepared.clone(),
                scaling: if multiplies { Some([shader.kernel("survey")?, shader.kernel("settle")?]) } else { None },
                emit: shader.kernel("emit")?,
                gathers: self.gathers.clone(),
                collect: shader.kernel("collect")?,
            })
        };
        routes.chunks(self.lanes).map(of_batch).collect()
    }
}

impl SumKernels {
    pub fn record(&self, pass: &mut Pass) {
        let count = self.prepared.count;
        if let Some([survey, settle]) = &self.scaling {
            pass.each(survey, count.div_ceil(4), &());
            pass.run(settle, 1, &());
        }
        pass.each(&self.emit, count, &());
        self.prepared.gather(pass, &self.gathers, &FORCED_ROUND);
        pass.each(&self.collect, count.div_ceil(4), &());
    }
}
