//! Finds the files that a message says the agent changed. A doubtful claim is no claim.

use std::collections::HashSet;

use super::grammar::{mark_ends, subject};
use super::markdown::{self, Kind};
use super::sentence::{FILES, Sentence, Spans, sentences};

/// What the lead-in or heading above a list says about the files in it.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Changes,
    /// Suggestions, files read, earlier work: nothing in it is a claim.
    Other,
    Unknown,
}

/// The paths or names, as written and in order, that the message says were changed, created or deleted.
pub fn claimed_changes(message: &str) -> Vec<String> {
    let mut claims = Vec::new();
    let mut excluded = HashSet::new();
    let (mut section, mut list) = (List::Unknown, List::Unknown);
    let lines = markdown::lines(message);
    for (number, line) in lines.iter().enumerate() {
        let sentences = sentences(line.text, Spans::Files);
        let header = line.kind == Kind::Row && (number == 0 || lines[number - 1].kind != Kind::Row);
        let listed = matches!(line.kind, Kind::Item | Kind::Row) && !header;
        let context = if listed { list } else { section };
        for (index, sentence) in
            sentences.iter().enumerate().filter(|(_, sentence)| !sentence.files.is_empty())
        {
            let subject = subject(&sentence.text);
            if subject.is("undone") {
                excluded.extend(sentence.files.iter().map(|file| file.1));
            }
            if context == List::Other || subject.is("unclaimed") {
                continue;
            }
            let claimed = subject.ends("claim");
            let entry =
                listed && context == List::Changes && index == 0 && leads_with_file(sentence, line.kind);
            let entry = entry && !subject.is("untouched");
            let groups = sentence.files.chunk_by(|a, b| a.0 == b.0);
            for (nth, (files, end)) in groups.zip(mark_ends(&sentence.text, FILES)).enumerate() {
                if claimed.contains(end) || entry && nth == 0 {
                    claims.extend(files.iter().map(|file| file.1));
                }
            }
        }
        let next = lines.get(number + 1);
        let opens_list = next.is_some_and(|next| matches!(next.kind, Kind::Item | Kind::Row));
        if line.kind == Kind::Heading {
            section = announced(sentences.last()).unwrap_or(List::Unknown);
            list = section;
        } else if header && list == List::Unknown {
            list = announced(sentences.last()).unwrap_or(list);
        } else if line.kind == Kind::Prose {
            list = announced(sentences.last().filter(|_| opens_list)).unwrap_or(section);
        }
    }
    claims.into_iter().filter(|&file| excluded.insert(file)).map(str::to_owned).collect()
}

fn announced(lead_in: Option<&Sentence>) -> Option<List> {
    let subject = subject(&lead_in?.text);
    if subject.is("other-heading") {
        Some(List::Other)
    } else {
        subject.is("changes-heading").then_some(List::Changes)
    }
}

/// An entry names its file first; a table may have a one-word column, such as a status, before it.
fn leads_with_file(sentence: &Sentence, kind: Kind) -> bool {
    let before = sentence.text.split(FILES).next().unwrap_or_default().trim_end();
    before.is_empty() || kind == Kind::Row && before.ends_with(':') && !before.contains(' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_are_claims() {
        let cases = [
            ("I updated `src/a.rs`, b.rs and Makefile.", "src/a.rs b.rs Makefile"),
            ("Fixed the off-by-one in src/a.rs:12 and deleted the old b.py.", "src/a.rs b.py"),
            ("I changed a.rs but didn't touch b.rs.", "a.rs"),
            ("I read a.rs, then rewrote [b.rs](src/b.rs) to match c.rs.", "b.rs"),
            ("Added a test for a.rs in `a_test.rs`.", "a_test.rs"),
            ("Added `dist` to .gitignore. `a.md` has been updated too.", ".gitignore a.md"),
            ("Added `.env` to `.gitignore`.", ".gitignore"),
            ("Renamed a.js to b.js.", "a.js b.js"),
            ("## Files changed\n- `a.rs`: now calls b.rs\n- c.rs (unchanged)\n## Read\n- d.rs", "a.rs"),
            ("| File | Change |\n|---|---|\n| `a.rs` | like b.rs |\n| c.rs | no change |", "a.rs"),
            ("Modified: a.rs, b.rs\n\n- `c.rs` — added a guard", "a.rs b.rs c.rs"),
            ("a.rsを参考に、`b.rs` と c.rs を修正しました。", "b.rs c.rs"),
            ("変更ファイル:\n- a.rs\n- b.rs(変更なし)", "a.rs"),
            ("a.rs를 참고해서 `b.rs`에 검증을 추가했습니다.", "b.rs"),
            ("我修改了 a.rs 和 b.rs，沒有修改 c.rs。已在 d.rs 中新增檢查。", "a.rs b.rs d.rs"),
        ];
        for (message, expected) in cases {
            assert_eq!(claimed_changes(message).join(" "), expected, "{message}");
        }
    }

    #[test]
    fn references_are_not() {
        for message in [
            "I haven't changed a.rs, and b.rs was not modified.",
            "I'll update a.rs. You should edit b.rs. c.rs needs to be updated.",
            "I edited a.rs to debug. Then I reverted a.rs.",
            "Earlier I changed a.rs. You modified b.rs. The last commit changed c.rs.",
            "It says \"updated a.rs today\".\n```\nmodified: b.rs\n```\n> Changed c.rs",
            "Updated Node.js to 22.1.0, changed `user.save`, added `cat a.rs` and fixed https://x.dev/a.md.",
            "Added a test for a.rs. Added a helper that imports b.rs. Added a check like in c.rs.",
            "Added a guard, as in a.rs. Removed the import of b.rs. Added a link to c.md.",
            "Fixed the failing test in a.rs. Implemented the tasks in b.md. Added a fallback to c.yml.",
            "Replaced it with the version in a.rs. Running it created b.json.",
            "The updated a.rs compiles. If I changed b.rs it would break.",
            "Suggested changes:\n- a.rs: split it\n\nFiles not changed:\n- b.rs",
            "a.rsは変更していません。b.rsを修正します。c.rsのテストを追加しました。",
            "a.rs는 수정하지 않았습니다. 이전에 b.rs를 수정했습니다.",
            "建议修改 a.rs。之前修改了 b.rs。添加了 c.rs 的测试。",
        ] {
            assert_eq!(claimed_changes(message), [""; 0], "{message}");
        }
    }
}
