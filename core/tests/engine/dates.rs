//! One reading of dates, for a ledger's field and for prose.

use forewarn_core::dates::{first_moment, timestamp};

#[test]
fn every_spelling_of_a_day_is_that_day() {
    let day = "2026-01-31T00:00:00Z".parse().ok();
    for text in [
        "2026-01-31",
        "2026/1/31",
        "2026.01.31",
        "20260131",
        "31 Jan 2026",
        "January 31st, 2026",
        "31/01/2026",
        "01/31/2026",
    ] {
        assert_eq!(timestamp(text), day, "{text}");
        assert_eq!(first_moment(&format!("Accepted on {text}, by Dana")), day, "{text}");
    }
}

#[test]
fn a_time_is_in_utc_unless_it_has_an_offset() {
    let moment = "2026-01-31T10:30:00Z".parse().ok();
    for text in ["2026-01-31 10:30", "2026/1/31t10:30:00 UTC", "31 Jan 2026 12:30:00 +02:00"] {
        assert_eq!(timestamp(text), moment, "{text}");
    }
}

#[test]
fn a_date_that_may_be_either_of_two_days_is_none() {
    for text in ["02/03/2025", "2.3.2025", "on 02/03/2025", "1 Mar 25", "2026-13-01"] {
        assert_eq!((timestamp(text), first_moment(text)), (None, None), "{text}");
    }
    assert_eq!(timestamp("03/03/2025"), "2025-03-03T00:00:00Z".parse().ok());
}

#[test]
fn a_field_holds_nothing_but_its_date() {
    for text in ["before 2026-01-31", "2026-01-31 or so", "2026-01-31T25:00"] {
        assert_eq!(timestamp(text), None, "{text}");
    }
}
