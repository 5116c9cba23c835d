//! Faults that a row shows by itself: missing quotes, repeated lines, and copies.

use std::collections::{HashMap, HashSet};

use super::split;
use crate::Scope;
use crate::ledger::edit::{as_settled, outdoes, with_comments_of};
use crate::ledger::fields;
use crate::ledger::layout::{key_lines, row_id};
use crate::ledger::quoting::{has_tag, quote_bare_text, quoted, rewrite_values};

pub(super) fn tidy(text: &str, mends: &mut Vec<String>) -> String {
    let (preamble, mut rows) = split(text);
    for row in &mut rows {
        let id = row_id(row).unwrap_or("a row").to_owned();
        let mut mend = |what: &str, step: &dyn Fn(&str) -> Option<String>| {
            if let Some(mended) = step(row).filter(|mended| mended != row) {
                *row = mended;
                mends.push(format!("{what} {id}"));
            }
        };
        mend("quoted the text of", &|row| with_quotes(row, text));
        mend("kept only the settled status of", &as_settled);
        mend("removed repeated lines from", &without_repeats);
    }
    preamble + &without_copies(rows, mends).concat()
}

/// Quotes what is no valid YAML as it stands, reading it as trailstone does.
fn with_quotes(row: &str, ledger: &str) -> Option<String> {
    let bare = quote_bare_text(row);
    if let Some(fields) = fields::read(row).ok().filter(|_| !has_tag(row)) {
        // Our parser takes a tab within bare text, but others do not.
        return (fields::read(&bare).ok() == Some(fields)).then_some(bare);
    }
    let mended = rewrite_values(&bare, |key, value| {
        let is_alias =
            value.strip_prefix('*').is_some_and(|name| ledger.contains(&format!("&{name}")));
        if is_alias || fields::read(&format!("- why: {value}")).is_ok() {
            return None;
        }
        let Some(list) = value.strip_prefix('[').filter(|_| key == "scope") else {
            return Some(quoted(value));
        };
        let items = Scope::split_list(list.strip_suffix(']')?);
        let items: Vec<String> = items.map(|item| quoted(item.trim_matches(['"', '\'']))).collect();
        Some(format!("[{}]", items.join(",")))
    });
    fields::read(&mended).is_ok().then_some(mended)
}

/// Drops each key that comes again with the same value.
fn without_repeats(row: &str) -> Option<String> {
    let lines: Vec<&str> = row.split_inclusive('\n').collect();
    let starts: Vec<usize> = key_lines(row).map(|(index, _)| index).collect();
    let ends = starts.iter().copied().skip(1).chain([lines.len()]);
    let mut kept = vec![lines[..*starts.first()?].concat()];
    let mut seen = HashSet::new();
    for (start, end) in starts.iter().copied().zip(ends) {
        let (comments, entry): (Vec<&str>, Vec<&str>) =
            lines[start..end].iter().partition(|line| line.trim_start().starts_with('#'));
        kept.push(if seen.insert(entry) { lines[start..end].concat() } else { comments.concat() });
    }
    Some(kept.concat())
}

/// Of rows that say the same under one id, keeps the first, or the one that settles a proposal.
fn without_copies(rows: Vec<String>, mends: &mut Vec<String>) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for row in rows {
        let id = row_id(&row).map(str::to_owned);
        let first = id.clone().map_or(kept.len(), |id| *positions.entry(id).or_insert(kept.len()));
        kept[first] = match kept.get(first) {
            Some(earlier) if outdoes(earlier, &row) => with_comments_of(earlier, &row),
            Some(earlier) if outdoes(&row, earlier) => with_comments_of(&row, earlier),
            _ => {
                kept.push(row);
                continue;
            }
        };
        mends.push(format!("removed a second copy of {}", id.unwrap_or_default()));
    }
    kept
}
