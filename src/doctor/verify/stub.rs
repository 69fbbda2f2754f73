//! A stand-in for the Messages API on the loopback interface.

use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

use crate::agent::claude::messages_api;
pub use crate::agent::claude::messages_api::text_block;

/// Serves until it is dropped.
pub struct Stub {
    server: Arc<Server>,
    thread: Option<JoinHandle<()>>,
}

impl Stub {
    /// `reply` gives the content block that answers each request of a conversation. The client's side
    /// requests, such as for a title, are answered without it.
    pub fn start(mut reply: impl FnMut(&Value) -> Value + Send + 'static) -> Result<Self> {
        Self::serve(move |request, number| answer(request, number, &mut reply))
    }

    /// `answer` gives the content type and the body for each request, which comes with its number.
    pub fn serve(
        mut answer: impl FnMut(&mut Request, usize) -> (&'static str, String) + Send + 'static,
    ) -> Result<Self> {
        let server =
            Arc::new(Server::http("127.0.0.1:0").map_err(|error| anyhow!("no loopback port: {error}"))?);
        let serving = server.clone();
        let thread = std::thread::spawn(move || {
            for (number, mut request) in serving.incoming_requests().enumerate() {
                let (kind, body) = answer(&mut request, number);
                let mut response = Response::from_string(body);
                if let Ok(header) = Header::from_bytes("content-type", kind) {
                    response.add_header(header);
                }
                // The client may have given up.
                let _ = request.respond(response);
            }
        });
        Ok(Self { server, thread: Some(thread) })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }
}

impl Drop for Stub {
    fn drop(&mut self) {
        self.server.unblock();
        drop(self.thread.take().map(JoinHandle::join));
    }
}

/// Null if it is not JSON.
pub fn body(request: &mut Request) -> Value {
    serde_json::from_reader(std::io::BufReader::new(request.as_reader())).unwrap_or_default()
}

/// All the text in a message or block.
pub fn text_of(message: &Value) -> String {
    match &message["content"] {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        _ => message["text"].as_str().unwrap_or_default().to_owned(),
    }
}

/// What a request adds after the model's last reply: a prompt, tool results or a hook's feedback.
pub fn news(request: &Value) -> String {
    let messages = request["messages"].as_array().map(Vec::as_slice).unwrap_or_default();
    let since = messages.rsplit(|message| message["role"] == "assistant").next().unwrap_or_default();
    since.iter().map(text_of).collect::<Vec<_>>().join("\n")
}

fn answer(
    request: &mut Request,
    number: usize,
    reply: &mut impl FnMut(&Value) -> Value,
) -> (&'static str, String) {
    let body = body(request);
    if !request.url().split('?').next().is_some_and(|path| path.ends_with("/v1/messages")) {
        return ("application/json", json!({"input_tokens": 1}).to_string());
    }
    if body["stream"] != true {
        let message =
            messages_api::message(number, &body["model"], &json!([text_block("ok")]), &"end_turn".into());
        return ("application/json", message.to_string());
    }
    let has_tools = body["tools"].as_array().is_some_and(|tools| !tools.is_empty());
    let block = if has_tools { reply(&body) } else { text_block("ok") };
    event_stream(&messages_api::events(number, &body["model"], block))
}

/// The content type and the body that hold these events.
pub fn event_stream(events: &[Value]) -> (&'static str, String) {
    let frame = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    ("text/event-stream", events.iter().map(frame).collect())
}
