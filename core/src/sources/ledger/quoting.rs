//! Writing text so that both a YAML parser and trailstone's line reader give it back.

use std::borrow::Cow;
use std::fmt::Write;

use super::layout::{KeyLine, indent_of};
use crate::text::is_unprintable;

/// Words that some YAML parser reads as something other than text.
const RESERVED: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

/// `text` as a value: bare where that is surely safe.
pub(crate) fn scalar(text: &str) -> Cow<'_, str> {
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(|c: char| c == ':' || c.is_whitespace())
        && !text.contains(needs_escape)
        && !text.contains(": ")
        && !text.contains(" #")
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { Cow::Borrowed(text) } else { Cow::Owned(quoted(text)) }
}

/// Double quotes, with only the escapes that YAML and JSON share.
pub(crate) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted += "\\n",
            '\t' => quoted += "\\t",
            c if needs_escape(c) => drop(write!(quoted, "\\u{:04x}", u32::from(c))),
            c => quoted.push(c),
        }
    }
    quoted + "\""
}

/// YAML has no surrogate pairs, so characters past U+FFFF stay as they are.
fn needs_escape(c: char) -> bool {
    (is_unprintable(c) && c <= '\u{ffff}') || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// Whether trailstone writes `value` bare although YAML does not allow that.
pub(super) fn trailstone_leaves_invalid(value: &str) -> bool {
    !value.starts_with(|c: char| c.is_ascii_punctuation() && !"./(_$".contains(c))
        && !value.contains(": ")
        && !value.contains(" #")
        && (value.ends_with(':') || value.contains(needs_escape))
}

/// Quotes each value of a row that `wants` it, taking it as trailstone does: to the line's end.
pub(crate) fn quote_values(row: &str, wants: impl Fn(&str) -> bool) -> String {
    let mut key_column = None;
    let mut in_list = false;
    let requote = |line: &str| {
        let content = line.trim_end();
        let item = content[indent_of(content)..].strip_prefix("- ").filter(|_| in_list);
        let value = item.map(str::trim_start).or_else(|| {
            let entry = KeyLine::of(line)?;
            (*key_column.get_or_insert(entry.column) == entry.column).then(|| {
                in_list = entry.value.is_empty();
                entry.value
            })
        });
        match value.filter(|value| !value.is_empty() && wants(value)) {
            Some(value) => {
                let (before, after) =
                    (&content[..content.len() - value.len()], &line[content.len()..]);
                format!("{before}{}{after}", quoted(value))
            }
            None => line.to_owned(),
        }
    };
    row.split_inclusive('\n').map(requote).collect()
}
