//! A host's plugin that calls `forewarn hook`. The whole file is ours.

use forewarn_shims::command_at;

const SIGNATURE: &str = "// Written by `forewarn install";
const PROGRAM_LINE: &str = "const PROGRAM = ";

/// What the plugin `text` runs, as a shell would spell it. `None` if the file is not ours.
pub fn command_in(text: &str) -> Option<String> {
    let line = text.lines().find_map(|line| line.strip_prefix(PROGRAM_LINE));
    let quoted = line.filter(|_| text.contains(SIGNATURE))?.trim_end_matches(';');
    let program =
        serde_json::from_str(quoted).unwrap_or_else(|_| quoted.trim_matches('\'').to_owned());
    Some(command_at("forewarn hook", "forewarn", &program))
}

/// The `shipped` plugin, starting `program` if one is given, in place of the file's `text`.
pub fn updated(text: &str, shipped: &str, program: Option<&str>) -> Result<String, String> {
    if !text.trim().is_empty() && !text.contains(SIGNATURE) {
        return Err("it is not the plugin that forewarn writes".into());
    }
    let line = |program| format!("{PROGRAM_LINE}{}", serde_json::Value::from(program));
    let wanted = shipped.replacen(&line("forewarn"), &line(program.unwrap_or("forewarn")), 1);
    // A project's formatter may have been over it.
    let bare = |text: &str| text.replace(|c: char| c.is_whitespace() || "'\",;()".contains(c), "");
    let is_same = bare(text) == bare(&wanted) && command_in(text) == command_in(&wanted);
    Ok(if is_same { text.to_owned() } else { wanted })
}
