//! Lists the crate's source files for the `bundle` feature.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_BUNDLE").is_none() {
        return Ok(());
    }
    println!("cargo::rerun-if-changed=src");
    let mut paths = vec!["Cargo.toml".to_owned(), "build.rs".to_owned()];
    add_sources("src", &mut paths)?;
    paths.sort();
    let entry = |path| format!(r#"({path:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))),"#);
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(out.join("bundle.rs"), format!("&[{}]", paths.iter().map(entry).collect::<String>()))
}

fn add_sources(folder: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = format!("{folder}/{}", entry?.file_name().display());
        if Path::new(&path).is_dir() {
            add_sources(&path, paths)?;
        } else if path.ends_with(".rs") {
            paths.push(path);
        }
    }
    Ok(())
}
