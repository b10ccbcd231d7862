//! One particle's search, as each unit makes it.

use glam::{IVec3, UVec2, UVec3, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::skin::Skin;
use super::{Reach, Space};
use crate::gpu::tracer::Walk;
use crate::patterns::Backend;
use crate::patterns::inspection::distances::{self, Operand, TILE, high_half};
use crate::patterns::inspection::{Element, Exhibit, Finding, Inspection, Matrix, Part, Role, Shape, Sketch, on_zeros};
use crate::patterns::taps::offsets_between;
use crate::units::{counted, grouped, percent};

/// The twin of `PADDING` in `tiles.wgsl`.
const PADDING: f32 = 3e-5;

/// The particles in the order of the last search.
pub struct Sorted {
    pub ids: Vec<u32>,
    /// Where that search saw them, folded into its box, and their radii.
    pub anchors: Vec<Vec4>,
    /// Where they are now.
    pub positions: Vec<Vec4>,
}

/// One particle that looks for its neighbours. Particles are named by their places in the order.
#[derive(Clone, Copy)]
pub struct Seeker<'a> {
    sorted: &'a Sorted,
    space: &'a Space,
    skin: &'a Skin,
    own: usize,
    /// How far its list reaches, before the other's radius is added.
    pub reach: f32,
}

/// What a method has shown, and the particles that it has put on the list.
pub struct Searched {
    pub parts: Vec<Part>,
    pub listed: Vec<usize>,
}

fn flat(offset: Vec3) -> Vec2 {
    offset.xy() * Vec2::new(1.0, -1.0)
}

impl<'a> Seeker<'a> {
    /// Of the particle that was `asked` for, or else of that nearest to the mean of all.
    pub fn new(sorted: &'a Sorted, space: &'a Space, skin: &'a Skin, asked: Option<Element>) -> Option<Self> {
        let count = sorted.ids.len();
        let mean = sorted.positions.iter().map(|point| point.xyz().as_dvec3()).sum::<glam::DVec3>() / count as f64;
        let from_mean = |place: usize| sorted.positions[place].xyz().distance(mean.as_vec3());
        let own = match Element::index_under(asked, count as u32) {
            Some(id) => sorted.ids.iter().position(|&other| other == id)?,
            None => (0..count).min_by(|&a, &b| from_mean(a).total_cmp(&from_mean(b)))?,
        };
        let mut seeker = Self { sorted, space, skin, own, reach: skin.reach() + sorted.anchors[own].w };
        if let Reach::Nearest { k, .. } = skin.fold.reach {
            let found = |seeker: &Self| seeker.others().filter(|&other| seeker.is_in_reach(other)).count();
            while found(&seeker) < k as usize && seeker.reach < skin.fold.everywhere() {
                seeker.reach *= 2.0;
            }
        }
        Some(seeker)
    }

    fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.sorted.ids.len()).filter(|&other| other != self.own)
    }

    fn anchor(&self) -> Vec3 {
        self.sorted.anchors[self.own].xyz()
    }

    /// To the nearest image in the box of the search.
    fn offset_to(&self, other: usize) -> Vec3 {
        self.skin.fold.shortest(self.sorted.anchors[other].xyz() - self.anchor())
    }

    fn is_in_reach(&self, other: usize) -> bool {
        self.offset_to(other).length() < self.reach + self.sorted.anchors[other].w
    }

    /// Nothing farther can be listed.
    fn farthest(&self) -> f32 {
        self.reach + self.skin.fold.reach.largest_radius()
    }

    /// The origins of its rays: itself and, near a face, its images.
    pub fn images(&self) -> Vec<Vec3> {
        let fold = &self.skin.fold;
        let shifts = offsets_between(IVec3::new(-2, -1, -1), IVec3::new(2, 1, 1)).map(|shift| shift.as_vec3());
        let images =
            shifts.filter(|&shift| shift * fold.axes == shift).map(|shift| self.anchor() - fold.shift_of(shift));
        images
            .filter(|image| (*image - image.clamp(Vec3::ZERO, fold.span)).abs().max_element() <= self.farthest())
            .collect()
    }

    fn sketch(&self, zoom: f32) -> Sketch {
        let mut sketch = Sketch::around_origin(zoom * self.reach);
        sketch.add(Role::Own, [Shape::Circle(Vec2::ZERO, self.reach)]);
        sketch
    }

    fn add_candidates(&self, sketch: &mut Sketch, candidates: &[usize]) {
        let drawn = |&other: &usize| (Shape::Dot(flat(self.offset_to(other))), self.is_in_reach(other));
        sketch.add_candidates(candidates.iter().map(drawn));
    }

    /// The corners, as seen from this particle, of the cell that holds another.
    fn cell_of(&self, other: usize, cells: UVec3) -> [Vec3; 2] {
        let side = self.skin.fold.span / cells.as_vec3();
        let anchor = self.sorted.anchors[other].xyz();
        let low = self.offset_to(other) - anchor + side * (anchor / side).floor().min(cells.as_vec3() - 1.0);
        [low, low + side]
    }

    pub fn by_cells(&self, way: Backend, cells: UVec3) -> Searched {
        let is_scanned = |&other: &usize| {
            let [low, high] = self.cell_of(other, cells);
            Vec3::ZERO.clamp(low, high).length() < self.farthest()
        };
        let candidates = Vec::from_iter(self.others().filter(is_scanned));
        let listed = Vec::from_iter(candidates.iter().copied().filter(|&other| self.is_in_reach(other)));
        let side = (self.skin.fold.span / cells.as_vec3()).xy();
        let [first, last] =
            [-1.0, 1.0].map(|sign| ((self.anchor().xy() + sign * self.farthest()) / side).floor().as_ivec2());
        let scanned = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| Vec2::new(x as f32, y as f32)));
        let scanned = scanned.map(|cell| cell * side - self.anchor().xy());
        let scanned = scanned.filter(|&low| Vec2::ZERO.clamp(low, low + side).length() < self.farthest());
        let mut sketch = self.sketch(1.9 * self.farthest() / self.reach);
        sketch.add(Role::Visited, scanned.map(|low| Shape::Box(flat(low.extend(0.0)), flat((low + side).extend(0.0)))));
        sketch.legend.push((Role::Visited, "cells scanned".into()));
        self.add_candidates(&mut sketch, &candidates);
        let reuse = match (self.skin.fold.reach, self.skin.upkeep) {
            (Reach::Nearest { .. }, _) => "The nearest may change at any time, so it searches in every step.".into(),
            (_, Some(upkeep)) => format!("The list is reused for about {:.0} steps.", upkeep.lifetime),
            _ => "The list is reused until some particle has moved half the skin.".into(),
        };
        let words = format!(
            "Particles are sorted by cell. This one reads the {} in the cells that its reach touches, and lists {}. {reuse}",
            counted(candidates.len() as u64, ["candidate", "candidates"]),
            grouped(listed.len() as u64)
        );
        let exhibits = vec![Exhibit::Sketch(sketch), Exhibit::Sign("→"), Exhibit::Matrix(self.distances(&listed))];
        Searched { parts: vec![Part { way, job: "scans a grid of cells", exhibits, words }], listed }
    }

    fn distances(&self, listed: &[usize]) -> Matrix {
        let distances = Vec::from_iter(listed.iter().take(1024).map(|&other| self.offset_to(other).length()));
        Matrix::wrapped("distances in its list", (distances.len().isqrt() as u32).max(4), &distances)
    }

    /// The particles in the boxes that `walk` has met, each once.
    fn members(&self, walk: &Walk) -> Vec<usize> {
        let mut members =
            Vec::from_iter(walk.met.iter().flat_map(|met| met.first_word as usize..met.second_word as usize));
        members.sort_unstable();
        members.dedup();
        members
    }

    fn other_members(&self, walk: &Walk) -> Vec<usize> {
        self.members(walk).into_iter().filter(|&other| other != self.own).collect()
    }

    pub fn by_ray(&self, walk: &Walk) -> Searched {
        let candidates = self.other_members(walk);
        let listed = Vec::from_iter(candidates.iter().copied().filter(|&other| self.is_in_reach(other)));
        let mut sketch = self.sketch(3.2);
        sketch.add_walk(walk, flat);
        self.add_candidates(&mut sketch, &candidates);
        let words = format!(
            "Particles lie in boxes that are grown by the reach, and this one's ray finds the boxes that hold it. Of \
             their {}, {} are within reach.",
            counted(candidates.len() as u64, ["candidate", "candidates"]),
            percent(listed.len() as f64 / candidates.len().max(1) as f64)
        );
        let exhibits = vec![Exhibit::Sketch(sketch), Exhibit::Sign("→"), Exhibit::Matrix(self.distances(&listed))];
        Searched { parts: vec![Part { way: Backend::Rt, job: "find the neighbours", exhibits, words }], listed }
    }

    fn own_tile(&self) -> std::ops::Range<usize> {
        let first = self.own / TILE as usize * TILE as usize;
        first..self.sorted.ids.len().min(first + TILE as usize)
    }

    /// A seeker for each member of its tile. Among the k nearest, all are taken to reach as far as this one.
    pub fn with_tile_mates(&self) -> Vec<Self> {
        let shared_reach = self.reach - self.sorted.anchors[self.own].w;
        self.own_tile().map(|own| Self { own, reach: shared_reach + self.sorted.anchors[own].w, ..*self }).collect()
    }

    /// The box, as seen from this particle, that these members of its tile reach.
    fn reached_by(&self, members: &[usize]) -> [Vec3; 2] {
        let extent = self.farthest() * self.skin.fold.axes;
        let offsets = members.iter().map(|&member| self.sorted.anchors[member].xyz() - self.anchor());
        [offsets.clone().fold(Vec3::ZERO, Vec3::min) - extent, offsets.fold(Vec3::ZERO, Vec3::max) + extent]
    }

    /// Tests the `searching` members of its tile against `candidates`, a tile at a time. The twin of `tiles.wgsl`.
    fn by_products(&self, searching: &[usize], candidates: &[usize], job: &'static str) -> Searched {
        let [low, high] = self.reached_by(searching);
        let scale = 2.0 / (high - low).max_element();
        let scaled = |offset: Vec3, last: f32| (offset - low.midpoint(high)).extend(last) * scale;
        let own_point = |member: usize| {
            let anchor = self.sorted.anchors[member];
            scaled(anchor.xyz() - self.anchor(), self.reach - self.sorted.anchors[self.own].w + anchor.w)
        };
        let own_operand = |member| Operand { split: -2.0 * own_point(member), whole: Vec4::new(1.0, 1.0, 0.0, 0.0) };
        let own = self
            .own_tile()
            .map(|member| if searching.contains(&member) { own_operand(member) } else { Operand::default() });
        let own = Vec::from_iter(own);
        let is_inside = |other: usize| self.offset_to(other).clamp(low, high) == self.offset_to(other);
        let other_operand = |other: usize| {
            let point = scaled(self.offset_to(other), self.sorted.anchors[other].w);
            let norm = point.xyz().length_squared() - point.w * point.w;
            Operand { split: point, whole: Vec4::new(high_half(norm), norm - high_half(norm), 0.0, 0.0) }
        };
        let row = (self.own - self.own_tile().start) as u32;
        let limit = own_point(self.own).w.powi(2) - own_point(self.own).xyz().length_squared() + PADDING;
        let mut listed = Vec::new();
        let mut fullest = None;
        for tile in candidates.chunks(TILE as usize) {
            let others =
                tile.iter().map(|&other| if is_inside(other) { other_operand(other) } else { Operand::default() });
            let [left, right] = distances::factors(&own, &Vec::from_iter(others));
            let mut product = left.times(&right).named("|b|² − 2a·b").with_own_row(row);
            for (column, &other) in (0..).zip(tile).filter(|&(_, &other)| other != self.own && is_inside(other)) {
                if product.at(UVec2::new(column, row)) < limit {
                    listed.push(other);
                    product = product.framed(UVec2::new(column, row), UVec2::ONE, Role::Hit);
                }
            }
            if fullest.as_ref().is_none_or(|[_, _, shown]: &[Matrix; 3]| shown.frames.len() < product.frames.len()) {
                fullest = Some([left, right, product]);
            }
        }
        let [left, right, product] = fullest.expect("a particle is among its own candidates");
        let words = format!(
            "A product gives all distances between two tiles of {TILE} particles. This particle meets {}, of which {} are \
             within reach. {}",
            counted(candidates.len() as u64, ["candidate", "candidates"]),
            percent(listed.len() as f64 / candidates.len() as f64),
            on_zeros(distances::useful(&left, &right), "the padded operands")
        );
        let exhibits = Exhibit::product(left.with_own_row(row), right, product);
        Searched { parts: vec![Part { way: Backend::Tensor, job, exhibits, words }], listed }
    }

    /// The grid picks what the members of its tile in one row of cells are tested against.
    pub fn by_tiles(&self, cells: UVec3) -> Searched {
        let row_of =
            |member: usize| (self.sorted.anchors[member].xyz() / self.skin.fold.span * cells.as_vec3()).yz().floor();
        let searching = Vec::from_iter(self.own_tile().filter(|&member| row_of(member) == row_of(self.own)));
        let [low, high] = self.reached_by(&searching);
        let is_scanned = |&other: &usize| {
            let [cell_low, cell_high] = self.cell_of(other, cells);
            cell_low.cmple(high).all() && cell_high.cmpge(low).all()
        };
        let candidates = Vec::from_iter((0..self.sorted.ids.len()).filter(is_scanned));
        self.by_products(&searching, &candidates, "measure the distances")
    }

    /// The sketch shows this particle's own `walk`, but it is tested against all that its tile's rays have met.
    pub fn by_tile_rays(&self, walk: &Walk, tiles_walk: &Walk) -> Searched {
        let candidates = self.members(tiles_walk);
        let mut searched = self.by_products(&Vec::from_iter(self.own_tile()), &candidates, "measure the distances");
        let extent = walk.met.iter().flat_map(|met| met.bounds()).map(|corner| corner.xy().abs().max_element());
        let mut sketch = self.sketch(extent.fold(self.reach, f32::max).min(5.0 * self.reach) / self.reach);
        sketch.add_walk(walk, flat);
        self.add_candidates(&mut sketch, &self.other_members(walk));
        let tiles = counted(walk.met.len() as u64, ["tile", "tiles"]);
        let words = format!(
            "A box holds a tile of {TILE} particles. This particle's ray meets {tiles}, and the rays of its whole tile meet {}.",
            grouped(candidates.len().div_ceil(TILE as usize) as u64)
        );
        searched.parts.insert(
            0,
            Part { way: Backend::Rt, job: "pick the tiles", exhibits: vec![Exhibit::Sketch(sketch)], words },
        );
        searched
    }

    /// What the forces make of the list, where the particles are now.
    pub fn inspection(&self, searched: Searched) -> Inspection {
        let distance = |other: usize| {
            let offset = (self.sorted.positions[other] - self.sorted.positions[self.own]).xyz();
            self.space.shortest(offset).length()
        };
        let listed = searched.listed.iter().copied();
        let finding = if let Reach::Nearest { k, .. } = self.skin.fold.reach {
            let mut distances = Vec::from_iter(listed.map(distance));
            distances.sort_by(f32::total_cmp);
            distances.truncate(k as usize);
            Finding {
                name: "distance of the farthest neighbour",
                value: distances.last().copied().unwrap_or(0.0).into(),
            }
        } else {
            let cutoff = |other: usize| {
                self.skin.fold.reach.base() + self.sorted.anchors[self.own].w + self.sorted.anchors[other].w
            };
            Finding {
                name: "neighbours",
                value: listed.filter(|&other| distance(other) < cutoff(other)).count() as f64,
            }
        };
        Inspection {
            element: Element::Index(self.sorted.ids[self.own]),
            parts: searched.parts,
            findings: vec![finding],
            is_idle: searched.listed.is_empty(),
        }
    }
}
