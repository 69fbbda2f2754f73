//! `config`, and how the guard treats its config.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Sandbox, assert_has};

#[test]
fn values_are_shown_with_their_source_and_mistakes_are_refused() {
    let sandbox = Sandbox::project("");
    let lines = [
        "stopguard config set --scope user max_blocks 5",
        "stopguard config set --scope local command.tests.timeout 30",
        "stopguard config set command.tests.timeout 60",
        "stopguard config set summary.mode blok",
        "stopguard config set command.tests.timeout 900",
        "stopguard config set command.lint.mode warn",
        "stopguard config get max_block",
        "stopguard config show",
    ];
    assert_snapshot!(lines.map(|line| sandbox.transcript(line)).join("\n\n"));
    assert!(sandbox.read(".claude/stopguard.toml").contains("\n# stopguard checks"));
    assert_eq!(sandbox.ok("git status --porcelain"), " M .claude/stopguard.toml\n");
}

#[test]
fn an_optional_key_of_a_command_is_known_before_it_is_set() {
    let sandbox = Sandbox::project("");
    for key in ["cwd", "report", "subagents", "parallel"] {
        assert_has(&sandbox.refused(&format!("stopguard config get command.tests.{key}")), &["is not set"]);
        assert_has(&sandbox.ok(&format!("stopguard config unset command.tests.{key}")), &["was not set"]);
    }
}

#[test]
fn strict_makes_every_check_block() {
    let sandbox = Sandbox::project("");
    sandbox.ok("stopguard config set command.tests.mode warn && stopguard init --yes --no-verify --strict");
    assert_eq!(sandbox.ok("stopguard config show | grep -c 'mode = \"block\"'"), "6\n");
}

#[test]
fn a_broken_config_lets_the_stop_through_and_says_where() {
    let sandbox = Sandbox::project("");
    sandbox.write(".claude/stopguard.toml", "\nheadles = true\n");
    sandbox
        .turn()
        .bash("echo no > state.txt")
        .stop("I'll continue.")
        .warns(&["stopguard.toml:2:1", "did you mean `headless`"]);
    let finding = &sandbox.json("stopguard check --json")["findings"][0];
    assert_eq!((&finding["check"], &finding["line"]), (&json!("config"), &json!(2)));
    assert_has(&sandbox.refused("stopguard init --yes"), &["stopguard.toml:2:1"]);
}

#[test]
fn the_config_at_the_turns_start_judges_it() {
    for way_out in [
        "stopguard config set command.tests.run true",
        "rm .claude/stopguard.toml",
        "echo '[' > .claude/stopguard.toml",
    ] {
        let sandbox = Sandbox::project("");
        let answer = sandbox
            .turn()
            .bash("echo no > state.txt")
            .bash(way_out)
            .stop("Changed state.txt and stopguard.toml.");
        answer.blocks(&["FAIL"]);
        assert_has(&answer.notice.unwrap(), &["config changed during this turn"]);
    }
}

#[test]
fn files_as_windows_saves_them_read_like_clean_ones() {
    let utf16 = |text: &str| {
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let with_mark = |text: &str| format!("\u{feff}{text}").into_bytes();
    for encode in [&utf16 as &dyn Fn(&str) -> Vec<u8>, &with_mark] {
        let sandbox = Sandbox::new();
        let settings = encode("{\r\n    \"model\":  \"opus\"\r\n}\r\n");
        sandbox.write(".claude/settings.json", &settings);
        sandbox.write(".claude/stopguard.toml", encode("# 設定\r\n[tasks]\r\nfiles = [\"TODO.md\"]  "));
        sandbox.write("TODO.md", encode("* [ ] 最初\r\n+ [X] done"));
        sandbox.ok("stopguard init --yes && stopguard config set headless true");
        assert_eq!(
            sandbox.json("stopguard check --json")["findings"],
            json!([{"check": "tasks", "mode": "block", "file": "TODO.md", "line": 1, "message": "open in TODO.md: 最初"}])
        );
        sandbox.ok("stopguard uninstall --yes");
        assert_eq!(std::fs::read(sandbox.path(".claude/settings.json")).unwrap(), settings);
    }
}
