//! Builds the page into `OUT_DIR`. Without Node the crate still builds, and says what it lacks.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SOURCES: [&str; 6] =
    ["index.html", "package.json", "package-lock.json", "tsconfig.json", "vite.config.ts", "src"];
const PRODUCTS: [&str; 3] = ["index.html", "viewer.js", "viewer.css"];

fn main() -> io::Result<()> {
    SOURCES.iter().for_each(|name| println!("cargo::rerun-if-changed=web/{name}"));
    let web = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("web");
    fs::create_dir_all(web.join("dist"))?;
    if let Err(cause) = build(&web) {
        let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        println!("cargo::warning=the viewer's page was left out: {cause}");
        println!("cargo::rustc-env=WAYWORLD_PAGE_ERROR={cause}");
        println!("cargo::rerun-if-env-changed=PATH");
        PRODUCTS.iter().try_for_each(|name| fs::write(web.join("dist").join(name), ""))?;
    }
    Ok(())
}

/// Works on a copy, since a build script must not write beside its sources.
fn build(web: &Path) -> io::Result<()> {
    if web.join("src").exists() {
        fs::remove_dir_all(web.join("src"))?;
    }
    SOURCES.iter().try_for_each(|name| copy(&Path::new("web").join(name), &web.join(name)))?;
    let (lock, installed) = (fs::read(web.join("package-lock.json"))?, web.join("installed.json"));
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(web, "ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund")?;
        fs::write(installed, lock)?;
    }
    npm(web, "run build")
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))
    })
}

fn npm(folder: &Path, arguments: &str) -> io::Result<()> {
    let mut command = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    let output = command.args(arguments.split(' ')).current_dir(folder).output();
    let output = output.map_err(|error| io::Error::other(format!("can't run npm: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    let log: String = String::from_utf8_lossy(&output.stderr).chars().take(600).collect();
    Err(io::Error::other(format!("`npm {arguments}` failed: {log}")))
}
