//! The link from one page of a list to the next.

use serde_json::Value;

use crate::Reply;

const HEADERS: [&str; 2] = ["next-page", "x-next-page"];
const POINTERS: [&str; 10] = [
    "/next",
    "/next_url",
    "/nextUrl",
    "/nextLink",
    "/@odata.nextLink",
    "/links/next",
    "/links/next/href",
    "/_links/next/href",
    "/paging/next",
    "/pagination/next",
];

impl Reply {
    /// The names and values in the query of the next page's address, from a header or from the body.
    pub fn next_page(&self) -> Option<Vec<(String, String)>> {
        let links = self.headers.get_all(http::header::LINK).iter().filter_map(|it| it.to_str().ok());
        let is_next =
            |parameters: &str| parameters.split([';', ',']).any(|it| matches!(it.trim(), "rel=next" | "rel=\"next\""));
        let links = links.flat_map(|it| it.split('<')).filter_map(|it| it.split_once('>'));
        let in_the_body = POINTERS.iter().filter_map(|pointer| self.json()?.pointer(pointer).and_then(Value::as_str));
        let mut addresses = (links.filter(|(_, parameters)| is_next(parameters)).map(|(address, _)| address))
            .chain(HEADERS.iter().filter_map(|name| self.header(*name)))
            .chain(in_the_body);
        let (_, query) = addresses.find_map(|address| address.split_once('?'))?;
        Some(url::form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }
}
