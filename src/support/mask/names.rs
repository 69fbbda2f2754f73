//! Which names have a secret for a value.

use crate::support::text;

/// Longer words are data, not names.
const LONGEST: usize = 80;
const ENDINGS: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "authorization",
    "credential",
    "credentials",
    "cookie",
];
/// `sort_key` is not a secret, but a key of one of these kinds is.
const KEY_KINDS: &str = "api access secret private auth license signing encryption master account";
/// Ordinary words in code, and secrets at the end of a variable's name: `DB_PASS`.
const VARIABLE_ENDINGS: &[&str] = &["_KEY", "_PASS", "_PWD", "_PAT", "_AUTH"];
/// Secrets anywhere in a variable's name: `SECRET_KEY_BASE`, `GH_TOKEN_2`.
const VARIABLE_PARTS: &[&str] = &["TOKEN", "SECRET", "PASSWORD", "APIKEY"];
/// A variable whose name ends with one of these only says where or what the secret is: `TOKEN_FILE`.
const ABOUT_A_SECRET: &str = "FILE PATH DIR URL NAME TYPE CMD COMMAND HELPER LIMIT TTL FORMAT ENDPOINT";
const QUERY_PARAMETERS: &[&str] = &["key", "sig", "signature", "x-amz-signature", "auth", "pass", "pwd"];

pub fn is_secret(name: &str) -> bool {
    if name.len() > LONGEST || name.starts_with("--no-") {
        return false;
    }
    let lower = name.to_ascii_lowercase();
    let key_kind = lower.strip_suffix("key").map(|rest| rest.trim_end_matches(['_', '-', '.']));
    ENDINGS.iter().any(|word| lower.ends_with(word))
        || key_kind.is_some_and(|kind| KEY_KINDS.split(' ').any(|word| kind.ends_with(word)))
        || (is_header(name) && lower.ends_with("-key"))
        || (is_variable(name) && is_secret_variable(name))
}

fn is_secret_variable(name: &str) -> bool {
    if VARIABLE_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        return true;
    }
    let last_part = name.rsplit('_').next().unwrap_or(name);
    name.split('_').any(|part| VARIABLE_PARTS.contains(&part)) && !text::is_listed(ABOUT_A_SECRET, last_part)
}

/// Whether only its ending makes a variable secret, and that ending has other uses: `CACHE_KEY`, `USE_AUTH`.
pub fn may_be_an_identifier(name: &str) -> bool {
    (name.ends_with("_KEY") || name.ends_with("_AUTH")) && !is_secret(&name.to_ascii_lowercase())
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// For a name that follows `?` or `&`.
pub fn is_secret_in_a_query(name: &str) -> bool {
    QUERY_PARAMETERS.iter().any(|parameter| name.eq_ignore_ascii_case(parameter))
}

/// Written like an environment variable.
pub fn is_variable(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Written like an HTTP header.
pub fn is_header(name: &str) -> bool {
    let is_capitalised = name.starts_with(|c: char| c.is_ascii_uppercase());
    matches!(name, "Authorization" | "Cookie")
        || name.starts_with("x-")
        || (is_capitalised && name.contains('-'))
}
