//! Finding the trailers in a commit message.
//!
//! git and gix see no trailers in a paragraph that has an unindented wrapped line, and look at the
//! last paragraph only. Real histories need more, so the rule is our own.

use serde::{Deserialize, Serialize};

use super::Key;
use crate::git::{ObjectId, Request};
use crate::{Scope, text};

/// What `git cherry-pick -x` appends, among the trailers or below them.
const CHERRY_PICK_LINE: &str = "(cherry picked from commit ";
const LONGEST_KEY: usize = "Invalidated-By ".len();

/// A commit message, taken apart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Message {
    pub subject: String,
    /// In the order written, each value unfolded.
    pub trailers: Vec<(Key, String)>,
    /// Lines above the trailers that would open or name a record if they were among them.
    pub buried: Vec<(Key, String)>,
    /// The trailers of other tools, and mistyped ones.
    #[serde(skip)]
    pub foreign: Vec<(String, String)>,
    /// The messages that a squash quotes and that bear on the records, oldest first. Each has the
    /// reason why its record is only a note, once it has been held to the bar.
    pub squashed: Vec<(Message, Option<String>)>,
    /// The commits that it reverts, once they are known to bear on the records.
    pub reverts: Vec<ObjectId>,
}

/// Whether a line below the subject starts with a key that is `wanted`. Allocates nothing.
pub(crate) fn mentions(message: &[u8], wanted: impl Fn(Key) -> bool) -> bool {
    message.split(|&byte| byte == b'\n').skip(1).any(|line| {
        let line = line.trim_ascii_start();
        let colon = line.iter().take(LONGEST_KEY + 1).position(|&byte| byte == b':');
        colon.and_then(|colon| Key::named(line[..colon].trim_ascii_end())).is_some_and(&wanted)
    })
}

/// The ids that a commit message names in `Honors:` trailers.
pub fn honors(message: &[u8]) -> Vec<String> {
    if !mentions(message, |key| key == Key::Honors) {
        return Vec::new();
    }
    Message::parse(&text::decode(message)).slugs(Key::Honors).map(str::to_owned).collect()
}

/// Whether `word` can name a record.
pub(crate) fn is_slug(word: &str) -> bool {
    !word.is_empty() && !word.contains(|c: char| c == ',' || c.is_whitespace())
}

/// Whether `name` points into an issue tracker, as in the widespread `Resolves: #12`.
pub(crate) fn is_tracker_link(name: &str) -> bool {
    name.contains('#') || name.contains("://")
}

fn split_trailer(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(':')?;
    let name = name.trim_end();
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    let is_spaced = value.is_empty() || value.starts_with(char::is_whitespace);
    let is_trailer = is_name && (is_spaced || Key::named(name).is_some());
    (is_trailer || name == "BREAKING CHANGE").then(|| (name, value.trim()))
}

/// What git itself leaves at the end of a message.
fn is_git_remark(paragraph: &[&str]) -> bool {
    paragraph.iter().all(|line| line.starts_with('#') || line.starts_with(CHERRY_PICK_LINE))
}

/// The line that coding agents put above their `Co-Authored-By`.
fn is_agents_footer(paragraph: &[&str]) -> bool {
    let words = paragraph[0].trim_start_matches(|c: char| !c.is_alphabetic());
    paragraph.len() == 1 && words.starts_with("Generated with ")
}

fn unfold<'a>(paragraph: &[&'a str]) -> Vec<(&'a str, String)> {
    let mut trailers: Vec<(&str, String)> = Vec::new();
    for line in paragraph.iter().filter(|line| !line.starts_with(CHERRY_PICK_LINE)) {
        let is_in_prose =
            trailers.last().and_then(|(name, _)| Key::named(name)).is_some_and(Key::takes_prose);
        // Wrapped prose can begin a line with "reason: …".
        let is_plain_word =
            |name: &str| name.chars().all(char::is_lowercase) && Key::named(name).is_none();
        match split_trailer(line).filter(|(name, _)| !(is_in_prose && is_plain_word(name))) {
            Some((name, value)) => trailers.push((name, value.to_owned())),
            None => {
                if let Some((_, value)) = trailers.last_mut() {
                    value.push_str(if value.is_empty() { "" } else { " " });
                    value.push_str(line.trim());
                }
            }
        }
    }
    trailers
}

fn buried_in(line: &str) -> Option<(Key, String)> {
    let (name, value) = split_trailer(line.trim_start())?;
    let key = Key::named(name).filter(|key| key.opens() || Key::RELATIONS.contains(key))?;
    let names_records = value.split(',').all(|slug| is_slug(slug.trim()));
    (names_records && !is_tracker_link(value)).then(|| (key, value.to_owned()))
}

/// The messages in a squash's default message, oldest first: git's, or GitHub's list.
fn squashed_in(text: &str, has_own_records: bool) -> Vec<String> {
    let text = text.replace("\r\n", "\n");
    if let Some((_, log)) = text.split_once("Squashed commit of the following:\n") {
        let quoted = |entry: &str| {
            let lines = entry.lines().filter(|line| line.is_empty() || line.starts_with("    "));
            lines.map(|line| line.get(4..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
        };
        return log.rsplit("\ncommit ").map(quoted).collect();
    }
    if Request::named_in(text.as_bytes()).is_none() {
        return Vec::new();
    }
    let list = text.split("\n---------\n").next().unwrap_or_default();
    let mut all: Vec<_> = list.split("\n\n* ").skip(1).map(str::to_owned).collect();
    // The trailers of the last are the squash's own.
    all.truncate(all.len().saturating_sub(usize::from(has_own_records && list == text)));
    all
}

impl Message {
    pub fn parse(text: &str) -> Self {
        let mut message = Self::alone(text);
        let has_own_records = Self { buried: Vec::new(), ..message.clone() }.bears_on_records();
        for part in squashed_in(text, has_own_records).iter().map(|part| Self::alone(part)) {
            if part.bears_on_records() {
                message
                    .buried
                    .retain(|line| !part.trailers.contains(line) && !part.buried.contains(line));
                message.squashed.push((part, None));
            }
        }
        message
    }

    fn alone(text: &str) -> Self {
        let lines: Vec<&str> = text.trim_start().lines().collect();
        let paragraphs =
            lines.split(|line| line.trim().is_empty()).filter(|lines| !lines.is_empty());
        let paragraphs: Vec<&[&str]> = paragraphs
            .enumerate()
            .filter(|(at, lines)| *at == 0 || !is_agents_footer(lines))
            .map(|(_, lines)| lines)
            .collect();
        let is_closing = |lines: &[&str]| split_trailer(lines[0]).is_some() || is_git_remark(lines);
        let closing = paragraphs.iter().skip(1).rev().take_while(|lines| is_closing(lines)).count();
        let (body, closing) = paragraphs.split_at(paragraphs.len() - closing);

        let mut message = Self {
            subject: lines.first().map_or("", |line| line.trim()).to_owned(),
            buried: body
                .iter()
                .copied()
                .flatten()
                .skip(1)
                .filter_map(|one| buried_in(one))
                .collect(),
            ..Self::default()
        };
        for (name, value) in closing.iter().flat_map(|paragraph| unfold(paragraph)) {
            match Key::named(name) {
                Some(key) => message.trailers.push((key, value)),
                None => message.foreign.push((name.to_owned(), value)),
            }
        }
        message
    }

    pub fn values(&self, key: Key) -> impl Iterator<Item = &str> {
        let values = self.trailers.iter().filter(move |(one, _)| *one == key);
        values.map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn has(&self, key: Key) -> bool {
        self.values(key).next().is_some()
    }

    /// All that was written under a key that takes prose.
    pub fn prose(&self, key: Key) -> Option<String> {
        self.has(key).then(|| self.values(key).collect::<Vec<_>>().join(" "))
    }

    pub fn slugs(&self, key: Key) -> impl Iterator<Item = &str> {
        self.values(key).flat_map(split_slugs)
    }

    /// The entries of `Scope` or `Caused`.
    pub fn paths(&self, key: Key) -> impl Iterator<Item = &str> {
        self.values(key).flat_map(Scope::split_list).map(|path| path.trim_matches(['`', '"']))
    }

    pub fn alternatives(&self) -> impl Iterator<Item = &str> {
        let all = self.values(Key::Alternatives).flat_map(|list| list.split('|'));
        all.map(str::trim).filter(|alternative| !alternative.is_empty())
    }

    pub fn openers(&self) -> impl Iterator<Item = (Key, &str)> {
        let openers = self.trailers.iter().filter(|(key, _)| key.opens());
        openers.map(|(key, slug)| (*key, slug.as_str()))
    }

    /// The one opener that counts, if its slug is sound.
    pub fn opener(&self) -> Option<(Key, &str)> {
        self.openers().next().filter(|(_, slug)| is_slug(slug))
    }

    /// The `Outcome` written for `slug`. Several go with as many `Resolves`, in order.
    pub fn outcome_of(&self, slug: &str) -> Option<&str> {
        let line = self.values(Key::Resolves).position(|list| split_slugs(list).any(|s| s == slug));
        self.values(Key::Outcome).take(line? + 1).last()
    }

    /// Whether it opens, ends or contests a record, sets the goal, or fails at one of those.
    pub fn bears_on_records(&self) -> bool {
        let names_a_record = |key| self.slugs(key).any(|slug| !is_tracker_link(slug));
        self.openers().next().is_some()
            || !self.squashed.is_empty()
            || self.buried.iter().any(|(key, _)| key.opens())
            || [Key::Goal, Key::Outcome].into_iter().any(|key| self.has(key))
            || [Key::Resolves, Key::Supersedes, Key::Challenges].into_iter().any(names_a_record)
    }
}

fn split_slugs(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c == ',' || c.is_whitespace()).filter(|slug| !slug.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn why(message: &str) -> Option<String> {
        Message::parse(message).prose(Key::Why)
    }

    #[test]
    fn wrapped_values_are_joined_with_or_without_indentation() {
        assert_eq!(why("S\n\nWhy: one\n  two\nthree\nFixes: 4").unwrap(), "one two three");
        assert_eq!(why("S\n\nWhy: for one\nreason: speed").unwrap(), "for one reason: speed");
        assert_eq!(why("S\n\nWhy: see\nhttps://a.example").unwrap(), "see https://a.example");
    }

    #[test]
    fn the_whole_closing_run_of_paragraphs_counts() {
        let message =
            b"S\n\nBody.\n\nHonors: a, b\n\nhonors:c\nCo-Authored-By: X <x@example.com>\n";
        assert_eq!(honors(message), ["a", "b", "c"]);
    }

    #[test]
    fn line_ends_and_a_byte_order_mark_change_nothing() {
        assert_eq!(honors(b"\xef\xbb\xbfS\r\n \r\nHONORS : a \r\n\r\n"), ["a"]);
    }

    #[test]
    fn what_git_appends_hides_no_trailer() {
        for tail in ["(cherry picked from commit abc)", "\n# Conflicts:\n#\ta.rs"] {
            assert_eq!(honors(format!("S\n\nHonors: a\n{tail}\n").as_bytes()), ["a"]);
        }
    }

    #[test]
    fn an_agents_footer_hides_no_trailer() {
        let footer = "🤖 Generated with [An Agent](https://example.com)\n\nCo-Authored-By: A <a@example.com>";
        assert_eq!(honors(format!("S\n\nHonors: a\n\n{footer}\n").as_bytes()), ["a"]);
    }

    #[test]
    fn the_subject_and_quoted_lines_are_no_trailers() {
        for text in ["Honors: a", "S\nHonors: a", "S\n\n    Honors: a", "S\n\nHonors: a\n\nEnd."] {
            assert!(honors(text.as_bytes()).is_empty(), "{text}");
        }
        let squashed = Message::parse("S\n\n* One\n\n    Decision: a\n\n* Two");
        assert_eq!(squashed.buried, [(Key::Decision, "a".to_owned())]);
    }

    #[test]
    fn a_squash_keeps_the_records_of_its_commits() {
        let by_git = "Squashed commit of the following:\n\ncommit 2\nAuthor: A\n\n    Two\n    \n    \
                      Decision: b\n\ncommit 1\nAuthor: A\n\n    One\n\n    Decision: a\n";
        let by_github = "Work (#5)\r\n\r\n* One\r\n\r\nDecision: a\r\n\r\n* Two\r\n\r\nDecision: b";
        let with_credits = format!("{by_github}\n\n---------\n\nCo-authored-by: A <a@example.com>");
        for text in [by_git, by_github, &with_credits] {
            let message = Message::parse(text);
            let all = message.squashed.iter().map(|(part, _)| part).chain([&message]);
            let slugs: Vec<_> = all.filter_map(|one| Some(one.opener()?.1)).collect();
            assert_eq!((slugs, message.buried.len()), (vec!["a", "b"], 0), "{text}");
        }
    }

    #[test]
    fn each_outcome_goes_with_its_resolves() {
        let message = Message::parse(
            "S\n\nResolves: a, b\nOutcome: refuted\nResolves: c\nOutcome: confirmed",
        );
        let outcomes = ["a", "b", "c", "d"].map(|slug| message.outcome_of(slug));
        assert_eq!(outcomes, [Some("refuted"), Some("refuted"), Some("confirmed"), None]);
    }

    #[test]
    fn closing_an_issue_bears_on_no_record() {
        assert!(!Message::parse("S\n\nResolves: #12\nType: fix\nScope: ui").bears_on_records());
    }
}
