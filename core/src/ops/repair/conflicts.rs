//! Conflict markers of git or jj, resolved by keeping the rows of every side.
//!
//! git leaves the lines that both sides share outside the markers, and those can be half a row. So
//! each side is first put together as a whole ledger.

use std::collections::HashSet;

use super::split;
use crate::ledger::layout::{conflict_marker, is_conflict_marker};

/// How deep conflicts may lie within conflicts. Each level multiplies the work by its sides.
const MAX_DEPTH: usize = 4;
/// Further sides of one conflict are read as part of the last.
const MAX_SIDES: usize = 4;

pub(super) fn resolve(text: &str, mends: &mut Vec<String>) -> String {
    if !text.lines().any(is_conflict_marker) {
        return text.to_owned();
    }
    mends.push("removed the conflict markers, keeping the rows of both sides".into());
    joined(text, MAX_DEPTH)
}

fn joined(text: &str, depth_left: usize) -> String {
    if depth_left == 0 || !text.lines().any(is_conflict_marker) {
        return text.to_owned();
    }
    let (mut preamble, mut rows) = (String::new(), Vec::new());
    for side in sides(text) {
        let (their_preamble, mut their_rows) = split(&joined(&side, depth_left - 1));
        let known: HashSet<&str> = preamble.lines().collect();
        let is_new = |line: &&str| !known.contains(line.trim_end_matches(['\r', '\n']));
        let more: String = their_preamble.split_inclusive('\n').filter(is_new).collect();
        preamble += &more;
        let known: HashSet<&String> = rows.iter().collect();
        their_rows.retain(|row| !known.contains(row));
        rows.append(&mut their_rows);
    }
    preamble + &rows.concat()
}

/// Whose the lines after a marker are.
#[derive(Clone, Copy)]
enum Section {
    Shared,
    Base,
    Side(usize),
    /// jj may show a side as a diff from the base.
    Diff(usize),
}

/// The text as each side has it. A marker that belongs to no conflict is dropped.
fn sides(text: &str) -> Vec<String> {
    let (mut shared, mut sides) = (String::new(), Vec::<String>::new());
    let (mut depth, mut section, mut next_side) = (0_usize, Section::Shared, 0);
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let marker = conflict_marker(line).filter(|_| depth > 0 || is_conflict_marker(line));
        let is_outermost = depth == 0 || (depth == 1 && marker != Some('<'));
        match marker {
            Some('<') => depth += 1,
            Some('>') => depth = depth.saturating_sub(1),
            _ => {}
        }
        let Some(marker) = marker.filter(|_| is_outermost) else {
            match section {
                Section::Shared => {
                    sides.iter_mut().chain([&mut shared]).for_each(|side| side.push_str(line));
                }
                Section::Side(side) => sides[side] += line,
                Section::Diff(side) if !line.starts_with('-') => {
                    sides[side] += line.strip_prefix([' ', '+']).unwrap_or(line);
                }
                Section::Diff(_) | Section::Base => {}
            }
            continue;
        };
        // jj gives each side a marker of its own, the first too.
        let is_from_jj = matches!(lines.peek().copied().and_then(conflict_marker), Some('%' | '+'));
        section = match marker {
            _ if depth == 0 => {
                next_side = 0;
                Section::Shared
            }
            '<' if is_from_jj => Section::Base,
            '|' | '-' => Section::Base,
            // The second line of a diff's label.
            '\\' => section,
            _ => {
                let side = next_side.min(MAX_SIDES - 1);
                next_side += 1;
                if side == sides.len() {
                    sides.push(shared.clone());
                }
                if marker == '%' { Section::Diff(side) } else { Section::Side(side) }
            }
        };
    }
    if sides.is_empty() { vec![shared] } else { sides }
}
