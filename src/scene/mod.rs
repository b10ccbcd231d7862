//! A scene: a model, its world and its start, from the gallery, a scene file or a data file.

mod data_file;
mod file;
mod gallery;
mod keys;
mod overwrite;
mod resume;
mod schema;
mod side_files;
mod size;
mod stand_in;
mod talk;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;
use data_file::DataFile;
pub use gallery::{LESSONS, built_in, gallery};
use keys::{ABOUT, BACKEND, FILE, TITLE, VERSION, VIEW_KEYS};
pub use keys::{COMMON_KEYS, KIND, PAUSED, SPEED};
use resume::Resume;
pub use schema::schema;
pub(crate) use stand_in::StandIn;
pub use talk::{BUILT_IN_TALK, Talk};
use toml::Value;

use crate::error::{Error, Result};
use crate::formats::Data;
use crate::models::{
    COORDINATES, DIRECTED, FieldModel, HEIGHTS, Input, KINDS, Kind, Launch, Memo, NODE_TABLE, OperatorModel, VALUES,
    custom_kind, operator_kind, reading,
};
use crate::patterns::Backend;
use crate::settings::{EDIT, Key, OVERRIDE, Settings};
use crate::views::palette::PALETTE;

/// The scene format that this release writes, and the newest that it reads.
const FORMAT_VERSION: i64 = 1;

/// A description of a simulation. Opening one checks its keys and reads its files.
#[derive(Clone)]
pub struct Scene {
    name: String,
    /// What it was opened from.
    source: Arc<(PathBuf, Vec<String>)>,
    settings: Settings,
    kind: &'static Kind,
    file: Option<DataFile>,
    /// By the keys that name them.
    side_files: BTreeMap<&'static str, DataFile>,
    resume: Option<Arc<Resume>>,
    memo: Arc<Memo>,
    /// By which its work has been divided, to suit the machine.
    divisor: u32,
}

/// A scene's model, with the value that every key ended up with.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub model: Arc<dyn Launch>,
    pub settings: Settings,
    pub notes: Vec<String>,
}

impl Loaded {
    pub fn palette(&self) -> String {
        crate::views::palette::chosen(&self.settings)
    }

    /// Whether the window opens it paused.
    pub fn is_paused(&self) -> bool {
        self.settings.look_up(&PAUSED).unwrap_or_default()
    }

    /// Steps a second in the window, or zero for as many as possible.
    pub fn speed(&self) -> f64 {
        self.settings.look_up(&SPEED).unwrap_or_default()
    }
}

impl Scene {
    /// Opens a built-in scene, a scene file or a data file. Each override is `KEY=VALUE` and beats the scene.
    pub fn open(name: impl AsRef<Path>, overrides: &[impl AsRef<str>]) -> Result<Self> {
        let path = name.as_ref();
        let shown = path.display().to_string();
        let stem = path.file_stem().map_or(shown.clone(), |stem| stem.to_string_lossy().into_owned());
        let mut folder = Path::new("");
        let (name, mut settings, mut data_path) = if let Some(text) = gallery::source(&shown) {
            (shown.clone(), file::parse(&shown, text)?, None)
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let mut settings = file::read(path)?;
            if settings.entries.keys().any(|key| talk::is_slide_key(key)) {
                return Err(is_a_talk(&shown));
            }
            let relative: Option<String> = settings.optional(&FILE)?;
            folder = path.parent().unwrap_or(path);
            (stem, settings, relative.map(|relative| folder.join(relative)))
        } else if shown == BUILT_IN_TALK {
            return Err(is_a_talk(&shown));
        } else if path.extension().is_none() && !path.exists() {
            let hint = did_you_mean(&shown, built_in().into_iter().chain([BUILT_IN_TALK]));
            return Err(Error::Input(format!(
                "`{shown}` is neither a file nor a built-in scene{hint}; `tensoray scenes` lists those"
            )));
        } else {
            (stem, Settings::new(&shown), Some(path.to_owned()))
        };
        let source = source(path, overrides, &mut settings)?;
        if settings.entries.get(FILE.name).is_some_and(|entry| entry.origin == OVERRIDE) {
            data_path = settings.optional(&FILE)?.map(PathBuf::from);
        }
        if let Some(version) = settings.optional(&VERSION)?.filter(|&version| version > FORMAT_VERSION) {
            let cause =
                format!("the scene has format version {version}, and this release reads up to {FORMAT_VERSION}");
            return Err(settings.fault(&VERSION, cause));
        }
        let named = settings.optional(&KIND)?.unwrap_or_default();
        let named = KINDS.iter().copied().find(|kind| kind.name.eq_ignore_ascii_case(named.trim()));
        let tabular = named.is_some_and(|kind| kind.tabular);
        let file =
            data_path.map(|path| DataFile::read(path, tabular, &reading::choices(&mut settings)?)).transpose()?;
        let file = file.map(|file| file.suited_to(named)).transpose()?;
        file.iter().for_each(|file| file.suggest_labels(&mut settings));
        let kind = kind(&mut settings, file.as_ref())?;
        let resume = Resume::take(&mut settings)?.map(Arc::new);
        let side_files = BTreeMap::new();
        let mut scene =
            Self { name, source, settings, kind, file, side_files, resume, memo: Arc::default(), divisor: 1 };
        scene.check()?;
        side_files::KEYS.into_iter().try_for_each(|key| scene.read_side_file(key, folder))?;
        scene.read_coordinates_beside()?;
        Ok(scene)
    }

    /// A scene of your own model. The overrides can set its `world` and `view` keys, and `model.numbers`.
    pub fn of_model<M: FieldModel>(overrides: &[impl AsRef<str>]) -> Result<Self> {
        Self::of_kind(custom_kind::<M>(), overrides)
    }

    /// A scene of your own operators. The overrides can set `world.size`, `start.seed`, `model.numbers` and the `view` keys.
    pub fn of_operators<M: OperatorModel>(overrides: &[impl AsRef<str>]) -> Result<Self> {
        Self::of_kind(operator_kind::<M>(), overrides)
    }

    fn of_kind(kind: &'static Kind, overrides: &[impl AsRef<str>]) -> Result<Self> {
        let mut settings = Settings::new(kind.name);
        let source = source(Path::new(""), overrides, &mut settings)?;
        let scene = Self {
            name: kind.name.into(),
            source,
            settings,
            kind,
            file: None,
            side_files: BTreeMap::new(),
            resume: None,
            memo: Arc::default(),
            divisor: 1,
        };
        scene.check().map(|()| scene)
    }

    /// Whether a saved scene of it can be opened. That of a library user's own model cannot.
    pub(crate) fn has_built_in_model(&self) -> bool {
        KINDS.iter().any(|kind| kind.name == self.kind.name)
    }

    /// The same scene as its files now have it.
    pub(crate) fn reopened(&self) -> Result<Self> {
        Self::open(&self.source.0, &self.source.1)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        let own = Some(&*self.source.0).filter(|path| path.extension().is_some());
        own.into_iter().chain(self.file.iter().chain(self.side_files.values()).map(|file| &*file.path))
    }

    /// Whether a run of `earlier` can go on under this scene, which is so if only live keys differ.
    pub(crate) fn continues(&self, earlier: &Self) -> bool {
        let is_label = |key: &Key| [TITLE.name, ABOUT.name, BACKEND.name].contains(&key.name);
        let same = |key: &Key| key.is_live() || is_label(key) || self.settings.peek(key) == earlier.settings.peek(key);
        let same_data = |files: [Option<&DataFile>; 2]| match files {
            [Some(a), Some(b)] => Arc::ptr_eq(&a.data, &b.data) || a.data == b.data,
            [a, b] => a.is_none() && b.is_none(),
        };
        self.kind.name == earlier.kind.name
            && self.keys().all(same)
            && same_data([self.file.as_ref(), earlier.file.as_ref()])
            && side_files::KEYS.iter().all(|key| same_data([self, earlier].map(|scene| scene.side_files.get(key.name))))
            && self.resume == earlier.resume
    }

    /// Every key must be known and hold what it should, whether or not it will be used.
    fn check(&self) -> Result<()> {
        // The members of a table follow each other, and are checked together.
        let mut checked = "";
        for (name, entry) in &self.settings.entries {
            let Some(key) = self.keys().find(|key| key.covers(name)) else {
                let hint = did_you_mean(name, self.keys().map(|key| key.name));
                return Err(Error::in_file(&entry.origin, format!("`{}` has no key `{name}`{hint}", self.kind.name)));
            };
            if std::mem::replace(&mut checked, key.name) != key.name {
                self.settings.peek(key)?;
            }
        }
        self.preferred_backend().map(drop)
    }

    pub(crate) fn model_keys(&self) -> &'static [&'static Key] {
        self.kind.keys
    }

    fn keys(&self) -> impl Iterator<Item = &'static Key> + use<> {
        self.kind.keys.iter().chain(COMMON_KEYS).copied()
    }

    /// The built-in name, or the file's name without its extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The value of `model.kind`.
    pub fn model(&self) -> &'static str {
        self.kind.name
    }

    fn text(&self, key: &Key) -> Option<String> {
        self.settings.peek(key).ok()??.as_str().map(String::from)
    }

    /// The title, or else the name.
    pub fn title(&self) -> String {
        self.text(&TITLE).unwrap_or_else(|| self.name.clone())
    }

    /// The paragraph to show beside the simulation.
    pub fn about(&self) -> String {
        self.text(&ABOUT).unwrap_or_default()
    }

    pub(crate) fn preferred_backend(&self) -> Result<Backend> {
        let name = self.text(&BACKEND).unwrap_or_else(|| "gpu".into());
        Backend::from_str(name.trim(), true).map_err(|_| {
            let known: Vec<_> = Backend::ALL.iter().map(|backend| backend.name()).collect();
            self.settings.fault(&BACKEND, format!("there is no backend `{name}`; there are {}", known.join(", ")))
        })
    }

    pub(crate) fn first_step(&self) -> u64 {
        self.resume.as_ref().map_or(0, |resume| resume.step)
    }

    /// If it starts from a frame of a trajectory: that frame, from 0, and how many there are.
    pub(crate) fn frame_among(&self) -> Option<[u64; 2]> {
        let Data::Atoms(atoms) = &*self.file.as_ref()?.data else { return None };
        let frame = self.settings.look_up(&reading::FRAME)?.rem_euclid(atoms.frames.max(1).cast_signed());
        (atoms.frames > 1 && self.resume.is_none()).then_some([frame.cast_unsigned(), atoms.frames])
    }

    /// The models that could run on this scene's file, or on its generated graph.
    pub(crate) fn other_models(&self) -> Vec<&'static str> {
        let on_graphs = |kind: &Kind| kind.keys.iter().any(|key| key.name == DIRECTED.name);
        let suits = |kind: &&&Kind| {
            self.file.as_ref().map_or(on_graphs(self.kind) && on_graphs(kind), |file| (kind.reads)(&file.data))
        };
        KINDS.iter().filter(suits).map(|kind| kind.name).collect()
    }

    /// The same scene with one key changed.
    pub(crate) fn with(&self, key: &Key, value: Value) -> Result<Self> {
        let mut scene = self.clone();
        scene.settings.set(key.name, value, EDIT);
        scene.resume = scene.resume.filter(|_| key.is_live() || self.kind.state_is_whole);
        scene.divisor = if key.affordable.is_some() { 1 } else { self.divisor };
        if key.name == KIND.name {
            scene.kind = kind(&mut scene.settings, self.file.as_ref())?;
            scene.resume = None;
            let kept = Vec::from_iter(scene.keys().filter(|key| ![ABOUT.name, PALETTE.name].contains(&key.name)));
            let is_kept = |name: &str| kept.iter().any(|key| key.covers(name)) && !name.starts_with("resume.");
            scene.settings.entries.retain(|name, _| is_kept(name));
        }
        scene.check()?;
        scene.read_side_file(key, Path::new(""))?;
        if reading::KEYS.iter().any(|reading| reading.name == key.name) {
            let choices = reading::choices(&mut scene.settings)?;
            let is_frame = key.name == reading::FRAME.name;
            let again = |file: DataFile| {
                if is_frame { file.again(&choices) } else { DataFile::read(file.path, false, &choices) }
            };
            scene.file = scene.file.take().map(again).transpose()?;
            scene.memo = Arc::default();
        }
        Ok(scene)
    }

    /// Every key that it has as `loaded`, defaults included, in its usual form. Its title and its text are left out.
    pub(crate) fn resolved(&self, loaded: &Loaded) -> BTreeMap<String, Value> {
        let value = |key: &Key| Some((key.name.to_owned(), loaded.settings.peek(key).ok()??));
        let is_label = |key: &&Key| [VERSION.name, TITLE.name, ABOUT.name].contains(&key.name);
        let mut values = BTreeMap::from_iter(self.keys().filter(|key| !is_label(key)).filter_map(value));
        values.insert(KIND.name.into(), self.kind.name.into());
        if let Some(file) = &self.file {
            values.entry(FILE.name.into()).or_insert_with(|| file.path.display().to_string().into());
        }
        values
    }

    pub(crate) fn load(&self) -> Result<Loaded> {
        let name = self.file.as_ref().map(|file| file.path.display().to_string());
        let side_names =
            BTreeMap::from_iter(self.side_files.iter().map(|(key, file)| (*key, file.path.to_string_lossy())));
        let side_file = |key: &Key| Some((&**side_names.get(key.name)?, &self.side_files[key.name].data));
        let mut input = Input {
            settings: self.settings.clone(),
            file: name.as_deref().zip(self.file.as_ref().map(|file| &file.data)),
            heights: side_file(&HEIGHTS)
                .and_then(|(_, data)| if let Data::Image(image) = &**data { Some(image) } else { None }),
            values: side_file(&VALUES),
            node_table: side_file(&NODE_TABLE),
            coordinates: side_file(&COORDINATES),
            saved: self.resume.as_ref().map(|resume| &resume.state),
            notes: self.file.iter().chain(self.side_files.values()).flat_map(|file| file.notes.to_vec()).collect(),
            memo: &self.memo,
        };
        let model = (self.kind.load)(&mut input)?;
        let Input { mut settings, mut notes, .. } = input;
        settings.get_or(&PALETTE, self.kind.palette.to_owned())?;
        settings.get(&SPEED)?;
        VIEW_KEYS.into_iter().for_each(|key| settings.mark_used(key));
        let idle = self.kind.keys.iter().filter(|key| settings.has(key) && !settings.is_used(key.name));
        notes.extend(idle.map(|key| format!("`{}` has no effect on this start", key.name)));
        notes.extend((self.divisor > 1).then(|| format!("at 1/{} of its size, to suit this machine", self.divisor)));
        Ok(Loaded { model, settings, notes })
    }
}

fn is_a_talk(name: &str) -> Error {
    Error::Input(format!("`{name}` is a talk, not a scene; only the window and `bench --frames` play talks"))
}

/// Applies the overrides.
fn source(path: &Path, overrides: &[impl AsRef<str>], settings: &mut Settings) -> Result<Arc<(PathBuf, Vec<String>)>> {
    for text in overrides {
        apply_override(settings, text.as_ref())?;
    }
    Ok(Arc::new((path.into(), overrides.iter().map(|text| text.as_ref().into()).collect())))
}

fn apply_override(settings: &mut Settings, text: &str) -> Result<()> {
    let (key, spelt) =
        text.split_once('=').ok_or_else(|| Error::in_file(OVERRIDE, format!("`{text}` is not KEY=VALUE")))?;
    let value = spelt.trim().parse().unwrap_or_else(|_| Value::from(spelt.trim()));
    settings.set_as_spelt(key.trim(), spelt.trim().into(), value, OVERRIDE);
    Ok(())
}

fn kind(settings: &mut Settings, file: Option<&DataFile>) -> Result<&'static Kind> {
    let reads = |kind: &&&Kind| file.is_none_or(|file| (kind.reads)(&file.data));
    let names = KINDS.iter().filter(reads).map(|kind| kind.name).collect::<Vec<_>>().join(", ");
    let Some(name) = settings.optional(&KIND)? else {
        let kind = file.and_then(|_| KINDS.iter().find(reads));
        return kind
            .copied()
            .ok_or_else(|| settings.fault(&KIND, format!("`model.kind` is missing; there are {names}")));
    };
    match KINDS.iter().find(|kind| kind.name.eq_ignore_ascii_case(name.trim())) {
        Some(kind) if reads(&kind) => Ok(kind),
        Some(_) => Err(settings.fault(&KIND, format!("`{name}` cannot start from this file, which suits {names}"))),
        None => Err(settings.fault(&KIND, format!("there is no model `{name}`; there are {names}"))),
    }
}

fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    let likeness = |name: &str| {
        let last = name.rsplit('.').next().unwrap_or(name);
        strsim::normalized_damerau_levenshtein(&word, name).max(if word.ends_with(last) { 0.75 } else { 0.0 })
    };
    let best = known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) > 0.7);
    best.map_or(String::new(), |name| format!(" (did you mean `{name}`?)"))
}
