//! The patterns of one decision, and what they find in one text.

use std::borrow::Cow;
use std::collections::HashMap;

use forewarn_syntax::{line_from, line_start};
use serde::{Deserialize, Serialize};

use super::matcher::Matcher;
use crate::cache::Cache;
use crate::staleness::Cited;
use crate::symbols::Extent;
use crate::{Decision, DecisionSet, RepoPath, Scope, text};

const WAIVER: &str = "forewarn:allow";

/// A decision in force with patterns, ready to judge text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// The decision.
    pub decision: Cited,
    scope: Scope,
    /// What a waiver may call it.
    names: Vec<String>,
    pub(super) matchers: Vec<Matcher>,
}

/// A line that a rule matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Hit {
    /// Counted from 1.
    pub line: usize,
    /// Stands for the line's text, wherever it is and however a formatter left it.
    pub fingerprint: u32,
    pub is_waived: bool,
}

impl Rule {
    pub(super) fn new(decision_set: &DecisionSet, decision: &Decision) -> Self {
        let names = |one: &Decision| [one.id.to_string(), format!("{}:{}", one.source, one.id)];
        Self {
            decision: Cited::from(decision),
            scope: decision.scope.clone(),
            names: decision_set.restatements(decision).into_iter().flat_map(names).collect(),
            matchers: decision.patterns.iter().map(Matcher::new).collect(),
        }
    }

    fn matchers_for<'a>(&'a self, path: &'a RepoPath) -> impl Iterator<Item = &'a Matcher> {
        let is_in_scope = self.scope.covers(path);
        self.matchers.iter().filter(move |Matcher { pattern, .. }| {
            if pattern.scope.is_empty() {
                is_in_scope || pattern.is_global(&self.scope)
            } else {
                pattern.scope.covers(path)
            }
        })
    }

    pub(super) fn covers(&self, path: &RepoPath) -> bool {
        self.matchers_for(path).next().is_some()
    }

    /// Paths that every file which it covers lies within.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &str> {
        self.scope
            .roots()
            .chain(self.matchers.iter().flat_map(|one| one.pattern.roots(&self.scope)))
    }

    /// The matching lines of `text`, in order, were it the file at `path`. What takes parsing is
    /// kept in any `cache`.
    pub(crate) fn hits(&self, path: &RepoPath, text: &str, cache: Option<&Cache>) -> Vec<Hit> {
        let mut starts: Vec<_> =
            self.matchers_for(path).flat_map(|one| one.line_starts(path, text, cache)).collect();
        starts.sort_unstable();
        starts.dedup();
        let (mut line, mut counted_to) = (1, 0);
        let hit = |start: usize| {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_to..start]).count();
            counted_to = start;
            let (own, above) = (line_from(text, start), line_start(text, start.saturating_sub(1)));
            let is_waived = self.is_waived_by(own) || self.is_waived_by(&text[above..start]);
            Hit { line, fingerprint: fingerprint(own), is_waived }
        };
        let mut hits: Vec<_> = starts.into_iter().map(hit).collect();
        if !hits.is_empty()
            && let Some(symbols) = Scope::symbols_in([&self.scope], path)
            && let Some(extent) = Extent::of(cache, path, text, &symbols)
        {
            hits.retain(|hit| extent.has(hit.line));
        }
        hits
    }

    /// The matching lines of `new` that `old` lacks.
    pub(crate) fn hits_beyond(&self, path: &RepoPath, old: &str, new: &str) -> Vec<Hit> {
        let known = self.hits(path, old, None).into_iter().map(|hit| hit.fingerprint);
        beyond(&self.hits(path, new, None), known)
    }

    /// `forewarn:allow ID`, or several ids with commas between them.
    fn is_waived_by(&self, line: &str) -> bool {
        let is_in_id = |c: char| c.is_alphanumeric() || "_-:./".contains(c);
        let names_it = |item: &str| {
            let id = item.trim_start().split(|c| !is_in_id(c)).next().unwrap_or_default();
            let id = id.trim_end_matches(['.', ':', '-']);
            self.names.iter().any(|name| name.eq_ignore_ascii_case(id))
        };
        line.split(WAIVER).skip(1).any(|list| list.split(',').any(names_it))
    }
}

pub(super) fn fingerprint(line: &str) -> u32 {
    let is_kept = |byte: &u8| !byte.is_ascii_whitespace() && !b"\"'`,;".contains(byte);
    let kept: Vec<u8> = line.bytes().filter(is_kept).collect();
    // Validations store it, so it may never change.
    u32::try_from(xxhash_rust::xxh3::xxh3_64(&kept) >> 32).unwrap_or_default()
}

/// Those of `hits` that are left when each of `known` has struck out one like it.
pub(crate) fn beyond(hits: &[Hit], known: impl IntoIterator<Item = u32>) -> Vec<Hit> {
    let mut left: HashMap<u32, usize> = HashMap::new();
    for fingerprint in known {
        *left.entry(fingerprint).or_default() += 1;
    }
    let mut is_new = |hit: &Hit| {
        left.get_mut(&hit.fingerprint).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    };
    hits.iter().copied().filter(|hit| is_new(hit)).collect()
}

/// The new ones among the hits that `count`, if `after` has more of those than `before`.
pub(crate) fn risen(before: &[Hit], after: &[Hit], count: impl Fn(&Hit) -> bool) -> Vec<Hit> {
    let [before, after] =
        [before, after].map(|hits| hits.iter().copied().filter(&count).collect::<Vec<_>>());
    if after.len() <= before.len() {
        return Vec::new();
    }
    beyond(&after, before.iter().map(|hit| hit.fingerprint))
}

/// `None` for a binary file.
pub(crate) fn as_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let text = (!crate::git::is_binary(bytes)).then(|| text::decode(bytes))?;
    // With CR line ends it would be one line, which one waiver would cover.
    Some(if text.contains('\n') { text } else { text.replace('\r', "\n").into() })
}
