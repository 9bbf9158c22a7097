//! Gives a debugger files for the sources that came from strings.

use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use clc_ir::Module;
use clc_ir::debug::SourceText;
use tempfile::TempDir;

use super::saving::stays_inside;
use crate::warn;

/// With the process that made it.
static FOLDER: OnceLock<(io::Result<TempDir>, u32)> = OnceLock::new();

pub(super) fn write(module: &Module) {
    for text in module.debug.iter().flat_map(|info| &info.texts) {
        let name = Path::new(&module.files[usize::from(text.file)]);
        if stays_inside(name)
            && !name.exists()
            && let Err(error) = copy(name, text)
        {
            warn(format_args!("a debugger will not find the text of {name:?}: {error}"));
        }
    }
}

fn copy(name: &Path, text: &SourceText) -> io::Result<()> {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    let (top, _) = FOLDER.get_or_init(|| (TempDir::with_prefix("ferrocl-"), std::process::id()));
    let top = top.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))?;
    let folder = top.path().join(format!("{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed)));
    let path = folder.join(name);
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    std::fs::write(path, &text.text)?;
    text.copy.get_or_init(|| folder);
    Ok(())
}

pub(crate) fn remove_texts() {
    if let Some((Ok(folder), _)) = FOLDER.get().filter(|&&(_, process)| process == std::process::id()) {
        let _ = std::fs::remove_dir_all(folder);
    }
}
