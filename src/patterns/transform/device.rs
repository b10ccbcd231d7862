//! The transform on a GPU: a pass for each axis forwards, and then back. The last axis does both, and the multiply between.

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

use super::Tiling;
use super::stages::{MATRIX_SCALE, Stage, Stages, frequencies};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Kernel, Pass, Shader, Timeline, tuned};
use crate::patterns::taps::Taps;

/// In workgroup memory, for two points as operands and as results.
const STAGED_QUAD_BYTES: u32 = 32;
/// Of workgroup memory, for what a kernel holds beside its points.
const SPARE_BYTES: u32 = 512;
/// A small transform is shared among so many workgroups to fill a GPU, as long as each keeps so many lines.
const FEWEST_GROUPS: u32 = 120;
const FEWEST_LINES: u32 = 8;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Job {
    lines: u32,
    plane: u32,
    first_sum: u32,
    spectrum_bound: f32,
}

#[cfg(test)]
crate::gpu::shared::shared!(job_matches_wgsl: Job as Job in "patterns/transform/pass" {
    lines, plane, first_sum, spectrum_bound
});

/// What a pass does along its axis.
#[derive(Clone, Copy, Serialize)]
struct Duties {
    loads: bool,
    forward: bool,
    /// It multiplies by the spectrum first, if it has gone forwards.
    inverse: bool,
    stores: bool,
}

pub struct DeviceTransform {
    pub tiling: Tiling,
    multiplies: bool,
    spectrum: Array,
    /// No point of the spectrum is longer.
    spectrum_bound: f32,
    points: Array,
}

struct Dispatch {
    kernel: Kernel,
    groups: u32,
    lines: u32,
}

/// One convolution.
pub struct Passes {
    dispatches: Vec<Dispatch>,
    spectrum_bound: f32,
}

/// The largest power of two of lines that is worth holding, and that `bytes` says will fit.
fn lines_at_once(gpu: &Gpu, most: u32, bytes: impl Fn(u32) -> u32) -> u32 {
    let candidates = (0..=most.max(1).ilog2()).map(|power| 1 << power);
    candidates.rev().find(|&lines| bytes(lines) + SPARE_BYTES <= gpu.caps.workgroup_bytes()).unwrap_or(1)
}

/// Completes `gpu.wgsl`. Returns the lines of a workgroup as well.
fn plain(shader: Shader, length: u32, most_lines: u32, stages: &Stages) -> (Shader, u32) {
    let last_radix = stages.stages.last().map_or(1, |stage| stage.radix);
    let between_gaps = if last_radix.is_multiple_of(2) { last_radix } else { length + 1 };
    let slots = length + length / between_gaps;
    let most = most_lines.min(tuned("transform_points", 4096) / length);
    let lines = lines_at_once(shader.gpu(), most, |lines| lines * slots * size_of::<[f32; 2]>() as u32);
    let shader = shader.define("BETWEEN_GAPS", between_gaps).define("SLOTS", slots);
    (shader.define("THREADS", tuned("transform_threads", 256)).trusted(), lines)
}

/// Completes `tensor.wgsl`. Returns the lines of a workgroup as well.
fn multiplying(shader: Shader, length: u32, most_lines: u32, stages: &Stages) -> Result<(Shader, u32)> {
    let (shader, tile) = shader.with_matrices()?;
    let quads_of = |stage: &Stage, lines: u32| (stage.each * lines).next_multiple_of(tile) * (stage.quads + 1);
    let staged_quads = |lines: u32| stages.stages.iter().map(|stage| quads_of(stage, lines)).max().unwrap_or(0);
    let most = most_lines.min(tuned("transform_tensor_points", 1024) / length);
    let lines = lines_at_once(shader.gpu(), most, |lines| staged_quads(lines) * STAGED_QUAD_BYTES);
    let matrices = shader.gpu().table("butterflies", &stages.matrices)?;
    let shader = shader
        .bind("matrices", &matrices)
        .define("MATRIX_SCALE", MATRIX_SCALE)
        .define("STAGED_QUADS", staged_quads(lines))
        .define("THREADS", tuned("transform_tensor_threads", 256));
    Ok((shader, lines))
}

fn dispatch(
    shader: &Shader,
    tiling: &Tiling,
    axis: usize,
    pairs: usize,
    duties: Duties,
    multiplies: bool,
) -> Result<Dispatch> {
    let length = tiling.lengths[axis];
    let stages = Stages::of_line(length);
    let shader = shader.clone().bind("twiddles", &shader.gpu().table("twiddle factors", &stages.twiddles)?);
    let lines = (pairs * tiling.points() / length as usize) as u32;
    let most_lines = (lines / tuned("transform_groups", FEWEST_GROUPS)).max(FEWEST_LINES);
    let (shader, lines_at_once) = if multiplies {
        multiplying(shader, length, most_lines, &stages)?
    } else {
        plain(shader, length, most_lines, &stages)
    };
    let shader = shader
        .define("AXIS", axis)
        .define("LENGTH", length)
        .define("STRIDE", tiling.lengths.to_array()[..axis].iter().product::<u32>())
        .define("LINES", lines_at_once)
        .define("stages", stages.stages)
        .define("duties", duties)
        .define("size", tiling.size.to_array())
        .define("lengths", tiling.lengths.to_array())
        .define("overlap", tiling.overlap.to_array())
        .define("tile_counts", tiling.tiles().to_array());
    Ok(Dispatch { kernel: shader.kernel("transform")?, groups: lines.div_ceil(lines_at_once), lines })
}

impl DeviceTransform {
    /// With `multiplies`, every butterfly is a matrix multiply in split f16.
    pub fn new(gpu: &Gpu, tiling: Tiling, taps: &Taps, multiplies: bool) -> Result<Self> {
        let spectrum = gpu.array::<[f32; 2]>("spectrum", tiling.points())?;
        let weights = Vec::from_iter(tiling.kernel(taps).into_iter().map(|(place, weight)| [place, weight.to_bits()]));
        let placing = gpu.shader("patterns/transform/weights").bind("weights", &gpu.array_of("weights", &weights)?);
        let placing = placing.bind("points", &spectrum).kernel("place")?;
        let shader = gpu.shader("patterns/transform/pass").bind("points", &spectrum);
        let duties = Duties { loads: false, forward: true, inverse: false, stores: false };
        let forward = tiling.axes().into_iter().map(|axis| dispatch(&shader, &tiling, axis, 1, duties, false));
        let all_weights: f32 = taps.iter().map(|tap| tap.weight.abs()).sum();
        let spectrum_bound = (all_weights / tiling.points() as f32).max(f32::MIN_POSITIVE);
        let forward = Passes { dispatches: forward.collect::<Result<_>>()?, spectrum_bound };
        Timeline::new(gpu).run(|pass| {
            pass.clear(&spectrum);
            pass.each(&placing, weights.len() as u32, &(weights.len() as u32));
            forward.record(pass, 0, 0);
        })?;
        Ok(Self {
            tiling,
            multiplies,
            spectrum,
            spectrum_bound,
            points: gpu.array::<[f32; 2]>("tiles", tiling.pairs() * tiling.points())?,
        })
    }

    /// One that multiplies each frequency by a real factor. They are in the order of the cells, and the inverse is not scaled.
    pub fn of_factors(gpu: &Gpu, tiling: Tiling, factors: &[f32], multiplies: bool) -> Result<Self> {
        let [across, down, deep] = tiling.lengths.to_array().map(frequencies);
        let rows = deep.iter().flat_map(|z| down.iter().map(move |y| (z * tiling.lengths.y + y) * tiling.lengths.x));
        let spectrum = rows.flat_map(|row| across.iter().map(move |x| [factors[(row + x) as usize], 0.0]));
        Ok(Self {
            tiling,
            multiplies,
            spectrum: gpu.array_of("spectrum", &Vec::from_iter(spectrum))?,
            spectrum_bound: factors.iter().fold(f32::MIN_POSITIVE, |most, factor| most.max(factor.abs())),
            points: gpu.array::<[f32; 2]>("tiles", tiling.pairs() * tiling.points())?,
        })
    }

    /// `shader` includes `patterns/transform/pass.wgsl`, and has what its `source_at` reads.
    pub fn passes(&self, shader: Shader, sums: &Array) -> Result<Passes> {
        let shader = shader.bind("points", &self.points).bind("spectrum", &self.spectrum).bind("transformed", sums);
        let axes = self.tiling.axes();
        let middle = axes.len() - 1;
        let pass = |place: usize| {
            let duties = Duties {
                loads: place == 0,
                forward: place <= middle,
                inverse: place >= middle,
                stores: place == 2 * middle,
            };
            let axis = axes[place.min(2 * middle - place)];
            dispatch(&shader, &self.tiling, axis, self.tiling.pairs(), duties, self.multiplies)
        };
        let dispatches = (0..=2 * middle).map(pass).collect::<Result<_>>()?;
        Ok(Passes { dispatches, spectrum_bound: self.spectrum_bound })
    }
}

impl Passes {
    /// Sums a `plane` of the source. The sums of all cells go in order, from the place `first_sum` on.
    pub fn record(&self, pass: &mut Pass, plane: usize, first_sum: usize) {
        for Dispatch { kernel, groups, lines } in &self.dispatches {
            let job = Job {
                lines: *lines,
                plane: plane as u32,
                first_sum: first_sum as u32,
                spectrum_bound: self.spectrum_bound,
            };
            pass.run(kernel, *groups, &job);
        }
    }
}
