//! Finds the files that a message says the agent changed. Doubtful claims are ignored.
//!
//! A file is claimed as the object of a verb of change ("I updated a.rs", "added a guard in a.rs", a.rsを修正しました),
//! or as an entry in a list of changed files.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::markdown::{self, Kind};
use super::phrases::Phrases;
use super::sentence::{FILES, Sentence, Spans, sentences};

const CHANGED: Phrases = Phrases(
    "changed|updated|modified|edited|created|added|deleted|removed|rewrote|rewritten|wrote|fixed|patched|refactored|\
     renamed|adjusted|extended|simplified|corrected|regenerated|bumped|\
     修改了|更新了|新增了|创建了|建立了|删除了|刪除了|重写了|已修改|已更新|已删除|已刪除",
);
/// The words before that verb which show that the agent made the change.
const AGENT: Phrases = Phrases("i|we|:|;|我");
const ADVERBS: Phrases = Phrases("have|also|just|now|then|only|finally|and|也|还|還");
const ARTICLES: Phrases = Phrases("the|a|an|both|your|new|old|unused|existing|file|files|:|文件|檔案");
/// Any other word after the file makes it part of a longer name, as in "the README section".
const AFTER_OBJECT: Phrases = Phrases(
    "to|with|and|but|so|for|in|from|as|by|because|since|too|accordingly|which|that|now|again|instead|file|files|today",
);
const INTO: Phrases = Phrases("in|to");
/// If one of these stands between the verb and "in FILE", the file may only be where something else is.
const ASIDES: Phrases = Phrases(
    ",|;|:|(|like|as|than|that|which|where|because|since|so|when|if|while|but|and|not|no|nothing|by|with|from|\
     described|defined|used|found|listed|link|links|reference|references|fallback|default|path|\
     failing|failure|issue|issues|task|tasks|item|items|step|steps|plan|spec|design",
);
/// Verbs of change in the languages that put the verb after the file.
const PARTICLES: Phrases = Phrases("を|も|을|를|도|has been|have been|also|:|;");
const CHANGED_AFTER: Phrases = Phrases(
    "修正しました|変更しました|更新しました|作成しました|削除しました|追加しました|編集しました|追記しました|\
     수정했|변경했|업데이트했|생성했|삭제했|추가했|新增了|添加了|修改了",
);
const PLACE_PARTICLES: Phrases = Phrases("に|에|中");
const NO_PLACE: Phrases = Phrases("的|ある|合わせ|よる|つい|倣|従|対|있는|맞|따라|대한");
/// The sentence is about another time or a possibility.
const UNCLAIMED: Phrases = Phrases(
    "earlier|previously|already|last turn|last session|previous|yesterday|originally|if|would|\
     以前|前回|先ほど|이전|앞서|之前|先前|上次|如果",
);
const UNDONE: Phrases = Phrases(
    "reverted|restored|undid|rolled back|temporary|scratch|戻しました|一時|되돌|복원|임시|还原|還原|撤销|临时|臨時",
);
/// Introduces a list of changed files.
const CHANGES: Phrases = Phrases(
    "files changed|files modified|files created|files updated|changed files|modified files|new files|file: change|\
     file: changes|変更ファイル|変更したファイル|修正したファイル|변경된 파일|변경한 파일|수정한 파일|修改的文件|修改的檔案",
);
/// Introduces a list whose files the agent does not claim to have changed.
const OTHERS: Phrases = Phrases(
    "suggested|proposed|recommended|planned|plan|next|todo|not|would|will|previous|earlier|upstream|you|commit|commits|\
     pr|branch|review|to change|to modify|必要|필요|需要|提案|予定|計画|次の|제안|예정|계획|建议|建議|计划|計劃",
);
const UNTOUCHED: Phrases =
    Phrases("unchanged|untouched|no change|no changes|not|変更なし|변경 없|未修改|不变|不變");
/// How far from a file its verb is looked for.
const REACH: usize = 120;

/// The paths or names, as written and in order, that the message says were changed, created or deleted.
pub fn claimed_changes(message: &str) -> Vec<String> {
    let mut claims = Vec::new();
    let mut excluded = HashSet::new();
    for line in markdown::lines(message) {
        let sentences = sentences(line.text, Spans::Files);
        let lead_in = LazyCell::new(|| line.lead_in());
        for (index, sentence) in sentences.iter().enumerate() {
            if sentence.files.is_empty() {
                continue;
            }
            let text = &sentence.text;
            if UNDONE.are_in(text) {
                excluded.extend(sentence.files.iter().map(|file| file.1));
            }
            let is_unsure = line.kind == Kind::Unticked || text.ends_with('?') || UNCLAIMED.are_in(text);
            if is_unsure || OTHERS.are_in(&lead_in) {
                continue;
            }
            let is_entry = line.kind != Kind::Prose && index == 0 && CHANGES.are_in(&lead_in);
            claims.extend(claimed_in(sentence));
            if is_entry && text.starts_with(FILES) && !UNTOUCHED.are_in(text) {
                let leading = sentence.files.iter().filter(|(end, _)| *end == FILES.len_utf8());
                claims.extend(leading.map(|(_, file)| *file));
            }
        }
    }
    // Each file is given once, and one whose change was undone is left out.
    claims.into_iter().filter(|&file| excluded.insert(file)).map(str::to_owned).collect()
}

/// Whether the message says that it has named every change.
pub fn says_nothing_else_changed(message: &str) -> bool {
    const NOTHING_ELSE: Phrases = Phrases(
        "nothing else changed|nothing else was changed|nothing else has changed|nothing else was touched|\
         nothing else was modified|no other files were|no other file was|no other files changed|no other files touched|\
         changed nothing else|touched nothing else|did not touch anything else|did not change anything else|\
         他のファイルは変更していません|他のファイルには変更|それ以外は変更していません|他は変更していません|\
         다른 파일은 변경하지 않|다른 파일은 수정하지 않|没有修改其他|沒有修改其他|未修改其他",
    );
    markdown::all_sentences(message, Spans::Hidden).any(|sentence| NOTHING_ELSE.are_in(&sentence.text))
}

fn claimed_in<'a>(sentence: &Sentence<'a>) -> Vec<&'a str> {
    let text = &sentence.text;
    let is_claimed = |files: &&[(usize, &str)]| {
        let (start, end) = (files[0].0 - FILES.len_utf8(), files[0].0);
        let before = &text[text.ceil_char_boundary(start.saturating_sub(REACH))..start];
        let after = &text[end..text.floor_char_boundary(end + REACH)];
        !after.starts_with(['\'', '的']) && (follows_verb(before, after) || precedes_verb(after))
    };
    sentence.files.chunk_by(|a, b| a.0 == b.0).filter(is_claimed).flatten().map(|file| file.1).collect()
}

fn follows_verb(before: &str, after: &str) -> bool {
    let by_agent = |full: &str| {
        let lead = ADVERBS.trim_end(full);
        let goes_on = full.trim_end().len() > lead.len() || lead.ends_with(',');
        lead.is_empty() || AGENT.end(lead) || goes_on && (lead.starts_with("i ") || CHANGED.start(lead))
    };
    let before = ARTICLES.trim_end(before);
    if let Some(lead) = CHANGED.strip_end(before) {
        // In "added a.log to .gitignore" the first file is only a name.
        let is_only_named = before.ends_with("added") && INTO.start(after);
        let ends_object =
            !after.trim_start().starts_with(|c: char| c.is_ascii_alphabetic()) || AFTER_OBJECT.start(after);
        return by_agent(lead) && ends_object && !is_only_named;
    }
    let Some(object) = INTO.strip_end(before) else { return false };
    let adds = |verb: &str| before.ends_with("in") || ["added", "renamed"].contains(&verb);
    CHANGED.find(object).any(|verb| {
        by_agent(&object[..verb.start])
            && !ASIDES.are_in(&object[verb.end..].replace('-', "_"))
            && adds(&object[verb])
    })
}

fn precedes_verb(after: &str) -> bool {
    if let Some(rest) = PLACE_PARTICLES.strip_start(after) {
        let clause = rest.split([',', FILES]).next().unwrap_or_default();
        return !NO_PLACE.start(clause) && CHANGED_AFTER.are_in(clause);
    }
    let verb = PARTICLES.trim_start(after);
    PARTICLES.start(after) && (CHANGED_AFTER.start(verb) || CHANGED.start(verb))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_said_to_be_changed_is_claimed() {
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
            ("我修改了 a.rs 和 b.rs，沒有修改 c.rs。在 d.rs 中新增了檢查。", "a.rs b.rs d.rs"),
        ];
        for (message, expected) in cases {
            assert_eq!(claimed_changes(message).join(" "), expected, "{message}");
        }
    }

    #[test]
    fn a_file_that_is_only_referred_to_is_not_claimed() {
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
            "Added README templates.",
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
