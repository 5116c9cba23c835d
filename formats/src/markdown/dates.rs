//! Dates as people write them.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::split_digits;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The first date in `text`: `2026-01-31`, `2026/1/31`, `20260131`, `31 Jan 2026`,
/// `January 31st, 2026` or `31/01/2026`. The day comes first unless it cannot.
pub fn first_date(text: &str) -> Option<Date> {
    let words: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    (0..words.len()).find_map(|start| match words[start..] {
        [compact, ..] if compact.len() == 8 && compact.parse::<u32>().is_ok() => {
            date(&compact[..4], &compact[4..6], &compact[6..])
        }
        [first, second, third, ..] => date(first, second, third)
            .or_else(|| date(third, second, first))
            .or_else(|| date(third, first, second)),
        _ => None,
    })
}

/// The first date in `text`, at its stated time and offset or else at midnight in UTC.
/// As in the ledger, one that may be either of two days is none.
pub fn first_moment(text: &str) -> Option<Timestamp> {
    if is_ambiguous_date(text) {
        return None;
    }
    let first = text.split_whitespace().next()?.trim_matches(|c: char| !c.is_alphanumeric());
    first.parse().ok().or_else(|| start_of(first_date(text)?))
}

/// Whether `text` starts with a date such as `02/03/2026`, whose month may be meant to come first.
pub fn is_ambiguous_date(text: &str) -> bool {
    let mut numbers = text.trim().split(['/', '.', '-']).map(str::parse::<u16>);
    let (Some(Ok(first)), Some(Ok(second))) = (numbers.next(), numbers.next()) else {
        return false;
    };
    first != second && first.max(second) <= 12
}

/// Midnight in UTC.
pub fn start_of(day: Date) -> Option<Timestamp> {
    TimeZone::UTC.to_timestamp(day.into()).ok()
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let year = year.parse().ok().filter(|_| year.len() == 4)?;
    let name = month.to_ascii_lowercase();
    let named = (1..).zip(MONTHS).find(|(_, full)| name.len() >= 3 && full.starts_with(&name));
    let month = named.map(|(number, _)| number).or_else(|| month.parse().ok())?;
    let day = split_digits(day).0.parse().ok()?;
    Date::new(year, month, day).ok()
}
