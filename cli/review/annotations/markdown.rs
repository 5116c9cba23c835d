//! A table of files for each reversal.

use std::collections::BTreeMap;

use forewarn_core::ledger::PRIVATE_PATH;
use forewarn_core::staleness::Waiver;
use forewarn_core::text::{clipped, counted, printable};

use super::{Flagged, PRIVATE, quoted, reaffirm_command, supersede_command};
use crate::review::{Stale, untrack_command};

/// GitHub drops a job summary of more than 1 MiB, so the tables end well before that.
const MAX_BYTES: usize = 500_000;
const MAX_ROWS: usize = 100;
const MAX_RANGES: usize = 5;
const MAX_SUBJECT: usize = 72;

pub fn document(stale: &Stale, flagged: &[Flagged<'_>]) -> String {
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
        let items: String = waivers.iter().take(MAX_ROWS).map(item).collect();
        blocks.push(format!(
            "### {}\n\n{}",
            counted(waivers.len(), "new waiver"),
            items.trim_end()
        ));
    }
    let mut groups: BTreeMap<_, Vec<&Flagged<'_>>> = BTreeMap::new();
    for one in flagged {
        let (was, now) = (&one.flag.was, &one.flag.now);
        groups.entry((now.source, &now.id, &was.id)).or_default().push(one);
    }
    let (mut bytes, mut left_out) = (0, 0);
    for group in groups.values() {
        let section = section(group);
        bytes += section.len();
        if bytes <= MAX_BYTES {
            blocks.push(section);
        } else {
            left_out += group.len();
        }
    }
    if left_out > 0 {
        blocks.push(more(left_out));
    }
    blocks.join("\n\n") + "\n"
}

fn section(group: &[&Flagged<'_>]) -> String {
    let (flag, shown) = (group[0].flag, &group[..group.len().min(MAX_ROWS)]);
    let rows: Vec<String> = shown.iter().map(|one| row(one)).collect();
    let mut commands = vec!["# A file still holds under the new rule:".to_owned()];
    commands.extend(shown.iter().map(|one| reaffirm_command(one.flag)));
    commands.extend(["# The new rule is wrong:".to_owned(), supersede_command(flag)]);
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
        format!("| File | Lines | Last change |\n| --- | --- | --- |\n{}", rows.join("\n")),
    ];
    blocks.extend((shown.len() < group.len()).then(|| more(group.len() - shown.len())));
    blocks.extend([
        if flag.lines.is_empty() {
            "Fix each file on a branch that has merged the reversal, or settle its flag:".to_owned()
        } else {
            let id = escaped(flag.now.id.as_str());
            format!("Those lines are forbidden. Change them, waive one with forewarn:allow {id}, or settle a file's flag:")
        },
        fenced(&commands),
    ]);
    blocks.join("\n\n")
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

/// Text that stays text in the middle of a line. A word joiner keeps `@name` from paging someone.
fn escaped(text: &str) -> String {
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
