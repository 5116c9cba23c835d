//! The page: every source's decisions in one HTML file that needs no network.

mod awaiting;
mod data;
mod flags;
mod graph;
mod links;
mod markdown;
mod migrations;
mod parts;
mod record;
mod rules;
mod tempo;
mod ties;
mod timeline;

use std::collections::HashMap;

use forewarn_core::analysis::{Files, RecordCommit, commits_by_record, whole_texts};
use forewarn_core::ops::trailers::{Activity, Commitment};
use forewarn_core::staleness::{BranchInFlight, Migration, Report, Selection};
use forewarn_core::text::{counted, printable};
use forewarn_core::{Checkout, Decision, DecisionId, DecisionSet, Result, Source, Status};
use forewarn_formats::rule_files::RuleFile;
use jiff::Timestamp;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::{Value, json};

pub use self::links::Links;
use self::parts::{Block, Text, first_few, with_code};
use self::tempo::Tempo;
use self::ties::Ties;
use crate::records::repository_name;
use crate::records::swarm::Swarm;

const STYLE: &str = concat!(
    include_str!("assets/page.css"),
    include_str!("assets/graph.css"),
    include_str!("assets/timeline.css"),
);
/// Without their `import` lines, these are one module.
const SCRIPTS: [&str; 5] = [
    include_str!("assets/scopes.js"),
    include_str!("assets/paths.js"),
    include_str!("assets/words.js"),
    include_str!("assets/search.js"),
    include_str!("assets/page.js"),
];

/// How many of the newest remote branches are judged.
const MAX_BRANCHES: usize = 100;

/// The file beside a watched page that says which build is the newest, and what is amiss.
pub const BEACON_FILE: &str = "stamp.js";
/// The file from which an open page takes that build.
pub const UPDATE_FILE: &str = "update.js";

pub fn beacon(stamp: &str, notice: &str) -> String {
    event("beacon", &json!({"stamp": stamp, "file": UPDATE_FILE, "notice": printable(notice)}))
}

pub fn update(html: &str) -> String {
    event("built", &json!(html))
}

fn event(name: &str, detail: &Value) -> String {
    format!("dispatchEvent(new CustomEvent(\"{name}\", {{ detail: {detail} }}));\n")
}

/// All that the page shows.
pub struct Page<'a> {
    checkout: &'a Checkout,
    name: String,
    /// The branch and commit.
    revision: Option<String>,
    now: Timestamp,
    decision_set: &'a DecisionSet,
    /// Each decision's place in the set, which is also its place in `texts` and `commits`.
    positions: HashMap<(Source, &'a DecisionId), usize>,
    /// The records that have a file to themselves.
    by_file: HashMap<&'a str, &'a Decision>,
    ties: Ties<'a>,
    texts: Vec<String>,
    commits: Vec<Vec<RecordCommit>>,
    /// For the search.
    data: String,
    files: Files,
    links: Links,
    rule_files: Vec<RuleFile>,
    activity: Activity,
    swarm: Swarm,
    flags: Report,
    migrations: Vec<Migration>,
    branches: Vec<BranchInFlight>,
    /// Why the page may leave something out.
    gaps: Vec<String>,
}

impl<'a> Page<'a> {
    pub fn read(checkout: &'a Checkout, links: Links) -> Result<Self> {
        let (repo, decision_set) = (checkout.repo(), checkout.decision_set()?);
        let mut gaps = Vec::new();
        if repo.is_shallow() {
            gaps.push(SHALLOW.to_owned());
        }
        // An edit that is not committed settles nothing for those who read the page.
        let everything = Selection { include_uncommitted: true, ..Selection::default() };
        let flags = match checkout.stale(&everything) {
            Err(error) if error.is_cannot_tell() => {
                if gaps.is_empty() {
                    gaps.push(format!("Flagged files are unknown ({error})."));
                }
                Report::default()
            }
            report => report?,
        };
        let mut branches = match checkout.branches_hit(&everything, MAX_BRANCHES) {
            Err(error) if error.is_cannot_tell() => {
                if gaps.is_empty() {
                    gaps.push(format!("The branches that reversals hit are unknown ({error})."));
                }
                Vec::new()
            }
            found => found?,
        };
        // A page for others names no branch that may be only on this machine.
        let is_shared = !checkout.view().private;
        branches.retain(|one| {
            one.worktree.as_ref().is_none_or(|it| !is_shared && it != checkout.root())
        });
        let mut swarm = Swarm::of(checkout)?;
        for worktree in swarm.worktrees.iter_mut().filter(|_| is_shared) {
            worktree.name = worktree.head.map(|head| head.short()).unwrap_or_default();
        }
        let (head, branch) = repo.head()?;
        let is_default = checkout.default_branch().map(|it| &it.name) == branch.as_ref();
        let branch = branch.filter(|_| !is_shared || is_default);
        let decisions = &decision_set.decisions;
        let with_own_files = decisions.iter().filter(|one| one.source.format().text_is_a_title());
        let files = Files::tracked_in(checkout)?;
        let page = Self {
            checkout,
            branches,
            migrations: checkout.migrations()?,
            positions: decisions.iter().map(|one| (one.source, &one.id)).zip(0..).collect(),
            by_file: with_own_files
                .filter_map(|one| Some((one.location.as_ref()?.file.as_str(), one)))
                .collect(),
            ties: Ties::new(decision_set),
            texts: whole_texts(checkout)?,
            commits: commits_by_record(checkout)?,
            data: String::new(),
            links,
            rule_files: rules::shown(checkout, &files)?,
            files,
            name: repository_name(checkout),
            revision: head.map(|head| {
                branch
                    .map_or_else(|| head.short(), |branch| format!("{branch} at {}", head.short()))
            }),
            now: checkout.environment().now(),
            decision_set,
            activity: checkout.trail_activity()?,
            swarm,
            flags,
            gaps,
        };
        Ok(Self { data: data::of(&page)?, ..page })
    }

    /// With a `stamp`, the page updates itself once the beacon beside it names another.
    pub fn html(&self, stamp: Option<&str>) -> String {
        let tempo = Tempo::of(&self.activity.trail, self.now);
        let beside = if stamp.is_some() { " 'self' file:" } else { "" };
        let policy = format!(
            "default-src 'none'; img-src data:; style-src 'unsafe-inline'; \
             script-src 'unsafe-inline'{beside}; base-uri 'none'; form-action 'none'"
        );
        let has_records = !self.decision_set.decisions.is_empty();
        let sections = [
            ("awaiting", "Awaiting", has_records.then(|| awaiting::section(self, &tempo))),
            ("migrations", "Migrations", migrations::section(self)),
            ("goal", "Goal", self.goal(&tempo)),
            ("graph", "Graph", has_records.then(|| graph::section(self))),
            ("rules", "Rule files", rules::section(self)),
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
                    title { (printable(&self.name)) " · decisions" }
                    style { (PreEscaped(STYLE)) }
                }
                body data-stamp=[stamp] data-beacon=[stamp.and(Some(BEACON_FILE))] {
                    header #masthead {
                        (self.masthead())
                        @if sections.len() > 2 {
                            nav.meta aria-label="Sections" {
                                @for (id, name, _) in &sections { a href={ "#" (id) } { (name) } }
                            }
                        }
                    }
                    main {
                        p.gap #notice role="alert" {}
                        (search())
                        div #content {
                            @for gap in &self.gaps { p.gap role="note" { (with_code(gap)) } }
                            @for (id, name, content) in &sections {
                                section id=(id) aria-label=(name) { (content) }
                            }
                            @if !has_records && self.gaps.is_empty() { (first_steps()) }
                        }
                    }
                    script #data type="application/json" { (PreEscaped(&self.data)) }
                    script type="module" {
                        @for line in SCRIPTS.iter().flat_map(|script| script.split_inclusive('\n')) {
                            @if !line.starts_with("import ") { (PreEscaped(line)) }
                        }
                    }
                }
            }
        };
        page.into_string()
    }

    fn commitment(&self, decision: &Decision) -> Option<&Commitment> {
        self.activity
            .trail
            .get(decision.id.as_str())
            .filter(|_| decision.source == Source::Trailers)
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
            p.aim { (Block(&goal.text)) }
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
            label for="query" { "Find a file's rules, or a record" }
            div.field {
                input #query type="search" placeholder="login.ts, a path, or words"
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
            pre { "forewarn decide \"Sessions use a signed cookie\" --scope src/auth/" }
            p { "Or open one in a commit message:" }
            pre {
                "forewarn trail commit -m \"Keep prices as integer cents\" \\\n"
                "  --commitment integer-cents --type constraint --scope billing/"
            }
            p { "Then run " code { "forewarn page" } " again." }
        }
    }
}
