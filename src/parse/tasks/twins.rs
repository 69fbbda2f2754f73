//! A task that appears both as a checkbox and as a row of a table is one task.

use super::TaskList;
use crate::support::text::is_listed;

/// With more pairs of items than this, only equal titles count as the same task.
const MOST_PAIRS: usize = 1 << 20;

/// With one of these, a title is about another task on the same thing.
const OTHER_WORK: &str = "benchmark delete deploy deprecate disable docs document documentation drop migrate refactor \
    remove rename revert review test tests";

/// A task is finished once either copy says so.
pub fn merge(mut boxes: TaskList, mut rows: TaskList) -> TaskList {
    if boxes.recognised * rows.recognised <= MOST_PAIRS {
        let open = |list: &TaskList| list.open.iter().map(|item| words(&item.title)).collect::<Vec<_>>();
        let done = |list: &TaskList| list.done.iter().map(|title| words(title)).collect::<Vec<_>>();
        let (all_boxes, done_rows, open_rows) =
            ([open(&boxes), done(&boxes)].concat(), done(&rows), open(&rows));
        let has_one_twin = |title: &str, others: &[Words]| {
            let own = words(title);
            others.iter().filter(|other| are_alike(&own, other)).count() == 1
        };
        rows.open.retain(|row| !has_one_twin(&row.title, &all_boxes));
        let is_finished_in_a_table = |title: &str| {
            has_one_twin(title, &done_rows)
                && has_one_twin(title, &all_boxes)
                && !has_one_twin(title, &open_rows)
        };
        boxes.open.retain(|item| !is_finished_in_a_table(&item.title));
    }
    boxes.append(rows);
    boxes
}

#[derive(Clone)]
struct Words {
    /// Such as `T12` or `3.1`. Often only one copy has it.
    id: Vec<String>,
    rest: Vec<String>,
}

fn words(title: &str) -> Words {
    let lower = title.to_lowercase();
    let all = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned);
    let is_in_id = |word: &String| word.ends_with(|c: char| c.is_ascii_digit());
    let rest = all.clone().skip_while(is_in_id);
    Words { rest: rest.collect(), id: all.take_while(is_in_id).collect() }
}

/// One title has all the words of the other, and at most as many again, such as a remark.
fn are_alike(one: &Words, other: &Words) -> bool {
    if !one.id.is_empty() && !other.id.is_empty() && one.id != other.id {
        return false;
    }
    let (shorter, longer) =
        if one.rest.len() < other.rest.len() { (&one.rest, &other.rest) } else { (&other.rest, &one.rest) };
    !shorter.is_empty()
        && !longer.iter().any(|word| is_listed(OTHER_WORK, word) && !shorter.contains(word))
        && longer.len() <= 2 * shorter.len()
        && shorter.iter().all(|word| longer.contains(word))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_checkbox_and_a_row_under_much_the_same_title_are_one_task() {
        for (boxes, row, expected) in [
            ("- [ ] Add the size limit", "| 1 | Add size limit | todo |", &["Add the size limit"][..]),
            ("- [ ] Add a size limit", "| 1 | Add a size limit | todo |", &["Add a size limit"]),
            ("- [x] Add a size limit", "| 1 | Add a size limit (2 MB) | todo |", &[]),
            ("- [ ] Add a size limit", "| 1 | Add a size limit | done |", &[]),
            ("- [ ] Implement rate limiting", "| 1 | Rate limiting | done |", &[]),
            ("- [x] Task 1: Login form", "| 1 | Login form | todo |", &[]),
            ("- [ ] Remove feature flag", "| 1 | Feature flag | done |", &["Remove feature flag"]),
            ("- [x] T1 Write tests", "| T2 | Write tests | todo |", &["T2 Write tests"]),
            ("- [x] Add a size limit", "| 1 | Add a time limit | todo |", &["1 Add a time limit"]),
        ] {
            let text = format!("| ID | Task | Status |\n|---|---|---|\n{row}\n\n{boxes}\n");
            let open = crate::parse::tasks::parse("TODO.md", &text).unwrap().open;
            assert_eq!(open.iter().map(|item| &item.title).collect::<Vec<_>>(), expected, "{text}");
        }
    }
}
