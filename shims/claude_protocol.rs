//! The hook protocol that Claude Code began, in the parts that other hosts have taken over.

use forewarn_core::hooks::{EventKind, ToolCall};
use serde_json::json;

use crate::{Call, DecodeError, Reply};

/// The moment that `hook_event_name` stands for. `tool_call` is asked only at a tool's events.
pub(crate) fn event_kind(
    call: &Call<'_>,
    tool_call: impl FnOnce() -> Result<Option<ToolCall>, DecodeError>,
) -> Result<Option<EventKind>, DecodeError> {
    let payload = &call.payload;
    Ok(match event_name(call).ok_or(DecodeError::Missing("hook_event_name"))?.as_str() {
        "SessionStart" => Some(match payload.text("source").as_deref() {
            Some("compact" | "clear") => EventKind::Restart,
            _ => EventKind::Start,
        }),
        "SubagentStart" => Some(EventKind::Start),
        "UserPromptSubmit" => Some(EventKind::Prompt(payload.text("prompt").unwrap_or_default())),
        "PreToolUse" => tool_call()?.map(EventKind::Before),
        "PostToolUse" => tool_call()?.map(EventKind::After),
        // A command may write and then fail; an edit that failed wrote nothing.
        "PostToolUseFailure" => {
            tool_call()?.filter(|tool| !tool.action.commands.is_empty()).map(EventKind::After)
        }
        "PostToolBatch" => Some(EventKind::BatchEnd),
        "Stop" | "SubagentStop" if payload.is("stop_hook_active") => None,
        // A compaction ends with the stop of an agent that has no type.
        "SubagentStop" if payload.text("agent_type").is_none() => None,
        "Stop" | "SubagentStop" => Some(EventKind::TurnEnd),
        "PreCompact" | "PostCompaction" => Some(EventKind::Forget),
        _ => None,
    })
}

/// VS Code's manual has the second spelling, and its source the first.
pub(crate) fn event_name(call: &Call<'_>) -> Option<String> {
    call.payload.first_text(&["hook_event_name", "hookEventName"])
}

/// Adds `text` to the model's context.
pub(crate) fn context(call: &Call<'_>, text: &str) -> Reply {
    let event = event_name(call);
    Reply::json(&json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}))
}

/// Refuses the event: a tool call does not run, and a turn does not end.
pub(crate) fn block(text: &str) -> Reply {
    Reply::json(&json!({"decision": "block", "reason": text}))
}

/// Answers a tool that is about to run with `deny` or `ask`.
pub(crate) fn permission(decision: &str, reason: &str) -> Reply {
    Reply::json(&json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }}))
}
