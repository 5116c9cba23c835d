//! A table of files for each reversal.

use std::collections::BTreeMap;

use forewarn_core::ledger::PRIVATE_PATH;
use forewarn_core::staleness::{Flag, Waiver};
use forewarn_core::text::{clipped, counted, printable};

use super::{Flagged, PRIVATE, quoted, reaffirm_command, supersede_command};
use crate::review::{Stale, untrack_command};

/// GitHub drops a job summary of more than 1 MiB, so the tables end well before that.
const MAX_BYTES: usize = 500_000;
const MAX_ROWS: usize = 100;
const MAX_RANGES: usize = 5;
const MAX_SUBJECT: usize = 72;

/// The Markdown of the links that settle a flag, if there are any.
pub type Links<'a> = &'a mut dyn FnMut(&Flag) -> Option<String>;

pub fn document(stale: &Stale, flagged: &[Flagged<'_>]) -> String {
    blocks(stale, flagged, MAX_BYTES, &mut |_| None).join("\n\n") + "\n"
}

/// The tables take about `room` bytes at most.
pub fn blocks(
    stale: &Stale,
    flagged: &[Flagged<'_>],
    mut room: usize,
    links: Links<'_>,
) -> Vec<String> {
    let mut blocks = vec!["## forewarn".to_owned(), escaped(&stale.summary())];
    if stale.private_ledger_is_tracked {
        blocks.push(format!("**{}.** {} Untrack it:", PRIVATE.title, PRIVATE.description));
        blocks.push(fenced(&[untrack_command(PRIVATE_PATH)]));
    }
    let waivers = &stale.report.waivers;
    if !waivers.is_empty() {
        let item = |one: &Waiver| {
            format!(
                "- {}, line {}: {}\n",
                escaped(one.path.as_str()),
                one.line,
                escaped(&quoted(&one.decision))
            )
        };
        let mut items = String::new();
        for item in waivers.iter().take(MAX_ROWS).map(item) {
            if items.len() + item.len() > room / 4 {
                break;
            }
            items += &item;
        }
        room -= items.len();
        blocks.push(format!(
            "### {}\n\n{}",
            counted(waivers.len(), "new waiver"),
            items.trim_end()
        ));
    }
    let remarks = remarks(stale, room / 4);
    room = room.saturating_sub(remarks.concat().len());
    let mut groups: BTreeMap<_, Vec<&Flagged<'_>>> = BTreeMap::new();
    for one in flagged {
        let (was, now) = (&one.flag.was, &one.flag.now);
        groups.entry((now.source, &now.id, &was.id)).or_default().push(one);
    }
    let mut left_out = 0;
    for group in groups.values() {
        if let Some(section) = section(group, room, links) {
            room = room.saturating_sub(section.len());
            blocks.push(section);
        } else {
            room = 0;
            left_out += group.len();
        }
    }
    blocks.extend((left_out > 0).then(|| more(left_out)));
    blocks.extend(remarks);
    blocks
}

/// What fails no check, in about `room` bytes.
fn remarks(stale: &Stale, mut room: usize) -> Vec<String> {
    let lists = [
        ("Files that leave a scope", stale.remarks.departure_lines()),
        ("The backlog, which does not fail this check", stale.remarks.backlog_lines()),
    ];
    let section = |(title, lines): (&str, Vec<String>)| {
        let fitting = lines.iter().take_while(|line| {
            room = room.saturating_sub(line.len() + 3);
            room > 0
        });
        // In a fence a name stays text, and after the dash it cannot close the fence.
        let lines: Vec<_> = fitting.map(|line| format!("- {}", printable(line))).collect();
        (!lines.is_empty()).then(|| format!("### {title}\n\n```text\n{}\n```", lines.join("\n")))
    };
    lists.into_iter().filter_map(section).collect()
}

/// `None` if not even one file fits.
fn section(group: &[&Flagged<'_>], room: usize, links: Links<'_>) -> Option<String> {
    let flag = group[0].flag;
    let mut blocks = vec![
        format!("### {} under {}", counted(group.len(), "file"), escaped(flag.now.id.as_str())),
        if flag.was == flag.now {
            format!("- Rule: {}", escaped(&quoted(&flag.now)))
        } else {
            format!(
                "- Was: {}\n- Now: {}",
                escaped(&quoted(&flag.was)),
                escaped(&quoted(&flag.now))
            )
        },
    ];
    let mut room = room.checked_sub(blocks.concat().len())?;
    let mut commands = vec!["# A file still holds under the new rule:".to_owned()];
    let (mut rows, mut has_links) = (Vec::new(), false);
    for one in group.iter().take(MAX_ROWS) {
        let cell = links(one.flag).map(|links| format!(" {links} |"));
        has_links |= cell.is_some();
        let (row, command) = (row(one) + &cell.unwrap_or_default(), reaffirm_command(one.flag));
        let Some(rest) = room.checked_sub(row.len() + command.len()) else { break };
        room = rest;
        rows.push(row);
        commands.push(command);
    }
    if rows.is_empty() {
        return None;
    }
    commands.extend(["# The new rule is wrong:".to_owned(), supersede_command(flag)]);
    let (title, rule) = if has_links { (" Settle it |", " --- |") } else { ("", "") };
    let head = format!("| File | Lines | Last change |{title}\n| --- | --- | --- |{rule}");
    blocks.push(format!("{head}\n{}", rows.join("\n")));
    blocks.extend((rows.len() < group.len()).then(|| more(group.len() - rows.len())));
    blocks.extend([
        if flag.lines.is_empty() {
            "Fix each file on a branch that has merged the reversal, or settle its flag:".to_owned()
        } else {
            let id = escaped(flag.now.id.as_str());
            format!("Those lines are forbidden. Change them, waive one with forewarn:allow {id}, or settle a file's flag:")
        },
        fenced(&commands),
    ]);
    Some(blocks.join("\n\n"))
}

fn more(count: usize) -> String {
    format!("And {count} more, which `forewarn stale` lists.")
}

fn row(Flagged { flag, written }: &Flagged<'_>) -> String {
    let ranges =
        written.lines.iter().take(MAX_RANGES).map(|lines| match (lines.start(), lines.end()) {
            (start, end) if start == end => start.to_string(),
            (start, end) => format!("{start}-{end}"),
        });
    let cut = (written.lines.len() > MAX_RANGES).then(|| "…".to_owned());
    let lines = ranges.chain(cut).collect::<Vec<_>>().join(", ");
    let lines = if lines.is_empty() { "all" } else { &lines };
    let change = written.commit.as_ref().map(|commit| {
        format!("{} {}", commit.id.short(), escaped(&clipped(&commit.subject, MAX_SUBJECT)))
    });
    format!("| {} | {lines} | {} |", escaped(flag.path.as_str()), change.unwrap_or_default())
}

/// Text that stays text in the middle of a line. A word joiner keeps `@name` from paging someone,
/// and `#1` from leaving a mention in that issue.
pub fn escaped(text: &str) -> String {
    let characters: Vec<char> = printable(text).chars().collect();
    let is_in_word = |at: usize| {
        at > 0
            && [at - 1, at + 1]
                .iter()
                .all(|&next| characters.get(next).is_some_and(char::is_ascii_alphanumeric))
    };
    let spelled = |(at, &c): (usize, &char)| match c {
        '_' if is_in_word(at) => c.to_string(),
        '|' | '\\' | '<' | '>' | '&' => format!("&#{};", u32::from(c)),
        '@' => "@&#8288;".to_owned(),
        '#' if characters.get(at + 1).is_some_and(char::is_ascii_digit) => "\\#&#8288;".to_owned(),
        '`' | '*' | '_' | '[' | ']' | '~' | '$' | '#' => format!("\\{c}"),
        c => c.to_string(),
    };
    let escaped: String = characters.iter().enumerate().map(spelled).collect();
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

/// No line can close the fence, since each is one line and starts with our own words.
fn fenced(lines: &[String]) -> String {
    let lines: Vec<_> = lines.iter().map(|line| printable(line)).collect();
    format!("```sh\n{}\n```", lines.join("\n"))
}
