//! From a word as it was typed to the paths that it names.

use std::fs;
use std::path::{Path, PathBuf};

use brush_parser::word::{self, TildeExpr, WordPiece, WordPieceWithSource};
use brush_parser::{ParserOptions, ast};
use forewarn_core::hooks::SideEffects;
use forewarn_core::{RepoPath, Scope};

use super::walk::Walk;

/// The word parser recurses at each bracket.
const MAX_BRACKETS: usize = 200;
/// Variables that are set from each other could double a word's length at each step.
const MAX_VALUE_BYTES: usize = 4_096;
const MAX_MATCHES: usize = 10_000;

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

    fn push(&mut self, more: &Self) {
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
        match word.certainty {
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
        }
    }

    pub(super) fn word(&mut self, word: &ast::Word) -> Word {
        let typed = word.value.as_str();
        if !typed.contains(['\'', '"', '\\', '$', '`', '~']) {
            return Word::unquoted(typed);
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
                WordPiece::AnsiCQuotedText(text) => Some(Word::literal(&text.replace("\\n", "\n"))),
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
                    self.script(script);
                    None
                }
                WordPiece::TildeExpansion(_) | WordPiece::ArithmeticExpression(_) => None,
            };
            whole.push(&part.unwrap_or_else(|| Word::unknown(source)));
        }
        whole
    }

    fn variable(&self, name: &str) -> Option<Word> {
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
    pub(super) fn paths(&self, word: &Word) -> Option<Vec<PathBuf>> {
        let typed = Path::new(&word.text);
        let path =
            if typed.is_absolute() { typed.to_owned() } else { self.folder.as_ref()?.join(typed) };
        match word.certainty {
            Certainty::Unknown => None,
            _ if word.text.is_empty() || path.starts_with("/dev/fd") => Some(Vec::new()),
            _ if path.parent() == Some(Path::new("/dev")) => Some(Vec::new()),
            Certainty::Glob => {
                let found = Some(matches(&path)).filter(|all| !all.is_empty());
                // Brackets may be part of a new name, as in `app/[id]/page.tsx`.
                found.or_else(|| (!word.text.contains(['*', '?'])).then(|| vec![path]))
            }
            Certainty::Literal => Some(vec![path]),
        }
    }

    pub(super) fn writes(&mut self, word: &Word) {
        match self.paths(word) {
            Some(paths) => self.action.writes.extend(paths),
            None => self.may_also(SideEffects::Unknown),
        }
    }

    pub(super) fn removes(&mut self, word: &Word) {
        let known = self.action.writes.len();
        self.writes(word);
        self.action.removals.extend_from_slice(&self.action.writes[known..]);
    }

    pub(super) fn reads(&mut self, word: &Word) {
        let files = self.paths(word).into_iter().flatten().filter(|path| path.is_file());
        self.action.reads.extend(files);
    }
}

/// The existing paths that `pattern` matches, name by name.
fn matches(pattern: &Path) -> Vec<PathBuf> {
    pattern.iter().fold(vec![PathBuf::new()], |found, name| {
        let name = name.to_string_lossy();
        let glob = Scope::new([name.as_ref()]);
        let fits = |entry: &str| {
            (name.starts_with('.') || !entry.starts_with('.')) && glob.covers(&RepoPath::new(entry))
        };
        let below = |folder: PathBuf| {
            let literal = folder.join(name.as_ref());
            if literal.exists() {
                return vec![literal];
            }
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            let entries = entries.filter(|entry| fits(&entry.file_name().to_string_lossy()));
            entries.map(|entry| entry.path()).collect()
        };
        found.into_iter().flat_map(below).take(MAX_MATCHES).collect()
    })
}
