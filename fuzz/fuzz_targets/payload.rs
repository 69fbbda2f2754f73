//! No payload, and no message or tool call in one, makes the readers panic or hang.
#![no_main]

use stopguard::agent::claude::protocol::Payload;
use stopguard::agent::claude::tools::{self, ToolInput};
use stopguard::model::Edited;
use stopguard::parse::message;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let message = Payload::parse(bytes).ok().and_then(|payload| payload.last_assistant_message);
    let text = message.unwrap_or_else(|| String::from_utf8_lossy(bytes).into_owned());
    let _ = (message::ending(&text, &[]), message::claimed_changes(&text), message::success_claims(&text));
    let _ =
        (message::admissions(&text, &text, &["test_a"]), message::reports_on_tests(&text, &["test_a", "a.py"]));
    let _ = (Edited::by_diff("a.py", &text), Edited::between("a.rs", "a", &text));
    message::Mentions::new(&text).covers("src/a b/語.rs");
    let input = ToolInput { command: Some(text), ..ToolInput::default() };
    let _ = tools::call("Bash", input).paths().count();
});
