use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use forewarn_core::git::ObjectId;
use forewarn_core::ops::trailers::{self, Draft, Finding, FindingKind, Key, Kind};
use forewarn_core::settings::Gate;
use forewarn_core::{Checkout, Error, Scope};
use schemars::JsonSchema;
use serde::Serialize;

use super::check::sentence;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::decision_ids;
use crate::ui::{Lines, Render};

/// Commit what is staged, with trailers that are written and checked for you
///
/// Nothing is committed if a trailer would not do what it seems to.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn trail commit -m \"Keep prices as integer cents\" --commitment integer-cents \\
      --type constraint --scope billing/ --alternative \"decimal strings\"
  forewarn trail commit -m \"Round refunds down\" --honors integer-cents
  forewarn trail commit -m \"Measure the cache\" --resolves cache-halves-latency --outcome refuted")]
pub struct Args {
    /// The subject, which is also a new record's claim; repeat it for further paragraphs
    #[arg(short, long, value_name = "TEXT", required = true)]
    message: Vec<String>,
    /// The reasoning
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,
    /// Set the question that the whole history serves
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// Print the message instead of committing
    #[arg(long)]
    dry_run: bool,

    /// Open a record with this one-word name
    #[arg(long, value_name = "SLUG", requires = "type", help_heading = "Opening a record")]
    commitment: Option<String>,
    /// Its type
    #[arg(id = "type", long, value_name = "TYPE", requires = "commitment", ignore_case = true)]
    #[arg(value_parser = one_of(Kind::NAMES, |name| Kind::named(name)))]
    #[arg(help_heading = "Opening a record")]
    kind: Option<Kind>,
    /// A file, folder or glob that it governs; a decision, constraint or assumption needs one
    #[arg(long, value_name = "PATH", requires = "commitment", help_heading = "Opening a record")]
    scope: Vec<String>,
    /// What will be seen if the hypothesis is right
    #[arg(long, value_name = "TEXT", requires = "commitment", help_heading = "Opening a record")]
    predicts: Option<String>,
    /// What would disprove the hypothesis
    #[arg(long, value_name = "TEXT", requires = "commitment", help_heading = "Opening a record")]
    invalidated_by: Option<String>,
    /// An option that was weighed and left untried
    #[arg(long, value_name = "TEXT", requires = "commitment", help_heading = "Opening a record")]
    alternative: Vec<String>,

    /// A record or ledger decision that this change obeys
    #[arg(long, value_name = "SLUG", add = decision_ids(), help_heading = "Naming a record")]
    honors: Vec<String>,
    /// A record that this change means to overturn
    #[arg(long, value_name = "SLUG", add = decision_ids(), help_heading = "Naming a record")]
    challenges: Vec<String>,
    /// A record that the new one replaces
    #[arg(long, value_name = "SLUG", add = decision_ids(), help_heading = "Naming a record")]
    supersedes: Vec<String>,
    /// A record to close
    #[arg(long, value_name = "SLUG", add = decision_ids(), help_heading = "Naming a record")]
    #[arg(requires = "outcome")]
    resolves: Vec<String>,
    /// The verdict on it
    #[arg(long, requires = "resolves", ignore_case = true, help_heading = "Naming a record")]
    #[arg(value_parser = one_of(trailers::Outcome::NAMES, |name| trailers::Outcome::named(name)))]
    outcome: Option<trailers::Outcome>,
    /// A figure, file or commit that backs a verdict or a replacement
    #[arg(long, value_name = "TEXT", help_heading = "Naming a record")]
    evidence: Option<String>,
}

fn one_of<T: Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
    parse: fn(&str) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(move |name| parse(&name).ok_or("no such value"))
}

/// A commit message with trailers.
#[derive(Serialize, JsonSchema)]
pub struct Committed {
    /// The new commit; null in a dry run.
    commit: Option<ObjectId>,
    /// The whole message.
    message: String,
    /// Records that govern the staged files and that the message does not name.
    findings: Vec<Finding>,
}

impl Render for Committed {
    fn render(&self, out: &mut Lines) {
        if let Some(commit) = self.commit {
            out.line(format!("Committed {}:", commit.short()));
            out.blank();
        }
        self.message.lines().for_each(|line| out.line(line));
    }
}

impl Args {
    fn draft(&self, checkout: &Checkout) -> Result<Draft, Failure> {
        let entries = self.scope.iter().flat_map(|list| Scope::split_list(list));
        let scope: Vec<_> =
            entries.map(|typed| from_root(checkout, typed)).collect::<Result<_, _>>()?;
        let kind = self.kind.map(|kind| kind.to_string());
        let outcome = self.outcome.map(|outcome| outcome.to_string());
        let values: [(Key, &[String]); 14] = [
            (Key::Why, self.why.as_slice()),
            (Key::Goal, self.goal.as_slice()),
            (Key::Commitment, self.commitment.as_slice()),
            (Key::Type, kind.as_slice()),
            (Key::Scope, &scope),
            (Key::Predicts, self.predicts.as_slice()),
            (Key::InvalidatedBy, self.invalidated_by.as_slice()),
            (Key::Alternatives, &self.alternative),
            (Key::Honors, &self.honors),
            (Key::Challenges, &self.challenges),
            (Key::Supersedes, &self.supersedes),
            (Key::Resolves, &self.resolves),
            (Key::Outcome, outcome.as_slice()),
            (Key::Evidence, self.evidence.as_slice()),
        ];
        let trailers =
            values.iter().flat_map(|(key, all)| all.iter().map(|one| (*key, one.clone())));
        Ok(Draft { prose: self.message.join("\n\n"), trailers: trailers.collect() })
    }
}

/// A scope entry as it was typed in the current folder, from the repository root.
fn from_root(checkout: &Checkout, typed: &str) -> Result<String, Failure> {
    if let Some(excluded) = typed.strip_prefix('!').filter(|rest| !rest.starts_with('(')) {
        return Ok(format!("!{}", from_root(checkout, excluded)?));
    }
    let is_extension = typed.starts_with("*.") && !typed.contains('/');
    let pattern = PathBuf::from(if is_extension { format!("**/{typed}") } else { typed.into() });
    let path = checkout.path(&pattern)?;
    let is_folder = !path.as_str().is_empty() && checkout.root().join(path.as_str()).is_dir();
    Ok(format!("{path}{}", if is_folder { "/" } else { "" }))
}

fn answer(args: &Args, context: &Context) -> Result<Committed, Failure> {
    if args.message.first().is_none_or(|subject| subject.trim().is_empty()) {
        return Err(Failure::new("the subject is empty").with_hint("give one with --message"));
    }
    let checkout = context.checkout()?;
    let draft = args.draft(&checkout)?;
    // A bet, a verdict or a goal often comes with no change to any file. `Why` and `Honors` are
    // about a change, so with nothing staged, `git add` was forgotten.
    let may_be_empty = draft.trailers.iter().any(|(key, _)| !matches!(key, Key::Why | Key::Honors));
    let (message, findings) = checkout.compose(draft)?;
    let is_mistake = |finding: &Finding| finding.kind != FindingKind::Undeclared;
    let rejects = || super::gate::mode(&checkout, context) == Gate::Reject;
    if findings.iter().any(is_mistake) || (!findings.is_empty() && rejects()) {
        let failure = Failure::new("nothing was committed");
        let hint = "correct the options, or stage the files that a new rule shaped";
        return Err(failure.with_details(findings.iter().map(sentence)).with_hint(hint));
    }
    if args.dry_run {
        return Ok(Committed { commit: None, message, findings });
    }
    let options = ["commit", "--quiet", "--cleanup=whitespace", "--message", &message];
    let made =
        checkout.repo().run(options.into_iter().chain(may_be_empty.then_some("--allow-empty")));
    made.map_err(|error| match error {
        // git reports an empty commit on standard output, which is not kept.
        Error::Git(said) if said.is_empty() => Failure::new("nothing is staged, or a hook refused")
            .with_hint("stage your changes with `git add`"),
        error => Failure::new(error).with_hint("nothing was committed; mend that and run it again"),
    })?;
    Ok(Committed { commit: checkout.reopen()?.tip(), message, findings })
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let committed = answer(args, context)?;
    committed.findings.iter().for_each(|finding| context.ui.warn(sentence(finding)));
    context.ui.show(&committed)?;
    Ok(Outcome::Done)
}
