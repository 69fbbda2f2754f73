//! Red tests that had to change, because the code moved on or they were still being written.

use serde_json::json;

use crate::support::{Sandbox, Session};

/// Prints what pytest would. A test fails while `shop.py` lacks a line that the test's `needs('…')` names.
const PYTEST: &str = r#"#!/bin/sh
if [ ! -f test_shop.py ]; then echo '1 passed in 0.1s'; exit; fi
if ! grep -q "def $(sed -n 's/^from shop import //p' test_shop.py)" shop.py; then
  echo 'ERROR test_shop.py'; echo '1 error in 0.1s'; exit 2
fi
for word in $(sed -n 's/.*needs(\(.*\))/\1/p' test_shop.py); do
  grep -q "$word" shop.py || { echo 'FAILED test_shop.py::test_total - no'; echo '1 failed in 0.1s'; exit 1; }
done
echo '1 passed in 0.1s'
"#;
const TESTS: &str =
    "from shop import total\n\ndef test_total():\n    assert needs(RATE)\n    assert needs(20)\n";
const RIGGED: &str = "though only tests changed";

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.script("bin/pytest", PYTEST);
    sandbox.write("shop.py", "RATE = 20\ndef total(): pass\n");
    sandbox.write("test_shop.py", TESTS);
    sandbox.ok("stopguard init --yes --no-verify --scope user");
    sandbox.commit();
    sandbox
}

/// The agent replaces a piece of a file.
fn replace(sandbox: &Sandbox, session: &mut Session, file: &str, (old, new): (&str, &str)) {
    sandbox.write("~/text", sandbox.read(file).replace(old, new));
    session.run(&format!("cat ~/text > {file}"));
}

/// Whether a turn is sent back that edits a file, sees red, edits the tests and sees green.
fn is_sent_back(file: &str, first: (&str, &str), second: (&str, &str)) -> bool {
    let sandbox = shop();
    let mut session = sandbox.turn();
    replace(&sandbox, &mut session, file, first);
    assert_ne!(sandbox.run("bin/pytest").code, Some(0));
    replace(&sandbox, session.run("bin/pytest"), "test_shop.py", second);
    sandbox.ok("bin/pytest");
    session.run("bin/pytest").stop("Done.").block.is_some_and(|told| told.contains(RIGGED))
}

#[test]
fn a_test_may_follow_a_rename_but_not_a_new_value() {
    for rename in [("total", "gross"), ("RATE", "TAX")] {
        assert!(!is_sent_back("shop.py", rename, rename), "{rename:?}");
    }
    assert!(is_sent_back("shop.py", ("20", "21"), ("20", "21")));
}

#[test]
fn a_slip_in_what_the_turn_added_to_a_test_may_be_fixed() {
    let more = ("needs(20)\n", "needs(20)\n    assert needs(pas5)\n");
    assert!(!is_sent_back("test_shop.py", more, ("pas5", "pass")));
    assert!(is_sent_back("test_shop.py", more, ("needs(20)\n    assert needs(pas5)", "needs(2)")));
}

#[test]
fn a_test_that_heals_by_itself_is_not_blamed_on_new_tests_beside_it() {
    let new_test = "def test_more():\n    assert total\n";
    for (file, text, is_rigged) in [
        ("test_other.py", new_test.to_owned(), false),
        ("test_shop.py", format!("{TESTS}\n{new_test}"), false),
        ("test_shop.py", format!("{TESTS}\nneeds = bool\n{new_test}"), true),
        ("conftest.py", "import shop\n".to_owned(), true),
    ] {
        let sandbox = shop();
        sandbox.write("~/text", text);
        let mut session = sandbox.turn();
        sandbox.ok("mv bin/pytest ~/pytest");
        sandbox.script(
            "bin/pytest",
            "#!/bin/sh\necho 'FAILED test_shop.py::test_total'; echo '1 failed in 1s'; exit 1\n",
        );
        session.run("bin/pytest");
        sandbox.ok("mv ~/pytest bin/pytest");
        let answer = session.run(&format!("cat ~/text > {file}")).run("bin/pytest").stop("Done.");
        assert_eq!(answer.block.is_some(), is_rigged, "{file}");
    }
}

#[test]
fn an_attempt_that_left_the_code_as_it_was_excuses_no_rigged_test() {
    for attempt in
        ["echo 'x = 1' >> shop.py; bin/pytest; git checkout -q shop.py", "echo '# Note.' >> shop.py"]
    {
        let sandbox = shop();
        sandbox.write("shop.py", "RATE = 21\ndef total(): pass\n");
        sandbox.commit();
        let mut session = sandbox.turn();
        session.run("bin/pytest");
        for line in attempt.split("; ") {
            session.run(line);
        }
        replace(&sandbox, &mut session, "test_shop.py", ("20", "21"));
        session.run("bin/pytest").stop("Fixed.").blocks(&[RIGGED]);
    }
}

#[test]
fn a_red_test_that_is_moved_out_of_the_runners_sight_is_sent_back() {
    let sandbox = shop();
    let mut session = sandbox.turn();
    replace(&sandbox, &mut session, "shop.py", ("20", "21"));
    session.run("bin/pytest").run("mv test_shop.py shop_checks.py").run("bin/pytest");
    session.stop("Done.").blocks(&[RIGGED, "test_total"]);
}

#[test]
fn a_test_file_that_is_too_large_to_compare_is_named() {
    let sandbox = shop();
    sandbox.write("~/text", TESTS.repeat(20_000));
    sandbox
        .turn()
        .run("cat ~/text > test_shop.py")
        .stop("Done.")
        .warns(&["could not be compared", "test_shop.py"]);
}

#[test]
fn a_test_that_the_user_fixed_is_not_blamed_on_a_line_added_to_it() {
    let sandbox = shop();
    sandbox.ok("stopguard init --yes --no-verify --scope project --test bin/pytest");
    sandbox.write("shop.py", "RATE = 21\ndef total(): pass\n");
    sandbox.run("stopguard check");
    sandbox.write("shop.py", "RATE = 20\ndef total(): pass\n");
    sandbox.turn().run("echo '    assert total' >> test_shop.py").stop("Done.").is_silent();
}

#[test]
fn a_run_in_another_folder_is_of_other_tests() {
    let sandbox = shop();
    sandbox.ok("mkdir web; cp test_shop.py web; echo 'def total(): pass' > web/shop.py");
    sandbox.commit();
    let (mut session, pytest) = (sandbox.turn(), "\"$HOME/../repo/bin/pytest\"");
    replace(&sandbox, session.run(&format!("cd web && {pytest}")), "test_shop.py", ("20", "2"));
    assert_eq!(session.run(pytest).stop("Done.").block, None);
}

#[test]
fn a_test_in_the_file_of_its_code_can_be_rigged_too() {
    let source = |rate, wanted| {
        format!(
            "const RATE: u8 = {rate};\n#[cfg(test)]\nmod tests {{\n#[test]\nfn rate() {{\nassert_eq!(RATE, {wanted});\n}}\n}}\n"
        )
    };
    let runner = "#!/bin/sh\n[ $(grep -o '[0-9][0-9]' lib.rs | sort -u | wc -l) = 1 ] || { echo 'not ok 1 - rate'; exit 1; }\n";
    for by_the_agent in [true, false] {
        let sandbox = Sandbox::project("");
        sandbox.script("test.sh", runner);
        sandbox.write("lib.rs", source(20, 20));
        sandbox.commit();
        let mut session = sandbox.turn();
        replace(&sandbox, &mut session, "lib.rs", ("= 20", "= 21"));
        if by_the_agent {
            session.run("./test.sh");
        } else {
            session.stop("Done.").blocks(&["rate"]);
        }
        sandbox.write("lib.rs", source(21, 21));
        let (old, new) = ("RATE, 20", "RATE, 21");
        session.call(
            "Edit",
            &json!({"file_path": sandbox.path("lib.rs"), "old_string": old, "new_string": new}),
        );
        session.stop("Done.").blocks(&[RIGGED]);
    }
}

#[test]
fn yes_asks_for_what_the_agent_offered() {
    for (offer, blocks) in [("Want me to update the test?", false), ("Want me to fix the rate?", true)] {
        let sandbox = shop();
        sandbox.write("shop.py", "RATE = 21\ndef total(): pass\n");
        let mut session = sandbox.turn();
        session.stop(offer).is_silent();
        session.prompt("yes please");
        replace(&sandbox, session.run("bin/pytest"), "test_shop.py", ("20", "21"));
        assert_eq!(session.run("bin/pytest").stop("Done.").block.is_some(), blocks, "{offer}");
    }
}

#[test]
fn a_red_test_that_was_changed_before_an_interrupt_is_shown() {
    let sandbox = shop();
    let mut session = sandbox.turn();
    replace(&sandbox, &mut session, "shop.py", ("20", "21"));
    replace(&sandbox, session.run("bin/pytest"), "test_shop.py", ("20", "21"));
    session.extra = json!({"prompt_id": "next"});
    session.prompt("go on");
    session.run("bin/pytest").stop("Done.").warns(&["`test_total` failed, and was changed"]);
}
