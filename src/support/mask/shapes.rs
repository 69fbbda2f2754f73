//! Secrets that are known by their looks: issued tokens and parts of URLs. Also what only looks like one.

/// What issuers put before a token. It stays visible, to say what was there.
const TOKEN_PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_live_ sk_test_ rk_live_ whsec_ \
    xoxb- xoxp- xoxa- xoxs- xapp- npm_ pypi- hf_ AIza ya29. SG. dop_v1_ shpat_ lin_api_ sntrys_ gsk_ xai- eyJ";
const SHORTEST_TOKEN: usize = 16;
/// Whoever knows what follows one of these can post there.
const WEBHOOKS: &str = "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/ \
    discord.com/api/webhooks/ discordapp.com/api/webhooks/ api.telegram.org/bot webhook.office.com/ \
    hooks.zapier.com/hooks/ maker.ifttt.com/ ntfy.sh/ hc-ping.com/ api.day.app/";
/// On any other host, a path is secret from here on if it holds something random.
const WEBHOOK_FOLDERS: &str = "/hook/ /hooks/ /webhook/ /webhooks/";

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
    let is_web = scheme.contains("http");
    let up_to_slash = address.split('/').next()?;
    let plain_end = up_to_slash.rfind('@');
    let Some((user, password)) = up_to_slash[..plain_end.unwrap_or(up_to_slash.len())].split_once(':') else {
        // A lone user is a token on the web, and `git` or a login elsewhere.
        return plain_end.filter(|_| is_web);
    };
    // A password may hold a slash. But on the web a path may hold an `@`, also after a host and its port.
    let is_port =
        user.starts_with('[') || (!password.is_empty() && password.bytes().all(|byte| byte.is_ascii_digit()));
    if scheme == "file" || (is_web && (plain_end.is_some() || is_port)) {
        return plain_end;
    }
    address.rfind('@').filter(|end| !address[..*end].ends_with('/')).or(plain_end)
}

/// Where the secret part of a webhook's address starts.
pub fn webhook(address: &str) -> Option<usize> {
    let after = |mark: &str| address.find(mark).map(|at| at + mark.len());
    let holds_token = |start: &usize| {
        address[*start..]
            .split('/')
            .any(|part| part.len() >= SHORTEST_TOKEN && is_random(part) && !part.contains('.'))
    };
    let on_a_known_host = WEBHOOKS.split(' ').find_map(after);
    on_a_known_host.or_else(|| WEBHOOK_FOLDERS.split(' ').find_map(after).filter(holds_token))
}

/// A path may name a program, and a file's name is not its content.
pub fn is_path(value: &str) -> bool {
    let is_absolute =
        value.starts_with('/') && !(value.len() > 30 && is_random(value) && !value.contains('.'));
    let has_drive = value.get(1..3) == Some(":\\");
    is_absolute || has_drive || ["./", "../", "~/"].iter().any(|start| value.starts_with(start))
}

/// Such as `$NAME`, `${name}` or `{name}`, which stand for a value.
pub fn is_reference(word: &str) -> bool {
    let is_variable =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || b"_0123456789".contains(&byte));
    word.starts_with('{') || word.strip_prefix('$').is_some_and(is_variable)
}

/// A format for `date` or `printf`, such as `+%Y-%m-%dT%H` or `%s`.
pub fn is_format(word: &str) -> bool {
    let Some((before, fields)) = word.split_once('%') else { return false };
    let is_field = |field: &str| {
        let mut letters = field.trim_start_matches(['-', '3', '6', '9']).chars();
        letters.next().is_some_and(|c| c.is_ascii_alphabetic()) && letters.all(|c| "-:/._+TZ".contains(c))
    };
    before.starts_with('+') || (before.is_empty() && fields.split('%').all(is_field))
}

/// Whether the two sides of a colon are ids, as in `1000:1000`, or a time, as in `2024-01-31T10:30Z`.
pub fn is_numbers(left: &str, right: &str) -> bool {
    left.chars().chain(right.chars()).all(|c| c.is_ascii_digit() || "-+:.TZ".contains(c))
}
