//! Reading a message is linear: texts made to provoke quadratic work, at two sizes.

use std::hint::black_box;
use std::time::Instant;

use stopguard::parse::message::{self, Mentions};

/// Each is repeated to fill a message.
const UNITS: &str =
    "“|`|a'|a/|](|a.rs, |i will |a\n|- a.rs\n|続|*a{|a'b|a`|a |tests pass, |1 fail |waiting for you ";

fn seconds(unit: &str, bytes: usize) -> f64 {
    let text = unit.repeat(bytes / unit.len());
    let once = |_| {
        let start = Instant::now();
        black_box((
            message::ending(&text, &[]),
            message::claimed_changes(&text),
            message::admissions("", &text, &[]),
        ));
        black_box((message::success_claims(&text), Mentions::new(&text).covers("a/b.rs")));
        start.elapsed().as_secs_f64()
    };
    (0..3).map(once).fold(f64::MAX, f64::min)
}

pub fn run() {
    let ratios = UNITS.split('|').map(|unit| (seconds(unit, 1_000_000) / seconds(unit, 100_000), unit));
    let (ratio, unit) = ratios.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    println!("\nA repetitive message, 0.1 to 1 MB\n  at worst {ratio:.1}x, for {unit:?}");
}
