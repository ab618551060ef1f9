//! Sequences that have no check of their own. They are sent for the server errors that they may cause.

use http::Method;

use crate::relatives::Relatives;
use crate::sequence::{Script, again};

pub(crate) fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (first, operation) = (relatives.first, relatives.run.api.operation(relatives.first));
    let delete_twice = relatives.delete().map(|delete| {
        Script::new(move |mut sequence| async move {
            sequence.create(first).await?;
            let deletion = sequence.call(delete, "delete it").await.filter(|it| it.succeeded())?;
            sequence.send(again(&deletion, "delete it again")).await.map(drop)
        })
        .shaped("deleteTwice")
    });
    let create_twice = (operation.method == Method::POST && operation.body.is_some()).then(|| {
        let script = Script::new(move |mut sequence| async move {
            let creation = sequence.create(first).await?;
            sequence.send(again(&creation, "create it again")).await.map(drop)
        });
        // A POST that makes nothing with a path is mostly a query or an action, and ordinary turns repeat those.
        if relatives.resource.is_some() { script } else { script.brief() }.shaped("createTwice")
    });
    delete_twice.into_iter().chain(create_twice).collect()
}
