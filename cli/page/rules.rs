//! The team's rule files, such as `AGENTS.md`.

use forewarn_core::analysis::Files;
use forewarn_core::{Checkout, Result};
use forewarn_formats::rule_files::{self, Listed, RuleFile};
use maud::{Markup, html};

use super::Page;
use super::parts::{Block, anchor_in, code, first_few, with_code};
use super::record::{scope_data, text};

/// Those that can be read come first. One that git does not track is not the team's to see.
pub fn shown(checkout: &Checkout, tracked: &Files) -> Result<Vec<RuleFile>> {
    let mut files = rule_files::all(checkout)?;
    files.retain(|file| checkout.view().private || tracked.all().binary_search(&file.path).is_ok());
    files.sort_by_key(|file| file.problem.is_some());
    Ok(files)
}

pub fn section(page: &Page<'_>) -> Option<Markup> {
    let item = |(file, position): (&RuleFile, usize)| {
        let path = file.path.as_str();
        html! {
            li.node.active {
                details id=(anchor_in("rules", path)) data-position=(position)
                    data-status="rule-file" data-scope=(scope_data(&file.scope)) {
                    summary {
                        span.title { (Block(path)) }
                        span.state { @if file.problem.is_some() { "unreadable" } @else { "informs" } }
                        span.meta { span { "for " (Block(&Listed::from(file).reach())) } }
                    }
                    dl {
                        dt { "file" } dd { a href=(page.links.to(path)) rel="noreferrer" { (code(path)) } }
                        @if let Some(problem) = &file.problem { dt { "problem" } dd { (with_code(&problem.message)) } }
                    }
                    div.text.own { (text(page, &file.path, &file.text)) }
                }
            }
        }
    };
    let items = page.rule_files.iter().zip(page.decision_set.decisions.len()..).map(item);
    (!page.rule_files.is_empty()).then(|| {
        html! {
            h2 { "Rule files " span.count { (page.rule_files.len()) } }
            p.meta { span { "Agents are told of these. They flag no file." } }
            (first_few("files", 10, items.collect()))
        }
    })
}
