//! `.rst` and `.adoc` pages as Markdown, line for line, so that one reader serves all three
//! and its line numbers are the file's.

use std::borrow::Cow;

use forewarn_core::{RepoPath, text};
use unicode_normalization::{UnicodeNormalization, is_nfc};

const FENCE: &str = "~~~~";
/// A Kubernetes proposal keeps its fields in this file, and its text in a page beside it.
const FIELDS_FILE: &str = "kep.yaml";

/// The language of a page.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Markup {
    Markdown,
    Rst,
    AsciiDoc,
    /// Front matter alone, which gains a line above it.
    Fields,
}

fn split(name: &str) -> Option<(&str, Markup)> {
    let (stem, extension) = name.rsplit_once('.')?;
    if name == FIELDS_FILE {
        return Some((stem, Markup::Fields));
    }
    let is = |known: &[&str]| known.iter().any(|one| extension.eq_ignore_ascii_case(one));
    let known: [(&[&str], _); 3] = [
        (&["md", "mdx", "markdown"], Markup::Markdown),
        (&["rst"], Markup::Rst),
        (&["adoc", "asciidoc"], Markup::AsciiDoc),
    ];
    known.into_iter().find(|(extensions, _)| is(extensions)).map(|(_, markup)| (stem, markup))
}

/// The name of a page without its extension; `None` for any other file.
pub(super) fn page_stem(name: &str) -> Option<&str> {
    split(name).map(|(stem, _)| stem)
}

/// If the file at `path` holds only a record's fields, the page that holds its text.
pub(super) fn page_beside(path: &RepoPath) -> Option<RepoPath> {
    (path.name() == FIELDS_FILE).then(|| path.parent().join("README.md")).flatten()
}

/// The page at `path` as Markdown.
pub(super) fn markdown<'a>(path: &RepoPath, bytes: &'a [u8]) -> Cow<'a, str> {
    let mut text = text::decode(bytes);
    if !text.is_ascii() && !is_nfc(&text) {
        text = Cow::Owned(text.nfc().collect());
    }
    let convert = match split(path.name()) {
        Some((_, Markup::Rst)) => from_rst,
        Some((_, Markup::AsciiDoc)) => from_asciidoc,
        Some((_, Markup::Fields)) => from_fields,
        _ if text.starts_with("+++") => from_toml_front_matter,
        _ => return text,
    };
    let lines: Vec<&str> = crate::markdown::lines_of(&text).map(str::trim_end).collect();
    Cow::Owned(convert(&lines).join("\n"))
}

fn from_fields(lines: &[&str]) -> Vec<String> {
    let keys = lines.iter().map(|&line| if line == "---" { "" } else { line });
    ["---"].into_iter().chain(keys).chain(["---", ""]).map(str::to_owned).collect()
}

fn from_toml_front_matter(lines: &[&str]) -> Vec<String> {
    let end = lines.iter().skip(1).position(|line| *line == "+++").map_or(0, |at| at + 2);
    let as_yaml = |line: &&str| match line.split_once('=') {
        Some((key, value)) => format!("{}: {}", key.trim(), value.trim()),
        None => if *line == "+++" { "---" } else { "" }.to_owned(),
    };
    lines[..end].iter().map(as_yaml).chain(lines[end..].iter().map(|&line| line.into())).collect()
}

/// The mark that `line` repeats, if it holds nothing else.
fn repeated(line: &str) -> Option<char> {
    let mark = line.chars().next().filter(char::is_ascii_punctuation)?;
    (line.len() >= 3 && line.chars().all(|c| c == mark)).then_some(mark)
}

/// `:Status: Accepted` as `Status: Accepted`.
fn field(line: &str) -> Option<&str> {
    let rest = line.strip_prefix(':')?;
    let (_, value) = rest.split_once(':')?;
    (value.is_empty() || value.starts_with([' ', '\t'])).then_some(rest)
}

fn from_rst(lines: &[&str]) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut out: Vec<String> = Vec::new();
    let (mut styles, mut in_table) = (Vec::new(), false);
    while let Some(&line) = lines.get(out.len()) {
        let (at, text) = (out.len(), line.trim());
        let below = &lines[at + 1..];
        let directive = text.strip_prefix(".. ").map(|rest| rest.split_once("::"));
        let is_code = match directive {
            Some(Some((name, _))) => name.contains("code") || name == "raw",
            Some(None) => false,
            None => text.ends_with("::") && repeated(text).is_none(),
        };
        if is_code || directive == Some(None) {
            let is_inside = |next: &&&str| next.is_empty() || indent(next) > indent(line);
            let mut block: Vec<String> =
                below.iter().take_while(is_inside).map(|&next| next.into()).collect();
            let lead = if directive.is_some() { "" } else { text.strip_suffix(':').unwrap_or("") };
            match &mut block[..] {
                [first, .., last] if is_code && last.is_empty() => {
                    (*first, *last) = (FENCE.into(), FENCE.into());
                }
                all => all.fill(String::new()),
            }
            out.push(rst_inline(lead));
            out.extend(block);
            continue;
        }
        let underline = below.first().and_then(|next| repeated(next));
        let is_title = !text.is_empty() && repeated(text).is_none() && !in_table;
        let is_border = |mark| text.contains(mark) && text.chars().all(|c| "=-+ ".contains(c));
        out.push(if let Some(mark) = underline.filter(|_| is_title) {
            let style = (mark, at > 0 && repeated(lines[at - 1]) == underline);
            if !styles.contains(&style) {
                styles.push(style);
            }
            let level = styles.iter().take_while(|one| **one != style).count().min(5) + 1;
            format!("{} {}", "#".repeat(level), rst_inline(text))
        } else if is_border("= ") {
            in_table = below.first().is_some_and(|next| !next.is_empty());
            String::new()
        } else if is_border("+=") {
            "|---|".into()
        } else if is_border("+-") || repeated(text).is_some() {
            String::new()
        } else if in_table {
            let cells: Vec<_> = text.split("  ").filter(|cell| !cell.is_empty()).collect();
            format!("| {} |", rst_inline(&cells.join(" | ")))
        } else if let Some(Some((_, argument))) = directive {
            rst_inline(argument.trim())
        } else if let Some(label) = text.strip_prefix("* - ") {
            // The first cell of a row of a `list-table`.
            format!("{}:", rst_inline(label))
        } else {
            let item = text.strip_prefix("#. ").map(|item| format!("1. {item}"));
            rst_inline(item.as_deref().or(field(text)).unwrap_or(text))
        });
    }
    out
}

/// Turns `` `text <target>`_ `` and `` :doc:`target` `` into links, and drops other roles.
fn rst_inline(line: &str) -> String {
    let line = line.replace("``", "\0");
    let (mut out, mut rest) = (String::new(), line.as_str());
    while let Some((before, (inner, after))) =
        rest.split_once('`').and_then(|(before, rest)| Some((before, rest.split_once('`')?)))
    {
        let role = before.strip_suffix(':').and_then(|before| before.rsplit_once(':'));
        let role = role.filter(|(_, role)| !role.contains(' '));
        let (before, role) = role.unwrap_or((before, ""));
        let titled = inner.strip_suffix('>').and_then(|inner| inner.rsplit_once('<'));
        let (label, target) = titled.unwrap_or((inner, inner));
        out += before;
        let shown = match role {
            "doc" => format!("[{}]({target}.rst)", label.trim()),
            "" if titled.is_some() => format!("[{}]({target})", label.trim()),
            "pep" | "rfc" => format!("{} {label}", role.to_uppercase()),
            _ => label.trim().to_owned(),
        };
        out += &shown;
        rest = after.trim_start_matches('_');
    }
    (out + rest).replace('\0', "`")
}

fn from_asciidoc(lines: &[&str]) -> Vec<String> {
    let mut open: Option<&str> = None;
    let convert = |(at, &line): (usize, &&'_ str)| {
        let is_comment = |delimiter: &str| delimiter.starts_with('/');
        let fence = |delimiter: &str| if is_comment(delimiter) { "" } else { FENCE }.to_owned();
        if let Some(delimiter) = open {
            open = open.filter(|_| line != delimiter);
            return match open {
                None => fence(delimiter),
                Some(_) if is_comment(delimiter) => String::new(),
                Some(_) => line.to_owned(),
            };
        }
        if let Some(mark) = repeated(line).filter(|_| line.len() >= 4) {
            let above = at.checked_sub(1).map_or("", |above| lines[above]);
            let is_underline = above.starts_with(char::is_alphanumeric)
                && above.chars().count().abs_diff(line.len()) <= 1;
            if is_underline && "=-".contains(mark) {
                return line.to_owned();
            }
            open = "-./".contains(mark).then_some(lines[at]);
            return open.map(fence).unwrap_or_default();
        }
        let title = line.trim_start_matches('=');
        let is_attribute_list = line.starts_with('[') && line.ends_with(']');
        if title.len() < line.len() && title.starts_with(' ') {
            format!("{}{}", "#".repeat(line.len() - title.len()), asciidoc_inline(title))
        } else if is_attribute_list || line.starts_with("//") || line.starts_with("|==") {
            String::new()
        } else if let Some(term) = line.strip_suffix("::") {
            format!("###### {term}")
        } else {
            asciidoc_inline(&field(line).unwrap_or(line).replacen(":: ", ": ", 1))
        }
    };
    lines.iter().enumerate().map(convert).collect()
}

/// Turns `xref:target[text]`, `link:target[text]` and `<<target,text>>` into links.
fn asciidoc_inline(line: &str) -> String {
    let (mut out, mut rest) = (String::new(), line);
    while let Some((before, inner, after)) = rest.split_once('[').and_then(|(before, rest)| {
        rest.split_once(']').map(|(inner, after)| (before, inner, after))
    }) {
        let (lead, word) = before.split_at(before.rfind([' ', '(', '|']).map_or(0, |at| at + 1));
        let named = word.strip_prefix("xref:").or(word.strip_prefix("link:"));
        let shown = match named.or(word.starts_with("http").then_some(word)) {
            Some(target) => format!("{lead}[{inner}]({target})"),
            None => format!("{before}[{inner}]"),
        };
        out += &shown;
        rest = after;
    }
    let line = out + rest;
    let mut pieces = line.split("<<");
    let first = pieces.next().map(str::to_owned);
    let linked = pieces.map(|piece| {
        let Some((inner, after)) = piece.split_once(">>") else { return format!("<<{piece}") };
        let (target, label) = inner.split_once(',').unwrap_or((inner, inner));
        format!("[{}]({target}){after}", label.trim())
    });
    first.into_iter().chain(linked).collect()
}
