use std::collections::{BTreeMap, HashSet};

use forewarn_core::format::Tree;
use forewarn_core::{RepoPath, Result};

use super::changes::diff;
use super::{RuleFile, covering_in};

struct Files(BTreeMap<RepoPath, Vec<u8>>);

impl Tree for Files {
    fn read(&self, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        Ok(self.0.get(path).cloned())
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        Ok(self.0.keys().filter(|path| path.is_within(folder.as_str())).cloned().collect())
    }

    fn files_in(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        Ok(self.0.keys().filter(|path| path.parent() == *folder).cloned().collect())
    }

    fn exists(&self, path: &RepoPath) -> bool {
        self.0.keys().any(|file| file.is_within(path.as_str()))
    }
}

fn one_file(path: &str, bytes: impl Into<Vec<u8>>) -> Files {
    Files([(RepoPath::new(path), bytes.into())].into())
}

fn read(path: &str, bytes: impl Into<Vec<u8>>) -> RuleFile {
    RuleFile::read(&one_file(path, bytes), &RepoPath::new(path)).unwrap()
}

const PATHS: [&str; 6] = ["a.ts", "src/a.ts", "src/b.css", "src/.env", "pkg/src/a.ts", ".ci/a.ts"];

#[test]
fn each_place_has_the_scope_that_its_host_gives_it() {
    let all = PATHS.join(" ");
    for (path, keys, expected) in [
        ("AGENTS.md", "", all.as_str()),
        (".claude/CLAUDE.md", "", &all),
        (".github/copilot-instructions.md", "", &all),
        ("src/GEMINI.md", "paths: a.ts", "src/a.ts src/b.css src/.env"),
        ("src/node_modules/AGENTS.md", "", ""),
        (".claude/rules/a/b.md", "", &all),
        (".claude/rules/a.md", "paths:\n  - \"src/**\"\n  - '!**/*.css'", "src/a.ts src/.env"),
        (
            ".claude/rules/a.md",
            "paths:\n- **/*.ts # all\nname: x",
            "a.ts src/a.ts pkg/src/a.ts .ci/a.ts",
        ),
        (".claude/rules/a.md", "paths: src/*.{ts,css}, ./a.ts", "a.ts src/a.ts src/b.css"),
        (
            ".claude/rules/a.md",
            "paths: [\n  \"*.ts\",\n  \"pkg/\"\n]",
            "a.ts src/a.ts pkg/src/a.ts .ci/a.ts",
        ),
        (".claude/rules/a.md", "paths: [src/**, '!*.css']", "src/a.ts src/.env"),
        ("pkg/.claude/rules/a.md", "paths: src/**", "pkg/src/a.ts"),
        ("pkg/.cursor/rules/a.mdc", "globs: pkg/src/*.ts", "pkg/src/a.ts"),
        (
            ".cursor/rules/a.mdc",
            "description: a: b\nglobs: *.ts,src/**/*.css\nalwaysApply: false",
            "a.ts src/b.css",
        ),
        (".cursor/rules/a.mdc", "globs: [**/*.css, a.ts]", "a.ts src/b.css"),
        (".cursor/rules/a.mdc", "globs: a.ts\nalwaysApply: True", &all),
        (".cursor/rules/a.mdc", "description: On request\nglobs:\nalwaysApply: false", ""),
        (".cursor/rules/a.md", "alwaysApply: true", ""),
        (".github/instructions/a.instructions.md", "applyTo: \"*.css,./a.ts\"", "a.ts src/b.css"),
        (
            ".github/instructions/a.instructions.md",
            "applyTo: '**'\nexcludeAgent: \"coding-agent\"",
            "",
        ),
        (".github/instructions/a.instructions.md", "", ""),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: *.css", "src/b.css"),
        (".windsurf/rules/a.md", "trigger: model_decision\nglobs: *.css", ""),
        (".devin/rules/a.md", "trigger: always_on", &all),
    ] {
        let text = if keys.is_empty() {
            "A rule.".to_owned()
        } else {
            format!("---\n{keys}\n---\nA rule.\n")
        };
        let typed = format!("\u{feff}{}", text.replace('\n', " \r\n"));
        for tree in [one_file(path, text), one_file(path, typed)] {
            let is_covered = |file: &&str| {
                covering_in(&tree, &[RepoPath::new(*file)]).iter().any(|one| one.text == "A rule.")
            };
            assert_eq!(
                PATHS.into_iter().filter(is_covered).collect::<Vec<_>>().join(" "),
                expected,
                "{path}: {keys}"
            );
        }
    }
}

#[test]
fn a_glob_for_every_file_is_no_glob() {
    for glob in ["*", "**", "**/*"] {
        let file = read(".claude/rules/a.md", format!("---\npaths: '{glob}'\n---\nA rule."));
        assert!(file.is_always, "{glob}");
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let many = format!("---\nglobs: {}\n---\n", "{a,b}".repeat(9));
    for (text, cause) in [
        ("---\nglobs: a\nA rule.", "no `---` closes"),
        ("---\nglobs: [src/**\n---\n", "no `]` closes"),
        ("A\0rule", "not text"),
        (&many, "more than 256 patterns"),
        (&"a".repeat(2 << 20), "limit of 1 MiB"),
    ] {
        let problem = read(".cursor/rules/a.mdc", text).problem.unwrap().to_string();
        assert!(
            problem.starts_with(".cursor/rules/a.mdc: ") && problem.contains(cause),
            "{problem}"
        );
    }
}

#[test]
fn our_own_blocks_and_imports_are_not_the_teams_text() {
    let ours = "<!-- forewarn:rules -->\nOurs.\n<!-- /forewarn:rules -->\n";
    let file = read("a/CLAUDE.md", format!("@AGENTS.md\n{ours}\nSee @../GEMINI.md, and @x.md.\n"));
    assert_eq!(file.text, "See @../GEMINI.md, and @x.md.");
    assert_eq!(file.imports, ["a/AGENTS.md", "GEMINI.md"].map(RepoPath::new));
    for text in [format!("# Rules\n{ours}"), "AGENTS.md".to_owned()] {
        assert!(!read("CLAUDE.md", text).has_rules());
    }
}

#[test]
fn what_another_file_has_said_is_left_out_with_its_heading() {
    let known = HashSet::from_iter(read("AGENTS.md", "Use\ntabs.\n- One\n").blocks);
    let file = read("CLAUDE.md", "# Style\n\nUse tabs.\n\n# Lists\n- One\n- Two\n");
    assert_eq!(file.text_beyond(&known), "# Lists\n- Two");
}

#[test]
fn a_diff_passes_over_indentation_blank_lines_and_wrapping() {
    let shown = |old, new| {
        let lines = diff(old, new).into_iter();
        lines
            .map(|line| format!("{}{}", if line.is_added { '+' } else { '-' }, line.text))
            .collect::<Vec<_>>()
    };
    assert_eq!(shown("a b\nc\n- d", "a\nb   c\n\n\t- d "), [""; 0]);
    assert_eq!(shown("a b\nç\nuse x\ne\nf", "a\nb ç\nuse y\ne f"), ["-use x", "+use y"]);
    assert_eq!(shown("Do:\nx\nNever:\ny", "Do:\nNever:\ny\nx"), ["-x", "+x"]);
}
