//! Whatever is recorded comes back the same: to us, to a strict YAML parser and to trailstone.

use forewarn_core::ledger;
use forewarn_core::ops::{self, Draft};
use forewarn_core::{Scope, Source};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::json;

use super::*;

#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    ": ", " #", ":", "- ", "\"", "'", "\\", "\n", "\r", "\r\n", "\t", " ", "\0", "\x1b", "\x7f",
    "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\u{ffff}", "\u{e0041}", "[", "]", ",", "&a",
    "*a", "!", "|", ">", "%", "@", "`", "?", "~", "---", "...", "null", "No", "true", "0x1F",
    "1.10", "1e3", "2026-01-01", "word", "é", "日本", "🚀", "\n- id: x", "\n=======\n", "<<",
];

fn text() -> impl Strategy<Value = String> {
    let part = prop_oneof![
        4 => prop::sample::select(AWKWARD).prop_map(str::to_owned),
        1 => any::<char>().prop_map(String::from),
    ];
    let text = prop::collection::vec(part, 1..5).prop_map(|parts| parts.concat());
    text.prop_filter("blank text is refused", |text| !text.trim().is_empty())
}

#[test]
fn any_text_comes_back_as_it_was_recorded() {
    let repo = project();
    let checkout = repo.checkout();
    let starts = prop::sample::select(&["", "# mine", "\u{feff}# mine\r\n", "---\n", "[]\n"][..]);
    let rows =
        (text(), prop::option::of(text()), prop::collection::vec(text(), 0..3), any::<bool>());
    let config = Config { cases: 300, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));

    let outcome = runner.run(&(starts, rows), |(start, (text, why, scope, proposed))| {
        repo.write(LEDGER, start);
        // A scope that only excludes is refused.
        let scope = Scope::new(scope.first().map(|_| "src".to_owned()).into_iter().chain(scope));
        let draft = Draft { text: Some(text.clone()), why, scope, proposed, ..Draft::default() };
        let recorded = ops::decide(&checkout, &draft).unwrap();
        let written = repo.read(LEDGER);

        let mut ours = ledger::parse(written.as_bytes(), Source::Ledger, LEDGER);
        prop_assert_eq!(ours.problems, []);
        ours.decisions[0].location = None;
        prop_assert_eq!(&ours.decisions, std::slice::from_ref(&recorded));

        let written = written.trim_start_matches('\u{feff}');
        let strict: Vec<trailstone::Row> = serde_yaml::from_str(written).unwrap();
        prop_assert_eq!(&strict, &trailstone::read(written));
        prop_assert_eq!(&strict[0]["decision"], text.trim());
        prop_assert_eq!(strict[0].get("scope").cloned().unwrap_or(json!([])), json!(draft.scope));
        Ok(())
    });
    outcome.unwrap();
}

/// Splices fragments into a real ledger. Reading must never panic, a repair must end in a readable
/// ledger or change nothing, and an append must keep every earlier row.
#[test]
fn a_mangled_ledger_is_read_refused_or_repaired() {
    let repo = TestRepo::new();
    let checkout = repo.checkout();
    checkout.decision_set().unwrap();
    let sample = trailstone::WRITTEN_BY_TRAILSTONE;
    let sample = &sample[sample.find("- id: d_14cd4139").unwrap()..];
    let mut random = fastrand::Rng::with_seed(7);
    let read = || ledger::parse(repo.read(LEDGER).as_bytes(), Source::Ledger, LEDGER);
    let (mut appended, mut refused) = (0, 0);
    for _ in 0..300 {
        let mut chars: Vec<char> = sample.chars().collect();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..chars.len());
            let end = (start + random.usize(..12)).min(chars.len());
            chars.splice(start..end, random.choice(AWKWARD).unwrap().chars());
        }
        let mangled: String = chars.into_iter().collect();
        repo.write(LEDGER, &mangled);

        if ops::repair(&checkout, ops::Mode::Write).is_err() {
            assert_eq!(repo.read(LEDGER), mangled);
        }
        let (before, text) = (read(), repo.read(LEDGER));
        if ops::decide(&checkout, &Draft { text: Some("New".into()), ..Draft::default() }).is_ok() {
            assert_eq!(read().decisions.split_last().unwrap().1, before.decisions, "{mangled}");
            appended += 1;
        } else {
            assert_eq!(repo.read(LEDGER), text);
            refused += 1;
        }
    }
    assert!(appended > 30 && refused > 30, "{appended} appended, {refused} refused");
}
