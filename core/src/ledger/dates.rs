//! The time of a row, as programs write it and people type it.

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};

/// With the month's name, a date is unambiguous in any order.
const NAMED_MONTHS: [&str; 4] = ["%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"];

/// No zone means UTC. `02/03/2025` is refused, since it may be either of two days.
pub(super) fn timestamp(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| year_first(text)).or_else(|| with_named_month(text))
}

/// The forms of YAML's timestamp, also with slashes or dots in the date.
fn year_first(text: &str) -> Option<Timestamp> {
    let text = text.replace(" UTC", "Z").replace(" Z", "Z").replace(" +", "+").replace(" -", "-");
    let (date, time) = text.split_once([' ', 'T', 't']).unwrap_or((&text, "00:00"));
    let has_full_year = date.bytes().take_while(u8::is_ascii_digit).count() == 4;
    let date = civil::Date::strptime("%Y-%m-%d", date.replace(['/', '.'], "-")).ok();
    let whole = format!("{}T{}", date.filter(|_| has_full_year)?, time.trim());
    let in_utc = || TimeZone::UTC.to_timestamp(whole.parse().ok()?).ok();
    whole.parse().ok().or_else(in_utc)
}

fn with_named_month(text: &str) -> Option<Timestamp> {
    let date = NAMED_MONTHS.iter().find_map(|form| civil::Date::strptime(form, text).ok());
    TimeZone::UTC.to_timestamp(date.filter(|date| date.year() >= 1000)?.into()).ok()
}
