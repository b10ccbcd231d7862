//! Models say what is computed. Each is one file.

mod array;
mod arrays;
mod cellular;
mod diagram;
mod fluid;
mod graph;
mod mixed;
mod molecules;
mod particle;
pub mod reading;
mod running;
pub mod saved;
mod written;

use std::any::Any;
use std::io;
use std::sync::{Arc, Mutex};

use crate::settings::{Key, Setting, Settings};
use crate::views::Picture;
pub use array::STATE_KEYS;
pub use cellular::NUMBERS;
pub use cellular::custom::{FieldModel, kind as custom_kind};
pub use diagram::Diagram;
use glam::{Vec2, Vec3};
pub use graph::DIRECTED;
pub use graph::attributes::NODE_TABLE;
pub use graph::dynamics::VALUES;
pub use mixed::custom::{OperatorModel, kind as operator_kind};
pub use mixed::wildfire::{HEIGHTS, WIND_DIRECTION};
pub use molecules::COORDINATES;
pub use running::{Done, Kept, Launch, Origin, Running};
use saved::{Extras, Refusal, Saved};
pub use written::{Flaw, PARAMETERS, RATES, START_FIELDS, TERMS};

use crate::error::Result;
use crate::formats::{CellPattern, Data, Image, NamedArray};
use crate::gpu::Gpu;
use crate::patterns::{Canonical, Pattern};

/// Every model.
pub const KINDS: &[&Kind] = &[
    &cellular::life::KIND,
    &cellular::lenia::KIND,
    &cellular::gray_scott::KIND,
    &cellular::fisher::KIND,
    &written::equations::KIND,
    &fluid::KIND,
    &particle::lennard_jones::KIND,
    &particle::pairs::KIND,
    &molecules::KIND,
    &particle::particle_life::KIND,
    &particle::boids::KIND,
    &particle::grains::KIND,
    &graph::bfs::KIND,
    &graph::sssp::KIND,
    &graph::components::KIND,
    &graph::pagerank::KIND,
    &graph::triangles::KIND,
    &graph::epidemic::KIND,
    &graph::dynamics::KIND,
    &array::SORT,
    &array::SUM,
    &array::SCAN,
    &array::MIN_MAX,
    &array::RANGE_MIN,
    &mixed::wildfire::KIND,
    &mixed::lamps::KIND,
    &mixed::galaxy::KIND,
];

const SEED: Setting<u64> = Setting::natural("start.seed", "Seeds the random start.").default(1).slider(1.0, 100.0);

/// What a model reports of its state, by name.
pub type Observables = serde_json::Map<String, serde_json::Value>;

/// The same with each nested value under a name such as `fields.u.mean`.
pub fn dotted(observables: &Observables) -> Observables {
    let flatten = |(name, value): (&String, &serde_json::Value)| match value.as_object() {
        Some(members) => {
            dotted(members).into_iter().map(|(member, value)| (format!("{name}.{member}"), value)).collect()
        }
        None => vec![(name.clone(), value.clone())],
    };
    observables.iter().flat_map(flatten).collect()
}

/// A model as scenes name it.
pub struct Kind {
    pub name: &'static str,
    pub keys: &'static [&'static Key],
    /// Whether `start.file` may hold this. A data file alone gets the first model that says yes.
    pub reads: fn(&Data) -> bool,
    /// Whether `start.file` is read as a table, whatever else it might pass for.
    pub tabular: bool,
    /// Whether a saved state holds everything that `start.file` gave.
    pub state_is_whole: bool,
    pub palette: &'static str,
    pub load: fn(&mut Input) -> Result<Arc<dyn Launch>>,
}

/// What a model is made from.
pub struct Input<'a> {
    pub settings: Settings,
    /// The data file's name and contents.
    pub file: Option<(&'a str, &'a Arc<Data>)>,
    /// The picture that `start.heights` names.
    pub heights: Option<&'a Image>,
    /// The name and the arrays of `start.values`.
    pub values: Option<(&'a str, &'a Arc<Data>)>,
    /// The name and the rows of `start.node_table`.
    pub node_table: Option<(&'a str, &'a Arc<Data>)>,
    /// The name and the contents of `start.coordinates`.
    pub coordinates: Option<(&'a str, &'a Arc<Data>)>,
    /// A saved state, which replaces the start.
    pub saved: Option<&'a Saved>,
    /// What was assumed, for the user.
    pub notes: Vec<String>,
    pub memo: &'a Memo,
}

/// The last costly thing that a scene's model was made from, so that an edit need not make it again.
#[derive(Default)]
pub struct Memo(Mutex<Option<(String, Arc<dyn Any + Send + Sync>)>>);

impl Memo {
    /// `recipe` must differ wherever the thing would.
    fn get<T: Any + Send + Sync>(&self, recipe: String, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut last = self.0.lock().unwrap();
        let known = last.clone().filter(|known| known.0 == recipe).and_then(|known| known.1.downcast().ok());
        let thing = known.map_or_else(|| make().map(Arc::new), Ok)?;
        *last = Some((recipe, thing.clone()));
        Ok(thing)
    }
}

impl<'a> Input<'a> {
    /// The data file's name and contents, if it is a picture.
    fn image(&self) -> Option<(&'a str, &'a Image)> {
        self.file.and_then(|(name, data)| if let Data::Image(image) = &**data { Some((name, image)) } else { None })
    }

    /// The saved state, if there is one, provided that each part is within its `room`, in bytes, and that it `fits` the
    /// rest of the scene.
    fn saved<S: Canonical>(&self, room: &[u64], fits: impl FnOnce(&S) -> bool) -> Result<Option<S>> {
        let Some(saved) = self.saved else { return Ok(None) };
        let state = saved.parts(room).and_then(|parts| S::from_parts(&parts).filter(fits).ok_or(Refusal::Misfit));
        state.map(Some).map_err(|refusal| refusal.in_scene(&self.settings.scene))
    }
}

type State<M> = <<M as Model>::Pattern as Pattern>::State;
type Resident<M> = <<M as Model>::Pattern as Pattern>::Resident;
type Totals<M> = <<M as Model>::Pattern as Pattern>::Totals;

type Edit<M> = <<M as Model>::Pattern as Pattern>::Edit;

/// Something that the user does to the running world, in its own coordinates.
#[derive(Debug, Clone)]
pub enum Touch {
    Stroke {
        from: [f32; 2],
        to: [f32; 2],
        radius: f32,
        erase: bool,
    },
    /// A stroke that gives a field a value.
    Paint {
        from: Vec2,
        to: Vec2,
        radius: f32,
        /// In a world with depth, how far through it, from 0 to 1.
        slice: f32,
        field: usize,
        value: f32,
    },
    /// A click that gives a node's field a value.
    SetNode {
        node: u32,
        field: usize,
        value: f32,
    },
    Paste {
        centre: [f32; 2],
        pattern: CellPattern,
    },
    Wall {
        from: Vec2,
        to: Vec2,
    },
    /// A drag of the nearest lamp within a radius.
    Carry {
        from: Vec2,
        to: Vec2,
        radius: f32,
    },
    /// A drag between two positions of an array.
    Span([f32; 2]),
    /// A click on a particle or a node, or on none.
    Pick(Option<u32>),
    /// A hand around a line of sight, which moves particles `along` a direction or else pushes them away.
    Stir {
        origin: Vec3,
        direction: Vec3,
        radius: f32,
        along: Option<Vec3>,
    },
    /// A spring from an atom to a point, which holds until it is let go.
    Pull {
        atom: u32,
        target: Vec3,
    },
    LetGo,
    /// A stroke that sets a fluid moving along it.
    Drag {
        from: Vec2,
        to: Vec2,
        radius: f32,
        /// In a world with depth, how far through it, from 0 to 1.
        slice: f32,
    },
}

impl Touch {
    fn pattern(&self) -> Option<&CellPattern> {
        if let Self::Paste { pattern, .. } = self { Some(pattern) } else { None }
    }
}

/// What a saved file lacks, each part named as in "the file leaves out the walls".
#[derive(Debug, Default)]
pub struct Omissions {
    /// Parts of the running state, which only a saved scene holds.
    pub of_state: Vec<String>,
    /// Parts of the data file that the scene started from.
    pub of_file: Vec<String>,
}

impl Omissions {
    fn of_state(parts: &[&str]) -> Self {
        Self { of_state: parts.iter().map(|&part| part.into()).collect(), of_file: Vec::new() }
    }
}

/// Makes the first state. It is not called when an edit carries a running state over.
type Start<S> = Box<dyn Fn() -> S + Send + Sync>;

trait Model: Send + Sync + 'static {
    type Pattern: Pattern;

    /// The extensions that `save` writes. Every model also writes its `arrays` as `.npz`.
    const FORMATS: &[&str];

    fn pattern(&self) -> &Self::Pattern;
    fn start(&self) -> State<Self>;
    fn observe(&self, totals: Totals<Self>) -> Result<Observables>;
    fn picture(&self, gpu: &Gpu, resident: Resident<Self>) -> Result<Picture>;
    fn save(&self, state: &State<Self>, format: &str, out: &mut dyn io::Write) -> io::Result<()>;

    fn arrays(&self, state: &State<Self>) -> Vec<NamedArray>;

    /// What `save` leaves out in this format, of the model's own state and of the `file` that it started from.
    fn omissions(&self, format: &str, file: Option<&Data>) -> Omissions;

    /// What a saved scene holds beside the canonical state.
    fn extras(&self) -> Extras {
        Extras::default()
    }

    /// Whether a run comes to an end by itself.
    fn finishes(&self) -> bool {
        false
    }

    /// The simulated time of a step, if the model has a time.
    fn time_step(&self) -> Option<f64> {
        None
    }

    /// The same in nanoseconds, if its time has a physical unit.
    fn step_nanoseconds(&self) -> Option<f64> {
        None
    }

    /// For a model that chooses its own steps, what makes it finish at a time.
    fn stop_at(&self, _time: f64) -> Option<Edit<Self>> {
        None
    }

    /// The fields that the user has named. A running state has no place in a model with others.
    fn fields(&self) -> &[String] {
        &[]
    }

    /// The first mistake in the formulas of `settings`, which are this model's with some edits.
    fn proofread(&self, _settings: &Settings) -> Option<Flaw> {
        None
    }

    /// What a touch does at this step, if anything.
    fn touch(&self, _touch: &Touch, _step: u64) -> Result<Option<Edit<Self>>> {
        Ok(None)
    }

    fn diagram(&self) -> Option<Diagram> {
        None
    }
}

fn observables<const N: usize>(values: [(&str, serde_json::Value); N]) -> Observables {
    values.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// The short decimal that was rounded to this f32.
fn as_typed(value: f32) -> f64 {
    value.to_string().parse().expect("a float's text is a float")
}
