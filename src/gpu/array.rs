//! Arrays in GPU memory. One that outgrows a binding is held as several bands, which kernels see as one.

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::Gpu;
use super::transfer::TRANSFER_BYTES;
use crate::error::{Error, Result};

/// Bands hold a multiple of this many elements, so that kernels may view the elements as vectors.
const GRAIN: u64 = 4;
/// A forced binding limit cuts an array into at most this many bands, or kernels would run out of bindings.
const MOST_FORCED_BANDS: u64 = 3;

#[derive(Debug, Clone)]
pub struct Array {
    pub(super) bands: Vec<wgpu::Buffer>,
    /// The size of every band but the last.
    pub(super) band_bytes: u64,
    bytes: u64,
}

impl Gpu {
    /// `len` zeroed elements.
    pub(crate) fn array<T: Pod>(&self, label: &str, len: usize) -> Result<Array> {
        self.allocate(label, len, size_of::<T>(), self.binding_limit, BufferUsages::STORAGE)
    }

    pub(crate) fn array_of<T: Pod>(&self, label: &str, values: &[T]) -> Result<Array> {
        let array = self.array::<T>(label, values.len())?;
        array.write(self, 0, values)?;
        Ok(array)
    }

    /// A small array that is never split: matrix tiles, counters, indirect arguments.
    pub(crate) fn table<T: Pod>(&self, label: &str, values: &[T]) -> Result<Array> {
        self.whole(label, values, BufferUsages::STORAGE | BufferUsages::INDIRECT)
    }

    pub(crate) fn uniform<T: Pod>(&self, label: &str, value: &T) -> Result<Array> {
        self.whole(label, std::slice::from_ref(value), BufferUsages::UNIFORM)
    }

    pub(super) fn whole<T: Pod>(&self, label: &str, values: &[T], usage: BufferUsages) -> Result<Array> {
        let array = self.allocate(label, values.len(), size_of::<T>(), self.caps.largest_binding(), usage)?;
        array.write(self, 0, values)?;
        Ok(array)
    }

    pub(super) fn allocate(
        &self,
        label: &str,
        len: usize,
        stride: usize,
        limit: u64,
        usage: BufferUsages,
    ) -> Result<Array> {
        if u32::try_from(len).is_err() {
            let most = u32::MAX;
            return Err(Error::Unavailable(format!("`{label}` needs {len} elements; an array holds at most {most}")));
        }
        let grain = GRAIN * stride as u64;
        let padded = (len.max(1) as u64 * stride as u64).next_multiple_of(grain);
        let wanted = (limit / grain).max(padded.div_ceil(MOST_FORCED_BANDS * grain));
        let mut allowed = self.caps.largest_binding() / grain;
        if usage.contains(BufferUsages::BLAS_INPUT) {
            allowed = allowed.min(u64::from(self.caps.limits.max_blas_primitive_count) / GRAIN);
        }
        let band_bytes = padded.min(wanted.min(allowed) * grain);
        let band = |index: u64| {
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                size: band_bytes.min(padded - index * band_bytes),
                usage: usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        let bands = self.guarded(|| Ok((0..padded.div_ceil(band_bytes)).map(band).collect()))?;
        Ok(Array { bands, band_bytes, bytes: (len * stride) as u64 })
    }
}

impl Array {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Cuts a range of bytes into (band, offset in it, length), none longer than a transfer.
    fn pieces(&self, range: std::ops::Range<u64>) -> impl Iterator<Item = (&wgpu::Buffer, u64, u64)> {
        let mut at = range.start;
        std::iter::from_fn(move || {
            (at < range.end).then(|| {
                let band = &self.bands[(at / self.band_bytes) as usize];
                let offset = at % self.band_bytes;
                let length = (range.end - at).min(self.band_bytes - offset).min(TRANSFER_BYTES);
                at += length;
                (band, offset, length)
            })
        })
    }

    /// Overwrites the elements from `first` on, ahead of whatever is submitted next.
    pub fn write<T: Pod>(&self, gpu: &Gpu, first: usize, values: &[T]) -> Result<()> {
        let mut rest: &[u8] = bytemuck::cast_slice(values);
        let start = (first * size_of::<T>()) as u64;
        for (band, offset, length) in self.pieces(start..start + rest.len() as u64) {
            let piece = rest.split_off(..length as usize).expect("the pieces add up to the whole");
            gpu.upload(piece, band, offset)?;
        }
        Ok(())
    }

    /// Waits for the queue and returns every element.
    pub fn read<T: Pod>(&self, gpu: &Gpu) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.bytes as usize / size_of::<T>()];
        self.read_into(gpu, 0, &mut values)?;
        Ok(values)
    }

    /// Waits for the queue and returns these runs of elements, one after another.
    pub fn read_runs<T: Pod>(&self, gpu: &Gpu, runs: &[std::ops::Range<usize>]) -> Result<Vec<T>> {
        let gathered = gpu.table("runs", &vec![T::zeroed(); runs.iter().map(ExactSizeIterator::len).sum()])?;
        let byte_of = |element: usize| (element * size_of::<T>()) as u64;
        let mut encoder = gpu.encoder();
        let mut filled = 0;
        for (band, offset, length) in runs.iter().flat_map(|run| self.pieces(byte_of(run.start)..byte_of(run.end))) {
            encoder.copy_buffer_to_buffer(band, offset, &gathered.bands[0], filled, length);
            filled += length;
        }
        gpu.submit([encoder.finish()]);
        gathered.read(gpu)
    }

    /// Waits for the queue and fills `values` with the elements from `first` on.
    pub fn read_into<T: Pod>(&self, gpu: &Gpu, first: usize, values: &mut [T]) -> Result<()> {
        let mut rest: &mut [u8] = bytemuck::cast_slice_mut(values);
        let start = (first * size_of::<T>()) as u64;
        for (band, offset, length) in self.pieces(start..start + rest.len() as u64) {
            let piece = rest.split_off_mut(..length as usize).expect("the pieces add up to the whole");
            gpu.download(band, offset, piece)?;
        }
        Ok(())
    }
}
