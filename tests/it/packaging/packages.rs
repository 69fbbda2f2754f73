//! The npm tarballs and the wheel, installed from local files.

use std::os::unix::fs::symlink;

use super::release::target;
use crate::support::{BINARY, Sandbox, assert_has, need};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A project, with the packages in `../dist` and no stopguard on PATH.
fn packed() -> Option<Sandbox> {
    let sandbox = Sandbox::new();
    // A version manager's shim doesn't run in the sandbox, so each program is asked where it is.
    for (tool, question) in
        [("python3", ["-c", "import sys; print(sys.executable)"]), ("node", ["-p", "process.execPath"])]
    {
        let answer = std::process::Command::new(need(tool)?).args(question).output().unwrap().stdout;
        sandbox.ok(&format!("ln -sf '{}' ../bin/{tool}", String::from_utf8_lossy(&answer).trim()));
    }
    sandbox.ok("rm -f ../bin/stopguard ../bin/npm");
    symlink(need("npm")?, sandbox.bin.join("npm")).unwrap();
    let target = target();
    sandbox.write("../licenses", "Licence of a crate");
    sandbox.ok(&format!(
        "STOPGUARD_LICENSES=../licenses GZIP=-1 sh '{ROOT}/scripts/package.sh' '{BINARY}' {target} ../dist"
    ));
    Some(sandbox)
}

#[test]
fn each_package_installs_a_guard_that_outlives_it() {
    let Some(sandbox) = packed() else { return };
    let npm = "npm --offline --no-audit --no-update-notifier --ignore-scripts --prefix ../js";
    for (install, folder, program, advice, remove) in [
        (
            format!("{npm} install ../dist/*.tgz"),
            "../js",
            "../js/node_modules/.bin/stopguard",
            "belongs to npm",
            "rm -r ../js",
        ),
        (
            "python3 -m venv ../py && ../py/bin/python -m pip --isolated --disable-pip-version-check install --no-index ../dist/*.whl".into(),
            "../py",
            "../py/bin/stopguard",
            "belongs to pip",
            "../py/bin/python -m pip uninstall --yes stopguard-cli",
        ),
    ] {
        sandbox.ok(&install);
        let found = sandbox.ok(&format!("find {folder} -name THIRD-PARTY-LICENSES"));
        assert_eq!(sandbox.read(found.trim()), "Licence of a crate");
        sandbox.ok(&format!("{program} init --yes --no-verify"));
        assert_has(&sandbox.refused(&format!("{program} upgrade --from ../dist")), &[advice, "from where you got this one", "--refresh"]);
        assert_eq!(sandbox.run(&format!("{program} no-such-command")).code, Some(2));
        sandbox.ok(&format!("{remove} && test ! -e {program}"));
        sandbox.turn().stop("I'll continue.").blocks(&["continue"]);
        sandbox.ok(r#""$COPY" uninstall --all --purge --yes"#);
    }
}

#[test]
fn the_licences_are_those_of_the_linked_crates() {
    let Some(python) = need("python3") else { return };
    let mut command = std::process::Command::new(python);
    command.arg(format!("{ROOT}/scripts/licenses.py")).arg(target()).env("CARGO_NET_OFFLINE", "true");
    let output = command.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_has(&text, &["\nserde_json ", "\nmemchr ", "Permission is hereby granted"]);
    assert!(!text.contains("\ninsta ") && !text.contains("\nserde_derive "));
}
