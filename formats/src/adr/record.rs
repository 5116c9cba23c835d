//! One file, read without regard to the others.

use std::collections::BTreeMap;

use forewarn_core::format::SourceFile;
use forewarn_core::{Decision, Location, Problem, ProblemKind, RepoPath, Status, text};

use super::header::Stated;
use super::name::Name;
use super::page::{Page, is_an_end};
use super::place::{self, Place};
use super::vocabulary::{Label, OwnWords, status_of};
use super::{SOURCE, constraints, markup, sentences};
use crate::markdown::links::{self, Link, Side};
use crate::markdown::{
    Document, Line, Section, after_any, after_words, current_part, first_date, first_moment,
    first_word, scope_of, split_digits, unknown_status, unmarked, value_among, without_bullet,
};

/// The detail that keeps a date such as `02/03/2025`, which may be either of two days.
pub(super) const UNCLEAR_DATE: &str = "date";
/// How much of a field is kept. The rest is one file away.
const EXCERPT: usize = 300;
const REMARKS: [&str; 7] =
    ["amends", "amended by", "refined by", "extends", "relates to", "related", "conflicts with"];
const UNKNOWN_STATUS_FIX: &str = "start it with accepted, proposed, rejected, deprecated or \
    superseded, or say what the word means in the setting `adr_statuses`";

/// A record whose links are not yet resolved.
pub(super) struct Record<'a> {
    pub path: &'a RepoPath,
    pub name: Name<'a>,
    /// The folder that holds it and its neighbours.
    pub folder: RepoPath,
    pub place: Place,
    pub decision: Decision,
    /// Whether it, or its folder's name, states a status.
    pub has_status: bool,
    /// If not, a field that may be its status.
    pub possible_status: Option<Stated>,
    pub links: Vec<Link>,
}

pub(super) fn read_all<'a>(
    files: &'a [SourceFile],
    own: &OwnWords,
    problems: &mut Vec<Problem>,
) -> Vec<Record<'a>> {
    let mut by_path: BTreeMap<_, _> = files.iter().map(|file| (&file.path, file)).collect();
    let mut take_page = |file: &SourceFile| by_path.remove(&markup::page_beside(&file.path)?);
    let pages: Vec<_> = files.iter().map(&mut take_page).collect();
    let records = files.iter().zip(pages).filter(|(file, _)| by_path.contains_key(&file.path));
    let records = records.filter_map(|(file, page)| {
        let mut record = read(file, own, problems)?;
        if let Some(page) = page {
            record.describe_by(page, own);
        }
        Some(record)
    });
    records.collect()
}

impl Record<'_> {
    /// A `page` gives no status and no link, since only a record's own file is read in past commits.
    fn describe_by(&mut self, page: &SourceFile, own: &OwnWords) {
        let content = markup::markdown(&page.path, &page.bytes);
        let mut described = Page::of(&Document::parse(&content), own).described(self.name);
        self.decision.why = described.why;
        self.decision.details.extend(described.details.remove_entry("decision"));
        self.decision.details.insert("page".into(), page.path.to_string());
    }
}

fn read<'a>(
    file: &'a SourceFile,
    own: &OwnWords,
    problems: &mut Vec<Problem>,
) -> Option<Record<'a>> {
    let name = Name::of(&file.path)?;
    let added = usize::from(markup::page_beside(&file.path).is_some());
    let in_file = |line: usize| line.saturating_sub(added).max(1);
    let mut report = |kind, line, cause: String, fix: &str| {
        let problem = Problem::new(SOURCE, kind, cause);
        problems.push(problem.at(file.path.as_str(), Some(in_file(line))).fix(fix));
    };
    let content = markup::markdown(&file.path, &file.bytes);
    if content.trim().is_empty() {
        report(ProblemKind::Malformed, 1, "this record is empty".into(), "write it, or remove it");
        return None;
    }
    if content.contains('\0') && !content.contains("# ") {
        let fix = "write it as UTF-8, or remove it";
        report(ProblemKind::Unreadable, 1, "this record is not text".into(), fix);
        return None;
    }
    let mut report = |line, cause, fix| report(ProblemKind::Malformed, line, cause, fix);
    let document = Document::parse(&content);
    let page = Page::of(&document, own);
    if let Some(fault) = &page.front.fault {
        let line = fault.location().map_or(1, |at| at.line());
        report(line, format!("the front matter is not valid YAML: {fault}"), "correct it");
    }

    let mut decision = page.described(name);
    let folder = name.folder(&file.path);
    let stated = page.status();
    let mut status = stated.as_ref().map(|Stated { value, line, .. }| {
        if unmarked(value).contains(' ') {
            decision.details.insert("status".into(), excerpt(value));
        }
        status_of(value, own).unwrap_or_else(|| {
            report(*line, unknown_status(value), UNKNOWN_STATUS_FIX);
            Status::Note
        })
    });
    let mut links = stated.as_ref().map(|one| page.links_in(one)).unwrap_or_default();
    // A template's list of choices names no record.
    let unknown = stated.filter(|_| status == Some(Status::Note)).map(|one| one.line);
    links.extend(page.links().filter(|link| Some(link.line) != unknown));
    if let Some((ended, banner)) = page.banner() {
        links.extend(page.links_in(&banner));
        status = status.filter(|status| is_an_end(*status)).or(Some(ended));
    }
    if page.is_superseded_further_down() {
        status = Some(Status::Superseded);
    }
    // Teams move a record to `rejected/` or `archive/`, and leave its text as it was.
    let by_folder = place::status_by_folder(&folder, own);
    if by_folder.is_some_and(is_an_end) && status == Some(Status::Active) || status.is_none() {
        status = by_folder;
    }
    decision.status = status.unwrap_or(Status::Active);
    match scope_of(&page.front.paths(file.path.is_within(".ank"))) {
        Ok(scope) => decision.scope = scope,
        Err(cause) => report(1, cause, "shorten it; until then the record governs nothing"),
    }
    for (line, rule) in constraints::read(page.lines) {
        match rule {
            Ok(pattern) => decision.forbid([pattern]),
            Err(cause) => report(line, format!("this rule cannot be used: {cause}"), "correct it"),
        }
    }
    let line = page.title.map_or(1, |title| title.number);
    decision.location = Some(Location { file: file.path.to_string(), line: Some(line) });
    problems.extend(document.problems(SOURCE, file.path.as_str()));
    let (place, has_status) = (Place::of(&folder), status.is_some());
    let possible_status = if has_status { None } else { page.possible_status() };
    let links = links.into_iter().map(|link| Link { line: in_file(link.line), ..link }).collect();
    let path = &file.path;
    Some(Record { path, name, folder, place, decision, has_status, possible_status, links })
}

impl Page<'_> {
    fn described(&self, name: Name<'_>) -> Decision {
        let heading = self.title.map(|line| line.text().to_owned());
        let named = self.values(Label::Title).map(|one| one.value);
        let titles = self.front.text("title").into_iter().chain(heading).chain(named);
        let mut titles = titles.map(|title| sentences::plain(bare_title(&title, name)));
        // A title with no space is a slug, as is the `feature` of an RFC.
        let title = match titles.find(|title| !title.is_empty()) {
            Some(title) if self.title.is_some() || title.contains(' ') => title,
            Some(slug) if self.front.get("title").is_none() => slug.replace(['-', '_'], " "),
            Some(title) => title,
            None if name.slug.is_empty() => name.stem.to_owned(),
            None => name.slug.replace(['-', '_'], " "),
        };
        let named_id = if name.number.is_some() { name.id } else { name.stem };
        let id = self.front.text("id").unwrap_or_else(|| named_id.to_owned());
        let constraint = self.front.text("constraint");
        let mut decision = Decision::new(SOURCE, id, constraint.as_deref().unwrap_or(&title));

        decision.why = self.excerpt(Label::Context, sentences::opening);
        let date = self.values(Label::Date).find(|date| first_date(&date.value).is_some());
        decision.at = date.as_ref().and_then(|date| first_moment(&date.value));
        let unclear = date.filter(|_| decision.at.is_none()).map(|date| excerpt(&date.value));
        decision.by = self.values(Label::Author).next().map(|by| excerpt(&by.value));
        let sentence = |label| self.excerpt(label, sentences::first);
        let details = [
            ("title", constraint.map(|_| title)),
            ("decision", sentence(Label::Decision).or_else(|| sentence(Label::Summary))),
            (UNCLEAR_DATE, unclear),
            ("alternatives", self.options_not_taken()),
            ("remarks", Some(excerpt(&self.remarks().join("; ")))),
        ];
        let details = details.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
        decision.details = details.filter(|(_, value)| !value.is_empty()).collect();
        decision
    }

    /// What `cut` keeps of the section with that label, or else of the field.
    fn excerpt(&self, label: Label, cut: fn(&str) -> Option<String>) -> Option<String> {
        let in_field = || {
            let field = self.fields.iter().find(|one| one.label == Some(label))?;
            let is_in_front = field.line <= self.front.length();
            let below = if is_in_front { &[] } else { &self.lines[field.line..] };
            cut(&links::unwrapped(&field.value, below))
        };
        self.section(label).and_then(|one| cut(&sentences::source(one.body))).or_else(in_field)
    }

    /// MADR's considered options less the chosen one, if it is plain which that is.
    fn options_not_taken(&self) -> Option<String> {
        let (choice, _) = value_among(self.section(Label::Decision)?.own_lines(), "Chosen option")?;
        let (chosen, _) = choice.strip_prefix('"')?.split_once('"')?;
        let lines = self.section(Label::Options)?.own_lines().iter();
        let items = lines.filter(|line| line.indent() == 0 && line.is_item());
        let options = items.map(|item| without_bullet(item.text()));
        let (taken, others): (Vec<_>, Vec<_>) = options.partition(|option| option.contains(chosen));
        (taken.len() == 1).then(|| excerpt(&others.join(" | ")))
    }

    /// Links that leave the other record in force.
    fn remarks(&self) -> Vec<String> {
        let in_front =
            REMARKS.iter().filter_map(|name| Some(format!("{name} {}", self.front.text(name)?)));
        let is_remark = |text: &&str| {
            let is_named = |name: &&str| after_words(text, name).is_some();
            REMARKS.iter().any(is_named)
                || links::stated_by(text, 0).iter().any(|link| link.is_partial)
        };
        let lines = self.statements().flatten().filter(|line| line.is_prose());
        let in_lines = lines.map(|line| without_bullet(line.text())).filter(is_remark);
        in_front.chain(in_lines.map(str::to_owned)).collect()
    }

    /// Whether a later line of the status section names a successor of the whole record.
    fn is_superseded_further_down(&self) -> bool {
        let lines = self.section(Label::Status).map(Section::own_lines).unwrap_or_default();
        self.front.get("status").is_none()
            && links::among(lines).iter().any(|link| link.side == Side::Old && !link.is_partial)
    }

    /// The links of a status or a banner, in any of its clauses.
    fn links_in(&self, stated: &Stated) -> Vec<Link> {
        let Some(status) = status_of(&stated.value, self.own) else { return Vec::new() };
        let below =
            if stated.line <= self.front.length() { &[] } else { &self.lines[stated.line..] };
        let text = links::unwrapped(current_part(&stated.value), below);
        let mut found = links::in_clauses(&text, stated.line);
        if status == Status::Superseded {
            // `Ersetzt: ADR-9` names a successor as a status, and a predecessor as a field.
            let opening = links::stated_by(&text, stated.line);
            found.retain(|link| !opening.contains(link));
            // A remark does not narrow a status that says "superseded".
            let is_plain = links::side_of(&text) == Some(Side::Old);
            let opening = opening.into_iter().filter(|_| is_plain);
            found.extend(opening.map(|link| Link { is_partial: false, ..link }));
            // `Superseded. See ADR-9` counts where nothing else names the successor.
            let further = below.iter().take(4).take_while(|line| line.level().is_none());
            let further =
                further.filter(|line| after_any(line.text(), "see, please see").is_some());
            let mut texts = [text.as_str()].into_iter().chain(further.map(Line::text));
            let named = texts.find_map(|text| links::first_in(text, Side::Old, stated.line));
            found.extend(named.into_iter().flatten().map(Link::hint));
        }
        found
    }

    fn links(&self) -> impl Iterator<Item = Link> {
        let named = self.fields.iter().filter_map(|field| {
            let name = field.name.replace(['-', '_'], " ");
            let side = links::side_of(&name).filter(|_| name.split(' ').count() <= 3)?;
            let is_in_front = field.line <= self.front.length();
            let is_in_column = !self.lines.get(field.line - 1)?.text().contains(&field.name);
            let values = match self.front.texts(&field.name) {
                values if is_in_front => values,
                _ if is_in_column && self.lines[field.line - 1].text().contains('|') => {
                    vec![field.value.clone()]
                }
                _ => return None,
            };
            Some(values.into_iter().flat_map(move |value| {
                // A record without a number goes by its file's stem.
                let is_stem = value.contains('-') && !value.contains([' ', '.', '[']);
                match links::stated_by(&format!("{name}: {value}"), field.line) {
                    found if found.is_empty() && is_stem => {
                        links::listed(&format!("{value}.md"), side, field.line)
                    }
                    found => found,
                }
            }))
        });
        let in_prose = self.lines.iter().filter(|line| {
            line.is_prose()
                && ["upersede", "upercede", "eplace"].iter().any(|word| line.raw.contains(word))
        });
        let hints = in_prose.flat_map(|line| {
            let below = &self.lines[line.number..];
            links::anywhere(
                &links::unwrapped(line.text(), &below[..below.len().min(1)]),
                line.number,
            )
        });
        self.statements().flat_map(links::among).chain(named.flatten()).chain(hints.map(Link::hint))
    }
}

/// A title less its number, and any word for the sort of page that it is.
fn bare_title<'a>(title: &'a str, name: Name<'_>) -> &'a str {
    const SORTS: &str = "architecture decision record, architectural decision record, \
        decision record, decision, adr, rfc, title";
    let title = without_number(unmarked(title), name);
    let rest = after_any(title, SORTS).map(str::trim_start);
    let rest = rest.and_then(|rest| rest.strip_prefix([':', '—', '–']).or(rest.strip_prefix("- ")));
    rest.map_or(title, str::trim_start)
}

/// A title less the `7.`, `ADR-007:` or `[ADR 7] —` that it starts with.
fn without_number<'a>(title: &'a str, name: Name<'_>) -> &'a str {
    let is_padding = |c: char| c.is_whitespace() || ".:]-–—".contains(c);
    let letters =
        first_word(name.id.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default());
    let start = title.trim_start_matches('[');
    let labelled =
        ["adr", "rfc", &letters].into_iter().filter(|label| !label.is_empty()).find_map(|label| {
            let (word, rest) = start.split_at_checked(label.len())?;
            word.eq_ignore_ascii_case(label)
                .then(|| rest.trim_start_matches(|c| is_padding(c) || c == '#'))
        });
    let numbered = labelled.unwrap_or(start);
    let (number, rest) = split_digits(numbered);
    let is_set_off =
        rest.trim_start().starts_with(is_padding) && rest.chars().take(2).any(char::is_whitespace);
    let is_label = labelled.is_some() || numbered.starts_with('0');
    let ends_there = !rest.starts_with(char::is_alphanumeric);
    if !number.is_empty() && (is_set_off || (is_label && ends_there)) {
        rest.trim_start_matches(is_padding)
    } else {
        title
    }
}

fn excerpt(whole: &str) -> String {
    text::clipped(whole, EXCERPT).into_owned()
}
