//! Secrets that are known by their looks: issued tokens, parts of URLs, private keys.

use std::ops::Range;

/// What issuers put before a token. It stays visible, to say what was there.
const TOKEN_PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_live_ sk_test_ rk_live_ whsec_ \
    xoxb- xoxp- xoxa- xoxs- xapp- npm_ pypi- hf_ AIza ya29. SG. dop_v1_ shpat_ lin_api_ sntrys_ gsk_ xai- eyJ";
const SHORTEST_TOKEN: usize = 16;
/// Whoever knows what follows one of these can post there.
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.slack.com/triggers/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "api.telegram.org/bot",
    "webhook.office.com/",
    "hooks.zapier.com/hooks/",
    "maker.ifttt.com/",
    "ntfy.sh/",
    "hc-ping.com/",
    "api.day.app/",
];
/// On any other host, a path is secret from here on if it holds something random.
const WEBHOOK_FOLDERS: &[&str] = &["/hook/", "/hooks/", "/webhook/", "/webhooks/"];

/// Where the secret starts in a word that is an issued token.
pub fn token(word: &str) -> Option<usize> {
    if word.len() < SHORTEST_TOKEN {
        return None;
    }
    if word.len() == 20 && (word.starts_with("AKIA") || word.starts_with("ASIA")) {
        return word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()).then_some(4);
    }
    let prefix = TOKEN_PREFIXES.split(' ').find(|prefix| word.starts_with(prefix))?;
    let rest = &word[prefix.len()..];
    // Names such as `npm_config_user_agent` are made of short words.
    let has_long_part = rest.split(['_', '-', '.']).any(|part| part.len() >= SHORTEST_TOKEN);
    let has_capital = rest.bytes().any(|byte| byte.is_ascii_uppercase());
    let is_token = has_long_part || (rest.len() >= SHORTEST_TOKEN && has_capital && is_random(rest));
    is_token.then_some(prefix.len())
}

/// Whether a word mixes letters and digits, as made-up secrets do and the words of a sentence don't.
pub fn is_random(word: &str) -> bool {
    word.len() >= 6
        && word.bytes().any(|byte| byte.is_ascii_digit())
        && word.bytes().any(|byte| byte.is_ascii_alphabetic())
}

/// The length of the user and password that `address`, a URL after its `://`, starts with.
pub fn credentials(scheme: &str, address: &str) -> Option<usize> {
    let length = address.split('/').next()?.rfind('@')?;
    // A lone user is a token on the web, and `git` or a login elsewhere.
    (address[..length].contains(':') || scheme.contains("http")).then_some(length)
}

/// Where the secret part of a webhook's address starts.
pub fn webhook(address: &str) -> Option<usize> {
    let after = |mark: &&str| address.find(mark).map(|at| at + mark.len());
    let holds_token = |start: &usize| {
        address[*start..]
            .split('/')
            .any(|part| part.len() >= SHORTEST_TOKEN && is_random(part) && !part.contains('.'))
    };
    WEBHOOKS.iter().find_map(after).or_else(|| WEBHOOK_FOLDERS.iter().find_map(after).filter(holds_token))
}

/// The bodies of PEM private keys.
pub fn private_keys(text: &str) -> Vec<Range<usize>> {
    const MARK: &str = "PRIVATE KEY-----";
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let mut hidden = Vec::new();
    for (at, _) in text.match_indices(MARK) {
        let start = at + MARK.len();
        let body =
            text[start..].split(|c: char| !is_base64(c) && !c.is_whitespace()).next().unwrap_or_default();
        if body.starts_with(['\r', '\n']) && text[start + body.len()..].starts_with("-----END") {
            hidden.push(start..start + body.len());
        }
    }
    hidden
}
