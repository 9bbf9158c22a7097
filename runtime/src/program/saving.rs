//! `FERROCL_SAVE_KERNELS`: keeps each source or module that is built, with a script that builds it again.

use std::io;
use std::path::{Component, Path};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use clc_spirv::Il;

use super::Header;
use crate::{settings, warn};

/// It comes before the build, so that one which fails or crashes is kept too.
pub(super) fn save(source: &[u8], options: &str, headers: &[Header]) {
    let Some(folder) = &settings().saved_kernels else { return };
    if let Err(error) = write(folder, source, options, headers) {
        warn(format_args!("cannot save a program in {folder:?}: {error}"));
    }
}

pub(super) fn save_module(il: &Il, options: &str) {
    if settings().saved_kernels.is_some() {
        save(&il.bytes(), options, &[]);
    }
}

fn write(folder: &Path, source: &[u8], options: &str, headers: &[Header]) -> io::Result<()> {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    std::fs::create_dir_all(folder)?;
    let kind = if Il::is_module(source) { "spv" } else { "cl" };
    // Another run's process may have had the same id.
    let (name, mut file) = loop {
        let name = format!("{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed));
        match std::fs::File::create_new(folder.join(format!("{name}.{kind}"))) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => break (name, file?),
        }
    };
    io::Write::write_all(&mut file, source)?;
    let mut words = vec!["build".into(), folder.join(format!("{name}.{kind}")).display().to_string()];
    for header in headers.iter().filter(|header| stays_inside(Path::new(header.name))) {
        let path = folder.join(&name).join(header.name);
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(path, header.text)?;
    }
    words.extend((!headers.is_empty()).then(|| format!("-I{}", folder.join(&name).display())));
    words.extend(clc_frontend::split_options(options).unwrap_or_else(|_| vec![options.into()]));
    let (ending, script) = system::children::script(&std::env::current_dir()?, &words);
    std::fs::write(folder.join(format!("{name}.options")), options)?;
    std::fs::write(folder.join(format!("{name}.{ending}")), script)
}

/// A file's name may be any path, which must not lead out of the folder that it is written to.
pub(super) fn stays_inside(name: &Path) -> bool {
    name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) && name.file_name().is_some()
}
