//! What a file's name says.

use forewarn_core::RepoPath;

use crate::markdown::{first_date, same_name, split_digits, stem_of};

const ANK_DIGITS: usize = 12;
const SEPARATORS: [char; 4] = ['-', '_', '.', ' '];

/// The name of a record's file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Name<'a> {
    /// The name without `.md`.
    pub stem: &'a str,
    /// The number with any letters before it, or the whole stem if that is a date or a hash.
    pub id: &'a str,
    pub slug: &'a str,
    /// What stands before the number.
    label: &'a str,
}

impl<'a> Name<'a> {
    /// `None` for an index, a template or anything else that is no record.
    pub fn of(path: &'a RepoPath) -> Option<Self> {
        let name = Self::of_stem(stem_of(path)?)?;
        // ank keeps its tasks and logs beside its decisions.
        (!path.is_within(".ank") || name.is_labelled_adr()).then_some(name)
    }

    pub fn of_stem(stem: &'a str) -> Option<Self> {
        let hash = stem.split_at_checked("ADR-".len()).filter(|(label, _)| says_adr(label));
        if let Some((label, _)) = hash.filter(|(_, hash)| is_ank_hash(hash)) {
            return Some(Self { stem, id: stem, slug: "", label });
        }
        let (label, numbered) = stem.split_at(stem.find(|c: char| c.is_ascii_digit())?);
        let is_one_word = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_label = label.is_empty() || label.strip_suffix('-').is_some_and(is_one_word);
        if !is_label && !says_adr(label) {
            return None;
        }
        let (number, after_number) = split_digits(numbered);
        let slug = after_number.trim_start_matches(SEPARATORS);
        let is_template = same_name(slug, "template")
            || (number.bytes().all(|digit| digit == b'0')
                && slug.to_lowercase().ends_with("template"));
        if is_template || (slug == after_number && !slug.is_empty()) {
            return None;
        }
        let date =
            if number.len() == 4 { numbered.get(.."2026-01-31".len()) } else { Some(number) };
        let is_dated = !number.starts_with('0') && date.and_then(first_date).is_some();
        let id = if is_dated { stem } else { &stem[..label.len() + number.len()] };
        Some(Self { stem, id, slug, label })
    }

    /// Whether the name itself says that this is a record.
    pub fn is_labelled_adr(&self) -> bool {
        says_adr(self.label)
    }
}

/// Whether what stands before a number is `ADR`, alone or among the short names of a project and
/// its parts, as in `ODH-ADR-Operator-`. In `notes-on-adr-` and `adr-template-v` it is a topic.
fn says_adr(label: &str) -> bool {
    let is_adr = |word: &str| word.eq_ignore_ascii_case("adr");
    match label.split_terminator(SEPARATORS).collect::<Vec<_>>()[..] {
        [word] => is_adr(word),
        _ if !label.ends_with(SEPARATORS) || label.to_lowercase().contains("template") => false,
        [first, second] | [first, second, _] => is_adr(first) || is_adr(second),
        _ => false,
    }
}

fn is_ank_hash(text: &str) -> bool {
    text.len() == ANK_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
