//! Every line that isn't blank gives exactly one entry, whatever it holds.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut entries = 0;
    stopguard::agent::transcript::read(&mut stopguard::agent::claude::transcript::Lines, bytes, |_, _| entries += 1)
        .unwrap();
    let is_blank =
        |line: &[u8]| line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii().is_empty();
    assert_eq!(entries, bytes.split(|byte| *byte == b'\n').filter(|line| !is_blank(line)).count());
});
