//! ECMAScript patterns in the syntax of Rust's engines.

use std::fmt::Write;

const DIGIT: &str = "0-9";
const WORD: &str = "0-9A-Za-z_";
const SPACE: &str = r"\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}";

/// The same pattern for `fancy-regex`; without look-arounds and back references, also for `regex-syntax`.
///
/// `\d` and `\w` stay ASCII, and what ECMAScript takes literally (`[\w-.]`, `a{`, `\_`) is escaped. The classes and
/// anchors that authors bring from Java, Go and Ruby keep their meaning there.
pub fn translate_pattern(pattern: &str) -> String {
    translate(pattern, usize::MAX).0
}

/// A translation in which counts like `{1,2048}` have no upper end, as that makes them slow to compile,
/// and the length of text up to which it matches the same.
pub(crate) fn translate_for_short_text(pattern: &str) -> (String, usize) {
    translate(pattern, 32)
}

fn translate(pattern: &str, most_counted: usize) -> (String, usize) {
    let (rest, ignores_case) = without_delimiters(pattern);
    let out = String::from(if ignores_case { "(?i)" } else { "" });
    let mut translation = Translation { rest, out, most_counted, exact_up_to: usize::MAX };
    translation.run();
    (translation.out, translation.exact_up_to)
}

/// Whether the pattern is well formed. It is not compiled, which would slow the start.
pub(crate) fn is_usable_pattern(pattern: &str) -> bool {
    fancy_regex::Expr::parse_tree(&translate_pattern(pattern)).is_ok()
}

/// `/^a$/i` can match nothing as it stands, so its slashes are those of a JavaScript literal.
fn without_delimiters(pattern: &str) -> (&str, bool) {
    match pattern.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) {
        Some((body, flags))
            if (body.starts_with('^') || body.ends_with('$')) && flags.chars().all(|flag| "gimsu".contains(flag)) =>
        {
            (body, flags.contains('i'))
        }
        _ => (pattern, false),
    }
}

enum Atom {
    Character(u32),
    /// A whole class, ready to write.
    Class(String),
}

struct Translation<'p> {
    rest: &'p str,
    out: String,
    /// A count's upper end above this is dropped.
    most_counted: usize,
    /// The lowest upper end that was dropped.
    exact_up_to: usize,
}

impl<'p> Translation<'p> {
    fn run(&mut self) {
        while let Some(next) = self.next() {
            match next {
                '\\' => self.escape(),
                '[' => self.class(),
                '.' => self.out.push_str(r"[^\n\r\x{2028}\x{2029}]"),
                '{' => self.brace(),
                '}' | ']' => self.literal(next.into()),
                other => self.out.push(other),
            }
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// As far as a search looks ahead, which keeps the translation linear.
    fn nearby(&self) -> &'p str {
        &self.rest[..self.rest.floor_char_boundary(64)]
    }

    /// Takes the short text up to `end`, and `end`, if the text is `wanted`.
    fn take_until(&mut self, end: &str, wanted: impl Fn(&str) -> bool) -> Option<&'p str> {
        let length = self.nearby().find(end)?;
        let taken = Some(&self.rest[..length]).filter(|text| wanted(text))?;
        self.rest = &self.rest[length + end.len()..];
        Some(taken)
    }

    fn literal(&mut self, code: u32) {
        // A lone surrogate can only end a range, where its neighbour does as well.
        let character = char::from_u32(code).unwrap_or(if code < 0xdc00 { '\u{d7ff}' } else { '\u{e000}' });
        if character.is_ascii_alphanumeric() {
            self.out.push(character);
        } else {
            let _ = write!(self.out, r"\x{{{:x}}}", u32::from(character));
        }
    }

    fn write(&mut self, atom: Atom) {
        match atom {
            Atom::Character(code) => self.literal(code),
            Atom::Class(class) => self.out.push_str(&class),
        }
    }

    fn brace(&mut self) {
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_count = |text: &str| {
            let (least, most) = text.split_once(',').unwrap_or((text, ""));
            !least.is_empty() && digits(least) && digits(most.trim_start())
        };
        let Some(count) = self.take_until("}", is_count) else { return self.literal('{'.into()) };
        match count.split_once(',').and_then(|(least, most)| Some((least, most.trim_start().parse().ok()?))) {
            Some((least, most)) if most > self.most_counted => {
                self.exact_up_to = self.exact_up_to.min(most);
                self.out.extend(["{", least, ",}"]);
            }
            _ => self.out.extend(["{", &count.replace(' ', ""), "}"]),
        }
    }

    fn escape(&mut self) {
        match self.rest.chars().next() {
            Some('Q') => return self.quotation(),
            Some('A') => self.out.push('^'),
            Some('z' | 'Z') => self.out.push('$'),
            Some(kept @ ('b' | 'B' | 'k' | '1'..='9')) => self.out.extend(['\\', kept]),
            _ => {
                let atom = self.escaped_atom();
                return self.write(atom);
            }
        }
        self.next();
    }

    /// Java's `\Q…\E`.
    fn quotation(&mut self) {
        let quoted;
        (quoted, self.rest) = self.rest[1..].split_once(r"\E").unwrap_or((&self.rest[1..], ""));
        quoted.chars().for_each(|character| self.literal(character.into()));
    }

    fn escaped_atom(&mut self) -> Atom {
        let class =
            |negated: bool, members: &str| Atom::Class(format!("[{}{members}]", if negated { "^" } else { "" }));
        let escaped = self.next().unwrap_or('\\');
        Atom::Character(match escaped {
            'd' | 'D' => return class(escaped == 'D', DIGIT),
            'w' | 'W' => return class(escaped == 'W', WORD),
            's' | 'S' => return class(escaped == 'S', SPACE),
            'p' | 'P' => match self.property() {
                Some(members) => return class(escaped == 'P', &members),
                None => escaped.into(),
            },
            'n' => 0x0a,
            'r' => 0x0d,
            't' => 0x09,
            'f' => 0x0c,
            'v' => 0x0b,
            'b' => 0x08,
            '0' => 0,
            'c' => self.next().map_or(0, |letter| u32::from(letter) % 32),
            'x' => self.code(2).unwrap_or(escaped.into()),
            'u' => self.utf16_code().unwrap_or(escaped.into()),
            other => other.into(),
        })
    }

    /// The members of `\p{…}`, or of Go's and PHP's `\pL`.
    fn property(&mut self) -> Option<String> {
        const POSIX: [&str; 13] = [
            "Alnum", "Alpha", "ASCII", "Blank", "Cntrl", "Digit", "Graph", "Lower", "Print", "Punct", "Space", "Upper",
            "XDigit",
        ];
        const CATEGORIES: [&str; 7] = ["C", "L", "M", "N", "P", "S", "Z"];
        let category = CATEGORIES.into_iter().find(|letter| self.eat(letter));
        let name = category.or_else(|| Some(&self.take_until("}", |text| text.starts_with('{'))?[1..]))?;
        Some(if POSIX.contains(&name) {
            format!("[:{}:]", name.to_ascii_lowercase())
        } else {
            format!(r"\p{{{name}}}")
        })
    }

    fn code(&mut self, digits: usize) -> Option<u32> {
        if let Some(braced) = self.take_until("}", |text| text.starts_with('{')) {
            return u32::from_str_radix(&braced[1..], 16).ok();
        }
        let code = u32::from_str_radix(self.rest.get(..digits)?, 16).ok()?;
        self.rest = &self.rest[digits..];
        Some(code)
    }

    fn utf16_code(&mut self) -> Option<u32> {
        let high = self.code(4)?;
        let after_high = self.rest;
        if (0xd800..0xdc00).contains(&high)
            && self.eat(r"\u")
            && let Some(low @ 0xdc00..0xe000) = self.code(4)
        {
            return Some(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00));
        }
        self.rest = after_high;
        Some(high)
    }

    fn class(&mut self) {
        if self.eat("^]") {
            return self.out.push_str(r"[\x{0}-\x{10ffff}]");
        }
        if self.eat("]") {
            return self.out.push_str(r"[^\x{0}-\x{10ffff}]");
        }
        self.open_class();
        while !self.eat("]") {
            // Java's intersection, as in `[a-z&&[^b]]`.
            if self.rest.starts_with("&&[") && self.nearby().contains("]]") {
                self.eat("&&[");
                self.out.push_str("&&");
                self.open_class();
                while !self.eat("]") && self.class_member().is_some() {}
                self.out.push(']');
            } else if self.class_member().is_none() {
                return;
            }
        }
        self.out.push(']');
    }

    fn open_class(&mut self) {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
    }

    /// Writes a character, a range or a class. None at the end of the pattern.
    fn class_member(&mut self) -> Option<()> {
        let first = self.class_atom()?;
        let starts_range = matches!(first, Atom::Character(_)) && !self.rest.starts_with("-]") && self.eat("-");
        self.write(first);
        if starts_range && let Some(last) = self.class_atom() {
            self.out.push_str(if matches!(last, Atom::Character(_)) { "-" } else { r"\x{2d}" });
            self.write(last);
        }
        Some(())
    }

    fn class_atom(&mut self) -> Option<Atom> {
        let is_posix = |text: &str| {
            text.strip_prefix("[:")
                .is_some_and(|name| name.len() > 3 && name.bytes().all(|byte| byte.is_ascii_lowercase()))
        };
        if let Some(posix) = self.take_until(":]", is_posix) {
            return Some(Atom::Class(format!("{posix}:]")));
        }
        Some(match self.next()? {
            '\\' => self.escaped_atom(),
            other => Atom::Character(other.into()),
        })
    }
}
