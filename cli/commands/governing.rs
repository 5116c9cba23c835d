use std::collections::HashSet;
use std::path::{Path, PathBuf};

use forewarn_core::analysis::{Files, RelatedIndex};
use forewarn_core::format::Tree;
use forewarn_core::staleness::{Flag, Report};
use forewarn_core::text::counted;
use forewarn_core::{Checkout, Decision, DecisionId, Place, RepoPath, Scope, Status, View, ops};
use forewarn_formats::rule_files::{self, Listed, RuleFile};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::{Context, repo_paths};
use crate::failure::Failure;
use crate::records::{self, AsOf, Warned};
use crate::ui::{Lines, Render, worded};

const MAX_NAMED: usize = 8;

/// Show the decisions that govern files, and their flags
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn governing src/auth/login.ts
  forewarn governing 'src/cart.py#Cart.total' src/cart.py:42
  forewarn governing src/auth docs/not-written-yet.md
  forewarn governing --changed origin/main")]
pub struct Args {
    /// Files or folders, which need not exist yet; or a place, as `FILE#NAME` or `FILE:LINE`
    #[arg(value_name = "PATH", required_unless_present = "changed", add = records::paths_and_symbols())]
    paths: Vec<PathBuf>,
    /// For a reviewer: the files that this branch changed since it left BASE. Leaves out private
    /// decisions
    #[arg(long, value_name = "BASE")]
    changed: Option<String>,
    #[command(flatten)]
    as_of: AsOf,
}

/// What bears on some paths.
#[derive(Serialize, JsonSchema)]
pub struct Governing {
    /// The decisions in force. For each path, the most specific scope comes first.
    decisions: Vec<Decision>,
    /// The proposals, which bind nobody yet.
    proposed: Vec<Decision>,
    /// The other records that the files cite, and then those that name them. A superseded one is
    /// followed by its successors.
    related: Vec<Decision>,
    /// The files of rules for agents that apply. They never raise a flag.
    rule_files: Vec<Listed>,
    flags: Vec<Flag>,
    behind: Vec<Flag>,
    /// Whether the history is too short to know the flags, so that both lists are empty.
    cannot_tell: bool,
    /// Each path that was asked about.
    paths: Vec<Governed>,
}

/// One path and the decisions in force for it.
#[derive(Serialize, JsonSchema)]
struct Governed {
    path: RepoPath,
    /// `#NAME` or `:LINE`, if only that was asked about.
    place: Option<String>,
    decisions: Vec<DecisionId>,
    rule_files: Vec<RepoPath>,
}

impl Governed {
    fn is_ungoverned(&self) -> bool {
        self.decisions.is_empty() && self.rule_files.is_empty()
    }
}

impl Render for Governing {
    fn render(&self, out: &mut Lines) {
        let paths = |wanted: &dyn Fn(&Governed) -> bool| {
            named(&self.paths.iter().filter(|one| wanted(one)).collect::<Vec<_>>())
        };
        let mut paragraphs = 0;
        let mut new_paragraph = |out: &mut Lines| {
            if paragraphs > 0 {
                out.blank();
            }
            paragraphs += 1;
        };
        for decision in self.decisions.iter().chain(&self.proposed) {
            new_paragraph(out);
            records::render_decision(out, decision);
            if self.paths.len() > 1 && decision.status == Status::Active {
                out.line(format!(
                    "  governs: {}",
                    paths(&|one| one.decisions.contains(&decision.id))
                ));
            }
        }
        if !self.rule_files.is_empty() {
            new_paragraph(out);
        }
        for file in &self.rule_files {
            out.line(format!("{}  rule file, for {}", file.path, file.reach()));
        }
        if self.paths.is_empty() {
            out.line("This branch changes no such file.");
        } else if self.paths.iter().any(Governed::is_ungoverned) {
            new_paragraph(out);
            out.line(format!("ungoverned: {}", paths(&Governed::is_ungoverned)));
        }
        if !self.related.is_empty() {
            new_paragraph(out);
            out.line("related, by a citation or by name:");
            self.related.iter().for_each(|one| out.line(format!("  {}", records::summary(one))));
        }
        if !self.flags.is_empty() || !self.behind.is_empty() {
            new_paragraph(out);
            records::render_flags(out, &self.flags, &self.behind);
        }
    }
}

fn named(paths: &[&Governed]) -> String {
    let names: Vec<String> = paths
        .iter()
        .take(MAX_NAMED)
        .map(|one| format!("{}{}", one.path, one.place.as_deref().unwrap_or_default()))
        .collect();
    match paths.len().saturating_sub(MAX_NAMED) {
        0 => names.join(", "),
        rest => format!("{} and {}", names.join(", "), counted(rest, "other")),
    }
}

/// The file and the place in it that `typed` means. What exists under that very name is a path.
fn place_in(typed: &Path, cwd: &Path) -> (PathBuf, Option<Place>) {
    let split = typed.to_str().filter(|_| !cwd.join(typed).exists()).and_then(|text| {
        let line = || {
            text.rsplit_once(':')
                .and_then(|(file, line)| Some((file, Place::Line(line.parse().ok()?))))
        };
        Scope::split_symbol(text)
            .map(|(file, name)| (file, Place::Symbol(name.to_owned())))
            .or_else(line)
    });
    let split =
        split.filter(|(file, _)| Path::new(file).extension().is_some() || cwd.join(file).is_file());
    split.map_or((typed.to_owned(), None), |(file, place)| (file.into(), Some(place)))
}

fn unknown_names(
    checkout: &Checkout,
    paths: &[RepoPath],
    places: &[Option<Place>],
) -> Result<Vec<String>, Failure> {
    let mut warnings = Vec::new();
    for (path, place) in paths.iter().zip(places) {
        if let Some(Place::Symbol(name)) = place {
            let asked = ops::coverage(
                checkout,
                &Scope::new([format!("{}#{name}", Scope::entry_for(path.as_str()))]),
            )?;
            warnings.extend(
                super::decide::scope_warnings(&asked)
                    .into_iter()
                    .filter(|_| !asked.files.is_empty()),
            );
        }
    }
    Ok(warnings)
}

fn answer(args: &Args, context: &Context) -> Result<Warned<Governing>, Failure> {
    let view = if args.changed.is_some() { View::PUBLIC } else { View::COMMAND };
    let checkout = args.as_of.checkout(context, view)?;
    // A ledger that cannot be read fails even a question about no file.
    checkout.decision_set()?;
    let (typed, mut places): (Vec<_>, Vec<_>) =
        args.paths.iter().map(|typed| place_in(typed, &context.environment.cwd)).unzip();
    let mut paths = repo_paths(&checkout, &typed)?;
    let mut warnings = Vec::new();
    if checkout.view() == View::COMMAND && checkout.is_opted_in() {
        warnings.extend(refresh(&checkout));
    }
    if let Some(base) = &args.changed {
        paths = ops::changed_within(&checkout, checkout.repo().resolve(base)?, &paths)?;
        places = vec![None; paths.len()];
    }

    // What a branch changed are files, and there may be thousands.
    let may_be_folders = args.changed.is_none();
    let files = Files::in_folders(&checkout, if may_be_folders { &paths } else { &[] })?;
    let bearing = |status| {
        let files = may_be_folders.then_some(&files);
        let asked = paths.iter().zip(&places);
        let found = asked
            .map(|(path, place)| ops::governing(&checkout, files, path, place.as_ref(), status));
        found.collect::<Result<Vec<_>, _>>()
    };
    let (in_force, proposed) =
        (bearing(Status::Active)?, distinct(bearing(Status::Proposed)?.concat()));
    if args.changed.is_none() {
        let tree = checkout.tree();
        let unknown = paths
            .iter()
            .zip(&in_force)
            .filter(|(path, found)| found.is_empty() && !tree.exists(path));
        warnings
            .extend(unknown.map(|(path, _)| format!("{path} does not exist; check the spelling")));
        warnings.extend(unknown_names(&checkout, &paths, &places)?);
    }

    let report = if paths.is_empty() {
        Some(Report::default())
    } else {
        records::all_flags(&checkout, &paths, &mut warnings)
    };
    let cannot_tell = report.is_none();
    let mut report = report.unwrap_or_default();
    // A place has only the flags of what governs it.
    let bears = |flag: &Flag| {
        let mut asked = paths
            .iter()
            .zip(&places)
            .zip(&in_force)
            .filter(|((path, _), _)| flag.path.is_within(path.as_str()));
        asked.any(|((_, place), found)| {
            place.is_none() || found.iter().any(|one| one.id == flag.now.id)
        })
    };
    let decisions: Vec<Decision> = distinct(in_force.concat()).into_iter().cloned().collect();
    let within =
        files.all().iter().filter(|file| paths.iter().any(|path| file.is_within(path.as_str())));
    let mut related =
        RelatedIndex::of(&checkout)?.related_to_any(&checkout, paths.iter().chain(within))?;
    related.retain(|one| !decisions.contains(one));
    if places.iter().any(Option::is_some) {
        report.flags.retain(bears);
    }
    let rules = rule_files_for(&checkout, &paths, &files, &mut warnings)?;
    let rules_for = |path: &RepoPath| {
        let applying =
            rules.iter().filter(|one| one.covers(path) || files.reaches(&one.scope, path));
        applying.map(|one| one.path.clone()).collect()
    };
    let governed =
        |((path, place), found): ((RepoPath, Option<Place>), &Vec<&Decision>)| Governed {
            rule_files: rules_for(&path),
            path,
            place: place.as_ref().map(ToString::to_string),
            decisions: found.iter().map(|decision| decision.id.clone()).collect(),
        };
    let governing = Governing {
        decisions,
        related,
        rule_files: rules.iter().map(Listed::from).collect(),
        proposed: proposed.into_iter().cloned().collect(),
        flags: report.flags,
        behind: report.behind,
        cannot_tell,
        paths: paths.into_iter().zip(places).zip(&in_force).map(governed).collect(),
    };
    Warned::new(&checkout, governing, warnings)
}

/// Warns of those that cannot be read, and of those that the default branch has since changed.
fn rule_files_for(
    checkout: &Checkout,
    paths: &[RepoPath],
    files: &Files,
    warnings: &mut Vec<String>,
) -> Result<Vec<RuleFile>, Failure> {
    let mut found = rule_files::covering(checkout, paths);
    if paths.iter().any(|path| checkout.root().join(path.as_str()).is_dir()) {
        let mut below = rule_files::all(checkout)?;
        below.retain(|one| paths.iter().any(|path| files.reaches(&one.scope, path)));
        below.retain(|one| found.iter().all(|known| known.path != one.path));
        found.extend(below);
    }
    warnings.extend(found.iter().filter_map(|file| file.problem.as_ref().map(worded)));
    for change in rule_files::missed_changes(checkout).unwrap_or_default() {
        if paths.iter().any(|path| change.covers(path)) {
            let (path, command) = (&change.path, change.command());
            warnings.push(format!("the default branch has changed {path}; see `{command}`"));
        }
    }
    found.retain(RuleFile::has_rules);
    Ok(found)
}

/// For an agent without hooks, nothing else fetches the team's reversals. Returns a warning if
/// the last try failed.
fn refresh(checkout: &Checkout) -> Option<String> {
    let view = checkout.outdated_view();
    checkout.fetch_in_background();
    let age = view.as_ref()?.age(checkout.environment().now());
    let age = age.map(|age| format!(" (this view is {age} old)")).unwrap_or_default();
    let cause = view?.failure?;
    Some(format!("newer decisions may be missing, since the last fetch failed: {cause}{age}"))
}

fn distinct(mut decisions: Vec<&Decision>) -> Vec<&Decision> {
    let mut seen = HashSet::new();
    decisions.retain(|&decision| seen.insert((decision.source, &decision.id)));
    decisions
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    context.ui.while_busy("Reading the history", || answer(args, context))?.show(context.ui)
}
