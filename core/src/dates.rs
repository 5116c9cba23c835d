//! Dates as programs write them and people type them, for every source.
//!
//! `2026-01-31`, `2026/1/31`, `20260131`, `31 Jan 2026`, `January 31st, 2026` and `31/01/2026` are
//! all read. `02/03/2025` may be either of two days, so no time is taken from it.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

const MONTHS: &str =
    "january february march april may june july august september october november december";

/// A date within a text.
struct Found<'a> {
    /// With the day first, unless it cannot be.
    date: Date,
    is_ambiguous: bool,
    before: &'a str,
    after: &'a str,
}

/// A text that is a date and nothing else, but for a time in one of YAML's forms. No zone means UTC.
pub fn timestamp(text: &str) -> Option<Timestamp> {
    if let Ok(exact) = text.parse() {
        return Some(exact);
    }
    let found = find(text).filter(|found| !found.is_ambiguous && found.before.is_empty())?;
    if found.after.is_empty() {
        return start_of(found.date);
    }
    let time = found.after.strip_prefix([' ', 'T', 't'])?;
    let whole = format!("{}T{}", found.date, time.replace("UTC", "Z").replace(' ', ""));
    whole.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(whole.parse().ok()?).ok())
}

/// The first date in prose, at midnight in UTC unless it starts the text and states an offset.
pub fn first_moment(text: &str) -> Option<Timestamp> {
    let found = find(text).filter(|found| !found.is_ambiguous)?;
    let first = text.split_whitespace().next()?.trim_matches(|c: char| !c.is_alphanumeric());
    first.parse().ok().or_else(|| start_of(found.date))
}

/// The first date in prose, for a caller that only asks whether there is one, or that knows the
/// day to come first in an [ambiguous](is_ambiguous_date) one.
pub fn first_date(text: &str) -> Option<Date> {
    find(text).map(|found| found.date)
}

/// Whether the first date in `text` is such as `02/03/2026`, whose month may be meant to come first.
pub fn is_ambiguous_date(text: &str) -> bool {
    find(text).is_some_and(|found| found.is_ambiguous)
}

/// Midnight in UTC.
pub fn start_of(day: Date) -> Option<Timestamp> {
    TimeZone::UTC.to_timestamp(day.into()).ok()
}

fn find(text: &str) -> Option<Found<'_>> {
    let words: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let offset = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    (0..words.len()).find_map(|start| {
        let (readings, last) = match words[start..] {
            [all, ..] if digits(all).len() == 8 && matches!(all.get(8..9), None | Some("T")) => {
                ([date(&all[..4], &all[4..6], &all[6..]), None], all)
            }
            [year, month, day, ..] if year.len() == 4 && digits(year) == year => {
                ([date(year, month, day), None], day)
            }
            [one, other, year, ..] => ([date(year, other, one), date(year, one, other)], year),
            _ => return None,
        };
        Some(Found {
            date: readings[0].or(readings[1])?,
            is_ambiguous: matches!(readings, [Some(one), Some(other)] if one != other),
            before: &text[..offset(words[start])],
            after: &text[offset(last) + digits(last).len()..],
        })
    })
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let name = month.to_ascii_lowercase();
    let is_named = |full: &str| name.len() >= 3 && full.starts_with(&name);
    let named = (1..).zip(MONTHS.split(' ')).find(|(_, full)| is_named(full));
    let month = named.map(|(number, _)| number).or_else(|| month.parse().ok())?;
    let year = year.parse().ok().filter(|_| year.len() == 4)?;
    Date::new(year, month, digits(day).parse().ok()?).ok()
}

/// The digits that `word` starts with: `31` of `31st` and of `31T10`.
fn digits(word: &str) -> &str {
    &word[..word.bytes().take_while(u8::is_ascii_digit).count()]
}
