//! Compares the map of the back end with its folders.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;

const HEADING: &str = "## The back end";
const SOURCE: &str = "clc-backend/src";

/// The map is the first column of the tables under the heading. It names every folder, and nothing that is not there.
pub fn differences(page: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let text = std::fs::read_to_string(page).map_err(|error| format!("{}: {error}", page.display()))?;
    let section = text.lines().skip_while(|&line| line != HEADING).skip(1).take_while(|line| !line.starts_with("## "));
    let cells = section.filter_map(|line| line.strip_prefix('|')?.split('|').next());
    let named: BTreeSet<&str> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let (source, page) = (page.with_file_name(SOURCE), page.display());
    let gone = named.iter().filter(|name| !source.join(name).exists());
    let mut differences: Vec<String> = gone.map(|name| format!("{page}: {SOURCE} has no {name}")).collect();
    for entry in source.read_dir().map_err(|error| format!("{}: {error}", source.display()))? {
        let entry = entry?;
        let name = format!("{}/", entry.file_name().display());
        if entry.file_type()?.is_dir() && name != "tests/" && !named.contains(name.as_str()) {
            differences.push(format!("{page}: the map leaves out {name}"));
        }
    }
    differences.sort();
    Ok(differences)
}
