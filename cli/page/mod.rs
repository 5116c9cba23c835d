//! The page: every source's decisions in one HTML file that needs no network.

mod awaiting;
mod graph;
mod parts;
mod timeline;

use forewarn_core::ops::trailers::{Activity, Swarm, Tempo};
use forewarn_core::staleness::{Report, Selection};
use forewarn_core::text::counted;
use forewarn_core::{Checkout, DecisionSet, Result, Source, Status};
use jiff::Timestamp;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::parts::{Text, first_few, with_code};
use crate::records::repository_name;

const STYLE: &str = concat!(
    include_str!("assets/page.css"),
    include_str!("assets/graph.css"),
    include_str!("assets/timeline.css"),
);
const SCRIPT: &str = include_str!("assets/page.js");

/// The file beside a watched page that says which build is the newest.
pub const BEACON_FILE: &str = "stamp.js";

pub fn beacon(stamp: &str) -> String {
    format!("dispatchEvent(new CustomEvent(\"built\", {{ detail: \"{stamp}\" }}));\n")
}

/// All that the page shows.
pub struct Page<'a> {
    name: String,
    /// The branch and commit.
    revision: Option<String>,
    now: Timestamp,
    decision_set: &'a DecisionSet,
    activity: Activity,
    swarm: Swarm,
    flags: Report,
    /// Why the page may leave something out.
    gaps: Vec<String>,
}

impl<'a> Page<'a> {
    pub fn read(checkout: &'a Checkout) -> Result<Self> {
        let (repo, decision_set) = (checkout.repo(), checkout.decision_set()?);
        let mut gaps = Vec::new();
        if repo.is_shallow() {
            gaps.push(SHALLOW.to_owned());
        }
        let flags = match checkout.stale(&Selection::default()) {
            Err(error) if error.is_cannot_tell() => {
                if gaps.is_empty() {
                    gaps.push(format!("Flagged files are unknown ({error})."));
                }
                Report::default()
            }
            report => report?,
        };
        let (head, branch) = repo.head()?;
        Ok(Self {
            name: repository_name(checkout)?,
            revision: head.map(|head| {
                format!("{} at {}", branch.as_deref().unwrap_or("detached HEAD"), head.short())
            }),
            now: checkout.environment().now(),
            decision_set,
            activity: checkout.trail_activity()?,
            swarm: checkout.swarm()?,
            flags,
            gaps,
        })
    }

    /// With a `stamp`, the page reloads once the beacon beside it names another.
    pub fn html(&self, stamp: Option<&str>) -> String {
        let tempo = self.activity.trail.tempo(self.now);
        let beside = if stamp.is_some() { " 'self' file:" } else { "" };
        let policy = format!(
            "default-src 'none'; img-src data:; style-src 'unsafe-inline'; \
             script-src 'unsafe-inline'{beside}; base-uri 'none'; form-action 'none'"
        );
        let has_records = !self.decision_set.decisions.is_empty();
        let sections = [
            ("awaiting", "Awaiting", has_records.then(|| awaiting::section(self, &tempo))),
            ("goal", "Goal", self.goal(&tempo)),
            ("graph", "Graph", has_records.then(|| graph::section(self))),
            ("tempo", "Tempo", timeline::section(self, &tempo)),
            ("problems", "Problems", self.problems()),
        ];
        let sections: Vec<_> = sections
            .into_iter()
            .filter_map(|(id, name, content)| Some((id, name, content?)))
            .collect();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    meta http-equiv="Content-Security-Policy" content=(policy);
                    link rel="icon" href="data:,";
                    title { (Text(&self.name)) " · decisions" }
                    style { (PreEscaped(STYLE)) }
                }
                body data-stamp=[stamp] data-beacon=[stamp.and(Some(BEACON_FILE))] {
                    header {
                        (self.masthead())
                        @if sections.len() > 2 {
                            nav.meta aria-label="Sections" {
                                @for (id, name, _) in &sections { a href={ "#" (id) } { (name) } }
                            }
                        }
                    }
                    main {
                        @for gap in &self.gaps { p.gap role="note" { (with_code(gap)) } }
                        @if has_records { (search()) }
                        @for (id, name, content) in &sections {
                            section id=(id) aria-label=(name) { (content) }
                        }
                        @if !has_records && self.gaps.is_empty() { (first_steps()) }
                    }
                    script type="module" { (PreEscaped(SCRIPT)) }
                }
            }
        };
        page.into_string()
    }

    fn masthead(&self) -> Markup {
        let in_force = self.decision_set.with_status(Status::Active).count();
        let has_private =
            self.decision_set.decisions.iter().any(|one| one.source == Source::Private);
        html! {
            div {
                p.eyebrow { "Decisions in" }
                h1 { (Text(&self.name)) }
                p.meta {
                    span { (counted(self.decision_set.decisions.len(), "record")) ", " (in_force) " in force" }
                    @if let Some(revision) = &self.revision { span { (Text(revision)) } }
                    span { "built " (self.now.strftime("%F %R UTC")) }
                    @if has_private { strong { "includes private decisions" } }
                }
            }
        }
    }

    fn goal(&self, tempo: &Tempo<'_>) -> Option<Markup> {
        let goal = self.decision_set.goal()?;
        let total = tempo.bets.len();
        let resolved = tempo.bets.iter().filter(|bet| !bet.hypothesis.is_active()).count();
        Some(html! {
            h2 { "Goal" }
            p.aim { (Text(&goal.text)) }
            @if total > 0 {
                progress value=(resolved) max=(total) aria-labelledby="progress-label" {}
                p.meta #progress-label {
                    (resolved) " of " (total) " "
                    (if total == 1 { "hypothesis" } else { "hypotheses" }) " resolved"
                }
            }
        })
    }

    fn problems(&self) -> Option<Markup> {
        let elsewhere =
            self.decision_set.problems.iter().filter(|one| one.source != Source::Trailers);
        let all = elsewhere.chain(&self.activity.trail.problems);
        let problems: Vec<_> =
            all.filter(|one| !awaiting::is_fork(one)).map(parts::problem).collect();
        (!problems.is_empty()).then(|| {
            html! {
                h2 { "Problems in the records " span.count { (problems.len()) } }
                (first_few("rows", 5, problems))
            }
        })
    }
}

const SHALLOW: &str = "Cannot tell the whole story: this clone is shallow, so older records and \
                       flagged files may be missing. Run `git fetch --unshallow`.";

fn search() -> Markup {
    html! {
        search hidden {
            label for="query" { "What governs a path?" }
            div.field {
                input #query type="search" placeholder="src/auth/login.ts, a folder, or words"
                    autocomplete="off" autocapitalize="off" spellcheck="false";
                kbd aria-hidden="true" { "/" }
            }
            p #found-count .meta role="status" {}
            div #found {}
        }
    }
}

fn first_steps() -> Markup {
    html! {
        section.blank {
            h2 { "No decisions yet" }
            p { "Record one in the ledger, with the files that it governs:" }
            pre { "forewarn init\nforewarn decide \"Sessions use a signed cookie\" --scope src/auth/" }
            p { "Or open one in a commit message:" }
            pre {
                "forewarn trail commit -m \"Keep prices as integer cents\" \\\n"
                "  --commitment integer-cents --type constraint --scope billing/"
            }
            p { "Then run " code { "forewarn trail" } " again." }
        }
    }
}
