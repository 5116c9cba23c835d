//! The flagged files, under the rule that flags them.

use std::cmp::Reverse;

use forewarn_core::staleness::{BranchInFlight, Flag};
use forewarn_core::text::{counted, printable, shell_word};
use maud::{Markup, html};

use super::parts::{Text, anchor, code, day, first_few, link, mention, step};
use super::{Page, ties};
use crate::records::reference;

/// One item per reversal, the one with the most files first, and then one per migration.
pub fn by_rule(page: &Page<'_>) -> Vec<Markup> {
    let mut flags: Vec<&Flag> =
        page.flags.flags.iter().filter(|flag| flag.lines.is_empty()).collect();
    flags.sort_by_key(|flag| (flag.now.source, &flag.now.id, &flag.was.id));
    let mut groups: Vec<_> = flags.chunk_by(|a, b| (&a.now, &a.was) == (&b.now, &b.was)).collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    let unfinished = page.migrations.iter().filter(|one| !one.flags.is_empty()).map(|one| {
        html! {
            li {
                p.title { (link(one.decision.source, &one.decision.id, &one.decision.text)) }
                p.tie { a href="#migrations" { "lines that it forbids" } " are left in " (counted(one.flags.len(), "file")) }
            }
        }
    });
    groups.into_iter().filter_map(|group| item(page, group)).chain(unfinished).collect()
}

/// The work in flight that has yet to learn of a reversal. No worktree's folder is named.
pub fn by_branch(page: &Page<'_>) -> Vec<Markup> {
    let item = |branch: &BranchInFlight| {
        let mut flags: Vec<&Flag> = branch.flags.iter().collect();
        flags.sort_by_key(|flag| (flag.now.source, &flag.now.id));
        html! {
            li {
                p.title { (code(&branch.name)) }
                p.meta { span { "by " (Text(&branch.commit.author)) } span { (day(branch.commit.committed)) } }
                @for group in flags.chunk_by(|a, b| a.now == b.now) {
                    @let now = &group[0].now;
                    p.tie { "changes " (counted(group.len(), "file")) " under " bdi { (link(now.source, &now.id, &now.text)) } }
                    (first_few("paths", 2, group.iter().map(|flag| html! { li { (code(flag.path.as_str())) } }).collect()))
                }
            }
        }
    };
    page.branches.iter().map(item).collect()
}

fn item(page: &Page<'_>, group: &[&Flag]) -> Option<Markup> {
    let [was, now] =
        [&group[0].was, &group[0].now].map(|one| page.decision_set.get(one.source, &one.id));
    let (was, now, files) = (was?, now?, counted(group.len(), "file"));
    let validate = format!("forewarn validate {}", reference(now.source, &now.id));
    let file = |flag: &&Flag| {
        let path = flag.path.as_str();
        html! { li data-path=(printable(path)) data-word=(shell_word(path)) { (code(path)) } }
    };
    Some(html! {
        li data-now=(anchor(now.source, &now.id)) data-validate=(validate) {
            p.title { (link(now.source, &now.id, &now.text)) }
            p.tie {
                @if was.says_the_same_as(now) {
                    (files) " came under it when its scope changed from " (ties::scope(was)) " to " (ties::scope(now))
                } @else {
                    (files) " last changed under " s { (mention(was)) }
                }
            }
            (first_few("paths", 3, group.iter().map(file).collect()))
            (step("Fix and commit each file that breaks the rule. For one that holds", &format!("{validate} PATH")))
        }
    })
}
