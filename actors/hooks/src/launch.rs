//! The command that serves a file of hooks.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io, path};

const PYTHON_MODULE: &str = include_str!("../python/restest_hooks/__init__.py");
const JAVASCRIPT_MODULE: &str = include_str!("../javascript/restest_hooks.mjs");
/// The module travels in a variable, so that no file is written or left behind.
const MODULE_VARIABLE: &str = "RESTEST_HOOKS_MODULE";

/// The current directory leaves the search path for now, as a `json.py` there would be taken for the library's.
const PYTHON_START: &str = "import sys; sys.path[:] = filter(None, sys.path); import os; \
    sys.version_info >= (3, 9) or sys.exit('hooks need Python 3.9 or later'); \
    m = sys.modules['restest_hooks'] = type(sys)('restest_hooks'); \
    exec(compile(os.environ.pop('RESTEST_HOOKS_MODULE'), '<restest_hooks>', 'exec'), vars(m)); m._serve(sys.argv[1])";
const JAVASCRIPT_START: &str = "const source = process.env.RESTEST_HOOKS_MODULE; delete process.env.RESTEST_HOOKS_MODULE; \
    import('data:text/javascript,' + encodeURIComponent(source)).then((it) => it._serve(process.argv[1]))";

/// Moves the protocol to descriptors 3 and 4, so that whatever a hook or its children print goes to stderr.
const ASIDE: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >&2"#;

pub(crate) const SHELL: &str = "/bin/sh";

pub(crate) fn command(file: &Path) -> io::Result<Command> {
    let file = path::absolute(file)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut command = Command::new(SHELL);
    command.args(["-c", ASIDE, "sh"]);
    match file.extension().map(|ending| ending.to_string_lossy().to_ascii_lowercase()).as_deref() {
        Some("py") => {
            command.arg(python()).args(["-B", "-u", "-c", PYTHON_START]).env(MODULE_VARIABLE, PYTHON_MODULE);
            // It would take the assertions out of the modules that the file imports.
            command.env_remove("PYTHONOPTIMIZE")
        }
        Some("mjs" | "js") => command.args(["node", "-e", JAVASCRIPT_START]).env(MODULE_VARIABLE, JAVASCRIPT_MODULE),
        _ => return Ok(Command::new(file)),
    }
    .arg(file);
    Ok(command)
}

fn python() -> PathBuf {
    let of_the_environment = env::var_os("VIRTUAL_ENV").map(|folder| Path::new(&folder).join("bin/python3"));
    of_the_environment.filter(|python| python.is_file()).unwrap_or_else(|| "python3".into())
}
