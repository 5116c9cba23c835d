//! Ranking records by words.

use forewarn_core::analysis::{SearchIndex, words};
use forewarn_core::{Decision, Source};

fn ranked(records: &[(&str, &str)], query: &str) -> Vec<usize> {
    let decision = |(title, _): &(&str, &str)| Decision::new(Source::Ledger, "", *title);
    let decisions: Vec<_> = records.iter().map(decision).collect();
    let texts: Vec<_> = records.iter().map(|(title, body)| format!("{title} {body}")).collect();
    SearchIndex::new(&decisions, &texts).rank(query).iter().map(|hit| hit.position).collect()
}

#[test]
fn forms_of_a_word_are_one_and_abbreviations_are_not() {
    let of = |text| words(text).collect::<Vec<_>>();
    assert_eq!(of("Caches, cookies: LOGGING retries"), of("caching cookie logs retry"));
    assert_eq!(of("HTTPS (https://a.example/b) ADR-007"), ["https", "adr", "7"]);
    assert_eq!(of("JWT認証方式"), ["jwt", "認証", "証方", "方式"]);
}

#[test]
fn a_title_outranks_a_mention_and_a_rare_word_a_common_one() {
    let records = [("Use Kafka", "queue"), ("Logs", "queue kafka"), ("Mail", "queue")];
    assert_eq!(ranked(&records, "kafka"), [0, 1]);
    assert_eq!(ranked(&records, "queue mail")[0], 2);
    assert_eq!(ranked(&records, "zebra"), [0; 0]);
}

#[test]
fn a_whole_word_outranks_one_that_only_starts_so() {
    assert_eq!(ranked(&[("Auth", ""), ("Authentication", ""), ("Other", "")], "auth"), [0, 1]);
}
