//! dotnet test.

use super::{Found, Pattern, Reader, Tally};

static VSTEST_FAILURE: Pattern = Pattern::new("  Failed ", r"^  Failed (.+) \[[\d<][^\[]*\]$");
static VSTEST_COUNTS: Pattern =
    Pattern::new("Skipped:", r"^ *(?:Failed|Passed)! +- Failed: +(\d+), Passed: +(\d+), Skipped: +(\d+)");

pub struct VsTest;

impl Reader for VsTest {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some([name]) = VSTEST_FAILURE.groups(line) {
            found.test_explained_below(name);
        } else if let Some([failed, passed, skipped]) = VSTEST_COUNTS.numbers(line) {
            found.count(Tally { passed, failed, skipped });
        }
    }
}
