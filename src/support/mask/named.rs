//! The value that follows a secret's name. Code and prose use the same names, and are left alone.

use std::ops::Range;

use super::extent::{self, Reach};
use super::{names, shapes};

/// How much is read on each side of a name to decide whether its value is secret.
const LOOKAROUND: usize = 256;
const AUTH_SCHEMES: &str = "bearer basic token bot digest oauth negotiate apikey aws4-hmac-sha256";
const NO_VALUES: &[&str] = &["none", "null", "nil", "undefined", "true", "false"];

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    /// `NAME=value`
    Tight,
    /// `name = value`, `name => value`, `name: str = value`
    Spaced,
    /// `name: value`
    Colon,
    /// `--name value`
    Flag,
    /// `("name", "value")`
    Comma,
    /// `<name>value</name>`
    Element,
}

/// A secret's name, and what stands around it.
struct Setting<'a> {
    /// The start of the line, up to the name.
    before: &'a str,
    name: &'a str,
    joint: Joint,
    /// The value's opening quote. It is empty if there is none.
    quote: &'static str,
    /// The quote ends a string that holds the name, as in `echo "token="`.
    quote_closes: bool,
    /// `Bearer` or the like stands before the value.
    has_scheme: bool,
    /// The whole text from the value on.
    rest: &'a str,
    reach: Reach,
}

/// The secret after the name at `span`.
pub fn value(text: &str, span: Range<usize>, reach: Reach) -> Option<Range<usize>> {
    let setting = Setting::read(text, span, reach)?;
    let start = text.len() - setting.rest.len();
    setting.is_secret().then(|| start..start + setting.value().len())
}

impl<'a> Setting<'a> {
    fn read(text: &'a str, span: Range<usize>, reach: Reach) -> Option<Self> {
        let name = &text[span.clone()];
        let near = &text[text.floor_char_boundary(span.start.saturating_sub(LOOKAROUND))..span.start];
        let before = near.rsplit('\n').next().unwrap_or_default();
        let (joint, rest) = joint(before, name, &text[span.end..])?;
        let rest = extent::unwrapped(rest).unwrap_or(rest);
        let quote = if reach == Reach::Whole && joint != Joint::Tight && rest.starts_with('`') {
            "`"
        } else {
            extent::quote_at(rest)
        };
        let up_to_quote = &text[span.start - before.len()..text.len() - rest.len()];
        // An apostrophe, as in "can't", opens no string.
        let is_apostrophe = |at: usize| {
            up_to_quote[..at].ends_with(char::is_alphabetic) && up_to_quote[at + 1..].starts_with(['t', 's'])
        };
        let quote_closes = !quote.is_empty()
            && up_to_quote.match_indices(quote).filter(|(at, _)| !is_apostrophe(*at)).count() % 2 == 1;
        let rest = &rest[quote.len()..];
        let scheme = AUTH_SCHEMES.split(' ').find(|scheme| {
            extent::start_of(rest, scheme.len()).eq_ignore_ascii_case(scheme)
                && rest[scheme.len()..].starts_with(' ')
        });
        let rest = &rest[scheme.map_or(0, |scheme| scheme.len() + 1)..];
        Some(Self { before, name, joint, quote, quote_closes, has_scheme: scheme.is_some(), rest, reach })
    }

    fn first_word(&self) -> &'a str {
        extent::first_word(extent::start_of(self.rest, LOOKAROUND), self.reach)
    }

    fn is_in_quotes(&self) -> bool {
        !self.quote.is_empty() && !self.quote_closes
    }

    /// Whether the name is the first word of its line. pytest puts an `E` before the lines of an error.
    fn starts_line(&self) -> bool {
        !self.before.trim_start().trim_start_matches("E ").contains(|c: char| c.is_alphanumeric() || c == '(')
    }

    fn name_ends_with(&self, word: &str) -> bool {
        self.name.to_ascii_lowercase().ends_with(word)
    }

    fn is_secret(&self) -> bool {
        let word = self.first_word();
        // Nothing is expanded in a program's output, so a string there may start with any character.
        let is_literal = self.reach == Reach::Whole && self.is_in_quotes() && shapes::is_random(self.value());
        if is_no_secret(word) && (!is_literal || shapes::is_path(word) || shapes::is_reference(word)) {
            return false;
        }
        if self.has_scheme && self.name_ends_with("authorization") {
            return true;
        }
        if self.quote.is_empty() {
            return self.is_secret_without_quotes(word);
        }
        // "Unexpected token: 'export'" is a sentence, and `["password", "email"]` is a list of names.
        let is_prose = self.joint == Joint::Colon
            && self.name == "token"
            && self.before.trim_end().ends_with(char::is_alphabetic);
        let may_be_a_list = self.joint == Joint::Comma && !self.name_ends_with("cookie");
        !(is_prose || may_be_a_list) || shapes::is_random(word)
    }

    /// Without quotes, a value may also be code (`token = next()`) or prose (`test_token: expires`).
    fn is_secret_without_quotes(&self, word: &str) -> bool {
        let after = &self.rest[word.len()..];
        let is_variable = names::is_variable(self.name);
        let is_argument = word.ends_with(self.name) && after.starts_with([')', ',']);
        let is_call = after.starts_with('(') && word.chars().all(names::is_name_char);
        if !is_variable && (is_argument || is_call || word.contains('[')) {
            return false;
        }
        let is_test = self.name.to_ascii_lowercase().starts_with("test") && !is_variable;
        let is_random =
            shapes::is_random(extent::unquoted(extent::start_of(self.rest, LOOKAROUND), self.reach));
        match self.joint {
            Joint::Tight | Joint::Element => true,
            Joint::Comma => false,
            Joint::Flag => word.len() > 5 || !word.bytes().all(|byte| byte.is_ascii_lowercase()),
            Joint::Spaced => is_variable || (is_random && !word.contains('.')),
            Joint::Colon if is_test || self.before.ends_with('/') => false,
            Joint::Colon => {
                let is_setting = is_variable || (self.starts_line() && self.name != "token");
                let ends_line = after.is_empty() || after.starts_with(['\r', '\n']);
                let is_cookie = self.name_ends_with("cookie") && word.contains('=');
                let is_passphrase = self.name_ends_with("passphrase") && self.reach == Reach::Whole;
                names::is_header(self.name)
                    || is_random
                    || is_cookie
                    || (is_setting && (ends_line || is_passphrase))
            }
        }
    }

    fn value(&self) -> &'a str {
        if self.is_in_quotes()
            && let Some(value) = extent::quoted(self.rest, self.quote, self.reach)
        {
            return value;
        }
        if self.name_ends_with("cookie") || (self.has_scheme && self.first_word().contains('=')) {
            return extent::list(self.rest, self.reach);
        }
        if self.reach == Reach::Whole {
            let line = extent::rest_of_line(self.rest);
            if self.joint == Joint::Element {
                return line.split("</").next().unwrap_or(line);
            }
            // A line of YAML or of an INI file has one value, which may hold spaces.
            let is_whole_line = matches!(self.joint, Joint::Colon | Joint::Spaced) && self.starts_line();
            if is_whole_line && !self.before.contains(['"', '\'', '{']) {
                return line;
            }
        }
        extent::unquoted(self.rest, self.reach)
    }
}

/// The joint that follows a name, and the text after it.
fn joint<'a>(before: &str, name: &str, after: &'a str) -> Option<(Joint, &'a str)> {
    if let Some(rest) = after.strip_prefix('=').filter(|rest| !rest.starts_with(['=', '>', '~'])) {
        return Some((Joint::Tight, rest));
    }
    if name.starts_with("--") {
        return after.strip_prefix(' ').filter(|rest| !rest.starts_with('-')).map(|rest| (Joint::Flag, rest));
    }
    if before.ends_with('<') {
        let rest = after.strip_prefix('>')?;
        return extent::start_of(rest, LOOKAROUND)
            .contains(&format!("</{name}"))
            .then_some((Joint::Element, rest));
    }
    let quote = extent::quote_at(after);
    let rest = after[quote.len()..].trim_start_matches([']', ' ', '\t']);
    if rest.starts_with("==") || rest.starts_with("::") {
        return None;
    }
    if let Some(value) = after_type(rest) {
        return Some((Joint::Spaced, value));
    }
    let signs = [("=>", Joint::Spaced), (":=", Joint::Spaced), ("=", Joint::Spaced), (":", Joint::Colon)];
    let comma = (!quote.is_empty()).then_some((",", Joint::Comma));
    let (sign, joint) = signs.into_iter().chain(comma).find(|(sign, _)| rest.starts_with(sign))?;
    Some((joint, rest[sign.len()..].trim_start_matches([' ', '\t'])))
}

/// The string in `: str = "…"`.
fn after_type(text: &str) -> Option<&str> {
    let (annotation, _) = extent::start_of(text.strip_prefix(": ")?, 40).split_once(" = ")?;
    let is_type = annotation.chars().all(|c| c.is_ascii_alphanumeric() || "&?[]<>".contains(c));
    let value = &text[": ".len() + annotation.len() + " = ".len()..];
    extent::unwrapped(value).filter(|_| is_type)
}

/// Whether the word is empty, already masked, a reference, a format, a path or a plain constant.
fn is_no_secret(word: &str) -> bool {
    !word.contains(char::is_alphanumeric)
        || word.starts_with(['$', '{', '['])
        || shapes::is_format(word)
        || shapes::is_path(word)
        || (word.len() < 4 && word.bytes().all(|byte| byte.is_ascii_digit()))
        || NO_VALUES.iter().any(|constant| word.eq_ignore_ascii_case(constant))
}
