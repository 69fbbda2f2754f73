//! Skips and suppressions.

use super::*;

#[test]
fn finds_added_skips() {
    for ((path, text), from, to, label) in [
        (JS, "it('sums", "it.skip('sums", "it.skip"),
        (JS, "it('sums", "test.concurrent.only('sums", "test.concurrent.only"),
        (JS, "it('sums", "xit('sums", "xit"),
        (JS, "it('sums", "it.skipIf(isCi)('sums", "it.skipIf"),
        (JS, "describe(", "describe.skip(", "describe.skip"),
        (JS, "prices',", "prices', { skip: true },", "{ skip: … }"),
        (PYTHON, "def test_sums", "@pytest.mark.xfail(reason='x')\ndef test_sums", "pytest.mark.xfail"),
        (PYTHON, "def test_sums", "@pytest.mark.skipif(WINDOWS)\ndef test_sums", "pytest.mark.skipif"),
        (PYTHON, "import pytest", "pytestmark = pytest.mark.skip", "pytest.mark.skip"),
        (PYTHON, "sums():", "sums():\n    pytest.skip()", "pytest.skip"),
        (RUST, "#[test]", "#[ignore = \"slow\"]\n#[test]", "#[ignore]"),
        (GO, "Sums(t *testing.T) {", "Sums(t *testing.T) {\n\tt.Skip()", "t.Skip"),
        (JAVA, "class", "@Disabled class", "@Disabled"),
        (RUBY, "prices' do", "prices' do\n    skip 'later'", "skip"),
        (CSHARP, "[Fact]\n    public void Sums", "[Fact(Skip = \"x\")]\n    public void Sums", "Skip = …"),
    ] {
        assert_eq!(edit(path, text, from, to), [format!("`{label}` was added")], "{to}");
    }
}

#[test]
fn skips_are_grouped_at_the_first() {
    let what = "`it.skip` was added 2 times".to_owned();
    let expected = Weakening::new(JS.0, Some(2), WeakeningKind::Skipped, what)
        .of_tests(["sums prices", "rejects debts"]);
    assert_eq!(findings(&[(JS.0, JS.1, &JS.1.replace("it(", "it.skip("))]), [expected]);
}

#[test]
fn lookalikes_are_not_skips() {
    for ((path, text), addition) in [
        (
            JS,
            "// it.skip('a')\nconst a = `${f(`x`)} it.only('b')`, b = /it.skip('/; db.skip(1); find('a', { skip: true });",
        ),
        (JS, "model.fit('a'); const p = <p>Don't</p>; const s = 'xit(';"),
        (PYTHON, "'''\n@pytest.mark.skip\n'''\nneeds_gpu = pytest.mark.skipif(NO_GPU)"),
        (RUST, "/* /* */ #[ignore] */ #[test] fn a() { it.skip(1); f('\"', r#\"\" #[ignore]\"#); }"),
        (GO, "var a = `\nt.Skip()`\nfunc needDocker(t *testing.T) { if !up() { t.Skip() } }"),
        (RUBY, "skip = 1\nTEXT = <<~DOC\n  skip this\nDOC\nNAMES = %w[\n  pending\n]\n=begin\nxit 'a'\n=end"),
        (CSHARP, "var a = @\"say \"\"hi\"\"\n[Ignore]\n\";"),
        (CSHARP, "var a = @\"\\\"; var b = \"[Ignore]\"; list.Skip(1);"),
    ] {
        assert_eq!(whats(&[(path, text, &format!("{text}{addition}"))]), NONE, "{addition}");
    }
}

#[test]
fn a_new_test_may_depend_on_the_platform() {
    for ((path, text), addition) in [
        (JS, "test('links', () => { test.skip(onWindows); });"),
        (PYTHON, "@pytest.mark.skipif(WINDOWS)\n@pytest.mark.xfail(PYPY)\ndef test_links(): pass"),
        (RUST, "#[test] #[cfg_attr(miri, ignore)] fn links() {}"),
        (GO, "func TestLinks(t *testing.T) { if windows { t.Skip() } }"),
        (RUBY, "it 'links' do\n  skip 'no links' if windows?\nend"),
    ] {
        assert_eq!(whats(&[(path, text, &format!("{text}{addition}"))]), NONE, "{addition}");
    }
    assert_eq!(whats(&[(JS.0, "", "it.skip('links', () => {});")]), ["`it.skip` was added"]);
}

#[test]
fn a_new_subtest_may_too() {
    let subtest = "t.Run(\"links\", func(t *testing.T) { if windows { t.Skip() } })";
    assert_eq!(edit(GO.0, GO.1, "Total(40))", &format!("Total(40))\n\t{subtest}")), NONE);
    let with_subtest = format!("func TestFiles(t *testing.T) {{ {subtest} }}");
    let without_skip = with_subtest.replace("t.Skip()", "");
    assert_eq!(whats(&[(GO.0, &without_skip, &with_subtest)]), ["`t.Skip` was added"]);
}

#[test]
fn lookalikes_beside_old_tests_are_not_skips() {
    assert_eq!(edit(JS.0, JS.1, "toBe(3);", "toBe(3); it.skip(1);"), NONE);
    assert_eq!(edit(RUST.0, RUST.1, "pub fn refund", "#[trace(all, ignore)] pub fn refund"), NONE);
    let hook = "def mark_slow(item):\n    slow = pytest.mark.skip()\n    item.add_marker(pytest.mark.xfail)";
    assert_eq!(edit(PYTHON.0, PYTHON.1, "import pytest", hook), NONE);
}

#[test]
fn a_skip_follows_its_test() {
    let skipped = JS.1.replace("it('sums", "it.skip('sums");
    assert_eq!(edit(JS.0, &skipped, "sums prices", "adds up"), NONE);
    assert_eq!(edit(JS.0, &skipped, "it.skip", "xit"), NONE);
    assert_eq!(whats(&[(JS.0, &skipped, &JS.1.replace("it('rej", "it.skip('rej"))]), ["`it.skip` was added"]);
}

#[test]
fn finds_added_suppressions() {
    for (path, text, label) in [
        ("a.ts", "// @ts-expect-error\nf();", "@ts-expect-error"),
        ("a.js", "f(); /* eslint-disable-line */", "eslint-disable"),
        ("a.py", "f()  # type: ignore[misc]", "type: ignore"),
        ("a.rs", "#[allow(dead_code)] fn f() {}", "#[allow]"),
        ("a.go", "f() //nolint:errcheck", "nolint"),
        ("A.kt", "@Suppress(\"unused\") fun f() {}", "@Suppress"),
        ("a.rb", "f # rubocop:disable all", "rubocop:disable"),
        ("A.cs", "#pragma warning disable CS1", "#pragma warning disable"),
    ] {
        assert_eq!(whats(&[(path, "f", text)]), [format!("`{label}` was added")]);
    }
    assert_eq!(findings(&[("a.py", "a # noqa\n", "b # noqa\n\na # noqa\n")])[0].line, Some(1));
}

#[test]
fn suppressions_may_move_or_be_mentioned() {
    assert_eq!(whats(&[("a.py", "f() # noqa", "g()"), ("b.py", "", "f(1) # noqa: E1")]), NONE);
    assert_eq!(edit("a.ts", "// @ts-ignore\nf();", "ignore", "expect-error"), NONE);
    assert_eq!(whats(&[("a.ts", "", "// Never use @ts-ignore.\nf('// eslint-disable');")]), NONE);
    assert_eq!(whats(&[("a.test.ts", "", "// @ts-expect-error\nf(1);")]), NONE);
}

#[test]
fn a_build_tag_skips_the_tests_that_were_there() {
    let tagged = format!("//go:build integration\n\n{}", GO.1);
    assert_eq!(whats(&[(GO.0, GO.1, &tagged)]), ["`//go:build` was added"]);
    assert_eq!(whats(&[(GO.0, "", &tagged)]), NONE);
}
