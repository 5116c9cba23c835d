//! Reading a TOML config.

use serde_json::Value;
use toml_edit::{Document, Item};

pub fn parse(text: &str) -> Result<Document<&str>, String> {
    Document::parse(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        format!("it is not valid TOML: {} on line {line}", error.message().trim())
    })
}

/// The tables, strings and booleans of a config. Any other value is null.
pub fn read(text: &str) -> Result<Value, String> {
    Ok(value_of(parse(text)?.as_item()))
}

fn value_of(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        return table.iter().map(|(key, item)| (key, value_of(item))).collect();
    }
    item.as_str().map_or_else(|| item.as_bool().into(), Value::from)
}

/// Whether a host's config at `path` is TOML, and not JSON.
pub fn is_named(path: &str) -> bool {
    std::path::Path::new(path).extension().is_some_and(|ending| ending == "toml")
}
