//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}

/// Asserts that a generated file of the project is up to date, or rewrites it under `STOPGUARD_REGENERATE=1`.
pub fn assert_fresh(file: &str, expected: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("STOPGUARD_REGENERATE").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, expected).unwrap();
    }
    let found = std::fs::read_to_string(path).unwrap_or_default();
    assert!(
        found.lines().eq(expected.lines()),
        "{file} is stale: run `STOPGUARD_REGENERATE=1 cargo test --lib`"
    );
}
