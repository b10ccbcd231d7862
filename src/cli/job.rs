//! `run` as one of the processes that `mpirun` has started, if the program was built with the feature `mpi`.

use std::process::ExitCode;
use std::sync::Arc;

use crate::error::Result;
use crate::patterns::Ranks;

pub struct Job {
    pub ranks: Arc<dyn Ranks>,
    /// Among the processes on this machine.
    pub rank_on_host: usize,
}

#[cfg(not(feature = "mpi"))]
pub fn join(run: impl FnOnce(Option<Job>) -> Result<ExitCode>) -> Result<ExitCode> {
    run(None)
}

/// Hands `run` the job, if there is one of several processes. An error on one of them ends them all.
#[cfg(feature = "mpi")]
pub fn join(run: impl FnOnce(Option<Job>) -> Result<ExitCode>) -> Result<ExitCode> {
    use std::mem::ManuallyDrop;

    use mpi::traits::Communicator;

    // Starting MPI takes time, so it is left alone unless a launcher has set one of these.
    let is_launched =
        ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"].iter().any(|name| std::env::var_os(name).is_some());
    let Some((universe, _)) = is_launched.then(|| mpi::initialize_with_threading(mpi::Threading::Funneled)).flatten()
    else {
        return run(None);
    };
    // Ending MPI waits for every process, which after a panic would be for ever.
    let universe = ManuallyDrop::new(universe);
    let world = universe.world();
    let rank_on_host = world.split_shared(0).rank() as usize;
    match run((world.size() > 1).then(|| Job { ranks: Arc::new(world::World), rank_on_host })) {
        Ok(status) => {
            drop(ManuallyDrop::into_inner(universe));
            Ok(status)
        }
        Err(error) => {
            eprintln!("error: process {}: {error}", world.rank());
            world.abort(error.exit_status().into())
        }
    }
}

#[cfg(feature = "mpi")]
mod world {
    use mpi::topology::SimpleCommunicator;
    use mpi::traits::{Communicator, Destination, Source};

    /// MPI counts a message's bytes in an i32, so a message goes in pieces, of which the last is shorter than this.
    const PIECE: usize = 1 << 30;

    /// All the processes. Only the main thread calls it.
    pub struct World;

    impl super::Ranks for World {
        fn rank(&self) -> usize {
            SimpleCommunicator::world().rank() as usize
        }

        fn count(&self) -> usize {
            SimpleCommunicator::world().size() as usize
        }

        fn send(&self, to: usize, bytes: &[u8]) {
            for start in (0..=bytes.len()).step_by(PIECE) {
                SimpleCommunicator::world()
                    .process_at_rank(to as i32)
                    .send(&bytes[start..bytes.len().min(start + PIECE)]);
            }
        }

        fn receive(&self, from: usize) -> Vec<u8> {
            let mut bytes = Vec::new();
            loop {
                let (piece, _) = SimpleCommunicator::world().process_at_rank(from as i32).receive_vec::<u8>();
                bytes.extend_from_slice(&piece);
                if piece.len() < PIECE {
                    return bytes;
                }
            }
        }
    }
}
