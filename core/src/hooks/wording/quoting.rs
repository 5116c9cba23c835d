//! Other people's words and names, as bounded data on one line.

use crate::hooks::budget::MAX_JUDGED;
pub(super) use crate::text::{bounded, quoted};
use crate::{Decision, RepoPath, Source, text};

const MAX_NAME_BYTES: usize = 500;

/// A path or an id as one word, which is also safe in a command.
pub(super) fn word(name: &str) -> String {
    // Nothing is trimmed or dropped, since a command must get the very name.
    let kept = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
    let mark = if kept.len() < name.len() { "…" } else { "" };
    text::shell_word(&format!("{kept}{mark}")).into_owned()
}

/// A record that states only its day is dated to that day's first instant, which is no time to tell.
pub(super) fn minute(at: jiff::Timestamp) -> String {
    if at.as_second() % (24 * 60 * 60) == 0 {
        return at.strftime("%Y-%m-%d").to_string();
    }
    at.strftime("%Y-%m-%d at %H:%M UTC").to_string()
}

/// How commands name a decision.
pub(super) fn reference(decision: &Decision) -> String {
    word(&decision.id.reference(decision.source))
}

/// The rule in quotes, and what it is called.
pub(super) fn cited(decision: &Decision, max_bytes: usize) -> String {
    let rule = quoted(&decision.text, max_bytes);
    if let Some(citation) = decision.source.format().citation(&word(decision.id.as_str())) {
        return format!("{rule} {citation}");
    }
    let is_private = decision.source == Source::Private;
    let caution = if is_private { ", private: keep it out of files and commits" } else { "" };
    format!("{rule} ({}{caution})", reference(decision))
}

/// As many of `paths` as fit, each as a word, and words for any that are left over.
pub(super) fn fitting<'a>(
    paths: impl IntoIterator<Item = &'a RepoPath>,
    max_bytes: usize,
) -> (Vec<String>, Option<String>) {
    let (mut words, mut bytes, mut left_over) = (Vec::new(), 0, 0);
    for path in paths {
        if !words.is_empty() && bytes + path.as_str().len() > max_bytes {
            left_over += 1;
            continue;
        }
        let guard = if path.as_str().starts_with('-') { "./" } else { "" };
        words.push(word(&format!("{guard}{path}")));
        bytes += words.last().map_or(0, String::len) + 2;
    }
    let is_sample = words.len() + left_over >= MAX_JUDGED;
    let more =
        if is_sample { "many more files".into() } else { text::counted(left_over, "more file") };
    (words, (is_sample || left_over > 0).then_some(more))
}

/// `a, b and 3 more files`.
pub(super) fn listed<'a>(
    paths: impl IntoIterator<Item = &'a RepoPath>,
    max_bytes: usize,
) -> String {
    match fitting(paths, max_bytes) {
        (words, None) => words.join(", "),
        (words, Some(more)) => format!("{} and {more}", words.join(", ")),
    }
}

/// Hosts wrap a notice in tags, which nothing in it may close.
pub(super) fn escape_tags(notice: &str) -> String {
    notice.replace("</", "<\\/")
}
