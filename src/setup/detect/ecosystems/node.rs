//! JavaScript and TypeScript: the package manager, workspaces, and the tools that need no script.

use super::Usual;
use crate::config::Globs;
use crate::parse::data::{entries, strings};
use crate::setup::detect::MOST_PACKAGES_APART;
use crate::setup::detect::tree::{self, Folder};
use crate::support::text::extension;

const LOCKS: [(&str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
];

/// The one that the nearest manifest or lock file names.
pub fn manager(folder: &Folder) -> &'static str {
    let named_in = |folder: Folder| {
        let manifest = folder.json("package.json");
        let declared = manifest["packageManager"].as_str().and_then(|manager| manager.split('@').next());
        let by_name = ["npm", "pnpm", "yarn", "bun"].into_iter().find(|name| Some(*name) == declared);
        let by_lock = || LOCKS.iter().find(|(lock, _)| folder.has(lock)).map(|(_, name)| *name);
        by_name.or_else(by_lock).or_else(|| folder.has("package-lock.json").then_some("npm"))
    };
    folder.ancestors().find_map(named_in).unwrap_or("npm")
}

/// The packages of the workspace whose top this is.
pub fn members<'a>(folder: &Folder<'a>) -> Vec<Folder<'a>> {
    let (manifest, pnpm) = (folder.json("package.json"), folder.yaml("pnpm-workspace.yaml"));
    let lists = [&pnpm["packages"], &manifest["workspaces"], &manifest["workspaces"]["packages"]];
    let of_manifest = |pattern: &str| {
        let (sign, path) = pattern.strip_prefix('!').map_or(("", pattern), |path| ("!", path));
        format!("{sign}/{}/package.json", path.trim_start_matches("./").trim_end_matches('/'))
    };
    let patterns: Vec<_> = lists.into_iter().flat_map(strings).map(of_manifest).collect();
    let globs = Globs::try_from(patterns).unwrap_or_default();
    let manifests = folder.files().filter(|file| file.ends_with("/package.json") && globs.matches(file));
    manifests.filter_map(|file| folder.enter(tree::parent(file))).collect()
}

/// Whether this package, or the workspace around it, installs a program of this name.
pub fn installs(folder: &Folder, program: &str) -> bool {
    let package = if program == "tsc" { "typescript" } else { program };
    let is_named_in = |folder: Folder| {
        let manifest = folder.json("package.json");
        let mut all = entries(&manifest["dependencies"]).chain(entries(&manifest["devDependencies"]));
        all.any(|(name, _)| name.contains(package)) || folder.has(&format!("node_modules/.bin/{program}"))
    };
    folder.ancestors().any(is_named_in)
}

pub fn commands(folder: &Folder) -> Vec<Usual> {
    if !folder.has("package.json") {
        return vec![Usual::used("deno test"), Usual::customary("deno lint")];
    }
    let members = members(folder);
    if members.iter().any(|member| member.json("package.json")["scripts"]["test"].is_string()) {
        return in_every_member(folder, &members);
    }
    let run = match manager(folder) {
        "npm" => "npx",
        "pnpm" => "pnpm exec",
        "bun" => "bunx",
        other => other,
    };
    let mut commands = Vec::new();
    let has_tests = folder.files().any(|file| file.contains(".test.") || file.contains(".spec."));
    let runners = [("vitest", "vitest run"), ("jest", "jest")];
    let is_own = |name: &str| folder.json("package.json")["devDependencies"][name].is_string();
    match runners.iter().find(|(name, _)| is_own(name)) {
        Some((_, line)) if has_tests => commands.push(Usual::used(format!("{run} {line}"))),
        None if has_tests && run == "bunx" && !installs(folder, "playwright") => {
            commands.push(Usual::used("bun test"));
        }
        _ => {}
    }
    // Plain `tsc` sees nothing in a project of references, and can't read Vue or Svelte files.
    let is_plain = folder.text("tsconfig.json").is_some_and(|config| !config.contains("\"references\""))
        && !folder.files().any(|file| ["vue", "svelte", "astro"].contains(&extension(file)));
    if is_plain && is_own("typescript") && members.is_empty() {
        commands.push(Usual::customary(format!("{run} tsc --noEmit")));
    }
    commands
}

/// A few members each get commands of their own.
fn in_every_member(folder: &Folder, members: &[Folder]) -> Vec<Usual> {
    let count = |name: &str| {
        members.iter().filter(|member| member.json("package.json")["scripts"][name].is_string()).count()
    };
    let line = |name: &str| match manager(folder) {
        _ if members.len() <= MOST_PACKAGES_APART || count(name) == 0 => None,
        "pnpm" => Some(format!("pnpm -r run {name}")),
        "npm" => Some(format!("npm run {name} --workspaces --if-present")),
        "bun" => Some(format!("bun run --filter '*' {name}")),
        _ if folder.has(".yarnrc.yml") => Some(format!("yarn workspaces foreach -At run {name}")),
        // Yarn 1 fails on a member without the script.
        _ => (count(name) == members.len()).then(|| format!("yarn workspaces run {name}")),
    };
    ["test", "lint", "typecheck", "build"].into_iter().filter_map(line).map(Usual::used).collect()
}
