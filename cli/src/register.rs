//! `ferrocl register` and `ferrocl unregister`: the entry by which a loader finds the driver.

use std::path::PathBuf;
use std::process::ExitCode;

use ferrocl_client::Platform;
use system::{Scope, loader};

use crate::Result;
use crate::driver::Library;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sudo ferrocl register
  ferrocl register --user
  ferrocl register --vendors \"$CONDA_PREFIX/etc/OpenCL/vendors\"")]
pub struct Options {
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    library: Library,
}

#[derive(clap::Args)]
pub struct Place {
    /// For your own programs only, which needs no root and no administrator
    #[arg(long)]
    user: bool,
    /// The folder of .icd files, on Linux [default: /etc/OpenCL/vendors]
    #[arg(long, value_name = "FOLDER", conflicts_with = "user")]
    vendors: Option<PathBuf>,
}

impl Place {
    fn scope(&self) -> Scope {
        self.vendors.clone().map_or(if self.user { Scope::User } else { Scope::Machine }, Scope::Folder)
    }
}

pub fn register(options: &Options) -> Result<ExitCode> {
    let library = options.library.find()?;
    // Loaders pass over a bad driver in silence.
    Platform::load(&library).map_err(|error| format!("{} is no OpenCL driver: {error}", library.display()))?;
    println!("{}", loader::register(&options.place.scope(), &library)?);
    Ok(ExitCode::SUCCESS)
}

pub fn unregister(place: &Place) -> Result<ExitCode> {
    println!("{}", loader::unregister(&place.scope())?);
    Ok(ExitCode::SUCCESS)
}
