//! Which commands run beside each other: linters and type checkers run beside the tests.

use crate::config::Command;
use crate::parse::command::Purpose;

/// Lanes run beside each other. A lane is a list of commands, by their index, that run in order.
pub type Stage = Vec<Vec<usize>>;

/// A stage starts when the one before it has ended. `lanes` is how many commands may run at once, at least two.
pub fn stages<'a>(commands: impl Iterator<Item = &'a Command>, lanes: usize) -> Vec<Stage> {
    let empty = || vec![Vec::new(); lanes.max(2)];
    let (mut stages, mut stage) = (Vec::new(), empty());
    for (index, command) in commands.enumerate() {
        if is_parallel(command) {
            if let Some(shortest) = stage[1..].iter_mut().min_by_key(|lane| lane.len()) {
                shortest.push(index);
            }
        } else if command.parallel.is_none() && command.purposes() == [Purpose::Tests] {
            stage[0].push(index);
        } else {
            // The commands after it may need what it builds.
            stages.extend([std::mem::replace(&mut stage, empty()), vec![vec![index]]]);
        }
    }
    stages.push(stage);
    for stage in &mut stages {
        // Where no tests run, their lane is free for the others.
        if stage[0].is_empty() {
            let all: Vec<_> = stage.iter_mut().flat_map(std::mem::take).collect();
            let count = stage.len();
            for (number, index) in all.into_iter().enumerate() {
                stage[number % count].push(index);
            }
        }
        stage.retain(|lane| !lane.is_empty());
    }
    stages.retain(|stage| !stage.is_empty());
    stages
}

fn is_parallel(command: &Command) -> bool {
    command.parallel.unwrap_or_else(|| {
        let purposes = command.purposes();
        !purposes.is_empty()
            && purposes.iter().all(|purpose| matches!(purpose, Purpose::Lint | Purpose::Types))
            && !command.rewrites_files()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stages_of(tables: &[&str]) -> Vec<Stage> {
        let commands: Vec<Command> =
            tables.iter().map(|table| toml::from_str(&table.replace("; ", "\n")).unwrap()).collect();
        stages(commands.iter(), 4)
    }

    #[test]
    fn linters_and_type_checkers_run_beside_the_tests_and_after_a_build() {
        let commands = [
            "name = 'a'; run = 'npm run build'",
            "name = 'b'; run = 'eslint .'",
            "name = 'types'; run = './x'",
            "name = 'c'; run = 'jest'",
            "name = 'd'; run = 'pytest'",
        ];
        assert_eq!(stages_of(&commands), [vec![vec![0]], vec![vec![3, 4], vec![1], vec![2]]]);
    }

    #[test]
    fn without_tests_every_lane_gets_a_linter() {
        assert_eq!(stages_of(&["name = 'a'; run = 'mypy'"; 4])[0].len(), 4);
    }

    #[test]
    fn the_parallel_key_decides_and_a_linter_that_fixes_runs_alone() {
        let commands = [
            "name = 'a'; run = 'eslint --fix .'",
            "name = 'b'; run = 'mypy'; parallel = false",
            "name = 'c'; run = './x'; parallel = true",
            "name = 'd'; run = 'pytest'",
        ];
        assert_eq!(stages_of(&commands), [vec![vec![0]], vec![vec![1]], vec![vec![3], vec![2]]]);
    }
}
