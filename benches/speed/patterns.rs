//! The workload `patterns`: 30,000 source files under 20 patterns. Its baseline is ripgrep.

use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};

use crate::calls::{Call, State, Target, succeeding};
use crate::measure::Bench;
use crate::workload::Workload;

const FILES: usize = 30_000;
/// Has a match of a text and of a regex, as a file in the middle of a migration does.
const SUBJECT: &str = "src/0/0/0.ts";
const PARSED: &str = "parsed/a.ts";
const WORDS: [&str; 10] =
    ["order", "price", "total", "user", "cart", "item", "session", "token", "amount", "invoice"];

/// Ten texts, then ten regexes.
fn patterns() -> impl Iterator<Item = (&'static str, String)> {
    let texts = WORDS.into_iter().map(|word| ("forbid", format!("legacy_{word}")));
    texts.chain(WORDS.into_iter().map(|word| ("forbidRegex", format!(r"{word}Float\(\w*price"))))
}

fn source(random: &mut fastrand::Rng, bytes: usize) -> String {
    let mut text = String::new();
    while text.len() < bytes {
        let [a, b, c] = [(); 3].map(|()| WORDS[random.usize(..WORDS.len())]);
        let number = random.u32(..1_000_000);
        writeln!(text, "export function {a}{number}({b}: Row, limit: number): number {{").unwrap();
        writeln!(text, "  // Adds up the {c} of each {a}, as far as the limit allows.").unwrap();
        writeln!(text, "  return Math.min(limit, sum({b}.{c}s, {number}));\n}}\n").unwrap();
    }
    text
}

pub fn build(workload: &Workload, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let write = |path: &str, text: &str| {
        let file = workload.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    };
    for number in 0..FILES {
        let bytes = random.usize(1_000..8_000);
        let old = if number % 100 == 0 { "legacy_cart(1);\ncartFloat(price);\n" } else { "" };
        write(
            &format!("src/{}/{}/{number}.ts", number / 1_000, number / 25 % 40),
            &(source(&mut random, bytes) + old),
        );
    }
    let parsed = source(&mut random, 10_000) + "function login() { jwt.verify(a); }\n";
    for folder in ["parsed", "symbol"] {
        write(&format!("{folder}/a.ts"), &parsed);
    }
    workload.git(&["add", "--all"]);
    workload.git(&["commit", "--quiet", "-m", "Start"]);
    let row = |id: usize, scope: &str| json!({"id": format!("d_{id}"), "decision": format!("Rule {id}"), "scope": [scope], "at": "2026-01-01"});
    let mut rows = vec![row(100, "symbol/a.ts#login")];
    let code = ("forbidCode", "jwt.verify($$$)".to_owned());
    for (id, (key, text)) in patterns().chain([code]).enumerate() {
        rows.push(row(id, if key == "forbidCode" { "parsed/" } else { "src/" }));
        rows[id + 1][key] = json!([text]);
    }
    write(".trailstone/decisions.yml", &serde_yaml::to_string(&rows).unwrap());
    workload.git(&["add", "--all"]);
    workload.git(&["commit", "--quiet", "-m", "Decide"]);
    workload.git(&["repack", "-adq"]);
}

pub fn calls(bench: &Bench) -> Vec<Call<'_>> {
    let ripgrep = move || {
        let each = patterns().map(|(key, text)| {
            if key == "forbid" { format!(r"-e\b{text}\b") } else { format!("-e{text}") }
        });
        let args: Vec<_> = each.chain(["--line-number".into(), "src".into()]).collect();
        succeeding(bench, "rg".as_ref(), &args.iter().map(String::as_str).collect::<Vec<_>>(), "")
    };
    let stale = move || {
        let (elapsed, _, text) = bench.timed(&bench.binaries.join("forewarn"), &["stale"], "");
        assert!(text.contains("601 flags"), "{text}");
        elapsed
    };
    // The agent has read the file, and so been told the rules.
    let hook = move |name: &str, path: &str, input: Value, expected: &str| {
        let session = format!("{}-{}", std::process::id(), bench.unique());
        let send = |name: &str, mut input: Value| {
            input["file_path"] = json!(bench.workload.root.join(path));
            let mut payload = json!({"session_id": session, "transcript_path": "", "cwd": bench.workload.root, "hook_event_name": "PreToolUse", "tool_name": name, "tool_use_id": bench.unique().to_string()});
            payload["tool_input"] = input;
            bench.timed(&bench.binaries.join("forewarn-claude-code"), &[], &payload.to_string())
        };
        // One notice holds ten decisions.
        for _ in 0..2 {
            send("Read", json!({}));
        }
        let (elapsed, _, reply) = send(name, input);
        assert!(reply.contains(expected) && reply.is_empty() == expected.is_empty(), "{reply}");
        elapsed
    };
    let edit = move |path: &'static str, line: &'static str, expected| {
        move || {
            let new = format!("{line}({});\nexport ", bench.unique());
            hook("Edit", path, json!({"old_string": "export ", "new_string": new}), expected)
        }
    };
    let large = source(&mut fastrand::Rng::with_seed(1), 100_000);
    let warm =
        |name: &str, run| Call::new(format!("hook, warm: {name}"), State::Warm, Target::None, run);
    vec![
        Call::new("floor: an empty program", State::Warm, Target::IsFloor, move || {
            succeeding(bench, &bench.floor, &[], "")
        }),
        Call::new("baseline: ripgrep", State::Warm, Target::IsBaseline, ripgrep),
        warm("an edit under 20 patterns", edit(SUBJECT, "format", "")),
        warm("the same, refused", edit(SUBJECT, "legacy_user", "deny")),
        Call::new("hook, warm: a write of 100 kB", State::Warm, Target::None, move || {
            hook("Write", SUBJECT, json!({"content": large}), "")
        }),
        warm("parsing 10 kB for a structural pattern", edit(PARSED, "format", "")),
        warm("parsing 10 kB for a symbol", edit("symbol/a.ts", "format", "")),
        Call::new("stale, no cache", State::Cold, Target::None, stale),
        Call::new("stale, after a commit", State::AfterCommit, Target::None, stale),
    ]
}
