//! A neighbourhood: the weight of each offset from the centre.

#[derive(Debug, Clone, PartialEq)]
pub struct Weights {
    radius: u32,
    /// Rows of the square of side 2·radius + 1.
    values: Vec<f32>,
}

impl Weights {
    pub fn from_fn(radius: u32, weight: impl Fn(i32, i32) -> f32) -> Self {
        let offsets = -(radius as i32)..=radius as i32;
        let values = offsets.clone().flat_map(|dy| offsets.clone().map(move |dx| (dx, dy)));
        Self { radius, values: values.map(|(dx, dy)| weight(dx, dy)).collect() }
    }

    pub fn radius(&self) -> u32 {
        self.radius
    }

    pub fn side(&self) -> u32 {
        2 * self.radius + 1
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Zero beyond the radius.
    pub fn at(&self, dx: i32, dy: i32) -> f32 {
        let radius = self.radius as i32;
        if dx.abs().max(dy.abs()) > radius {
            return 0.0;
        }
        self.values[((dy + radius) * (2 * radius + 1) + dx + radius) as usize]
    }

    /// The number of offsets that have any weight.
    pub fn support(&self) -> u32 {
        self.values.iter().filter(|&&weight| weight != 0.0).count() as u32
    }

    pub(super) fn is_box(&self) -> bool {
        self.values.iter().all(|&weight| weight == 1.0)
    }

    /// Whether the rows above the centre mirror those below.
    pub(super) fn is_mirrored(&self) -> bool {
        let rows = self.values.chunks(self.side() as usize);
        rows.clone().eq(rows.rev())
    }

    /// How far above or below the centre the farthest row with any weight is.
    pub(super) fn row_reach(&self) -> u32 {
        let radius = self.radius as i32;
        let has_weight = |dy: i32| (-radius..=radius).any(|dx| self.at(dx, dy) != 0.0);
        (0..=radius).rfind(|&dy| has_weight(dy) || has_weight(-dy)).unwrap_or(0) as u32
    }

    /// For each column from the left, how far its weights reach above and below the centre row.
    pub(super) fn column_reach(&self) -> Vec<u32> {
        let radius = self.radius as i32;
        let reach = |dx| (0..=radius).rfind(|&dy| self.at(dx, dy) != 0.0).unwrap_or(0) as u32;
        (-radius..=radius).map(reach).collect()
    }
}
