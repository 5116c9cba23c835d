//! Finding the lines that one pattern matches.

use std::sync::{Arc, OnceLock};

use forewarn_syntax::{CodePattern, LANGUAGES, Language, Parsed, fixed_parts};
use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, CacheKind, Slot};
use crate::{Pattern, PatternKind, RepoPath};

const CODE_MATCHES: CacheKind = CacheKind { name: "code", slots: 1024 };

/// Each needle costs a pass over the text.
const MAX_NEEDLES: usize = 16;

/// A pattern, ready to search. Compiling a regex costs more than a warm hook, so that waits until
/// a needle is found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Matcher {
    pub pattern: Pattern,
    /// Every match holds one of these. Empty if nothing of the kind is known.
    pub needles: Vec<Vec<u8>>,
    /// For lines in ASCII, where Unicode's large classes make no difference, and for the others.
    #[serde(skip)]
    compiled: [OnceLock<Option<Regex>>; 2],
    /// By language.
    #[serde(skip)]
    code: OnceLock<Arc<[OnceLock<Option<CodePattern>>]>>,
}

impl PartialEq for Matcher {
    fn eq(&self, other: &Self) -> bool {
        self.pattern == other.pattern
    }
}

impl Matcher {
    pub fn new(pattern: &Pattern) -> Self {
        let needles = match pattern.kind {
            PatternKind::Text | PatternKind::Literal => vec![pattern.text.as_bytes().to_vec()],
            PatternKind::Code => fixed_parts(&pattern.text)
                .iter()
                .take(1)
                .map(|part| part.as_bytes().to_vec())
                .collect(),
            PatternKind::Regex => needles_of(&pattern.text).unwrap_or_default(),
        };
        Self {
            pattern: pattern.clone(),
            needles,
            compiled: Default::default(),
            code: OnceLock::new(),
        }
    }

    /// Where each matching line starts, in no order.
    pub fn line_starts(&self, path: &RepoPath, text: &str, cache: Option<&Cache>) -> Vec<usize> {
        if self.pattern.kind == PatternKind::Code {
            return self.code_starts(path, text, cache).unwrap_or_default();
        }
        let mut starts = Vec::new();
        let any_line = [Vec::new()];
        for needle in if self.needles.is_empty() { &any_line[..] } else { &self.needles } {
            let (finder, mut from) = (memmem::Finder::new(needle), 0);
            while let Some(at) = text.as_bytes().get(from..).and_then(|rest| finder.find(rest)) {
                let start = line_start(text, from + at);
                let line = line_from(text, start);
                starts.extend(
                    self.is_match(line.strip_suffix('\r').unwrap_or(line)).then_some(start),
                );
                from = start + line.len() + 1;
            }
        }
        starts
    }

    /// `None` if the text is not parsed. No match is then known.
    fn code_starts(
        &self,
        path: &RepoPath,
        text: &str,
        cache: Option<&Cache>,
    ) -> Option<Vec<usize>> {
        let pattern = &self.pattern.text;
        let language = Language::of(path.as_str())
            .filter(|_| fixed_parts(pattern).iter().all(|part| text.contains(part)))?;
        let slot =
            cache.map(|cache| cache.slot(CODE_MATCHES, &(language.name, pattern, text), &()));
        if let Some(known) = slot.as_ref().and_then(Slot::load) {
            return Some(known);
        }
        let compiled =
            self.code.get_or_init(|| LANGUAGES.iter().map(|_| OnceLock::new()).collect());
        let compiled = &compiled[LANGUAGES.iter().position(|one| one.name == language.name)?];
        let lines = compiled
            .get_or_init(|| CodePattern::new(language, pattern))
            .as_ref()?
            .lines_in(&*Parsed::new(language, text)?);
        let all =
            [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
        let starts = all
            .zip(1..)
            .filter(|(_, line)| lines.binary_search(line).is_ok())
            .map(|(start, _)| start)
            .collect();
        slot.inspect(|slot| slot.store(&starts));
        Some(starts)
    }

    fn is_match(&self, line: &str) -> bool {
        let text = &self.pattern.text;
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        match self.pattern.kind {
            PatternKind::Text | PatternKind::Code => has_whole(line, text, is_word),
            PatternKind::Literal => {
                has_whole(line, text, |c| c == '-' || c.is_ascii() && is_word(c))
            }
            PatternKind::Regex => {
                let compiled = |is_unicode: bool| {
                    let compile = || RegexBuilder::new(text).unicode(is_unicode).build().ok();
                    self.compiled[usize::from(is_unicode)].get_or_init(compile).as_ref()
                };
                let plain = (line.is_ascii() && text.is_ascii()).then(|| compiled(false)).flatten();
                plain
                    .or_else(|| compiled(true))
                    .is_some_and(|regex| regex.is_match(line.as_bytes()))
            }
        }
    }
}

pub(super) fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// The line that begins at `start`, without its `\n`.
pub(super) fn line_from(text: &str, start: usize) -> &str {
    let rest = &text[start..];
    &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())]
}

/// Whether `line` holds `text` with no word running on from either end of it.
fn has_whole(line: &str, text: &str, is_word: impl Fn(char) -> bool + Copy) -> bool {
    let mut from = 0;
    while let Some(at) = line[from..].find(text).map(|at| from + at) {
        let runs_on = text.starts_with(is_word) && line[..at].ends_with(is_word)
            || text.ends_with(is_word) && line[at + text.len()..].starts_with(is_word);
        if !runs_on {
            return true;
        }
        from = line.ceil_char_boundary(at + 1);
    }
    false
}

/// Of the literals with which any tail of the expression must start, the most telling.
fn needles_of(regex: &str) -> Option<Vec<Vec<u8>>> {
    let whole = regex_syntax::parse(regex).ok()?;
    let parts = match whole.kind() {
        HirKind::Concat(parts) => parts.as_slice(),
        _ => std::slice::from_ref(&whole),
    };
    let starts = (0..parts.len()).map(|first| {
        let tail = parts[first..].iter().take(MAX_NEEDLES).cloned().collect();
        Extractor::new().limit_total(MAX_NEEDLES).extract(&Hir::concat(tail))
    });
    let best = starts
        .filter(|start| start.min_literal_len() > Some(0))
        .max_by_key(|start| (start.min_literal_len(), std::cmp::Reverse(start.len())))?;
    Some(best.literals()?.iter().map(|literal| literal.as_bytes().to_vec()).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn lines(kind: PatternKind, pattern: &str, text: &str) -> Vec<usize> {
        let mut starts = Matcher::new(&Pattern::new(kind, pattern)).line_starts(
            &RepoPath::default(),
            text,
            None,
        );
        starts.sort_unstable();
        starts.dedup();
        starts.iter().map(|&start| text[..start].matches('\n').count() + 1).collect()
    }

    #[test]
    fn text_is_a_whole_word_only_at_an_end_that_is_part_of_one() {
        let text = "momentum\nmoment()\n_moment\némoment\nmomentous moment-timezone\nMoment";
        assert_eq!(lines(PatternKind::Text, "moment", text), [2, 5]);
        assert_eq!(lines(PatternKind::Text, ".then(", "a.then(b\na.thence(\n"), [1]);
        assert_eq!(lines(PatternKind::Text, "a a", "xa a a"), [1]);
        assert_eq!(lines(PatternKind::Literal, "moment", text), [2, 4]);
    }

    #[test]
    fn a_regex_sees_one_line_without_its_end() {
        assert_eq!(lines(PatternKind::Regex, r"^a\s*b$", "a\r\nb\r\na b\r\nab"), [3, 4]);
        assert_eq!(lines(PatternKind::Regex, r"\w{3}", "ab\näöü\nabc"), [2, 3]);
        assert_eq!(lines(PatternKind::Regex, r"\p{Lu}", "ab\nAb"), [2]);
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
            prop_assume!(Pattern::new(PatternKind::Regex, &regex).fault().is_none());
            let plain = regex::Regex::new(&regex).unwrap();
            let expected = text.lines().zip(1..).filter(|(line, _)| plain.is_match(line));
            let expected: Vec<usize> = expected.map(|(_, number)| number).collect();
            prop_assert_eq!(lines(PatternKind::Regex, &regex, &text), expected);
        }
    }
}
