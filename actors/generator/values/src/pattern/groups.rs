//! Rewriting the groups that `regex-syntax` cannot read. In a translated pattern, every parenthesis belongs to one.

const LOOK_AROUNDS: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];
const NAMED: [&str; 2] = ["(?<", "(?P<"];

/// What a group is for, as [`made_readable`] writes it into the group's name.
pub(super) enum Role {
    /// Its text may be needed again, under this number.
    Kept(usize),
    /// An empty group that stands for a back reference.
    Again(usize),
}

impl Role {
    pub fn in_name(name: &str) -> Option<Self> {
        match name.split('_').collect::<Vec<_>>()[..] {
            ["kept", number] => number.parse().ok().map(Self::Kept),
            ["again", number, _] => number.parse().ok().map(Self::Again),
            _ => None,
        }
    }
}

/// Drops look-arounds, makes atomic groups plain, and turns back references into named groups.
pub(super) fn made_readable(pattern: &str) -> String {
    let refers_back =
        pattern.split('\\').skip(1).any(|after| after.starts_with(|next| matches!(next, '1'..='9' | 'k')));
    let mut rewriting = Rewriting { refers_back, ..Rewriting::default() };
    let mut rest = pattern;
    while let Some(at) = rest.find(['(', ')', '\\']) {
        rewriting.out.push_str(&rest[..at]);
        rest = &rest[at..];
        let taken = match rest.as_bytes()[0] {
            b'(' => rewriting.open(rest),
            b')' => rewriting.close(),
            _ => rewriting.escape(rest),
        };
        rest = &rest[taken..];
    }
    rewriting.out + rest
}

/// Each step returns how many bytes of the pattern it has taken.
#[derive(Default)]
struct Rewriting<'p> {
    out: String,
    refers_back: bool,
    /// For each open group: where it starts in `out`, if it is to be dropped.
    open: Vec<Option<usize>>,
    /// Of the capturing groups so far; empty for one without a name.
    names: Vec<&'p str>,
}

impl<'p> Rewriting<'p> {
    fn open(&mut self, rest: &'p str) -> usize {
        let is_look_around = LOOK_AROUNDS.iter().any(|opening| rest.starts_with(opening));
        self.open.push(is_look_around.then_some(self.out.len()));
        let named = NAMED.iter().find_map(|opening| name_after(opening, rest));
        let (opening, taken) = match named.or((!rest.starts_with("(?")).then_some(("", 1))) {
            Some((name, taken)) => {
                self.names.push(name);
                (if self.refers_back { format!("(?<kept_{}>", self.names.len()) } else { "(?:".to_owned() }, taken)
            }
            None if rest.starts_with("(?>") => ("(?:".to_owned(), 3),
            None => ("(".to_owned(), 1),
        };
        self.out.push_str(&opening);
        taken
    }

    fn close(&mut self) -> usize {
        match self.open.pop().flatten() {
            Some(start) => self.out.replace_range(start.., "(?:)"),
            None => self.out.push(')'),
        }
        1
    }

    fn escape(&mut self, rest: &str) -> usize {
        let by_number = || Some((rest[1..].chars().next()?.to_digit(10)? as usize, 2));
        let by_name = || {
            let (name, taken) = name_after(r"\k<", rest)?;
            Some((self.names.iter().position(|known| *known == name)? + 1, taken))
        };
        let Some((number, taken)) = by_number().or_else(by_name) else {
            self.out.push('\\');
            return 1;
        };
        // Names must differ, and no two references are as far from the end.
        self.out.push_str(&format!("(?<again_{number}_{}>)", rest.len()));
        taken
    }
}

/// The name between `opening` and `>`, and the length of all three.
fn name_after<'p>(opening: &str, text: &'p str) -> Option<(&'p str, usize)> {
    let after = text.strip_prefix(opening)?;
    let (name, rest) = after.split_at(after.find(|next: char| !next.is_alphanumeric() && next != '_')?);
    rest.starts_with('>').then_some((name, opening.len() + name.len() + 1))
}
