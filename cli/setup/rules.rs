//! A marked block in a file of instructions for agents, such as `AGENTS.md`.

use forewarn_core::text::without_fenced_code;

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
