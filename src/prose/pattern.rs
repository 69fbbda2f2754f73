//! The pattern language of the grammar files, matched straight from its source text.
//!
//! | Syntax | Matches |
//! |---|---|
//! | `a\|b`, or `a` and `b` on separate lines | either |
//! | `(a)`, `[a]` | a group, an optional group |
//! | `<name>` | another rule of the same file |
//! | `{a}`, `{{a}}`, `!{a}` | not followed by, followed by, not preceded by |
//! | `^`, `$` | the start; the end, or just before a final `?` or `:` or an aside in brackets |
//! | `*`, `~` | any text; any text within one clause (no `,`, `;` or `:`) |
//! | `_`, `%` | one or more characters of a word; exactly one character |
//! | `\x` | `x` itself |
//!
//! A match or a gap never starts or ends inside an ASCII word. All the positions that a pattern has reached are
//! advanced together as one bit set, so nothing backtracks.

use std::ops::{BitAnd, BitOr, Not};
use std::sync::atomic::{AtomicU16, Ordering};

const LIMBS: usize = 4;
/// Bytes of a sentence that patterns can see: one position is kept for its end.
pub const WINDOW: usize = LIMBS * 128 - 1;

/// A set of byte offsets into a [`Subject`].
#[derive(Clone, Copy, Default)]
pub struct Positions([u128; LIMBS]);

impl Positions {
    fn only(at: usize) -> Self {
        let mut set = Self::default();
        set.insert(at);
        set
    }

    fn insert(&mut self, at: usize) {
        self.0[at / 128] |= 1 << (at % 128);
    }

    pub fn contains(&self, at: usize) -> bool {
        self.0.get(at / 128).is_some_and(|limb| limb >> (at % 128) & 1 == 1)
    }

    pub fn is_empty(&self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    /// The offsets, lowest first.
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let (index, limb) = self.0.iter_mut().enumerate().find(|(_, limb)| **limb != 0)?;
            let bit = limb.trailing_zeros() as usize;
            *limb &= *limb - 1;
            Some(index * 128 + bit)
        })
    }

    /// Moves each position that is in `class` on by one, and drops the rest.
    fn step(self, class: Self) -> Self {
        let [a, b, c, d] = (self & class).0;
        Self([a << 1, b << 1 | a >> 127, c << 1 | b >> 127, d << 1 | c >> 127])
    }

    /// Everything reachable by any number of steps: adding a bit to a run of ones carries to its end.
    fn run(self, class: Self) -> Self {
        let mut reached = self;
        let mut carry = false;
        for (limb, class) in reached.0.iter_mut().zip(class.0) {
            let (sum, first) = (*limb & class).overflowing_add(class);
            let (sum, second) = sum.overflowing_add(u128::from(carry));
            carry = first || second;
            *limb |= sum ^ class;
        }
        reached
    }
}

impl BitAnd for Positions {
    type Output = Self;
    fn bitand(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[0] & b[0], a[1] & b[1], a[2] & b[2], a[3] & b[3]])
    }
}

impl BitOr for Positions {
    type Output = Self;
    fn bitor(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }
}

impl Not for Positions {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(|limb| !limb))
    }
}

/// Named patterns: a name at the margin, its pattern indented below it, and `#` comments between rules.
pub struct Rules {
    source: &'static str,
    named: Vec<(&'static str, &'static str)>,
    /// By offset in `source`: one more than the distance to the end of the alternative, once that is known.
    skips: Vec<AtomicU16>,
}

impl Rules {
    pub fn parse(source: &'static str) -> Self {
        let mut rules = Vec::new();
        let (mut name, mut body, mut at) = ("", 0, 0);
        for line in source.split_inclusive('\n').chain(["#"]) {
            if !line.starts_with(' ') {
                if !name.is_empty() {
                    rules.push((name, source[body..at].trim_ascii()));
                }
                name = if line.starts_with('#') { "" } else { line.trim_ascii() };
                body = at + line.len();
            }
            at += line.len();
        }
        Self {
            source,
            named: rules,
            skips: std::iter::repeat_with(AtomicU16::default).take(source.len() + 1).collect(),
        }
    }

    /// [`skip_alternative`] for a part of `source`. Most alternatives fail early, and in the same places.
    fn skip<'p>(&self, pattern: &'p [u8]) -> &'p [u8] {
        let Some(known) = self.skips.get(pattern.as_ptr().addr().wrapping_sub(self.source.as_ptr().addr()))
        else {
            return skip_alternative(pattern);
        };
        if let Some(distance) = known.load(Ordering::Relaxed).checked_sub(1) {
            return &pattern[usize::from(distance)..];
        }
        let rest = skip_alternative(pattern);
        known.store((pattern.len() - rest.len() + 1).try_into().unwrap_or(0), Ordering::Relaxed);
        rest
    }

    pub fn get(&self, name: &[u8]) -> Option<&'static str> {
        self.named.iter().find(|(known, _)| known.as_bytes() == name).map(|(_, pattern)| *pattern)
    }

    #[cfg(test)]
    pub fn all(&self) -> &[(&'static str, &'static str)] {
        &self.named
    }
}

/// The first [`WINDOW`] bytes of a sentence, indexed for matching.
pub struct Subject<'a> {
    rules: &'a Rules,
    /// For each byte value, its index in `places`; 0, an empty set, when it doesn't occur.
    slots: [u8; 256],
    places: Vec<Positions>,
    bytes: Vec<u8>,
    /// Which bytes follow which, by their low six bits.
    pairs: [u64; 64],
    any: Positions,
    clause: Positions,
    word: Positions,
    continuation: Positions,
    boundary: Positions,
    end: Positions,
}

impl<'a> Subject<'a> {
    pub fn new(rules: &'a Rules, text: &str) -> Self {
        let bytes = &text.as_bytes()[..text.floor_char_boundary(WINDOW)];
        let none = Positions::default();
        let (mut slots, mut places) = ([0; 256], Vec::with_capacity(64));
        places.push(none);
        let (mut any, mut ascii, mut continuation, mut end) =
            (none, none, none, Positions::only(bytes.len()));
        for (at, &byte) in bytes.iter().enumerate() {
            let slot = &mut slots[usize::from(byte)];
            if *slot == 0 {
                // UTF-8 uses only 243 byte values.
                *slot = u8::try_from(places.len()).unwrap_or(0);
                places.push(none);
            }
            places[usize::from(*slot)].insert(at);
            any.insert(at);
            match (byte, &bytes[at + 1..]) {
                (b'a'..=b'z' | b'0'..=b'9' | b'\'', _) => ascii.insert(at),
                (0x80..=0xbf, _) => continuation.insert(at),
                (b'?' | b':', []) | (b'(', _) | (b' ', [b'(', ..]) => end.insert(at),
                _ => {}
            }
        }
        let of = |byte: u8| places[usize::from(slots[usize::from(byte)])];
        let clause = any & !(of(b',') | of(b';') | of(b':'));
        let word = clause & !of(b' ');
        let boundary = (any | end) & !continuation & !(ascii.step(any) & ascii);
        let mut pairs = [0; 64];
        for pair in bytes.windows(2) {
            pairs[usize::from(pair[0] & 63)] |= 1 << (pair[1] & 63);
        }
        Self {
            rules,
            slots,
            places,
            bytes: bytes.to_vec(),
            pairs,
            any,
            clause,
            word,
            continuation,
            boundary,
            end,
        }
    }

    /// Where matches of the rule end. A rule that the language lacks matches nothing.
    pub fn ends(&self, rule: &str) -> Positions {
        self.rule(rule.as_bytes(), self.boundary) & self.boundary
    }

    pub fn is(&self, rule: &str) -> bool {
        !self.ends(rule).is_empty()
    }

    fn places_of(&self, byte: u8) -> Positions {
        self.places[usize::from(self.slots[usize::from(byte)])]
    }

    /// The bytes that stand at these positions, by their low six bits. For many positions, any byte.
    fn bytes_at(&self, positions: Positions) -> u64 {
        let mut all = positions.iter();
        let few = all
            .by_ref()
            .take(4)
            .filter_map(|at| self.bytes.get(at))
            .fold(0, |set, byte| set | 1 << (byte & 63));
        if all.next().is_some() { u64::MAX } else { few }
    }

    /// Passes over alternatives that their first two letters rule out, without touching any position set.
    fn skip_hopeless<'p>(&self, mut pattern: &'p [u8], next: u64) -> &'p [u8] {
        let is_literal = |byte: u8| matches!(byte, b'a'..=b'z' | b' ' | 0x80..);
        while let [first, second, ..] = *pattern {
            let lacks_pair =
                is_literal(second) && self.pairs[usize::from(first & 63)] >> (second & 63) & 1 == 0;
            if !is_literal(first) || !(lacks_pair || next >> (first & 63) & 1 == 0) {
                break;
            }
            match self.rules.skip(pattern) {
                [b'|', rest @ ..] => pattern = rest,
                _ => break,
            }
        }
        pattern
    }

    fn rule(&self, name: &[u8], from: Positions) -> Positions {
        self.rules.get(name).map(|pattern| self.group(pattern.as_bytes(), from).0).unwrap_or_default()
    }

    /// Matches alternatives up to the closing bracket; also returns the pattern after that bracket.
    fn group<'p>(&self, mut pattern: &'p [u8], from: Positions) -> (Positions, &'p [u8]) {
        let (mut reached, mut at) = (Positions::default(), from);
        let next = self.bytes_at(from);
        while let [token, rest @ ..] = pattern {
            pattern = rest;
            match token {
                b')' | b']' | b'}' => break,
                b'|' | b'\n' => {
                    reached = reached | at;
                    at = from;
                    if *token == b'\n' {
                        pattern = pattern.trim_ascii_start();
                    }
                    pattern = self.skip_hopeless(pattern, next);
                }
                b'a'..=b'z' | b' ' | 0x80.. => at = at.step(self.places_of(*token)),
                _ => (at, pattern) = self.element(*token, pattern, at),
            }
            if at.is_empty() {
                pattern = self.rules.skip(pattern);
            }
        }
        (reached | at, pattern)
    }

    fn element<'p>(&self, token: u8, rest: &'p [u8], at: Positions) -> (Positions, &'p [u8]) {
        let byte = |byte: u8| at.step(self.places_of(byte));
        match (token, rest) {
            (b'(', _) => self.group(rest, at),
            (b'[', _) => {
                let (reached, rest) = self.group(rest, at);
                (reached | at, rest)
            }
            (b'{', _) => {
                let (mut kept, mut after) = (Positions::default(), rest);
                // What follows a look-ahead is judged on whole words, so a position inside one is dropped.
                for start in at.iter() {
                    let (reached, rest) = self.group(rest, Positions::only(start));
                    if (reached & self.boundary).is_empty() {
                        kept.insert(start);
                    }
                    after = rest;
                }
                (kept & self.boundary, after)
            }
            (b'!', [b'{', rest @ ..]) => {
                let (reached, rest) = self.group(rest, self.boundary);
                (at & !reached, rest)
            }
            (b'<', _) => {
                let length = rest.iter().position(|&byte| byte == b'>').unwrap_or(rest.len());
                (self.rule(&rest[..length], at), rest.get(length + 1..).unwrap_or_default())
            }
            (b'^', _) => (at & Positions::only(0), rest),
            (b'$', _) => (at & self.end, rest),
            (b'*', _) => (at.run(self.any) & self.boundary, rest),
            (b'~', _) => (at.run(self.clause) & self.boundary, rest),
            (b'_', _) => (at.step(self.word).run(self.word), rest),
            (b'%', _) => (at.step(self.any).run(self.continuation) & !self.continuation, rest),
            (b'\\', [literal, rest @ ..]) => (byte(*literal), rest),
            (b'\r', _) => (at, rest),
            _ => (byte(token), rest),
        }
    }
}

/// The pattern from the end of the current alternative on.
fn skip_alternative(pattern: &[u8]) -> &[u8] {
    let (mut depth, mut at) = (0, 0);
    while let Some(&byte) = pattern.get(at) {
        if STRUCTURAL[usize::from(byte)] {
            match byte {
                b'\\' => at += 1,
                b'(' | b'[' | b'{' => depth += 1,
                _ if depth == 0 => return &pattern[at..],
                b')' | b']' | b'}' => depth -= 1,
                _ => {}
            }
        }
        at += 1;
    }
    &[]
}

/// The bytes that give a pattern its shape. Most of the matching time goes to skipping the others.
static STRUCTURAL: [bool; 256] = {
    let (mut table, mut bytes) = ([false; 256], b"\\()[]{}|\n".as_slice());
    while let [byte, rest @ ..] = bytes {
        table[*byte as usize] = true;
        bytes = rest;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(pattern: &'static str, text: &str) -> Vec<usize> {
        let rules = Rules::parse(format!("it\n  {pattern}\npet\n  cat|dog").leak());
        Subject::new(&rules, text).ends("it").iter().collect()
    }

    #[test]
    fn each_element_matches_what_the_table_says() {
        let cases: &[(&str, &str, &[usize])] = &[
            ("cat", "cat concat cats cat", &[3, 19]),
            ("a [big ]<pet>", "a dog, a big cat", &[5, 16]),
            ("x (y|z)\n  cat", "x z cat", &[3, 7]),
            ("^cat|dog$", "cat cat dog dog?", &[3, 15]),
            ("a ~z", "a b z, z", &[5]),
            ("a *z", "a b z, z", &[5, 8]),
            ("_ing", "ing going", &[9]),
            ("続%ます", "続けます 続行します", &[12]),
            ("a {<pet>}_", "a cat a cats", &[12]),
            ("a{{ dog}}", "a cat a dog", &[7]),
            ("!{no }cat", "no cat piano cat", &[16]),
            ("x\\(|y", "x( y", &[2, 4]),
            ("<missing>", "cat", &[]),
        ];
        for (pattern, text, expected) in cases {
            assert_eq!(ends(pattern, text), *expected, "{pattern} in {text}");
        }
    }

    #[test]
    fn gaps_cross_limbs_and_stop_at_the_window() {
        assert_eq!(ends("a ~z", &format!("a {}z", "b ".repeat(200))), [403]);
        assert_eq!(ends("a ~z", &format!("a {}z", "b ".repeat(300))), [0_usize; 0]);
    }

    #[test]
    fn rules_parse_with_either_line_end() {
        let rules = Rules::parse("# note\r\none\r\n  a\r\n  b\r\n\r\ntwo\n  c");
        assert_eq!(rules.all(), [("one", "a\r\n  b"), ("two", "c")]);
        assert!(Subject::new(&rules, "a").is("one"));
    }
}
