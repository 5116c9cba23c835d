//! The suite can fail: on every host, each kind of broken shim is rejected for its own fault.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::{conformance, payloads, with_verdict};
use crate::support::TestRepo;

/// How a shell script speaks to one host. A refusal holds all that the scenarios listen for.
struct Dialect {
    host: &'static str,
    /// A shell pattern for the arguments and payload of an edit that is about to run.
    edit: &'static str,
    silence: &'static str,
    refusal: &'static str,
    approval: &'static str,
}

const NOTICE: &str = "Sessions use a JWT header, now Sessions use a signed cookie";
const CLAUDE_CODE: Dialect = Dialect {
    host: "claude-code",
    edit: "*PreToolUse*",
    silence: "",
    refusal: r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"NOTICE"}}'"#,
    approval: r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}'"#,
};
const DIALECTS: [Dialect; 7] = [
    CLAUDE_CODE,
    Dialect {
        host: "cursor",
        edit: "*preToolUse*Write*",
        silence: "echo {}",
        refusal: r#"echo '{"permission":"deny","user_message":"NOTICE","agent_message":"NOTICE"}'"#,
        approval: r#"echo '{"permission":"allow"}'"#,
    },
    Dialect {
        host: "codex",
        refusal: r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"Held","additionalContext":"NOTICE"}}'"#,
        ..CLAUDE_CODE
    },
    Dialect {
        host: "devin",
        refusal: r#"echo '{"decision":"block","reason":"NOTICE"}'"#,
        approval: r#"echo '{"decision":"approve"}'"#,
        ..CLAUDE_CODE
    },
    Dialect {
        host: "cascade",
        edit: "*pre_write_code*",
        silence: "",
        refusal: "echo NOTICE >&2; exit 2",
        approval: r#"echo '{"decision":"approve"}'"#,
    },
    Dialect {
        host: "gemini",
        edit: "*BeforeTool*",
        silence: "",
        refusal: r#"echo '{"decision":"deny","reason":"NOTICE"}'"#,
        approval: r#"echo '{"decision":"allow"}'"#,
    },
    Dialect {
        host: "copilot",
        edit: "preToolUse*",
        silence: "",
        refusal: r#"echo '{"permissionDecision":"deny","permissionDecisionReason":"NOTICE"}'"#,
        approval: r#"echo '{"permissionDecision":"allow"}'"#,
    },
];

impl Dialect {
    /// Writes `./shim`, which runs `on_edit` before an edit and is otherwise silent.
    fn shim(&self, on_edit: &str) -> TestRepo {
        let (scratch, Self { edit, silence, .. }) = (TestRepo::new(), self);
        let script = format!(
            "#!/bin/sh\ncase \"$* $(cat)\" in\n{edit}) {on_edit};;\n*) {silence};;\nesac\n"
        );
        scratch.write("shim", script.replace("NOTICE", NOTICE));
        fs::set_permissions(scratch.root.join("shim"), Permissions::from_mode(0o755)).unwrap();
        scratch
    }

    /// The failures among three scenarios, of which there must be some.
    #[track_caller]
    fn failures(&self, on_edit: &str) -> Vec<String> {
        let chosen = ["ungoverned", "reversed", "retry"].map(|name| ["--scenario", name]).concat();
        let options = [&chosen[..], &["--json"]].concat();
        let run = conformance(&self.shim(on_edit), "./shim", &payloads(self.host), &options);
        with_verdict(&run.exits(1).json(), "failed")
    }
}

#[track_caller]
fn assert_all_say(failures: &[String], cause: &str) {
    assert!(failures.iter().all(|failure| failure.contains(cause)), "{failures:#?}");
}

#[test]
fn a_shim_that_stays_silent_is_rejected() {
    for dialect in &DIALECTS {
        let fault = "step 2 (edit): the shim should interrupt, not stay silent";
        let expected = [format!("reversed: {fault}"), format!("retry: {fault}")];
        assert_eq!(dialect.failures(dialect.silence), expected, "{}", dialect.host);
    }
}

#[test]
fn a_shim_that_always_refuses_is_rejected() {
    for dialect in &DIALECTS {
        let expected = [
            "ungoverned: step 2 (edit): the shim should stay silent, not interrupt",
            "retry: step 3 (edit): the shim should stay silent, not interrupt",
        ];
        assert_eq!(dialect.failures(dialect.refusal), expected, "{}", dialect.host);
    }
}

#[test]
fn a_shim_that_approves_is_rejected() {
    for dialect in &DIALECTS {
        let has_no_approval = dialect.host == "cascade";
        let cause = if has_no_approval { "takes no such reply" } else { "approved the call" };
        assert_all_say(&dialect.failures(dialect.approval), cause);
    }
}

#[test]
fn a_shim_that_speaks_another_hosts_format_is_rejected() {
    for (dialect, other) in DIALECTS.iter().zip(DIALECTS.iter().cycle().skip(1)) {
        assert_all_say(&dialect.failures(other.refusal), "takes no such reply");
    }
}

#[test]
fn a_refusal_without_the_new_text_is_rejected() {
    let failures =
        CLAUDE_CODE.failures(&CLAUDE_CODE.refusal.replace("NOTICE", "Sessions use a JWT header"));
    assert_all_say(&failures[1..], "should see \"Sessions use a signed cookie\"");
}

#[test]
fn a_notice_over_the_hosts_cap_is_rejected() {
    let refusal = CLAUDE_CODE.refusal.replace("NOTICE", &"x".repeat(10_001));
    assert_all_say(&CLAUDE_CODE.failures(&refusal), "10001 characters, and the host takes 10000");
}

#[test]
fn a_shim_that_refuses_only_the_first_call_of_an_answer_is_rejected() {
    let once = format!("mkdir .git/told 2>/dev/null && {}; exit 0", CLAUDE_CODE.refusal);
    let options = ["--scenario", "retry", "--scenario", "parallel-calls", "--json"];
    let run = conformance(&CLAUDE_CODE.shim(&once), "./shim", &payloads("claude-code"), &options);
    assert_eq!(
        with_verdict(&run.exits(1).json(), "failed"),
        ["parallel-calls: step 2 (edit): the shim should interrupt, not stay silent"]
    );
}

#[test]
fn a_shim_that_lets_one_kind_of_shell_write_through_is_rejected() {
    let kinds = [("shell-redirect", "x > src"), ("shell-rm", "rm src"), ("shell-tee", "tee -a")];
    let chosen = kinds.map(|(name, _)| ["--scenario", name]).concat();
    for (scenario, words) in kinds {
        let scratch = CLAUDE_CODE.shim("");
        let unless = format!("case $p in *'{words}'*) exit 0;; esac");
        let shim =
            format!("#!/bin/sh\np=$(cat)\n{unless}\nprintf %s \"$p\" | forewarn-claude-code");
        scratch.write("shim", shim);
        let options = [&chosen[..], &["--json"]].concat();
        let run = conformance(&scratch, "./shim", &payloads("claude-code"), &options);
        let fault =
            format!("{scenario}: step 2 (shell): the shim should interrupt, not stay silent");
        assert_eq!(with_verdict(&run.exits(1).json(), "failed"), [fault]);
    }
}

#[test]
fn two_hooks_that_say_the_same_are_rejected() {
    let options = ["--scenario", "reversed", "--beside", "./shim", "--json"];
    let scratch = CLAUDE_CODE.shim(CLAUDE_CODE.refusal);
    let run = conformance(&scratch, "./shim", &payloads("claude-code"), &options);
    assert_all_say(&with_verdict(&run.exits(1).json(), "failed"), "two hooks told the agent");
}

#[test]
fn a_shim_that_waits_for_stdin_to_close_is_rejected() {
    let folder = payloads("claude-code");
    let args = ["conformance", "./shim", folder.to_str().unwrap(), "--timeout=1", "--json"];
    let scratch = CLAUDE_CODE.shim(CLAUDE_CODE.refusal);
    let run = scratch.forewarn(args.iter().chain(&["--scenario", "open-stdin"]));
    assert_all_say(&with_verdict(&run.exits(1).json(), "failed"), "until the timeout");
}

#[test]
fn a_failure_is_shown_as_a_table_and_as_junit_with_the_shims_output_kept_as_text() {
    let scratch = CLAUDE_CODE.shim(r"printf '<b>\033[2J & \357\277\277more'");
    let options = ["--scenario=reversed", "--scenario=aborted-turn", "--junit=out/results.xml"];
    let run = conformance(&scratch, "./shim", &payloads("claude-code"), &options);
    insta::assert_snapshot!(run.to_string().replace('\u{ffff}', ""), @"
    Claude Code
      FAIL  reversed            An edit under a reversal is refused, with the old and the new text
      skip  aborted-turn        the host has no `abort` action

    reversed
      Claude Code takes no such reply to PreToolUse
        SessionStart.none.startup.json: exit 0
        PreToolUse.Edit.plain.json: exit 0, stdout <b>[2J & more

    2 payloads: recorded from version 2.1.358
    43 payloads: not replayed; --json names them
    0 passed, 1 failed, 1 skipped
    [exit 1]
    ");
    insta::assert_snapshot!(scratch.read("out/results.xml"), @r#"
    <?xml version="1.0" encoding="UTF-8"?>
    <testsuites><testsuite name="Claude Code" tests="2" errors="0" failures="1" skipped="1">
    <testcase classname="Claude Code" name="reversed"><failure message="Claude Code takes no such reply to PreToolUse">SessionStart.none.startup.json: exit 0
    PreToolUse.Edit.plain.json: exit 0, stdout &lt;b&gt;[2J &amp; more
    </failure></testcase>
    <testcase classname="Claude Code" name="aborted-turn"><skipped message="the host has no `abort` action"></skipped></testcase>
    </testsuite></testsuites>
    "#);
}
