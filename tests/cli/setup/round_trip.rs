//! Install and then uninstall, on configs written in random styles.

use fastrand::Rng;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Map, Value, json};

use super::{home, installs_and_comes_back, project};

const CONFIGS: [(&str, &[&str]); 4] = [
    (".claude/settings.json", &["Stop", "PreToolUse", "Notification"]),
    (".gemini/settings.json", &["BeforeTool", "AfterAgent", "SessionEnd"]),
    (".cursor/hooks.json", &["stop", "preToolUse", "afterFileEdit"]),
    (".codex/hooks.json", &["Stop", "SessionStart"]),
];

/// `FOREWARN_CASES=N` tries more.
fn seeds() -> impl Iterator<Item = u64> {
    let environment = forewarn_core::Environment::of_process();
    let count = environment.var("FOREWARN_CASES").map_or(30, |count| count.parse().unwrap());
    // This one has a comment just before the end of a list that we add to.
    (0..count).chain([78])
}

struct Style {
    random: Rng,
    line_end: &'static str,
    indent: &'static str,
    comments: Vec<String>,
}

impl Style {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let line_end = random.choice(["\n", "\r\n"]).unwrap();
        let indent = random.choice(["  ", "    ", "\t"]).unwrap();
        Self { random, line_end, indent, comments: Vec::new() }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    /// Some of `fields`.
    fn object(&mut self, mut fields: Vec<(&str, Value)>) -> Value {
        fields.retain(|_| self.random.bool());
        fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>().into()
    }

    fn config(&mut self, events: &[&str]) -> Value {
        let entries = [
            json!({"hooks": [{"command": "lint ü"}]}),
            json!({"hooks": []}),
            json!({"command": "x"}),
        ];
        let lists =
            events.iter().map(|&event| (event, json!(entries[..self.random.usize(..4)]))).collect();
        let hooks = self.object(lists);
        let servers = self.object(vec![("other", json!({"command": "x"}))]);
        self.object(vec![
            ("hooks", hooks),
            ("mcpServers", servers),
            ("version", json!(1)),
            ("env", json!({})),
        ])
    }

    /// White space, at times with a comment in it.
    fn gap(&mut self, depth: Option<usize>) -> String {
        let note = format!("note {};", self.comments.len());
        let comment = match (self.random.u8(..10), depth) {
            (0, _) => format!(" /* {note} */"),
            (1, Some(_)) => format!(" // {note}"),
            _ => String::new(),
        };
        self.comments.extend((!comment.is_empty()).then_some(note));
        match depth {
            Some(depth) => comment + self.line_end + &self.indent.repeat(depth),
            None => comment + self.pick(&["", " "]),
        }
    }

    fn write(&mut self, value: &Value, depth: usize) -> String {
        let (ends, mut items): (_, Vec<_>) = match value {
            Value::Array(items) => {
                (["[", "]"], items.iter().map(|item| (String::new(), item)).collect())
            }
            Value::Object(fields) => (
                ["{", "}"],
                fields.iter().map(|(key, item)| (format!("\"{key}\": "), item)).collect(),
            ),
            scalar => return scalar.to_string(),
        };
        self.random.shuffle(&mut items);
        let is_tall = self.random.u8(..3) > 0;
        let mut text = ends[0].to_owned();
        for (position, (key, item)) in items.iter().enumerate() {
            let has_comma = position + 1 < items.len() || self.random.u8(..8) == 0;
            text += &(self.gap(is_tall.then_some(depth + 1)) + key + &self.write(item, depth + 1));
            text += if has_comma { "," } else { "" };
        }
        text + &self.gap(is_tall.then_some(depth)) + ends[1]
    }

    fn file(&mut self, body: &str) -> String {
        let (mark, end) = (self.pick(&["", "", "\u{feff}"]), self.pick(&["", "\n", "\n\n"]));
        mark.to_owned() + body + &end.replace('\n', self.line_end)
    }

    fn json_file(&mut self, events: &[&str]) -> String {
        let config = self.config(events);
        let body = if self.random.u8(..10) == 0 { String::new() } else { self.write(&config, 0) };
        self.file(&body)
    }

    fn text_file(&mut self, choices: &[&'static str]) -> String {
        let body = self.pick(choices).replace('\n', self.line_end);
        self.file(&body)
    }
}

#[test]
fn uninstall_gives_back_the_original_bytes() {
    for seed in seeds() {
        println!("seed {seed}");
        let (repo, mut style) = (project(), Style::new(seed));
        let for_user = style.random.bool();
        let place = if for_user { home(&repo) } else { repo.clone() };
        for (path, events) in CONFIGS {
            place.write(path, style.json_file(events));
        }
        place.write(".mcp.json", style.json_file(&[]));
        place.write("AGENTS.md", style.text_file(&["", "# Rules", "- a\n\n- b  "]));
        place.write(
            ".codex/config.toml",
            style.text_file(&[
                "",
                "a.x = 1\nb = 2\na.y = 3 # c",
                "[mcp_servers]",
                "[mcp_servers.b]\nx = [\n]",
            ]),
        );
        let args = ["--mcp", "claude-code", "gemini", "cursor", "codex", "--user"];
        installs_and_comes_back(&repo, &args[..args.len() - usize::from(!for_user)], || {
            let all: String = CONFIGS
                .iter()
                .map(|(path, _)| *path)
                .chain([".mcp.json"])
                .map(|path| place.read(path))
                .collect();
            assert!(style.comments.iter().all(|comment| all.contains(comment)), "{all}");
        });
    }
}

/// What a config says, without the empty lists and objects that say nothing.
fn substance(text: &str) -> Value {
    fn pruned(value: Value) -> Value {
        let Value::Object(fields) = value else { return value };
        let kept = fields.into_iter().map(|(key, value)| (key, pruned(value)));
        Value::Object(kept.filter(|(_, value)| ![json!({}), json!([])].contains(value)).collect())
    }
    let root = CstRootNode::parse(text.trim_start_matches('\u{feff}'), &ParseOptions::default());
    pruned(root.unwrap().to_serde_value().unwrap_or_else(|| json!({})))
}

#[test]
fn a_teammates_uninstall_keeps_every_setting_and_comment() {
    let (path, events) = CONFIGS[1];
    for seed in seeds() {
        let (repo, mut style) = (project(), Style::new(seed));
        let old = style.json_file(events);
        repo.write(path, &old);
        repo.forewarn(["install", "gemini", "--mcp"]).exits(0);
        std::fs::remove_dir_all(repo.root.join(".git/forewarn")).unwrap();
        repo.forewarn(["uninstall"]).exits(0);
        let new = std::fs::read_to_string(repo.root.join(path)).unwrap_or_default();
        assert_eq!(substance(&new), substance(&old), "seed {seed}");
        assert!(style.comments.iter().all(|one| new.contains(one)), "seed {seed}:\n{old}\n{new}");
    }
}
