//! CHARMM's binary trajectories, which VMD and MDAnalysis open: Fortran records, little-endian, in ångströms.

use std::io::{self, Read, Seek, SeekFrom, Write};

use super::coordinates::{ANGSTROM, Coordinates};

/// CHARMM's unit of time, in ps.
const AKMA: f64 = 0.048_888_21;
const CHARMM_VERSION: u32 = 24;
const TITLE_BYTES: usize = 80;
/// Of the three records before the first frame, each between two copies of its length.
const HEADER_BYTES: usize = (84 + 8) + (4 + TITLE_BYTES + 8) + (4 + 8);
/// Where the header's [`Counts`] start.
const COUNTS_AT: usize = 8;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Counts {
    frames: u32,
    first_step: u32,
    steps_between_frames: u32,
    last_step: u32,
}

fn record(out: &mut dyn Write, parts: &[&[u8]]) -> io::Result<()> {
    let length = (parts.concat().len() as u32).to_le_bytes();
    out.write_all(&[&length, &parts.concat()[..], &length].concat())
}

/// A file of one frame, at this step. `time_step` is in ps.
pub fn write(out: &mut dyn Write, coordinates: &Coordinates, step: u32, time_step: f64) -> io::Result<()> {
    let counts = Counts { frames: 1, first_step: step, steps_between_frames: 1, last_step: step };
    let mut options = [0u32; 16];
    options[5] = ((time_step / AKMA) as f32).to_bits();
    options[6] = coordinates.lattice.is_some().into();
    options[15] = CHARMM_VERSION;
    record(out, &[b"CORD", bytemuck::bytes_of(&counts), bytemuck::bytes_of(&options)])?;
    record(out, &[&1u32.to_le_bytes(), format!("{:TITLE_BYTES$}", "Written by tensoray").as_bytes()])?;
    record(out, &[&(coordinates.positions.len() as u32).to_le_bytes()])?;
    if let Some(lattice) = &coordinates.lattice {
        let [a, b, c] = lattice.lengths().map(|length| length / ANGSTROM);
        let [alpha, beta, gamma] = lattice.angles().map(|angle| (90.0 - angle).to_radians().sin());
        record(out, &[bytemuck::bytes_of(&[a, gamma, b, beta, alpha, c])])?;
    }
    for axis in 0..3 {
        let along = Vec::from_iter(coordinates.positions.iter().map(|position| (position[axis] / ANGSTROM) as f32));
        record(out, &[bytemuck::cast_slice(&along)])?;
    }
    Ok(())
}

/// Adds the frame of a file from [`write`] to a trajectory, which may be empty so far.
pub fn append(trajectory: &mut (impl Read + Write + Seek), single: &[u8]) -> io::Result<()> {
    if trajectory.seek(SeekFrom::End(0))? == 0 {
        return trajectory.write_all(single);
    }
    trajectory.write_all(&single[HEADER_BYTES..])?;
    let mut counts: Counts = bytemuck::pod_read_unaligned(&single[COUNTS_AT..][..size_of::<Counts>()]);
    let step = counts.last_step;
    trajectory.seek(SeekFrom::Start(COUNTS_AT as u64))?;
    trajectory.read_exact(bytemuck::bytes_of_mut(&mut counts))?;
    if counts.frames == 1 {
        counts.steps_between_frames = step.wrapping_sub(counts.first_step);
    }
    counts.frames += 1;
    counts.last_step = step;
    trajectory.seek(SeekFrom::Start(COUNTS_AT as u64))?;
    trajectory.write_all(bytemuck::bytes_of(&counts))
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn a_trajectory_has_one_header_that_counts_its_frames() {
        let mut trajectory = io::Cursor::new(Vec::new());
        for step in [100, 150, 200] {
            let coordinates =
                Coordinates { positions: vec![DVec3::new(0.1, 0.2, step.into())], ..Coordinates::default() };
            let mut single = Vec::new();
            write(&mut single, &coordinates, step, 0.002).unwrap();
            append(&mut trajectory, &single).unwrap();
        }
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(trajectory.get_ref());
        assert_eq!(words[..6], [84, u32::from_le_bytes(*b"CORD"), 3, 100, 50, 200]);
        let values = words[HEADER_BYTES / 4..].chunks(3).map(|record| f32::from_bits(record[1]));
        assert_eq!(Vec::from_iter(values), [1.0, 2.0, 1000.0, 1.0, 2.0, 1500.0, 1.0, 2.0, 2000.0]);
    }
}
