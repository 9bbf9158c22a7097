//! `ferrocl manual` and `ferrocl completions`, both made from the command's definition.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap_complete::Shell;

use crate::Result;

pub fn write_pages(definition: clap::Command, folder: &Path) -> Result<ExitCode> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(definition, folder))
        .map_err(|error| format!("cannot write to {}: {error}", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

pub fn print_completions(mut definition: clap::Command, shell: Shell) -> Result<ExitCode> {
    clap_complete::generate(shell, &mut definition, "ferrocl", &mut io::stdout());
    Ok(ExitCode::SUCCESS)
}
