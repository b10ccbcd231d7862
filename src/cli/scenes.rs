//! `tensoray scenes`

use serde_json::{Value, json};

use super::table::{row, table};
use super::{Options, print};
use crate::error::Result;
use crate::scene::{Scene, built_in};

pub fn run(options: &Options) -> Result<()> {
    let scenes = built_in().into_iter().map(|name| Scene::open(name, &[""; 0])).collect::<Result<Vec<_>>>()?;
    if options.json {
        let entry = |scene: &Scene| json!({ "name": scene.name(), "title": scene.title(), "model": scene.model() });
        return print(scenes.iter().map(entry).collect::<Value>());
    }
    print(table(&scenes.iter().map(|scene| row([scene.name(), scene.model(), &scene.title()])).collect::<Vec<_>>()))
}
