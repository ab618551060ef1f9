//! When a connection is kept for the next request.

use std::io::{BufRead, BufReader};

use restest_fixtures::RawServer;

use crate::Rig;

/// The connections that it takes to get replies of these lengths.
async fn connections_for(lengths: &[usize]) -> u64 {
    let server = RawServer::start(|connection| {
        let later = BufReader::new(connection.stream.try_clone()?).lines().map_while(Result::ok);
        for line in [connection.head.clone()].into_iter().chain(later.filter(|line| line.starts_with("GET"))) {
            let length = line.split(['?', ' ']).nth(2).unwrap().parse().unwrap();
            connection.send(format!("HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n\r\n{}", "a".repeat(length)))?;
        }
        Ok(())
    });
    let rig = Rig::new(&server.url(), &[], &[]);
    for length in lengths {
        assert_eq!(rig.get(&format!("/open?{length}")).await.reply().unwrap().body.len(), *length);
    }
    server.count()
}

#[tokio::test]
async fn one_connection_carries_replies_of_any_length() {
    assert_eq!(connections_for(&[9, 200_000, 9, 9, 9, 9, 9, 9]).await, 1);
}
