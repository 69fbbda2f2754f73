//! A report in the XML format of `JUnit`, which nearly every runner can write.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::quote::Quote;
use super::{Failure, FailureKind, Report, Tally, name};
use crate::support::{mask, text};

#[derive(Default)]
struct Case {
    name: String,
    /// What its `failure` and `error` elements say, if it has any.
    why: Option<String>,
    is_skipped: bool,
}

pub fn read_junit(bytes: &[u8]) -> Result<Report> {
    let xml = encoding_rs::UTF_8.decode(bytes).0;
    let mut reader = Reader::from_str(&xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut failures, mut tally, mut case) = (Vec::new(), Tally::default(), Case::default());
    let mut open_suites = None;
    loop {
        match reader.read_event()? {
            Event::Start(element) => match element.local_name().as_ref() {
                "testsuite" | "testsuites" => *open_suites.get_or_insert(0) += 1,
                "testcase" => {
                    let name = case_name(&attribute(&element, "classname")?, &attribute(&element, "name")?);
                    case = Case { name, ..Case::default() };
                }
                "skipped" => case.is_skipped = true,
                "failure" | "error" => {
                    let message = attribute(&element, "message")?;
                    let body = reader.read_text(element.name())?;
                    case.why = Some(quote(&message, &body));
                }
                _ => {}
            },
            Event::End(element) => match (element.local_name().as_ref(), std::mem::take(&mut case)) {
                ("testcase", Case { name, why: Some(quote), .. }) => {
                    failures.push(Failure::new(FailureKind::Test, &name, &quote));
                }
                ("testcase", Case { is_skipped: true, .. }) => tally.skipped += 1,
                ("testcase", _) => tally.passed += 1,
                ("testsuite" | "testsuites", _) => open_suites = open_suites.map(|count: i64| count - 1),
                (_, unfinished) => case = unfinished,
            },
            Event::Eof => break,
            _ => {}
        }
    }
    ensure!(open_suites == Some(0), "this is not a complete JUnit report");
    tally.failed = failures.len();
    Ok(Report { failures, tally: Some(tally), is_complete: true, ..Report::default() })
}

/// Some runners repeat the class in the name.
fn case_name(class: &str, case: &str) -> String {
    let printed = if case.contains(class) { case } else { &format!("{class} > {case}") };
    name::from_printed(printed)
}

/// Adds each of `reported` to `printed`, unless it is there already. The two sources spell a name differently,
/// so names are compared by their words. One printed failure stands for at most one reported one.
pub fn merge(printed: &mut Vec<Failure>, reported: Vec<Failure>) {
    let printed_words: Vec<_> = printed.iter().map(|failure| words(&failure.name)).collect();
    let mut by_word = HashMap::<&str, Vec<usize>>::new();
    for (index, words) in printed_words.iter().enumerate() {
        if printed[index].kind == FailureKind::Test {
            for word in words {
                by_word.entry(word).or_default().push(index);
            }
        }
    }
    let mut matched = HashSet::new();
    for failure in reported {
        let all = words(&failure.name);
        let own = words(failure.name.split_once(" > ").map_or(&failure.name, |(_, case)| case));
        let with_each_word =
            own.iter().map(|word| by_word.get(word.as_str()).map(Vec::as_slice).unwrap_or_default());
        let candidates = with_each_word.min_by_key(|indices| indices.len()).unwrap_or_default();
        let best = candidates
            .iter()
            .filter(|index| !matched.contains(*index) && own.is_subset(&printed_words[**index]))
            .min_by_key(|index| all.symmetric_difference(&printed_words[**index]).count());
        match best {
            Some(&index) => {
                matched.insert(index);
                if printed[index].quote.is_empty() {
                    printed[index].quote = failure.quote;
                }
            }
            None => printed.push(failure),
        }
    }
}

fn words(name: &str) -> HashSet<String> {
    name.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn attribute(element: &BytesStart, name: &str) -> Result<String> {
    let Some(attribute) = element.try_get_attribute(name)? else { return Ok(String::new()) };
    Ok(quick_xml::escape::unescape(&attribute.value)?.into_owned())
}

/// `body` is raw XML, which is still escaped or in a CDATA section.
fn quote(message: &str, body: &str) -> String {
    let body = match body.trim().strip_prefix("<![CDATA[") {
        Some(literal) => literal.trim_end_matches("]]>").into(),
        None => quick_xml::escape::unescape(body).unwrap_or(body.into()),
    };
    let message = if body.trim_start().starts_with(message) { "" } else { message };
    Quote::of(&mask::private_keys(&text::plain(&format!("{message}\n{body}")))).text()
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPORT: &str = r#"<?xml version="1.0"?><testsuites><testsuite name="all">
        <testcase classname="shop" name="adds &amp; rounds"><failure message="3 &lt; 4">at shop.js:9</failure></testcase>
        <testcase name="loads"><error><![CDATA[no <module>]]></error><system-out>noise</system-out></testcase>
        <testcase name="later"><skipped/></testcase><testcase name="fine"/></testsuite></testsuites>"#;

    #[test]
    fn failures_errors_and_skips_are_read() {
        let report = read_junit(REPORT.as_bytes()).unwrap();
        let failures: Vec<_> =
            report.failures.iter().map(|failure| (failure.name.as_str(), failure.quote.as_str())).collect();
        assert_eq!(failures, [("shop > adds & rounds", "3 < 4\nat shop.js:9"), ("loads", "no <module>")]);
        assert_eq!(report.tally, Some(Tally { passed: 1, failed: 2, skipped: 1 }));
    }

    #[test]
    fn half_a_report_or_another_file_is_refused() {
        for text in [REPORT.trim_end_matches("</testsuite></testsuites>"), "", "<html></html>"] {
            assert!(read_junit(text.as_bytes()).is_err(), "{text}");
        }
    }
}
