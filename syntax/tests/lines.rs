//! Texts and regular expressions.

use proptest::prelude::*;

use forewarn_syntax::{LinePattern, Notation};

fn lines(kind: Notation, pattern: &str, text: &str) -> Vec<usize> {
    let mut starts = LinePattern::new(kind, pattern).line_starts(text);
    starts.sort_unstable();
    starts.dedup();
    starts.iter().map(|&start| text[..start].matches('\n').count() + 1).collect()
}

#[test]
fn text_is_a_whole_word_only_at_an_end_that_is_part_of_one() {
    let text = "momentum\nmoment()\n_moment\némoment\nmomentous moment-timezone\nMoment";
    assert_eq!(lines(Notation::Words, "moment", text), [2, 5]);
    assert_eq!(lines(Notation::Words, ".then(", "a.then(b\na.thence(\n"), [1]);
    assert_eq!(lines(Notation::Words, "a a", "xa a a"), [1]);
    assert_eq!(lines(Notation::Slugs, "moment", text), [2, 4]);
}

#[test]
fn a_regex_sees_one_line_without_its_end() {
    assert_eq!(lines(Notation::Regex, r"^a\s*b$", "a\r\nb\r\na b\r\nab"), [3, 4]);
    assert_eq!(lines(Notation::Regex, r"\w{3}", "ab\näöü\nabc"), [2, 3]);
    assert_eq!(lines(Notation::Regex, r"\p{Lu}", "ab\nAb"), [2]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(16), ..ProptestConfig::default()
    })]

    #[test]
    fn needles_and_the_ascii_shortcut_change_no_answer(
        regex in r"(\(\?i\))?(a|k|ab|é|\\b|\\w|\.\*|\[ab\]|\(a\|bk\)|b\?|a\+|\||\^|\$){1,5}",
        text in "[abkAK\u{212a}é \n]{0,24}",
    ) {
        prop_assume!(Notation::Regex.fault_in(&regex).is_none());
        let plain = regex::Regex::new(&regex).unwrap();
        let expected = text.lines().zip(1..).filter(|(line, _)| plain.is_match(line));
        let expected: Vec<usize> = expected.map(|(_, number)| number).collect();
        prop_assert_eq!(lines(Notation::Regex, &regex, &text), expected);
    }
}

#[test]
fn a_regex_that_cannot_work_says_why() {
    for (text, cause) in [
        ("float(", "unclosed group"),
        ("x*", "empty string"),
        (r"\b", "empty string"),
        ("a|", "empty string"),
        (r"a\nb", "line break"),
        (r"\w{900}{900}", "10 MiB"),
        ("(?<=a)b", "look-around"),
    ] {
        assert!(
            Notation::Regex.fault_in(text).is_some_and(|fault| fault.contains(cause)),
            "{text}"
        );
    }
    assert_eq!(Notation::Words.fault_in("float("), None);
    assert_eq!(Notation::Regex.fault_in(r"float\(.*price"), None);
}
