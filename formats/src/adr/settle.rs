//! Accepting or rejecting a proposal: the one change that is ever made to a record.

use forewarn_core::format::{Answer, Refusal};
use forewarn_core::{Checkout, Decision, RepoPath, Status};

use super::markup;
use super::page::Page;
use super::vocabulary::{OwnWords, opening_words, status_of};
use crate::markdown::{Document, edit_file};

pub(super) fn settle(
    checkout: &Checkout,
    proposal: &Decision,
    answer: Answer,
) -> Result<(), Refusal> {
    let path = RepoPath::new(proposal.location.as_ref().map_or("", |at| &at.file));
    edit_file(&checkout.file(&path)?, |document, edits| {
        let lines: Vec<&str> = document.lines.iter().map(|line| line.raw).collect();
        let own = &checkout.settings().adr_statuses;
        let (number, line) = settled(&path, &lines, answer, own).ok_or_else(|| Refusal {
            cause: format!("no single word of {path} makes {} a proposal", proposal.id),
            next_step: "change its status in that file, or move it".into(),
        })?;
        edits.replace(number, line);
        Ok(())
    })
}

/// The line that states the status, with its word replaced, if the record then reads as it should.
fn settled(
    path: &RepoPath,
    lines: &[&str],
    answer: Answer,
    own: &OwnWords,
) -> Option<(usize, String)> {
    let stated = |lines: &[&str]| {
        let text = lines.join("\n");
        let text = markup::markdown(path, text.as_bytes());
        Page::of(&Document::parse(&text), own).status()
    };
    // Such a file has its own words for statuses, which its team's tools check.
    let old = stated(lines).filter(|_| markup::page_beside(path).is_none())?;
    let (word, wanted) = match answer {
        Answer::Ratify => ("Accepted", Status::Active),
        Answer::Reject => ("Rejected", Status::Rejected),
    };
    let written = opening_words(&old.value, own)?;
    let word = match written {
        _ if !written.contains(char::is_uppercase) && written.is_ascii() => word.to_lowercase(),
        _ if !written.contains(char::is_lowercase) && written.is_ascii() => word.to_uppercase(),
        _ => word.to_owned(),
    };
    let line = lines.get(old.line - 1)?.replacen(written, &word, 1);
    let after = [&lines[..old.line - 1], &[line.as_str()], &lines[old.line..]].concat();
    (status_of(&stated(&after)?.value, own) == Some(wanted)).then_some((old.line, line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_status_word_changes_and_keeps_its_letter_case() {
        let accept = |name: &str, text: &str| {
            let lines: Vec<_> = text.lines().collect();
            settled(&RepoPath::new(name), &lines, Answer::Ratify, &OwnWords::new())
        };
        let line = |number, text: &str| Some((number, text.to_owned()));
        assert_eq!(accept("a.md", "---\nstatus: 'draft'\n---"), line(2, "status: 'accepted'"));
        assert_eq!(
            accept("a.md", "# Draft\n## Status\n**In review**, May"),
            line(3, "**Accepted**, May")
        );
        assert_eq!(accept("a.rst", "A\n===\n\n:Status: PROPOSED"), line(4, ":Status: ACCEPTED"));
        assert_eq!(accept("a.md", "# A\nStatus: Proposed | **Draft** | Rejected"), None);
    }
}
