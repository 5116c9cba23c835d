//! A marked block in a file of instructions for agents, such as `AGENTS.md`.

use forewarn_formats::pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::marked::{self, Markers};
use super::plan::Part;

/// The lines between `<!-- NAME -->` and `<!-- /NAME -->`.
pub struct Block<'a> {
    /// Such as `forewarn:rules`.
    pub name: &'a str,
    pub text: &'a str,
}

impl Block<'_> {
    fn markers(&self) -> Markers {
        Markers {
            open: format!("<!-- {} -->", self.name),
            close: format!("<!-- /{} -->", self.name),
        }
    }
}

/// What a Markdown formatter leaves alone: not line breaks, bullets, table rules or escapes.
fn words(markdown: &str) -> impl Iterator<Item = String> {
    let is_layout = |word: &str| word.chars().all(|character| "-*+:".contains(character));
    markdown
        .split(|character: char| character.is_whitespace() || character == '|')
        .filter(move |word| !is_layout(word))
        .map(|word| word.replace(['\\', '*', '_'], ""))
}

/// `markdown` with each closed code fence blanked out, so that places in both are the same.
fn without_fenced_code(markdown: &str) -> String {
    let mut prose = markdown.to_owned();
    for (event, place) in Parser::new(markdown).into_offset_iter() {
        let code = &markdown[place.clone()];
        let is_fence = |line: &str| {
            line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~")
        };
        if matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))))
            && code.lines().skip(1).last().is_some_and(is_fence)
        {
            let blank: String =
                code.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
            prose.replace_range(place, &blank);
        }
    }
    prose
}

impl Part for Block<'_> {
    fn add(&self, text: &str) -> Result<String, String> {
        let markers = self.markers();
        // Markdown formatters want an empty line on the inner side of each marker.
        let block = markers.around(&format!("\n{}\n\n", self.text.trim()), text);
        Ok(match markers.find(&without_fenced_code(text))? {
            Some(range) if words(&text[range.clone()]).eq(words(&block)) => text.to_owned(),
            Some(range) => marked::spliced(text, range, &block),
            None => marked::appended(text, &block),
        })
    }

    fn remove(&self, text: &str) -> Result<String, String> {
        let mut text = text.to_owned();
        while let Some(range) = self.markers().find(&without_fenced_code(&text))? {
            text = marked::cut(&text, range);
        }
        Ok(text)
    }
}
