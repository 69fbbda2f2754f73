//! What a build may run without being asked about. A build script often ends in a deploy, and the programs for
//! that are past counting, so those that only make files are listed instead.

use super::ecosystems::Ecosystem;
use super::follow::{self, Leaf};
use crate::support::text::file_name;

/// These only make files, whatever their arguments.
const MAKERS: &str = "esbuild rollup rolldown webpack rspack tsup tsdown unbuild swc babel microbundle bunchee \
    tsc-alias terser sass postcss tailwindcss copyfiles cpy cpx shx del del-cli premove chmod ln sed \
    cc c++ gcc g++ clang clang++ ar ld cmake ninja rustc javac protoc sphinx-build";
/// These do when `build` or `generate` follows them.
const WITH_A_VERB: &str = "vite next nuxt nuxi astro remix react-router react-scripts craco ng nest parcel rsbuild \
    vue-cli-service svelte-kit gatsby docusaurus vitepress storybook ncc prisma mkdocs mdbook zig";

pub fn only_makes_files(leaf: &Leaf) -> bool {
    let words = &leaf.words[follow::program_at(&leaf.words)..];
    let program = file_name(&words[0]);
    let is_in = |list: &str| list.split(' ').any(|it| it == program);
    let verb = words.get(1).map_or("", String::as_str);
    let runs_any_program = ["source", ".", "command"].contains(&program) || ["run", "exec"].contains(&verb);
    if is_in(WITH_A_VERB) {
        return ["build", "generate"].contains(&verb);
    }
    let is_known = is_in(MAKERS) || follow::IDLE.contains(&program) || Ecosystem::of_tool(program).is_some();
    is_known && !runs_any_program
}
