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
TOKEN=«abc»; curl -H "Authorization: Bearer $TOKEN""#;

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
SECRET=reboot; $SECRET; A_TOKEN='halt'; eval "${A_TOKEN}"
+ "command": "\"$CLAUDE_PROJECT_DIR/.claude/hooks/stopguard.sh\" --scope project","#;

#[test]
fn secrets_are_hidden_and_nothing_else() {
    for marked in SECRETS.lines() {
        let pieces = marked.split(['«', '»']).enumerate();
        let wanted: String = pieces
            .map(|(index, it)| if index % 2 == 1 { "*".repeat(it.len()) } else { it.to_owned() })
            .collect();
        assert_eq!(text(&marked.replace(['«', '»'], "")), wanted);
        assert_eq!(text(&wanted), wanted);
    }
}

#[test]
fn a_private_key_keeps_its_frame() {
    let key = |body: &str| format!("-----BEGIN EC PRIVATE KEY-----\n{body}\n-----END EC PRIVATE KEY-----");
    assert_eq!(text(&key("MI+E\nv/Q=")), key("****\n****"));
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
    fn offsets_and_lines_survive(text in "(\"env\"|token|-u|Bearer |://|//|[{}\\[\\]:=,@$\"“”\\\\\n 語an]){0,24}") {
        let masked = json(&text);
        prop_assert_eq!(masked.len(), text.len());
        prop_assert!(masked.match_indices('\n').map(|it| it.0).eq(text.match_indices('\n').map(|it| it.0)));
    }

    #[test]
    fn an_approval_keeps_all_of_the_shells_syntax(line in "(token=|--token |-u a:|http://|[ab@|&;<>()`$\"'\\\\\n ]){0,24}") {
        let syntax = |it: &str| it.replace(|c| !"|&;<>()`$\"'\\\n ".contains(c), "");
        prop_assert_eq!(syntax(&for_approval(&line)), syntax(&line));
    }
}
