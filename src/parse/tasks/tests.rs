use proptest::prelude::*;

use super::*;

fn open(text: &str) -> Vec<String> {
    parse("tasks.md", text).unwrap().open.into_iter().map(|item| item.title).collect()
}

/// Open and recognised items.
fn counts(text: &str) -> (usize, usize) {
    let list = parse("tasks.md", text).unwrap();
    (list.open.len(), list.recognised)
}

#[test]
fn reads_every_bullet_and_mark() {
    let text =
        "- [ ] a\n* [x] b\n+ [X] c\n1. [~] d\n2) [/] e\n      - [ ] f\n- [-] g\n- [P] h\n- [x](url)\n- [ ]\n";
    assert_eq!(open(text), ["a", "d", "e", "f"]);
    assert_eq!(counts(text), (4, 7));
}

#[test]
fn titles_are_plain_and_lines_count_from_one() {
    let list = parse("a.md", "# Plan\n\n- [ ] **T1**  Fix `a_b*` in [the docs](x.md) <!-- 3 -->\n").unwrap();
    assert_eq!(list.open, [Item { line: 3, title: "T1 Fix a_b* in the docs".into() }]);
}

#[test]
fn examples_are_not_items() {
    for hidden in [
        "```md\n- [ ] a\n```",
        "````\n```\n- [ ] a\n```\n````",
        "~~~\n```\n- [ ] a\n~~~",
        "- ```\n  - [ ] a\n  ```",
        "<!--\n```\n- [ ] a\n-->",
        "---\nsteps:\n- [ ] a\n---",
        "Write:\n\n    - [ ] a\n    - [ ] b",
        "> - [ ] a",
        "- [ ] Not started\n- [x] Done",
        "## Legend\n- [ ] nobody has begun\n## Work",
        "Open one with `<!--`.",
    ] {
        assert_eq!(counts(&format!("{hidden}\n\n- [ ] real")), (1, 1), "{hidden}");
    }
    assert_eq!(open("---\n- [ ] api: paging\n---\n"), ["api: paging"]);
}

#[test]
fn a_label_exempts_its_item() {
    for title in [
        "Add a cache (optional)",
        "(Optional) add a cache",
        "2.1 Optional: add a cache",
        "T4 [P] **Optional** Add a cache",
        "Add a cache (P3, optional)",
        "Add a cache *(nice to have)*",
        "Ship it - SKIPPED",
        "Ship it — blocked: no key",
        "Ship it (blocked by #4)",
        "Ship it, waiting on legal",
        "Ship it blocked-by:t4",
        "BLOCKED ship it",
        "~~Ship it~~ (no longer wanted)",
        "Sign the contract @human",
        "[HUMAN] sign the contract",
        "Try it on a phone (manual test)",
        "【手動】本番に反映",
        "手動: 本番に反映",
        "本番に反映 手動",
        "本番に手動でデプロイする",
        "キャッシュを追加（任意）",
        "캐시 추가 (선택)",
        "添加缓存（可选）",
    ] {
        assert_eq!(counts(&format!("- [ ] {title}")), (0, 1), "{title}");
    }
    assert_eq!(counts("- [ ]* 1.2 Fuzz it\n- [ ] *Really* fix it\n- [ ]**Bold** one"), (2, 3));
}

#[test]
fn a_marker_word_in_a_title_does_not_exempt_it() {
    for title in [
        "Add optional parameter",
        "Optional parameters for the CLI",
        "Handle blocked users",
        "Fix skipped frames",
        "Skip empty lines",
        "Write the manual",
        "Make the port optional",
        "Add an (optional) port to the URL",
        "Parser: optional commas",
        "Show the states (active, blocked)",
        "Parse the `[optional]` attribute",
        "Mail @humanresources",
        "~~Redis~~ Postgres cache",
        "手動同期ボタンを追加",
        "手動保存を実装する",
        "任意の文字列を受け付ける",
        "취소 버튼 추가",
        "添加取消按钮",
    ] {
        assert_eq!(counts(&format!("- [ ] {title}")), (1, 1), "{title}");
    }
}

#[test]
fn exemption_reaches_children_and_no_further() {
    let text =
        "- [ ] a (optional)\n  - [ ] b\n\n    - [ ] c\n- [x] d\n  - [ ] e\n- Blocked:\n\t- [ ] f\n- [ ] g";
    assert_eq!(open(text), ["e", "g"]);
    assert_eq!(open("**Optional:**\n\n- [ ] a\n\n**Core:**\n- [ ] b"), ["b"]);
    assert_eq!(open("Deferred\n---\n- [ ] a\n\nNow\n---\n- [ ] b"), ["b"]);
    for heading in [
        "Search (optional)",
        "🧊 Icebox",
        "3. Optional tasks",
        "Manual verification",
        "Blocked / On hold",
        "手動作業",
    ] {
        assert_eq!(
            open(&format!("## {heading}\n- [ ] a\n### More\n- [ ] b\n## Next\n- [ ] c")),
            ["c"],
            "{heading}"
        );
    }
    for heading in ["Blocked users", "Optional chaining", "Backlog", "Base (blocking)", "手動同期"] {
        assert_eq!(open(&format!("## {heading}\n- [ ] a")), ["a"], "{heading}");
    }
}

#[test]
fn a_status_cell_gives_its_rows_status() {
    let table = |status: &str| counts(&format!("| Task | Status |\n|---|:-:|\n| Paging | {status} |"));
    let open = "TODO, **In Progress**, 🔄 in-progress, ⬜, [ ], `pending`, 40%, 未着手, 未完了, 完了予定, 진행 중, 미완료, 待办";
    for status in open.split(", ") {
        assert_eq!(table(status), (1, 1), "{status}");
    }
    let not_open = "Done, ✅, [x], 100%, ✅完了 (3/1), 완료, 已完成, ⏳ Blocked, todo (optional), 保留, N/A";
    for status in not_open.split(", ") {
        assert_eq!(table(status), (0, 1), "{status}");
    }
    assert_eq!(table("404"), (0, 0));
}

#[test]
fn table_rows_have_ids_and_assignees() {
    let text = "| タスクID | タスク名 | 担当 | 対応状況 |\n|-|-|-|-|\n| 1 | a \\| b | AI | 未着手 |\n\
                | 2 | 契約 | ユーザー | 未着手 |\n| 3 | 検収 | ユーザー, AI | 進行中 |\n| 4 | 移行 | | 未着手 |";
    assert_eq!(open(text), ["1 a | b", "3 検収", "4 移行"]);
    assert_eq!(parse("a.md", text).unwrap().open[1].line, 5);
    assert_eq!(open("Status | Task | Priority\n-|-|-\ntodo | a | high\ntodo | b | optional"), ["a"]);
}

#[test]
fn other_tables_have_no_items() {
    for text in [
        "| Name | Default |\n|-|-|\n| mode | pending |",
        "| Status | Description |\n|-|-|\n| todo | Nobody has begun |\n| done | Merged |",
        "| 記号 | 状態 |\n|-|-|\n| ⬜ | 未着手 |\n| ✅ | 完了 |",
        "| Status | Tasks |\n|-|-|\n| Pending | 0 |\n| Done | 9 |",
    ] {
        assert_eq!(counts(text), (0, 0), "{text}");
    }
}

#[test]
fn invisible_differences_change_nothing() {
    let clean = "- [ ] a b\n- [ ] c (optional)\n  - [ ] d\n```\n- [ ] e\n```\n| Task | Status |\n|-|-|\n| f | in progress |\n";
    assert_eq!(open(clean), ["a b", "f"]);
    let replacements =
        [("\n", "\r\n"), ("\n", "\r"), ("\n", "  \n"), (" ", "\t"), (" ", "\u{a0}"), (" ", "\u{3000}")];
    let variants = replacements.map(|(from, to)| clean.replace(from, to));
    for text in variants.into_iter().chain([format!("\u{feff}{clean}"), clean.trim_end().to_owned()]) {
        assert_eq!(parse("a.md", &text), parse("a.md", clean), "{text:?}");
    }
}

#[test]
fn reads_stories() {
    let stories = r#"[
        {"id": "S-1", "title": "Log in", "passes": true},
        {"id": "S-2", "title": "Log\nout", "passes": false},
        {"description": "Reset", "passes": false},
        {"title": "Pay", "passes": false, "blocked": true},
        {"title": "Not a story"}, 3
    ]"#;
    let open = vec![Item { line: 3, title: "S-2 Log out".into() }, Item { line: 4, title: "Reset".into() }];
    let expected =
        Ok(TaskList { open, recognised: 4, unknown: Vec::new(), done: ["s-1 log in".to_owned()].into() });
    assert_eq!(parse("prd.json", stories), expected);
    assert_eq!(parse("PRD.JSON", &format!("\u{feff}{{\"userStories\": {stories}}}")), expected);
    assert_eq!(parse("prd.json", "{\"userStories\": 1}"), Ok(TaskList::default()));
}

#[test]
fn invalid_json_names_its_line() {
    let error = parse("prd.json", "{\r\n\"a\": 1\r\n\"b\": 2}").unwrap_err();
    assert_eq!(error.to_string(), "line 3: not valid JSON: expected `,` or `}`");
}

/// Pieces of syntax, with `¦` between them.
const PIECES: &str = "\n¦\r¦ ¦    ¦\t¦- ¦- [ ] ¦[¦]¦(¦)¦（¦】¦`¦```¦<!--¦-->¦|¦# ¦\n|Task|Status|\n|-|-|\n¦\
    todo¦optional¦手動¦**¦~~¦---¦:¦\\¦1¦İ¦{\"passes\":false}¦,";

fn any_piece() -> impl Strategy<Value = &'static str> {
    prop::sample::select(PIECES.split('¦').collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_gives_a_consistent_list(pieces in prop::collection::vec(any_piece(), 0..60)) {
        let text = pieces.concat();
        let _ = parse("a.json", &text);
        let list = parse("a.md", &text).unwrap();
        prop_assert!(list.open.len() <= list.recognised);
        prop_assert!(list.open.is_sorted_by(|a, b| a.line < b.line));
        prop_assert!(list.open.iter().all(|item| !item.title.contains(['\n', '\r'])));
    }
}

#[test]
fn colour_codes_pasted_from_a_terminal_hide_nothing() {
    let list = parse("a.md", "| Task | \x1b[1mStatus\x1b[0m |\r|-|-|\r| a | todo |").unwrap();
    assert_eq!(list.open, [Item { line: 3, title: "a".into() }]);
}

#[test]
fn an_item_named_like_a_status_is_still_an_item() {
    assert_eq!(open("- [x] done\n- [ ] open\n"), ["open"]);
    assert_eq!(open("- [x] Done\n- [ ] Todo\n- [ ] real\n"), ["Todo", "real"]);
}
