//! The part of the C preprocessor that GROMACS has: includes, macros without arguments, and conditions on them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::formats::scan::{self, quote};
use crate::formats::{bytes, text};

const DEEPEST_INCLUDE: usize = 16;
const MOST_INCLUDES: usize = 4096;
/// A row has no use for more, and a macro could otherwise multiply a file's size.
const LONGEST_MACRO: usize = 256;

/// A line that is no directive, without its comment and with its macros replaced.
pub struct Row<'a> {
    pub file: &'a Path,
    pub line: usize,
    pub words: Vec<&'a str>,
}

impl Row<'_> {
    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(self.file.display(), self.line, cause)
    }
}

pub struct Preprocessor {
    macros: HashMap<String, String>,
    /// The files that are being read, the outermost first.
    open: Vec<PathBuf>,
    includes: usize,
}

/// The lines without their comments, joined where one ends in a backslash.
fn statements(text: &str) -> impl Iterator<Item = (usize, String)> {
    let without_comment =
        |line: &'_ str| line.split(';').next().unwrap_or_default().trim_matches(scan::is_padding).to_owned();
    let mut lines = scan::raw_lines(text).map(move |(number, line)| (number, without_comment(line)));
    std::iter::from_fn(move || {
        let (number, mut statement) = lines.find(|(_, line)| !line.is_empty())?;
        while statement.ends_with('\\') {
            statement.pop();
            statement.push(' ');
            statement.extend(lines.next().map(|(_, line)| line));
        }
        Some((number, statement))
    })
}

/// Where GROMACS keeps its force fields.
fn libraries() -> Vec<PathBuf> {
    let mut folders = std::env::var_os("GMXLIB").map_or(Vec::new(), |list| std::env::split_paths(&list).collect());
    folders.extend(std::env::var_os("GMXDATA").map(|data| Path::new(&data).join("top")));
    folders
}

impl Preprocessor {
    /// Each of `defines` is `NAME` or `NAME=VALUE`, perhaps after `-D`.
    pub fn new(defines: &[String]) -> Self {
        let words = defines.iter().flat_map(|text| text.split_whitespace()).map(|word| word.trim_start_matches("-D"));
        let macros = words.map(|word| word.split_once('=').unwrap_or((word, "")));
        Self {
            macros: macros.map(|(name, value)| (name.into(), value.into())).collect(),
            open: Vec::new(),
            includes: 0,
        }
    }

    fn find(&self, name: &str) -> std::result::Result<PathBuf, String> {
        let folders = self.open.iter().rev().filter_map(|file| Some(file.parent()?.to_owned())).chain(libraries());
        let remedy = "copy it there, or set GMXLIB to the folder of GROMACS's force fields";
        let missing = || format!("{} is not beside the topology: {remedy}", quote(name));
        let path = folders.map(|folder| folder.join(name)).find(|path| path.is_file()).ok_or_else(missing)?;
        if self.open.iter().any(|open| open.canonicalize().ok() == path.canonicalize().ok()) {
            Err(format!("{} is being read already, so the includes form a loop", quote(name)))
        } else if self.open.len() > DEEPEST_INCLUDE {
            Err(format!("the includes are nested too deeply: the limit is {DEEPEST_INCLUDE}"))
        } else if self.includes == MOST_INCLUDES {
            Err(format!("this is past the limit of {MOST_INCLUDES} includes"))
        } else {
            Ok(path)
        }
    }

    fn words<'a>(&'a self, statement: &'a str) -> Vec<&'a str> {
        let replaced = |word| self.macros.get(word).filter(|value| !value.is_empty()).map_or(word, String::as_str);
        statement.split_whitespace().flat_map(|word| replaced(word).split_whitespace()).collect()
    }

    /// Hands `take` each row of a file and of those that it includes.
    pub fn run(&mut self, file: &Path, contents: &str, take: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        self.open.push(file.to_owned());
        // For each open condition: its line, and whether it holds.
        let mut conditions = Vec::<(usize, bool)>::new();
        let mut false_conditions = 0;
        for (line, statement) in statements(contents) {
            let fault = |cause: String| Error::at(file.display(), line, cause);
            let Some(directive) = statement.strip_prefix('#').map(str::trim_start) else {
                if false_conditions == 0 {
                    take(Row { file, line, words: self.words(&statement) })?;
                }
                continue;
            };
            let (word, argument) =
                directive.split_at(directive.find(|c: char| !c.is_alphabetic()).unwrap_or(directive.len()));
            let argument = argument.trim();
            let (name, value) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
            match &*word.to_lowercase() {
                test @ ("ifdef" | "ifndef") => {
                    let holds = self.macros.contains_key(name) == (test == "ifdef");
                    false_conditions += usize::from(!holds);
                    conditions.push((line, holds));
                }
                ending @ ("else" | "endif") => {
                    let (start, held) =
                        conditions.pop().ok_or_else(|| fault(format!("`#{ending}` has no `#ifdef`")))?;
                    false_conditions -= usize::from(!held);
                    if ending == "else" {
                        false_conditions += usize::from(held);
                        conditions.push((start, !held));
                    }
                }
                "include" | "define" | "undef" | "error" if false_conditions > 0 => {}
                "include" => {
                    let path = self.find(argument.trim_matches(['"', '<', '>'])).map_err(fault)?;
                    self.includes += 1;
                    self.run(&path, &text(&bytes(&path)?), take)?;
                }
                "define" if value.len() > LONGEST_MACRO => {
                    return Err(fault(format!("the macro is too long: the limit is {LONGEST_MACRO} bytes")));
                }
                "define" => _ = self.macros.insert(name.into(), value.into()),
                "undef" => _ = self.macros.remove(name),
                "error" => return Err(fault(format!("the file stops with the error {}", quote(argument)))),
                _ => {
                    return Err(fault(format!(
                        "{} is no directive of GROMACS; comments start with `;`",
                        quote(&statement)
                    )));
                }
            }
        }
        self.open.pop();
        conditions
            .pop()
            .map_or(Ok(()), |(line, _)| Err(Error::at(file.display(), line, "this condition has no `#endif`")))
    }
}
