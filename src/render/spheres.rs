//! Particles: spheres, their trails, the picked particle's neighbours, and the structure of the search.

use glam::{UVec2, Vec3};

use super::{Camera, Look, Renderer, View};
use crate::error::Result;
use crate::gpu::{Array, Pass, Shader, tuned};
use crate::models::Spheres;
use crate::patterns::neighbours::Structure;

/// The positions in a trail, and the most particles that have one.
const TRAIL_POINTS: u32 = 24;
const MOST_TRAILS: u32 = 1 << 16;
/// The most boxes of a search structure that are drawn. A power of two.
const MOST_BOXES: u32 = 1024;

/// Where some particles have been: a ring of positions.
pub struct Trails {
    points: Array,
    count: u32,
    /// The step of the newest position, and how many there have been.
    step: u32,
    written: u32,
}

impl Renderer {
    /// Records everything but the shading, and returns the shader that does that.
    pub(super) fn spheres(
        &mut self,
        pass: &mut Pass,
        view: &mut View,
        spheres: &Spheres,
        camera: &Camera,
        look: &Look,
    ) -> Result<Shader> {
        let (particles, space) = (&spheres.particles, &spheres.particles.space);
        let seen = camera.perspective(space.size, self.size.as_vec2());
        [view.eye, view.right, view.down, view.forward] =
            [seen.eye, seen.right, seen.down, seen.forward].map(Into::into);
        (view.scale, view.extent, view.count) = (seen.focal_length, space.size.into(), particles.count);
        (view.radius, view.colouring) = (spheres.radius, look.colouring);
        view.range = if look.colouring == 2 { spheres.typical_neighbours } else { spheres.typical_speed };
        view.cut = if look.cut > 0.0 { space.size.z * (1.0 - look.cut) } else { f32::MAX };
        view.round = particles.picked.is_some().into();
        let threads = tuned("splat_threads", 128);
        let shader = self
            .shader("spheres")
            .define("SPLAT_THREADS", threads)
            .define("sized", spheres.sized)
            .define("TRAIL_POINTS", TRAIL_POINTS)
            .define("MOST_BOXES", MOST_BOXES)
            .bind("positions", &particles.positions)
            .bind("velocities", &particles.velocities)
            .bind("census", &particles.census)
            .bind("chosen", &particles.chosen);
        pass.clear(&self.canvas);
        let (splat, chosen) = (shader.kernel("splat")?, view.round * (particles.chosen.bytes() / 4) as u32);
        for naming in [0u32, 1] {
            for (lifted, count) in [(0, view.count), (1, chosen)] {
                // The fewer the spheres, the larger they look, and a workgroup draws its large ones in turn.
                let share = (count / tuned("splat_groups", 4096)).clamp(1, threads);
                pass.run(&splat, count.div_ceil(share), &[naming, lifted, share]);
            }
        }

        let lines = shader.clone().of("render/strokes");
        if chosen > 0 {
            pass.each(&lines.kernel("draw_bonds")?, chosen, &());
        }
        let count = particles.count.min(MOST_TRAILS);
        self.trails.take_if(|trails| !look.trails || trails.count != count || trails.step > particles.step);
        if look.trails {
            let trails = match &mut self.trails {
                Some(trails) => trails,
                None => {
                    let points = self.gpu.array::<[f32; 4]>("trails", (count * TRAIL_POINTS) as usize)?;
                    self.trails.insert(Trails { points, count, step: particles.step, written: 1 })
                }
            };
            trails.written += u32::from(std::mem::replace(&mut trails.step, particles.step) != particles.step);
            let (lines, job) = (lines.clone().bind("trails", &trails.points), [count, trails.written, 0]);
            pass.each(&lines.kernel("extend_trails")?, count, &job);
            pass.each(&lines.kernel("draw_trails")?, count * (TRAIL_POINTS - 1), &job);
        }
        if let Some(structure) = particles.structure.as_ref().filter(|_| look.overlay) {
            let (kind, source, job) = match structure {
                Structure::Grid(cells, span) => {
                    view.cells = (*span / cells.as_vec3()).into();
                    ("grid", &particles.positions, 0)
                }
                Structure::Tiles(anchors) => ("tiles", anchors, 0),
                Structure::Tree(nodes, length) => ("tree", nodes, length.to_bits()),
                Structure::Boxes(boxes) => ("boxes", boxes, 0),
            };
            let lines = lines.define("structure", kind).bind("source", source);
            pass.each(&lines.kernel("draw_structure")?, 12 * MOST_BOXES, &[0, 0, job]);
        }
        Ok(shader)
    }

    /// The particle that the last picture shows at a pixel, or else the nearest within `reach` pixels on either axis.
    pub fn particle_at(&self, [x, y]: [u32; 2], reach: u32) -> Result<Option<u32>> {
        let (at, words) = (UVec2::new(x, y).min(self.size - 1), super::CANVAS_WORDS as usize);
        let rows = at.y.saturating_sub(reach)..(at.y + reach + 1).min(self.size.y);
        let mut canvas = vec![0u32; words * rows.len() * self.size.x as usize];
        self.canvas.read_into(&self.gpu, words * (rows.start * self.size.x) as usize, &mut canvas)?;
        let pixels = rows.flat_map(|y| (0..self.size.x).map(move |x| UVec2::new(x, y)));
        let owners = pixels
            .zip(canvas.chunks(words))
            .filter_map(|(pixel, words)| Some((pixel.chebyshev_distance(at), (words[4] & !(1 << 31)).checked_sub(1)?)));
        Ok(owners.min().filter(|&(distance, _)| distance <= reach).map(|(_, owner)| owner))
    }
}

/// The line from the eye through a point of the picture, given in pixels from its middle: a point and a direction.
pub fn line_of_sight(camera: &Camera, size: Vec3, pixels: glam::Vec2, at: glam::Vec2) -> [Vec3; 2] {
    let seen = camera.perspective(size, pixels);
    let towards = seen.forward + (seen.right * at.x + seen.down * at.y) / seen.focal_length;
    let point = seen.eye + towards * (size / 2.0 - seen.eye).dot(seen.forward);
    [point, if size.z == 0.0 { Vec3::Z } else { towards.normalize() }]
}
