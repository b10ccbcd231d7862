//! Copies large pieces between the host and the GPU.
//!
//! Making a buffer that both can reach takes longer than filling it, so one is kept for each direction. One core copies
//! slower than the bus does, so all of them share the work.

use std::sync::Mutex;
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use wgpu::{Buffer, BufferUsages, WriteOnly};

use super::{Gpu, unanswered};
use crate::error::Result;

/// The longest piece.
pub const TRANSFER_BYTES: u64 = 32 << 20;
/// A piece up to this length goes through a buffer of its own.
const SMALL_PIECE: u64 = 1 << 20;
/// What one thread copies at a time.
const SHARE: usize = 1 << 18;
const RECEIPT_BYTES: u64 = 4;

/// A buffer is taken out while it is in use, so that no thread waits for another's transfer.
#[derive(Default)]
pub struct KeptBuffers {
    /// It is mapped.
    upload: Mutex<Option<Buffer>>,
    download: Mutex<Option<Buffer>>,
}

/// The kept buffer, if it has at least `bytes`.
fn take(kept: &Mutex<Option<Buffer>>, bytes: u64) -> Option<Buffer> {
    kept.lock().unwrap().take().filter(|buffer| buffer.size() >= bytes)
}

fn copy_side_by_side(from: &[u8], to: WriteOnly<[u8]>) {
    let (from_shares, from_rest) = from.as_chunks::<SHARE>();
    let (to_shares, mut to_rest) = to.into_chunks::<SHARE>();
    let shares = Vec::from_iter(to_shares.into_iter().zip(from_shares));
    shares.into_par_iter().for_each(|(to, from)| WriteOnly::<[u8]>::from(to).copy_from_slice(from));
    to_rest.copy_from_slice(from_rest);
}

impl Gpu {
    /// Overwrites a part of `band`, ahead of whatever is submitted next.
    pub(super) fn upload(&self, piece: &[u8], band: &Buffer, offset: u64) -> Result<()> {
        let length = piece.len() as u64;
        if length <= SMALL_PIECE {
            self.queue.write_buffer(band, offset, piece);
            return Ok(());
        }
        let make = || {
            Ok(self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("upload"),
                size: length.next_power_of_two(),
                usage: BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            }))
        };
        self.unless_lost(|| {
            let staging = take(&self.shared.kept.upload, length).map_or_else(|| self.guarded(make), Ok)?;
            copy_side_by_side(piece, staging.get_mapped_range_mut(..length).map_err(unanswered)?.slice(..));
            staging.unmap();
            let mut encoder = self.encoder();
            encoder.copy_buffer_to_buffer(&staging, 0, band, offset, length);
            self.submit_and_map(encoder, &staging, wgpu::MapMode::Write)?;
            *self.shared.kept.upload.lock().unwrap() = Some(staging);
            self.check()
        })
    }

    /// Waits for the queue and fills `piece` from a part of `band`.
    pub(super) fn download(&self, band: &Buffer, offset: u64, piece: &mut [u8]) -> Result<()> {
        let length = piece.len() as u64;
        let is_small = length <= SMALL_PIECE;
        let staging = if is_small {
            self.staging(length + RECEIPT_BYTES)
        } else {
            let kept = take(&self.shared.kept.download, length + RECEIPT_BYTES);
            kept.unwrap_or_else(|| self.staging(length.next_power_of_two() + RECEIPT_BYTES))
        };
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(band, offset, &staging, 0, length);
        let sent = self.shared.downloads.fetch_add(1, Ordering::Relaxed).wrapping_add(1);
        if self.needs_receipts() {
            let receipt = self.table("receipt", &[sent])?;
            encoder.copy_buffer_to_buffer(&receipt.bands[0], 0, &staging, length, RECEIPT_BYTES);
        }
        let received = self.finish(encoder, &staging, |bytes| {
            let (contents, rest) = bytes.split_at(piece.len());
            if is_small {
                piece.copy_from_slice(contents);
            } else {
                copy_side_by_side(contents, WriteOnly::from_mut(piece));
            }
            bytemuck::pod_read_unaligned::<u32>(&rest[..RECEIPT_BYTES as usize])
        })?;
        if !is_small {
            *self.shared.kept.download.lock().unwrap() = Some(staging);
        }
        if self.needs_receipts() && received != sent { Err(self.give_up()) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_of_every_size_come_back_whole() {
        let variants = crate::tests::variants();
        let Some(gpu) = variants.iter().find_map(|(_, machine)| machine.gpu().ok()) else { return };
        for bytes in [SMALL_PIECE, SMALL_PIECE + 4, TRANSFER_BYTES + SMALL_PIECE + 12, 2 * SMALL_PIECE] {
            let values = Vec::from_iter((0..bytes as u32 / 4).map(|place| place ^ bytes as u32));
            assert!(gpu.array_of("values", &values).unwrap().read::<u32>(gpu).unwrap() == values, "{bytes} bytes");
        }
    }
}
