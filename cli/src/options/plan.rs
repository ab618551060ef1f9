//! `--campaign`, `--only` and `--except`.

use std::path::PathBuf;

use restest_config::{Narrowing, Plan};
use restest_openapi::{Api, OperationSet};

use crate::failure::Failure;
use crate::text_file;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct PlanOptions {
    /// A plan: the mix of strategies, and the operations that may be sent
    #[arg(long, value_name = "FILE")]
    pub campaign: Option<PathBuf>,
    /// Send only operations that match: an id or "METHOD /path", with * for any text (repeatable)
    #[arg(long, value_name = "PATTERN")]
    pub only: Vec<String>,
    /// Never send operations that match (repeatable)
    #[arg(long, value_name = "PATTERN")]
    pub except: Vec<String>,
}

impl PlanOptions {
    pub fn read(&self) -> Result<Plan, Failure> {
        let Some(path) = &self.campaign else { return Ok(Plan::default()) };
        let name = path.to_string_lossy();
        let text = text_file::read(path)
            .map_err(|error| Failure::mistake(format!("the plan {name} cannot be read: {error}")))?;
        Ok(Plan::read(&name, &text)?)
    }

    /// The testable operations that any part of restest may send.
    pub fn allowed(&self, plan: &Plan, api: &Api) -> Result<OperationSet, Failure> {
        let in_scope = plan.in_scope(api, Narrowing { only: &self.only, except: &self.except })?;
        Ok(in_scope.iter().filter(|id| api.operation(*id).untestable.is_none()).collect())
    }
}
