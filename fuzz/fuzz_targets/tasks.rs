//! Any task file reads the same with a byte order mark and Windows line ends.
#![no_main]

use stopguard::parse::tasks::parse;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes).replace('\r', "");
    for name in ["a.md", "prd.json"] {
        assert_eq!(parse(name, &format!("\u{feff}{}", text.replace('\n', "\r\n"))), parse(name, &text));
    }
});
