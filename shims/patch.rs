//! What a patch does to each file that it names.

use forewarn_core::hooks::{Change, Edit, Hunk};

use crate::call::native;

const HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// The edits of a `*** Begin Patch` text.
pub fn edits(text: &str) -> Vec<Edit> {
    let mut patch = Patch::default();
    for line in text.lines() {
        let named =
            |header| Some(line.trim().strip_prefix(header)?.trim()).filter(|p| !p.is_empty());
        match HEADERS.map(named) {
            [Some(file), ..] => patch.push(file, Change::Content(String::new())),
            [_, Some(file), ..] => patch.push(file, Change::Patch(Vec::new())),
            [_, _, Some(file), _] => patch.push(file, Change::Remove),
            [.., Some(file)] => patch.move_to(file),
            _ => patch.take(line),
        }
    }
    patch.0
}

/// The edits of a unified diff, whose paths lose git's `a/` and `b/`.
pub fn diff_edits(diff: &str) -> Vec<Edit> {
    fn name(header: &str) -> &str {
        let name = header.split('\t').next().unwrap_or_default().trim();
        name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(name)
    }
    let (mut patch, mut lines) = (Patch::default(), diff.lines().peekable());
    while let Some(line) = lines.next() {
        // A removed line may start with `--- ` too, but a header is followed by its twin.
        let next = lines.peek().copied().unwrap_or_default();
        let pair = |first, second| Some((line.strip_prefix(first)?, next.strip_prefix(second)?));
        if let Some((old, new)) = pair("rename from ", "rename to ") {
            patch.push(new, Change::MoveFrom(native(old)));
        } else if let Some((old, new)) = pair("--- ", "+++ ") {
            match (name(old), name(new)) {
                ("/dev/null", new) => patch.push(new, Change::Content(String::new())),
                (old, "/dev/null") => patch.push(old, Change::Remove),
                (_, new) => patch.push(new, Change::Patch(Vec::new())),
            }
            lines.next();
        } else {
            patch.take(line);
        }
    }
    patch.0
}

/// The edits so far. Lines go to the last.
#[derive(Default)]
struct Patch(Vec<Edit>);

impl Patch {
    fn push(&mut self, path: &str, change: Change) {
        self.0.push(Edit { path: native(path), change });
    }

    fn move_to(&mut self, path: &str) {
        let from = self.0.pop_if(|edit| matches!(edit.change, Change::Patch(_)));
        self.push(path, from.map_or(Change::Unknown, |from| Change::MoveFrom(from.path)));
        self.push(path, Change::Patch(Vec::new()));
    }

    fn take(&mut self, line: &str) {
        // Editors and models strip the space from an empty line of context.
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
        match (self.0.last_mut().map(|edit| &mut edit.change), sign) {
            (Some(Change::Content(content)), "+") => content.extend([text, "\n"]),
            (Some(Change::Patch(hunks)), "@") => {
                let has_header = !text.trim_matches(['@', ' ']).is_empty();
                hunks.push(Hunk { has_header, ..Hunk::default() });
            }
            (Some(Change::Patch(hunks)), " " | "-" | "+") => {
                let mut hunk = hunks.pop().unwrap_or_default();
                if sign != "+" {
                    hunk.old.extend([text, "\n"]);
                }
                if sign != "-" {
                    hunk.new.extend([text, "\n"]);
                }
                hunks.push(hunk);
            }
            _ => {}
        }
    }
}

/// The lines of `text` that frame a patch, without the content of any file.
pub(crate) fn frame(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| is_frame(line)).collect()
}

fn is_frame(line: &str) -> bool {
    let line = line.trim();
    matches!(line, "*** Begin Patch" | "*** End Patch")
        || HEADERS.iter().chain(&["--- a/", "+++ b/"]).any(|header| line.starts_with(header))
        || matches!(line, "--- /dev/null" | "+++ /dev/null")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(path: &str, change: Change) -> Edit {
        Edit { path: path.into(), change }
    }

    fn hunks(hunks: &[(&str, &str, bool)]) -> Change {
        let hunk = |&(old, new, has_header): &(&str, &str, bool)| Hunk {
            old: old.into(),
            new: new.into(),
            has_header,
        };
        Change::Patch(hunks.iter().map(hunk).collect())
    }

    #[test]
    fn a_patch_moves_adds_and_deletes_and_its_content_is_no_header() {
        let patch = "*** Begin Patch\r\n  *** Update File: a b.rs \r\n*** Move to: c.rs\n x\r\n\n-y\n\
                     @@ fn z\n+*** Add File: content\n*** End of File\n*** Delete File: d.rs\n\
                     *** Add File: e.rs\n+é\n+\n*** End Patch\n";
        let expected = [
            edit("c.rs", Change::MoveFrom("a b.rs".into())),
            edit(
                "c.rs",
                hunks(&[("x\n\ny\n", "x\n\n", false), ("", "*** Add File: content\n", true)]),
            ),
            edit("d.rs", Change::Remove),
            edit("e.rs", Change::Content("é\n\n".into())),
        ];
        assert_eq!(edits(patch), expected);
    }

    #[test]
    fn a_removed_comment_is_no_diff_header() {
        let diff = "diff --git a/a b/b\nrename from a\nrename to b\n--- a/a\n+++ b/b\t2026\n\
                    @@ -1 +1 @@\n--- a comment\n+select 1\n\\ No newline at end of file\n\
                    --- /dev/null\n+++ b/c\n@@ -0,0 +1 @@\n+c\n--- a/d\n+++ /dev/null\n@@\n-d\n";
        let expected = [
            edit("b", Change::MoveFrom("a".into())),
            edit("b", hunks(&[("-- a comment\n", "select 1\n", true)])),
            edit("c", Change::Content("c\n".into())),
            edit("d", Change::Remove),
        ];
        assert_eq!(diff_edits(diff), expected);
    }
}
