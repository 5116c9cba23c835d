//! What a file's name says.

use crate::RepoPath;
use crate::sources::markdown::{first_date, same_name};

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
}

impl<'a> Name<'a> {
    /// `None` for an index, a template or anything else that is no record.
    pub fn of(path: &'a RepoPath) -> Option<Self> {
        let (stem, extension) = path.name().rsplit_once('.')?;
        extension.eq_ignore_ascii_case("md").then_some(())?;
        let after_letters = stem.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let is_adr = stem[..stem.len() - after_letters.len()].eq_ignore_ascii_case("adr");
        let numbered = match after_letters.strip_prefix('-') {
            // ank keeps its tasks and logs beside its decisions.
            _ if path.is_within(".ank") && !is_adr => return None,
            _ if after_letters == stem => stem,
            Some(numbered) => numbered,
            None if is_adr => after_letters.trim_start_matches(SEPARATORS),
            None => return None,
        };
        if is_adr && numbered.len() == ANK_DIGITS && numbered.bytes().all(|b| b.is_ascii_hexdigit())
        {
            return Some(Self { stem, id: stem, slug: "" });
        }
        let after_number = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = &numbered[..numbered.len() - after_number.len()];
        let slug = after_number.trim_start_matches(SEPARATORS);
        let is_template = same_name(slug, "template")
            || (number.bytes().all(|digit| digit == b'0')
                && slug.to_lowercase().ends_with("template"));
        if number.is_empty() || is_template || (slug == after_number && !slug.is_empty()) {
            return None;
        }
        let date =
            if number.len() == 4 { numbered.get(.."2026-01-31".len()) } else { Some(number) };
        let is_dated = !number.starts_with('0') && date.and_then(first_date).is_some();
        let id = if is_dated { stem } else { &stem[..stem.len() - after_number.len()] };
        Some(Self { stem, id, slug })
    }
}
