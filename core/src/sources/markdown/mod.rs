//! Markdown fields, sections, status words and edits, for every format that is Markdown.
