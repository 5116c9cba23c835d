//! Writing text so that both a YAML parser and trailstone's line reader give it back.

use std::borrow::Cow;
use std::fmt::Write;

use super::layout::{KeyLine, indent_of};
use crate::Scope;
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

/// Quotes the values of a row that trailstone writes bare although YAML does not allow that.
pub(crate) fn quote_bare_text(row: &str) -> String {
    rewrite_values(&quote_tags(row), |_, value| {
        let is_bare = !value
            .starts_with(|c: char| c.is_ascii_punctuation() && !"./(_$".contains(c))
            && !value.contains(": ")
            && !value.contains(" #");
        (is_bare && (value.ends_with(':') || value.contains(needs_escape))).then(|| quoted(value))
    })
}

/// Whether YAML would drop some text of `row`, such as the exclusion `!lib/`, as a tag.
pub(crate) fn has_tag(row: &str) -> bool {
    row.contains('!') && quote_tags(row) != row
}

fn quote_tags(row: &str) -> String {
    let is_tag = |value: &str| value.starts_with('!') && !value.starts_with("!!");
    let kept = |item: &str| if is_tag(item) { quoted(item) } else { item.to_owned() };
    rewrite_values(row, |key, whole| {
        let (value, comment) = whole.split_at(whole.find(" #").unwrap_or(whole.len()));
        let value = value.trim_end();
        let Some(list) = value.strip_prefix('[').filter(|_| key == "scope") else {
            return is_tag(value).then(|| quoted(value) + comment);
        };
        let items: Vec<_> = Scope::split_list(list.strip_suffix(']')?).collect();
        let again: Vec<_> = items.iter().copied().map(kept).collect();
        (again != items).then(|| format!("[{}]{comment}", again.join(",")))
    })
}

/// Offers `rewrite` each key of a row and its value, taken as trailstone does: to the line's end.
/// A list's items come with no key.
pub(crate) fn rewrite_values(row: &str, rewrite: impl Fn(&str, &str) -> Option<String>) -> String {
    let mut key_column = None;
    let mut in_list = false;
    let mut rewritten = |line: &str| {
        let content = line.trim_end();
        let item = content[indent_of(content)..].strip_prefix("- ").filter(|_| in_list);
        let (key, value) = if let Some(item) = item {
            ("", item.trim_start())
        } else {
            let entry = KeyLine::of(line)?;
            if *key_column.get_or_insert(entry.column) != entry.column {
                return None;
            }
            in_list = entry.value.is_empty();
            (entry.key, entry.value)
        };
        let (before, after) = (&content[..content.len() - value.len()], &line[content.len()..]);
        Some(format!("{before}{}{after}", rewrite(key, value)?))
    };
    row.split_inclusive('\n')
        .map(|line| rewritten(line).unwrap_or_else(|| line.to_owned()))
        .collect()
}
