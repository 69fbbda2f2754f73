//! The test files that a runner would load, and what they start: containers, or a browser.
//!
//! Only what a file plainly does counts. Where the runner's options or settings pick tests in a way that can't be
//! followed, or where a file may skip itself, nothing is held against the command.

use super::ecosystems::python;
use super::follow::Work;
use super::hazard::Hazard;
use super::tree::{self, Folder};
use super::{names, selection};
use crate::parse::path::{FileKind, Language};
use crate::parse::{command, shell};
use crate::support::text::{file_name, is_listed};

const RUNNERS: [(Language, &str); 4] = [
    (Language::Python, "py.test pytest"),
    (Language::Go, "go"),
    (Language::JavaScript, "ava bun jest mocha node tape vitest"),
    (Language::Ruby, "rspec"),
];
/// With one of these, a runner picks its tests by their marks, their names or other settings.
const PICKING: &str =
    "--config --exclude-pattern --grep --project --tag --testPathPattern -c -k -m -run -short -t";
/// A line that has to leave out more paths than this is not worth writing.
const MOST_LEFT_OUT: usize = 4;

/// A test file, by its path from the runner's folder, and what it starts.
pub struct Need<'a> {
    file: &'a str,
    pub hazard: Hazard,
    /// Go's `-short` skips it.
    is_long: bool,
}

pub struct Suite<'a> {
    pub folder: Folder<'a>,
    language: Language,
    /// By their paths from the folder.
    pub files: Vec<&'a str>,
    is_picked_otherwise: bool,
}

impl<'a> Suite<'a> {
    /// `None` for a runner that we don't know.
    pub fn of(top: &Folder<'a>, work: &Work) -> Option<Self> {
        let program = work.program.as_deref()?.split(' ').next()?;
        let (language, _) = *RUNNERS.iter().find(|(_, programs)| is_listed(programs, program))?;
        let folder = top.enter(&work.folder)?;
        let mut arguments = work.arguments.clone();
        let mut roots = selection::paths(&folder, &arguments);
        if language == Language::Python {
            let words_of = |key| python::pytest_setting(&folder, key);
            if roots.is_empty() {
                roots = selection::paths(&folder, &words_of("testpaths"));
            }
            arguments.extend(words_of("addopts"));
            arguments.extend(words_of("norecursedirs").iter().map(|path| format!("--ignore={path}")));
        }
        let left_out = command::left_out(&arguments);
        let is_loaded = |file: &&str| {
            FileKind::of(file) == FileKind::Test
                && Language::of(file) == Some(language)
                && (roots.is_empty()
                    || roots.iter().any(|root| tree::is_within(file, root) || serves(file, root)))
                && !left_out.iter().any(|path| file.contains(path.trim_matches(['*', '.', '/'])))
        };
        let is_picked_otherwise = arguments
            .iter()
            .any(|argument| is_listed(PICKING, argument.split('=').next().unwrap_or_default()));
        Some(Self {
            files: folder.files().filter(is_loaded).collect(),
            folder,
            language,
            is_picked_otherwise,
        })
    }

    pub fn needs(&self) -> Vec<Need<'a>> {
        if self.is_picked_otherwise {
            return Vec::new();
        }
        self.files.iter().filter_map(|file| self.need_of(file)).collect()
    }

    /// What to add to the runner's line, so that it runs the other tests. `None` if there is no short way to say that.
    pub fn options_to_leave_out(&self, needs: &[Need]) -> Option<String> {
        match self.language {
            Language::Go => needs.iter().all(|need| need.is_long).then(|| "-short".to_owned()),
            Language::Ruby => Some("--exclude-pattern 'spec/**/{features,system}/**/*_spec.rb'".to_owned()),
            Language::Python => {
                let mut paths: Vec<_> =
                    needs.iter().map(|need| self.path_to_leave_out(need.file, needs)).collect();
                paths.dedup();
                let is_kept = |file: &&str| !paths.iter().any(|path| tree::is_within(file, path));
                let options: Vec<_> = paths.iter().map(|path| format!("--ignore={path}")).collect();
                (paths.len() <= MOST_LEFT_OUT && self.files.iter().any(is_kept))
                    .then(|| shell::join(&options))
            }
            _ => None,
        }
    }

    /// The file's folder, if its fixtures or most of its tests have the need.
    fn path_to_leave_out<'f>(&self, file: &'f str, needs: &[Need]) -> &'f str {
        let folder = tree::parent(file);
        let in_folder: Vec<_> = needs.iter().filter(|need| tree::parent(need.file) == folder).collect();
        let all = self.files.iter().filter(|other| tree::is_within(other, folder)).count();
        let has_fixtures = in_folder.iter().any(|need| file_name(need.file) == "conftest.py");
        if has_fixtures || (in_folder.len() > 1 && 2 * in_folder.len() > all) { folder } else { file }
    }

    fn need_of(&self, file: &'a str) -> Option<Need<'a>> {
        if self.language == Language::Ruby {
            return self.is_a_browser_spec(file).then_some(Need {
                file,
                hazard: Hazard::Browser,
                is_long: false,
            });
        }
        let text = self.folder.text_if_any(file)?;
        let is_long = text.contains("testing.Short()");
        let hazard = if starts_containers(&text) || (is_long && text.contains("Container(")) {
            Hazard::Containers
        } else if starts_a_browser(&text) {
            Hazard::Browser
        } else {
            return None;
        };
        let is_sure = match (file_name(file), self.language) {
            // The fixtures of a whole suite may serve only a few of its tests.
            ("conftest.py", _) => file.matches('/').count() > 1 || always_starts_a_container(&text),
            (name, Language::Python) if !name.contains("test_") && !name.contains("_test") => false,
            (name, Language::JavaScript) if !name.contains(".test.") && !name.contains(".spec.") => false,
            (_, Language::JavaScript) if self.may_be_left_out_by_settings(file) => false,
            (_, Language::Go) if text.contains("go:build") || self.is_in_another_module(file) => false,
            // A test that imports the library itself does so to replace a part of it.
            (_, Language::Python) if text.contains("    from testcontainers") => false,
            _ => is_long || !text.to_lowercase().contains("skip"),
        };
        is_sure.then_some(Need { file, hazard, is_long })
    }

    fn is_a_browser_spec(&self, file: &str) -> bool {
        let has =
            |file: &str, word: &str| self.folder.text_if_any(file).is_some_and(|text| text.contains(word));
        let Some((app, _)) =
            ["spec/system/", "spec/features/"].iter().find_map(|folder| file.split_once(folder))
        else {
            return false;
        };
        let has_a_driver = ["selenium", "cuprite", "playwright"]
            .iter()
            .any(|gem| has(&format!("{app}Gemfile"), gem) || has(&format!("{app}Gemfile.lock"), gem));
        has_a_driver && !has(".rspec", "--exclude") && !has(".rspec", "--tag")
    }

    /// A runner's settings are a program. They usually leave out the tests whose paths mark them as special, unless
    /// they make projects of them, which all run.
    fn may_be_left_out_by_settings(&self, file: &str) -> bool {
        let is_settings = |name: &&str| {
            !name.contains('/')
                && (FileKind::of(name) == FileKind::TestConfig || name.starts_with("vite.config"))
        };
        let mut settings =
            self.folder.files().filter(is_settings).filter_map(|name| self.folder.text_if_any(name));
        names::is_for_live_tests(file) && settings.any(|text| !text.contains("projects:"))
    }

    fn is_in_another_module(&self, file: &str) -> bool {
        file.match_indices('/').any(|(at, _)| self.folder.has(&format!("{}/go.mod", &file[..at])))
    }
}

/// pytest loads the fixtures of every folder above its tests.
fn serves(file: &str, root: &str) -> bool {
    file_name(file) == "conftest.py" && tree::is_within(root, tree::parent(file))
}

fn always_starts_a_container(fixtures: &str) -> bool {
    let is_automatic =
        |fixture: &&str| fixture.lines().next().is_some_and(|line| line.contains("autouse=True"));
    let starts_one = |fixture: &str| {
        ["Container(", "DockerCompose(", "containers.run("].iter().any(|call| fixture.contains(call))
    };
    fixtures.split("\n@").filter(is_automatic).any(starts_one)
}

fn starts_containers(text: &str) -> bool {
    let is_dockers =
        |line: &str| line.trim() == "import docker" || line.trim().starts_with("from docker import ");
    let uses_docker = text.lines().any(is_dockers) && text.contains(".from_env(") && !has_stand_ins(text);
    uses_docker || imports(text, &["testcontainers", "dockertest"])
}

fn starts_a_browser(text: &str) -> bool {
    let launches =
        [".launch(", "webdriver.Chrome(", "webdriver.Firefox("].iter().any(|call| text.contains(call));
    launches && imports(text, &["playwright", "puppeteer", "selenium"]) && !has_stand_ins(text)
}

fn has_stand_ins(text: &str) -> bool {
    let text = text.to_lowercase();
    text.contains("mock") || text.contains("monkeypatch")
}

fn imports(text: &str, libraries: &[&str]) -> bool {
    let is_import = |line: &&str| {
        let starts_like_one =
            ["import ", "from ", "} from ", "\"github.com/"].iter().any(|start| line.starts_with(start));
        (starts_like_one || line.contains("= require(")) && !line.starts_with("import type ")
    };
    text.lines()
        .map(str::trim_start)
        .filter(is_import)
        .any(|line| libraries.iter().any(|name| line.contains(name)))
}
