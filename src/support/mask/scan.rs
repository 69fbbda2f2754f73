//! One pass over a text's words, which finds the secrets that follow or fill them.

use std::collections::HashSet;
use std::ops::Range;

use super::extent::{self, Reach};
use super::names::{self, is_name_char};
use super::{named, shapes};
use crate::support::text::is_listed;

/// How much is read to decide whether something is secret. It keeps the pass linear.
const LOOKAHEAD: usize = 256;
const USER_FLAGS: &[&str] = &["-u", "-su", "-U", "--user", "--proxy-user", "--auth"];
/// A variable that follows one of these words is run.
const RUNNERS: &str = "eval exec source . sh bash -c env command sudo then else do";

struct Scan<'a> {
    text: &'a str,
    reach: Reach,
    run_variables: HashSet<&'a str>,
}

pub fn secrets(text: &str, reach: Reach) -> Vec<Range<usize>> {
    let run_variables = if reach == Reach::Whole { HashSet::new() } else { run_variables(text) };
    let scan = Scan { text, reach, run_variables };
    let mut hidden = Vec::new();
    let mut at = 0;
    while let Some(gap) = text[at..].find(is_name_char) {
        let start = at + gap;
        let end = text[start..].find(|c| !is_name_char(c)).map_or(text.len(), |length| start + length);
        // The `n` of a written `\n` belongs to no word.
        let is_escape = text[..start].ends_with('\\') && text[start..end].starts_with(['n', 't']);
        let mut secret = scan.secret_at(start..end);
        if secret.is_none() && is_escape {
            secret = scan.secret_at(start + 1..end);
        }
        at = secret.as_ref().map_or(end, |secret| secret.end.max(end));
        hidden.extend(secret);
    }
    hidden
}

/// The variables that stand where a shell expects a program. Their values are code.
fn run_variables(text: &str) -> HashSet<&str> {
    let mut variables = HashSet::new();
    for (at, _) in text.match_indices('$') {
        let near = &text[text.floor_char_boundary(at.saturating_sub(32))..at];
        let before = near.trim_end_matches([' ', '\t', '"', '\'']);
        let last_word = before.rsplit([' ', ';', '|', '&', '(']).next().unwrap_or_default();
        if last_word.is_empty() || before.ends_with(['\n', '`', '{']) || is_listed(RUNNERS, last_word) {
            let name = text[at + 1..].trim_start_matches('{');
            variables.extend(name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next());
        }
    }
    variables
}

impl<'a> Scan<'a> {
    fn secret_at(&self, span: Range<usize>) -> Option<Range<usize>> {
        let (word, before, after) =
            (&self.text[span.clone()], &self.text[..span.start], &self.text[span.end..]);
        if after.starts_with("://") {
            return self.in_url(word, span.end + 3);
        }
        if before.ends_with('@')
            && let Some(path) = self.webhook_path(span.start)
        {
            return Some(path);
        }
        if let Some(prefix) = shapes::token(word.trim_end_matches('.')) {
            let is_program = self.reach == Reach::FirstWord && before.ends_with("./");
            return (!is_program).then(|| span.start + prefix..span.start + word.trim_end_matches('.').len());
        }
        if USER_FLAGS.contains(&word) && after.starts_with([' ', '=']) {
            return self.password_of_user(span.end + 1);
        }
        if word.starts_with("-u") && after.starts_with(':') {
            return self.password_of_user(span.start + 2);
        }
        if word == "Bearer" && after.starts_with(' ') {
            let value = self.peek(span.end + 1);
            return (shapes::is_random(value) && !shapes::is_path(value)).then(|| self.word(span.end + 1));
        }
        let is_secret =
            names::is_secret(word) || (before.ends_with(['?', '&']) && names::is_secret_in_a_query(word));
        if is_secret && !before.ends_with('$') && !self.run_variables.contains(word) {
            return named::value(self.text, span, self.reach);
        }
        None
    }

    fn in_url(&self, scheme: &str, start: usize) -> Option<Range<usize>> {
        // The host's name follows as a word of its own, and its path is looked at then.
        let address = extent::unquoted(extent::start_of(&self.text[start..], LOOKAHEAD), self.reach);
        let credentials = shapes::credentials(scheme, address).map(|length| start..start + length);
        match credentials {
            Some(span) if !self.text[span.clone()].contains(":$") => Some(span),
            _ => self.webhook_path(start),
        }
    }

    fn webhook_path(&self, host: usize) -> Option<Range<usize>> {
        shapes::webhook(self.peek(host)).map(|offset| self.word(host + offset))
    }

    fn password_of_user(&self, start: usize) -> Option<Range<usize>> {
        let start = start + extent::quote_at(&self.text[start..]).len();
        let (user, password) = self.peek(start).split_once(':')?;
        // The same flag is in `docker -u 1000:1000`, `docker -u node:node` and `date -u +%H:%M`, and it may
        // stand before a URL or a test's id.
        let is_other = user == password
            || password.starts_with(['/', ':', '$'])
            || shapes::is_format(user)
            || shapes::is_numbers(user, password);
        (!is_other && !shapes::is_path(password)).then(|| self.word(start + user.len() + 1))
    }

    /// The start of the word at `start`.
    fn peek(&self, start: usize) -> &'a str {
        extent::first_word(extent::start_of(&self.text[start..], LOOKAHEAD), self.reach)
    }

    /// The whole word at `start`, however long.
    fn word(&self, start: usize) -> Range<usize> {
        start..start + extent::unquoted(&self.text[start..], self.reach).len()
    }
}
