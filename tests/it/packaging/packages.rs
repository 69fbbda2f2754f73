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
    sandbox.ok(&format!("GZIP=-1 sh '{ROOT}/scripts/package.sh' '{BINARY}' {target} ../dist"));
    Some(sandbox)
}

#[test]
fn each_package_installs_a_guard_that_outlives_it() {
    let Some(sandbox) = packed() else { return };
    let npm = "npm --offline --no-audit --no-update-notifier --ignore-scripts --prefix ../js";
    for (install, program, advice, remove) in [
        (
            format!("{npm} install ../dist/*.tgz"),
            "../js/node_modules/.bin/stopguard",
            "npm install -g stopguard@latest",
            "rm -r ../js",
        ),
        (
            "python3 -m venv ../py && ../py/bin/python -m pip --isolated --disable-pip-version-check install --no-index ../dist/*.whl".into(),
            "../py/bin/stopguard",
            "pip install --upgrade stopguard",
            "../py/bin/python -m pip uninstall --yes stopguard",
        ),
    ] {
        sandbox.ok(&install);
        sandbox.ok(&format!("{program} init --yes --no-verify"));
        assert_has(&sandbox.refused(&format!("{program} upgrade --from ../dist")), &[advice, "--refresh"]);
        assert_eq!(sandbox.run(&format!("{program} no-such-command")).code, Some(2));
        sandbox.ok(&format!("{remove} && test ! -e {program}"));
        sandbox.turn().stop("I'll continue.").blocks(&["continue"]);
        sandbox.ok(r#""$COPY" uninstall --all --purge --yes"#);
    }
}
