//! A model's answer, as the Messages API gives it to the client.

use serde_json::{Value, json};

pub fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// A whole message, whose id is made from `number`.
pub fn message(number: usize, model: &Value, content: &Value, stop_reason: &Value) -> Value {
    json!({"id": format!("msg_{}_{number}", std::process::id()), "type": "message", "role": "assistant",
        "model": model, "content": content, "stop_reason": stop_reason, "usage": usage()})
}

/// The server-sent events of a message with one block.
pub fn events(number: usize, model: &Value, mut block: Value) -> Vec<Value> {
    let (delta, stop_reason) = if block["type"] == "text" {
        (json!({"type": "text_delta", "text": std::mem::replace(&mut block["text"], "".into())}), "end_turn")
    } else {
        let input = std::mem::replace(&mut block["input"], json!({}));
        (json!({"type": "input_json_delta", "partial_json": input.to_string()}), "tool_use")
    };
    vec![
        json!({"type": "message_start", "message": message(number, model, &json!([]), &Value::Null)}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage()}),
        json!({"type": "message_stop"}),
    ]
}

fn usage() -> Value {
    json!({"input_tokens": 1, "output_tokens": 1})
}
