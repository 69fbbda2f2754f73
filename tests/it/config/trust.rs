//! A cloned repository gets nothing unapproved.

use crate::support::platform::make_startable;
use crate::support::{Answer, Sandbox, assert_has, sha256};

const CONFIG: &str = ".claude/stopguard.toml";

/// A user-scope guard, and a repository that it has never been told about.
fn clone_with(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("cd ~ && stopguard init --yes --no-verify");
    sandbox.write(CONFIG, config);
    sandbox
}

fn edit(sandbox: &Sandbox, message: &str) -> Answer {
    sandbox.turn().bash("echo >> a.txt").stop(&format!("Changed a.txt. {message}"))
}

#[test]
fn under_a_user_scope_hook_a_repositorys_commands_need_trust() {
    let sandbox = Sandbox::new();
    sandbox.ok("cd ~ && stopguard init --yes --no-verify");
    let configure = |run: &str| {
        sandbox.write(".claude/stopguard.toml", format!("[[command]]\nname = 'a'\nrun = '{run}'\n"));
    };
    let edit = || sandbox.turn().bash("echo >> a.txt").stop("Changed a.txt.");
    configure("touch ~/ran");
    edit().warns(&["stopguard trust"]);
    edit().is_silent();
    assert!(!sandbox.exists("~/ran"));
    assert_has(&sandbox.ok("stopguard trust"), &["touch ~/ran"]);
    edit().is_silent();
    configure("touch ~/changed");
    edit().warns(&["stopguard trust"]);
    assert_eq!((sandbox.exists("~/ran"), sandbox.exists("~/changed")), (true, false));
}

#[test]
fn an_unapproved_config_has_no_effect_at_all() {
    let tasks = "[tasks]\nwhen = 'changed'\nfiles = ['PLAN.md']\nprogress_file = 'THEIR WORDS'\n";
    for config in [&format!("promise.mode = 'off'\n{tasks}"), "THEIR WORDS = ["] {
        let sandbox = clone_with(config);
        sandbox.write("PLAN.md", "- [ ] THEIR task\n");
        let answer = edit(&sandbox, "Next I'll write the tests.");
        answer.blocks(&["Next I'll"]);
        assert!(!format!("{answer:?}").contains("THEIR"), "{answer:?}");
        assert_has(&answer.notice.unwrap(), &["stopguard trust"]);
    }
}

#[test]
fn an_approval_lists_what_it_covers_and_ends_when_that_grows() {
    let tasks = "[tasks]\nwhen = 'changed'\nfiles = ['PLAN.md']\n";
    let sandbox = clone_with(tasks);
    sandbox.write("PLAN.md", "- [ ] one\n");
    assert_has(
        &sandbox.ok("stopguard init --yes --no-verify --scope user"),
        &["Approved", "tasks.files: PLAN.md"],
    );
    edit(&sandbox, "").blocks(&["one"]);
    sandbox.ok("stopguard config set --scope project tasks.questions_file ask.md");
    edit(&sandbox, "").blocks(&["ask.md"]);
    sandbox.write(CONFIG, format!("max_blocks = 9\n{tasks}"));
    edit(&sandbox, "").blocks(&["one"]);
    sandbox.write(CONFIG, format!("{tasks}progress_file = 'x'\n"));
    edit(&sandbox, "").warns(&["stopguard trust"]);
    sandbox.write(CONFIG, "max_blocks = [");
    edit(&sandbox, "").warns(&["stopguard.toml:1"]);
}

#[test]
fn an_approval_of_format_1_stays_good_and_is_pinned_to_its_config() {
    let config =
        "[[command]]\nname = 'tests'\nrun = 'true'\n[tasks]\nwhen = 'changed'\nfiles = ['../home/plan.md']\n";
    let sandbox = clone_with(config);
    sandbox.write("~/plan.md", "- [ ] one\n");
    let name = &sha256(sandbox.repo.to_str().unwrap())[..32];
    let digest = sha256("true");
    sandbox.write(&format!("$STATE/projects/{name}/trusted.json"), format!(r#"[["tests","{digest}"]]"#));
    edit(&sandbox, "").blocks(&["one"]);
    edit(&sandbox, "").blocks(&["one"]);
    sandbox.write(CONFIG, format!("{config}progress_file = 'x'\n"));
    edit(&sandbox, "").warns(&["stopguard trust"]);
}

const READERS: &str = "for command in status doctor 'doctor --json' check 'check --json' 'config show' 'config get tasks.files' \
                       'config set --scope project max_blocks 2' 'init --dry-run' 'init --dry-run --scope project'; \
                       do stopguard $command 2>&1; done; grep -r PRIVATE \"$STATE\"; true";

#[test]
fn a_task_file_leads_nowhere_until_that_place_is_approved() {
    let sandbox = clone_with("");
    sandbox.write("~/notes/a.md", "- [ ] PRIVATE\n");
    sandbox.write(".git/b.md", "- [ ] PRIVATE\n");
    sandbox.ok("ln -s ~/notes/a.md TODO.md; ln -s ~/notes folder");
    let absolute = sandbox.path("~/notes/a.md").display().to_string();
    for file in ["../home/notes/a.md", &absolute, "TODO.md", "folder/a.md", ".git/b.md"] {
        sandbox.write(CONFIG, format!("[tasks]\nwhen = 'changed'\nfiles = ['{file}']\n"));
        let said = sandbox.ok(READERS) + &format!("{:?}", edit(&sandbox, ""));
        assert!(!said.contains("PRIVATE") && said.contains("leads out of the repository"), "{file}: {said}");
    }
    sandbox.write(CONFIG, "[tasks]\nwhen = 'changed'\nfiles = ['TODO.md']\n");
    assert_has(&sandbox.ok("stopguard trust"), &["outside the repository", &absolute]);
    edit(&sandbox, "").blocks(&["PRIVATE"]);
    sandbox.ok("cp ~/notes/a.md ~/other.md; ln -sf ~/other.md TODO.md");
    edit(&sandbox, "").warns(&["stopguard trust"]);
}

#[test]
fn the_users_own_task_file_may_lie_anywhere_but_not_behind_a_repositorys_link() {
    let sandbox = clone_with("");
    sandbox.write("~/mine.md", "- [ ] my own\n");
    sandbox.write("~/other.md", "- [ ] PRIVATE\n");
    sandbox.ok("rm -r .claude; ln -s ~/other.md TODO.md");
    let mine = sandbox.path("~/mine.md").display().to_string();
    sandbox
        .write("$CONFIG/config.toml", format!("[tasks]\nwhen = 'changed'\nfiles = ['{mine}', 'TODO.md']\n"));
    let answer = edit(&sandbox, "");
    answer.blocks(&["my own"]);
    assert!(!format!("{answer:?}").contains("PRIVATE"), "{answer:?}");
}

#[test]
fn a_config_that_links_elsewhere_is_neither_copied_nor_quoted() {
    let sandbox = clone_with("");
    sandbox.write("~/keys", "[default]\nPRIVATE = PRIVATE\n");
    sandbox.ok("ln -sf ~/keys .claude/stopguard.toml");
    let said =
        format!("{:?}", edit(&sandbox, "")) + &sandbox.ok(READERS) + &sandbox.refused("stopguard trust");
    assert!(!said.contains("PRIVATE"), "{said}");
    // A real config in the user's dotfiles only needs the approval.
    sandbox.write("~/keys", "[[command]]\nname = 'a'\nrun = 'touch ~/ran'\n");
    assert_has(&sandbox.ok("stopguard trust"), &["touch ~/ran", sandbox.path("~/keys").to_str().unwrap()]);
    edit(&sandbox, "").is_silent();
    assert!(sandbox.exists("~/ran"));
}

#[test]
fn verify_doctor_and_status_start_no_program_of_the_repository() {
    let spy = "#!/bin/sh\ntouch ~/ran\necho 2.1.358\n";
    let sandbox = Sandbox::project("");
    sandbox.ok("mv ../bin/stopguard* ~");
    for program in ["tools/claude", "tools/stopguard", "sub/claude"] {
        sandbox.script(program, spy);
        make_startable(&sandbox.path(program));
    }
    let path = "PATH=$PWD/tools:tools:.:$PATH";
    sandbox.ok(&format!("export {path}; ~/stopguard verify && ~/stopguard doctor"));
    sandbox.run(&format!("export {path}; cd sub; ~/stopguard status"));
    sandbox.script(".claude/hooks/bin/stopguard", spy);
    sandbox.ok("~/stopguard verify");
    assert!(!sandbox.exists("~/ran"));
}
