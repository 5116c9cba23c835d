use std::path::Path;

use forewarn_core::analysis::{self, Arrivals, History, Subject, Work};
use forewarn_core::format::Tree;
use forewarn_core::text::counted;
use forewarn_core::{Decision, DecisionId, Revision, Status, Validation};
use jiff::Timestamp;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, Warned};
use crate::ui::{BOLD, DIM, Lines, NOTABLE, PLAIN, Render};

const MAX_PATHS: usize = 3;

/// Show a chain of decisions with its validations and commits
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn history d_41c7e9a2
  forewarn history src/auth/login.ts")]
pub struct Args {
    /// A decision's id or a piece of its text, or a file or folder
    #[arg(value_name = "ID|PATH", add = crate::records::decision_ids())]
    subject: String,
    /// List at most this many commits, the newest
    #[arg(long, value_name = "N", default_value_t = 20)]
    commits: usize,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let arrivals = Arrivals::start(&checkout)?;
    let (decision_set, typed) = (checkout.decision_set()?, args.subject.as_str());
    let fits = decision_set.find(typed);
    let look_back = |subject| {
        context.ui.while_busy("Reading the history", || {
            analysis::history(&checkout, subject, args.commits, arrivals)
        })
    };
    let path = checkout.path(Path::new(typed));
    let is_id = fits.iter().any(|decision| decision.id.as_str() == typed);
    let is_there = path.as_ref().is_ok_and(|path| checkout.tree().exists(path));
    // A file that is gone, or not written yet, still has a past.
    let is_spelt_as_path = fits.is_empty() && typed.contains(['/', '.']) && !typed.contains(' ');
    let history = if !is_id && (is_there || is_spelt_as_path) {
        look_back(Subject::Path(&path?))?
    } else {
        // A phrase often fits both ends of a reversal, which have one history.
        let is_one_chain = |first| {
            analysis::chain_of(decision_set, first).iter().filter(|one| fits.contains(one)).count()
                == fits.len()
        };
        let only = fits.first().copied().filter(|first| is_one_chain(first));
        look_back(Subject::Chain(only.map_or_else(|| records::resolve(decision_set, typed), Ok)?))?
    };
    Warned::new(&checkout, history, Vec::new())?.show(context.ui)
}

enum Event<'a> {
    Decided(&'a Decision),
    Validated(&'a Validation),
    Committed(&'a Work),
}

impl Render for History {
    fn render(&self, out: &mut Lines) {
        if self.decisions.is_empty() {
            return out.line("No decision has governed it.");
        }
        if self.has_more_commits {
            out.styled(DIM, "Earlier commits are left out; --commits N lists more.");
        }
        if self.is_shallow {
            out.styled(NOTABLE, "This clone is shallow, so commits may be missing.");
        }
        let decided =
            self.decisions.iter().chain(&self.revisions).map(|one| (one.at, Event::Decided(one)));
        let validated = self.validations.iter().map(|one| (Some(one.at), Event::Validated(one)));
        let committed =
            self.commits.iter().map(|one| (Some(one.commit.authored), Event::Committed(one)));
        let mut events: Vec<_> = decided.chain(validated).chain(committed).collect();
        events.sort_by_key(|(at, _)| at.map(Timestamp::as_second));
        for (at, event) in events {
            let day = records::byline(at, None).unwrap_or_else(|| "undated".to_owned());
            let recorded_in = match event {
                Event::Decided(Decision { id, .. }) | Event::Validated(Validation { id, .. }) => {
                    self.recorded_in.get(id)
                }
                Event::Committed(_) => None,
            };
            let recorded_in = recorded_in.map(|commit| format!("recorded in {}", commit.short()));
            let (style, (verb, headline, details)) = match event {
                Event::Decided(decision) => (BOLD, decided_lines(decision, &self.decisions)),
                Event::Validated(validation) => (PLAIN, validated_lines(validation)),
                Event::Committed(work) => (PLAIN, committed_lines(work)),
            };
            out.spans(&[(DIM, &format!("{day:10}  ")), (style, &format!("{verb:9}  {headline}"))]);
            for detail in details.into_iter().chain([recorded_in]).flatten() {
                out.styled(DIM, format!("{:23}{detail}", ""));
            }
        }
    }
}

/// A verb, a headline, and the lines below it.
type EventLines = (&'static str, String, Vec<Option<String>>);

fn decided_lines(decision: &Decision, line: &[Decision]) -> EventLines {
    let is_replaced = |old: &&Decision| {
        old.source.id_space() == decision.source.id_space() && decision.supersedes.contains(&old.id)
    };
    let is_restated =
        line.iter().filter(is_replaced).map(|old| old.says_the_same_as(decision)).min();
    let verb = match decision.status {
        Status::Proposed | Status::Rejected => "proposed",
        Status::Note => match decision.revision {
            Some(Revision::Amends(_)) => "amended",
            Some(Revision::Retires(_)) => "retired",
            _ => "noted",
        },
        Status::Active | Status::Superseded | Status::Retired => match is_restated {
            None => "decided",
            Some(true) => "re-scoped",
            Some(false) => "reversed",
        },
    };
    let replaced: Vec<&str> = decision.supersedes.iter().map(DecisionId::as_str).collect();
    let details = vec![
        (!replaced.is_empty()).then(|| format!("in place of {}", replaced.join(", "))),
        decision.revision.as_ref().map(Revision::to_string),
        decision.why.as_ref().map(|why| format!("why: {why}")),
        (!decision.scope.is_empty()).then(|| format!("scope: {}", decision.scope)),
        decision.by.as_ref().map(|by| format!("by {by}")),
    ];
    (verb, records::summary(decision), details)
}

fn validated_lines(validation: &Validation) -> EventLines {
    let files = records::checked_files(validation);
    let finding = if validation.wrong { "wrongly flagged by" } else { "checked against" };
    let details = vec![
        validation.note.as_ref().map(|note| format!("note: {note}")),
        validation.by.as_ref().map(|by| format!("by {by}")),
    ];
    ("validated", format!("{}  {files}, {finding} {}", validation.id, validation.decision), details)
}

fn committed_lines(Work { commit, paths, honors }: &Work) -> EventLines {
    let named = paths.iter().take(MAX_PATHS).map(ToString::to_string);
    let rest = paths.len().checked_sub(MAX_PATHS).filter(|rest| *rest > 0);
    let files: Vec<String> = named.chain(rest.map(|rest| counted(rest, "more file"))).collect();
    let details = vec![
        Some(format!("by {}: {}", commit.author, files.join(", "))),
        (!honors.is_empty()).then(|| format!("honors {}", honors.join(", "))),
    ];
    ("commit", format!("{}  {}", commit.id.short(), commit.subject), details)
}
