//! Text for a terminal. Everything passes through here, so no control character or CI command from outside gets there.

use anstyle::{AnsiColor, Style};

use crate::{Screen, plain, without_ci_commands};

#[derive(Clone, Copy)]
pub(crate) enum Tone {
    Normal,
    Strong,
    Faint,
    Good,
    Warning,
    Error,
}

pub(crate) struct Page {
    text: String,
    colour: bool,
}

impl Page {
    pub fn made(screen: &Screen, fill: impl FnOnce(&mut Self)) -> String {
        let mut page = Self { text: String::new(), colour: matches!(screen, Screen::Terminal { colour: true }) };
        fill(&mut page);
        without_ci_commands(&page.text).into_owned()
    }

    pub fn add(&mut self, tone: Tone, text: impl AsRef<str>) -> &mut Self {
        let style = match tone {
            _ if !self.colour => Style::new(),
            Tone::Normal => Style::new(),
            Tone::Strong => Style::new().bold(),
            Tone::Faint => Style::new().dimmed(),
            Tone::Good => AnsiColor::Green.on_default().bold(),
            Tone::Warning => AnsiColor::Yellow.on_default(),
            Tone::Error => AnsiColor::Red.on_default().bold(),
        };
        self.text += &format!("{style}{}{style:#}", plain(text.as_ref()));
        self
    }

    pub fn end_line(&mut self) {
        self.text.push('\n');
    }

    pub fn line(&mut self, tone: Tone, text: impl AsRef<str>) {
        self.add(tone, text).end_line();
    }

    pub fn heading(&mut self, text: impl AsRef<str>) {
        self.end_line();
        self.line(Tone::Strong, text);
    }

    /// An indented line of a two-column list.
    pub fn labelled(&mut self, label: &str, text: impl AsRef<str>) {
        self.add(Tone::Faint, format!("  {label:<14} ")).line(Tone::Normal, text);
    }
}
