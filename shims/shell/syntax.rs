//! From a script's text to its syntax tree, around what the parser cannot take.

use std::ops::Range;

use brush_parser::{ParserOptions, Token, TokenizerOptions, ast};

use super::documents::documents_in;
use super::words::Word;

/// The parser recurses at each of these, so their number bounds its depth.
const MAX_OPENERS: usize = 500;
const OPENERS: [&str; 12] =
    ["(", "{", "!", "[[", "if", "elif", "for", "while", "until", "case", "function", "coproc"];
/// Starts the name of the made-up file that a here-document is read from. No command holds a NUL.
const DOCUMENT: &str = "\0document";
/// Stands for a `<` that the tokenizer might take for part of a `<<`.
const MASK: &str = "\0less";

/// The texts of here-documents, each to be fed to a command once.
#[derive(Default)]
pub(super) struct Documents(Vec<Word>);

impl Documents {
    /// The text that a command reads from `file`, if that stands for a here-document.
    pub fn take(&mut self, file: &ast::Word) -> Option<Word> {
        let number: usize = file.value.strip_prefix(DOCUMENT)?.parse().ok()?;
        self.0.get_mut(number).map(|text| std::mem::replace(text, Word::unknown("")))
    }

    /// `script` with each here-document turned into the reading of a made-up file.
    fn lift_out_of(&mut self, script: &str) -> Option<String> {
        let mut cuts: Vec<(Range<usize>, String)> = Vec::new();
        for document in documents_in(script)? {
            let is_quoted = script[document.opener.clone()].contains(['\'', '"', '\\']);
            cuts.push((document.opener, format!("<{DOCUMENT}{} ", self.0.len())));
            cuts.push((document.text.start..document.end, String::new()));
            let tabs: &[char] = if document.drops_tabs { &['\t'] } else { &[] };
            let lines = script[document.text].split_inclusive('\n');
            let text: String = lines.map(|line| line.trim_start_matches(tabs)).collect();
            let is_expanded = !is_quoted && text.contains(['$', '`']);
            self.0.push(if is_expanded { Word::unknown(&text) } else { Word::literal(&text) });
        }
        cuts.sort_by_key(|(place, _)| place.start);
        let (mut code, mut kept_from) = (String::new(), 0);
        for (place, replacement) in cuts {
            code.extend([&script[kept_from..place.start], &replacement]);
            kept_from = place.end;
        }
        Some(code + &script[kept_from..])
    }
}

/// `None` for a script that is invalid, or too long or too deeply nested to parse safely.
pub(super) fn parse(script: &str, documents: &mut Documents) -> Option<ast::Program> {
    let code = masked(&documents.lift_out_of(script)?);
    let is_expansion = |pair: &&[u8]| pair[0] == b'$' && b"({[".contains(&pair[1]);
    if code.as_bytes().windows(2).filter(is_expansion).count() > MAX_OPENERS {
        return None;
    }
    let mut tokens =
        brush_parser::uncached_tokenize_str(&code, &TokenizerOptions::default()).ok()?;
    let is_opener = |token: &&Token| OPENERS.contains(&token.to_str());
    if tokens.iter().filter(is_opener).count() > MAX_OPENERS {
        return None;
    }
    if tokens.iter().any(|token| has_deep_index(token.to_str())) {
        return None;
    }
    unmask(&mut tokens)?;
    quote_false_descriptors(&mut tokens);
    brush_parser::parse_tokens(&tokens, &ParserOptions::default()).ok()
}

/// The parser tries any `name[…` as an assignment, and recurses at each bracket in the index.
fn has_deep_index(word: &str) -> bool {
    let index = word.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    index.starts_with('[') && index.matches(['[', '(', '{']).count() > MAX_OPENERS
}

/// Leaves the tokenizer no `<<`, wherever it thinks that the quotes are. `<` and `<<<` stay.
fn masked(code: &str) -> String {
    let (mut masked, mut rest) = (String::new(), code);
    while let Some(start) = rest.find('<') {
        let (before, after) = (&rest[..start], rest[start..].trim_start_matches('<'));
        let count = rest.len() - before.len() - after.len();
        let is_whole = count == 1 || (count == 3 && !before.ends_with('\\'));
        let sign = if is_whole && !after.starts_with("\\\n") { "<" } else { MASK };
        masked.extend([before, &sign.repeat(count)]);
        rest = after;
    }
    masked + rest
}

/// `None` for a bare `<<`: that is a here-document which was missed, and its text is no code.
fn unmask(tokens: &mut [Token]) -> Option<()> {
    for token in tokens {
        if let Token::Word(word, _) = token
            && let Some((before, _)) = word.split_once(MASK)
        {
            if !before.contains(['\'', '"', '$', '`', '\\']) {
                return None;
            }
            *word = word.replace(MASK, "<");
        }
    }
    Some(())
}

/// In `echo 99999999999>f` the number is a plain word, but the parser panics on it.
fn quote_false_descriptors(tokens: &mut [Token]) {
    for next in 1..tokens.len() {
        if let [Token::Word(word, _), Token::Operator(operator, _)] = &mut tokens[next - 1..=next]
            && operator.starts_with(['<', '>'])
            && word.bytes().all(|byte| byte.is_ascii_digit())
            && word.parse::<ast::IoFd>().is_err()
        {
            *word = format!("'{word}'");
        }
    }
}
