//! What the folders above a file say about it.

use forewarn_core::{RepoPath, Status};

use super::name::words;
use super::vocabulary::{self, OwnWords, letters};
use crate::markdown::is_listed;

/// A folder of records has one of these in its name, and otherwise only [`HOME_FILLERS`].
const HOME_WORDS: &str = "adrs adr madr decisions decisiones decisioni decisionrecords \
    decisionrecord decisionlogs decisionlog decisoes entscheidungen besluiten beslissingen decyzje \
    beslut решения 决策 決定 결정 의사결정";
const HOME_FILLERS: &str = "architectural architecture architektur arquitectura arquitetura arch \
    decision records record registros registro technical tech design engineering project docs logs \
    log key de d 架构 记录";
/// In these, a proposal is merged once it is accepted.
const RFC_FOLDERS: &str = "rfc rfcs text";
const PROPOSAL_FOLDERS: &str = "proposals enhancements rfd rfds aips bips ceps cips eips ercs fips \
    hips jeps keps kips neps oeps oteps peps pips seps sips teps";
/// What lies in a folder with such a word in its name is not the project's own.
const SAMPLES: &str = "fixture fixtures testdata example examples sample samples demo demos \
    template templates vendor vendored vendors thirdparty nodemodules sitepackages";
/// Above a folder of records these mean the same. Within one, they are topics.
const TESTS: &str = "test tests mocks snapshots golden evals skeleton scaffold playground skills";
const COPIES: &str = "ee testing dummy rdparty external extern deps dist build target \
    in locales translations versioneddocs tutorial tutorials benchmarks";
/// These hold numbered papers that have a status and decide nothing lasting.
const PAPERWORK: &str = "plan plans specs tasks stories epics issues tickets backlog bugs features \
    incidents postmortems meetings minutes prd prds requirements blog posts changelog reviews \
    reports prompts sprints sessions risks advisories vulnerabilities findings papers";
/// In these, a proposal is not about the project's design.
const OFFERS: &str = "talks conferences cfp grants sales";

/// The sort of folder that a file is in, at any depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Named for decision records.
    Home,
    /// Named for proposals. `is_merged_if_accepted` if they need no status.
    Proposals {
        is_merged_if_accepted: bool,
    },
    Elsewhere,
}

/// Where a record lies.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub kind: Kind,
    /// The folder that is named for records, or else the record's own.
    pub collection: RepoPath,
    /// The part of the repository that it belongs to: `api` for `api/docs/adr`.
    pub package: RepoPath,
}

impl Place {
    pub fn of(folder: &RepoPath) -> Self {
        let names: Vec<&str> = folder.as_str().split('/').collect();
        let kinds = || names.iter().map(|name| kind_of(name)).zip(1..);
        let home = kinds().find(|(kind, _)| *kind == Kind::Home);
        let found = home.or_else(|| kinds().find(|(kind, _)| *kind != Kind::Elsewhere));
        let (kind, depth) = found.unwrap_or((Kind::Elsewhere, names.len()));
        let is_code = |name: &&&str| {
            let is_docs = is_listed("doc docs documentation architecture", &letters(name));
            !is_docs && !name.starts_with('.') && kind_of(name) == Kind::Elsewhere
        };
        let up_to = |depth: usize| RepoPath::new(names[..depth].join("/"));
        Self {
            kind,
            collection: up_to(depth),
            package: up_to(names.iter().take_while(is_code).count()),
        }
    }

    /// What code calls a record here that has a bare number: `adr`, `rfc`, `tep`.
    pub fn label(&self) -> String {
        match self.kind {
            Kind::Proposals { is_merged_if_accepted: true } => "rfc".into(),
            Kind::Proposals { .. } => letters(self.collection.name()).trim_end_matches('s').into(),
            Kind::Home | Kind::Elsewhere => "adr".into(),
        }
    }
}

fn kind_of(folder: &str) -> Kind {
    let name = letters(folder);
    let (mut rest, mut is_home) = (name.as_str(), false);
    let after = |list: &str, rest: &str| {
        list.split_whitespace().filter(|word| rest.starts_with(word)).map(str::len).max()
    };
    while let Some(length) = after(HOME_WORDS, rest).or_else(|| after(HOME_FILLERS, rest)) {
        is_home |= after(HOME_WORDS, rest).is_some();
        rest = &rest[length..];
    }
    if is_home && rest.is_empty() {
        Kind::Home
    } else if is_listed(RFC_FOLDERS, &name) {
        Kind::Proposals { is_merged_if_accepted: true }
    } else if is_listed(PROPOSAL_FOLDERS, &name) || name.ends_with("proposals") {
        Kind::Proposals { is_merged_if_accepted: false }
    } else {
        Kind::Elsewhere
    }
}

/// Whether `folder` holds tests, samples, or copies of other people's or other versions' pages.
pub(super) fn is_foreign(folder: &RepoPath) -> bool {
    folder.as_str().split('/').any(|name| {
        // `e2e`, `3rdparty` and `i18n` are listed by their letters.
        let whole = letters(name);
        [SAMPLES, COPIES].iter().any(|list| is_listed(list, &whole))
            || words(name).any(|word| is_listed(SAMPLES, &word) || is_listed(TESTS, &word))
    })
}

/// Whether `below`, a path from a folder of records, leads to samples or attachments.
pub(super) fn is_aside(below: &str) -> bool {
    let is_aside = |name: String| is_listed(SAMPLES, &name) || is_listed("assets images", &name);
    below.split('/').map(letters).any(is_aside)
}

pub(super) fn is_paperwork(folder: &RepoPath, kind: Kind) -> bool {
    match kind {
        Kind::Home => false,
        // Only at the top does `text` mean proposals by itself.
        Kind::Proposals { .. } if folder.name() == "text" && folder.as_str() != "text" => {
            kind_of(folder.parent().name()) == Kind::Elsewhere
        }
        Kind::Proposals { .. } => words(folder.as_str()).any(|word| is_listed(OFFERS, &word)),
        Kind::Elsewhere => words(folder.as_str()).any(|word| is_listed(PAPERWORK, &word)),
    }
}

/// The status that a folder such as `rejected/` gives the records in it.
pub(super) fn status_by_folder(folder: &RepoPath, own: &OwnWords) -> Option<Status> {
    let name = folder.name();
    let is_topic = kind_of(name) != Kind::Elsewhere || is_listed("review open concept", name);
    let (status, rest) = vocabulary::opening(name, own).filter(|_| !is_topic)?;
    rest.is_empty().then_some(status)
}
