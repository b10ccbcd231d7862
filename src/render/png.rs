//! Pictures as files.

use std::path::Path;

use image::ImageEncoder;

use super::{Camera, Look, Renderer};
use crate::error::Result;
use crate::formats::write_atomically;
use crate::models::Picture;
use crate::sim::Simulation;

impl Renderer {
    /// The last picture drawn, as rows of red, green and blue.
    fn pixels(&self) -> Result<Vec<u8>> {
        let [width, height] = self.size();
        let pitch = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let (staging, mut encoder) = (self.gpu.staging(u64::from(pitch) * u64::from(height)), self.gpu.encoder());
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &staging, layout };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), destination, self.texture.size());
        self.gpu.finish(encoder, &staging, |bytes| {
            let pixels = bytes.chunks(pitch as usize).flat_map(|row| row.chunks(4).take(width as usize));
            pixels.flat_map(|pixel| &pixel[..3]).copied().collect()
        })
    }
}

/// Draws the present state as the window would show it, once any layout has settled.
pub fn save_png(simulation: &mut Simulation, size: [u32; 2], path: &Path) -> Result<()> {
    let mut renderer = Renderer::new(simulation.machine().gpu()?, size)?;
    let picture = simulation.picture()?;
    while let Picture::Network(nodes) = &picture
        && nodes.layout.is_moving()
    {
        nodes.layout.advance(10)?;
    }
    renderer.draw(&picture, &Camera::default(), &Look::of(simulation.loaded()))?;
    let pixels = renderer.pixels()?;
    write_atomically(path, |out| {
        let encoder = image::codecs::png::PngEncoder::new(out);
        encoder.write_image(&pixels, size[0], size[1], image::ExtendedColorType::Rgb8).map_err(std::io::Error::other)
    })
}
