//! Plays the client's part by hand: payloads to the installed command, and a transcript beside them.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::{Run, Sandbox};

#[derive(Clone)]
pub struct Session<'a> {
    sandbox: &'a Sandbox,
    pub id: String,
    /// The settings file whose entries are run.
    pub settings: &'static str,
    pub cwd: PathBuf,
    pub env: Vec<(&'static str, String)>,
    /// Added to every payload.
    pub extra: Value,
    /// Whether shell lines go through the entry for `PreToolUse` first, as they do in Claude Code.
    takes_baselines: bool,
    was_blocked: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Answer {
    pub block: Option<String>,
    pub context: Option<String>,
    pub notice: Option<String>,
    /// The line that starts with `stopguard: ✓` or `stopguard: ✗`. It is not part of `notice`.
    pub result: Option<String>,
}

impl Sandbox {
    pub fn session(&self, id: &str) -> Session<'_> {
        let files = [".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json"];
        Session {
            sandbox: self,
            id: id.to_owned(),
            settings: files.into_iter().find(|file| self.read(file).contains("stopguard")).unwrap(),
            cwd: self.repo.clone(),
            env: vec![
                ("CLAUDE_CODE_ENTRYPOINT", "cli".into()),
                ("CLAUDE_PROJECT_DIR", self.repo.display().to_string()),
            ],
            extra: json!({}),
            takes_baselines: false,
            was_blocked: false,
        }
    }

    /// A session in which a person has just asked for something.
    pub fn turn(&self) -> Session<'_> {
        let mut session = self.session("s1");
        session.prompt("go");
        session
    }
}

impl Session<'_> {
    pub fn with_baselines(self) -> Self {
        Self { takes_baselines: true, ..self }
    }

    pub fn prompt(&mut self, prompt: &str) {
        self.was_blocked = false;
        assert_eq!(self.send("UserPromptSubmit", &json!({"prompt": prompt})), Answer::default());
        self.record(&json!({"type": "user", "message": {"content": prompt}}));
    }

    /// The agent runs a shell line.
    pub fn bash(&mut self, line: &str) -> &mut Self {
        let run = self.run_line(line);
        assert_eq!(run.code, Some(0), "`{line}`: {run:?}");
        self
    }

    /// The agent runs a shell line that may fail, and sees its output.
    pub fn run(&mut self, line: &str) -> &mut Self {
        self.run_line(line);
        self
    }

    /// The agent announces a shell line, and the entry for `PreToolUse` answers.
    pub fn announce(&self, line: &str) -> Answer {
        self.send("PreToolUse", &json!({"tool_name": "Bash", "tool_input": {"command": line}}))
    }

    fn run_line(&self, line: &str) -> Run {
        let call = json!({"type": "tool_use", "id": "run", "name": "Bash", "input": {"command": line}});
        self.record(&json!({"type": "assistant", "cwd": self.cwd, "message": {"content": [call]}}));
        if self.takes_baselines {
            self.announce(line).is_silent();
        }
        let run = Run::of(self.sandbox.shell(line).current_dir(&self.cwd), b"");
        let is_error = run.code != Some(0);
        let heading = if is_error { format!("Exit code {}\n", run.code.unwrap_or(1)) } else { String::new() };
        let output = format!("{heading}{}{}", run.out, run.err);
        let result =
            json!({"type": "tool_result", "tool_use_id": "run", "content": output, "is_error": is_error});
        self.record(&json!({"type": "user", "message": {"content": [result]}}));
        run
    }

    /// The user presses Enter while the agent or a hook is at work.
    pub fn type_ahead(&self, prompt: &str) {
        self.record(&json!({"type": "queue-operation", "operation": "enqueue", "content": prompt}));
    }

    pub fn take_the_typed_prompt(&mut self, prompt: &str) {
        self.record(&json!({"type": "queue-operation", "operation": "dequeue"}));
        self.prompt(prompt);
    }

    /// Only notes the call in the transcript.
    pub fn call(&mut self, name: &str, input: &Value) -> &mut Self {
        let call = json!({"type": "tool_use", "name": name, "input": input});
        self.record_without_time(&json!({"type": "assistant", "message": {"content": [call]}}));
        let result = json!({"type": "tool_result", "content": ""});
        self.record_without_time(&json!({"type": "user", "message": {"content": [result]}}));
        self
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        self.record(&json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}));
        self
    }

    pub fn stop(&mut self, message: &str) -> Answer {
        self.say(message);
        let answer = self
            .send("Stop", &json!({"last_assistant_message": message, "stop_hook_active": self.was_blocked}));
        self.was_blocked = answer.block.is_some() || answer.context.is_some();
        self.record(&json!({"type": "system", "subtype": "stop_hook_summary"}));
        answer
    }

    /// Stops a subagent whose transcript is `agent`'s.
    pub fn stop_subagent(&self, agent: &mut Self, message: &str) -> Answer {
        agent.say(message);
        let fields = json!({
            "agent_id": agent.id, "agent_type": "general-purpose", "agent_transcript_path": agent.transcript(), "cwd": agent.cwd,
            "last_assistant_message": message, "stop_hook_active": agent.was_blocked,
        });
        let answer = self.send("SubagentStop", &fields);
        agent.was_blocked = answer.block.is_some();
        answer
    }

    pub fn send(&self, event: &str, fields: &Value) -> Answer {
        Answer::of(&Run::of(&mut self.command(event), self.payload(event, fields).as_bytes()))
    }

    pub fn command(&self, event: &str) -> Command {
        let settings: Value = serde_json::from_str(&self.sandbox.read(self.settings)).unwrap();
        let group = settings["hooks"][event].as_array().unwrap().last().unwrap();
        let mut command = self.sandbox.shell(group["hooks"][0]["command"].as_str().unwrap());
        command.current_dir(&self.cwd).envs(self.env.iter().cloned());
        command
    }

    pub fn payload(&self, event: &str, fields: &Value) -> String {
        let mut payload = json!({"hook_event_name": event, "session_id": self.id, "cwd": self.cwd, "transcript_path": self.transcript()});
        for (key, value) in [&self.extra, fields].into_iter().flat_map(|fields| fields.as_object().unwrap()) {
            payload[key] = value.clone();
        }
        payload.to_string()
    }

    pub fn transcript(&self) -> PathBuf {
        self.sandbox.root.join(format!("{}.jsonl", self.id.replace('/', "")))
    }

    fn record(&self, record: &Value) {
        let mut record = record.clone();
        record["timestamp"] = json!(jiff::Timestamp::now());
        self.record_without_time(&record);
    }

    fn record_without_time(&self, record: &Value) {
        let mut file = std::fs::File::options().create(true).append(true).open(self.transcript()).unwrap();
        writeln!(file, "{record}").unwrap();
    }
}

impl Answer {
    /// Holds the hook to its contract: exit 0, nothing on stderr, and nothing or one object on stdout.
    #[track_caller]
    pub fn of(run: &Run) -> Self {
        assert_eq!((run.code, run.err.as_str()), (Some(0), ""), "{run:?}");
        let json: Value =
            if run.out.is_empty() { json!({}) } else { serde_json::from_str(&run.out).unwrap() };
        assert_eq!(json["decision"] == "block", json.get("reason").is_some());
        let text =
            |value: &Value| value.as_str().inspect(|text| assert!(text.len() < 4_000)).map(str::to_owned);
        let shown = text(&json["systemMessage"]).unwrap_or_default();
        let (results, notices): (Vec<_>, Vec<_>) = shown
            .lines()
            .partition(|line| line.starts_with("stopguard: ✓") || line.starts_with("stopguard: ✗"));
        let joined = |lines: Vec<&str>| (!lines.is_empty()).then(|| lines.join("\n"));
        let specific = &json["hookSpecificOutput"];
        Self {
            block: text(&json["reason"]).or(text(&specific["permissionDecisionReason"])),
            context: text(&specific["additionalContext"]),
            notice: joined(notices),
            result: joined(results),
        }
    }

    #[track_caller]
    pub fn blocks(&self, pieces: &[&str]) {
        super::assert_has(self.block.as_deref().unwrap_or_else(|| panic!("no block: {self:?}")), pieces);
    }

    /// It lets the stop through, and tells the user.
    #[track_caller]
    pub fn warns(&self, pieces: &[&str]) {
        assert_eq!((&self.block, &self.context), (&None, &None));
        super::assert_has(self.notice.as_deref().unwrap_or_else(|| panic!("no notice: {self:?}")), pieces);
    }

    /// It lets the stop through, and the result line has these pieces.
    #[track_caller]
    pub fn shows(&self, pieces: &[&str]) {
        assert_eq!((&self.block, &self.context), (&None, &None));
        super::assert_has(self.result.as_deref().unwrap_or_else(|| panic!("no result: {self:?}")), pieces);
    }

    /// It says nothing, apart from a result line in which everything passed.
    #[track_caller]
    pub fn is_silent(&self) {
        let result = self.result.clone().filter(|line| !line.contains('✗'));
        assert_eq!(*self, Self { result, ..Self::default() });
    }
}
