//! Finding the lines that one pattern matches.

use std::sync::{Arc, OnceLock};

use forewarn_syntax::{
    CodePattern, LANGUAGES, Language, LinePattern, Notation, Parsed, fixed_parts,
};
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, CacheKind, Slot};
use crate::{Pattern, PatternKind, RepoPath};

const CODE_MATCHES: CacheKind = CacheKind { name: "code", slots: 1024 };

/// A pattern, ready to search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Matcher {
    pub pattern: Pattern,
    /// For code, only its longest word, which no match lacks.
    pub lines: LinePattern,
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
        let lines = match pattern.kind.notation() {
            Some(notation) => LinePattern::new(notation, &pattern.text),
            None => {
                LinePattern::new(Notation::Words, fixed_parts(&pattern.text).first().unwrap_or(&""))
            }
        };
        Self { pattern: pattern.clone(), lines, code: OnceLock::new() }
    }

    /// Where each matching line starts, in no order.
    pub fn line_starts(&self, path: &RepoPath, text: &str, cache: Option<&Cache>) -> Vec<usize> {
        match self.pattern.kind {
            PatternKind::Code => self.code_starts(path, text, cache).unwrap_or_default(),
            _ => self.lines.line_starts(text),
        }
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
}
