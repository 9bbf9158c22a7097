use std::fs;
use std::path::Path;

use ferrocl_client::{Platform, Scratch};

use crate::{assert_refused, ferrocl, ferrocl_with, script};

fn assert_names_ferrocl(vendor_file: &Path) {
    let name = Platform::load(vendor_file).unwrap().info::<String>(opencl_sys::CL_PLATFORM_NAME);
    assert_eq!(name.unwrap(), "ferrocl");
}

#[test]
fn unregister_removes_only_what_register_wrote() {
    let scratch = Scratch::new().unwrap();
    let folder = scratch.path().to_str().unwrap();
    fs::write(scratch.path().join("other.icd"), "libother.so\n").unwrap();
    ferrocl(&["register", "--vendors", folder]).passed();
    assert_names_ferrocl(&scratch.path().join("ferrocl.icd"));
    ferrocl(&["unregister", "--vendors", folder]).passed();
    let left: Vec<_> = scratch.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["other.icd"]);
    assert!(ferrocl(&["unregister", "--vendors", folder]).passed().stdout.contains("Nothing to remove"));
}

#[test]
fn a_user_is_told_the_variable_to_set() {
    let scratch = Scratch::new().unwrap();
    let settings = [("XDG_CONFIG_HOME", scratch.path().to_str().unwrap())];
    let folder = scratch.path().join("ferrocl/vendors");
    let told = ferrocl_with(&settings, &["register", "--user"]).passed().stdout;
    assert!(told.contains(&format!("export OCL_ICD_VENDORS='{}/'", folder.display())), "{told}");
    assert_names_ferrocl(&folder.join("ferrocl.icd"));
    ferrocl_with(&settings, &["unregister", "--user"]).passed();
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_missing_or_false_library_is_not_registered() {
    let scratch = Scratch::new().unwrap();
    let register =
        |library| ferrocl(&["register", "--library", library, "--vendors", scratch.path().to_str().unwrap()]);
    assert_refused(&register("/no/such.so"), 1, "/no/such.so");
    assert_refused(&register(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")), 1, "is no OpenCL driver");
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
fn everybody_can_read_the_registration_whatever_the_umask() {
    let modes = script(r#"umask 077; "$0" register --vendors a/b >&2; stat -c %a a a/b a/b/ferrocl.icd"#);
    assert_eq!(modes.passed().stdout, "755\n755\n644\n");
}

#[test]
fn a_vendor_file_may_name_a_path_that_is_not_utf_8() {
    let report = script(r#"printf '/caf\351/lib.so\n' >other.icd; OCL_ICD_VENDORS=. "$0" info"#).passed().stdout;
    assert!(report.contains("/caf\u{fffd}/lib.so: cannot open"), "{report}");
}
