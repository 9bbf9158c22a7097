//! The `FERROCL_` environment variables, read once. A bad value gets one line on stderr and the default.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clc_backend::{Backend, CheckKinds, Measuring, Target};
use system::fork_gate::Lazy;

use crate::warn;

const MAX_THREADS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceType {
    Cpu,
    Gpu,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LeakReport {
    Off,
    Text,
    Json(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProfileReport {
    Off,
    Table,
    Trace(PathBuf),
}

#[derive(Debug)]
pub struct Settings {
    pub code: clc_backend::Settings,
    threads: Option<usize>,
    pub device_type: DeviceType,
    /// The version of OpenCL that is reported: 120, 300 or 310.
    pub version: u32,
    pub log: bool,
    /// Build every program for a debugger.
    pub debugs_all: bool,
    /// Print the outcome of each measuring of one candidate against another.
    pub reports_measuring: bool,
    pub leaks: LeakReport,
    /// The file that reports of faults are added to.
    pub fault_log: Option<PathBuf>,
    pub profile: ProfileReport,
    /// Where the latest reports are kept, for a process that is killed.
    pub report_folder: Option<PathBuf>,
    pub saved_kernels: Option<PathBuf>,
    /// Where the findings of checks are written as JSON.
    pub findings_json: Option<PathBuf>,
}

#[inline]
pub fn settings() -> &'static Settings {
    static SETTINGS: Lazy<Settings> = Lazy::new(|| {
        let variable = |name: &str| std::env::var_os(name);
        let mut reader = Reader { variable: &variable, complaints: Vec::new() };
        let settings = reader.settings();
        reader.complaints.iter().for_each(warn);
        settings
    });
    &SETTINGS
}

/// How many threads run commands: what the affinity mask and the cgroup's quota allow, unless the settings say.
pub(crate) fn thread_count() -> usize {
    static COUNT: Lazy<usize> = Lazy::new(|| settings().threads.unwrap_or_else(system::usable_processors));
    *COUNT
}

impl Settings {
    /// Whether the device has what came after OpenCL 1.2.
    pub fn is_later(&self) -> bool {
        self.version > 120
    }

    /// As in `3.0`.
    pub fn version_text(&self) -> String {
        format!("{}.{}", self.version / 100, self.version / 10 % 10)
    }

    /// The processor as the chosen back end sees it.
    pub fn target(&self) -> Target {
        self.code.backend.target()
    }

    /// Each variable, with the value in force.
    pub fn in_force(&self) -> Vec<(&'static str, String)> {
        let switch = |on: bool| u8::from(on).to_string();
        let leaks = match &self.leaks {
            LeakReport::Json(path) => format!("json:{}", path.display()),
            other => switch(*other == LeakReport::Text),
        };
        let json = self.findings_json.as_ref().map_or(String::new(), |path| format!(",json:{}", path.display()));
        let measuring = match self.code.measuring {
            Measuring::Never => "0",
            Measuring::WhenHot if self.reports_measuring => "report",
            Measuring::WhenHot => "1",
            Measuring::AtOnce if self.reports_measuring => "at-once,report",
            Measuring::AtOnce => "at-once",
        };
        let profile = match &self.profile {
            ProfileReport::Trace(path) => format!("trace:{}", path.display()),
            other => switch(*other == ProfileReport::Table),
        };
        let path = |path: &Option<PathBuf>| path.as_ref().map_or("none".into(), |path| path.display().to_string());
        vec![
            ("FERROCL_BACKEND", self.code.backend.name().into()),
            ("FERROCL_WIDTH", self.code.width.map_or("chosen for each kernel".into(), |width| width.to_string())),
            ("FERROCL_MEASURE", measuring.into()),
            ("FERROCL_THREADS", thread_count().to_string()),
            ("FERROCL_DEVICE_TYPE", if self.device_type == DeviceType::Gpu { "gpu" } else { "cpu" }.into()),
            ("FERROCL_API_VERSION", self.version_text()),
            ("FERROCL_LOG", switch(self.log)),
            ("FERROCL_DEBUG", switch(self.debugs_all)),
            ("FERROCL_LEAKS", leaks),
            ("FERROCL_CHECK", format!("{}{json}", self.code.checks)),
            ("FERROCL_FAULT_LOG", path(&self.fault_log)),
            ("FERROCL_PROFILE", profile),
            ("FERROCL_REPORT_FOLDER", path(&self.report_folder)),
            ("FERROCL_SAVE_KERNELS", path(&self.saved_kernels)),
            ("FERROCL_PERF_MAP", switch(self.code.perf_map)),
        ]
    }
}

struct Reader<'a> {
    variable: &'a dyn Fn(&str) -> Option<OsString>,
    complaints: Vec<String>,
}

impl Reader<'_> {
    fn settings(&mut self) -> Settings {
        let measuring = self.read("FERROCL_MEASURE", "0, 1, report or at-once", |text| match text {
            "0" => Some((Measuring::Never, false)),
            "1" | "report" => Some((Measuring::WhenHot, text == "report")),
            "at-once" | "at-once,report" => Some((Measuring::AtOnce, text != "at-once")),
            _ => None,
        });
        let (measuring, reports_measuring) = measuring.unwrap_or_default();
        let (checks, findings_json) = self.checks();
        let code = clc_backend::Settings {
            measuring,
            backend: self.backend(),
            checks,
            perf_map: self.switch("FERROCL_PERF_MAP"),
            width: self.read("FERROCL_WIDTH", "1, 4, 8, 16, 32 or 64", |text| {
                text.parse().ok().filter(|width| [1, 4, 8, 16, 32, 64].contains(width))
            }),
        };
        let threads = self.read("FERROCL_THREADS", &format!("a number from 1 to {MAX_THREADS}"), |text| {
            text.parse().ok().filter(|count| (1..=MAX_THREADS).contains(count))
        });
        let device_type = self.read("FERROCL_DEVICE_TYPE", "cpu or gpu", |text| match &*text.to_ascii_lowercase() {
            "cpu" => Some(DeviceType::Cpu),
            "gpu" => Some(DeviceType::Gpu),
            _ => None,
        });
        let version = self.read("FERROCL_API_VERSION", "1.2, 3.0 or 3.1", |text| match text {
            "1.2" => Some(120),
            "3.0" => Some(300),
            "3.1" => Some(310),
            _ => None,
        });
        let leaks = self.read_bytes("FERROCL_LEAKS", "0, 1 or json:PATH", |bytes| match bytes {
            b"0" => Some(LeakReport::Off),
            b"1" => Some(LeakReport::Text),
            _ => absolute_path(bytes.strip_prefix(b"json:")?).map(LeakReport::Json),
        });
        let profile = self.read_bytes("FERROCL_PROFILE", "0, 1 or trace:PATH", |bytes| match bytes {
            b"0" => Some(ProfileReport::Off),
            b"1" => Some(ProfileReport::Table),
            _ => absolute_path(bytes.strip_prefix(b"trace:")?).map(ProfileReport::Trace),
        });
        Settings {
            code,
            threads,
            device_type: device_type.unwrap_or(DeviceType::Cpu),
            version: version.unwrap_or(310),
            reports_measuring,
            log: self.switch("FERROCL_LOG"),
            debugs_all: self.switch("FERROCL_DEBUG"),
            leaks: leaks.unwrap_or(LeakReport::Off),
            fault_log: self.read_bytes("FERROCL_FAULT_LOG", "a path", absolute_path),
            profile: profile.unwrap_or(ProfileReport::Off),
            report_folder: self.read_bytes("FERROCL_REPORT_FOLDER", "a path", absolute_path),
            saved_kernels: self.read_bytes("FERROCL_SAVE_KERNELS", "a path", absolute_path),
            findings_json,
        }
    }

    fn checks(&mut self) -> (CheckKinds, Option<PathBuf>) {
        let Some(text) = (self.variable)("FERROCL_CHECK").filter(|text| !text.is_empty()) else {
            return Default::default();
        };
        parse_checks(&text).unwrap_or_else(|reason| {
            self.complaints.push(format!("ignoring FERROCL_CHECK={text:?}: {reason}"));
            Default::default()
        })
    }

    fn backend(&mut self) -> Backend {
        let names = Backend::ALL.map(Backend::name).join(", ");
        let asked = self.read("FERROCL_BACKEND", &format!("one of {names}"), |text| {
            Backend::ALL.into_iter().find(|backend| backend.name().eq_ignore_ascii_case(text))
        });
        match asked {
            Some(backend) if backend.is_available() => backend,
            Some(backend) => {
                let (asked, best) = (backend.name(), Backend::best());
                self.complaints
                    .push(format!("this processor cannot run FERROCL_BACKEND={asked}; using {}", best.name()));
                best
            }
            None => Backend::best(),
        }
    }

    fn switch(&mut self, name: &str) -> bool {
        self.read(name, "0 or 1", |text| matches!(text, "0" | "1").then_some(text == "1")).unwrap_or(false)
    }

    fn read<T>(&mut self, name: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        self.read_bytes(name, expected, |bytes| parse(str::from_utf8(bytes).ok()?))
    }

    fn read_bytes<T>(&mut self, name: &str, expected: &str, parse: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let text = (self.variable)(name).filter(|text| !text.is_empty())?;
        let value = parse(text.as_encoded_bytes());
        if value.is_none() {
            self.complaints.push(format!("ignoring {name}={text:?}: expected {expected}"));
        }
        value
    }
}

/// Reads a list of kinds that may end in `json:PATH`, whose path may hold commas.
pub fn parse_checks(text: &OsStr) -> Result<(CheckKinds, Option<PathBuf>), String> {
    const JSON: &[u8] = b"json:";
    let bytes = text.as_encoded_bytes();
    let starts_word = |at: usize| at == 0 || bytes[at - 1] == b',';
    let (list, path) = match (0..bytes.len()).find(|&at| starts_word(at) && bytes[at..].starts_with(JSON)) {
        Some(at) => {
            let path = absolute_path(&bytes[at + JSON.len()..]).ok_or("json: needs a path")?;
            (if at == 0 { b"1" } else { &bytes[..at - 1] }, Some(path))
        }
        None => (bytes, None),
    };
    Ok((String::from_utf8_lossy(list).parse()?, path))
}

/// The program may change its directory before the file is written.
fn absolute_path(bytes: &[u8]) -> Option<PathBuf> {
    std::path::absolute(system::text_of_bytes(bytes)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, value: &str) -> (Settings, Vec<String>) {
        let variable = |asked: &str| (asked == name).then(|| value.into());
        let mut reader = Reader { variable: &variable, complaints: Vec::new() };
        (reader.settings(), reader.complaints)
    }

    #[test]
    fn good_values_are_taken() {
        assert_eq!(read("FERROCL_THREADS", "3").0.threads, Some(3));
        assert_eq!(read("FERROCL_BACKEND", "scalar").0.code.backend, Backend::Scalar);
        assert_eq!(read("FERROCL_DEVICE_TYPE", "GPU").0.device_type, DeviceType::Gpu);
        assert_eq!(read("FERROCL_LEAKS", "json:/a/b").0.leaks, LeakReport::Json("/a/b".into()));
    }

    #[test]
    fn checks_are_a_list_that_may_end_in_a_path() {
        for (value, kinds, path) in [
            ("0", "0", None),
            ("1", "1", None),
            ("host", "bounds,host", None),
            ("unset,same-writes", "bounds,races,same-writes,unset", None),
            ("all,json:/a,json:b", "bounds,races,unset,images,alignment,host", Some("/a,json:b")),
            ("json:/a", "1", Some("/a")),
        ] {
            let (settings, complaints) = read("FERROCL_CHECK", value);
            assert_eq!((settings.code.checks.to_string(), complaints), (kinds.into(), vec![]));
            assert_eq!(settings.findings_json, path.map(PathBuf::from));
        }
    }

    #[test]
    fn a_bad_value_gets_one_line_that_names_the_variable() {
        for name in [
            "THREADS",
            "BACKEND",
            "DEVICE_TYPE",
            "LEAKS",
            "PROFILE",
            "LOG",
            "DEBUG",
            "CHECK",
            "PERF_MAP",
            "WIDTH",
            "MEASURE",
        ] {
            for value in ["-1", "two\nlines", "json:", "99999"] {
                let name = format!("FERROCL_{name}");
                let (_, complaints) = read(&name, value);
                assert_eq!(complaints.len(), 1, "{name}={value}");
                assert!(complaints[0].contains(&name) && !complaints[0].contains('\n'));
            }
        }
    }
}
