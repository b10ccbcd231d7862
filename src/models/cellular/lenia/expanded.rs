//! Lenia in three dimensions, or with several kernels and channels. After Chan, arXiv 2005.03742.

use std::sync::Arc;

use glam::UVec3;

use super::{GROWTH, KERNEL, KERNEL_FORMS, KERNELS, MU, RADIUS, RINGS, SIGMA, TIME_SCALE, form, noise, rings};
use crate::error::Result;
use crate::formats::{self, CellPattern, MOST_CHANNELS, RingKernel};
use crate::models::cellular::channels::Channel;
use crate::models::cellular::continuum::{self, Substance};
use crate::models::cellular::seed::{COPIES, PATTERN, each_cell};
use crate::models::cellular::{CONVOLUTION, SIDES, shown};
use crate::models::written::LONGEST_DEEP_RADIUS;
use crate::models::{Input, Launch, SEED, Start};
use crate::patterns::fields::Fields;
use crate::patterns::taps::Taps;
use crate::random::Stream;
use crate::settings::Settings;

const NAMES: [&str; MOST_CHANNELS] = ["u", "u1", "u2", "u3", "u4", "u5", "u6", "u7"];
const LONGEST_FLAT_RADIUS: u32 = 128;

/// The layers of each channel.
type Body = Vec<Vec<CellPattern>>;

/// Whether a pattern is bare runs, with no header or comment.
pub fn is_lenias(text: &str) -> bool {
    !text.contains(['=', '#', '{'])
}

fn kernels(settings: &mut Settings) -> Result<Vec<RingKernel>> {
    if let Some(text) = settings.optional(&KERNELS)? {
        return formats::ring_kernels(&text)
            .map_err(|cause| settings.fault(&KERNELS, format!("in `{}`, {cause}", KERNELS.name)));
    }
    let profile = settings.get(&KERNEL)?;
    Ok(vec![RingKernel {
        rings: formats::fractions(&settings.get(&RINGS)?).map_err(|cause| settings.fault(&RINGS, cause))?,
        mu: settings.get(&MU)?,
        sigma: settings.get(&SIGMA)?,
        profile: 1 + KERNEL_FORMS.iter().position(|&form| form == profile).unwrap_or(0) as u32,
        weight: 1.0,
        span: 1.0,
        route: [0; 2],
    }])
}

fn taps(kernel: &RingKernel, radius: u32, is_deep: bool) -> Result<Taps, String> {
    let profile = KERNEL_FORMS
        .get(kernel.profile as usize - 1)
        .ok_or_else(|| format!("no kernel has the form {}", kernel.profile))?;
    let radius = f64::from(radius) * kernel.span;
    let longest = if is_deep { LONGEST_DEEP_RADIUS } else { LONGEST_FLAT_RADIUS };
    if radius > longest.into() {
        return Err(format!("a kernel has a radius of {radius}, and in this world the limit is {longest}"));
    }
    rings::taps(&kernel.rings, profile, radius, is_deep)
}

fn extent(body: &Body) -> UVec3 {
    let of_channel = |layers: &Vec<CellPattern>| {
        layers
            .iter()
            .fold(UVec3::Z * layers.len() as u32, |most, layer| most.max(glam::UVec2::from(layer.size).extend(0)))
    };
    body.iter().map(of_channel).fold(UVec3::ONE, UVec3::max)
}

/// One copy lies in the middle. More lie in plots of their own, each with its axes turned and mirrored.
fn copies(input: &mut Input, body: Body, size: [u32; 3], channels: usize) -> Result<Start<Fields>> {
    let world = UVec3::from(size);
    let own = extent(&body);
    let count = input.settings.get(&COPIES)?;
    let axes = if world.z > 1 { 3 } else { 2 };
    let plots_of = |side: u32| (world / side).with_z((world.z / side).max(u32::from(axes == 2)));
    let side = (own.max_element()..=world.max_element())
        .rfind(|&side| plots_of(side).as_u64vec3().element_product() >= count.into());
    if own.cmpgt(world).any() {
        return Err(input.settings.fault(
            &SIDES,
            format!("the pattern spans {} cells, and the world only {}", shown(own.into()), shown(size)),
        ));
    } else if body.len() > channels {
        return Err(input
            .settings
            .fault(&PATTERN, format!("the pattern has {} channels, and the kernels only {channels}", body.len())));
    }
    let mut places = vec![(world / 2 - own / 2, 0)];
    if count > 1 {
        let side =
            side.ok_or_else(|| input.settings.fault(&COPIES, format!("this world has no room for {count} copies")))?;
        let plots = plots_of(side);
        let stream = Stream::new(input.settings.get(&SEED)?, 0);
        let place = |plot: u32| {
            let corner = UVec3::new(plot % plots.x, plot / plots.x % plots.y, plot / plots.x / plots.y) * side;
            let inset = (side - own.max_element()) / 2 * UVec3::new(1, 1, u32::from(axes == 3));
            (corner + inset, stream.below(plot.into(), 8 * axes as u32) as usize)
        };
        places = stream.permutation(plots.element_product()).into_iter().take(count as usize).map(place).collect();
    }
    Ok(Box::new(move || {
        let mut fields = continuum::fields_of(size, channels, |_, _| 0.0);
        for (values, layers) in fields.values.chunks_mut(world.as_usizevec3().element_product()).zip(&body) {
            for (cell, state) in (0..)
                .zip(layers)
                .flat_map(|(z, layer)| each_cell(layer).map(move |(x, y, state)| (UVec3::new(x, y, z), state)))
            {
                for &(corner, symmetry) in &places {
                    let mut turned = [0, 1, 2]
                        .map(|axis| if symmetry >> axis & 1 == 1 { own[axis] - 1 - cell[axis] } else { cell[axis] });
                    turned[..axes].rotate_left(symmetry / 8);
                    let at = (corner + UVec3::from(turned)).as_usizevec3();
                    values[(at.z * size[1] as usize + at.y) * size[0] as usize + at.x] = f32::from(state) / 255.0;
                }
            }
        }
        fields
    }))
}

/// `depth` is that of the world, if the scene gives its size.
pub fn load(input: &mut Input, creature: Option<Body>, depth: Option<u32>) -> Result<Arc<dyn Launch>> {
    let flat = input.file.and_then(|(_, data)| {
        if let formats::Data::Cells(cells) = &**data { Some(vec![vec![cells.clone()]]) } else { None }
    });
    let settings = &mut input.settings;
    let typed = settings
        .optional(&PATTERN)?
        .map(|text| formats::lenia_cells(&text).map_err(|cause| settings.fault(&PATTERN, cause)));
    let body = typed.transpose()?.or(creature).or(flat);
    let own = body.as_ref().map(extent);
    let is_deep = depth.or(own.map(|own| own.z)).is_some_and(|depth| depth > 1);
    let kernels = kernels(settings)?;
    let radius = settings.get(&RADIUS)?;
    let blamed = if settings.has(&KERNELS) { &KERNELS.key } else { &RADIUS.key };
    let taps = kernels
        .iter()
        .map(|kernel| taps(kernel, radius, is_deep))
        .collect::<Result<Vec<_>, _>>()
        .map_err(|cause| settings.fault(blamed, cause))?;
    let growth = form(settings, &GROWTH)?;
    let dt = settings.get(&TIME_SCALE)?.recip();
    let count = 1 + kernels.iter().flat_map(|kernel| kernel.route).max().unwrap_or(0);
    let channels = NAMES[..count].iter().map(|name| Channel::named(name)).collect();
    let substance = Substance { channels, matter: count, full: 1.0, dt, method: settings.get(&CONVOLUTION)? };
    let side = own.map_or(0, UVec3::max_element).saturating_add(4 * radius).min(1 << 16).next_multiple_of(32);
    continuum::load(
        input,
        substance,
        if is_deep { [side; 3] } else { [side.max(256), side.max(256), 1] },
        |planner, present| {
            let mut next = present.to_vec();
            let mut numbers = 0..;
            let builder = planner.builder;
            let mut parameter = |value: f64| builder.users_parameter(numbers.next().unwrap_or(0), value);
            for (kernel, taps) in kernels.iter().zip(&taps).filter(|(kernel, _)| kernel.weight > 0.0) {
                let [read, fed] = kernel.route;
                let all_weights: f64 =
                    kernels.iter().filter(|other| other.route[1] == fed).map(|other| other.weight).sum();
                let widths = (planner.sum(present[read], taps)? - parameter(kernel.mu)) / parameter(kernel.sigma);
                next[fed] = next[fed] + parameter(dt * kernel.weight / all_weights) * growth.growth(widths);
            }
            Ok(next.into_iter().map(|matter| matter.clamp(0.0, 1.0)).collect())
        },
        |input, size| match body {
            Some(body) => copies(input, body, size, count),
            None => {
                let noise = noise(&mut input.settings, 2 * radius - 1, kernels[0].mu)?;
                Ok(Box::new(move || continuum::fields_of(size, count, &noise)))
            }
        },
    )
}
