//! A short cut for rows that are spelt exactly as forewarn or trailstone would write them. Nearly
//! all are, and the YAML parser takes most of the time that reading a ledger does.

use std::borrow::Cow;

use super::fields::{Fields, KEYS, Value};
use super::quoting::{quoted, scalar};
use crate::text::is_unprintable;
use crate::yaml::MAX_OPEN_BRACKETS;

/// The fields of `row`, as the YAML parser gives them. `None` at the least doubt.
pub(super) fn read(row: &str) -> Option<Fields> {
    // A shorter row cannot pass any limit on YAML.
    if row.len() > MAX_OPEN_BRACKETS
        || row.contains('\r') && row.lines().any(|line| line.contains('\r'))
    {
        return None;
    }
    let mut fields = Fields::default();
    let mut is_in_list = false;
    for line in row.lines() {
        if line.trim_start_matches(' ').starts_with('#') {
            line.chars().all(|c| c.is_ascii() && !is_unprintable(c)).then_some(())?;
        } else if let Some(item) = line.strip_prefix("    - ").filter(|_| is_in_list) {
            match &mut fields.known.last_mut()?.1 {
                Value::List(items) => items.push(text(item)?),
                empty @ Value::Text(_) => *empty = Value::List(vec![text(item)?]),
            }
        } else {
            let lead = if fields.known.is_empty() { "- " } else { "  " };
            let (key, value) = line.strip_prefix(lead)?.split_once(':')?;
            let key = KEYS.into_iter().find(|known| *known == key)?;
            is_in_list = value.is_empty();
            let value = match value.strip_prefix(' ') {
                None if is_in_list => Value::Text(String::new()),
                Some(list) if list.starts_with('[') => Value::List(items(list)?),
                Some(time) if key == "at" && is_time(time) => Value::Text(time.to_owned()),
                Some("true") => Value::Text("true".to_owned()),
                other => Value::Text(text(other?)?),
            };
            fields.known.push((key, value));
        }
    }
    Some(fields)
}

fn text(written: &str) -> Option<String> {
    if written.starts_with('"') {
        return serde_json::from_str::<String>(written).ok().filter(|text| quoted(text) == written);
    }
    matches!(scalar(written), Cow::Borrowed(_)).then(|| written.to_owned())
}

fn items(written: &str) -> Option<Vec<String>> {
    let items: Vec<String> = serde_json::from_str(written).ok()?;
    let again: Vec<String> = items.iter().map(|item| quoted(item)).collect();
    (written.strip_prefix('[')?.strip_suffix(']')? == again.join(",")).then_some(items)
}

fn is_time(written: &str) -> bool {
    written.ends_with('Z')
        && written.bytes().all(|byte| byte.is_ascii_digit() || b"-T:.Z".contains(&byte))
        && written.starts_with(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::fields;

    #[test]
    fn it_agrees_with_the_parser_wherever_it_answers() {
        let leads = [
            "  why: ",
            "  scope: ",
            "  scope:",
            "  at: ",
            "    - ",
            "  # ",
            "#",
            "  ",
            "   ",
            "  by:",
        ];
        let parts = [
            "a",
            "é",
            "a b",
            " ",
            ":",
            "#",
            "\"",
            "\"a\"",
            "[\"a\",\"b\"]",
            "[]",
            "'",
            "\\",
            "\\n",
            "\t",
            "\r",
            "\u{85}",
            "\u{2028}",
            "true",
            "null",
            "inf",
            "~",
            "1",
            "2026-01-01T10:00:00.5Z",
            "-",
            "*",
            "{",
            ",",
        ];
        let (mut random, mut answered) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..30_000 {
            let mut row = String::from("- id: d_1\n");
            for _ in 0..random.usize(1..4) {
                row += leads[random.usize(..leads.len())];
                row.extend((0..random.usize(..3)).map(|_| parts[random.usize(..parts.len())]));
                row.push('\n');
            }
            if let Some(fields) = read(&row) {
                assert_eq!(fields::read(&row).ok(), Some(vec![fields]), "{row:?}");
                answered += 1;
            }
        }
        assert!(answered > 3000, "{answered}");
    }
}
