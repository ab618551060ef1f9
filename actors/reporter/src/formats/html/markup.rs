//! HTML that is safe by construction: only a literal in this crate is markup, and every argument is escaped.

use std::borrow::Cow;
use std::fmt;

use crate::words::plain_lines;

/// `format!` for HTML. The literal cannot capture variables, so that no value gets past [`Render`].
macro_rules! html {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        $crate::formats::html::markup::Html::trusted(format!(
            concat!($template) $(, $crate::formats::html::markup::Render::render(&$argument))*
        ))
    };
}
pub(super) use html;

#[derive(Default)]
pub(super) struct Html(String);

impl Html {
    pub fn trusted(markup: String) -> Self {
        Self(markup)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<Self> for Html {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl fmt::Display for Html {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub(super) trait Render {
    fn render(&self) -> Cow<'_, str>;
}

impl Render for Html {
    fn render(&self) -> Cow<'_, str> {
        Cow::Borrowed(&self.0)
    }
}

impl Render for str {
    fn render(&self) -> Cow<'_, str> {
        quick_xml::escape::escape(plain_lines(self))
    }
}

impl<T: Render + ?Sized> Render for &T {
    fn render(&self) -> Cow<'_, str> {
        T::render(self)
    }
}

impl Render for String {
    fn render(&self) -> Cow<'_, str> {
        self.as_str().render()
    }
}

impl Render for Cow<'_, str> {
    fn render(&self) -> Cow<'_, str> {
        str::render(self)
    }
}

impl<T: Render> Render for Option<T> {
    fn render(&self) -> Cow<'_, str> {
        self.as_ref().map(T::render).unwrap_or_default()
    }
}

impl Render for u64 {
    fn render(&self) -> Cow<'_, str> {
        Cow::Owned(self.to_string())
    }
}

impl Render for usize {
    fn render(&self) -> Cow<'_, str> {
        Cow::Owned(self.to_string())
    }
}

impl Render for f64 {
    fn render(&self) -> Cow<'_, str> {
        Cow::Owned(format!("{self:.2}"))
    }
}

/// A table whose cells stand below one another on a narrow screen; nothing if it has no rows.
pub(super) fn table(headings: &[&str], rows: impl Iterator<Item = Vec<Html>>) -> Html {
    let cell = |(cell, heading): (&Html, &&str)| html!("<td data-label=\"{}\">{}</td>", heading, cell);
    let cells = |row: Vec<Html>| row.iter().zip(headings).map(cell).collect::<Html>();
    let rows: Html = rows.map(|row| html!("<tr>{}</tr>", cells(row))).collect();
    if rows.is_empty() {
        return rows;
    }
    let headings: Html = headings.iter().map(|heading| html!("<th scope=col>{}</th>", heading)).collect();
    html!("<div class=scroll><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>", headings, rows)
}

pub(super) fn text(text: impl Render) -> Html {
    html!("{}", text)
}

pub(super) fn code(text: impl Render) -> Html {
    html!("<code>{}</code>", text)
}

/// A field that hides the items of the element `target` that lack its words.
pub(super) fn filter(target: &str, label: &str) -> Html {
    html!(r#"<input type=search data-filters="{0}" placeholder="{1}" aria-label="{1}">"#, target, label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_arguments_and_keeps_nested_markup() {
        let page = html!("<p title=\"{}\">{}</p>", "\"'><", code("<script>&\u{1b}"));
        assert_eq!(page.to_string(), r#"<p title="&quot;&apos;&gt;&lt;"><code>&lt;script&gt;&amp;\u{1b}</code></p>"#);
    }
}
