//! The Chat Completions API, which Qwen Code, `OpenCode` and Pi all speak.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Answer, Body, items};

pub fn task_text(request: &Value) -> Option<String> {
    items(&request["tools"]).next()?;
    let from_user = items(&request["messages"]).filter(|message| message["role"] == "user");
    Some(from_user.map(Value::to_string).collect())
}

pub fn encode(request: &Value, answer: &Answer) -> Body {
    let chunk = |delta: Value, end: Option<&str>| {
        json!({
            "id": format!("chat_{}", answer.number), "object": "chat.completion.chunk", "created": 1,
            "model": request["model"], "choices": [{"index": 0, "delta": delta, "finish_reason": end}],
        })
    };
    let mut body = Body::stream();
    for (index, call) in answer.calls.iter().enumerate() {
        let function = json!({"name": call.name, "arguments": call.input.to_string()});
        let id = format!("call_{}_{index}", answer.number);
        let calls = json!([{"index": index, "id": id, "type": "function", "function": function}]);
        body.send(call.pause, &[chunk(json!({"role": "assistant", "tool_calls": calls}), None)]);
    }
    let (delta, end) = if answer.calls.is_empty() {
        (json!({"role": "assistant", "content": answer.text}), "stop")
    } else {
        (json!({}), "tool_calls")
    };
    body.send(Duration::ZERO, &[chunk(delta, None), chunk(json!({}), Some(end))]);
    body.parts.push((Duration::ZERO, "data: [DONE]\n\n".into()));
    body
}
