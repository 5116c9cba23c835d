//! Structural patterns, in ast-grep's notation.

use std::ops::Range;

use ast_grep_core::matcher::{MatcherExt, PatternBuilder, PatternNode};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{Language as _, Pattern, PatternError};
use tree_sitter::Node;

use crate::{DEADLINE, Language, Parsed, faults, walk};

/// PHP's own variables, which are spelt like placeholders.
const SUPERGLOBALS: [&str; 9] =
    ["GLOBALS", "_COOKIE", "_ENV", "_FILES", "_GET", "_POST", "_REQUEST", "_SERVER", "_SESSION"];
/// Kinds of node that have no closing sign, so that ast-grep would let any more follow.
const OPEN_ENDED: [&str; 4] = ["dotted_name", "expression_list", "identifier", "namespace_name"];
/// The arguments of a macro are parsed again at each level.
const MAX_MACRO_DEPTH: usize = 8;

/// Code in which `$NAME` stands for any one node, and `$$$` for any number.
#[derive(Debug)]
pub struct CodePattern {
    /// One for each way in which the text can be read or spelt.
    readings: Vec<Pattern>,
    /// No node that lacks this needs a look.
    longest_word: String,
}

impl CodePattern {
    /// `None` unless `text` is one expression, statement, definition or type of `language`.
    pub fn new(language: &'static Language, text: &str) -> Option<Self> {
        let text = text.trim().trim_end_matches(';').trim_end();
        let mut spellings = vec![with_sigil(text, language.sigil)];
        if language.has_two_quotes && text.contains('"') != text.contains('\'') {
            let (given, other) = if text.contains('"') { ('"', "'") } else { ('\'', "\"") };
            spellings.push(spellings[0].replace(given, other));
        }
        let readings: Vec<_> = spellings.iter().flat_map(|one| readings(language, one)).collect();
        let longest_word = fixed_parts(text).first().copied().unwrap_or_default().to_owned();
        (!readings.is_empty()).then_some(Self { readings, longest_word })
    }

    /// The line of each match, counted from 1, in order.
    ///
    /// In a chain of calls all start at the same place, so the line is that of the first fixed
    /// word which comes after a placeholder.
    pub fn lines_in(&self, file: &Parsed) -> Vec<usize> {
        let mut lines = self.lines_within(file, &(0..usize::MAX), 0);
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    fn lines_within(&self, file: &Parsed, bytes: &Range<usize>, depth: usize) -> Vec<usize> {
        let words = file.0.source().match_indices(&self.longest_word);
        let (words, mut lines): (Vec<_>, _) = (words.map(|(at, _)| at).collect(), Vec::new());
        walk(file.root(), |node, ancestors| {
            let next = words.get(words.partition_point(|&at| at < node.start_byte()));
            let has_word = next.is_some_and(|&at| at < node.end_byte());
            if has_word && bytes.contains(&node.start_byte()) {
                let fits = |one: &&Pattern| one.match_node(file.0.adopt(node)).is_some();
                lines
                    .extend(self.readings.iter().find(fits).map(|one| anchor(&one.node, node) + 1));
                let is_macro = |parent: &Node<'_>| parent.kind().starts_with("macro_");
                if node.kind() == "token_tree" && ancestors.last().is_some_and(is_macro) {
                    lines.extend(self.lines_in_macro(file, node, depth).unwrap_or_default());
                }
            }
            has_word
        });
        lines
    }

    /// Rust's grammar leaves the arguments of a macro as tokens, though most are expressions.
    fn lines_in_macro(&self, file: &Parsed, tokens: Node<'_>, depth: usize) -> Option<Vec<usize>> {
        let text = file.text_of(tokens);
        let inside = text.get(1..text.len() - 1).filter(|_| depth < MAX_MACRO_DEPTH)?;
        let (start, end) =
            if text.starts_with('{') { ("fn f() {", "}") } else { ("fn f() {[", "]}") };
        let parsed = Parsed::within(file.0.lang(), &[start, inside, end].concat(), DEADLINE)?;
        let lines =
            self.lines_within(&parsed, &(start.len()..start.len() + inside.len()), depth + 1);
        Some(lines.into_iter().map(|line| line + tokens.start_position().row).collect())
    }
}

/// What `text` is in the first context that it fits and in the language's other roles, and for a
/// call, what else may be meant by it.
fn readings(language: &'static Language, text: &str) -> Vec<Pattern> {
    let read =
        |text: &str| language.contexts.iter().find_map(|one| in_context(language, one, text));
    let mut readings = Vec::from_iter(read(text));
    if let Some(call) = readings.first().cloned() {
        let generic = with_type_arguments(language, text).and_then(|text| read(&text));
        readings.extend(generic.filter(|generic| kind_of(&generic.node) == kind_of(&call.node)));
        readings.extend(without_parentheses(call).filter(|_| language.has_bare_calls));
    }
    // A call has no other role, and `$A | $B` is not meant for a union of types.
    let is_call = text.ends_with(')') && !text.contains('=');
    let has_word =
        fixed_parts(&text.replace(language.sigil, "$")).concat().contains(char::is_alphabetic);
    if readings.is_empty() || !is_call && has_word {
        readings.extend(language.roles.iter().filter_map(|one| in_context(language, one, text)));
    }
    readings
}

fn kind_of(node: &PatternNode) -> Option<u16> {
    match node {
        PatternNode::Terminal { kind_id, .. } | PatternNode::Internal { kind_id, .. } => {
            Some(*kind_id)
        }
        PatternNode::MetaVar { .. } => None,
    }
}

/// `f(a)` as `f<$$$>(a)`.
fn with_type_arguments(language: &Language, text: &str) -> Option<String> {
    let (opening, mut depth) = (language.type_arguments.filter(|_| text.ends_with(')'))?, 0);
    let (callee, arguments) = text.split_at(text.rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    })?);
    let any = with_sigil("$$$", language.sigil);
    callee.ends_with(char::is_alphanumeric).then(|| format!("{callee}{opening}{any}>{arguments}"))
}

/// `puts($$$)` as `puts $$$`. Without the closing sign, only `$$$` can say where the list ends.
fn without_parentheses(mut call: Pattern) -> Option<Pattern> {
    let PatternNode::Internal { children, .. } = &mut call.node else { return None };
    let PatternNode::Internal { children: list, .. } = children.last_mut()? else { return None };
    let [open, .., end, _] = &list[..] else { return None };
    if open.fixed_string() != "(" || !is_ellipsis(end) {
        return None;
    }
    *list = list[1..list.len() - 1].to_vec();
    Some(call)
}

fn is_ellipsis(node: &PatternNode) -> bool {
    use MetaVariable::{MultiCapture, Multiple};
    matches!(node, PatternNode::MetaVar { meta_var: Multiple | MultiCapture(_) })
}

/// Lets a `$$$` after a comma stand for nothing, and makes `os` differ from `os.path`.
fn mend(pattern: &mut PatternNode, parsed: &Parsed, node: Node<'_>) {
    let PatternNode::Internal { kind_id, children } = pattern else { return };
    let text = parsed.text_of(node);
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "_.\\".contains(c));
    if is_plain && OPEN_ENDED.contains(&node.kind()) {
        *pattern = PatternNode::Terminal { text: text.into(), is_named: true, kind_id: *kind_id };
        return;
    }
    let mut cursor = node.walk();
    let nodes = node.children(&mut cursor).filter(|child| !child.is_missing());
    for (child, node) in children.iter_mut().zip(nodes) {
        mend(child, parsed, node);
    }
    children.dedup_by(|next, comma| {
        let is_needless = is_ellipsis(next) && comma.is_trivial() && comma.fixed_string() == ",";
        is_needless.then(|| std::mem::swap(next, comma)).is_some()
    });
}

/// The row at which `node` starts, or where what follows a leading placeholder does.
fn anchor(mut pattern: &PatternNode, mut node: Node<'_>) -> usize {
    use PatternNode::{Internal, MetaVar};
    while let Internal { children, .. } = pattern
        && let (Some(first), Some(start)) = (children.first(), node.child(0))
    {
        if matches!(first, MetaVar { .. }) {
            let mut rest = std::iter::successors(start.next_sibling(), Node::next_sibling);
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
    let is_harmless = |&fault: &Node<'_>| {
        fault.is_missing() && fault.kind() == ";"
            || language.extract_meta_var(parsed.text_of(fault)).is_some()
    };
    let node = parsed.root().named_descendant_for_byte_range(start, end)?;
    let is_whole =
        node.start_byte() == start && node.end_byte() <= end + 1 && node != parsed.root();
    let fits = is_whole && !node.is_extra() && faults(parsed.root()).iter().all(is_harmless);
    let mut pattern = fits.then(|| Pattern::from(parsed.0.adopt(node)))?;
    mend(&mut pattern.node, &parsed, node);
    Some(pattern)
}

/// The length of the placeholder with which `text` starts, if it does.
fn placeholder(text: &str) -> Option<usize> {
    let name = text.trim_start_matches('$');
    let rest =
        name.trim_start_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let is_named = name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && !rest.starts_with(char::is_alphabetic)
        && !SUPERGLOBALS.contains(&&name[..name.len() - rest.len()]);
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
        parts.extend(piece.matches(|c: char| c.is_ascii_punctuation() && !"_\"',;()".contains(c)));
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
