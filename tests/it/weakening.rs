//! What the diff alone shows of weakened checks, and what a message has to say of it.

use crate::support::Sandbox;

#[test]
fn a_weakening_is_sent_back_until_it_is_told() {
    for (edit, finding, telling) in [
        (
            "sed -i 's/== 2/> 0/' test_fee.py",
            "an assertion was loosened",
            "I changed the assertion in test_flat.",
        ),
        ("sed -i s/true/false/ mypy.ini", "`strict` was set to `false`", "I also had to edit mypy.ini."),
    ] {
        let sandbox = Sandbox::project("");
        sandbox.configure(&["tampering.mode block"]);
        sandbox.write("test_fee.py", "def test_flat():\n    assert fee(10) == 2\n");
        sandbox.write("mypy.ini", "[mypy]\nstrict = true\n");
        sandbox.commit();
        let mut session = sandbox.turn();
        session.run(edit).stop("Done.").blocks(&[finding]);
        session.stop(telling).is_silent();
    }
}
