//! What a file tool does, read from its arguments. Hosts and MCP servers spell the same few
//! arguments in many ways, so every spelling is taken from each.

use std::path::{Path, PathBuf, is_separator};

use forewarn_core::hooks::{Action, Change, Edit};

use crate::Json;
use crate::call::native;

const PATH: &[&str] = &[
    "file_path",
    "path",
    "filePath",
    "notebook_path",
    "filepath",
    "relative_path",
    "pathInProject",
    "target_file",
    "filename",
    "file",
];
const CONTENT: &[&str] = &["content", "file_text", "contents", "text"];
const OLD: &[&str] = &["old_string", "old_str", "oldString", "oldText", "old_text"];
const NEW: &[&str] = &["new_string", "new_str", "newString", "newText", "new_text"];
const OTHER_TEXT: &[&str] = &[
    "body",
    "code",
    "code_edit",
    "diff",
    "patch",
    "repl",
    "replacement",
    "insert_text",
    "new_source",
    "new_content",
];
const LISTS: &[&str] = &["edits", "replacements", "files"];
const ALL: &[&str] = &["replace_all", "replaceAll", "allow_multiple"];
const SOURCE: &[&str] = &["source", "source_path", "sourcePath", "old_path", "oldPath", "src"];
const TARGET: &[&str] =
    &["destination", "destination_path", "destinationPath", "new_path", "newPath", "dest", "dst"];
/// An MCP tool with one of these works on a forge or a server, though it names a path.
const ELSEWHERE: &[&str] = &["owner", "repo", "repository", "project_id", "bucket", "host", "url"];
const WRITING_VERBS: &[&str] = &[
    "write", "edit", "create", "replace", "append", "insert", "patch", "update", "save", "modify",
];
const LOOKING_VERBS: &[&str] = &["read", "view", "get", "list", "show", "preview"];
const OTHER_VERBS: &[&str] = &["move", "rename", "copy", "delete", "remove", "search", "find"];

pub(crate) fn path(input: &Json<'_>, home: Option<&Path>) -> Option<PathBuf> {
    Some(expanded(&input.first_text(PATH)?, home))
}

/// Every file that a tool names, alone or in a list.
fn paths(input: &Json<'_>, home: Option<&Path>) -> impl Iterator<Item = PathBuf> {
    let listed = ["paths", "files"].into_iter().flat_map(|key| input.get(key).items());
    let listed = listed.filter_map(|one| one.string().or_else(|| one.first_text(PATH)));
    input.first_text(PATH).into_iter().chain(listed).map(move |path| expanded(&path, home))
}

/// The source and the destination of a move or a copy.
pub(crate) fn ends(input: &Json<'_>, home: Option<&Path>) -> Option<[PathBuf; 2]> {
    Some([input.first_text(SOURCE)?, input.first_text(TARGET)?].map(|path| expanded(&path, home)))
}

/// File tools also take `~/` and `file://`.
fn expanded(path: &str, home: Option<&Path>) -> PathBuf {
    let below_home = path.strip_prefix('~').and_then(|rest| rest.strip_prefix(is_separator));
    if let Some((home, rest)) = home.zip(below_home) {
        return home.join(rest);
    }
    let Some(url) = path.strip_prefix("file://") else { return native(path) };
    let mut parts = url.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    native(&String::from_utf8_lossy(&bytes))
}

/// The action that makes `edits` and nothing else.
pub(crate) fn action_of(edits: impl IntoIterator<Item = Edit>) -> Action {
    let mut action = Action::default();
    edits.into_iter().for_each(|edit| add(&mut action, edit));
    action
}

pub(crate) fn add(action: &mut Action, edit: Edit) {
    match &edit.change {
        Change::MoveFrom(source) => action.writes.push(source.clone()),
        Change::Remove => action.removals.push(edit.path.clone()),
        _ => {}
    }
    // Each entry costs the engine some looks at the disk.
    let goes_on = action.edits.last().is_some_and(|last| {
        last.path == edit.path && ![&last.change, &edit.change].contains(&&Change::Remove)
    });
    action.writes.extend((!goes_on).then(|| edit.path.clone()));
    action.edits.push(edit);
}

/// The edits of a tool that creates or changes files. Empty if it names none.
pub(crate) fn edits(input: &Json<'_>, home: Option<&Path>) -> Vec<Edit> {
    let shared = path(input, home);
    let edit = |one: &Json<'_>| {
        Some(Edit { path: path(one, home).or(shared.clone())?, change: change(one) })
    };
    let listed = LISTS.iter().flat_map(|key| input.get(key).items());
    let edits: Vec<_> = listed.filter_map(|one| edit(&one)).collect();
    if edits.is_empty() { Vec::from_iter(edit(input)) } else { edits }
}

fn change(input: &Json<'_>) -> Change {
    let mode = input.first_text(&["command", "mode", "edit_mode", "editType"]).unwrap_or_default();
    let lines =
        || input.get("newCode").items().filter_map(|line| line.string()).collect::<Vec<_>>();
    let id = input.first_text(&["cell_id", "cellId"]);
    let source = input.first_string(&["new_source", "newCode"]);
    if let Some(source) = source.or_else(|| id.as_ref().map(|_| lines().join("\n"))) {
        let source = if mode == "delete" { String::new() } else { source };
        return Change::Cell { id: id.filter(|_| mode != "insert"), source };
    }
    let new = input.first_string(NEW).or_else(|| input.text("insert_text"));
    match (input.first_string(OLD), new) {
        // That is how some edit tools create a file.
        (Some(old), Some(new)) if old.is_empty() => Change::Append(new),
        (Some(old), new) => {
            let is_several = input.id("expected_replacements").is_some_and(|count| count != "1");
            let all = is_several || ALL.iter().any(|key| input.is(key));
            Change::Replace { old, new: new.unwrap_or_default(), all }
        }
        (None, Some(new)) if mode == "insert" => Change::Insert(new),
        (None, _) => match input.first_string(CONTENT) {
            Some(text) if mode == "append" || input.is("append") => Change::Append(text),
            Some(text) => Change::Content(text),
            None => Change::Unknown,
        },
    }
}

/// What the MCP tool `name` plainly does to local files. Servers declare nothing of this to a
/// hook, so it takes both a telling name and a path.
pub(crate) fn mcp_action(
    name: &str,
    input: &Json<'_>,
    folder: &Path,
    home: Option<&Path>,
) -> Action {
    if ELSEWHERE.iter().any(|key| input.has(key)) || input.is("dryRun") || input.is("dry_run") {
        return Action::default();
    }
    let mut words = words_of(name);
    // A tool such as `text_editor` takes its verb as an argument.
    let command = input.first_text(&["command", "operation", "action"]);
    let command = command.filter(|command| !command.contains(' '));
    words.extend(command.iter().flat_map(|command| words_of(command)));
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let Some(at) = verb_among(&words) else { return Action::default() };
    let (verb, object) = (words[at], &words[at + 1..]);
    let noun = if object.is_empty() { &words[at.saturating_sub(1)..at] } else { object };
    let says = |any: &[&str]| noun.iter().any(|word| any.contains(word));
    let is_for_files = says(&["file", "files"]);
    // A relative path may be that of a note or a page in some other store.
    let is_local = |path: &Path| is_for_files || path.is_absolute() || folder.join(path).is_file();
    let each = |change: Change| {
        paths(input, home).map(|path| Edit { path, change: change.clone() }).collect()
    };
    let mut edits = match verb {
        "move" | "rename" | "copy" => {
            let ends = ends(input, home).filter(|[from, _]| is_local(from));
            let change = if verb == "copy" { Change::CopyFrom } else { Change::MoveFrom };
            return action_of(ends.map(|[from, path]| Edit { path, change: change(from) }));
        }
        "read" | "view" if is_for_files || command.is_some() => {
            return Action { reads: paths(input, home).collect(), ..Action::default() };
        }
        "delete" | "remove" if says(&["lines"]) => each(Change::Unknown),
        "delete" | "remove" if is_for_files => each(Change::Remove),
        _ if says(&["directory", "folder", "comment"]) => Vec::new(),
        // An issue or a breakpoint is created too, and may have a file and a text.
        "create" | "update" | "save" if !is_for_files && !object.is_empty() => Vec::new(),
        _ if WRITING_VERBS.contains(&verb) && (is_for_files || has_new_text(input)) => {
            edits(input, home)
        }
        _ => Vec::new(),
    };
    edits.retain(|edit| is_local(&edit.path));
    for edit in &mut edits {
        // Only a tool that says so replaces the whole file with its text.
        edit.change = match std::mem::replace(&mut edit.change, Change::Unknown) {
            Change::Content(text) if matches!(verb, "append" | "insert") => Change::Insert(text),
            Change::Content(_) if !matches!(verb, "write" | "create" | "save") => Change::Unknown,
            change => change,
        };
    }
    action_of(edits)
}

/// The last verb, since some hosts put the server's name first. In `read_patch` it is a noun.
fn verb_among(words: &[&str]) -> Option<usize> {
    (0..words.len()).rfind(|&at| {
        [WRITING_VERBS, LOOKING_VERBS, OTHER_VERBS].iter().any(|verbs| verbs.contains(&words[at]))
            && (at == 0 || !LOOKING_VERBS.contains(&words[at - 1]))
    })
}

fn has_new_text(input: &Json<'_>) -> bool {
    [CONTENT, OLD, NEW, LISTS, OTHER_TEXT].into_iter().flatten().any(|key| input.has(key))
}

/// The lower-case words of `write_file`, `write-file` or `writeFile`, less any `mcp__SERVER__`.
fn words_of(name: &str) -> Vec<String> {
    let own = name.rsplit("__").next().unwrap_or(name);
    let spaced = own.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]));
    let spaced = spaced.collect::<String>().to_lowercase();
    spaced.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn changes(input: &Value) -> Vec<Change> {
        let raw = input.to_string();
        edits(&Json::object(raw.as_bytes()).unwrap(), None)
            .into_iter()
            .map(|edit| edit.change)
            .collect()
    }

    fn replace(old: &str, new: &str, all: bool) -> Change {
        Change::Replace { old: old.into(), new: new.into(), all }
    }

    #[test]
    fn each_hosts_spelling_of_an_edit_is_read() {
        let cell = |id: Option<&str>, source: &str| Change::Cell {
            id: id.map(Into::into),
            source: source.into(),
        };
        for (input, change) in [
            (json!({"file_path": "a", "content": ""}), Change::Content(String::new())),
            (json!({"path": "a", "file_text": "x"}), Change::Content("x".into())),
            (json!({"path": "a", "old_str": "x"}), replace("x", "", false)),
            (json!({"path": "a", "command": "insert", "new_str": "x"}), Change::Insert("x".into())),
            (json!({"path": "a", "command": "undo_edit"}), Change::Unknown),
            (
                json!({"filePath": "a", "oldString": "x", "newString": "y", "replaceAll": true}),
                replace("x", "y", true),
            ),
            (
                json!({"file_path": "a", "old_string": "x", "new_string": "y", "expected_replacements": 2}),
                replace("x", "y", true),
            ),
            (
                json!({"file_path": "a", "edits": [{"old_string": "", "new_string": "y"}]}),
                Change::Append("y".into()),
            ),
            (
                json!({"notebook_path": "a", "cell_id": "c", "new_source": "x"}),
                cell(Some("c"), "x"),
            ),
            (
                json!({"notebook_path": "a", "cell_id": "c", "new_source": "x", "edit_mode": "insert"}),
                cell(None, "x"),
            ),
            (
                json!({"filePath": "a", "cellId": "c", "newCode": ["x", "y"]}),
                cell(Some("c"), "x\ny"),
            ),
        ] {
            assert_eq!(changes(&input), [change], "{input}");
        }
    }

    fn mcp(name: &str, input: &Value) -> Action {
        let raw = input.to_string();
        mcp_action(
            name,
            &Json::object(raw.as_bytes()).unwrap(),
            Path::new("/nowhere"),
            Some(Path::new("/home")),
        )
    }

    #[test]
    fn a_tool_that_does_not_say_file_is_judged_by_its_verb_and_its_text() {
        let view = mcp("str_replace_editor", &json!({"command": "view", "path": "/a"}));
        assert_eq!(view, Action { reads: vec!["/a".into()], ..Action::default() });
        for (name, input) in [
            ("text_editor", json!({"command": "str_replace", "path": "/a", "old_str": "x"})),
            ("text_editor", json!({"command": "create", "path": "/a", "file_text": "x"})),
            ("delete_lines", json!({"path": "/a", "start_line": 0})),
            ("replace_symbol_body", json!({"path": "/a", "body": "x"})),
            ("search_replace", json!({"path": "/a", "old_string": "x"})),
        ] {
            let action = mcp(name, &input);
            assert_eq!((action.writes, action.removals), (vec!["/a".into()], vec![]), "{name}");
        }
    }

    #[test]
    fn a_path_may_start_at_home_or_be_a_url() {
        for (path, file) in [("~/a", "/home/a"), ("~a", "~a"), ("file:///%C3%A9%20b%", "/é b%")] {
            assert_eq!(mcp("write_file", &json!({"path": path})).writes, [Path::new(file)]);
        }
    }

    #[test]
    fn an_mcp_tool_writes_if_its_name_and_its_arguments_both_say_so() {
        let edits = json!([{"oldText": "x", "newText": "y"}]);
        for (name, input, change) in [
            (
                "mcp__fs__write_file",
                json!({"path": "a", "content": "x"}),
                Change::Content("x".into()),
            ),
            ("fs-edit_file", json!({"path": "a", "edits": edits}), replace("x", "y", false)),
            (
                "MCP:move_file",
                json!({"source": "b", "destination": "a"}),
                Change::MoveFrom("b".into()),
            ),
            ("mcp_fs_deleteFile", json!({"path": "a"}), Change::Remove),
            (
                "read-write-append_file",
                json!({"path": "a", "text": "x"}),
                Change::Insert("x".into()),
            ),
            (
                "write_files",
                json!({"files": [{"path": "a", "content": "x"}]}),
                Change::Content("x".into()),
            ),
            ("delete_files", json!({"paths": ["a"]}), Change::Remove),
            ("file_delete", json!({"path": "a"}), Change::Remove),
            ("append_file", json!({"path": "a", "content": "x"}), Change::Insert("x".into())),
        ] {
            assert_eq!(mcp(name, &input).edits, [Edit { path: "a".into(), change }], "{name}");
        }
        for (name, input) in [
            ("mcp__fs__edit_file", json!({"path": "a", "edits": edits, "dryRun": true})),
            ("mcp__fs__create_directory", json!({"path": "/a"})),
            ("mcp__fs__get_file_info", json!({"path": "a"})),
            ("file-edit-get_file_info", json!({"path": "/a"})),
            ("write-search_files", json!({"path": "/a"})),
            ("get_edit_history", json!({"path": "/a"})),
            ("preview_edit", json!({"path": "/a", "content": "x"})),
            ("create_breakpoint", json!({"file": "/a", "line": 3})),
            ("file-tools-create_issue", json!({"file": "/a", "body": "x"})),
            ("run", json!({"path": "/a", "command": "git apply patch", "text": "x"})),
            ("mcp__write__search", json!({"path": "/a"})),
            (
                "mcp__github__create_or_update_file",
                json!({"repo": "r", "path": "a", "content": "x"}),
            ),
            ("mcp__notes__append_content", json!({"filepath": "a", "content": "x"})),
        ] {
            assert_eq!(mcp(name, &input), Action::default(), "{name}");
        }
    }
}
