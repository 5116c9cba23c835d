//! The places in a record where a field may be.

use forewarn_core::Status;

use super::front_matter::FrontMatter;
use super::header::{self, Stated};
use super::vocabulary::{self, Label, OwnWords, opening, status_of};
use crate::markdown::links::{self, without_subject};
use crate::markdown::{
    Document, Field, Line, Section, after_any, after_words, sections, without_bullet,
};

pub(super) struct Page<'a> {
    pub lines: &'a [Line<'a>],
    pub front: FrontMatter<'a>,
    pub title: Option<&'a Line<'a>>,
    /// The lines above the first section, and the sections that hold the same.
    pub headers: Vec<&'a [Line<'a>]>,
    /// Those of the front matter, then of the headers, then of headings such as `Status: Draft`.
    pub fields: Vec<Stated>,
    pub sections: Vec<(Option<Label>, Section<'a>)>,
    pub own: &'a OwnWords,
}

impl<'a> Page<'a> {
    pub fn of(document: &'a Document<'a>, own: &'a OwnWords) -> Self {
        let lines = &document.lines;
        let labelled = |(index, section): (usize, Section<'a>)| {
            let text = section.heading.text();
            let named = || Label::of(Field::within(section.heading, text)?.name);
            // Further down, `Deprecated` heads a list of what the record deprecates.
            let banner = || (index < 2 && is_only_an_end(text, own)).then_some(Label::Header);
            (Label::of(text).or_else(named).or_else(banner), section)
        };
        let mut sections: Vec<_> = sections(lines).enumerate().map(labelled).collect();
        // `# Decision: Use JWT` and `# Feature: Search` are titles, and `# Summary` is none.
        let is_title = |(label, first): &(Option<Label>, Section)| {
            let is_named = Field::within(first.heading, first.heading.text())
                .is_some_and(|field| !field.value.is_empty());
            let is_the_only_one = || {
                let mut others = lines.iter().filter(|line| line.level() == Some(1));
                others.next().is_some_and(|one| one.number == first.heading.number)
                    && others.next().is_none()
            };
            match label {
                None | Some(Label::Title) => true,
                Some(Label::Status | Label::Date | Label::Header) => false,
                Some(_) => is_named || is_the_only_one(),
            }
        };
        let title = sections.first().is_some_and(is_title).then(|| sections.remove(0).1.heading);
        let end = sections.first().map_or(lines.len(), |(_, first)| first.heading.number - 1);
        let mut headers = vec![&lines[..end]];
        for (_, section) in sections.iter().filter(|(label, _)| *label == Some(Label::Header)) {
            let heading = section.heading.number - 1;
            headers.push(&lines[heading..=heading + section.own_lines().len()]);
        }
        // A `### Status` under one of the options is not the record's. A section that holds all the
        // others is a second title.
        let levels = || sections.iter().filter_map(|(_, section)| section.heading.level());
        let below_first = levels().skip(1).min();
        let top = if below_first > levels().next() && sections[0].0.is_none() {
            below_first
        } else {
            levels().min()
        };
        sections.retain(|(_, Section { heading, .. })| {
            heading.level() <= top.max(Some(2)) || heading.number == end + 1
        });

        let front = FrontMatter::of(document);
        let mut fields = front.fields();
        fields.extend(headers.iter().flat_map(|lines| header::fields(lines, own)));
        fields.extend(sections.iter().filter_map(|(_, Section { heading, .. })| {
            let field = Field::within(heading, heading.text())?;
            (!field.value.is_empty()).then(|| Stated::new(field.name, field.value, heading.number))
        }));
        Self { lines, front, title, headers, fields, sections, own }
    }

    pub fn section(&self, label: Label) -> Option<&Section<'a>> {
        self.sections.iter().find(|(found, _)| *found == Some(label)).map(|(_, section)| section)
    }

    pub fn has(&self, label: Label) -> bool {
        self.section(label).is_some() || self.fields.iter().any(|one| one.label == Some(label))
    }

    /// Each one-line value with that label: front matter first, then the header, then a section.
    pub fn values(&self, label: Label) -> impl Iterator<Item = Stated> {
        let in_section = self.section(label).into_iter().filter_map(move |section| {
            let (value, line) = match label {
                Label::Status | Label::State => {
                    header::status_in_section(section.own_lines(), self.own)
                        // `### Accepted`
                        .or_else(|| {
                            let next = section.body.iter().find(|line| line.level().is_some())?;
                            Some((next.text().to_owned(), next.number))
                        })?
                }
                _ => section.value(section.heading.text())?,
            };
            Some(Stated { name: String::new(), label: Some(label), value, line })
        });
        self.fields.iter().filter(move |one| one.label == Some(label)).cloned().chain(in_section)
    }

    /// Where the record states its status, understood or not.
    pub fn status(&self) -> Option<Stated> {
        let is_known = |one: &Stated| status_of(&one.value, self.own).is_some();
        let state =
            || self.values(Label::State).find(|one| is_known(one) || is_short(&one.value, one));
        let under_another_name = || {
            let is_telling = |one: &&Stated| {
                let is_own = self.own.keys().any(|word| after_words(&one.value, word).is_some());
                let is_whole =
                    opening(&one.value, self.own).is_some_and(|(_, rest)| is_blank(rest));
                let may_be_the_status = matches!(one.label, None | Some(Label::Decision));
                may_be_the_status && (is_own || is_whole && vocabulary::is_formal(&one.value))
            };
            self.fields.iter().find(is_telling).cloned()
        };
        (self.values(Label::Status).next().or_else(state).or_else(under_another_name))
            .or_else(|| self.out_of_place().find(is_known))
    }

    /// A status as a badge, within a line, as a flag, under a heading that is not known, or at the foot of the page.
    fn out_of_place(&self) -> impl Iterator<Item = Stated> {
        let stated = |line: &Line| Stated::new("", without_bullet(line.text()), line.number);
        let is_a_badge = |line: &&Line| {
            let text = line.text().to_lowercase();
            text.contains("/badge/") && (text.contains("status") || text.contains("/adr"))
        };
        let badges = self.headers[0].iter().filter(is_a_badge).map(stated);
        let in_a_line = self.headers[0].iter().filter(|line| line.is_prose()).filter_map(|line| {
            let at = line.text().to_ascii_lowercase().rfind("status")?;
            let rest = line.text()[at + "status".len()..].trim_start_matches(['*', '_', ' ']);
            Some(Stated::new("", rest.strip_prefix([':', '=', '-', '–', '—'])?, line.number))
        });
        let flags = self.fields.iter().filter(|one| one.value == "true");
        let flags = flags.map(|one| Stated::new("", &one.name, one.line));
        let is_only_a_status = |line: &&Line| {
            let text = line.text();
            let is_own = self.own.keys().any(|word| after_words(text, word).is_some());
            let is_whole = opening(text, self.own).is_some_and(|(_, rest)| is_blank(rest));
            !line.is_item() && (is_own || is_whole && vocabulary::is_formal(text))
        };
        let first = self.sections.first().filter(|(label, _)| label.is_none());
        let first = first.map_or(&[][..], |(_, section)| section.own_lines());
        let openings =
            [self.headers[0], first].map(|lines| lines.iter().find(|one| one.is_prose()));
        let alone = openings.into_iter().flatten().filter(is_only_a_status).map(stated);
        let foot =
            self.lines.iter().rposition(Line::is_rule).map_or(&[][..], |at| &self.lines[at..]);
        let foot = if foot.iter().any(|line| line.level().is_some()) { &[] } else { foot };
        let named = [first, foot].into_iter().flat_map(|lines| header::fields(lines, self.own));
        badges
            .chain(in_a_line)
            .chain(flags)
            .chain(alone)
            .chain(named.filter(|one| one.label == Some(Label::Status)))
    }

    /// What may be the status of a record in which none was found: a word or two, under a name
    /// that is not known.
    pub fn possible_status(&self) -> Option<Stated> {
        // Site generators put much else in front matter, in English whatever the page's language.
        let is_foreign = self.sections.iter().all(|(label, _)| label.is_none());
        let fields = self.fields.iter().filter(|one| is_foreign || one.line > self.front.length());
        let first = self.sections.first().filter(|(label, _)| label.is_none());
        let in_section = first.and_then(|(_, section)| {
            let mut lines = section.own_lines().iter().filter(|line| line.is_prose());
            let line = lines.next().filter(|_| lines.next().is_none())?;
            Some(Stated::new(section.heading.text(), without_bullet(line.text()), line.number))
        });
        (fields.cloned().chain(in_section))
            .find(|one| one.label.is_none() && vocabulary::may_be_a_status(&one.name, &one.value))
    }

    /// The headers and the status section.
    pub fn statements(&self) -> impl Iterator<Item = &'a [Line<'a>]> {
        self.headers.iter().copied().chain(self.section(Label::Status).map(Section::own_lines))
    }

    /// A line at the top that ends the record, such as `> This record is deprecated.`
    pub fn banner(&self) -> Option<(Status, Stated)> {
        let ending = |(index, line): (usize, &Line), lines: &[Line]| {
            let text = without_bullet(line.text());
            let (status, rest) =
                opening(text, self.own).filter(|(status, _)| is_an_end(*status))?;
            let is_mid_sentence =
                text.starts_with(char::is_lowercase) && index > 0 && lines[index - 1].is_prose();
            let has_subject = without_subject(text).len() < text.len() && !text.starts_with('[');
            let next = rest.trim_start_matches(['*', '_', ' ']);
            // Outside a quotation, `Deprecated:` may list what the record deprecates.
            let explains = (line.text().starts_with('>') || status == Status::Superseded)
                && next.split_whitespace().count() > 3
                && after_any(next, "no, none, not, nothing, n a").is_none();
            let is_a_banner = has_subject
                || next.is_empty()
                || next.starts_with(['.', '!', '—', '–', '(', ']'])
                || (next.starts_with(':') && explains && status != Status::Rejected);
            let is_partial = links::is_narrowed(next)
                || links::stated_by(text, 0).iter().any(|link| link.is_partial);
            let is_aside = is_mid_sentence || line.is_item() || text.starts_with(['~', '|']);
            let is_a_field = line.level().is_some() && !is_only_an_end(text, self.own);
            (is_a_banner && !is_partial && !is_aside && !is_a_field)
                .then(|| (status, Stated::new("", text, line.number)))
        };
        let in_title = || {
            let title = self.title?;
            let mut marks = title.text().split(['[', '(']).skip(1);
            let mark = marks.find(|mark| {
                mark.split_once([']', ')']).is_some_and(|(inner, _)| {
                    is_only_an_end(inner, self.own)
                        || links::side_of(inner) == Some(links::Side::Old)
                })
            })?;
            let (status, _) = opening(mark, self.own).filter(|(status, _)| is_an_end(*status))?;
            Some((status, Stated::new("", mark, title.number)))
        };
        let mut headers = self.headers.iter();
        headers
            .find_map(|lines| lines.iter().enumerate().find_map(|line| ending(line, lines)))
            .or_else(in_title)
    }
}

pub(super) fn is_an_end(status: Status) -> bool {
    matches!(status, Status::Superseded | Status::Retired | Status::Rejected)
}

/// `Superseded!`, but not the heading of a list of rejected options.
fn is_only_an_end(text: &str, own: &OwnWords) -> bool {
    matches!(opening(text, own), Some((Status::Superseded | Status::Retired, rest)) if is_blank(rest))
}

fn is_blank(rest: &str) -> bool {
    !rest.contains(char::is_alphabetic)
}

/// A field's word or two may be a status, where a section's prose is about something else.
fn is_short(value: &str, stated: &Stated) -> bool {
    !stated.name.is_empty() && value.split_whitespace().count() <= 2
}
