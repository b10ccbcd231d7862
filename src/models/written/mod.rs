//! What the models that users write share: tables of parameters and formulas, and the tracing of those.

pub mod equations;
mod kernels;
mod profiles;
mod ready;
mod start;
mod system;
mod tracer;

pub use kernels::LONGEST_DEEP_RADIUS;
pub use profiles::Profiles;
pub use start::Given;
pub use system::{DT, METHOD, RATES, START_FIELDS, Setup, UPDATES, Written};
pub use tracer::Tracer;

use crate::error::{Error, Result};
use crate::formula::text::{Expression, Mistake, excerpt};
use crate::settings::{EDIT, Holds, Key, Member, Members, Setting, Settings, is_override};

/// A key whose members the user names.
pub type Table = Setting<toml::Table>;

pub const PARAMETERS: Table = Setting::holding(
    "model.parameters",
    Holds::Table(Members::Parameters),
    "Numbers that the formulas use by name. Each gets a slider, over its `range` if it has one.",
)
.live();
pub const TERMS: Table =
    Setting::holding("model.terms", Holds::Table(Members::Formulas), "Named formulas, which later ones may use.")
        .live();

/// Whether the model was picked in the window, for a file or a graph that brought no formulas. It then starts with some.
pub fn was_picked(settings: &Settings) -> bool {
    settings.entries.get("model.kind").is_some_and(|entry| entry.origin == EDIT)
}

/// A mistake in the formula that this entry of the scene holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Flaw {
    pub entry: String,
    pub mistake: Mistake,
}

/// Why a written model is refused. The window can underline a flaw.
pub enum Objection {
    Flaw(Flaw),
    Other(Error),
}

pub type Traced<T> = Result<T, Objection>;

impl From<Error> for Objection {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Objection {
    pub fn flaw(self) -> Option<Flaw> {
        if let Self::Flaw(flaw) = self { Some(flaw) } else { None }
    }

    /// With the file, the line and the column.
    pub fn into_error(self, settings: &Settings) -> Error {
        let Flaw { entry: name, mistake } = match self {
            Self::Flaw(flaw) => flaw,
            Self::Other(error) => return error,
        };
        let entry = &settings.entries[&name];
        let text = entry.value.as_str().unwrap_or_default();
        let rest = text.get(mistake.span.start..).filter(|rest| !rest.trim().is_empty());
        let place = rest.map_or(String::new(), |rest| format!(", at {}", excerpt(rest)));
        let origin = entry.origin_at(&settings.scene, mistake.span.start);
        Error::in_file(origin, format!("in `{name}`{place}: {}", mistake.cause))
    }
}

/// A formula of the scene.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    entry: String,
    expression: Expression,
}

impl Named {
    pub fn parse(name: &str, entry: &str, text: &str) -> Traced<Self> {
        let expression =
            Expression::parse(text).map_err(|mistake| Objection::Flaw(Flaw { entry: entry.into(), mistake }))?;
        Ok(Self { name: name.into(), entry: entry.into(), expression })
    }

    /// The members of a table of formulas.
    fn all(settings: &mut Settings, key: &Key) -> Traced<Vec<Self>> {
        settings.mark_used(key);
        let parse = |member: Member| {
            Self::parse(&member.name, &member.entry, member.parts["value"].as_str().unwrap_or_default())
        };
        settings.members(key)?.into_iter().map(parse).collect()
    }

    /// Of the formula as a whole.
    fn objection(&self, cause: impl Into<String>) -> Objection {
        Objection::Flaw(Flaw { entry: self.entry.clone(), mistake: Mistake::at(&(0..0), cause) })
    }
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    entry: String,
    /// One row of one number, or a matrix by type.
    pub rows: Vec<Vec<f64>>,
}

impl Parameter {
    pub fn number(&self) -> Option<f64> {
        (self.rows.len() == 1 && self.rows[0].len() == 1).then(|| self.rows[0][0])
    }

    pub fn fault(&self, settings: &Settings, cause: &str) -> Error {
        Error::in_file(&settings.entries[&self.entry].origin, format!("the parameter `{}` {cause}", self.name))
    }
}

/// What all formulas of a scene may use.
#[derive(Clone)]
pub struct Library {
    pub parameters: Vec<Parameter>,
    terms: Vec<Named>,
}

impl Library {
    pub fn read(settings: &mut Settings) -> Traced<Self> {
        settings.mark_used(&PARAMETERS);
        let mut parameters = Vec::new();
        for Member { name, mut parts, entry } in settings.members(&PARAMETERS)? {
            let mut parameter = Parameter { name, entry, rows: Vec::new() };
            parameter.rows = match parts.remove("value") {
                Some(toml::Value::Float(number)) => vec![vec![number]],
                Some(rows) => rows.try_into().expect("a matrix was admitted"),
                None => return Err(parameter.fault(settings, "has a range, and needs a value too").into()),
            };
            parameters.push(parameter);
        }
        let library = Self { parameters, terms: Named::all(settings, &TERMS)? };
        library.check_names(&[])?;
        Ok(library)
    }

    /// Refuses a name that stands for two things.
    fn check_names(&self, fields: &[&Named]) -> Traced<()> {
        let mut known = Vec::from_iter(self.parameters.iter().map(|parameter| (&parameter.name, "a parameter")));
        let fields = fields.iter().map(|&field| (field, "a field"));
        for (formula, kind) in fields.chain(self.terms.iter().map(|term| (term, "a term"))) {
            if let Some((name, other)) = known.iter().find(|known| *known.0 == formula.name) {
                return Err(formula.objection(format!("`{name}` is already {other}")));
            }
            known.push((&formula.name, kind));
        }
        Ok(())
    }

    /// Notes on parameters that are set from outside the scene, and which none of `formulas` and no term uses.
    pub fn idle_overrides(&self, settings: &Settings, formulas: &[&Named]) -> Vec<String> {
        let names = || self.terms.iter().chain(formulas.iter().copied()).flat_map(|formula| formula.expression.names());
        let is_idle = |parameter: &&Parameter| {
            is_override(&settings.entries[&parameter.entry].origin)
                && parameter.name != system::TIMESTEP
                && names().all(|name| name != parameter.name)
        };
        let idle = self.parameters.iter().filter(is_idle);
        idle.map(|parameter| format!("no formula uses the parameter `{}`", parameter.name)).collect()
    }
}
