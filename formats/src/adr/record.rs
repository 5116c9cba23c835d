//! One file, read without regard to the others.

use forewarn_core::format::SourceFile;
use forewarn_core::{Decision, Location, Problem, ProblemKind, RepoPath, Status, text};

use super::SOURCE;
use super::front_matter::FrontMatter;
use super::name::Name;
use crate::markdown::links::{self, Link, Side};
use crate::markdown::{
    Document, KNOWN_STATUSES, Line, Section, after_words, first_moment, first_word, prose,
    scope_of, sections, split_digits, status_of, unknown_status, unmarked, value_among, value_in,
    without_bullet,
};

/// How much of a section is kept. The rest is one file away.
const EXCERPT: usize = 300;
const CONTEXT: &[&str] = &["Context", "Context and Problem Statement", "Why"];
const DECISION: &[&str] = &["Decision", "Decision Outcome", "Proposal", "What"];
const AUTHORS: [&str; 4] = ["deciders", "decision-makers", "author", "authors"];
const HEADER_SECTIONS: &[&str] = &["Metadata", "Links", "Supersedes", "Superseded by"];
const REMARKS: [&str; 7] =
    ["amends", "amended by", "refined by", "extends", "relates to", "related", "conflicts with"];

/// A record whose links are not yet resolved.
pub(super) struct Record<'a> {
    pub path: &'a RepoPath,
    pub name: Name<'a>,
    pub decision: Decision,
    pub links: Vec<Link>,
}

/// A field's value and the line that holds it.
type Stated = (String, usize);

pub(super) fn read<'a>(file: &'a SourceFile, problems: &mut Vec<Problem>) -> Option<Record<'a>> {
    let name = Name::of(&file.path)?;
    let mut report = |line, cause: String, fix: &str| {
        let problem = Problem::new(SOURCE, ProblemKind::Malformed, cause);
        problems.push(problem.at(file.path.as_str(), Some(line)).fix(fix));
    };
    let content = text::decode(&file.bytes);
    if content.trim().is_empty() || (content.contains('\0') && !content.contains("# ")) {
        report(1, "this record is empty or is not text".into(), "write it as UTF-8, or remove it");
        return None;
    }
    let document = Document::parse(&content);
    let page = Page::of(&document);
    if let Some(fault) = &page.front.fault {
        let line = fault.location().map_or(1, |at| at.line());
        report(line, format!("the front matter is not valid YAML: {fault}"), "correct it");
    }

    let mut decision = page.described(name);
    let status = page.field("status");
    if let Some((value, line)) = &status {
        decision.status = status_of(value).unwrap_or_else(|| {
            report(*line, unknown_status(value), KNOWN_STATUSES);
            Status::Note
        });
        if unmarked(value).contains(' ') {
            decision.details.insert("status".into(), excerpt(value));
        }
    }
    if page.is_superseded_further_down() {
        decision.status = Status::Superseded;
    }
    match scope_of(&page.front.paths(file.path.is_within(".ank"))) {
        Ok(scope) => decision.scope = scope,
        Err(cause) => report(1, cause, "shorten it; until then the record governs nothing"),
    }
    let line = page.title.map_or(1, |title| title.number);
    decision.location = Some(Location { file: file.path.to_string(), line: Some(line) });
    problems.extend(document.problems(SOURCE, file.path.as_str()));
    Some(Record { path: &file.path, name, decision, links: page.links(status.as_ref()) })
}

/// The places where a field may be.
struct Page<'a> {
    lines: &'a [Line<'a>],
    front: FrontMatter<'a>,
    title: Option<&'a Line<'a>>,
    /// The lines above the first section, and the sections that hold the same.
    headers: Vec<&'a [Line<'a>]>,
    sections: Vec<Section<'a>>,
}

impl<'a> Page<'a> {
    fn of(document: &'a Document<'a>) -> Self {
        let lines = &document.lines;
        let mut sections: Vec<Section> = sections(lines).collect();
        let is_title = |first: &Section| {
            ![&["Status", "Date"], CONTEXT, DECISION].iter().any(|names| first.is_named(names))
        };
        let title = sections.first().is_some_and(is_title).then(|| sections.remove(0).heading);
        let end = sections.first().map_or(lines.len(), |first| first.heading.number - 1);
        let mut headers = vec![&lines[..end]];
        for section in sections.iter().filter(|section| section.is_named(HEADER_SECTIONS)) {
            let heading = section.heading.number - 1;
            headers.push(&lines[heading..=heading + section.own_lines().len()]);
        }
        // A `### Status` under one of the options is not the record's.
        let top = sections.iter().filter_map(|section| section.heading.level()).min();
        sections.retain(|section| {
            section.heading.level() <= top.max(Some(2)) || section.heading.number == end + 1
        });
        Self { lines, front: FrontMatter::of(document), title, headers, sections }
    }

    /// The section that has the earliest of `names`.
    fn section(&self, names: &[&str]) -> Option<&Section<'a>> {
        names.iter().find_map(|name| self.sections.iter().find(|section| section.is_named(&[name])))
    }

    /// Front matter wins, then a line of the header, then a section.
    fn field(&self, name: &str) -> Option<Stated> {
        let in_front = || Some((self.front.text(name)?, self.front.line_of(name)));
        let in_header = || self.headers.iter().find_map(|lines| value_among(lines, name));
        let in_heading = || {
            let mut headings = self.sections.iter().map(|section| section.heading);
            headings.find_map(|line| Some((value_in(line, name)?, line.number)))
        };
        let in_section = || self.section(&[name])?.value(name);
        in_front().or_else(in_header).or_else(in_heading).or_else(in_section)
    }

    fn described(&self, name: Name<'_>) -> Decision {
        let heading = self.title.map(|line| line.text().to_owned());
        let title = self.front.text("title").or(heading).unwrap_or_default();
        let slug = name.slug.replace(['-', '_'], " ");
        let titles = [without_number(unmarked(&title), name), &slug];
        let title = titles.into_iter().find(|title| !title.is_empty()).unwrap_or(name.stem);
        let id = self.front.text("id").unwrap_or_else(|| name.id.to_owned());
        let constraint = self.front.text("constraint");
        let mut decision = Decision::new(SOURCE, id, constraint.as_deref().unwrap_or(title));

        let opening = |names| Some(excerpt(&prose(self.section(names)?.body)));
        decision.why = opening(CONTEXT).filter(|why| !why.is_empty());
        let mut dates = ["date", "created"].into_iter().filter_map(|name| self.field(name));
        decision.at = dates.find_map(|(date, _)| first_moment(&date));
        decision.by = AUTHORS.iter().find_map(|name| Some(excerpt(&self.field(name)?.0)));
        let details = [
            ("title", constraint.map(|_| title.to_owned())),
            ("decision", opening(DECISION)),
            ("alternatives", self.options_not_taken()),
            ("remarks", Some(excerpt(&self.remarks().join("; ")))),
        ];
        let details = details.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
        decision.details = details.filter(|(_, value)| !value.is_empty()).collect();
        decision
    }

    /// MADR's considered options less the chosen one, if it is plain which that is.
    fn options_not_taken(&self) -> Option<String> {
        let (choice, _) = value_among(self.section(DECISION)?.own_lines(), "Chosen option")?;
        let (chosen, _) = choice.strip_prefix('"')?.split_once('"')?;
        let lines = self.section(&["Considered Options"])?.own_lines().iter();
        let items = lines.filter(|line| line.indent() == 0 && line.is_item());
        let options = items.map(|item| without_bullet(item.text()));
        let (taken, others): (Vec<_>, Vec<_>) = options.partition(|option| option.contains(chosen));
        (taken.len() == 1).then(|| excerpt(&others.join(" | ")))
    }

    /// The headers and the status section.
    fn statements(&self) -> impl Iterator<Item = &'a [Line<'a>]> {
        self.headers.iter().copied().chain(self.section(&["Status"]).map(Section::own_lines))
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
        let lines = self.section(&["Status"]).map(Section::own_lines).unwrap_or_default();
        self.front.get("status").is_none()
            && links::among(lines).iter().any(|link| link.side == Side::Old && !link.is_partial)
    }

    fn links(&self, status: Option<&Stated>) -> Vec<Link> {
        let mut found: Vec<Link> = self.statements().flat_map(links::among).collect();
        if let Some((value, line)) = status {
            // A template's list of choices names no record.
            found.retain(|link| link.line != *line || status_of(value).is_some());
            found.extend(links::in_status(value, *line, self.lines));
        }
        for (name, side) in [
            ("supersedes", Side::New),
            ("supercedes", Side::New),
            ("superseded by", Side::Old),
            ("superceded by", Side::Old),
        ] {
            let line = self.front.line_of(name);
            let in_front = self.front.texts(name).into_iter().map(|value| (value, line));
            for (value, line) in in_front {
                found.extend(links::listed(&value, side, line));
            }
        }
        found
    }
}

/// A title less the `7.`, `ADR-007:` or `[ADR 7] —` that it starts with.
fn without_number<'a>(title: &'a str, name: Name<'_>) -> &'a str {
    let is_padding = |c: char| c.is_whitespace() || ".:]-–—".contains(c);
    let letters =
        first_word(name.id.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default());
    let start = title.trim_start_matches('[');
    let labelled =
        ["adr", &letters].into_iter().filter(|label| !label.is_empty()).find_map(|label| {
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
