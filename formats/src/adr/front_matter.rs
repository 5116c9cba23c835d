//! The YAML at the top of a record.

use serde_yaml::{Mapping, Value};

use super::header::Stated;
use crate::markdown::{Document, Field, Line, same_name};

/// Each costs a search for its line.
const MAX_FIELDS: usize = 64;

/// The keys of a record's front matter.
#[derive(Default)]
pub(super) struct FrontMatter<'a> {
    keys: Mapping,
    lines: &'a [Line<'a>],
    /// Why the YAML is not valid, if it is not.
    pub fault: Option<serde_yaml::Error>,
}

impl<'a> FrontMatter<'a> {
    pub fn of(document: &'a Document<'a>) -> Self {
        let Some(yaml) = document.front_matter else { return Self::default() };
        let lines = document.front_matter_lines();
        match forewarn_core::yaml::read(yaml) {
            Ok(keys) => Self { keys, lines, fault: None },
            Err(error) => Self { keys: key_by_key(lines), lines, fault: Some(error) },
        }
    }

    /// How many lines it takes up.
    pub fn length(&self) -> usize {
        self.lines.len()
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        let is_named = |key: &Value| key.as_str().is_some_and(|key| same_name(key, name));
        self.keys.iter().find_map(|(key, value)| is_named(key).then_some(value))
    }

    /// The value of `name`, or each item of it.
    pub fn texts(&self, name: &str) -> Vec<String> {
        self.get(name).map(texts).unwrap_or_default()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        Some(self.texts(name).join(", ")).filter(|text| !text.is_empty())
    }

    /// Each key with its value.
    pub fn fields(&self) -> Vec<Stated> {
        let stated = |(key, value): (&Value, &Value)| {
            let (name, values) = (key.as_str()?, texts(value));
            (!values.is_empty()).then(|| Stated::new(name, &values.join(", "), self.line_of(name)))
        };
        self.keys.iter().take(MAX_FIELDS).filter_map(stated).collect()
    }

    pub fn line_of(&self, name: &str) -> usize {
        let names_it = |line: &&Line| Field::within(line, line.raw).is_some_and(|key| key.is(name));
        self.lines.iter().find(names_it).map_or(1, |line| line.number)
    }

    /// The paths that adrkit's `affects`, ank's `scope` and archgate's `files` name.
    pub fn paths(&self, is_ank: bool) -> Vec<String> {
        let list = |name| self.get(name).and_then(Value::as_sequence).into_iter().flatten();
        let affected = list("affects").filter_map(|entry| {
            let pattern = entry["pattern"].as_str().filter(|pattern| !pattern.starts_with('/'))?;
            let sign = if entry["negate"] == true { "!" } else { "" };
            (entry["type"] == "path" && entry["repo"].is_null()).then(|| format!("{sign}{pattern}"))
        });
        // A single string under `scope` is a topic.
        let scope = list("scope").flat_map(texts);
        let scope = scope.map(|glob| if is_ank { crossing_folders(&glob) } else { glob });
        affected.chain(scope).chain(self.texts("files")).collect()
    }
}

fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => vec![text.trim().to_owned()],
        Value::Number(number) => vec![number.to_string()],
        Value::Bool(word) => vec![word.to_string()],
        Value::Sequence(items) => items.iter().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

/// In ank, `*` also matches `/`.
fn crossing_folders(glob: &str) -> String {
    let widened = glob.split('/').map(|name| {
        let is_widened = name.starts_with('*') && name != "**" && !glob.contains("**");
        if is_widened { format!("**/{name}") } else { name.to_owned() }
    });
    widened.collect::<Vec<_>>().join("/")
}

/// What can be read of broken YAML, so that a colon in a title does not make a proposal binding.
fn key_by_key(lines: &[Line<'_>]) -> Mapping {
    let mut keys = Mapping::new();
    for entry in lines.chunk_by(|_, next| !next.raw.starts_with(char::is_alphabetic)) {
        let Some(key) = Field::within(&entry[0], entry[0].raw) else { continue };
        let yaml = entry.iter().map(|line| line.raw).collect::<Vec<_>>().join("\n");
        match forewarn_core::yaml::read::<Mapping>(&yaml) {
            Ok(read) => keys.extend(read),
            Err(_) if key.is("files") => {}
            Err(_) => drop(keys.insert(key.name.into(), key.value.into())),
        }
    }
    keys
}
