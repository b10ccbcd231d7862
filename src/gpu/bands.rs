//! Lets a kernel index an array that spans several bindings.
//!
//! Kernels are written against one array. Where that array is split, its declaration becomes one binding per band,
//! and each use becomes a call that picks the band. An array that fits one binding costs nothing. The uses understood
//! are `name[i]`, `name[i] = value;` and `atomicX(&name[i], ...)`.

use std::collections::BTreeSet;
use std::fmt::Write;

/// A module-scope `var<space> name: array<element>;`.
pub struct Split<'a> {
    pub name: &'a str,
    pub space: &'a str,
    pub element: &'a str,
    pub bands: usize,
    pub elements_per_band: u64,
}

impl Split<'_> {
    /// Rewrites `source`, which must no longer hold the array's declaration.
    pub fn apply(&self, source: &str) -> String {
        let mut operations = BTreeSet::new();
        let mut out = self.rewrite(source, &mut operations);
        for band in 0..self.bands {
            writeln!(out, "var<{}> {}: array<{}>;", self.space, band_name(self.name, band), self.element).unwrap();
        }
        for operation in &operations {
            out += &self.accessor(operation);
        }
        out
    }

    fn rewrite(&self, source: &str, operations: &mut BTreeSet<String>) -> String {
        let opening = format!("{}[", self.name);
        let (mut out, mut rest) = (String::new(), source);
        while let Some((before, after)) = rest.split_once(&opening) {
            out += before;
            if out.ends_with(|c| in_word(c) || c == '.') {
                out += &opening;
                rest = after;
                continue;
            }
            let (index, after) = bracketed(after);
            let index = self.rewrite(index, operations);
            let assigned = after.strip_prefix(" =").and_then(|value| value.strip_prefix([' ', '\n'])?.split_once(';'));
            let (operation, tail);
            if let Some(call) = out.strip_suffix("(&") {
                let start = call.trim_end_matches(in_word).len();
                (operation, tail, rest) = (call[start..].to_owned(), String::new(), after);
                out.truncate(start);
            } else if let Some((value, after)) = assigned {
                (operation, tail, rest) = ("store".into(), format!(", {});", self.rewrite(value, operations)), after);
            } else {
                (operation, tail, rest) = ("load".into(), ")".into(), after);
            }
            write!(out, "{}_{operation}(u32({index}){tail}", self.name).unwrap();
            operations.insert(operation);
        }
        out + rest
    }

    fn accessor(&self, operation: &str) -> String {
        let value = self.element.strip_prefix("atomic<").and_then(|inner| inner.strip_suffix('>'));
        let value = value.unwrap_or(self.element);
        let (signature, statement) = match operation {
            "load" => (format!(") -> {value}"), "return $;".into()),
            "store" => (format!(", value: {value})"), "$ = value;".into()),
            "atomicLoad" => (format!(") -> {value}"), "return atomicLoad(&$);".into()),
            "atomicStore" => (format!(", value: {value})"), "atomicStore(&$, value);".into()),
            _ => (format!(", value: {value}) -> {value}"), format!("return {operation}(&$, value);")),
        };
        let (name, length) = (self.name, self.elements_per_band);
        let mut out = format!("fn {name}_{operation}(index: u32{signature} {{\n  switch index / {length}u {{\n");
        for band in 0..self.bands {
            let label = if band + 1 == self.bands { "default".into() } else { format!("case {band}u") };
            let place = format!("{}[index % {length}u]", band_name(name, band));
            writeln!(out, "    {label}: {{ {} }}", statement.replace('$', &place)).unwrap();
        }
        out + "  }\n}\n"
    }
}

pub fn band_name(array: &str, band: usize) -> String {
    format!("{array}_band{band}")
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Splits text that follows a `[` at the matching `]`.
fn bracketed(text: &str) -> (&str, &str) {
    let mut depth = 1;
    let end = text.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    });
    let end = end.expect("the shader has already parsed");
    (&text[..end], &text[end + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(source: &str) -> String {
        let split = Split { name: "a", space: "storage", element: "u32", bands: 2, elements_per_band: 4 };
        split.rewrite(source, &mut BTreeSet::new())
    }

    #[test]
    fn nested_loads_and_stores_become_calls() {
        assert_eq!(rewritten("a[a[b[i]]] = a[1] + 2;"), "a_store(u32(a_load(u32(b[i]))), a_load(u32(1)) + 2);");
        assert_eq!(rewritten("if a[i] == 0 { x = 1; }"), "if a_load(u32(i)) == 0 { x = 1; }");
    }

    #[test]
    fn atomics_keep_their_operation() {
        assert_eq!(rewritten("x = atomicAdd(&a[i], 1u);"), "x = a_atomicAdd(u32(i), 1u);");
        assert_eq!(rewritten("f(atomicLoad(&a[i]))"), "f(a_atomicLoad(u32(i)))");
    }

    #[test]
    fn other_names_are_left_alone() {
        assert_eq!(rewritten("data[i] = s.a[i];"), "data[i] = s.a[i];");
    }
}
