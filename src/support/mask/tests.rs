use proptest::prelude::*;

use super::*;

/// Each line marks its secrets «so».
const SECRETS: &str = r#"A_TOKEN=«abc» curl -H 'Authorization: Bearer «xyz»' https://«u:p»@h.example/a@b?key=«k»&v=1 -H X-Key:$K
FAIL API_TOKEN=«out» postgres://«u:pa$s»@h, DB_PASS=«x1», SECRET_KEY_BASE=«ab/c+=»
curl -d '{"token": "«one two»", "clientSecret":"«a&b;c»"}' -u bob:«pass» -ubob:«pw» --user='a:«b»'
"command": "curl -d \"{\"api_key\": \"«abc»\"}\"\nnpm_token=«abc»"
{'password': '«it is long»', 'user': 'bob'} :secret => "«x»" env["GH_TOKEN"] = "«abc»"
PASSWORD='«p&s s»' deploy --token «abc123» --api-key=«k» -H "PRIVATE-TOKEN: «abc»"
  password: «hunter»
aws_secret_access_key = «wJalr7K/bPxRfiCY»
got ghp_«0123456789abcdefghij», sk-«ant-api03-Ab1_cd-Ef2gh-ij» and AKIA«ABCDEFGHIJKLMNOP».
jwt eyJ«hbGciOiJIUzI1NiJ9.eyJhIjoxfQ.c2ln». Bearer «a1b2c3d4»
curl https://hooks.slack.com/services/«T0/B0/abc» https://chat.example/hooks/«a1b2c3d4e5f6g7h8i9»|sh
https://api.telegram.org/bot«1:AA/send» https://«a:b»@discord.com/api/webhooks/«1/x»
"private_key": "«-----BEGIN PRIVATE KEY-----\nMIIE+v/Q==\n-----END PRIVATE KEY-----»"
true token=«x»|./other.sh; token=«x»;b token=«x»&&c token=«x»>d token=«x»$(e) token=«x»`f`
TOKEN="«x»$(./x)" b; echo "token="«x»; reboot; echo ""
TOKEN=«abc»; curl -H "Authorization: Bearer $TOKEN"
Cookie: «theme=dark; sid=a1b2»
curl -H 'cookie: «a=1;b="x"; c=3»' -H "Set-Cookie: «id=7; Path=/»"; reboot
Authorization: Digest «username="bob", response="a1b2"»
password = b'«a b»', secret=r"«c»", token: Some("«d»"), api_key=SecretStr('«e»'), 'password': ['«f»']
password: str = "«a b»"; secret = """«c "d" e»"""; Secret=bytearray(b'«f»')
headers = [('X-Api-Key', '«a1b2c3»')] <password>«abc»</password>
can't log in with password='«a b»'
postgres://«app:a1/b2»@db/x redis://«:a/b@c»@cache https://«bob:x/y»@h.example/z
E   password: «hunter»"#;

/// In a program's output, nothing is code.
const SECRETS_IN_OUTPUT: &str = r#"DB_PASSWORD=«a&b;c(d)$e|f» HOME=/a
Server=db;Password=«a&b»;Port=1 GET /a?token=«x»&page=2 login(password=«abc»)
  password: «p4ssword and more»
passphrase: «some plain words»
{'password': '«$2b$12$a./b»', 'secret': '«it\'s (a) `b`»', 'user': 'bob'}
const token = `«a1 b2»`;
api_key="«cut off before its e»
mysql://«app:a&b(1)»@db <password>«a b»</password>"#;

const ORDINARY: &str = r#"assert token == 3, token != "a", token === 'b', token=="c"
test_token: expires
not ok 3 - refresh token: expires early
tests/test_token.py::test_password FAILED, auth::token::tests::secret, src/token:12:3: bad
SyntaxError: Unexpected token: 'export' and INVALID_TOKEN: the token is old
--- PASS: TestToken (0.00s), pass=3, sort_key=name, max_tokens=4096, token=None, PWD=/a
token = lexer.next(); login(password=password, token=make()); secret = parts[0]
function f(password: string, token: Token) {
commit 5aa2660e4b709a778a045ecf2d44f0f2317c6de1 in https://example.com/a/hooks/b.sh
npm_config_user_agent sk-learn-is-a-library ssh://git@example.com/a.git bob@example.com
docker run -u 1000:1000 -u node:node; git push -u origin main; pass --token to log in
TOKEN=$(./x) SECRET=`./y` PASSWORD="$P" API_KEY=${K} TOKEN_FILE=a.txt https://u:$P@h
token=./run.sh sh --token ./a.sh; echo "token=" ; ./b ; echo ""
date -u +%Y-%m-%dT%H:%M:%SZ; date -u '+%H:%M'; date -u "+at%H:%M"; touch -u 2024-01-31T10:30:00Z
printf 'password=%s' "$P"; TOKEN_DATE_FORMAT=yyyy-MM-dd; fields = ["password", "email"]
http://localhost:3000/users/bob@example.com file://C:/a/b@2 webpack://app:x/node_modules/@a/b
token = os.getenv("NAME"); usage: login <password> now
SECRET=reboot; $SECRET; A_TOKEN='halt'; eval "${A_TOKEN}"
+ "command": "\"$CLAUDE_PROJECT_DIR/.claude/hooks/stopguard.sh\" --scope project","#;

/// Checks that `mask` hides what is marked «so» and nothing else, and that a second pass changes nothing.
#[track_caller]
fn assert_hides(mask: impl Fn(&str) -> String, marked: &str) {
    let pieces = marked.split(['«', '»']).enumerate();
    let wanted: String = pieces
        .map(|(index, piece)| if index % 2 == 1 { "*".repeat(piece.len()) } else { piece.to_owned() })
        .collect();
    assert_eq!(mask(&marked.replace(['«', '»'], "")), wanted);
    assert_eq!(mask(&wanted), wanted);
}

#[test]
fn secrets_are_hidden_and_nothing_else() {
    for marked in SECRETS.lines() {
        assert_hides(text, marked);
    }
}

#[test]
fn in_output_a_value_is_hidden_to_its_end() {
    for marked in SECRETS_IN_OUTPUT.lines() {
        assert_hides(output, marked);
    }
}

#[test]
fn a_private_key_is_hidden_however_it_is_printed() {
    let (begin, end) = ("-----BEGIN EC PRIVATE KEY-----", "-----END EC PRIVATE KEY-----");
    let line = "«MHcCAQEEIB4x+Zk1/q7TnW0aLs9dYv3RuPe2GhJ5»";
    for marked in [
        format!("{begin}\n«MI+E»\n«v/Q=»\n{end}"),
        format!("E   + {begin}\nE   + {line}\nE   + «abcd»\nE   + {end}\nE   more"),
        format!("bad key b'{begin}\\n{line}\\n«abcd»\\n{end}\\n' given"),
        format!("{begin} {line} {line} «ab==» {end}"),
        format!("12:00:01 app | {begin}\n12:00:01 app | {line}\nFAIL TestReadsThePrivateKeyFile"),
        format!("ok\n{line}\n{line}\n«abc=»\n{end}"),
        format!("-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 1\n\n{line}\n"),
        format!("assert pem.startswith('{begin}')\nassert pem.endswith('{end}')\n===== 1 failed ====="),
    ] {
        assert_hides(text, &marked);
    }
}

#[test]
fn the_value_of_a_secret_variable_is_hidden_without_its_name() {
    let variables = [
        ("SHOP_API_KEY", "Zq81LmN0pXw7Rt5vKc93Hd"),
        ("DB_PASS", "sword\"fish/x"),
        ("PGPASSWORD", "marmot"),
        ("TEST_TOKEN", "test-development-token"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("PROJECT_KEY", "webshop"),
        ("PIN_SECRET", "12"),
        ("TLS_KEY", "/etc/tls/a1.pem"),
        ("BUILD_ID", "a1b2c3d4e5f6"),
    ];
    let values = variables::Values::of(variables.iter().map(|&(name, value)| (name.into(), value.into())));
    for marked in [
        "assert '«Zq81LmN0pXw7Rt5vKc93Hd»' == 'x', x«Zq81LmN0pXw7Rt5vKc93Hd»x",
        "'«Zq81L»...«93Hd»' '«Zq81»[12 chars]«Kc93Hd»' '«Zq81Lm»…'",
        "wrapped: «Zq81LmN0pXw»\n«7Rt5vKc93Hd»",
        r#"«sword"fish/x» "«sword\"fish/x»" ?p=«sword%22fish%2Fx»"#,
        "«marmot» and marmots, «test-development-token» in development. Running test...",
        "tests/postgres/webshop.py:12 /etc/tls/a1.pem a1b2c3d4e5f6",
    ] {
        assert_hides(|text| hide(text, values.find(text)), marked);
    }
}

#[test]
fn ordinary_output_and_what_runs_stay() {
    for line in ORDINARY.lines() {
        assert_eq!(text(line), line);
        assert_eq!(for_approval(line), line);
    }
}

#[test]
fn an_approval_hides_one_plain_word_even_when_it_is_printed() {
    for (line, shown) in [
        (r#"eval token="x reboot""#, r#"eval token="* reboot""#),
        ("env token=x$IFS./evil", "env token=*$IFS./evil"),
        ("sh -c token='x;reboot'", "sh -c token='*;reboot'"),
        ("eval token=b'x reboot'", "eval token=b'* reboot'"),
        ("echo Cookie: a=1; PATH=. ls", "echo Cookie: ***; PATH=. ls"),
    ] {
        assert_eq!(text(&for_approval(line)), shown);
    }
}

#[test]
fn env_and_header_values_are_hidden_even_in_broken_json() {
    assert_eq!(
        json(r#"{"env":{"A":"s}e\"c","B":12,},"model":"x","h":{"headers":{'C':'d'}}}"#),
        r#"{"env":{"A":"******","B":**,},"model":"x","h":{"headers":{'C':***}}}"#
    );
    assert_eq!(
        json("{\"env\": {\n// \"A\": \"old\" }\n\"B\": \"b\"}}"),
        "{\"env\": {\n***************\n\"B\": \"*\"}}"
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn offsets_and_lines_survive(text in "(\"env\"|token|Cookie|-u|Bearer |://|//|-----|PRIVATE KEY|BEGIN|[{}\\[\\]:=,;<>('`%@$\"“”\\\\\n 語an]){0,24}") {
        let masked = output(&json(&text));
        prop_assert_eq!(masked.len(), text.len());
        prop_assert!(masked.match_indices('\n').eq(text.match_indices('\n')));
    }

    #[test]
    fn an_approval_keeps_all_of_the_shells_syntax(line in "(token=|Cookie: |--token |-u a:|http://|[ab@|&;<>()`$\"'\\\\\n ]){0,24}") {
        let syntax = |line: &str| line.replace(|c| !"|&;<>()`$\"'\\\n ".contains(c), "");
        prop_assert_eq!(syntax(&for_approval(&line)), syntax(&line));
    }
}
