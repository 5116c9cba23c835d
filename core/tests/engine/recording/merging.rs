//! The merge driver's rule.

use forewarn_core::ledger::merge;

/// A row for each word. `P` and `R` are the proposal `p`, ratified and rejected.
fn ledger(rows: &str) -> String {
    let row = |id| match id {
        "p" => "- id: p\n  decision: Rule\n  by: Sam\n  status: proposed\n".to_owned(),
        "P" => "- id: p\n  decision: Rule\n  by: Sam, ratified by Dana\n".to_owned(),
        "R" => {
            "- id: p\n  decision: Rule\n  by: Sam, rejected by Al\n  status: rejected\n".to_owned()
        }
        id => format!("- id: {id}\n  decision: Rule\n"),
    };
    "# Header\n".to_owned() + &rows.split_whitespace().map(row).collect::<String>()
}

#[test]
fn only_what_the_other_side_did_comes_along() {
    let cases = [
        ("a", "a b", "a c", Some("a b c")),
        // A cherry-pick of c, and a revert of b.
        ("a b", "a", "a b c", Some("a c")),
        ("a b", "a b c", "a", Some("a c")),
        ("p", "p b", "P c", Some("P b c")),
        ("", "p", "P", Some("P")),
        ("a p", "a", "a P", Some("a P")),
        ("p", "P", "R", None),
        ("a", "a b b", "a", None),
    ];
    for (base, ours, theirs, expected) in cases {
        let merged = merge(&ledger(base), &ledger(ours), &ledger(theirs));
        assert_eq!(merged, expected.map(ledger), "{base} | {ours} | {theirs}");
    }
}

#[test]
fn our_line_ends_and_byte_order_mark_stay() {
    let saved = |rows| format!("\u{feff}{}", ledger(rows).replace('\n', "\r\n"));
    let merged = merge(&ledger("a"), saved("a b").trim_end(), &ledger("a c"));
    assert_eq!(merged, Some(saved("a b c")));
}
