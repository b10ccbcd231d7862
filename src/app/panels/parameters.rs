//! A control for each key that the model uses, made from the key's declaration.

use egui::{ComboBox, DragValue, Grid, Response, Slider, SliderClamping, TextEdit, Ui};
use toml::Value;

use super::matrix;
use crate::app::theme;
use crate::app::worker::{Command, Status, Worker};
use crate::models::PARAMETERS;
use crate::scene::KIND;
use crate::settings::{Holds, Key};
use crate::views::palette::PALETTE;

#[derive(Default)]
pub struct Parameters {
    /// The value under the user's hand, which the simulation may not have yet.
    draft: Option<(&'static str, Value)>,
}

impl Parameters {
    pub fn show(&mut self, ui: &mut Ui, status: &Status, worker: &Worker) {
        let settings = &status.loaded.settings;
        let keys =
            || status.scene.model_keys().iter().copied().chain([&PALETTE.key]).filter(|key| settings.is_used(key.name));
        let first_heading = if settings.is_used(PARAMETERS.name) { "Method" } else { "Parameters" };
        let heading_of = |key: &Key| usize::from(key.is_view()) + 2 * usize::from(!key.is_live());
        for (place, heading) in [first_heading, "View", "Start again with"].into_iter().enumerate() {
            let keys = keys().filter(|key| heading_of(key) == place && !settings.offers.contains_key(key.name));
            let values = keys.filter_map(|key| Some((key, settings.peek(key).ok()??)));
            let (matrices, rows): (Vec<_>, Vec<_>) = values
                .filter(|(key, value)| has_control(key) && value.as_str().is_none_or(|text| text.len() < 200))
                .partition(|(key, _)| matches!(key.holds, Holds::Matrix(_)));
            if !rows.is_empty() {
                theme::section(ui, heading);
            }
            matrices.into_iter().for_each(|(key, value)| self.edit(ui, key, value, worker));
            Grid::new(heading).num_columns(2).min_col_width(68.0).show(ui, |ui| {
                for (key, value) in rows {
                    let name = key.name.rsplit('.').next().unwrap_or(key.name).replace('_', " ");
                    ui.label(theme::small(name)).on_hover_text(theme::body(&key.description()));
                    self.edit(ui, key, value, worker);
                    ui.end_row();
                }
            });
        }
    }

    fn edit(&mut self, ui: &mut Ui, key: &'static Key, actual: Value, worker: &Worker) {
        let draft = self.draft.take_if(|(name, _)| *name == key.name);
        let mut value = draft.map_or(actual.clone(), |(_, value)| value);
        let response = control(ui, key, &mut value);
        let held = response.dragged() || response.has_focus();
        // A live number follows the hand. Anything else would be rebuilt, or half typed, on the way.
        let follows = key.is_live() && response.dragged() && response.changed();
        if value != actual && (follows || !held) {
            worker.send(Command::Edit(key, value.clone()));
        }
        if held {
            self.draft = Some((key.name, value));
        }
    }
}

/// A box's sides follow from its start, a single choice is none, and formulas have an editor of their own.
fn has_control(key: &Key) -> bool {
    !matches!(key.holds, Holds::Formula | Holds::Table(_) | Holds::ByTypes(_))
        && !matches!(
            key.holds,
            Holds::Choice([_]) | Holds::Texts(_) | Holds::Shares(_) | Holds::Axes(Holds::Number(..))
        )
}

/// A picker for each choice that the data file offers, such as the creatures of a collection.
pub fn show_offers(ui: &mut Ui, status: &Status, worker: &Worker) {
    let settings = &status.loaded.settings;
    let models = status.scene.other_models();
    if models.len() > 1 {
        let mut chosen = status.scene.model().to_owned();
        picker(ui, &KIND, &mut chosen, models.into_iter(), ui.available_width()).on_hover_text("The model");
        if chosen != status.scene.model() {
            worker.send(Command::Edit(&KIND.key, chosen.into()));
        }
    }
    for &key in status.scene.model_keys() {
        let Some(offers) = settings.offers.get(key.name) else { continue };
        let Ok(Some(current)) = settings.peek(key) else { continue };
        let shown = match offers.iter().find(|offer| offer.value == current) {
            Some(offer) => offer.label.clone(),
            None => current.as_str().unwrap_or_default().to_owned(),
        };
        let mut chosen = shown.clone();
        let labels = offers.iter().map(|offer| &*offer.label);
        picker(ui, key, &mut chosen, labels, ui.available_width()).on_hover_text(theme::body(&key.description()));
        if let Some(offer) = offers.iter().find(|offer| offer.label == chosen && chosen != shown) {
            worker.send(Command::Edit(key, offer.value.clone()));
        }
    }
}

fn picker<'a>(
    ui: &mut Ui,
    key: &Key,
    chosen: &mut String,
    names: impl Iterator<Item = &'a str>,
    width: f32,
) -> Response {
    let choices = ComboBox::from_id_salt(key.name).width(width).height(420.0).truncate().selected_text(chosen.clone());
    choices.show_ui(ui, |ui| names.for_each(|name| _ = ui.selectable_value(chosen, name.into(), name))).response
}

fn control(ui: &mut Ui, key: &Key, value: &mut Value) -> Response {
    ui.spacing_mut().slider_width = 88.0;
    ui.spacing_mut().button_padding.x = 5.0;
    match (key.holds, value, key.slider) {
        (_, Value::Float(number), Some([low, high])) => {
            let slider = Slider::new(number, low..=high).logarithmic(low > 0.0 && high / low > 50.0);
            ui.add(slider.clamping(SliderClamping::Never).max_decimals(4))
        }
        (_, Value::Integer(whole), Some([low, high])) => {
            let slider = Slider::new(whole, low as i64..=high as i64).logarithmic(high / low > 200.0);
            ui.add(slider.clamping(SliderClamping::Never))
        }
        (_, Value::Float(number), None) => ui.add(DragValue::new(number).speed(0.01)),
        (_, Value::Integer(whole), None) => ui.add(DragValue::new(whole)),
        (_, Value::Boolean(flag), _) => ui.checkbox(flag, ""),
        (Holds::Choice(names), Value::String(chosen), _) => picker(ui, key, chosen, names.iter().copied(), 150.0),
        (Holds::Matrix(_), Value::Array(rows), _) => matrix::edit(ui, rows),
        (Holds::Axes(Holds::Choice(names)), Value::Array(values), _) => {
            let each = ui.vertical(|ui| {
                for (axis, value) in values.iter_mut().enumerate() {
                    if let Value::String(chosen) = value {
                        ui.push_id(axis, |ui| picker(ui, key, chosen, names.iter().copied(), 150.0));
                    }
                }
            });
            each.response
        }
        (_, Value::String(text), _) => ui.add(TextEdit::singleline(text).desired_width(150.0)),
        (_, Value::Array(values), _) => {
            let each = ui.horizontal(|ui| {
                let responses = values.iter_mut().map(|value| control(ui, key, value));
                // Whichever is in use stands for all.
                responses.reduce(|a, b| if b.dragged() || b.has_focus() { b } else { a })
            });
            each.inner.unwrap_or(each.response)
        }
        (_, other, _) => ui.label(other.to_string()),
    }
}
