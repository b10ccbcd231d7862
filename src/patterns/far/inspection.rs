//! The pull on one body, as each unit takes its half.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::Far;
use super::tree::{GROUP, Node, Shape as TreeShape, Span, Tree};
use crate::patterns::Backend;
use crate::patterns::inspection::distances::{self, Operand};
use crate::patterns::inspection::{Element, Exhibit, Finding, Inspection, Matrix, Part, Role, Shape, Sketch, on_zeros};
use crate::units::{counted, grouped};

/// As in `products.wgsl`.
const CLOSEST: f32 = 2e-3;
const FARTHEST: f32 = 1e3;

/// One body in a backend's own tree.
pub struct Pulled<'a> {
    pub far: &'a Far,
    pub tree: &'a Tree,
    positions: &'a [[f32; 4]],
    /// Along the curve.
    place: usize,
    /// Of its tile.
    span: Span,
}

/// The nodes that rays have met, and the boxes that they visited on the way, if the tracer tells.
pub struct Met {
    pub nodes: Vec<usize>,
    pub boxes_visited: Option<u32>,
}

impl Node {
    /// Of its monopole and quadrupole.
    fn pull(&self, point: Vec3, softening: f32) -> Vec3 {
        let offset = self.centre - point;
        let inverse = (offset.length_squared() + softening * softening).sqrt().recip();
        let unit = offset * inverse;
        let turned =
            inverse * inverse * (self.squares * unit + self.products * unit.yzx() + self.products.zxy() * unit.zxy());
        let radial = 1.0 + 7.5 * unit.dot(turned) - 1.5 * self.trace * inverse * inverse;
        self.mass * inverse * inverse * (radial * unit - 3.0 * turned)
    }
}

impl<'a> Pulled<'a> {
    /// The body that was `asked` for, or else one that is about as far out as most.
    pub fn new(far: &'a Far, tree: &'a Tree, positions: &'a [[f32; 4]], asked: Option<Element>) -> Self {
        let typical = 0.5 * tree.nodes[0].trace.sqrt();
        let misfit =
            |id: u32| (Vec3::from_slice(&positions[id as usize]).distance(tree.nodes[0].centre) - typical).abs();
        let telling = || (0..far.count.min(4096)).min_by(|&a, &b| misfit(a).total_cmp(&misfit(b)));
        let id = Element::index_under(asked, far.count).or_else(telling);
        let place = tree.order.iter().position(|&other| Some(other) == id).unwrap_or(0);
        Self { far, tree, positions, place, span: tree.span_of(place / GROUP, positions) }
    }

    fn body(&self, id: u32) -> Vec4 {
        self.positions[id as usize].into()
    }

    fn point(&self) -> Vec3 {
        self.body(self.tree.order[self.place]).xyz()
    }

    fn first_tile(&self) -> usize {
        TreeShape::of(self.far.count).first_tile as usize
    }

    fn tile(&self, index: usize) -> Vec<Vec4> {
        self.tree.order.iter().skip(index * GROUP).take(GROUP).map(|&id| self.body(id)).collect()
    }

    pub fn own_tile(&self) -> Vec<Vec4> {
        self.tile(self.place / GROUP)
    }

    fn is_open(&self, node: usize) -> bool {
        self.tree.nodes[node].openness(self.span) > 0.0
    }

    /// The nodes that a walk from the root tests.
    fn walked(&self) -> Vec<usize> {
        let mut tested = Vec::from_iter(1..=8);
        let mut next = 0;
        while let Some(&node) = tested.get(next) {
            if node < self.first_tile() && self.is_open(node) {
                tested.extend(8 * node + 1..=8 * node + 8);
            }
            next += 1;
        }
        tested
    }

    /// The pull of the children of the root and of the `opened` nodes, as far as they are closed, and those children.
    fn multipoles(&self, opened: &[usize]) -> (Vec3, Vec<&Node>) {
        let point = self.point();
        let parents = opened.iter().copied().filter(|&node| node < self.first_tile());
        let parents = parents.map(|node| (node, self.tree.nodes[node].openness(self.span)));
        let mut pull = Vec3::ZERO;
        let mut taken = Vec::new();
        for (parent, openness) in parents.chain([(0, 1.0)]) {
            for child in self.tree.nodes[8 * parent + 1..][..8].iter().filter(|child| child.mass > 0.0) {
                let weight = openness - child.openness(self.span);
                pull += weight * child.pull(point, self.far.softening);
                taken.extend((weight > 0.0).then_some(child));
            }
        }
        (pull, taken)
    }

    /// The squared and softened distances from its tile to that of `node`, with the exhibits that show them.
    fn distances(&self, node: usize, multiplies: bool) -> (Vec<f32>, Vec<Matrix>) {
        let row = (self.place % GROUP) as u32;
        let own = self.own_tile();
        let others = self.tile(node - self.first_tile());
        let softening = self.far.softening;
        let direct = |own: Vec3, other: &Vec4| own.distance_squared(other.xyz()) + softening * softening;
        let directly = Vec::from_iter(others.iter().map(|other| direct(self.point(), other)));
        if !multiplies {
            let entry = |at: UVec2| direct(own[at.y as usize].xyz(), &others[at.x as usize]).sqrt();
            let size = UVec2::new(others.len() as u32, own.len() as u32);
            return (directly, vec![Matrix::from_fn("distances between two tiles", size, entry).with_own_row(row)]);
        }
        let node = &self.tree.nodes[node];
        let unit = node.outer.sqrt().max(node.bound).max(softening);
        let scaled = |body: &Vec4| (body.xyz() - node.centre) / unit;
        let fits = |body: &Vec4| scaled(body).length() < FARTHEST;
        let own_point = |body: &Vec4| if fits(body) { scaled(body) } else { Vec3::ZERO };
        let operand = |split| Operand { split, whole: Vec4::ZERO };
        let own_operands = Vec::from_iter(own.iter().map(|body| operand((-2.0 * own_point(body)).extend(1.0))));
        let other_operands = others.iter().map(|body| operand(scaled(body).extend(scaled(body).length_squared())));
        let [left, right] = distances::factors(&own_operands, &Vec::from_iter(other_operands));
        let product = left.times(&right).named("|b|² − 2a·b").with_own_row(row);
        let rest = scaled(&own[row as usize]).length_squared() + (softening / unit).powi(2);
        let scaled_squares = (0..others.len() as u32).map(|column| product.at(UVec2::new(column, row)) + rest);
        let is_plain = !fits(&own[row as usize]) || scaled_squares.clone().any(|square| square < CLOSEST);
        let squares = if is_plain { directly } else { scaled_squares.map(|square| square * unit * unit).collect() };
        (squares, vec![left.with_own_row(row), right, product])
    }

    fn near_half(&self, way: Backend, tiles: &[usize]) -> (Vec3, Part) {
        let mut pull = Vec3::ZERO;
        let mut shown = Vec::new();
        for &node in tiles {
            let (squares, matrices) = self.distances(node, way == Backend::Tensor);
            let openness = self.tree.nodes[node].openness(self.span);
            for (other, square) in self.tile(node - self.first_tile()).into_iter().zip(squares) {
                pull += openness * other.w * (other.xyz() - self.point()) / square.powf(1.5);
            }
            if shown.is_empty() || node - self.first_tile() == self.place / GROUP + 1 {
                shown = matrices;
            }
        }
        let near = counted(tiles.len() as u64, ["tile is", "tiles are"]);
        let (job, exhibits, words) = match <[Matrix; 3]>::try_from(shown) {
            Ok([left, right, product]) => {
                let zeros = on_zeros(distances::useful(&left, &right), "the padded operands");
                let words =
                    format!("{near} too close for a multipole, and a product gives the distances to each. {zeros}");
                ("measure the near bodies", Exhibit::product(left, right, product), words)
            }
            Err(matrices) => {
                let words = format!(
                    "{near} too close for a multipole. Each is read once, for all {GROUP} bodies of this tile."
                );
                let job = if way == Backend::Tensor { "measure the near bodies" } else { "sums the near bodies" };
                (job, matrices.into_iter().map(Exhibit::Matrix).collect(), words)
            }
        };
        (pull, Part { way, job, exhibits, words })
    }

    /// `halves` are the ways of the near and the far half.
    pub fn inspection(&self, [near_way, far_way]: [Backend; 2], met: Option<Met>) -> Inspection {
        let candidates = met.as_ref().map_or_else(|| self.walked(), |met| met.nodes.clone());
        let opened = Vec::from_iter(candidates.iter().copied().filter(|&node| self.is_open(node)));
        let tiles = Vec::from_iter(opened.iter().copied().filter(|&node| node >= self.first_tile()));
        let (far_pull, taken) = self.multipoles(&opened);
        let (near_pull, near) = self.near_half(near_way, &tiles);

        let flat = |point: Vec3| (point - self.point()).xz();
        let mut sketch = Sketch::around_origin(self.tree.nodes[0].trace.sqrt().max(self.far.softening));
        let circles = taken.iter().map(|node| Shape::Circle(flat(node.centre), node.trace.sqrt()));
        sketch.add_counted(Role::Visited, ["multipole", "multipoles"], circles);
        sketch.add_candidates(
            candidates.iter().map(|&node| (Shape::Dot(flat(self.tree.nodes[node].centre)), self.is_open(node))),
        );
        let pull = self.far.gravity * (far_pull + near_pull);
        sketch.add(Role::Own, [Shape::Line(Vec2::ZERO, 0.3 * sketch.bounds[1].x * pull.normalize_or_zero().xz())]);
        let [tested, opened] = [&candidates, &opened].map(|nodes| grouped(nodes.len() as u64));
        let (job, method) = match met {
            None => ("walks the tree", format!("A walk from the root tests {tested} clusters")),
            Some(Met { boxes_visited, .. }) => {
                let visited = boxes_visited.map(|boxes| format!("visit {} boxes and ", grouped(boxes.into())));
                (
                    "find the clusters to open",
                    format!("The {GROUP} rays of its tile {}meet {tested} clusters", visited.unwrap_or_default()),
                )
            }
        };
        let words =
            format!("{method}, of which this body's tile opens {opened}. Those that stay closed pull as multipoles.");
        Inspection {
            element: Element::Index(self.tree.order[self.place]),
            parts: vec![Part { way: far_way, job, exhibits: vec![Exhibit::Sketch(sketch)], words }, near],
            findings: vec![Finding { name: "acceleration", value: pull.length().into() }],
            is_idle: false,
        }
    }
}
