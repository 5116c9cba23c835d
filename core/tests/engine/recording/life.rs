//! Retiring, amending, and mending a scope.

use super::*;

const REWORDED: &str = "Sessions use signed cookies";

#[test]
fn a_retired_rule_and_its_twins_govern_and_flag_nothing() {
    let (repo, cookies) = reversed();
    let twin = repo.decide(NEW, "src/auth/");

    repo.retire(&cookies);

    assert_eq!([&cookies, &twin].map(|id| repo.get(id).status), [Status::Retired; 2]);
    assert_eq!((repo.in_force(), repo.flagged(), repo.problems()), (vec![], vec![], String::new()));
}

#[test]
fn a_retirement_that_waited_ends_the_rule_under_its_new_scope_too() {
    let (repo, jwt) = governed();
    let proposal = repo.as_agent().retire(&jwt);
    repo.rescope(&jwt, LOGIN);
    repo.ratify(&proposal);
    assert_eq!(repo.in_force(), NONE);
}

#[test]
fn an_amendment_keeps_the_id_the_flags_and_the_validations() {
    let (repo, cookies) = reversed();
    repo.validate(&cookies, LOGIN);

    repo.amend(&cookies, "First try");
    repo.amend(&cookies, REWORDED);

    assert_eq!(repo.get("signed cookies").id.as_str(), cookies);
    assert_eq!(repo.in_force(), [REWORDED]);
    assert_eq!(repo.flagged(), [SESSION]);
    assert_eq!(repo.report().flags[0].now.text, REWORDED);
}

#[test]
fn an_amendment_turns_no_earlier_or_later_rescope_into_a_reversal() {
    let (repo, jwt) = governed();
    let earlier = repo.rescope(&jwt, "src/");
    repo.amend(&earlier, "Sessions use a JWT");
    repo.rescope(&earlier, "src/auth/");

    assert_eq!((repo.in_force(), repo.flagged()), (vec!["Sessions use a JWT".to_owned()], vec![]));
    // Readers that know no amendment see three rows with one text.
    assert_eq!(repo.read(LEDGER).matches(OLD).count(), 3);
}

#[test]
fn an_amendment_keeps_a_rule_that_was_restored_the_same_rule() {
    let (repo, cookies) = reversed();
    let restored = repo.reverse(&cookies, OLD);
    repo.amend(&restored, "Sessions use a JWT");
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn the_wording_from_before_an_amendment_cannot_pass_for_a_reversal() {
    let (repo, jwt) = governed();
    repo.amend(&jwt, "Sessions use a JWT");
    let reversal = Draft { supersedes: vec![repo.get(&jwt)], ..draft(OLD) };
    assert!(matches!(ops::decide(&repo.checkout(), &reversal), Err(RecordError::FirstWording(_))));
}

#[test]
fn only_what_stands_in_for_an_entry_that_matched_no_file_is_spared() {
    let cases: [(&str, &str, &[&str]); 6] = [
        ("scr/", "src/", &[]),
        ("", "src/,README.md", &[]),
        ("README.md,scr/", "README.md,src/", &[]),
        ("README.md,scr/", "README.md,scr/,src/", &BOTH),
        ("README.md", "src/", &BOTH),
        ("src/auth/login.ts,scr/", "src/auth/session.ts,README.md", &["README.md", SESSION]),
    ];
    for (old, new, flagged) in cases {
        let (repo, _) = governed();
        let mended = repo.rescope(&repo.decide("Errors are typed", old), new);
        assert_eq!(repo.flagged(), flagged, "{old} to {new}");

        repo.reverse(&mended, "Errors are strings");
        assert!(repo.flagged().contains(&SESSION.to_owned()));
    }
}
