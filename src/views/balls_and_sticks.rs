//! Molecules: atoms in the colours of their elements, bonds, a ribbon along each protein's backbone, and water that fades.

use std::sync::{Arc, Mutex};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{CUT, Caption, Drawing, Handling, OVERLAY, Spheres, Tools, View, has_overlay, palette};
use crate::error::Result;
use crate::gpu::{Array, Gpu, Shader, tuned};
use crate::patterns::neighbours::DeviceParticles;
use crate::settings::{Setting, Settings};

pub const WATER: Setting<f64> = Setting::number(
    "view.water",
    0.0..=1.0,
    "How solid water is drawn. Below a half it is lines of light. Default 1, or 0.15 around anything else.",
)
.of_view()
.slider(0.0, 1.0);
pub const ATOMS: Setting<f64> = Setting::number(
    "view.atoms",
    0.0..=4.0,
    "The size of all other atoms: 1 for balls and sticks, and 4 to fill space. Default 1, or 0.5 beside a ribbon.",
)
.of_view()
.slider(0.0, 4.0);
pub const RIBBON: Setting<bool> =
    Setting::flag("view.ribbon", "Whether a ribbon follows the backbone of each protein.").default(true).of_view();

/// The capsules that lie across the ribbon for each residue.
const SLATS: u32 = 28;
const CAPSULE_BYTES: usize = 64;
/// The scale of the shadows between atoms, in nm.
const SHADOW_RADIUS: f32 = 0.08;
/// In nm/ps.
const TYPICAL_SPEED: f32 = 1.5;

/// With their van der Waals radii in nm. Any other element is drawn as the last.
const ELEMENTS: [(u32, f32); 9] =
    [(1, 0.11), (6, 0.17), (7, 0.155), (8, 0.152), (11, 0.15), (15, 0.18), (16, 0.18), (17, 0.22), (0, 0.18)];
const COLOURS: [(&str, [u8; 3]); 9] = [
    ("H", [235, 238, 245]),
    ("C", [150, 158, 170]),
    ("N", [80, 125, 255]),
    ("O", [245, 70, 60]),
    ("Na", [180, 105, 250]),
    ("P", [255, 150, 40]),
    ("S", [250, 215, 60]),
    ("Cl", [85, 225, 120]),
    ("other", [245, 150, 200]),
];

/// An atom. `Part` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Part {
    /// It is drawn at its image nearest to this one, which is itself for one atom of each molecule.
    pub parent: u32,
    /// The atomic number. On the GPU, the place among [`ELEMENTS`].
    pub element: u32,
    pub is_water: u32,
    pub is_bonded: u32,
}

#[cfg(test)]
crate::gpu::shared::shared!(part_matches_wgsl: Part as Part in "views/skeleton" { parent, element, is_water, is_bonded });

/// A residue of a protein. `Rib` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Rib {
    /// The α-carbon, and the carbonyl's carbon and oxygen.
    pub atoms: [u32; 3],
    /// The first and the last of its chain.
    pub ends: [u32; 2],
}

#[cfg(test)]
crate::gpu::shared::shared!(rib_matches_wgsl: Rib as Rib in "views/skeleton" { atoms, ends });

/// `Style` in WGSL.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Style {
    period: Vec3,
    water: f32,
    tilt: Vec3,
    atom_size: f32,
    bonds: u32,
    ribs: u32,
    padding: [u32; 2],
}

#[cfg(test)]
crate::gpu::shared::shared!(style_matches_wgsl: Style as Style in "views/capsule" {
    period, water, tilt, atom_size, bonds, ribs
});

#[derive(Clone)]
struct Arrays {
    parts: Array,
    bonds: Array,
    ribs: Array,
    elements: Array,
    style: Array,
    placed: Array,
    capsules: Array,
}

/// What does not change while the atoms move.
pub struct Skeleton {
    parts: Vec<Part>,
    bonds: Vec<[u32; 2]>,
    ribs: Vec<Rib>,
    /// Those of the elements that it has.
    legend: Vec<(String, [u8; 3])>,
    uploaded: Mutex<Option<(Gpu, Arrays)>>,
}

impl Skeleton {
    pub fn new(mut parts: Vec<Part>, bonds: Vec<[u32; 2]>, ribs: Vec<Rib>) -> Self {
        let mut is_present = [false; ELEMENTS.len()];
        for part in &mut parts {
            let place = ELEMENTS.iter().position(|&(number, _)| number == part.element).unwrap_or(ELEMENTS.len() - 1);
            part.element = place as u32;
            is_present[place] = true;
        }
        let present = COLOURS.into_iter().zip(is_present).filter(|&(_, is_present)| is_present);
        let legend = present.map(|((name, colour), _)| (name.to_owned(), colour)).collect();
        Self { parts, bonds, ribs, legend, uploaded: Mutex::new(None) }
    }

    /// Gives the keys of the view that matter to it their defaults.
    pub fn suggest_view(&self, settings: &mut Settings) -> Result<()> {
        let has_solute = self.parts.iter().any(|part| part.is_water == 0);
        if self.parts.iter().any(|part| part.is_water == 1) {
            settings.get_or(&WATER, if has_solute { 0.15 } else { 1.0 })?;
        }
        if has_solute {
            settings.get_or(&ATOMS, if self.ribs.is_empty() { 1.0 } else { 0.5 })?;
        }
        if !self.ribs.is_empty() {
            settings.get(&RIBBON)?;
        }
        settings.get(&CUT)?;
        settings.get(&OVERLAY).map(drop)
    }

    fn arrays(&self, gpu: &Gpu) -> Result<Arrays> {
        let mut uploaded = self.uploaded.lock().unwrap();
        if let Some((_, arrays)) = uploaded.as_ref().filter(|(owner, _)| owner == gpu) {
            return Ok(arrays.clone());
        }
        let element =
            |((_, radius), (_, colour))| Vec3::from_slice(&palette::in_linear_light(colour)).extend(radius).to_array();
        let capsules = self.parts.len() + self.bonds.len() + SLATS as usize * self.ribs.len();
        let arrays = Arrays {
            parts: gpu.array_of("parts", &self.parts)?,
            bonds: gpu.array_of("bonds", &self.bonds)?,
            ribs: gpu.table("ribs", &[&self.ribs[..], &[Rib::zeroed()]].concat())?,
            elements: gpu.table("elements", &Vec::from_iter(ELEMENTS.into_iter().zip(COLOURS).map(element)))?,
            style: gpu.uniform("style", &Style::zeroed())?,
            placed: gpu.array::<[f32; 4]>("placed atoms", self.parts.len())?,
            capsules: gpu.array::<[u8; CAPSULE_BYTES]>("capsules", capsules)?,
        };
        *uploaded = Some((gpu.clone(), arrays.clone()));
        Ok(arrays)
    }
}

pub struct BallsAndSticks {
    /// Under the search's overlay, the atoms are drawn as these, where the search has them.
    spheres: Spheres,
    skeleton: Arc<Skeleton>,
}

impl BallsAndSticks {
    pub fn new(particles: DeviceParticles, skeleton: Arc<Skeleton>) -> Self {
        let spheres = Spheres {
            particles,
            radius: SHADOW_RADIUS,
            sized: false,
            typical_speed: TYPICAL_SPEED,
            typical_neighbours: 1.0,
            columns: Arc::default(),
            handling: Handling::Pulls,
        };
        Self { spheres, skeleton }
    }

    fn style(&self, settings: &Settings) -> Style {
        let space = &self.spheres.particles.space;
        let [period, _] = space.periods();
        Style {
            period,
            water: settings.look_up(&WATER).unwrap_or(1.0) as f32,
            tilt: bytemuck::cast(space.tilt),
            atom_size: settings.look_up(&ATOMS).unwrap_or(1.0) as f32,
            bonds: self.skeleton.bonds.len() as u32,
            ribs: if settings.look_up(&RIBBON) == Some(true) { self.skeleton.ribs.len() as u32 } else { 0 },
            padding: [0; 2],
        }
    }
}

impl View for BallsAndSticks {
    fn draw(&self, drawing: &mut Drawing) -> Result<Shader> {
        if has_overlay(drawing.settings) {
            return self.spheres.draw(drawing);
        }
        let particles = &self.spheres.particles;
        let arrays = self.skeleton.arrays(drawing.gpu())?;
        let style = self.style(drawing.settings);
        arrays.style.write(drawing.gpu(), 0, &[style])?;
        drawing.look_through(&drawing.camera.perspective(particles.space.size, drawing.pixels()));
        let threads = tuned("splat_threads", 128);
        let shader = drawing
            .shader("capsules", &self.spheres.shown(drawing.settings))?
            .define("SPLAT_THREADS", threads)
            .define("SLATS", SLATS)
            .bind("positions", &particles.positions)
            .bind("chosen", &particles.chosen)
            .bind("parts", &arrays.parts)
            .bind("bonds", &arrays.bonds)
            .bind("ribs", &arrays.ribs)
            .bind("elements", &arrays.elements)
            .bind("style", &arrays.style)
            .bind("placed", &arrays.placed)
            .bind("capsules", &arrays.capsules);
        let skeleton = shader.clone().of("views/skeleton");
        let capsules = particles.count + style.bonds + SLATS * style.ribs;
        drawing.clear_canvas();
        drawing.each(&skeleton, "place_atoms", particles.count)?;
        drawing.each(&skeleton, "shape_capsules", capsules)?;
        let splat = shader.kernel("splat")?;
        let share = (capsules / tuned("splat_groups", 4096)).clamp(1, threads);
        for naming in [0u32, 1] {
            drawing.pass.run(&splat, capsules.div_ceil(share), &[naming, 0, share]);
        }
        drawing.each(&skeleton, "draw_water", style.bonds)?;
        drawing.each(
            &skeleton,
            "draw_neighbours",
            particles.picked.map_or(0, |_| (particles.chosen.bytes() / 4) as u32),
        )?;
        Ok(shader)
    }

    fn caption(&self, settings: &Settings) -> Caption {
        if has_overlay(settings) {
            return self.spheres.caption(settings);
        }
        Caption::Categories("Element".into(), self.skeleton.legend.clone())
    }

    fn tools(&self) -> Tools<'_> {
        self.spheres.tools()
    }

    fn has_depth(&self, _: &Settings) -> bool {
        true
    }
}
