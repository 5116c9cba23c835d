//! From a word as it was typed to the paths that it names.

use std::fs;
use std::path::{Path, PathBuf};

use brush_parser::word::{self, TildeExpr, WordPiece, WordPieceWithSource};
use brush_parser::{ParserOptions, ast};
use forewarn_core::hooks::{Change, Edit, SideEffects};
use forewarn_core::{RepoPath, Scope};

use super::text;
use super::walk::{BYTES_PER_STEP, STEPS_PER_WORD, Walk};
use crate::tools;

/// The word parser recurses at each bracket.
const MAX_BRACKETS: usize = 200;
/// Variables that are set from each other could double a word's length at each step.
const MAX_VALUE_BYTES: usize = 4_096;
const MAX_MATCHES: usize = 10_000;
const MAX_PATCH_BYTES: u64 = 1 << 20;

/// A word without its quotes.
#[derive(Clone, Debug, Default)]
pub(super) struct Word {
    pub text: String,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    #[default]
    Literal,
    Glob,
    /// Part of it is known only when the command runs, and stands as it was typed.
    Unknown,
}

impl Word {
    pub fn literal(text: &str) -> Self {
        Self { text: text.to_owned(), certainty: Certainty::Literal }
    }

    pub fn unknown(text: &str) -> Self {
        Self { text: text.to_owned(), certainty: Certainty::Unknown }
    }

    pub fn unquoted(text: &str) -> Self {
        let certainty = if Scope::is_glob(text) { Certainty::Glob } else { Certainty::Literal };
        Self { text: text.to_owned(), certainty }
    }

    /// As text for a file, with a placeholder for each part that cannot be told.
    pub fn visible(&self) -> String {
        match self.certainty {
            Certainty::Unknown => text::without_expansions(&self.text),
            Certainty::Literal | Certainty::Glob => self.text.clone(),
        }
    }

    pub fn push(&mut self, more: &Self) {
        self.text.push_str(&more.text);
        self.certainty = self.certainty.max(more.certainty);
    }
}

/// The parser panics on `~N`, `~+N` and `~-N` where N overflows.
fn has_huge_tilde_number(typed: &str) -> bool {
    let digits = |rest: &str| {
        rest.trim_start_matches(['+', '-']).bytes().take_while(u8::is_ascii_digit).count()
    };
    typed.split('~').skip(1).any(|rest| digits(rest) > usize::MAX.ilog10() as usize)
}

impl Walk {
    /// The arguments that one typed word becomes: braces multiply it, and an unquoted value splits.
    pub(super) fn arguments(&mut self, typed: &ast::Word) -> Vec<Word> {
        let word = self.word(typed);
        let is_bare = !typed.value.contains(['\'', '"', '\\']);
        let words = match word.certainty {
            Certainty::Unknown => vec![word],
            _ if is_bare
                && typed.value.contains('$')
                && word.text.contains(char::is_whitespace) =>
            {
                word.text.split_whitespace().map(Word::unquoted).collect()
            }
            Certainty::Glob if word.text.contains(',') && word.text.len() < MAX_VALUE_BYTES => {
                match Scope::without_braces(&word.text) {
                    Some(all) => all.iter().map(|one| Word::unquoted(one)).collect(),
                    None => vec![Word::unknown(&word.text)],
                }
            }
            Certainty::Glob | Certainty::Literal => vec![word],
        };
        self.spend(words.iter().map(|word| 1 + word.text.len() / BYTES_PER_STEP).sum());
        words
    }

    pub(super) fn word(&mut self, word: &ast::Word) -> Word {
        let typed = word.value.as_str();
        if !self.spend(STEPS_PER_WORD + typed.len() / BYTES_PER_STEP) {
            return Word::unknown("$…");
        }
        if !typed.contains(['\'', '"', '\\', '$', '`', '~']) {
            return Word::unquoted(typed);
        }
        let quoted = typed.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        if let Some(text) = quoted.filter(|text| !text.contains('\'')) {
            return Word::literal(text);
        }
        if typed.matches(['(', '{', '[']).count() > MAX_BRACKETS || has_huge_tilde_number(typed) {
            return Word::unknown(typed);
        }
        match word::parse(typed, &ParserOptions::default()) {
            Ok(pieces) => self.joined(&pieces, typed, Word::unquoted),
            Err(_) => Word::unknown(typed),
        }
    }

    fn joined(
        &mut self,
        pieces: &[WordPieceWithSource],
        typed: &str,
        bare: fn(&str) -> Word,
    ) -> Word {
        let mut whole = Word::default();
        for WordPieceWithSource { piece, start_index, end_index } in pieces {
            let source = typed.get(*start_index..*end_index).unwrap_or_default();
            let part = match piece {
                WordPiece::Text(text) => Some(bare(text)),
                WordPiece::SingleQuotedText(text) => Some(Word::literal(text)),
                WordPiece::AnsiCQuotedText(text) => Some(Word::literal(&text::unescaped(text))),
                WordPiece::EscapeSequence(escape) => escape.strip_prefix('\\').map(Word::literal),
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    Some(self.joined(inner, typed, Word::literal))
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => self.variable("HOME"),
                WordPiece::ParameterExpansion(_) => {
                    self.variable(source.trim_matches(['$', '{', '}']))
                }
                WordPiece::CommandSubstitution(script)
                | WordPiece::BackquotedCommandSubstitution(script) => {
                    let input = self.input.take();
                    let printed = self.captured(|walk| walk.script(script));
                    self.input = input;
                    let printed = printed.filter(|text| !text.contains(text::UNSEEN));
                    printed.map(|text| bare(text.trim_end_matches('\n')))
                }
                WordPiece::TildeExpansion(_) | WordPiece::ArithmeticExpression(_) => None,
            };
            whole.push(&part.unwrap_or_else(|| Word::unknown(source)));
        }
        whole
    }

    pub(super) fn variable(&self, name: &str) -> Option<Word> {
        let folder = match name {
            "HOME" => &self.home,
            "PWD" => &self.folder,
            _ => {
                return self
                    .variables
                    .get(name)
                    .filter(|it| it.text.len() < MAX_VALUE_BYTES)
                    .cloned();
            }
        };
        folder.as_deref().and_then(Path::to_str).map(Word::literal)
    }

    /// The absolute paths that `word` names. `None` if that cannot be told.
    pub(super) fn paths(&mut self, word: &Word) -> Option<Vec<PathBuf>> {
        let typed = Path::new(&word.text);
        let path =
            if typed.is_absolute() { typed.to_owned() } else { self.folder.as_ref()?.join(typed) };
        match word.certainty {
            Certainty::Unknown => None,
            _ if word.text.is_empty() || path.starts_with("/dev/fd") => Some(Vec::new()),
            _ if path.parent() == Some(Path::new("/dev")) => Some(Vec::new()),
            Certainty::Glob => {
                let found = Some(self.matches(&path)).filter(|all| !all.is_empty());
                // Brackets may be part of a new name, as in `app/[id]/page.tsx`.
                found.or_else(|| (!word.text.contains(['*', '?'])).then(|| vec![path]))
            }
            Certainty::Literal => Some(vec![path]),
        }
    }

    pub(super) fn edit(&mut self, path: PathBuf, change: Change) {
        let bytes = match &change {
            Change::Content(text) | Change::Append(text) | Change::Insert(text) => text.len(),
            Change::Sed { script, .. } => script.len(),
            _ => 0,
        };
        if self.spend(path.components().count()) {
            // One text may be of any length, but not be written to file after file.
            self.spend((bytes >> 10).min(MAX_MATCHES));
            tools::add(&mut self.action, Edit { path, change });
        }
    }

    pub(super) fn changes(&mut self, word: &Word, change: &Change) {
        let Some(paths) = self.paths(word) else { return self.may_also(SideEffects::Unknown) };
        for path in paths {
            if self.spend(1) {
                self.edit(path, change.clone());
            }
        }
    }

    pub(super) fn writes(&mut self, word: &Word) {
        self.changes(word, &Change::Unknown);
    }

    pub(super) fn removes(&mut self, word: &Word) {
        self.changes(word, &Change::Remove);
    }

    pub(super) fn reads(&mut self, word: &Word) {
        for path in self.paths(word).into_iter().flatten() {
            if self.spend(path.components().count()) && path.is_file() {
                self.action.reads.push(path);
            }
        }
    }

    /// The text of the file `word`, as the command has left it, if that is named like a patch.
    pub(super) fn patch_in(&mut self, word: &Word) -> Option<String> {
        let is_patch =
            |path: &PathBuf| path.extension().is_some_and(|e| e == "patch" || e == "diff");
        let path = self.paths(word)?.pop().filter(is_patch)?;
        let text = match self.action.edits.iter().rfind(|edit| edit.path == path) {
            Some(Edit { change: Change::Content(text), .. }) => Some(text.clone()),
            Some(_) => None,
            None => {
                fs::metadata(&path)
                    .ok()
                    .filter(|file| file.is_file() && file.len() <= MAX_PATCH_BYTES)?;
                fs::read_to_string(path).ok()
            }
        };
        text.filter(|text| self.spend(text.len() / BYTES_PER_STEP))
    }

    /// The existing paths that `pattern` matches, name by name.
    fn matches(&mut self, pattern: &Path) -> Vec<PathBuf> {
        pattern.iter().fold(vec![PathBuf::new()], |found, name| {
            let name = name.to_string_lossy();
            let glob = Scope::new([name.as_ref()]);
            let fits = |entry: &str| {
                (name.starts_with('.') || !entry.starts_with('.'))
                    && glob.covers(&RepoPath::new(entry))
            };
            let below = |folder: PathBuf| {
                let literal = folder.join(name.as_ref());
                if !self.spend(2) {
                    return Vec::new();
                } else if literal.exists() {
                    return vec![literal];
                }
                let entries = fs::read_dir(folder).into_iter().flatten().flatten();
                let entries = entries.take_while(|_| self.spend(1));
                let entries = entries.filter(|entry| fits(&entry.file_name().to_string_lossy()));
                entries.map(|entry| entry.path()).collect()
            };
            found.into_iter().flat_map(below).take(MAX_MATCHES).collect()
        })
    }
}
