//! Any file that parses takes a new member in each of its objects and lists, and gives it back exactly.
#![no_main]

use stopguard::support::json::{self, Edit, JsonFile, Node};

fn containers(node: &Node, path: Vec<String>, all: &mut Vec<(Vec<String>, Option<usize>)>) {
    if node.scalar().is_none() && all.len() < 8 {
        all.push((path.clone(), node.elements().map(<[_]>::len)));
        for child in node.children().iter().filter(|child| !node.hides(child)) {
            containers(&child.value, [&path[..], &[child.key.clone()]].concat(), all);
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = JsonFile::decode(bytes);
    let _ = json::parse_leniently(&file.text);
    let Some(root) = file.parse_for_editing().ok().filter(|root| !root.span.is_empty()) else { return };
    assert_eq!(file.encoding.encode(&file.text), bytes);
    let mut all = Vec::new();
    containers(&root, Vec::new(), &mut all);
    for (path, length) in all {
        let at = |key: String| [&path[..], &[key]].concat();
        let name = "a key that the fuzzer will not find".repeat(200);
        let added = json::patch(
            &file.text,
            &[Edit::Add(at(length.map_or(name.clone(), |_| "-".into())), serde_json::json!({"a": [1]}))],
        );
        let removed =
            json::patch(&added.unwrap(), &[Edit::Remove(at(length.map_or(name, |it| it.to_string())))]);
        assert_eq!(removed.unwrap(), file.text);
    }
});
