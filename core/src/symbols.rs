//! What the symbols of a scope take up in a file.

use std::ops::RangeInclusive;

use forewarn_syntax::{Definition, Language, Parsed};
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, CacheKind, digest};
use crate::{Checkout, RepoPath, Scope};

const EXTENTS: CacheKind = CacheKind { name: "symbols", slots: 1024 };

/// The definitions that some symbols name in one text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub lines: Vec<RangeInclusive<usize>>,
    /// Digests of their text.
    pub text: Vec<u128>,
    /// The same without the names of what holds them, comments, or anything that a formatter changes.
    pub code: Vec<u128>,
}

impl Extent {
    /// `None` if the text cannot be parsed well enough to tell, so that all of it is governed.
    pub fn of(
        cache: Option<&Cache>,
        path: &RepoPath,
        text: &str,
        symbols: &[&str],
    ) -> Option<Self> {
        let language = Language::of(path.as_str())?;
        if !symbols.iter().any(|symbol| forewarn_syntax::may_define(text, symbol)) {
            return Some(Self { lines: Vec::new(), text: Vec::new(), code: Vec::new() });
        }
        let slot = cache.map(|cache| cache.slot(EXTENTS, &(language.name, symbols, text), &()));
        if let Some(known) = slot.as_ref().and_then(crate::cache::Slot::load) {
            return known;
        }
        let parsed = Parsed::new(language, text)?;
        let extent = parsed.select(symbols).map(|chosen| {
            let digests = |of: &dyn Fn(&Definition) -> u128| {
                let mut digests: Vec<_> = chosen.iter().map(of).collect();
                digests.sort_unstable();
                digests
            };
            Self {
                lines: chosen.iter().map(|one| one.lines.clone()).collect(),
                text: digests(&|one| digest(&(&one.name, text.get(one.bytes.clone())))),
                code: digests(&|one| {
                    digest(&crate::text::without_formatting(parsed.code(one).as_bytes()))
                }),
            }
        });
        slot.inspect(|slot| slot.store(&extent));
        extent
    }

    pub fn has(&self, line: usize) -> bool {
        let next = self.lines.partition_point(|lines| *lines.end() < line);
        self.lines.get(next).is_some_and(|lines| lines.contains(&line))
    }
}

/// A part of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// The definitions with this dotted name.
    Symbol(String),
    /// Counted from 1.
    Line(usize),
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Symbol(name) => write!(formatter, "#{name}"),
            Self::Line(line) => write!(formatter, ":{line}"),
        }
    }
}

impl Checkout {
    /// The working file's text, unless a commit is judged.
    pub(crate) fn viewed_text(&self, path: &RepoPath) -> Option<String> {
        self.view()
            .commit
            .map_or_else(|| self.working_text(path), |commit| self.text_at(commit, path))
    }

    /// The definitions of a file, in order. None if its language is not read.
    pub fn definitions(&self, path: &RepoPath) -> Vec<Definition> {
        definitions_in(path, &self.viewed_text(path).unwrap_or_default())
    }

    /// The lines that `symbols` take up in the judged commit's file. Empty if that cannot be told.
    pub fn symbol_lines(&self, path: &RepoPath, symbols: &[&str]) -> Vec<RangeInclusive<usize>> {
        let text = self.tip().and_then(|tip| self.text_at(tip, path)).unwrap_or_default();
        Extent::of(Some(self.cache()), path, &text, symbols)
            .map(|extent| extent.lines)
            .unwrap_or_default()
    }

    /// Whether `scope` takes in any of `place` in the file at `path`, or with none, any of the file.
    pub fn governs(&self, scope: &Scope, path: &RepoPath, place: Option<&Place>) -> bool {
        let Some(symbols) = Scope::symbols_in([scope], path) else { return scope.covers(path) };
        let text = self.viewed_text(path);
        let extent =
            |symbols: &[&str]| Extent::of(Some(self.cache()), path, text.as_deref()?, symbols);
        let Some(governed) = extent(&symbols) else { return true };
        match place {
            // Among the files of a glob, most lack the symbol. One that is named may yet get it.
            None => !governed.lines.is_empty() || scope.roots().any(|root| root == path.as_str()),
            Some(Place::Line(line)) => governed.has(*line),
            Some(Place::Symbol(name)) => {
                let asked = extent(&[name]).map(|asked| asked.lines).unwrap_or_default();
                let meets = |own: &RangeInclusive<usize>| {
                    asked.iter().any(|one| one.start() <= own.end() && own.start() <= one.end())
                };
                symbols.iter().any(|symbol| forewarn_syntax::names(symbol, name))
                    || governed.lines.iter().any(meets)
            }
        }
    }
}

pub(crate) fn definitions_in(path: &RepoPath, text: &str) -> Vec<Definition> {
    let parsed = Language::of(path.as_str()).and_then(|language| Parsed::new(language, text));
    parsed.map(|parsed| parsed.definitions()).unwrap_or_default()
}

/// For the refusal of another language.
pub(crate) fn languages() -> String {
    let names: Vec<_> = forewarn_syntax::LANGUAGES.iter().map(|language| language.name).collect();
    format!("the languages that are read are {}", names.join(", "))
}
