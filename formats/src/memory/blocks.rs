//! The marked parts of a recap or a rollup. Text outside them is somebody's own, and stays.

use std::collections::BTreeMap;

use forewarn_core::RepoPath;

use super::MemoryError;
use crate::markdown::{Document, Edits, lines_of};

/// The text between two marks, and the lines of the marks.
pub(super) struct Block {
    pub text: String,
    begin: usize,
    end: usize,
}

/// Blocks by name.
pub(super) type Blocks = BTreeMap<String, Block>;

fn end_mark(name: &str) -> String {
    format!("<!-- end {name} -->")
}

/// `text` as a block called `name` holds it: with `\n` between lines, and unable to end it early.
pub(super) fn content(name: &str, text: &str) -> String {
    let lines: Vec<&str> = lines_of(text).map(|line| line.trim_end_matches(['\r', '\n'])).collect();
    let content = lines.join("\n").replace(&end_mark(name), &format!("<!-- (end {name}) -->"));
    content.trim_matches('\n').to_owned()
}

fn marked(name: &str, content: &str) -> String {
    format!("<!-- begin {name} -->\n\n{content}\n\n{}", end_mark(name))
}

/// The outermost blocks of `file`.
pub(super) fn read(document: &Document<'_>, file: &RepoPath) -> Result<Blocks, MemoryError> {
    let mut blocks = Blocks::new();
    let mut rest = document.lines.as_slice();
    while let Some((line, below)) = rest.split_first() {
        rest = below;
        let name =
            line.raw.trim().strip_prefix("<!-- begin ").and_then(|name| name.strip_suffix(" -->"));
        let Some(name) = name else { continue };
        let mark = end_mark(name);
        let length = below.iter().position(|line| line.raw.trim() == mark);
        let open = || MemoryError::OpenBlock { file: file.to_string(), line: line.number };
        let length = length.ok_or_else(open)?;
        let lines: Vec<&str> = below[..length].iter().map(|line| line.raw).collect();
        let text = lines.join("\n").trim_matches('\n').to_owned();
        blocks
            .insert(name.to_owned(), Block { text, begin: line.number, end: below[length].number });
        rest = &below[length + 1..];
    }
    Ok(blocks)
}

/// Makes the block `name` hold `content`. A new one goes before the first with a later name.
pub(super) fn put(blocks: &Blocks, name: &str, content: &str, edits: &mut Edits) {
    let block = marked(name, content);
    match blocks.range(name.to_owned()..).next() {
        Some((same, old)) if same == name => {
            if old.text != content {
                edits.replace_lines(old.begin..=old.end, block);
            }
        }
        Some((_, later)) if later.begin > 1 => edits.insert_after(later.begin - 1, block + "\n"),
        _ => edits.append(format!("\n{block}")),
    }
}
