//! The Responses API, which Codex and Copilot CLI both speak.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Answer, Body, Call};

pub fn encode(request: &Value, answer: &Answer) -> Body {
    let (number, tokens) = (answer.number, answer.input_tokens);
    let item = |(index, call)| call_item(&format!("{number}_{index}"), call);
    let mut output: Vec<Value> = answer.calls.iter().enumerate().map(item).collect();
    if output.is_empty() {
        output.push(json!({
            "type": "message", "role": "assistant", "id": format!("msg_{number}"),
            "status": "completed",
            "content": [{"type": "output_text", "text": answer.text, "annotations": []}],
        }));
    }
    let response = |status: &str, output: &[Value]| {
        json!({
            "id": format!("resp_{number}"), "object": "response", "created_at": 1,
            "model": request["model"], "status": status, "output": output,
            "usage": {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1},
        })
    };
    if request["stream"] != true {
        return Body::json(&response("completed", &output));
    }
    let mut body = Body::stream();
    let created = json!({"type": "response.created", "response": response("in_progress", &[])});
    body.send(Duration::ZERO, &[created]);
    for (index, item) in output.iter().enumerate() {
        let stages = ["response.output_item.added", "response.output_item.done"];
        let events =
            stages.map(|stage| json!({"type": stage, "output_index": index, "item": item}));
        body.send(answer.pause_before(index), &events);
    }
    let done = json!({"type": "response.completed", "response": response("completed", &output)});
    body.send(Duration::ZERO, &[done]);
    body
}

fn call_item(id: &str, call: &Call) -> Value {
    let (kind, key, input) = match call.input.as_str() {
        Some(free_form) => ("custom_tool_call", "input", free_form.to_owned()),
        None => ("function_call", "arguments", call.input.to_string()),
    };
    let mut item = json!({
        "type": kind, "id": format!("item_{id}"), "call_id": format!("call_{id}"),
        "status": "completed", "name": call.name, key: input,
    });
    if let Some(namespace) = call.namespace {
        item["namespace"] = namespace.into();
    }
    item
}
