//! The trackers' files, legends, prefixes and repeats.

use serde_json::json;

use super::*;

/// The open items as `LINE TITLE`, then the unknown statuses as `LINE ?STATUS`.
fn seen(name: &str, text: &str) -> Vec<String> {
    let show = |text: &str| {
        let list = parse(name, text).unwrap();
        let open = list.open.iter().map(|item| format!("{} {}", item.line, item.title));
        open.chain(list.unknown.iter().map(|item| format!("{} ?{}", item.line, item.title)))
            .collect::<Vec<_>>()
    };
    assert_eq!(show(&format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))), show(text));
    show(text)
}

#[test]
fn task_master_has_subtasks_and_dependencies() {
    let text = r#"{"master": {"tasks": [
        {"id": 1, "title": "Read", "status": "done", "subtasks": [{"id": 1, "title": "Stale", "status": "pending"}]},
        {"id": "2", "title": "List", "status": "in-progress", "dependencies": [1], "subtasks": [
            {"id": 1, "title": "Sort", "status": "pending"}, {"id": 2, "title": "Page", "status": "review"}]},
        {"id": 3, "title": "Sync", "status": "deferred"},
        {"id": 4, "title": "Merge", "status": "pending", "dependencies": ["3"], "subtasks": [
            {"id": 1, "title": "Diff", "status": "pending"}]},
        {"id": 5, "title": "Ship", "status": "simmering"}]}}"#;
    assert_eq!(seen("tasks.json", text), ["3 2 List", "4 2.1 Sort", "8 ?simmering"]);
    assert_eq!(
        seen("tasks.json", r#"{"tasks": [{"id": 1, "title": "Old", "status": "pending"}]}"#),
        ["1 1 Old"]
    );
}

#[test]
fn task_masters_selected_tag_counts_alone() {
    let (dir, file) = (tempfile::tempdir().unwrap(), ".taskmaster/tasks/tasks.json");
    let tag = |title| json!({"tasks": [{"id": 1, "title": title, "status": "pending"}]});
    std::fs::create_dir_all(dir.path().join(".taskmaster/tasks")).unwrap();
    std::fs::write(dir.path().join(file), json!({"master": tag("A"), "next": tag("B")}).to_string()).unwrap();
    assert_eq!(read(dir.path(), file).unwrap().open.len(), 2);
    std::fs::write(dir.path().join(".taskmaster/state.json"), r#"{"currentTag": "next"}"#).unwrap();
    assert_eq!(read(dir.path(), file).unwrap().open, [Item { line: 1, title: "1 B".into() }]);
}

#[test]
fn beads_latest_record_of_an_issue_counts() {
    let text = r#"{"id": "n-1", "title": "Read", "status": "open"}
{"id": "n-2", "title": "List", "status": "in_progress"}

{"id": "n-1", "title": "Read it", "status": "closed"}
{"id": "n-3", "title": "Gone", "status": "tombstone"}
{"id": "n-4", "title": "Keys", "status": "blocked"}
{"id": "n-5", "title": "Sign", "status": "open", "dependencies": [{"depends_on_id": "n-4", "type": "blocks"}]}
{"id": "n-6", "title": "Docs", "dependencies": [{"depends_on_id": "n-4", "type": "related"}]}
{"_type": "memory", "title": "A note"}
"#;
    assert_eq!(seen("issues.jsonl", text), ["2 n-2 List", "8 n-6 Docs"]);
    assert_eq!(parse("a.jsonl", "{}\n<<<<<<< HEAD\n").unwrap_err().line, 2);
}

#[test]
fn bmad_counts_stories_and_not_epics() {
    let text = "project: a\ndevelopment_status:\n  epic-1: in-progress\n  1-1-read: done # early\n  1-2-list: review\n  \
                1-3-find: \"ready-for-dev\"\n  1-4-sort:\n    status: drafted\n  1-5-ship: soon\n  epic-1-retrospective: optional\n";
    assert_eq!(seen("sprint-status.yaml", text), ["6 1-3-find", "7 1-4-sort", "9 ?soon"]);
    assert!(parse("a.yml", "a: [\n").unwrap_err().message.starts_with("not valid YAML"));
}

fn table(legend: &str, statuses: &[&str]) -> Vec<String> {
    let rows = statuses.iter().zip('a'..).map(|(status, title)| format!("| {title} | {status} |\n"));
    seen("a.md", &format!("| Task | Status |\n|-|-|\n{}\n{legend}", rows.collect::<Vec<_>>().concat()))
}

#[test]
fn a_status_may_have_a_prefix_and_an_unknown_one_is_reported() {
    let statuses = ["cc:完了 [a1b2c3d]", "`cc:WIP`", "status/todo", "pm:blocked", "brewing", "-", ""];
    assert_eq!(table("", &statuses), ["4 b", "5 c", "7 ?brewing"]);
    assert_eq!(seen("a.md", "- [x] a\n- [o] b\n- [P] c\n- [1] d\n"), ["2 ?[o]"]);
}

#[test]
fn the_files_own_legend_comes_before_our_symbols() {
    for legend in [
        "Marks: 🔷 done · 🟢 in progress · ❌ not started yet",
        "- 🔷 = finished\n- 🟢: In progress (someone is on it)\n- ❌ Not started",
        "| Mark | Meaning |\n|-|-|\n| 🔷 | 完了 |\n| 🟢 | 作業中 |\n| ❌ | 未着手 |",
    ] {
        assert_eq!(table(legend, &["🔷", "🟢", "❌"]), ["4 b", "5 c"], "{legend}");
    }
    assert_eq!(table("D = done, W = in progress", &["D", "W", "Q"]), ["4 b", "5 ?Q"]);
    assert_eq!(table("- 🔷 Complete the docs", &["done", "🔷"]), ["4 ?🔷"]);
    assert_eq!(seen("a.md", "`[o]` doing, `[~]` skipped\n\n- [o] a\n- [~] b\n"), ["3 a"]);
}

#[test]
fn an_item_that_stands_twice_is_one() {
    let text = "- [ ] T1: Read\n- [ ] T2 List.\n- [x] Write tests\n- [ ] Write tests\n\n\
                | ID | Task | Status |\n|-|-|-|\n| T1 | Read | done |\n| T2 | list | todo |\n";
    assert_eq!(seen("a.md", text), ["2 T2 List.", "4 Write tests"]);
}
