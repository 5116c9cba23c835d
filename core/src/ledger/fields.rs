//! YAML to rows of named texts. Nothing here knows what a row means.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::Fault;
use crate::Fix;
use crate::yaml::{Budget, MAX_BYTES, MAX_OPEN_BRACKETS, line_nested_too_deeply};

/// The most text that aliases may add.
const MAX_ALIASED_BYTES: usize = 16 << 20;
/// What a value costs in memory besides its text.
const VALUE_OVERHEAD: usize = 32;

/// The keys that mean something to us. Others are left alone.
pub(super) const KEYS: [&str; 24] = [
    "kind",
    "id",
    "at",
    "by",
    "decision",
    "why",
    "decisionId",
    "decisionSource",
    "scope",
    "supersedes",
    "alsoSupersedes",
    "status",
    "wrong",
    "note",
    "agent",
    "head",
    "forbid",
    "forbidRegex",
    "forbidCode",
    "ownPatterns",
    "matches",
    "retires",
    "mendsScope",
    "echoes",
];

/// One row, with its keys in the order written. A key may come twice.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fields {
    pub known: Vec<(&'static str, Value)>,
    pub unknown: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Text(String),
    List(Vec<String>),
}

impl Fields {
    pub fn all(&self, key: &str) -> impl Iterator<Item = &Value> {
        self.known.iter().filter(move |(name, _)| *name == key).map(|(_, value)| value)
    }

    /// Each text given for `key`, without the line end that a block scalar leaves.
    pub fn texts(&self, key: &str) -> impl Iterator<Item = String> {
        let texts = self.all(key).map(|value| match value {
            Value::Text(text) => text.trim_end_matches('\n').to_owned(),
            Value::List(items) => items.join("; "),
        });
        texts.filter(|text| !text.trim().is_empty())
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.texts(key).next()
    }
}

/// The rows of every document in `yaml`.
pub(crate) fn read(yaml: &str) -> Result<Vec<Fields>, Fault> {
    read_within(yaml, MAX_ALIASED_BYTES)
}

/// As [`read`], for one row of many: what aliases may add is granted once, to the whole ledger.
pub(super) fn read_alone(row: &str) -> Result<Vec<Fields>, Fault> {
    read_within(row, 0)
}

fn read_within(yaml: &str, aliased_bytes: usize) -> Result<Vec<Fields>, Fault> {
    check_limits(yaml)?;
    let budget = yaml.len() * VALUE_OVERHEAD + aliased_bytes;
    // Only a parser that expects text keeps the spelling of `0x1F` or `1.10`, and it then refuses
    // a list of reasons. So the rare row with such a list is read a second way.
    read_expecting(yaml, budget, true)
        .or_else(|_| read_expecting(yaml, budget, false))
        .map_err(|error| fault(&error))
}

fn read_expecting(
    yaml: &str,
    budget: usize,
    scalars: bool,
) -> Result<Vec<Fields>, serde_yaml::Error> {
    let budget = Budget::new(budget, format!("{} MiB", MAX_ALIASED_BYTES >> 20));
    let mut rows = Vec::new();
    for document in serde_yaml::Deserializer::from_str(yaml) {
        rows.extend(document.deserialize_any(Rows(RowFields { budget: &budget, scalars }))?);
    }
    Ok(rows)
}

fn check_limits(yaml: &str) -> Result<(), Fault> {
    if yaml.len() > MAX_BYTES {
        let message = format!("this YAML value is past the limit of {} MiB", MAX_BYTES >> 20);
        let fix = "write shorter rows, each starting with `- ` and using no aliases";
        return Err(Fault::new(1, message, fix));
    }
    if let Some(line) = line_nested_too_deeply(yaml) {
        let message = format!("brackets nest past the limit of {MAX_OPEN_BRACKETS}");
        return Err(Fault::new(line, message, "keep each row a flat list of `key: value`"));
    }
    Ok(())
}

fn fault(error: &serde_yaml::Error) -> Fault {
    let whole = error.to_string();
    let line_after = |text: &str| text.split_once(" at line ")?.1.split(' ').next()?.parse().ok();
    // An unclosed quote or bracket is noticed long after the line that needs mending.
    let contexts = ["a quoted scalar", "a flow sequence", "a flow mapping", "a simple key"];
    let opened = contexts.iter().find_map(|context| line_after(whole.split_once(context)?.1));
    let line = opened.or(error.location().map(|at| at.line())).unwrap_or(1);
    let cause = whole.split(" at line ").next().unwrap_or_default();
    let cause = cause.split_once(": ").filter(|_| cause.starts_with('.')).map_or(cause, |c| c.1);
    let fix = if cause.ends_with("limit exceeded") || cause.starts_with("aliases expand") {
        "write the values out, without aliases or nesting".into()
    } else {
        let edit = "correct the line (text that holds `: ` or starts with punctuation needs double quotes)";
        Fix::EditOrRepair(edit.into())
    };
    Fault::new(line, format!("cannot read this YAML: {}", crate::text::clipped(cause, 200)), fix)
}

#[derive(Clone, Copy)]
struct RowFields<'a> {
    budget: &'a Budget,
    scalars: bool,
}

impl RowFields<'_> {
    /// Only what is kept is paid for, so aliases under a key of no meaning are never expanded.
    fn spend<E: de::Error>(self, text: String) -> Result<String, E> {
        self.budget.spend(text.len() + VALUE_OVERHEAD).map(|()| text)
    }
}

impl<'de> DeserializeSeed<'de> for RowFields<'_> {
    type Value = Fields;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Fields, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for RowFields<'_> {
    type Value = Fields;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a row of `key: value` lines")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields, A::Error> {
        let (mut fields, mut merged) = (Fields::default(), Vec::new());
        while let Some(key) = map.next_key::<String>()? {
            let key = self.spend(key)?;
            let spelling = key.replace(['_', '-'], "");
            let Some(name) = KEYS.into_iter().find(|name| name.eq_ignore_ascii_case(&spelling))
            else {
                if key == "<<" {
                    merged.extend(map.next_value_seed(Merged(self))?);
                } else {
                    map.next_value::<IgnoredAny>()?;
                    fields.unknown.push(key);
                }
                continue;
            };
            let value = if self.scalars
                && !matches!(name, "scope" | "supersedes" | "alsoSupersedes" | "matches")
                && !name.starts_with("forbid")
            {
                Value::Text(self.spend(map.next_value::<Option<String>>()?.unwrap_or_default())?)
            } else {
                map.next_value_seed(TextOrList(self))?
            };
            fields.known.push((name, value));
        }
        if !merged.is_empty() {
            let mut given: HashSet<&str> = fields.known.iter().map(|(name, _)| *name).collect();
            let inherited = merged.into_iter().flat_map(|other: Fields| other.known);
            fields.known.extend(inherited.filter(|(name, _)| given.insert(name)));
        }
        Ok(fields)
    }
}

struct Rows<'a>(RowFields<'a>);

impl<'de> Visitor<'de> for Rows<'_> {
    type Value = Vec<Fields>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of rows that each start with `- `")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| rows.next_element_seed(self.0).transpose()).collect()
    }
}

/// The value of the merge key `<<`: one row or several.
struct Merged<'a>(RowFields<'a>);

impl<'de> DeserializeSeed<'de> for Merged<'_> {
    type Value = Vec<Fields>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Merged<'_> {
    type Value = Vec<Fields>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(formatter)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Ok(vec![self.0.visit_map(map)?])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, rows: A) -> Result<Self::Value, A::Error> {
        Rows(self.0).visit_seq(rows)
    }
}

struct TextOrList<'a>(RowFields<'a>);

impl<'de> DeserializeSeed<'de> for TextOrList<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for TextOrList<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("text or a list of texts")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.0.spend(text.to_owned()).map(Value::Text)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        self.visit_str("")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Value, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        self.visit_str(&format!("{value:?}"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element::<Option<String>>()? {
            items.push(self.0.spend(item.unwrap_or_default())?);
        }
        Ok(Value::List(items))
    }
}
