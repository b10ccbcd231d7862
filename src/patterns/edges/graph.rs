//! A graph as compressed rows, in both directions.

use std::sync::{Arc, Mutex, Weak};

use rayon::prelude::*;

use super::device::Gather;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::patterns::Unit;

/// For each vertex, its neighbours in ascending order.
#[derive(Debug, PartialEq, Eq)]
pub struct Rows {
    pub starts: Vec<u32>,
    pub targets: Vec<u32>,
}

impl Rows {
    /// `flips` says in which directions each edge is taken.
    fn new(vertices: u32, edges: &[[u32; 2]], flips: &[bool]) -> Self {
        let arcs = edges
            .par_iter()
            .filter(|[from, to]| from != to)
            .flat_map_iter(|&[from, to]| flips.iter().map(move |&flip| if flip { [to, from] } else { [from, to] }));
        let mut arcs: Vec<u64> = arcs.map(|[from, to]| u64::from(from) << 32 | u64::from(to)).collect();
        arcs.par_sort_unstable();
        arcs.dedup();
        let start = |vertex: u32| arcs.partition_point(|&arc| arc >> 32 < u64::from(vertex)) as u32;
        Self {
            starts: (0..=vertices).into_par_iter().map(start).collect(),
            targets: arcs.par_iter().map(|&arc| arc as u32).collect(),
        }
    }

    #[inline]
    pub fn row(&self, vertex: u32) -> &[u32] {
        &self.targets[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
    }
}

type Prepared = (wgpu::Device, Unit, Weak<dyn Gather>);

pub struct Graph {
    pub outgoing: Arc<Rows>,
    /// The very same rows as `outgoing` if the graph is undirected.
    pub incoming: Arc<Rows>,
    /// What the running backend has made of the edges, so that starting again need not make it again.
    prepared: Mutex<Option<Prepared>>,
}

impl Graph {
    /// Drops self-loops and merges parallel edges.
    pub fn new(vertices: u32, edges: &[[u32; 2]], directed: bool) -> Self {
        let outgoing = Arc::new(Rows::new(vertices, edges, if directed { &[false] } else { &[false, true] }));
        let incoming = if directed { Arc::new(Rows::new(vertices, edges, &[true])) } else { outgoing.clone() };
        Self { outgoing, incoming, prepared: Mutex::new(None) }
    }

    pub fn len(&self) -> u32 {
        self.outgoing.starts.len() as u32 - 1
    }

    pub fn directed(&self) -> bool {
        !Arc::ptr_eq(&self.outgoing, &self.incoming)
    }

    /// Edges, an undirected one counted once.
    pub fn edge_count(&self) -> usize {
        self.outgoing.targets.len() / if self.directed() { 1 } else { 2 }
    }

    pub(super) fn prepared(
        &self,
        gpu: &Gpu,
        unit: Unit,
        prepare: impl FnOnce() -> Result<Arc<dyn Gather>>,
    ) -> Result<Arc<dyn Gather>> {
        let mut known = self.prepared.lock().unwrap();
        let same = known.as_ref().filter(|known| known.0 == gpu.device && known.1 == unit);
        let gather = same.and_then(|known| known.2.upgrade()).map_or_else(prepare, Ok)?;
        *known = Some((gpu.device.clone(), unit, Arc::downgrade(&gather)));
        Ok(gather)
    }
}
