//! The team's rule files, such as `AGENTS.md`.

use forewarn_formats::rule_files::{Listed, RuleFile};
use maud::{Markup, html};

use super::Page;
use super::parts::{Block, anchor_in, code, first_few, with_code};
use super::record::{scope_data, text};

pub fn section(page: &Page<'_>) -> Option<Markup> {
    let item = |file: &RuleFile| {
        let path = file.path.as_str();
        html! {
            li.node.active {
                details id=(anchor_in("rules", path)) data-status="rule-file" data-scope=(scope_data(&file.scope)) {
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
    (!page.rule_files.is_empty()).then(|| {
        html! {
            h2 { "Rule files " span.count { (page.rule_files.len()) } }
            p.meta { span { "Agents are told of these. They flag no file." } }
            (first_few("files", 10, page.rule_files.iter().map(item).collect()))
        }
    })
}
