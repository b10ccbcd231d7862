//! A JSON Schema of scene files, for editors. It describes each key in its usual form.

use serde_json::{Value, json};

use super::{BACKEND, COMMON_KEYS, KIND};
use crate::models::KINDS;
use crate::patterns::Backend;
use crate::settings::{Holds, Key, Members};

fn of(holds: Holds) -> Value {
    let list = |items: Value, [fewest, most]: [usize; 2]| json!({ "type": "array", "items": items, "minItems": fewest, "maxItems": most });
    let one_or_list = |one: Holds, lengths| json!({ "anyOf": [of(one), list(of(one), lengths)] });
    match holds {
        Holds::Number(low, high) => json!({ "type": "number", "minimum": low, "maximum": high }),
        Holds::Whole(low, i64::MAX) => json!({ "type": "integer", "minimum": low }),
        Holds::Whole(low, high) => json!({ "type": "integer", "minimum": low, "maximum": high }),
        Holds::Wholes(axes, low, high) => one_or_list(Holds::Whole(low, high), [2, axes]),
        Holds::Axes(one) => one_or_list(*one, [1, 3]),
        Holds::Matrix(most) => list(list(of(Holds::Number(-1.0, 1.0)), [1, most]), [1, most]),
        Holds::ByTypes(most) => list(list(of(Holds::Number(0.0, 1e6)), [1, most]), [1, most]),
        Holds::Shares(width) => json!({ "type": "array", "items": list(of(Holds::Number(0.0, 1.0)), [width; 2]) }),
        Holds::Choice(names) => json!({ "enum": names }),
        Holds::Text => json!({ "type": ["string", "number"] }),
        Holds::Texts(most) => list(of(Holds::Text), [0, most]),
        Holds::Flag => json!({ "type": "boolean" }),
        Holds::Formula => of(Holds::Text),
        Holds::Table(members) => json!({ "type": "object", "additionalProperties": member(members) }),
    }
}

fn member(members: Members) -> Value {
    let object = |parts: Value| json!({ "type": "object", "properties": parts, "additionalProperties": false });
    let value = json!({ "type": ["number", "array"] });
    match members {
        Members::Formulas => of(Holds::Formula),
        Members::Parameters => {
            json!({ "anyOf": [value, object(json!({ "value": value, "range": { "type": "array" } }))] })
        }
        Members::Kernels => object(json!({
            "radius": { "type": "integer" },
            "weight": { "type": ["string", "number", "array"] },
            "normalise": of(Holds::Flag),
        })),
    }
}

/// The keys in their sections. Those that are only `named` are described elsewhere, and no others are allowed.
fn tables(described: &[&Key], named: Option<&[&Key]>) -> Value {
    let table = || if named.is_some() { json!({ "additionalProperties": false }) } else { json!({}) };
    let mut root = table();
    let describe = |key: &&Key| {
        let mut schema = of(key.holds);
        schema["description"] = key.description().into();
        (key.name, schema)
    };
    for (name, schema) in
        named.unwrap_or_default().iter().map(|key| (key.name, true.into())).chain(described.iter().map(describe))
    {
        let (parent, name) = match name.split_once('.') {
            Some((section, name)) => (&mut root["properties"][section], name),
            None => (&mut root, name),
        };
        if parent.is_null() {
            *parent = table();
        }
        parent["properties"][name] = schema;
    }
    root
}

pub fn schema() -> Value {
    let mut schema = tables(COMMON_KEYS, None);
    let kind = KIND.name.trim_start_matches("model.");
    schema["properties"][BACKEND.name]["enum"] = json!(Backend::ALL);
    schema["properties"]["model"]["properties"][kind]["enum"] = KINDS.iter().map(|kind| kind.name).collect();
    let of_model = |model: &&crate::models::Kind| {
        let named = json!({ "required": [kind], "properties": { kind: { "const": model.name } } });
        json!({ "if": { "required": ["model"], "properties": { "model": named } }, "then": tables(model.keys, Some(COMMON_KEYS)) })
    };
    schema["allOf"] = KINDS.iter().map(of_model).collect();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "A tensoray scene".into();
    schema
}
