use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::support::json::Encoding;

fn wanted() -> Vec<(Entry, Value)> {
    entries::ALWAYS.map(|entry| (entry, entry.handler(&json!({"command": "stopguard hook"})))).into()
}

fn open(bytes: &[u8]) -> Settings {
    Settings::of(AgentId::Claude, Path::new("s.json"), Some(bytes)).unwrap()
}

fn install(bytes: &[u8]) -> (Vec<u8>, Before) {
    let before = open(bytes).before();
    (open(bytes).with_entries(&wanted(), &before).unwrap(), before)
}

fn foreign(bytes: &[u8]) -> Vec<(String, Value)> {
    let root = open(bytes).root;
    let handlers = hooks_file::handlers(&root);
    let foreign = handlers.iter().filter(|handler| entries::arguments(handler.node).is_none());
    foreign.map(|handler| (handler.event.to_owned(), handler.node.to_value())).collect()
}

fn gap() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["", "", " ", "\n", "\n  ", "\r\n", "\r\n\t\t", "\n\n    ", " \n", "\r"][..])
}

fn container(brackets: [char; 2], child: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let padded = (gap(), child, gap()).prop_map(|(before, child, after)| format!("{before}{child}{after}"));
    (prop::collection::vec(padded, 0..3), gap())
        .prop_map(move |(children, end)| format!("{}{}{end}{}", brackets[0], children.join(","), brackets[1]))
}

fn member(
    keys: &'static [&'static str],
    value: impl Strategy<Value = String>,
) -> impl Strategy<Value = String> {
    (prop::sample::select(keys), gap(), gap(), value)
        .prop_map(|(key, a, b, value)| format!("\"{key}\"{a}:{b}{value}"))
}

/// Settings in any layout, with empty containers, duplicate keys, escapes and look-alike commands.
fn settings() -> impl Strategy<Value = Vec<u8>> {
    let scalar = || {
        prop::sample::select(
            &["1.50", "null", r#""\u00e9\/語""#, r#""\ud83d""#, r#""echo stopguard hook""#][..],
        )
    };
    let handler = container(['{', '}'], member(&["command", "type"], scalar().prop_map(str::to_owned)));
    let group = container(['{', '}'], member(&["hooks"], container(['[', ']'], handler)));
    let events = &["Stop", "St\\u006fp", "SessionStart", "PreToolUse"];
    let hooks = member(&["hooks"], container(['{', '}'], member(events, container(['[', ']'], group))));
    let root = container(
        ['{', '}'],
        prop_oneof![3 => hooks, 1 => member(&["a/~b", ""], scalar().prop_map(str::to_owned))],
    );
    let encoding = prop::sample::select(&[Encoding::Utf8, Encoding::Utf8WithMark, Encoding::Utf16Le][..]);
    (gap(), prop::option::weighted(0.95, root), gap(), encoding).prop_map(
        |(before, root, after, encoding)| {
            encoding.encode(&format!("{before}{}{after}", root.unwrap_or_default()))
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn install_then_uninstall_is_the_identity(original in settings()) {
        let (installed, before) = install(&original);
        prop_assert_eq!(entries::ours(&open(&installed).root).len(), 6);
        prop_assert_eq!(&install(&installed).0, &installed);
        prop_assert_eq!(open(&installed).without_entries(&before).unwrap(), Some(original));
    }

    #[test]
    fn foreign_entries_survive_a_reformatting_and_a_lost_receipt(original in settings()) {
        let (installed, _) = install(&original);
        prop_assert_eq!(foreign(&installed), foreign(&original));
        for text in [installed.clone(), serde_json::to_vec_pretty(&open(&installed).root.to_value()).unwrap()] {
            let left = open(&text).without_entries(&Before::default()).unwrap().unwrap_or_default();
            prop_assert!(!open(&left).has_entries());
            prop_assert_eq!(foreign(&left), foreign(&original));
        }
    }
}

#[test]
fn what_was_added_to_our_group_stays() {
    let text = br#"{"hooks":{"Stop":[{"hooks":[{"command":"stopguard hook"},{"command":"mine"}]}]}}"#;
    let left = open(text).without_entries(&Before::default()).unwrap().unwrap();
    assert_eq!(left, br#"{"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}]}}"#);
}

#[test]
fn old_doubled_and_misplaced_entries_become_the_wanted_ones() {
    let group = json!({"hooks": [{"type": "command", "command": "/old/stopguard hook"}]});
    let (installed, _) =
        install(json!({"hooks": {"Stop": [group, group], "Notification": [group]}}).to_string().as_bytes());
    let root = open(&installed).root;
    assert_eq!(
        entries::ours(&root)
            .iter()
            .map(|handler| (handler.event, handler.node.to_value()))
            .collect::<Vec<_>>(),
        wanted().into_iter().map(|(entry, handler)| (entry.event.name(), handler)).collect::<Vec<_>>()
    );
}

#[test]
fn a_wrong_type_or_encoding_is_refused_with_its_position() {
    let refusal = |bytes: &[u8]| {
        Settings::of(AgentId::Claude, Path::new("s.json"), Some(bytes)).unwrap_err().to_string()
    };
    assert_eq!(refusal(b"{\n \"hooks\": [1]}"), "s.json:2:11: `hooks` must be an object, but it is a list");
    assert_eq!(
        refusal(br#"{"hooks":{"Stop":{}}}"#),
        "s.json:1:18: `hooks.Stop` must be a list, but it is an object"
    );
    assert_eq!(refusal(b"[]"), "s.json:1:1: the file's content must be an object, but it is a list");
    assert!(refusal(b"{\"a\": \"caf\xe9\"}").starts_with("s.json:1:11: this is not UTF-8"));
    assert!(refusal(&Encoding::Utf16Be.encode("{}")).contains("big-endian"));
}
