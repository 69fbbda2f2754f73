//! No payload, and no message or tool call in one, makes the readers panic or hang.
#![no_main]

use stopguard::claude::protocol::Payload;
use stopguard::claude::tools::{ToolCall, ToolInput};
use stopguard::model::Edited;
use stopguard::prose;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let message = Payload::parse(bytes).ok().and_then(|payload| payload.last_assistant_message);
    let text = message.unwrap_or_else(|| String::from_utf8_lossy(bytes).into_owned());
    let _ = (prose::ending(&text, &[]), prose::claimed_changes(&text), prose::success_claims(&text));
    let _ =
        (prose::admissions(&text, &text, &["test_a"]), prose::reports_on_tests(&text, &["test_a", "a.py"]));
    let _ = (Edited::by_diff("a.py", &text), Edited::between("a.rs", "a", &text));
    prose::Mentions::new(&text).covers("src/a b/語.rs");
    let input = ToolInput { command: Some(text), ..ToolInput::default() };
    let call = ToolCall { name: "Bash".into(), input };
    let _ = call.into_call(None).paths().count();
});
