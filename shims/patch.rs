//! The files that a patch names.

const HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
const DIFF_HEADERS: [&str; 4] = ["--- ", "+++ ", "rename from ", "rename to "];

/// Every file of a `*** Begin Patch` text, with both ends of a move.
pub fn paths(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let path = HEADERS.iter().find_map(|header| line.trim().strip_prefix(header))?.trim();
        (!path.is_empty()).then_some(path)
    })
}

/// Every file of a unified diff, without git's `a/` and `b/`.
pub fn diff_paths(diff: &str) -> Vec<&str> {
    let lines: Vec<_> = diff.lines().collect();
    // A removed line may start with `--- ` too, but a header is followed by its twin.
    let pairs = lines.windows(2).flat_map(|pair| {
        DIFF_HEADERS.chunks(2).filter_map(|headers| {
            Some([pair[0].strip_prefix(headers[0])?, pair[1].strip_prefix(headers[1])?])
        })
    });
    let names = pairs.flatten().filter_map(|name| name.split('\t').next()).map(str::trim);
    let names = names.filter(|&name| name != "/dev/null");
    names.map(|name| name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(name)).collect()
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

    #[test]
    fn a_patch_names_both_ends_of_a_move_and_not_its_content() {
        let patch = "*** Begin Patch\r\n  *** Update File: a b.rs \r\n*** Move to: c.rs\n\
                     +*** Add File: content\n*** Delete File: d.rs\n*** End Patch";
        assert_eq!(paths(patch).collect::<Vec<_>>(), ["a b.rs", "c.rs", "d.rs"]);
    }

    #[test]
    fn a_removed_comment_is_no_diff_header() {
        let diff = "--- /dev/null\n+++ b/new.sql\t2026\n@@\n--- a comment\n+select 1\n";
        assert_eq!(diff_paths(diff), ["new.sql"]);
    }
}
