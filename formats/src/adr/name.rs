//! What a file's name says.

use forewarn_core::RepoPath;

use super::markup::page_stem;
use super::vocabulary::letters;
use crate::markdown::{first_date, is_listed, split_digits};

const ANK_DIGITS: usize = 12;
const SEPARATORS: [char; 4] = ['-', '_', '.', ' '];
/// The page that stands for its folder.
const MAIN_PAGES: &str = "readme index adr decision proposal rfc kep";
const TEMPLATES: &str = "template templates plantilla vorlage modelo modele gabarit xxx xxxx nnnn";
const INDEXES: &str = "readme index indice toc";
/// A name made only of these is about the records, and is none.
const ABOUT_RECORDS: &str = "adr adrs architecture architectural decision decisions record records \
    log list how to write writing about guide guidelines process workflow contributing backlog \
    overview summary glossary changelog sidebar status example sample skill agents claude gemini";

/// The name of a record's file, or of its folder if it has one to itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Name<'a> {
    /// The name without its extension.
    pub stem: &'a str,
    /// The number with any letters before it, or the whole stem if that is a date, a hash or words.
    pub id: &'a str,
    pub slug: &'a str,
    /// What stands before the number.
    pub label: &'a str,
    /// The digits, if the record goes by them.
    pub number: Option<&'a str>,
    /// Whether it has a number, a date or a hash.
    pub is_numbered: bool,
    /// Whether it is the folder's name.
    pub is_folder: bool,
}

impl<'a> Name<'a> {
    /// `None` for an index, a template or anything else that is no record.
    pub fn of(path: &'a RepoPath) -> Option<Self> {
        let mut names = path.as_str().rsplit('/');
        let (own, folder) = (page_stem(names.next()?)?, names.next().unwrap_or_default());
        let is_folder = own == folder || is_listed(MAIN_PAGES, &own.to_lowercase());
        let stem = if is_folder { folder } else { own };
        let name = Self::numbered(stem).unwrap_or(Self::unnumbered(stem));
        // ank keeps its tasks and logs beside its decisions.
        let is_another_kind = path.is_within(".ank") && !name.is_labelled_adr();
        (!is_another_kind && !name.is_about_records()).then_some(Self { is_folder, ..name })
    }

    fn unnumbered(stem: &'a str) -> Self {
        let (id, slug, label) = (stem, stem, "");
        Self { stem, id, slug, label, number: None, is_numbered: false, is_folder: false }
    }

    pub fn numbered(stem: &'a str) -> Option<Self> {
        let whole = Self { is_numbered: true, ..Self::unnumbered(stem) };
        let hash = stem.split_at_checked("ADR-".len()).filter(|(label, _)| says_adr(label));
        if let Some((label, _)) = hash.filter(|(_, hash)| is_ank_hash(hash)) {
            return Some(Self { slug: "", label, ..whole });
        }
        let (label, numbered) = stem.split_at(stem.find(|c: char| c.is_ascii_digit())?);
        let is_one_word = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_label = label.is_empty() || label.strip_suffix('-').is_some_and(is_one_word);
        let (number, after_number) = split_digits(numbered);
        let slug = after_number.trim_start_matches(SEPARATORS);
        if !(is_label || says_adr(label)) || (slug == after_number && !slug.is_empty()) {
            return None;
        }
        let date =
            if number.len() == 4 { numbered.get(.."2026-01-31".len()) } else { Some(number) };
        if !number.starts_with('0') && date.and_then(first_date).is_some() {
            let slug =
                slug.trim_start_matches(|c: char| c.is_ascii_digit() || SEPARATORS.contains(&c));
            return Some(Self { slug, label, ..whole });
        }
        // `ADR-2026-003` counts within a year.
        let (count, after_count) = split_digits(slug);
        if number.len() == 4 && number.starts_with("20") && count.len() >= 2 {
            let (id, slug) = stem.split_at(stem.len() - after_count.len());
            return Some(Self { id, slug: slug.trim_start_matches(SEPARATORS), label, ..whole });
        }
        let id = &stem[..label.len() + number.len()];
        Some(Self { id, slug, label, number: Some(number), ..whole })
    }

    fn is_about_records(&self) -> bool {
        let words: Vec<String> = words(self.slug).collect();
        let any = |list| words.iter().any(|word| is_listed(list, word));
        let all = |lists: &[&str]| {
            words.iter().all(|word| lists.iter().any(|list| is_listed(list, word)))
        };
        let is_at_an_end =
            |list| [words.first(), words.last()].iter().flatten().any(|one| is_listed(list, one));
        match self.number {
            _ if !self.is_numbered => {
                let is_template = is_at_an_end(TEMPLATES) && (words.len() <= 2 || any("adr"));
                is_template || any("xxx xxxx nnnn") || all(&[TEMPLATES, INDEXES, ABOUT_RECORDS])
            }
            Some(zero) if zero.bytes().all(|digit| digit == b'0') => {
                is_at_an_end(TEMPLATES) || words.len() <= 3 && (any(TEMPLATES) || any(INDEXES))
            }
            _ => words.len() == 1 && any(TEMPLATES),
        }
    }

    /// Whether the name itself says that this is a record.
    pub fn is_labelled_adr(&self) -> bool {
        says_adr(self.label)
    }

    /// The folder that holds this record and its neighbours.
    pub fn folder(&self, path: &RepoPath) -> RepoPath {
        if self.is_folder { path.parent().parent() } else { path.parent() }
    }
}

/// The words of a file's or folder's name, without case or accents.
pub(super) fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(letters)
}

/// Whether what stands before a number is `ADR`, alone or among the short names of a project and
/// its parts, as in `ODH-ADR-Operator-`. In `notes-on-adr-` and `adr-template-v` it is a topic.
fn says_adr(label: &str) -> bool {
    let is_adr = |word: &str| word.eq_ignore_ascii_case("adr");
    let is_topic = || words(label).any(|word| is_listed("template sample example", &word));
    match label.split_terminator(SEPARATORS).collect::<Vec<_>>()[..] {
        [word] => is_adr(word),
        _ if !label.ends_with(SEPARATORS) || is_topic() => false,
        [first, second] | [first, second, _] => is_adr(first) || is_adr(second),
        _ => false,
    }
}

fn is_ank_hash(text: &str) -> bool {
    text.len() == ANK_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
