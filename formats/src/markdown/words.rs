//! The words within a line.

use forewarn_core::Status;
use forewarn_core::text::{clipped, printable};

/// The fix for an [`unknown_status`].
pub(crate) const KNOWN_STATUSES: &str =
    "start it with accepted, active, proposed, rejected, deprecated or superseded";

pub(crate) fn unknown_status(value: &str) -> String {
    format!("the status \"{}\" is unknown, so this record binds nothing", clipped(value, 40))
}

/// The ASCII digits that `text` starts with, and the rest.
pub(crate) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// `text` without the `>` marks, bullet or number that it starts with.
pub fn without_bullet(text: &str) -> &str {
    let text = text.trim_start_matches(|c: char| c == '>' || c.is_whitespace());
    let (number, rest) = split_digits(text);
    let marks: &[char] = if number.is_empty() { &['-', '*', '+', '•'] } else { &['.', ')'] };
    let item = rest.strip_prefix(marks);
    item.filter(|item| item.starts_with(char::is_whitespace)).map_or(text, str::trim_start)
}

/// `text` without the emphasis, backticks or quotes that enclose all of it.
pub fn unmarked(text: &str) -> &str {
    let mut text = text.trim();
    let within = |text: &'_ str| {
        ["**", "__", "`", "\"", "'", "*", "_"].into_iter().find_map(|mark| {
            let inner = text.strip_prefix(mark)?.strip_suffix(mark)?;
            (!inner.contains(mark)).then_some(mark.len())
        })
    };
    while let Some(width) = within(text) {
        text = text[width..text.len() - width].trim();
    }
    text
}

/// The first run of letters, in lower case.
pub fn first_word(text: &str) -> String {
    let mut words = text.split(|c: char| !c.is_alphabetic());
    words.find(|word| !word.is_empty()).unwrap_or_default().to_lowercase()
}

/// `c` in lower case and without its accent.
pub(crate) fn folded(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    let mut base = None;
    // Beyond the alphabets, a letter's parts are other letters.
    if c < '\u{2000}' {
        unicode_normalization::char::decompose_canonical(c, |part| base = base.or(Some(part)));
    }
    match base.unwrap_or(c).to_lowercase().next().unwrap_or(c) {
        'đ' => 'd',
        'ı' => 'i',
        'ł' => 'l',
        'ø' => 'o',
        letter => letter,
    }
}

/// Whether `word` is in `list`, which spaces part.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// What follows `words` if `text` starts with them, whatever their case and accents, and after any
/// emoji, emphasis or punctuation. A word that ends in `*` may go on.
pub fn after_words<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    words.split(' ').try_fold(text, |text, word| {
        let mut letters = text.trim_start_matches(|c: char| !c.is_alphanumeric()).chars();
        let stem = word.strip_suffix('*');
        for wanted in stem.unwrap_or(word).chars() {
            letters.next().filter(|c| folded(*c) == folded(wanted))?;
        }
        match letters.as_str() {
            rest if stem.is_some() => Some(rest.trim_start_matches(char::is_alphabetic)),
            rest => (!rest.starts_with(char::is_alphanumeric)).then_some(rest),
        }
    })
}

/// What follows the longest of the phrases in `list`, which commas part, that `text` starts with.
pub(crate) fn after_any<'a>(text: &'a str, list: &str) -> Option<&'a str> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let first = text.chars().next().map(folded)?;
    let phrases = list.split(',').map(str::trim_ascii_start);
    let phrases = phrases.filter(|phrase| phrase.starts_with(first));
    phrases.filter_map(|phrase| after_words(text, phrase)).min_by_key(|rest| rest.len())
}

/// The status that a value's first word states. No value is active; an unknown word, or a
/// template's list of choices, is `None`.
pub fn status_of(value: &str) -> Option<Status> {
    if value.trim().is_empty() {
        return Some(Status::Active);
    }
    let value = current_part(value);
    let is_choice = |choice| opening_status(choice).is_some();
    let offers_choices = value.split(['|', '/']).take(3).filter(|&one| is_choice(one)).count() == 3;
    opening_status(value).filter(|_| !offers_choices)
}

/// The first line of a status, less what is struck out: `~~Accepted~~ Superseded` states the second.
pub(crate) fn current_part(status: &str) -> &str {
    let status = status.trim().lines().next().unwrap_or_default();
    let struck = status.strip_prefix("~~").and_then(|struck| struck.split_once("~~"));
    struck.map_or(status, |(_, current)| current)
}

fn opening_status(value: &str) -> Option<Status> {
    const WAITING: [&str; 5] =
        ["on hold", "in review", "under review", "in consideration", "under consideration"];
    Some(match first_word(value).as_str() {
        "accepted" | "approved" | "active" | "adopted" | "decided" | "implementable"
        | "implemented" | "amended" | "partly" | "partially" => Status::Active,
        "proposed" | "proposal" | "draft" | "pending" | "deferred" | "review" => Status::Proposed,
        "rejected" | "declined" | "withdrawn" | "abandoned" => Status::Rejected,
        "deprecated" | "reverted" | "retired" | "obsolete" => Status::Retired,
        "superseded" | "superceded" | "replaced" => Status::Superseded,
        _ if WAITING.iter().any(|words| after_words(value, words).is_some()) => Status::Proposed,
        _ => return None,
    })
}

/// The trimmed cells of a row, with `\|` read as a pipe. The pipes at both ends are optional.
pub fn cells(row: &str) -> Vec<String> {
    let row = row.trim();
    let mut cells: Vec<String> = Vec::new();
    for part in row.strip_prefix('|').unwrap_or(row).split_terminator('|') {
        match cells.last_mut().filter(|cell| cell.ends_with('\\')) {
            Some(cell) => cell.replace_range(cell.len() - 1.., &format!("|{part}")),
            None => cells.push(part.to_owned()),
        }
    }
    cells.iter().map(|cell| cell.trim().to_owned()).collect()
}

/// `text` as one cell of a row: on one line, with pipes escaped and no comment opened.
pub fn cell(text: &str) -> String {
    inline(text).replace('|', "\\|")
}

/// `text` on one line, opening no comment.
pub fn inline(text: &str) -> String {
    printable(text).trim().replace("<!--", "<\\!--")
}
