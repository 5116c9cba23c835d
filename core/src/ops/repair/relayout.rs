//! Ledgers that can be read but take no row: JSON, YAML in brackets, and CR line ends.

use serde_yaml::{Mapping, Value};

use crate::ledger::fields::{self, Fields};
use crate::ledger::quoting::{quoted, scalar};
use crate::ledger::write::NewRow;
use crate::{DecisionId, files, yaml};

/// The same ledger as a list of `- ` rows. `None` if a value or a comment would not survive.
pub(super) fn in_rows(text: &str) -> Option<String> {
    if text.contains('\r') && !text.contains('\n') {
        return Some(text.replace('\r', "\n"));
    }
    let rows: Vec<Mapping> = yaml::read(text).ok()?;
    let rows: Vec<NewRow> = rows.into_iter().map(new_row).collect::<Option<_>>()?;
    let line_end = files::line_end(text.as_bytes());
    let comments = text.lines().map(str::trim).filter(|line| line.starts_with('#'));
    let comments: String = comments.flat_map(|comment| [comment, line_end]).collect();
    let rows: String = rows.iter().map(|row| row.render("", line_end)).collect();

    // Any other `#` of the old text is in a value, or starts a comment at the end of a line.
    let values = rows.lines().filter(|line| !line.starts_with("  #"));
    let kept: usize = values.chain([comments.as_str()]).map(|part| part.matches('#').count()).sum();
    let laid_out = comments + &rows;
    (kept == text.matches('#').count() && meaning(&laid_out)? == meaning(text)?).then_some(laid_out)
}

fn new_row(mut row: Mapping) -> Option<NewRow> {
    let id = match row.shift_remove("id")? {
        Value::String(id) => id,
        other => one_line(&other)?,
    };
    let entry = |(key, value)| Some((one_line(key)?, one_line(value)?));
    let entries: Vec<_> = row.iter().map(entry).collect::<Option<_>>()?;
    Some(NewRow::of_entries(&DecisionId::new(id), &entries))
}

fn one_line(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(scalar(text).into_owned()),
        Value::Sequence(items) if items.iter().all(Value::is_string) => {
            let items: Vec<String> = items.iter().filter_map(Value::as_str).map(quoted).collect();
            Some(format!("[{}]", items.join(",")))
        }
        other => serde_json::to_string(other).ok(),
    }
}

/// The rows, whatever the order of their keys.
fn meaning(text: &str) -> Option<Vec<Fields>> {
    let mut rows = fields::read(text).ok()?;
    for row in &mut rows {
        row.known.sort_by_key(|(key, _)| *key);
    }
    Some(rows)
}
