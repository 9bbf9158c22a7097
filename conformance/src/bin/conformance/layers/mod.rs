//! Checks that imports point one way inside each folder of a crate, and that the map of the back end is true.

mod circles;
mod map;
mod modules;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use self::modules::Crate;
use crate::Outcome;

#[derive(clap::Args)]
pub struct Options {
    /// Folders of crates
    #[arg(required = true)]
    crates: Vec<PathBuf>,
    /// The page whose table must name the folders of the back end that is beside it
    #[arg(long)]
    map: Option<PathBuf>,
}

pub fn run(options: &Options) -> Outcome {
    let mut problems = Vec::new();
    for folder in &options.crates {
        problems.extend(circles::find(&Crate::read(&folder.join("src"))?));
    }
    if let Some(page) = &options.map {
        problems.extend(map::differences(page)?);
    }
    problems.iter().for_each(|problem| println!("{problem}"));
    println!("problems: {}", problems.len());
    Ok(problems.is_empty())
}
