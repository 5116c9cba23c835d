//! Conflict markers, resolved by keeping the rows of both sides.
//!
//! git leaves the lines that both sides share outside the markers, and those can be half a row. So
//! each side is first put together as a whole ledger.

use std::collections::HashSet;

use super::split;
use crate::ledger::layout::is_conflict_marker;

/// How deep conflicts may lie within conflicts. Each level doubles the work.
const MAX_DEPTH: usize = 4;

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
    let [(mut preamble, mut rows), (their_preamble, mut their_rows)] =
        sides(text).map(|side| split(&joined(&side, depth_left - 1)));
    let known: HashSet<&str> = preamble.lines().collect();
    let their_lines = their_preamble.split_inclusive('\n');
    let more: String =
        their_lines.filter(|line| !known.contains(line.trim_end_matches(['\r', '\n']))).collect();
    preamble += &more;
    let known: HashSet<&String> = rows.iter().collect();
    their_rows.retain(|row| !known.contains(row));
    rows.append(&mut their_rows);
    preamble + &rows.concat()
}

/// The text as each side has it. A marker that belongs to no conflict is dropped.
fn sides(text: &str) -> [String; 2] {
    const BOTH: [bool; 2] = [true, true];
    let mut sides = [String::new(), String::new()];
    let (mut depth, mut takers) = (0_usize, BOTH);
    for line in text.split_inclusive('\n') {
        let marker = line.chars().next().filter(|_| is_conflict_marker(line));
        let is_outermost = depth == 0 || (depth == 1 && marker != Some('<'));
        match marker {
            Some('<') => depth += 1,
            Some('>') => depth = depth.saturating_sub(1),
            _ => {}
        }
        match marker.filter(|_| is_outermost) {
            Some(_) if depth == 0 => takers = BOTH,
            Some('<') => takers = [true, false],
            Some('|') => takers = [false, false],
            Some(_) => takers = [false, true],
            None => {
                let taking = sides.iter_mut().zip(takers).filter(|(_, takes)| *takes);
                taking.for_each(|(side, _)| side.push_str(line));
            }
        }
    }
    sides
}
