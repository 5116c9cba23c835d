//! Structural patterns, in ast-grep's notation.

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{Language as _, Pattern, PatternError};

use crate::{DEADLINE, Language, Parsed, faults};

/// Code in which `$NAME` stands for any one node, and `$$$` for any number.
#[derive(Debug)]
pub struct CodePattern(Vec<Pattern>);

impl CodePattern {
    /// `None` unless `text` is one expression, statement or definition of `language`.
    pub fn new(language: &'static Language, text: &str) -> Option<Self> {
        let text = text.trim().trim_end_matches(';').trim_end();
        let mut spellings = vec![with_sigil(text, language.sigil)];
        if language.has_two_quotes && text.contains('"') != text.contains('\'') {
            let (given, other) = if text.contains('"') { ('"', "'") } else { ('\'', "\"") };
            spellings.push(spellings[0].replace(given, other));
        }
        let read = |text: &String| {
            language.contexts.iter().find_map(|context| in_context(language, context, text))
        };
        let patterns: Vec<_> = spellings.iter().map_while(read).collect();
        (!patterns.is_empty()).then_some(Self(patterns))
    }

    /// The line of each match, counted from 1, in order.
    ///
    /// In a chain of calls all start at the same place, so the line is that of the first fixed
    /// word which comes after a placeholder.
    pub fn lines_in(&self, file: &Parsed) -> Vec<usize> {
        let root = file.0.root();
        let mut lines = Vec::new();
        for pattern in &self.0 {
            lines.extend(
                root.find_all(pattern)
                    .map(|found| anchor(&pattern.node, found.get_inner_node()) + 1),
            );
        }
        lines.sort_unstable();
        lines.dedup();
        lines
    }
}

/// The row at which `node` starts, or where what follows a leading placeholder does.
fn anchor(
    mut pattern: &ast_grep_core::matcher::PatternNode,
    mut node: tree_sitter::Node<'_>,
) -> usize {
    use ast_grep_core::matcher::PatternNode::{Internal, MetaVar};
    while let Internal { children, .. } = pattern
        && let (Some(first), Some(start)) = (children.first(), node.child(0))
    {
        if matches!(first, MetaVar { .. }) {
            let mut rest =
                std::iter::successors(start.next_sibling(), tree_sitter::Node::next_sibling);
            return rest.find(|next| !next.is_extra()).unwrap_or(start).start_position().row;
        }
        (pattern, node) = (first, start);
    }
    node.start_position().row
}

fn in_context(language: &'static Language, context: &str, text: &str) -> Option<Pattern> {
    let (start, end) = context.find('@').map(|start| (start, start + text.len()))?;
    let parsed = Parsed::within(language, &context.replacen('@', text, 1), DEADLINE)?;
    // A placeholder may stand where the grammar wants a statement.
    let is_harmless = |&fault: &tree_sitter::Node<'_>| {
        fault.is_missing() && fault.kind() == ";"
            || language.extract_meta_var(parsed.text_of(fault)).is_some()
    };
    let node = parsed.root().named_descendant_for_byte_range(start, end)?;
    let is_whole =
        node.start_byte() == start && node.end_byte() <= end + 1 && node != parsed.root();
    let fits = is_whole && !node.is_extra() && faults(parsed.root()).iter().all(is_harmless);
    fits.then(|| Pattern::from(parsed.0.adopt(node)))
}

/// The length of the placeholder with which `text` starts, if it does.
fn placeholder(text: &str) -> Option<usize> {
    let name = text.trim_start_matches('$');
    let rest =
        name.trim_start_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let is_named = name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && !rest.starts_with(char::is_alphabetic);
    let sigils = text.len() - name.len();
    (sigils == 3 || sigils > 0 && is_named).then_some(text.len() - rest.len())
}

/// `text` in pieces, each with whether it is a placeholder.
fn pieces(mut text: &str) -> impl Iterator<Item = (&str, bool)> {
    std::iter::from_fn(move || {
        let next = || {
            text.match_indices('$').map(|(at, _)| at).find(|&at| placeholder(&text[at..]).is_some())
        };
        let length = placeholder(text);
        let (piece, rest) = text.split_at(length.or_else(next).unwrap_or(text.len()));
        text = rest;
        (!piece.is_empty()).then_some((piece, length.is_some()))
    })
}

fn with_sigil(text: &str, sigil: char) -> String {
    let spelt = |(piece, is_placeholder): (&str, bool)| {
        if is_placeholder { piece.replace('$', &sigil.to_string()) } else { piece.to_owned() }
    };
    pieces(text).map(spelt).collect()
}

/// The words and signs of a pattern that are in every file that it matches, the longest first.
pub fn fixed_parts(pattern: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut parts = Vec::new();
    for (piece, _) in pieces(pattern).filter(|(_, is_placeholder)| !is_placeholder) {
        parts.extend(piece.split(|c| !is_word(c)).filter(|word| !word.is_empty()));
        parts.extend(piece.matches(|c: char| c.is_ascii_punctuation() && !"_\"',;".contains(c)));
    }
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    parts
}

impl ast_grep_core::Language for &'static Language {
    fn expando_char(&self) -> char {
        self.sigil
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.get_ts_language().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.get_ts_language().field_id_for_name(field).map(std::num::NonZero::get)
    }

    fn build_pattern(&self, builder: &PatternBuilder<'_>) -> Result<Pattern, PatternError> {
        builder.build(|text| StrDoc::try_new(text, *self))
    }
}

impl LanguageExt for &'static Language {
    fn get_ts_language(&self) -> tree_sitter::Language {
        (self.grammar)()
    }
}
