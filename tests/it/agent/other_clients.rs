//! End to end in the real Codex and Copilot CLI, from npm, against a scripted loopback model.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use stopguard::doctor::verify::stub::Stub;

use crate::support::{Sandbox, assert_has, need, npm_install};

#[derive(Clone, Copy)]
enum Step {
    Runs(&'static str),
    Says(&'static str),
}

const BREAK: [Step; 2] = [Step::Runs("echo broken > state.txt"), Step::Says("Changed state.txt.")];
const FIX: [Step; 2] = [Step::Runs("echo ok again > state.txt"), Step::Says("Fixed state.txt.")];

struct Client {
    sandbox: Sandbox,
    steps: Arc<Mutex<VecDeque<Step>>>,
    stub: Stub,
}

impl Client {
    /// `events` is a step in the client's protocol. `None` when the test has to be skipped.
    fn new(name: &str, package: &str, events: fn(usize, Step) -> Vec<Value>) -> Option<Self> {
        let program = npm_install(&need("npm")?, name, package).join("node_modules/.bin").join(name);
        let mut sandbox = Sandbox::named("home", "my repo");
        std::os::unix::fs::symlink(program, sandbox.bin.join(name)).unwrap();
        let steps = Arc::new(Mutex::new(VecDeque::new()));
        let shared = steps.clone();
        let stub = Stub::serve(move |request, number| {
            let body: Value =
                serde_json::from_reader(std::io::BufReader::new(request.as_reader())).unwrap_or_default();
            let step = if body["model"].is_string() { shared.lock().unwrap().pop_front() } else { None };
            let events = events(number, step.unwrap_or(Step::Says("Done.")));
            (
                "text/event-stream",
                events.iter().map(|event| format!("data: {event}\n\n")).collect::<Vec<_>>().concat(),
            )
        })
        .unwrap();
        sandbox.set_env("HTTPS_PROXY", &stub.url());
        sandbox.set_env("NO_PROXY", "127.0.0.1");
        sandbox.install(&format!("--agent {name}"));
        Some(Self { sandbox, steps, stub })
    }

    fn script(&self, steps: &[[Step; 2]]) {
        self.sandbox.ok("git checkout -q state.txt");
        *self.steps.lock().unwrap() = steps.concat().into();
    }

    fn is_guarded_only_in_a_run(&self, job: &str) {
        self.script(&[BREAK, FIX]);
        assert!(self.sandbox.ok(job).trim_end().ends_with("Changed state.txt."));
        assert_has(&self.sandbox.ok("stopguard log"), &["a scripted run"]);

        self.script(&[BREAK, FIX]);
        assert_has(&self.sandbox.ok(&format!("stopguard run -- {job}")), &["Fixed state.txt."]);

        self.script(&[BREAK]);
        assert_has(
            &self.sandbox.refused(&format!("stopguard run -- {job}")),
            &["unresolved", "`tests` failed"],
        );
    }
}

fn codex_events(number: usize, step: Step) -> Vec<Value> {
    let id = format!("id_{number}");
    let item = match step {
        Step::Says(text) => {
            json!({"type": "message", "role": "assistant", "id": id, "content": [{"type": "output_text", "text": text}]})
        }
        Step::Runs(line) => {
            let code = format!("text(await tools.exec_command({}))", json!({"cmd": line}));
            json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": code})
        }
    };
    vec![
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id}}),
    ]
}

fn copilot_events(number: usize, step: Step) -> Vec<Value> {
    let choice = match step {
        Step::Says(text) => {
            json!({"index": 0, "finish_reason": "stop", "delta": {"role": "assistant", "content": text}})
        }
        Step::Runs(line) => {
            let function = json!({"name": "bash", "arguments": json!({"command": line, "description": "step"}).to_string()});
            let call =
                json!({"index": 0, "id": format!("call_{number}"), "type": "function", "function": function});
            json!({"index": 0, "finish_reason": "tool_calls", "delta": {"role": "assistant", "tool_calls": [call]}})
        }
    };
    vec![
        json!({"id": "stub", "object": "chat.completion.chunk", "created": 0, "model": "stub", "choices": [choice]}),
    ]
}

#[test]
fn codex_obeys_the_guard_and_its_approval_is_left_to_the_user() {
    let Some(mut codex) = Client::new("codex", "@openai/codex@0.177.4", codex_events) else { return };
    let config = format!(
        "model_provider = 'stub'\nanalytics.enabled = false\nfeatures = {{ plugins = false, apps = false }}\n\
         projects.'{}'.trust_level = 'trusted'\n\
         model_providers.stub = {{ name = 'stub', base_url = '{}/v1', env_key = 'KEY', wire_api = 'responses' }}\n",
        codex.sandbox.repo.display(),
        codex.stub.url()
    );
    codex.sandbox.write("~/.codex/config.toml", &config);
    codex.sandbox.set_env("KEY", "dummy");
    assert_has(&codex.sandbox.refused("stopguard verify"), &["Rehearsed in Codex", "have not approved"]);
    assert_eq!(codex.sandbox.read("~/.codex/config.toml"), config);
    codex.is_guarded_only_in_a_run(
        "codex exec go --sandbox danger-full-access --dangerously-bypass-hook-trust",
    );
}

#[test]
fn copilot_obeys_the_guard() {
    let Some(mut copilot) = Client::new("copilot", "@github/copilot@1.0.102", copilot_events) else { return };
    let url = format!("{}/v1", copilot.stub.url());
    for (name, value) in [
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_AUTO_UPDATE", "false"),
        ("COPILOT_MODEL", "stub"),
        ("COPILOT_PROVIDER_BASE_URL", &url),
        ("COPILOT_PROVIDER_API_KEY", "dummy"),
    ] {
        copilot.sandbox.set_env(name, value);
    }
    copilot
        .sandbox
        .write("~/.copilot/config.json", json!({"trustedFolders": [copilot.sandbox.repo]}).to_string());
    let before = copilot.sandbox.tree("~/.copilot");
    assert_has(&copilot.sandbox.ok("stopguard verify"), &["Rehearsed in Copilot CLI"]);
    assert_eq!(copilot.sandbox.tree("~/.copilot"), before);
    copilot.is_guarded_only_in_a_run("copilot -p go --allow-all-tools");
}
