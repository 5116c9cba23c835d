//! Markdown as plain text that ends where a sentence does.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::markdown::{Line, without_pasted_codes};

/// What a notice quotes without cutting it.
const MAX_BYTES: usize = 380;
/// Goes before each space in code and after it, so that no sentence ends there.
const IN_CODE: &str = "\u{1f}";
const ABBREVIATIONS: [&str; 12] =
    ["e.g", "i.e", "vs", "cf", "approx", "incl", "no", "z.b", "bzw", "d.h", "ex", "ej"];

/// A paragraph or an item of a list.
#[derive(Default)]
struct Block {
    text: String,
    is_item: bool,
}

/// The running text of `markdown`: no headings, tables, code blocks, pictures or struck-out words.
fn blocks(markdown: &str) -> impl Iterator<Item = Block> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM;
    let (mut blocks, mut hidden, mut items) = (vec![Block::default()], 0, 0);
    for event in Parser::new_ext(markdown, options) {
        let is_hidden = |tag| {
            use TagEnd::{CodeBlock, Heading, Image, Strikethrough, Table};
            matches!(tag, CodeBlock | Heading(_) | Image | Strikethrough | Table)
        };
        let text = match &event {
            Event::Text(text) => text.to_string(),
            Event::Code(code) => code.replace(' ', &format!("{IN_CODE} ")) + IN_CODE,
            Event::InlineHtml(tag) if is_type_parameter(tag) => tag.to_string(),
            Event::SoftBreak | Event::HardBreak => " ".into(),
            Event::Start(tag) => {
                hidden += usize::from(is_hidden(tag.to_end()));
                items += usize::from(*tag == Tag::Item);
                if matches!(tag, Tag::Item | Tag::Paragraph) {
                    blocks.push(Block { text: String::new(), is_item: items > 0 });
                }
                continue;
            }
            Event::End(tag) => {
                hidden -= usize::from(is_hidden(*tag));
                items -= usize::from(*tag == TagEnd::Item);
                continue;
            }
            _ => continue,
        };
        if let Some(block) = blocks.last_mut().filter(|_| hidden == 0) {
            block.text += &text;
        }
    }
    blocks.into_iter().filter(|block| block.text.contains(char::is_alphanumeric))
}

/// `<T>` in `Result<T>` is text, and `<br>` is not.
fn is_type_parameter(tag: &str) -> bool {
    tag.trim_start_matches('<').starts_with(char::is_uppercase)
}

fn tidy(text: &str) -> String {
    // Between letters of scripts without spaces, Markdown leaves emphasis as it is written.
    let text = if text.contains(|c| c > '\u{2e80}') { &text.replace("**", "") } else { text };
    text.replace(IN_CODE, "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One line of Markdown, such as a title, without its markup.
pub(super) fn plain(line: &str) -> String {
    // After a word, nothing opens a list or a heading.
    let text = blocks(&format!("x {line}")).next().map(|block| block.text).unwrap_or_default();
    tidy(text.strip_prefix('x').unwrap_or(&text))
}

/// The first sentence of `text`, and the rest.
fn split_sentence(text: &str) -> (&str, &str) {
    let mut ends =
        text.match_indices(['.', '!', '?', '。', '！', '？']).filter_map(|(at, mark)| {
            let after = text[at + mark.len()..].trim_start_matches(['"', '”', '’', ')']);
            let word = text[..at].rsplit([' ', '(']).next().unwrap_or_default();
            let is_short = ABBREVIATIONS.iter().any(|short| word.eq_ignore_ascii_case(short))
                || (word.len() == at && word.len() <= 2)
                || (word == "etc" && !after.trim_start().starts_with(char::is_uppercase));
            let is_end = !mark.is_ascii() || (after.starts_with(' ') && !is_short);
            is_end.then_some(text.len() - after.len())
        });
    let (sentence, rest) = text.split_at(ends.next().unwrap_or(text.len()));
    (sentence.trim(), rest.trim())
}

/// `sentence` with a full stop. One that is too long is cut between clauses that stand alone.
fn finished(sentence: &str) -> Option<String> {
    let mut sentence = tidy(sentence);
    if sentence.len() >= MAX_BYTES {
        let start = &sentence[..sentence.floor_char_boundary(MAX_BYTES - 1)];
        let end = ["; ", ": ", " — ", " – "].iter().filter_map(|mark| start.rfind(mark)).max();
        sentence.truncate(end?);
    }
    let sentence = sentence.trim_end_matches([':', '：', ';', ',', ' ']);
    let has_stop = !sentence.ends_with("..)")
        && sentence.trim_end_matches(['"', '”', ')']).ends_with(['.', '!', '?', '。', '！', '？']);
    Some(if has_stop { sentence.to_owned() } else { format!("{sentence}.") })
}

/// The start of `lines` as they were written. The opening sentences are within it.
pub(super) fn source(lines: &[Line<'_>]) -> String {
    const MAX_LINES: usize = 60;
    lines
        .iter()
        .take(MAX_LINES)
        .map(|line| without_pasted_codes(line.raw.into()))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The sentence that `markdown` opens with. One that leads into a list takes in its items.
pub(super) fn first(markdown: &str) -> Option<String> {
    let mut blocks = blocks(markdown).peekable();
    while let Some(block) = blocks.next() {
        let (sentence, _) = split_sentence(&block.text);
        if !sentence.ends_with([':', '：']) && !sentence.ends_with(" because") {
            return finished(sentence);
        }
        let mut whole = sentence.to_owned();
        while let Some(item) = blocks.next_if(|next| next.is_item) {
            let item = split_sentence(&item.text).0.trim_end_matches(['.', ';', ',', ':', '。']);
            let joint = if whole.len() == sentence.len() { " " } else { "; " };
            if whole.len() + item.len() > MAX_BYTES * 2 / 3 && joint != " " {
                whole += "; etc";
                break;
            }
            whole = format!("{whole}{joint}{item}");
        }
        // A caption such as `Rules:` states nothing.
        if whole.split_whitespace().count() > 2 {
            return finished(&whole);
        }
    }
    None
}

/// As many whole sentences as fit, from the first paragraph of `markdown`.
pub(super) fn opening(markdown: &str) -> Option<String> {
    let block = blocks(markdown).next()?;
    let (first, mut rest) = split_sentence(&block.text);
    let mut text = finished(first)?;
    while !rest.is_empty() && first.len() < MAX_BYTES {
        let (next, after) = split_sentence(rest);
        if text.len() + next.len() >= MAX_BYTES || next.ends_with(':') {
            break;
        }
        (text, rest) = (format!("{text} {}", finished(next)?), after);
    }
    Some(text)
}
