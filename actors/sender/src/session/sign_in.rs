//! Who the run can be, settled before testing begins.

use std::sync::Arc;

use restest_openapi::{OperationId, OperationSet, SecurityScheme};
use restest_run::{Roster, User};

use super::Session;
use crate::{LoginError, login};

impl Session {
    /// Signs in the auth file's users or, given no key at all, tries to make a user through `allowed` operations.
    pub async fn sign_in(&mut self, allowed: &OperationSet) -> Result<Roster, LoginError> {
        for account in &self.accounts {
            account.sign_in(&self.caller()).await?;
        }
        if self.accounts.is_empty() && self.keys.is_empty() && self.client.0.may_sign_up {
            self.sign_up(allowed).await;
        }
        self.remarks.extend(self.advice_on_missing_keys(allowed));
        Ok(self.roster())
    }

    /// Sentences for the person who started the run.
    pub fn take_remarks(&mut self) -> Vec<String> {
        std::mem::take(&mut self.remarks)
    }

    /// The operations through which the run made itself a user. A replay needs them to do the same.
    pub fn sign_in_operations(&self) -> &[OperationId] {
        &self.sign_in_operations
    }

    async fn sign_up(&mut self, allowed: &OperationSet) {
        let Some(outcome) = login::sign_up_unaided(&self.api, allowed, &self.caller()).await else { return };
        self.remarks.push(match outcome {
            Ok(made) => {
                self.accounts.push(Arc::new(made.account));
                self.sign_in_operations = made.operations;
                made.remark
            }
            Err(error) => format!("The run goes on without a user of its own: {error}."),
        });
    }

    fn roster(&self) -> Roster {
        let mut users: Vec<_> = self.accounts.iter().map(|account| account.user()).collect();
        if users.is_empty() && !self.keys.is_empty() {
            users.push(User { name: "the run's keys".to_owned(), login: login::name_in(&self.keys) });
        }
        let signs_in = self.accounts.iter().any(|account| account.has_a_login());
        Roster { users, from_auth_file: !self.client.0.accounts.is_empty(), signs_in }
    }

    fn advice_on_missing_keys(&self, allowed: &OperationSet) -> Option<String> {
        let given = self.schemes_given();
        let lacks = |schemes: &Vec<String>| schemes.iter().any(|scheme| !given.contains(scheme));
        let operations = allowed.iter().map(|id| self.api.operation(id));
        let wanting: Vec<_> = operations.filter(|it| it.needs_a_key() && it.security.iter().all(lacks)).collect();
        let name = wanting.first()?.security.first()?.iter().find(|scheme| !given.contains(scheme))?;
        let scheme = self.api.security_schemes.iter().find(|scheme| scheme.name == *name);
        let how = scheme.map_or_else(|| "--auth 'header:<name>=<key>'".to_owned(), SecurityScheme::option);
        let who = if wanting.len() == 1 {
            "1 operation needs".to_owned()
        } else {
            format!("{} operations need", wanting.len())
        };
        Some(format!("{who} a key that was not given; give it with {how}, or sign in with --auth-file."))
    }
}
